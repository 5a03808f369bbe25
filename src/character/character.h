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
    bool has_transform;
    bool host_placed;        /* the host has set the transform since the last refresh */
    bool animator_is_behind; /* the transform has changed since an animator last had it */
    bool shows_animator;     /* and not the player */
    struct sn_attachment *attachments;
    sn_player player;
    sn_mat4 transform;
    double fade_left, fade_length; /* from the player's frozen pose to the animator */
    int32_t root_motion_node;      /* the animator's */

    const sn_pack *pack;
    sn_part *parts;
    uint32_t part_count;
    struct sn_part_shape *shapes; /* one for each part, or NULL until they are asked for */
    sn_arena arena;
};

/* Makes the animator's root motion go on from the character's transform, if that has changed. */
void sn_character_tell_place(sn_character *character, sn_animator *animator);

/* Makes the player go on from what an animator was showing. */
void sn_character_leave_animator(sn_character *character);

/* Gives the character a part for each of its pack's meshes. */
bool sn_character_dress(sn_character *character, sn_error *error);

/* Frees the parts and all that was attached. */
void sn_character_undress(sn_character *character);

/* Parts and palettes are added only after room has been made for them. A part comes without skin and palette, and
 * `weights` has one for each morph of its model. */
bool sn_character_make_room(sn_character *character, uint32_t parts, uint32_t palettes, sn_error *error);
sn_part *sn_character_add_part(sn_character *character, const sn_model *model, const sn_mesh *mesh,
                               const float *weights);
sn_mat4 *sn_character_add_palette(sn_character *character, const sn_skin *skin, sn_arena *arena, sn_error *error);

/* Drops the palettes and attachments that no part uses. */
void sn_character_drop_unworn(sn_character *character);

/* Frees the deformers and bounds. Call it before the list of parts changes. */
void sn_character_forget_shapes(sn_character *character);

/* Copies the pose's morph weights to the attached parts that follow them. */
void sn_character_follow_morphs(sn_character *character);

#endif
