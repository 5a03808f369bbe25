/* Pins, joins and edits. */
#include "runtime/walker.h"

static sn_quat turn_from_rest(walker *rig, double time, int32_t node) {
    sn_mat4 matrix = walker_matrix(rig, time, node);
    sn_quat rest = sn_quat_from_mat4(&sn_skeleton_rest_matrices(rig->skeleton)[node]);
    return quat_mul(sn_quat_from_mat4(&matrix), quat_conjugate(rest));
}

static void each_match_carries_over_its_part(void **state) {
    walker *rig = *state;
    for (int match = SN_MATCH_FLOOR; match <= SN_MATCH_FULL; match++) {
        LAY(rig, {.clip = "turn"}, {"turn", .start = 2, .pin = "foot.l", .match = (sn_match)match});
        sn_vec3 left = walker_at(rig, 1, WALKER_FOOT_L);
        if (match == SN_MATCH_FLOOR || match == SN_MATCH_HEADING) left.y = 0;
        assert_vec3_near(walker_at(rig, 2, WALKER_FOOT_L), left, 1e-5);
        sn_quat turned = turn_from_rest(rig, 1, WALKER_FOOT_L);
        if (match == SN_MATCH_HEADING) turned = quat_from_axis_angle(VEC3(0, 1, 0), (float)SN_PI / 2);
        if (match == SN_MATCH_FLOOR || match == SN_MATCH_POSITION) turned = quat_identity();
        assert_same_rotation(turn_from_rest(rig, 2, WALKER_FOOT_L), turned, 1e-5);
    }
}

static void repeats_add_up_as_strips_do(void **state) {
    walker *rig = *state;
    for (int match = SN_MATCH_FLOOR; match <= SN_MATCH_FULL; match++) {
        sn_strip tilt = {"turn", .after = true, .pin = "hips", .match = SN_MATCH_FULL};
        sn_strip one = {"turn", .after = true, .pin = "foot.l", .match = (sn_match)match};
        sn_strip unpinned = {"at4", .after = true};
        LAY(rig, tilt, tilt, one, one, one, one, one, one, unpinned);
        sn_vec3 wanted[] = {walker_at(rig, 7.5, WALKER_FOOT_R), walker_at(rig, 9, WALKER_FOOT_R)};
        one.repeat = 6;
        LAY(rig, tilt, tilt, one, unpinned);
        assert_vec3_near(walker_at(rig, 7.5, WALKER_FOOT_R), wanted[0], 1e-5);
        assert_vec3_near(walker_at(rig, 9, WALKER_FOOT_R), wanted[1], 1e-5);
    }
}

static void a_pinned_foot_stays_through_a_blend(void **state) {
    walker *rig = *state;
    LAY(rig, {.clip = "at4"}, {"kick", .start = 1, .pin = "foot.l", .match = SN_MATCH_POSITION});
    for (int step = 0; step <= 30; step++)
        assert_vec3_near(walker_at(rig, step * 0.1, WALKER_FOOT_L), VEC3(4.1F, 0, 0), 1e-5);
    LAY(rig, {.clip = "at4"}, {"kick", .start = 4, .transition = true, .pin = "foot.l"});
    assert_vec3_near(walker_at(rig, 2.5, WALKER_FOOT_L), VEC3(4.1F, 0.25F, 0), 1e-5);
}

/* The hips have turned just under half a turn and the foot just over, so their short ways round are opposite. */
static void a_blend_after_turning_about_does_not_spin(void **state) {
    walker *rig = *state;
    const sn_track tracks[] = {
        {WALKER_HIPS, SN_CHANNEL_EULER, .key_count = 1, .rate = 1, .values = (float[]){0, 3.1F, 0}},
        {WALKER_LEG_L, SN_CHANNEL_EULER, .key_count = 1, .rate = 1, .values = (float[]){0, 0.1F, 0}}};
    sn_clip *about =
        sn_clip_create(rig->skeleton, &(sn_clip_desc){.duration = 2, .tracks = tracks, .track_count = 2}, NULL);
    LAY(rig, {.source = about}, {"at4", .start = 1, .pin = "foot.l", .match = SN_MATCH_HEADING});
    for (int step = 0; step <= 10; step++)
        assert_same_rotation(turn_from_rest(rig, 1 + step * 0.1, WALKER_HIPS),
                             quat_from_axis_angle(VEC3(0, 1, 0), 3.15F), 0.051);
    walker_lay(rig, NULL, 0);
    sn_clip_destroy(about);
}

