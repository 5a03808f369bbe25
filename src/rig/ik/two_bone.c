#include "rig/ik/two_bone.h"

/* A limb in its root's space, where the scales above it do not matter. */
typedef struct two_bone_frame {
    sn_mat4 from_model;
    sn_mat4 middle;
    sn_vec3 lower; /* from the middle to the end */
    sn_vec3 hinge; /* in the middle's space, or zero */
} two_bone_frame;

static inline bool two_bone_is_bent(sn_vec3 upper, sn_vec3 lower) {
    sn_vec3 normal = vec3_cross(upper, lower);
    return vec3_dot(normal, normal) > 1e-5F * vec3_dot(upper, upper) * vec3_dot(lower, lower);
}

/* A mirrored space turns the other way about the same axis. */
static inline sn_vec3 two_bone_axis_into(const sn_mat4 *space, sn_vec3 axis) {
    sn_vec3 x = mat4_column(space, 0);
    sn_vec3 inside = {vec3_dot(x, axis), vec3_dot(mat4_column(space, 1), axis), vec3_dot(mat4_column(space, 2), axis)};
    float scale = 1 / vec3_length(x);
    return vec3_scale(inside, copysignf(scale, mat4_determinant(space)));
}

static inline sn_vec3 two_bone_hinge(const two_bone_frame *frame, sn_vec3 upper, sn_vec3 lean) {
    sn_vec3 hinge;
    if (!ik_is_zero(frame->hinge))
        hinge =
            vec3_scale(mat4_direction(&frame->middle, frame->hinge), copysignf(1, mat4_determinant(&frame->middle)));
    else if (two_bone_is_bent(upper, frame->lower))
        hinge = vec3_cross(upper, frame->lower);
    else if (two_bone_is_bent(lean, upper))
        hinge = vec3_cross(lean, upper);
    else
        hinge = vec3_perpendicular(upper);
    return vec3_normalize_or(hinge, (sn_vec3){1, 0, 0});
}

static bool two_bone_solve(const two_bone_frame *frame, const sn_two_bone *ik, float weight, sn_quat turns[2]) {
    sn_vec3 upper = mat4_column(&frame->middle, 3);
    sn_vec3 target = mat4_point(&frame->from_model, ik->target);
    sn_vec3 pole = ik->has_pole ? mat4_point(&frame->from_model, ik->pole) : target;
    float distance = vec3_length(target);
    float most = vec3_length(upper) + vec3_length(frame->lower);
    turns[0] = turns[1] = quat_identity();
    if (!(weight > 0) || !isfinite(distance + most + vec3_dot(pole, pole))) return false;

    sn_vec3 hinge = two_bone_hinge(frame, upper, pole);
    float reach = two_bone_soften(distance < 1e3F * most ? distance : 1e3F * most, most, clamp(ik->soften, 0, 1));
    sn_quat bend = two_bone_bend(upper, frame->lower, hinge, reach < most ? reach : most);
    sn_vec3 end = vec3_add(upper, quat_rotate(bend, frame->lower));
    sn_quat swing = ik_swing(end, target);
    if (ik->has_pole && distance > 0 && two_bone_is_bent(target, pole)) {
        sn_vec3 facing = quat_rotate(swing, vec3_cross(end, hinge));
        swing = quat_mul(ik_twist(vec3_scale(target, 1 / distance), facing, pole), swing);
    }

    sn_vec3 axis = two_bone_axis_into(&frame->middle, quat_vector(bend));
    turns[0] = swing;
    turns[1] = quat_normalize((sn_quat){axis.x, axis.y, axis.z, bend.w});
    if (weight >= 1) return fabsf(vec3_length(end) - distance) <= 1e-4F * most;
    for (int i = 0; i < 2; i++) turns[i] = quat_nlerp(quat_identity(), turns[i], weight);
    return false;
}

bool sn_ik_two_bone_turns(const sn_mat4 *matrices, const sn_two_bone *ik, float weight, sn_quat turns[2]) {
    const sn_mat4 *middle = &matrices[ik->limb.middle];
    two_bone_frame frame;
    frame.from_model = mat4_inverse(&matrices[ik->limb.root]);
    frame.middle = mat4_mul(&frame.from_model, middle);
    frame.lower =
        mat4_direction(&frame.from_model, vec3_sub(mat4_column(&matrices[ik->limb.end], 3), mat4_column(middle, 3)));
    frame.hinge = ik->limb.hinge;
    return two_bone_solve(&frame, ik, weight, turns);
}

static sn_vec3 two_bone_rest_hinge(const sn_skeleton *skeleton, const sn_limb *limb) {
    const sn_mat4 *rest = skeleton->rest_matrices;
    sn_mat4 inverse = mat4_inverse(&rest[limb->middle]);
    sn_vec3 upper = vec3_scale(mat4_point(&inverse, mat4_column(&rest[limb->root], 3)), -1);
    sn_vec3 lower = mat4_point(&inverse, mat4_column(&rest[limb->end], 3));
    return two_bone_is_bent(upper, lower) ? vec3_cross(upper, lower) : (sn_vec3){0, 0, 0};
}

/* A node's scale comes between its rotation and its children, so a mirrored node sees the turn mirrored. */
static void two_bone_apply(sn_pose *pose, int32_t node, sn_quat turn) {
    sn_transform local = sn_pose_transform(pose, node);
    sn_vec3 s = local.scale;
    turn.x *= copysignf(1, s.y * s.z);
    turn.y *= copysignf(1, s.x * s.z);
    turn.z *= copysignf(1, s.x * s.y);
    sn_pose_set_rotation(pose, node, quat_mul(local.rotation, turn));
}

bool sn_ik_two_bone(sn_pose *pose, const sn_two_bone *ik, float weight) {
    const sn_limb *limb = &ik->limb;
    two_bone_frame frame = {.hinge = limb->hinge};
    sn_mat4 root;
    sn_mat4 end;
    if (!(weight > 0) || !sn_ik_relative(pose, limb->root, SN_NONE, &root) ||
        !sn_ik_relative(pose, limb->middle, limb->root, &frame.middle) ||
        !sn_ik_relative(pose, limb->end, limb->middle, &end))
        return false;
    frame.from_model = mat4_inverse(&root);
    frame.lower = mat4_direction(&frame.middle, mat4_column(&end, 3));
    if (ik_is_zero(frame.hinge) && !two_bone_is_bent(mat4_column(&frame.middle, 3), frame.lower))
        frame.hinge = two_bone_rest_hinge(pose->skeleton, limb);

    sn_quat turns[2];
    bool reached = two_bone_solve(&frame, ik, weight, turns);
    two_bone_apply(pose, limb->root, turns[0]);
    two_bone_apply(pose, limb->middle, turns[1]);
    if (ik->keep_end) {
        end = mat4_mul(&frame.middle, &end);
        end = mat4_mul(&root, &end);
        sn_ik_orient(pose, limb->end, &end, 1);
    }
    return reached;
}
