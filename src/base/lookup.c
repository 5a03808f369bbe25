#include "base/lookup.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static const char *lookup_name_at(const void *items, size_t offset) {
    const char *name = *(const char *const *)(const void *)((const uint8_t *)items + offset);
    return name ? name : "";
}

int32_t sn_lookup(const void *items, uint32_t count, size_t size, size_t offset, const char *name, const char *kind,
                  sn_error *error) {
    sn_nearest nearest = {.wanted = name ? name : ""};
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(lookup_name_at(items, i * size + offset), nearest.wanted) == 0) return (int32_t)i;
    for (uint32_t i = 0; error && i < count; i++) sn_nearest_offer(&nearest, lookup_name_at(items, i * size + offset));
    sn_nearest_fail(&nearest, kind, error);
    return SN_NONE;
}

bool sn_label_index(const char *label, unsigned long *index) {
    if (label[0] != '#' || !label[1] || label[1 + strspn(label + 1, "0123456789")]) return false;
    *index = strtoul(label + 1, NULL, 10);
    return true;
}
