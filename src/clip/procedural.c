#include "sinew/procedural.h"

#include "base/error.h"
#include "clip/track_edit.h"
#include "rig/rig.h"

#include <math.h>
#include <string.h>

/* Each track's times and values, and each event's name, is a block of its own. */
typedef struct editable_clip {
    sn_clip clip;
    double stated_duration;
    sn_track *tracks;
    sn_event *events;
    uint32_t *slots; /* by sn_track_slot: the track's index plus 1, or 0 */
} editable_clip;

static const sn_allocator *editable_allocator(const editable_clip *self) {
    return sn_skeleton_allocator(self->clip.skeleton);
}

static void editable_free_keys(const sn_track *track) {
    sn_free(track->times);
    sn_free(track->values);
}

static void editable_release(sn_clip *clip) {
    editable_clip *self = (editable_clip *)clip;
    for (uint32_t i = 0; i < clip->track_count; i++) editable_free_keys(&self->tracks[i]);
    for (uint32_t i = 0; i < clip->event_count; i++) sn_free(self->events[i].name);
    sn_free(self->tracks);
    sn_free(self->events);
    sn_free(self->slots);
    sn_free(clip->name);
}

static size_t editable_size(const sn_clip *clip) { return sn_track_slot_count(clip->skeleton) * sizeof(uint32_t); }

static const sn_clip_kind editable_kind = {.size = editable_size, .release = editable_release};

static editable_clip *editable_from(sn_clip *clip, sn_error *error) {
    if (clip && clip->kind == &editable_kind) return (editable_clip *)clip;
    sn_error_set(error, SN_ERROR_INVALID, "only a clip from sn_clip_create_editable can be edited");
    return NULL;
}

static char *editable_text(const editable_clip *self, const char *text, sn_error *error) {
    size_t length = text ? strlen(text) : 0;
    char *copy = sn_alloc(editable_allocator(self), length + 1, 1, error);
    if (copy && length) memcpy(copy, text, length + 1);
    return copy;
}

static bool editable_has_target(const sn_skeleton *skeleton, int32_t target, sn_channel channel) {
    return (unsigned)channel <= SN_CHANNEL_EULER &&
           (uint32_t)target < (channel == SN_CHANNEL_MORPH ? skeleton->morph_count : skeleton->node_count);
}

static sn_track *editable_find(const editable_clip *self, int32_t target, sn_channel channel) {
    if (!self || !editable_has_target(self->clip.skeleton, target, channel)) return NULL;
    uint32_t slot = self->slots[sn_track_slot(self->clip.skeleton, target, channel)];
    return slot ? &self->tracks[slot - 1] : NULL;
}

static uint32_t *editable_slot(editable_clip *self, const sn_track *track) {
    return &self->slots[sn_track_slot(self->clip.skeleton, track->target, track->channel)];
}

static double editable_track_end(const sn_track *track) {
    return track && track->key_count ? track->times[track->key_count - 1] : 0;
}

static void editable_measure(editable_clip *self) {
    sn_clip *clip = &self->clip;
    clip->duration = self->stated_duration;
    if (self->stated_duration > 0) return;
    if (clip->event_count) clip->duration = self->events[clip->event_count - 1].time;
    for (uint32_t i = 0; i < clip->track_count; i++)
        clip->duration = fmax(clip->duration, editable_track_end(&self->tracks[i]));
}

/* Keeps the duration right after an edit of a track that ended at `old_end`. */
static void editable_settle(editable_clip *self, const sn_track *track, double old_end) {
    double end = editable_track_end(track);
    if (self->stated_duration == 0 && end >= self->clip.duration)
        self->clip.duration = end;
    else if (old_end >= self->clip.duration)
        editable_measure(self);
}

