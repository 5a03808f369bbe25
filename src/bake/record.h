/* Turns what a clip plays into keys and settings that a scene holds. */
#ifndef SN_BAKE_RECORD_H
#define SN_BAKE_RECORD_H

#include "bake/scene.h"

/* Sets a linear track's key to its target's value in the pose. Keys are set in order. */
void sn_track_record(const sn_track *track, size_t key, const sn_pose *pose);
void sn_track_shorten_if_constant(sn_track *track);

/* Points a track at copies of its times and values. */
bool sn_scene_own_keys(sn_scene *scene, sn_track *track, sn_error *error);

/* The clip's settings, with copies of its name and of the events that it reports, and no tracks. */
bool sn_scene_describe_clip(sn_scene *scene, const sn_clip *clip, sn_clip_desc *desc, sn_error *error);

#endif
