#include "clip/clip.h"

#include "base/algebra.h"
#include "base/error.h"
#include "base/lookup.h"
#include "rig/rig.h"

#include <stdlib.h>
#include <string.h>

/* How many tracks back to look for the same key times. */
enum { CLIP_SHARING_REACH = 8 };

/* A kind's data follows the names, and may be a struct. */
enum { CLIP_DATA_ALIGNMENT = 16 };

double sn_clip_desc_duration(const sn_clip_desc *desc) {
    if (desc->duration != 0) return desc->duration;
    double duration = 0;
    for (uint32_t i = 0; i < desc->track_count; i++)
        if (desc->tracks[i].key_count)
            duration = fmax(duration, sn_track_key_time(&desc->tracks[i], desc->tracks[i].key_count - 1));
    return duration;
}

static bool clip_validate_contents(const sn_clip *clip, sn_error *error) {
    for (uint32_t i = 0; i < clip->track_count; i++)
        if (!sn_track_validate(&clip->tracks[i], clip->skeleton, error))
            return SN_FAIL_AT(error, "track %u", (unsigned)i);
    if (!(clip->duration >= 0) || !isfinite(clip->duration) || (unsigned)clip->loop > SN_LOOP_PING_PONG)
        return SN_FAIL(error, SN_ERROR_INVALID, "its duration or loop mode is not valid");
    for (uint32_t i = 0; i < clip->event_count; i++) {
        const sn_event *event = &clip->events[i];
        if (!(event->time >= (i ? event[-1].time : 0) && event->time <= clip->duration))
            return SN_FAIL(error, SN_ERROR_INVALID, "event '%s' at %g s is out of order or outside the clip's %g s",
                           event->name, event->time, clip->duration);
    }
    return true;
}

bool sn_clip_validate(const sn_clip *clip, sn_error *error) {
    return clip_validate_contents(clip, error) || SN_FAIL_AT(error, "clip '%s'", clip->name);
}

uint32_t sn_tracks_same_times(const sn_track *tracks, uint32_t index) {
    const sn_track *track = &tracks[index];
    for (uint32_t back = 1; track->times && back <= index && back <= CLIP_SHARING_REACH; back++) {
        const sn_track *other = track - back;
        if (other->times && other->key_count == track->key_count &&
            (other->times == track->times ||
             memcmp((const void *)other->times, (const void *)track->times, track->key_count * sizeof(float)) == 0))
            return back;
    }
    return 0;
}

static size_t clip_text_size(const char *text) { return (text ? strlen(text) : 0) + 1; }

/* The bytes of the clip, its tracks, keys, events and names, laid end to end. */
static size_t clip_block_size(const sn_clip *clip) {
    size_t size = sizeof(sn_clip) + clip_text_size(clip->name);
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const sn_track *track = &clip->tracks[i];
        size_t floats = sn_track_key_width(track) + (track->times && !sn_tracks_same_times(clip->tracks, i));
        size += sizeof(sn_track) + floats * track->key_count * sizeof(float);
    }
    for (uint32_t i = 0; i < clip->event_count; i++) size += sizeof(sn_event) + clip_text_size(clip->events[i].name);
    return size;
}

static void *clip_append(uint8_t **cursor, const void *bytes, size_t size) {
    uint8_t *start = *cursor;
    if (bytes && size) memcpy(start, bytes, size);
    *cursor += size;
    return start;
}

/* Names lie in the order that their events were given, which settles ties. */
static int clip_compare_events(const void *a, const void *b) {
    const sn_event *first = a;
    const sn_event *second = b;
    if (first->time != second->time) return first->time < second->time ? -1 : 1;
    return (first->name > second->name) - (first->name < second->name);
}

/* Copies what the clip points to into the zeroed bytes that follow it. */
static void clip_take_contents(sn_clip *clip) {
    uint8_t *cursor = (uint8_t *)(clip + 1);
    const sn_track *given = clip->tracks;
    sn_track *tracks = clip_append(&cursor, given, clip->track_count * sizeof(sn_track));
    sn_event *events = clip_append(&cursor, clip->events, clip->event_count * sizeof(sn_event));
    for (uint32_t i = 0; i < clip->track_count; i++) {
        sn_track *track = &tracks[i];
        size_t key_bytes = track->key_count * sizeof(float);
        uint32_t back = sn_tracks_same_times(given, i);
        if (track->times) track->times = back ? tracks[i - back].times : clip_append(&cursor, track->times, key_bytes);
        track->values = clip_append(&cursor, track->values, key_bytes * sn_track_key_width(track));
    }
    for (uint32_t i = 0; i < clip->event_count; i++) {
        events[i].name = clip_append(&cursor, events[i].name, clip_text_size(events[i].name));
        /* Key times are floats, so an event that was typed for the clip's end may miss it by a rounding. */
        if (fabs(events[i].time - clip->duration) <= 1e-6 * clip->duration) events[i].time = clip->duration;
    }
    qsort(events, clip->event_count, sizeof(sn_event), clip_compare_events);
    clip->name = clip_append(&cursor, clip->name, clip_text_size(clip->name));
    clip->tracks = tracks;
    clip->events = events;
}

