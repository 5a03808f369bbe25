/* Range, loop, additive and events: applied to exact keys once, and to any other storage as it plays. */
#include "base/error.h"
#include "clip/bind.h"
#include "clip/track_edit.h"
#include "rig/rig.h"

#include <math.h>

typedef struct derive_events {
    sn_event *items; /* NULL while counting */
    uint32_t count;
} derive_events;

static void derive_collect(void *user, const sn_event *event) {
    derive_events *events = user;
    if (events->items) events->items[events->count] = *event;
    events->count++;
}

bool sn_clip_describe(const sn_clip *clip, sn_arena *arena, sn_clip_desc *desc, sn_error *error) {
    sn_span whole = {0, clip->duration, true};
    derive_events events = {0};
    sn_clip_events(clip, SN_LOOP_ONCE, whole, derive_collect, &events);
    events = (derive_events){sn_arena_alloc(arena, events.count, sizeof(sn_event), error), 0};
    if (!events.items) return false;
    sn_clip_events(clip, SN_LOOP_ONCE, whole, derive_collect, &events);
    *desc = (sn_clip_desc){.name = clip->name,
                           .duration = clip->duration,
                           .loop = clip->loop,
                           .additive = clip->additive,
                           .tracks = clip->tracks,
                           .track_count = clip->track_count,
                           .events = events.items,
                           .event_count = events.count};
    return true;
}

typedef struct derive_range {
    double from, to;
    double duration;
} derive_range;

static bool derive_time_fits(double seconds, double end) { return seconds >= 0 && seconds <= end + SN_END_SLACK; }

static bool derive_find_range(const sn_clip_settings *settings, double end, derive_range *range, sn_error *error) {
    double from = settings->from;
    double to = settings->to == 0 ? end : settings->to;
    bool from_fits = derive_time_fits(from, end);
    if (!from_fits || !derive_time_fits(to, end))
        return SN_FAIL(error, SN_ERROR_INVALID, "'%s' is %g s, but the clip runs from 0 to %g s",
                       from_fits ? "to" : "from", from_fits ? to : from, end);
    from = fmin(from, end);
    to = fmin(to, end);
    if (to < from) return SN_FAIL(error, SN_ERROR_INVALID, "'to' (%g s) is before 'from' (%g s)", to, from);
    if (!(settings->duration >= 0) || isinf(settings->duration))
        return SN_FAIL(error, SN_ERROR_INVALID, "a clip cannot last %g s", settings->duration);
    double duration = settings->duration > 0 ? settings->duration : to - from;
    *range = (derive_range){from, duration < to - from ? from + duration : to, duration};
    return true;
}

static bool derive_merge_events(const sn_clip_settings *settings, derive_range range, sn_clip_desc *clip,
                                sn_arena *arena, sn_error *error) {
    sn_event *events = sn_arena_alloc(arena, (size_t)clip->event_count + settings->event_count, sizeof *events, error);
    if (!events) return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < clip->event_count; i++) {
        sn_event event = clip->events[i];
        if (event.time >= range.from && event.time <= range.to)
            events[count++] = (sn_event){fmin(event.time - range.from, range.duration), event.name};
    }
    for (uint32_t i = 0; i < settings->event_count; i++) {
        sn_event event = settings->events[i];
        const char *name = sn_arena_string(arena, event.name, error);
        if (!name) return false;
        if (!derive_time_fits(event.time, range.duration))
            return SN_FAIL(error, SN_ERROR_INVALID, "event '%.200s' is at %g s, but the clip runs from 0 to %g s", name,
                           event.time, range.duration);
        events[count++] = (sn_event){fmin(event.time, range.duration), name};
    }
    clip->events = events;
    clip->event_count = count;
    return true;
}

static bool derive_subtract(sn_additive additive, const sn_skeleton *skeleton, sn_track *tracks, uint32_t count,
                            sn_arena *arena, sn_error *error) {
    sn_pose *base = sn_pose_create(skeleton, error);
    bool ok = base != NULL;
    if (ok && additive == SN_ADDITIVE_FIRST) sn_tracks_sample(tracks, count, 0, base);
    for (uint32_t i = 0; ok && i < count; i++) ok = sn_track_subtract(&tracks[i], base, arena, error);
    sn_pose_destroy(base);
    return ok;
}

bool sn_clip_settings_apply(const sn_clip_settings *settings, const sn_skeleton *skeleton, sn_clip_desc *clip,
                            sn_arena *arena, sn_error *error) {
    if ((unsigned)settings->additive > SN_ADDITIVE_REST || (settings->event_count && !settings->events))
        return SN_FAIL(error, SN_ERROR_INVALID, "the clip settings are malformed");
    if (settings->additive && clip->additive) return SN_FAIL(error, SN_ERROR_INVALID, "the clip is additive already");
    double end = sn_clip_desc_duration(clip);
    derive_range range;
    sn_clip_desc result = *clip;
    if (!derive_find_range(settings, end, &range, error) ||
        !derive_merge_events(settings, range, &result, arena, error))
        return false;

    sn_track *tracks = sn_arena_copy(arena, clip->tracks, clip->track_count, sizeof *tracks, error);
    if (!tracks) return false;
    if (range.from > 0 || range.to < end || range.duration > end)
        for (uint32_t i = 0; i < clip->track_count; i++)
            if (!sn_track_cut(&tracks[i], range.from, range.to, arena, error)) return false;
    if (settings->additive && !derive_subtract(settings->additive, skeleton, tracks, clip->track_count, arena, error))
        return false;

    if (settings->name) result.name = sn_arena_string(arena, settings->name, error);
    if (settings->name && !result.name) return false;
    if (settings->loop) result.loop = *settings->loop;
    result.additive |= settings->additive != SN_ADDITIVE_UNCHANGED;
    result.duration = range.duration;
    result.tracks = tracks;
    *clip = result;
    return true;
}

