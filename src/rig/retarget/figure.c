#include "rig/retarget/figure.h"

enum { FIGURE_MAX_GLIMPSES = 512, FIGURE_TRUNK_NODES = 64 };

static const sn_vec3 figure_left = {1, 0, 0};
static const sn_vec3 figure_up = {0, 1, 0};
static const sn_vec3 figure_ahead = {0, 0, 1};

sn_vec3 sn_nearest_axis(sn_vec3 v) {
    if (fabsf(v.y) >= fabsf(v.x) && fabsf(v.y) >= fabsf(v.z)) return (sn_vec3){0, v.y < 0 ? -1.0F : 1.0F, 0};
    return fabsf(v.x) >= fabsf(v.z) ? (sn_vec3){copysignf(1, v.x), 0, 0} : (sn_vec3){0, 0, copysignf(1, v.z)};
}

sn_quat sn_scale_flip(sn_vec3 scale) {
    bool x = scale.x < 0;
    bool y = scale.y < 0;
    bool z = scale.z < 0;
    return (sn_quat){x != y && y == z, y != x && x == z, z != x && x == y, x == y && y == z};
}

bool sn_motion_check(const sn_skeleton *source, const sn_retarget_desc *motion, sn_error *error) {
    if (!vec3_is_finite(motion->up) || !isfinite(motion->floor))
        return SN_FAIL(error, SN_ERROR_INVALID, "the up direction or the floor is not finite");
    for (uint32_t i = 0; i < motion->sample_count; i++)
        if (motion->samples[i]->skeleton != source)
            return SN_FAIL(error, SN_ERROR_INVALID, "sample %u is a pose of another skeleton", i);
    return true;
}

static void figure_place(const sn_figure *figure, const sn_pose *pose, sn_mat4 *matrices) {
    const sn_skeleton *skeleton = figure->skeleton;
    sn_pose_to_matrices(pose, matrices);
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        int32_t node = skeleton->order[i];
        int32_t parent = skeleton->nodes[node].parent;
        sn_quat turn = quat_mul(sn_pose_rotation(pose, node), sn_scale_flip(skeleton->nodes[node].rest.scale));
        if (parent != SN_NONE) turn = quat_normalize(quat_mul(figure->bones[parent].turn, turn));
        figure->bones[node] = (sn_bone){mat4_column(&matrices[node], 3), turn, quat_identity(), false};
    }
}

bool sn_figure_init(sn_figure *figure, const sn_skeleton *skeleton, sn_arena *arena, sn_error *error) {
    *figure = (sn_figure){.skeleton = skeleton, .reference = skeleton->rest, .body = quat_identity(), .up = figure_up};
    sn_humanoid_clear(&figure->humanoid);
    figure->bones = sn_arena_alloc(arena, skeleton->node_count, sizeof(sn_bone), error);
    sn_mat4 *matrices = sn_arena_alloc(arena, skeleton->node_count, sizeof(sn_mat4), error);
    if (!figure->bones || !matrices) return false;
    figure_place(figure, skeleton->rest, matrices);
    return true;
}

bool sn_figure_find_roles(sn_figure *figure, const sn_humanoid *given, bool needed, sn_error *error) {
    if (given) {
        figure->humanoid = *given;
        return sn_humanoid_check(given, figure->skeleton, error);
    }
    sn_error why;
    if (sn_humanoid_find(figure->skeleton, &figure->humanoid, &why) || (!needed && why.status != SN_ERROR_MEMORY))
        return true;
    return SN_FAIL(error, why.status, "%s", why.message);
}

static void figure_glimpse(const sn_figure *figure, sn_glimpse *glimpse) {
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        int shown = figure->humanoid.nodes[role] == SN_NONE ? sn_role_above(&figure->humanoid, role) : role;
        glimpse->at[role] = figure->bones[figure->humanoid.nodes[shown]].at;
        glimpse->turn[role] = figure->bones[figure->humanoid.nodes[shown]].turn;
    }
}

