#include "rig/retarget/reference_rig.h"

enum { REFERENCE_MAX_SAMPLES = 512, REFERENCE_TRUNK_NODES = 64 };

static const sn_vec3 reference_left = {1, 0, 0};
static const sn_vec3 reference_up = {0, 1, 0};
static const sn_vec3 reference_ahead = {0, 0, 1};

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

static void reference_place(const sn_reference_rig *rig, const sn_pose *pose, sn_mat4 *matrices) {
    const sn_skeleton *skeleton = rig->skeleton;
    sn_pose_to_matrices(pose, matrices);
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        int32_t node = skeleton->order[i];
        int32_t parent = skeleton->nodes[node].parent;
        sn_quat turn = quat_mul(sn_pose_rotation(pose, node), sn_scale_flip(skeleton->nodes[node].rest.scale));
        if (parent != SN_NONE) turn = quat_normalize(quat_mul(rig->bones[parent].rotation, turn));
        rig->bones[node] = (sn_bone){mat4_column(&matrices[node], 3), turn, quat_identity(), false};
    }
}

bool sn_rig_init(sn_reference_rig *rig, const sn_skeleton *skeleton, sn_arena *arena, sn_error *error) {
    *rig = (sn_reference_rig){
        .skeleton = skeleton, .reference = skeleton->rest, .body = quat_identity(), .up = reference_up};
    sn_humanoid_clear(&rig->humanoid);
    rig->bones = sn_arena_alloc(arena, skeleton->node_count, sizeof(sn_bone), error);
    sn_mat4 *matrices = sn_arena_alloc(arena, skeleton->node_count, sizeof(sn_mat4), error);
    if (!rig->bones || !matrices) return false;
    reference_place(rig, skeleton->rest, matrices);
    return true;
}

bool sn_rig_find_roles(sn_reference_rig *rig, const sn_humanoid *given, bool needed, sn_error *error) {
    if (given) {
        rig->humanoid = *given;
        return sn_humanoid_check(given, rig->skeleton, error);
    }
    sn_error why;
    if (sn_humanoid_find(rig->skeleton, &rig->humanoid, &why) || (!needed && why.status != SN_ERROR_MEMORY))
        return true;
    return SN_FAIL(error, why.status, "%s", why.message);
}

static void reference_sample_roles(const sn_reference_rig *rig, sn_role_pose *roles) {
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        int shown = rig->humanoid.nodes[role] == SN_NONE ? sn_role_above(&rig->humanoid, role) : role;
        roles->position[role] = rig->bones[rig->humanoid.nodes[shown]].position;
        roles->rotation[role] = rig->bones[rig->humanoid.nodes[shown]].rotation;
    }
}

/* The frame with exactly this X, and a Y as near to `up` as it can be. */
static sn_quat reference_frame_of(sn_vec3 left, sn_vec3 up) {
    left = vec3_normalize_or(left, reference_left);
    up = vec3_normalize_or(ik_across(up, left), vec3_perpendicular(left));
    return quat_from_axes(left, up, vec3_cross(left, up));
}

static sn_vec3 reference_across(const sn_role_pose *roles, int role) {
    return vec3_sub(roles->position[role], roles->position[sn_role_twin(role)]);
}

static sn_quat reference_body_frame(const sn_role_pose *roles) {
    sn_vec3 left = vec3_add(reference_across(roles, SN_ROLE_UPPER_LEG), reference_across(roles, SN_ROLE_UPPER_ARM));
    return reference_frame_of(
        left, vec3_sub(sn_role_pose_midpoint(roles, SN_ROLE_UPPER_ARM), sn_role_pose_midpoint(roles, SN_ROLE_FOOT)));
}

/* How far a pose is from standing upright and symmetric. Below 1 it counts as doing so. */
static float reference_stance_error(const sn_role_pose *roles, float leg_length) {
    static const int paired[] = {SN_ROLE_LOWER_LEG, SN_ROLE_FOOT, SN_ROLE_UPPER_ARM, SN_ROLE_LOWER_ARM, SN_ROLE_HAND};
    sn_quat body = reference_body_frame(roles);
    sn_vec3 hips = sn_role_pose_midpoint(roles, SN_ROLE_UPPER_LEG);
    sn_vec3 knees = sn_role_pose_midpoint(roles, SN_ROLE_LOWER_LEG);
    sn_vec3 back = sn_direction_to(hips, sn_role_pose_midpoint(roles, SN_ROLE_UPPER_ARM));
    sn_vec3 shins = sn_direction_to(sn_role_pose_midpoint(roles, SN_ROLE_FOOT), knees);
    float worst = fmaxf(vec3_distance(back, sn_direction_to(knees, hips)), vec3_distance(back, shins)) / 0.5F;
    for (size_t i = 0; i < SN_COUNT_OF(paired); i++) {
        sn_vec3 apart = sn_unrotate(body, reference_across(roles, paired[i]));
        float tolerance = (paired[i] > SN_ROLE_UPPER_ARM ? 0.16F : 0.08F) * leg_length;
        worst = fmaxf(worst, hypotf(apart.y, apart.z) / tolerance);
    }
    return worst;
}

