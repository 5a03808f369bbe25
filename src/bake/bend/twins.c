/* An object named "@2m_NAME" carries a second UV set for NAME, through formats that hold only one. */
#include "bake/bend/pairing.h"
#include "base/sort.h"
#include "base/table.h"
#include "sinew/assemble.h"

static const char *twin_of(const sn_node *node) {
    size_t length = strlen(SN_TWIN_PREFIX);
    return node->name && strncmp(node->name, SN_TWIN_PREFIX, length) == 0 ? node->name + length : NULL;
}

/* The meshes of one node, those of triangles first. */
typedef struct mesh_list {
    const uint32_t *meshes;
    uint32_t count;
} mesh_list;

/* A list for each node. */
static mesh_list *list_meshes(const sn_model *model, sn_arena *work, sn_error *error) {
    mesh_list *lists = sn_arena_alloc(work, model->node_count, sizeof *lists, error);
    uint32_t *keys = lists ? sn_arena_alloc(work, model->mesh_count, sizeof *keys, error) : NULL;
    for (uint32_t i = 0; keys && i < model->mesh_count; i++)
        keys[i] = 2 * (uint32_t)model->meshes[i].node +
                  (model->geometries[model->meshes[i].geometry].topology != SN_TRIANGLES);
    sn_buckets sorted;
    if (!keys || !sn_sort_into_buckets(work, keys, model->mesh_count, 2 * model->node_count, &sorted, error))
        return NULL;
    for (size_t node = 0; node < model->node_count; node++)
        lists[node] =
            (mesh_list){sorted.items + sorted.starts[2 * node], sorted.starts[2 * node + 2] - sorted.starts[2 * node]};
    return lists;
}

static bool gather_surface(const sn_model *model, sn_arena *work, const sn_mat4 *rest, mesh_list list, bool with_uvs,
                           sn_surface *surface, sn_error *error) {
    uint64_t vertices = 0;
    uint64_t corners = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        const sn_geometry *geometry = &model->geometries[model->meshes[list.meshes[i]].geometry];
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
        const sn_geometry *geometry = &model->geometries[model->meshes[list.meshes[i]].geometry];
        if (!geometry->vertex_count) continue;
        sn_mesh_rest_positions(model, &model->meshes[list.meshes[i]], rest, surface->positions + surface->vertex_count);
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
    /* Unless another mesh has it, the old one goes with the twins. */
    sn_geometry *geometry = sn_mesh_copy_geometry(scene, mesh, error);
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

static bool merge_twin(sn_scene *scene, sn_arena *work, const sn_mat4 *rest, mesh_list twin_meshes,
                       mesh_list own_meshes, sn_error *error) {
    const sn_model *model = &scene->model;
    sn_surface surface;
    sn_surface twin_surface;
    if (!gather_surface(model, work, rest, own_meshes, false, &surface, error) ||
        !gather_surface(model, work, rest, twin_meshes, true, &twin_surface, error))
        return false;
    float(*uvs)[2] = sn_arena_alloc(work, surface.corner_count, sizeof *uvs, error);
    if (!uvs || !sn_surface_pair(work, &surface, &twin_surface, uvs, error)) return false;
    for (uint32_t i = 0; i < own_meshes.count; i++) {
        sn_mesh *mesh = &model->meshes[own_meshes.meshes[i]];
        if (!insert_second_uvs(scene, work, mesh, (const float *)uvs, error)) return false;
        uvs += model->geometries[mesh->geometry].index_count;
    }
    return true;
}

/* The objects that have no twin yet. Names may repeat, so each name leads a list. */
typedef struct unpaired {
    sn_table first;
    int32_t *next;
} unpaired;

static bool list_unpaired(const sn_model *model, const mesh_list *meshes, sn_arena *work, unpaired *objects,
                          sn_error *error) {
    *objects = (unpaired){.next = sn_arena_alloc(work, model->node_count, sizeof *objects->next, error)};
    for (uint32_t node = model->node_count; objects->next && node-- > 0;) {
        if (!meshes[node].count || twin_of(&model->nodes[node])) continue;
        int32_t *first = sn_table_place_name(&objects->first, work, model->nodes[node].name, error);
        if (!first) return false;
        objects->next[node] = *first;
        *first = (int32_t)node;
    }
    return objects->next != NULL;
}

static int32_t take_unpaired(const sn_model *model, unpaired *objects, const char *name, sn_arena *work,
                             sn_error *error) {
    int32_t *first = sn_table_place_name(&objects->first, work, name, error);
    if (!first) return SN_NONE;
    int32_t node = *first;
    if (node != SN_NONE) {
        *first = objects->next[node];
        return node;
    }
    sn_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; i < model->node_count; i++)
        if (sn_table_find_name(&objects->first, model->nodes[i].name) != SN_NONE)
            sn_nearest_offer(&nearest, model->nodes[i].name);
    sn_nearest_fail(&nearest, "mesh", error);
    return SN_NONE;
}

static bool merge_and_remove(sn_scene *scene, const sn_mat4 *rest, sn_arena *work, sn_error *error) {
    const sn_model *model = &scene->model;
    const char **twins = sn_arena_alloc(work, model->node_count, sizeof *twins, error);
    const mesh_list *meshes = twins ? list_meshes(model, work, error) : NULL;
    unpaired objects;
    if (!meshes || !list_unpaired(model, meshes, work, &objects, error)) return false;
    uint32_t count = 0;
    for (uint32_t twin = 0; twin < model->node_count; twin++) {
        const char *name = twin_of(&model->nodes[twin]);
        if (!name || !meshes[twin].count) continue;
        int32_t owner = take_unpaired(model, &objects, name, work, error);
        sn_arena pairing = {.allocator = work->allocator};
        bool merged = owner != SN_NONE && merge_twin(scene, &pairing, rest, meshes[twin], meshes[owner], error);
        sn_arena_free(&pairing);
        if (!merged) return SN_FAIL_AT(error, "'%s' does not pair with '%s'", model->nodes[twin].name, name);
        twins[count++] = model->nodes[twin].name;
    }
    return sn_scene_remove_meshes(scene, twins, count, error);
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
    sn_arena work = {.allocator = *sn_scene_allocator(scene)};
    bool ok = skeleton && merge_and_remove(scene, sn_skeleton_rest_matrices(skeleton), &work, error);
    sn_arena_free(&work);
    sn_skeleton_destroy(skeleton);
    return ok;
}
