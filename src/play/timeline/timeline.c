/* Making timelines, and their face as a clip. */
#include "play/timeline/timeline.h"

#include <string.h>

static void timeline_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs) {
    const sn_timeline *timeline = clip->data;
    const sn_skeleton *skeleton = clip->skeleton;
    for (uint32_t i = 0; i < skeleton->node_count; i++) node_channels[i] |= timeline->channels[i];
    for (uint32_t i = 0; i < skeleton->morph_count; i++) morphs[i] |= timeline->morphs[i];
    bool pinned = false;
    for (uint32_t i = 0; i < timeline->track_count; i++)
        pinned |= timeline->tracks[i].plays && timeline->tracks[i].pinned;
    for (uint32_t i = 0; pinned && i < skeleton->root_count; i++)
        node_channels[skeleton->order[i]] |= SN_POSITIONS | SN_ROTATIONS;
}

static double timeline_rate(const sn_clip *clip) {
    (void)clip;
    return 120; /* fades and cuts fall between the frames of any one clip */
}

static size_t timeline_size(const sn_clip *clip) {
    const sn_timeline *timeline = clip->data;
    size_t size = sizeof *timeline - sizeof *clip + timeline->arena.total;
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const sn_laid_track *track = &timeline->tracks[i];
        size += track->count * (sizeof *track->strips + sizeof *track->live + sizeof *track->beginnings) +
                track->slot_room * sizeof *track->slots;
    }
    return size;
}

static void timeline_release(sn_clip *clip) {
    sn_timeline *timeline = (sn_timeline *)clip;
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        sn_laid_track *track = &timeline->tracks[i];
        sn_free(track->strips);
        sn_free(track->live);
        sn_free(track->beginnings);
        sn_free(track->slots);
        sn_free(track->uses);
        sn_mask_destroy(track->mask);
    }
    sn_arena_free(&timeline->arena);
}

static const sn_clip_kind timeline_kind = {.sample = sn_timeline_sample_clip,
                                           .coverage = timeline_coverage,
                                           .events = sn_timeline_report_events,
                                           .inner_passes = sn_timeline_inner_passes,
                                           .rate = timeline_rate,
                                           .size = timeline_size,
                                           .release = timeline_release};

const sn_clip *sn_timeline_clip(const sn_timeline *timeline) { return timeline ? &timeline->clip : NULL; }
const sn_timeline *sn_clip_timeline(const sn_clip *clip) {
    return clip && clip->kind == &timeline_kind ? clip->data : NULL;
}
void sn_timeline_destroy(sn_timeline *timeline) { sn_clip_destroy(timeline ? &timeline->clip : NULL); }

static bool timeline_allocate_parts(sn_timeline *timeline, const char *name, uint32_t track_count, sn_error *error) {
    const sn_skeleton *skeleton = timeline->clip.skeleton;
    size_t lanes = (size_t)sn_group_count(skeleton->node_count) * SN_LANES;
    timeline->clip.name = sn_arena_string(&timeline->arena, name, error);
    timeline->channels = sn_arena_alloc(&timeline->arena, 2, lanes, error);
    timeline->morphs = sn_arena_alloc(&timeline->arena, 2 * (size_t)skeleton->morph_count, sizeof(bool), error);
    timeline->tracks = sn_arena_alloc(&timeline->arena, track_count, sizeof *timeline->tracks, error);
    if (!timeline->clip.name || !timeline->channels || !timeline->morphs || !timeline->tracks) return false;
    timeline->spare_channels = timeline->channels + lanes;
    timeline->spare_morphs = timeline->morphs + skeleton->morph_count;
    timeline->track_count = track_count;
    return true;
}

/* With empty tracks. */
static sn_timeline *timeline_allocate(const sn_skeleton *skeleton, const sn_timeline_desc *desc, sn_error *error) {
    sn_timeline *timeline = sn_alloc(sn_skeleton_allocator(skeleton), 1, sizeof *timeline, error);
    if (!timeline) return NULL;
    timeline->clip = (sn_clip){.kind = &timeline_kind, .data = timeline, .skeleton = skeleton, .loop = desc->loop};
    timeline->arena.allocator = *sn_skeleton_allocator(skeleton);
    if (timeline_allocate_parts(timeline, desc->name, desc->track_count, error)) return timeline;
    sn_timeline_destroy(timeline);
    return NULL;
}

/* Lays out the strips that the tracks were filled with. Destroys the timeline unless all went well. */
static sn_timeline *timeline_finish(sn_timeline *timeline, bool filled, sn_error *error) {
    sn_strip_probe *probe = filled ? sn_probe_create(timeline->clip.skeleton, error) : NULL;
    if (!probe) {
        sn_timeline_destroy(timeline);
        return NULL;
    }
    for (uint32_t i = 0; i < timeline->track_count; i++) sn_strips_pin(&timeline->tracks[i], 0, probe);
    sn_free(probe);
    sn_timeline_update_duration(timeline);
    sn_timeline_update_coverage(timeline);
    return timeline;
}

