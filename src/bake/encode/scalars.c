/* Samples a section's source into scalars, finds how much each matters, and folds the still ones into constants. */
#include "bake/encode/section.h"

#include <float.h>

/* A node that is this much smaller than it is at rest, or at its largest, counts as shrunk away. */
#define SHRUNK 16

/* Short of 1, so that each channel still pays a little for what those below it can repair. */
#define REPAIR_GAIN 0.98F
#define EVEN_STRETCH 1.3F

static float larger(float a, float b) { return a > b ? a : b; }
static float smaller(float a, float b) { return a < b ? a : b; }

bool sn_section_create_bodies(sn_section *section) {
    const sn_plan *plan = section->plan;
    size_t groups = plan->end_group - plan->first_group;
    if (!(section->bodies = sn_section_alloc(section, plan->member_count, sizeof *section->bodies)) ||
        !(section->morphs = sn_section_alloc(section, plan->morph_count, sizeof *section->morphs)) ||
        !(section->matrices = sn_section_alloc(section, plan->member_count, 2 * sizeof(sn_dmat4))) ||
        !(section->slots = sn_section_alloc(section, groups, sizeof *section->slots)) ||
        !(section->group_bodies = sn_section_alloc(section, groups, sizeof *section->group_bodies)))
        return false;
    for (uint32_t i = 0; i < plan->member_count; i++) {
        const sn_member *member = &plan->members[i];
        sn_body *body = &section->bodies[i];
        body->member = member;
        body->tolerance = &plan->tolerances->nodes[member->node];
        body->scale_unit = plan->clip->additive ? plan->skeleton->nodes[member->node].rest.scale : (sn_vec3){1, 1, 1};
        for (size_t k = 0; k < SN_SCALARS; k++) {
            if (!(member->stored >> k / 3 & 1)) continue;
            size_t group = member->node / SN_LANES - plan->first_group;
            body->scalars[k].role = SN_SCALAR_FIXED;
            section->slots[group][k][member->node % SN_LANES] = &body->scalars[k];
            section->group_bodies[group][member->node % SN_LANES] = body;
        }
    }
    for (uint32_t i = 0; i < plan->morph_count; i++) {
        size_t group = sn_group_count(plan->skeleton->node_count) + plan->morphs[i] / SN_LANES - plan->first_group;
        section->morphs[i].role = SN_SCALAR_FIXED;
        section->slots[group][0][plan->morphs[i] % SN_LANES] = &section->morphs[i];
    }
    return true;
}

static bool create_values(sn_section *section, sn_scalar *scalar, bool changing) {
    scalar->stride = changing;
    scalar->values = sn_section_alloc(section, changing ? section->intervals + 1 : 1, sizeof(float));
    return scalar->values != NULL;
}

static void find_range(sn_scalar *scalar, size_t frames) {
    scalar->low = scalar->high = scalar->values[0];
    for (size_t frame = 1; frame < frames * scalar->stride; frame++) {
        scalar->low = smaller(scalar->low, scalar->values[frame]);
        scalar->high = larger(scalar->high, scalar->values[frame]);
    }
}

static void record_frame(sn_section *section, size_t frame, sn_quat **rotations) {
    const sn_plan *plan = section->plan;
    sn_section_sample_source(section, section->times[frame]);
    for (uint32_t i = 0; i < plan->member_count; i++) {
        sn_scalar *scalars = section->bodies[i].scalars;
        unsigned channels = frame ? plan->members[i].changing : SN_ALL_CHANNELS;
        if (!channels) continue;
        uint32_t node = plan->members[i].node;
        sn_transform reference =
            plan->clip->additive ? transform_identity() : sn_pose_transform(plan->skeleton->rest, (int32_t)node);
        sn_transform now = sn_pose_transform(section->source, (int32_t)node);
        float offsets[SN_SCALARS] = {0};
        vec3_store(vec3_sub(now.position, reference.position), offsets + SN_SCALAR_POSITION);
        vec3_store(vec3_sub(now.scale, reference.scale), offsets + SN_SCALAR_SCALE);
        for (size_t k = 0; k < SN_SCALARS; k++)
            if (channels >> k / 3 & 1) scalars[k].values[frame] = offsets[k];
        if (channels & SN_ROTATIONS) rotations[i][frame] = quat_mul(quat_conjugate(reference.rotation), now.rotation);
    }
    for (uint32_t i = 0; i < plan->morph_count; i++)
        section->morphs[i].values[frame] = sn_pose_weights(section->source)[plan->morphs[i]];
}

