#ifndef SN_RIG_RETARGET_MIRROR_H
#define SN_RIG_RETARGET_MIRROR_H

#include "rig/retarget/figure.h"

/* How a node's values follow from its twin's. All is linear but for `shift`, so tangents go the same way. */
typedef struct sn_mirrored {
    int32_t twin;
    sn_quat before, after; /* rotation = before * twin's * after */
    float stretch;         /* position = stretch * (before turns twin's) + shift */
    sn_vec3 shift;
    uint8_t axes[3]; /* scale[i] = twin's[axes[i]] * ratios[i] */
    sn_vec3 ratios;
} sn_mirrored;

struct sn_mirror {
    const sn_skeleton *skeleton;
    sn_mirrored *nodes;
    int32_t *morph_twins; /* a morph with no twin has itself */
    sn_arena arena;
};

static inline sn_vec3 sn_mirrored_movement(const sn_mirrored *node, sn_vec3 movement) {
    return vec3_scale(quat_rotate(node->before, movement), node->stretch);
}

static inline sn_quat sn_mirrored_rotation(const sn_mirrored *node, sn_quat rotation) {
    return quat_mul(quat_mul(node->before, rotation), node->after);
}

static inline sn_vec3 sn_mirrored_axes(const sn_mirrored *node, sn_vec3 scale) {
    const float parts[3] = {scale.x, scale.y, scale.z};
    return (sn_vec3){parts[node->axes[0]], parts[node->axes[1]], parts[node->axes[2]]};
}

static inline sn_transform sn_mirrored_transform(const sn_mirrored *node, sn_transform twin) {
    return (sn_transform){vec3_add(sn_mirrored_movement(node, twin.position), node->shift),
                          sn_mirrored_rotation(node, twin.rotation),
                          vec3_mul(sn_mirrored_axes(node, twin.scale), node->ratios)};
}

#endif
