/* Compressed clips whose pages lie apart from their heads: in memory, or behind a reader and a cache. */
#ifndef SN_CLIP_STREAM_H
#define SN_CLIP_STREAM_H

#include "clip/spline/spline.h"
#include "sinew/stream.h"

typedef struct sn_page_slot {
    uint8_t *bytes;
    const sn_clip *clip; /* NULL if the slot is empty */
    uint32_t page;
    sn_read_state state;
    uint64_t used; /* when it was last wanted */
} sn_page_slot;

typedef struct sn_page_cache {
    sn_reader reader;
    const char *path; /* of the reader's file, which the cache then owns; or NULL */
    sn_page_slot *slots;
    size_t slot_count, size;
    uint64_t clock;
    bool non_blocking, reads_ahead;

    sn_page_slot *shown; /* it keeps its page until another is shown */
    double shown_time;
    int direction;
    bool ahead_ready; /* the pages that follow the one shown have all arrived */

    sn_read_state state; /* of the last sample */
    sn_error error;      /* the last failure of a sample */
} sn_page_cache;

typedef struct sn_paged {
    const uint8_t *head;
    const uint8_t *pages; /* followed by their padding; NULL if they have to be read */
    uint64_t offset;      /* of the pages in the pack */
    sn_page_cache *cache;
} sn_paged;

/* Its data is an sn_paged. */
extern const sn_clip_kind sn_paged_kind;

/* Checks a page's checksum and structure. */
bool sn_paged_check(const sn_clip *clip, uint32_t page, const uint8_t *bytes, sn_error *error);

size_t sn_paged_largest_page(const sn_paged *paged);

/* `budget` may be 0 for the default, which grows if two pages need it. */
sn_page_cache *sn_page_cache_create(const sn_reader *reader, size_t page_size, size_t budget,
                                    const sn_allocator *allocator, sn_error *error);
void sn_page_cache_destroy(sn_page_cache *cache);

/* Finds a page of a clip of sn_paged_kind, or starts to read it. Gives its slot, or NULL if all are busy.
 * A page that has failed is read again only if it is `needed`. */
sn_page_slot *sn_page_cache_fetch(const sn_clip *clip, uint32_t page, bool needed);

/* The reader's `user` is the FILE, for sn_file_reader_close. */
bool sn_file_reader_open(const char *path, sn_reader *reader, sn_error *error);
void sn_file_reader_close(sn_reader *reader);

#endif
