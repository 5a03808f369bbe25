#include "deform/batch.h"
#include "rig/pose_lanes.h"

SN_INLINE void batch_load_objects(sn_batch *batch, const sn_batch_item *items) {
    const float *sources[SN_LANES];
    for (size_t i = 0; i < SN_LANES; i++) sources[i] = items[i].object_to_world->m;
    for (size_t column = 0; column < 4; column++) {
        wide values[4];
        wide_gather(sources, 4 * column, values);
        for (size_t row = 0; row < 3; row++) wide_store(batch->nodes[batch->object].world[row][column], values[row]);
    }
}

SN_INLINE void batch_load_poses(sn_batch *batch, const sn_batch_item *items) {
    const float *sources[SN_LANES];
    for (size_t i = 0; i < SN_LANES; i++) sources[i] = (const float *)sn_pose_groups(items[i].pose);
    for (size_t i = 0; i < batch->group_count; i++) {
        size_t group = batch->groups[i];
        sn_batch_node *nodes = batch->nodes + group * SN_LANES;
        for (size_t row = 0; row < SN_POSE_ROWS; row++) {
            SN_UNROLL
            for (size_t half = 0; half < SN_LANES; half += 4) {
                wide values[4];
                wide_gather(sources, (group * SN_POSE_ROWS + row) * SN_LANES + half, values);
                SN_UNROLL
                for (size_t k = 0; k < 4; k++) wide_store(nodes[half + k].local.rows[row], values[k]);
            }
        }
    }
}

SN_INLINE void batch_walk(sn_batch *batch) {
    sn_batch_node *nodes = batch->nodes;
    const sn_batch_step *steps = batch->steps;
    for (size_t i = 0, count = batch->step_count; i < count; i++) {
        sn_batch_node *node = nodes + steps[i].node;
        const sn_batch_node *parent = nodes + steps[i].parent;
        wide_vec3 axes[3];
        group_axes(&node->local, axes);
        wide_vec3 position = group_position(&node->local);
        SN_UNROLL
        for (size_t row = 0; row < 3; row++) {
            wide_vec3 above = wide_vec3_load(parent->world[row]);
            wide origin = wide_madd(above.x, position.x, wide_load(parent->world[row][3]));
            wide_store(node->world[row][3], wide_madd(above.z, position.z, wide_madd(above.y, position.y, origin)));
            SN_UNROLL
            for (size_t column = 0; column < 3; column++)
                wide_store(node->world[row][column], wide_vec3_dot(above, axes[column]));
        }
    }
}

/* A joint's palette entry, row by row. */
SN_INLINE void batch_entry(const sn_batch_node *node, const sn_batch_joint *joint, wide entry[3][4]) {
    SN_UNROLL
    for (size_t k = 0; k < 3; k++) {
        SN_UNROLL
        for (size_t column = 0; column < 4; column++) {
            wide factor = wide_splat(joint->offset[k][column]);
            SN_UNROLL
            for (size_t row = 0; row < 3; row++) {
                wide value = wide_load(node->world[row][k]);
                if (k == 0 && column == 3) entry[row][3] = wide_load(node->world[row][3]);
                entry[row][column] =
                    k == 0 && column < 3 ? wide_mul(value, factor) : wide_madd(value, factor, entry[row][column]);
            }
        }
    }
}

SN_INLINE void batch_scatter(float *const palettes[SN_LANES], size_t offset, wide a, wide b, wide c, wide d) {
    wide quads[4];
    wide_transpose(a, b, c, d, quads);
    SN_UNROLL
    for (size_t i = 0; i < 4; i++) {
        quad_store(palettes[i] + offset, wide_low(quads[i]));
        quad_store(palettes[i + 4] + offset, wide_high(quads[i]));
    }
}

SN_INLINE void batch_write(const sn_batch *batch, const sn_batch_item *items, bool rows_3x4) {
    float *palettes[SN_LANES];
    for (size_t i = 0; i < SN_LANES; i++) palettes[i] = items[i].palette;
    const sn_batch_node *nodes = batch->nodes;
    const sn_batch_joint *joint = batch->joints;
    for (size_t i = 0, count = batch->joint_count; i < count; i++, joint++) {
        wide m[3][4];
        batch_entry(nodes + joint->node, joint, m);
        SN_UNROLL
        for (size_t k = 0; k < 4; k++) {
            if (!rows_3x4)
                batch_scatter(palettes, 16 * i + 4 * k, m[0][k], m[1][k], m[2][k], wide_splat(k == 3 ? 1 : 0));
            else if (k < 3)
                batch_scatter(palettes, 12 * i + 4 * k, m[k][0], m[k][1], m[k][2], m[k][3]);
        }
    }
}

void SN_WIDE(sn_batch_kernel)(sn_batch *batch, const sn_batch_item *items) {
    batch_load_objects(batch, items);
    batch_load_poses(batch, items);
    batch_walk(batch);
    if (batch->rows_3x4)
        batch_write(batch, items, true);
    else
        batch_write(batch, items, false);
}
