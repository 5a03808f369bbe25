/* Chooses one channel's step and residuals in one block. Only fit.wide.c includes this. */
#ifndef SN_BAKE_ENCODE_ROWS_H
#define SN_BAKE_ENCODE_ROWS_H

#include "bake/encode/section.h"
#include "base/wide/bits.h"

/* A block's rows, ordered so that each comes after those that predict it. */
typedef struct row_order {
    uint32_t count;
    struct row_place {
        const sn_spline_tap *tap;
        uint32_t row, level;
    } places[SN_SPLINE_BLOCK];
} row_order;

/* By row. Values are counted from the line between the block's keys. */
typedef struct row_choice {
    float fields[SN_SPLINE_BLOCK], widths[SN_SPLINE_BLOCK], values[SN_SPLINE_BLOCK];
    float cost;
    int code;
} row_choice;

typedef struct row_problem {
    const row_order *order;
    const sn_scalar *channel;
    float targets[SN_SPLINE_BLOCK], weights[SN_SPLINE_BLOCK];
    float room[SN_SPLINE_BLOCK]; /* the width that the rest of the bundle needs anyway */
    float bit_price, widening_price;
} row_problem;

static row_order rows_order(uint32_t intervals) {
    row_order order = {0};
    for (uint32_t level = 0; level < SN_SPLINE_LEVELS; level++) {
        for (uint32_t frame = 1; frame < intervals; frame++) {
            const sn_spline_tap *tap = sn_spline_tap_at(intervals, frame);
            if (sn_tap_level(tap, frame) == level)
                order.places[order.count++] = (struct row_place){tap, frame - 1, level};
        }
    }
    return order;
}

/* Large errors cost more than their squares, since it is the largest that is bounded. */
#define ROWS_PEAK_PRICE 0.2F
#define ROWS_FORBIDDEN 1e9F

SN_INLINE float rows_sum(wide a) {
    float lanes[4];
    quad_store(lanes, quad_add(wide_low(a), wide_high(a)));
    return lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

/* `value` and `width` are alternatives for one row, or those of several rows. */
SN_INLINE wide rows_cost(const row_problem *problem, wide error, wide weight, wide width, wide room) {
    wide square = wide_mul(error, error);
    wide loss = wide_mul(square, weight);
    wide cost = wide_madd(wide_mul(loss, wide_splat(ROWS_PEAK_PRICE)), loss,
                          wide_madd(width, wide_splat(problem->bit_price), loss));
    cost = wide_madd(wide_max(wide_sub(width, room), wide_splat(0)), wide_splat(problem->widening_price), cost);
    wide beyond = wide_less(wide_splat(problem->channel->limit * problem->channel->limit), square);
    return wide_add(cost, wide_and(beyond, wide_splat(ROWS_FORBIDDEN)));
}

/* What an earlier choice costs now. Rows past the last are zero throughout. */
static float rows_present_cost(const row_problem *problem, const row_choice *choice) {
    wide cost = wide_splat(0);
    for (size_t i = 0; i < SN_SPLINE_BLOCK; i += SN_LANES) {
        wide error = wide_sub(wide_load(choice->values + i), wide_load(problem->targets + i));
        cost = wide_add(cost, rows_cost(problem, error, wide_load(problem->weights + i), wide_load(choice->widths + i),
                                        wide_load(problem->room + i)));
    }
    return rows_sum(cost);
}

SN_INLINE quad rows_constant(uint32_t bits) { return quad_splat(sn_load_f32(&bits)); }

/* The nearest whole number that fits the widest field. */
SN_INLINE quad rows_round(quad a) {
    quad sign = quad_and(a, quad_splat(-0.0F));
    quad big = quad_splat(1 << (SN_SPLINE_MAX_WIDTH - 1));
    quad size = quad_min(quad_xor(a, sign), quad_sub(big, quad_splat(1)));
    return quad_xor(quad_sub(quad_add(size, big), big), sign);
}

/* Tries all four steps side by side, going down the tree and predicting from what was chosen. Each residual is rounded,
 * or clamped to one bit less, or dropped. Keeps the choice unless one of the four beats `best`. */
static void rows_choose(const row_problem *problem, float best, row_choice *choice) {
    int finest = problem->channel->step + SN_SPLINE_FINEST_DETAIL;
    quad steps = quad_set(sn_spline_step(finest), sn_spline_step(finest + 1), sn_spline_step(finest + 2),
                          sn_spline_step(finest + 3));
    quad per_step = quad_div(quad_splat(1), steps);
    quad zero = quad_splat(0);
    quad one = quad_splat(1);
    quad total = zero;
    quad fields[SN_SPLINE_BLOCK], widths[SN_SPLINE_BLOCK], values[SN_SPLINE_BLOCK];
    for (const struct row_place *place = problem->order->places; place < problem->order->places + problem->order->count;
         place++) {
        quad predicted = zero;
        for (size_t level = 0; level < place->level; level++)
            predicted = quad_madd(fields[place->tap->rows[level]], quad_splat(place->tap->weights[level]), predicted);
        quad wanted = quad_sub(quad_mul(quad_splat(problem->targets[place->row]), per_step), predicted);
        quad nearest = rows_round(wanted);
        /* A field f has as many bits as |2 f + 1|, except that 0 has none. */
        quad top = quad_and(quad_madd(nearest, quad_splat(2), one), rows_constant(0x7F800000));
        quad width = quad_and(quad_madd(quad_from_ints(top), quad_splat(1.0F / (1 << 23)), quad_splat(-126)),
                              quad_less(zero, quad_mul(nearest, nearest)));
        quad half = quad_mul(top, quad_splat(0.5F));
        quad narrower =
            quad_and(quad_max(quad_min(nearest, quad_sub(half, one)), quad_sub(zero, half)), quad_less(one, width));
        quad narrower_width = quad_and(quad_sub(width, one), quad_less(zero, quad_mul(narrower, narrower)));

        wide errors =
            wide_mul(wide_join(quad_sub(wanted, nearest), quad_sub(wanted, narrower)), wide_join(steps, steps));
        wide costs = rows_cost(problem, errors, wide_splat(problem->weights[place->row]),
                               wide_join(width, narrower_width), wide_splat(problem->room[place->row]));
        quad dropped = wide_low(rows_cost(problem, wide_join(quad_mul(wanted, steps), zero),
                                          wide_splat(problem->weights[place->row]), wide_splat(0), wide_splat(0)));
        quad narrow = quad_less(wide_high(costs), wide_low(costs));
        quad cost = quad_min(wide_high(costs), wide_low(costs));
        quad keep = quad_less(cost, dropped);
        fields[place->row] = quad_and(quad_select(narrow, narrower, nearest), keep);
        widths[place->row] = quad_and(quad_select(narrow, narrower_width, width), keep);
        values[place->row] = quad_mul(quad_add(predicted, fields[place->row]), steps);
        total = quad_add(total, quad_min(cost, dropped));
    }
    float totals[4];
    quad_store(totals, total);
    int code = SN_NONE;
    for (int i = 0; i < 4; i++)
        if (totals[i] < best) best = totals[code = i];
    choice->cost = best;
    if (code == SN_NONE) return;
    choice->code = code;
    for (size_t row = 0; row < problem->order->count; row++) {
        size_t at = sizeof(quad) * row + sizeof(float) * (size_t)code;
        choice->fields[row] = sn_load_f32((const uint8_t *)fields + at);
        choice->widths[row] = sn_load_f32((const uint8_t *)widths + at);
        choice->values[row] = sn_load_f32((const uint8_t *)values + at);
    }
}

#endif
