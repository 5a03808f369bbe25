/* Timelines on their way through scenes and packs. */
#include "support/support.h"

#include "pack/pack.h"
#include "sinew/tools.h"

static const sn_strip every_field = {.clip = "rise",
                                     .start = 3,
                                     .from = 0.25,
                                     .to = 0.75,
                                     .speed = 2,
                                     .repeat = 3.5,
                                     .reverse = true,
                                     .blend_in = 0.125,
                                     .blend_out = 0.0625,
                                     .transition = true,
                                     .curve = SN_CURVE_SMOOTH,
                                     .influence = 0.5F,
                                     .add = true,
                                     .release = true,
                                     .pin = "hips",
                                     .match = SN_MATCH_HEADING};

static sn_scene *make_scene(const sn_allocator *allocator, sn_error *error) {
    static const float places[] = {0, 0, 0, 1, 2, 3};
    static const sn_track track = {.key_count = 2, .rate = 1, .values = places};
    static const sn_event event = {0.5, "half"};
    static const sn_mask_entry mask = {"hips", 0.5F};
    static const sn_strip nested = {.clip = "inner", .repeat = 2, .pin = SN_PIN_AUTO};
    static sn_strip strips[3] = {{.clip = "rise"}, {.clip = "rise", .after = true, .overlap = 0.5, .mute = true}};
    static const sn_timeline_track tracks[] = {{"body", strips, 3, &mask, 1, .solo = true},
                                               {.strips = &nested, .strip_count = 1}};
    strips[2] = every_field;

    sn_scene *scene = sn_scene_create(allocator, error);
    bool ok = scene && sn_scene_add_node(scene, error) && sn_scene_add_node(scene, error) &&
              sn_scene_add_clip(scene, error) && sn_scene_add_timeline(scene, error) &&
              sn_scene_add_timeline(scene, error);
    if (!ok) {
        sn_scene_destroy(scene);
        return NULL;
    }
    scene->model.nodes[0].name = "hips";
    scene->model.nodes[1] = (sn_node){"foot", 0, {{0, -1, 0}, {0, 0, 0, 1}, {1, 1, 1}}, SN_NONE};
    scene->clips[0] = (sn_clip_desc){"rise", .tracks = &track, .track_count = 1, .events = &event, .event_count = 1};
    scene->timelines[0] = (sn_timeline_desc){"inner", &tracks[0], 1, SN_LOOP_ONCE};
    scene->timelines[1] = (sn_timeline_desc){"outer", &tracks[1], 1, SN_LOOP_REPEAT};
    return scene;
}

static void a_pack_keeps_every_field(void **state) {
    (void)state;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_pack *pack = sn_build_and_open(scene, NULL, NULL, NULL);
    const sn_timeline *inner = sn_pack_find_timeline(pack, "inner", NULL);
    assert_ptr_equal(sn_pack_find_clip(pack, "inner", NULL), sn_timeline_clip(inner));
    assert_int_equal(sn_clip_loop(sn_timeline_clip(inner)), SN_LOOP_ONCE);
    assert_string_equal(sn_timeline_track_name(inner, 0), "body");
    sn_strip second = sn_timeline_strip(inner, 0, 1).strip;
    assert_true(second.after && second.mute && second.start == 0.5);

    sn_strip got = sn_timeline_strip(inner, 0, 2).strip;
#define SAME(field) (got.field == every_field.field)
    assert_true(SAME(start) && SAME(from) && SAME(to) && SAME(speed) && SAME(repeat) && SAME(reverse));
    assert_true(SAME(blend_in) && SAME(blend_out) && SAME(transition) && SAME(curve) && SAME(influence));
    assert_true(SAME(add) && SAME(release) && SAME(match) && SAME(after) && SAME(mute));
    assert_string_equal(got.pin, "hips");
    sn_pack_close(pack);
    sn_scene_destroy(scene);
}

