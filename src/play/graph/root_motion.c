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
        path->samples[i] = (sn_stride){at.x, at.z, heading};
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

static sn_stride stride_turned(double x, double z, double angle) {
    if (angle == 0) return (sn_stride){x, z, 0};
    double cosine = cos(angle);
    double sine = sin(angle);
    return (sn_stride){cosine * x + sine * z, cosine * z - sine * x, angle};
}

sn_stride sn_stride_then(sn_stride first, sn_stride second) {
    sn_stride move = stride_turned(second.x, second.z, first.heading);
    return (sn_stride){first.x + move.x, first.z + move.z, first.heading + second.heading};
}

static sn_stride stride_inverse(sn_stride stride) { return stride_turned(-stride.x, -stride.z, -stride.heading); }

/* The chord of `count` equal strides, which lie on a circle. */
static sn_stride stride_repeated(sn_stride stride, double count) {
    double half = remainder(stride.heading, 2 * SN_PI) / 2;
    double stretch = fabs(half) < 1e-30 ? count : sin(count * half) / sin(half);
    sn_stride chord = stride_turned(stride.x * stretch, stride.z * stretch, (count - 1) * half);
    chord.heading = stride.heading * count;
    return chord;
}

sn_mat4 sn_stride_matrix(sn_stride stride) {
    sn_stride axis = stride_turned(1, 0, stride.heading);
    return mat4_from_columns((sn_vec3){(float)axis.x, 0, (float)axis.z}, (sn_vec3){0, 1, 0},
                             (sn_vec3){(float)-axis.z, 0, (float)axis.x},
                             (sn_vec3){(float)stride.x, 0, (float)stride.z});
}

/* Takes the object's frame to the clip's: the node is where it started in the one, and where it is now in the other. */
static sn_stride root_frame(const sn_reel *reel, double time) {
    const sn_root_path *path = reel->path;
    double at = dclamp(time / reel->duration, 0, 1) * path->intervals;
    uint32_t index = at < path->intervals ? (uint32_t)at : path->intervals - 1;
    const sn_stride *a = &path->samples[index];
    const sn_stride *b = a + 1;
    double t = at - index;
    sn_stride now = {a->x + (b->x - a->x) * t, a->z + (b->z - a->z) * t,
                     a->heading + (b->heading - a->heading) * t - reel->heading};
    return sn_stride_then(now, (sn_stride){-path->samples[0].x, -path->samples[0].z, 0});
}

sn_stride sn_reel_stride(const sn_reel *reel, sn_lap_time from, sn_lap_time to) {
    sn_stride stride = stride_inverse(root_frame(reel, sn_reel_time(reel, from)));
    if (reel->loop == SN_LOOP_REPEAT && to.lap != from.lap) {
        sn_stride pass = sn_stride_then(root_frame(reel, reel->duration), stride_inverse(root_frame(reel, 0)));
        stride = sn_stride_then(stride, stride_repeated(pass, to.lap - from.lap));
    }
    return sn_stride_then(stride, root_frame(reel, sn_reel_time(reel, to)));
}

void sn_reel_hold_root(const sn_reel *reel, double time, sn_pose *pose) {
    const sn_root_path *path = reel->path;
    sn_mat4 parent = path->parent_moves ? root_parent_matrix(pose, path->node) : path->parent;
    sn_mat4 to_parent = path->parent_moves ? mat4_inverse(&parent) : path->to_parent;
    sn_stride frame = root_frame(reel, time);
    sn_vec3 at = mat4_point(&parent, sn_pose_position(pose, path->node));
    sn_stride held = stride_turned(at.x - frame.x, at.z - frame.z, -frame.heading);
    sn_vec3 local = mat4_point(&to_parent, (sn_vec3){(float)held.x, at.y, (float)held.z});
    if (vec3_is_finite(local)) sn_pose_set_position(pose, path->node, local);
    if (frame.heading == 0) return;
    sn_vec3 up = vec3_normalize_or(mat4_column(&to_parent, 1), (sn_vec3){0, 1, 0});
    double angle = mat4_determinant(&parent) < 0 ? frame.heading : -frame.heading;
    sn_quat turn = quat_from_axis_angle(up, (float)angle);
    sn_pose_set_rotation(pose, path->node, quat_mul(turn, sn_pose_rotation(pose, path->node)));
}
