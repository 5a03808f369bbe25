/* Clips that code edits while they play: an edit shows in the next sample. No thread may sample during an edit.
 * A track is known by its target and channel, and Euler and quaternion rotations count as one channel.
 * A failed edit changes nothing. Clips that were not made editable are refused. */
#ifndef SINEW_PROCEDURAL_H
#define SINEW_PROCEDURAL_H

#include "clip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As sn_clip_create. A duration of 0 follows the last key or event through all edits. */
sn_clip *sn_clip_create_editable(const sn_skeleton *skeleton, const sn_clip_desc *desc, sn_error *error);

/* Adds a copy of the track, or replaces the one of its target and channel. With no keys it only sets the
 * interpolation and order of the keys to come. */
bool sn_clip_set_track(sn_clip *clip, const sn_track *track, sn_error *error);

/* Adds a key, or replaces the one at that time. `value` has sn_track_key_width floats. A new track is linear. */
bool sn_clip_set_key(sn_clip *clip, int32_t target, sn_channel channel, double seconds, const float *value,
                     sn_error *error);

bool sn_clip_add_event(sn_clip *clip, double seconds, const char *name, sn_error *error);

/* Each gives whether there was such a thing. Keys and events are counted from 0, in order of time. */
bool sn_clip_remove_track(sn_clip *clip, int32_t target, sn_channel channel);
bool sn_clip_remove_key(sn_clip *clip, int32_t target, sn_channel channel, uint32_t key);
bool sn_clip_remove_event(sn_clip *clip, uint32_t event);

/* A duration of 0 follows the last key or event. A stated one may not come before an event. */
bool sn_clip_set_duration(sn_clip *clip, double seconds, sn_error *error);
bool sn_clip_set_loop(sn_clip *clip, sn_loop loop, sn_error *error);

/* For any clip: the exact track of that target and channel, or NULL. It holds until the next edit. */
const sn_track *sn_clip_find_track(const sn_clip *clip, int32_t target, sn_channel channel);

#ifdef __cplusplus
}
#endif
#endif
