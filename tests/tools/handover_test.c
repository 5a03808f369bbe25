/* A character that passes between clips, timelines and animators. */
#include "support/support.h"

#include "sinew/tools.h"

typedef struct fixture {
    sn_pack *pack;
    sn_character *hero;
    sn_animator *walker, *still;
} fixture;

static int set_up(void **state) {
    static fixture made;
    sn_scene *scene = sn_import(TEST_DATA "/handover/recipe.json", NULL, NULL);
    made.pack = sn_build_and_open(scene, &(sn_build_desc){.exact = true}, NULL, NULL);
    sn_scene_destroy(scene);
    made.hero = sn_character_create(made.pack, NULL);
    made.walker = sn_animator_create(sn_pack_find_graph(made.pack, "walker", NULL), NULL);
    made.still = sn_animator_create(sn_pack_find_graph(made.pack, "still", NULL), NULL);
    *state = &made;
    return !made.hero || !made.walker || !made.still;
}

static int tear_down(void **state) {
    fixture *made = *state;
    sn_animator_destroy(made->still);
    sn_animator_destroy(made->walker);
    sn_character_destroy(made->hero);
    sn_pack_close(made->pack);
    return 0;
}

static sn_vec3 place_of(const fixture *made, const char *node) {
    int32_t index = sn_skeleton_find_node(sn_pack_skeleton(made->pack), node, NULL);
    return mat4_column(&sn_character_matrices(made->hero)[index], 3);
}

static void play_through(const fixture *made, const char *timeline) {
    assert_true(sn_character_play(made->hero, timeline, 0, NULL));
    sn_character_update(made->hero, 2.5);
    assert_true(sn_player_finished(sn_character_player(made->hero)));
}

static void a_graph_fades_in_where_a_timeline_ended(void **state) {
    fixture *made = *state;
    play_through(made, "corner");
    sn_character_fade_to_animator(made->hero, made->walker, 1);
    sn_character_animate(made->hero, made->walker, 0);
    assert_vec3_near(place_of(made, "hips"), VEC3(0, 0.8F, 2), 1e-5);
    assert_vec3_near(place_of(made, "hand"), VEC3(0.5F, 0.8F, 2), 1e-5);
    sn_character_animate(made->hero, made->walker, 0.5);
    assert_vec3_near(place_of(made, "hips"), VEC3(0.5F, 0.9F, 2), 1e-5);
    sn_character_animate(made->hero, made->walker, 1.5);
    assert_vec3_near(place_of(made, "hand"), VEC3(2.5F, 1, 2), 1e-5);
}

static void a_graph_takes_over_unasked_from_the_pins(void **state) {
    fixture *made = *state;
    play_through(made, "arrive");
    sn_character_animate(made->hero, made->still, 0.1);
    assert_vec3_near(place_of(made, "hand"), VEC3(0.5F, 1, 1), 1e-5);
}

static void a_clip_stays_where_the_pins_of_a_timeline_ended(void **state) {
    fixture *made = *state;
    play_through(made, "arrive");
    assert_true(sn_character_play(made->hero, "idle", 1, NULL));
    for (int step = 0; step < 3; step++) {
        sn_character_update(made->hero, 0.4);
        assert_vec3_near(place_of(made, "hand"), VEC3(0.5F, 1, 1), 1e-5);
    }
}

static void a_clip_fades_from_the_graph_and_not_from_the_clip_before_it(void **state) {
    fixture *made = *state;
    play_through(made, "corner");
    sn_character_animate(made->hero, made->walker, 3);
    assert_true(sn_character_play(made->hero, "kneel", 1, NULL));
    sn_character_update(made->hero, 0.5);
    assert_vec3_near(place_of(made, "hips"), VEC3(3, 0.75F, 2), 1e-5);
    sn_character_update(made->hero, 1);
    assert_vec3_near(place_of(made, "hand"), VEC3(3.5F, 0.5F, 2), 1e-5);
}

static void one_animator_goes_on_from_another(void **state) {
    fixture *made = *state;
    sn_character_animate(made->hero, made->walker, 3);
    sn_character_fade_to_animator(made->hero, made->still, 0.2);
    sn_character_animate(made->hero, made->still, 1);
    assert_vec3_near(place_of(made, "hips"), VEC3(0, 1, 3), 1e-5);
}

static void the_hosts_place_wins(void **state) {
    fixture *made = *state;
    play_through(made, "corner");
    sn_character_set_transform(made->hero, NULL);
    sn_character_animate(made->hero, made->walker, 1);
    assert_vec3_near(place_of(made, "hips"), VEC3(0, 1, 1), 1e-5);
    assert_true(sn_character_play(made->hero, "kneel", 0, NULL));
    sn_character_set_transform(made->hero, NULL);
    sn_character_update(made->hero, 0);
    assert_vec3_near(place_of(made, "hips"), VEC3(5, 0.5F, 5), 1e-5);
}

static void steering_adds_to_root_motion(void **state) {
    fixture *made = *state;
    sn_character_animate(made->hero, made->walker, 1);
    sn_character_move(made->hero, (sn_motion){{0, 0, 1}, (float)SN_PI / 2});
    sn_character_move(made->hero, (sn_motion){.heading = NAN});
    sn_character_animate(made->hero, made->walker, 3);
    assert_vec3_near(place_of(made, "hips"), VEC3(3, 1, 2), 1e-5);
}

static void failed_searches_keep_their_messages(void **state) {
    fixture *made = *state;
    sn_error error;
    assert_false(sn_character_play(made->hero, "walker", 0, &error));
    assert_false(sn_character_play(NULL, "walk", 0, &error));
    assert_contains(error.message, "'walker' is a graph, not a clip");
    assert_null(sn_timeline_copy(sn_pack_find_timeline(made->pack, "croner", &error), &error));
    assert_contains(error.message, "did you mean 'corner'");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_graph_fades_in_where_a_timeline_ended),
        TEST(a_graph_takes_over_unasked_from_the_pins),
        TEST(a_clip_stays_where_the_pins_of_a_timeline_ended),
        TEST(a_clip_fades_from_the_graph_and_not_from_the_clip_before_it),
        TEST(one_animator_goes_on_from_another),
        TEST(the_hosts_place_wins),
        TEST(steering_adds_to_root_motion),
        TEST(failed_searches_keep_their_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
