#ifndef SN_CHARACTER_CHARACTER_H
#define SN_CHARACTER_CHARACTER_H

#include "base/memory.h"
#include "play/player.h"
#include "sinew/character.h"

/* A palette that each refresh fills. */
typedef struct sn_character_palette {
    const sn_skin *skin;
    sn_mat4 *matrices;
} sn_character_palette;

/* The pose, the matrices and the player's pose follow this in one block. What each frame touches comes first. */
struct sn_character {
    const sn_skeleton *skeleton;
    sn_pose *pose;
    sn_mat4 *matrices;
    sn_character_palette *palettes;
    uint32_t palette_count;
    bool placed; /* whether `transform` has been set */
    sn_player player;
    sn_mat4 transform;

    const sn_pack *pack;
    sn_part *parts;
    uint32_t part_count;
    sn_arena arena;
};

/* Gives the character a part for each of its pack's meshes. */
bool sn_character_dress(sn_character *character, sn_error *error);

#endif
