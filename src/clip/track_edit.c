#include "clip/track_edit.h"

#include "base/algebra.h"
#include "base/error.h"
#include "clip/halving.h"
#include "rig/rig.h"

#include <string.h>

enum { EDIT_SPARE_KEYS = 1 << 15, EDIT_KEYS_EACH = 256, EDIT_MOST_KEYS = 1 << 24, EDIT_MOST_HALVINGS = 20 };

size_t sn_track_slot(const sn_skeleton *skeleton, int32_t target, sn_channel channel) {
    if (channel == SN_CHANNEL_MORPH) return 3 * (size_t)skeleton->node_count + (size_t)target;
    return 3 * (size_t)target + (channel == SN_CHANNEL_EULER ? SN_CHANNEL_ROTATION : channel);
}

size_t sn_track_slot_count(const sn_skeleton *skeleton) {
    return 3 * (size_t)skeleton->node_count + skeleton->morph_count;
}

uint32_t sn_track_keys_until(const sn_track *track, double seconds) {
    uint32_t count = 0;
    for (uint32_t end = track->key_count; count < end;) {
        uint32_t middle = count + (end - count) / 2;
        if ((float)sn_track_key_time(track, middle) <= (float)seconds)
            count = middle + 1;
        else
            end = middle;
    }
    return count;
}

/* Writes out the tangents that SN_SMOOTH implies, since they would change with the neighbours. */
static bool edit_spell_tangents(sn_track *track, sn_arena *arena, sn_error *error) {
    size_t width = sn_channel_width(track->channel);
    float *keys = sn_arena_alloc(arena, track->key_count, 3 * width * sizeof *keys, error);
    if (!keys) return false;
    for (size_t key = 0; key < track->key_count; key++) {
        float *value = memcpy(keys + (3 * key + 1) * width, track->values + key * width, width * sizeof *keys);
        if (key && width == 4) quat_store(quat_toward(quat_load(value), quat_load(value - 12)), value);
    }
    for (uint32_t key = 0; key < track->key_count; key++) {
        size_t before = key ? key - 1 : key;
        size_t after = key + 1 < track->key_count ? key + 1 : key;
        float span = (float)(sn_track_key_time(track, (uint32_t)after) - sn_track_key_time(track, (uint32_t)before));
        float *tangents = keys + 3 * (size_t)key * width;
        for (size_t i = 0; span > 0 && i < width; i++)
            tangents[i] = tangents[2 * width + i] =
                (keys[(3 * after + 1) * width + i] - keys[(3 * before + 1) * width + i]) / span;
    }
    track->interpolation = SN_CUBIC;
    track->values = keys;
    return true;
}

/* A key that splits the curve at a time without changing it. `key` is zeroed. */
static void edit_split(const sn_track *track, double seconds, float *key) {
    size_t width = sn_channel_width(track->channel);
    uint32_t next = sn_track_keys_until(track, seconds);
    if (track->interpolation != SN_CUBIC || next == 0 || next == track->key_count) {
        sn_track_sample(track, seconds, track->interpolation == SN_CUBIC ? key + width : key);
        return;
    }
    double start = sn_track_key_time(track, next - 1);
    double length = sn_track_key_time(track, next) - start;
    double t = dclamp((seconds - start) / length, 0, 1);
    const float *from = track->values + (3 * (size_t)next - 2) * width;
    for (size_t i = 0; i < width; i++) {
        double rise = (double)from[3 * width + i] - from[i];
        double leaving = from[width + i] * length;
        double arriving = from[2 * width + i] * length;
        double square = 3 * rise - 2 * leaving - arriving;
        double cube = leaving + arriving - 2 * rise;
        key[width + i] = (float)(from[i] + t * (leaving + t * (square + t * cube)));
        key[i] = key[2 * width + i] = (float)((leaving + t * (2 * square + 3 * t * cube)) / length);
    }
}

/* Evenly spaced keys stay so, and are not copied, if the cuts fall on two of them. */
static bool edit_cut_on_keys(sn_track *track, double from, double to) {
    if (track->times) return false;
    double first = fmin(from * track->rate, track->key_count - 1);
    double last = fmin(to * track->rate, track->key_count - 1);
    if (fabs(first - round(first)) > 1e-4 || fabs(last - round(last)) > 1e-4) return false;
    track->values += (size_t)round(first) * sn_track_key_width(track);
    track->key_count = (uint32_t)(round(last) - round(first)) + 1;
    return true;
}

bool sn_track_cut(sn_track *track, double from, double to, sn_arena *arena, sn_error *error) {
    if (!track->key_count) return true;
    if (track->interpolation == SN_SMOOTH && !edit_spell_tangents(track, arena, error)) return false;
    if (edit_cut_on_keys(track, from, to)) return true;
    uint32_t first = sn_track_keys_until(track, from);
    uint32_t end = sn_track_keys_until(track, to);
    size_t width = sn_track_key_width(track);
    float *times = sn_arena_alloc(arena, end - first + 2, sizeof *times, error);
    float *values = sn_arena_alloc(arena, end - first + 2, width * sizeof *values, error);
    if (!times || !values) return false;

    uint32_t count = 0;
    if (first > 0 || end == 0) edit_split(track, from, values + width * count++);
    memcpy(values + width * count, track->values + width * first, (end - first) * width * sizeof *values);
    for (uint32_t key = first; key < end; key++)
        times[count++] = (float)dclamp(sn_track_key_time(track, key) - from, 0, to - from);
    if (end > 0 && end < track->key_count && to > from && (float)sn_track_key_time(track, end - 1) < (float)to) {
        times[count] = (float)(to - from);
        edit_split(track, to, values + width * count++);
    }
    track->key_count = count;
    track->times = times;
    track->values = values;
    track->rate = 0;
    return true;
}

