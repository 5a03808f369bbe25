#include "sinew/build.h"

#include "bake/encode/encode.h"
#include "bake/scene.h"
#include "bake/trial.h"
#include "bake/vertex_order.h"
#include "clip/stream.h"
#include "deform/model.h"
#include "pack/pack.h"

#include <math.h>

#define UNITLESS_SIZE 1.8

/* What the pack is written from. */
typedef struct building {
    const sn_scene *scene;
    const sn_allocator *allocator;
    sn_skeleton *skeleton;
    sn_clip **clips;
    sn_pack contents;
    sn_arena arena;
} building;

double sn_scene_unit(const sn_scene *scene, const sn_skeleton *skeleton) {
    double size = 0;
    for (size_t axis = 12; scene->unitless && axis < 15; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = 0; i < skeleton->node_count; i++) {
            low = fmin(low, skeleton->rest_matrices[i].m[axis]);
            high = fmax(high, skeleton->rest_matrices[i].m[axis]);
        }
        size = fmax(size, high - low);
    }
    return size > 1e-6 && size < 1e9 ? size / UNITLESS_SIZE : 1;
}

static bool encode_clips(building *build, const sn_build_desc *desc, sn_encoded_clip *encoded, sn_error *error) {
    const sn_scene *scene = build->scene;
    for (uint32_t i = 0; i < scene->clip_count; i++)
        encoded[i] = (sn_encoded_clip){NULL, scene->clips[i].tracks, scene->clips[i].track_count};
    if (desc->exact) return true;
    sn_compress_desc settings = {.precision = desc->precision ? desc->precision : scene->precision,
                                 .shell = desc->shell ? desc->shell : scene->shell,
                                 .nodes = scene->node_precisions,
                                 .node_count = scene->node_precision_count,
                                 .unit = sn_scene_unit(scene, build->skeleton),
                                 .model = &scene->model,
                                 .threads = desc->threads,
                                 .progress = desc->progress,
                                 .user = desc->user};
    return sn_encode_clips(build->skeleton, scene->clips, scene->clip_count, &settings, &build->arena, encoded, error);
}

static bool make_clips(building *build, const sn_build_desc *desc, sn_error *error) {
    uint32_t count = build->scene->clip_count;
    sn_encoded_clip *encoded = sn_arena_alloc(&build->arena, count, sizeof *encoded, error);
    sn_paged *paged = sn_arena_alloc(&build->arena, count, sizeof *paged, error);
    build->clips = sn_alloc(build->allocator, count, sizeof *build->clips, error);
    build->contents.clips = sn_alloc(build->allocator, count, sizeof(sn_clip), error);
    if (!encoded || !paged || !build->clips || !build->contents.clips || !encode_clips(build, desc, encoded, error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        build->clips[i] = sn_encoded_clip_create(build->skeleton, &build->scene->clips[i], &encoded[i], error);
        if (!build->clips[i]) return false;
        sn_clip *clip = &build->contents.clips[build->contents.clip_count++];
        *clip = *build->clips[i];
        if (!encoded[i].bytes || sn_spline_read_head(encoded[i].bytes).page_count == 1) continue;
        /* Several pages go where they can be streamed from. */
        paged[i] = (sn_paged){.head = encoded[i].bytes,
                              .pages = encoded[i].bytes + sn_spline_read_head(encoded[i].bytes).size};
        clip->kind = &sn_paged_kind;
        clip->data = &paged[i];
    }
    return true;
}

static bool prepare_meshes(building *build, sn_error *error) {
    sn_model *model = &build->contents.model;
    model->geometries =
        sn_arena_copy(&build->arena, model->geometries, model->geometry_count, sizeof(sn_geometry), error);
    bool prepared = model->geometries != NULL;
    for (uint32_t i = 0; prepared && i < model->geometry_count; i++)
        prepared = sn_geometry_group_vertices(&model->geometries[i], &build->arena, error);
    return prepared;
}

bool sn_build(const sn_scene *scene, const sn_build_desc *desc, sn_bytes *pack, sn_error *error) {
    static const sn_build_desc defaults = {0};
    if (!desc) desc = &defaults;
    *pack = (sn_bytes){0};
    building build = {.scene = scene, .allocator = sn_scene_given_allocator(scene), .contents.model = scene->model};
    build.contents.timelines = scene->timelines;
    build.contents.timeline_count = scene->timeline_count;
    build.contents.graphs = scene->graphs;
    build.contents.graph_count = scene->graph_count;
    build.arena.allocator = *build.allocator;
    build.skeleton = sn_scene_skeleton(scene, error);
    bool built = build.skeleton && sn_model_check(&scene->model, build.allocator, error) &&
                 make_clips(&build, desc, error) && sn_scene_check_playable(scene, error) &&
                 prepare_meshes(&build, error) && sn_pack_write(&build.contents, build.allocator, pack, error);
    for (uint32_t i = 0; build.clips && i < scene->clip_count; i++) sn_clip_destroy(build.clips[i]);
    sn_free((void *)build.clips);
    sn_free(build.contents.clips);
    sn_arena_free(&build.arena);
    sn_skeleton_destroy(build.skeleton);
    return built;
}

sn_pack *sn_build_and_open(const sn_scene *scene, const sn_build_desc *desc, const sn_pack_desc *pack_desc,
                           sn_error *error) {
    sn_bytes bytes;
    return sn_build(scene, desc, &bytes, error) ? sn_pack_open_owned(bytes, pack_desc, error) : NULL;
}
