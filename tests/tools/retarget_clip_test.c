#include "support/support.h"

#include "sinew/tools.h"

enum { HIPS, HEAD, LEFT_HAND = 7, RIGHT_HAND = 13, NODES };

static void make_nodes(sn_node nodes[NODES], float shin) {
    static const char *const names[NODES] = {"hips",   "head",      "thigh.L",   "shin.L",  "foot.L",
                                             "arm.L",  "forearm.L", "hand.L",    "thigh.R", "shin.R",
                                             "foot.R", "arm.R",     "forearm.R", "hand.R"};
    const sn_vec3 offsets[] = {{0, 0.55F + shin, 0}, {0, 0.6F, 0},    {0.1F, 0, 0}, {0, -0.45F, 0},
                               {0, -shin, 0},        {0.2F, 0.5F, 0}, {0.3F, 0, 0}, {0.25F, 0, 0}};
    for (int32_t i = 0; i < NODES; i++) {
        sn_vec3 offset = i > LEFT_HAND ? vec3_mul(offsets[i - 6], VEC3(-1, 1, 1)) : offsets[i];
        nodes[i] = (sn_node){names[i], i % 3 == 2 ? HIPS : i - 1, {offset, quat_identity(), {1, 1, 1}}, SN_NONE};
    }
}

static sn_scene *make_scene(const sn_allocator *allocator, sn_error *error) {
    sn_node nodes[NODES];
    make_nodes(nodes, 0.25F);
    sn_scene *scene = sn_scene_create(allocator, error);
    for (int i = 0; scene && i < NODES + 2; i++) {
        sn_node *node = i < NODES ? sn_scene_add_node(scene, error) : NULL;
        sn_morph *morph = i < NODES ? NULL : sn_scene_add_morph(scene, error);
        if (node) *node = nodes[i];
        if (morph) *morph = (sn_morph){i == NODES ? "blinkLeft" : "blinkRight", HEAD, 0};
        if (node || morph) continue;
        sn_scene_destroy(scene);
        scene = NULL;
    }
    return scene;
}

static const sn_track wave = {.target = LEFT_HAND - 2,
                              .channel = SN_CHANNEL_EULER,
                              .key_count = 2,
                              .rate = 1,
                              .values = (const float[]){0, 0, 0, 0.3F, 0.2F, 1}};

static sn_clip *make_take(double duration) {
    sn_node nodes[NODES];
    make_nodes(nodes, 0.45F);
    sn_skeleton *skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = NODES}, NULL);
    sn_clip_desc desc = {"wave", duration, SN_LOOP_ONCE, false, &wave, 1, &(sn_event){0.5, "hello"}, 1};
    return sn_clip_create(skeleton, &desc, NULL);
}

static void destroy_take(sn_clip *take) {
    sn_skeleton *skeleton = (sn_skeleton *)sn_clip_skeleton(take);
    sn_clip_destroy(take);
    sn_skeleton_destroy(skeleton);
}

static void a_retargeted_clip_outlives_its_source(void **unused) {
    (void)unused;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_clip *take = make_take(1);
    sn_clip_desc clip;
    assert_true(sn_scene_retarget_clip(scene, take, NULL, &clip, NULL));
    destroy_take(take);
    assert_string_equal(clip.name, "wave");
    assert_string_equal(clip.events[0].name, "hello");
    assert_int_equal(clip.loop, SN_LOOP_ONCE);
    assert_int_equal(scene->retargets[0].pair_count, NODES);
    assert_int_equal(clip.track_count, NODES + 1);
    for (uint32_t i = 0; i < clip.track_count; i++)
        assert_int_equal(clip.tracks[i].key_count, clip.tracks[i].target == wave.target ? 61 : 1);
    sn_scene_destroy(scene);
}

static void a_clip_retargeted_as_it_plays_is_like_any_other(void **unused) {
    (void)unused;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_skeleton *skeleton = sn_scene_skeleton(scene, NULL);
    sn_clip *take = make_take(1);
    sn_clip_desc keys;
    assert_true(sn_scene_retarget_clip(scene, take, NULL, &keys, NULL));
    sn_clip *converted = sn_clip_create(skeleton, &keys, NULL);
    sn_clip *live = sn_clip_retarget(take, skeleton, NULL, NULL);
    assert_int_equal(sn_clip_loop(live), SN_LOOP_ONCE);
    sn_timeline_track track = {.strips = &(sn_strip){.source = live, .start = 1}, .strip_count = 1};
    sn_timeline *timeline =
        sn_timeline_create(skeleton, &(sn_timeline_desc){.tracks = &track, .track_count = 1}, NULL, 0, NULL);
    sn_pose *got = sn_pose_create(skeleton, NULL);
    sn_pose *wanted = sn_pose_create(skeleton, NULL);
    sn_clip_sample(sn_timeline_clip(timeline), 1.5, got);
    sn_clip_sample(converted, 0.5, wanted);
    assert_true(quat_angle(sn_pose_rotation(got, wave.target), quat_identity()) > 0.4F);
    for (int32_t node = 0; node < NODES; node++) {
        assert_same_rotation(sn_pose_rotation(got, node), sn_pose_rotation(wanted, node), 2e-3);
        assert_vec3_near(sn_pose_position(got, node), sn_pose_position(wanted, node), 1e-3);
    }
    assert_true(sn_scene_retarget_clip(scene, sn_timeline_clip(timeline), NULL, &keys, NULL));
    assert_int_equal(keys.event_count, 1);
    assert_near(keys.events[0].time, 1.5, 1e-9);
    sn_pose_destroy(wanted);
    sn_pose_destroy(got);
    sn_timeline_destroy(timeline);
    sn_clip_destroy(live);
    sn_clip_destroy(converted);
    destroy_take(take);
    sn_skeleton_destroy(skeleton);
    sn_scene_destroy(scene);
}