/* The frame with exactly this X, and a Y as near to `up` as it can be. */
static sn_quat figure_frame_of(sn_vec3 left, sn_vec3 up) {
    left = vec3_normalize_or(left, figure_left);
    up = vec3_normalize_or(ik_across(up, left), vec3_perpendicular(left));
    return quat_from_axes(left, up, vec3_cross(left, up));
}

static sn_vec3 figure_across(const sn_glimpse *glimpse, int role) {
    return vec3_sub(glimpse->at[role], glimpse->at[sn_role_twin(role)]);
}

static sn_quat figure_body_frame(const sn_glimpse *glimpse) {
    sn_vec3 left = vec3_add(figure_across(glimpse, SN_ROLE_UPPER_LEG), figure_across(glimpse, SN_ROLE_UPPER_ARM));
    return figure_frame_of(
        left, vec3_sub(sn_glimpse_between(glimpse, SN_ROLE_UPPER_ARM), sn_glimpse_between(glimpse, SN_ROLE_FOOT)));
}

/* How far a pose is from standing upright and symmetric. Below 1 it counts as doing so. */
static float figure_slouch(const sn_glimpse *glimpse, float leg_length) {
    static const int paired[] = {SN_ROLE_LOWER_LEG, SN_ROLE_FOOT, SN_ROLE_UPPER_ARM, SN_ROLE_LOWER_ARM, SN_ROLE_HAND};
    sn_quat body = figure_body_frame(glimpse);
    sn_vec3 hips = sn_glimpse_between(glimpse, SN_ROLE_UPPER_LEG);
    sn_vec3 knees = sn_glimpse_between(glimpse, SN_ROLE_LOWER_LEG);
    sn_vec3 back = sn_heading_to(hips, sn_glimpse_between(glimpse, SN_ROLE_UPPER_ARM));
    sn_vec3 shins = sn_heading_to(sn_glimpse_between(glimpse, SN_ROLE_FOOT), knees);
    float worst = fmaxf(vec3_distance(back, sn_heading_to(knees, hips)), vec3_distance(back, shins)) / 0.5F;
    for (size_t i = 0; i < SN_COUNT_OF(paired); i++) {
        sn_vec3 apart = sn_unrotate(body, figure_across(glimpse, paired[i]));
        float tolerance = (paired[i] > SN_ROLE_UPPER_ARM ? 0.16F : 0.08F) * leg_length;
        worst = fmaxf(worst, hypotf(apart.y, apart.z) / tolerance);
    }
    return worst;
}

/* The rest pose if it stands. Otherwise the pose that comes nearest to that. */
static bool figure_choose_reference(sn_figure *figure, const sn_retarget_desc *motion, sn_glimpse *chosen,
                                    sn_arena *arena, sn_error *error) {
    uint32_t count = motion->sample_count < FIGURE_MAX_GLIMPSES ? motion->sample_count : FIGURE_MAX_GLIMPSES;
    sn_mat4 *matrices = sn_arena_alloc(arena, figure->skeleton->node_count, sizeof(sn_mat4), error);
    figure->glimpses = sn_arena_alloc(arena, count, sizeof(sn_glimpse), error);
    if (!matrices || !figure->glimpses) return false;
    figure_glimpse(figure, chosen);
    float least = figure_slouch(chosen, figure->leg_length);
    figure->stands = least < 1;
    for (uint32_t i = 0; i < count; i++) {
        const sn_pose *sample = motion->samples[(uint64_t)i * motion->sample_count / count];
        sn_glimpse *glimpse = &figure->glimpses[figure->glimpse_count];
        figure_place(figure, sample, matrices);
        figure_glimpse(figure, glimpse);
        if (!sn_all_finite(&glimpse->at[0].x, sizeof *glimpse / sizeof(float))) continue;
        figure->glimpse_count++;
        float slouch = figure_slouch(glimpse, figure->leg_length);
        if (figure->stands || !(slouch < least)) continue;
        least = slouch;
        *chosen = *glimpse;
        figure->reference = sample;
    }
    figure_place(figure, figure->reference, matrices);
    return true;
}

