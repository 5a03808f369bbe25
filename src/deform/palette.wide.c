#include "deform/palette.h"
#include "rig/matrix_lanes.h"

void SN_WIDE(sn_palette_kernel)(const sn_skin *skin, const sn_mat4 *matrices, sn_mat4 *palette) {
    const uint16_t *joints = skin->joints;
    const sn_mat4 *inverse_binds = skin->inverse_binds;
    SN_UNROLL_FOUR
    for (size_t i = 0, count = skin->joint_count; i < count; i++)
        wide_matrix_store(palette + i, wide_matrix_mul(matrices + joints[i], wide_matrix_load(inverse_binds + i)));
}

void SN_WIDE(sn_palette_rows_kernel)(const sn_skin *skin, const sn_mat4 *matrices, float *rows) {
    const uint16_t *joints = skin->joints;
    const sn_mat4 *inverse_binds = skin->inverse_binds;
    for (size_t i = 0, count = skin->joint_count; i < count; i++, rows += 12) {
        wide_matrix entry = wide_matrix_mul(matrices + joints[i], wide_matrix_load(inverse_binds + i));
        wide low = wide_zip_low(entry.xy, entry.zw);
        wide high = wide_zip_high(entry.xy, entry.zw);
        quad_store(rows, quad_zip_low(wide_low(low), wide_high(low)));
        quad_store(rows + 4, quad_zip_high(wide_low(low), wide_high(low)));
        quad_store(rows + 8, quad_zip_low(wide_low(high), wide_high(high)));
    }
}