/* The rest pose if it stands. Otherwise the pose that comes nearest to that. */
static bool reference_choose_pose(sn_reference_rig *rig, const sn_retarget_desc *motion, sn_role_pose *chosen,
                                  sn_arena *arena, sn_error *error) {
    uint32_t count = motion->sample_count < REFERENCE_MAX_SAMPLES ? motion->sample_count : REFERENCE_MAX_SAMPLES;
    sn_mat4 *matrices = sn_arena_alloc(arena, rig->skeleton->node_count, sizeof(sn_mat4), error);
    rig->samples = sn_arena_alloc(arena, count, sizeof(sn_role_pose), error);
    if (!matrices || !rig->samples) return false;
    reference_sample_roles(rig, chosen);
    float least = reference_stance_error(chosen, rig->leg_length);
    rig->stands = least < 1;
    for (uint32_t i = 0; i < count; i++) {
        const sn_pose *sample = motion->samples[(uint64_t)i * motion->sample_count / count];
        sn_role_pose *roles = &rig->samples[rig->sample_count];
        reference_place(rig, sample, matrices);
        reference_sample_roles(rig, roles);
        if (!sn_all_finite(&roles->position[0].x, sizeof *roles / sizeof(float))) continue;
        rig->sample_count++;
        float stance_error = reference_stance_error(roles, rig->leg_length);
        if (rig->stands || !(stance_error < least)) continue;
        least = stance_error;
        *chosen = *roles;
        rig->reference = sample;
    }
    reference_place(rig, rig->reference, matrices);
    return true;
}

/* `frame`, swung so that its `axis` lies along `direction`. */
static sn_quat reference_aim(sn_quat frame, sn_vec3 axis, sn_vec3 direction) {
    return quat_normalize(quat_mul(ik_swing(quat_rotate(frame, axis), direction), frame));
}

/* The turn about a frame's `axis` that brings its `mark` nearest to `direction`, in the frame's own space. */
static sn_quat reference_roll(sn_quat frame, sn_vec3 axis, sn_vec3 mark, sn_vec3 direction) {
    return ik_twist(axis, mark, sn_unrotate(frame, direction));
}

sn_quat sn_snap_frame(sn_quat axes, sn_quat guess, float degrees) {
    sn_quat inside = sn_turn_from(axes, guess);
    sn_quat snapped = reference_frame_of(sn_nearest_axis(quat_rotate(inside, reference_left)),
                                         sn_nearest_axis(quat_rotate(inside, reference_up)));
    return quat_angle(inside, snapped) < degrees * (float)SN_RADIANS_PER_DEGREE ? quat_mul(axes, snapped) : guess;
}

/* With no standing pose to go by, the trunk's frames come from where the limbs join it. */
static void reference_guess_trunk(sn_reference_rig *rig, const sn_role_pose *pose) {
    const int32_t *roles = rig->humanoid.nodes;
    sn_vec3 up =
        vec3_sub(sn_role_pose_midpoint(pose, SN_ROLE_UPPER_ARM), sn_role_pose_midpoint(pose, SN_ROLE_UPPER_LEG));
    sn_bone *hips = &rig->bones[roles[SN_ROLE_HIPS]];
    hips->frame = sn_snap_frame(hips->rotation, reference_frame_of(reference_across(pose, SN_ROLE_UPPER_LEG), up), 35);
    sn_quat guess = reference_frame_of(reference_across(pose, SN_ROLE_UPPER_ARM), up);
    int32_t line[REFERENCE_TRUNK_NODES];
    int count = 0;
    int32_t node = roles[SN_ROLE_HEAD] != SN_NONE ? roles[SN_ROLE_HEAD] : roles[SN_ROLE_CHEST];
    for (; node != SN_NONE && node != roles[SN_ROLE_HIPS] && count < REFERENCE_TRUNK_NODES;
         node = rig->skeleton->nodes[node].parent)
        line[count++] = node;
    /* A head may be turned far from the shoulders, but less far from the neck. */
    for (sn_quat below = hips->frame; count-- > 0;) {
        sn_bone *bone = &rig->bones[line[count]];
        below = bone->frame = sn_snap_frame(bone->rotation, line[count] == roles[SN_ROLE_CHEST] ? guess : below, 45);
    }
}

