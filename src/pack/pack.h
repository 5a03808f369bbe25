#ifndef SN_PACK_PACK_H
#define SN_PACK_PACK_H

#include "clip/clip.h"
#include "pack/archive.h"
#include "pack/clip_list.h"
#include "sinew/stream.h"

/* The file is this header, the rest of the resident part, and then bytes that may stay on disk. */
typedef struct sn_pack_header {
    uint8_t magic[8];
    uint64_t version;
    uint64_t checksum; /* of the resident part after this field */
    uint64_t resident_size;
    uint64_t file_size;
} sn_pack_header;

struct sn_pack {
    sn_model model;
    sn_skeleton *skeleton;
    sn_clip *clips;
    sn_clip_list clip_list; /* the clips, then the timelines as clips */
    uint32_t clip_count;
    sn_timeline_desc *timelines;
    uint32_t timeline_count;
    sn_graph_desc *graphs;
    const sn_graph **graph_list;
    uint32_t graph_count;
    struct sn_page_cache *cache; /* for the clips whose pages are behind a reader, if there are any */
    sn_arena arena;
    void *owned_bytes; /* from sn_alloc, or NULL if the caller keeps the bytes */
};

/* Checks the first `available` bytes of a file of `file_size`. */
bool sn_pack_read_header(const void *bytes, size_t available, uint64_t file_size, sn_pack_header *header,
                         sn_error *error);

/* Sets the checksum of a pack whose other header fields are right. */
void sn_pack_seal(void *bytes);

/* As sn_pack_open, but takes over bytes from sn_alloc, also when it fails. */
sn_pack *sn_pack_open_owned(sn_bytes bytes, const sn_pack_desc *desc, sn_error *error);

/* Where a pack comes from. */
typedef struct sn_pack_source {
    const uint8_t *bytes; /* the whole pack, or with a reader its resident part */
    size_t size;
    bool owned; /* the bytes are from sn_alloc, and are taken over even on failure */
    const sn_reader *reader;
    size_t budget;
} sn_pack_source;

sn_pack *sn_pack_open_source(const sn_pack_source *source, const sn_pack_desc *desc, sn_error *error);
bool sn_pack_read(const sn_reader *reader, uint64_t offset, void *bytes, size_t size, sn_error *error);

/* Checks all of a clip that its record holds. */
bool sn_pack_check_clip(const sn_clip *clip, sn_error *error);

/* Finds the pages that follow the resident part, and checks those that are to be in memory. */
bool sn_pack_link_pages(sn_pack *pack, const sn_pack_header *header, const sn_pack_source *source, sn_error *error);

/* Gives their size, and writes them to zeroed bytes unless those are NULL. */
uint64_t sn_pack_write_pages(const sn_pack *pack, uint8_t *bytes);

/* Lays out the model and the clips. It needs no skeleton or clip_list. */
bool sn_pack_write(sn_pack *pack, const sn_allocator *allocator, sn_bytes *bytes, sn_error *error);

void sn_archive_model(sn_archive *archive, sn_model *model);
void sn_archive_clip(sn_archive *archive, sn_clip *clip);
void sn_archive_mask_entry(sn_archive *archive, sn_mask_entry *entry);
void sn_archive_timeline(sn_archive *archive, sn_timeline_desc *timeline);

void sn_pack_destroy_timelines(sn_pack *pack);

void sn_archive_graph(sn_archive *archive, sn_graph_desc *graph);

/* Adds a graph's bytes to `total`, and fails past a pack's limit. A few nodes that share inputs compile to thousands.
 */
bool sn_pack_count_graph(const sn_graph *graph, uint64_t *total, sn_error *error);
bool sn_pack_create_graphs(sn_pack *pack, sn_error *error);
void sn_pack_destroy_graphs(sn_pack *pack);

#endif