/* The least and the greatest size that a body's own scale has along an axis. */
static void scale_range(const sn_section *section, const sn_body *body, size_t axis, float *least, float *greatest) {
    float rest[3];
    float unit[3];
    vec3_store(section->plan->skeleton->nodes[body->member->node].rest.scale, rest);
    vec3_store(body->scale_unit, unit);
    const sn_scalar *scalar = &body->scalars[SN_SCALAR_SCALE + axis];
    float low = rest[axis] + scalar->low * unit[axis];
    float high = rest[axis] + scalar->high * unit[axis];
    *greatest = larger(larger(fabsf(low), fabsf(high)), fabsf(rest[axis]) / SHRUNK);
    if (*greatest < 1e-12F) *greatest = 1;
    *least = larger(low * high > 0 ? smaller(fabsf(low), fabsf(high)) : 0, *greatest / SHRUNK);
}

/* How unevenly a body scales its children, at its worst frame. */
static float own_stretch(const sn_section *section, const sn_body *body) {
    sn_vec3 rest = section->plan->skeleton->nodes[body->member->node].rest.scale;
    const sn_scalar *scalars = body->scalars + SN_SCALAR_SCALE;
    float stretch = 1;
    for (size_t frame = 0; frame <= section->intervals * scalars->stride; frame++) {
        sn_vec3 offset = {scalars[0].values[frame], scalars[1].values[frame], scalars[2].values[frame]};
        sn_vec3 scale = vec3_add(rest, vec3_mul(offset, body->scale_unit));
        float longest = larger(fabsf(scale.x), larger(fabsf(scale.y), fabsf(scale.z)));
        float shortest = smaller(fabsf(scale.x), smaller(fabsf(scale.y), fabsf(scale.z)));
        stretch = larger(stretch, longest / larger(shortest, longest / 1000 + FLT_MIN));
    }
    return stretch;
}

static void find_scales(sn_section *section, sn_body *body, const sn_body *parent) {
    float greatest = 0;
    float smallest = FLT_MAX;
    for (size_t axis = 0; axis < 3; axis++) {
        float low, high;
        scale_range(section, body, axis, &low, &high);
        greatest = larger(greatest, high);
        smallest = smaller(smallest, high);
    }
    body->largest_scale = clamp(greatest * (parent ? parent->largest_scale : 1), 1e-12F, 1e12F);
    body->least_scale = clamp(smallest * (parent ? parent->least_scale : 1.0F / SHRUNK), 1e-12F, 1e12F);
    body->least_own_scale = smallest / SHRUNK;
    /* Repairs are wrong under uneven scale, and on any other pose than the one that they were made for. */
    body->gain = section->plan->clip->additive || (parent && parent->stretch > EVEN_STRETCH) ? 0 : REPAIR_GAIN;
    body->stretch = smaller(own_stretch(section, body) * (parent ? parent->stretch : 1), 1e6F);
    float radius = vec3_length(body->tolerance->centre) + vec3_length(body->tolerance->half);
    body->lever = larger(body->tolerance->shell, radius * body->largest_scale);
    memset(body->inertia, 0, sizeof body->inertia);
}

static float longest_offset(const sn_section *section, const sn_body *body) {
    float rest[3];
    float furthest[3];
    vec3_store(section->plan->skeleton->nodes[body->member->node].rest.position, rest);
    for (size_t k = 0; k < 3; k++)
        furthest[k] = larger(fabsf(rest[k] + body->scalars[k].low), fabsf(rest[k] + body->scalars[k].high));
    return vec3_length(vec3_load(furthest));
}

static void add_point_inertia(sn_body *body, sn_vec3 point) {
    float p[3];
    vec3_store(point, p);
    for (size_t a = 0; a < 3; a++)
        for (size_t b = 0; b < 3; b++) body->inertia[a][b] += (a == b ? vec3_dot(point, point) : 0) - p[a] * p[b];
}

