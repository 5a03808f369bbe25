#ifndef SN_RIG_NAMES_H
#define SN_RIG_NAMES_H

#include "sinew/skeleton.h"

/* "Hips" for "mixamorig:Hips", "Armature|Hips", "mixamorig_Hips" or MotionBuilder's "Character1_Hips". */
const char *sn_name_without_prefix(const char *name);

bool sn_skeleton_index_names(sn_skeleton *skeleton, sn_error *error);

#endif
