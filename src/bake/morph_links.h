/* Makes the morphs of attached meshes follow the character's, by giving them the same tracks. */
#ifndef SN_BAKE_MORPH_LINKS_H
#define SN_BAKE_MORPH_LINKS_H

#include "sinew/scene.h"

/* Links each morph that the scene has gained since `before` was made to its namesake there, and keys it in all clips.
 */
bool sn_scene_link_morphs(sn_scene *scene, const sn_skeleton *before, sn_error *error);

/* Gives each follower that has no track in the clip its leader's. */
bool sn_scene_link_tracks(sn_scene *scene, sn_clip_desc *clip, sn_error *error);

#endif
