/* Turns a timeline into linear keys: on its clips' own keys, on both sides of each cut, and wherever a line between
 * those would stray. */
#include "bake/scene.h"
#include "base/sort.h"
#include "clip/halving.h"
#include "clip/storage.h"
#include "play/timeline/timeline.h"

#include <float.h>
#include <stdlib.h>

#define POSITION_TOLERANCE 5e-5F /* metres */
#define AXIS_TOLERANCE 2e-4F     /* of an axis's length; also for morph weights */
#define SHORTEST_STEP 2e-4F      /* seconds */
#define ONE_PROBE_STEP 0.02F     /* seconds, too few for a turn to hide in */
enum { MOST_TIMES = 1 << 24, MOST_HALVINGS = 16 };

typedef struct time_list {
    float *times;
    uint32_t count;
} time_list;

typedef struct timeline_baking {
    const sn_clip *clip;
    const sn_allocator *allocator;
    sn_error *error;
    sn_strip_probe *probe;
    time_list clip_keys, knots, keys;
    bool failed;
} timeline_baking;

static void add_time(timeline_baking *bake, time_list *list, double time) {
    if (bake->failed) return;
    if (list->count == MOST_TIMES)
        sn_error_set(bake->error, SN_ERROR_LIMIT, "timeline '%s' takes more than %d keys to bake", bake->clip->name,
                     MOST_TIMES);
    float *times = list->count == MOST_TIMES
                       ? NULL
                       : sn_reserve(bake->allocator, list->times, list->count + 1, sizeof *times, bake->error);
    bake->failed = !times;
    if (!times) return;
    list->times = times;
    times[list->count++] = (float)time;
}

static void sort_times(time_list *list) {
    list->count = (uint32_t)sn_sort_unique(list->times, list->count, sizeof *list->times, sn_order_floats);
}

static void add_knot(timeline_baking *bake, double time) {
    add_time(bake, &bake->knots, dclamp(time, 0, bake->clip->duration));
}

/* Whichever way the time rounds, two of these lie either side of it. */
static void add_cut(timeline_baking *bake, double time) {
    add_knot(bake, nextafterf((float)time, 0));
    add_knot(bake, time);
    add_knot(bake, nextafterf((float)time, INFINITY));
}

static void find_clip_keys(timeline_baking *bake, const sn_clip *clip) {
    bake->clip_keys.count = 0;
    for (uint32_t t = 0; t < clip->track_count; t++) {
        const sn_track *track = &clip->tracks[t];
        if (t && track->times == track[-1].times && track->rate == track[-1].rate &&
            track->key_count == track[-1].key_count)
            continue;
        for (uint32_t key = 0; key < track->key_count; key++)
            add_time(bake, &bake->clip_keys, sn_track_key_time(track, key));
    }
    for (double time = 0; clip->kind && time < clip->duration && !bake->failed; time = sn_clip_next_frame(clip, time))
        add_time(bake, &bake->clip_keys, time);
    sort_times(&bake->clip_keys);
}

