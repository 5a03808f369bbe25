#include "clip/storage.h"

#include <math.h>

double sn_clip_next_frame(const sn_clip *clip, double seconds) {
    if (!clip->kind) return INFINITY;
    if (clip->kind->next_frame) return clip->kind->next_frame(clip, seconds);
    double rate = sn_clip_storage_rate(clip);
    return rate > 0 ? (floor(seconds * rate + 1e-6) + 1) / rate : INFINITY;
}
