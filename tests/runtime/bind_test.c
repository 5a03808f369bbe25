#include "support/support.h"

#include "clip/clip.h"
#include "sinew/bind.h"
#include "sinew/procedural.h"

#include <stdio.h>

static const float two_times[] = {0, 1};
static const float slide[] = {0, 0, 0, 2, 4, 6};
static const float turn[] = {0, 0, 0, 0, 1, 0};
static const float fade[] = {0, 1};

/* With no `parents`, a chain. */
static sn_skeleton *skeleton_of(const char *const *names, const int32_t *parents, uint32_t count,
                                const sn_morph *morphs, uint32_t morph_count) {
    sn_node nodes[8];
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = (sn_node){names[i], parents ? parents[i] : (int32_t)i - 1, sn_transform_identity(), SN_NONE};
        nodes[i].rest.position.y = 7;
    }
    sn_skeleton_desc desc = {.nodes = nodes, .node_count = count, .morphs = morphs, .morph_count = morph_count};
    sn_skeleton *skeleton = sn_skeleton_create(&desc, NULL);
    assert_non_null(skeleton);
    return skeleton;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__})
#define CHAIN(...) skeleton_of(NAMES(__VA_ARGS__), NULL, SN_COUNT_OF(NAMES(__VA_ARGS__)), NULL, 0)

static sn_track track_of(int32_t target, sn_channel channel, const float *values) {
    return (sn_track){.target = target, .channel = channel, .key_count = 2, .times = two_times, .values = values};
}

static sn_clip *clip_of(const sn_skeleton *skeleton, const sn_track *tracks, uint32_t count) {
    sn_event event = {0.5, "step"};
    sn_clip_desc desc = {"move", 0, SN_LOOP_PING_PONG, false, tracks, count, &event, 1};
    sn_clip *clip = sn_clip_create(skeleton, &desc, NULL);
    assert_non_null(clip);
    return clip;
}

static sn_pose *end_pose(const sn_clip *clip) {
    assert_non_null(clip);
    sn_pose *pose = sn_pose_create(sn_clip_skeleton(clip), NULL);
    sn_clip_sample(clip, 1, pose);
    return pose;
}

static void note_unmatched(void *user, const char *node, const char *morph) {
    char *text = user;
    snprintf(text + strlen(text), 32, "%s/%s;", node, morph ? morph : "");
}

static void note_event(void *user, const sn_event *event) { snprintf(user, 32, "%s@%g", event->name, event->time); }

static void test_names_pair_whatever_the_order_and_prefix(void **state) {
    (void)state;
    sn_skeleton *from = CHAIN("mixamorig:Hips", "mixamorig:Arm", "Tail");
    sn_skeleton *to = CHAIN("Root", "Arm", "Hips");
    sn_track tracks[] = {track_of(0, SN_CHANNEL_POSITION, slide), track_of(1, SN_CHANNEL_EULER, turn),
                         track_of(2, SN_CHANNEL_POSITION, slide)};
    sn_clip *clip = clip_of(from, tracks, 3);
    char unmatched[128] = "";
    sn_clip *bound = sn_clip_bind(clip, to, &(sn_bind_desc){.unmatched = note_unmatched, .user = unmatched}, NULL);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(from);

    sn_pose *pose = end_pose(bound);
    assert_string_equal(unmatched, "Tail/;");
    assert_vec3_near(sn_pose_position(pose, 2), VEC3(2, 4, 6), 1e-6);
    assert_vec3_near(sn_pose_position(pose, 1), VEC3(0, 7, 0), 0);
    assert_same_rotation(sn_pose_rotation(pose, 1), sn_quat_from_axis_angle(VEC3(0, 1, 0), 1), 1e-6);
    char heard[32] = "";
    sn_clip_events(bound, SN_LOOP_ONCE, (sn_span){0, 1, true}, note_event, heard);
    assert_string_equal(heard, "step@0.5");
    assert_int_equal(sn_clip_loop(bound), SN_LOOP_PING_PONG);
    sn_pose_destroy(pose);
    sn_clip_destroy(bound);
    sn_skeleton_destroy(to);
}

static void test_a_repeated_name_goes_by_its_parent(void **state) {
    (void)state;
    sn_skeleton *from = skeleton_of(NAMES("L", "R", "tip", "tip"), (int32_t[]){-1, -1, 0, 1}, 4, NULL, 0);
    sn_skeleton *to = skeleton_of(NAMES("tip", "tip", "L", "R"), (int32_t[]){3, 2, -1, -1}, 4, NULL, 0);
    sn_track track = track_of(2, SN_CHANNEL_POSITION, slide);
    sn_clip *clip = clip_of(from, &track, 1);
    sn_clip *bound = sn_clip_bind(clip, to, NULL, NULL);
    assert_non_null(sn_clip_find_track(bound, 1, SN_CHANNEL_POSITION));
    assert_null(sn_clip_find_track(bound, 0, SN_CHANNEL_POSITION));
    sn_clip_destroy(bound);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(to);
    sn_skeleton_destroy(from);
}

