#ifndef SN_DEFORM_PALETTE_H
#define SN_DEFORM_PALETTE_H

#include "base/simd.h"
#include "sinew/deform.h"

SN_WIDE_DECLARE(void, sn_palette_kernel, (const sn_skin *skin, const sn_mat4 *matrices, sn_mat4 *palette));
SN_WIDE_DECLARE(void, sn_palette_rows_kernel, (const sn_skin *skin, const sn_mat4 *matrices, float *rows));

/* sn_skin_dual_palette for the eight joints from `first`, or as many as are left. `joints` takes only those. */
SN_WIDE_DECLARE(void, sn_dual_joints_kernel,
                (const sn_skin *skin, const sn_mat4 *palette, size_t first, sn_dual_joint *joints));

#endif