static bool timeline_append(sn_timeline *timeline, sn_laid_track *track, const sn_laid_strip *strip, uint32_t total,
                            sn_error *error) {
    if (!sn_strips_reserve(timeline, track, total, error)) return false;
    track->strips[track->count++] = *strip;
    sn_strips_use_clip(track, strip->given.source);
    return true;
}

static bool timeline_check_overlaps(const sn_laid_track *track, sn_error *error) {
    for (uint32_t i = 0; i < track->count; i++) {
        double time = track->strips[i].fade_start;
        if (i - strips_first_showing(track, i, time) >= SN_MAX_STRIP_OVERLAP)
            return SN_FAIL(error, SN_ERROR_LIMIT, "more than %d strips overlap at %g s", SN_MAX_STRIP_OVERLAP, time);
    }
    return true;
}

static bool timeline_fill_track(sn_timeline *timeline, sn_laid_track *track, const sn_timeline_track *desc,
                                const sn_clip *const *clips, uint32_t clip_count, sn_error *error) {
    track->mute = desc->mute;
    track->solo = desc->solo;
    track->name = sn_arena_string(&timeline->arena, desc->name, error);
    if (!track->name) return false;
    if (desc->mask_count) {
        track->mask = sn_mask_from_entries(timeline->clip.skeleton, desc->mask, desc->mask_count, error);
        if (!track->mask) return SN_FAIL_AT(error, "mask");
    }
    for (uint32_t i = 0; i < desc->strip_count; i++) {
        sn_strip given = desc->strips[i];
        if (!given.source) given.source = sn_clips_find(clips, clip_count, given.clip ? given.clip : "", error);
        sn_laid_strip strip;
        if (!given.source || !sn_strip_prepare(timeline, &given, &strip, error) ||
            !timeline_append(timeline, track, &strip, desc->strip_count, error))
            return SN_FAIL_AT(error, "strips[%u]", (unsigned)i);
    }
    sn_strips_lay_out(track, 0);
    return timeline_check_overlaps(track, error);
}

static bool timeline_check_desc(const sn_timeline_desc *desc, sn_error *error) {
    if ((unsigned)desc->loop > SN_LOOP_PING_PONG) return SN_FAIL(error, SN_ERROR_INVALID, "unknown loop mode");
    if (desc->track_count <= SN_MAX_TIMELINE_TRACKS) return true;
    return SN_FAIL(error, SN_ERROR_LIMIT, "a timeline has at most %d tracks", SN_MAX_TIMELINE_TRACKS);
}

sn_timeline *sn_timeline_create(const sn_skeleton *skeleton, const sn_timeline_desc *desc, const sn_clip *const *clips,
                                uint32_t clip_count, sn_error *error) {
    const sn_timeline_track empty_track = {0};
    sn_timeline_desc own = desc ? *desc : (sn_timeline_desc){0};
    if (!own.track_count) {
        own.tracks = &empty_track;
        own.track_count = 1;
    }
    sn_timeline *timeline = timeline_check_desc(&own, error) ? timeline_allocate(skeleton, &own, error) : NULL;
    bool filled = timeline != NULL;
    for (uint32_t i = 0; filled && i < own.track_count; i++)
        filled = timeline_fill_track(timeline, &timeline->tracks[i], &own.tracks[i], clips, clip_count, error) ||
                 SN_FAIL_AT(error, "tracks[%u]", (unsigned)i);
    if (!filled && own.name) sn_error_prefix(error, "timeline '%s'", own.name);
    return timeline_finish(timeline, filled, error);
}

static bool timeline_copy_track(sn_timeline *timeline, sn_laid_track *track, const sn_laid_track *from,
                                sn_error *error) {
    const sn_skeleton *skeleton = timeline->clip.skeleton;
    track->mute = from->mute;
    track->solo = from->solo;
    track->name = sn_arena_string(&timeline->arena, from->name, error);
    if (!track->name) return false;
    if (from->mask) {
        track->mask = sn_mask_create(skeleton, error);
        if (!track->mask) return false;
        memcpy(track->mask->nodes, from->mask->nodes, skeleton->node_count * sizeof(float));
        memcpy(track->mask->morphs, from->mask->morphs, skeleton->morph_count * sizeof(float));
    }
    for (uint32_t i = 0; i < from->count; i++)
        if (!timeline_append(timeline, track, &from->strips[i], from->count, error)) return false;
    sn_strips_lay_out(track, 0);
    return true;
}

sn_timeline *sn_timeline_copy(const sn_timeline *timeline, sn_error *error) {
    if (!timeline) return NULL;
    sn_timeline_desc desc = {timeline->clip.name, NULL, timeline->track_count, timeline->clip.loop};
    sn_timeline *copy = timeline_allocate(timeline->clip.skeleton, &desc, error);
    bool filled = copy != NULL;
    if (copy) copy->last_revision = timeline->last_revision;
    for (uint32_t i = 0; filled && i < desc.track_count; i++)
        filled = timeline_copy_track(copy, &copy->tracks[i], &timeline->tracks[i], error);
    return timeline_finish(copy, filled, error);
}
