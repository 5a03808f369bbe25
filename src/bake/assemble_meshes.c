/* Attaching and removing a scene's meshes. */
#include "bake/assemble_nodes.h"
#include "bake/morph_links.h"
#include "base/checksum.h"
#include "base/table.h"
#include "character/outfit.h"
#include "deform/model.h"
#include "sinew/assemble.h"

#include <string.h>

/* For each item of a model, its index after a copy or a removal, or SN_NONE. */
typedef struct index_maps {
    int32_t *nodes, *morphs, *skins, *geometries, *materials, *textures;
} index_maps;

static int32_t *empty_map(sn_arena *arena, uint32_t count, sn_error *error) {
    int32_t *map = sn_arena_alloc(arena, count, sizeof *map, error);
    for (uint32_t i = 0; map && i < count; i++) map[i] = SN_NONE;
    return map;
}

static bool create_maps(const sn_model *model, sn_arena *arena, index_maps *maps, sn_error *error) {
    *maps = (index_maps){empty_map(arena, model->node_count, error),     empty_map(arena, model->morph_count, error),
                         empty_map(arena, model->skin_count, error),     empty_map(arena, model->geometry_count, error),
                         empty_map(arena, model->material_count, error), empty_map(arena, model->texture_count, error)};
    return maps->nodes && maps->morphs && maps->skins && maps->geometries && maps->materials && maps->textures;
}

static int32_t mapped(const int32_t *map, int32_t index) { return index == SN_NONE ? SN_NONE : map[index]; }

typedef struct transfer {
    sn_scene *scene;
    sn_model from; /* a copy, since it may be the scene's own model, whose arrays move */
    index_maps maps;
    sn_table textures, skins; /* the scene's, by a checksum of their contents */
    sn_arena work;
    sn_error *error;
} transfer;

static int32_t *place_by_checksum(transfer *job, sn_table *table, uint64_t checksum) {
    const uint64_t *key = sn_arena_copy(&job->work, &checksum, 1, sizeof checksum, job->error);
    return key ? sn_table_place(table, &job->work, key, sizeof *key, job->error) : NULL;
}

static int32_t *place_of_texture(transfer *job, const sn_texture *texture) {
    /* Images are large, and those that differ do so in their size or their ends. */
    enum { END_BYTES = 4096 };
    size_t size = texture->size < END_BYTES ? texture->size : END_BYTES;
    uint64_t checksum = sn_checksum(texture->data, size, texture->size);
    if (size) checksum = sn_checksum(texture->data + texture->size - size, size, checksum);
    return place_by_checksum(job, &job->textures, checksum);
}

static int32_t *place_of_skin(transfer *job, const sn_skin *skin) {
    uint64_t checksum = sn_checksum(skin->joints, skin->joint_count * sizeof *skin->joints, skin->skinning);
    checksum = sn_checksum(skin->inverse_binds, skin->joint_count * sizeof *skin->inverse_binds, checksum);
    return place_by_checksum(job, &job->skins, checksum);
}

static bool index_scene(transfer *job) {
    const sn_model *model = &job->scene->model;
    for (uint32_t i = job->from.texture_count ? model->texture_count : 0; i-- > 0;) {
        int32_t *place = place_of_texture(job, &model->textures[i]);
        if (!place) return false;
        *place = (int32_t)i;
    }
    for (uint32_t i = job->from.skin_count ? model->skin_count : 0; i-- > 0;) {
        int32_t *place = place_of_skin(job, &model->skins[i]);
        if (!place) return false;
        *place = (int32_t)i;
    }
    return true;
}

static bool textures_equal(const sn_texture *a, const sn_texture *b) {
    return a->size == b->size && (a->data == b->data || !a->size || memcmp(a->data, b->data, a->size) == 0);
}