static void auto_finds_the_planted_foot(void **state) {
    walker *rig = *state;
    sn_timeline *timeline =
        LAY(rig, {.clip = "on_left"}, {"on_left", .after = true, .overlap = 0.2, .pin = SN_PIN_AUTO},
            {"on_right", .after = true}, {"on_right", .after = true, .pin = SN_PIN_AUTO});
    assert_int_equal(sn_timeline_strip(timeline, 0, 1).pinned, WALKER_FOOT_L);
    assert_int_equal(sn_timeline_strip(timeline, 0, 2).pinned, SN_NONE);
    assert_int_equal(sn_timeline_strip(timeline, 0, 3).pinned, WALKER_FOOT_R);
}

static void auto_tells_feet_from_controls_by_whole_words(void **state) {
    (void)state;
    const char *const names[][2] = {
        {"Viking_Foot_L", "footIK.l"}, {"TrollFootL", "heel_roll"}, {"frontpaw", "ik_foot"}};
    for (size_t i = 0; i < SN_COUNT_OF(names); i++) {
        sn_node nodes[] = {{"hips", SN_NONE, sn_transform_identity(), SN_NONE},
                           {names[i][1], 0, sn_transform_identity(), SN_NONE},
                           {names[i][0], 0, sn_transform_identity(), SN_NONE}};
        nodes[1].rest.position.y = -1;
        sn_skeleton *skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = 3}, NULL);
        sn_track track = {.key_count = 2, .rate = 1, .values = (const float[]){0, 1, 0, 0, 1, 1}};
        sn_clip *clip = sn_clip_create(skeleton, &(sn_clip_desc){.tracks = &track, .track_count = 1}, NULL);
        sn_timeline *timeline = sn_timeline_create(skeleton, NULL, NULL, 0, NULL);
        sn_strip_id id = sn_timeline_add(timeline, 0, &(sn_strip){.source = clip, .pin = SN_PIN_AUTO}, NULL);
        assert_int_equal(sn_timeline_find_strip(timeline, id).pinned, 2);
        sn_timeline_destroy(timeline);
        sn_clip_destroy(clip);
        sn_skeleton_destroy(skeleton);
    }
}

static void joins_are_measured(void **state) {
    walker *rig = *state;
    sn_timeline *timeline = LAY(rig, {.clip = "at4"}, {"at8", .after = true, .overlap = 1},
                                {"slide", .after = true, .overlap = 0.5, .pin = "foot.r"});
    sn_join joins[2];
    assert_true(sn_timeline_measure_joins(timeline, 0, joins, NULL));
    assert_near(joins[0].jump, 4, 1e-5);
    assert_near(joins[0].slide, 4, 1e-5);
    assert_true(joins[0].too_far);
    assert_int_equal(joins[1].node, WALKER_FOOT_R);
    assert_near(joins[1].jump, 0, 1e-5);
    assert_near(joins[1].travel, 0.5, 1e-5);
    assert_near(joins[1].slide, 0, 1e-5);
    assert_false(joins[1].too_far);

    double start;
    double mismatch;
    timeline = LAY(rig, {.clip = "turn"}, {"turn", .after = true, .from = 0.4, .pin = "hips"});
    assert_true(sn_timeline_best_start(timeline, 0, 1, &start, &mismatch, NULL));
    assert_near(start, 0.4, 0.002);
    assert_near(mismatch, 0, 0.002);
    assert_false(sn_timeline_best_start(timeline, 0, 2, &start, &mismatch, NULL));
}

