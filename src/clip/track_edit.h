/* New tracks from old ones. What these make lives in `arena`, and shares the keys that did not change. */
#ifndef SN_CLIP_TRACK_EDIT_H
#define SN_CLIP_TRACK_EDIT_H

#include "base/memory.h"
#include "clip/clip.h"

/* A number for each value that a track can drive, the same for Euler and quaternion rotations. */
size_t sn_track_slot(const sn_skeleton *skeleton, int32_t target, sn_channel channel);
size_t sn_track_slot_count(const sn_skeleton *skeleton);

/* How many keys are at or before a time. */
uint32_t sn_track_keys_until(const sn_track *track, double seconds);

/* Keeps the curve between two times, moved to start at 0. */
bool sn_track_cut(sn_track *track, double from, double to, sn_arena *arena, sn_error *error);

/* Makes the track the difference from its target's value in `base`, as sn_pose_subtract does. */
bool sn_track_subtract(sn_track *track, const sn_pose *base, sn_arena *arena, sn_error *error);

/* Turns a track of Euler angles into quaternions, close enough together to keep its whole turns. */
bool sn_track_to_quaternions(sn_track *track, sn_arena *arena, sn_error *error);

#endif
