#include "play/graph/root_motion.h"

#define ROOT_SAMPLES_PER_SECOND 60

static sn_mat4 root_parent_matrix(const sn_pose *pose, int32_t node) {
    int32_t parent = sn_skeleton_nodes(sn_pose_skeleton(pose))[node].parent;
    return parent == SN_NONE ? mat4_identity() : sn_pose_node_matrix(pose, parent);
}

static sn_dquat root_rotation(const sn_pose *pose, int32_t node) {
    sn_mat4 matrix = sn_pose_node_matrix(pose, node);
    return quat_widen(transform_from_mat4(&matrix).rotation);
}

static void root_trace(sn_root_path *path, const sn_clip *clip, sn_pose *pose) {
    sn_dquat from_rest = dquat_conjugate(root_rotation(pose, path->node));
    double heading = 0;
    for (uint32_t i = 0; i <= path->intervals; i++) {
        sn_clip_sample(clip, sn_clip_duration(clip) * i / path->intervals, pose);
        sn_mat4 parent = root_parent_matrix(pose, path->node);
        if (i == 0) path->parent = parent;
        for (int k = 0; k < 16; k++) path->parent_moves |= parent.m[k] != path->parent.m[k];
        sn_vec3 at = mat4_point(&parent, sn_pose_position(pose, path->node));
        if (!vec3_is_finite(at)) at = (sn_vec3){0, 0, 0};
        double turn = dquat_heading(dquat_mul(root_rotation(pose, path->node), from_rest)) - heading;
        if (isfinite(turn)) heading += remainder(turn, 2 * SN_PI);
        path->samples[i] = (sn_ground_move){at.x, at.z, heading};
    }
    path->to_parent = mat4_inverse(&path->parent);
}

const sn_root_path *sn_root_path_trace(sn_arena *arena, const sn_clip *clip, int32_t node, uint32_t most_intervals,
                                       sn_error *error) {
    sn_root_path *path = sn_arena_alloc(arena, 1, sizeof *path, error);
    if (!path) return NULL;
    path->node = node;
    path->intervals = (uint32_t)dclamp(round(sn_clip_duration(clip) * ROOT_SAMPLES_PER_SECOND), 8, most_intervals);
    path->samples = sn_arena_alloc(arena, path->intervals + 1, sizeof *path->samples, error);
    sn_pose *pose = path->samples ? sn_pose_create(sn_clip_skeleton(clip), error) : NULL;
    if (!pose) return NULL;
    root_trace(path, clip, pose);
    sn_pose_destroy(pose);
    return path;
}

static sn_ground_move root_move_turned(double x, double z, double angle) {
    if (angle == 0) return (sn_ground_move){x, z, 0};
    double cosine = cos(angle);
    double sine = sin(angle);
    return (sn_ground_move){cosine * x + sine * z, cosine * z - sine * x, angle};
}

sn_ground_move sn_ground_move_then(sn_ground_move first, sn_ground_move second) {
    sn_ground_move turned = root_move_turned(second.x, second.z, first.heading);
    return (sn_ground_move){first.x + turned.x, first.z + turned.z, first.heading + second.heading};
}

static sn_ground_move root_move_inverse(sn_ground_move move) {
    return root_move_turned(-move.x, -move.z, -move.heading);
}

/* The chord of `count` equal moves, which lie on a circle. */
static sn_ground_move root_move_repeated(sn_ground_move move, double count) {
    double half = remainder(move.heading, 2 * SN_PI) / 2;
    double stretch = fabs(half) < 1e-30 ? count : sin(count * half) / sin(half);
    sn_ground_move chord = root_move_turned(move.x * stretch, move.z * stretch, (count - 1) * half);
    chord.heading = move.heading * count;
    return chord;
}

sn_mat4 sn_ground_move_matrix(sn_ground_move move) {
    sn_ground_move axis = root_move_turned(1, 0, move.heading);
    return mat4_from_columns((sn_vec3){(float)axis.x, 0, (float)axis.z}, (sn_vec3){0, 1, 0},
                             (sn_vec3){(float)-axis.z, 0, (float)axis.x}, (sn_vec3){(float)move.x, 0, (float)move.z});
}

/* Takes the object's frame to the clip's: the node is where it started in the one, and where it is now in the other. */
static sn_ground_move root_frame(const sn_graph_clip *clip, double time) {
    const sn_root_path *path = clip->path;
    double at = dclamp(time / clip->duration, 0, 1) * path->intervals;
    uint32_t index = at < path->intervals ? (uint32_t)at : path->intervals - 1;
    const sn_ground_move *a = &path->samples[index];
    const sn_ground_move *b = a + 1;
    double t = at - index;
    sn_ground_move now = {a->x + (b->x - a->x) * t, a->z + (b->z - a->z) * t,
                          a->heading + (b->heading - a->heading) * t - clip->heading};
    return sn_ground_move_then(now, (sn_ground_move){-path->samples[0].x, -path->samples[0].z, 0});
}

sn_ground_move sn_graph_clip_root_motion(const sn_graph_clip *clip, sn_lap_time from, sn_lap_time to) {
    sn_ground_move move = root_move_inverse(root_frame(clip, sn_graph_clip_time(clip, from)));
    if (clip->loop == SN_LOOP_REPEAT && to.lap != from.lap) {
        sn_ground_move pass =
            sn_ground_move_then(root_frame(clip, clip->duration), root_move_inverse(root_frame(clip, 0)));
        move = sn_ground_move_then(move, root_move_repeated(pass, to.lap - from.lap));
    }
    return sn_ground_move_then(move, root_frame(clip, sn_graph_clip_time(clip, to)));
}

void sn_graph_clip_remove_root_motion(const sn_graph_clip *clip, double time, sn_pose *pose) {
    const sn_root_path *path = clip->path;
    sn_mat4 parent = path->parent_moves ? root_parent_matrix(pose, path->node) : path->parent;
    sn_mat4 to_parent = path->parent_moves ? mat4_inverse(&parent) : path->to_parent;
    sn_ground_move frame = root_frame(clip, time);
    sn_vec3 at = mat4_point(&parent, sn_pose_position(pose, path->node));
    sn_ground_move held = root_move_turned(at.x - frame.x, at.z - frame.z, -frame.heading);
    sn_vec3 local = mat4_point(&to_parent, (sn_vec3){(float)held.x, at.y, (float)held.z});
    if (vec3_is_finite(local)) sn_pose_set_position(pose, path->node, local);
    if (frame.heading == 0) return;
    sn_vec3 up = vec3_normalize_or(mat4_column(&to_parent, 1), (sn_vec3){0, 1, 0});
    double angle = mat4_determinant(&parent) < 0 ? frame.heading : -frame.heading;
    sn_quat turn = quat_from_axis_angle(up, (float)angle);
    sn_pose_set_rotation(pose, path->node, quat_mul(turn, sn_pose_rotation(pose, path->node)));
}
