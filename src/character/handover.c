/* Passing a character between clips, timelines and animators, with no jump of its pose or its place. Each of them
 * poses the body somewhere else in model space, so the object moves by the difference, and the pose that fades out
 * moves back by as much. */
#include "character/character.h"

#include "play/graph/graph.h"
#include "play/timeline/timeline.h"

static void handover_move(sn_character *character, const sn_place *movement) {
    sn_mat4 before = sn_character_transform(character);
    sn_dmat4 wide = mat4_widen(&before);
    sn_dmat4 step = dmat4_from_transform((sn_dtransform){movement->position, movement->rotation, {1, 1, 1}});
    wide = dmat4_mul(&wide, &step);
    sn_mat4 after = dmat4_narrow(&wide);
    if (!sn_all_finite(after.m, 16)) return;
    character->transform = after;
    character->has_transform = character->animator_is_behind = true;
}

void sn_character_move(sn_character *character, sn_motion motion) {
    handover_move(character, &(sn_place){vec3_widen(motion.position), place_yaw(motion.heading)});
}

/* Moves the object, and leaves the pose and the player's frozen one where they were in the world. */
static void handover_freeze(sn_character *character, const sn_place *movement) {
    sn_dquat back = dquat_conjugate(movement->rotation);
    sn_place inverse = {dquat_rotate(back, dvec3_scale(movement->position, -1)), back};
    handover_move(character, movement);
    sn_place_roots(character->pose, &inverse, character->pose);
    sn_pose_copy(character->pose, character->player.frozen);
}

/* Slides `movement` along the ground until it brings the node of `entering` to where the character has it. */
static void handover_match_floor(const sn_character *character, const sn_pose *entering, int32_t node,
                                 sn_place *movement) {
    sn_dvec3 from = dquat_rotate(movement->rotation, sn_node_place(entering, node).position);
    sn_dvec3 to = sn_node_place(character->pose, node).position;
    movement->position.x = to.x - from.x;
    movement->position.z = to.z - from.z;
}

/* Where the pins of the player's timeline, if it has one, have put the object. */
static sn_place handover_pinned_place(const sn_player *player, sn_pose *scratch) {
    const sn_timeline *timeline = sn_clip_timeline(player->current.clip);
    if (!timeline) return place_identity();
    sn_placement placement = sn_timeline_sample(timeline, sn_player_time(player), scratch);
    return (sn_place){dvec3_load(placement.position), dquat_load(placement.rotation)};
}

/* As root motion has it: the node's turning since the clip's first frame. */
static sn_dquat handover_turn_so_far(const sn_character *character, int32_t node, sn_pose *scratch) {
    sn_player rewound = character->player;
    rewound.fade_left = 0;
    sn_player_seek(&rewound, 0);
    sn_player_sample(&rewound, scratch);
    return place_yaw(dquat_heading(sn_node_place(character->pose, node).rotation) -
                     dquat_heading(sn_node_place(scratch, node).rotation));
}

bool sn_character_play(sn_character *character, const char *clip, double fade, sn_error *error) {
    const sn_clip *found = character ? sn_pack_find_clip(character->pack, clip, error) : NULL;
    if (!found) return false;
    sn_player *player = &character->player;
    sn_scratch stack;
    sn_pose *scratch;
    sn_pose_temporaries(character->pose, &stack, &scratch, 1);
    sn_place place = handover_pinned_place(player, scratch);
    sn_player_play(player, found, fade);
    bool stayed = dvec3_length(place.position) == 0 && fabs(place.rotation.w) == 1;
    if (stayed || character->shows_animator || character->host_placed) return true;
    handover_freeze(character, &place);
    player->from_frozen = true;
    return true;
}

void sn_character_leave_animator(sn_character *character) {
    sn_place movement = place_identity();
    if (character->root_motion_node != SN_NONE && !character->host_placed) {
        sn_player unfaded = character->player;
        unfaded.fade_left = 0;
        sn_player_sample(&unfaded, character->player.frozen);
        handover_match_floor(character, character->player.frozen, character->root_motion_node, &movement);
    }
    handover_freeze(character, &movement);
    character->player.from_frozen = true;
    character->shows_animator = false;
    character->fade_left = 0;
}

void sn_character_fade_to_animator(sn_character *character, sn_animator *animator, double fade) {
    const sn_graph *graph = sn_animator_graph(animator);
    if (graph->skeleton != character->skeleton) return;
    sn_pose *scratch = character->player.frozen;
    sn_place movement = place_identity();
    if (!character->host_placed && !character->shows_animator)
        movement = handover_pinned_place(&character->player, scratch);
    if (!character->host_placed && graph->root_motion_node != SN_NONE) {
        if (!character->shows_animator && !character->player.starting)
            movement.rotation = handover_turn_so_far(character, graph->root_motion_node, scratch);
        sn_animator_sample(animator, scratch);
        handover_match_floor(character, scratch, graph->root_motion_node, &movement);
    }
    handover_freeze(character, &movement);
    character->shows_animator = true;
    character->root_motion_node = graph->root_motion_node;
    character->fade_left = character->fade_length = isfinite(fade) ? fade : 0;
    sn_character_tell_place(character, animator);
}
