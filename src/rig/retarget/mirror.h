#ifndef SN_RIG_RETARGET_MIRROR_H
#define SN_RIG_RETARGET_MIRROR_H

#include "rig/retarget/reference_rig.h"

/* How a node's values follow from its twin's. All is linear but for `shift`, so tangents go the same way. */
typedef struct sn_mirrored {
    int32_t twin;
    sn_quat before, after; /* rotation = before * twin's * after */
    float stretch;         /* position = stretch * (before turns twin's) + shift */
    sn_vec3 shift;
    uint8_t axes[3]; /* scale[i] = twin's[axes[i]] * ratios[i] */
    sn_vec3 ratios;
} sn_mirrored;

/* The same for eight nodes. `twins` and `scales` count floats from the first of a pose's groups. */
typedef struct sn_mirror_group {
    uint32_t twins[SN_LANES], scales[3][SN_LANES];
    float position[3][3][SN_LANES], shift[3][SN_LANES];
    float before[4][SN_LANES], after[4][SN_LANES];
    float ratios[3][SN_LANES];
} sn_mirror_group;

/* `to` is not `from`. */
SN_WIDE_DECLARE(void, sn_mirror_groups,
                (const sn_mirror_group *plans, const sn_pose_group *from, sn_pose_group *to, uint32_t count));

struct sn_mirror {
    sn_mirror_group *groups;
    const sn_skeleton *skeleton;
    sn_mirrored *nodes;
    int32_t *morph_twins; /* a morph with no twin has itself */
    bool snaps;           /* twins' axes are taken to be exactly alike */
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

#endif
