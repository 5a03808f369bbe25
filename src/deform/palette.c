#include "deform/palette.h"

#include "rig/rig.h"

void sn_skin_palette(const sn_skeleton *skeleton, const sn_skin *skin, const sn_mat4 *matrices, sn_mat4 *palette) {
    SN_WIDE_PICK(skeleton->simd, sn_palette_kernel)(skin, matrices, palette);
}

void sn_skin_palette_3x4(const sn_skeleton *skeleton, const sn_skin *skin, const sn_mat4 *matrices, float *rows) {
    SN_WIDE_PICK(skeleton->simd, sn_palette_rows_kernel)(skin, matrices, rows);
}

/* Without a skeleton to say what the processor has, this keeps to the path that every one runs. */
void sn_skin_dual_palette(const sn_skin *skin, const sn_mat4 *palette, sn_dual_joint *joints) {
    for (size_t first = 0; first < skin->joint_count; first += SN_LANES)
        sn_dual_joints_kernel_128(skin, palette, first, joints + first);
}
