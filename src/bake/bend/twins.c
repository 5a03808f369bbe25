/* An object named "@2m_NAME" carries a second UV set for NAME, through formats that hold only one. */
#include "bake/bend/pairing.h"
#include "sinew/assemble.h"

static const char *twin_of(const sn_node *node) {
    size_t length = strlen(SN_TWIN_PREFIX);
    return node->name && strncmp(node->name, SN_TWIN_PREFIX, length) == 0 ? node->name + length : NULL;
}

/* The meshes of one node, those of triangles first. */
typedef struct mesh_list {
    sn_mesh **meshes;
    uint32_t count;
} mesh_list;

static bool list_meshes(const sn_model *model, sn_arena *work, int32_t node, mesh_list *list, sn_error *error) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->mesh_count; i++) count += model->meshes[i].node == node;
    *list = (mesh_list){sn_arena_alloc(work, count, sizeof *list->meshes, error), 0};
    for (int triangles = 1; list->meshes && triangles >= 0; triangles--)
        for (sn_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++)
            if (mesh->node == node && (model->geometries[mesh->geometry].topology == SN_TRIANGLES) == triangles)
                list->meshes[list->count++] = mesh;
    return list->meshes != NULL;
}

static bool gather_surface(const sn_model *model, sn_arena *work, const sn_mat4 *rest, mesh_list list, bool with_uvs,
                           sn_surface *surface, sn_error *error) {
    uint64_t vertices = 0;
    uint64_t corners = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        const sn_geometry *geometry = &model->geometries[list.meshes[i]->geometry];
        if (with_uvs && !geometry->uv_set_count) return SN_FAIL(error, SN_ERROR_INVALID, "the twin has no UVs");
        vertices += geometry->vertex_count;
        corners += geometry->index_count;
    }
    if (vertices > SN_MAX_VERTICES || corners > INT32_MAX)
        return SN_FAIL(error, SN_ERROR_LIMIT, "an object with a twin has at most %u vertices", SN_MAX_VERTICES);
    *surface = (sn_surface){.positions = sn_arena_alloc(work, vertices, sizeof *surface->positions, error),
                            .uvs = sn_arena_alloc(work, with_uvs ? vertices : 0, sizeof *surface->uvs, error),
                            .indices = sn_arena_alloc(work, corners, sizeof *surface->indices, error),
                            .is_triangle = sn_arena_alloc(work, corners, sizeof(bool), error)};
    if (!surface->positions || !surface->uvs || !surface->indices || !surface->is_triangle) return false;
    for (uint32_t i = 0; i < list.count; i++) {
        const sn_geometry *geometry = &model->geometries[list.meshes[i]->geometry];
        if (!geometry->vertex_count) continue;
        sn_mesh_rest_positions(model, list.meshes[i], rest, surface->positions + surface->vertex_count);
        if (with_uvs)
            memcpy(surface->uvs + surface->vertex_count, geometry->uvs, geometry->vertex_count * sizeof *surface->uvs);
        for (uint32_t corner = 0; corner < geometry->index_count; corner++) {
            surface->is_triangle[surface->corner_count] = geometry->topology == SN_TRIANGLES;
            surface->indices[surface->corner_count++] = surface->vertex_count + geometry->indices[corner];
        }
        surface->vertex_count += geometry->vertex_count;
    }
    return true;
}

/* A material that read one of the sets that moved up must still read it. */
static bool follow_moved_uvs(sn_scene *scene, sn_mesh *mesh, sn_error *error) {
    if (mesh->material == SN_NONE || scene->model.materials[mesh->material].uv_set == 0) return true;
    sn_material *material = sn_scene_add_material(scene, error);
    if (!material) return false;
    *material = scene->model.materials[mesh->material];
    material->uv_set++;
    mesh->material = (int32_t)scene->model.material_count - 1;
    return true;
}

static bool insert_second_uvs(sn_scene *scene, sn_arena *work, sn_mesh *mesh, const float *corner_uvs,
                              sn_error *error) {
    sn_geometry *geometry = sn_mesh_own_geometry(scene, mesh, error);
    if (!geometry) return false;
    uint32_t had = geometry->uv_set_count;
    if (had == SN_MAX_UV_SETS) return SN_FAIL(error, SN_ERROR_LIMIT, "the mesh has no room for another UV set");
    const float *second = sn_geometry_from_corners(scene, work, geometry, corner_uvs, 2, (const float[]){0, 1}, error);
    size_t set = 2 * (size_t)geometry->vertex_count;
    uint32_t count = had ? had + 1 : 2;
    float *uvs = second ? sn_scene_alloc(scene, set, count * sizeof(float), error) : NULL;
    if (!uvs) return false;
    memcpy(uvs + set, second, set * sizeof(float));
    for (size_t i = 0; set && i < had; i++)
        memcpy(uvs + (i ? i + 1 : 0) * set, geometry->uvs + i * set, set * sizeof(float));
    geometry->uvs = uvs;
    geometry->uv_set_count = count;
    return had < 2 || follow_moved_uvs(scene, mesh, error);
}

