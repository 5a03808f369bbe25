#include "support/support.h"

#include "sinew/tools.h"

#include <stdio.h>

typedef struct packs {
    sn_bytes hero_bytes;
    sn_pack *hero, *kit, *sword;
} packs;

static sn_scene *import(const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/recipes/%s", TEST_DATA, name);
    sn_scene *scene = sn_import(path, NULL, NULL);
    assert_non_null(scene);
    return scene;
}

static sn_pack *open_source(const char *name, sn_bytes *bytes) {
    sn_scene *scene = import(name);
    sn_build_desc desc = {.exact = true};
    assert_true(!bytes || sn_build(scene, &desc, bytes, NULL));
    sn_pack *pack = sn_build_and_open(scene, &desc, NULL, NULL);
    sn_scene_destroy(scene);
    return pack;
}

static int open_packs(void **state) {
    static packs all;
    all.hero = open_source("hero.gltf", &all.hero_bytes);
    all.kit = open_source("kit.gltf", NULL);
    all.sword = open_source("sword.gltf", NULL);
    *state = &all;
    return !(all.hero && all.kit && all.sword);
}

static int close_packs(void **state) {
    packs *all = *state;
    sn_bytes_free(&all->hero_bytes);
    sn_pack_close(all->hero);
    sn_pack_close(all->kit);
    sn_pack_close(all->sword);
    return 0;
}

static const sn_part *part_named(const sn_character *character, const char *name) {
    uint32_t count;
    const sn_part *parts = sn_character_parts(character, &count);
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(parts[i].name, name) == 0) return &parts[i];
    return NULL;
}

static sn_vec3 first_vertex(sn_character *character, const char *name) {
    const sn_part *part = part_named(character, name);
    assert_non_null(part);
    uint32_t count;
    uint32_t index = (uint32_t)(part - sn_character_parts(character, &count));
    float positions[9];
    assert_true(sn_character_deform(character, index, &(sn_vertex_output){.positions = positions}, NULL));
    return vec3_load(positions);
}

static bool wear(sn_character *character, const sn_pack *pack, const char *mesh, sn_error *error) {
    return sn_character_attach(character, pack, &(sn_attach_desc){.meshes = &mesh, .mesh_count = 1}, error);
}

static void test_one_pose_drives_all_parts(void **state) {
    const packs *all = *state;
    sn_character *hero = sn_character_create(all->hero, NULL);
    assert_true(sn_character_play(hero, "walk", 0, NULL));
    sn_character_update(hero, 0.25);
    assert_true(wear(hero, all->kit, "cape", NULL) && wear(hero, all->kit, "beard", NULL));
    assert_true(sn_character_attach(hero, all->sword, &(sn_attach_desc){.node = "hand"}, NULL));
    assert_vec3_near(first_vertex(hero, "cape"), VEC3(1.5F, 0, 0), 1e-6);

    sn_character_update(hero, 0.25);
    sn_pose_set_morph(sn_character_pose(hero), 0, 0.5F);
    sn_character_attached_morphs(hero, part_named(hero, "beard"))[0] = 0.25F;
    assert_null(sn_character_attached_morphs(hero, part_named(hero, "face")));
    sn_character_refresh(hero);
    assert_vec3_near(first_vertex(hero, "cape"), VEC3(2, 0, 0), 1e-6);
    assert_vec3_near(first_vertex(hero, "sword"), VEC3(2.5F, 0, 0), 1e-6);
    assert_vec3_near(first_vertex(hero, "beard"), VEC3(1, 0, 1.25F), 1e-6);
    sn_character_destroy(hero);
}

static void test_vertices_bounds_and_morphs_need_no_setting_up(void **state) {
    const packs *all = *state;
    sn_character *hero = sn_character_create(all->hero, NULL);
    sn_box box;
    assert_true(sn_character_bounds(hero, &box, NULL));
    assert_vec3_near(box.max, VEC3(1, 2, 0), 1e-3);
    sn_mat4 place = mat4_identity();
    place.m[12] = 10;
    sn_character_set_transform(hero, &place);
    assert_true(wear(hero, all->kit, "beard", NULL) && sn_character_remove(hero, "hat", NULL));
    sn_character_update(hero, 0);
    assert_true(sn_character_set_morph(hero, sn_skeleton_morphs(sn_character_skeleton(hero))[0].name, 0.5F));
    assert_false(sn_character_set_morph(hero, "frown", 1));
    assert_vec3_near(first_vertex(hero, "beard"), VEC3(10, 0, 1), 1e-6);
    assert_true(sn_character_bounds(hero, &box, NULL));
    assert_vec3_near(box.max, VEC3(11, 1, 1), 1e-3);
    assert_near(sn_character_transform(hero).m[12], 10, 0);
    assert_false(sn_character_deform(hero, 9, &(sn_vertex_output){0}, NULL));
    sn_character_destroy(hero);
}

