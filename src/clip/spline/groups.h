/* The sampler's second pass: turns a group's rows of values and its constants into pose values.
 * Only sample.wide.c includes this. */
#ifndef SN_CLIP_SPLINE_GROUPS_H
#define SN_CLIP_SPLINE_GROUPS_H

#include "clip/spline/channels.h"

SN_INLINE void spline_add_words(const uint8_t **words, size_t lanes, size_t count, int step, wide *rows) {
    size_t row_size = 2 * (size_t)sn_count_bits((unsigned)lanes);
    SN_UNROLL for (size_t row = 0; row < count; row++, *words += row_size) rows[row] =
        wide_madd(wide_expand_words(*words, lanes), wide_splat(sn_spline_step(step)), rows[row]);
}

/* Adds a set of constants to `rows`. */
SN_INLINE void spline_add_constants(const uint8_t **next, size_t count, wide *rows) {
    size_t lanes = (*next)[0];
    int step = (*next)[1];
    *next += 2;
    if (SN_RARELY(step & SN_SPLINE_TWO_WORDS))
        spline_add_words(next, lanes, count, --step - SN_SPLINE_WORD_STEPS, rows);
    spline_add_words(next, lanes, count, step, rows);
}

SN_INLINE wide_vec3 spline_constant_vector(const uint8_t **next, wide_vec3 base) {
    wide rows[3] = {base.x, base.y, base.z};
    spline_add_constants(next, 3, rows);
    return (wide_vec3){rows[0], rows[1], rows[2]};
}

SN_INLINE wide spline_row(const float *values, size_t row, bool arcs, wide *change) {
    wide first = wide_load(values + row * spline_row_size(arcs));
    wide second = arcs ? wide_load(values + row * spline_row_size(arcs) + SN_LANES) : first;
    *change = wide_shuffle(first, second, 1, 3, 1, 3);
    return arcs ? wide_shuffle(first, second, 0, 2, 0, 2) : first;
}

/* Positions, scales or morphs: the reference, plus constants, plus channels. Moves both pointers past what it reads. */
SN_INLINE void spline_offsets(const uint8_t **constants, const float **values, unsigned flags, bool arcs,
                              float fraction, size_t count, const float *reference, wide *rows) {
    SN_UNROLL for (size_t row = 0; row < count; row++) rows[row] = wide_load(reference + row * SN_LANES);
    if (flags & SN_SPLINE_CONSTANT) spline_add_constants(constants, count, rows);
    if (!(flags & SN_SPLINE_ANIMATED)) return;
    SN_UNROLL for (size_t row = 0; row < count; row++) {
        wide change;
        wide value = spline_row(*values, row, arcs, &change);
        rows[row] = wide_add(rows[row], arcs ? wide_madd(change, wide_splat(fraction), value) : value);
    }
    *values += count * spline_row_size(arcs);
}

/* 2 / (1 + |v|^2) */
SN_INLINE wide spline_stereographic_scale(wide_vec3 v) {
    return wide_div(wide_splat(2), wide_madd(v.z, v.z, wide_madd(v.y, v.y, wide_madd(v.x, v.x, wide_splat(1)))));
}

/* From modified Rodrigues parameters. */
SN_INLINE wide_quat spline_rotation(wide_vec3 parameters) {
    wide scale = spline_stereographic_scale(parameters);
    wide_vec3 vector = wide_vec3_scale(parameters, scale);
    return (wide_quat){vector.x, vector.y, vector.z, wide_sub(scale, wide_splat(1))};
}

/* sin(t * angle) / sin(angle), by its power series in gap = 1 - cos(angle). */
SN_INLINE wide spline_slerp_weight(wide gap, float t, int terms) {
    wide sum = wide_splat(t);
    wide square = wide_splat(t * t);
    SN_UNROLL for (int i = terms; i > 0; i--) {
        float divisor = 1.0F / (float)(i * (2 * i + 1));
        wide factor = wide_nmadd(square, wide_splat(divisor), wide_splat((float)(i * i) * divisor));
        sum = wide_madd(wide_mul(factor, gap), sum, wide_splat(t));
    }
    return sum;
}

/* The same series to three terms, which is exact in floats for turns of up to 60 degrees. Each term has its
 * coefficient for this frame's weight, and then for the next one's. */
typedef struct spline_series {
    float terms[4][4];
} spline_series;

SN_INLINE void spline_series_at(float t, spline_series *series) {
    quad term = quad_set(1 - t, t, 0, 0);
    quad square = quad_mul(term, term);
    quad_store(series->terms[0], term);
    SN_UNROLL for (int i = 1; i < 4; i++) {
        term = quad_mul(
            term, quad_mul(quad_sub(quad_splat((float)(i * i)), square), quad_splat(1.0F / (float)(i * (2 * i + 1)))));
        quad_store(series->terms[i], term);
    }
}

SN_INLINE wide spline_near_slerp_weight(wide gap, const spline_series *series, size_t end) {
    wide low = wide_madd(gap, wide_splat(series->terms[1][end]), wide_splat(series->terms[0][end]));
    wide high = wide_madd(gap, wide_splat(series->terms[3][end]), wide_splat(series->terms[2][end]));
    return wide_madd(wide_mul(gap, gap), high, low);
}

