/* What the solvers share. */
#ifndef SN_RIG_IK_IK_H
#define SN_RIG_IK_IK_H

#include "base/algebra.h"
#include "rig/rig.h"
#include "sinew/ik.h"

static inline bool ik_has_node(const sn_skeleton *skeleton, int32_t node) {
    return (uint32_t)node < skeleton->node_count;
}

static inline bool ik_is_zero(sn_vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }
static inline float ik_or_default(float value, float fallback) { return value > 0 ? value : fallback; }

/* The part of `v` at right angles to a unit axis. */
static inline sn_vec3 ik_across(sn_vec3 v, sn_vec3 axis) { return vec3_sub(v, vec3_scale(axis, vec3_dot(v, axis))); }

/* The shortest turn between vectors of any length. None if either has no direction. */
static inline sn_quat ik_swing(sn_vec3 from, sn_vec3 to) {
    float lengths = sqrtf(vec3_dot(from, from) * vec3_dot(to, to));
    if (!(lengths > 1e-18F && lengths < 1e18F)) return quat_identity();
    float w = lengths + vec3_dot(from, to);
    if (w < 1e-2F * lengths) return quat_between(vec3_normalize_or(from, from), vec3_normalize_or(to, to));
    sn_vec3 axis = vec3_cross(from, to);
    return quat_scale((sn_quat){axis.x, axis.y, axis.z, w}, 1 / sqrtf(2 * lengths * w));
}

/* The turn about a unit axis whose cosine and sine are in this proportion. */
static inline sn_quat ik_turn_about(sn_vec3 axis, float cosine, float sine) {
    float size = sqrtf(cosine * cosine + sine * sine);
    if (!(size > 1e-18F && size < 1e18F)) return quat_identity();
    float large = size + fabsf(cosine);
    float scale = 1 / sqrtf(2 * size * large);
    sn_vec3 v = vec3_scale(axis, scale * (cosine < 0 ? copysignf(large, sine) : sine));
    return (sn_quat){v.x, v.y, v.z, scale * (cosine < 0 ? fabsf(sine) : large)};
}

/* The turn about a unit axis that brings `from` nearest to `to`. */
static inline sn_quat ik_twist(sn_vec3 axis, sn_vec3 from, sn_vec3 to) {
    from = ik_across(from, axis);
    to = ik_across(to, axis);
    return ik_turn_about(axis, vec3_dot(from, to), vec3_dot(axis, vec3_cross(from, to)));
}

/* `turn`, cut down to at most `limit` radians if that is positive. */
sn_quat sn_ik_limit_turn(sn_quat turn, float limit);

/* Unit `direction`, brought to within `limit` radians of unit `centre` if that is positive. */
sn_vec3 sn_ik_limit_direction(sn_vec3 direction, sn_vec3 centre, float limit);

/* The matrix from a node's space to that of an ancestor, or of the model for SN_NONE. False if it is no ancestor. */
bool sn_ik_relative(const sn_pose *pose, int32_t node, int32_t ancestor, sn_mat4 *matrix);

/* The model-space matrices of a limb's three nodes. False if they are no limb. */
bool sn_ik_limb_matrices(const sn_pose *pose, const sn_limb *limb, sn_mat4 joints[3]);

/* Turns a node so that its model-space rotation becomes that of `wanted`. */
void sn_ik_orient(sn_pose *pose, int32_t node, const sn_mat4 *wanted);

/* Nodes from parent to child, and the points that their bones run between. */
typedef struct sn_ik_path {
    uint32_t count;
    int32_t nodes[SN_MAX_CHAIN];
    sn_vec3 points[SN_MAX_CHAIN + 1]; /* of each node, then of the tip */
    sn_vec3 tip;                      /* in the last node's space */
    sn_mat4 base;                     /* from the first node's parent to the points' space */
} sn_ik_path;

/* Fills in the nodes. False if they are no chain, or too many. */
bool sn_ik_path_find(const sn_skeleton *skeleton, int32_t root, int32_t end, sn_ik_path *path);

/* Fills in the rest. `object` may be NULL. False if a point is not finite. */
bool sn_ik_path_place(const sn_pose *pose, const sn_mat4 *object, sn_vec3 tip, sn_ik_path *path);

/* Turns each node so that its bone lies along the path's. */
void sn_ik_path_follow(sn_pose *pose, const sn_ik_path *path, float weight);

/* A node's parent, past any nodes that sn_scene_set_parents put between them. */
int32_t sn_ik_joint_above(const sn_skeleton *skeleton, int32_t node);

#endif