static sn_dvec3 far_foot(walker *rig, double time) {
    sn_placement object = sn_timeline_sample(rig->timeline, time, rig->pose);
    sn_mat4 foot = sn_pose_node_matrix(rig->pose, WALKER_FOOT_L);
    sn_dvec3 turned = dquat_rotate(dquat_load(object.rotation), vec3_widen(mat4_column(&foot, 3)));
    return dvec3_add(dvec3_load(object.position), turned);
}

static void ten_thousand_pins_lose_no_precision(void **state) {
    walker *rig = *state;
    sn_timeline *timeline = walker_lay(rig, NULL, 0);
    for (int i = 0; i < 10000; i++) {
        sn_strip strip = {
            .source = rig->clips[i % 1000 == 999 ? WALKER_TURN : WALKER_SLIDE], .after = true, .pin = "foot.l"};
        strip.match = i == 1000 ? SN_MATCH_HEADING : SN_MATCH_POSITION;
        assert_int_not_equal(sn_timeline_add(timeline, 0, &strip, NULL), 0);
    }
    double join = sn_timeline_strip(timeline, 0, 9999).strip.start;
    assert_true(dvec3_length(far_foot(rig, join)) > 30000);
    assert_near(dvec3_distance(far_foot(rig, join - 1e-9), far_foot(rig, join)), 0, 1e-6);

    sn_placement object = sn_timeline_sample(timeline, join, rig->pose);
    sn_mat4 near = sn_placement_matrix(&object, object.position);
    assert_vec3_near(mat4_column(&near, 3), VEC3(0, 0, 0), 0);
}

static sn_strip random_strip(walker *rig, uint64_t *seed) {
    const char *pins[] = {NULL, "foot.l", "hips", SN_PIN_AUTO};
    return (sn_strip){.source = rig->clips[random_below(seed, WALKER_CLIPS)],
                      .start = random_between(seed, 0, 40),
                      .after = random_below(seed, 2),
                      .overlap = random_between(seed, -0.5F, 0.4F),
                      .from = random_between(seed, 0, 0.4F),
                      .speed = random_between(seed, 0.5F, 2),
                      .repeat = random_below(seed, 5) * 0.5,
                      .reverse = random_below(seed, 2),
                      .blend_in = random_below(seed, 2) * 0.2,
                      .transition = random_below(seed, 2),
                      .release = random_below(seed, 2),
                      .pin = pins[random_below(seed, 4)],
                      .match = (sn_match)random_below(seed, 4)};
}

static void edit_at_random(walker *rig, uint64_t *seed) {
    sn_timeline *timeline = rig->timeline;
    uint32_t count = sn_timeline_strip_count(timeline, 0);
    sn_strip strip = random_strip(rig, seed);
    sn_strip_id id = count ? sn_timeline_strip(timeline, 0, random_below(seed, count)).id : 0;
    uint32_t kind = count == 0 ? 0 : count > 12 ? 5 : random_below(seed, 6);
    if (kind == 0)
        assert_ptr_equal(sn_timeline_find_strip(timeline, sn_timeline_add(timeline, 0, &strip, NULL)).strip.source,
                         strip.source);
    if (kind == 1) assert_true(sn_timeline_insert(timeline, id, &strip, NULL));
    if (kind == 2) assert_true(sn_timeline_set(timeline, id, &strip, NULL));
    if (kind == 3) assert_true(sn_timeline_move(timeline, id, strip.start, NULL));
    if (kind == 3) assert_near(sn_timeline_find_strip(timeline, id).strip.start, strip.start, 0);
    if (kind == 4) assert_true(sn_timeline_trim(timeline, id, strip.from, 0.9, NULL));
    if (kind == 5) assert_true(sn_timeline_remove(timeline, id, NULL));
    if (kind == 5) assert_int_equal(sn_timeline_find_strip(timeline, id).id, 0);
}

