#include "base/memory.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SN_ADDRESS_SANITIZER
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define SN_ADDRESS_SANITIZER
#endif

/* Under AddressSanitizer every allocation ends at a guard, or overruns would land unseen in the slack. */
#ifdef SN_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { ARENA_LARGEST_CHUNK = 0 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { ARENA_LARGEST_CHUNK = 1 << 20 };
#endif

typedef struct block_header {
    void (*release)(void *user, void *memory, size_t size);
    void *user;
    uint8_t *start;
    size_t size;
} block_header;

enum { BLOCK_OVERHEAD = sizeof(block_header) + SN_CACHE_LINE, ARENA_ALIGNMENT = 16, ARENA_FIRST_CHUNK = 256 };

typedef struct sn_arena_chunk {
    struct sn_arena_chunk *previous;
} sn_arena_chunk;

static bool size_fits(size_t count, size_t size, sn_error *error) {
    /* Small factors are the rule, and spare the division. */
    if ((count | size) >> (4 * sizeof(size_t) - 1) && size && count > SIZE_MAX / 4 / size)
        return SN_FAIL(error, SN_ERROR_MEMORY, "out of memory");
    return true;
}

void *sn_alloc_raw(const sn_allocator *allocator, size_t count, size_t size, sn_error *error) {
    if (!size_fits(count, size, error)) return NULL;
    size_t bytes = count * size;
    bool custom = allocator && allocator->allocate;
    uint8_t *start =
        custom ? allocator->allocate(allocator->user, bytes + BLOCK_OVERHEAD) : malloc(bytes + BLOCK_OVERHEAD);
    if (!start) {
        sn_error_set(error, SN_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    uintptr_t address = (uintptr_t)start;
    size_t offset = sn_align_up(address + sizeof(block_header), SN_CACHE_LINE) - address;
    uint8_t *block = start + offset;
    ((block_header *)(void *)block)[-1] =
        (block_header){custom ? allocator->release : NULL, custom ? allocator->user : NULL, start, bytes};
    ASAN_POISON_MEMORY_REGION(block + bytes, BLOCK_OVERHEAD - offset);
    return block;
}

void *sn_alloc(const sn_allocator *allocator, size_t count, size_t size, sn_error *error) {
    void *block = sn_alloc_raw(allocator, count, size, error);
    return block ? memset(block, 0, count * size) : NULL;
}

void sn_free(const void *block) {
    if (!block) return;
    block_header header = ((const block_header *)block)[-1];
    ASAN_UNPOISON_MEMORY_REGION(header.start, header.size + BLOCK_OVERHEAD);
    if (header.release)
        header.release(header.user, header.start, header.size + BLOCK_OVERHEAD);
    else
        free(header.start);
}

void *sn_reserve(const sn_allocator *allocator, void *block, size_t count, size_t size, sn_error *error) {
    if (!size_fits(count, size, error)) return NULL;
    size_t held = block ? ((const block_header *)block)[-1].size : 0;
    size_t wanted = count * size;
    if (block && wanted <= held) return block;
    void *grown = sn_alloc_raw(allocator, wanted > 2 * held ? wanted : 2 * held, 1, error);
    if (!grown) return NULL;
    if (block) memcpy(grown, block, held);
    sn_free(block);
    return grown;
}

void sn_bytes_free(sn_bytes *bytes) {
    if (!bytes) return;
    sn_free(bytes->data);
    *bytes = (sn_bytes){0};
}

static uint8_t *arena_add_chunk(sn_arena *arena, size_t size, sn_error *error) {
    sn_arena_chunk *chunk = sn_alloc_raw(&arena->allocator, size + ARENA_ALIGNMENT, 1, error);
    if (!chunk) return NULL;
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->total += size + ARENA_ALIGNMENT;
    return (uint8_t *)chunk + ARENA_ALIGNMENT;
}

void *sn_arena_alloc_raw(sn_arena *arena, size_t count, size_t size, sn_error *error) {
    if (!size_fits(count, size, error)) return NULL;
    size_t bytes = sn_align_up(count * size, ARENA_ALIGNMENT);
    if (bytes > arena->room || !arena->next) {
        size_t chunk_size = ARENA_FIRST_CHUNK + arena->total / 4;
        if (chunk_size > ARENA_LARGEST_CHUNK) chunk_size = ARENA_LARGEST_CHUNK;
        if (bytes >= chunk_size / 2) return arena_add_chunk(arena, count * size, error);
        uint8_t *chunk = arena_add_chunk(arena, chunk_size, error);
        if (!chunk) return NULL;
        arena->next = chunk;
        arena->room = chunk_size;
    }
    uint8_t *taken = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return taken;
}

void *sn_arena_alloc(sn_arena *arena, size_t count, size_t size, sn_error *error) {
    void *items = sn_arena_alloc_raw(arena, count, size, error);
    return items ? memset(items, 0, count * size) : NULL;
}

void *sn_arena_copy(sn_arena *arena, const void *items, size_t count, size_t size, sn_error *error) {
    void *copy = sn_arena_alloc_raw(arena, count, size, error);
    if (copy && count) memcpy(copy, items, count * size);
    return copy;
}

char *sn_arena_text(sn_arena *arena, const char *text, size_t length, sn_error *error) {
    char *copy = sn_arena_alloc_raw(arena, length + 1, 1, error);
    if (!copy) return NULL;
    if (length) memcpy(copy, text, length);
    copy[length] = 0;
    return copy;
}

char *sn_arena_string(sn_arena *arena, const char *text, sn_error *error) {
    return sn_arena_text(arena, text, text ? strlen(text) : 0, error);
}

void sn_arena_free(sn_arena *arena) {
    /* The arena may live inside one of its own chunks. */
    sn_arena_chunk *chunk = arena->chunks;
    *arena = (sn_arena){.allocator = arena->allocator};
    while (chunk) {
        sn_arena_chunk *previous = chunk->previous;
        sn_free(chunk);
        chunk = previous;
    }
}