bool sn_clip_set_track(sn_clip *clip, const sn_track *track, sn_error *error) {
    editable_clip *self = editable_from(clip, error);
    if (!self) return false;
    if (!track) return SN_FAIL(error, SN_ERROR_INVALID, "the track is NULL");
    if (!sn_track_validate(track, clip->skeleton, error)) return false;
    sn_track copy = *track; /* `track` may be one of those that are about to move */
    size_t key_size = sn_track_key_width(&copy) * sizeof(float);
    sn_track *tracks = sn_reserve(editable_allocator(self), self->tracks, clip->track_count + 1, sizeof copy, error);
    if (!tracks) return false;
    clip->tracks = self->tracks = tracks;
    float *times = sn_alloc_raw(editable_allocator(self), copy.key_count, sizeof *times, error);
    float *values = times ? sn_alloc_raw(editable_allocator(self), copy.key_count, key_size, error) : NULL;
    if (!values) {
        sn_free(times);
        return false;
    }
    for (uint32_t i = 0; i < copy.key_count; i++) times[i] = (float)sn_track_key_time(&copy, i);
    if (copy.key_count) memcpy(values, copy.values, copy.key_count * key_size);
    copy.times = times;
    copy.values = values;
    copy.rate = 0;

    sn_track *place = editable_find(self, copy.target, copy.channel);
    double old_end = editable_track_end(place);
    if (place) {
        editable_free_keys(place);
    } else {
        place = &tracks[clip->track_count++];
        *editable_slot(self, &copy) = clip->track_count;
    }
    *place = copy;
    editable_settle(self, place, old_end);
    return true;
}

static bool editable_open_key(editable_clip *self, sn_track *track, uint32_t key, sn_error *error) {
    size_t width = sn_track_key_width(track);
    size_t count = track->key_count;
    float *times = sn_reserve(editable_allocator(self), (void *)track->times, count + 1, sizeof *times, error);
    if (!times) return false;
    track->times = times;
    float *values =
        sn_reserve(editable_allocator(self), (void *)track->values, count + 1, width * sizeof *values, error);
    if (!values) return false;
    track->values = values;
    memmove(times + key + 1, times + key, (count - key) * sizeof *times);
    memmove(values + (key + 1) * width, values + key * width, (count - key) * width * sizeof *values);
    track->key_count++;
    return true;
}

bool sn_clip_set_key(sn_clip *clip, int32_t target, sn_channel channel, double seconds, const float *value,
                     sn_error *error) {
    editable_clip *self = editable_from(clip, error);
    if (!self) return false;
    sn_track *track = editable_find(self, target, channel);
    if (track && track->channel != channel)
        return SN_FAIL(error, SN_ERROR_INVALID, "node '%.200s' has a track of %s; its keys cannot be mixed",
                       clip->skeleton->nodes[target].name,
                       channel == SN_CHANNEL_EULER ? "quaternions" : "Euler angles");
    float time = (float)seconds;
    sn_track single = track ? *track : (sn_track){.target = target, .channel = channel};
    single.key_count = 1;
    single.times = &time;
    single.values = value;
    if (!track) return sn_clip_set_track(clip, &single, error);
    if (!sn_track_validate(&single, clip->skeleton, error)) return false;

    float copy[12]; /* `value` may be one of the keys that are about to move */
    size_t width = sn_track_key_width(track);
    memcpy(copy, value, width * sizeof *copy);
    double old_end = editable_track_end(track);
    uint32_t key = sn_track_keys_until(track, time);
    if (key && track->times[key - 1] == time)
        key--;
    else if (!editable_open_key(self, track, key, error))
        return false;
    ((float *)track->times)[key] = time;
    memcpy((float *)track->values + key * width, copy, width * sizeof *copy);
    editable_settle(self, track, old_end);
    return true;
}

bool sn_clip_remove_key(sn_clip *clip, int32_t target, sn_channel channel, uint32_t key) {
    editable_clip *self = editable_from(clip, NULL);
    sn_track *track = editable_find(self, target, channel);
    if (!track || key >= track->key_count) return false;
    double old_end = editable_track_end(track);
    size_t width = sn_track_key_width(track);
    size_t later = --track->key_count - key;
    memmove((float *)track->times + key, track->times + key + 1, later * sizeof(float));
    memmove((float *)track->values + key * width, track->values + (key + 1) * width, later * width * sizeof(float));
    editable_settle(self, track, old_end);
    return true;
}

bool sn_clip_remove_track(sn_clip *clip, int32_t target, sn_channel channel) {
    editable_clip *self = editable_from(clip, NULL);
    sn_track *track = editable_find(self, target, channel);
    if (!track) return false;
    double old_end = editable_track_end(track);
    editable_free_keys(track);
    *editable_slot(self, track) = 0;
    sn_track *last = &self->tracks[--clip->track_count];
    if (track != last) {
        *track = *last;
        *editable_slot(self, track) = (uint32_t)(track - self->tracks) + 1;
    }
    editable_settle(self, NULL, old_end);
    return true;
}

