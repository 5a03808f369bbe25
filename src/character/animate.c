/* A character that a graph drives. */
#include "character/character.h"

/* A transform that the host has given the character is where root motion goes on from. */
static void character_hand_over_place(sn_character *character, sn_animator *animator) {
    if (character->moved) sn_animator_set_transform(animator, character->placed ? &character->transform : NULL);
    character->moved = false;
}

void sn_character_show(sn_character *character, sn_animator *animator) {
    character_hand_over_place(character, animator);
    sn_animator_sample(animator, character->pose);
    character->transform = sn_animator_transform(animator);
    character->placed = true;
    sn_character_refresh(character);
}

void sn_character_animate(sn_character *character, sn_animator *animator, double seconds) {
    character_hand_over_place(character, animator);
    sn_animator_update(animator, seconds);
    sn_character_show(character, animator);
}
