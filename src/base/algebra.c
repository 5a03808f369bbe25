#include "base/algebra.h"

#include <stdint.h>
#include <string.h>

const sn_mat4 sn_identity_matrix = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};

sn_quat sn_quat_from_euler(sn_vec3 radians, sn_euler_order order) {
    return dquat_narrow(dquat_from_euler(vec3_widen(radians), order));
}

static double wrapped_angle(double radians) { return remainder(radians, 2 * SN_PI); }

/* Works from the sum and the difference of the outer angles. Gimbal lock loses only one of the two, so the result
 * stays the same rotation however near the lock it is. */
sn_vec3 sn_quat_to_euler(sn_quat rotation, sn_euler_order order) {
    const unsigned char *axes = euler_axes(order);
    double q[4];
    dquat_store(dquat_normalize(quat_widen(rotation)), q);
    double handedness = axes[1] == (axes[0] + 1) % 3 ? 1 : -1;
    double first = q[axes[0]];
    double middle = q[axes[1]];
    double last = q[axes[2]] * handedness;

    double sum_size = hypot(q[3] + middle, first + last);
    double difference_size = hypot(q[3] - middle, first - last);
    double half_sum = atan2(first + last, q[3] + middle);
    double half_difference = atan2(first - last, q[3] - middle);
    const double locked = 3e-7;
    if (difference_size < locked) half_difference = half_sum;
    if (sum_size < locked) half_sum = half_difference;

    double angles[3] = {0};
    angles[axes[0]] = wrapped_angle(half_sum + half_difference);
    angles[axes[1]] = 2 * atan2(sum_size, difference_size) - SN_PI / 2;
    angles[axes[2]] = wrapped_angle(half_sum - half_difference) * handedness;
    return dvec3_narrow(dvec3_load(angles));
}

sn_transform sn_transform_from_mat4(const sn_mat4 *matrix) {
    sn_dmat4 precise = mat4_widen(matrix);
    return dtransform_narrow(dtransform_from_mat4(&precise));
}

sn_mat4 sn_mat4_inverse(const sn_mat4 *matrix) {
    sn_dmat4 precise = mat4_widen(matrix);
    precise = dmat4_inverse(&precise);
    return dmat4_narrow(&precise);
}

sn_quat sn_quat_from_axis_angle(sn_vec3 axis, float radians) {
    return quat_normalize(quat_from_axis_angle(vec3_normalize_or(axis, (sn_vec3){0, 0, 0}), radians));
}

sn_quat sn_quat_from_mat4(const sn_mat4 *matrix) { return sn_transform_from_mat4(matrix).rotation; }
sn_quat sn_quat_multiply(sn_quat a, sn_quat b) { return quat_mul(a, b); }
sn_mat4 sn_mat4_multiply(const sn_mat4 *a, const sn_mat4 *b) { return mat4_mul(a, b); }
sn_vec3 sn_mat4_point(const sn_mat4 *matrix, sn_vec3 point) { return mat4_point(matrix, point); }
sn_mat4 sn_mat4_from_transform(sn_transform transform) { return mat4_from_transform(transform); }
sn_transform sn_transform_identity(void) { return transform_identity(); }

bool sn_all_finite(const float *values, size_t count) {
    /* Only an exponent of all ones carries into the sign bit. With no early exit, the loop vectorises. */
    uint32_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        carries |= (bits & 0x7f800000U) + 0x00800000U;
    }
    return carries >> 31 == 0;
}
