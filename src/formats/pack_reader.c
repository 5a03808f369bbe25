/* Reads a pack back into a scene, which points into a copy of the pack's bytes. */
#include "bake/vertex_order.h"
#include "formats/reader.h"
#include "pack/pack.h"
#include "sinew/assemble.h"

static void *allocate_in_scene(void *scene, size_t size) { return sn_scene_alloc(scene, size, 1, NULL); }

static void release_with_scene(void *scene, void *memory, size_t size) { (void)scene, (void)memory, (void)size; }

bool sn_read_pack(const sn_source *source, sn_scene *scene, sn_error *error) {
    /* The pack is never closed: all its memory is the scene's. */
    const sn_pack_desc desc = {.allocator = {allocate_in_scene, release_with_scene, scene}};
    const void *bytes = sn_arena_copy(sn_scene_arena(scene), source->bytes, source->size, 1, error);
    const sn_pack *pack = bytes ? sn_pack_open(bytes, source->size, &desc, error) : NULL;
    if (!pack) return false;
    sn_scene stored = *scene;
    stored.model = pack->model;
    stored.timelines = pack->timelines;
    stored.timeline_count = pack->timeline_count;
    stored.graphs = pack->graphs;
    stored.graph_count = pack->graph_count;
    if (!sn_scene_share(scene, &stored, error)) return false;
    for (uint32_t i = 0; i < scene->model.geometry_count; i++)
        if (!sn_geometry_restore_order(&scene->model.geometries[i], sn_scene_arena(scene), error)) return false;
    for (uint32_t i = 0; i < sn_pack_clip_count(pack); i++)
        if (!sn_scene_bake_clip(scene, sn_pack_clips(pack)[i], 0, error)) return false;
    return true;
}
