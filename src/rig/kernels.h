/* The vector kernels of poses. Their callers have checked the arguments. */
#ifndef SN_RIG_KERNELS_H
#define SN_RIG_KERNELS_H

#include "rig/rig.h"

/* Larger weights count as this, so that sums of them stay finite. */
#define SN_LARGEST_WEIGHT 1e15F

SN_WIDE_DECLARE(void, sn_clear_kernel, (sn_pose * pose));
SN_WIDE_DECLARE(void, sn_blend_kernel, (const sn_layer *layers, uint32_t count, sn_pose *out));
SN_WIDE_DECLARE(void, sn_mix_kernel,
                (const sn_pose *a, const sn_pose *b, float weight, const sn_mask *mask, sn_pose *out));
SN_WIDE_DECLARE(void, sn_add_kernel,
                (const sn_pose *base, const sn_pose *delta, float weight, const sn_mask *mask, sn_pose *out));
SN_WIDE_DECLARE(void, sn_subtract_kernel, (const sn_pose *pose, const sn_pose *base, sn_pose *out));

SN_WIDE_DECLARE(void, sn_matrices_kernel, (const sn_pose *pose, const sn_mat4 *object, sn_mat4 *matrices));

#endif
