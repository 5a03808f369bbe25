#include "rig/ik/ik.h"

typedef struct feet_goal {
    sn_mat4 ankle; /* where it is to go */
    float rise;
} feet_goal;

static bool feet_find_goal(const sn_pose *pose, const sn_feet *feet, uint32_t index, float weight, feet_goal *goal) {
    const sn_limb *limb = &feet->legs[index].limb;
    sn_mat4 joints[3];
    if (!sn_ik_limb_matrices(pose, limb, joints)) return false;
    sn_vec3 knee = mat4_column(&joints[1], 3);
    sn_vec3 at = mat4_column(&joints[2], 3);
    float length = vec3_distance(mat4_column(&joints[0], 3), knee) + vec3_distance(knee, at);

    sn_ground ground = feet->legs[index].ground;
    if (feet->probe) feet->probe(feet->user, index, at, &ground);
    if (!isfinite(ground.height) || !isfinite(length)) ground = (sn_ground){0};
    float max_step = ik_or_default(feet->max_step, length / 2);
    goal->rise = weight * clamp(ground.height, -max_step, max_step);

    /* A foot that is lifted clear of the ground does not follow its slope. */
    float sole = clamp(pose->skeleton->rest_matrices[limb->end].m[13], 0, length / 2);
    float contact = 1 - clamp((at.y - sole) / (length / 4), 0, 1);
    sn_quat tilt = ik_swing((sn_vec3){0, 1, 0}, ground.normal);
    tilt = sn_ik_limit_turn(tilt, ik_or_default(feet->max_tilt, (float)SN_PI / 4));
    tilt = quat_slerp(quat_identity(), tilt, weight * contact);

    /* The ankle rises straight up, so that it stays over the spot that the host probed. */
    float upright = clamp(quat_rotate(tilt, (sn_vec3){0, 1, 0}).y, 0.5F, 1);
    at.y += goal->rise + clamp(at.y, 0, sole) * (1 / upright - 1);
    sn_mat4 turn = mat4_from_transform((sn_transform){{0, 0, 0}, tilt, {1, 1, 1}});
    goal->ankle = mat4_mul(&turn, &joints[2]);
    vec3_store(at, goal->ankle.m + 12);
    return vec3_is_finite(at);
}

static void feet_raise_pelvis(sn_pose *pose, int32_t pelvis, float rise) {
    sn_mat4 from_model = sn_pose_node_matrix(pose, pose->skeleton->nodes[pelvis].parent);
    from_model = mat4_inverse(&from_model);
    sn_vec3 position = vec3_add(sn_pose_position(pose, pelvis), mat4_direction(&from_model, (sn_vec3){0, rise, 0}));
    if (vec3_is_finite(position)) sn_pose_set_position(pose, pelvis, position);
}

void sn_ik_feet(sn_pose *pose, const sn_feet *feet, float weight) {
    feet_goal goals[SN_MAX_LEGS];
    if (!(weight > 0) || feet->leg_count == 0 || feet->leg_count > SN_MAX_LEGS) return;
    float lowest = INFINITY;
    for (uint32_t i = 0; i < feet->leg_count; i++) {
        if (!feet_find_goal(pose, feet, i, clamp(weight, 0, 1), &goals[i])) return;
        if (goals[i].rise < lowest) lowest = goals[i].rise;
    }
    if (ik_has_node(pose->skeleton, feet->pelvis)) feet_raise_pelvis(pose, feet->pelvis, lowest);
    for (uint32_t i = 0; i < feet->leg_count; i++) {
        sn_two_bone leg = {.limb = feet->legs[i].limb, .target = mat4_column(&goals[i].ankle, 3)};
        sn_ik_two_bone(pose, &leg, 1);
        sn_ik_orient(pose, leg.limb.end, &goals[i].ankle);
    }
}
