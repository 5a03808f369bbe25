/* Each correction is a curve that wants to be small and smooth. Far more, wherever a point of the source's foot is
 * slow, it wants the target's point to move just as that does. So there is no threshold for a foot to flicker across.
 */
#include "bake/retarget/foot_lock.h"

#include "bake/retarget/curve_fit.h"

#define EASE_SECONDS 0.15  /* over which a lifted foot sheds its correction */
#define MOST_GRIP 1.6e5    /* of a still point, against the weight of smoothness */
#define FIRM_GRIP 100.0    /* from which a point counts as planted */
#define SLOW 0.11          /* leg lengths a second, past which the grip falls away */
#define SPEED_SECONDS 0.03 /* on either side of a frame: enough to see through the noise of a capture */
#define HIPS_SECONDS 0.08  /* on either side of a frame, over which the hips' height is smoothed */
#define MOST_TURN 0.25     /* radians */

enum { ANKLE, BALL };

typedef struct leg_fit {
    const sn_foot_lock *lock;
    sn_curve_fit curve;
    int side;
    float length;
} leg_fit;

static sn_mat4 joint_matrix(const sn_pose *pose, const sn_humanoid *humanoid, int role, int side) {
    return sn_pose_node_matrix(pose, humanoid->nodes[sn_sided(role, side)]);
}

static sn_vec3 joint_at(const sn_pose *pose, const sn_humanoid *humanoid, int role, int side) {
    sn_mat4 matrix = joint_matrix(pose, humanoid, role, side);
    return mat4_column(&matrix, 3);
}

void sn_foot_lock_observe(sn_foot_lock *lock, uint32_t frame, const sn_pose *source, sn_pose *target) {
    const sn_retarget *retarget = lock->retarget;
    const sn_humanoid *humanoids = retarget->humanoids;
    float sink = sn_retarget_pose_shifted(retarget, source, NULL, target);
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        sn_mat4 from = joint_matrix(source, &humanoids[0], SN_ROLE_FOOT, side);
        sn_mat4 to = joint_matrix(target, &humanoids[1], SN_ROLE_FOOT, side);
        sn_vec3 knee = joint_at(source, &humanoids[0], SN_ROLE_LOWER_LEG, side);
        sn_vec3 thigh = sn_direction_to(joint_at(source, &humanoids[0], SN_ROLE_UPPER_LEG, side), knee);
        sn_vec3 shin = sn_direction_to(knee, mat4_column(&from, 3));
        sn_leg_frame state = {
            .source = {mat4_column(&from, 3), mat4_point(&from, retarget->balls[0][side])},
            .target = {mat4_column(&to, 3), mat4_point(&to, retarget->balls[1][side])},
            .sole_up = vec3_normalize_or(mat4_direction(&to, retarget->sole_ups[side]), (sn_vec3){0, 1, 0}),
            .hip = vec3_add(joint_at(target, &humanoids[1], SN_ROLE_UPPER_LEG, side), (sn_vec3){0, sink, 0}),
            .free_leg =
                quat_rotate(retarget->info.rotation, vec3_add(vec3_scale(thigh, retarget->legs.lengths[2][side]),
                                                              vec3_scale(shin, retarget->legs.lengths[3][side])))};
        for (int point = ANKLE; point <= BALL; point++)
            state.source[point] =
                vec3_scale(quat_rotate(retarget->info.rotation, state.source[point]), retarget->info.scale);
        lock->frames[frame].legs[side] = state;
    }
}

/* Past the end it gives the last frame. */
static sn_leg_frame *leg_at(const leg_fit *fit, uint32_t frame) {
    return &fit->lock->frames[frame < fit->curve.count ? frame : fit->curve.count - 1].legs[fit->side];
}

static float leg_length(const sn_foot_lock *lock, int side) {
    return lock->retarget->legs.lengths[2][side] + lock->retarget->legs.lengths[3][side];
}

static float *part_of(sn_vec3 *v, int axis) { return axis == 0 ? &v->x : axis == 1 ? &v->y : &v->z; }

