/* Inertia is the difference between the pose that was showing and the one that took its place, and how fast that was
 * changing. It dies away along a cubic. Values differ by their difference; a rotation by the quaternion that follows
 * it, less the identity. */
#include "play/graph/animator.h"

#include <string.h>

static float *inertia_values(const sn_pose *pose) { return (float *)sn_pose_groups(pose); }

static float *inertia_turn_lane(float *values, uint32_t node) {
    return values + (node / SN_LANES * SN_POSE_ROWS + SN_ROW_ROTATION) * SN_LANES + node % SN_LANES;
}

static sn_quat inertia_load(float *values, uint32_t node, float identity) {
    const float *lane = inertia_turn_lane(values, node);
    return (sn_quat){lane[0], lane[SN_LANES], lane[2 * SN_LANES], lane[3 * SN_LANES] + identity};
}

static void inertia_store(float *values, uint32_t node, sn_quat turn, float identity) {
    float *lane = inertia_turn_lane(values, node);
    lane[0] = turn.x;
    lane[SN_LANES] = turn.y;
    lane[2 * SN_LANES] = turn.z;
    lane[3 * SN_LANES] = turn.w - identity;
}

/* Turns `before` into its difference from `after`. */
static void inertia_subtract(sn_pose *before, sn_pose *after) {
    float *values = inertia_values(before);
    float *taken = inertia_values(after);
    for (uint32_t node = 0; node < before->node_count; node++) {
        sn_quat turn = quat_mul(quat_conjugate(inertia_load(taken, node, 0)), inertia_load(values, node, 0));
        inertia_store(values, node, quat_toward(turn, quat_identity()), 1);
        inertia_store(taken, node, (sn_quat){0, 0, 0, 0}, 0);
    }
    for (size_t i = 0, count = sn_inertia_floats(before->skeleton); i < count; i++) values[i] -= taken[i];
}

/* Leaves the difference in the first pose at `memory`. */
static float *inertia_measure(sn_animator *animator, int lag, uint8_t *memory) {
    sn_pose *before = sn_plan_probe(animator, &animator->former, lag, memory);
    inertia_subtract(before, sn_plan_probe(animator, &animator->plan, lag, memory + animator->pose_size));
    return inertia_values(before);
}

/* What the offsets and velocities are multiplied by to give the difference now, and its velocity now. */
static void inertia_scales(sn_fade fade, float value[2], float slope[2]) {
    double t = fade.elapsed / fade.duration;
    value[0] = (float)((1 + 2 * t) * (1 - t) * (1 - t));
    value[1] = (float)(t * (1 - t) * (1 - t) * fade.duration);
    slope[0] = (float)(6 * t * (t - 1) / fade.duration);
    slope[1] = (float)((1 - t) * (1 - 3 * t));
}

static void inertia_bring_up_to_now(sn_fade fade, float *offsets, size_t count) {
    if (!sn_fade_runs(fade)) {
        memset(offsets, 0, 2 * count * sizeof *offsets);
        return;
    }
    float value[2];
    float slope[2];
    inertia_scales(fade, value, slope);
    for (size_t i = 0; i < count; i++) {
        float offset = offsets[i];
        offsets[i] = offset * value[0] + offsets[count + i] * value[1];
        offsets[count + i] = offset * slope[0] + offsets[count + i] * slope[1];
    }
}

/* The gentler of two windows' slopes, so that a stepped key in one of them is not taken for speed. The sum is no
 * faster than either part, or transitions that fire every frame would pump it up. */
static void inertia_add_velocities(sn_animator *animator, uint8_t *memory, float *velocities, size_t count) {
    const float *at[3];
    for (int i = 0; i < 3; i++) at[i] = inertia_measure(animator, i + 1, memory + i * animator->pose_size);
    for (size_t i = 0; i < count; i++) {
        float late = at[0][i] - at[1][i];
        float early = at[1][i] - at[2][i];
        if (!(late * early > 0)) continue;
        float added = (fabsf(late) < fabsf(early) ? late : early) / (float)SN_PROBE_SECONDS;
        float fastest = fmaxf(fabsf(added), fabsf(velocities[i]));
        velocities[i] = clamp(velocities[i] + added, -fastest, fastest);
    }
}

static void inertia_add_offsets(const sn_skeleton *skeleton, float *added, float *offsets, size_t count) {
    for (uint32_t node = 0; node < skeleton->node_count; node++) {
        sn_quat standing = inertia_load(offsets, node, 1);
        standing.w = fmaxf(standing.w, SN_INERTIA_LEAST_W);
        sn_quat turn = quat_mul(inertia_load(added, node, 1), quat_normalize(standing));
        inertia_store(offsets, node, quat_toward(turn, quat_identity()), 1);
        inertia_store(added, node, (sn_quat){0, 0, 0, 0}, 0);
    }
    for (size_t i = 0; i < count; i++) offsets[i] += added[i];
}

void sn_inertia_start(sn_animator *animator) {
    sn_scratch stack;
    uint8_t *memory = animator->scratch ? animator->scratch : stack.bytes;
    const sn_skeleton *skeleton = animator->graph->skeleton;
    size_t count = sn_inertia_floats(skeleton);
    sn_fade *fade = &animator->header->inertia;
    inertia_bring_up_to_now(*fade, animator->offsets, count);
    inertia_add_velocities(animator, memory, animator->offsets + count, count);
    inertia_add_offsets(skeleton, inertia_measure(animator, 0, memory), animator->offsets, count);
    *fade = (sn_fade){0, fmax(animator->inertia_seconds, fade->duration - fade->elapsed)};
    if (!sn_all_finite(animator->offsets, 2 * count)) fade->duration = 0;
}

void sn_inertia_apply(const sn_animator *animator, sn_pose *pose) {
    float value[2];
    float slope[2];
    inertia_scales(animator->header->inertia, value, slope);
    const float *velocities = animator->offsets + sn_inertia_floats(pose->skeleton);
    SN_WIDE_PICK(pose->simd, sn_inertia_kernel)(pose, animator->offsets, velocities, value);
}
