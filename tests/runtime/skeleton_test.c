#include "support/support.h"

static sn_node node_named(const char *name, int32_t parent) {
    return (sn_node){name, parent, {{1, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}, SN_NONE};
}

static void a_cycle_is_refused_by_name(void **state) {
    (void)state;
    sn_node nodes[] = {node_named("below", 2), node_named("root", SN_NONE), node_named("loop_a", 3),
                       node_named("loop_b", 2)};
    sn_error error;
    assert_null(sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = 4}, &error));
    assert_contains(error.message, "loop_");
}

static void bad_nodes_are_refused(void **state) {
    (void)state;
    sn_node node = node_named("hips", 1);
    sn_error error;
    sn_skeleton_desc desc = {.nodes = &node, .node_count = 1};
    assert_null(sn_skeleton_create(&desc, &error));
    assert_contains(error.message, "'hips': its parent 1 does not exist");
    node = node_named("hips", SN_NONE);
    node.rest.scale.y = NAN;
    assert_null(sn_skeleton_create(&desc, &error));
    assert_contains(error.message, "not finite");
    desc.node_count = SN_MAX_NODES + 1;
    assert_null(sn_skeleton_create(&desc, &error));
    assert_int_equal(error.status, SN_ERROR_LIMIT);
}

static void names_match_across_prefixes(void **state) {
    (void)state;
    sn_node nodes[] = {node_named("mixamorig:Hips", SN_NONE),
                       node_named("Spine", 0),
                       node_named("a:Hand", 1),
                       node_named("b:Hand", 1),
                       node_named("Spine", 1),
                       node_named(NULL, 1)};
    sn_skeleton *skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = 6}, NULL);
    sn_error error;
    assert_int_equal(sn_skeleton_find_node(skeleton, "Hips", NULL), 0);
    assert_int_equal(sn_skeleton_find_node(skeleton, "zz|Hips", NULL), 0);
    assert_int_equal(sn_skeleton_find_node(skeleton, "Spine", NULL), 1);
    assert_int_equal(sn_skeleton_find_node(skeleton, "b:Hand", NULL), 3);
    assert_int_equal(sn_skeleton_find_node(skeleton, "Hand", &error), SN_NONE);
    assert_contains(error.message, "could mean 'a:Hand' or 'b:Hand'");
    assert_int_equal(sn_skeleton_find_node(skeleton, "Hpis", &error), SN_NONE);
    assert_contains(error.message, "did you mean 'Hips'");
    sn_skeleton_destroy(skeleton);
}

static void the_longest_chain_works_with_children_first(void **state) {
    (void)state;
    sn_node *nodes = sn_alloc(NULL, SN_MAX_NODES, sizeof *nodes, NULL);
    sn_mat4 *matrices = sn_alloc(NULL, SN_MAX_NODES, sizeof *matrices, NULL);
    for (int32_t i = 0; i < SN_MAX_NODES; i++) nodes[i] = node_named("link", i + 1 < SN_MAX_NODES ? i + 1 : SN_NONE);
    sn_skeleton *skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = SN_MAX_NODES}, NULL);
    sn_pose *pose = sn_pose_create(skeleton, NULL);
    sn_pose_to_matrices(pose, matrices);
    assert_near(matrices[0].m[12], SN_MAX_NODES, 0);
    assert_near(sn_skeleton_rest_matrices(skeleton)[0].m[12], SN_MAX_NODES, 0);
    sn_pose_destroy(pose);
    sn_skeleton_destroy(skeleton);
    sn_free(matrices);
    sn_free(nodes);
}

static void masks_cover_subtrees_and_their_morphs(void **state) {
    (void)state;
    sn_node nodes[] = {node_named("head", 1), node_named("spine", 3), node_named("leg", 3),
                       node_named("hips", SN_NONE)};
    sn_morph morphs[] = {{"smile", 0, 0}, {"flex", 2, 0}};
    sn_skeleton *skeleton = sn_skeleton_create(
        &(sn_skeleton_desc){.nodes = nodes, .node_count = 4, .morphs = morphs, .morph_count = 2}, NULL);
    sn_mask *mask = sn_mask_from_entries(skeleton, (sn_mask_entry[]){{"hips", 0.25F}, {"spine", 7}}, 2, NULL);
    const float wanted[] = {1, 1, 0.25F, 0.25F};
    for (int32_t node = 0; node < 4; node++) assert_near(sn_mask_node(mask, node), wanted[node], 0);
    assert_near(sn_mask_morph(mask, sn_skeleton_find_morph(skeleton, SN_NONE, "smile", NULL)), 1, 0);
    assert_near(sn_mask_morph(mask, sn_skeleton_find_morph(skeleton, 2, "flex", NULL)), 0.25, 0);
    sn_mask_set_node(mask, 0, 0.5F);
    assert_near(sn_mask_morph(mask, 0), 0.5, 0);
    assert_null(sn_mask_from_entries(skeleton, &(sn_mask_entry){"tail", 1}, 1, NULL));
    sn_mask_destroy(mask);
    sn_skeleton_destroy(skeleton);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_is_refused_by_name),
        cmocka_unit_test(bad_nodes_are_refused),
        cmocka_unit_test(names_match_across_prefixes),
        cmocka_unit_test(the_longest_chain_works_with_children_first),
        cmocka_unit_test(masks_cover_subtrees_and_their_morphs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
