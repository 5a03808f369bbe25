/* Solves both legs at once, one in each of the first two lanes.
 *
 * An ankle's goal is where the scaled source has its own, plus amounts that depend only on how the foot is turned.
 * So while the source's foot rests, the target's does too, with no state and on any ground. */
#ifndef SN_RIG_RETARGET_LEGS_WIDE_H
#define SN_RIG_RETARGET_LEGS_WIDE_H

#include "base/wide.h"
#include "rig/retarget/plan.h"

SN_INLINE wide_quat leg_solver_load(const sn_quat *slots, const uint16_t pair[2]) {
    wide left = wide_load_twice(&slots[pair[0]].x);
    wide right = wide_load_twice(&slots[pair[1]].x);
    wide xy = wide_zip_low(left, right);
    wide zw = wide_zip_high(left, right);
    return (wide_quat){xy, wide_shuffle(xy, xy, 2, 3, 2, 3), zw, wide_shuffle(zw, zw, 2, 3, 2, 3)};
}

SN_INLINE void leg_solver_store(sn_quat *slots, const uint16_t pair[2], wide_quat q) {
    quad xy = wide_low(wide_zip_low(q.x, q.y));
    quad zw = wide_low(wide_zip_low(q.z, q.w));
    quad_store(&slots[pair[0]].x, quad_shuffle(xy, zw, 0, 1, 0, 1));
    quad_store(&slots[pair[1]].x, quad_shuffle(xy, zw, 2, 3, 2, 3));
}

SN_INLINE wide_vec3 leg_solver_rotate(wide_quat q, wide_vec3 v) {
    wide_vec3 axis = {q.x, q.y, q.z};
    wide_vec3 inner = wide_vec3_madd(v, q.w, wide_vec3_cross(axis, v));
    return wide_vec3_madd(wide_vec3_cross(axis, inner), wide_splat(2), v);
}

/* 0 at `from` and 1 at `to`. */
SN_INLINE wide leg_solver_ramp(wide x, float from, float to) {
    wide part = wide_madd(x, wide_splat(1 / (to - from)), wide_splat(from / (from - to)));
    return wide_min(wide_max(part, wide_splat(0)), wide_splat(1));
}

/* Wider hips stand wider, and a foot that rises on its ball turns about the target's own ball. */
SN_INLINE wide_vec3 leg_solver_foot_offset(const sn_retarget_legs *legs, wide_quat foot) {
    wide_vec3 axes[3];
    wide_quat_axes(wide_quat_mul(foot, wide_quat_load(legs->sole)), axes);
    wide_vec3 left = axes[0];
    wide_vec3 gap = wide_vec3_load(legs->ball_gap);
    wide_vec3 raised = {wide_add(axes[2].x, left.z), axes[2].y, wide_sub(axes[2].z, left.x)};
    wide_vec3 tipped = {axes[1].x, wide_sub(axes[1].y, wide_splat(1)), axes[1].z};
    wide on_ball = wide_mul(leg_solver_ramp(axes[2].y, 0, -0.05F), leg_solver_ramp(axes[1].y, -0.4F, 0.2F));
    wide_vec3 offset = wide_vec3_scale(wide_vec3_madd(raised, gap.z, wide_vec3_scale(tipped, gap.y)), on_ball);
    /* A foot that leans a little is still on the floor, but one on its side belongs to a body that lies. */
    left.y = wide_mul(left.y, wide_mul(left.y, left.y));
    offset = wide_vec3_madd(left, wide_load(legs->spread), offset);
    offset.y = wide_add(offset.y, wide_load(legs->lift));
    return offset;
}

/* How far the hips must sink for both legs to reach. A leg that does not point down is left short instead. */
SN_INLINE wide leg_solver_sink(wide_vec3 goal, wide length) {
    wide room = wide_nmadd(goal.z, goal.z, wide_nmadd(goal.x, goal.x, wide_mul(length, length)));
    wide height = wide_sqrt(wide_max(room, wide_splat(0)));
    wide depth = wide_sub(wide_splat(0), goal.y);
    wide matters = leg_solver_ramp(wide_div(depth, length), 0.45F, 0.65F);
    wide sink = wide_min(wide_mul(length, wide_splat(0.25F)), wide_sub(depth, height));
    sink = wide_max(wide_mul(sink, matters), wide_splat(0));
    return wide_max(sink, wide_shuffle(sink, sink, 1, 0, 1, 0));
}

