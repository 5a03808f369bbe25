#ifndef SN_BAKE_BEND_BEND_H
#define SN_BAKE_BEND_BEND_H

#include "sinew/bend.h"

/* sn_scene_bend, for a model that is known to be valid. `skeleton` is the scene's, and serves for many bends. */
bool sn_scene_bend_valid(sn_scene *scene, const sn_skeleton *skeleton, const sn_bend_desc *desc, sn_error *error);

#endif
