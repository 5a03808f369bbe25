/* A pose group in vector registers. Only *.wide.c files include this. */
#ifndef SN_RIG_POSE_LANES_H
#define SN_RIG_POSE_LANES_H

#include "base/wide.h"
#include "rig/rig.h"

SN_INLINE wide_vec3 group_position(const sn_pose_group *group) { return wide_vec3_load(group->rows + SN_ROW_POSITION); }
SN_INLINE wide_quat group_rotation(const sn_pose_group *group) { return wide_quat_load(group->rows + SN_ROW_ROTATION); }
SN_INLINE wide_vec3 group_scale(const sn_pose_group *group) { return wide_vec3_load(group->rows + SN_ROW_SCALE); }

SN_INLINE void group_set_position(sn_pose_group *group, wide_vec3 v) {
    wide_vec3_store(group->rows + SN_ROW_POSITION, v);
}
SN_INLINE void group_set_rotation(sn_pose_group *group, wide_quat q) {
    wide_quat_store(group->rows + SN_ROW_ROTATION, q);
}
SN_INLINE void group_set_scale(sn_pose_group *group, wide_vec3 v) { wide_vec3_store(group->rows + SN_ROW_SCALE, v); }

/* The first three columns of each lane's local matrix. */
SN_INLINE void group_axes(const sn_pose_group *group, wide_vec3 axes[3]) {
    wide_quat_axes(group_rotation(group), axes);
    SN_UNROLL
    for (size_t i = 0; i < 3; i++) axes[i] = wide_vec3_scale(axes[i], wide_load(group->rows[SN_ROW_SCALE + i]));
}

#endif