/* `frame`, swung so that its `axis` lies along `direction`. */
static sn_quat figure_aim(sn_quat frame, sn_vec3 axis, sn_vec3 direction) {
    return quat_normalize(quat_mul(ik_swing(quat_rotate(frame, axis), direction), frame));
}

/* The turn about a frame's `axis` that brings its `mark` nearest to `direction`, in the frame's own space. */
static sn_quat figure_roll(sn_quat frame, sn_vec3 axis, sn_vec3 mark, sn_vec3 direction) {
    return ik_twist(axis, mark, sn_unrotate(frame, direction));
}

sn_quat sn_snap_frame(sn_quat axes, sn_quat guess, float degrees) {
    sn_quat inside = sn_turn_from(axes, guess);
    sn_quat snapped = figure_frame_of(sn_nearest_axis(quat_rotate(inside, figure_left)),
                                      sn_nearest_axis(quat_rotate(inside, figure_up)));
    return quat_angle(inside, snapped) < degrees * (float)SN_RADIANS_PER_DEGREE ? quat_mul(axes, snapped) : guess;
}

/* With no standing pose to go by, the trunk's frames come from where the limbs join it. */
static void figure_guess_trunk(sn_figure *figure, const sn_glimpse *pose) {
    const int32_t *roles = figure->humanoid.nodes;
    sn_vec3 up = vec3_sub(sn_glimpse_between(pose, SN_ROLE_UPPER_ARM), sn_glimpse_between(pose, SN_ROLE_UPPER_LEG));
    sn_bone *hips = &figure->bones[roles[SN_ROLE_HIPS]];
    hips->frame = sn_snap_frame(hips->turn, figure_frame_of(figure_across(pose, SN_ROLE_UPPER_LEG), up), 35);
    sn_quat guess = figure_frame_of(figure_across(pose, SN_ROLE_UPPER_ARM), up);
    int32_t line[FIGURE_TRUNK_NODES];
    int count = 0;
    int32_t node = roles[SN_ROLE_HEAD] != SN_NONE ? roles[SN_ROLE_HEAD] : roles[SN_ROLE_CHEST];
    for (; node != SN_NONE && node != roles[SN_ROLE_HIPS] && count < FIGURE_TRUNK_NODES;
         node = figure->skeleton->nodes[node].parent)
        line[count++] = node;
    /* A head may be turned far from the shoulders, but less far from the neck. */
    for (sn_quat below = hips->frame; count-- > 0;) {
        sn_bone *bone = &figure->bones[line[count]];
        below = bone->frame = sn_snap_frame(bone->turn, line[count] == roles[SN_ROLE_CHEST] ? guess : below, 45);
    }
}

static sn_vec3 figure_bend(const sn_glimpse *pose, int role) {
    return vec3_cross(sn_heading_to(pose->at[role], pose->at[role + 1]),
                      sn_heading_to(pose->at[role + 1], pose->at[role + 2]));
}

/* Aims an upper arm or a thigh, and rolls it so that the elbow or the knee bends about its frame's `hinge`. */
static sn_quat figure_limb_frame(const sn_figure *figure, const sn_glimpse *pose, int role, sn_quat frame, sn_vec3 axis,
                                 sn_vec3 hinge) {
    frame = figure_aim(frame, axis, vec3_sub(pose->at[role + 1], pose->at[role]));
    sn_vec3 bend = figure_bend(pose, role);
    if (vec3_length(bend) > (figure->stands ? 0.4F : 0.2F))
        frame = quat_mul(frame, figure_roll(frame, axis, hinge, bend));

    sn_vec3 seen = {0, 0, 0};
    float total = 0;
    for (uint32_t i = 0; i < figure->glimpse_count; i++) {
        bend = sn_unrotate(figure->glimpses[i].turn[role], figure_bend(&figure->glimpses[i], role));
        float size = vec3_length(bend);
        if (size < 0.3F) continue;
        seen = vec3_add(seen, vec3_scale(bend, size));
        total += size * size;
    }
    if (!(vec3_length(seen) > 0.8F * total)) return frame;
    sn_quat roll = figure_roll(frame, axis, hinge, quat_rotate(pose->turn[role], seen));
    return figure->stands && quat_angle(roll, quat_identity()) < 1 ? frame : quat_mul(frame, roll);
}

