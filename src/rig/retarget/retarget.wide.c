#include "rig/retarget/legs_wide.h"

SN_INLINE quad retarget_product(quad a, quad b) {
    quad by_x = quad_xor(quad_shuffle(b, b, 3, 2, 1, 0), quad_set(0, -0.0F, 0, -0.0F));
    quad by_y = quad_xor(quad_shuffle(b, b, 2, 3, 0, 1), quad_set(0, 0, -0.0F, -0.0F));
    quad by_z = quad_xor(quad_shuffle(b, b, 1, 0, 3, 2), quad_set(-0.0F, 0, 0, -0.0F));
    return quad_add(quad_madd(quad_shuffle(a, a, 0, 0, 0, 0), by_x, quad_mul(quad_shuffle(a, a, 3, 3, 3, 3), b)),
                    quad_madd(quad_shuffle(a, a, 1, 1, 1, 1), by_y, quad_mul(quad_shuffle(a, a, 2, 2, 2, 2), by_z)));
}

SN_INLINE sn_vec3 retarget_read(const sn_pose *pose, int32_t node, size_t row) {
    const float *lane = sn_pose_lane(pose, (uint32_t)node, row);
    return (sn_vec3){lane[0], lane[SN_LANES], lane[2 * SN_LANES]};
}

/* Where a node is in the space of an ancestor, or of the model for SN_NONE. */
SN_INLINE sn_vec3 retarget_locate(const sn_pose *pose, int32_t node, int32_t ancestor) {
    const sn_node *nodes = pose->skeleton->nodes;
    sn_vec3 at = retarget_read(pose, node, SN_ROW_POSITION);
    for (node = nodes[node].parent; node != ancestor; node = nodes[node].parent) {
        sn_vec3 axis = retarget_read(pose, node, SN_ROW_ROTATION);
        sn_quat rotation = {axis.x, axis.y, axis.z, *sn_pose_lane(pose, (uint32_t)node, SN_ROW_ROTATION + 3)};
        at = quat_rotate(rotation, vec3_mul(at, retarget_read(pose, node, SN_ROW_SCALE)));
        at = vec3_add(at, retarget_read(pose, node, SN_ROW_POSITION));
    }
    return at;
}

static void retarget_rare_step(const sn_retarget_step *step, const sn_pose *source, sn_quat *slots) {
    if (step->kind == SN_SLOT_MIX)
        slots[step->out] = quat_nlerp(slots[step->a], slots[step->b], step->value.x);
    else
        slots[step->out] = ik_swing(quat_vector(step->value), retarget_locate(source, step->b, step->a));
}

SN_INLINE void retarget_steps(const sn_retarget_step *step, const sn_retarget_step *end, const sn_pose *source,
                              sn_quat *slots) {
    for (; step < end; step++) {
        if (step->kind == SN_SLOT_PRODUCT) {
            quad a = quad_mul(quad_load(&slots[step->a].x), quad_load(&step->value.x));
            quad_store(&slots[step->out].x, retarget_product(a, quad_load(&slots[step->b].x)));
        } else if (step->kind == SN_SLOT_CONSTANT) {
            slots[step->out] = step->value;
        } else {
            retarget_rare_step(step, source, slots);
        }
    }
}

SN_INLINE void retarget_unpack(const sn_pose_group *group, sn_quat *slots) {
    wide_quat q = wide_quat_load(group->rows + SN_ROW_ROTATION);
    wide pairs[4];
    wide_transpose(q.x, q.y, q.z, q.w, pairs);
    SN_UNROLL
    for (int i = 0; i < 4; i++) {
        quad_store(&slots[i].x, wide_low(pairs[i]));
        quad_store(&slots[i + 4].x, wide_high(pairs[i]));
    }
}

SN_INLINE void retarget_write(const sn_retarget_output *output, const sn_quat *slots, sn_pose_group *group) {
    wide pairs[4];
    SN_UNROLL
    for (int i = 0; i < 4; i++)
        pairs[i] = wide_join(quad_load(&slots[output->slots[i]].x), quad_load(&slots[output->slots[i + 4]].x));
    wide parts[4];
    wide_transpose(pairs[0], pairs[1], pairs[2], pairs[3], parts);
    wide written = wide_less(wide_splat(0), wide_load(output->written));
    SN_UNROLL
    for (int row = 0; row < 4; row++) {
        wide sum = wide_mul(parts[0], wide_load(output->columns[0][row]));
        SN_UNROLL
        for (int i = 1; i < 4; i++) sum = wide_madd(parts[i], wide_load(output->columns[i][row]), sum);
        float *lanes = group->rows[SN_ROW_ROTATION + row];
        wide_store(lanes, wide_select(written, sum, wide_load(lanes)));
    }
}

static sn_vec3 retarget_anchored(const sn_retarget_move *move, const sn_pose *target) {
    sn_mat4 anchor = sn_pose_node_matrix(target, move->anchor);
    return mat4_point(&anchor, move->offset);
}

static sn_vec3 retarget_into_parent(const sn_pose *target, int32_t node, sn_vec3 point) {
    sn_mat4 parent = sn_pose_node_matrix(target, target->skeleton->nodes[node].parent);
    parent = mat4_inverse(&parent);
    return mat4_point(&parent, point);
}

SN_INLINE void retarget_move(const sn_retarget_move *move, const sn_pose *source, const sn_quat *slots, float sink,
                             sn_pose *target) {
    sn_vec3 at;
    if (move->anchor == SN_NONE) {
        at = mat4_point(&move->travel, retarget_locate(source, move->source, SN_NONE));
        at = vec3_add(at, quat_rotate(slots[move->slot], move->offset));
        if (move->slot != SN_IDENTITY_SLOT) at.y -= sink;
    } else {
        at = retarget_anchored(move, target);
    }
    at = move->parent_moves ? retarget_into_parent(target, move->target, at) : mat4_point(&move->from_model, at);
    float *lane = sn_pose_lane(target, (uint32_t)move->target, SN_ROW_POSITION);
    lane[0] = at.x;
    lane[SN_LANES] = at.y;
    lane[2 * SN_LANES] = at.z;
}

float SN_WIDE(sn_retarget_run)(const sn_retarget *retarget, const sn_pose *source, const sn_leg_shifts *shifts,
                               sn_pose *target) {
    alignas(16) sn_quat slots[SN_MAX_SLOTS];
    slots[SN_IDENTITY_SLOT] = quat_identity();
    for (uint32_t i = 0; i < retarget->input_count; i++)
        retarget_unpack(sn_pose_groups(source) + retarget->inputs[i].group, slots + retarget->inputs[i].slot);

    const sn_retarget_step *after_legs = retarget->steps + retarget->steps_before_legs;
    retarget_steps(retarget->steps, after_legs, source, slots);
    float sink = retarget->info.plants_feet ? leg_solver_run(&retarget->legs, shifts, slots) : 0;
    retarget_steps(after_legs, retarget->steps + retarget->step_count, source, slots);

    for (uint32_t i = 0; i < retarget->output_count; i++)
        retarget_write(&retarget->outputs[i], slots, sn_pose_groups(target) + retarget->outputs[i].group);
    for (uint32_t i = 0; i < retarget->move_count; i++) retarget_move(&retarget->moves[i], source, slots, sink, target);
    return sink;
}
