/* What can be asked of a clip's storage, whatever its kind. */
#ifndef SN_CLIP_STORAGE_H
#define SN_CLIP_STORAGE_H

#include "clip/clip.h"

/* Whether the clip writes more than its exact tracks. */
static inline bool sn_clip_has_storage(const sn_clip *clip) { return clip->kind && clip->kind->sample; }

/* The storage's `rate`, or 0 if it has none. */
static inline double sn_clip_storage_rate(const sn_clip *clip) { return clip->kind->rate ? clip->kind->rate(clip) : 0; }

/* Where the storage's next frame is, between which and the one before it runs straight. Infinity if it has none. */
double sn_clip_next_frame(const sn_clip *clip, double seconds);

#endif
