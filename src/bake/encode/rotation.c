/* Chooses the frame in which a body's rotation is cheapest to store. */
#include "bake/encode/section.h"

/* Parameters grow without bound as a rotation's w nears -1. */
#define COMFORTABLE_W (-0.25F)
#define LEAST_W (-0.6F)
#define AXES_STEP (1.0F / 32768)
#define TURN_STEP (1.0F / 64)

/* What axes cost: to store, for the roughness of the estimate, and in sampling time for their group. */
#define AXES_BITS 40
#define AXES_DOUBT 1.02F
#define AXES_BITS_A_FRAME 4.0F

static sn_vec3 parameters_of(sn_quat q) { return vec3_scale(quat_vector(q), 1 / (1 + q.w)); }

static sn_quat rotation_of(sn_vec3 parameters) {
    float scale = 2 / (1 + vec3_dot(parameters, parameters));
    return (sn_quat){parameters.x * scale, parameters.y * scale, parameters.z * scale, scale - 1};
}

static sn_vec3 round_to(sn_vec3 v, float step) {
    return vec3_scale((sn_vec3){roundf(v.x / step), roundf(v.y / step), roundf(v.z / step)}, step);
}

static float least_dot(const sn_quat *rotations, size_t count, sn_quat centre, float enough) {
    float least = 1;
    for (size_t i = 0; i < count && least > enough; i++) {
        float dot = quat_dot(rotations[i], centre);
        if (dot < least) least = dot;
    }
    return least;
}

static float next_random(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return (float)(*seed >> 8) / (1 << 23) - 1;
}

/* Seeks a rotation that the whole path stays near: its mean, then any, then those close to the best so far. */
static sn_quat find_centre(const sn_quat *rotations, size_t count, sn_quat sum) {
    sn_quat best = quat_normalize(sum);
    float best_dot = least_dot(rotations, count, best, -1);
    uint32_t seed = 1;
    for (int attempt = 0; attempt < 200 && best_dot < COMFORTABLE_W; attempt++) {
        float random[4];
        for (size_t i = 0; i < 4; i++) random[i] = next_random(&seed);
        sn_quat centre = quat_normalize(quat_add(quat_load(random), quat_scale(best, attempt > 60 ? 3 : 0)));
        float dot = least_dot(rotations, count, centre, best_dot);
        if (dot > best_dot) {
            best = centre;
            best_dot = dot;
        }
    }
    return best;
}

/* Makes the path continuous, and takes a turn out of it if it passes too far from rest. */
static bool choose_turn(sn_body *body, sn_quat *rotations, size_t count) {
    sn_quat sum = rotations[0];
    for (size_t i = 1; i < count; i++) sum = quat_add(sum, rotations[i] = quat_toward(rotations[i], rotations[i - 1]));
    sn_quat centre = {0, 0, 0, sum.w < 0 ? -1 : 1};
    if (least_dot(rotations, count, centre, COMFORTABLE_W) <= COMFORTABLE_W) {
        sn_quat found = find_centre(rotations, count, sum);
        body->turn = round_to(parameters_of(quat_toward(found, quat_identity())), TURN_STEP);
        centre = quat_toward(rotation_of(body->turn), found);
        if (least_dot(rotations, count, centre, LEAST_W) <= LEAST_W) return false;
    }
    for (size_t i = 0; i < count; i++) rotations[i] = quat_mul(quat_conjugate(centre), rotations[i]);
    return true;
}