static void find_grips(const leg_fit *fit) {
    uint32_t last = fit->curve.count - 1;
    uint32_t margin = (uint32_t)dclamp(SPEED_SECONDS * fit->lock->rate - 0.5, 0, 64);
    for (uint32_t frame = 0; frame <= last; frame++) {
        uint32_t to = frame + 1 + margin < last ? frame + 1 + margin : last;
        uint32_t from = to > 2 * margin + 1 ? to - 2 * margin - 1 : 0;
        for (int point = ANKLE; point <= BALL; point++) {
            double distance = vec3_distance(leg_at(fit, from)->source[point], leg_at(fit, to)->source[point]);
            double speed = distance * fit->lock->rate / (to - from) / (SLOW * fit->length);
            double cubed = speed * speed * speed;
            leg_at(fit, frame)->grips[point] = (float)(MOST_GRIP / (1 + cubed * cubed));
        }
    }
}

/* The goal to be 0 and smooth or, by `pull` from 0 to 1, to be `value`. */
static sn_goal goal_for(const leg_fit *fit, double value, double pull) {
    double ease = EASE_SECONDS * fit->lock->rate;
    pull *= 1e3;
    return (sn_goal){
        .value = value * pull / (1 + pull), .value_weight = (1 + pull) / (ease * ease), .change_weight = 1};
}

static void add_change(sn_goal *goal, double change, double grip) {
    goal->change += (change - goal->change) * grip / (goal->change_weight + grip);
    goal->change_weight += grip;
}

static float fitted(const leg_fit *fit, uint32_t frame, double most) {
    double value = fit->curve.goals[frame].value;
    return isfinite(value) ? (float)dclamp(value, -most, most) : 0;
}

static sn_quat turn_of(sn_vec3 turn) { return sn_quat_from_axis_angle(turn, vec3_length(turn)); }
static sn_vec3 foot_of(const sn_leg_frame *state) { return vec3_sub(state->target[BALL], state->target[ANKLE]); }

/* When a foot that is planted at both ends wobbles, a larger one must wobble less for its ends to move no further. */
static void steady_foot(const leg_fit *fit) {
    const sn_vec3 up = {0, 1, 0};
    sn_vec3 excess = fit->lock->retarget->foot_excess[fit->side];
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t frame = 0; frame < fit->curve.count; frame++) {
            const sn_leg_frame *state = leg_at(fit, frame);
            double grip = fminf(state->grips[ANKLE], state->grips[BALL]);
            sn_vec3 tilt = vec3_scale(vec3_cross(state->sole_up, up), excess.y);
            sn_goal *goal = &fit->curve.goals[frame];
            *goal = goal_for(fit, *part_of(&tilt, axis), axis == 1 ? 0 : dclamp(grip / FIRM_GRIP, 0, 1));
            if (axis == 1)
                add_change(goal,
                           -excess.z * quat_heading(ik_twist(up, foot_of(state), foot_of(leg_at(fit, frame + 1)))),
                           grip);
        }
        sn_curve_fit_solve(&fit->curve);
        for (uint32_t frame = 0; frame < fit->curve.count; frame++)
            *part_of(&leg_at(fit, frame)->turn, axis) = fitted(fit, frame, MOST_TURN);
    }
    for (uint32_t frame = 0; frame < fit->curve.count; frame++) {
        sn_leg_frame *state = leg_at(fit, frame);
        state->target[BALL] = vec3_add(state->target[ANKLE], quat_rotate(turn_of(state->turn), foot_of(state)));
    }
}

static float height_of(const sn_vec3 points[2], const float levels[2]) {
    return fminf(points[ANKLE].y - levels[ANKLE], points[BALL].y - levels[BALL]);
}

static float clearance(const leg_fit *fit, uint32_t frame) {
    return height_of(leg_at(fit, frame)->target, fit->lock->retarget->sole_levels[1][fit->side]);
}

/* 1 on the floor, and 0 on a step above or below it. */
static double nearness(const leg_fit *fit, float height) {
    return dclamp((0.12 - fabsf(height) / fit->length) / 0.05, 0, 1);
}

