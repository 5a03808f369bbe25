#include "clip/clip_names.h"

#include "base/lookup.h"

#include <string.h>

enum { CLIP_NAMES_AMBIGUOUS = SN_NONE - 1 };

bool sn_clip_names_add(sn_clip_names *names, sn_arena *arena, const char *name, sn_error *error) {
    int32_t index = (int32_t)names->count++;
    const char *bar = name ? strrchr(name, '|') : NULL;
    if (bar) {
        int32_t *take = sn_table_place_name(&names->takes, arena, bar + 1, error);
        if (!take) return false;
        *take = *take == SN_NONE ? index : CLIP_NAMES_AMBIGUOUS;
    }
    return sn_table_add_name(&names->whole, arena, name, index, error);
}

int32_t sn_clip_names_find(const sn_clip_names *names, const char *name) {
    int32_t found = sn_table_find_name(&names->whole, name);
    if (found != SN_NONE) return found;
    unsigned long index;
    if (name && sn_label_index(name, &index)) return index < names->count ? (int32_t)index : SN_NONE;
    found = sn_table_find_name(&names->takes, name);
    return found == CLIP_NAMES_AMBIGUOUS ? SN_NONE : found;
}
