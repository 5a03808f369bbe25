#include "support/support.h"

#include "pack/pack.h"
#include "sinew/tools.h"

#include <stdlib.h>

static sn_scene *load_sample(void) {
    sn_error error;
    sn_scene *scene = sn_import(TEST_DATA "/graphs/recipe.json", NULL, &error);
    if (!scene) fail_msg("%s", error.message);
    return scene;
}

static void root_motion_goes_on_from_where_the_host_puts_the_character(void **state) {
    (void)state;
    sn_scene *scene = load_sample();
    sn_pack *pack = sn_build_and_open(scene, &(sn_build_desc){.exact = true}, NULL, NULL);
    sn_scene_destroy(scene);
    sn_character *character = sn_character_create(pack, NULL);
    sn_animator *animator = sn_animator_create(sn_pack_find_graph(pack, "look", NULL), NULL);
    int32_t hips = sn_skeleton_find_node(sn_pack_skeleton(pack), "hips", NULL);
    sn_character_animate(character, animator, 0.5);
    sn_mat4 east = mat4_from_columns(VEC3(0, 0, -1), VEC3(0, 1, 0), VEC3(1, 0, 0), VEC3(10, 0, 0));
    sn_character_set_transform(character, &east);
    sn_character_animate(character, animator, 1);
    sn_character_animate(character, animator, 1);
    assert_vec3_near(mat4_column(&sn_character_matrices(character)[hips], 3), VEC3(12, 1, 0), 1e-5);
    sn_animator_destroy(animator);
    sn_character_destroy(character);
    sn_pack_close(pack);
}

static void report_slope(void *user, uint32_t leg, sn_vec3 ankle, sn_ground *ground) {
    (void)user, (void)leg;
    ground->height = ankle.x / 2;
}

static void feet_stand_on_the_ground_that_the_host_reports(void **state) {
    (void)state;
    sn_scene *scene = load_sample();
    sn_pack *pack = sn_build_and_open(scene, &(sn_build_desc){.exact = true}, NULL, NULL);
    sn_character *character = sn_character_create(pack, NULL);
    sn_animator *animator = sn_animator_create(sn_pack_find_graph(pack, "climb", NULL), NULL);
    sn_animator_on_ground(animator, report_slope, NULL);
    sn_mat4 uphill = mat4_from_columns(VEC3(1, 0, 0), VEC3(0, 1, 0), VEC3(0, 0, 1), VEC3(10, 4.9F, 0));
    sn_character_set_transform(character, &uphill);
    sn_character_animate(character, animator, 0);
    int32_t ankle = sn_skeleton_find_node(sn_pack_skeleton(pack), "ankle", NULL);
    assert_vec3_near(mat4_column(&sn_character_matrices(character)[ankle], 3), VEC3(10, 5.1F, 0), 1e-3);
    sn_animator_destroy(animator);
    sn_character_destroy(character);
    sn_pack_close(pack);
    sn_scene_destroy(scene);
}

static void a_scene_with_a_wrong_graph_is_not_built(void **state) {
    (void)state;
    sn_scene *scene = load_sample();
    *sn_scene_add_graph(scene, NULL) =
        (sn_graph_desc){.name = "late", .nodes = &(sn_graph_node){.clip = "wlak"}, .node_count = 1};
    sn_error error;
    assert_null(sn_build_and_open(scene, &(sn_build_desc){.exact = true}, NULL, &error));
    assert_contains(error.message, "graph 'late': root: no clip named 'wlak'");
    sn_scene_destroy(scene);
}

static void play_every_graph(const sn_pack *pack, uint64_t *seed) {
    sn_character *character = sn_character_create(pack, NULL);
    for (uint32_t g = 0; g < sn_pack_graph_count(pack); g++) {
        sn_animator *animator = sn_animator_create(sn_pack_graphs(pack)[g], NULL);
        for (int frame = 0; frame < 6; frame++) {
            sn_animator_set_at(animator, (int32_t)random_below(seed, 4), random_below(seed, 3));
            sn_character_animate(character, animator, 0.1);
        }
        sn_animator_destroy(animator);
    }
    sn_character_destroy(character);
}

static void damaged_graphs_are_refused_or_safe_to_play(void **state) {
    (void)state;
    enum { TRIALS = 1500 };
    sn_scene *scene = load_sample();
    sn_bytes sound;
    assert_true(sn_build(scene, &(sn_build_desc){.exact = true}, &sound, NULL));
    size_t graphs_at = 0;
    while (memcmp(sound.data + graphs_at, "hero", 4) != 0) graphs_at++;
    uint8_t *bytes = malloc(sound.size);
    uint64_t seed = 1;
    int opened = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        memcpy(bytes, sound.data, sound.size);
        bytes[graphs_at + random_below(&seed, (uint32_t)(sound.size - graphs_at))] =
            (uint8_t)random_below(&seed, trial % 2 ? 16 : 256);
        sn_pack_seal(bytes);
        sn_pack *pack = sn_pack_open(bytes, sound.size, NULL, NULL);
        if (pack) play_every_graph(pack, &seed);
        opened += pack != NULL;
        sn_pack_close(pack);
    }
    assert_in_range(opened, 1, TRIALS - 1);
    free(bytes);
    sn_bytes_free(&sound);
    sn_scene_destroy(scene);
}

static void small_graphs_cannot_take_memory_without_end(void **state) {
    (void)state;
    enum { LEVELS = 12, GRAPHS = 100 };
    sn_graph_input inputs[LEVELS][2] = {0};
    sn_graph_node nodes[LEVELS] = {{.type = SN_NODE_REST}};
    for (int32_t i = 1; i < LEVELS; i++) {
        inputs[i][0].node = inputs[i][1].node = i - 1;
        nodes[i] = (sn_graph_node){.type = SN_NODE_ADD, .inputs = inputs[i], .input_count = 2};
    }
    sn_scene *scene = sn_scene_create(NULL, NULL);
    sn_scene_add_node(scene, NULL);
    for (size_t i = 0; i < GRAPHS; i++)
        *sn_scene_add_graph(scene, NULL) =
            (sn_graph_desc){"doubling", .nodes = nodes, .node_count = LEVELS, .root = LEVELS - 1};
    sn_error error;
    sn_bytes bytes;
    assert_false(sn_build(scene, NULL, &bytes, &error));
    assert_contains(error.message, "graphs may take 64 MiB");
    sn_pack crafted = {.model = scene->model, .graphs = scene->graphs, .graph_count = GRAPHS};
    assert_true(sn_pack_write(&crafted, NULL, &bytes, NULL));
    assert_null(sn_pack_open_owned(bytes, NULL, &error));
    assert_int_equal(error.status, SN_ERROR_LIMIT);
    sn_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(root_motion_goes_on_from_where_the_host_puts_the_character),
        cmocka_unit_test(feet_stand_on_the_ground_that_the_host_reports),
        cmocka_unit_test(a_scene_with_a_wrong_graph_is_not_built),
        cmocka_unit_test(damaged_graphs_are_refused_or_safe_to_play),
        cmocka_unit_test(small_graphs_cannot_take_memory_without_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