static sn_goal ankle_goal(const leg_fit *fit, uint32_t frame, int axis) {
    const sn_leg_frame *now = leg_at(fit, frame);
    const sn_leg_frame *next = leg_at(fit, frame + 1);
    double planted = dclamp((now->grips[ANKLE] + now->grips[BALL]) / (10 * FIRM_GRIP), 0, 1);
    float height = clearance(fit, frame);
    sn_goal goal = goal_for(fit, -height, axis == 1 ? planted * nearness(fit, height) : 0);
    for (int point = ANKLE; point <= BALL; point++) {
        sn_vec3 slip = vec3_sub(vec3_sub(next->source[point], now->source[point]),
                                vec3_sub(next->target[point], now->target[point]));
        add_change(&goal, *part_of(&slip, axis), axis == 1 ? fminf(now->grips[point], 1) : now->grips[point]);
    }
    return goal;
}

static void plant_ankle(const leg_fit *fit) {
    sn_lock_frame *frames = fit->lock->frames;
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t frame = 0; frame < fit->curve.count; frame++)
            fit->curve.goals[frame] = ankle_goal(fit, frame, axis);
        sn_curve_fit_solve(&fit->curve);
        for (uint32_t frame = 0; frame < fit->curve.count; frame++)
            *part_of(&frames[frame].shifts.ankles[fit->side], axis) = fitted(fit, frame, fit->length / 2);
    }
}

/* From 0 to 1: whether the foot rests just before this frame or just after. */
static double resting(const leg_fit *fit, uint32_t frame) {
    const float *before = leg_at(fit, frame ? frame - 1 : 0)->grips;
    const float *after = leg_at(fit, frame)->grips;
    return dclamp(10 * (before[ANKLE] + before[BALL] + after[ANKLE] + after[BALL]) / FIRM_GRIP, 0, 1);
}

/* High in the air there is nothing to plant, and a kick looks best as the source has it. */
static void free_ankle(const leg_fit *fit) {
    sn_lock_frame *frames = fit->lock->frames;
    for (uint32_t frame = 0; frame < fit->curve.count; frame++) {
        double lifted = dclamp((clearance(fit, frame) / fit->length - 0.1) / 0.3, 0, 1);
        double planted = resting(fit, frame);
        fit->curve.goals[frame] = goal_for(fit, lifted * (1 - planted), 0.02 + planted);
    }
    sn_curve_fit_solve(&fit->curve);
    for (uint32_t frame = 0; frame < fit->curve.count; frame++) {
        const sn_leg_frame *state = leg_at(fit, frame);
        sn_vec3 *shift = &frames[frame].shifts.ankles[fit->side];
        sn_vec3 freed = vec3_sub(vec3_add(state->hip, state->free_leg), state->target[ANKLE]);
        *shift = vec3_lerp(*shift, freed, clamp(1.15F * fitted(fit, frame, 1) - 0.05F, 0, 1));
    }
}

/* Unless the source clearly goes below it, as down a stair. */
static void keep_above_floor(const leg_fit *fit) {
    sn_lock_frame *frames = fit->lock->frames;
    for (uint32_t frame = 0; frame < fit->curve.count; frame++) {
        float *shift = &frames[frame].shifts.ankles[fit->side].y;
        float source = height_of(leg_at(fit, frame)->source, fit->lock->retarget->sole_levels[0][fit->side]);
        *shift = fmaxf(*shift, fminf(0, 2 * source + 0.25F * fit->length) - clearance(fit, frame));
    }
}

/* How far the hips must rise for a knee to bend as the source's does, with `spare` of that bend's slack taken up.
 * A leg that does not point down has no say. */
static float rise_for(const sn_foot_lock *lock, const sn_lock_frame *frame, int side, float spare) {
    const sn_leg_frame *state = &frame->legs[side];
    float length = leg_length(lock, side);
    float reach = vec3_length(state->free_leg) * (1 - spare) + length * spare;
    sn_vec3 leg = vec3_sub(vec3_add(state->target[ANKLE], frame->shifts.ankles[side]), state->hip);
    float rise = leg.y + sqrtf(fmaxf(reach * reach - leg.x * leg.x - leg.z * leg.z, 0));
    float say = clamp((-leg.y / vec3_length(leg) - 0.45F) / 0.25F, 0, 1);
    return say * clamp(rise, -length / 4, length / 16);
}

