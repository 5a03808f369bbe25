#include "base/table.h"

#include "base/checksum.h"
#include "base/error.h"

#include <string.h>

typedef struct sn_table_slot {
    const void *key; /* NULL if the slot is free */
    size_t size;
    uint32_t hash;
    int32_t value;
} sn_table_slot;

static sn_table_slot table_entry(const void *key, size_t size) {
    return (sn_table_slot){key ? key : "", size, (uint32_t)sn_checksum(key, size, 0), SN_NONE};
}

/* The slot that has the entry's key, or else the free one where it belongs. */
static sn_table_slot *table_probe(const sn_table *table, const sn_table_slot *entry) {
    for (uint32_t at = entry->hash;; at++) {
        sn_table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->key ||
            (slot->hash == entry->hash && slot->size == entry->size && memcmp(slot->key, entry->key, slot->size) == 0))
            return slot;
    }
}

static bool table_grow(sn_table *table, sn_arena *arena, sn_error *error) {
    if (table->capacity > UINT32_MAX / 2) return SN_FAIL(error, SN_ERROR_MEMORY, "out of memory");
    sn_table grown = {.capacity = table->capacity ? 2 * table->capacity : 4, .count = table->count};
    grown.slots = sn_arena_alloc(arena, grown.capacity, sizeof *grown.slots, error);
    if (!grown.slots) return false;
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->slots[i].key) *table_probe(&grown, &table->slots[i]) = table->slots[i];
    *table = grown;
    return true;
}

int32_t sn_table_find(const sn_table *table, const void *key, size_t size) {
    if (!table->count) return SN_NONE;
    sn_table_slot entry = table_entry(key, size);
    const sn_table_slot *slot = table_probe(table, &entry);
    return slot->key ? slot->value : SN_NONE;
}

int32_t *sn_table_place(sn_table *table, sn_arena *arena, const void *key, size_t size, sn_error *error) {
    if (table->count >= table->capacity / 4 * 3 && !table_grow(table, arena, error)) return NULL;
    sn_table_slot entry = table_entry(key, size);
    sn_table_slot *slot = table_probe(table, &entry);
    if (!slot->key) {
        *slot = entry;
        table->count++;
    }
    return &slot->value;
}

int32_t sn_table_find_name(const sn_table *table, const char *name) {
    return sn_table_find(table, name, name ? strlen(name) : 0);
}

int32_t *sn_table_place_name(sn_table *table, sn_arena *arena, const char *name, sn_error *error) {
    return sn_table_place(table, arena, name, name ? strlen(name) : 0, error);
}

bool sn_table_add_name(sn_table *table, sn_arena *arena, const char *name, int32_t value, sn_error *error) {
    int32_t *place = sn_table_place_name(table, arena, name, error);
    if (place && *place == SN_NONE) *place = value;
    return place != NULL;
}
