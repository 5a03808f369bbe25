#include "bake/vertex_order.h"

#include "bake/bend/vertices.h"
#include "bake/gather.h"
#include "base/sort.h"
#include "deform/deformer.h"

#include <stdlib.h>

/* A smaller gain is not worth the four bytes a vertex that remember the source's order. */
#define LEAST_GAIN 1.1

enum { KEY_JOINTS = 4, JOINT_BITS = 16 };

typedef struct keyed_item {
    uint64_t key;
    uint32_t item;
} keyed_item;

static int by_key(const void *left, const void *right) {
    const keyed_item *a = left;
    const keyed_item *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static bool reorder_target(sn_morph_target *target, const uint32_t *places, sn_arena *arena, sn_error *error) {
    uint32_t *vertices = sn_arena_alloc(arena, target->count, sizeof *vertices, error);
    uint32_t *sources = vertices ? sn_arena_alloc(arena, target->count, sizeof *sources, error) : NULL;
    keyed_item *moved = sources ? sn_alloc(&arena->allocator, target->count, sizeof *moved, error) : NULL;
    if (!moved) return false;
    for (uint32_t i = 0; i < target->count; i++) moved[i] = (keyed_item){places[target->vertices[i]], i};
    qsort(moved, target->count, sizeof *moved, by_key);
    for (uint32_t i = 0; i < target->count; i++) {
        vertices[i] = (uint32_t)moved[i].key;
        sources[i] = moved[i].item;
    }
    sn_free(moved);
    sn_gathering g = {arena, error, sources, .count = target->count};
    target->vertices = vertices;
    sn_gather_offsets(&g, target);
    return !g.failed;
}

/* Moves all but the influences. Gives each old vertex's new index. */
static const uint32_t *gather_the_rest(sn_gathering *g, sn_geometry *geometry) {
    sn_gather_attributes(g, geometry);
    uint32_t *places = sn_arena_alloc(g->arena, g->count, sizeof *places, g->error);
    sn_morph_target *targets =
        sn_arena_copy(g->arena, geometry->morphs, geometry->morph_count, sizeof *targets, g->error);
    if (g->failed || !places || !targets) return NULL;
    for (uint32_t i = 0; i < g->count; i++) places[g->sources[i]] = i;

    sn_gathering corners = {g->arena, g->error, geometry->indices, .count = geometry->index_count};
    geometry->indices = sn_gather(&corners, places, sizeof *places);
    geometry->morphs = targets;
    for (uint32_t i = 0; i < geometry->morph_count; i++)
        if (!reorder_target(&targets[i], places, g->arena, g->error)) return NULL;
    return corners.failed ? NULL : places;
}

/* A vertex's heaviest joints, by rising index from the top bits. Sets that share joints then sort close together. */
static uint64_t joint_set_of(const sn_geometry *geometry, size_t vertex) {
    const float *weights = geometry->weights + vertex * geometry->influence_count;
    const uint16_t *joints = geometry->joints + vertex * geometry->influence_count;
    uint16_t sorted[KEY_JOINTS] = {0};
    for (size_t i = 0; i < KEY_JOINTS && i < geometry->influence_count && weights[i] != 0; i++) {
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > joints[i]; place--) sorted[place] = sorted[place - 1];
        sorted[place] = (uint16_t)(joints[i] + 1);
    }
    uint64_t set = 0;
    for (size_t i = 0; i < KEY_JOINTS; i++) set = set << JOINT_BITS | sorted[i];
    return set;
}

/* The vertices by their joint sets, and within each in their old order. Only the distinct sets are sorted. */
static const uint32_t *grouped_order(const sn_geometry *geometry, sn_arena *work, sn_error *error) {
    uint32_t count = geometry->vertex_count;
    uint64_t *sets = sn_arena_alloc(work, count, sizeof *sets, error);
    uint32_t *ranks = sn_arena_alloc(work, count, sizeof *ranks, error);
    keyed_item *distinct = sn_arena_alloc_raw(work, count, sizeof *distinct, error);
    if (!sets || !ranks || !distinct) return NULL;
    for (uint32_t i = 0; i < count; i++) sets[i] = joint_set_of(geometry, i);
    const uint32_t *firsts = sn_first_equal(work, sets, count, sizeof *sets / sizeof(uint32_t), error);
    if (!firsts) return NULL;

    uint32_t set_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (firsts[i] == i) distinct[set_count++] = (keyed_item){sets[i], i};
    qsort(distinct, set_count, sizeof *distinct, by_key);
    for (uint32_t i = 0; i < set_count; i++) ranks[distinct[i].item] = i;
    for (uint32_t i = 0; i < count; i++) ranks[i] = ranks[firsts[i]];
    sn_buckets buckets;
    return sn_sort_into_buckets(work, ranks, count, set_count, &buckets, error) ? buckets.items : NULL;
}

bool sn_geometry_group_vertices(sn_geometry *geometry, sn_arena *arena, sn_error *error) {
    geometry->source_to_vertex = NULL;
    if (geometry->influence_count == 0) return true;
    sn_arena work = {.allocator = arena->allocator};
    sn_geometry grouped = *geometry;
    sn_gathering g = {arena, error, grouped_order(geometry, &work, error), .count = geometry->vertex_count};
    if (g.sources) sn_gather_influences(&g, &grouped);
    bool done = g.sources && !g.failed;
    if (done &&
        (double)sn_geometry_skinning_cost(geometry) > LEAST_GAIN * (double)sn_geometry_skinning_cost(&grouped)) {
        grouped.source_to_vertex = gather_the_rest(&g, &grouped);
        done = grouped.source_to_vertex != NULL;
        *geometry = grouped;
    }
    sn_arena_free(&work);
    return done;
}

bool sn_geometry_restore_order(sn_geometry *geometry, sn_arena *arena, sn_error *error) {
    sn_gathering g = {arena, error, geometry->source_to_vertex, .count = geometry->vertex_count};
    if (!g.sources) return true;
    geometry->source_to_vertex = NULL;
    sn_gather_influences(&g, geometry);
    return gather_the_rest(&g, geometry) != NULL;
}
