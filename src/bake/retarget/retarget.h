#ifndef SN_BAKE_RETARGET_RETARGET_H
#define SN_BAKE_RETARGET_RETARGET_H

#include "bake/scene.h"
#include "clip/retargeted.h"
#include "rig/retarget/plan.h"
#include "sinew/scene_retarget.h"

/* Notes a clip's pairs in the scene, and warns of what was guessed. */
bool sn_retarget_report(sn_scene *scene, const char *clip, const sn_retarget *retarget, const sn_retarget_desc *desc,
                        sn_error *error);

#endif
