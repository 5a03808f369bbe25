#include "play/graph/root_motion.h"

#include "rig/rig.h"

#define ROOT_SAMPLES_PER_SECOND 60

static sn_mat4 root_parent_matrix(const sn_pose *pose, int32_t node) {
    int32_t parent = sn_skeleton_nodes(sn_pose_skeleton(pose))[node].parent;
    return parent == SN_NONE ? mat4_identity() : sn_pose_node_matrix(pose, parent);
}

static sn_root_space root_space(sn_mat4 to_model) {
    sn_root_space space = {.to_model = to_model, .from_model = mat4_inverse(&to_model)};
    space.up = vec3_normalize_or(mat4_column(&space.from_model, 1), (sn_vec3){0, 1, 0});
    if (mat4_determinant(&to_model) < 0) space.up = vec3_scale(space.up, -1);
    return space;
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
        if (i == 0) path->parent = root_space(parent);
        for (int k = 0; k < 16; k++) path->parent_moves |= parent.m[k] != path->parent.to_model.m[k];
        sn_vec3 at = mat4_point(&parent, sn_pose_position(pose, path->node));
        if (!vec3_is_finite(at)) at = (sn_vec3){0, 0, 0};
        double turn = dquat_heading(dquat_mul(root_rotation(pose, path->node), from_rest)) - heading;
        if (isfinite(turn)) heading += remainder(turn, 2 * SN_PI);
        path->samples[i] = (sn_ground_move){at.x, at.z, heading};
    }
}

const sn_root_path *sn_root_path_trace(sn_arena *arena, const sn_clip *clip, int32_t node, uint32_t most_intervals,
                                       sn_error *error) {
    sn_root_path *path = sn_arena_alloc(arena, 1, sizeof *path, error);
    if (!path) return NULL;
    path->node = node;
    path->intervals = (uint32_t)dclamp(round(sn_clip_duration(clip) * ROOT_SAMPLES_PER_SECOND), 8, most_intervals);
    if (sn_clip_duration(clip) > 0) path->intervals_per_second = path->intervals / sn_clip_duration(clip);
    path->samples = sn_arena_alloc(arena, path->intervals + 1, sizeof *path->samples, error);
    sn_pose *pose = path->samples ? sn_pose_create(sn_clip_skeleton(clip), error) : NULL;
    if (!pose) return NULL;
    root_trace(path, clip, pose);
    sn_pose_destroy(pose);
    return path;
}

/* Up to a quarter turn, the series are within 1e-13 and take a fraction of the library's time. */
SN_INLINE sn_yaw root_yaw(double angle) {
    if (angle == 0) return (sn_yaw){0, 1};
    double x = angle / 2;
    if (fabs(x) > SN_PI / 4) return (sn_yaw){sin(x), cos(x)};
    double x2 = x * x;
    double x4 = x2 * x2;
    double x8 = x4 * x4;
    double sine = 1 - x2 * (1.0 / 6) + x4 * (1.0 / 120 - x2 * (1.0 / 5040)) +
                  x8 * (1.0 / 362880 - x2 * (1.0 / 39916800) + x4 * (1.0 / 6227020800));
    double cosine = 1 - x2 * (1.0 / 2) + x4 * (1.0 / 24 - x2 * (1.0 / 720)) +
                    x8 * (1.0 / 40320 - x2 * (1.0 / 3628800) + x4 * (1.0 / 479001600 - x2 * (1.0 / 87178291200)));
    return (sn_yaw){x * sine, cosine};
}

/* The point, turned by `yaw`, with the given heading. */
SN_INLINE sn_ground_move root_rotate(sn_yaw yaw, double x, double z, double heading) {
    double cosine = 1 - 2 * yaw.y * yaw.y;
    double sine = 2 * yaw.y * yaw.w;
    return (sn_ground_move){cosine * x + sine * z, cosine * z - sine * x, heading};
}

SN_INLINE sn_ground_move root_unrotate(sn_yaw yaw, double x, double z, double heading) {
    return root_rotate((sn_yaw){-yaw.y, yaw.w}, x, z, heading);
}

