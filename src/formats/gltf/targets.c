/* Morph targets. Sparse ones stay sparse, so that many small shapes on a large mesh cost only what they hold. */
#include "base/sort.h"
#include "formats/gltf/gltf.h"

enum { KINDS = 3 }; /* of offset: position, normal and tangent */

typedef struct target_reader {
    gltf_reader *gltf;
    const sn_geometry *geometry;
    float *room;     /* for every kind of offset of every vertex */
    uint32_t *slots; /* where each vertex is in the current sparse target */
} target_reader;

static bool read_dense(target_reader *t, gltf_accessor *const *accessors, sn_morph_target *target) {
    size_t size = 3 * (size_t)t->geometry->vertex_count;
    float *offsets[KINDS] = {NULL};
    for (size_t i = 0; i < KINDS; i++) {
        if (!accessors[i]) continue;
        offsets[i] = t->room + i * size;
        if (!sn_gltf_unpack_floats(t->gltf, accessors[i], offsets[i], 3)) return false;
        if (i > 0) sn_zero_non_finite(offsets[i], size);
    }
    return sn_morph_target_from_dense(t->gltf->scene, t->geometry->vertex_count, offsets[0], offsets[1], offsets[2],
                                      target, t->gltf->error);
}

static bool list_vertices(target_reader *t, gltf_accessor *const *accessors, size_t most, sn_morph_target *target) {
    uint32_t *vertices = sn_scene_alloc(t->gltf->scene, most, sizeof *vertices, t->gltf->error);
    if (!vertices) return false;
    uint32_t count = 0;
    for (size_t i = 0; i < KINDS; i++)
        for (uint32_t k = 0; accessors[i] && k < accessors[i]->sparse_count; k++) {
            uint32_t vertex = sn_gltf_sparse_index(accessors[i], k);
            if (t->slots[vertex] < count && vertices[t->slots[vertex]] == vertex) continue;
            t->slots[vertex] = count;
            vertices[count++] = vertex;
        }
    sn_sort_unique(vertices, count, sizeof *vertices, sn_order_u32s);
    for (uint32_t i = 0; i < count; i++) t->slots[vertices[i]] = i;
    *target = (sn_morph_target){.count = count, .vertices = vertices};
    return true;
}

static bool read_sparse(target_reader *t, gltf_accessor *const *accessors, size_t most, sn_morph_target *target) {
    if (!list_vertices(t, accessors, most, target)) return false;
    const float **kinds[KINDS] = {&target->positions, &target->normals, &target->tangents};
    for (size_t i = 0; i < KINDS; i++) {
        if (!accessors[i] && i > 0) continue;
        float *offsets = sn_scene_alloc(t->gltf->scene, target->count, 3 * sizeof *offsets, t->gltf->error);
        if (!offsets) return false;
        for (uint32_t k = 0; accessors[i] && k < accessors[i]->sparse_count; k++)
            sn_gltf_sparse_floats(accessors[i], k,
                                  offsets + 3 * (size_t)t->slots[sn_gltf_sparse_index(accessors[i], k)]);
        if (i > 0) sn_zero_non_finite(offsets, 3 * (size_t)target->count);
        *kinds[i] = offsets;
    }
    return true;
}

static bool read_target(target_reader *t, const gltf_value *item, sn_morph_target *target) {
    static const char *const keys[KINDS] = {"POSITION", "NORMAL", "TANGENT"};
    const bool wanted[KINDS] = {true, t->geometry->normals != NULL, t->geometry->tangents != NULL};
    gltf_accessor *accessors[KINDS] = {NULL};
    bool dense = false;
    size_t sparse_count = 0;
    for (size_t i = 0; i < KINDS; i++) {
        if (wanted[i] && !sn_gltf_vertex_accessor(t->gltf, t->geometry, item, keys[i], 3, &accessors[i])) return false;
        if (!accessors[i]) continue;
        dense |= accessors[i]->data != NULL;
        sparse_count += accessors[i]->sparse_count;
    }
    return dense ? read_dense(t, accessors, target) : read_sparse(t, accessors, sparse_count, target);
}

bool sn_gltf_read_targets(gltf_reader *gltf, const gltf_value *primitive, sn_geometry *geometry) {
    const gltf_value *list;
    if (!sn_gltf_array(gltf, primitive, "targets", &list)) return false;
    uint32_t count = value_count(list);
    if (!count) return true;
    const sn_allocator *allocator = sn_scene_allocator(gltf->scene);
    sn_morph_target *targets = sn_scene_alloc(gltf->scene, count, sizeof *targets, gltf->error);
    target_reader t = {gltf, geometry,
                       sn_alloc_raw(allocator, geometry->vertex_count, sizeof(float[KINDS][3]), gltf->error),
                       sn_alloc(allocator, geometry->vertex_count, sizeof *t.slots, gltf->error)};
    bool done = targets && t.room && t.slots;
    for (uint32_t i = 0; done && i < count; i++)
        done = read_target(&t, value_at(list, i), &targets[i]) || SN_FAIL_AT(gltf->error, "targets[%u]", i);
    sn_free(t.room);
    sn_free(t.slots);
    geometry->morph_count = count;
    geometry->morphs = targets;
    return done;
}
