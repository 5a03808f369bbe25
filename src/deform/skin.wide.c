#include "base/wide.h"
#include "deform/deformer.h"

/* One affine matrix in each lane. */
typedef struct skin_matrices {
    wide_vec3 x, y, z, origin;
} skin_matrices;

void SN_WIDE(sn_morph_kernel)(sn_deformer *deformer, const sn_block_morph *morph, float weight) {
    wide factor = wide_splat(weight);
    sn_lane_row *offsets = morph->offsets;
    for (size_t i = 0; i < morph->block_count; i++) {
        sn_lane_row *rows = deformer->morphed + (size_t)morph->blocks[i] * deformer->row_count;
        for (size_t row = 0; row < morph->row_count; row++, offsets++)
            wide_store(rows[row], wide_madd(wide_load(*offsets), factor, wide_load(rows[row])));
    }
}

SN_INLINE wide_vec3 skin_splat_column(const float *column) {
    return (wide_vec3){wide_splat(column[0]), wide_splat(column[1]), wide_splat(column[2])};
}

SN_INLINE skin_matrices skin_mix_shared(const sn_mat4 *palette, const uint16_t *joints, sn_lane_row *weights,
                                        size_t count) {
    const float *m = palette[joints[0]].m;
    wide weight = wide_load(weights[0]);
    skin_matrices sum = {
        wide_vec3_scale(skin_splat_column(m), weight), wide_vec3_scale(skin_splat_column(m + 4), weight),
        wide_vec3_scale(skin_splat_column(m + 8), weight), wide_vec3_scale(skin_splat_column(m + 12), weight)};
    for (size_t i = 1; i < count; i++) {
        m = palette[joints[i]].m;
        weight = wide_load(weights[i]);
        sum.x = wide_vec3_madd(skin_splat_column(m), weight, sum.x);
        sum.y = wide_vec3_madd(skin_splat_column(m + 4), weight, sum.y);
        sum.z = wide_vec3_madd(skin_splat_column(m + 8), weight, sum.z);
        sum.origin = wide_vec3_madd(skin_splat_column(m + 12), weight, sum.origin);
    }
    return sum;
}

/* Quad i of the eight becomes lane i. */
SN_INLINE wide_quat skin_to_lanes(const wide pairs[4]) {
    wide out[4];
    wide_transpose(pairs[0], pairs[1], pairs[2], pairs[3], out);
    return (wide_quat){out[0], out[1], out[2], out[3]};
}

SN_INLINE wide_vec3 skin_vector_part(wide_quat q) { return (wide_vec3){q.x, q.y, q.z}; }

SN_INLINE skin_matrices skin_mix_apart(const sn_mat4 *palette, const uint16_t *joints, sn_lane_row *weights,
                                       size_t count) {
    wide columns[4][4];
    SN_UNROLL
    for (size_t lane = 0; lane < 4; lane++) {
        wide sums[2][2] = {{wide_splat(0), wide_splat(0)}, {wide_splat(0), wide_splat(0)}};
        for (size_t i = 0; i < count; i++) {
            SN_UNROLL
            for (size_t half = 0; half < 2; half++) {
                const float *m = palette[joints[i * SN_LANES + 4 * half + lane]].m;
                wide weight = wide_splat(weights[i][4 * half + lane]);
                sums[half][0] = wide_madd(wide_load(m), weight, sums[half][0]);
                sums[half][1] = wide_madd(wide_load(m + 8), weight, sums[half][1]);
            }
        }
        columns[0][lane] = wide_lows(sums[0][0], sums[1][0]);
        columns[1][lane] = wide_highs(sums[0][0], sums[1][0]);
        columns[2][lane] = wide_lows(sums[0][1], sums[1][1]);
        columns[3][lane] = wide_highs(sums[0][1], sums[1][1]);
    }
    return (skin_matrices){skin_vector_part(skin_to_lanes(columns[0])), skin_vector_part(skin_to_lanes(columns[1])),
                           skin_vector_part(skin_to_lanes(columns[2])), skin_vector_part(skin_to_lanes(columns[3]))};
}