bool sn_clip_add_event(sn_clip *clip, double seconds, const char *name, sn_error *error) {
    editable_clip *self = editable_from(clip, error);
    if (!self) return false;
    if (!(seconds >= 0) || isinf(seconds) || (self->stated_duration > 0 && seconds > self->stated_duration))
        return SN_FAIL(error, SN_ERROR_INVALID, "an event at %g s is outside the clip", seconds);
    sn_event *events = sn_reserve(editable_allocator(self), self->events, clip->event_count + 1, sizeof *events, error);
    if (!events) return false;
    clip->events = self->events = events;
    sn_event event = {seconds, editable_text(self, name, error)};
    if (!event.name) return false;
    uint32_t at = clip->event_count++;
    for (; at > 0 && events[at - 1].time > seconds; at--) events[at] = events[at - 1];
    events[at] = event;
    clip->duration = fmax(clip->duration, seconds);
    return true;
}

bool sn_clip_remove_event(sn_clip *clip, uint32_t event) {
    editable_clip *self = editable_from(clip, NULL);
    if (!self || event >= clip->event_count) return false;
    sn_free(self->events[event].name);
    memmove(self->events + event, self->events + event + 1, (--clip->event_count - event) * sizeof(sn_event));
    editable_measure(self);
    return true;
}

bool sn_clip_set_duration(sn_clip *clip, double seconds, sn_error *error) {
    editable_clip *self = editable_from(clip, error);
    if (!self) return false;
    if (!(seconds >= 0) || isinf(seconds)) return SN_FAIL(error, SN_ERROR_INVALID, "a clip cannot last %g s", seconds);
    const sn_event *last = clip->event_count ? &self->events[clip->event_count - 1] : NULL;
    if (seconds > 0 && last && last->time > seconds)
        return SN_FAIL(error, SN_ERROR_INVALID, "event '%.200s' at %g s would be past the end", last->name, last->time);
    self->stated_duration = seconds;
    editable_measure(self);
    return true;
}

bool sn_clip_set_loop(sn_clip *clip, sn_loop loop, sn_error *error) {
    if (!editable_from(clip, error)) return false;
    if ((unsigned)loop > SN_LOOP_PING_PONG) return SN_FAIL(error, SN_ERROR_INVALID, "there is no such loop mode");
    clip->loop = loop;
    return true;
}

static bool editable_fill(editable_clip *self, const sn_clip_desc *desc, sn_error *error) {
    sn_clip *clip = &self->clip;
    if ((desc->track_count && !desc->tracks) || (desc->event_count && !desc->events))
        return SN_FAIL(error, SN_ERROR_INVALID, "the clip's tracks or events are NULL");
    clip->additive = desc->additive;
    clip->name = editable_text(self, desc->name, error);
    self->slots = sn_alloc(editable_allocator(self), sn_track_slot_count(clip->skeleton), sizeof *self->slots, error);
    if (!clip->name || !self->slots || !sn_clip_set_duration(clip, desc->duration, error) ||
        !sn_clip_set_loop(clip, desc->loop, error))
        return false;
    for (uint32_t i = 0; i < desc->track_count; i++)
        if (!sn_clip_set_track(clip, &desc->tracks[i], error)) return SN_FAIL_AT(error, "track %u", (unsigned)i);
    for (uint32_t i = 0; i < desc->event_count; i++)
        if (!sn_clip_add_event(clip, desc->events[i].time, desc->events[i].name, error)) return false;
    return true;
}

sn_clip *sn_clip_create_editable(const sn_skeleton *skeleton, const sn_clip_desc *desc, sn_error *error) {
    static const sn_clip_desc empty = {0};
    if (!skeleton) {
        sn_error_set(error, SN_ERROR_INVALID, "a clip needs a skeleton");
        return NULL;
    }
    editable_clip *self = sn_alloc(sn_skeleton_allocator(skeleton), 1, sizeof *self, error);
    if (!self) return NULL;
    self->clip = (sn_clip){.kind = &editable_kind, .skeleton = skeleton};
    if (editable_fill(self, desc ? desc : &empty, error)) return &self->clip;
    sn_clip_destroy(&self->clip);
    return NULL;
}

const sn_track *sn_clip_find_track(const sn_clip *clip, int32_t target, sn_channel channel) {
    if (clip->kind == &editable_kind) return editable_find((const editable_clip *)clip, target, channel);
    if ((unsigned)channel > SN_CHANNEL_EULER) return NULL;
    for (uint32_t i = clip->track_count; i-- > 0;)
        if (clip->tracks[i].target == target && sn_channel_bit(clip->tracks[i].channel) == sn_channel_bit(channel))
            return &clip->tracks[i];
    return NULL;
}
