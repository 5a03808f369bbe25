/* Strips, fades, tracks and events. */
#include "runtime/walker.h"

#include <stdio.h>

#define assert_hips(rig, time, x, y) assert_vec3_near(walker_at(rig, time, WALKER_HIPS), VEC3(x, y, 0), 1e-5)

static void a_strip_plays_its_range(void **state) {
    walker *rig = *state;
    LAY(rig, {"slide", .start = 1, .from = 1, .to = 3, .speed = 2, .repeat = 2.5, .reverse = true});
    assert_near(sn_clip_duration(sn_timeline_clip(rig->timeline)), 3.5, 0);
    assert_hips(rig, 0.5, 0, 1);
    assert_hips(rig, 1.25, 2.5, 1);
    assert_hips(rig, 2, 3, 1);
    assert_hips(rig, 2.75, 1.5, 1);
    assert_hips(rig, INFINITY, 2, 1);
    assert_hips(rig, NAN, 0, 1);
}

static void overlaps_crossfade_with_no_rest_pose(void **state) {
    walker *rig = *state;
    LAY(rig, {"at8", .start = 1, .blend_in = 1}, {"at4", .blend_out = 1});
    assert_hips(rig, 1, 4, 1);
    assert_hips(rig, 1.25, 5, 1);
    LAY(rig, {.clip = "at4"}, {"at8", .start = 1.99, .blend_in = 1});
    assert_hips(rig, 2.49, 6, 1);
    LAY(rig, {.clip = "at4"}, {"at8", .after = true, .overlap = 1, .curve = SN_CURVE_EASE_IN});
    assert_hips(rig, 1.5, 5, 1);
    LAY(rig, {.clip = "at4"}, {"at8", .start = 1}, {"at4", .start = 1.5});
    assert_hips(rig, 1.5, 6, 1);
    assert_hips(rig, 1.8, 7.2F * 0.8F + 4 * 0.2F, 1);
}

static void gaps_hold_release_or_bridge(void **state) {
    walker *rig = *state;
    LAY(rig, {.clip = "at4"}, {"at8", .start = 4, .blend_in = 1});
    assert_hips(rig, 3.9, 4, 1);
    assert_hips(rig, 4.5, 6, 1);
    LAY(rig, {"at4", .release = true}, {"at8", .start = 4, .blend_in = 1, .blend_out = 0.5});
    assert_hips(rig, 2, 4, 1);
    assert_hips(rig, 2.1, 0, 1);
    assert_hips(rig, 4.5, 4, 1);
    assert_hips(rig, 5.875, 2, 1);
    LAY(rig, {"at4", .release = true}, {"at8", .after = true, .overlap = -2, .transition = true});
    assert_hips(rig, 2.5, 5, 1);
    assert_hips(rig, 4, 8, 1);
}

static void tracks_stack(void **state) {
    walker *rig = *state;
    const sn_timeline_track tracks[] = {
        {TRACK({.clip = "slide"})},
        {TRACK({"kick", .start = 1})},
        {TRACK({"lift", .start = 2, .influence = 0.5F})},
        {TRACK({"at4", .start = 3, .add = true})},
        {TRACK({.clip = "at8"}), .mask = (const sn_mask_entry[]){{"leg.l", 1}}, .mask_count = 1},
    };
    sn_timeline *timeline = walker_lay(rig, tracks, SN_COUNT_OF(tracks));
    assert_vec3_near(walker_at(rig, 0.5, WALKER_FOOT_L), VEC3(0.6F, 0, 0), 1e-5);
    assert_vec3_near(walker_at(rig, 1.5, WALKER_FOOT_L), VEC3(1.6F, 1, 1), 1e-5);
    assert_hips(rig, 2.5, 2.5, 1.5);
    assert_hips(rig, 3.5, 7.5, 1.5);
    sn_timeline_set_mute(timeline, 2, true);
    assert_hips(rig, 3.5, 7.5, 1);
    sn_timeline_set_solo(timeline, 3, true);
    assert_hips(rig, 3.5, 4, 1);
    assert_false(sn_timeline_track_plays(timeline, 0));
}

