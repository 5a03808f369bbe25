#include "base/algebra.h"
#include "rig/kernels.h"

#include <string.h>

static size_t pose_extent_of(const sn_pose *pose) { return sn_pose_extent(pose->node_count, pose->morph_count); }
static bool pose_needs_reserve(size_t extent) { return extent * SN_SCRATCH_POSES > SN_SCRATCH_BYTES; }

sn_pose *sn_pose_lay_out(void *memory, const sn_skeleton *skeleton) {
    sn_pose *pose = memory;
    *pose = (sn_pose){.skeleton = skeleton,
                      .node_count = skeleton->node_count,
                      .group_count = sn_group_count(skeleton->node_count),
                      .morph_count = skeleton->morph_count,
                      .morph_group_count = sn_group_count(skeleton->morph_count),
                      .simd = skeleton->simd};
    return pose;
}

size_t sn_pose_size(const sn_skeleton *skeleton) {
    size_t extent = pose_extent_of(skeleton->rest);
    return pose_needs_reserve(extent) ? extent * (1 + SN_RESERVE_POSES) : extent;
}

sn_pose *sn_pose_init(void *memory, const sn_skeleton *skeleton) {
    sn_pose *pose = sn_pose_lay_out(memory, skeleton);
    size_t extent = pose_extent_of(pose);
    if (pose_needs_reserve(extent)) pose->reserve = (uint8_t *)memory + extent;
    sn_pose_reset(pose);
    return pose;
}

sn_pose *sn_pose_create(const sn_skeleton *skeleton, sn_error *error) {
    void *memory = sn_alloc_raw(sn_skeleton_allocator(skeleton), 1, sn_pose_size(skeleton), error);
    return memory ? sn_pose_init(memory, skeleton) : NULL;
}

void sn_pose_destroy(sn_pose *pose) { sn_free(pose); }

void sn_pose_temporaries(sn_pose *pose, sn_scratch *stack, sn_pose **temporaries, uint32_t count) {
    size_t extent = pose_extent_of(pose);
    uint8_t *memory = sn_pose_scratch(pose, stack);
    for (uint32_t i = 0; i < count; i++) {
        temporaries[i] = (sn_pose *)(void *)(memory + i * extent);
        *temporaries[i] = *pose;
        if (pose->reserve) temporaries[i]->reserve = memory + count * extent;
    }
}

const sn_skeleton *sn_pose_skeleton(const sn_pose *pose) { return pose->skeleton; }

void sn_pose_copy(const sn_pose *from, sn_pose *to) {
    if (from == to || from->skeleton != to->skeleton) return;
    memcpy(sn_pose_groups(to), sn_pose_groups(from),
           to->group_count * sizeof(sn_pose_group) + to->morph_group_count * sizeof(float[SN_LANES]));
}

void sn_pose_reset(sn_pose *pose) { sn_pose_copy(pose->skeleton->rest, pose); }
void sn_pose_clear(sn_pose *pose) { SN_WIDE_PICK(pose->simd, sn_clear_kernel)(pose); }

static bool pose_has_node(const sn_pose *pose, int32_t node) { return (uint32_t)node < pose->node_count; }

static sn_vec3 pose_get_vec3(const sn_pose *pose, int32_t node, size_t row, float absent) {
    if (!pose_has_node(pose, node)) return (sn_vec3){absent, absent, absent};
    const float *lane = sn_pose_lane(pose, (uint32_t)node, row);
    return (sn_vec3){lane[0], lane[SN_LANES], lane[2 * SN_LANES]};
}

static void pose_set_vec3(sn_pose *pose, int32_t node, size_t row, sn_vec3 value) {
    if (!pose_has_node(pose, node)) return;
    float *lane = sn_pose_lane(pose, (uint32_t)node, row);
    lane[0] = value.x;
    lane[SN_LANES] = value.y;
    lane[2 * SN_LANES] = value.z;
}

sn_vec3 sn_pose_position(const sn_pose *pose, int32_t node) { return pose_get_vec3(pose, node, SN_ROW_POSITION, 0); }
sn_vec3 sn_pose_scale(const sn_pose *pose, int32_t node) { return pose_get_vec3(pose, node, SN_ROW_SCALE, 1); }

sn_quat sn_pose_rotation(const sn_pose *pose, int32_t node) {
    if (!pose_has_node(pose, node)) return quat_identity();
    const float *lane = sn_pose_lane(pose, (uint32_t)node, SN_ROW_ROTATION);
    return (sn_quat){lane[0], lane[SN_LANES], lane[2 * SN_LANES], lane[3 * SN_LANES]};
}

sn_transform sn_pose_transform(const sn_pose *pose, int32_t node) {
    return (sn_transform){sn_pose_position(pose, node), sn_pose_rotation(pose, node), sn_pose_scale(pose, node)};
}

void sn_pose_set_position(sn_pose *pose, int32_t node, sn_vec3 position) {
    pose_set_vec3(pose, node, SN_ROW_POSITION, position);
}

void sn_pose_set_scale(sn_pose *pose, int32_t node, sn_vec3 scale) { pose_set_vec3(pose, node, SN_ROW_SCALE, scale); }

void sn_pose_set_rotation(sn_pose *pose, int32_t node, sn_quat rotation) {
    if (pose_has_node(pose, node)) sn_pose_put_rotation(pose, (uint32_t)node, quat_normalize(rotation));
}

void sn_pose_set_euler(sn_pose *pose, int32_t node, sn_vec3 radians, sn_euler_order order) {
    sn_pose_set_rotation(pose, node, sn_quat_from_euler(radians, order));
}

void sn_pose_set_rotation_matrix(sn_pose *pose, int32_t node, const sn_mat4 *matrix) {
    sn_pose_set_rotation(pose, node, sn_quat_from_mat4(matrix));
}

void sn_pose_set_transform(sn_pose *pose, int32_t node, sn_transform transform) {
    sn_pose_set_position(pose, node, transform.position);
    sn_pose_set_rotation(pose, node, transform.rotation);
    sn_pose_set_scale(pose, node, transform.scale);
}

const float *sn_pose_morphs(const sn_pose *pose) { return sn_pose_weights(pose); }

float sn_pose_morph(const sn_pose *pose, int32_t morph) {
    return (uint32_t)morph < pose->morph_count ? sn_pose_weights(pose)[morph] : 0;
}

void sn_pose_set_morph(sn_pose *pose, int32_t morph, float weight) {
    if ((uint32_t)morph < pose->morph_count) sn_pose_weights(pose)[morph] = weight;
}
