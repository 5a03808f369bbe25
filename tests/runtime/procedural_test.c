#include "support/support.h"

#include "sinew/procedural.h"

enum { NODES = 5, TIMES = 8 };

/* What the clip should hold: for each node, the x of a step key at each whole second, or 0 for no key. */
typedef float key_table[NODES][TIMES];

static void check_against(const sn_clip *clip, key_table keys, sn_pose *pose) {
    int last = 0;
    int time = (int)(sn_clip_duration(clip) / 2);
    sn_pose_clear(pose);
    sn_clip_sample(clip, time, pose);
    for (int32_t node = 0; node < NODES; node++) {
        float wanted = 0;
        for (int t = 0; t < TIMES; t++) {
            if (keys[node][t] == 0) continue;
            if (t <= time || wanted == 0) wanted = keys[node][t];
            if (t > last) last = t;
        }
        assert_near(sn_pose_position(pose, node).x, wanted, 1e-5);
    }
    assert_near(sn_clip_duration(clip), last, 0);
}

static void test_random_edits_play_at_once(void **state) {
    (void)state;
    uint64_t seed = 1;
    sn_skeleton *skeleton = random_skeleton(&seed, NODES, 0, SN_SIMD_BEST);
    sn_clip *clip = sn_clip_create_editable(skeleton, NULL, NULL);
    sn_pose *pose = sn_pose_create(skeleton, NULL);
    key_table keys = {{0}};
    for (int edit = 0; edit < 4000; edit++) {
        int32_t node = (int32_t)random_below(&seed, NODES);
        uint32_t time = random_below(&seed, TIMES);
        uint32_t action = random_below(&seed, 10);
        sn_track empty = {.target = node, .channel = SN_CHANNEL_POSITION, .interpolation = SN_STEP};
        if (action == 0 || !sn_clip_find_track(clip, node, SN_CHANNEL_POSITION)) {
            assert_true(sn_clip_set_track(clip, &empty, NULL));
            memset(keys[node], 0, sizeof keys[node]);
        } else if (action == 1) {
            assert_true(sn_clip_remove_track(clip, node, SN_CHANNEL_POSITION));
            assert_false(sn_clip_remove_track(clip, node, SN_CHANNEL_POSITION));
            memset(keys[node], 0, sizeof keys[node]);
        } else if (action < 7) {
            keys[node][time] = random_between(&seed, 1, 9);
            assert_true(sn_clip_set_key(clip, node, SN_CHANNEL_POSITION, time, (float[3]){keys[node][time]}, NULL));
        } else if (keys[node][time] != 0) {
            uint32_t key = 0;
            for (uint32_t t = 0; t < time; t++) key += keys[node][t] != 0;
            assert_true(sn_clip_remove_key(clip, node, SN_CHANNEL_POSITION, key));
            keys[node][time] = 0;
        }
        check_against(clip, keys, pose);
    }
    sn_pose_destroy(pose);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
}

static void test_wrong_edits_change_nothing(void **state) {
    (void)state;
    uint64_t seed = 2;
    sn_skeleton *skeleton = random_skeleton(&seed, NODES, 1, SN_SIMD_BEST);
    sn_clip *clip = sn_clip_create_editable(skeleton, NULL, NULL);
    const float value[4] = {0, 0, 0, 1};
    sn_error error;
    assert_true(sn_clip_set_key(clip, 0, SN_CHANNEL_EULER, 1, value, NULL));
    assert_false(sn_clip_set_key(clip, 0, SN_CHANNEL_ROTATION, 2, value, &error));
    assert_contains(error.message, "Euler");
    assert_false(sn_clip_set_key(clip, 0, SN_CHANNEL_EULER, NAN, value, NULL));
    assert_false(sn_clip_set_key(clip, 0, SN_CHANNEL_EULER, 2, (float[3]){INFINITY}, NULL));
    assert_false(sn_clip_set_key(clip, 0, SN_CHANNEL_EULER, 2, NULL, NULL));
    assert_false(sn_clip_set_key(clip, SN_NONE, SN_CHANNEL_SCALE, 2, value, NULL));
    assert_false(sn_clip_set_key(clip, 1, SN_CHANNEL_MORPH, 2, value, NULL));
    assert_false(sn_clip_remove_key(clip, 0, SN_CHANNEL_EULER, 1));
    assert_false(sn_clip_add_event(clip, -1, "early", NULL));
    assert_near(sn_clip_duration(clip), 1, 0);
    assert_int_equal(sn_clip_find_track(clip, 0, SN_CHANNEL_ROTATION)->key_count, 1);

    sn_clip *fixed = sn_clip_derive(clip, NULL, NULL);
    assert_false(sn_clip_set_key(fixed, 0, SN_CHANNEL_EULER, 2, value, &error));
    assert_contains(error.message, "sn_clip_create_editable");
    sn_clip_destroy(fixed);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
}

static void note_event(void *user, const sn_event *event) { ((char *)user)[strlen(user)] = event->name[0]; }

static void test_events_and_duration(void **state) {
    (void)state;
    uint64_t seed = 3;
    sn_skeleton *skeleton = random_skeleton(&seed, NODES, 0, SN_SIMD_BEST);
    sn_clip *clip = sn_clip_create_editable(skeleton, NULL, NULL);
    assert_true(sn_clip_add_event(clip, 3, "c", NULL) && sn_clip_add_event(clip, 1, "a", NULL) &&
                sn_clip_add_event(clip, 2, "b", NULL));
    assert_false(sn_clip_set_duration(clip, 2.5, NULL));
    assert_true(sn_clip_remove_event(clip, 2));
    assert_near(sn_clip_duration(clip), 2, 0);
    assert_true(sn_clip_set_duration(clip, 2.5, NULL));
    assert_true(sn_clip_set_key(clip, 0, SN_CHANNEL_SCALE, 9, (float[3]){1, 1, 1}, NULL));
    assert_near(sn_clip_duration(clip), 2.5, 0);
    char heard[8] = "";
    sn_clip_events(clip, sn_clip_loop(clip), (sn_span){0, 4, true}, note_event, heard);
    assert_string_equal(heard, "aba");
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
}

static bool edit(const sn_allocator *allocator, void *user, sn_error *error) {
    (void)user;
    sn_node node = {"a", SN_NONE, sn_transform_identity(), SN_NONE};
    sn_skeleton *skeleton =
        sn_skeleton_create(&(sn_skeleton_desc){.nodes = &node, .node_count = 1, .allocator = *allocator}, error);
    const float values[6] = {1, 2, 3, 4, 5, 6};
    sn_track track = {.channel = SN_CHANNEL_SCALE, .key_count = 2, .rate = 30, .values = values};
    sn_clip_desc desc = {.tracks = &track, .track_count = 1, .events = &(sn_event){0, "go"}, .event_count = 1};
    sn_clip *clip = skeleton ? sn_clip_create_editable(skeleton, &desc, error) : NULL;
    bool ok = clip != NULL;
    for (int i = 0; ok && i < 9; i++) ok = sn_clip_set_key(clip, 0, SN_CHANNEL_POSITION, 9 - i, values, error);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
    return ok;
}

static void test_every_allocation_may_fail(void **state) {
    (void)state;
    fail_every_allocation(edit, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_edits_play_at_once),
        cmocka_unit_test(test_wrong_edits_change_nothing),
        cmocka_unit_test(test_events_and_duration),
        cmocka_unit_test(test_every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