static void find_levers(sn_section *section) {
    for (size_t i = section->plan->member_count; i-- > 0;) {
        sn_body *body = &section->bodies[i];
        for (size_t axis = 0; axis < 3; axis++)
            body->inertia[axis][axis] += body->tolerance->shell * body->tolerance->shell;
        if (body->member->parent == SN_NONE) continue;
        sn_body *parent = &section->bodies[body->member->parent];
        parent->lever = larger(parent->lever, longest_offset(section, body) * parent->largest_scale + body->lever);
        add_point_inertia(parent, vec3_scale(section->plan->skeleton->nodes[body->member->node].rest.position,
                                             parent->largest_scale));
    }
}

/* Floats hold only so much far from the origin, or at the end of a long lever. `finest` carries that floor down. */
static void find_precisions(sn_section *section) {
    const sn_plan *plan = section->plan;
    bool nodes_move = false;
    for (size_t i = 0; i < plan->member_count; i++) nodes_move |= plan->members[i].stored != 0;
    float share = plan->morph_count ? nodes_move ? SN_MORPH_SHARE : 0.98F : 0;
    section->morph_scale = share / SN_MORPH_SHARE;
    for (size_t i = 0; i < plan->member_count; i++) {
        sn_body *body = &section->bodies[i];
        const sn_body *parent = body->member->parent == SN_NONE ? NULL : &section->bodies[body->member->parent];
        float noise = 0;
        if (body->member->stored & SN_POSITIONS)
            noise += 2 * FLT_EPSILON * longest_offset(section, body) * (parent ? parent->largest_scale : 1);
        if (body->member->stored & (SN_ROTATIONS | SN_SCALES)) noise += 16 * FLT_EPSILON * body->lever;
        body->finest = larger(noise, parent ? parent->finest : 0);
        section->noisy |= body->finest > body->tolerance->precision;
        body->precision = larger(body->tolerance->precision, body->finest * section->noise);
        float morph_error = body->tolerance->morph_error * body->largest_scale;
        body->vertex_precision = body->precision * (morph_error > 0 ? 1 - share : 1);
        if (morph_error > 0)
            section->morph_scale = smaller(section->morph_scale, share * body->precision / morph_error);
    }
    for (size_t i = 0; i < plan->member_count; i++) section->bodies[i].finest = section->bodies[i].vertex_precision;
    for (size_t i = plan->member_count; i-- > 0;) {
        int32_t parent = plan->members[i].parent;
        if (parent != SN_NONE)
            section->bodies[parent].finest = smaller(section->bodies[parent].finest, section->bodies[i].finest);
    }
}

static void find_tolerances(sn_section *section, sn_body *body) {
    float parent_scale = body->member->parent == SN_NONE ? 1 : section->bodies[body->member->parent].largest_scale;
    float finest = body->finest * section->margin;
    float at_shell = body->precision / body->tolerance->shell;
    float units[3];
    vec3_store(body->scale_unit, units);
    for (size_t axis = 0; axis < 3; axis++) {
        float least, greatest;
        scale_range(section, body, axis, &least, &greatest);
        float unit = larger(fabsf(units[axis]), 1e-6F);
        body->scalars[SN_SCALAR_POSITION + axis].tolerance = finest / parent_scale;
        body->scalars[SN_SCALAR_POSITION + axis].limit = 1.5F * body->precision / parent_scale;
        body->scalars[SN_SCALAR_ROTATION + axis].tolerance = finest / (4 * body->lever);
        body->scalars[SN_SCALAR_ROTATION + axis].limit = 2 * at_shell;
        body->scalars[SN_SCALAR_SCALE + axis].tolerance = finest * least / (body->lever * unit);
        body->scalars[SN_SCALAR_SCALE + axis].limit = 2 * at_shell * greatest / unit;
    }
}

