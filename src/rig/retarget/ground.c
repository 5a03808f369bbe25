/* Finds which way is up for a humanoid, where its floor is, and how its feet lie when they are flat on it. */
#include "base/sort.h"
#include "rig/retarget/reference_rig.h"

#include <stdlib.h>

static bool ground_rest_is_unturned(const sn_skeleton *skeleton) {
    for (uint32_t node = 0; node < skeleton->node_count; node++)
        if (fabsf(skeleton->nodes[node].rest.rotation.w) < 0.9999F) return false;
    return true;
}

/* How upright the body is along `up`: on average, and at most. */
static void ground_uprightness(const sn_reference_rig *rig, sn_vec3 up, float *mean, float *most) {
    *mean = 0;
    *most = -1;
    for (uint32_t i = 0; i < rig->sample_count; i++) {
        const sn_role_pose *pose = &rig->samples[i];
        sn_vec3 body =
            sn_direction_to(sn_role_pose_midpoint(pose, SN_ROLE_FOOT), sn_role_pose_midpoint(pose, SN_ROLE_UPPER_ARM));
        *mean += vec3_dot(body, up) / (float)rig->sample_count;
        *most = fmaxf(*most, vec3_dot(body, up));
    }
}

/* A bind pose is trusted, so that a swimmer stays level. The zero pose of a capture need not agree with its motion. */
static sn_vec3 ground_find_up(const sn_reference_rig *rig) {
    sn_vec3 usual = {0, 1, 0};
    if (rig->stands) usual = sn_nearest_axis(quat_rotate(rig->body, usual));
    if (rig->grounded && !ground_rest_is_unturned(rig->skeleton)) return usual;
    float mean;
    float most;
    ground_uprightness(rig, usual, &mean, &most);
    if (most > 0.7F) return usual;
    const sn_vec3 others[] = {{0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < SN_COUNT_OF(others); i++) {
        ground_uprightness(rig, others[i], &mean, &most);
        float lowest = INFINITY;
        for (uint32_t g = 0; g < rig->sample_count; g++)
            lowest = fminf(lowest, vec3_dot(sn_role_pose_midpoint(&rig->samples[g], SN_ROLE_FOOT), others[i]));
        /* One who lies along Z is told from one who stands along it by where the feet are. */
        if (mean > 0.7F && (i == 0 || !rig->stands || fabsf(lowest) < 0.3F * rig->leg_length)) return others[i];
    }
    return usual;
}

static float ground_quantile(float *values, uint32_t count, float part) {
    qsort(values, count, sizeof *values, sn_order_floats);
    return values[(uint32_t)(part * (float)count)];
}

/* The means over the samples in which a foot is flat. */
typedef struct ground_footing {
    float level, ball_level;
    sn_vec3 up[2]; /* in the space of the foot's node, and of the toes' */
} ground_footing;

/* A foot is flat when its ankle is about as low as it gets and, of those times, its ball is low too. */
static ground_footing ground_find_footing(const sn_reference_rig *rig, int side, float *scratch) {
    int foot = sn_sided(SN_ROLE_FOOT, side);
    sn_vec3 ball = quat_rotate(sn_bone_frame(sn_rig_bone(rig, SN_ROLE_FOOT, side)), rig->ball[side]);
    uint32_t count = rig->sample_count;
    float *ankles = scratch + count;
    float *balls = ankles + count;
    for (uint32_t i = 0; i < count; i++) {
        scratch[i] = ankles[i] = vec3_dot(rig->samples[i].position[foot], rig->up);
        balls[i] = ankles[i] + vec3_dot(quat_rotate(rig->samples[i].rotation[foot], ball), rig->up);
    }
    float low_ankle = ground_quantile(scratch, count, 0.05F) + 0.015F * rig->leg_length;
    uint32_t low = 0;
    for (uint32_t i = 0; i < count; i++)
        if (ankles[i] <= low_ankle) scratch[low++] = balls[i];
    float low_ball = ground_quantile(scratch, low, 0.7F);

    ground_footing footing = {0};
    float flat = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (ankles[i] > low_ankle || balls[i] > low_ball) continue;
        footing.level += (ankles[i] - footing.level) / ++flat;
        footing.ball_level += (balls[i] - footing.ball_level) / flat;
        for (int joint = 0; joint < 2; joint++)
            footing.up[joint] =
                vec3_add(footing.up[joint], sn_unrotate(rig->samples[i].rotation[foot + joint], rig->up));
    }
    return footing;
}

