#include "bake/bend/vertices.h"

#include "bake/gather.h"

uint32_t *sn_first_equal(sn_arena *work, const void *records, uint32_t count, size_t words, sn_error *error) {
    size_t slots = 16;
    while (slots / 2 < count && slots < SIZE_MAX / 2) slots *= 2;
    uint32_t *first = sn_arena_alloc(work, count, sizeof *first, error);
    uint32_t *table = first ? sn_alloc(&work->allocator, slots, sizeof *table, error) : NULL; /* of indices plus 1 */
    if (!table) return NULL;
    const uint32_t *all = records;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *record = all + i * words;
        size_t slot = hash_words(record, words) & (slots - 1);
        while (table[slot] && memcmp(all + (table[slot] - 1) * words, record, words * 4) != 0)
            slot = (slot + 1) & (slots - 1);
        if (!table[slot]) table[slot] = i + 1;
        first[i] = table[slot] - 1;
    }
    sn_free(table);
    return first;
}

static uint32_t place_in_target(const sn_morph_target *target, uint32_t vertex) {
    uint32_t low = 0;
    for (uint32_t high = target->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (target->vertices[middle] < vertex)
            low = middle + 1;
        else
            high = middle;
    }
    return low < target->count && target->vertices[low] == vertex ? low : UINT32_MAX;
}

static bool copy_in_target(const sn_gathering *copies, uint32_t *places, sn_morph_target *target) {
    sn_gathering moved = {copies->arena, copies->error, places, .kept = target->count};
    uint32_t *new_vertices = places + copies->count;
    for (uint32_t i = 0; i < copies->count; i++) {
        places[moved.count] = place_in_target(target, copies->sources[i]);
        if (places[moved.count] != UINT32_MAX) new_vertices[moved.count++] = copies->kept + i;
    }
    if (!moved.count) return true;
    uint32_t *vertices = (uint32_t *)sn_gather(&moved, target->vertices, sizeof(uint32_t));
    if (!vertices) return false;
    memcpy(vertices + target->count, new_vertices, moved.count * sizeof *vertices);
    target->vertices = vertices;
    sn_gather_offsets(&moved, target);
    target->count += moved.count;
    return !moved.failed;
}

static bool append_copies(sn_gathering *copies, sn_arena *work, sn_geometry *geometry) {
    if (copies->count > SN_MAX_VERTICES - geometry->vertex_count)
        return SN_FAIL(copies->error, SN_ERROR_LIMIT, "seams take a mesh past %u vertices", SN_MAX_VERTICES);
    sn_gather_attributes(copies, geometry);
    sn_gather_influences(copies, geometry);
    geometry->vertex_count += copies->count;
    if (copies->failed || !geometry->morph_count) return !copies->failed;

    sn_morph_target *targets =
        sn_arena_copy(copies->arena, geometry->morphs, geometry->morph_count, sizeof *targets, copies->error);
    uint32_t *places = sn_arena_alloc(work, copies->count, 2 * sizeof *places, copies->error);
    if (!targets || !places) return false;
    geometry->morphs = targets;
    for (uint32_t i = 0; i < geometry->morph_count; i++)
        if (!copy_in_target(copies, places, &targets[i])) return false;
    return true;
}