static bool take_texture(transfer *job, int32_t index) {
    if (index == SN_NONE || job->maps.textures[index] != SN_NONE) return true;
    const sn_model *model = &job->scene->model;
    sn_texture texture = job->from.textures[index];
    int32_t *same = place_of_texture(job, &texture);
    if (!same) return false;
    bool known = *same != SN_NONE && textures_equal(&model->textures[*same], &texture);
    if (!known) *same = (int32_t)model->texture_count;
    job->maps.textures[index] = *same;
    if (known) return true;
    sn_texture *added = sn_scene_add_texture(job->scene, job->error);
    if (added) *added = texture;
    return added;
}

static bool take_material(transfer *job, int32_t index) {
    if (index == SN_NONE || job->maps.materials[index] != SN_NONE) return true;
    sn_material material = job->from.materials[index];
    if (!take_texture(job, material.texture)) return false;
    material.texture = mapped(job->maps.textures, material.texture);
    job->maps.materials[index] = (int32_t)job->scene->model.material_count;
    sn_material *added = sn_scene_add_material(job->scene, job->error);
    if (added) *added = material;
    return added;
}

static bool take_geometry(transfer *job, int32_t index) {
    if (job->maps.geometries[index] != SN_NONE) return true;
    job->maps.geometries[index] = (int32_t)job->scene->model.geometry_count;
    sn_geometry *added = sn_scene_add_geometry(job->scene, job->error);
    if (added) *added = job->from.geometries[index];
    return added;
}

/* Outfits made on one rig share a skin, and so a palette. */
static bool take_skin(transfer *job, int32_t index, const sn_skin *bound) {
    if (index == SN_NONE || job->maps.skins[index] != SN_NONE) return true;
    const sn_model *model = &job->scene->model;
    int32_t *same = place_of_skin(job, bound);
    if (!same) return false;
    bool known = *same != SN_NONE && sn_skins_equal(&model->skins[*same], bound);
    if (!known) *same = (int32_t)model->skin_count;
    job->maps.skins[index] = *same;
    if (known) return true;
    sn_skin *added = sn_scene_add_skin(job->scene, job->error);
    if (added) *added = *bound;
    return added;
}

static bool take_node(transfer *job, const sn_garment *garment) {
    int32_t *node = &job->maps.nodes[garment->mesh->node];
    if (*node != SN_NONE) return true;
    bool rigid = garment->mesh->skin == SN_NONE;
    sn_dmat4 placement = rigid ? mat4_widen(garment->skin->inverse_binds) : dmat4_identity();
    *node = sn_scene_add_affine_node(job->scene, job->from.nodes[garment->mesh->node].name,
                                     rigid ? garment->skin->joints[0] : SN_NONE, &placement, job->error);
    return *node != SN_NONE;
}

/* All at once and in order, since a mesh's morphs must stay side by side. */
static bool take_morphs(transfer *job, const sn_outfit *outfit) {
    int32_t *morphs = job->maps.morphs;
    for (uint32_t i = 0; i < outfit->count; i++) {
        const sn_mesh *mesh = outfit->garments[i].mesh;
        for (uint32_t j = 0; mesh->first_morph != SN_NONE && j < job->from.geometries[mesh->geometry].morph_count; j++)
            morphs[mesh->first_morph + (int32_t)j] = job->maps.nodes[mesh->node];
    }
    for (uint32_t i = 0; i < job->from.morph_count; i++) {
        if (morphs[i] == SN_NONE) continue;
        sn_morph *added = sn_scene_add_morph(job->scene, job->error);
        if (!added) return false;
        *added = job->from.morphs[i];
        added->node = morphs[i];
        morphs[i] = (int32_t)job->scene->model.morph_count - 1;
    }
    return true;
}

static bool take_mesh(transfer *job, const sn_garment *garment) {
    sn_mesh mesh = *garment->mesh;
    if (!take_geometry(job, mesh.geometry) || !take_material(job, mesh.material) ||
        !take_skin(job, mesh.skin, garment->skin))
        return false;
    sn_mesh *added = sn_scene_add_mesh(job->scene, job->error);
    if (!added) return false;
    *added = mesh;
    added->node = job->maps.nodes[mesh.node];
    added->geometry = job->maps.geometries[mesh.geometry];
    added->skin = mapped(job->maps.skins, mesh.skin);
    added->material = mapped(job->maps.materials, mesh.material);
    added->first_morph = mapped(job->maps.morphs, mesh.first_morph);
    return true;
}

