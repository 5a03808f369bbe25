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

/* Quad `part` of the entry that each lane has in one row of a block. */
SN_INLINE wide_quat skin_dual_part(const sn_dual_joint *palette, const uint16_t *joints, size_t row, bool shared,
                                   size_t part) {
    if (shared) {
        const float *values = (const float *)(palette + joints[row]) + 4 * part;
        return (wide_quat){wide_splat(values[0]), wide_splat(values[1]), wide_splat(values[2]), wide_splat(values[3])};
    }
    const float *entries[SN_LANES];
    SN_UNROLL
    for (size_t lane = 0; lane < SN_LANES; lane++)
        entries[lane] = (const float *)(palette + joints[row * SN_LANES + lane]);
    wide values[4];
    wide_gather(entries, 4 * part, values);
    return (wide_quat){values[0], values[1], values[2], values[3]};
}

SN_INLINE skin_matrices skin_mix_dual(const sn_dual_joint *palette, const uint16_t *joints, sn_lane_row *weights,
                                      size_t count, bool shared) {
    wide zero = wide_splat(0);
    wide_quat real = {zero, zero, zero, zero};
    wide_quat dual = real;
    wide_quat rows[3] = {real, real, real};
    wide_quat side = shared ? real : skin_dual_part(palette, joints, 0, false, 0);
    for (size_t i = 0; shared && i < count; i++)
        side = wide_quat_madd(skin_dual_part(palette, joints, i, true, 0),
                              wide_max(wide_sub(zero, wide_load(weights[i])), zero), side);
    for (size_t i = 0; i < count; i++) {
        wide_quat turn = skin_dual_part(palette, joints, i, shared, 0);
        wide weight = wide_xor(wide_abs(wide_load(weights[i])), wide_sign_bit(wide_quat_dot(turn, side)));
        real = wide_quat_madd(turn, weight, real);
        dual = wide_quat_madd(skin_dual_part(palette, joints, i, shared, 1), weight, dual);
    }
    for (size_t i = 0; i < count; i++) {
        SN_UNROLL
        for (size_t row = 0; row < 3; row++)
            rows[row] = wide_quat_madd(skin_dual_part(palette, joints, i, shared, 2 + row),
                                       wide_abs(wide_load(weights[i])), rows[row]);
    }
    wide unit = wide_div(wide_splat(1), wide_sqrt(wide_quat_dot(real, real)));
    real = wide_quat_scale(real, unit);
    wide_quat inverse = {wide_sub(zero, real.x), wide_sub(zero, real.y), wide_sub(zero, real.z), real.w};
    wide_vec3 shift = skin_vector_part(wide_quat_mul(dual, inverse));
    wide_vec3 axes[3];
    wide_quat_axes(real, axes);
    wide_vec3 origin = wide_vec3_combine(axes[0], axes[1], axes[2], (wide_vec3){rows[0].w, rows[1].w, rows[2].w});
    return (skin_matrices){wide_vec3_combine(axes[0], axes[1], axes[2], (wide_vec3){rows[0].x, rows[1].x, rows[2].x}),
                           wide_vec3_combine(axes[0], axes[1], axes[2], (wide_vec3){rows[0].y, rows[1].y, rows[2].y}),
                           wide_vec3_combine(axes[0], axes[1], axes[2], (wide_vec3){rows[0].z, rows[1].z, rows[2].z}),
                           wide_vec3_madd(shift, wide_add(unit, unit), origin)};
}

/* Where one block's vertices go. */
typedef struct skin_places {
    size_t first, lanes;
} skin_places;

SN_INLINE void skin_store_run(float *to, wide_vec3 v) {
    wide xy = wide_shuffle(v.x, v.y, 0, 2, 0, 2);
    wide yz = wide_shuffle(v.y, v.z, 1, 3, 1, 3);
    wide zx = wide_shuffle(v.z, v.x, 0, 2, 1, 3);
    wide a = wide_shuffle(xy, zx, 0, 2, 0, 2);
    wide b = wide_shuffle(yz, xy, 0, 2, 1, 3);
    wide c = wide_shuffle(zx, yz, 1, 3, 1, 3);
    wide_store(to, wide_lows(a, b));
    quad_store(to + 8, wide_low(c));
    quad_store(to + 12, wide_high(a));
    wide_store(to + 16, wide_highs(b, c));
}