static sn_vec3 figure_ball(const sn_figure *figure, int side) {
    const sn_bone *toes = sn_figure_bone(figure, SN_ROLE_TOES, side);
    int32_t foot = figure->humanoid.nodes[sn_sided(SN_ROLE_FOOT, side)];
    if (toes) return vec3_sub(toes->at, figure->bones[foot].at);
    sn_vec3 sum = {0, 0, 0};
    float count = 0;
    for (uint32_t node = 0; node < figure->skeleton->node_count; node++) {
        if (figure->skeleton->nodes[node].parent != foot) continue;
        sum = vec3_add(sum, vec3_sub(figure->bones[node].at, figure->bones[foot].at));
        count++;
    }
    return vec3_scale(sum, 1 / fmaxf(count, 1));
}

static void figure_frame_leg(sn_figure *figure, const sn_glimpse *pose, int side) {
    const sn_vec3 down = {0, -1, 0};
    sn_bone *thigh = sn_figure_bone(figure, SN_ROLE_UPPER_LEG, side);
    sn_bone *shin = sn_figure_bone(figure, SN_ROLE_LOWER_LEG, side);
    sn_bone *foot = sn_figure_bone(figure, SN_ROLE_FOOT, side);
    thigh->frame = figure_limb_frame(figure, pose, sn_sided(SN_ROLE_UPPER_LEG, side),
                                     sn_figure_bone(figure, SN_ROLE_HIPS, 0)->frame, down, figure_left);
    shin->frame = figure_aim(thigh->frame, down, vec3_sub(foot->at, shin->at));

    /* Legs that are spread wide, as in CMU's takes, carry their feet with them. */
    float spread = fabsf(sn_unrotate(figure->body, sn_heading_to(thigh->at, foot->at)).x);
    foot->frame = figure->stands && spread < 0.25F ? figure->body : shin->frame;
    sn_vec3 ball = figure_ball(figure, side);
    if (!figure->stands) foot->frame = figure_aim(foot->frame, (sn_vec3){0, -0.5F, 0.866F}, ball);
    if (sn_unrotate(foot->frame, ball).z > 0.05F * figure->leg_length)
        foot->frame = quat_mul(foot->frame, figure_roll(foot->frame, figure_up, figure_ahead, ball));
    figure->ball[side] = sn_unrotate(foot->frame, ball);
    sn_bone *toes = sn_figure_bone(figure, SN_ROLE_TOES, side);
    if (toes) toes->frame = figure->stands ? foot->frame : sn_snap_frame(toes->turn, foot->frame, 35);
}

/* The knuckles show where a hand points and which way its palm faces. The forearm takes half of that roll. */
static void figure_frame_hand(sn_figure *figure, int side, sn_vec3 outward) {
    sn_bone *forearm = sn_figure_bone(figure, SN_ROLE_LOWER_ARM, side);
    sn_bone *hand = sn_figure_bone(figure, SN_ROLE_HAND, side);
    const sn_bone *first = NULL;
    const sn_bone *last = NULL;
    for (int role = SN_ROLE_INDEX; role <= SN_ROLE_LITTLE; role += 3) {
        if (sn_figure_bone(figure, role, side)) last = sn_figure_bone(figure, role, side);
        if (!first) first = last;
    }
    hand->frame = forearm->frame;
    if (first == last) {
        if (!figure->stands) hand->frame = sn_snap_frame(hand->turn, hand->frame, 60);
        return;
    }
    hand->frame = figure_aim(hand->frame, outward, vec3_sub(vec3_lerp(first->at, last->at, 0.5F), hand->at));
    sn_quat roll = figure_roll(hand->frame, outward, figure_ahead, vec3_sub(first->at, last->at));
    hand->frame = quat_mul(hand->frame, roll);
    forearm->frame = quat_mul(forearm->frame, quat_nlerp(quat_identity(), roll, 0.5F));
}

