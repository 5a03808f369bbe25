#include "rig/kernels.h"
#include "rig/matrix_lanes.h"
#include "rig/pose_lanes.h"

#include <string.h>

/* Writes columns `column` and the next of eight matrices. */
SN_INLINE void matrices_store_columns(sn_mat4 *matrices, size_t column, wide_vec3 first, wide_vec3 second,
                                      wide second_w) {
    wide firsts[4];
    wide seconds[4];
    wide_transpose(first.x, first.y, first.z, wide_splat(0), firsts);
    wide_transpose(second.x, second.y, second.z, second_w, seconds);
    SN_UNROLL
    for (size_t i = 0; i < 4; i++) {
        wide_store(matrices[i].m + 4 * column, wide_lows(firsts[i], seconds[i]));
        wide_store(matrices[i + 4].m + 4 * column, wide_highs(firsts[i], seconds[i]));
    }
}

SN_INLINE void matrices_from_group(const sn_pose_group *group, sn_mat4 *matrices) {
    wide_vec3 axes[3];
    wide_quat_axes(group_rotation(group), axes);
    wide_vec3 scale = group_scale(group);
    matrices_store_columns(matrices, 0, wide_vec3_scale(axes[0], scale.x), wide_vec3_scale(axes[1], scale.y),
                           wide_splat(0));
    matrices_store_columns(matrices, 2, wide_vec3_scale(axes[2], scale.z), group_position(group), wide_splat(1));
}

void SN_WIDE(sn_matrices_kernel)(const sn_pose *pose, const sn_mat4 *object, sn_mat4 *matrices) {
    const sn_skeleton *skeleton = pose->skeleton;
    size_t count = pose->node_count;
    size_t whole = count / SN_LANES;
    for (size_t g = 0; g < whole; g++) matrices_from_group(sn_pose_groups(pose) + g, matrices + g * SN_LANES);
    if (count % SN_LANES) {
        alignas(SN_CACHE_LINE) sn_mat4 last[SN_LANES];
        matrices_from_group(sn_pose_groups(pose) + whole, last);
        for (size_t i = 0; i < count % SN_LANES; i++)
            wide_matrix_store(matrices + whole * SN_LANES + i, wide_matrix_load(last + i));
    }

    const uint16_t *order = skeleton->order;
    const uint16_t *parents = skeleton->order_parents;
    size_t roots = skeleton->root_count;
    for (size_t i = 0; object && i < roots; i++)
        wide_matrix_store(matrices + order[i], wide_matrix_mul(object, wide_matrix_load(matrices + order[i])));
    for (size_t i = roots; i < count; i++) {
        sn_mat4 *matrix = matrices + order[i];
        wide_matrix_store(matrix, wide_matrix_mul(matrices + parents[i], wide_matrix_load(matrix)));
    }
}
