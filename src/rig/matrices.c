#include "base/algebra.h"
#include "rig/kernels.h"

void sn_pose_to_world(const sn_pose *pose, const sn_mat4 *object_to_world, sn_mat4 *matrices) {
    SN_WIDE_PICK(pose->simd, sn_matrices_kernel)
    (pose, object_to_world ? object_to_world : &sn_identity_matrix, matrices);
}

void sn_pose_to_matrices(const sn_pose *pose, sn_mat4 *matrices) { sn_pose_to_world(pose, NULL, matrices); }

sn_mat4 sn_pose_node_matrix(const sn_pose *pose, int32_t node) {
    sn_mat4 matrix = mat4_from_transform(sn_pose_transform(pose, node));
    if ((uint32_t)node >= pose->node_count) return matrix;
    const sn_node *nodes = pose->skeleton->nodes;
    for (node = nodes[node].parent; node != SN_NONE; node = nodes[node].parent) {
        sn_mat4 above = mat4_from_transform(sn_pose_transform(pose, node));
        matrix = mat4_mul(&above, &matrix);
    }
    return matrix;
}
