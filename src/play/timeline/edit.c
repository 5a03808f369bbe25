/* Reading and changing a timeline's strips. An edit gets all its memory first, so it cannot fail halfway. */
#include "play/timeline/timeline.h"

#include <string.h>

typedef struct strip_position {
    sn_laid_track *track; /* NULL if there is no such strip */
    uint32_t index;
} strip_position;

uint32_t sn_timeline_track_count(const sn_timeline *timeline) { return timeline->track_count; }

const char *sn_timeline_track_name(const sn_timeline *timeline, uint32_t track) {
    return track < timeline->track_count ? timeline->tracks[track].name : "";
}

bool sn_timeline_track_plays(const sn_timeline *timeline, uint32_t track) {
    return track < timeline->track_count && timeline->tracks[track].plays;
}

uint32_t sn_timeline_strip_count(const sn_timeline *timeline, uint32_t track) {
    return track < timeline->track_count ? timeline->tracks[track].count : 0;
}

static sn_strip_info strip_describe(strip_position at) {
    if (!at.track) return (sn_strip_info){.pinned = SN_NONE};
    const sn_laid_strip *strip = &at.track->strips[at.index];
    return (sn_strip_info){strip->id, strip->given, strip->end, strip->fade_start, strip->fade_end, strip->node};
}

/* From the end, so that the search costs no more than the edit that follows it. */
static strip_position strip_locate(const sn_timeline *timeline, sn_strip_id id, sn_error *error) {
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        sn_laid_track *track = &timeline->tracks[t];
        for (uint32_t i = track->count; i-- > 0;)
            if (track->strips[i].id == id) return (strip_position){track, i};
    }
    sn_error_set(error, SN_ERROR_NAME, "timeline '%s' has no strip with id %u", timeline->clip.name, (unsigned)id);
    return (strip_position){0};
}

sn_strip_info sn_timeline_strip(const sn_timeline *timeline, uint32_t track, uint32_t index) {
    bool exists = index < sn_timeline_strip_count(timeline, track);
    return strip_describe((strip_position){exists ? &timeline->tracks[track] : NULL, index});
}

sn_strip_info sn_timeline_find_strip(const sn_timeline *timeline, sn_strip_id id) {
    return strip_describe(strip_locate(timeline, id, NULL));
}

/* Takes out the strip at a position if `replace`, and puts `given` there unless it is NULL. */
static bool strip_splice(sn_timeline *timeline, strip_position at, bool replace, const sn_strip *given,
                         sn_error *error) {
    sn_laid_track *track = at.track;
    sn_laid_strip fresh = {0};
    uint32_t added = given != NULL;
    if (!track || (given && !sn_strip_prepare(timeline, given, &fresh, error))) return false;
    if (given && !sn_strips_reserve(timeline, track, track->count + !replace, error)) return false;
    sn_strip_probe *probe = sn_probe_create(timeline->clip.skeleton, error);
    if (!probe) return false;

    sn_laid_strip *strip = &track->strips[at.index];
    bool clips_changed = given && sn_strips_use_clip(track, fresh.given.source);
    if (replace) {
        clips_changed |= sn_strips_drop_clip(track, strip->given.source);
        fresh.id = strip->id;
    }
    if (added != replace) memmove(strip + added, strip + replace, (track->count - at.index - replace) * sizeof *strip);
    if (given) *strip = fresh;
    track->count = track->count + added - replace;

    sn_strips_pin(track, sn_strips_lay_out(track, at.index), probe);
    sn_free(probe);
    sn_timeline_update_duration(timeline);
    if (clips_changed) sn_timeline_update_coverage(timeline);
    return true;
}

static const sn_strip *strip_or_empty(const sn_strip *strip) {
    static const sn_strip empty = {0};
    return strip ? strip : &empty;
}

sn_strip_id sn_timeline_add(sn_timeline *timeline, uint32_t track, const sn_strip *strip, sn_error *error) {
    if (track >= timeline->track_count) {
        sn_error_set(error, SN_ERROR_INVALID, "timeline '%s' has no track %u", timeline->clip.name, (unsigned)track);
        return 0;
    }
    strip_position end = {&timeline->tracks[track], timeline->tracks[track].count};
    return strip_splice(timeline, end, false, strip_or_empty(strip), error) ? timeline->last_revision : 0;
}

sn_strip_id sn_timeline_insert(sn_timeline *timeline, sn_strip_id next, const sn_strip *strip, sn_error *error) {
    strip_position at = strip_locate(timeline, next, error);
    return strip_splice(timeline, at, false, strip_or_empty(strip), error) ? timeline->last_revision : 0;
}

bool sn_timeline_set(sn_timeline *timeline, sn_strip_id id, const sn_strip *strip, sn_error *error) {
    return strip_splice(timeline, strip_locate(timeline, id, error), true, strip_or_empty(strip), error);
}

bool sn_timeline_move(sn_timeline *timeline, sn_strip_id id, double start, sn_error *error) {
    strip_position at = strip_locate(timeline, id, error);
    sn_strip strip = strip_describe(at).strip;
    strip.start = start;
    strip.after = false;
    return strip_splice(timeline, at, true, &strip, error);
}

bool sn_timeline_trim(sn_timeline *timeline, sn_strip_id id, double from, double to, sn_error *error) {
    strip_position at = strip_locate(timeline, id, error);
    sn_strip strip = strip_describe(at).strip;
    strip.from = from;
    strip.to = to;
    return strip_splice(timeline, at, true, &strip, error);
}

bool sn_timeline_remove(sn_timeline *timeline, sn_strip_id id, sn_error *error) {
    return strip_splice(timeline, strip_locate(timeline, id, error), true, NULL, error);
}

void sn_timeline_set_mute(sn_timeline *timeline, uint32_t track, bool mute) {
    if (track < timeline->track_count) timeline->tracks[track].mute = mute;
    sn_timeline_update_coverage(timeline);
}

void sn_timeline_set_solo(sn_timeline *timeline, uint32_t track, bool solo) {
    if (track < timeline->track_count) timeline->tracks[track].solo = solo;
    sn_timeline_update_coverage(timeline);
}
