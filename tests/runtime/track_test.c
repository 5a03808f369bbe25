#include "support/support.h"

#include "clip/clip.h"

static float value_at(const sn_track *track, double seconds) {
    float value[4];
    sn_track_sample(track, seconds, value);
    return value[0];
}

static void values_hold_outside_the_keys(void **state) {
    (void)state;
    sn_track track = {.channel = SN_CHANNEL_MORPH,
                      .key_count = 4,
                      .times = (float[]){1, 2, 2, 4},
                      .values = (float[]){10, 20, 30, 50}};
    const double times[] = {-INFINITY, NAN, 0, 1.5, 2, 3, 4, INFINITY};
    const double wanted[] = {10, 10, 10, 15, 30, 40, 50, 50};
    for (size_t i = 0; i < SN_COUNT_OF(times); i++) assert_near(value_at(&track, times[i]), wanted[i], 0);
}

static void a_step_lands_on_the_time_that_was_typed(void **state) {
    (void)state;
    float values[100];
    for (int i = 0; i < 100; i++) values[i] = (float)i;
    sn_track track = {.channel = SN_CHANNEL_MORPH,
                      .interpolation = SN_STEP,
                      .key_count = 3,
                      .times = (float[]){0, 0.1F, 1},
                      .values = values};
    assert_near(value_at(&track, 0.0999), 0, 0);
    assert_near(value_at(&track, 0.1), 1, 0);
    track = (sn_track){
        .channel = SN_CHANNEL_MORPH, .interpolation = SN_STEP, .key_count = 100, .rate = 49, .values = values};
    for (int key = 0; key < 100; key++) assert_near(value_at(&track, key / 49.0), key, 0);
}

static void curves_follow_their_tangents(void **state) {
    (void)state;
    sn_track cubic = {.channel = SN_CHANNEL_MORPH,
                      .interpolation = SN_CUBIC,
                      .key_count = 2,
                      .times = (float[]){0, 2},
                      .values = (float[]){99, 0, 0, 12, 8, 99}};
    sn_track smooth = {.channel = SN_CHANNEL_MORPH,
                       .interpolation = SN_SMOOTH,
                       .key_count = 4,
                       .rate = 1,
                       .values = (float[]){0, 1, 4, 9}};
    for (int i = 0; i <= 8; i++) {
        assert_near(value_at(&cubic, i / 4.0), pow(i / 4.0, 3), 1e-6);
        assert_near(value_at(&smooth, 1 + i / 8.0), pow(1 + i / 8.0, 2), 1e-6);
    }
}

static void rotations_turn_evenly_by_the_short_way(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int i = 0; i < 2000; i++) {
        sn_quat from = random_rotation(&seed);
        sn_vec3 axis = vec3_normalize_or(random_vec3(&seed, 1), VEC3(1, 0, 0));
        float angle = random_between(&seed, 0, 3.1F) * random_between(&seed, 0, 1);
        float values[8];
        quat_store(from, values);
        quat_store(quat_scale(quat_mul(from, quat_from_axis_angle(axis, angle)), i % 2 ? 1.01F : -1), values + 4);
        sn_track track = {.channel = SN_CHANNEL_ROTATION, .key_count = 2, .rate = 1, .values = values};
        float t = random_between(&seed, 0, 1);
        float got[4];
        sn_track_sample(&track, t, got);
        assert_same_rotation(quat_load(got), quat_mul(from, quat_from_axis_angle(axis, angle * t)), 2e-6);
        assert_near(quat_dot(quat_load(got), quat_load(got)), 1, 2e-6);
    }
}

static void whole_clips_of_rotations_match_the_reference(void **state) {
    (void)state;
    enum { NODES = 75 };
    for (uint64_t round = 0; round < 30; round++) {
        uint64_t seed = round;
        sn_skeleton *skeleton = random_skeleton(&seed, NODES, 0, every_simd[round % 3]);
        sn_track tracks[NODES];
        float keys[NODES][8];
        for (int32_t i = 0; i < NODES; i++) {
            quat_store(quat_scale(random_rotation(&seed), (float)(i % 20) / 4), keys[i]);
            quat_store(i % 7 ? random_rotation(&seed) : quat_load(keys[i]), keys[i] + 4);
            tracks[i] =
                (sn_track){.target = i, .channel = SN_CHANNEL_ROTATION, .key_count = 2, .rate = 1, .values = keys[i]};
        }
        sn_clip *clip = sn_clip_create(skeleton, &(sn_clip_desc){.tracks = tracks, .track_count = NODES}, NULL);
        sn_pose *pose = sn_pose_create(skeleton, NULL);
        double t = random_between(&seed, 0, 1);
        sn_clip_sample(clip, t, pose);
        for (int32_t i = 0; i < NODES; i++) {
            sn_dquat got = quat_widen(sn_pose_rotation(pose, i));
            sn_dquat from = dquat_normalize(quat_widen(quat_load(keys[i])));
            assert_near(dquat_angle(got, dquat_slerp(from, dquat_normalize(quat_widen(quat_load(keys[i] + 4))), t)), 0,
                        1e-6);
            assert_near(dquat_dot(got, got), 1, 1e-6);
        }
        sn_pose_destroy(pose);
        sn_clip_destroy(clip);
        sn_skeleton_destroy(skeleton);
    }
}

