#include "base/algebra.h"
#include "base/error.h"
#include "clip/arcs.h"
#include "clip/clip.h"
#include "rig/rig.h"

/* A time as a key and the part of the way to the next. Outside the keys, and on one, that part is 0. */
typedef struct track_place {
    uint32_t key;
    float fraction;
} track_place;

uint32_t sn_channel_width(sn_channel channel) {
    if (channel == SN_CHANNEL_MORPH) return 1;
    return channel == SN_CHANNEL_ROTATION ? 4 : 3;
}

uint32_t sn_track_key_width(const sn_track *track) {
    return sn_channel_width(track->channel) * (track->interpolation == SN_CUBIC ? 3 : 1);
}

double sn_track_key_time(const sn_track *track, uint32_t key) {
    return track->times ? track->times[key] : key / track->rate;
}

static track_place track_locate(const sn_track *track, double seconds) {
    uint32_t last = track->key_count - 1;
    if (!track->times) {
        /* The nudge lets key / rate find that key, whichever way the division rounded. */
        double position = dclamp(seconds * track->rate, 0, last);
        uint32_t key = (uint32_t)(position + 1e-7);
        return (track_place){key, (float)dclamp(position - key, 0, 1)};
    }
    /* Comparing as floats puts 0.1 on the key at 0.1F. */
    const float *times = track->times;
    float rounded = (float)dclamp(seconds, -1e30, 1e30);
    if (rounded >= times[last]) return (track_place){last, 0};
    if (rounded < times[0]) return (track_place){0, 0};
    uint32_t key = 0;
    for (uint32_t span = last; span > 1; span -= span / 2) key += times[key + span / 2] <= rounded ? span / 2 : 0;
    return (track_place){key, (float)dclamp((seconds - times[key]) / ((double)times[key + 1] - times[key]), 0, 1)};
}

static inline sn_quat track_unit(sn_quat q) { return fabsf(quat_dot(q, q) - 1) < 3e-7F ? q : quat_normalize(q); }

static void track_hermite(uint32_t width, const float *from, const float *out_tangent, const float *to,
                          const float *in_tangent, float t, float length, float *value) {
    float to_weight = t * t * (3 - 2 * t);
    float out_weight = length * t * (1 - t) * (1 - t);
    float in_weight = length * t * t * (t - 1);
    for (uint32_t i = 0; i < width; i++)
        value[i] =
            from[i] * (1 - to_weight) + to[i] * to_weight + out_tangent[i] * out_weight + in_tangent[i] * in_weight;
}

static void track_smooth(const sn_track *track, track_place at, uint32_t width, float length, float *value) {
    uint32_t keys[4] = {at.key > 0 ? at.key - 1 : 0, at.key, at.key + 1,
                        at.key + 2 < track->key_count ? at.key + 2 : at.key + 1};
    float points[4][4] = {{0}};
    for (size_t k = 0; k < 4; k++) {
        for (uint32_t i = 0; i < width; i++) points[k][i] = track->values[(size_t)keys[k] * width + i];
        if (k > 0 && track->channel == SN_CHANNEL_ROTATION)
            quat_store(quat_toward(quat_load(points[k]), quat_load(points[k - 1])), points[k]);
    }
    float tangents[2][4] = {{0}};
    for (size_t k = 0; k < 2; k++) {
        float span = (float)(sn_track_key_time(track, keys[k + 2]) - sn_track_key_time(track, keys[k]));
        for (uint32_t i = 0; i < width; i++) tangents[k][i] = (points[k + 2][i] - points[k][i]) / span;
    }
    track_hermite(width, points[1], tangents[0], points[2], tangents[1], at.fraction, length, value);
}

static void track_curve(const sn_track *track, track_place at, uint32_t width, float *value) {
    float length = (float)(sn_track_key_time(track, at.key + 1) - sn_track_key_time(track, at.key));
    if (track->interpolation == SN_SMOOTH) {
        track_smooth(track, at, width, length, value);
        return;
    }
    const float *from = track->values + ((size_t)at.key * 3 + 1) * width;
    track_hermite(width, from, from + width, from + 3 * width, from + 2 * width, at.fraction, length, value);
}

/* `width` is a constant wherever speed counts. */
SN_INLINE void track_evaluate(const sn_track *track, track_place at, uint32_t width, float *value) {
    if (at.fraction == 0 || track->interpolation == SN_STEP) {
        size_t key = track->interpolation == SN_CUBIC ? (size_t)at.key * 3 + 1 : at.key;
        for (uint32_t i = 0; i < width; i++) value[i] = track->values[key * width + i];
    } else if (track->interpolation != SN_LINEAR) {
        track_curve(track, at, width, value);
    } else {
        const float *from = track->values + (size_t)at.key * width;
        if (width == 4) {
            quat_store(quat_slerp(track_unit(quat_load(from)), track_unit(quat_load(from + 4)), at.fraction), value);
            return;
        }
        for (uint32_t i = 0; i < width; i++) value[i] = from[i] + (from[width + i] - from[i]) * at.fraction;
    }
    if (width == 4) quat_store(track_unit(quat_load(value)), value);
}

