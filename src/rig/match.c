#include "rig/match.h"

#include "rig/rig.h"

#include <stdlib.h>
#include <string.h>

/* How many nodes of one name are searched for the one with the right parent. */
enum { MATCH_CANDIDATES = 64 };

/* Whether `to` is `from`, perhaps with nodes added. Only then can unnamed nodes be paired. */
static bool match_by_index(const sn_skeleton *from, const sn_skeleton *to) {
    if (from->node_count > to->node_count) return false;
    for (uint32_t i = 0; i < from->node_count; i++) {
        const sn_node *a = &from->nodes[i];
        const sn_node *b = &to->nodes[i];
        if (strcmp(a->name, b->name) != 0 || (!a->name[0] && a->parent != b->parent)) return false;
    }
    return true;
}

static int32_t match_name(const sn_skeleton *to, const char *name) {
    return name[0] ? sn_skeleton_find_node(to, name, NULL) : SN_NONE;
}

/* The nodes of the target that are still free, as a list for each name. */
typedef struct match_lists {
    int32_t *first; /* by the first node of the name */
    int32_t *next;
} match_lists;

static bool match_has_parent(const sn_skeleton *to, int32_t node, int32_t parent) {
    int32_t own = to->nodes[node].parent;
    if (own == SN_NONE || parent == SN_NONE) return own == parent;
    return strcmp(to->nodes[own].name, to->nodes[parent].name) == 0;
}

static int32_t match_take(const sn_skeleton *from, const sn_skeleton *to, const match_lists *lists, uint32_t node,
                          bool exact_name, bool same_parent) {
    const sn_node *wanted = &from->nodes[node];
    int32_t named = match_name(to, wanted->name);
    if (named == SN_NONE || (exact_name && strcmp(to->nodes[named].name, wanted->name) != 0)) return SN_NONE;
    int32_t parent = wanted->parent == SN_NONE ? SN_NONE : match_name(to, from->nodes[wanted->parent].name);
    int32_t *link = &lists->first[named];
    for (int tried = 0; *link != SN_NONE && tried < MATCH_CANDIDATES; tried++, link = &lists->next[*link]) {
        int32_t candidate = *link;
        if (same_parent && !match_has_parent(to, candidate, parent)) continue;
        *link = lists->next[candidate];
        return candidate;
    }
    return SN_NONE;
}

bool sn_match_nodes(const sn_skeleton *from, const sn_skeleton *to, const uint8_t *wanted, int32_t *nodes,
                    sn_error *error) {
    bool by_index = from == to || match_by_index(from, to);
    for (uint32_t i = 0; i < from->node_count; i++) nodes[i] = by_index && wanted[i] ? (int32_t)i : SN_NONE;
    if (by_index) return true;

    int32_t *memory = sn_alloc_raw(sn_skeleton_allocator(to), to->node_count, 2 * sizeof *memory, error);
    if (!memory) return false;
    match_lists lists = {memory, memory + to->node_count};
    for (uint32_t i = 0; i < to->node_count; i++) lists.first[i] = SN_NONE;
    for (uint32_t i = to->node_count; i-- > 0;) {
        int32_t named = match_name(to, to->nodes[i].name);
        if (named == SN_NONE) continue;
        lists.next[i] = lists.first[named];
        lists.first[named] = (int32_t)i;
    }
    /* Surer pairs go first, so that a doubtful one cannot take their node. */
    for (int pass = 0; pass < 4; pass++)
        for (uint32_t i = 0; i < from->node_count; i++)
            if (wanted[i] && nodes[i] == SN_NONE) nodes[i] = match_take(from, to, &lists, i, pass < 2, pass % 2 == 0);
    sn_free(memory);
    return true;
}

typedef struct match_morph {
    const char *name;
    int32_t node, index;
} match_morph;

static int match_morph_kind_order(const match_morph *a, const match_morph *b) {
    int order = strcmp(a->name, b->name);
    return order ? order : a->node - b->node;
}

static int match_morph_order(const void *a, const void *b) {
    int order = match_morph_kind_order(a, b);
    return order ? order : ((const match_morph *)a)->index - ((const match_morph *)b)->index;
}

/* Sorts both lists, and pairs those of one name and node in order. Paired offers lose their index. */
static void match_morph_lists(match_morph *asked, uint32_t asked_count, match_morph *offered, uint32_t offered_count,
                              int32_t *morphs) {
    qsort(asked, asked_count, sizeof *asked, match_morph_order);
    qsort(offered, offered_count, sizeof *offered, match_morph_order);
    for (uint32_t a = 0, o = 0; a < asked_count && o < offered_count;) {
        int order = match_morph_kind_order(&asked[a], &offered[o]);
        if (order == 0) {
            morphs[asked[a].index] = offered[o].index;
            offered[o].index = SN_NONE;
        }
        a += order <= 0;
        o += order >= 0;
    }
}

bool sn_match_morphs(const sn_skeleton *from, const sn_skeleton *to, const int32_t *nodes, const bool *wanted,
                     int32_t *morphs, sn_error *error) {
    match_morph *asked =
        sn_alloc_raw(sn_skeleton_allocator(to), from->morph_count + to->morph_count, sizeof *asked, error);
    if (!asked) return false;
    match_morph *offered = asked + from->morph_count;
    for (uint32_t i = 0; i < to->morph_count; i++)
        offered[i] = (match_morph){to->morphs[i].name, to->morphs[i].node, (int32_t)i};

    /* Unwanted morphs take part here, since their place tells unnamed ones apart. */
    uint32_t asked_count = 0;
    for (uint32_t i = 0; i < from->morph_count; i++) {
        const sn_morph *morph = &from->morphs[i];
        morphs[i] = SN_NONE;
        int32_t node = morph->node == SN_NONE ? SN_NONE : nodes[morph->node];
        if (node != SN_NONE || morph->node == SN_NONE)
            asked[asked_count++] = (match_morph){morph->name, node, (int32_t)i};
    }
    match_morph_lists(asked, asked_count, offered, to->morph_count, morphs);

    uint32_t free_count = 0;
    for (uint32_t i = 0; i < to->morph_count; i++)
        if (offered[i].index != SN_NONE)
            offered[free_count++] = (match_morph){offered[i].name, SN_NONE, offered[i].index};
    asked_count = 0;
    for (uint32_t i = 0; i < from->morph_count; i++) {
        const sn_morph *morph = &from->morphs[i];
        if (!wanted[i])
            morphs[i] = SN_NONE;
        else if (morphs[i] == SN_NONE && morph->name[0] && (morph->node == SN_NONE || nodes[morph->node] == SN_NONE))
            asked[asked_count++] = (match_morph){morph->name, SN_NONE, (int32_t)i};
    }
    match_morph_lists(asked, asked_count, offered, free_count, morphs);
    sn_free(asked);
    return true;
}
