/* The pack that format version 1 made, and the recipe that it was made from, must play like this for good. */
#include "seeds.h"

#include "support/support.h"

#define DEGREES (3.14159265358979323846 / 180)

static const double PRECISION = 2e-4;

static sn_vec3 position_of(const sn_pose *pose, const char *name) {
    sn_mat4 matrix = sn_pose_node_matrix(pose, sn_skeleton_find_node(sn_pose_skeleton(pose), name, NULL));
    return vec3_load(matrix.m + 12);
}

static sn_vec3 position_at(const sn_pack *pack, const char *clip, double seconds, const char *node) {
    sn_pose *pose = sn_pose_create(sn_pack_skeleton(pack), NULL);
    sn_clip_sample(sn_pack_find_clip(pack, clip, NULL), seconds, pose);
    sn_vec3 position = position_of(pose, node);
    sn_pose_destroy(pose);
    return position;
}

/* `length` from `from`, turned from X about Z. */
static sn_vec3 reach(sn_vec3 from, double length, double degrees) {
    return vec3_add(from, VEC3((float)(length * cos(degrees * DEGREES)), (float)(length * sin(degrees * DEGREES)), 0));
}

static void check_model(const sn_pack *pack) {
    const sn_model *model = sn_pack_model(pack);
    assert_int_equal(model->mesh_count, 3);
    assert_memory_equal(model->textures[model->materials[0].texture].data, "\x89PNG", 4);
    assert_near(model->geometries[0].uvs[11], 6, 0);
    const sn_geometry *beads = &model->geometries[2]; /* its vertices follow two joints in turn, so they were grouped */
    assert_int_equal(beads->source_to_vertex[1], 8);
    assert_near(beads->positions[3 * 8], 0.125, 0);

    sn_character *character = sn_character_create(pack, NULL);
    assert_true(sn_character_play(character, "move", 0, NULL));
    sn_character_update(character, 0.5);
    uint32_t count;
    const sn_part *body = sn_character_parts(character, &count);
    sn_deformer_desc desc = sn_character_deformer_desc(character, body);
    sn_deformer *deformer = sn_deformer_create(&desc, NULL);
    float points[6][3];
    assert_int_equal(body->geometry->vertex_count, 6);
    sn_deform(deformer, body->palette, body->morph_weights, &(sn_vertex_output){.positions = *points});
    assert_vec3_near(vec3_load(points[0]), VEC3(-0.5F, 0, 0), PRECISION);
    assert_vec3_near(vec3_load(points[5]), reach(VEC3(1, 0, 1), 1, 45), 5 * PRECISION);
    sn_deformer_destroy(deformer);
    sn_character_destroy(character);
}

static void hear(void *heard, const sn_event *event) { *(sn_event *)heard = *event; }

static void check_clips(const sn_pack *pack) {
    assert_vec3_near(position_at(pack, "stir", 0.25, "elbow"), reach(VEC3(0.1F, 0.5F, 0.25F), 1, 5), PRECISION);
    assert_vec3_near(position_at(pack, "keys", 0.5, "wrist"), reach(VEC3(0, 1, 0), 3, 45), PRECISION);
    for (int peak = 0; peak < 6; peak++) /* across its pages */
        assert_vec3_near(position_at(pack, "sway", 2.5 + 5 * peak, "elbow"),
                         reach(VEC3(0, 0, 0), 1, peak % 2 ? -30 : 30), PRECISION);
    assert_int_equal(sn_clip_loop(sn_pack_find_clip(pack, "sway", NULL)), SN_LOOP_PING_PONG);
    assert_true(sn_clip_is_additive(sn_pack_find_clip(pack, "lift", NULL)));

    assert_vec3_near(position_at(pack, "scene", 0.25, "shoulder"), VEC3(0.1F, 0.75F, 0.25F), PRECISION);
    assert_vec3_near(position_at(pack, "scene", 1.5, "elbow"), reach(VEC3(0, 0.5F, 1.5F), 1, 10), 2 * PRECISION);
    sn_event heard = {0, ""};
    sn_clip_events(sn_pack_find_clip(pack, "scene", NULL), SN_LOOP_ONCE, (sn_span){1, 2, false}, hear, &heard);
    assert_string_equal(heard.name, "splash");
    assert_near(heard.time, 1.5, 1e-9);
}

static void check_graphs(const sn_pack *pack) {
    sn_pose *pose = sn_pose_create(sn_pack_skeleton(pack), NULL);
    sn_animator *animator = sn_animator_create(sn_pack_find_graph(pack, "arm", NULL), NULL);
    assert_true(sn_animator_set(animator, "busy", 1) && sn_animator_set(animator, "effort", 1));
    sn_animator_update(animator, 0.25);
    sn_animator_sample(animator, pose);
    assert_string_equal(sn_animator_state(animator), "work");
    assert_vec3_near(position_of(pose, "shoulder"), VEC3(0.1F, 0.5F, 0.25F), PRECISION);
    assert_true(sn_animator_set_string(animator, "mood", "grand"));
    sn_animator_update(animator, 0.25);
    assert_string_equal(sn_animator_state(animator), "act");
    sn_animator_destroy(animator);

    const sn_graph *droop = sn_pack_find_graph(pack, "droop", NULL);
    const sn_graph_desc *desc = sn_graph_description(droop);
    assert_near(desc->nodes[desc->root].colliders[0].radius, 0.1, 1e-7);
    animator = sn_animator_create(droop, NULL);
    sn_animator_update(animator, 2);
    assert_near(sn_animator_root_motion(animator).position.z, 2, 10 * PRECISION);
    sn_animator_destroy(animator);
    sn_pose_destroy(pose);
}

static void check_and_close(sn_pack *pack, const sn_error *error) {
    if (!pack) fail_msg("%s", error->message);
    check_model(pack);
    check_clips(pack);
    check_graphs(pack);
    sn_pack_close(pack);
}

static void the_pack_plays_on_every_path(void **state) {
    (void)state;
    sn_error error;
    for (size_t i = 0; i < SN_COUNT_OF(every_simd); i++)
        check_and_close(
            sn_pack_load(TEST_DATA "/version1/everything.sinew", &(sn_pack_desc){.simd = every_simd[i]}, &error),
            &error);
}

static void the_recipe_plays_alike(void **state) {
    (void)state;
    sn_error error;
    for (int exact = 0; exact < 2; exact++) {
        sn_bytes bytes = build_data(EVERYTHING, exact);
        check_and_close(sn_pack_open(bytes.data, bytes.size, NULL, &error), &error);
        sn_bytes_free(&bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pack_plays_on_every_path),
        cmocka_unit_test(the_recipe_plays_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
