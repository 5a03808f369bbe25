/* The fitter's model of a skeleton's error over a few frames, one frame in each lane. Only fit.wide.c includes this.
 *
 * With a mass on each point that is measured, the weighted squared error is the kinetic energy of an articulated body
 * whose joints move by their channels' errors. The articulated-body algorithm then gives, for each channel, the change
 * that best repairs the error made above it, given that the channels below will do the same. */
#ifndef SN_BAKE_ENCODE_ERROR_MODEL_H
#define SN_BAKE_ENCODE_ERROR_MODEL_H

#include "bake/encode/section.h"
#include "base/wide/bits.h"

/* A body's own points, and those of its whole subtree moved rigidly with it. The second is the error that shows when
 * the nodes below it are masked out, or it alone is. */
enum { OWN_POINTS, SUBTREE_POINTS, POINT_SETS };

typedef struct wide_box {
    wide_vec3 centre, half;
} wide_box;

/* Of points of unit mass about a body's origin, over the square of their precision. */
typedef struct moments {
    wide mass;
    wide first[3];
    wide second[3][3];
} moments;

/* Twists are (angular, linear at the body's origin), on the model's axes. */
typedef struct body_state {
    wide source[SN_SCALARS], decoded[SN_SCALARS];
    wide_vec3 axes[3];      /* the source's, in model space */
    wide_vec3 local_offset; /* from the parent, in its space */
    wide_vec3 offset;       /* the same in model space */
    wide_vec3 motions[6];   /* of the position and rotation scalars */
    wide shell[3];          /* in lengths of each axis */
    wide scale_weights[3];
    wide_box subtree; /* in the body's space */
    wide radius;      /* of the same points */
    moments moments[POINT_SETS];

    wide masses[POINT_SETS];
    wide inertia[6][6];
    wide gains[3][6];         /* of the rotation scalars */
    wide weights[SN_SCALARS]; /* the cost of a squared error that nothing below can repair */

    wide_vec3 axis_errors[3], origin_error, spin;
    wide_vec3 drift;         /* the part of the origin's error that positions cause */
    wide errors[POINT_SETS]; /* squared, in precisions */
} body_state;

SN_INLINE wide_vec3 model_add(wide_vec3 a, wide_vec3 b) {
    return (wide_vec3){wide_add(a.x, b.x), wide_add(a.y, b.y), wide_add(a.z, b.z)};
}
SN_INLINE wide_vec3 model_sub(wide_vec3 a, wide_vec3 b) {
    return (wide_vec3){wide_sub(a.x, b.x), wide_sub(a.y, b.y), wide_sub(a.z, b.z)};
}
SN_INLINE wide_vec3 model_abs(wide_vec3 a) { return (wide_vec3){wide_abs(a.x), wide_abs(a.y), wide_abs(a.z)}; }
SN_INLINE wide_vec3 model_min(wide_vec3 a, wide_vec3 b) {
    return (wide_vec3){wide_min(a.x, b.x), wide_min(a.y, b.y), wide_min(a.z, b.z)};
}
SN_INLINE wide_vec3 model_max(wide_vec3 a, wide_vec3 b) {
    return (wide_vec3){wide_max(a.x, b.x), wide_max(a.y, b.y), wide_max(a.z, b.z)};
}
SN_INLINE wide_vec3 model_splat(sn_vec3 v) { return (wide_vec3){wide_splat(v.x), wide_splat(v.y), wide_splat(v.z)}; }
SN_INLINE wide_vec3 model_vector(const wide *v) { return (wide_vec3){v[0], v[1], v[2]}; }
SN_INLINE wide_quat model_splat_quat(sn_quat q) {
    return (wide_quat){wide_splat(q.x), wide_splat(q.y), wide_splat(q.z), wide_splat(q.w)};
}
SN_INLINE wide model_length(wide_vec3 v) { return wide_sqrt(wide_vec3_dot(v, v)); }
SN_INLINE wide model_part(const wide_vec3 *v, size_t axis) { return axis == 0 ? v->x : axis == 1 ? v->y : v->z; }

