/* Solves in the root's space, where the scales above it do not matter. Vectors are quads whose fourth lane is 0. */
#include "rig/ik/two_bone.h"
#include "base/wide.h"

SN_INLINE quad two_bone_cross(quad a, quad b) {
    quad mixed = quad_nmadd(quad_shuffle(a, a, 1, 2, 0, 3), b, quad_mul(a, quad_shuffle(b, b, 1, 2, 0, 3)));
    return quad_shuffle(mixed, mixed, 1, 2, 0, 3);
}

/* The sum of the first three lanes of each. */
SN_INLINE quad two_bone_sums(quad a, quad b, quad c, quad d) {
    quad ab = quad_zip_low(a, b);
    quad cd = quad_zip_low(c, d);
    quad third = quad_shuffle(quad_zip_high(a, b), quad_zip_high(c, d), 0, 1, 0, 1);
    return quad_add(quad_add(quad_shuffle(ab, cd, 0, 1, 0, 1), third), quad_shuffle(ab, cd, 2, 3, 2, 3));
}

SN_INLINE float two_bone_lane(quad a, int lane) {
    float lanes[4];
    quad_store(lanes, a);
    return lanes[lane];
}

SN_INLINE float two_bone_dot(quad a, quad b) {
    quad parts = quad_mul(a, b);
    return two_bone_lane(parts, 0) + two_bone_lane(parts, 1) + two_bone_lane(parts, 2);
}

SN_INLINE quad two_bone_scale(quad a, float by) { return quad_mul(a, quad_splat(by)); }
SN_INLINE quad two_bone_quad(sn_vec3 v, float last) { return quad_set(v.x, v.y, v.z, last); }

SN_INLINE sn_vec3 two_bone_vec3(quad a) {
    return (sn_vec3){two_bone_lane(a, 0), two_bone_lane(a, 1), two_bone_lane(a, 2)};
}

typedef struct two_bone_axes {
    quad x, y, z;
} two_bone_axes;

SN_INLINE two_bone_axes two_bone_load(const sn_mat4 *matrix) {
    return (two_bone_axes){quad_load(matrix->m), quad_load(matrix->m + 4), quad_load(matrix->m + 8)};
}

SN_INLINE quad two_bone_combine(two_bone_axes axes, quad v) {
    return quad_madd(
        axes.z, quad_shuffle(v, v, 2, 2, 2, 2),
        quad_madd(axes.y, quad_shuffle(v, v, 1, 1, 1, 1), quad_mul(axes.x, quad_shuffle(v, v, 0, 0, 0, 0))));
}

SN_INLINE two_bone_axes two_bone_inverse(two_bone_axes axes, float *determinant) {
    quad x = two_bone_cross(axes.y, axes.z);
    quad y = two_bone_cross(axes.z, axes.x);
    quad z = two_bone_cross(axes.x, axes.y);
    *determinant = two_bone_dot(axes.x, x);
    quad scale = quad_splat(1 / *determinant);
    quad low = quad_zip_low(x, y);
    return (two_bone_axes){quad_mul(quad_shuffle(low, z, 0, 1, 0, 3), scale),
                           quad_mul(quad_shuffle(low, z, 2, 3, 1, 3), scale),
                           quad_mul(quad_shuffle(quad_zip_high(x, y), z, 0, 1, 2, 3), scale)};
}

/* How far to reach for a target at `distance`. The curve leaves the straight line smoothly and never gets to `most`. */
SN_INLINE float two_bone_soften(float distance, float most, float soften) {
    float zone = most * clamp(soften, 0, 1);
    float past = distance - (most - zone);
    if (!(past > 0 && zone > 0)) return distance;
    float left = 1 / (1 + past / (2 * zone));
    return most - zone * left * left;
}

/* A straight limb with no hinge bends toward `lean`, or any way if that is in line with it too. */
static quad two_bone_any_hinge(quad upper, quad lean) {
    quad hinge = two_bone_cross(lean, upper);
    if (two_bone_dot(hinge, hinge) > SN_STRAIGHT_LIMB * two_bone_dot(lean, lean) * two_bone_dot(upper, upper))
        return hinge;
    return two_bone_quad(vec3_perpendicular(two_bone_vec3(upper)), 0);
}

/* Rolls the swung limb about the line to its target until it faces the pole. */
static sn_quat two_bone_face(sn_quat swing, sn_vec3 facing, sn_vec3 target, sn_vec3 pole) {
    sn_vec3 axis = vec3_normalize_or(target, (sn_vec3){0, 0, 0});
    sn_vec3 aside = vec3_cross(axis, pole);
    if (!(vec3_dot(aside, aside) > SN_STRAIGHT_LIMB * vec3_dot(pole, pole))) return swing;
    return quat_mul(ik_twist(axis, quat_rotate(swing, facing), pole), swing);
}

