/* Splits palette entries into a rigid part, which takes a joint's bind frame to its posed frame, and a stretch. */
#include "base/wide.h"
#include "deform/palette.h"

typedef struct dual_affine {
    wide_vec3 columns[4];
} dual_affine;

/* Lanes past `count` repeat the first. */
SN_INLINE dual_affine dual_load(const sn_mat4 *matrices, size_t count) {
    const float *sources[SN_LANES];
    for (size_t lane = 0; lane < SN_LANES; lane++) sources[lane] = matrices[lane < count ? lane : 0].m;
    dual_affine out;
    for (size_t column = 0; column < 4; column++) {
        wide values[4];
        wide_gather(sources, 4 * column, values);
        out.columns[column] = (wide_vec3){values[0], values[1], values[2]};
    }
    return out;
}

SN_INLINE wide_vec3 dual_axis(float x, float y, float z) {
    return (wide_vec3){wide_splat(x), wide_splat(y), wide_splat(z)};
}

SN_INLINE wide_vec3 dual_direction(const dual_affine *a, wide_vec3 v) {
    return wide_vec3_combine(a->columns[0], a->columns[1], a->columns[2], v);
}

SN_INLINE wide_vec3 dual_minus(wide_vec3 a, wide_vec3 b) { return wide_vec3_madd(b, wide_splat(-1), a); }

/* A flat matrix counts as having the identity for its axes. */
SN_INLINE dual_affine dual_inverse(const dual_affine *a) {
    wide_vec3 rows[3];
    for (size_t i = 0; i < 3; i++) rows[i] = wide_vec3_cross(a->columns[(i + 1) % 3], a->columns[(i + 2) % 3]);
    wide volume = wide_vec3_dot(a->columns[0], rows[0]);
    wide solid = wide_less(wide_splat(1e-37F), wide_abs(volume));
    wide scale = wide_div(wide_splat(1), volume);
    for (size_t i = 0; i < 3; i++)
        rows[i] = wide_vec3_select(solid, wide_vec3_scale(rows[i], scale),
                                   dual_axis(i == 0 ? 1 : 0, i == 1 ? 1 : 0, i == 2 ? 1 : 0));
    dual_affine out = {
        {{rows[0].x, rows[1].x, rows[2].x}, {rows[0].y, rows[1].y, rows[2].y}, {rows[0].z, rows[1].z, rows[2].z}}};
    out.columns[3] = wide_vec3_scale(dual_direction(&out, a->columns[3]), wide_splat(-1));
    return out;
}

SN_INLINE wide_vec3 dual_direction_or(wide_vec3 v, wide_vec3 otherwise) {
    return wide_vec3_select(wide_less(wide_splat(1e-36F), wide_vec3_dot(v, v)), v, otherwise);
}

/* Keeps in `best` whichever multiple of the quaternion has the largest leading component, as that is the most exact. */
SN_INLINE void dual_offer(wide_quat *best, wide *largest, wide_quat q, wide leading) {
    wide better = wide_less(*largest, leading);
    *largest = wide_max(*largest, leading);
    *best = (wide_quat){wide_select(better, q.x, best->x), wide_select(better, q.y, best->y),
                        wide_select(better, q.z, best->z), wide_select(better, q.w, best->w)};
}

SN_INLINE wide_quat dual_quat_from_axes(wide_vec3 x, wide_vec3 y, wide_vec3 z) {
    wide one = wide_splat(1);
    wide xx = wide_sub(wide_add(one, x.x), wide_add(y.y, z.z));
    wide yy = wide_add(wide_sub(one, x.x), wide_sub(y.y, z.z));
    wide zz = wide_sub(wide_sub(one, x.x), wide_sub(y.y, z.z));
    wide largest = wide_add(wide_add(one, x.x), wide_add(y.y, z.z));
    wide_vec3 twist = {wide_sub(y.z, z.y), wide_sub(z.x, x.z), wide_sub(x.y, y.x)};
    wide xy = wide_add(x.y, y.x);
    wide xz = wide_add(x.z, z.x);
    wide yz = wide_add(y.z, z.y);
    wide_quat best = {twist.x, twist.y, twist.z, largest};
    dual_offer(&best, &largest, (wide_quat){xx, xy, xz, twist.x}, xx);
    dual_offer(&best, &largest, (wide_quat){xy, yy, yz, twist.y}, yy);
    dual_offer(&best, &largest, (wide_quat){xz, yz, zz, twist.z}, zz);
    return best;
}

