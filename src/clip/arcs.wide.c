#include "clip/arcs.h"
#include "base/wide.h"

/* A key with no direction becomes the identity. */
SN_INLINE wide_quat arcs_load_keys(const float *const *keys, size_t offset) {
    wide lanes[4];
    wide_gather(keys, offset, lanes);
    wide_quat q = {lanes[0], lanes[1], lanes[2], lanes[3]};
    wide square = wide_quat_dot(q, q);
    wide sound = wide_and(wide_less(wide_splat(1e-36F), square), wide_less(square, wide_splat(1e38F)));
    q = wide_quat_scale(q, wide_and(sound, wide_div(wide_splat(1), wide_sqrt(square))));
    q.w = wide_select(sound, q.w, wide_splat(1));
    return q;
}

/* sin(t * angle) / sin(angle), as a series in cos(angle) - 1. Seven terms are exact in floats up to 45 degrees. */
SN_INLINE wide arcs_weight(wide t, wide cosine_less_one) {
    wide square = wide_mul(t, t);
    wide sum = wide_splat(1);
    SN_UNROLL
    for (int i = 7; i > 0; i--) {
        float divisor = (float)(i * (2 * i + 1));
        wide term = wide_madd(square, wide_splat(1 / divisor), wide_splat((float)(-i * i) / divisor));
        sum = wide_madd(wide_mul(term, cosine_less_one), sum, wide_splat(1));
    }
    return wide_mul(t, sum);
}

/* Works within the half of the arc that `t` falls in, which keeps the angle in the series' range. */
SN_INLINE wide_quat arcs_slerp(wide_quat a, wide_quat b, wide t) {
    wide one = wide_splat(1);
    wide dot = wide_quat_dot(a, b);
    wide half_cosine = wide_sqrt(wide_madd(wide_abs(dot), wide_splat(0.5F), wide_splat(0.5F)));
    wide cosine_less_one = wide_sub(half_cosine, one);
    wide from_middle = wide_abs(wide_madd(t, wide_splat(2), wide_splat(-1)));
    wide end = arcs_weight(from_middle, cosine_less_one);
    wide both = wide_div(arcs_weight(wide_sub(one, from_middle), cosine_less_one), wide_add(half_cosine, half_cosine));
    wide early = wide_less(t, wide_splat(0.5F));
    wide nearer = wide_add(both, end);
    return wide_quat_madd(b, wide_xor(wide_select(early, both, nearer), wide_sign_bit(dot)),
                          wide_quat_scale(a, wide_select(early, nearer, both)));
}

void SN_WIDE(sn_arcs_kernel)(sn_arcs *arcs, sn_pose *pose) {
    size_t count = arcs->count;
    for (size_t i = count; i % SN_LANES; i++) {
        arcs->keys[i] = arcs->keys[0];
        arcs->fractions[i] = 0;
    }
    for (size_t first = 0; first < count; first += SN_LANES) {
        float rows[4][SN_LANES];
        wide_quat_store(rows, arcs_slerp(arcs_load_keys(arcs->keys + first, 0), arcs_load_keys(arcs->keys + first, 4),
                                         wide_load(arcs->fractions + first)));
        for (size_t lane = 0; lane < SN_LANES && first + lane < count; lane++)
            sn_pose_put_rotation(pose, arcs->nodes[first + lane],
                                 (sn_quat){rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]});
    }
    arcs->count = 0;
}