static void a_scene_takes_the_only_moving_clip_of_another(void **unused) {
    (void)unused;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_scene *from = make_scene(NULL, NULL);
    sn_track still = wave;
    still.values = (const float[]){0, 0, 1, 0, 0, 1};
    assert_true(sn_scene_put_clip(from, &(sn_clip_desc){"Take 001", .tracks = &still, .track_count = 1}, NULL));
    assert_true(sn_scene_put_clip(from, &(sn_clip_desc){"mixamo.com", 2, .tracks = &wave, .track_count = 1}, NULL));
    assert_true(sn_scene_retarget_from(scene, "wave", from, NULL, NULL, NULL));
    sn_scene_destroy(from);
    assert_string_equal(scene->clips[0].name, "wave");
    assert_near(scene->clips[0].duration, 2, 0);
    sn_scene_destroy(scene);
}

static void a_track_with_no_keys_is_passed_over(void **unused) {
    (void)unused;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_clip *take = make_take(1);
    const sn_track tracks[] = {wave, {.target = HEAD, .channel = SN_CHANNEL_ROTATION, .times = (const float[]){0}}};
    sn_clip *gapped = sn_clip_create(sn_clip_skeleton(take), &(sn_clip_desc){.tracks = tracks, .track_count = 2}, NULL);
    sn_clip_desc clip;
    assert_true(sn_scene_retarget_clip(scene, gapped, NULL, &clip, NULL));
    for (uint32_t i = 0; i < clip.track_count; i++)
        assert_int_equal(clip.tracks[i].key_count, clip.tracks[i].target == wave.target ? 61 : 1);
    sn_clip_destroy(gapped);
    destroy_take(take);
    sn_scene_destroy(scene);
}

static void an_endless_clip_is_refused(void **unused) {
    (void)unused;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_clip *take = make_take(1e6);
    sn_error error;
    assert_false(sn_scene_retarget_clip(scene, take, NULL, &(sn_clip_desc){0}, &error));
    assert_int_equal(error.status, SN_ERROR_LIMIT);
    destroy_take(take);
    sn_scene_destroy(scene);
}

static void morphs_and_differences_mirror(void **unused) {
    (void)unused;
    sn_scene *scene = make_scene(NULL, NULL);
    scene->model.nodes[RIGHT_HAND].rest.rotation = quat_from_axis_angle(VEC3(0, 0, 1), (float)SN_PI / 2);
    sn_track tracks[] = {
        {0, SN_CHANNEL_MORPH, .key_count = 1, .rate = 1, .values = (const float[]){1}},
        {LEFT_HAND, SN_CHANNEL_ROTATION, .key_count = 1, .rate = 1, .values = (const float[]){0.6F, 0, 0, 0.8F}},
        {LEFT_HAND, SN_CHANNEL_SCALE, .key_count = 1, .rate = 1, .values = (const float[]){2, 1, 1}}};
    sn_clip_desc clip = {.additive = true, .tracks = tracks, .track_count = 3};
    assert_true(sn_scene_mirror_clip(scene, &clip, NULL));
    assert_int_equal(clip.track_count, 3);
    assert_int_equal(clip.tracks[0].target, 1);
    assert_int_equal(clip.tracks[1].target, RIGHT_HAND);
    assert_same_rotation(quat_load(clip.tracks[1].values), ((sn_quat){0, -0.6F, 0, 0.8F}), 1e-5);
    assert_vec3_near(vec3_load(clip.tracks[2].values), VEC3(1, 2, 1), 1e-6);
    sn_scene_destroy(scene);
}

static bool retarget_and_mirror(const sn_allocator *allocator, void *take, sn_error *error) {
    sn_scene *scene = make_scene(allocator, error);
    sn_clip_desc clip;
    sn_clip_desc keyed = {.tracks = &wave, .track_count = 1};
    bool done =
        scene && sn_scene_retarget_clip(scene, take, NULL, &clip, error) && sn_scene_mirror_clip(scene, &keyed, error);
    sn_skeleton *skeleton = done ? sn_scene_skeleton(scene, error) : NULL;
    sn_clip *live = sn_clip_retarget(take, skeleton, NULL, error);
    done = live != NULL;
    sn_clip_destroy(live);
    sn_skeleton_destroy(skeleton);
    sn_scene_destroy(scene);
    return done;
}

static void every_allocation_may_fail(void **unused) {
    (void)unused;
    sn_clip *take = make_take(1);
    fail_every_allocation(retarget_and_mirror, take);
    destroy_take(take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_retargeted_clip_outlives_its_source),
        cmocka_unit_test(a_clip_retargeted_as_it_plays_is_like_any_other),
        cmocka_unit_test(a_scene_takes_the_only_moving_clip_of_another),
        cmocka_unit_test(a_track_with_no_keys_is_passed_over),
        cmocka_unit_test(an_endless_clip_is_refused),
        cmocka_unit_test(morphs_and_differences_mirror),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