bool SN_WIDE(sn_two_bone_solve)(const sn_mat4 *const joints[3], const sn_two_bone *ik, float weight, sn_quat turns[2]) {
    two_bone_axes root = two_bone_load(joints[0]);
    two_bone_axes middle = two_bone_load(joints[1]);
    float handedness;
    two_bone_axes from_model = two_bone_inverse(root, &handedness);
    quad origin = quad_load(joints[0]->m + 12);
    quad joint = quad_load(joints[1]->m + 12);
    quad upper = two_bone_combine(from_model, quad_sub(joint, origin));
    quad lower = two_bone_combine(from_model, quad_sub(quad_load(joints[2]->m + 12), joint));
    quad target = two_bone_combine(from_model, quad_sub(two_bone_quad(ik->target, 1), origin));
    quad pole = ik->has_pole ? two_bone_combine(from_model, quad_sub(two_bone_quad(ik->pole, 1), origin)) : target;
    quad hinge = two_bone_cross(upper, lower);
    quad squares =
        two_bone_sums(quad_mul(upper, upper), quad_mul(lower, lower), quad_mul(target, target), quad_mul(hinge, hinge));
    quad lengths = quad_sqrt(squares);
    float upper_squared = two_bone_lane(squares, 0);
    float lower_squared = two_bone_lane(squares, 1);
    float most = two_bone_lane(lengths, 0) + two_bone_lane(lengths, 1);
    float distance = two_bone_lane(lengths, 2);
    turns[0] = turns[1] = quat_identity();
    if (!(weight > 0 && distance + most < 1e9F)) return false;

    /* A mirrored space turns the other way about the same axis. */
    handedness = copysignf(1, handedness * two_bone_dot(middle.x, two_bone_cross(middle.y, middle.z)));
    float cosine = two_bone_dot(upper, lower); /* this and the sines are times both bones' lengths across the hinge */
    float sine = two_bone_lane(lengths, 3);
    float along = 0;
    float across_squared = upper_squared;
    quad across = upper;
    quad fixed = upper;
    if (ik_is_zero(ik->limb.hinge) && two_bone_lane(squares, 3) > SN_STRAIGHT_LIMB * upper_squared * lower_squared) {
        hinge = quad_div(hinge, quad_shuffle(lengths, lengths, 3, 3, 3, 3));
    } else {
        quad given = two_bone_combine(from_model, two_bone_combine(middle, two_bone_quad(ik->limb.hinge, 0)));
        given = ik_is_zero(ik->limb.hinge) ? two_bone_any_hinge(upper, pole) : two_bone_scale(given, handedness);
        given = two_bone_quad(vec3_normalize_or(two_bone_vec3(given), (sn_vec3){1, 0, 0}), 0);
        quad parts = two_bone_sums(quad_mul(given, upper), quad_mul(given, lower), quad_mul(given, hinge), given);
        hinge = given;
        along = two_bone_lane(parts, 0) * two_bone_lane(parts, 1);
        cosine -= along;
        sine = two_bone_lane(parts, 2);
        across = quad_nmadd(hinge, quad_shuffle(parts, parts, 0, 0, 0, 0), upper);
        across_squared = two_bone_dot(across, across);
        fixed = quad_madd(hinge, quad_shuffle(parts, parts, 1, 1, 1, 1), upper);
    }

    float reach = ik->soften > 0 ? two_bone_soften(distance, most, ik->soften) : distance;
    float size = sqrtf(cosine * cosine + sine * sine);
    float new_cosine = clamp((reach * reach - upper_squared - lower_squared) / 2 - along, -size, size);
    float new_sine = sqrtf((size - new_cosine) * (size + new_cosine));
    quad bent = quad_madd(two_bone_cross(hinge, upper), quad_splat(new_sine), two_bone_scale(across, new_cosine));
    quad end = across_squared > 1e-10F * most * most ? quad_madd(bent, quad_splat(1 / across_squared), fixed)
                                                     : quad_add(upper, lower);
    turns[0] = ik_swing(two_bone_vec3(end), two_bone_vec3(target));
    if (ik->has_pole)
        turns[0] = two_bone_face(turns[0], two_bone_vec3(two_bone_cross(end, hinge)), two_bone_vec3(target),
                                 two_bone_vec3(pole));

    quad axis = two_bone_combine(root, hinge);
    axis = two_bone_sums(quad_mul(middle.x, axis), quad_mul(middle.y, axis), quad_mul(middle.z, axis), quad_splat(0));
    float axis_length = sqrtf(two_bone_dot(axis, axis));
    if (axis_length > 1e-18F && axis_length < 1e18F)
        turns[1] = ik_turn_about(two_bone_vec3(two_bone_scale(axis, handedness / axis_length)),
                                 new_cosine * cosine + new_sine * sine, new_sine * cosine - new_cosine * sine);
    if (weight >= 1) return fabsf(sqrtf(two_bone_dot(end, end)) - distance) <= 1e-4F * most;
    for (int i = 0; i < 2; i++) turns[i] = quat_nlerp(quat_identity(), turns[i], weight);
    return false;
}
