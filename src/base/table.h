/* A hash table from runs of bytes, such as names, to indices. */
#ifndef SN_BASE_TABLE_H
#define SN_BASE_TABLE_H

#include "base/memory.h"

/* Zeroed, it is empty. It points to its keys, and grows in the arena that it is given. */
typedef struct sn_table {
    struct sn_table_slot *slots;
    uint32_t capacity, count;
} sn_table;

/* The key's value, or SN_NONE. */
int32_t sn_table_find(const sn_table *table, const void *key, size_t size);

/* Where the key's value is until the table next grows. A new key's is SN_NONE. NULL for want of memory. */
int32_t *sn_table_place(sn_table *table, sn_arena *arena, const void *key, size_t size, sn_error *error);

/* The same for names, where NULL counts as empty. */
int32_t sn_table_find_name(const sn_table *table, const char *name);
int32_t *sn_table_place_name(sn_table *table, sn_arena *arena, const char *name, sn_error *error);

/* Gives a name its value, unless it has one: of items that share a name, the first is found. */
bool sn_table_add_name(sn_table *table, sn_arena *arena, const char *name, int32_t value, sn_error *error);

#endif