static sn_vec3 reference_bend(const sn_role_pose *pose, int role) {
    return vec3_cross(sn_direction_to(pose->position[role], pose->position[role + 1]),
                      sn_direction_to(pose->position[role + 1], pose->position[role + 2]));
}

/* Aims an upper arm or a thigh, and rolls it so that the elbow or the knee bends about its frame's `hinge`. */
static sn_quat reference_limb_frame(const sn_reference_rig *rig, const sn_role_pose *pose, int role, sn_quat frame,
                                    sn_vec3 axis, sn_vec3 hinge) {
    frame = reference_aim(frame, axis, vec3_sub(pose->position[role + 1], pose->position[role]));
    sn_vec3 bend = reference_bend(pose, role);
    if (vec3_length(bend) > (rig->stands ? 0.4F : 0.2F))
        frame = quat_mul(frame, reference_roll(frame, axis, hinge, bend));

    sn_vec3 seen = {0, 0, 0};
    float total = 0;
    for (uint32_t i = 0; i < rig->sample_count; i++) {
        bend = sn_unrotate(rig->samples[i].rotation[role], reference_bend(&rig->samples[i], role));
        float size = vec3_length(bend);
        if (size < 0.3F) continue;
        seen = vec3_add(seen, vec3_scale(bend, size));
        total += size * size;
    }
    if (!(vec3_length(seen) > 0.8F * total)) return frame;
    sn_quat roll = reference_roll(frame, axis, hinge, quat_rotate(pose->rotation[role], seen));
    return rig->stands && quat_angle(roll, quat_identity()) < 1 ? frame : quat_mul(frame, roll);
}

static sn_vec3 reference_ball(const sn_reference_rig *rig, int side) {
    const sn_bone *toes = sn_rig_bone(rig, SN_ROLE_TOES, side);
    int32_t foot = rig->humanoid.nodes[sn_sided(SN_ROLE_FOOT, side)];
    if (toes) return vec3_sub(toes->position, rig->bones[foot].position);
    sn_vec3 sum = {0, 0, 0};
    float count = 0;
    for (uint32_t node = 0; node < rig->skeleton->node_count; node++) {
        if (rig->skeleton->nodes[node].parent != foot) continue;
        sum = vec3_add(sum, vec3_sub(rig->bones[node].position, rig->bones[foot].position));
        count++;
    }
    return vec3_scale(sum, 1 / fmaxf(count, 1));
}

static void reference_frame_leg(sn_reference_rig *rig, const sn_role_pose *pose, int side) {
    const sn_vec3 down = {0, -1, 0};
    sn_bone *thigh = sn_rig_bone(rig, SN_ROLE_UPPER_LEG, side);
    sn_bone *shin = sn_rig_bone(rig, SN_ROLE_LOWER_LEG, side);
    sn_bone *foot = sn_rig_bone(rig, SN_ROLE_FOOT, side);
    thigh->frame = reference_limb_frame(rig, pose, sn_sided(SN_ROLE_UPPER_LEG, side),
                                        sn_rig_bone(rig, SN_ROLE_HIPS, 0)->frame, down, reference_left);
    shin->frame = reference_aim(thigh->frame, down, vec3_sub(foot->position, shin->position));

    /* Legs that are spread wide, as in CMU's takes, carry their feet with them. */
    float spread = fabsf(sn_unrotate(rig->body, sn_direction_to(thigh->position, foot->position)).x);
    foot->frame = rig->stands && spread < 0.25F ? rig->body : shin->frame;
    sn_vec3 ball = reference_ball(rig, side);
    if (!rig->stands) foot->frame = reference_aim(foot->frame, (sn_vec3){0, -0.5F, 0.866F}, ball);
    if (sn_unrotate(foot->frame, ball).z > 0.05F * rig->leg_length)
        foot->frame = quat_mul(foot->frame, reference_roll(foot->frame, reference_up, reference_ahead, ball));
    rig->ball[side] = sn_unrotate(foot->frame, ball);
    sn_bone *toes = sn_rig_bone(rig, SN_ROLE_TOES, side);
    if (toes) toes->frame = rig->stands ? foot->frame : sn_snap_frame(toes->rotation, foot->frame, 35);
}