static void find_sensitivities(sn_section *section) {
    const sn_plan *plan = section->plan;
    for (uint32_t i = 0; i < plan->member_count; i++) {
        sn_body *body = &section->bodies[i];
        for (size_t k = 0; k < SN_SCALARS; k++) find_range(&body->scalars[k], section->intervals + 1);
        find_scales(section, body, body->member->parent == SN_NONE ? NULL : &section->bodies[body->member->parent]);
    }
    find_levers(section);
    find_precisions(section);
    for (uint32_t i = 0; i < plan->member_count; i++) find_tolerances(section, &section->bodies[i]);
    for (uint32_t i = 0; i < plan->morph_count; i++) {
        sn_scalar *morph = &section->morphs[i];
        find_range(morph, section->intervals + 1);
        morph->limit = morph->tolerance =
            plan->tolerances->morphs[plan->morphs[i]] * section->morph_scale * section->margin;
    }
}

sn_outcome sn_section_sample(sn_section *section) {
    const sn_plan *plan = section->plan;
    size_t frames = section->intervals + 1;
    sn_quat **rotations = sn_section_alloc(section, plan->member_count, sizeof *rotations);
    if (!rotations) return SN_OUTCOME_FAILED;
    for (uint32_t i = 0; i < plan->member_count; i++) {
        unsigned changing = plan->members[i].changing;
        if (!(rotations[i] = sn_section_alloc(section, changing & SN_ROTATIONS ? frames : 1, sizeof(sn_quat))))
            return SN_OUTCOME_FAILED;
        for (size_t k = 0; k < SN_SCALARS; k++)
            if (!create_values(section, &section->bodies[i].scalars[k], changing >> k / 3 & 1))
                return SN_OUTCOME_FAILED;
    }
    for (uint32_t i = 0; i < plan->morph_count; i++)
        if (!create_values(section, &section->morphs[i], true)) return SN_OUTCOME_FAILED;
    for (size_t frame = 0; frame < frames; frame++) record_frame(section, frame, rotations);
    find_sensitivities(section);

    if (!sn_section_set_rotations(section, rotations)) return SN_OUTCOME_SPLIT;
    for (uint32_t i = 0; i < plan->member_count; i++)
        for (size_t k = 0; k < 3; k++) find_range(&section->bodies[i].scalars[SN_SCALAR_ROTATION + k], frames);
    return SN_OUTCOME_DONE;
}

static void fold(sn_scalar *scalar, float share) {
    float middle = (scalar->low + scalar->high) / 2;
    float stray = scalar->high - middle;
    float allowed = share * scalar->tolerance;
    scalar->role = stray < allowed || stray == 0 ? SN_SCALAR_FIXED : SN_SCALAR_MOVING;
    /* A channel is counted from its middle only where that saves its keys many bits. */
    bool far = fabsf(middle) > 2 * stray && fabsf(middle) > 65536 * scalar->tolerance;
    scalar->constant = (scalar->role == SN_SCALAR_FIXED ? fabsf(middle) + stray >= allowed : far) ? middle : 0;
}

/* Constants that are stored together share a step. They take one word each, unless that is too coarse for one. */
static void fold_set(sn_scalar *(*rows)[SN_LANES], float share) {
    float coarsest = FLT_MAX;
    float largest = 0;
    for (size_t i = 0; i < 3 * SN_LANES; i++) {
        sn_scalar *scalar = rows[i / SN_LANES][i % SN_LANES];
        if (!scalar) continue;
        fold(scalar, share);
        largest = larger(largest, fabsf(scalar->constant));
        if (scalar->constant != 0 && scalar->role == SN_SCALAR_FIXED)
            coarsest = smaller(coarsest, 2 * share * scalar->tolerance);
    }
    float step = sn_constant_step(largest) / (sn_constant_step(largest) > coarsest ? 65536 : 1);
    for (size_t i = 0; i < 3 * SN_LANES; i++) {
        sn_scalar *scalar = rows[i / SN_LANES][i % SN_LANES];
        if (scalar) scalar->constant = roundf(scalar->constant / step) * step;
    }
}

void sn_section_fold(sn_section *section, float share) {
    for (size_t group = 0; group < section->plan->end_group - section->plan->first_group; group++)
        for (size_t k = 0; k < SN_SCALARS; k += 3) fold_set(section->slots[group] + k, share);
}