static void test_a_failure_passes_through_nested_calls(void **state) {
    (void)state;
    sn_error error;
    assert_null(sn_character_create(sn_pack_load("absent.sinew", NULL, &error), &error));
    assert_contains(error.message, "absent.sinew");
}

static void test_own_meshes_come_off_and_go_back_on(void **state) {
    const packs *all = *state;
    sn_character *hero = sn_character_create(all->hero, NULL);
    assert_true(sn_character_remove(hero, "hat", NULL) && sn_character_remove(hero, "body", NULL) &&
                sn_character_remove(hero, "face", NULL));
    assert_null(part_named(hero, "hat"));
    assert_true(sn_character_attach(hero, all->hero, NULL, NULL));
    assert_true(sn_character_play(hero, "walk", 0, NULL));
    sn_character_update(hero, 0.5);
    assert_vec3_near(first_vertex(hero, "hat"), VEC3(1, 1, 0), 1e-6);
    assert_vec3_near(first_vertex(hero, "body"), VEC3(1, 0, 0), 1e-6);
    assert_vec3_near(first_vertex(hero, "face"), VEC3(0, 0, 0), 1e-6);
    sn_character_destroy(hero);
}

static void test_a_failure_names_the_cause_and_changes_nothing(void **state) {
    const packs *all = *state;
    sn_character *hero = sn_character_create(all->hero, NULL);
    sn_error error;
    assert_false(sn_character_attach(hero, all->kit, NULL, &error));
    assert_int_equal(error.status, SN_ERROR_NAME);
    assert_contains(error.message, "'bell'");
    assert_contains(error.message, "'tail'");
    assert_null(part_named(hero, "cape"));
    assert_false(sn_character_attach(hero, all->sword, &(sn_attach_desc){.node = "hnad"}, &error));
    assert_contains(error.message, "did you mean 'hand'");
    assert_false(sn_character_remove(hero, "cat", &error));
    assert_contains(error.message, "did you mean 'hat'");
    sn_character_destroy(hero);
}

static bool change_clothes(const sn_allocator *allocator, void *user, sn_error *error) {
    const packs *all = user;
    sn_pack *pack =
        sn_pack_open(all->hero_bytes.data, all->hero_bytes.size, &(sn_pack_desc){.allocator = *allocator}, error);
    sn_character *hero = pack ? sn_character_create(pack, error) : NULL;
    bool ok = hero && wear(hero, all->kit, "beard", error);
    for (int i = 0; ok && i < 3; i++)
        ok = wear(hero, all->kit, "cape", error) && sn_character_remove(hero, "cape", error);
    sn_box box;
    ok = ok && sn_character_bounds(hero, &box, error) && sn_character_deform(hero, 0, &(sn_vertex_output){0}, error);
    if (hero) sn_character_refresh(hero);
    sn_character_destroy(hero);
    sn_pack_close(pack);
    return ok;
}

static bool read_recipe(const sn_allocator *allocator, void *user, sn_error *error) {
    (void)user;
    sn_scene *scene = sn_import(TEST_DATA "/recipes/recipe.json", &(sn_import_desc){.allocator = *allocator}, error);
    bool ok = scene != NULL;
    sn_scene_destroy(scene);
    return ok;
}

static void test_every_allocation_may_fail(void **state) {
    fail_every_allocation(change_clothes, *state);
    fail_every_allocation(read_recipe, NULL);
}

static void test_a_recipe_keeps_its_settings(void **state) {
    (void)state;
    sn_scene *scene = import("recipe.json");
    const sn_clip_desc *lean = &scene->clips[sn_scene_find_clip(scene, "lean", NULL)];
    assert_true(lean->additive);
    assert_int_equal(lean->event_count, 1);
    assert_string_equal(lean->events[0].name, "stop");
    assert_int_equal(scene->clips[sn_scene_find_clip(scene, "slide", NULL)].loop, SN_LOOP_PING_PONG);
    assert_int_equal(scene->input_count, 4);
    assert_int_equal(scene->model.geometry_count, scene->model.mesh_count);
    sn_scene_destroy(scene);
}