/* The knuckles show where a hand points and which way its palm faces. The forearm takes half of that roll. */
static void reference_frame_hand(sn_reference_rig *rig, int side, sn_vec3 outward) {
    sn_bone *forearm = sn_rig_bone(rig, SN_ROLE_LOWER_ARM, side);
    sn_bone *hand = sn_rig_bone(rig, SN_ROLE_HAND, side);
    const sn_bone *first = NULL;
    const sn_bone *last = NULL;
    for (int role = SN_ROLE_INDEX; role <= SN_ROLE_LITTLE; role += 3) {
        if (sn_rig_bone(rig, role, side)) last = sn_rig_bone(rig, role, side);
        if (!first) first = last;
    }
    hand->frame = forearm->frame;
    if (first == last) {
        if (!rig->stands) hand->frame = sn_snap_frame(hand->rotation, hand->frame, 60);
        return;
    }
    hand->frame =
        reference_aim(hand->frame, outward, vec3_sub(vec3_lerp(first->position, last->position, 0.5F), hand->position));
    sn_quat roll = reference_roll(hand->frame, outward, reference_ahead, vec3_sub(first->position, last->position));
    hand->frame = quat_mul(hand->frame, roll);
    forearm->frame = quat_mul(forearm->frame, quat_nlerp(quat_identity(), roll, 0.5F));
}

static void reference_frame_arm(sn_reference_rig *rig, const sn_role_pose *pose, int side) {
    sn_vec3 outward = {side == SN_LEFT ? 1.0F : -1.0F, 0, 0};
    sn_bone *shoulder = sn_rig_bone(rig, SN_ROLE_SHOULDER, side);
    sn_bone *upper = sn_rig_bone(rig, SN_ROLE_UPPER_ARM, side);
    sn_bone *lower = sn_rig_bone(rig, SN_ROLE_LOWER_ARM, side);
    sn_quat frame = sn_rig_bone(rig, sn_role_above(&rig->humanoid, SN_ROLE_SHOULDER), 0)->frame;
    if (shoulder)
        shoulder->frame =
            rig->stands ? frame : reference_aim(frame, outward, vec3_sub(upper->position, shoulder->position));
    upper->frame = reference_limb_frame(rig, pose, sn_sided(SN_ROLE_UPPER_ARM, side), frame, outward,
                                        vec3_cross(outward, reference_ahead));
    lower->frame =
        reference_aim(upper->frame, outward, vec3_sub(sn_rig_bone(rig, SN_ROLE_HAND, side)->position, lower->position));
    reference_frame_hand(rig, side, outward);

    for (int role = SN_ROLE_THUMB; role < SN_ROLE_LITTLE + 3; role++) {
        int joint = (role - SN_ROLE_THUMB) % 3;
        if (joint == 0) frame = sn_rig_bone(rig, SN_ROLE_HAND, side)->frame;
        sn_bone *bone = sn_rig_bone(rig, role, side);
        const sn_bone *next = joint < 2 ? sn_rig_bone(rig, role + 1, side) : NULL;
        sn_vec3 axis = role < SN_ROLE_INDEX ? (sn_vec3){0.7F * outward.x, -0.2F, 0.7F} : outward;
        if (bone && next) frame = reference_aim(frame, axis, vec3_sub(next->position, bone->position));
        if (bone) bone->frame = frame;
    }
}

bool sn_rig_find_frames(sn_reference_rig *rig, const sn_retarget_desc *motion, sn_arena *arena, sn_error *error) {
    const sn_skeleton *skeleton = rig->skeleton;
    rig->is_humanoid = true;
    for (int i = 0; i < 4; i++)
        rig->leg_length += vec3_distance(sn_rig_bone(rig, SN_ROLE_UPPER_LEG + i % 2, i / 2)->position,
                                         sn_rig_bone(rig, SN_ROLE_LOWER_LEG + i % 2, i / 2)->position) /
                           2;
    sn_role_pose pose;
    if (!reference_choose_pose(rig, motion, &pose, arena, error)) return false;
    rig->body = reference_body_frame(&pose);
    sn_vec3 up = quat_rotate(rig->body, reference_up);
    rig->body = sn_snap_frame(quat_identity(), reference_aim(rig->body, reference_up, sn_nearest_axis(up)), 10);
    if (vec3_dot(up, sn_nearest_axis(up)) < 0.95F) rig->body = reference_body_frame(&pose);

    /* A frame of zeros is one that has not been set, and follows its parent's. */
    for (uint32_t node = 0; node < skeleton->node_count; node++) rig->bones[node].frame = (sn_quat){0};
    for (int role = SN_ROLE_HIPS; role <= SN_ROLE_HEAD; role++)
        if (sn_rig_bone(rig, role, 0)) sn_rig_bone(rig, role, 0)->frame = rig->body;
    if (!rig->stands) reference_guess_trunk(rig, &pose);
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        reference_frame_leg(rig, &pose, side);
        reference_frame_arm(rig, &pose, side);
    }
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        sn_bone *bone = &rig->bones[skeleton->order[i]];
        int32_t parent = skeleton->nodes[skeleton->order[i]].parent;
        if (quat_dot(bone->frame, bone->frame) != 0) continue;
        bone->outside = parent == SN_NONE || rig->bones[parent].outside;
        bone->frame = bone->outside ? rig->body : rig->bones[parent].frame;
    }
    return true;
}
