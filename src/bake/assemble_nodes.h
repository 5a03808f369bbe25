#ifndef SN_BAKE_ASSEMBLE_NODES_H
#define SN_BAKE_ASSEMBLE_NODES_H

#include "bake/scene.h"
#include "base/algebra.h"

/* Appends a node with any affine matrix relative to `parent`. One that shears needs an unnamed node above it too.
 * `name` must last as long as the scene. Gives its index, or SN_NONE. */
int32_t sn_scene_add_affine_node(sn_scene *scene, const char *name, int32_t parent, const sn_dmat4 *matrix,
                                 sn_error *error);

#endif
