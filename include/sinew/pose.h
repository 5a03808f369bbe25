/* A pose holds each node's final local position, rotation and scale, and the morph weights.
 * Poses and masks that meet in one call belong to one skeleton, which must outlive them. */
#ifndef SINEW_POSE_H
#define SINEW_POSE_H

#include "skeleton.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_POSE_ALIGNMENT 64

typedef struct sn_pose sn_pose;

/* Starts at rest. Uses the skeleton's allocator. */
sn_pose *sn_pose_create(const sn_skeleton *skeleton, sn_error *error);
void sn_pose_destroy(sn_pose *pose);

/* Makes a pose at rest in the caller's memory: sn_pose_size bytes, aligned to SN_POSE_ALIGNMENT. Do not destroy it. */
size_t sn_pose_size(const sn_skeleton *skeleton);
sn_pose *sn_pose_init(void *memory, const sn_skeleton *skeleton);

const sn_skeleton *sn_pose_skeleton(const sn_pose *pose);
void sn_pose_copy(const sn_pose *from, sn_pose *to);

/* Back to rest. */
void sn_pose_reset(sn_pose *pose);

/* To the difference that changes nothing: what an additive clip is sampled into. */
void sn_pose_clear(sn_pose *pose);

/* For an index that is out of range, such as SN_NONE, getters give the identity and setters do nothing. */
sn_transform sn_pose_transform(const sn_pose *pose, int32_t node);
sn_vec3 sn_pose_position(const sn_pose *pose, int32_t node);
sn_quat sn_pose_rotation(const sn_pose *pose, int32_t node);
sn_vec3 sn_pose_scale(const sn_pose *pose, int32_t node);
float sn_pose_morph(const sn_pose *pose, int32_t morph);

void sn_pose_set_transform(sn_pose *pose, int32_t node, sn_transform transform);
void sn_pose_set_position(sn_pose *pose, int32_t node, sn_vec3 position);
void sn_pose_set_rotation(sn_pose *pose, int32_t node, sn_quat rotation); /* normalises it */
void sn_pose_set_euler(sn_pose *pose, int32_t node, sn_vec3 radians, sn_euler_order order);
void sn_pose_set_rotation_matrix(sn_pose *pose, int32_t node, const sn_mat4 *matrix);
void sn_pose_set_scale(sn_pose *pose, int32_t node, sn_vec3 scale);
void sn_pose_set_morph(sn_pose *pose, int32_t morph, float weight);

/* All morph weights, in the skeleton's order. */
const float *sn_pose_morphs(const sn_pose *pose);

/* Writes one model-space matrix per node. Shear and mirroring are kept. */
void sn_pose_to_matrices(const sn_pose *pose, sn_mat4 *matrices);

/* The same, placed by `object_to_world`, at no more cost. */
void sn_pose_to_world(const sn_pose *pose, const sn_mat4 *object_to_world, sn_mat4 *matrices);

/* One node's model-space matrix, at the cost of its depth. */
sn_mat4 sn_pose_node_matrix(const sn_pose *pose, int32_t node);

/* A weight from 0 to 1 for each node and morph. It starts at 0. A node's weight also covers its morphs. */
typedef struct sn_mask sn_mask;

sn_mask *sn_mask_create(const sn_skeleton *skeleton, sn_error *error);
void sn_mask_destroy(sn_mask *mask);
void sn_mask_set_node(sn_mask *mask, int32_t node, float weight);
void sn_mask_set_subtree(sn_mask *mask, int32_t root, float weight);
void sn_mask_set_morph(sn_mask *mask, int32_t morph, float weight);
float sn_mask_node(const sn_mask *mask, int32_t node);
float sn_mask_morph(const sn_mask *mask, int32_t morph);

/* A mask as data: each entry sets a node and all below it, and later entries win. */
typedef struct sn_mask_entry {
    const char *node;
    float weight;
} sn_mask_entry;

sn_mask *sn_mask_from_entries(const sn_skeleton *skeleton, const sn_mask_entry *entries, uint32_t count,
                              sn_error *error);

typedef struct sn_layer {
    const sn_pose *pose;
    float weight;        /* negative or NaN counts as 0 */
    const sn_mask *mask; /* scales the weight; NULL for all nodes */
} sn_layer;

/* In each of these `out` may be one of the inputs, and `mask` may be NULL. Rotations mix by normalised lerp. */

/* The weighted mean of the layers. A node that has no weight in any layer gets its rest value. */
void sn_pose_blend(const sn_layer *layers, uint32_t count, sn_pose *out);

/* From `a` at weight 0 to `b` at weight 1. */
void sn_pose_mix(const sn_pose *a, const sn_pose *b, float weight, const sn_mask *mask, sn_pose *out);

/* Positions and morphs add, rotations are base * delta, scales multiply. The weight may pass 1. */
void sn_pose_add(const sn_pose *base, const sn_pose *delta, float weight, const sn_mask *mask, sn_pose *out);

/* The delta that sn_pose_add turns `base` into `pose` with. */
void sn_pose_subtract(const sn_pose *pose, const sn_pose *base, sn_pose *out);

#ifdef __cplusplus
}
#endif
#endif
