/* Writes a scene as binary glTF 2.0 (libsinew-tools). */
#ifndef SINEW_EXPORT_H
#define SINEW_EXPORT_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills `glb` with a .glb file's bytes, for sn_write_file. Free them with sn_bytes_free.
 * Node i of the scene is node i of the file, and clip i its animation i; timelines follow the clips. Curves become
 * linear or step keys, and additive clips are applied to the rest pose. */
bool sn_export_glb(const sn_scene *scene, sn_bytes *glb, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
