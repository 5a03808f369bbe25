/* Tries a scene's timelines out, to refuse those that cannot play and to warn of joins that will look wrong. */
#include "bake/trial.h"
#include "pack/pack.h"
#include "play/timeline/timeline.h"

#include <stdio.h>

enum { MOST_WARNINGS_A_TRACK = 8 };

bool sn_trial_start(const sn_scene *scene, bool with_keys, sn_trial *run, sn_error *error) {
    run->skeleton = sn_scene_skeleton(scene, error);
    if (!run->skeleton) return false;
    run->clips = sn_alloc(sn_scene_given_allocator(scene), (size_t)scene->clip_count + scene->timeline_count,
                          sizeof *run->clips, error);
    if (!run->clips) return false;
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        sn_clip_desc desc = scene->clips[i];
        desc.duration = sn_clip_desc_duration(&desc);
        if (!with_keys) desc.track_count = 0;
        run->clips[i] = sn_clip_create(run->skeleton, &desc, error);
        if (!run->clips[i]) return false;
    }
    return sn_timelines_create(run->skeleton, scene->timelines, scene->timeline_count, run->clips, scene->clip_count,
                               error);
}

void sn_trial_end(const sn_scene *scene, sn_trial *run) {
    for (uint32_t i = 0; run->clips && i < scene->clip_count + scene->timeline_count; i++)
        sn_clip_destroy((sn_clip *)run->clips[i]);
    sn_free((void *)run->clips);
    sn_skeleton_destroy(run->skeleton);
}

static bool check_no_sources(const sn_timeline_desc *timeline, sn_error *error) {
    for (uint32_t t = 0; t < timeline->track_count; t++)
        for (uint32_t i = 0; i < timeline->tracks[t].strip_count; i++)
            if (timeline->tracks[t].strips[i].source)
                return SN_FAIL(error, SN_ERROR_INVALID, "timeline '%s': a scene's strips name their clips in 'clip'",
                               timeline->name ? timeline->name : "");
    return true;
}

bool sn_scene_check_timelines(const sn_scene *scene, sn_error *error) {
    if (!scene->timeline_count) return true;
    for (uint32_t i = 0; i < scene->timeline_count; i++)
        if (!check_no_sources(&scene->timelines[i], error)) return false;
    sn_trial run = {0};
    bool sound = sn_trial_start(scene, false, &run, error);
    sn_trial_end(scene, &run);
    return sound;
}

static bool warn_of_far_join(sn_scene *scene, const sn_timeline *timeline, uint32_t track, uint32_t index,
                             const sn_join *join, sn_error *error) {
    double start;
    double mismatch;
    if (!sn_timeline_best_start(timeline, track, index, &start, &mismatch, error)) return false;
    sn_strip strip = sn_timeline_strip(timeline, track, index).strip;
    char advice[160];
    if (mismatch < 0.8 * join->mismatch)
        snprintf(advice, sizeof advice, "%sstarting it at %.3f s would leave %.0f mm",
                 strip.pin ? "" : "pinning it and ", start, mismatch * 1000);
    else
        snprintf(advice, sizeof advice, "no start is much better (%.0f mm at %.3f s), so try another 'from'",
                 mismatch * 1000, start);
    sn_scene_warn(scene,
                  "timeline '%s', track %u: '%s' at %.3f s is %.0f mm from the pose before it, too far to blend "
                  "well; %s",
                  sn_clip_name(sn_timeline_clip(timeline)), (unsigned)track, strip.clip, join->time,
                  join->mismatch * 1000, advice);
    return true;
}

static bool warn_if_cut_short(sn_scene *scene, const sn_timeline *timeline, uint32_t track, uint32_t index) {
    sn_strip_info before = sn_timeline_strip(timeline, track, index - 1);
    sn_strip_info strip = sn_timeline_strip(timeline, track, index);
    if (strip.end > before.end - 1e-3) return false;
    sn_scene_warn(scene,
                  "timeline '%s', track %u: '%s' takes over for good by %.3f s, so the last %.3f s of '%s' never "
                  "play; put it on another track to return to that",
                  sn_clip_name(sn_timeline_clip(timeline)), (unsigned)track, strip.strip.clip, strip.end,
                  before.end - strip.end, before.strip.clip);
    return true;
}

static bool review_track(sn_scene *scene, const sn_timeline *timeline, uint32_t track, sn_error *error) {
    uint32_t count = sn_timeline_strip_count(timeline, track);
    sn_strip_probe *probe = sn_probe_create(timeline->clip.skeleton, error);
    bool ok = probe != NULL;
    for (uint32_t i = 1, warnings = 0; ok && i < count && warnings < MOST_WARNINGS_A_TRACK; i++) {
        sn_join join = sn_probe_join(probe, &timeline->tracks[track], i);
        warnings += warn_if_cut_short(scene, timeline, track, i) + join.too_far;
        if (join.too_far) ok = warn_of_far_join(scene, timeline, track, i, &join, error);
    }
    sn_free(probe);
    return ok;
}

bool sn_scene_review_timelines(sn_scene *scene, sn_error *error) {
    if (!scene->timeline_count) return true;
    sn_trial run = {0};
    bool ok = sn_trial_start(scene, true, &run, error);
    for (uint32_t i = 0; ok && i < scene->timeline_count; i++) {
        const sn_timeline *timeline = sn_clip_timeline(run.clips[scene->clip_count + i]);
        for (uint32_t track = 0; ok && track < sn_timeline_track_count(timeline); track++)
            if (sn_timeline_track_plays(timeline, track)) ok = review_track(scene, timeline, track, error);
    }
    sn_trial_end(scene, &run);
    return ok;
}
