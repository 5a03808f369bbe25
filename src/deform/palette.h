#ifndef SN_DEFORM_PALETTE_H
#define SN_DEFORM_PALETTE_H

#include "base/simd.h"
#include "sinew/deform.h"

SN_WIDE_DECLARE(void, sn_palette_kernel, (const sn_skin *skin, const sn_mat4 *matrices, sn_mat4 *palette));
SN_WIDE_DECLARE(void, sn_palette_rows_kernel, (const sn_skin *skin, const sn_mat4 *matrices, float *rows));

/* What a joint's dual quaternion needs of its inverse bind. */
typedef struct sn_bind_frame {
    sn_mat4 matrix;
    sn_quat inverse_rotation;
} sn_bind_frame;

sn_bind_frame sn_bind_frame_of(const sn_mat4 *inverse_bind);
sn_dual_joint sn_dual_joint_of(const sn_bind_frame *bind, const sn_mat4 *palette_entry);

#endif
