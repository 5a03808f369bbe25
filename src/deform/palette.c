#include "deform/palette.h"

#include "base/algebra.h"
#include "rig/rig.h"

void sn_skin_palette(const sn_skeleton *skeleton, const sn_skin *skin, const sn_mat4 *matrices, sn_mat4 *palette) {
    SN_WIDE_PICK(skeleton->simd, sn_palette_kernel)(skin, matrices, palette);
}

void sn_skin_palette_3x4(const sn_skeleton *skeleton, const sn_skin *skin, const sn_mat4 *matrices, float *rows) {
    SN_WIDE_PICK(skeleton->simd, sn_palette_rows_kernel)(skin, matrices, rows);
}

sn_bind_frame sn_bind_frame_of(const sn_mat4 *inverse_bind) {
    sn_mat4 bind = mat4_inverse(inverse_bind);
    return (sn_bind_frame){bind, quat_conjugate(transform_from_mat4(&bind).rotation)};
}

/* The rigid part takes the joint's bind frame to its posed frame. Whatever else the matrix does is the stretch. */
sn_dual_joint sn_dual_joint_of(const sn_bind_frame *bind, const sn_mat4 *palette_entry) {
    sn_mat4 posed = mat4_mul(palette_entry, &bind->matrix);
    sn_transform to = transform_from_mat4(&posed);
    sn_quat turn = quat_mul(to.rotation, bind->inverse_rotation);
    sn_vec3 shift = vec3_sub(to.position, quat_rotate(turn, mat4_column(&bind->matrix, 3)));

    sn_dual_joint joint = {.real = turn, .dual = quat_mul((sn_quat){shift.x / 2, shift.y / 2, shift.z / 2, 0}, turn)};
    for (size_t column = 0; column < 4; column++) {
        sn_vec3 v = mat4_column(palette_entry, column);
        v = quat_rotate(quat_conjugate(turn), column == 3 ? vec3_sub(v, shift) : v);
        joint.stretch[column] = v.x;
        joint.stretch[4 + column] = v.y;
        joint.stretch[8 + column] = v.z;
    }
    return joint;
}

void sn_skin_dual_palette(const sn_skin *skin, const sn_mat4 *palette, sn_dual_joint *joints) {
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        sn_bind_frame bind = sn_bind_frame_of(skin->inverse_binds + i);
        joints[i] = sn_dual_joint_of(&bind, palette + i);
    }
}
