/* Plays part of a clip: one node, or what a binding keeps. */
#include "base/algebra.h"
#include "clip/bind.h"
#include "rig/rig.h"

static void select_node_storage(const sn_clip *clip, double seconds, uint32_t node, unsigned channels, sn_pose *pose) {
    sn_lane_move move = {.group = (uint16_t)(node / SN_LANES)};
    sn_selected_group group = {.aligned = true, .move_count = 1, .moves = &move};
    for (unsigned channel = 0; channel < 3; channel++)
        group.lanes[channel] = (uint8_t)((channels >> channel & 1) << node % SN_LANES);
    if (channels & ~(unsigned)SN_MORPHS)
        clip->kind->select(clip, seconds, &(sn_selection){move.group, move.group + 1U, &group}, pose);

    for (uint32_t first = 0; channels & SN_MORPHS && first < pose->morph_count; first += SN_LANES) {
        group.lanes[0] = group.lanes[1] = group.lanes[2] = 0;
        for (uint32_t lane = 0; lane < SN_LANES && first + lane < pose->morph_count; lane++)
            group.lanes[0] |= (uint8_t)((clip->skeleton->morphs[first + lane].node == (int32_t)node) << lane);
        move.group = (uint16_t)(first / SN_LANES);
        uint32_t index = pose->group_count + move.group;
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

/* Fills in a group from the sets of channels and the targets of its `count` lanes. NULL channels mean morphs. */
static bool select_group(sn_selected_group *group, const uint8_t *channels, const int32_t *targets, uint32_t count,
                         sn_arena *arena, sn_error *error) {
    sn_lane_move moves[SN_LANES] = {0};
    bool aligned = true;
    for (uint32_t lane = 0; lane < count && lane < SN_LANES; lane++) {
        if (targets[lane] == SN_NONE) continue;
        uint32_t target = (uint32_t)targets[lane];
        sn_lane_move *move = moves;
        while (move < moves + group->move_count && move->group != target / SN_LANES) move++;
        group->move_count += move == moves + group->move_count;
        move->group = (uint16_t)(target / SN_LANES);
        move->sources[target % SN_LANES] = (uint8_t)lane;
        aligned &= target % SN_LANES == lane;
        for (unsigned channel = 0; channel < 3; channel++) {
            unsigned chosen = (channels ? channels[lane] : 1U) >> channel & 1;
            group->lanes[channel] |= (uint8_t)(chosen << lane);
            move->lanes[channel] |= (uint8_t)(chosen << target % SN_LANES);
        }
    }
    group->aligned = aligned && group->move_count == 1;
    group->moves = sn_arena_copy(arena, moves, group->move_count, sizeof *moves, error);
    return group->moves != NULL;
}

bool sn_binding_select(const sn_binding *binding, sn_arena *arena, sn_selection *selection, sn_error *error) {
    const sn_skeleton *from = binding->from;
    uint32_t count = sn_group_count(from->node_count) + sn_group_count(from->morph_count);
    sn_selected_group *groups = sn_arena_alloc(arena, count, sizeof *groups, error);
    sn_selected_group *next = groups;
    if (!groups) return false;
    for (uint32_t i = 0; i < from->node_count; i += SN_LANES)
        if (!select_group(next++, binding->channels + i, binding->nodes + i, from->node_count - i, arena, error))
            return false;
    for (uint32_t i = 0; i < from->morph_count; i += SN_LANES)
        if (!select_group(next++, NULL, binding->morphs + i, from->morph_count - i, arena, error)) return false;

    *selection = (sn_selection){0, 0, groups};
    for (uint32_t i = 0; i < count; i++) {
        if (!groups[i].move_count) continue;
        if (!selection->end_group) *selection = (sn_selection){i, 0, groups + i};
        selection->end_group = i + 1;
    }
    return true;
}