static void a_clip_writes_only_its_tracks(void **state) {
    (void)state;
    uint64_t seed = 5;
    sn_skeleton *skeleton = random_skeleton(&seed, 12, 2, SN_SIMD_BEST);
    const float values[] = {0, 0, 0, 0, 0, 4 * (float)SN_PI};
    sn_track tracks[] = {{.target = 9, .channel = SN_CHANNEL_EULER, .key_count = 2, .rate = 0.5, .values = values},
                         {.target = 3, .channel = SN_CHANNEL_SCALE, .key_count = 2, .rate = 1, .values = values},
                         {.target = 1, .channel = SN_CHANNEL_MORPH, .key_count = 1, .rate = 1, .values = values + 5}};
    sn_clip *clip = sn_clip_create(skeleton, &(sn_clip_desc){.tracks = tracks, .track_count = 3}, NULL);
    assert_near(sn_clip_duration(clip), 2, 0);
    sn_pose *pose = random_pose(&seed, skeleton);
    sn_transform before = sn_pose_transform(pose, 9);
    sn_clip_sample(clip, 0.75, pose);
    assert_vec3_near(sn_pose_position(pose, 9), before.position, 0);
    assert_vec3_near(sn_pose_scale(pose, 9), before.scale, 0);
    assert_vec3_near(quat_rotate(sn_pose_rotation(pose, 9), VEC3(1, 0, 0)), VEC3(0, -1, 0), 1e-6);
    assert_near(sn_pose_scale(pose, 3).z, 3 * SN_PI, 1e-5);
    assert_near(sn_pose_morph(pose, 1), values[5], 0);

    uint8_t channels[12];
    bool morphs[2];
    sn_clip_coverage(clip, channels, morphs);
    assert_memory_equal(channels, ((uint8_t[12]){[3] = SN_SCALES, [9] = SN_ROTATIONS}), 12);
    assert_true(!morphs[0] && morphs[1]);
    sn_pose_destroy(pose);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
}

static void bad_tracks_are_refused(void **state) {
    (void)state;
    uint64_t seed = 6;
    sn_skeleton *skeleton = random_skeleton(&seed, 2, 0, SN_SIMD_BEST);
    const float values[] = {0, 0, 0, 0, 0, 0, NAN};
    const sn_track tracks[] = {{.target = 2},
                               {.key_count = 2, .values = values},
                               {.key_count = 2, .times = (float[]){1, 0}, .values = values},
                               {.key_count = 2, .rate = 1, .values = values + 1}};
    const char *causes[] = {"node 2 does not exist", "neither key times nor a rate", "key 1 is earlier", "not finite"};
    for (size_t i = 0; i < SN_COUNT_OF(tracks); i++) {
        sn_error error;
        assert_null(
            sn_clip_create(skeleton, &(sn_clip_desc){.name = "walk", .tracks = tracks + i, .track_count = 1}, &error));
        assert_contains(error.message, "clip 'walk'");
        assert_contains(error.message, causes[i]);
    }
    sn_skeleton_destroy(skeleton);
}

static void the_later_of_two_rotation_tracks_wins_at_all_times(void **state) {
    (void)state;
    uint64_t seed = 9;
    sn_skeleton *skeleton = random_skeleton(&seed, 1, 0, SN_SIMD_BEST);
    const sn_track tracks[] = {
        {0, SN_CHANNEL_ROTATION, .key_count = 2, .rate = 1, .values = (const float[]){0, 0, 0, 1, 0.6F, 0, 0, 0.8F}},
        {0, SN_CHANNEL_EULER, .key_count = 1, .rate = 1, .values = (const float[]){0, 1, 0}}};
    sn_clip *clip = sn_clip_create(skeleton, &(sn_clip_desc){.tracks = tracks, .track_count = 2}, NULL);
    sn_pose *pose = sn_pose_create(skeleton, NULL);
    for (int i = 0; i <= 4; i++) {
        sn_clip_sample(clip, i / 4.0, pose);
        assert_same_rotation(sn_pose_rotation(pose, 0), quat_from_axis_angle(VEC3(0, 1, 0), 1), 1e-6);
    }
    sn_pose_destroy(pose);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
}

static void a_kinds_data_is_aligned_after_a_name_of_any_length(void **state) {
    (void)state;
    sn_skeleton *skeleton = sn_skeleton_create(NULL, NULL);
    for (const char *name = "walk_left"; *name; name++) {
        void *data = NULL;
        sn_clip *clip = sn_clip_create_with_data(skeleton, &(sn_clip_desc){.name = name}, sizeof(double), &data, NULL);
        assert_non_null(clip);
        assert_int_equal((uintptr_t)data % sizeof(double), 0);
        sn_clip_destroy(clip);
    }
    sn_skeleton_destroy(skeleton);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_hold_outside_the_keys),
        cmocka_unit_test(a_step_lands_on_the_time_that_was_typed),
        cmocka_unit_test(curves_follow_their_tangents),
        cmocka_unit_test(rotations_turn_evenly_by_the_short_way),
        cmocka_unit_test(whole_clips_of_rotations_match_the_reference),
        cmocka_unit_test(a_clip_writes_only_its_tracks),
        cmocka_unit_test(the_later_of_two_rotation_tracks_wins_at_all_times),
        cmocka_unit_test(a_kinds_data_is_aligned_after_a_name_of_any_length),
        cmocka_unit_test(bad_tracks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