sn_clip *sn_clip_create_with_data(const sn_skeleton *skeleton, const sn_clip_desc *desc, size_t size, void **data,
                                  sn_error *error) {
    const sn_clip_desc empty = {0};
    if (!desc) desc = &empty;
    sn_clip given = {.skeleton = skeleton,
                     .duration = sn_clip_desc_duration(desc),
                     .tracks = desc->tracks,
                     .events = desc->events,
                     .name = desc->name ? desc->name : "",
                     .track_count = desc->track_count,
                     .loop = desc->loop,
                     .additive = desc->additive};
    if (!sn_clip_validate(&given, error)) return NULL;
    given.event_count = desc->event_count;
    size_t data_at = sn_align_up(clip_block_size(&given), CLIP_DATA_ALIGNMENT);
    sn_clip *clip = sn_alloc(sn_skeleton_allocator(skeleton), 1, data_at + size, error);
    if (!clip) return NULL;
    *data = (uint8_t *)clip + data_at;
    *clip = given;
    clip_take_contents(clip);

    sn_clip events_only = *clip;
    events_only.track_count = 0;
    if (sn_clip_validate(&events_only, error)) return clip;
    sn_free(clip);
    return NULL;
}

sn_clip *sn_clip_create(const sn_skeleton *skeleton, const sn_clip_desc *desc, sn_error *error) {
    void *data;
    return sn_clip_create_with_data(skeleton, desc, 0, &data, error);
}

void sn_clip_destroy(sn_clip *clip) {
    if (clip && clip->kind && clip->kind->release) clip->kind->release(clip);
    sn_free(clip);
}

void sn_clip_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    if (pose->skeleton != clip->skeleton) return;
    seconds = dclamp(seconds, 0, clip->duration);
    if (clip->kind && clip->kind->sample) clip->kind->sample(clip, seconds, pose);
    if (clip->track_count) sn_tracks_sample(clip->tracks, clip->track_count, seconds, pose);
}

void sn_clip_sample_whole(const sn_clip *clip, double seconds, sn_pose *pose) {
    if (pose->skeleton != clip->skeleton) return;
    seconds = dclamp(seconds, 0, clip->duration);
    if (!clip->kind || !clip->kind->sample_whole || !clip->kind->sample_whole(clip, seconds, pose)) {
        (clip->additive ? sn_pose_clear : sn_pose_reset)(pose);
        sn_clip_sample(clip, seconds, pose);
    } else if (clip->track_count) {
        sn_tracks_sample(clip->tracks, clip->track_count, seconds, pose);
    }
}

const char *sn_clip_name(const sn_clip *clip) { return clip->name; }
double sn_clip_duration(const sn_clip *clip) { return clip->duration; }
sn_loop sn_clip_loop(const sn_clip *clip) { return clip->loop; }
bool sn_clip_is_additive(const sn_clip *clip) { return clip->additive; }
const sn_skeleton *sn_clip_skeleton(const sn_clip *clip) { return clip->skeleton; }

const sn_track *sn_clip_tracks(const sn_clip *clip, uint32_t *count) {
    *count = clip->track_count;
    return clip->tracks;
}

void sn_clip_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs) {
    for (uint32_t i = 0; i < clip->skeleton->node_count; i++) node_channels[i] = 0;
    for (uint32_t i = 0; i < clip->skeleton->morph_count; i++) morphs[i] = false;
    if (clip->kind && clip->kind->coverage) clip->kind->coverage(clip, node_channels, morphs);
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const sn_track *track = &clip->tracks[i];
        if (track->key_count == 0) continue;
        if (track->channel == SN_CHANNEL_MORPH)
            morphs[track->target] = true;
        else
            node_channels[track->target] |= (uint8_t)sn_channel_bit(track->channel);
    }
}

size_t sn_clip_size(const sn_clip *clip) {
    return clip_block_size(clip) + (clip->kind && clip->kind->size ? clip->kind->size(clip) : 0);
}

sn_accuracy sn_clip_accuracy(const sn_clip *clip) {
    return clip->kind && clip->kind->accuracy ? clip->kind->accuracy(clip) : (sn_accuracy){.node = SN_NONE};
}

int32_t sn_clip_index(const void *clips, uint32_t count, const char *(*name_at)(const void *clips, uint32_t index),
                      const char *name, sn_error *error) {
    if (!name) name = "";
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(name_at(clips, i), name) == 0) return (int32_t)i;

    unsigned long index;
    if (sn_label_index(name, &index)) {
        if (index < count) return (int32_t)index;
        sn_error_set(error, SN_ERROR_NAME, "no clip %s: there are %u, counted from #0", name, (unsigned)count);
        return SN_NONE;
    }
    int32_t namesake = SN_NONE;
    for (uint32_t i = 0; i < count; i++) {
        const char *take = strrchr(name_at(clips, i), '|');
        if (!take || strcmp(take + 1, name) != 0) continue;
        if (namesake != SN_NONE) {
            sn_error_set(error, SN_ERROR_NAME, "the name '%s' could mean '%s' or '%s'", name,
                         name_at(clips, (uint32_t)namesake), name_at(clips, i));
            return SN_NONE;
        }
        namesake = (int32_t)i;
    }
    if (namesake != SN_NONE) return namesake;
    sn_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; error && i < count; i++) sn_nearest_offer(&nearest, name_at(clips, i));
    sn_nearest_fail(&nearest, "clip", error);
    return SN_NONE;
}

static const char *clip_name_at(const void *clips, uint32_t index) {
    return ((const sn_clip *const *)clips)[index]->name;
}

const sn_clip *sn_clips_find(const sn_clip *const *clips, uint32_t count, const char *name, sn_error *error) {
    int32_t index = sn_clip_index((const void *)clips, count, clip_name_at, name, error);
    return index == SN_NONE ? NULL : clips[index];
}
