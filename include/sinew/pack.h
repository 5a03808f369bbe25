/* A pack is one file that holds a model and its animation. Once open it is immutable, so threads may share it. */
#ifndef SINEW_PACK_H
#define SINEW_PACK_H

#include "clip.h"
#include "graph.h"
#include "model.h"
#include "timeline.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_PACK_VERSION 1

typedef struct sn_pack sn_pack;

typedef struct sn_pack_desc {
    sn_simd simd;
    sn_allocator allocator;
} sn_pack_desc;

/* Safe on untrusted bytes. The pack points into `bytes`, which must outlive it.
 * Bytes that are not aligned to 8 are copied. */
sn_pack *sn_pack_open(const void *bytes, size_t size, const sn_pack_desc *desc, sn_error *error);

/* The same for a file. */
sn_pack *sn_pack_load(const char *path, const sn_pack_desc *desc, sn_error *error);

/* Everything that the pack handed out goes with it. */
void sn_pack_close(sn_pack *pack);

const sn_skeleton *sn_pack_skeleton(const sn_pack *pack);
const sn_model *sn_pack_model(const sn_pack *pack);

uint32_t sn_pack_clip_count(const sn_pack *pack);
const sn_clip *const *sn_pack_clips(const sn_pack *pack);

/* As sn_clips_find, among the clips and then the timelines. */
const sn_clip *sn_pack_find_clip(const sn_pack *pack, const char *name, sn_error *error);

uint32_t sn_pack_timeline_count(const sn_pack *pack);
const sn_timeline *sn_pack_timeline(const sn_pack *pack, uint32_t index);
const sn_timeline *sn_pack_find_timeline(const sn_pack *pack, const char *name, sn_error *error);

uint32_t sn_pack_graph_count(const sn_pack *pack);
const sn_graph *const *sn_pack_graphs(const sn_pack *pack);
const sn_graph *sn_pack_find_graph(const sn_pack *pack, const char *name, sn_error *error);

/* sn_timeline_create and sn_graph_create with the pack's skeleton, and its clips and timelines to name. The caller
 * destroys the result, before the pack. */
sn_timeline *sn_pack_create_timeline(const sn_pack *pack, const sn_timeline_desc *desc, sn_error *error);
sn_graph *sn_pack_create_graph(const sn_pack *pack, const sn_graph_desc *desc, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