static sn_ground_move root_move_turned(double x, double z, double angle) {
    return root_rotate(root_yaw(angle), x, z, angle);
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

static void root_find_frame(const sn_graph_clip *clip, double time, sn_root_frame *frame) {
    const sn_root_path *path = clip->path;
    double at = dclamp(time * path->intervals_per_second, 0, path->intervals);
    uint32_t index = at < path->intervals ? (uint32_t)at : path->intervals - 1;
    const sn_ground_move *a = &path->samples[index];
    const sn_ground_move *b = a + 1;
    double t = at - index;
    double heading = a->heading + (b->heading - a->heading) * t - clip->heading;
    sn_yaw yaw = root_yaw(heading);
    sn_ground_move start = root_rotate(yaw, path->samples[0].x, path->samples[0].z, 0);
    *frame =
        (sn_root_frame){{a->x + (b->x - a->x) * t - start.x, a->z + (b->z - a->z) * t - start.z, heading}, time, yaw};
}

SN_INLINE void root_seek_frame(const sn_graph_clip *clip, double time, sn_root_frame *frame) {
    if (frame->time != time || frame->yaw.w == 0) root_find_frame(clip, time, frame);
}

/* From one frame of a clip that repeats to another, `laps` passes later. */
static sn_ground_move root_move_across_laps(const sn_graph_clip *clip, sn_ground_move from, sn_ground_move to,
                                            double laps) {
    sn_root_frame first;
    sn_root_frame last;
    root_find_frame(clip, 0, &first);
    root_find_frame(clip, clip->duration, &last);
    sn_ground_move pass = sn_ground_move_then(last.move, root_move_inverse(first.move));
    return sn_ground_move_then(sn_ground_move_then(root_move_inverse(from), root_move_repeated(pass, laps)), to);
}

sn_ground_move sn_graph_clip_root_motion(const sn_graph_clip *clip, sn_lap_time from, sn_lap_time to,
                                         sn_root_frame *last) {
    root_seek_frame(clip, sn_graph_clip_time(clip, from), last);
    sn_ground_move before = last->move;
    sn_yaw yaw = last->yaw;
    root_find_frame(clip, sn_graph_clip_time(clip, to), last);
    if (clip->loop == SN_LOOP_REPEAT && to.lap != from.lap)
        return root_move_across_laps(clip, before, last->move, to.lap - from.lap);
    return root_unrotate(yaw, last->move.x - before.x, last->move.z - before.z, last->move.heading - before.heading);
}

static void root_remove(const sn_root_space *parent, const sn_root_frame *frame, uint32_t node, sn_pose *pose) {
    float *position = sn_pose_lane(pose, node, SN_ROW_POSITION);
    sn_vec3 at = mat4_point(&parent->to_model, (sn_vec3){position[0], position[SN_LANES], position[2 * SN_LANES]});
    sn_ground_move held = root_unrotate(frame->yaw, at.x - frame->move.x, at.z - frame->move.z, 0);
    sn_vec3 local = mat4_point(&parent->from_model, (sn_vec3){(float)held.x, at.y, (float)held.z});
    if (vec3_is_finite(local)) {
        position[0] = local.x;
        position[SN_LANES] = local.y;
        position[2 * SN_LANES] = local.z;
    }
    if (frame->move.heading == 0) return;
    const float *lane = sn_pose_lane(pose, node, SN_ROW_ROTATION);
    sn_quat rotation = {lane[0], lane[SN_LANES], lane[2 * SN_LANES], lane[3 * SN_LANES]};
    sn_vec3 axis = vec3_scale(parent->up, (float)-frame->yaw.y);
    sn_pose_put_rotation(pose, node, quat_mul((sn_quat){axis.x, axis.y, axis.z, (float)frame->yaw.w}, rotation));
}

void sn_graph_clip_remove_root_motion(const sn_graph_clip *clip, double time, sn_root_frame *last, sn_pose *pose) {
    const sn_root_path *path = clip->path;
    root_seek_frame(clip, time, last);
    sn_root_space moved;
    if (path->parent_moves) moved = root_space(root_parent_matrix(pose, path->node));
    root_remove(path->parent_moves ? &moved : &path->parent, last, (uint32_t)path->node, pose);
}