static void turn_pair(double *a, double *b, double cosine, double sine) {
    double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

/* The Gibbs vector of the least rotation that takes x, y and z to a symmetric matrix's principal axes. */
static sn_vec3 principal_axes(double matrix[3][3]) {
    sn_dquat axes = dquat_identity();
    for (size_t sweep = 0; sweep < 18; sweep++) {
        size_t p = sweep % 3;
        size_t q = (p + 1) % 3;
        if (matrix[p][q] == 0) continue;
        double angle = atan(2 * matrix[p][q] / (matrix[q][q] - matrix[p][p])) / 2;
        double cosine = cos(angle);
        double sine = sin(angle);
        for (size_t k = 0; k < 3; k++) turn_pair(&matrix[k][p], &matrix[k][q], cosine, sine);
        for (size_t k = 0; k < 3; k++) turn_pair(&matrix[p][k], &matrix[q][k], cosine, sine);
        double about[3] = {0};
        about[(p + 2) % 3] = 1;
        axes = dquat_mul(axes, dquat_from_axis_angle(dvec3_load(about), -angle));
    }
    return fabs(axes.w) > 0.71 ? dvec3_narrow(dvec3_scale(dquat_vector(axes), 1 / axes.w)) : (sn_vec3){0, 0, 0};
}

static sn_quat axes_rotation(sn_vec3 axes) { return quat_normalize((sn_quat){axes.x, axes.y, axes.z, 1}); }

static void store_parameters(sn_body *body, const sn_quat *rotations, size_t count, sn_vec3 axes) {
    sn_mat4 inverse = mat4_from_transform((sn_transform){{0, 0, 0}, quat_conjugate(axes_rotation(axes)), {1, 1, 1}});
    sn_scalar *scalars = body->scalars + SN_SCALAR_ROTATION;
    for (size_t i = 0; i < count; i++) {
        sn_vec3 parameters = mat4_direction(&inverse, parameters_of(rotations[i]));
        scalars[0].values[i] = parameters.x;
        scalars[1].values[i] = parameters.y;
        scalars[2].values[i] = parameters.z;
    }
}

/* About what a channel costs: half the logarithm of each squared residual in a tree of straight lines. */
static float channel_bits(const float *values, size_t count, float step) {
    float bits = 32 + 0.9F * (float)count;
    for (size_t gap = 1; gap < SN_SPLINE_BLOCK; gap *= 2) {
        for (size_t frame = gap; frame + 1 < count; frame += 2 * gap) {
            size_t next = frame + gap < count ? frame + gap : count - 1;
            float line = (values[next] - values[frame - gap]) * (float)gap / (float)(next - frame + gap);
            float residual = 4 * (values[frame] - values[frame - gap] - line) / step;
            float size = 1 + residual * residual;
            bits += (float)(sn_load_u32(&size) - (127U << 23)) / (1 << 24);
        }
    }
    return bits;
}

static float rotation_bits(sn_body *body, const sn_quat *rotations, size_t count, sn_vec3 axes) {
    store_parameters(body, rotations, count, axes);
    sn_mat4 directions = mat4_from_transform((sn_transform){{0, 0, 0}, axes_rotation(axes), {1, 1, 1}});
    float bits = 0;
    for (size_t k = 0; k < 3; k++) {
        const sn_scalar *scalar = &body->scalars[SN_SCALAR_ROTATION + k];
        float low = scalar->values[0];
        float high = low;
        for (size_t i = 1; i < count; i++) {
            low = scalar->values[i] < low ? scalar->values[i] : low;
            high = scalar->values[i] > high ? scalar->values[i] : high;
        }
        if (high - low < 2 * SN_FOLD_SHARE * scalar->tolerance) continue;
        float inertia = 0;
        for (size_t a = 0; a < 3; a++)
            inertia += directions.m[4 * k + a] * vec3_dot(vec3_load(body->inertia[a]), mat4_column(&directions, k));
        bits += channel_bits(scalar->values, count, body->finest / (4 * sqrtf(inertia)));
    }
    return bits;
}

/* Tries the principal axes of the motion, which make a hinge one channel, and those of the body, which set apart the
 * twist that moves little. Gives the bits that are saved. */
static float choose_axes(sn_body *body, const sn_quat *rotations, size_t count) {
    float plain = rotation_bits(body, rotations, count, body->axes);
    float best = plain;
    if (best == 0) return 0;
    double matrices[2][3][3] = {0};
    const sn_scalar *scalars = body->scalars + SN_SCALAR_ROTATION;
    for (size_t a = 0; a < 3; a++) {
        for (size_t b = 0; b < 3; b++) {
            for (size_t i = 1; i < count; i++)
                matrices[0][a][b] += (double)(scalars[a].values[i] - scalars[a].values[i - 1]) *
                                     (scalars[b].values[i] - scalars[b].values[i - 1]);
            matrices[1][a][b] = body->inertia[a][b];
        }
    }
    for (size_t i = 0; i < 2; i++) {
        sn_vec3 axes = round_to(principal_axes(matrices[i]), AXES_STEP);
        float bits = rotation_bits(body, rotations, count, axes) * AXES_DOUBT + AXES_BITS;
        if (bits < best) {
            best = bits;
            body->axes = axes;
        }
    }
    return plain - best;
}

static size_t rotation_count(const sn_section *section, const sn_body *body) {
    return body->member->changing & SN_ROTATIONS ? section->intervals + 1 : 1;
}

/* Axes slow the sampling of a whole group, so they have to save enough there. */
static void choose_group_axes(const sn_section *section, sn_body *const bodies[SN_LANES], sn_quat *const *rotations) {
    float saved = 0;
    for (size_t lane = 0; lane < SN_LANES; lane++)
        if (bodies[lane] && bodies[lane]->member->stored & SN_ROTATIONS && rotation_count(section, bodies[lane]) > 2)
            saved += choose_axes(bodies[lane], rotations[bodies[lane] - section->bodies], section->intervals + 1);
    for (size_t lane = 0; lane < SN_LANES && saved < AXES_BITS_A_FRAME * (float)section->intervals; lane++)
        if (bodies[lane]) bodies[lane]->axes = (sn_vec3){0, 0, 0};
}

bool sn_section_set_rotations(sn_section *section, sn_quat *const *rotations) {
    const sn_plan *plan = section->plan;
    for (uint32_t i = 0; i < plan->member_count; i++) {
        sn_body *body = &section->bodies[i];
        body->turn = body->axes = (sn_vec3){0, 0, 0};
        if (body->member->stored & SN_ROTATIONS) {
            if (!choose_turn(body, rotations[i], rotation_count(section, body))) return false;
        } else {
            for (size_t frame = 0; frame < rotation_count(section, body); frame++)
                rotations[i][frame] = quat_toward(rotations[i][frame], quat_identity());
        }
    }
    for (size_t group = 0; group < plan->end_group - plan->first_group; group++)
        choose_group_axes(section, section->group_bodies[group], rotations);
    for (uint32_t i = 0; i < plan->member_count; i++) {
        sn_body *body = &section->bodies[i];
        store_parameters(body, rotations[i], rotation_count(section, body), body->axes);
        body->after = quat_conjugate(axes_rotation(body->axes));
        body->before =
            quat_mul(quat_mul(plan->skeleton->nodes[body->member->node].rest.rotation, rotation_of(body->turn)),
                     axes_rotation(body->axes));
    }
    return true;
}
