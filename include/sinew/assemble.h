/* Puts a scene together from others (libsinew-tools). These are the operations behind a recipe's keys.
 * What is taken from another scene is shared, not copied: that scene must outlive this one, or be adopted by it.
 * A failure leaves the scene as it was, unless it is for want of memory or past a limit. */
#ifndef SINEW_ASSEMBLE_H
#define SINEW_ASSEMBLE_H

#include "attach.h"
#include "bind.h"
#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the scene all that `from` has, but for its warnings and inputs. Editing one's arrays leaves the other's alone.
 */
bool sn_scene_share(sn_scene *scene, const sn_scene *from, sn_error *error);

/* Appends a root node at a place in the world, with the world's axes. Gives its index, or SN_NONE. */
int32_t sn_scene_add_empty(sn_scene *scene, const char *name, sn_vec3 position, sn_error *error);

typedef struct sn_parent_link {
    int32_t node;
    int32_t parent; /* or SN_NONE */
} sn_parent_link;

/* Makes each node follow its new parent's movement from rest. Its own values and tracks keep their meaning: up to two
 * unnamed nodes go between the two, and undo the parent's rest transform. Refuses cycles. */
bool sn_scene_set_parents(sn_scene *scene, const sn_parent_link *links, uint32_t count, sn_error *error);

/* Adds meshes of `from` with their materials, as sn_character_attach does. Each gets a new node of its name.
 * Its morphs follow the scene's of the same names in all clips, now or from sn_scene_put_clip, that do not key them. */
bool sn_scene_attach(sn_scene *scene, const sn_scene *from, const sn_attach_desc *desc, sn_error *error);

/* Removes the meshes on all nodes of these names, and the geometries, materials and textures that are left unused.
 * Nodes, morphs and skins keep their indices. */
bool sn_scene_remove_meshes(sn_scene *scene, const char *const *names, uint32_t count, sn_error *error);

/* The index of a clip, as in sn_clips_find; or for NULL, of the only one that moves anything. Otherwise SN_NONE. */
int32_t sn_scene_find_clip(const sn_scene *scene, const char *name, sn_error *error);

/* The next three change `clip`, which may be one of the scene's or a copy for sn_scene_put_clip. `skeleton` is from
 * sn_scene_skeleton(scene), and serves until the scene's nodes or morphs change. */

/* As sn_clip_bind, for a clip on the nodes of `from`, which may be `skeleton`. */
bool sn_scene_bind_clip(sn_scene *scene, const sn_skeleton *skeleton, sn_clip_desc *clip, const sn_skeleton *from,
                        const sn_bind_desc *desc, sn_error *error);

/* Adds copies of tracks. Each replaces the clip's own of that target and channel, and may lengthen the clip. */
bool sn_scene_set_tracks(sn_scene *scene, const sn_skeleton *skeleton, sn_clip_desc *clip, const sn_track *tracks,
                         uint32_t count, sn_error *error);

/* As sn_clip_derive. */
bool sn_scene_derive_clip(sn_scene *scene, const sn_skeleton *skeleton, sn_clip_desc *clip,
                          const sn_clip_settings *settings, sn_error *error);

/* Replaces the scene's first clip of the same name, or appends. What `clip` points to must last as the scene does. */
bool sn_scene_put_clip(sn_scene *scene, const sn_clip_desc *clip, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
