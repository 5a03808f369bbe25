#include "base/sort.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SORT_ORDER(type, a, b) ((*(const type *)(a) > *(const type *)(b)) - (*(const type *)(a) < *(const type *)(b)))

int sn_order_floats(const void *a, const void *b) { return SORT_ORDER(float, a, b); }
int sn_order_doubles(const void *a, const void *b) { return SORT_ORDER(double, a, b); }
int sn_order_u32s(const void *a, const void *b) { return SORT_ORDER(uint32_t, a, b); }

size_t sn_sort_unique(void *items, size_t count, size_t size, sn_order_fn *order) {
    uint8_t *bytes = items;
    /* Lists of key times mostly rise already. */
    size_t rising = 1;
    while (rising < count && order(bytes + (rising - 1) * size, bytes + rising * size) < 0) rising++;
    if (rising >= count) return count;
    qsort(items, count, size, order);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (order(bytes + (kept - 1) * size, bytes + i * size) != 0)
            memmove(bytes + kept++ * size, bytes + i * size, size);
    return kept;
}

bool sn_sort_into_buckets(sn_arena *arena, const uint32_t *keys, uint32_t count, uint32_t key_count,
                          sn_buckets *buckets, sn_error *error) {
    uint32_t *starts = buckets->starts = sn_arena_alloc(arena, (size_t)key_count + 2, sizeof *starts, error);
    buckets->items = starts ? sn_arena_alloc(arena, count, sizeof *buckets->items, error) : NULL;
    if (!buckets->items) return false;
    for (uint32_t i = 0; i < count; i++) starts[keys[i] + 2]++;
    for (uint32_t key = 0; key < key_count; key++) starts[key + 2] += starts[key + 1];
    for (uint32_t i = 0; i < count; i++) buckets->items[starts[keys[i] + 1]++] = i;
    return true;
}