static void test_an_edited_clip_can_be_compressed(void **state) {
    (void)state;
    sn_scene *scene = import("hero.gltf");
    sn_skeleton *skeleton = sn_scene_skeleton(scene, NULL);
    sn_clip *clip = sn_clip_create_editable(skeleton, &(sn_clip_desc){.name = "spin"}, NULL);
    assert_true(sn_clip_set_track(clip, &(sn_track){.target = 1, .channel = SN_CHANNEL_SCALE}, NULL));
    for (int i = 0; i < 2; i++)
        assert_true(sn_clip_set_key(clip, 0, SN_CHANNEL_EULER, i, (float[3]){0, 0, (float)(4 * SN_PI * i)}, NULL));
    assert_non_null(sn_scene_bake_clip(scene, clip, 0, NULL));
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);

    sn_pack *pack = sn_build_and_open(scene, NULL, NULL, NULL);
    assert_non_null(pack);
    sn_character *hero = sn_character_create(pack, NULL);
    assert_true(sn_character_play(hero, "spin", 0, NULL));
    sn_character_update(hero, 0.625);
    assert_vec3_near(mat4_column(&sn_character_matrices(hero)[1], 3), VEC3(0, 1, 0), 1e-4);
    sn_character_destroy(hero);
    sn_pack_close(pack);
    sn_scene_destroy(scene);
}

static void test_a_compressed_clip_is_trimmed_and_bound(void **state) {
    const packs *all = *state;
    sn_scene *scene = import("hero.gltf");
    sn_pack *pack = sn_build_and_open(scene, NULL, NULL, NULL);
    const sn_skeleton *other = sn_pack_skeleton(all->kit);
    sn_pose *pose = sn_pose_create(other, NULL);
    for (sn_additive additive = SN_ADDITIVE_UNCHANGED; additive <= SN_ADDITIVE_FIRST; additive++) {
        sn_clip *part = sn_clip_derive(sn_pack_clips(pack)[0],
                                       &(sn_clip_settings){.from = 0.25, .to = 0.75, .additive = additive}, NULL);
        sn_clip *bound = sn_clip_bind(part, other, NULL, NULL);
        sn_clip_sample(bound, 9, pose);
        assert_vec3_near(sn_pose_position(pose, sn_skeleton_find_node(other, "hips", NULL)),
                         VEC3(additive ? 1 : 1.5F, 0, 0), 2e-4);
        sn_clip_destroy(bound);
        sn_clip_destroy(part);
    }
    sn_pose_destroy(pose);
    sn_pack_close(pack);
    sn_scene_destroy(scene);
}

static void the_empty_lists_of_a_shared_scene_grow_apart(void **state) {
    (void)state;
    sn_scene *empty = sn_scene_create(NULL, NULL);
    sn_scene *scene = sn_scene_create(NULL, NULL);
    assert_true(sn_scene_share(scene, empty, NULL));
    sn_scene_add_morph(scene, NULL)->name = "smile";
    sn_scene_add_texture(scene, NULL)->name = "skin";
    assert_string_equal(scene->model.morphs[0].name, "smile");
    assert_string_equal(scene->model.textures[0].name, "skin");
    sn_scene_destroy(scene);
    sn_scene_destroy(empty);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_empty_lists_of_a_shared_scene_grow_apart),
        cmocka_unit_test(test_one_pose_drives_all_parts),
        cmocka_unit_test(test_vertices_bounds_and_morphs_need_no_setting_up),
        cmocka_unit_test(test_a_failure_passes_through_nested_calls),
        cmocka_unit_test(test_own_meshes_come_off_and_go_back_on),
        cmocka_unit_test(test_a_failure_names_the_cause_and_changes_nothing),
        cmocka_unit_test(test_every_allocation_may_fail),
        cmocka_unit_test(test_a_recipe_keeps_its_settings),
        cmocka_unit_test(test_an_edited_clip_can_be_compressed),
        cmocka_unit_test(test_a_compressed_clip_is_trimmed_and_bound),
    };
    return cmocka_run_group_tests(tests, open_packs, close_packs);
}
