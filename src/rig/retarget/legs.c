/* Measures how two humanoids' legs differ once the source is scaled to the target. */
#include "rig/retarget/plan.h"

static void legs_put(sn_lanes3 lanes, int side, sn_vec3 v) {
    lanes[0][side] = v.x;
    lanes[1][side] = v.y;
    lanes[2][side] = v.z;
}

/* From between the hip joints to one of them, in the hips' frame. */
static sn_vec3 legs_hip(const sn_reference_rig *rig, int side) {
    sn_vec3 offset =
        vec3_sub(sn_rig_bone(rig, SN_ROLE_UPPER_LEG, side)->position, sn_rig_midpoint(rig, SN_ROLE_UPPER_LEG));
    return sn_unrotate(sn_rig_bone(rig, SN_ROLE_HIPS, 0)->frame, offset);
}

static void legs_find_balls(sn_retarget *retarget, const sn_reference_rig rigs[2], int side) {
    for (int i = 0; i < 2; i++) {
        const sn_reference_rig *rig = &rigs[i];
        sn_mat4 inverse = sn_pose_node_matrix(rig->reference, rig->humanoid.nodes[sn_sided(SN_ROLE_FOOT, side)]);
        inverse = mat4_inverse(&inverse);
        sn_vec3 ball = quat_rotate(sn_rig_bone(rig, SN_ROLE_FOOT, side)->frame, rig->ball[side]);
        retarget->balls[i][side] = mat4_direction(&inverse, ball);
        float scale = i ? 1 : retarget->info.scale;
        retarget->sole_levels[i][side][0] = scale * rig->ankle_level[side];
        retarget->sole_levels[i][side][1] = scale * (rig->ankle_level[side] + rig->ball[side].y);
        retarget->sole_ups[side] =
            mat4_direction(&inverse, quat_rotate(sn_rig_bone(rig, SN_ROLE_FOOT, side)->frame, (sn_vec3){0, 1, 0}));
    }
    sn_vec3 source = vec3_scale(rigs[0].ball[side], retarget->info.scale);
    sn_vec3 target = rigs[1].ball[side];
    retarget->foot_excess[side] =
        (sn_vec3){0, clamp(1 - source.y / target.y, 0, 0.8F), clamp(1 - source.z / target.z, 0, 0.8F)};
}

/* Returns the sum of the differences. */
static float legs_measure(sn_retarget *retarget, const sn_reference_rig rigs[2], int side) {
    const sn_reference_rig *source = &rigs[0];
    const sn_reference_rig *target = &rigs[1];
    sn_retarget_legs *legs = &retarget->legs;
    float scale = retarget->info.scale;

    sn_vec3 hip_gap = vec3_sub(vec3_scale(legs_hip(source, side), scale), legs_hip(target, side));
    legs_put(legs->hip_gap, side, quat_rotate(sn_bone_frame(sn_rig_bone(source, SN_ROLE_HIPS, 0)), hip_gap));
    legs->spread[side] = -hip_gap.x;

    sn_quat thigh = sn_bone_frame(sn_rig_bone(source, SN_ROLE_UPPER_LEG, side));
    sn_quat shin = sn_bone_frame(sn_rig_bone(source, SN_ROLE_LOWER_LEG, side));
    legs_put(legs->upper, side, quat_rotate(thigh, (sn_vec3){0, -1, 0}));
    legs_put(legs->hinge, side, quat_rotate(thigh, (sn_vec3){1, 0, 0}));
    legs_put(legs->lower, side, quat_rotate(shin, (sn_vec3){0, -1, 0}));
    sn_quat sole = sn_bone_frame(sn_rig_bone(source, SN_ROLE_FOOT, side));
    legs_put(legs->sole, side, quat_vector(sole));
    legs->sole[3][side] = sole.w;

    for (int i = 0; i < 4; i++)
        legs->lengths[i][side] =
            (i < 2 ? scale : 1) * vec3_distance(sn_rig_bone(&rigs[i / 2], SN_ROLE_UPPER_LEG + i % 2, side)->position,
                                                sn_rig_bone(&rigs[i / 2], SN_ROLE_LOWER_LEG + i % 2, side)->position);

    /* The hips rise by the mean of both sides' differences. */
    legs->lift[side] = (target->ankle_level[side] - target->ankle_level[!side] -
                        scale * (source->ankle_level[side] - source->ankle_level[!side])) /
                       2;
    sn_vec3 ball_gap = vec3_sub(vec3_scale(source->ball[side], scale), target->ball[side]);
    legs_put(legs->ball_gap, side, ball_gap);
    return vec3_length(hip_gap) + vec3_length(ball_gap) + fabsf(legs->lengths[0][side] - legs->lengths[2][side]) +
           fabsf(legs->lengths[1][side] - legs->lengths[3][side]);
}

bool sn_retarget_measure_legs(sn_retarget *retarget, const sn_reference_rig rigs[2]) {
    float difference = 0;
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        legs_find_balls(retarget, rigs, side);
        difference += legs_measure(retarget, rigs, side);
    }
    return difference > 1e-3F * rigs[1].leg_length;
}
