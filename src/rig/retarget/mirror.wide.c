#include "rig/retarget/mirror.h"
#include "base/wide.h"

/* Gathers one row of each lane's twin. */
SN_INLINE wide mirror_gather(const float *from, const uint32_t at[SN_LANES]) {
    return wide_join(quad_set(from[at[0]], from[at[1]], from[at[2]], from[at[3]]),
                     quad_set(from[at[4]], from[at[5]], from[at[6]], from[at[7]]));
}

void SN_WIDE(sn_mirror_groups)(const sn_mirror_group *plans, const sn_pose_group *from, sn_pose_group *to,
                               uint32_t count) {
    const float *values = (const float *)from;
    for (const sn_mirror_group *plan = plans; plan < plans + count; plan++, to++) {
        wide twin[SN_ROW_SCALE];
        SN_UNROLL
        for (size_t row = 0; row < SN_ROW_SCALE; row++) twin[row] = mirror_gather(values + row * SN_LANES, plan->twins);
        SN_UNROLL
        for (size_t row = 0; row < 3; row++) {
            wide position = wide_load(plan->shift[row]);
            for (size_t i = 0; i < 3; i++)
                position = wide_madd(twin[SN_ROW_POSITION + i], wide_load(plan->position[i][row]), position);
            wide_store(to->rows[SN_ROW_POSITION + row], position);
            wide_store(to->rows[SN_ROW_SCALE + row],
                       wide_mul(mirror_gather(values, plan->scales[row]), wide_load(plan->ratios[row])));
        }
        wide_quat rotation = {twin[SN_ROW_ROTATION], twin[SN_ROW_ROTATION + 1], twin[SN_ROW_ROTATION + 2],
                              twin[SN_ROW_ROTATION + 3]};
        rotation = wide_quat_mul(wide_quat_mul(wide_quat_load(plan->before), rotation), wide_quat_load(plan->after));
        wide_quat_store(to->rows + SN_ROW_ROTATION, rotation);
    }
}