static void what_a_host_makes_can_name_the_packs_timelines(void **state) {
    (void)state;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_pack *pack = sn_build_and_open(scene, NULL, NULL, NULL);
    sn_timeline_track track = {.strips = &(sn_strip){"inner", .start = 1}, .strip_count = 1};
    sn_timeline *timeline =
        sn_pack_create_timeline(pack, &(sn_timeline_desc){.tracks = &track, .track_count = 1}, NULL);
    assert_near(sn_clip_duration(sn_timeline_clip(timeline)),
                1 + sn_clip_duration(sn_pack_find_clip(pack, "inner", NULL)), 1e-9);
    sn_graph_desc desc = {.nodes = &(sn_graph_node){.clip = "inner"}, .node_count = 1};
    sn_graph *graph = sn_pack_create_graph(pack, &desc, NULL);
    assert_ptr_equal(sn_graph_skeleton(graph), sn_pack_skeleton(pack));
    sn_error error;
    assert_null(sn_clip_derive(
        sn_clip_bind(sn_pack_find_clip(pack, "rose", &error), sn_pack_skeleton(pack), NULL, &error), NULL, &error));
    assert_contains(error.message, "did you mean 'rise'");
    sn_graph_destroy(graph);
    sn_timeline_destroy(timeline);
    sn_pack_close(pack);
    sn_scene_destroy(scene);
}

static void building_refuses_what_could_not_be_opened(void **state) {
    (void)state;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_error error;
    sn_bytes bytes;
    scene->clips[0].name = "rose";
    assert_false(sn_build(scene, NULL, &bytes, &error));
    assert_contains(error.message, "did you mean 'rose'");

    enum { MANY = 12000 };
    scene->clips[0].name = "rise";
    sn_strip *strips = sn_scene_alloc(scene, MANY, sizeof *strips, NULL);
    for (int i = 0; i < MANY; i++) sn_scene_add_node(scene, NULL);
    sn_timeline_track track = {.strips = strips, .strip_count = MANY};
    scene->timelines[1].tracks = &track;
    assert_false(sn_build(scene, &(sn_build_desc){.exact = true}, &bytes, &error));
    assert_int_equal(error.status, SN_ERROR_LIMIT);
    sn_scene_destroy(scene);
}

static void count_event(void *count, const sn_event *event) { *(size_t *)count += event->name != NULL; }

static void play_all(const sn_pack *pack, size_t *events) {
    sn_pose *pose = sn_pose_create(sn_pack_skeleton(pack), NULL);
    for (uint32_t i = 0; i < sn_pack_timeline_count(pack); i++) {
        const sn_clip *clip = sn_timeline_clip(sn_pack_timeline(pack, i));
        assert_true(isfinite(sn_clip_duration(clip)));
        for (int step = 0; step <= 16; step++) sn_clip_sample(clip, sn_clip_duration(clip) * step / 16, pose);
        sn_clip_events(clip, SN_LOOP_ONCE, (sn_span){0, 4, true}, count_event, events);
    }
    sn_pose_destroy(pose);
}

static void a_damaged_pack_is_refused_or_plays(void **state) {
    (void)state;
    sn_scene *scene = make_scene(NULL, NULL);
    sn_bytes bytes;
    assert_true(sn_build(scene, &(sn_build_desc){.exact = true}, &bytes, NULL));
    size_t events = 0;
    size_t refused = 0;
    for (size_t bit = 8 * sizeof(sn_pack_header); bit < 8 * bytes.size; bit++) {
        bytes.data[bit / 8] ^= 1U << bit % 8;
        sn_pack_seal(bytes.data);
        sn_pack *pack = sn_pack_open(bytes.data, bytes.size, NULL, NULL);
        if (pack) play_all(pack, &events);
        refused += !pack;
        sn_pack_close(pack);
        bytes.data[bit / 8] ^= 1U << bit % 8;
    }
    assert_true(refused > 0 && events > 0);
    sn_bytes_free(&bytes);
    sn_scene_destroy(scene);
}

static bool review_pack_and_bake(const sn_allocator *allocator, void *user, sn_error *error) {
    (void)user;
    sn_scene *scene = make_scene(allocator, error);
    sn_pack *pack =
        scene && sn_scene_review_timelines(scene, error)
            ? sn_build_and_open(scene, &(sn_build_desc){.exact = true}, &(sn_pack_desc){.allocator = *allocator}, error)
            : NULL;
    const sn_clip_desc *baked = pack ? sn_scene_bake_timeline(scene, sn_pack_timeline(pack, 0), error) : NULL;
    if (baked) assert_int_equal(baked->event_count, 1 + 4);
    sn_pack_close(pack);
    sn_scene_destroy(scene);
    return baked != NULL;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    fail_every_allocation(review_pack_and_bake, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pack_keeps_every_field),
        cmocka_unit_test(what_a_host_makes_can_name_the_packs_timelines),
        cmocka_unit_test(building_refuses_what_could_not_be_opened),
        cmocka_unit_test(a_damaged_pack_is_refused_or_plays),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
