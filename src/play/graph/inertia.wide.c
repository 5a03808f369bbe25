#include "base/wide.h"
#include "play/graph/animator.h"

void SN_WIDE(sn_inertia_kernel)(sn_pose *pose, const float *offsets, const float *velocities, const float scales[2]) {
    wide of_offset = wide_splat(scales[0]);
    wide of_velocity = wide_splat(scales[1]);
    size_t at = 0;
    for (uint32_t g = 0; g < pose->group_count; g++) {
        float(*rows)[SN_LANES] = sn_pose_groups(pose)[g].rows;
        wide now[SN_POSE_ROWS];
        for (int row = 0; row < SN_POSE_ROWS; row++, at += SN_LANES) {
            now[row] = wide_madd(wide_load(offsets + at), of_offset, wide_mul(wide_load(velocities + at), of_velocity));
            if (row < SN_ROW_ROTATION || row >= SN_ROW_SCALE)
                wide_store(rows[row], wide_add(wide_load(rows[row]), now[row]));
        }
        const wide *part = now + SN_ROW_ROTATION;
        wide w = wide_max(wide_add(part[3], wide_splat(1)), wide_splat(SN_INERTIA_LEAST_W));
        wide_quat turn = wide_quat_normalize((wide_quat){part[0], part[1], part[2], w});
        wide_quat rotation = wide_quat_load((const float(*)[SN_LANES])rows + SN_ROW_ROTATION);
        wide_quat_store(rows + SN_ROW_ROTATION, wide_quat_mul(rotation, turn));
    }
    float *morphs = sn_pose_weights(pose);
    for (uint32_t g = 0; g < pose->morph_group_count; g++, at += SN_LANES, morphs += SN_LANES) {
        wide weights = wide_madd(wide_load(offsets + at), of_offset, wide_load(morphs));
        wide_store(morphs, wide_madd(wide_load(velocities + at), of_velocity, weights));
    }
}
