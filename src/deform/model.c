#include "deform/model.h"

#include "base/algebra.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

sn_skeleton *sn_model_skeleton(const sn_model *model, sn_simd simd, const sn_allocator *allocator, sn_error *error) {
    sn_skeleton_desc desc = {model->nodes, model->node_count, model->morphs, model->morph_count,
                             simd,         *allocator,        model->roles};
    return sn_skeleton_create(&desc, error);
}

static bool model_check_floats(const float *values, size_t count, bool required, const char *what, sn_error *error) {
    if (!values) return !required || count == 0 || SN_FAIL(error, SN_ERROR_INVALID, "its %s are missing", what);
    return sn_all_finite(values, count) || SN_FAIL(error, SN_ERROR_INVALID, "one of its %s is not finite", what);
}

static bool model_check_indices(const sn_geometry *geometry, sn_error *error) {
    if (geometry->index_count == 0) return true;
    if ((unsigned)geometry->topology > SN_POINTS || !geometry->indices ||
        geometry->index_count % (3 - (unsigned)geometry->topology))
        return SN_FAIL(error, SN_ERROR_INVALID, "its %u indices do not make whole faces",
                       (unsigned)geometry->index_count);
    uint32_t largest = 0;
    for (uint32_t i = 0; i < geometry->index_count; i++)
        largest = geometry->indices[i] > largest ? geometry->indices[i] : largest;
    return largest < geometry->vertex_count || SN_FAIL(error, SN_ERROR_INVALID, "a face uses vertex %u of %u",
                                                       (unsigned)largest, (unsigned)geometry->vertex_count);
}

static bool model_check_influences(const sn_geometry *geometry, uint32_t *joints_needed, sn_error *error) {
    *joints_needed = 0;
    size_t count = geometry->influence_count;
    if (count == 0 || geometry->vertex_count == 0) return true;
    if (!geometry->joints || !geometry->weights) return SN_FAIL(error, SN_ERROR_INVALID, "its influences are missing");
    uint32_t largest = 0;
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        const float *weights = geometry->weights + vertex * count;
        const uint16_t *joints = geometry->joints + vertex * count;
        float sum = 0;
        bool negative = false;
        for (size_t i = 0; i < count; i++) {
            sum += weights[i];
            negative |= weights[i] < 0;
            largest = joints[i] > largest ? joints[i] : largest;
        }
        if (negative || !(fabsf(sum - 1) < 1e-4F))
            return SN_FAIL(error, SN_ERROR_INVALID, "the weights of vertex %u are negative or do not sum to 1",
                           (unsigned)vertex);
    }
    *joints_needed = largest + 1;
    return true;
}

static bool model_check_target(const sn_morph_target *target, uint32_t vertex_count, sn_error *error) {
    for (uint32_t i = 0; i < target->count; i++)
        if (!target->vertices || target->vertices[i] >= vertex_count ||
            (i && target->vertices[i] <= target->vertices[i - 1]))
            return SN_FAIL(error, SN_ERROR_INVALID, "its vertices are out of order or do not exist");
    size_t floats = (size_t)target->count * 3;
    return model_check_floats(target->positions, floats, true, "positions", error) &&
           model_check_floats(target->normals, floats, false, "normals", error) &&
           model_check_floats(target->tangents, floats, false, "tangents", error);
}

bool sn_geometry_check(const sn_geometry *geometry, uint32_t *joints_needed, sn_error *error) {
    size_t vertices = geometry->vertex_count;
    if (vertices > SN_MAX_VERTICES || geometry->uv_set_count > SN_MAX_UV_SETS ||
        geometry->influence_count > SN_MAX_INFLUENCES)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the limits are %u vertices, %d UV sets and %d influences",
                       SN_MAX_VERTICES, SN_MAX_UV_SETS, SN_MAX_INFLUENCES);
    for (uint32_t i = 0; i < geometry->morph_count; i++)
        if (!model_check_target(&geometry->morphs[i], geometry->vertex_count, error))
            return SN_FAIL_AT(error, "morph target %u", (unsigned)i);
    return model_check_floats(geometry->positions, vertices * 3, true, "positions", error) &&
           model_check_floats(geometry->normals, vertices * 3, false, "normals", error) &&
           model_check_floats(geometry->tangents, vertices * 4, false, "tangents", error) &&
           model_check_floats(geometry->colors, vertices * 4, false, "colours", error) &&
           model_check_floats(geometry->uvs, vertices * 2 * geometry->uv_set_count, true, "UVs", error) &&
           model_check_indices(geometry, error) && model_check_influences(geometry, joints_needed, error);
}

