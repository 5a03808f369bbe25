/* Eight vectors or quaternions at once, one in each lane. */
#ifndef SN_BASE_WIDE_ALGEBRA_H
#define SN_BASE_WIDE_ALGEBRA_H

typedef struct wide_vec3 {
    wide x, y, z;
} wide_vec3;

typedef struct wide_quat {
    wide x, y, z, w;
} wide_quat;

SN_INLINE wide wide_sign_bit(wide a) { return wide_and(a, wide_splat(-0.0F)); }
SN_INLINE wide wide_abs(wide a) { return wide_xor(a, wide_sign_bit(a)); }
SN_INLINE wide wide_lerp(wide a, wide b, wide t) { return wide_madd(wide_sub(b, a), t, a); }

/* Swaps rows and columns of the 4 x 4 floats in each half. */
SN_INLINE void wide_transpose(wide a, wide b, wide c, wide d, wide out[4]) {
    wide ab_low = wide_zip_low(a, b);
    wide ab_high = wide_zip_high(a, b);
    wide cd_low = wide_zip_low(c, d);
    wide cd_high = wide_zip_high(c, d);
    out[0] = wide_shuffle(ab_low, cd_low, 0, 1, 0, 1);
    out[1] = wide_shuffle(ab_low, cd_low, 2, 3, 2, 3);
    out[2] = wide_shuffle(ab_high, cd_high, 0, 1, 0, 1);
    out[3] = wide_shuffle(ab_high, cd_high, 2, 3, 2, 3);
}

/* The same for three rows, which is quicker. The last float of each quad means nothing. */
SN_INLINE void wide_transpose3(wide_vec3 v, wide out[4]) {
    wide low = wide_zip_low(v.x, v.y);
    wide high = wide_zip_high(v.x, v.y);
    out[0] = wide_shuffle(low, v.z, 0, 1, 0, 0);
    out[1] = wide_shuffle(low, v.z, 2, 3, 1, 1);
    out[2] = wide_shuffle(high, v.z, 0, 1, 2, 2);
    out[3] = wide_shuffle(high, v.z, 2, 3, 3, 3);
}

/* Four floats from each of eight arrays become four vectors, with one array in each lane. */
SN_INLINE void wide_gather(const float *const *arrays, size_t offset, wide out[4]) {
    wide pairs[4];
    SN_UNROLL
    for (size_t i = 0; i < 4; i++)
        pairs[i] = wide_join(quad_load(arrays[i] + offset), quad_load(arrays[i + 4] + offset));
    wide_transpose(pairs[0], pairs[1], pairs[2], pairs[3], out);
}

SN_INLINE wide_vec3 wide_vec3_load(const float (*rows)[SN_LANES]) {
    return (wide_vec3){wide_load(rows[0]), wide_load(rows[1]), wide_load(rows[2])};
}

SN_INLINE void wide_vec3_store(float (*rows)[SN_LANES], wide_vec3 v) {
    wide_store(rows[0], v.x);
    wide_store(rows[1], v.y);
    wide_store(rows[2], v.z);
}

SN_INLINE wide_vec3 wide_vec3_scale(wide_vec3 v, wide s) {
    return (wide_vec3){wide_mul(v.x, s), wide_mul(v.y, s), wide_mul(v.z, s)};
}

/* sum + v * s */
SN_INLINE wide_vec3 wide_vec3_madd(wide_vec3 v, wide s, wide_vec3 sum) {
    return (wide_vec3){wide_madd(v.x, s, sum.x), wide_madd(v.y, s, sum.y), wide_madd(v.z, s, sum.z)};
}

/* x * v.x + y * v.y + z * v.z */
SN_INLINE wide_vec3 wide_vec3_combine(wide_vec3 x, wide_vec3 y, wide_vec3 z, wide_vec3 v) {
    return wide_vec3_madd(z, v.z, wide_vec3_madd(y, v.y, wide_vec3_scale(x, v.x)));
}

SN_INLINE wide_vec3 wide_vec3_select(wide mask, wide_vec3 yes, wide_vec3 no) {
    return (wide_vec3){wide_select(mask, yes.x, no.x), wide_select(mask, yes.y, no.y), wide_select(mask, yes.z, no.z)};
}

