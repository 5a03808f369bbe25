#include "sinew/build.h"

#include "bake/scene.h"
#include "bake/trial.h"
#include "deform/model.h"
#include "pack/pack.h"

/* What the pack is written from. */
typedef struct building {
    const sn_scene *scene;
    const sn_allocator *allocator;
    sn_skeleton *skeleton;
    sn_clip **clips;
    sn_pack contents;
} building;

static bool make_clips(building *build, sn_error *error) {
    uint32_t count = build->scene->clip_count;
    build->clips = sn_alloc(build->allocator, count, sizeof *build->clips, error);
    build->contents.clips = sn_alloc(build->allocator, count, sizeof(sn_clip), error);
    if (!build->clips || !build->contents.clips) return false;
    for (uint32_t i = 0; i < count; i++) {
        build->clips[i] = sn_clip_create(build->skeleton, &build->scene->clips[i], error);
        if (!build->clips[i]) return false;
        build->contents.clips[build->contents.clip_count++] = *build->clips[i];
    }
    return true;
}

bool sn_build(const sn_scene *scene, const sn_build_desc *desc, sn_bytes *pack, sn_error *error) {
    (void)desc;
    *pack = (sn_bytes){0};
    building build = {.scene = scene, .allocator = sn_scene_given_allocator(scene), .contents.model = scene->model};
    build.contents.timelines = scene->timelines;
    build.contents.timeline_count = scene->timeline_count;
    build.contents.graphs = scene->graphs;
    build.contents.graph_count = scene->graph_count;
    build.skeleton = sn_scene_skeleton(scene, error);
    bool built = build.skeleton && sn_model_check(&scene->model, build.allocator, error) && make_clips(&build, error) &&
                 sn_scene_check_timelines(scene, error) && sn_scene_check_graphs(scene, error) &&
                 sn_pack_write(&build.contents, build.allocator, pack, error);
    for (uint32_t i = 0; build.clips && i < scene->clip_count; i++) sn_clip_destroy(build.clips[i]);
    sn_free((void *)build.clips);
    sn_free(build.contents.clips);
    sn_skeleton_destroy(build.skeleton);
    return built;
}

sn_pack *sn_build_and_open(const sn_scene *scene, const sn_build_desc *desc, const sn_pack_desc *pack_desc,
                           sn_error *error) {
    sn_bytes bytes;
    return sn_build(scene, desc, &bytes, error) ? sn_pack_open_owned(bytes, pack_desc, error) : NULL;
}