SN_INLINE wide_quat spline_slerp(wide_vec3 from, wide_vec3 change, const spline_series *series) {
    wide_vec3 to = {wide_add(from.x, change.x), wide_add(from.y, change.y), wide_add(from.z, change.z)};
    wide from_scale = spline_stereographic_scale(from);
    wide to_scale = spline_stereographic_scale(to);
    wide gap = wide_mul(wide_mul(wide_mul(wide_vec3_dot(change, change), wide_splat(0.5F)), from_scale), to_scale);
    wide from_weight = spline_near_slerp_weight(gap, series, 0);
    wide to_weight = spline_near_slerp_weight(gap, series, 1);
    wide distant = wide_less(wide_splat(0.134F), gap);
    if (SN_RARELY(wide_signs(distant))) {
        gap = wide_min(gap, wide_splat(2));
        from_weight = wide_select(distant, spline_slerp_weight(gap, series->terms[0][0], 16), from_weight);
        to_weight = wide_select(distant, spline_slerp_weight(gap, series->terms[0][1], 16), to_weight);
    }
    from_scale = wide_mul(from_scale, from_weight);
    to_scale = wide_mul(to_scale, to_weight);
    wide_vec3 vector = wide_vec3_madd(to, to_scale, wide_vec3_scale(from, from_scale));
    return (wide_quat){vector.x, vector.y, vector.z,
                       wide_sub(wide_add(from_scale, to_scale), wide_add(from_weight, to_weight))};
}

/* Turns the axis of `q` by the rotation that has the Gibbs vector `axes`. */
SN_INLINE wide_quat spline_tilt(wide_quat q, wide_vec3 axes) {
    wide_vec3 vector = {q.x, q.y, q.z};
    wide_vec3 across = wide_vec3_cross(axes, vector);
    wide_vec3 inward = wide_vec3_cross(axes, across);
    across = (wide_vec3){wide_add(across.x, inward.x), wide_add(across.y, inward.y), wide_add(across.z, inward.z)};
    vector = wide_vec3_madd(across, spline_stereographic_scale(axes), vector);
    return (wide_quat){vector.x, vector.y, vector.z, q.w};
}

enum {
    SPLINE_TURNING = SN_SPLINE_ANIMATED << SN_CHANNEL_ROTATION,
    SPLINE_TURNED = SN_SPLINE_CONSTANT << SN_CHANNEL_ROTATION
};

SN_INLINE wide_vec3 spline_zero(void) { return (wide_vec3){wide_splat(0), wide_splat(0), wide_splat(0)}; }

/* A group's rotations in their own frames. `values` is at its first row. */
SN_INLINE wide_quat spline_own_rotations(const uint8_t **constants, const float *values, unsigned flags, bool arcs,
                                         const spline_series *series) {
    wide_vec3 parameters = spline_zero();
    wide_vec3 change = parameters;
    if (flags & SPLINE_TURNING) {
        values += 3 * (flags & SN_SPLINE_ANIMATED) * spline_row_size(arcs);
        parameters = (wide_vec3){spline_row(values, 0, arcs, &change.x), spline_row(values, 1, arcs, &change.y),
                                 spline_row(values, 2, arcs, &change.z)};
    }
    if (flags & SPLINE_TURNED) parameters = spline_constant_vector(constants, parameters);
    return arcs && flags & SPLINE_TURNING ? spline_slerp(parameters, change, series) : spline_rotation(parameters);
}

SN_INLINE void spline_store_rows(const wide *rows, size_t count, unsigned lanes, float *to) {
    if (lanes == 0xFF) {
        SN_UNROLL for (size_t row = 0; row < count; row++) wide_store(to + row * SN_LANES, rows[row]);
    } else if (lanes) {
        wide mask = wide_lane_mask(lanes);
        SN_UNROLL for (size_t row = 0; row < count; row++)
            wide_store(to + row * SN_LANES, wide_select(mask, rows[row], wide_load(to + row * SN_LANES)));
    }
}

/* `own` is the group's own rotations, if it has any. */
SN_INLINE void spline_finish_nodes(const uint8_t **constants, const float **values, const wide_quat *own,
                                   unsigned flags, bool arcs, float fraction, const sn_pose_group *reference,
                                   const uint8_t lanes[3], sn_pose_group *out) {
    float *to = (float *)out; /* each store spans several rows */
    wide_quat q = wide_quat_load(reference->rows + SN_ROW_ROTATION);
    if (SN_RARELY(flags & SN_SPLINE_TURN))
        q = wide_quat_mul(q, spline_rotation(spline_constant_vector(constants, spline_zero())));
    if (flags & (SPLINE_TURNING | SPLINE_TURNED))
        q = wide_quat_mul(
            q, flags & SN_SPLINE_AXES ? spline_tilt(*own, spline_constant_vector(constants, spline_zero())) : *own);
    spline_store_rows((wide[4]){q.x, q.y, q.z, q.w}, 4, lanes[SN_CHANNEL_ROTATION], to + SN_ROW_ROTATION * SN_LANES);

    wide rows[3];
    spline_offsets(constants, values, flags >> SN_CHANNEL_POSITION, arcs, fraction, 3, reference->rows[SN_ROW_POSITION],
                   rows);
    spline_store_rows(rows, 3, lanes[SN_CHANNEL_POSITION], to + SN_ROW_POSITION * SN_LANES);
    *values += (flags & SPLINE_TURNING) * (3 * spline_row_size(arcs) / SPLINE_TURNING);
    spline_offsets(constants, values, flags >> SN_CHANNEL_SCALE, arcs, fraction, 3, reference->rows[SN_ROW_SCALE],
                   rows);
    spline_store_rows(rows, 3, lanes[SN_CHANNEL_SCALE], to + SN_ROW_SCALE * SN_LANES);
}

SN_INLINE void spline_finish_morphs(const uint8_t **constants, const float **values, unsigned flags, bool arcs,
                                    float fraction, unsigned lanes, float *out) {
    static const float none[SN_LANES] = {0};
    wide row;
    spline_offsets(constants, values, flags, arcs, fraction, 1, none, &row);
    spline_store_rows(&row, 1, lanes, out);
}

#endif
