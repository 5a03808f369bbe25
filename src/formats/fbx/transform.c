/* From the parts of an FBX transform to a position, a rotation and a scale that inherit by matrix.
 *
 * The two other ways to inherit divide by the parent's scale before the rotation. An even scale commutes with the
 * rotation, so it folds into the node's own. An uneven one needs a compensator: a node between the two that scales
 * about the child's position, and so is the identity while the parent is unscaled. */
#include "formats/fbx/file.h"

/* A scale that a child divides by is kept from 0, by too little to see. */
static const double LEAST_SCALE = 1e-5;
static const double LEAST_WHOLE_SCALE = 1e-10;

static sn_dvec3 away_from_zero(sn_dvec3 v, double least) {
    return (sn_dvec3){fabs(v.x) < least ? least : v.x, fabs(v.y) < least ? least : v.y,
                      fabs(v.z) < least ? least : v.z};
}

static sn_dvec3 reciprocal(sn_dvec3 v) { return (sn_dvec3){1 / v.x, 1 / v.y, 1 / v.z}; }

static sn_dvec3 own_scale(const fbx_node *node, double time) {
    sn_dvec3 scale = sn_fbx_scale_at(&node->parts[FBX_SCALING], time);
    return node->first_scale_dependent ? away_from_zero(scale, LEAST_SCALE) : scale;
}

static sn_dvec3 whole_scale(const fbx_node *node, double time) {
    sn_dvec3 scale = {1, 1, 1};
    for (; node; node = node->scale_source) scale = dvec3_mul(scale, own_scale(node, time));
    return away_from_zero(scale, LEAST_WHOLE_SCALE);
}

static sn_dquat own_rotation(const fbx_node *node, double time) {
    sn_dquat rotation = sn_fbx_rotation_at(&node->parts[FBX_ROTATION], node->order, time);
    if (!node->has_rotation_space) return rotation;
    const fbx_property *pre = &node->parts[FBX_PRE_ROTATION];
    const fbx_property *post = &node->parts[FBX_POST_ROTATION];
    sn_dquat before = pre->bindings ? sn_fbx_rotation_at(pre, SN_EULER_ZYX, time) : node->before;
    sn_dquat after = post->bindings ? dquat_conjugate(sn_fbx_rotation_at(post, SN_EULER_ZYX, time)) : node->after;
    return dquat_mul(dquat_mul(before, rotation), after);
}

static bool is_zero(sn_dvec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }

/* How far the pivots and offsets move the node's origin. */
static sn_dvec3 pivot_shift(const fbx_node *node, double time) {
    const fbx_property *parts = node->parts;
    sn_dvec3 rotation_pivot = sn_fbx_vector_at(&parts[FBX_ROTATION_PIVOT], time);
    sn_dvec3 scaling_pivot = sn_fbx_vector_at(&parts[FBX_SCALING_PIVOT], time);
    sn_dvec3 lever = dvec3_sub(sn_fbx_vector_at(&parts[FBX_SCALING_OFFSET], time), rotation_pivot);
    if (!is_zero(scaling_pivot))
        lever = dvec3_add(
            lever, dvec3_sub(scaling_pivot, dvec3_mul(sn_fbx_scale_at(&parts[FBX_SCALING], time), scaling_pivot)));
    sn_dvec3 shift = dvec3_add(sn_fbx_vector_at(&parts[FBX_ROTATION_OFFSET], time), rotation_pivot);
    return is_zero(lever) ? shift : dvec3_add(shift, dquat_rotate(own_rotation(node, time), lever));
}

sn_dvec3 sn_fbx_node_position(const fbx_node *node, double time) {
    sn_dvec3 position = sn_fbx_vector_at(&node->parts[FBX_TRANSLATION], time);
    if (node->has_pivots) position = dvec3_add(position, pivot_shift(node, time));
    if (node->parent) return dvec3_scale(position, node->parent->unit);
    return dquat_rotate(node->space->rotation, dvec3_scale(position, node->space->unit * node->space->handedness));
}

sn_dquat sn_fbx_node_rotation(const fbx_node *node, double time) {
    sn_dquat rotation = own_rotation(node, time);
    return node->parent ? rotation : dquat_mul(node->space->rotation, rotation);
}

sn_dvec3 sn_fbx_node_scale(const fbx_node *node, double time) {
    sn_dvec3 scale = own_scale(node, time);
    if (node->compensator != SN_NONE)
        scale = dvec3_mul(scale, whole_scale(node->scale_source, time));
    else if (node->inheritance == FBX_INHERIT_UNSCALED)
        scale = dvec3_mul(scale, reciprocal(own_scale(node->parent, time)));
    return dvec3_scale(scale,
                       (node->parent ? node->parent->unit : node->space->unit * node->space->handedness) / node->unit);
}

sn_dtransform sn_fbx_node_rest(const fbx_node *node) {
    return (sn_dtransform){sn_fbx_node_position(node, 0), dquat_normalize(sn_fbx_node_rotation(node, 0)),
                           sn_fbx_node_scale(node, 0)};
}

sn_dvec3 sn_fbx_compensator_scale(const fbx_node *node, double time) {
    return reciprocal(whole_scale(node->parent, time));
}

sn_dvec3 sn_fbx_compensator_position(const fbx_node *node, double time) {
    sn_dvec3 position = sn_fbx_node_position(node, time);
    return dvec3_sub(position, dvec3_mul(position, sn_fbx_compensator_scale(node, time)));
}