typedef struct derive_view {
    sn_clip_kind kind; /* has `select` only if the source's values pass through unchanged */
    const sn_clip *source;
    derive_range range;
    sn_pose *base; /* the identity wherever the storage does not write; NULL unless it is made additive */
} derive_view;

static double derive_source_time(const derive_view *view, double seconds) {
    return fmin(view->range.from + seconds, view->range.to);
}

static void derive_select(const sn_clip *clip, double seconds, const sn_selection *selection, sn_pose *pose) {
    const derive_view *view = clip->data;
    view->source->kind->select(view->source, derive_source_time(view, seconds), selection, pose);
}

static void derive_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    const derive_view *view = clip->data;
    view->source->kind->sample(view->source, derive_source_time(view, seconds), pose);
    if (view->base) sn_pose_subtract(pose, view->base, pose);
}

static void derive_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs) {
    const sn_clip *source = ((const derive_view *)clip->data)->source;
    if (source->kind->coverage) source->kind->coverage(source, node_channels, morphs);
}

static double derive_rate(const sn_clip *clip) {
    return sn_clip_storage_rate(((const derive_view *)clip->data)->source);
}

static double derive_next_frame(const sn_clip *clip, double seconds) {
    const derive_view *view = clip->data;
    double next = fmin(sn_clip_next_frame(view->source, view->range.from + seconds), view->range.to) - view->range.from;
    return next > seconds ? next : INFINITY;
}

static size_t derive_size(const sn_clip *clip) {
    return sizeof(derive_view) + (((const derive_view *)clip->data)->base ? sn_pose_size(clip->skeleton) : 0);
}

static void derive_release(sn_clip *clip) {
    sn_pose_destroy(((const derive_view *)clip->data)->base);
    sn_free(clip->data);
}

static bool derive_clear_unwritten(const sn_clip *clip, sn_pose *base, sn_arena *arena, sn_error *error) {
    uint8_t *channels = sn_arena_alloc(arena, base->node_count, 1, error);
    bool *morphs = sn_arena_alloc(arena, base->morph_count, sizeof *morphs, error);
    if (!channels || !morphs) return false;
    derive_coverage(clip, channels, morphs);
    sn_transform identity = sn_transform_identity();
    for (int32_t i = 0; i < (int32_t)base->node_count; i++) {
        if (!(channels[i] & SN_POSITIONS)) sn_pose_set_position(base, i, identity.position);
        if (!(channels[i] & SN_ROTATIONS)) sn_pose_set_rotation(base, i, identity.rotation);
        if (!(channels[i] & SN_SCALES)) sn_pose_set_scale(base, i, identity.scale);
    }
    for (int32_t i = 0; i < (int32_t)base->morph_count; i++)
        if (!morphs[i]) sn_pose_set_morph(base, i, 0);
    return true;
}

static bool derive_add_view(const sn_clip *source, const sn_clip_settings *settings, sn_clip *clip, sn_arena *arena,
                            sn_error *error) {
    static const sn_clip_kind kind = {.sample = derive_sample,
                                      .coverage = derive_coverage,
                                      .rate = derive_rate,
                                      .next_frame = derive_next_frame,
                                      .size = derive_size,
                                      .release = derive_release};
    derive_view *view = sn_alloc(sn_skeleton_allocator(clip->skeleton), 1, sizeof *view, error);
    if (!view) return false;
    view->source = source;
    view->kind = kind;
    if (source->kind->select && !settings->additive) view->kind.select = derive_select;
    clip->kind = &view->kind;
    clip->data = view;
    if (!derive_find_range(settings, source->duration, &view->range, error)) return false;
    if (!settings->additive) return true;
    view->base = sn_pose_create(clip->skeleton, error);
    if (!view->base) return false;
    if (settings->additive == SN_ADDITIVE_FIRST) source->kind->sample(source, view->range.from, view->base);
    return derive_clear_unwritten(clip, view->base, arena, error);
}

sn_clip *sn_clip_derive(const sn_clip *clip, const sn_clip_settings *settings, sn_error *error) {
    static const sn_clip_settings unchanged = {0};
    if (!settings) settings = &unchanged;
    if (!clip) return NULL;
    sn_arena arena = {.allocator = *sn_skeleton_allocator(clip->skeleton)};
    sn_clip_desc desc;
    sn_clip *derived = NULL;
    if (sn_clip_describe(clip, &arena, &desc, error) &&
        sn_clip_settings_apply(settings, clip->skeleton, &desc, &arena, error))
        derived = sn_clip_create(clip->skeleton, &desc, error);
    if (derived && sn_clip_has_storage(clip) && !derive_add_view(clip, settings, derived, &arena, error)) {
        sn_clip_destroy(derived);
        derived = NULL;
    }
    sn_arena_free(&arena);
    return derived;
}
