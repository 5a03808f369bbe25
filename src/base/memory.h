#ifndef SN_BASE_MEMORY_H
#define SN_BASE_MEMORY_H

#include "sinew/base.h"

#define SN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { SN_CACHE_LINE = 64 };

static inline size_t sn_align_up(size_t size, size_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }

/* count * size zeroed bytes on a cache line, or NULL with `error` filled. `allocator` may be NULL. A block remembers
 * its allocator. */
void *sn_alloc(const sn_allocator *allocator, size_t count, size_t size, sn_error *error);

/* The same, not zeroed. */
void *sn_alloc_raw(const sn_allocator *allocator, size_t count, size_t size, sn_error *error);

void sn_free(const void *block);

/* Gives a block that has room for `count` items and starts with the bytes of `block`, which may be NULL. Growth is
 * geometric, and new room is not zeroed. On failure `block` stays valid. */
void *sn_reserve(const sn_allocator *allocator, void *block, size_t count, size_t size, sn_error *error);

/* Many allocations that are freed together. Zeroed, it is empty and uses malloc. */
typedef struct sn_arena {
    sn_allocator allocator;
    struct sn_arena_chunk *chunks;
    uint8_t *next;
    size_t room;
    size_t total; /* bytes taken from the allocator */
} sn_arena;

/* Zeroed, and aligned to 16. A count of 0 still gives a pointer. */
void *sn_arena_alloc(sn_arena *arena, size_t count, size_t size, sn_error *error);
void *sn_arena_alloc_raw(sn_arena *arena, size_t count, size_t size, sn_error *error); /* not zeroed */
void *sn_arena_copy(sn_arena *arena, const void *items, size_t count, size_t size, sn_error *error);
char *sn_arena_text(sn_arena *arena, const char *text, size_t length, sn_error *error);

/* A copy of a whole string, where NULL counts as empty. */
char *sn_arena_string(sn_arena *arena, const char *text, sn_error *error);

void sn_arena_free(sn_arena *arena);

#endif
