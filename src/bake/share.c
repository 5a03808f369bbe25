#include "bake/scene.h"
#include "sinew/assemble.h"

static void *copy_array(sn_scene *scene, const void *items, uint32_t count, size_t size, bool *ok, sn_error *error) {
    void *copy = *ok ? sn_arena_copy(sn_scene_arena(scene), items, count, size, error) : NULL;
    *ok = copy != NULL;
    return copy;
}

#define OWN(items, count) shared.items = copy_array(scene, from->items, from->count, sizeof *from->items, &ok, error)

bool sn_scene_share(sn_scene *scene, const sn_scene *from, sn_error *error) {
    sn_scene shared = *from;
    bool ok = true;
    OWN(model.nodes, model.node_count);
    OWN(model.morphs, model.morph_count);
    OWN(model.skins, model.skin_count);
    OWN(model.geometries, model.geometry_count);
    OWN(model.meshes, model.mesh_count);
    OWN(model.materials, model.material_count);
    OWN(model.textures, model.texture_count);
    OWN(clips, clip_count);
    OWN(timelines, timeline_count);
    OWN(graphs, graph_count);
    OWN(morph_links, morph_link_count);
    shared.warnings = scene->warnings;
    shared.warning_count = scene->warning_count;
    shared.inputs = scene->inputs;
    shared.input_count = scene->input_count;
    if (ok) *scene = shared;
    return ok;
}