/* Quad `part` of each lane's entry. */
SN_INLINE wide_quat skin_gather_dual(const sn_dual_joint *palette, const uint16_t *joints, size_t part) {
    wide pairs[4];
    SN_UNROLL
    for (size_t lane = 0; lane < 4; lane++)
        pairs[lane] = wide_join(quad_load((const float *)(palette + joints[lane]) + 4 * part),
                                quad_load((const float *)(palette + joints[lane + 4]) + 4 * part));
    return skin_to_lanes(pairs);
}

SN_INLINE wide_vec3 skin_combine(wide_vec3 x, wide_vec3 y, wide_vec3 z, wide_vec3 v) {
    return wide_vec3_madd(z, v.z, wide_vec3_madd(y, v.y, wide_vec3_scale(x, v.x)));
}

static skin_matrices skin_mix_dual(const sn_dual_joint *palette, const uint16_t *joints, sn_lane_row *weights,
                                   size_t count) {
    wide zero = wide_splat(0);
    wide_quat real = {zero, zero, zero, zero};
    wide_quat dual = real;
    wide_quat rows[3] = {real, real, real};
    wide_quat side = skin_gather_dual(palette, joints, 0);
    for (size_t i = 0; i < count; i++, joints += SN_LANES) {
        wide weight = wide_load(weights[i]);
        wide_quat turn = skin_gather_dual(palette, joints, 0);
        wide sided = wide_xor(weight, wide_sign_bit(wide_quat_dot(turn, side)));
        real = wide_quat_madd(turn, sided, real);
        dual = wide_quat_madd(skin_gather_dual(palette, joints, 1), sided, dual);
        for (size_t row = 0; row < 3; row++)
            rows[row] = wide_quat_madd(skin_gather_dual(palette, joints, 2 + row), weight, rows[row]);
    }
    wide unit = wide_div(wide_splat(1), wide_sqrt(wide_quat_dot(real, real)));
    real = wide_quat_scale(real, unit);
    wide_quat inverse = {wide_sub(zero, real.x), wide_sub(zero, real.y), wide_sub(zero, real.z), real.w};
    wide_vec3 shift = skin_vector_part(wide_quat_mul(dual, inverse));
    wide_vec3 axes[3];
    wide_quat_axes(real, axes);
    wide_vec3 origin = skin_combine(axes[0], axes[1], axes[2], (wide_vec3){rows[0].w, rows[1].w, rows[2].w});
    return (skin_matrices){skin_combine(axes[0], axes[1], axes[2], (wide_vec3){rows[0].x, rows[1].x, rows[2].x}),
                           skin_combine(axes[0], axes[1], axes[2], (wide_vec3){rows[0].y, rows[1].y, rows[2].y}),
                           skin_combine(axes[0], axes[1], axes[2], (wide_vec3){rows[0].z, rows[1].z, rows[2].z}),
                           wide_vec3_madd(shift, wide_add(unit, unit), origin)};
}

/* `sign` is a sign bit to apply. What has no length stays zero. */
SN_INLINE wide_vec3 skin_normalize(wide_vec3 v, wide sign) {
    wide length = wide_sqrt(wide_max(wide_vec3_dot(v, v), wide_splat(1e-37F)));
    return wide_vec3_scale(v, wide_div(wide_xor(wide_splat(1), sign), length));
}

