#include "rig/ik/ik.h"

sn_quat sn_ik_limit_turn(sn_quat turn, float limit) {
    turn = quat_toward(turn, quat_identity());
    if (!(limit > 0 && limit < (float)SN_PI) || turn.w >= cosf(limit / 2)) return turn;
    return quat_from_axis_angle(vec3_normalize_or(quat_vector(turn), (sn_vec3){1, 0, 0}), limit);
}

sn_vec3 sn_ik_limit_direction(sn_vec3 direction, sn_vec3 centre, float limit) {
    if (!(limit > 0 && limit < (float)SN_PI) || vec3_dot(direction, centre) >= cosf(limit)) return direction;
    return quat_rotate(sn_ik_limit_turn(ik_swing(centre, direction), limit), centre);
}

bool sn_ik_relative(const sn_pose *pose, int32_t node, int32_t ancestor, sn_mat4 *matrix) {
    if (!ik_has_node(pose->skeleton, node)) return false;
    const sn_node *nodes = pose->skeleton->nodes;
    *matrix = mat4_from_transform(sn_pose_transform(pose, node));
    for (node = nodes[node].parent; node != ancestor; node = nodes[node].parent) {
        if (node == SN_NONE) return false;
        sn_mat4 local = mat4_from_transform(sn_pose_transform(pose, node));
        *matrix = mat4_mul(&local, matrix);
    }
    return true;
}

void sn_ik_orient(sn_pose *pose, int32_t node, const sn_mat4 *wanted) {
    sn_mat4 now = sn_pose_node_matrix(pose, node);
    if (mat4_determinant(&now) == 0) return;
    sn_transform local = sn_pose_transform(pose, node);
    sn_mat4 scale = mat4_from_transform((sn_transform){.rotation = quat_identity(), .scale = local.scale});
    sn_mat4 unscale = mat4_inverse(&scale);
    sn_mat4 turn = mat4_inverse(&now);
    turn = mat4_mul(&turn, wanted);
    turn = mat4_mul(&scale, &turn);
    turn = mat4_mul(&turn, &unscale);
    sn_pose_set_rotation(pose, node, quat_mul(local.rotation, transform_from_mat4(&turn).rotation));
}

/* Giving a node a new parent appends unnamed nodes that only change its space. They are no joints to bend at. */
int32_t sn_ik_joint_above(const sn_skeleton *skeleton, int32_t node) {
    const sn_node *nodes = skeleton->nodes;
    int32_t above = nodes[node].parent;
    while (above > node && nodes[node].name[0] && !nodes[above].name[0] && nodes[above].source_index == SN_NONE &&
           nodes[above].parent != SN_NONE)
        above = nodes[above].parent;
    return above;
}

/* The root stays in the path whatever it is. */
static int32_t path_step_up(const sn_skeleton *skeleton, int32_t node, int32_t root) {
    int32_t joint = sn_ik_joint_above(skeleton, node);
    do node = skeleton->nodes[node].parent;
    while (node != joint && node != root);
    return node;
}

bool sn_ik_path_find(const sn_skeleton *skeleton, int32_t root, int32_t end, sn_ik_path *path) {
    if (!ik_has_node(skeleton, root) || !ik_has_node(skeleton, end)) return false;
    path->count = 1;
    for (int32_t node = end; node != root; node = path_step_up(skeleton, node, root))
        if (node == SN_NONE || ++path->count > SN_MAX_CHAIN) return false;
    for (uint32_t i = path->count; i-- > 0; end = path_step_up(skeleton, end, root)) path->nodes[i] = end;
    return true;
}

/* The transform of the nodes that the path skips above its `index`th, if there are any. */
static bool path_gap(const sn_pose *pose, const sn_ik_path *path, uint32_t index, sn_mat4 *gap) {
    if (index == 0 || index >= path->count) return false;
    int32_t parent = pose->skeleton->nodes[path->nodes[index]].parent;
    return parent != path->nodes[index - 1] && sn_ik_relative(pose, parent, path->nodes[index - 1], gap);
}

bool sn_ik_path_place(const sn_pose *pose, const sn_mat4 *object, sn_vec3 tip, sn_ik_path *path) {
    path->tip = tip;
    path->base = sn_pose_node_matrix(pose, pose->skeleton->nodes[path->nodes[0]].parent);
    if (object) path->base = mat4_mul(object, &path->base);
    sn_mat4 matrix = path->base;
    for (uint32_t i = 0; i < path->count; i++) {
        sn_mat4 local = mat4_from_transform(sn_pose_transform(pose, path->nodes[i]));
        sn_mat4 gap;
        if (path_gap(pose, path, i, &gap)) matrix = mat4_mul(&matrix, &gap);
        matrix = mat4_mul(&matrix, &local);
        path->points[i] = mat4_column(&matrix, 3);
    }
    path->points[path->count] = mat4_point(&matrix, tip);
    return vec3_is_finite(path->points[path->count]);
}

void sn_ik_path_follow(sn_pose *pose, const sn_ik_path *path, float weight) {
    sn_mat4 parent = path->base;
    for (uint32_t i = 0; i < path->count; i++) {
        sn_transform local = sn_pose_transform(pose, path->nodes[i]);
        sn_quat before = local.rotation;
        sn_vec3 bone = i + 1 < path->count ? sn_pose_position(pose, path->nodes[i + 1]) : path->tip;
        sn_mat4 gap = {{0}};
        bool skips = path_gap(pose, path, i + 1, &gap);
        if (skips) bone = mat4_point(&gap, bone);
        sn_mat4 inverse = mat4_inverse(&parent);
        sn_vec3 wanted = mat4_direction(&inverse, vec3_sub(path->points[i + 1], path->points[i]));
        local.rotation = quat_mul(ik_swing(quat_rotate(before, vec3_mul(bone, local.scale)), wanted), before);
        sn_pose_set_rotation(pose, path->nodes[i], quat_nlerp(before, local.rotation, weight));
        sn_mat4 matrix = mat4_from_transform(local);
        parent = mat4_mul(&parent, &matrix);
        if (skips) parent = mat4_mul(&parent, &gap);
    }
}
