/* Finds which way is up for a humanoid, where its floor is, and how its feet lie when they are flat on it. */
#include "base/sort.h"
#include "rig/retarget/figure.h"

#include <stdlib.h>

static bool ground_rest_is_unturned(const sn_skeleton *skeleton) {
    for (uint32_t node = 0; node < skeleton->node_count; node++)
        if (fabsf(skeleton->nodes[node].rest.rotation.w) < 0.9999F) return false;
    return true;
}

/* How upright the body is along `up`: on average, and at most. */
static void ground_uprightness(const sn_figure *figure, sn_vec3 up, float *mean, float *most) {
    *mean = 0;
    *most = -1;
    for (uint32_t i = 0; i < figure->glimpse_count; i++) {
        const sn_glimpse *pose = &figure->glimpses[i];
        sn_vec3 body =
            sn_heading_to(sn_glimpse_between(pose, SN_ROLE_FOOT), sn_glimpse_between(pose, SN_ROLE_UPPER_ARM));
        *mean += vec3_dot(body, up) / (float)figure->glimpse_count;
        *most = fmaxf(*most, vec3_dot(body, up));
    }
}

/* A bind pose is trusted, so that a swimmer stays level. The zero pose of a capture need not agree with its motion. */
static sn_vec3 ground_find_up(const sn_figure *figure) {
    sn_vec3 usual = {0, 1, 0};
    if (figure->stands) usual = sn_nearest_axis(quat_rotate(figure->body, usual));
    if (figure->grounded && !ground_rest_is_unturned(figure->skeleton)) return usual;
    float mean;
    float most;
    ground_uprightness(figure, usual, &mean, &most);
    if (most > 0.7F) return usual;
    const sn_vec3 others[] = {{0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < SN_COUNT_OF(others); i++) {
        ground_uprightness(figure, others[i], &mean, &most);
        float lowest = INFINITY;
        for (uint32_t g = 0; g < figure->glimpse_count; g++)
            lowest = fminf(lowest, vec3_dot(sn_glimpse_between(&figure->glimpses[g], SN_ROLE_FOOT), others[i]));
        /* One who lies along Z is told from one who stands along it by where the feet are. */
        if (mean > 0.7F && (i == 0 || !figure->stands || fabsf(lowest) < 0.3F * figure->leg_length)) return others[i];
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
static ground_footing ground_find_footing(const sn_figure *figure, int side, float *scratch) {
    int foot = sn_sided(SN_ROLE_FOOT, side);
    sn_vec3 ball = quat_rotate(sn_bone_frame(sn_figure_bone(figure, SN_ROLE_FOOT, side)), figure->ball[side]);
    uint32_t count = figure->glimpse_count;
    float *ankles = scratch + count;
    float *balls = ankles + count;
    for (uint32_t i = 0; i < count; i++) {
        scratch[i] = ankles[i] = vec3_dot(figure->glimpses[i].at[foot], figure->up);
        balls[i] = ankles[i] + vec3_dot(quat_rotate(figure->glimpses[i].turn[foot], ball), figure->up);
    }
    float low_ankle = ground_quantile(scratch, count, 0.05F) + 0.015F * figure->leg_length;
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
                vec3_add(footing.up[joint], sn_unrotate(figure->glimpses[i].turn[foot + joint], figure->up));
    }
    return footing;
}

static void ground_level_sole(sn_figure *figure, int side, const ground_footing *footing) {
    sn_bone *foot = sn_figure_bone(figure, SN_ROLE_FOOT, side);
    sn_vec3 ball = quat_rotate(foot->frame, figure->ball[side]);
    for (int joint = 0; joint < 2; joint++) {
        sn_bone *bone = sn_figure_bone(figure, SN_ROLE_FOOT + joint, side);
        if (!bone) break;
        sn_quat tilt =
            ik_swing(quat_rotate(bone->frame, (sn_vec3){0, 1, 0}), quat_rotate(bone->turn, footing->up[joint]));
        if (quat_angle(tilt, quat_identity()) > (figure->stands ? 0.5F : 0.8F)) break;
        bone->frame = quat_mul(tilt, bone->frame);
    }
    figure->ball[side] = sn_unrotate(foot->frame, ball);
}

/* Sets the ankles' levels from the rest pose, taking the floor to be at 0. */
static void ground_measure_rest(sn_figure *figure) {
    sn_vec3 up = sn_nearest_axis(quat_rotate(figure->body, (sn_vec3){0, 1, 0}));
    float level = vec3_dot(sn_figure_between(figure, SN_ROLE_FOOT), up) / figure->leg_length;
    figure->grounded = figure->stands && level > -0.05F && level < 0.7F;
    for (int side = SN_LEFT; side <= SN_RIGHT; side++)
        figure->ankle_level[side] =
            figure->grounded ? vec3_dot(sn_figure_bone(figure, SN_ROLE_FOOT, side)->at, up)
                             : fmaxf(0.06F * figure->leg_length, 0.02F * figure->leg_length - figure->ball[side].y);
}

bool sn_figure_find_ground(sn_figure *figure, const sn_retarget_desc *motion, sn_arena *arena, sn_error *error) {
    ground_measure_rest(figure);
    figure->up = vec3_normalize_or(motion->up, ground_find_up(figure));
    for (int side = SN_LEFT; side <= SN_RIGHT && motion->has_floor; side++) figure->ankle_level[side] += motion->floor;
    if (figure->glimpse_count == 0) return true;

    float *scratch = sn_arena_alloc(arena, figure->glimpse_count, 3 * sizeof(float), error);
    if (!scratch) return false;
    ground_footing footings[2] = {ground_find_footing(figure, SN_LEFT, scratch),
                                  ground_find_footing(figure, SN_RIGHT, scratch)};
    float lowest = fminf(footings[0].level, footings[1].level);
    /* A take that stays above the bind pose's floor may be in the air, but none stays below its own. */
    if (figure->grounded && lowest > figure->ankle_level[SN_LEFT] - 0.1F * figure->leg_length) return true;
    bool lands[2];
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        lands[side] = footings[side].level <= lowest + 0.05F * figure->leg_length;
        if (lands[side]) ground_level_sole(figure, side, &footings[side]);
    }
    for (int side = SN_LEFT; side <= SN_RIGHT && !motion->has_floor; side++) {
        int shown = lands[side] ? side : !side;
        /* On tiptoe, only the ball shows where the floor is. */
        figure->ankle_level[side] = fminf(footings[shown].level, footings[shown].ball_level - figure->ball[shown].y);
    }
    return true;
}
