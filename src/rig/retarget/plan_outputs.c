#include "rig/retarget/planner.h"

#include <string.h>

/* What takes a link's rotation in the source to its node's rotation in the target, multiplied on the right. */
static sn_quat plan_fit(const plan_state *plan, int32_t link) {
    if (link == SN_NONE) return quat_identity();
    return quat_mul(sn_bone_frame(&plan->source->bones[plan->links[link].source]),
                    quat_conjugate(sn_bone_frame(&plan->target->bones[plan->links[link].target])));
}

static void plan_write_lane(sn_retarget_output *output, int32_t node, sn_quat before, uint16_t slot, sn_quat after) {
    int32_t lane = node % SN_LANES;
    output->slots[lane] = slot;
    output->written[lane] = 1;
    for (int column = 0; column < 4; column++) {
        float values[4] = {0};
        values[column] = 1;
        quat_store(quat_mul(quat_mul(quat_normalize(before), quat_load(values)), quat_normalize(after)), values);
        for (int row = 0; row < 4; row++) output->columns[column][row][lane] = values[row];
    }
}

static void plan_write_node(const plan_state *plan, sn_retarget_output *output, int32_t node) {
    const sn_node *rest = &plan->target->skeleton->nodes[node];
    int32_t index = plan->nearest_link[node];
    const sn_link *link = &plan->links[index];
    if (link->target != node) {
        plan_write_lane(output, node, rest->rest.rotation, SN_IDENTITY_SLOT, quat_identity());
        return;
    }
    const sn_bone *bones = plan->target->bones;
    sn_quat parent = rest->parent == SN_NONE ? quat_identity() : bones[rest->parent].rotation;
    if (link->above != SN_NONE) parent = sn_turn_from(bones[plan->links[link->above].target].rotation, parent);
    plan_write_lane(output, node, quat_conjugate(quat_mul(plan_fit(plan, link->above), parent)), plan->slots[index],
                    quat_mul(plan_fit(plan, index), sn_scale_flip(rest->rest.scale)));
}

bool sn_plan_outputs(const plan_state *plan, sn_arena *work, sn_error *error) {
    sn_retarget *retarget = plan->retarget;
    const sn_skeleton *target = retarget->target;
    uint32_t groups = sn_group_count(target->node_count);
    bool(*written)[SN_LANES] = sn_arena_alloc(work, groups, sizeof *written, error);
    if (!written) return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        int32_t node = plan->links[i].target;
        for (; node != SN_NONE && plan->nearest_link[node] != SN_NONE && !written[node / SN_LANES][node % SN_LANES];
             node = target->nodes[node].parent)
            written[node / SN_LANES][node % SN_LANES] = true;
    }
    uint32_t count = 0;
    for (uint32_t group = 0; group < groups; group++) count += memchr(written[group], true, sizeof *written) != NULL;
    retarget->outputs = sn_arena_alloc(&retarget->arena, count, sizeof *retarget->outputs, error);
    if (!retarget->outputs) return false;
    for (uint32_t group = 0; group < groups; group++) {
        if (!memchr(written[group], true, sizeof *written)) continue;
        sn_retarget_output *output = &retarget->outputs[retarget->output_count++];
        output->group = group;
        for (uint32_t lane = 0; lane < SN_LANES; lane++)
            if (written[group][lane]) plan_write_node(plan, output, (int32_t)(group * SN_LANES + lane));
    }
    return true;
}
