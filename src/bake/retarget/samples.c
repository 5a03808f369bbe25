#include "bake/retarget/retarget.h"

sn_pose *sn_arena_pose(sn_arena *arena, const sn_skeleton *skeleton, sn_error *error) {
    uint8_t *memory = sn_arena_alloc(arena, 1, sn_pose_size(skeleton) + SN_POSE_ALIGNMENT, error);
    if (!memory) return NULL;
    return sn_pose_init(memory + (SN_POSE_ALIGNMENT - (uintptr_t)memory % SN_POSE_ALIGNMENT), skeleton);
}

sn_pose **sn_spread_samples(const sn_clip *clip, uint32_t *count, sn_arena *arena, sn_error *error) {
    const sn_skeleton *skeleton = sn_clip_skeleton(clip);
    double most = dclamp(1e6 / (sn_skeleton_node_count(skeleton) + 1), 8, 400);
    *count = (uint32_t)dclamp(sn_clip_duration(clip) * 60 + 1, 1, most);
    sn_pose **samples = sn_arena_alloc(arena, *count, sizeof(sn_pose *), error);
    for (uint32_t i = 0; samples && i < *count; i++) {
        samples[i] = sn_arena_pose(arena, skeleton, error);
        if (!samples[i]) return NULL;
        sn_clip_sample(clip, i ? sn_clip_duration(clip) * i / (*count - 1) : 0, samples[i]);
    }
    return samples;
}