/* Sets the new indices, and notes the copies. Only corners that differ from their vertex's first are hashed. */
static bool find_copies(sn_gathering *copies, sn_arena *work, const sn_geometry *geometry, const float *corner_values,
                        size_t width, uint32_t *indices) {
    uint32_t *first_corners = sn_arena_alloc(work, geometry->vertex_count, sizeof(uint32_t), copies->error);
    uint32_t *odd_corners = sn_arena_alloc(work, geometry->index_count, sizeof(uint32_t), copies->error);
    if (!first_corners || !odd_corners) return false;
    for (uint32_t corner = geometry->index_count; corner-- > 0;) first_corners[indices[corner]] = corner;
    uint32_t odd_count = 0;
    for (uint32_t corner = 0; corner < geometry->index_count; corner++) {
        const float *first = corner_values + first_corners[indices[corner]] * width;
        bool same = true;
        for (size_t i = 0; i < width; i++) same &= first[i] == corner_values[corner * width + i];
        if (!same) odd_corners[odd_count++] = corner;
    }

    uint32_t *records = sn_arena_alloc(work, odd_count, (width + 1) * sizeof *records, copies->error);
    uint32_t *sources = sn_arena_alloc(work, odd_count, sizeof *sources, copies->error);
    if (!records || !sources) return false;
    copies->sources = sources;
    for (size_t i = 0; i < odd_count; i++) {
        records[i * (width + 1)] = indices[odd_corners[i]];
        memcpy(records + i * (width + 1) + 1, corner_values + odd_corners[i] * width, width * sizeof(float));
    }
    const uint32_t *first = sn_first_equal(work, records, odd_count, width + 1, copies->error);
    for (uint32_t i = 0; first && i < odd_count; i++) {
        uint32_t *index = &indices[odd_corners[i]];
        if (first[i] == i) sources[copies->count++] = *index;
        *index = first[i] == i ? copies->kept + copies->count - 1 : indices[odd_corners[first[i]]];
    }
    return first != NULL;
}

float *sn_geometry_from_corners(sn_scene *scene, sn_arena *work, sn_geometry *geometry, const float *corner_values,
                                uint32_t width, const float *unused, sn_error *error) {
    sn_geometry split = *geometry;
    sn_gathering copies = {.arena = sn_scene_arena(scene), .error = error, .kept = split.vertex_count};
    uint32_t *indices = sn_arena_copy(work, split.indices, split.index_count, sizeof *indices, error);
    if (!indices || !find_copies(&copies, work, &split, corner_values, width, indices)) return NULL;
    if (copies.count) {
        split.indices = sn_arena_copy(sn_scene_arena(scene), indices, split.index_count, sizeof *indices, error);
        if (!split.indices || !append_copies(&copies, work, &split)) return NULL;
    }
    size_t size = width * sizeof(float);
    float *values = sn_scene_alloc(scene, split.vertex_count, size, error);
    if (!values) return NULL;
    for (size_t i = 0; i < split.vertex_count; i++) memcpy(values + i * width, unused, size);
    for (size_t i = 0; i < split.index_count; i++)
        memcpy(values + (size_t)indices[i] * width, corner_values + i * width, size);
    *geometry = split;
    return values;
}

static sn_dvec3 rest_point(const sn_mat4 *matrix, sn_dvec3 point) {
    sn_dmat4 wide = mat4_widen(matrix);
    return dmat4_point(&wide, point);
}

void sn_mesh_rest_positions(const sn_model *model, const sn_mesh *mesh, const sn_mat4 *rest_matrices,
                            sn_dvec3 *positions) {
    const sn_geometry *geometry = &model->geometries[mesh->geometry];
    const sn_skin *skin = mesh->skin == SN_NONE || !geometry->influence_count ? NULL : &model->skins[mesh->skin];
    for (size_t v = 0; v < geometry->vertex_count; v++) {
        sn_dvec3 local = vec3_widen(vec3_load(geometry->positions + 3 * v));
        positions[v] = skin ? (sn_dvec3){0, 0, 0} : rest_point(&rest_matrices[mesh->node], local);
        for (size_t i = 0; skin && i < geometry->influence_count; i++) {
            size_t at = v * geometry->influence_count + i;
            uint16_t joint = geometry->joints[at];
            sn_dvec3 bound = rest_point(&skin->inverse_binds[joint], local);
            sn_dvec3 placed = rest_point(&rest_matrices[skin->joints[joint]], bound);
            positions[v] = dvec3_add(positions[v], dvec3_scale(placed, geometry->weights[at]));
        }
    }
}

sn_geometry *sn_mesh_copy_geometry(sn_scene *scene, sn_mesh *mesh, sn_error *error) {
    sn_model *model = &scene->model;
    sn_geometry *copy = sn_scene_add_geometry(scene, error);
    if (!copy) return NULL;
    *copy = model->geometries[mesh->geometry];
    mesh->geometry = (int32_t)model->geometry_count - 1;
    return copy;
}
