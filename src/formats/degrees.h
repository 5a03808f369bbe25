/* Rotations from angles in degrees, which is most of the arithmetic in reading BVH and FBX. */
#ifndef SN_FORMATS_DEGREES_H
#define SN_FORMATS_DEGREES_H

#include "base/algebra.h"

/* `q` times a turn about axis 0, 1 or 2, or its negative. Good to 1e-11, and cheaper than sin and cos. */
static inline sn_dquat dquat_turn_degrees(sn_dquat q, unsigned axis, double degrees) {
    if (degrees == 0) return q;
    if (!(fabs(degrees) <= 180)) degrees = remainder(degrees, 360);

    /* Taylor series of a quarter of the angle, doubled. */
    double a = degrees * (SN_RADIANS_PER_DEGREE / 4);
    double b = a * a;
    double b2 = b * b;
    double sine =
        a * ((1 - b * (1. / 6)) + b2 * ((1. / 120 - b * (1. / 5040)) + b2 * (1. / 362880 - b * (1. / 39916800))));
    double cosine = (1 - b * 0.5) + b2 * ((1. / 24 - b * (1. / 720)) +
                                          b2 * ((1. / 40320 - b * (1. / 3628800)) + b2 * (1. / 479001600)));
    double s = 2 * sine * cosine;
    double c = (cosine - sine) * (cosine + sine);

    if (axis == 0) return (sn_dquat){q.x * c + q.w * s, q.y * c + q.z * s, q.z * c - q.y * s, q.w * c - q.x * s};
    if (axis == 1) return (sn_dquat){q.x * c - q.z * s, q.y * c + q.w * s, q.z * c + q.x * s, q.w * c - q.y * s};
    return (sn_dquat){q.x * c + q.y * s, q.y * c - q.x * s, q.z * c + q.w * s, q.w * c - q.z * s};
}

#endif