static void sampling_writes_only_the_clips_channels(void **state) {
    walker *rig = *state;
    const sn_clip *clip = sn_timeline_clip(LAY(rig, {"kick", .start = 1}));
    sn_pose_set_position(rig->pose, WALKER_LEG_L, VEC3(7, 7, 7));
    sn_clip_sample(clip, 2, rig->pose);
    sn_clip_sample(clip, 0, rig->pose);
    assert_vec3_near(sn_pose_position(rig->pose, WALKER_LEG_L), VEC3(7, 7, 7), 0);
    assert_same_rotation(sn_pose_rotation(rig->pose, WALKER_LEG_L), quat_identity(), 0);
    uint8_t channels[WALKER_NODES];
    sn_clip_coverage(clip, channels, NULL);
    assert_memory_equal(channels, ((uint8_t[WALKER_NODES]){[WALKER_LEG_L] = SN_ROTATIONS}), WALKER_NODES);
}

static void timelines_nest_to_a_limit(void **state) {
    walker *rig = *state;
    sn_timeline *inner = sn_timeline_copy(LAY(rig, {"slide", .repeat = 2, .pin = "hips"}), NULL);
    sn_timeline *outer = LAY(rig, {.source = sn_timeline_clip(inner), .speed = 2});
    assert_hips(rig, 3, 6, 1);

    sn_error error;
    assert_int_equal(sn_timeline_add(inner, 0, &(sn_strip){.source = sn_timeline_clip(outer)}, &error), 0);
    assert_int_equal(error.status, SN_ERROR_LIMIT);
    assert_int_equal(sn_timeline_add(inner, 0, &(sn_strip){.source = sn_timeline_clip(inner)}, NULL), 0);
    walker_lay(rig, NULL, 0);
    sn_timeline_destroy(inner);
}

/* Too large for scratch poses on the stack, with groups of nodes that are covered wholly, partly and not at all. */
static void a_nested_clip_plays_as_itself_on_a_large_skeleton(void **state) {
    (void)state;
    enum { NODES = 900, MOVED = 20 };
    uint64_t seed = 3;
    sn_skeleton *skeleton = random_skeleton(&seed, NODES, 3, SN_SIMD_BEST);
    const float values[] = {0, 1, 2, 3, 4, 5};
    sn_track tracks[MOVED + 1] = {{1, SN_CHANNEL_MORPH, .key_count = 2, .rate = 1, .values = values}};
    for (int32_t i = 0; i < MOVED; i++)
        tracks[i + 1] = (sn_track){i, SN_CHANNEL_SCALE, .key_count = 2, .rate = 1, .values = values};
    sn_clip *clip = sn_clip_create(skeleton, &(sn_clip_desc){.tracks = tracks, .track_count = MOVED + 1}, NULL);
    sn_timeline *inner = sn_timeline_create(skeleton, NULL, NULL, 0, NULL);
    sn_timeline *outer = sn_timeline_create(skeleton, NULL, NULL, 0, NULL);
    for (int i = 0; i < 2; i++) assert_true(sn_timeline_add(inner, 0, &(sn_strip){.source = clip}, NULL));
    for (int i = 0; i < 2; i++)
        assert_true(sn_timeline_add(outer, 0, &(sn_strip){.source = sn_timeline_clip(inner)}, NULL));

    sn_pose *got = random_pose(&seed, skeleton);
    sn_pose *wanted = sn_pose_create(skeleton, NULL);
    sn_pose_copy(got, wanted);
    sn_clip_sample(sn_timeline_clip(outer), 0.25, got);
    sn_clip_sample(clip, 0.25, wanted);
    for (int32_t i = 0; i < NODES; i++) {
        assert_vec3_near(sn_pose_scale(got, i), sn_pose_scale(wanted, i), 1e-5);
        assert_vec3_near(sn_pose_position(got, i), sn_pose_position(wanted, i), 0);
    }
    for (int32_t i = 0; i < 3; i++) assert_near(sn_pose_morph(got, i), sn_pose_morph(wanted, i), 1e-6);
    sn_pose_destroy(got);
    sn_pose_destroy(wanted);
    sn_timeline_destroy(outer);
    sn_timeline_destroy(inner);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
}

