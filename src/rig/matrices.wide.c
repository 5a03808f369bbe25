/* Two passes: every node's local matrix, eight at a time; then each in place times its parent's. */
#include "rig/kernels.h"
#include "rig/matrix_lanes.h"
#include "rig/pose_lanes.h"

/* Writes columns `column` and the next of `count` matrices. Their last row is left for the second pass to make. */
SN_INLINE void matrices_store_columns(sn_mat4 *matrices, size_t count, size_t column, wide_vec3 first,
                                      wide_vec3 second) {
    wide firsts[4];
    wide seconds[4];
    wide_transpose3(first, firsts);
    wide_transpose3(second, seconds);
    SN_UNROLL
    for (size_t i = 0; i < SN_LANES; i++) {
        if (i >= count) break;
        wide_store(matrices[i].m + 4 * column,
                   i < 4 ? wide_lows(firsts[i % 4], seconds[i % 4]) : wide_highs(firsts[i % 4], seconds[i % 4]));
    }
}

SN_INLINE void matrices_from_group(const sn_pose_group *group, sn_mat4 *matrices, size_t count) {
    wide_vec3 axes[3];
    group_axes(group, axes);
    matrices_store_columns(matrices, count, 0, axes[0], axes[1]);
    matrices_store_columns(matrices, count, 2, axes[2], group_position(group));
}

void SN_WIDE(sn_matrices_kernel)(const sn_pose *pose, const sn_mat4 *object, sn_mat4 *matrices) {
    const sn_skeleton *skeleton = pose->skeleton;
    size_t count = pose->node_count;
    size_t whole = count / SN_LANES;
    for (size_t g = 0; g < whole; g++) matrices_from_group(sn_pose_groups(pose) + g, matrices + g * SN_LANES, SN_LANES);
    if (count % SN_LANES)
        matrices_from_group(sn_pose_groups(pose) + whole, matrices + whole * SN_LANES, count % SN_LANES);

    const uint16_t *order = skeleton->order;
    const uint16_t *parents = skeleton->order_parents;
    size_t roots = skeleton->root_count;
    for (size_t i = 0; i < roots; i++)
        wide_matrix_store(matrices + order[i], wide_matrix_mul(object, wide_matrix_load(matrices + order[i])));
    SN_UNROLL_FOUR
    for (size_t i = roots; i < count; i++) {
        sn_mat4 *matrix = matrices + order[i];
        wide_matrix_store(matrix, wide_matrix_mul(matrices + parents[i], wide_matrix_load(matrix)));
    }
}
