/* Finds and checks the joints of IK, aiming, feet and springs. */
#include "play/graph/compiler.h"
#include "rig/rig.h"

static bool control_check_count(const sn_graph_node *desc, sn_error *error) {
    uint32_t count = desc->joint_count;
    const char *wanted = NULL;
    if (desc->type == SN_NODE_TWO_BONE && count != 3) wanted = "three joints: the root, the middle and the end";
    if (desc->type == SN_NODE_CHAIN && count != 2) wanted = "two joints: the root and the end";
    if (desc->type == SN_NODE_SPRING && (count < 1 || count > 2)) wanted = "one joint, or two: the root and the end";
    if (desc->type == SN_NODE_AIM && (count < 1 || count > SN_MAX_CHAIN)) wanted = "from 1 to 64 joints";
    if (desc->type == SN_NODE_FEET && (count < 3 || count % 3 != 0 || count > 3 * SN_MAX_LEGS))
        wanted = "a hip, a knee and an ankle for each of 1 to 16 legs";
    if (wanted) return SN_FAIL(error, SN_ERROR_INVALID, "a %s node needs %s", sn_node_type_name(desc->type), wanted);
    if (desc->collider_count > SN_MAX_COLLIDERS)
        return SN_FAIL(error, SN_ERROR_LIMIT, "more than %d colliders", SN_MAX_COLLIDERS);
    return true;
}

static bool control_check_below(const sn_skeleton *skeleton, int32_t upper, int32_t lower, bool chained,
                                sn_error *error) {
    const sn_node *nodes = skeleton->nodes;
    uint32_t length = 2;
    int32_t node = nodes[lower].parent;
    for (; node != SN_NONE && node != upper; node = nodes[node].parent) length++;
    if (node == SN_NONE)
        return SN_FAIL(error, SN_ERROR_INVALID, "'%s' does not lie below '%s'", nodes[lower].name, nodes[upper].name);
    if (chained && length > SN_MAX_CHAIN)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the chain has more than %d joints", SN_MAX_CHAIN);
    return true;
}

static bool control_find_joints(const sn_skeleton *skeleton, const sn_graph_node *desc, sn_control *control,
                                sn_error *error) {
    int32_t *joints = control->joints;
    bool chained = desc->type == SN_NODE_CHAIN || desc->type == SN_NODE_SPRING;
    for (uint32_t i = 0; i < desc->joint_count; i++) {
        joints[i] = sn_skeleton_find_node(skeleton, desc->joints[i], error);
        if (joints[i] == SN_NONE) return false;
        bool first = desc->type == SN_NODE_FEET ? i % 3 == 0 : i == 0;
        if (first || (desc->type == SN_NODE_SPRING && joints[0] == joints[1])) continue;
        if (!control_check_below(skeleton, joints[i - 1], joints[i], chained, error)) return false;
    }
    for (uint32_t i = 0; i < desc->collider_count; i++) {
        const sn_graph_collider *named = &desc->colliders[i];
        int32_t node = sn_skeleton_find_node(skeleton, named->node, error);
        if (node == SN_NONE) return false;
        control->colliders[i] = (sn_collider){node, named->from, named->to, named->radius};
    }
    control->pelvis = desc->pelvis ? sn_skeleton_find_node(skeleton, desc->pelvis, error) : SN_NONE;
    return !desc->pelvis || control->pelvis != SN_NONE;
}

bool sn_compile_control(sn_graph_compiler *compiler, sn_tree_node *node) {
    sn_graph *graph = compiler->graph;
    const sn_graph_node *desc = node->desc;
    if (!control_check_count(desc, compiler->error)) return false;
    sn_control *control = node->control = sn_compiler_alloc(compiler, 1, sizeof *control);
    if (!control) return false;
    control->joints = sn_compiler_alloc(compiler, desc->joint_count, sizeof *control->joints);
    control->colliders = sn_compiler_alloc(compiler, desc->collider_count, sizeof *control->colliders);
    if (!control->joints || !control->colliders) return false;
    if (!control_find_joints(graph->skeleton, desc, control, compiler->error)) return false;
    if (node->type != SN_NODE_SPRING) return true;
    sn_spring spring = sn_node_spring(node);
    control->spring_offset = graph->spring_size;
    control->spring_size = sn_spring_state_size(graph->skeleton, &spring);
    graph->spring_size += sn_align_up(control->spring_size, sizeof(double));
    return true;
}
