/* A character that a graph drives. */
#include "character/character.h"

#include "play/graph/graph.h"

void sn_character_tell_place(sn_character *character, sn_animator *animator) {
    if (character->animator_is_behind)
        sn_animator_set_transform(animator, character->has_transform ? &character->transform : NULL);
    character->animator_is_behind = false;
}

void sn_character_show(sn_character *character, sn_animator *animator) {
    const sn_graph *graph = sn_animator_graph(animator);
    if (graph->skeleton != character->skeleton) return;
    sn_character_tell_place(character, animator);
    sn_animator_sample(animator, character->pose);
    if (character->fade_left > 0)
        sn_pose_mix(character->player.frozen, character->pose,
                    (float)(1 - character->fade_left / character->fade_length), NULL, character->pose);
    character->transform = sn_animator_transform(animator);
    character->root_motion_node = graph->root_motion_node;
    character->has_transform = character->shows_animator = true;
    sn_character_refresh(character);
}

void sn_character_animate(sn_character *character, sn_animator *animator, double seconds) {
    if (!character->shows_animator && character->player.current.clip)
        sn_character_fade_to_animator(character, animator, 0);
    sn_character_tell_place(character, animator);
    sn_animator_update(animator, seconds);
    if (character->fade_left > 0 && !isnan(seconds)) character->fade_left -= fabs(seconds);
    sn_character_show(character, animator);
}