SN_INLINE wide_vec3 model_apply(const wide_vec3 axes[3], wide_vec3 v) {
    return wide_vec3_madd(axes[2], v.z, wide_vec3_madd(axes[1], v.y, wide_vec3_scale(axes[0], v.x)));
}

/* What stands above the roots. */
static void model_set_ground(body_state *ground) {
    memset(ground, 0, sizeof *ground);
    ground->axes[0].x = ground->axes[1].y = ground->axes[2].z = wide_splat(1);
}

/* The state of body i is states[i], and that of the ground is states[-1]. */
SN_INLINE body_state *model_parent(body_state *states, const sn_body *body) { return states + body->member->parent; }

SN_INLINE const sn_transform *model_rest(const sn_section *section, const sn_body *body) {
    return &section->plan->skeleton->nodes[body->member->node].rest;
}

static void model_local_axes(const sn_section *section, const sn_body *body, const wide *scalars, wide_vec3 axes[3]) {
    wide_vec3 m = model_vector(scalars + SN_SCALAR_ROTATION);
    wide t = wide_div(wide_splat(2), wide_add(wide_splat(1), wide_vec3_dot(m, m)));
    wide_quat q = {wide_mul(m.x, t), wide_mul(m.y, t), wide_mul(m.z, t), wide_sub(t, wide_splat(1))};
    if (body->after.w != 1) q = wide_quat_mul(q, model_splat_quat(body->after));
    wide_quat_axes(wide_quat_mul(model_splat_quat(body->before), q), axes);
    wide_vec3 rest = model_splat(model_rest(section, body)->scale);
    wide_vec3 unit = model_splat(body->scale_unit);
    SN_UNROLL for (size_t axis = 0; axis < 3; axis++) axes[axis] = wide_vec3_scale(
        axes[axis], wide_madd(scalars[SN_SCALAR_SCALE + axis], model_part(&unit, axis), model_part(&rest, axis)));
}

/* The spin that each rotation scalar causes: the columns of 4 ((1 - |m|^2) I + 2 [m]x + 2 m m') / (1 + |m|^2)^2. */
static void model_rotation_motions(const sn_body *body, const body_state *parent, body_state *state) {
    const wide *m = state->source + SN_SCALAR_ROTATION;
    wide square = wide_vec3_dot(model_vector(m), model_vector(m));
    wide above = wide_add(wide_splat(1), square);
    wide size = wide_sqrt(wide_mul(wide_add(wide_add(wide_vec3_dot(parent->axes[0], parent->axes[0]),
                                                     wide_vec3_dot(parent->axes[1], parent->axes[1])),
                                            wide_vec3_dot(parent->axes[2], parent->axes[2])),
                                   wide_splat(1.0F / 3)));
    wide mirror = wide_sign_bit(wide_vec3_dot(parent->axes[0], wide_vec3_cross(parent->axes[1], parent->axes[2])));
    wide scale =
        wide_div(wide_xor(wide_splat(4), mirror), wide_mul(wide_mul(above, above), wide_max(size, wide_splat(1e-15F))));
    wide_vec3 before[3];
    wide_quat_axes(model_splat_quat(body->before), before);
    SN_UNROLL for (size_t k = 0; k < 3; k++) {
        wide column[3];
        SN_UNROLL for (size_t a = 0; a < 3; a++) column[a] = wide_mul(m[a], m[k]);
        column[k] = wide_madd(wide_sub(wide_splat(1), square), wide_splat(0.5F), column[k]);
        column[(k + 1) % 3] = wide_add(column[(k + 1) % 3], m[(k + 2) % 3]);
        column[(k + 2) % 3] = wide_sub(column[(k + 2) % 3], m[(k + 1) % 3]);
        wide_vec3 local = model_apply(before, wide_vec3_scale(model_vector(column), wide_add(scale, scale)));
        state->motions[SN_SCALAR_ROTATION + k] = model_apply(parent->axes, local);
    }
}

SN_INLINE void model_add_spread(moments *sum, wide_vec3 v, wide weight) {
    SN_UNROLL for (size_t a = 0; a < 3; a++) {
        wide weighted = wide_mul(model_part(&v, a), weight);
        SN_UNROLL for (size_t b = 0; b < 3; b++) sum->second[a][b] =
            wide_madd(weighted, model_part(&v, b), sum->second[a][b]);
    }
}

