#ifndef SN_BASE_SORT_H
#define SN_BASE_SORT_H

#include "base/memory.h"

/* For qsort and bsearch: rising order. */
typedef int sn_order_fn(const void *a, const void *b);
sn_order_fn sn_order_floats, sn_order_doubles, sn_order_u32s;

/* Sorts the items, drops repeats and gives how many are left. */
size_t sn_sort_unique(void *items, size_t count, size_t size, sn_order_fn *order);

/* The indices whose key is k are items[starts[k]] up to items[starts[k + 1]], rising. */
typedef struct sn_buckets {
    uint32_t *starts, *items;
} sn_buckets;

/* Each of the `count` keys is below `key_count`. */
bool sn_sort_into_buckets(sn_arena *arena, const uint32_t *keys, uint32_t count, uint32_t key_count,
                          sn_buckets *buckets, sn_error *error);

#endif
