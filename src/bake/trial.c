#include "bake/trial.h"

#include "pack/pack.h"

bool sn_trial_start(const sn_scene *scene, bool with_keys, sn_trial *run, sn_error *error) {
    run->skeleton = sn_scene_skeleton(scene, error);
    if (!run->skeleton) return false;
    run->arena.allocator = *sn_scene_given_allocator(scene);
    sn_clip_list *list = &run->list;
    list->skeleton = run->skeleton;
    list->clips =
        sn_arena_alloc(&run->arena, (size_t)scene->clip_count + scene->timeline_count, sizeof *list->clips, error);
    if (!list->clips) return false;
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        sn_clip_desc desc = scene->clips[i];
        desc.duration = sn_clip_desc_duration(&desc);
        if (!with_keys) desc.track_count = 0;
        const sn_clip *clip = sn_clip_create(run->skeleton, &desc, error);
        if (!clip || !sn_clip_list_add(list, clip, &run->arena, error)) return false;
    }
    return sn_clip_list_add_timelines(list, scene->timelines, scene->timeline_count, &run->arena, error);
}

void sn_trial_end(sn_trial *run) {
    for (uint32_t i = 0; i < run->list.names.count; i++) sn_clip_destroy((sn_clip *)run->list.clips[i]);
    sn_arena_free(&run->arena);
    sn_skeleton_destroy(run->skeleton);
}

bool sn_trial_graph(sn_trial *run, const sn_graph_desc *desc, sn_error *error) {
    for (uint32_t i = 0; desc->nodes && i < desc->node_count; i++)
        if (desc->nodes[i].source)
            return SN_FAIL(error, SN_ERROR_INVALID, "a scene's nodes name their clips in 'clip'");
    sn_graph *graph = sn_clip_list_create_graph(&run->list, desc, error);
    bool sound = graph && sn_pack_count_graph(graph, &run->graph_bytes, error);
    sn_graph_destroy(graph);
    return sound;
}

static bool check_no_sources(const sn_timeline_desc *timeline, sn_error *error) {
    for (uint32_t t = 0; t < timeline->track_count; t++)
        for (uint32_t i = 0; i < timeline->tracks[t].strip_count; i++)
            if (timeline->tracks[t].strips[i].source)
                return SN_FAIL(error, SN_ERROR_INVALID, "timeline '%s': a scene's strips name their clips in 'clip'",
                               timeline->name ? timeline->name : "");
    return true;
}

bool sn_scene_check_playable(const sn_scene *scene, sn_error *error) {
    if (!scene->timeline_count && !scene->graph_count) return true;
    for (uint32_t i = 0; i < scene->timeline_count; i++)
        if (!check_no_sources(&scene->timelines[i], error)) return false;
    sn_trial run = {0};
    bool sound = sn_trial_start(scene, false, &run, error);
    for (uint32_t i = 0; sound && i < scene->graph_count; i++) {
        const sn_graph_desc *graph = &scene->graphs[i];
        sound =
            sn_trial_graph(&run, graph, error) || SN_FAIL_AT(error, "graph '%.200s'", graph->name ? graph->name : "");
    }
    sn_trial_end(&run);
    return sound;
}
