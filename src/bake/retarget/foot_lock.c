/* The shifts of an ankle are a least-squares fit over the whole clip, with no thresholds to flicker across.
 * They want to be small and smooth. Far more, wherever a point of the source's foot is slow, they want the target's
 * point to move just as that does. Neighbouring frames alone are coupled, so the fit takes linear time. */
#include "bake/retarget/retarget.h"

#define EASE_SECONDS 0.15  /* over which a lifted foot sheds its shift */
#define MOST_GRIP 1.6e5    /* of a still point, against the wish for smoothness */
#define SLOW 0.09          /* leg lengths a second, past which the grip falls away */
#define SPEED_SECONDS 0.03 /* on either side of a frame: long enough to see through the noise of a capture */

/* What one frame asks of its shift: to be near `rest`, and to differ by `change` from the next. */
typedef struct wish {
    double firmness, grip;
    double rest, change;
} wish;

typedef struct foot_fit {
    const sn_footprints *prints;
    int side;
    float leg_length;
    float levels[2];
    double (*grips)[2]; /* of the ankle and the ball, from each frame to the next */
    wish *wishes;
    double (*sweep)[2];
} foot_fit;

void sn_footprints_take(const sn_retarget *retarget, const sn_pose *source, const sn_pose *target,
                        sn_footprint feet[2]) {
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        sn_mat4 from = sn_pose_node_matrix(source, retarget->humanoids[0].nodes[sn_sided(SN_ROLE_FOOT, side)]);
        sn_mat4 to = sn_pose_node_matrix(target, retarget->humanoids[1].nodes[sn_sided(SN_ROLE_FOOT, side)]);
        feet[side] = (sn_footprint){{mat4_column(&from, 3), mat4_point(&from, retarget->balls[0][side])},
                                    {mat4_column(&to, 3), mat4_point(&to, retarget->balls[1][side])}};
        for (int point = 0; point < 2; point++)
            feet[side].source[point] =
                vec3_scale(quat_rotate(retarget->info.rotation, feet[side].source[point]), retarget->info.scale);
    }
}

static const sn_footprint *print_at(const foot_fit *fit, uint32_t frame) {
    return &fit->prints->frames[frame][fit->side];
}

static void find_grips(foot_fit *fit) {
    uint32_t last = fit->prints->frame_count - 1;
    uint32_t margin = (uint32_t)dclamp(SPEED_SECONDS * fit->prints->rate - 0.5, 0, 64);
    for (uint32_t frame = 0; frame < last; frame++) {
        uint32_t from = frame > margin ? frame - margin : 0;
        uint32_t to = frame + 1 + margin < last ? frame + 1 + margin : last;
        for (int point = 0; point < 2; point++) {
            double distance = vec3_distance(print_at(fit, from)->source[point], print_at(fit, to)->source[point]);
            double speed = distance * fit->prints->rate / (to - from) / (SLOW * fit->leg_length);
            double cubed = speed * speed * speed;
            fit->grips[frame][point] = MOST_GRIP / (1 + cubed * cubed);
        }
    }
}

static float clearance(const foot_fit *fit, uint32_t frame) {
    const sn_vec3 *points = print_at(fit, frame)->target;
    return fminf(points[0].y - fit->levels[0], points[1].y - fit->levels[1]);
}

/* 1 on the floor, and 0 on a step above or below it. */
static double nearness(const foot_fit *fit, float height) {
    return dclamp((0.12 - fabsf(height) / fit->leg_length) / 0.05, 0, 1);
}

static float along(sn_vec3 v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }

static wish wish_of(const foot_fit *fit, uint32_t frame, int axis) {
    double ease = EASE_SECONDS * fit->prints->rate;
    wish made = {.firmness = 1 / (ease * ease), .grip = 1};
    bool last = frame + 1 == fit->prints->frame_count;
    for (int point = 0; point < 2 && !last; point++) {
        const sn_footprint *now = print_at(fit, frame);
        const sn_footprint *next = print_at(fit, frame + 1);
        sn_vec3 slip = vec3_sub(vec3_sub(next->source[point], now->source[point]),
                                vec3_sub(next->target[point], now->target[point]));
        made.grip += fit->grips[frame][point];
        made.change += fit->grips[frame][point] * along(slip, axis);
    }
    made.change /= made.grip;
    if (axis == 1) {
        double pull = 1e3 * dclamp((made.grip - 1) / 1e3, 0, 1) * nearness(fit, clearance(fit, frame));
        made.rest = -clearance(fit, frame) * pull / (1 + pull);
        made.firmness *= 1 + pull;
    }
    return made;
}

/* Leaves each frame's shift in its wish's `rest`. A loop is solved three times over, and the middle one kept. */
static void solve(foot_fit *fit) {
    uint32_t period = fit->prints->frame_count - 1;
    uint32_t skipped = fit->prints->loops ? period : 0;
    uint32_t last = period + 2 * skipped;
    wish before = {0};
    double carried[2] = {0, 0};
    for (uint32_t i = 0; i <= last; i++) {
        wish now = fit->wishes[i == last ? period : i % period];
        if (i == last) now.grip = 0;
        double pivot = now.firmness + now.grip + before.grip * (1 - carried[0]);
        carried[0] = now.grip / pivot;
        carried[1] =
            (now.firmness * now.rest + before.grip * (before.change + carried[1]) - now.grip * now.change) / pivot;
        fit->sweep[i][0] = carried[0];
        fit->sweep[i][1] = carried[1];
        before = now;
    }
    double shift = 0;
    for (uint32_t i = last + 1; i-- > skipped;) {
        shift = fit->sweep[i][1] + fit->sweep[i][0] * shift;
        if (i - skipped <= period) fit->wishes[i - skipped].rest = shift;
    }
    if (!fit->prints->loops) return;
    double gap = fit->wishes[period].rest - fit->wishes[0].rest;
    for (uint32_t i = 0; i <= period; i++) fit->wishes[i].rest -= gap * i / period;
}

static void lock_foot(foot_fit *fit, sn_vec3 (*shifts)[2]) {
    uint32_t count = fit->prints->frame_count;
    find_grips(fit);
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t frame = 0; frame < count; frame++) fit->wishes[frame] = wish_of(fit, frame, axis);
        solve(fit);
        for (uint32_t frame = 0; frame < count; frame++) {
            sn_vec3 *shift = &shifts[frame][fit->side];
            float *const parts[3] = {&shift->x, &shift->y, &shift->z};
            double found = fit->wishes[frame].rest;
            *parts[axis] = isfinite(found) ? (float)dclamp(found, -fit->leg_length / 2, fit->leg_length / 2) : 0;
        }
    }
    for (uint32_t frame = 0; frame < count; frame++) {
        float height = clearance(fit, frame) + shifts[frame][fit->side].y;
        if (height < 0) shifts[frame][fit->side].y -= height * (float)nearness(fit, height / 2);
    }
}

bool sn_footprints_lock(const sn_retarget *retarget, const sn_footprints *prints, sn_vec3 (*shifts)[2], sn_arena *work,
                        sn_error *error) {
    foot_fit fit = {.prints = prints};
    fit.grips = sn_arena_alloc(work, prints->frame_count, sizeof *fit.grips, error);
    fit.wishes = sn_arena_alloc(work, prints->frame_count, sizeof *fit.wishes, error);
    fit.sweep = sn_arena_alloc(work, prints->frame_count, 3 * sizeof *fit.sweep, error);
    if (!fit.grips || !fit.wishes || !fit.sweep) return false;
    for (fit.side = SN_LEFT; fit.side <= SN_RIGHT; fit.side++) {
        fit.leg_length = retarget->legs.lengths[2][fit.side] + retarget->legs.lengths[3][fit.side];
        for (int point = 0; point < 2; point++) fit.levels[point] = retarget->sole_levels[point][fit.side];
        lock_foot(&fit, shifts);
    }
    return true;
}
