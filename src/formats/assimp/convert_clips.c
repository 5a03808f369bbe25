#include "formats/assimp/convert.h"

#include <string.h>

enum { USUAL_TICKS_PER_SECOND = 25 }; /* assimp's own, for formats that name no rate */

typedef struct clip_converter {
    assimp_converter *c;
    double first_tick, ticks_per_second;
    sn_track *tracks;
    uint32_t track_count;
} clip_converter;

/* Each kind of key starts with its time. */
typedef struct key_list {
    const void *keys;
    unsigned count;
    size_t size;
} key_list;

#define KEY_LIST(keys, count) ((key_list){keys, count, sizeof *(keys)})

static double tick_of(key_list list, size_t key) {
    double tick;
    memcpy(&tick, (const uint8_t *)list.keys + key * list.size, sizeof tick);
    return tick;
}

/* Gives the track's values, to be filled in. */
static float *add_track(clip_converter *clip, int32_t target, sn_channel channel, key_list list) {
    assimp_converter *c = clip->c;
    float *times = sn_scene_alloc(c->scene, list.count, sizeof *times, c->error);
    float *values = sn_scene_alloc(c->scene, list.count, sn_channel_width(channel) * sizeof *values, c->error);
    if (!times || !values) return NULL;
    if (!list.count) return values;
    clip->tracks = sn_scene_grow(c->scene, clip->tracks, clip->track_count, sizeof *clip->tracks, c->error);
    if (!clip->tracks) return NULL;
    for (size_t i = 0; i < list.count; i++)
        times[i] =
            fmaxf((float)((tick_of(list, i) - clip->first_tick) / clip->ticks_per_second), i ? times[i - 1] : -FLT_MAX);
    clip->tracks[clip->track_count++] =
        (sn_track){.target = target, .channel = channel, .key_count = list.count, .times = times, .values = values};
    return values;
}

static bool add_vector_track(clip_converter *clip, int32_t node, sn_channel channel, const struct aiVectorKey *keys,
                             unsigned count) {
    float *values = add_track(clip, node, channel, KEY_LIST(keys, count));
    for (size_t i = 0; values && i < count; i++) vec3_store(assimp_vec3(keys[i].mValue), values + 3 * i);
    return values != NULL;
}

static bool add_node_tracks(clip_converter *clip, const struct aiNodeAnim *from) {
    int32_t node = assimp_find_node(clip->c, &from->mNodeName);
    if (node == SN_NONE) {
        sn_scene_warn(clip->c->scene, "the animation of '%.200s' is left out: there is no such node",
                      from->mNodeName.data);
        return true;
    }
    float *values = add_track(clip, node, SN_CHANNEL_ROTATION, KEY_LIST(from->mRotationKeys, from->mNumRotationKeys));
    for (size_t i = 0; values && i < from->mNumRotationKeys; i++) {
        struct aiQuaternion q = from->mRotationKeys[i].mValue;
        quat_store(quat_normalize((sn_quat){q.x, q.y, q.z, q.w}), values + 4 * i);
    }
    return values && add_vector_track(clip, node, SN_CHANNEL_POSITION, from->mPositionKeys, from->mNumPositionKeys) &&
           add_vector_track(clip, node, SN_CHANNEL_SCALE, from->mScalingKeys, from->mNumScalingKeys);
}

static const double *weight_in(const struct aiMeshMorphKey *key, unsigned target) {
    for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
        if (key->mValues[i] == target) return &key->mWeights[i];
    return NULL;
}

static bool add_morph_track(clip_converter *clip, const struct aiMeshMorphAnim *from, unsigned target, int32_t morph) {
    float *values = NULL;
    for (unsigned key = 0; key < from->mNumKeys; key++) {
        const double *weight = weight_in(&from->mKeys[key], target);
        if (!weight) continue;
        if (!values) values = add_track(clip, morph, SN_CHANNEL_MORPH, KEY_LIST(from->mKeys, from->mNumKeys));
        if (!values) return false;
        values[key] = (float)*weight;
    }
    return true;
}

static bool add_morph_tracks(clip_converter *clip, const struct aiMeshMorphAnim *from) {
    const sn_model *model = &clip->c->scene->model;
    int32_t node = assimp_find_node(clip->c, &from->mName);
    unsigned target = 0;
    for (uint32_t morph = 0; morph < model->morph_count; morph++)
        if (model->morphs[morph].node == node && !add_morph_track(clip, from, target++, (int32_t)morph)) return false;
    return true;
}

typedef struct tick_range {
    double first, last;
} tick_range;

/* A lone key is often one that assimp made up at tick 0, for a channel that the file leaves still. */
static void widen(tick_range *range, key_list list) {
    if (list.count > 1)
        *range = (tick_range){fmin(range->first, tick_of(list, 0)), fmax(range->last, tick_of(list, list.count - 1))};
}

static tick_range range_of(const struct aiAnimation *from) {
    tick_range range = {INFINITY, -INFINITY};
    for (unsigned i = 0; i < from->mNumChannels; i++) {
        const struct aiNodeAnim *node = from->mChannels[i];
        widen(&range, KEY_LIST(node->mPositionKeys, node->mNumPositionKeys));
        widen(&range, KEY_LIST(node->mRotationKeys, node->mNumRotationKeys));
        widen(&range, KEY_LIST(node->mScalingKeys, node->mNumScalingKeys));
    }
    for (unsigned i = 0; i < from->mNumMorphMeshChannels; i++)
        widen(&range, KEY_LIST(from->mMorphMeshChannels[i]->mKeys, from->mMorphMeshChannels[i]->mNumKeys));
    return range;
}

/* Drops the keys that play no part from 0 to `duration`, and moves the first up to 0. */
static void trim(sn_track *track, double duration) {
    uint32_t width = sn_channel_width(track->channel);
    while (duration > 0 && track->key_count > 1 && track->times[track->key_count - 2] >= duration) track->key_count--;
    for (; track->key_count > 1 && track->times[1] <= 0; track->key_count--) {
        track->times++;
        track->values += width;
    }
    if (track->times[0] >= 0) return;
    float value[4];
    sn_track_sample(track, 0, value);
    memcpy((float *)track->values, value, width * sizeof *value);
    *(float *)track->times = 0;
}

bool sn_assimp_add_clip(assimp_converter *c, const struct aiAnimation *from, double start, double end) {
    const double slack = 1e-3; /* seconds */
    double rate = from->mTicksPerSecond > 0 ? from->mTicksPerSecond : USUAL_TICKS_PER_SECOND;
    tick_range keys = range_of(from);
    bool is_part = end > start && start > keys.first / rate - slack && end < keys.last / rate + slack;
    clip_converter clip = {c, is_part ? start * rate : keys.first, rate, NULL, 0};
    for (unsigned i = 0; i < from->mNumChannels; i++)
        if (!add_node_tracks(&clip, from->mChannels[i])) return false;
    for (unsigned i = 0; i < from->mNumMorphMeshChannels; i++)
        if (!add_morph_tracks(&clip, from->mMorphMeshChannels[i])) return false;
    sn_clip_desc *desc = sn_scene_add_clip(c->scene, c->error);
    if (!desc) return false;
    desc->duration = is_part ? end - start : 0;
    for (uint32_t i = 0; i < clip.track_count; i++) trim(&clip.tracks[i], desc->duration);
    desc->tracks = clip.tracks;
    desc->track_count = clip.track_count;
    desc->name = sn_arena_string(sn_scene_arena(c->scene), from->mName.data, c->error);
    return desc->name != NULL;
}