static bool merge_twin(sn_scene *scene, sn_arena *work, const sn_mat4 *rest, int32_t twin, int32_t owner,
                       sn_error *error) {
    const sn_model *model = &scene->model;
    mesh_list own_meshes;
    mesh_list twin_meshes;
    sn_surface surface;
    sn_surface twin_surface;
    if (!list_meshes(model, work, owner, &own_meshes, error) || !list_meshes(model, work, twin, &twin_meshes, error) ||
        !gather_surface(model, work, rest, own_meshes, false, &surface, error) ||
        !gather_surface(model, work, rest, twin_meshes, true, &twin_surface, error))
        return false;
    float(*uvs)[2] = sn_arena_alloc(work, surface.corner_count, sizeof *uvs, error);
    if (!uvs || !sn_surface_pair(work, &surface, &twin_surface, uvs, error)) return false;
    for (uint32_t i = 0; i < own_meshes.count; i++) {
        if (!insert_second_uvs(scene, work, own_meshes.meshes[i], (const float *)uvs, error)) return false;
        uvs += model->geometries[own_meshes.meshes[i]->geometry].index_count;
    }
    return true;
}

/* Names may repeat, so each twin takes the first object of its name that is still `available`. */
static int32_t find_owner(const sn_model *model, const bool *available, const char *name, sn_error *error) {
    for (uint32_t i = 0; i < model->node_count; i++)
        if (available[i] && strcmp(model->nodes[i].name, name) == 0) return (int32_t)i;
    sn_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; i < model->node_count; i++)
        if (available[i]) sn_nearest_offer(&nearest, model->nodes[i].name);
    sn_nearest_fail(&nearest, "mesh", error);
    return SN_NONE;
}

static bool merge_each(sn_scene *scene, const sn_mat4 *rest, bool *twins, bool *available, sn_error *error) {
    const sn_model *model = &scene->model;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_node *node = &model->nodes[model->meshes[i].node];
        if (node->name) (twin_of(node) ? twins : available)[model->meshes[i].node] = true;
    }
    for (uint32_t twin = 0; twin < model->node_count; twin++) {
        if (!twins[twin]) continue;
        const char *name = twin_of(&model->nodes[twin]);
        int32_t owner = find_owner(model, available, name, error);
        sn_arena work = {.allocator = *sn_scene_allocator(scene)};
        bool merged = owner != SN_NONE && merge_twin(scene, &work, rest, (int32_t)twin, owner, error);
        sn_arena_free(&work);
        if (!merged) return SN_FAIL_AT(error, "'%s' does not pair with '%s'", model->nodes[twin].name, name);
        available[owner] = false;
    }
    return true;
}

static bool remove_twins(sn_scene *scene, const bool *twins, sn_error *error) {
    const char **names = sn_alloc(sn_scene_allocator(scene), scene->model.node_count, sizeof *names, error);
    if (!names) return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->model.node_count; i++)
        if (twins[i]) names[count++] = scene->model.nodes[i].name;
    bool removed = sn_scene_remove_meshes(scene, names, count, error);
    sn_free((void *)names);
    return removed;
}

static bool has_twins(const sn_model *model) {
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        uint32_t node = (uint32_t)model->meshes[i].node;
        if (node < model->node_count && twin_of(&model->nodes[node])) return true;
    }
    return false;
}

bool sn_scene_merge_twins(sn_scene *scene, sn_error *error) {
    sn_model *model = &scene->model;
    if (!has_twins(model)) return true;
    sn_skeleton *skeleton = sn_model_validate(model, error) ? sn_scene_skeleton(scene, error) : NULL;
    bool *twins = skeleton ? sn_alloc(sn_scene_allocator(scene), model->node_count, 2 * sizeof(bool), error) : NULL;
    bool ok = twins && merge_each(scene, sn_skeleton_rest_matrices(skeleton), twins, twins + model->node_count, error);
    ok = ok && remove_twins(scene, twins, error);
    sn_free(twins);
    sn_skeleton_destroy(skeleton);
    return ok;
}