static void test_morphs_pair_on_their_node_or_else_by_name(void **state) {
    (void)state;
    sn_morph own[] = {{"smile", 0, 0}, {"blink", 1, 0}, {"frown", 0, 0}};
    sn_morph other[] = {{"smile", 0, 0}, {"blink", 0, 0}, {"smile", 1, 0}};
    sn_skeleton *from = skeleton_of(NAMES("Face", "Eyes"), NULL, 2, own, 3);
    sn_skeleton *to = skeleton_of(NAMES("Teeth", "Face"), NULL, 2, other, 3);
    sn_track tracks[3];
    for (int32_t i = 0; i < 3; i++) tracks[i] = track_of(i, SN_CHANNEL_MORPH, fade);
    sn_clip *clip = clip_of(from, tracks, 3);
    char unmatched[128] = "";
    sn_clip *bound = sn_clip_bind(clip, to, &(sn_bind_desc){.unmatched = note_unmatched, .user = unmatched}, NULL);
    sn_pose *pose = end_pose(bound);
    assert_memory_equal(sn_pose_morphs(pose), ((float[]){0, 1, 1}), 3 * sizeof(float));
    assert_string_equal(unmatched, "Face/frown;");
    sn_pose_destroy(pose);
    sn_clip_destroy(bound);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(to);
    sn_skeleton_destroy(from);
}

static void test_nothing_to_play_is_an_error(void **state) {
    (void)state;
    sn_skeleton *from = CHAIN("Hisp", "");
    sn_skeleton *to = CHAIN("Hips", "");
    sn_track tracks[] = {track_of(0, SN_CHANNEL_POSITION, slide), track_of(1, SN_CHANNEL_POSITION, slide)};
    sn_clip *clip = clip_of(from, tracks, 2);
    sn_error error;
    assert_null(sn_clip_bind(clip, to, NULL, &error));
    assert_int_equal(error.status, SN_ERROR_NAME);
    assert_contains(error.message, "'Hisp'; did you mean 'Hips'");
    assert_null(sn_clip_bind(clip, from, &(sn_bind_desc){.channels = SN_ROTATIONS}, &error));
    assert_int_equal(error.status, SN_ERROR_INVALID);
    assert_null(sn_clip_bind(NULL, to, NULL, NULL));
    sn_clip_destroy(clip);
    sn_skeleton_destroy(to);
    sn_skeleton_destroy(from);
}

/* Hides a clip's tracks behind the hooks of a storage. */
static void hidden_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    sn_clip_sample(clip->data, seconds, pose);
}

static void hidden_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs) {
    const sn_clip *inner = clip->data;
    for (const sn_track *track = inner->tracks; track < inner->tracks + inner->track_count; track++) {
        if (track->channel == SN_CHANNEL_MORPH)
            morphs[track->target] = true;
        else
            node_channels[track->target] |= (uint8_t)sn_channel_bit(track->channel);
    }
}

static sn_clip hide(const sn_clip *clip) {
    static const sn_clip_kind kind = {.sample = hidden_sample, .coverage = hidden_coverage};
    sn_clip hidden = *clip;
    hidden.kind = &kind;
    hidden.data = clip;
    hidden.track_count = 0;
    return hidden;
}

static void test_filters_hold_for_tracks_and_storage_alike(void **state) {
    (void)state;
    sn_skeleton *from = CHAIN("a", "b", "c");
    sn_skeleton *to = CHAIN("c", "a", "b");
    sn_track tracks[] = {track_of(0, SN_CHANNEL_POSITION, slide), track_of(0, SN_CHANNEL_EULER, turn),
                         track_of(2, SN_CHANNEL_EULER, turn)};
    sn_clip *clip = clip_of(from, tracks, 3);
    sn_clip hidden = hide(clip);
    sn_mask *mask = sn_mask_from_entries(to, &(sn_mask_entry){"a", 1}, 1, NULL);
    for (int i = 0; i < 2; i++) {
        sn_clip *bound =
            sn_clip_bind(i ? &hidden : clip, to, &(sn_bind_desc){.channels = SN_ROTATIONS, .mask = mask}, NULL);
        sn_pose *pose = end_pose(bound);
        assert_vec3_near(sn_pose_position(pose, 1), VEC3(0, 7, 0), 0);
        assert_same_rotation(sn_pose_rotation(pose, 1), sn_quat_from_axis_angle(VEC3(0, 1, 0), 1), 1e-6);
        assert_same_rotation(sn_pose_rotation(pose, 0), quat_identity(), 0);
        uint8_t channels[3];
        sn_clip_coverage(bound, channels, (bool[1]){0});
        assert_memory_equal(channels, ((uint8_t[]){0, SN_ROTATIONS, 0}), 3);
        sn_pose_destroy(pose);
        sn_clip_destroy(bound);
    }
    assert_null(sn_clip_bind(clip, from, &(sn_bind_desc){.mask = mask}, NULL));
    sn_mask_destroy(mask);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(to);
    sn_skeleton_destroy(from);
}

