/* Compresses clips to a stated precision (libsinew-tools). sn_build does this for every clip of a scene.
 *
 * Error is the largest model-space displacement of three points at the shell distance along each node's axes, and of
 * every vertex that follows the node. It is at most the precision at each key of the source, and at most five times
 * that at any other time or when the clip is played in part. */
#ifndef SINEW_COMPRESS_H
#define SINEW_COMPRESS_H

#include "clip.h"
#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_DEFAULT_PRECISION 0.0001
#define SN_DEFAULT_SHELL 0.03

/* `done` runs from 0 to 1. Calls never overlap, but may come from any thread. */
typedef void sn_progress_fn(void *user, double done);

/* Applies to a node and all below it. Entries for nodes further down win, and then later ones. */
typedef struct sn_node_precision {
    const char *node;
    double precision, shell; /* metres; 0 keeps what the node's parent has */
} sn_node_precision;

typedef struct sn_compress_desc {
    double precision; /* metres of error allowed; 0 is 0.1 mm */
    double shell;     /* metres from each node at which error is measured; 0 is 3 cm */
    const sn_node_precision *nodes;
    uint32_t node_count;
    double unit;           /* the skeleton's units in a metre; 0 is 1 */
    const sn_model *model; /* with the skeleton's nodes and morphs: its vertices count toward the error. May be NULL */
    uint32_t threads;      /* 0 uses all cores; the bytes do not depend on it */
    sn_progress_fn *progress;
    void *user;
} sn_compress_desc;

/* Like sn_clip_create, but compressed. Tracks that step, or are cheaper as they are, stay as exact keys.
 * Destroy the clip with sn_clip_destroy. */
sn_clip *sn_clip_compress(const sn_skeleton *skeleton, const sn_clip_desc *clip, const sn_compress_desc *desc,
                          sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