SN_INLINE wide wide_vec3_dot(wide_vec3 a, wide_vec3 b) {
    return wide_madd(a.z, b.z, wide_madd(a.y, b.y, wide_mul(a.x, b.x)));
}

SN_INLINE wide_vec3 wide_vec3_cross(wide_vec3 a, wide_vec3 b) {
    return (wide_vec3){wide_nmadd(a.z, b.y, wide_mul(a.y, b.z)), wide_nmadd(a.x, b.z, wide_mul(a.z, b.x)),
                       wide_nmadd(a.y, b.x, wide_mul(a.x, b.y))};
}

/* What has no length stays zero. */
SN_INLINE wide_vec3 wide_vec3_normalize(wide_vec3 v) {
    wide length = wide_sqrt(wide_max(wide_vec3_dot(v, v), wide_splat(1e-37F)));
    return wide_vec3_scale(v, wide_div(wide_splat(1), length));
}

SN_INLINE wide_quat wide_quat_load(const float (*rows)[SN_LANES]) {
    return (wide_quat){wide_load(rows[0]), wide_load(rows[1]), wide_load(rows[2]), wide_load(rows[3])};
}

SN_INLINE void wide_quat_store(float (*rows)[SN_LANES], wide_quat q) {
    wide_vec3_store(rows, (wide_vec3){q.x, q.y, q.z});
    wide_store(rows[3], q.w);
}

SN_INLINE wide_quat wide_quat_scale(wide_quat q, wide s) {
    return (wide_quat){wide_mul(q.x, s), wide_mul(q.y, s), wide_mul(q.z, s), wide_mul(q.w, s)};
}

/* sum + q * s */
SN_INLINE wide_quat wide_quat_madd(wide_quat q, wide s, wide_quat sum) {
    return (wide_quat){wide_madd(q.x, s, sum.x), wide_madd(q.y, s, sum.y), wide_madd(q.z, s, sum.z),
                       wide_madd(q.w, s, sum.w)};
}

SN_INLINE wide wide_quat_dot(wide_quat a, wide_quat b) {
    return wide_add(wide_madd(a.y, b.y, wide_mul(a.x, b.x)), wide_madd(a.w, b.w, wide_mul(a.z, b.z)));
}

/* `q` is not zero. */
SN_INLINE wide_quat wide_quat_normalize(wide_quat q) {
    return wide_quat_scale(q, wide_div(wide_splat(1), wide_sqrt(wide_quat_dot(q, q))));
}

SN_INLINE wide_quat wide_quat_mul(wide_quat a, wide_quat b) {
    return (wide_quat){wide_nmadd(a.z, b.y, wide_madd(a.y, b.z, wide_madd(a.x, b.w, wide_mul(a.w, b.x)))),
                       wide_nmadd(a.x, b.z, wide_madd(a.z, b.x, wide_madd(a.y, b.w, wide_mul(a.w, b.y)))),
                       wide_nmadd(a.y, b.x, wide_madd(a.x, b.y, wide_madd(a.z, b.w, wide_mul(a.w, b.z)))),
                       wide_nmadd(a.z, b.z, wide_nmadd(a.y, b.y, wide_nmadd(a.x, b.x, wide_mul(a.w, b.w))))};
}

/* The x, y and z axes of unit quaternions. */
SN_INLINE void wide_quat_axes(wide_quat q, wide_vec3 axes[3]) {
    wide one = wide_splat(1);
    wide x2 = wide_add(q.x, q.x);
    wide y2 = wide_add(q.y, q.y);
    wide z2 = wide_add(q.z, q.z);
    wide wx = wide_mul(q.w, x2);
    wide wy = wide_mul(q.w, y2);
    wide wz = wide_mul(q.w, z2);
    wide not_x = wide_nmadd(q.x, x2, one);
    axes[0] = (wide_vec3){wide_nmadd(q.z, z2, wide_nmadd(q.y, y2, one)), wide_madd(q.x, y2, wz),
                          wide_sub(wide_mul(q.x, z2), wy)};
    axes[1] = (wide_vec3){wide_sub(wide_mul(q.x, y2), wz), wide_nmadd(q.z, z2, not_x), wide_madd(q.y, z2, wx)};
    axes[2] = (wide_vec3){wide_madd(q.x, z2, wy), wide_sub(wide_mul(q.y, z2), wx), wide_nmadd(q.y, y2, not_x)};
}

#endif
