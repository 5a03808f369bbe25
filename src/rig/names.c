#include "rig/names.h"

#include "base/error.h"
#include "rig/rig.h"

#include <stdlib.h>
#include <string.h>

/* Exporters that may not write ':' in a name drop it, or put another mark in its place. */
static const char *names_after_namespace(const char *name, const char *space) {
    const char *at = strstr(name, space);
    if (!at) return name;
    at += strlen(space);
    at += strspn(at, "0123456789");
    at += strspn(at, "_.- ");
    return *at ? at : name;
}

const char *sn_name_without_prefix(const char *name) {
    const char *bare = name;
    for (const char *c = name; *c; c++)
        if ((*c == ':' || *c == '|') && c[1]) bare = c + 1;
    return names_after_namespace(names_after_namespace(bare, "mixamorig"), "Character1_");
}

static int names_compare(const char *a, const char *b) {
    int order = strcmp(sn_name_without_prefix(a), sn_name_without_prefix(b));
    return order ? order : strcmp(a, b);
}

static int names_compare_nodes(const void *a, const void *b) {
    const sn_node *first = *(const sn_node *const *)a;
    const sn_node *second = *(const sn_node *const *)b;
    int order = names_compare(first->name, second->name);
    return order ? order : (first > second) - (first < second);
}

bool sn_skeleton_index_names(sn_skeleton *skeleton, sn_error *error) {
    uint32_t count = skeleton->node_count;
    skeleton->by_name = sn_arena_alloc(&skeleton->arena, count, sizeof(uint16_t), error);
    if (!skeleton->by_name) return false;
    const sn_node **sorted = sn_alloc(sn_skeleton_allocator(skeleton), count, sizeof *sorted, error);
    if (!sorted) return false;
    for (uint32_t i = 0; i < count; i++) sorted[i] = &skeleton->nodes[i];
    qsort((void *)sorted, count, sizeof *sorted, names_compare_nodes);
    for (uint32_t i = 0; i < count; i++) skeleton->by_name[i] = (uint16_t)(sorted[i] - skeleton->nodes);
    sn_free((void *)sorted);
    return true;
}

static const char *names_at(const sn_skeleton *skeleton, uint32_t place) {
    return skeleton->nodes[skeleton->by_name[place]].name;
}

/* A place before the first wraps around, and so is past the last. */
static bool names_bare_at(const sn_skeleton *skeleton, uint32_t place, const char *bare) {
    return place < skeleton->node_count && strcmp(sn_name_without_prefix(names_at(skeleton, place)), bare) == 0;
}

int32_t sn_skeleton_find_node(const sn_skeleton *skeleton, const char *name, sn_error *error) {
    if (!name) name = "";
    uint32_t place = 0;
    for (uint32_t end = skeleton->node_count; place < end;) {
        uint32_t middle = place + (end - place) / 2;
        if (names_compare(names_at(skeleton, middle), name) < 0)
            place = middle + 1;
        else
            end = middle;
    }
    if (place < skeleton->node_count && strcmp(names_at(skeleton, place), name) == 0) return skeleton->by_name[place];

    const char *bare = sn_name_without_prefix(name);
    if (names_bare_at(skeleton, place - 1, bare)) place--;
    if (names_bare_at(skeleton, place, bare)) {
        uint32_t other = names_bare_at(skeleton, place - 1, bare) ? place - 1 : place + 1;
        if (!names_bare_at(skeleton, other, bare)) return skeleton->by_name[place];
        sn_error_set(error, SN_ERROR_NAME, "the name '%s' could mean '%s' or '%s'", name, names_at(skeleton, place),
                     names_at(skeleton, other));
    } else if (error) {
        sn_nearest nearest = {.wanted = bare};
        for (uint32_t i = 0; i < skeleton->node_count; i++)
            sn_nearest_offer(&nearest, sn_name_without_prefix(skeleton->nodes[i].name));
        nearest.wanted = name;
        sn_nearest_fail(&nearest, "node", error);
    }
    return SN_NONE;
}

int32_t sn_skeleton_find_morph(const sn_skeleton *skeleton, int32_t node, const char *name, sn_error *error) {
    sn_nearest nearest = {.wanted = name ? name : ""};
    for (uint32_t i = 0; i < skeleton->morph_count; i++) {
        const sn_morph *morph = &skeleton->morphs[i];
        if (node != SN_NONE && morph->node != node) continue;
        if (strcmp(morph->name, nearest.wanted) == 0) return (int32_t)i;
        if (error) sn_nearest_offer(&nearest, morph->name);
    }
    sn_nearest_fail(&nearest, "morph", error);
    return SN_NONE;
}