static uint32_t first_time_from(const time_list *list, double time) {
    uint32_t low = 0;
    for (uint32_t high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (list->times[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_strip_knots(timeline_baking *bake, const sn_laid_strip *strip) {
    const sn_strip *given = &strip->given;
    const time_list *keys = &bake->clip_keys;
    uint32_t first = first_time_from(keys, given->from);
    for (uint32_t pass = 0; pass < given->repeat && !bake->failed; pass++) {
        double start = given->start + pass * strip->pass;
        add_cut(bake, start);
        for (uint32_t key = first; key < keys->count && keys->times[key] <= given->to; key++)
            add_knot(bake, fmin(start + fabs(keys->times[key] - strip_first_time(given)) / given->speed, strip->end));
    }
    add_cut(bake, strip->end);
    add_knot(bake, strip->end - given->blend_out);
    add_knot(bake, strip->fade_end);
}

static int by_source(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)(*(const sn_laid_strip *const *)left)->given.source;
    uintptr_t b = (uintptr_t)(*(const sn_laid_strip *const *)right)->given.source;
    return (a > b) - (a < b);
}

/* Clip by clip, so that the keys of each are found once. */
static void add_track_knots(timeline_baking *bake, const sn_laid_track *track) {
    const sn_laid_strip **strips = sn_alloc_raw(bake->allocator, track->count, sizeof *strips, bake->error);
    bake->failed |= !strips;
    if (!strips) return;
    for (uint32_t i = 0; i < track->count; i++) strips[i] = &track->strips[i];
    qsort((void *)strips, track->count, sizeof *strips, by_source);
    for (uint32_t i = 0; i < track->count; i++) {
        if (i == 0 || strips[i]->given.source != strips[i - 1]->given.source)
            find_clip_keys(bake, strips[i]->given.source);
        add_strip_knots(bake, strips[i]);
    }
    sn_free((void *)strips);
}

static void find_knots(timeline_baking *bake, const sn_timeline *timeline) {
    add_knot(bake, 0);
    add_knot(bake, bake->clip->duration);
    for (uint32_t i = 0; i < timeline->track_count; i++)
        if (timeline->tracks[i].plays) add_track_knots(bake, &timeline->tracks[i]);
    sort_times(&bake->knots);
}

/* As glTF players do, which is not quite as sn_pose_mix does. */
static void interpolate(const sn_pose *a, const sn_pose *b, float share, sn_pose *out) {
    sn_pose_mix(a, b, share, NULL, out);
    for (int32_t node = 0; node < (int32_t)out->node_count; node++) {
        sn_quat from = sn_pose_rotation(a, node);
        sn_quat to = sn_pose_rotation(b, node);
        if (fabsf(quat_dot(from, to)) < 0.9995F) sn_pose_set_rotation(out, node, quat_slerp(from, to, share));
    }
}

static bool matrices_differ(const sn_mat4 *a, const sn_mat4 *b) {
    for (size_t column = 0; column < 4; column++) {
        float length = vec3_length(mat4_column(a, column));
        float allowed = column < 3 ? AXIS_TOLERANCE * length : POSITION_TOLERANCE + 8 * FLT_EPSILON * length;
        if (vec3_distance(mat4_column(a, column), mat4_column(b, column)) > allowed) return true;
    }
    return false;
}

/* Whether the timeline at `time` differs from the probe's third pose, which this overwrites. */
static bool differs_at(timeline_baking *bake, double time) {
    sn_strip_probe *probe = bake->probe;
    sn_pose *pose = probe->poses[2];
    sn_pose_to_matrices(pose, probe->matrices[0]);
    sn_pose *actual = probe->poses[3];
    sn_clip_sample(bake->clip, time, actual);
    sn_pose_to_matrices(actual, probe->matrices[1]);
    for (uint32_t i = 0; i < pose->node_count; i++)
        if (matrices_differ(&probe->matrices[0][i], &probe->matrices[1][i])) return true;
    for (uint32_t i = 0; i < pose->morph_count; i++)
        if (fabsf(sn_pose_morphs(pose)[i] - sn_pose_morphs(actual)[i]) > AXIS_TOLERANCE) return true;
    return false;
}

static bool strays(void *user, double from, double to) {
    timeline_baking *bake = user;
    if (bake->failed) return false;
    sn_pose **poses = bake->probe->poses;
    sn_clip_sample(bake->clip, from, poses[0]);
    sn_clip_sample(bake->clip, to, poses[1]);
    for (size_t i = 0; i < (to - from > ONE_PROBE_STEP ? SN_HALVING_PROBES : 1); i++) {
        interpolate(poses[0], poses[1], sn_halving_probes[i], poses[2]);
        if (differs_at(bake, from + (to - from) * sn_halving_probes[i])) return true;
    }
    return false;
}

static void add_key(void *user, double time) {
    timeline_baking *bake = user;
    add_time(bake, &bake->keys, time);
}

static void find_keys(timeline_baking *bake) {
    const sn_halving halving = {strays, add_key, bake, MOST_HALVINGS, SHORTEST_STEP, 0};
    add_key(bake, 0);
    for (uint32_t i = 1; i < bake->knots.count && !bake->failed; i++) {
        float last = bake->keys.times[bake->keys.count - 1];
        float knot = bake->knots.times[i];
        float before = bake->knots.times[i - 1];
        if (knot - last < SHORTEST_STEP && i + 1 < bake->knots.count) {
            sn_clip_sample(bake->clip, last, bake->probe->poses[2]);
            if (!differs_at(bake, knot)) continue;
        }
        if (before > last && knot - before < SHORTEST_STEP) add_key(bake, last = before);
        sn_halve(&halving, last, knot);
    }
}

sn_clip_desc *sn_scene_bake_timeline(sn_scene *scene, const sn_timeline *timeline, sn_error *error) {
    timeline_baking bake = {.clip = &timeline->clip, .allocator = sn_scene_allocator(scene), .error = error};
    bake.probe = sn_probe_create(bake.clip->skeleton, error);
    if (!bake.probe) return NULL;
    find_knots(&bake, timeline);
    find_keys(&bake);
    sn_clip_desc *baked =
        bake.failed ? NULL : sn_scene_bake_clip_at(scene, bake.clip, bake.keys.times, bake.keys.count, error);
    sn_free(bake.probe);
    sn_free(bake.clip_keys.times);
    sn_free(bake.knots.times);
    sn_free(bake.keys.times);
    return baked;
}