enum { KEYS = 9, RANDOM_NODES = 16 };

/* Every channel with every interpolation, on even and on uneven times. */
static sn_clip *random_clip(uint64_t *seed, const sn_skeleton *skeleton) {
    static float times[KEYS];
    static float values[3 * RANDOM_NODES][KEYS * 12];
    sn_track tracks[3 * RANDOM_NODES];
    for (int k = 0; k < KEYS; k++) times[k] = 0.1F + 0.2F * (float)k + random_between(seed, 0, 0.1F);
    for (int i = 0; i < 3 * RANDOM_NODES; i++) {
        int node = i % RANDOM_NODES;
        static const sn_channel channels[3][2] = {{SN_CHANNEL_ROTATION, SN_CHANNEL_EULER},
                                                  {SN_CHANNEL_POSITION, SN_CHANNEL_SCALE},
                                                  {SN_CHANNEL_MORPH, SN_CHANNEL_MORPH}};
        sn_track *track = &tracks[i];
        *track = (sn_track){node,
                            channels[i / RANDOM_NODES][node / 8],
                            (sn_interpolation)(node % 4),
                            SN_EULER_ZXY,
                            KEYS,
                            node & 4 ? times : NULL,
                            4,
                            values[i]};
        for (int v = 0; v < KEYS * 12; v++) values[i][v] = random_between(seed, 0.8F, 1.6F);
        for (size_t k = 0; track->channel == SN_CHANNEL_ROTATION && k < 3 * KEYS; k++) {
            float sign = track->interpolation != SN_CUBIC && random_below(seed, 2) ? -1 : 1;
            quat_store(quat_scale(quat_normalize(quat_load(values[i] + 4 * k)), sign), values[i] + 4 * k);
        }
    }
    return clip_of(skeleton, tracks, 3 * RANDOM_NODES);
}

static void check_same_pose(const sn_pose *got, const sn_pose *wanted, double tolerance) {
    for (int32_t i = 0; i < RANDOM_NODES; i++) {
        assert_vec3_near(sn_pose_position(got, i), sn_pose_position(wanted, i), tolerance);
        assert_vec3_near(sn_pose_scale(got, i), sn_pose_scale(wanted, i), tolerance);
        assert_same_rotation(sn_pose_rotation(got, i), sn_pose_rotation(wanted, i), tolerance);
        assert_near(sn_pose_morph(got, i), sn_pose_morph(wanted, i), tolerance);
    }
}

/* Played on its base, the derived clip gives the source's pose within the range, and holds after it. */
static void check_derived(const sn_clip *clip, const sn_clip_settings *settings) {
    sn_clip *derived = sn_clip_derive(clip, settings, NULL);
    assert_non_null(derived);
    assert_int_equal(sn_clip_is_additive(derived), settings->additive != SN_ADDITIVE_UNCHANGED);
    sn_pose *poses[3];
    for (int i = 0; i < 3; i++) poses[i] = sn_pose_create(sn_clip_skeleton(clip), NULL);
    sn_pose *got = poses[0];
    sn_pose *wanted = poses[1];
    sn_pose *base = poses[2];
    if (settings->additive == SN_ADDITIVE_FIRST) sn_clip_sample(clip, settings->from, base);
    for (int step = 0; step < 60; step++) {
        double time = step * 0.0371;
        sn_clip_sample(clip, fmin(settings->from + time, settings->to), wanted);
        if (settings->additive) sn_pose_clear(got);
        sn_clip_sample(derived, time, got);
        if (settings->additive) sn_pose_add(base, got, 1, NULL, got);
        check_same_pose(got, wanted, 5e-5);
    }
    for (int i = 0; i < 3; i++) sn_pose_destroy(poses[i]);
    sn_clip_destroy(derived);
}

