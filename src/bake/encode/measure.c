/* The error of one pose against another, in double precision. It shares no arithmetic with the fitter. */
#include "bake/encode/section.h"

void sn_section_sample_source(sn_section *section, double time) {
    const sn_plan *plan = section->plan;
    sn_tracks_sample(plan->changing, plan->changing_count, time, section->source);
}

void sn_plan_copy_pose(const sn_plan *plan, const sn_pose *from, sn_pose *to) {
    for (const uint32_t *group = plan->member_groups; group < plan->member_groups + plan->member_group_count; group++)
        sn_pose_groups(to)[*group] = sn_pose_groups(from)[*group];
    for (const uint32_t *morph = plan->morphs; morph < plan->morphs + plan->morph_count; morph++)
        sn_pose_weights(to)[*morph] = sn_pose_weights(from)[*morph];
}

/* An additive clip is measured on the rest pose. */
static sn_dmat4 local_matrix(const sn_plan *plan, const sn_pose *pose, uint32_t node) {
    const float *in = sn_pose_lane(pose, node, 0);
    double v[SN_POSE_ROWS];
    for (size_t row = 0; row < SN_POSE_ROWS; row++) v[row] = in[row * SN_LANES];
    sn_dtransform local = {dvec3_load(v + SN_ROW_POSITION), dquat_load(v + SN_ROW_ROTATION),
                           dvec3_load(v + SN_ROW_SCALE)};
    if (plan->clip->additive) {
        sn_dtransform rest = transform_widen(plan->skeleton->nodes[node].rest);
        local = (sn_dtransform){dvec3_add(rest.position, local.position), dquat_mul(rest.rotation, local.rotation),
                                dvec3_mul(rest.scale, local.scale)};
    }
    return dmat4_from_transform(local);
}

/* The largest error in a weight, in its tolerances. */
static double morph_error(const sn_section *section) {
    const sn_plan *plan = section->plan;
    double largest = 0;
    for (uint32_t i = 0; i < plan->morph_count; i++) {
        uint32_t morph = plan->morphs[i];
        double error = fabs((double)sn_pose_weights(section->decoded)[morph] - sn_pose_weights(section->source)[morph]);
        largest = fmax(largest, error / plan->tolerances->morphs[morph]);
    }
    return largest;
}

static double larger(double a, double b) { return b <= a ? a : b; }

/* The largest squared displacement of a box's corners. Each edge along z errs most at one of its ends. */
static double corner_error(const sn_dmat4 *change, sn_vec3 centre, sn_vec3 half) {
    sn_dvec3 middle = dmat4_point(change, vec3_widen(centre));
    sn_dvec3 x = dvec3_scale(dmat4_column(change, 0), half.x);
    sn_dvec3 y = dvec3_scale(dmat4_column(change, 1), half.y);
    sn_dvec3 z = dvec3_scale(dmat4_column(change, 2), half.z);
    double largest = 0;
    for (unsigned edge = 0; edge < 4; edge++) {
        sn_dvec3 moved =
            dvec3_add(dvec3_add(middle, dvec3_scale(x, edge & 1 ? 1 : -1)), dvec3_scale(y, edge & 2 ? 1 : -1));
        largest = larger(largest, dvec3_dot(moved, moved) + 2 * fabs(dvec3_dot(moved, z)));
    }
    return largest + dvec3_dot(z, z);
}

static double body_error(const sn_body *body, const sn_dmat4 *source, const sn_dmat4 *decoded, double morphs) {
    sn_dmat4 change;
    for (size_t i = 0; i < 16; i++) change.m[i] = decoded->m[i] - source->m[i];
    double square = 0;
    double scale = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double length = dvec3_length(dmat4_column(source, axis));
        double reach = body->tolerance->shell / larger(length, body->least_scale);
        sn_dvec3 moved = dvec3_add(dmat4_column(&change, 3), dvec3_scale(dmat4_column(&change, axis), reach));
        square = larger(square, dvec3_dot(moved, moved));
        scale = larger(scale, length);
    }
    if (!body->tolerance->has_vertices) return sqrt(square);
    double corner_square = corner_error(&change, body->tolerance->centre, body->tolerance->half);
    return larger(sqrt(square), sqrt(corner_square) + morphs * body->tolerance->morph_error * scale);
}

double sn_section_compare(sn_section *section, double time, sn_worst *worst) {
    const sn_plan *plan = section->plan;
    double morphs = morph_error(section);
    double share = morphs * SN_MORPH_SHARE;
    for (size_t i = 0; i < plan->member_count; i++) {
        const sn_member *member = &plan->members[i];
        sn_dmat4 *matrices = section->matrices + 2 * i;
        for (size_t side = 0; side < 2; side++) {
            sn_dmat4 local = local_matrix(plan, side ? section->decoded : section->source, member->node);
            matrices[side] = member->parent == SN_NONE
                                 ? local
                                 : dmat4_mul(&section->matrices[2 * (size_t)member->parent + side], &local);
        }
        double error = body_error(&section->bodies[i], &matrices[0], &matrices[1], morphs);
        if (isnan(error)) return INFINITY;
        share = larger(share, error / section->bodies[i].precision);
        if (worst && error > worst->error) *worst = (sn_worst){error, time, member->node};
    }
    return share;
}