static void figure_frame_arm(sn_figure *figure, const sn_glimpse *pose, int side) {
    sn_vec3 outward = {side == SN_LEFT ? 1.0F : -1.0F, 0, 0};
    sn_bone *shoulder = sn_figure_bone(figure, SN_ROLE_SHOULDER, side);
    sn_bone *upper = sn_figure_bone(figure, SN_ROLE_UPPER_ARM, side);
    sn_bone *lower = sn_figure_bone(figure, SN_ROLE_LOWER_ARM, side);
    sn_quat frame = sn_figure_bone(figure, sn_role_above(&figure->humanoid, SN_ROLE_SHOULDER), 0)->frame;
    if (shoulder)
        shoulder->frame = figure->stands ? frame : figure_aim(frame, outward, vec3_sub(upper->at, shoulder->at));
    upper->frame = figure_limb_frame(figure, pose, sn_sided(SN_ROLE_UPPER_ARM, side), frame, outward,
                                     vec3_cross(outward, figure_ahead));
    lower->frame =
        figure_aim(upper->frame, outward, vec3_sub(sn_figure_bone(figure, SN_ROLE_HAND, side)->at, lower->at));
    figure_frame_hand(figure, side, outward);

    for (int role = SN_ROLE_THUMB; role < SN_ROLE_LITTLE + 3; role++) {
        int joint = (role - SN_ROLE_THUMB) % 3;
        if (joint == 0) frame = sn_figure_bone(figure, SN_ROLE_HAND, side)->frame;
        sn_bone *bone = sn_figure_bone(figure, role, side);
        const sn_bone *next = joint < 2 ? sn_figure_bone(figure, role + 1, side) : NULL;
        sn_vec3 axis = role < SN_ROLE_INDEX ? (sn_vec3){0.7F * outward.x, -0.2F, 0.7F} : outward;
        if (bone && next) frame = figure_aim(frame, axis, vec3_sub(next->at, bone->at));
        if (bone) bone->frame = frame;
    }
}

bool sn_figure_find_frames(sn_figure *figure, const sn_retarget_desc *motion, sn_arena *arena, sn_error *error) {
    const sn_skeleton *skeleton = figure->skeleton;
    figure->is_humanoid = true;
    for (int i = 0; i < 4; i++)
        figure->leg_length += vec3_distance(sn_figure_bone(figure, SN_ROLE_UPPER_LEG + i % 2, i / 2)->at,
                                            sn_figure_bone(figure, SN_ROLE_LOWER_LEG + i % 2, i / 2)->at) /
                              2;
    sn_glimpse pose;
    if (!figure_choose_reference(figure, motion, &pose, arena, error)) return false;
    figure->body = figure_body_frame(&pose);
    sn_vec3 up = quat_rotate(figure->body, figure_up);
    figure->body = sn_snap_frame(quat_identity(), figure_aim(figure->body, figure_up, sn_nearest_axis(up)), 10);
    if (vec3_dot(up, sn_nearest_axis(up)) < 0.95F) figure->body = figure_body_frame(&pose);

    /* A frame of zeros is one that has not been set, and follows its parent's. */
    for (uint32_t node = 0; node < skeleton->node_count; node++) figure->bones[node].frame = (sn_quat){0};
    for (int role = SN_ROLE_HIPS; role <= SN_ROLE_HEAD; role++)
        if (sn_figure_bone(figure, role, 0)) sn_figure_bone(figure, role, 0)->frame = figure->body;
    if (!figure->stands) figure_guess_trunk(figure, &pose);
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        figure_frame_leg(figure, &pose, side);
        figure_frame_arm(figure, &pose, side);
    }
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        sn_bone *bone = &figure->bones[skeleton->order[i]];
        int32_t parent = skeleton->nodes[skeleton->order[i]].parent;
        if (quat_dot(bone->frame, bone->frame) != 0) continue;
        bone->outside = parent == SN_NONE || figure->bones[parent].outside;
        bone->frame = bone->outside ? figure->body : figure->bones[parent].frame;
    }
    return true;
}