SN_INLINE void model_add_point(moments *sum, wide_vec3 point, wide weight) {
    sum->mass = wide_add(sum->mass, weight);
    SN_UNROLL for (size_t a = 0; a < 3; a++) sum->first[a] = wide_madd(model_part(&point, a), weight, sum->first[a]);
    model_add_spread(sum, point, weight);
}

/* The corners of a box together weigh as much as the three points of a shell. */
static void model_add_box(moments *sum, const wide_vec3 axes[3], const wide_box *box, float precision) {
    wide weight = wide_splat(3 / (precision * precision));
    model_add_point(sum, model_apply(axes, box->centre), weight);
    SN_UNROLL for (size_t axis = 0; axis < 3; axis++)
        model_add_spread(sum, wide_vec3_scale(axes[axis], model_part(&box->half, axis)), weight);
}

SN_INLINE wide_box model_vertex_box(const sn_body *body) {
    return (wide_box){model_splat(body->tolerance->centre), model_splat(body->tolerance->half)};
}

SN_INLINE void model_widen(wide_box *box, wide_box other) {
    wide_vec3 low = model_min(model_sub(box->centre, box->half), model_sub(other.centre, other.half));
    wide_vec3 high = model_max(model_add(box->centre, box->half), model_add(other.centre, other.half));
    *box = (wide_box){wide_vec3_scale(model_add(low, high), wide_splat(0.5F)),
                      wide_vec3_scale(model_sub(high, low), wide_splat(0.5F))};
}

static void model_place_points(const sn_body *body, body_state *state) {
    memset(state->moments, 0, sizeof state->moments);
    for (size_t axis = 0; axis < 3; axis++) {
        state->shell[axis] = wide_div(wide_splat(body->tolerance->shell),
                                      wide_max(model_length(state->axes[axis]), wide_splat(body->least_scale)));
        model_add_point(&state->moments[OWN_POINTS], wide_vec3_scale(state->axes[axis], state->shell[axis]),
                        wide_splat(1 / (body->precision * body->precision)));
    }
    wide_vec3 half = wide_vec3_scale(model_vector(state->shell), wide_splat(0.5F));
    state->subtree = (wide_box){half, half};
    if (body->tolerance->has_vertices) {
        wide_box box = model_vertex_box(body);
        model_add_box(&state->moments[OWN_POINTS], state->axes, &box, body->vertex_precision);
        model_widen(&state->subtree, box);
    }
    state->radius = model_length(model_add(model_abs(state->subtree.centre), state->subtree.half));
}

/* Boxes grow each time that they are turned, so along a chain they are also kept within a sphere. Any pose may lie
 * under an additive clip, so for that the sphere is all that is known. */
static void model_gather_subtree(const sn_section *section, const sn_body *body, body_state *state,
                                 body_state *parent) {
    wide_vec3 sphere = {state->radius, state->radius, state->radius};
    wide_vec3 zero = model_sub(sphere, sphere);
    wide_vec3 low = model_max(model_sub(state->subtree.centre, state->subtree.half), model_sub(zero, sphere));
    wide_vec3 high = model_min(model_add(state->subtree.centre, state->subtree.half), sphere);
    state->subtree = (wide_box){low, zero};
    model_widen(&state->subtree, (wide_box){high, zero});
    if (section->plan->clip->additive) state->subtree = (wide_box){zero, sphere};
    model_add_box(&state->moments[SUBTREE_POINTS], state->axes, &state->subtree, SN_PARTIAL_ALLOWANCE * body->finest);

    wide_vec3 local[3];
    model_local_axes(section, body, state->source, local);
    wide_vec3 extents[3] = {model_abs(local[0]), model_abs(local[1]), model_abs(local[2])};
    model_widen(&parent->subtree, (wide_box){model_add(state->local_offset, model_apply(local, state->subtree.centre)),
                                             model_apply(extents, state->subtree.half)});
    wide scale = wide_splat(0);
    for (size_t axis = 0; axis < 3; axis++) {
        wide square = wide_vec3_dot(local[axis], local[axis]);
        float unit = axis == 0 ? body->scale_unit.x : axis == 1 ? body->scale_unit.y : body->scale_unit.z;
        state->scale_weights[axis] = wide_div(
            wide_splat(unit * unit), wide_max(square, wide_splat(body->least_own_scale * body->least_own_scale)));
        scale = wide_max(scale, square);
    }
    parent->radius =
        wide_max(parent->radius, wide_madd(wide_sqrt(scale), state->radius, model_length(state->local_offset)));
}

