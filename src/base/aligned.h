#ifndef SN_BASE_ALIGNED_H
#define SN_BASE_ALIGNED_H

#include "base/memory.h"

/* sn_arena_alloc, aligned to a power of two. `size` is not 0. */
static inline void *sn_arena_alloc_aligned(sn_arena *arena, size_t count, size_t size, size_t alignment,
                                           sn_error *error) {
    size_t bytes = count <= SIZE_MAX / 2 / size ? count * size + alignment : SIZE_MAX;
    uint8_t *memory = sn_arena_alloc(arena, bytes, 1, error);
    return memory ? memory + (0 - (uintptr_t)memory) % alignment : NULL;
}

#endif
