#include "rig/ik/two_bone.h"

bool sn_ik_two_bone_turns(const sn_mat4 *matrices, const sn_two_bone *ik, float weight, sn_quat turns[2]) {
    const sn_mat4 *const joints[3] = {&matrices[ik->limb.root], &matrices[ik->limb.middle], &matrices[ik->limb.end]};
    return sn_two_bone_solve_128(joints, ik, weight, turns);
}

static bool two_bone_is_bent(sn_vec3 upper, sn_vec3 lower) {
    sn_vec3 normal = vec3_cross(upper, lower);
    return vec3_dot(normal, normal) > SN_STRAIGHT_LIMB * vec3_dot(upper, upper) * vec3_dot(lower, lower);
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

bool sn_ik_limb_matrices(const sn_pose *pose, const sn_limb *limb, sn_mat4 joints[3]) {
    if (!ik_has_node(pose->skeleton, limb->root) || !sn_ik_relative(pose, limb->middle, limb->root, &joints[1]) ||
        !sn_ik_relative(pose, limb->end, limb->middle, &joints[2]))
        return false;
    joints[0] = sn_pose_node_matrix(pose, limb->root);
    for (int i = 1; i < 3; i++) joints[i] = mat4_mul(&joints[i - 1], &joints[i]);
    return true;
}

bool sn_ik_two_bone(sn_pose *pose, const sn_two_bone *ik, float weight) {
    sn_mat4 joints[3];
    if (!(weight > 0) || !sn_ik_limb_matrices(pose, &ik->limb, joints)) return false;
    sn_two_bone hinged = *ik;
    sn_vec3 middle = mat4_column(&joints[1], 3);
    if (ik_is_zero(ik->limb.hinge) &&
        !two_bone_is_bent(vec3_sub(middle, mat4_column(&joints[0], 3)), vec3_sub(mat4_column(&joints[2], 3), middle)))
        hinged.limb.hinge = two_bone_rest_hinge(pose->skeleton, &ik->limb);

    sn_quat turns[2];
    const sn_mat4 *const places[3] = {&joints[0], &joints[1], &joints[2]};
    bool reached = SN_WIDE_PICK(pose->simd, sn_two_bone_solve)(places, &hinged, weight, turns);
    two_bone_apply(pose, ik->limb.root, turns[0]);
    two_bone_apply(pose, ik->limb.middle, turns[1]);
    if (ik->keep_end) sn_ik_orient(pose, ik->limb.end, &joints[2]);
    return reached;
}
