/* The two-bone solver itself, inline because retargeting also runs it for each leg of each frame. */
#ifndef SN_RIG_IK_TWO_BONE_H
#define SN_RIG_IK_TWO_BONE_H

#include "rig/ik/ik.h"

/* How far to reach for a target at `distance`. The curve leaves the straight line smoothly and never gets to `most`. */
static inline float two_bone_soften(float distance, float most, float soften) {
    float zone = most * soften;
    float past = distance - (most - zone);
    if (!(past > 0 && zone > 0)) return distance;
    float left = 1 / (1 + past / (2 * zone));
    return most - zone * left * left;
}

/* The turn of `lower` about the unit hinge that makes upper + lower as near to `reach` long as it can be. */
static inline sn_quat two_bone_bend(sn_vec3 upper, sn_vec3 lower, sn_vec3 hinge, float reach) {
    float along = vec3_dot(upper, hinge) * vec3_dot(lower, hinge);
    float cosine = vec3_dot(upper, lower) - along;
    float sine = vec3_dot(hinge, vec3_cross(upper, lower));
    float size_squared = cosine * cosine + sine * sine;
    float new_cosine = (reach * reach - vec3_dot(upper, upper) - vec3_dot(lower, lower)) / 2 - along;
    float new_sine = sqrtf(clamp(size_squared - new_cosine * new_cosine, 0, size_squared));
    return ik_turn_about(hinge, new_cosine * cosine + new_sine * sine, new_sine * cosine - new_cosine * sine);
}

#endif