SN_INLINE wide model_gather(const sn_scalar *scalar, const uint32_t frames[SN_LANES]) {
    const float *v = scalar->values;
    if (!scalar->stride) return wide_splat(v[0]);
    return wide_join(quad_set(v[frames[0]], v[frames[1]], v[frames[2]], v[frames[3]]),
                     quad_set(v[frames[4]], v[frames[5]], v[frames[6]], v[frames[7]]));
}

/* Takes the source at eight frames. Channels start out exact. */
static void model_load(const sn_section *section, body_state *states, const uint32_t frames[SN_LANES]) {
    model_set_ground(states - 1);
    for (size_t i = 0; i < section->plan->member_count; i++) {
        const sn_body *body = &section->bodies[i];
        const body_state *parent = model_parent(states, body);
        body_state *state = &states[i];
        for (size_t k = 0; k < SN_SCALARS; k++) {
            const sn_scalar *scalar = &body->scalars[k];
            state->source[k] = model_gather(scalar, frames);
            state->decoded[k] = scalar->role == SN_SCALAR_FIXED ? wide_splat(scalar->constant) : state->source[k];
        }
        wide_vec3 local[3];
        model_local_axes(section, body, state->source, local);
        for (size_t axis = 0; axis < 3; axis++) {
            state->axes[axis] = model_apply(parent->axes, local[axis]);
            state->motions[SN_SCALAR_POSITION + axis] = parent->axes[axis];
        }
        state->local_offset = model_add(model_splat(model_rest(section, body)->position), model_vector(state->source));
        state->offset = model_apply(parent->axes, state->local_offset);
        model_rotation_motions(body, parent, state);
        model_place_points(body, state);
    }
    for (size_t i = section->plan->member_count; i-- > 0;)
        model_gather_subtree(section, &section->bodies[i], &states[i], model_parent(states, &section->bodies[i]));
}

static void model_own_inertia(body_state *state) {
    const moments *own = &state->moments[OWN_POINTS];
    const moments *subtree = &state->moments[SUBTREE_POINTS];
    wide a = state->masses[OWN_POINTS];
    wide b = state->masses[SUBTREE_POINTS];
    wide zero = wide_splat(0);
    wide mass = wide_madd(own->mass, a, wide_mul(subtree->mass, b));
    wide squares[3];
    SN_UNROLL for (size_t i = 0; i < 3; i++) squares[i] =
        wide_madd(own->second[i][i], a, wide_mul(subtree->second[i][i], b));
    wide(*inertia)[6] = state->inertia;
    SN_UNROLL for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3;
        size_t k = (i + 2) % 3;
        wide first = wide_madd(own->first[k], a, wide_mul(subtree->first[k], b));
        inertia[i][i] = wide_add(squares[j], squares[k]);
        inertia[i][j] = inertia[j][i] = wide_nmadd(own->second[i][j], a, wide_nmadd(subtree->second[i][j], b, zero));
        inertia[3 + i][3 + i] = mass;
        inertia[3 + i][3 + j] = inertia[3 + j][3 + i] = inertia[i][3 + i] = inertia[3 + i][i] = zero;
        inertia[i][3 + j] = inertia[3 + j][i] = wide_sub(zero, first);
        inertia[j][3 + i] = inertia[3 + i][j] = first;
    }
}

