/* Puts a scene together from others (libsinew-tools). These are the operations behind a recipe's keys.
 * A scene that another takes something from is shared, not copied: it must outlive the other, or be adopted by it. */
#ifndef SINEW_ASSEMBLE_H
#define SINEW_ASSEMBLE_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The index of the first clip of that name, or for "#2" of the third. Otherwise SN_NONE. */
int32_t sn_scene_find_clip(const sn_scene *scene, const char *name, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
