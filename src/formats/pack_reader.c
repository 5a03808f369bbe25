/* Reads a pack back into a scene, which points into a copy of the pack's bytes. */
#include "formats/reader.h"
#include "pack/pack.h"

/* The scene's arrays must be its own, so that they can grow. */
static bool copy_model(sn_scene *scene, const sn_model *model, sn_error *error) {
#define COPY_ALL(kind, array)                                                                                          \
    for (uint32_t i = 0; i < model->kind##_count; i++) {                                                               \
        sn_##kind *item = sn_scene_add_##kind(scene, error);                                                           \
        if (!item) return false;                                                                                       \
        *item = model->array[i];                                                                                       \
    }
    COPY_ALL(node, nodes)
    COPY_ALL(morph, morphs)
    COPY_ALL(skin, skins)
    COPY_ALL(geometry, geometries)
    COPY_ALL(mesh, meshes)
    COPY_ALL(material, materials)
    COPY_ALL(texture, textures)
#undef COPY_ALL
    scene->model.roles = model->roles;
    return true;
}

static void *allocate_in_scene(void *scene, size_t size) { return sn_scene_alloc(scene, size, 1, NULL); }

static void release_with_scene(void *scene, void *memory, size_t size) { (void)scene, (void)memory, (void)size; }

bool sn_read_pack(const sn_source *source, sn_scene *scene, sn_error *error) {
    /* The pack is never closed: all its memory is the scene's. */
    const sn_pack_desc desc = {.allocator = {allocate_in_scene, release_with_scene, scene}};
    const void *bytes = sn_arena_copy(sn_scene_arena(scene), source->bytes, source->size, 1, error);
    const sn_pack *pack = bytes ? sn_pack_open(bytes, source->size, &desc, error) : NULL;
    if (!pack || !copy_model(scene, sn_pack_model(pack), error)) return false;
    for (uint32_t i = 0; i < sn_pack_clip_count(pack); i++)
        if (!sn_scene_bake_clip(scene, sn_pack_clips(pack)[i], 0, error)) return false;
    scene->timelines = pack->timelines;
    scene->timeline_count = pack->timeline_count;
    scene->graphs = pack->graphs;
    scene->graph_count = pack->graph_count;
    return true;
}