/* Returns how far the hips sink. Turns are left unnormalised until the end, to keep the chain of roots short. */
SN_INLINE float leg_solver_run(const sn_retarget_legs *legs, const sn_leg_shifts *shifts, sn_quat *slots) {
    const wide tiny = wide_splat(1e-12F);
    const wide zero = wide_splat(0);
    wide_quat thigh = leg_solver_load(slots, legs->thigh);
    wide_quat shin = leg_solver_load(slots, legs->shin);
    wide_vec3 upper = leg_solver_rotate(thigh, wide_vec3_load(legs->upper));
    wide_vec3 lower = leg_solver_rotate(shin, wide_vec3_load(legs->lower));
    wide_vec3 goal = leg_solver_rotate(leg_solver_load(slots, legs->hips), wide_vec3_load(legs->hip_gap));
    goal = wide_vec3_madd(lower, wide_load(legs->lengths[1]), wide_vec3_madd(upper, wide_load(legs->lengths[0]), goal));
    if (shifts) {
        const sn_vec3 *by = shifts->ankles;
        sn_lanes3 lanes = {{by[0].x, by[1].x}, {by[0].y - shifts->hips, by[1].y - shifts->hips}, {by[0].z, by[1].z}};
        goal = wide_vec3_madd((wide_vec3){wide_load(lanes[0]), wide_load(lanes[1]), wide_load(lanes[2])}, wide_splat(1),
                              goal);
    }
    goal = wide_vec3_madd(leg_solver_foot_offset(legs, leg_solver_load(slots, legs->foot)), wide_splat(1), goal);
    wide thigh_length = wide_load(legs->lengths[2]);
    wide shin_length = wide_load(legs->lengths[3]);
    wide sink = leg_solver_sink(goal, wide_add(thigh_length, shin_length));
    goal.y = wide_add(goal.y, sink);

    /* The knee bends in the plane that it is in or, when it is nearly straight, forward. */
    wide_vec3 hinge = leg_solver_rotate(thigh, wide_vec3_load(legs->hinge));
    wide_vec3 normal = wide_vec3_cross(upper, lower);
    normal = wide_vec3_madd(hinge, wide_max(wide_sub(wide_splat(0.25F), wide_vec3_dot(normal, hinge)), zero), normal);
    wide_vec3 behind = wide_vec3_cross(normal, upper);
    behind = wide_vec3_scale(behind, wide_div(wide_splat(1), wide_sqrt(wide_add(wide_vec3_dot(behind, behind), tiny))));

    wide distance_squared = wide_vec3_dot(goal, goal);
    wide excess = wide_nmadd(shin_length, shin_length, wide_nmadd(thigh_length, thigh_length, distance_squared));
    wide cosine = wide_mul(excess, wide_div(wide_splat(0.5F), wide_mul(thigh_length, shin_length)));
    cosine = wide_min(wide_max(cosine, wide_splat(-0.999F)), wide_splat(1));
    wide sine = wide_sqrt(wide_max(wide_nmadd(cosine, cosine, wide_splat(1)), zero));
    wide_vec3 bent = wide_vec3_madd(behind, sine, wide_vec3_scale(upper, cosine));
    wide_vec3 axis = wide_vec3_cross(lower, bent);
    wide_quat bend = {axis.x, axis.y, axis.z, wide_add(wide_vec3_dot(lower, bent), wide_splat(1.0000001F))};

    wide reach_squared = wide_madd(wide_mul(wide_add(cosine, cosine), thigh_length), shin_length,
                                   wide_madd(thigh_length, thigh_length, wide_mul(shin_length, shin_length)));
    wide_vec3 end = wide_vec3_madd(bent, shin_length, wide_vec3_scale(upper, thigh_length));
    axis = wide_vec3_cross(end, goal);
    wide lengths = wide_sqrt(wide_mul(reach_squared, distance_squared));
    wide_quat swing = {axis.x, axis.y, axis.z, wide_add(wide_vec3_dot(end, goal), wide_add(lengths, tiny))};
    leg_solver_store(slots, legs->new_thigh, wide_quat_normalize(wide_quat_mul(swing, thigh)));
    leg_solver_store(slots, legs->new_shin, wide_quat_normalize(wide_quat_mul(swing, wide_quat_mul(bend, shin))));
    float sinks[4];
    quad_store(sinks, wide_low(sink));
    return shifts ? sinks[0] - shifts->hips : sinks[0];
}

#endif