bool sn_skin_check_fit(const sn_skin *skin, uint32_t joints_needed, sn_error *error) {
    return joints_needed <= skin->joint_count ||
           SN_FAIL(error, SN_ERROR_INVALID, "a vertex follows joint %u, but the skin has %u",
                   (unsigned)joints_needed - 1, (unsigned)skin->joint_count);
}

bool sn_skin_check(const sn_skin *skin, uint32_t node_count, sn_error *error) {
    if (skin->joint_count == 0 || skin->joint_count > SN_MAX_NODES || !skin->joints ||
        (unsigned)skin->skinning > SN_SKINNING_DUAL_QUATERNION)
        return SN_FAIL(error, SN_ERROR_INVALID, "it needs 1 to %d joints and a known way of skinning", SN_MAX_NODES);
    for (uint32_t i = 0; i < skin->joint_count; i++)
        if (skin->joints[i] >= node_count)
            return SN_FAIL(error, SN_ERROR_INVALID, "joint %u is node %u, which does not exist", (unsigned)i,
                           (unsigned)skin->joints[i]);
    return model_check_floats((const float *)skin->inverse_binds, (size_t)skin->joint_count * 16, true, "inverse binds",
                              error);
}

static bool model_is_none_or_below(int32_t index, uint32_t count) {
    return index == SN_NONE || (uint32_t)index < count;
}

static bool model_check_mesh(const sn_model *model, const sn_mesh *mesh, const uint32_t *joints_needed,
                             sn_error *error) {
    if ((uint32_t)mesh->geometry >= model->geometry_count || !model_is_none_or_below(mesh->skin, model->skin_count) ||
        !model_is_none_or_below(mesh->material, model->material_count))
        return SN_FAIL(error, SN_ERROR_INVALID, "its geometry, skin or material does not exist");
    const sn_geometry *geometry = &model->geometries[mesh->geometry];
    if (geometry->morph_count &&
        (mesh->first_morph < 0 || (uint64_t)mesh->first_morph + geometry->morph_count > model->morph_count))
        return SN_FAIL(error, SN_ERROR_INVALID, "its morph weights do not exist");
    if (mesh->skin == SN_NONE) return true;
    if (geometry->influence_count == 0) return SN_FAIL(error, SN_ERROR_INVALID, "it has a skin but no influences");
    return sn_skin_check_fit(&model->skins[mesh->skin], joints_needed[mesh->geometry], error);
}

static bool model_check_meshes(const sn_model *model, uint32_t *joints_needed, sn_error *error) {
    for (uint32_t i = 0; i < model->geometry_count; i++)
        if (!sn_geometry_check(&model->geometries[i], &joints_needed[i], error))
            return SN_FAIL_AT(error, "geometry %u", (unsigned)i);
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        if ((uint32_t)mesh->node >= model->node_count)
            return SN_FAIL(error, SN_ERROR_INVALID, "mesh %u: its node does not exist", (unsigned)i);
        const char *name = model->nodes[mesh->node].name;
        if (!model_check_mesh(model, mesh, joints_needed, error))
            return SN_FAIL_AT(error, "mesh %u '%s'", (unsigned)i, name ? name : "");
    }
    return true;
}

bool sn_model_check(const sn_model *model, const sn_allocator *allocator, sn_error *error) {
    for (uint32_t i = 0; i < model->skin_count; i++)
        if (!sn_skin_check(&model->skins[i], model->node_count, error))
            return SN_FAIL_AT(error, "skin %u", (unsigned)i);
    for (uint32_t i = 0; i < model->material_count; i++) {
        const sn_material *material = &model->materials[i];
        if (!model_is_none_or_below(material->texture, model->texture_count) || !sn_all_finite(material->color, 4))
            return SN_FAIL(error, SN_ERROR_INVALID,
                           "material %u: its texture does not exist or its colour is not finite", (unsigned)i);
        if (material->uv_set >= SN_MAX_UV_SETS)
            return SN_FAIL(error, SN_ERROR_INVALID, "material %u reads UV set %u, but a mesh has at most %d sets",
                           (unsigned)i, (unsigned)material->uv_set, SN_MAX_UV_SETS);
    }
    uint32_t *joints_needed = sn_alloc(allocator, model->geometry_count, sizeof *joints_needed, error);
    bool sound = joints_needed && model_check_meshes(model, joints_needed, error);
    sn_free(joints_needed);
    return sound;
}

bool sn_model_validate(const sn_model *model, sn_error *error) { return sn_model_check(model, NULL, error); }

bool sn_skins_equal(const sn_skin *a, const sn_skin *b) {
    return a->joint_count == b->joint_count && a->skinning == b->skinning &&
           memcmp(a->joints, b->joints, a->joint_count * sizeof *a->joints) == 0 &&
           memcmp((const uint8_t *)a->inverse_binds, b->inverse_binds, a->joint_count * sizeof(sn_mat4)) == 0;
}