void sn_track_sample(const sn_track *track, double seconds, float *value) {
    track_evaluate(track, track_locate(track, seconds), sn_channel_width(track->channel), value);
}

SN_INLINE void track_write(const sn_track *track, track_place at, sn_pose *pose) {
    float value[4] = {0};
    uint32_t target = (uint32_t)track->target;
    if (track->channel == SN_CHANNEL_ROTATION) {
        track_evaluate(track, at, 4, value);
        sn_pose_put_rotation(pose, target, quat_load(value));
    } else if (track->channel == SN_CHANNEL_MORPH) {
        track_evaluate(track, at, 1, sn_pose_weights(pose) + target);
    } else {
        track_evaluate(track, at, 3, value);
        if (track->channel == SN_CHANNEL_EULER) {
            sn_pose_put_rotation(pose, target, quat_from_euler(vec3_load(value), track->order));
            return;
        }
        float *lane = sn_pose_lane(pose, target, track->channel == SN_CHANNEL_SCALE ? SN_ROW_SCALE : SN_ROW_POSITION);
        for (size_t i = 0; i < 3; i++) lane[i * SN_LANES] = value[i];
    }
}

_Static_assert(SN_ARCS_AT_ONCE >= 64, "each bit may stand for an arc");
static uint64_t track_node_bit(const sn_track *track) { return (uint64_t)1 << (uint32_t)track->target % 64; }

void sn_tracks_sample(const sn_track *tracks, uint32_t count, double seconds, sn_pose *pose) {
    const sn_track *located = NULL;
    track_place at = {0, 0};
    sn_arcs arcs;
    arcs.count = 0;
    uint64_t gathered = 0; /* a bit for each waiting arc, so they never pass SN_ARCS_AT_ONCE */
    for (uint32_t i = 0; i < count; i++) {
        const sn_track *track = &tracks[i];
        if (track->key_count == 0) continue;
        /* Of two tracks of one rotation the later wins, so the earlier must not be left waiting. */
        if (gathered & track_node_bit(track) && sn_channel_bit(track->channel) == SN_ROTATIONS) {
            SN_WIDE_PICK(pose->simd, sn_arcs_kernel)(&arcs, pose);
            gathered = 0;
        }
        if (track->key_count == 1) {
            track_write(track, (track_place){0, 0}, pose);
            continue;
        }
        if (!located || track->times != located->times || track->key_count != located->key_count ||
            track->rate != located->rate) {
            at = track_locate(track, seconds);
            located = track;
        }
        if (track->channel != SN_CHANNEL_ROTATION || track->interpolation != SN_LINEAR || at.fraction == 0) {
            track_write(track, at, pose);
            continue;
        }
        gathered |= track_node_bit(track);
        arcs.keys[arcs.count] = track->values + (size_t)at.key * 4;
        arcs.fractions[arcs.count] = at.fraction;
        arcs.nodes[arcs.count++] = (uint32_t)track->target;
    }
    if (gathered) SN_WIDE_PICK(pose->simd, sn_arcs_kernel)(&arcs, pose);
}

static bool track_validate_times(const sn_track *track, sn_error *error) {
    if (!track->times) {
        if (track->rate >= 1e-6 && track->rate <= 1e9) return true;
        return SN_FAIL(error, SN_ERROR_INVALID, "it has neither key times nor a rate");
    }
    if (!sn_all_finite(track->times, track->key_count))
        return SN_FAIL(error, SN_ERROR_INVALID, "a key time is not finite");
    for (uint32_t key = 1; key < track->key_count; key++)
        if (track->times[key] < track->times[key - 1])
            return SN_FAIL(error, SN_ERROR_INVALID, "key %u is earlier than the key before it", (unsigned)key);
    return true;
}

bool sn_track_validate(const sn_track *track, const sn_skeleton *skeleton, sn_error *error) {
    if ((unsigned)track->channel > SN_CHANNEL_EULER || (unsigned)track->interpolation > SN_SMOOTH ||
        (unsigned)track->order > SN_EULER_ZYX)
        return SN_FAIL(error, SN_ERROR_INVALID, "its channel, interpolation or Euler order is unknown");
    bool morph = track->channel == SN_CHANNEL_MORPH;
    if ((uint32_t)track->target >= (morph ? skeleton->morph_count : skeleton->node_count))
        return SN_FAIL(error, SN_ERROR_INVALID, "%s %d does not exist", morph ? "morph" : "node", (int)track->target);
    if (track->key_count == 0) return true;

    const char *name = morph ? skeleton->morphs[track->target].name : skeleton->nodes[track->target].name;
    if (!track_validate_times(track, error)) return SN_FAIL_AT(error, "on '%s'", name);
    if (!track->values || !sn_all_finite(track->values, (size_t)track->key_count * sn_track_key_width(track)))
        return SN_FAIL(error, SN_ERROR_INVALID, "on '%s': a value is missing or not finite", name);
    return true;
}
