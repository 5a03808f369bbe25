#ifndef SN_BASE_SORT_H
#define SN_BASE_SORT_H

#include <stddef.h>

/* For qsort and bsearch: rising order. */
typedef int sn_order_fn(const void *a, const void *b);
sn_order_fn sn_order_floats, sn_order_doubles, sn_order_u32s;

/* Sorts the items, drops repeats and gives how many are left. */
size_t sn_sort_unique(void *items, size_t count, size_t size, sn_order_fn *order);

#endif
