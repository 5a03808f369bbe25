#include "plugin.h"

#include "sinew/compress.h"

#include <stdlib.h>
#include <string.h>

static void *clip_build(void *rig, const contender_take *take, float precision, float shell, const char *options) {
    (void)options;
    size_t track_count = (size_t)take->joint_count * 3;
    size_t frame_floats = (size_t)take->joint_count * CONTENDER_TRANSFORM_FLOATS;
    sn_track *tracks = calloc(track_count, sizeof *tracks);
    float *values = calloc(take->frame_count, frame_floats * sizeof *values);
    sn_clip *clip = NULL;
    if (tracks && values) {
        const float *from = take->frames;
        float *to = values;
        for (size_t i = 0; i < track_count; i++) {
            sn_channel channel = (sn_channel)(i % 3);
            size_t width = sn_channel_width(channel);
            tracks[i] = (sn_track){.target = (int32_t)(i / 3),
                                   .channel = channel,
                                   .key_count = take->frame_count,
                                   .rate = take->rate,
                                   .values = to};
            for (size_t frame = 0; frame < take->frame_count; frame++, to += width)
                memcpy(to, from + frame * frame_floats, width * sizeof *to);
            from += width;
        }
        clip = sn_clip_compress(((plugin_rig *)rig)->skeleton,
                                &(sn_clip_desc){.tracks = tracks, .track_count = (uint32_t)track_count},
                                &(sn_compress_desc){.precision = precision, .shell = shell, .threads = 1}, NULL);
    }
    free(tracks);
    free(values);
    return clip;
}

static size_t clip_save(void *clip, void *bytes, size_t capacity) { return sn_clip_save(clip, bytes, capacity); }

static void *clip_clone(void *clip) {
    size_t size = sn_clip_save(clip, NULL, 0);
    void *bytes = malloc(size);
    sn_clip *copy = bytes ? sn_clip_load(sn_clip_skeleton(clip), bytes, sn_clip_save(clip, bytes, size), NULL) : NULL;
    free(bytes);
    return copy;
}

static void clip_free(void *clip) { sn_clip_destroy(clip); }
static size_t clip_bytes(void *clip) { return sn_clip_size(clip); }

/* Sampling keeps no state, so a clip is its own context. */
static void *context_create(void *rig, void *clip, size_t *bytes) {
    (void)rig;
    *bytes = 0;
    return clip;
}

static void context_free(void *context) { (void)context; }
static void sample(void *clip, float seconds, void *pose) { sn_clip_sample(clip, seconds, pose); }

void plugin_offer_clips(contender_api *api) {
    api->clip_build = clip_build;
    api->clip_clone = clip_clone;
    api->clip_free = clip_free;
    api->clip_bytes = clip_bytes;
    api->clip_save = clip_save;
    api->context_create = context_create;
    api->context_free = context_free;
    api->sample = sample;
}