SN_INLINE void skin_store(float *attribute, skin_places places, size_t stride, size_t width, wide_vec3 v, wide w) {
    if (stride == 0 && width == 3 && places.lanes == SN_LANES) {
        skin_store_run(attribute + places.first * 3, v);
        return;
    }
    wide vertices[4];
    if (width == 4)
        wide_transpose(v.x, v.y, v.z, w, vertices);
    else
        wide_transpose3(v, vertices);
    if (stride == 0) stride = width * sizeof(float);
    SN_UNROLL
    for (size_t lane = 0; lane < SN_LANES; lane++) {
        if (lane >= places.lanes) break;
        float *to = (float *)(void *)((uint8_t *)attribute + (places.first + lane) * stride);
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

/* The inverse transpose of `m` times `n`, at any length. */
SN_INLINE wide_vec3 skin_normal(skin_matrices m, wide_vec3 n) {
    /* The cofactors give n.x * (y cross z) + n.y * (z cross x) + n.z * (x cross y); the last two are one product. */
    wide_vec3 yz = wide_vec3_cross(m.y, m.z);
    wide_vec3 mixed = {wide_nmadd(m.z.x, n.y, wide_mul(m.y.x, n.z)), wide_nmadd(m.z.y, n.y, wide_mul(m.y.y, n.z)),
                       wide_nmadd(m.z.z, n.y, wide_mul(m.y.z, n.z))};
    wide mirrored = wide_sign_bit(wide_vec3_dot(m.x, yz));
    n = wide_vec3_madd(yz, n.x, wide_vec3_cross(m.x, mixed));
    return (wide_vec3){wide_xor(n.x, mirrored), wide_xor(n.y, mirrored), wide_xor(n.z, mirrored)};
}

/* The next block's data. */
typedef struct skin_cursor {
    const sn_vertex_block *block;
    const uint16_t *joints;
    sn_lane_row *weights, *vertices;
    size_t first, row_count;
    const sn_mat4 *palette;
    const sn_dual_joint *dual_palette;
} skin_cursor;

SN_INLINE skin_matrices skin_next_matrices(skin_cursor *at) {
    sn_vertex_block block = *at->block++;
    const uint16_t *joints = at->joints;
    sn_lane_row *weights = at->weights;
    at->weights += block.weight_rows;
    if (block.shared) {
        at->joints += block.weight_rows;
        if (at->dual_palette && block.weight_rows > 1)
            return skin_mix_dual(at->dual_palette, joints, weights, block.weight_rows, true);
        return skin_mix_shared(at->palette, joints, weights, block.weight_rows);
    }
    at->joints += (size_t)block.weight_rows * SN_LANES;
    if (at->dual_palette) return skin_mix_dual(at->dual_palette, joints, weights, block.weight_rows, false);
    return skin_mix_apart(at->palette, joints, weights, block.weight_rows);
}

/* Blocks of `lanes` vertices, at most SKIN_RUN. Directions get their length in a loop of their own: at the end of one
 * long chain of work per block, the square root would leave the processor waiting. */
enum { SKIN_RUN = 32 };

SN_INLINE void skin_run(skin_cursor *at, sn_vertex_output out, size_t blocks, size_t lanes) {
    wide_vec3 normals[SKIN_RUN];
    wide_quat tangents[SKIN_RUN];
    normals[0] = (wide_vec3){0};
    tangents[0] = (wide_quat){0};
    for (size_t i = 0; i < blocks; i++, at->vertices += at->row_count) {
        skin_places places = {at->first + i * SN_LANES, lanes};
        skin_matrices m = skin_next_matrices(at);
        if (out.positions) {
            wide_vec3 p = skin_load(at->vertices + SN_VERTEX_POSITION);
            p = wide_vec3_madd(m.z, p.z, wide_vec3_madd(m.y, p.y, wide_vec3_madd(m.x, p.x, m.origin)));
            skin_store(out.positions, places, out.stride, 3, p, p.z);
        }
        if (out.normals && out.quick_normals) {
            wide_vec3 n = wide_vec3_combine(m.x, m.y, m.z, skin_load(at->vertices + SN_VERTEX_NORMAL));
            skin_store(out.normals, places, out.stride, 3, n, n.z);
        } else if (out.normals) {
            normals[i] = skin_normal(m, skin_load(at->vertices + SN_VERTEX_NORMAL));
        }
        if (out.tangents) {
            wide_vec3 t = wide_vec3_combine(m.x, m.y, m.z, skin_load(at->vertices + SN_VERTEX_TANGENT));
            wide mirrored = wide_sign_bit(wide_vec3_dot(m.x, wide_vec3_cross(m.y, m.z)));
            tangents[i] =
                (wide_quat){t.x, t.y, t.z, wide_xor(wide_load(at->vertices[SN_VERTEX_TANGENT + 3]), mirrored)};
        }
    }
    for (size_t i = 0; out.normals && !out.quick_normals && i < blocks; i++) {
        wide_vec3 n = wide_vec3_normalize(normals[i]);
        skin_store(out.normals, (skin_places){at->first + i * SN_LANES, lanes}, out.stride, 3, n, n.z);
    }
    for (size_t i = 0; out.tangents && i < blocks; i++)
        skin_store(out.tangents, (skin_places){at->first + i * SN_LANES, lanes}, out.stride, 4,
                   wide_vec3_normalize(skin_vector_part(tangents[i])), tangents[i].w);
    at->first += blocks * SN_LANES;
}

static void skin_any_run(skin_cursor *cursor, const sn_vertex_output *out, size_t blocks, size_t lanes) {
    skin_cursor at = *cursor;
    skin_run(&at, *out, blocks, lanes);
    *cursor = at;
}

/* The commonest output, with all else known at compile time. */
SN_INLINE void skin_packed_run(skin_cursor *cursor, const sn_vertex_output *out, size_t blocks, bool quick) {
    skin_cursor at = *cursor;
    at.dual_palette = NULL;
    sn_vertex_output packed = {.positions = out->positions, .normals = out->normals, .quick_normals = quick};
    skin_run(&at, packed, blocks, SN_LANES);
    *cursor = at;
}

void SN_WIDE(sn_skin_kernel)(const sn_deformer *deformer, sn_lane_row *vertices, const sn_mat4 *palette,
                             const sn_vertex_output *out) {
    skin_cursor at = {deformer->blocks,    deformer->joints, deformer->weights,     vertices, 0,
                      deformer->row_count, palette,          deformer->dual_palette};
    size_t vertex_count = deformer->geometry->vertex_count;
    bool packed = out->positions && out->normals && !out->tangents && out->stride == 0 && !at.dual_palette;
    for (size_t left = vertex_count / SN_LANES; left > 0;) {
        size_t blocks = left < SKIN_RUN ? left : SKIN_RUN;
        if (!packed)
            skin_any_run(&at, out, blocks, SN_LANES);
        else if (out->quick_normals)
            skin_packed_run(&at, out, blocks, true);
        else
            skin_packed_run(&at, out, blocks, false);
        left -= blocks;
    }
    if (vertex_count % SN_LANES) skin_any_run(&at, out, 1, vertex_count % SN_LANES);
}