/* Writes the first `lanes` vertices' `width` floats. */
SN_INLINE void skin_store(float *attribute, size_t first, size_t lanes, size_t stride, size_t width, wide_vec3 v,
                          wide w) {
    if (stride == 0 && width == 3 && lanes == SN_LANES) {
        wide xy = wide_shuffle(v.x, v.y, 0, 2, 0, 2);
        wide yz = wide_shuffle(v.y, v.z, 1, 3, 1, 3);
        wide zx = wide_shuffle(v.z, v.x, 0, 2, 1, 3);
        wide a = wide_shuffle(xy, zx, 0, 2, 0, 2);
        wide b = wide_shuffle(yz, xy, 0, 2, 1, 3);
        wide c = wide_shuffle(zx, yz, 1, 3, 1, 3);
        float *to = attribute + first * 3;
        wide_store(to, wide_lows(a, b));
        quad_store(to + 8, wide_low(c));
        quad_store(to + 12, wide_high(a));
        wide_store(to + 16, wide_highs(b, c));
        return;
    }
    wide vertices[4];
    wide_transpose(v.x, v.y, v.z, w, vertices);
    if (stride == 0) stride = width * sizeof(float);
    SN_UNROLL
    for (size_t lane = 0; lane < SN_LANES; lane++) {
        if (lane >= lanes) break;
        float *to = (float *)(void *)((uint8_t *)attribute + (first + lane) * stride);
        quad vertex = lane < 4 ? wide_low(vertices[lane % 4]) : wide_high(vertices[lane % 4]);
        if (width == 4)
            quad_store(to, vertex);
        else
            quad_store3(to, vertex);
    }
}

SN_INLINE wide_vec3 skin_load(sn_lane_row *rows) {
    return (wide_vec3){wide_load(rows[0]), wide_load(rows[1]), wide_load(rows[2])};
}

SN_INLINE void skin_apply(skin_matrices m, sn_lane_row *rows, sn_vertex_output out, size_t first, size_t lanes) {
    if (out.positions) {
        wide_vec3 p = skin_load(rows + SN_VERTEX_POSITION);
        p = wide_vec3_madd(m.z, p.z, wide_vec3_madd(m.y, p.y, wide_vec3_madd(m.x, p.x, m.origin)));
        skin_store(out.positions, first, lanes, out.stride, 3, p, p.z);
    }
    if (!out.normals && !out.tangents) return;
    /* The cofactors are the inverse transpose times the determinant, whose sign must come out again. */
    wide_vec3 yz = wide_vec3_cross(m.y, m.z);
    wide mirrored = wide_sign_bit(wide_vec3_dot(m.x, yz));
    if (out.normals) {
        wide_vec3 n = skin_load(rows + SN_VERTEX_NORMAL);
        /* n.y * (z cross x) + n.z * (x cross y), as one cross product. */
        wide_vec3 mixed = {wide_nmadd(m.z.x, n.y, wide_mul(m.y.x, n.z)), wide_nmadd(m.z.y, n.y, wide_mul(m.y.y, n.z)),
                           wide_nmadd(m.z.z, n.y, wide_mul(m.y.z, n.z))};
        n = skin_normalize(wide_vec3_madd(yz, n.x, wide_vec3_cross(m.x, mixed)), mirrored);
        skin_store(out.normals, first, lanes, out.stride, 3, n, n.z);
    }
    if (out.tangents) {
        wide_vec3 t = skin_normalize(skin_combine(m.x, m.y, m.z, skin_load(rows + SN_VERTEX_TANGENT)), wide_splat(0));
        skin_store(out.tangents, first, lanes, out.stride, 4, t,
                   wide_xor(wide_load(rows[SN_VERTEX_TANGENT + 3]), mirrored));
    }
}

void SN_WIDE(sn_skin_kernel)(const sn_deformer *deformer, sn_lane_row *vertices, const sn_mat4 *palette,
                             const sn_vertex_output *out) {
    const sn_vertex_output output = *out;
    const sn_dual_joint *dual_palette = deformer->dual_palette;
    const sn_vertex_block *block = deformer->blocks;
    const uint16_t *joints = deformer->joints;
    sn_lane_row *weights = deformer->weights;
    size_t row_count = deformer->row_count;
    size_t vertex_count = deformer->geometry->vertex_count;
    for (size_t first = 0; first < vertex_count; first += SN_LANES, block++, vertices += row_count) {
        size_t count = block->weight_rows;
        skin_matrices m;
        if (block->shared) {
            m = skin_mix_shared(palette, joints, weights, count);
            joints += count;
        } else {
            m = dual_palette ? skin_mix_dual(dual_palette, joints, weights, count)
                             : skin_mix_apart(palette, joints, weights, count);
            joints += count * SN_LANES;
        }
        weights += count;
        skin_apply(m, vertices, output, first, vertex_count - first < SN_LANES ? vertex_count - first : SN_LANES);
    }
}