static void test_range_and_additive_keep_the_curves(void **state) {
    (void)state;
    uint64_t seed = 4;
    sn_skeleton *skeleton = random_skeleton(&seed, RANDOM_NODES, RANDOM_NODES, SN_SIMD_BEST);
    const double ranges[][2] = {{0, 2}, {0.5, 1.5}, {0.03, 0.07}, {0.33, 0.37}, {0.61, 1.97}, {0.9, 0.9}, {1.95, 2}};
    for (size_t i = 0; i < 3 * SN_COUNT_OF(ranges); i++) {
        sn_clip *clip = random_clip(&seed, skeleton);
        sn_clip hidden = hide(clip);
        sn_clip_settings settings = {.from = ranges[i / 3][0],
                                     .to = ranges[i / 3][1],
                                     .duration = i % 2 ? 3 : 0,
                                     .additive = (sn_additive)(i % 3)};
        check_derived(clip, &settings);
        check_derived(&hidden, &settings);
        sn_clip_destroy(clip);
    }
    sn_skeleton_destroy(skeleton);
}

static void test_settings_are_applied_and_checked(void **state) {
    (void)state;
    sn_skeleton *skeleton = CHAIN("a");
    sn_track track = track_of(0, SN_CHANNEL_POSITION, slide);
    sn_clip *clip = clip_of(skeleton, &track, 1);
    sn_loop once = SN_LOOP_ONCE;
    sn_clip_settings settings = {
        .name = "end", .from = 0.25, .to = 1.01, .loop = &once, .events = &(sn_event){0.76, "done"}, .event_count = 1};
    sn_clip *derived = sn_clip_derive(clip, &settings, NULL);
    assert_string_equal(sn_clip_name(derived), "end");
    assert_near(sn_clip_duration(derived), 0.75, 0);
    assert_int_equal(sn_clip_loop(derived), SN_LOOP_ONCE);
    char heard[32] = "";
    sn_clip_events(derived, once, (sn_span){0, 0.5, true}, note_event, heard);
    assert_string_equal(heard, "step@0.25");
    sn_clip_events(derived, once, (sn_span){0.5, 1, false}, note_event, heard);
    assert_string_equal(heard, "done@0.75");

    const sn_clip_settings wrong[] = {
        {.from = NAN},          {.to = 30},   {.from = 0.6, .to = 0.4},
        {.duration = INFINITY}, {.from = -1}, {.events = &(sn_event){2, "late"}, .event_count = 1}};
    for (size_t i = 0; i < SN_COUNT_OF(wrong); i++) assert_null(sn_clip_derive(clip, &wrong[i], NULL));
    sn_clip_destroy(derived);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
}

static bool bind_and_derive(const sn_allocator *allocator, void *user, sn_error *error) {
    const sn_clip *clip = user;
    const sn_skeleton *from = sn_clip_skeleton(clip);
    sn_skeleton_desc desc = {
        sn_skeleton_nodes(from), RANDOM_NODES, sn_skeleton_morphs(from), 3, SN_SIMD_BEST, *allocator, NULL};
    sn_node nodes[RANDOM_NODES];
    desc.nodes = memcpy(nodes, desc.nodes, sizeof nodes);
    nodes[0].name = "other";
    sn_skeleton *to = sn_skeleton_create(&desc, error);
    sn_clip *bound = to ? sn_clip_bind(clip, to, NULL, error) : NULL;
    sn_clip_settings settings = {.name = "x", .from = 0.3, .to = 0.4, .additive = SN_ADDITIVE_FIRST};
    sn_clip *derived = bound ? sn_clip_derive(bound, &settings, error) : NULL;
    bool ok = derived != NULL;
    sn_clip_destroy(derived);
    sn_clip_destroy(bound);
    sn_skeleton_destroy(to);
    return ok;
}

static void test_every_allocation_may_fail(void **state) {
    (void)state;
    uint64_t seed = 9;
    sn_skeleton *skeleton = random_skeleton(&seed, RANDOM_NODES, RANDOM_NODES, SN_SIMD_BEST);
    sn_clip *clip = random_clip(&seed, skeleton);
    sn_clip hidden = hide(clip);
    fail_every_allocation(bind_and_derive, clip);
    fail_every_allocation(bind_and_derive, &hidden);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_pair_whatever_the_order_and_prefix),
        cmocka_unit_test(test_a_repeated_name_goes_by_its_parent),
        cmocka_unit_test(test_morphs_pair_on_their_node_or_else_by_name),
        cmocka_unit_test(test_nothing_to_play_is_an_error),
        cmocka_unit_test(test_filters_hold_for_tracks_and_storage_alike),
        cmocka_unit_test(test_range_and_additive_keep_the_curves),
        cmocka_unit_test(test_settings_are_applied_and_checked),
        cmocka_unit_test(test_every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
