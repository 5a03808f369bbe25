#ifndef SN_BAKE_RETARGET_RETARGET_H
#define SN_BAKE_RETARGET_RETARGET_H

#include "bake/scene.h"
#include "rig/retarget/plan.h"
#include "sinew/scene_retarget.h"

/* Poses spread evenly over a clip, which last as long as the arena. */
sn_pose **sn_spread_samples(const sn_clip *clip, uint32_t *count, sn_arena *arena, sn_error *error);

/* A pose at rest that lasts as long as the arena. */
sn_pose *sn_arena_pose(sn_arena *arena, const sn_skeleton *skeleton, sn_error *error);

/* Notes a clip's pairs in the scene, and warns of what was guessed. */
bool sn_retarget_report(sn_scene *scene, const char *clip, const sn_retarget *retarget, const sn_retarget_desc *desc,
                        sn_error *error);

#endif
