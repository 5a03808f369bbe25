#include "support/support.h"

typedef struct fixture {
    sn_skeleton *skeleton;
    sn_clip *ramp, *high, *low; /* x runs from 0 to 2 in 2 s, stays at 10, and stays at -10 */
    sn_pose *pose;
    sn_player *player;
    char heard[64];
} fixture;

static void hear(void *user, const sn_event *event) {
    char *heard = ((fixture *)user)->heard;
    size_t length = strlen(heard);
    if (length < 63) memcpy(heard + length, event->name, 2);
}

static sn_clip *clip_from_to(const sn_skeleton *skeleton, float from, float to) {
    sn_track track = {.key_count = 2, .rate = 0.5, .values = (float[]){from, 0, 0, to, 0, 0}};
    const sn_event events[] = {{2, "e"}, {0.5, "m"}, {0, "s"}};
    return sn_clip_create(
        skeleton, &(sn_clip_desc){.tracks = &track, .track_count = 1, .events = events, .event_count = 3}, NULL);
}

/* Large enough that fades take their scratch from the pose. */
static int set_up(void **state) {
    static fixture f;
    uint64_t seed = 7;
    f = (fixture){.skeleton = random_skeleton(&seed, 400, 0, SN_SIMD_BEST)};
    f.ramp = clip_from_to(f.skeleton, 0, 2);
    f.high = clip_from_to(f.skeleton, 10, 10);
    f.low = clip_from_to(f.skeleton, -10, -10);
    f.pose = sn_pose_create(f.skeleton, NULL);
    f.player = sn_player_create(f.skeleton, NULL);
    sn_player_on_event(f.player, hear, &f);
    sn_player_play(f.player, f.ramp, 0);
    *state = &f;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    sn_player_destroy(f->player);
    sn_pose_destroy(f->pose);
    sn_clip_destroy(f->ramp);
    sn_clip_destroy(f->high);
    sn_clip_destroy(f->low);
    sn_skeleton_destroy(f->skeleton);
    return 0;
}

static float x_after(fixture *f, double seconds) {
    sn_player_advance(f->player, seconds);
    sn_player_sample(f->player, f->pose);
    return sn_pose_position(f->pose, 0).x;
}

static void a_loop_wraps_and_reports_each_pass(void **state) {
    fixture *f = *state;
    assert_near(x_after(f, 0.5), 0.5, 1e-6);
    assert_string_equal(f->heard, "sm");
    assert_near(x_after(f, 4.25), 0.75, 1e-6);
    assert_string_equal(f->heard, "smesmesm");
    sn_player_set_speed(f->player, -2);
    assert_near(x_after(f, 0.5), 1.75, 1e-6);
    assert_string_equal(f->heard, "smesmesmmse");
}

static void ping_pong_reports_its_turning_points_once(void **state) {
    fixture *f = *state;
    sn_player_set_loop(f->player, SN_LOOP_PING_PONG);
    for (int i = 0; i < 12; i++) x_after(f, 0.25);
    assert_near(x_after(f, 0.75), 0.25, 1e-6);
    assert_near(x_after(f, 1), 0.75, 1e-6);
    assert_string_equal(f->heard, "smemsm");
}

static void a_clip_that_plays_once_finishes(void **state) {
    fixture *f = *state;
    sn_player_set_loop(f->player, SN_LOOP_ONCE);
    sn_player_set_progress(f->player, 0.5);
    assert_near(sn_player_time(f->player), 1, 0);
    assert_false(sn_player_finished(f->player));
    assert_near(x_after(f, 5), 2, 0);
    assert_near(x_after(f, 5), 2, 0);
    assert_true(sn_player_finished(f->player));
    assert_near(sn_player_progress(f->player), 1, 0);
    assert_string_equal(f->heard, "e");
}

static void events_do_not_depend_on_the_steps(void **state) {
    fixture *f = *state;
    uint64_t seed = 8;
    for (int round = 0; round < 200; round++) {
        double direction = round % 4 < 2 ? 1 : -1;
        sn_loop loop = round % 2 ? SN_LOOP_REPEAT : SN_LOOP_PING_PONG;
        double time = 0;
        f->heard[0] = 0;
        for (int step = 0; step < 12; step++) {
            double next = time + direction * random_below(&seed, 12) * 0.25;
            sn_clip_events(f->ramp, loop, (sn_span){time, next, false}, hear, f);
            time = next;
        }
        fixture at_once = {0};
        sn_clip_events(f->ramp, loop, (sn_span){0, time, false}, hear, &at_once);
        assert_string_equal(f->heard, at_once.heard);
    }
}

static void an_interrupted_fade_does_not_jump(void **state) {
    fixture *f = *state;
    sn_player_play(f->player, f->high, 2);
    assert_near(x_after(f, 1), (1 + 10) / 2.0, 1e-6);
    sn_player_play(f->player, f->low, 1);
    assert_near(x_after(f, 0), 5.5, 1e-6);
    assert_near(x_after(f, 0.5), -2.25, 1e-6);
    sn_player_play(f->player, f->high, 1);
    assert_near(x_after(f, 0), -2.25, 1e-6);
    assert_near(x_after(f, 1), 10, 0);
}

static void times_that_are_not_numbers_change_nothing(void **state) {
    fixture *f = *state;
    x_after(f, 1);
    assert_near(x_after(f, NAN), 1, 0);
    assert_near(x_after(f, INFINITY), 1, 0);
    assert_near(x_after(f, 1e300), 1, 1);
    sn_player_play(f->player, f->high, NAN);
    sn_player_seek(f->player, NAN);
    assert_near(x_after(f, 0), 10, 0);
}

#define PLAYER_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAYER_TEST(a_loop_wraps_and_reports_each_pass), PLAYER_TEST(ping_pong_reports_its_turning_points_once),
        PLAYER_TEST(a_clip_that_plays_once_finishes),    PLAYER_TEST(events_do_not_depend_on_the_steps),
        PLAYER_TEST(an_interrupted_fade_does_not_jump),  PLAYER_TEST(times_that_are_not_numbers_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
