/* One instance of a model: a player, a pose, its matrices, and the meshes that it wears. */
#ifndef SINEW_CHARACTER_H
#define SINEW_CHARACTER_H

#include "animator.h"
#include "deform.h"
#include "pack.h"
#include "player.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sn_character sn_character;

/* A mesh as a renderer needs it. A rigid mesh comes as a skin of one joint. */
typedef struct sn_part {
    const char *name;
    const sn_model *model; /* the model that `mesh` and its material belong to */
    const sn_mesh *mesh;
    const sn_geometry *geometry;
    const sn_skin *skin;        /* on the character's skeleton */
    bool rigid;                 /* palette[0] moves every vertex */
    const sn_mat4 *palette;     /* skin->joint_count matrices; parts with one skin share it */
    const float *morph_weights; /* geometry->morph_count weights */
} sn_part;

/* Starts at rest, wearing all the pack's meshes. The pack must outlive it. */
sn_character *sn_character_create(const sn_pack *pack, sn_error *error);
void sn_character_destroy(sn_character *character);

/* sn_player_play with the pack's clip or timeline of that name. A character that leaves a timeline stays where its pins
 * have put it. Given NULL for the character, it fails and leaves `error` as it is. */
bool sn_character_play(sn_character *character, const char *clip, double fade, sn_error *error);

/* Advances the player, samples it into the pose, and refreshes. After an animator, the player fades from what that was
 * showing, and the node of its root motion stays in place. */
void sn_character_update(sn_character *character, double seconds);

/* The same with an animator in the player's place. Its root motion moves the character on from the last transform that
 * either was given. */
void sn_character_animate(sn_character *character, sn_animator *animator, double seconds);

/* Makes an animator take over from what is showing: it goes on from where the character stands, and fades in over the
 * next `fade` seconds of sn_character_animate. Without this call it takes over from the player at once. */
void sn_character_fade_to_animator(sn_character *character, sn_animator *animator, double fade);

/* Shows an animator as it stands, as after sn_animator_restore or sn_animator_set_time. */
void sn_character_show(sn_character *character, sn_animator *animator);

/* Brings the matrices and parts up to date with the pose, for hosts that write the pose themselves. */
void sn_character_refresh(sn_character *character);

/* Places the character in the world from the next refresh on. It starts as the identity. A change between
 * clips and animators in the same frame does not move it from there. */
void sn_character_set_transform(sn_character *character, const sn_mat4 *object_to_world);

/* Moves and turns the character from where it is, as steering does. */
void sn_character_move(sn_character *character, sn_motion motion);

/* Where the character is: the last transform set, moved by any root motion since. */
sn_mat4 sn_character_transform(const sn_character *character);

/* Sets every morph of that name, on all meshes, own or attached; false if there is none. An update resets those
 * of the pose, so call it after each. */
bool sn_character_set_morph(sn_character *character, const char *morph, float weight);

const sn_skeleton *sn_character_skeleton(const sn_character *character);
sn_player *sn_character_player(sn_character *character);
sn_pose *sn_character_pose(sn_character *character);

/* One world matrix per node. */
const sn_mat4 *sn_character_matrices(const sn_character *character);

/* The array holds until a mesh is attached or removed. */
const sn_part *sn_character_parts(const sn_character *character, uint32_t *count);

/* The next two work in world space, as of the last refresh. They allocate only when first called, and again after a
 * mesh is attached or removed. */

/* Writes the vertices of the part at that index. */
bool sn_character_deform(sn_character *character, uint32_t part, const sn_vertex_output *out, sn_error *error);

/* A box around all parts, as sn_bounds_box finds it. Without vertices, min is above max. */
bool sn_character_bounds(sn_character *character, sn_box *box, sn_error *error);

/* What sn_deformer_create and sn_bounds_create need for a part, so that many characters can share one of each. */
sn_deformer_desc sn_character_deformer_desc(const sn_character *character, const sn_part *part);

#ifdef __cplusplus
}
#endif
#endif