static void an_edited_timeline_plays_as_a_fresh_one(void **state) {
    walker *rig = *state;
    walker fresh = *rig;
    fresh.timeline = NULL;
    uint64_t seed = 7;
    walker_lay(rig, NULL, 0);
    for (int edit = 0; edit < 1500; edit++) {
        edit_at_random(rig, &seed);
        sn_strip strips[16];
        sn_timeline_track track = {.strips = strips, .strip_count = sn_timeline_strip_count(rig->timeline, 0)};
        for (uint32_t i = 0; i < track.strip_count; i++) strips[i] = sn_timeline_strip(rig->timeline, 0, i).strip;
        double duration = sn_clip_duration(sn_timeline_clip(walker_lay(&fresh, &track, 1)));
        assert_near(sn_clip_duration(sn_timeline_clip(rig->timeline)), duration, 1e-9);
        for (int sample = 0; sample < 20; sample++) {
            double time = duration * random_between(&seed, 0, 1);
            assert_vec3_near(walker_at(rig, time, WALKER_FOOT_R), walker_at(&fresh, time, WALKER_FOOT_R), 1e-4);
        }
    }
    sn_timeline_destroy(fresh.timeline);
}

static void strips_after_a_moved_one_follow_it(void **state) {
    walker *rig = *state;
    sn_timeline *timeline = LAY(rig, {.clip = "slide"}, {"slide", .after = true, .pin = "hips"});
    sn_strip_id first = sn_timeline_strip(timeline, 0, 0).id;
    assert_true(sn_timeline_move(timeline, first, 10, NULL));
    assert_vec3_near(walker_at(rig, 15, WALKER_HIPS), VEC3(5, 1, 0), 1e-5);
    assert_true(sn_timeline_trim(timeline, first, 2, 3, NULL));
    assert_vec3_near(walker_at(rig, 15, WALKER_HIPS), VEC3(7, 1, 0), 1e-5);
    assert_false(sn_timeline_trim(timeline, first, 2, 9, NULL));
    assert_false(sn_timeline_remove(timeline, 99, NULL));
    assert_vec3_near(walker_at(rig, 15, WALKER_HIPS), VEC3(7, 1, 0), 1e-5);
}

static bool make_edit_and_measure(const sn_allocator *allocator, void *user, sn_error *error) {
    (void)user;
    walker *rig = walker_create(allocator, error);
    if (!rig) return false;
    sn_timeline_track track = {TRACK({.clip = "turn"}, {"turn", .after = true, .pin = SN_PIN_AUTO}),
                               .mask = (const sn_mask_entry[]){{"hips", 1}}, .mask_count = 1};
    rig->timeline = sn_timeline_create(rig->skeleton, &(sn_timeline_desc){"t", &track, .track_count = 1}, rig->clips,
                                       WALKER_CLIPS, error);
    sn_timeline *copy = rig->timeline ? sn_timeline_copy(rig->timeline, error) : NULL;
    bool ok = copy != NULL;
    for (int i = 0; ok && i < 6; i++)
        ok = sn_timeline_add(copy, 0, &(sn_strip){.source = rig->clips[i], .after = true}, error);
    sn_join joins[7];
    ok = ok && sn_timeline_measure_joins(copy, 0, joins, error);
    sn_timeline_destroy(copy);
    walker_destroy(rig);
    return ok;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    fail_every_allocation(make_edit_and_measure, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_match_carries_over_its_part),
        cmocka_unit_test(repeats_add_up_as_strips_do),
        cmocka_unit_test(a_pinned_foot_stays_through_a_blend),
        cmocka_unit_test(a_blend_after_turning_about_does_not_spin),
        cmocka_unit_test(auto_finds_the_planted_foot),
        cmocka_unit_test(auto_tells_feet_from_controls_by_whole_words),
        cmocka_unit_test(joins_are_measured),
        cmocka_unit_test(ten_thousand_pins_lose_no_precision),
        cmocka_unit_test(an_edited_timeline_plays_as_a_fresh_one),
        cmocka_unit_test(strips_after_a_moved_one_follow_it),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, walker_set_up, walker_tear_down);
}
