#include "bake/vertex_order.h"

#include "bake/bend/vertices.h"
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

/* Item i of each new array is item sources[i] of the old. */
typedef struct gathering {
    sn_arena *arena;
    sn_error *error;
    const uint32_t *sources;
    size_t count;
    bool failed;
} gathering;

/* `sets` arrays of `count` items, one after another. */
static const void *gather(gathering *g, const void *items, size_t size, size_t sets) {
    if (!items || !size || !sets) return items;
    uint8_t *gathered = sn_arena_alloc(g->arena, sets * g->count, size, g->error);
    g->failed |= !gathered;
    for (size_t first = 0; gathered && first < sets * g->count; first += g->count)
        for (size_t i = 0; i < g->count; i++)
            memcpy(gathered + (first + i) * size, (const uint8_t *)items + (first + g->sources[i]) * size, size);
    return gathered;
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
    gathering g = {arena, error, sources, target->count, false};
    target->vertices = vertices;
    target->positions = gather(&g, target->positions, sizeof(float[3]), 1);
    target->normals = gather(&g, target->normals, sizeof(float[3]), 1);
    target->tangents = gather(&g, target->tangents, sizeof(float[3]), 1);
    return !g.failed;
}

static void gather_influences(gathering *g, sn_geometry *geometry) {
    geometry->joints = gather(g, geometry->joints, geometry->influence_count * sizeof(uint16_t), 1);
    geometry->weights = gather(g, geometry->weights, geometry->influence_count * sizeof(float), 1);
}

/* Moves all but the influences. Gives each old vertex's new index. */
static const uint32_t *gather_the_rest(gathering *g, sn_geometry *geometry) {
    geometry->positions = gather(g, geometry->positions, sizeof(float[3]), 1);
    geometry->normals = gather(g, geometry->normals, sizeof(float[3]), 1);
    geometry->tangents = gather(g, geometry->tangents, sizeof(float[4]), 1);
    geometry->colors = gather(g, geometry->colors, sizeof(float[4]), 1);
    geometry->uvs = gather(g, geometry->uvs, sizeof(float[2]), geometry->uv_set_count);
    uint32_t *places = sn_arena_alloc(g->arena, g->count, sizeof *places, g->error);
    sn_morph_target *targets =
        sn_arena_copy(g->arena, geometry->morphs, geometry->morph_count, sizeof *targets, g->error);
    if (g->failed || !places || !targets) return NULL;
    for (uint32_t i = 0; i < g->count; i++) places[g->sources[i]] = i;

    gathering corners = {g->arena, g->error, geometry->indices, geometry->index_count, false};
    geometry->indices = gather(&corners, places, sizeof *places, 1);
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
    uint32_t *cursors = sn_arena_alloc(work, count, sizeof *cursors, error); /* at each set's first vertex */
    uint32_t *order = sn_arena_alloc(work, count, sizeof *order, error);
    if (!sets || !cursors || !order) return NULL;
    for (uint32_t i = 0; i < count; i++) sets[i] = joint_set_of(geometry, i);
    const uint32_t *firsts = sn_first_equal(work, sets, count, sizeof *sets / sizeof(uint32_t), error);
    if (!firsts) return NULL;
    uint32_t set_count = 0;
    for (uint32_t i = 0; i < count; i++) set_count += cursors[firsts[i]]++ == 0;

    keyed_item *distinct = sn_arena_alloc(work, set_count, sizeof *distinct, error);
    if (!distinct) return NULL;
    for (uint32_t i = 0, found = 0; i < count; i++)
        if (firsts[i] == i) distinct[found++] = (keyed_item){sets[i], i};
    qsort(distinct, set_count, sizeof *distinct, by_key);
    for (uint32_t i = 0, start = 0; i < set_count; i++) {
        uint32_t members = cursors[distinct[i].item];
        cursors[distinct[i].item] = start;
        start += members;
    }
    for (uint32_t i = 0; i < count; i++) order[cursors[firsts[i]]++] = i;
    return order;
}

bool sn_geometry_group_vertices(sn_geometry *geometry, sn_arena *arena, sn_error *error) {
    geometry->source_to_vertex = NULL;
    if (geometry->influence_count == 0) return true;
    sn_arena work = {.allocator = arena->allocator};
    sn_geometry grouped = *geometry;
    gathering g = {arena, error, grouped_order(geometry, &work, error), geometry->vertex_count, false};
    if (g.sources) gather_influences(&g, &grouped);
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
    gathering g = {arena, error, geometry->source_to_vertex, geometry->vertex_count, false};
    if (!g.sources) return true;
    geometry->source_to_vertex = NULL;
    gather_influences(&g, geometry);
    return gather_the_rest(&g, geometry) != NULL;
}