static void ground_level_sole(sn_reference_rig *rig, int side, const ground_footing *footing) {
    sn_bone *foot = sn_rig_bone(rig, SN_ROLE_FOOT, side);
    sn_vec3 ball = quat_rotate(foot->frame, rig->ball[side]);
    for (int joint = 0; joint < 2; joint++) {
        sn_bone *bone = sn_rig_bone(rig, SN_ROLE_FOOT + joint, side);
        if (!bone) break;
        sn_quat tilt =
            ik_swing(quat_rotate(bone->frame, (sn_vec3){0, 1, 0}), quat_rotate(bone->rotation, footing->up[joint]));
        if (quat_angle(tilt, quat_identity()) > (rig->stands ? 0.5F : 0.8F)) break;
        bone->frame = quat_mul(tilt, bone->frame);
    }
    rig->ball[side] = sn_unrotate(foot->frame, ball);
}

/* Sets the ankles' levels from the rest pose, taking the floor to be at 0. */
static void ground_measure_rest(sn_reference_rig *rig) {
    sn_vec3 up = sn_nearest_axis(quat_rotate(rig->body, (sn_vec3){0, 1, 0}));
    float level = vec3_dot(sn_rig_midpoint(rig, SN_ROLE_FOOT), up) / rig->leg_length;
    rig->grounded = rig->stands && level > -0.05F && level < 0.7F;
    for (int side = SN_LEFT; side <= SN_RIGHT; side++)
        rig->ankle_level[side] = rig->grounded
                                     ? vec3_dot(sn_rig_bone(rig, SN_ROLE_FOOT, side)->position, up)
                                     : fmaxf(0.06F * rig->leg_length, 0.02F * rig->leg_length - rig->ball[side].y);
}

bool sn_rig_find_ground(sn_reference_rig *rig, const sn_retarget_desc *motion, sn_arena *arena, sn_error *error) {
    ground_measure_rest(rig);
    rig->up = vec3_normalize_or(motion->up, ground_find_up(rig));
    for (int side = SN_LEFT; side <= SN_RIGHT && motion->has_floor; side++) rig->ankle_level[side] += motion->floor;
    if (rig->sample_count == 0) return true;

    float *scratch = sn_arena_alloc(arena, rig->sample_count, 3 * sizeof(float), error);
    if (!scratch) return false;
    ground_footing footings[2] = {ground_find_footing(rig, SN_LEFT, scratch),
                                  ground_find_footing(rig, SN_RIGHT, scratch)};
    float lowest = fminf(footings[0].level, footings[1].level);
    /* A take that stays above the bind pose's floor may be in the air, but none stays below its own. */
    if (rig->grounded && lowest > rig->ankle_level[SN_LEFT] - 0.1F * rig->leg_length) return true;
    bool lands[2];
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        lands[side] = footings[side].level <= lowest + 0.05F * rig->leg_length;
        if (lands[side]) ground_level_sole(rig, side, &footings[side]);
    }
    for (int side = SN_LEFT; side <= SN_RIGHT && !motion->has_floor; side++) {
        int shown = lands[side] ? side : !side;
        /* On tiptoe, only the ball shows where the floor is. */
        rig->ankle_level[side] = fminf(footings[shown].level, footings[shown].ball_level - rig->ball[shown].y);
    }
    return true;
}
