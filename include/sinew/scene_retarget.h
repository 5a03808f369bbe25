/* Retargets and mirrors whole clips (libsinew-tools). */
#ifndef SINEW_SCENE_RETARGET_H
#define SINEW_SCENE_RETARGET_H

#include "retarget.h"
#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_RETARGET_FRAMES (1 << 20)

/* Fills `out` with a clip on the scene's nodes, made from a clip of any skeleton. Its keys last as long as the scene,
 * but it is not added to the scene's clips. Samples are taken from the clip unless `desc` has some. Doubts become the
 * scene's warnings, and the pairs are noted in its `retargets`.
 * Knowing the whole clip, this holds planted feet more firmly than sn_retarget_pose can. */
bool sn_scene_retarget_clip(sn_scene *scene, const sn_clip *clip, const sn_retarget_desc *desc, sn_clip_desc *out,
                            sn_error *error);

/* The same in one step, as a recipe does it: finds `clip` in `from` with sn_scene_find_clip, and puts the result among
 * the scene's clips as `name`, or with NULL under its own name. The scene does not need `from` afterwards. */
bool sn_scene_retarget_from(sn_scene *scene, const char *name, const sn_scene *from, const char *clip,
                            const sn_retarget_desc *desc, sn_error *error);

/* Gives a clip on the scene's nodes new tracks, with left and right swapped. Keys keep their times. */
bool sn_scene_mirror_clip(sn_scene *scene, sn_clip_desc *clip, sn_error *error);

/* How a recipe's map names a node: by its name, or as "#12" if that would not find it. */
enum { SN_NODE_LABEL_SIZE = 16 };
const char *sn_node_label(const sn_skeleton *skeleton, int32_t node, char buffer[SN_NODE_LABEL_SIZE]);

#ifdef __cplusplus
}
#endif
#endif