static void bad_strips_are_refused_with_their_place(void **state) {
    walker *rig = *state;
    const struct {
        sn_strip strip;
        const char *message;
    } cases[] = {
        {{.clip = "slid"}, "did you mean 'slide'"},   {{"slide", .pin = "foot.x"}, "pin: no node named 'foot.x'"},
        {{"slide", .start = NAN}, "'start'"},         {{"slide", .speed = -1}, "'speed'"},
        {{"slide", .speed = 1e-300}, "lasts longer"}, {{"slide", .repeat = 1e7}, "'repeat'"},
        {{"slide", .influence = 2}, "'influence'"},   {{"slide", .to = 5}, "ends at 4 s"},
        {{"slide", .from = 3, .to = 1}, "'reverse'"},
    };
    sn_error error;
    for (size_t i = 0; i < SN_COUNT_OF(cases); i++) {
        sn_timeline_desc desc = {"t", &(sn_timeline_track){TRACK({.clip = "at4"}, cases[i].strip)}, .track_count = 1};
        assert_null(sn_timeline_create(rig->skeleton, &desc, rig->clips, WALKER_CLIPS, &error));
        assert_contains(error.message, "timeline 't': tracks[0]: strips[1]: ");
        assert_contains(error.message, cases[i].message);
    }
    sn_strip heap[SN_MAX_STRIP_OVERLAP + 1];
    for (size_t i = 0; i < SN_COUNT_OF(heap); i++) heap[i] = (sn_strip){.clip = "slide"};
    sn_timeline_track track = {.strips = heap, .strip_count = SN_COUNT_OF(heap)};
    assert_null(sn_timeline_create(rig->skeleton, &(sn_timeline_desc){"t", &track, .track_count = 1}, rig->clips,
                                   WALKER_CLIPS, &error));
    assert_int_equal(error.status, SN_ERROR_LIMIT);
}

typedef struct heard {
    char text[256];
    uint32_t count;
    double last, direction;
} heard;

static void hear(void *user, const sn_event *event) {
    heard *all = user;
    size_t length = strlen(all->text);
    snprintf(all->text + length, sizeof all->text - length, "%s@%g ", event->name, event->time);
    if (all->count++) assert_true((event->time - all->last) * all->direction >= 0);
    all->last = event->time;
}

static heard listen(const walker *rig, sn_span span) {
    heard all = {.direction = span.to - span.from};
    sn_clip_events(sn_timeline_clip(rig->timeline), SN_LOOP_ONCE, span, hear, &all);
    return all;
}

static void count_event(void *count, const sn_event *event) { *(uint32_t *)count += event != NULL; }

static void loops_within_loops_share_one_limit_on_events(void **state) {
    walker *rig = *state;
    LAY(rig, {"slide", .repeat = 64});
    const sn_clip *inner = sn_timeline_clip(rig->timeline);
    uint32_t each = listen(rig, (sn_span){0, 1e9, true}).count;
    const sn_timeline_track track = {TRACK({.source = inner, .repeat = SN_MAX_REPEATS})};
    sn_timeline *outer = sn_timeline_create(sn_clip_skeleton(inner),
                                            &(sn_timeline_desc){.tracks = &track, .track_count = 1}, NULL, 0, NULL);
    uint32_t count = 0;
    sn_clip_events(sn_timeline_clip(outer), SN_LOOP_REPEAT, (sn_span){0, 1e14, true}, count_event, &count);
    assert_in_range(count, each * (SN_MAX_EVENT_PASSES / 64), 3 * each * (SN_MAX_EVENT_PASSES / 64));
    sn_timeline_destroy(outer);
}

static void events_come_in_the_timelines_time_and_order(void **state) {
    walker *rig = *state;
    const sn_timeline_track tracks[] = {
        {TRACK({"slide", .start = 1, .speed = 2, .repeat = 1.5})},
        {TRACK({"slide", .start = 0.25, .from = 0.5, .reverse = true})},
        {TRACK({.clip = "slide"}), .mute = true},
    };
    walker_lay(rig, tracks, SN_COUNT_OF(tracks));
    heard all = listen(rig, (sn_span){0, 9, true});
    assert_string_equal(all.text, "first@1 three@1.25 one@1.5 three@2.5 first@3 one@3.25 one@3.5 ");
    all = listen(rig, (sn_span){3.25, 1.25, false});
    assert_string_equal(all.text, "first@3 three@2.5 one@1.5 three@1.25 ");
}

