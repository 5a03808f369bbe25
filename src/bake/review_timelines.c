/* Warns of the joins in a scene's timelines that will look wrong. */
#include "bake/trial.h"
#include "play/timeline/timeline.h"

#include <stdio.h>

enum { MOST_WARNINGS_A_TRACK = 8 };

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
        const sn_timeline *timeline = sn_clip_timeline(run.list.clips[scene->clip_count + i]);
        for (uint32_t track = 0; ok && track < sn_timeline_track_count(timeline); track++)
            if (sn_timeline_track_plays(timeline, track)) ok = review_track(scene, timeline, track, error);
    }
    sn_trial_end(&run);
    return ok;
}