/* Moves a body's inertia to its parent's origin, and adds it there. */
static void model_pass_up(body_state *state, body_state *parent) {
    wide(*inertia)[6] = state->inertia;
    SN_UNROLL for (size_t row = 0; row < 6; row++) {
        wide_vec3 moved = wide_vec3_cross(state->offset, model_vector(inertia[row] + 3));
        SN_UNROLL for (size_t i = 0; i < 3; i++) inertia[row][i] = wide_add(inertia[row][i], model_part(&moved, i));
    }
    SN_UNROLL for (size_t column = 0; column < 6; column++) {
        wide_vec3 moved =
            wide_vec3_cross(state->offset, (wide_vec3){inertia[3][column], inertia[4][column], inertia[5][column]});
        SN_UNROLL for (size_t i = 0; i < 6; i++) parent->inertia[i][column] =
            wide_add(parent->inertia[i][column],
                     i < 3 ? wide_add(inertia[i][column], model_part(&moved, i)) : inertia[i][column]);
    }
}

/* Keeps a weight above 0 where a body has shrunk away. */
SN_INLINE wide model_least_weight(const sn_scalar *scalar) {
    return wide_splat(0.01F / (scalar->limit * scalar->limit));
}

static void model_free_rotation(const sn_scalar *scalar, float gain, body_state *state, size_t axis) {
    wide_vec3 motion = state->motions[SN_SCALAR_ROTATION + axis];
    wide momentum[6];
    SN_UNROLL for (size_t i = 0; i < 6; i++) momentum[i] = wide_vec3_dot(model_vector(state->inertia[i]), motion);
    wide weight =
        wide_add(wide_max(wide_vec3_dot(model_vector(momentum), motion), wide_splat(0)), model_least_weight(scalar));
    state->weights[SN_SCALAR_ROTATION + axis] = weight;
    wide inverse = wide_div(wide_splat(gain > 0 ? 1 : 0), weight);
    SN_UNROLL for (size_t i = 0; i < 6; i++) {
        state->gains[axis][i] = wide_mul(momentum[i], inverse);
        wide share = wide_mul(state->gains[axis][i], wide_splat(gain));
        SN_UNROLL for (size_t j = 0; j < 6; j++) state->inertia[i][j] =
            wide_nmadd(share, momentum[j], state->inertia[i][j]);
    }
}

/* From the leaves to the roots: what an error in each channel costs, and how each rotation repairs those above it. */
static void model_weigh(const sn_section *section, body_state *states) {
    for (size_t i = 0; i < section->plan->member_count; i++) model_own_inertia(&states[i]);
    for (size_t i = section->plan->member_count; i-- > 0;) {
        const sn_body *body = &section->bodies[i];
        const sn_scalar *scalars = body->scalars;
        body_state *state = &states[i];
        wide(*inertia)[6] = state->inertia;
        for (size_t k = SN_SCALAR_SCALE; k < SN_SCALARS; k++) {
            if (scalars[k].role != SN_SCALAR_MOVING) continue;
            wide spread = wide_mul(wide_add(wide_add(inertia[0][0], inertia[1][1]), inertia[2][2]), wide_splat(0.5F));
            state->weights[k] =
                wide_madd(spread, state->scale_weights[k - SN_SCALAR_SCALE], model_least_weight(&scalars[k]));
        }
        for (size_t axis = 3; axis-- > 0;)
            if (scalars[SN_SCALAR_ROTATION + axis].role == SN_SCALAR_MOVING)
                model_free_rotation(&scalars[SN_SCALAR_ROTATION + axis], body->gain, state, axis);
        for (size_t k = 0; k < 3; k++) {
            if (scalars[k].role != SN_SCALAR_MOVING) continue;
            const wide_vec3 rows[3] = {model_vector(inertia[3] + 3), model_vector(inertia[4] + 3),
                                       model_vector(inertia[5] + 3)};
            state->weights[k] = wide_add(wide_vec3_dot(model_apply(rows, state->motions[k]), state->motions[k]),
                                         model_least_weight(&scalars[k]));
        }
        if (body->member->parent != SN_NONE) model_pass_up(state, model_parent(states, body));
    }
}

/* Counts the difference between a scalar's decoded value and its source. */
SN_INLINE void model_add_error(body_state *state, size_t k) {
    wide error = wide_sub(state->decoded[k], state->source[k]);
    if (k < SN_SCALAR_ROTATION) {
        state->drift = wide_vec3_madd(state->motions[k], error, state->drift);
        state->origin_error = wide_vec3_madd(state->motions[k], error, state->origin_error);
    } else if (k < SN_SCALAR_SCALE) {
        state->spin = wide_vec3_madd(state->motions[k], error, state->spin);
    }
}