static void each_event_comes_once_however_time_is_cut(void **state) {
    walker *rig = *state;
    const sn_timeline_track tracks[] = {
        {TRACK({"slide", .speed = 10, .repeat = 100}, {"slide", .after = true, .overlap = 0.3, .speed = 10})},
        {TRACK({"slide", .speed = 20, .repeat = 150, .reverse = true})},
    };
    double duration = sn_clip_duration(sn_timeline_clip(walker_lay(rig, tracks, 2)));
    const uint32_t all = 3 * (100 + 1 + 150);
    assert_int_equal(listen(rig, (sn_span){0, duration, true}).count, all);
    assert_int_equal(listen(rig, (sn_span){duration, 0, true}).count, all);
    uint32_t forward = 0;
    uint32_t backward = 0;
    for (int step = 0; step < 500; step++) {
        forward += listen(rig, (sn_span){step * 0.1, (step + 1) * 0.1, step == 0}).count;
        backward += listen(rig, (sn_span){(step + 1) * 0.1, step * 0.1, false}).count;
    }
    assert_int_equal(forward, all);
    assert_int_equal(backward, all);
}

typedef struct event_run {
    uint32_t count;
    double direction, time;
} event_run;

static void follow_event(void *user, const sn_event *event) {
    event_run *run = user;
    assert_true(run->count++ == 0 || (event->time - run->time) * run->direction >= 0);
    run->time = event->time;
}

/* Most of them are three to a time, and some hundreds share one. */
static void thousands_of_events_pass_through_nested_timelines_once_and_in_order(void **state) {
    enum { EVENTS = 3000, TOGETHER = 200, REPEATS = 2 };
    static sn_event events[EVENTS];
    for (int i = 0; i < EVENTS; i++) events[i] = (sn_event){floor((i < TOGETHER ? 0 : i) / 3.0) / 1000, "tick"};
    const sn_skeleton *skeleton = sn_clip_skeleton(sn_timeline_clip(LAY((walker *)*state, {.clip = "slide"})));
    sn_clip *clip =
        sn_clip_create(skeleton, &(sn_clip_desc){.duration = 1, .events = events, .event_count = EVENTS}, NULL);
    const sn_clip *source = clip;
    sn_timeline *timelines[2];
    for (size_t depth = 0; depth < 2; depth++) {
        const sn_timeline_track tracks[] = {{TRACK({.source = source, .repeat = REPEATS})},
                                            {TRACK({.source = source, .start = 0.3, .speed = 0.7, .reverse = true})}};
        timelines[depth] =
            sn_timeline_create(skeleton, &(sn_timeline_desc){.tracks = tracks, .track_count = 2}, NULL, 0, NULL);
        source = sn_timeline_clip(timelines[depth]);
    }
    for (int direction = -1; direction <= 1; direction += 2) {
        event_run run = {.direction = direction};
        sn_clip_events(source, SN_LOOP_ONCE, (sn_span){-99 * direction, 99 * direction, true}, follow_event, &run);
        assert_int_equal(run.count, EVENTS * (REPEATS + 1) * (REPEATS + 1));
    }
    sn_timeline_destroy(timelines[1]);
    sn_timeline_destroy(timelines[0]);
    sn_clip_destroy(clip);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_strip_plays_its_range),
        cmocka_unit_test(overlaps_crossfade_with_no_rest_pose),
        cmocka_unit_test(gaps_hold_release_or_bridge),
        cmocka_unit_test(tracks_stack),
        cmocka_unit_test(sampling_writes_only_the_clips_channels),
        cmocka_unit_test(timelines_nest_to_a_limit),
        cmocka_unit_test(a_nested_clip_plays_as_itself_on_a_large_skeleton),
        cmocka_unit_test(bad_strips_are_refused_with_their_place),
        cmocka_unit_test(loops_within_loops_share_one_limit_on_events),
        cmocka_unit_test(events_come_in_the_timelines_time_and_order),
        cmocka_unit_test(each_event_comes_once_however_time_is_cut),
        cmocka_unit_test(thousands_of_events_pass_through_nested_timelines_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, walker_set_up, walker_tear_down);
}
