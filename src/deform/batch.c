#include "deform/batch.h"

#include "base/algebra.h"
#include "base/error.h"
#include "deform/model.h"

typedef struct batch_node_plan {
    bool moves, needed;
    uint32_t carrier; /* itself, or the nearest node above that moves */
    sn_mat4 offset;   /* from the carrier */
} batch_node_plan;

static void batch_choose_carriers(const sn_batch_desc *desc, batch_node_plan *plans) {
    const sn_skeleton *skeleton = desc->skeleton;
    for (uint32_t i = skeleton->node_count; i-- > 0;) {
        uint16_t node = skeleton->order[i];
        bool root = i < skeleton->root_count;
        plans[node].moves |= root || !desc->detail || sn_mask_node(desc->detail, node) > 0;
        if (!root) plans[skeleton->order_parents[i]].moves |= plans[node].moves;
    }
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        uint16_t node = skeleton->order[i];
        const batch_node_plan *parent = &plans[skeleton->order_parents[i]];
        sn_mat4 local = mat4_from_transform(skeleton->nodes[node].rest);
        plans[node].carrier = plans[node].moves ? node : parent->carrier;
        plans[node].offset = plans[node].moves ? mat4_identity() : mat4_mul(&parent->offset, &local);
    }
}

static void batch_plan_joints(sn_batch *batch, const sn_skin *skin, batch_node_plan *plans) {
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        const batch_node_plan *plan = &plans[skin->joints[i]];
        sn_mat4 offset = mat4_mul(&plan->offset, &skin->inverse_binds[i]);
        batch->joints[i].node = plan->carrier;
        for (size_t k = 0; k < 12; k++) batch->joints[i].offset[k % 3][k / 3] = offset.m[k / 3 * 4 + k % 3];
        plans[plan->carrier].needed = true;
    }
}

static void batch_plan_steps(sn_batch *batch, batch_node_plan *plans) {
    const sn_skeleton *skeleton = batch->skeleton;
    for (uint32_t i = skeleton->node_count; i-- > skeleton->root_count;)
        plans[skeleton->order_parents[i]].needed |= plans[skeleton->order[i]].needed;
    for (uint32_t i = 0; i < skeleton->node_count; i++)
        if (plans[skeleton->order[i]].needed)
            batch->steps[batch->step_count++] = (sn_batch_step){
                skeleton->order[i], i < skeleton->root_count ? batch->object : skeleton->order_parents[i]};
    for (uint32_t node = 0; node < skeleton->node_count; node++)
        if (plans[node].needed && (batch->group_count == 0 || batch->groups[batch->group_count - 1] != node / SN_LANES))
            batch->groups[batch->group_count++] = node / SN_LANES;
}

static bool batch_plan(sn_batch *batch, const sn_batch_desc *desc, sn_error *error) {
    uint32_t node_count = desc->skeleton->node_count;
    batch->nodes = sn_alloc(&batch->arena.allocator, batch->object + 1, sizeof *batch->nodes, error);
    batch->groups = sn_arena_alloc(&batch->arena, sn_group_count(node_count), sizeof *batch->groups, error);
    batch->steps = sn_arena_alloc(&batch->arena, node_count, sizeof *batch->steps, error);
    batch->joints = sn_arena_alloc(&batch->arena, batch->joint_count, sizeof *batch->joints, error);
    batch_node_plan *plans = sn_alloc(&batch->arena.allocator, node_count, sizeof *plans, error);
    bool allocated = batch->nodes && batch->groups && batch->steps && batch->joints && plans;
    if (allocated) {
        batch_choose_carriers(desc, plans);
        batch_plan_joints(batch, desc->skin, plans);
        batch_plan_steps(batch, plans);
    }
    sn_free(plans);
    return allocated;
}

static bool batch_check(const sn_batch_desc *desc, sn_error *error) {
    if (!desc || !desc->skeleton || !desc->skin)
        return SN_FAIL(error, SN_ERROR_INVALID, "a skeleton and a skin are needed");
    if (desc->detail && desc->detail->skeleton != desc->skeleton)
        return SN_FAIL(error, SN_ERROR_INVALID, "the mask is of another skeleton");
    return sn_skin_check(desc->skin, desc->skeleton->node_count, error) || SN_FAIL_AT(error, "the skin");
}

sn_batch *sn_batch_create(const sn_batch_desc *desc, sn_error *error) {
    sn_batch *batch =
        batch_check(desc, error) ? sn_alloc(sn_skeleton_allocator(desc->skeleton), 1, sizeof *batch, error) : NULL;
    if (!batch) return NULL;
    *batch = (sn_batch){.skeleton = desc->skeleton,
                        .object = sn_group_count(desc->skeleton->node_count) * SN_LANES,
                        .joint_count = desc->skin->joint_count,
                        .rows_3x4 = desc->rows_3x4,
                        .arena.allocator = *sn_skeleton_allocator(desc->skeleton)};
    if (batch_plan(batch, desc, error)) return batch;
    sn_batch_destroy(batch);
    return NULL;
}

void sn_batch_destroy(sn_batch *batch) {
    if (!batch) return;
    sn_free(batch->nodes);
    sn_arena_free(&batch->arena);
    sn_free(batch);
}

size_t sn_batch_palette_floats(const sn_batch *batch) {
    return (size_t)batch->joint_count * (batch->rows_3x4 ? 12 : 16);
}

void sn_batch_run(sn_batch *batch, const sn_batch_item *items, uint32_t count) {
    for (uint32_t next = 0; next < count;) {
        sn_batch_item lanes[SN_LANES];
        size_t filled = 0;
        for (; next < count && filled < SN_LANES; next++) {
            if (items[next].pose->skeleton != batch->skeleton) continue;
            lanes[filled] = items[next];
            if (!lanes[filled].object_to_world) lanes[filled].object_to_world = &sn_identity_matrix;
            filled++;
        }
        if (filled == 0) return;
        /* Spare lanes repeat the first, and write the same values to the same place. */
        for (; filled < SN_LANES; filled++) lanes[filled] = lanes[0];
        SN_WIDE_PICK(batch->skeleton->simd, sn_batch_kernel)(batch, lanes);
    }
}