static void model_inherit(const sn_body *body, const body_state *parent, body_state *state) {
    state->spin = parent->spin;
    state->drift = parent->drift;
    state->origin_error = model_add(parent->origin_error, model_apply(parent->axis_errors, state->local_offset));
    for (size_t k = 0; k < SN_SCALAR_SCALE; k++)
        if (body->scalars[k].role == SN_SCALAR_FIXED) model_add_error(state, k);
}

/* The value that would serve best. Positions repair only one another, so that rotations may be played alone. */
static wide model_target(const sn_body *body, const body_state *state, size_t k) {
    if (k >= SN_SCALAR_SCALE || body->gain == 0) return state->source[k];
    if (k < SN_SCALAR_ROTATION) {
        wide square = wide_max(wide_vec3_dot(state->motions[k], state->motions[k]),
                               wide_splat(body->least_scale * body->least_scale));
        return wide_sub(state->source[k], wide_div(wide_vec3_dot(state->motions[k], state->drift), square));
    }
    const wide *gains = state->gains[k - SN_SCALAR_ROTATION];
    return wide_sub(state->source[k], wide_add(wide_vec3_dot(model_vector(gains), state->spin),
                                               wide_vec3_dot(model_vector(gains + 3), state->origin_error)));
}

/* The largest squared displacement of a box's corners. */
static wide model_box_error(const body_state *state, const wide_box *box) {
    wide_vec3 centre = model_add(state->origin_error, model_apply(state->axis_errors, box->centre));
    wide_vec3 x = wide_vec3_scale(state->axis_errors[0], box->half.x);
    wide_vec3 y = wide_vec3_scale(state->axis_errors[1], box->half.y);
    wide_vec3 z = wide_vec3_scale(state->axis_errors[2], box->half.z);
    wide largest = wide_splat(0);
    SN_UNROLL for (unsigned edge = 0; edge < 4; edge++) {
        wide_vec3 middle = edge & 1 ? model_add(centre, x) : model_sub(centre, x);
        middle = edge & 2 ? model_add(middle, y) : model_sub(middle, y);
        largest = wide_max(largest,
                           wide_madd(wide_abs(wide_vec3_dot(middle, z)), wide_splat(2), wide_vec3_dot(middle, middle)));
    }
    return wide_add(largest, wide_vec3_dot(z, z));
}

/* The error of a body whose scalars are all decoded, by forward kinematics rather than by the model. */
static void model_measure(const sn_section *section, const sn_body *body, const body_state *parent, body_state *state) {
    wide_vec3 local[3];
    wide_vec3 above[3];
    model_local_axes(section, body, state->decoded, local);
    SN_UNROLL for (size_t axis = 0; axis < 3; axis++) above[axis] =
        model_add(parent->axes[axis], parent->axis_errors[axis]);
    wide own = wide_splat(0);
    SN_UNROLL for (size_t axis = 0; axis < 3; axis++) {
        state->axis_errors[axis] = model_sub(model_apply(above, local[axis]), state->axes[axis]);
        wide_vec3 moved = wide_vec3_madd(state->axis_errors[axis], state->shell[axis], state->origin_error);
        own = wide_max(own, wide_vec3_dot(moved, moved));
    }
    own = wide_mul(own, wide_splat(1 / (body->precision * body->precision)));
    if (body->tolerance->has_vertices) {
        wide_box box = model_vertex_box(body);
        own = wide_max(own, wide_mul(model_box_error(state, &box),
                                     wide_splat(1 / (body->vertex_precision * body->vertex_precision))));
    }
    float partial = SN_PARTIAL_ALLOWANCE * body->finest;
    wide per_margin = wide_splat(1 / (section->margin * section->margin));
    state->errors[OWN_POINTS] = wide_mul(own, per_margin);
    state->errors[SUBTREE_POINTS] =
        wide_mul(model_box_error(state, &state->subtree), wide_splat(1 / (partial * partial)));
}

#endif