/* Quaternion keys that follow a curve of Euler angles. With no arrays, it only counts. */
typedef struct edit_turns {
    const sn_track *angles;
    float tolerance; /* radians */
    float *times, *values;
    uint32_t count, most;
    sn_quat last;
    /* The key of angles that ends the stretch. Sampling would miss it if the next key has the same time. */
    float end_time;
    sn_quat end;
} edit_turns;

static sn_quat edit_turn_at(const edit_turns *turns, double seconds) {
    if (seconds == turns->end_time) return turns->end;
    float value[3];
    sn_track_sample(turns->angles, seconds, value);
    return quat_from_euler(vec3_load(value), turns->angles->order);
}

static void edit_add_turn(void *user, double time) {
    edit_turns *turns = user;
    sn_quat rotation = edit_turn_at(turns, time);
    turns->last = turns->count ? quat_toward(rotation, turns->last) : rotation;
    if (turns->times) {
        turns->times[turns->count] = (float)time;
        quat_store(turns->last, turns->values + 4 * (size_t)turns->count);
    }
    turns->count++;
}

static bool edit_turn_strays(void *user, double from, double to) {
    const edit_turns *turns = user;
    sn_quat end = edit_turn_at(turns, to);
    for (size_t i = 0; i < SN_HALVING_PROBES && turns->count <= turns->most; i++) {
        sn_quat wanted = edit_turn_at(turns, from + (to - from) * sn_halving_probes[i]);
        if (quat_angle(wanted, quat_slerp(turns->last, end, sn_halving_probes[i])) > turns->tolerance) return true;
    }
    return false;
}

static void edit_follow_angles(edit_turns *turns) {
    const sn_track *angles = turns->angles;
    size_t width = sn_track_key_width(angles);
    sn_halving halving = {.strays = edit_turn_strays,
                          .add_key = edit_add_turn,
                          .user = turns,
                          .most_halvings = angles->interpolation == SN_STEP ? 0 : EDIT_MOST_HALVINGS};
    turns->count = 0;
    for (uint32_t key = 0; key < angles->key_count; key++) {
        turns->end = quat_from_euler(vec3_load(angles->values + key * width + (width - 3) / 2), angles->order);
        turns->end_time = (float)sn_track_key_time(angles, key);
        sn_halve(&halving, (float)sn_track_key_time(angles, key ? key - 1 : 0), turns->end_time);
    }
}

bool sn_track_to_quaternions(sn_track *track, sn_arena *arena, sn_error *error) {
    float largest = 0;
    for (size_t i = 0; i < (size_t)track->key_count * sn_track_key_width(track); i++)
        largest = fmaxf(largest, fabsf(track->values[i]));
    /* Large angles are themselves no finer than this. */
    edit_turns turns = {.angles = track, .tolerance = 1e-5F + 5e-7F * largest};
    /* In proportion to the track, or a few bytes of wild angles would cost seconds and megabytes. */
    turns.most = (uint32_t)fmin(EDIT_MOST_KEYS, EDIT_SPARE_KEYS + (double)EDIT_KEYS_EACH * track->key_count);
    edit_follow_angles(&turns);
    if (turns.count > turns.most)
        return SN_FAIL(error, SN_ERROR_LIMIT, "a track of angles would take over %u quaternions", (unsigned)turns.most);
    turns.times = sn_arena_alloc(arena, turns.count, sizeof(float), error);
    turns.values = sn_arena_alloc(arena, turns.count, sizeof(sn_quat), error);
    if (!turns.times || !turns.values) return false;
    edit_follow_angles(&turns);
    *track = (sn_track){.target = track->target,
                        .channel = SN_CHANNEL_ROTATION,
                        .interpolation = track->interpolation == SN_STEP ? SN_STEP : SN_LINEAR,
                        .key_count = turns.count,
                        .times = turns.times,
                        .values = turns.values};
    return true;
}

/* Every difference is linear in the value, so a tangent goes the same way but for the constant. */
static void edit_subtract_value(const sn_track *track, const sn_pose *base, bool is_tangent, float *value) {
    if (track->channel == SN_CHANNEL_ROTATION) {
        quat_store(quat_mul(quat_conjugate(sn_pose_rotation(base, track->target)), quat_load(value)), value);
    } else if (track->channel == SN_CHANNEL_SCALE) {
        float scale[3];
        vec3_store(sn_pose_scale(base, track->target), scale);
        for (size_t i = 0; i < 3; i++) value[i] = fabsf(scale[i]) < 1e-20F ? (float)!is_tangent : value[i] / scale[i];
    } else if (track->channel == SN_CHANNEL_POSITION && !is_tangent) {
        vec3_store(vec3_sub(vec3_load(value), sn_pose_position(base, track->target)), value);
    } else if (!is_tangent) {
        *value -= sn_pose_morph(base, track->target);
    }
}

bool sn_track_subtract(sn_track *track, const sn_pose *base, sn_arena *arena, sn_error *error) {
    if (track->channel == SN_CHANNEL_EULER) {
        if (quat_angle(sn_pose_rotation(base, track->target), quat_identity()) == 0) return true;
        if (!sn_track_to_quaternions(track, arena, error)) return false;
    }
    size_t width = sn_channel_width(track->channel);
    bool cubic = track->interpolation == SN_CUBIC;
    size_t count = (size_t)track->key_count * (cubic ? 3 : 1);
    float *values = sn_arena_copy(arena, track->values, count, width * sizeof *values, error);
    if (!values) return false;
    for (size_t i = 0; i < count; i++) edit_subtract_value(track, base, cubic && i % 3 != 1, values + i * width);
    track->values = values;
    return true;
}