/* Of any length. Mirroring goes to the x axis, and axes of length 0 are made up from the others. */
static wide_quat dual_orientation(const dual_affine *a) {
    wide_vec3 across = wide_vec3_cross(a->columns[1], a->columns[2]);
    wide mirrored = wide_less(wide_vec3_dot(a->columns[0], across), wide_splat(0));
    wide_vec3 x = wide_vec3_scale(a->columns[0], wide_select(mirrored, wide_splat(-1), wide_splat(1)));
    x = wide_vec3_normalize(dual_direction_or(x, dual_direction_or(across, dual_axis(1, 0, 0))));
    wide_vec3 y = dual_minus(a->columns[1], wide_vec3_scale(x, wide_vec3_dot(x, a->columns[1])));
    wide_vec3 any = dual_direction_or(wide_vec3_cross(dual_axis(0, 0, 1), x), dual_axis(0, 1, 0));
    y = wide_vec3_normalize(dual_direction_or(y, dual_direction_or(wide_vec3_cross(a->columns[2], x), any)));
    return dual_quat_from_axes(x, y, wide_vec3_cross(x, y));
}

/* Writes the `part`-th four floats of each entry. */
SN_INLINE void dual_store(sn_dual_joint *joints, size_t count, size_t part, wide_quat q) {
    wide quads[4];
    wide_transpose(q.x, q.y, q.z, q.w, quads);
    SN_UNROLL for (size_t lane = 0; lane < SN_LANES; lane++) {
        if (lane >= count) break;
        quad_store((float *)(joints + lane) + 4 * part,
                   lane < 4 ? wide_low(quads[lane % 4]) : wide_high(quads[lane % 4]));
    }
}

void SN_WIDE(sn_dual_joints_kernel)(const sn_skin *skin, const sn_mat4 *palette, size_t first, sn_dual_joint *joints) {
    size_t count = skin->joint_count - first;
    dual_affine entry = dual_load(palette + first, count);
    dual_affine bind = dual_load(skin->inverse_binds + first, count);
    bind = dual_inverse(&bind);
    dual_affine posed;
    for (size_t i = 0; i < 4; i++) posed.columns[i] = dual_direction(&entry, bind.columns[i]);
    wide_quat unbind = dual_orientation(&bind);
    unbind.w = wide_sub(wide_splat(0), unbind.w);
    wide_quat turn = wide_quat_normalize(wide_quat_mul(dual_orientation(&posed), unbind));

    dual_affine rigid;
    wide_quat_axes(turn, rigid.columns);
    wide_vec3 slip =
        dual_minus(dual_direction(&rigid, bind.columns[3]), posed.columns[3]); /* of the bind origin, by the stretch */
    wide_vec3 half_shift = wide_vec3_scale(dual_minus(entry.columns[3], slip), wide_splat(0.5F));
    dual_store(joints, count, 0, turn);
    dual_store(joints, count, 1,
               wide_quat_mul((wide_quat){half_shift.x, half_shift.y, half_shift.z, wide_splat(0)}, turn));
    for (size_t row = 0; row < 3; row++) {
        wide_vec3 axis = rigid.columns[row];
        dual_store(joints, count, 2 + row,
                   (wide_quat){wide_vec3_dot(axis, entry.columns[0]), wide_vec3_dot(axis, entry.columns[1]),
                               wide_vec3_dot(axis, entry.columns[2]), wide_vec3_dot(axis, slip)});
    }
}