static uint32_t frame_near(const sn_foot_lock *lock, uint32_t frame, int offset) {
    int last = (int)lock->frame_count - 1;
    int near = (int)frame + offset;
    return (uint32_t)(lock->loops ? (near % last + last) % last : near < 0 ? 0 : near > last ? last : near);
}

/* A nearly straight knee turns a millimetre into degrees. So the hips, not the knees, make up for what was moved.
 * The mean of the least heights nearby is smooth, and never above what a frame allows. */
static void carry_hips(const sn_foot_lock *lock, double (*heights)[2]) {
    int margin = (int)dclamp(HIPS_SECONDS * lock->rate + 0.5, 1, 32);
    for (uint32_t frame = 0; frame < lock->frame_count; frame++) {
        const sn_lock_frame *now = &lock->frames[frame];
        float wanted = fminf(rise_for(lock, now, SN_LEFT, 0), rise_for(lock, now, SN_RIGHT, 0));
        float allowed = fminf(rise_for(lock, now, SN_LEFT, 0.5F), rise_for(lock, now, SN_RIGHT, 0.5F));
        heights[frame][0] = heights[frame][1] = fminf(fmaxf(wanted, 0), allowed);
    }
    for (uint32_t frame = 0; frame < lock->frame_count; frame++)
        for (int offset = -margin; offset <= margin; offset++)
            heights[frame][1] = fmin(heights[frame][1], heights[frame_near(lock, frame, offset)][0]);
    for (uint32_t frame = 0; frame < lock->frame_count; frame++)
        for (int offset = -margin; offset <= margin; offset++)
            lock->frames[frame].shifts.hips +=
                (float)heights[frame_near(lock, frame, offset)][1] / (float)(2 * margin + 1);
}

bool sn_foot_lock_solve(sn_foot_lock *lock, sn_arena *work, sn_error *error) {
    leg_fit fit = {.lock = lock, .curve = {.count = lock->frame_count, .loops = lock->loops}};
    fit.curve.goals = sn_arena_alloc(work, lock->frame_count, sizeof *fit.curve.goals, error);
    fit.curve.sweep = sn_arena_alloc(work, lock->frame_count, 3 * sizeof *fit.curve.sweep, error);
    if (!fit.curve.goals || !fit.curve.sweep) return false;
    for (fit.side = SN_LEFT; fit.side <= SN_RIGHT; fit.side++) {
        fit.length = leg_length(lock, fit.side);
        find_grips(&fit);
        steady_foot(&fit);
        plant_ankle(&fit);
        free_ankle(&fit);
        keep_above_floor(&fit);
    }
    carry_hips(lock, fit.curve.sweep);
    return true;
}

static void orient(sn_pose *pose, int32_t node, const sn_mat4 *matrix, sn_vec3 turn) {
    sn_mat4 turned = mat4_from_transform((sn_transform){{0, 0, 0}, turn_of(turn), {1, 1, 1}});
    turned = mat4_mul(&turned, matrix);
    sn_ik_orient(pose, node, &turned);
}

void sn_foot_lock_pose(const sn_foot_lock *lock, uint32_t frame, const sn_pose *source, sn_pose *target) {
    const sn_lock_frame *now = &lock->frames[frame];
    sn_retarget_pose_shifted(lock->retarget, source, &now->shifts, target);
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        int32_t foot = lock->retarget->humanoids[1].nodes[sn_sided(SN_ROLE_FOOT, side)];
        int32_t toes = lock->retarget->paired_toes[side];
        sn_mat4 matrices[2] = {sn_pose_node_matrix(target, foot), sn_pose_node_matrix(target, toes)};
        orient(target, foot, &matrices[0], now->legs[side].turn);
        if (toes != SN_NONE) orient(target, toes, &matrices[1], (sn_vec3){0, now->legs[side].turn.y, 0});
    }
}
