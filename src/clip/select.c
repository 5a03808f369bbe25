/* Plays part of a clip: one node, or what a binding keeps. */
#include "base/algebra.h"
#include "clip/bind.h"
#include "rig/rig.h"

static void select_node_storage(const sn_clip *clip, double seconds, uint32_t node, unsigned channels, sn_pose *pose) {
    sn_selected_group group = {.aligned_group = (int32_t)(node / SN_LANES)};
    for (unsigned channel = 0; channel < 3; channel++)
        group.lanes[channel] = (uint8_t)((channels >> channel & 1) << node % SN_LANES);
    if (channels & ~(unsigned)SN_MORPHS)
        clip->kind->select(clip, seconds, &(sn_selection){node / SN_LANES, node / SN_LANES + 1, &group}, pose);

    for (uint32_t first = 0; channels & SN_MORPHS && first < pose->morph_count; first += SN_LANES) {
        group = (sn_selected_group){.aligned_group = SN_NONE};
        for (uint32_t lane = 0; lane < SN_LANES && first + lane < pose->morph_count; lane++) {
            group.lanes[0] |= (uint8_t)((clip->skeleton->morphs[first + lane].node == (int32_t)node) << lane);
            group.targets[lane] = (uint16_t)(first + lane);
        }
        uint32_t index = pose->group_count + first / SN_LANES;
        if (group.lanes[0]) clip->kind->select(clip, seconds, &(sn_selection){index, index + 1, &group}, pose);
    }
}

/* Storage that cannot select is sampled whole, beside the pose. */
static void select_node_by_copy(const sn_clip *clip, double seconds, uint32_t node, unsigned channels, sn_pose *pose) {
    sn_scratch stack;
    sn_pose *whole;
    sn_pose_temporaries(pose, &stack, &whole, 1);
    sn_pose_copy(pose, whole);
    clip->kind->sample(clip, seconds, whole);
    for (size_t row = 0; row < SN_POSE_ROWS; row++)
        if (channels >> ((row >= SN_ROW_ROTATION) + (row >= SN_ROW_SCALE)) & 1)
            *sn_pose_lane(pose, node, row) = *sn_pose_lane(whole, node, row);
    for (uint32_t i = 0; channels & SN_MORPHS && i < pose->morph_count; i++)
        if (clip->skeleton->morphs[i].node == (int32_t)node) sn_pose_weights(pose)[i] = sn_pose_weights(whole)[i];
}

void sn_clip_sample_node(const sn_clip *clip, double seconds, int32_t node, unsigned channels, sn_pose *pose) {
    if (pose->skeleton != clip->skeleton || (uint32_t)node >= pose->node_count) return;
    seconds = dclamp(seconds, 0, clip->duration);
    if (sn_clip_has_storage(clip))
        (clip->kind->select ? select_node_storage : select_node_by_copy)(clip, seconds, (uint32_t)node, channels, pose);
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const sn_track *track = &clip->tracks[i];
        int32_t owner = track->channel == SN_CHANNEL_MORPH ? clip->skeleton->morphs[track->target].node : track->target;
        if (owner == node && channels & sn_channel_bit(track->channel)) sn_tracks_sample(track, 1, seconds, pose);
    }
}

static void select_lane(sn_selected_group *group, uint32_t lane, unsigned channels, uint32_t target) {
    bool first = !(group->lanes[0] | group->lanes[1] | group->lanes[2]);
    bool aligned = target % SN_LANES == lane && (first || group->aligned_group == (int32_t)(target / SN_LANES));
    group->aligned_group = aligned ? (int32_t)(target / SN_LANES) : SN_NONE;
    group->targets[lane] = (uint16_t)target;
    for (unsigned channel = 0; channel < 3; channel++)
        group->lanes[channel] |= (uint8_t)((channels >> channel & 1) << lane);
}

bool sn_binding_select(const sn_binding *binding, sn_arena *arena, sn_selection *selection, sn_error *error) {
    uint32_t node_groups = sn_group_count(binding->from->node_count);
    uint32_t count = node_groups + sn_group_count(binding->from->morph_count);
    sn_selected_group *groups = sn_arena_alloc(arena, count, sizeof *groups, error);
    if (!groups) return false;
    for (uint32_t i = 0; i < binding->from->node_count; i++)
        if (binding->channels[i])
            select_lane(&groups[i / SN_LANES], i % SN_LANES, binding->channels[i], (uint32_t)binding->nodes[i]);
    for (uint32_t i = 0; i < binding->from->morph_count; i++)
        if (binding->morphs[i] != SN_NONE)
            select_lane(&groups[node_groups + i / SN_LANES], i % SN_LANES, 1, (uint32_t)binding->morphs[i]);

    *selection = (sn_selection){0, 0, groups};
    for (uint32_t i = 0; i < count; i++) {
        if (!(groups[i].lanes[0] | groups[i].lanes[1] | groups[i].lanes[2])) continue;
        if (!selection->end_group) *selection = (sn_selection){i, 0, groups + i};
        selection->end_group = i + 1;
    }
    return true;
}
