#include "pack/clip_list.h"

#include "base/error.h"
#include "rig/rig.h"

bool sn_clip_list_add(sn_clip_list *list, const sn_clip *clip, sn_arena *arena, sn_error *error) {
    list->clips[list->names.count] = clip;
    return sn_clip_names_add(&list->names, arena, sn_clip_name(clip), error);
}

static const sn_clip *clip_list_lookup(const sn_clip_list *list, const char *name) {
    int32_t index = sn_clip_names_find(&list->names, name);
    return index == SN_NONE ? NULL : list->clips[index];
}

const sn_clip *sn_clip_list_find(const sn_clip_list *list, const char *name, sn_error *error) {
    const sn_clip *clip = clip_list_lookup(list, name);
    return clip || !error ? clip : sn_clips_find(list->clips, list->names.count, name, error);
}

/* Points a copy of each strip at its clip. A name that is not found is left for sn_timeline_create to report. */
static bool clip_list_link_strips(const sn_clip_list *list, sn_timeline_desc *desc, sn_arena *work, sn_error *error) {
    sn_timeline_track *tracks = sn_arena_copy(work, desc->tracks, desc->track_count, sizeof *tracks, error);
    if (!tracks) return false;
    desc->tracks = tracks;
    for (sn_timeline_track *track = tracks; track < tracks + desc->track_count; track++) {
        sn_strip *strips = sn_arena_copy(work, track->strips, track->strip_count, sizeof *strips, error);
        if (!strips) return false;
        track->strips = strips;
        for (sn_strip *strip = strips; strip < strips + track->strip_count; strip++)
            if (!strip->source) strip->source = clip_list_lookup(list, strip->clip);
    }
    return true;
}

static sn_timeline *clip_list_create_timeline(const sn_clip_list *list, sn_timeline_desc desc, sn_error *error) {
    sn_arena work = {.allocator = *sn_skeleton_allocator(list->skeleton)};
    sn_timeline *timeline = clip_list_link_strips(list, &desc, &work, error)
                                ? sn_timeline_create(list->skeleton, &desc, list->clips, list->names.count, error)
                                : NULL;
    sn_arena_free(&work);
    return timeline;
}

static bool clip_list_check_work(const sn_skeleton *skeleton, const sn_timeline_desc *descs, uint32_t count,
                                 sn_error *error) {
    uint64_t items = count;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t t = 0; t < descs[i].track_count; t++) items += 1 + (uint64_t)descs[i].tracks[t].strip_count;
    uint32_t values = sn_skeleton_node_count(skeleton) + sn_skeleton_morph_count(skeleton);
    if (!values || items <= SN_MAX_TIMELINE_WORK / values) return true;
    return SN_FAIL(error, SN_ERROR_LIMIT,
                   "with %u nodes and morphs, the timelines may have %u strips and tracks in all", (unsigned)values,
                   (unsigned)(SN_MAX_TIMELINE_WORK / values));
}

bool sn_clip_list_add_timelines(sn_clip_list *list, const sn_timeline_desc *descs, uint32_t count, sn_arena *arena,
                                sn_error *error) {
    if (!clip_list_check_work(list->skeleton, descs, count, error)) return false;
    for (uint32_t i = 0; i < count; i++) {
        const sn_timeline *timeline = clip_list_create_timeline(list, descs[i], error);
        if (!timeline || !sn_clip_list_add(list, sn_timeline_clip(timeline), arena, error)) return false;
    }
    return true;
}

sn_graph *sn_clip_list_create_graph(const sn_clip_list *list, const sn_graph_desc *desc, sn_error *error) {
    sn_graph_desc linked = *desc;
    sn_graph_node *nodes = sn_alloc_raw(sn_skeleton_allocator(list->skeleton), desc->node_count, sizeof *nodes, error);
    if (!nodes) return NULL;
    for (uint32_t i = 0; desc->nodes && i < desc->node_count; i++) {
        nodes[i] = desc->nodes[i];
        if (nodes[i].clip && !nodes[i].source) nodes[i].source = clip_list_lookup(list, nodes[i].clip);
        linked.nodes = nodes;
    }
    sn_graph *graph = sn_graph_create(list->skeleton, &linked, list->clips, list->names.count, error);
    sn_free(nodes);
    return graph;
}