static bool take_outfit(transfer *job, const sn_outfit *outfit) {
    /* A node may carry both kinds of mesh, and only the rigid ones care where it is. */
    for (uint32_t i = 0; i < outfit->count; i++)
        if (outfit->garments[i].mesh->skin == SN_NONE && !take_node(job, &outfit->garments[i])) return false;
    for (uint32_t i = 0; i < outfit->count; i++)
        if (!take_node(job, &outfit->garments[i])) return false;
    if (!take_morphs(job, outfit)) return false;
    for (uint32_t i = 0; i < outfit->count; i++)
        if (!take_mesh(job, &outfit->garments[i])) return false;
    return true;
}

bool sn_scene_attach(sn_scene *scene, const sn_scene *from, const sn_attach_desc *desc, sn_error *error) {
    transfer job = {.scene = scene, .from = from->model, .work.allocator = *sn_scene_allocator(scene), .error = error};
    sn_skeleton *own = sn_scene_skeleton(scene, error);
    sn_skeleton *other = own ? sn_scene_skeleton(from, error) : NULL;
    sn_outfit outfit;
    bool ok = other && sn_outfit_fit(&job.from, other, own, desc, sn_scene_arena(scene), &outfit, error) &&
              create_maps(&job.from, &job.work, &job.maps, error) && index_scene(&job) && take_outfit(&job, &outfit) &&
              sn_scene_link_morphs(scene, own, error);
    sn_arena_free(&job.work);
    sn_skeleton_destroy(other);
    sn_skeleton_destroy(own);
    return ok;
}

static void mark_used(int32_t *map, int32_t index) {
    if (index != SN_NONE) map[index] = index;
}

/* Closes the gaps that unmarked items leave, and puts the new indices in the map. */
static void compact(void *items, uint32_t *count, size_t size, int32_t *map) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *count; i++) {
        if (map[i] == SN_NONE) continue;
        memmove((uint8_t *)items + kept * size, (uint8_t *)items + i * size, size);
        map[i] = (int32_t)kept++;
    }
    *count = kept;
}

static void drop_meshes(sn_model *model, const bool *nodes, const index_maps *maps) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        sn_mesh mesh = model->meshes[i];
        if (nodes[mesh.node]) continue;
        model->meshes[kept++] = mesh;
        mark_used(maps->geometries, mesh.geometry);
        mark_used(maps->materials, mesh.material);
    }
    model->mesh_count = kept;
    compact(model->geometries, &model->geometry_count, sizeof(sn_geometry), maps->geometries);
    compact(model->materials, &model->material_count, sizeof(sn_material), maps->materials);
    for (uint32_t i = 0; i < model->material_count; i++) mark_used(maps->textures, model->materials[i].texture);
    compact(model->textures, &model->texture_count, sizeof(sn_texture), maps->textures);
    for (uint32_t i = 0; i < model->material_count; i++)
        model->materials[i].texture = mapped(maps->textures, model->materials[i].texture);
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        model->meshes[i].geometry = maps->geometries[model->meshes[i].geometry];
        model->meshes[i].material = mapped(maps->materials, model->meshes[i].material);
    }
}

bool sn_scene_remove_meshes(sn_scene *scene, const char *const *names, uint32_t count, sn_error *error) {
    sn_arena work = {.allocator = *sn_scene_allocator(scene)};
    index_maps maps;
    bool *nodes = sn_arena_alloc(&work, scene->model.node_count, sizeof *nodes, error);
    bool ok = nodes && create_maps(&scene->model, &work, &maps, error) &&
              sn_model_mark_meshes(&scene->model, names, count, nodes, &work, error);
    if (ok && count) drop_meshes(&scene->model, nodes, &maps);
    sn_arena_free(&work);
    return ok;
}
