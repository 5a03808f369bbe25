/* Puts a track's strips in order, times their fades, and keeps the index from times to strips. */
#include "play/timeline/timeline.h"

#include <stdlib.h>
#include <string.h>

enum { LAYOUT_SLOTS_PER_STRIP = 4 };

bool sn_strips_reserve(const sn_timeline *timeline, sn_laid_track *track, uint32_t count, sn_error *error) {
    if (count > SN_MAX_STRIPS) return SN_FAIL(error, SN_ERROR_LIMIT, "a track holds at most %d strips", SN_MAX_STRIPS);
    const sn_allocator *allocator = &timeline->arena.allocator;
    uint32_t slot_room = LAYOUT_SLOTS_PER_STRIP * (count + 1);
    void *block = sn_reserve(allocator, track->strips, count + 1, sizeof *track->strips, error);
    if (!block) return false;
    track->strips = block;
    block = sn_reserve(allocator, track->live, count + 1, sizeof *track->live, error);
    if (!block) return false;
    track->live = block;
    block = sn_reserve(allocator, track->beginnings, count + 1, sizeof *track->beginnings, error);
    if (!block) return false;
    track->beginnings = block;
    block = sn_reserve(allocator, track->uses, track->use_count + 1, sizeof *track->uses, error);
    if (!block) return false;
    track->uses = block;
    block = sn_reserve(allocator, track->slots, slot_room + 1, sizeof *track->slots, error);
    if (!block) return false;
    track->slots = block;
    track->slot_room = slot_room;
    return true;
}

static sn_clip_use *layout_find_use(const sn_laid_track *track, const sn_clip *clip) {
    uint32_t i = 0;
    while (i < track->use_count && track->uses[i].clip != clip) i++;
    return &track->uses[i];
}

bool sn_strips_use_clip(sn_laid_track *track, const sn_clip *clip) {
    sn_clip_use *use = layout_find_use(track, clip);
    if (use == track->uses + track->use_count) track->uses[track->use_count++] = (sn_clip_use){clip, 0};
    return ++use->strips == 1;
}

bool sn_strips_drop_clip(sn_laid_track *track, const sn_clip *clip) {
    sn_clip_use *use = layout_find_use(track, clip);
    if (--use->strips) return false;
    *use = track->uses[--track->use_count];
    return true;
}

static int layout_compare(const void *left, const void *right) {
    const sn_laid_strip *a = left;
    const sn_laid_strip *b = right;
    if (a->given.start != b->given.start) return a->given.start < b->given.start ? -1 : 1;
    return a->rank < b->rank ? -1 : a->rank > b->rank;
}

/* Sorts the strips from `first`, and those before it that start after `earliest`. Gives the first of them. */
static uint32_t layout_sort(sn_laid_track *track, uint32_t first, double earliest) {
    sn_laid_strip *strips = track->strips;
    while (first > 0 && strips[first - 1].given.start > earliest) first--;
    for (uint32_t i = first; i < track->count; i++) strips[i].rank = i;
    qsort(strips + first, track->count - first, sizeof *strips, layout_compare);
    for (uint32_t i = first; i < track->count; i++) {
        uint32_t follows = i == first ? first : strips[i - 1].rank + 1;
        if (strips[i].rank != follows) strips[i].given.after = false;
    }
    return first;
}

static uint32_t layout_order(sn_laid_track *track, uint32_t first) {
    double earliest_misplaced = INFINITY;
    for (uint32_t i = first; i < track->count; i++) {
        sn_laid_strip *strip = &track->strips[i];
        sn_strip *given = &strip->given;
        double previous_start = i ? strip[-1].given.start : 0;
        if (given->after) given->start = fmax((i ? strip[-1].end : 0) - given->overlap, previous_start);
        if (given->start < previous_start) earliest_misplaced = fmin(earliest_misplaced, given->start);
        strip->end = given->start + strip->pass * given->repeat;
    }
    return earliest_misplaced < INFINITY ? layout_sort(track, first, earliest_misplaced) : first;
}

/* True if the strip fades from the one before, which then keeps its full influence. */
static bool layout_fade(const sn_laid_strip *before, sn_laid_strip *strip) {
    const sn_strip *given = &strip->given;
    strip->fade_start = given->start;
    strip->fade_end = given->start + given->blend_in;
    if (!before) return false;
    bool crossfades = strip_overlap(before, strip) > SN_STRIP_INSTANT;
    bool bridges = given->transition && given->start - before->end > SN_STRIP_INSTANT;
    if (crossfades) strip->fade_end = fmax(strip->fade_end, fmin(before->end, strip->end));
    if (bridges) {
        strip->fade_start = before->end;
        strip->fade_end = given->start;
    }
    return crossfades || bridges;
}

static bool layout_lets_go(const sn_laid_strip *strip) { return strip->given.release || strip->given.blend_out > 0; }

/* The pins fill in the rest. */
static sn_live_strip layout_live(const sn_laid_strip *strip) {
    const sn_strip *given = &strip->given;
    return (sn_live_strip){.source = given->source,
                           .start = given->start,
                           .end = strip->end,
                           .pass = strip->pass,
                           .fade_end = strip->fade_end,
                           .first_time = strip_first_time(given),
                           .range = given->reverse ? given->from - given->to : given->to - given->from,
                           .influence = given->mute ? 0 : given->influence,
                           .curve = (uint8_t)given->curve,
                           .adds = given->add,
                           .plays_once = given->repeat == 1,
                           .lets_go = layout_lets_go(strip)};
}

static uint32_t layout_slot(const sn_laid_track *track, double time) {
    return (uint32_t)dclamp(time * track->slots_per_second, 0, track->slot_room - 1);
}

/* The slots keep their width while that suits the strips, so that appending does not redo them all. */
static void layout_index(sn_laid_track *track, uint32_t first) {
    if (!track->count) return;
    double span = fmax(track->beginnings[track->count - 1], SN_STRIP_INSTANT);
    double needed = span * track->slots_per_second;
    if (needed >= track->slot_room - 1 || needed < track->count || track->slot_count > track->slot_room) {
        track->slots_per_second = 2 * track->count / span;
        first = 0;
    }
    uint32_t slot = first ? layout_slot(track, track->beginnings[first - 1]) + 1 : 0;
    for (uint32_t i = first; i < track->count; i++)
        for (uint32_t last = layout_slot(track, track->beginnings[i]); slot <= last; slot++) track->slots[slot] = i;
    track->slot_count = slot;
    track->slots[slot] = track->count;
}

uint32_t sn_strips_lay_out(sn_laid_track *track, uint32_t first) {
    first = layout_order(track, first);
    if (first) track->live[first - 1].lets_go = layout_lets_go(&track->strips[first - 1]);
    for (uint32_t i = first; i < track->count; i++) {
        sn_laid_strip *strip = &track->strips[i];
        if (layout_fade(i ? strip - 1 : NULL, strip)) track->live[i - 1].lets_go = false;
        strip->reach = fmax(fmax(strip->end, strip->fade_end), i ? strip[-1].reach : 0);
        track->beginnings[i] = strip->fade_start;
        track->live[i] = layout_live(strip);
    }
    layout_index(track, first);
    return first;
}

uint32_t sn_strips_begun(const sn_laid_track *track, double time) {
    if (!track->count) return 0;
    uint32_t slot = (uint32_t)dclamp(time * track->slots_per_second, 0, track->slot_count - 1);
    uint32_t low = track->slots[slot];
    uint32_t high = track->slots[slot + 1];
    /* It is nearly always one of these two, and fetching them need not wait for the search. */
    const sn_live_strip *likely = &track->live[low - (low > 0)];
    for (size_t i = 0; i < 2; i++) {
        SN_PREFETCH(&likely[i]);
        SN_PREFETCH(&likely[i].offset);
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (track->beginnings[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Tracks that do not play count too, so that muting one leaves progress where it was. */
void sn_timeline_update_duration(sn_timeline *timeline) {
    double duration = 0;
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const sn_laid_track *track = &timeline->tracks[i];
        if (track->count) duration = fmax(duration, track->strips[track->count - 1].reach);
    }
    timeline->clip.duration = duration;
}

static void layout_cover(sn_timeline *timeline, const sn_mask *mask, const sn_clip *clip) {
    const sn_skeleton *skeleton = timeline->clip.skeleton;
    sn_clip_coverage(clip, timeline->spare_channels, timeline->spare_morphs);
    for (uint32_t i = 0; i < skeleton->node_count; i++)
        if (!mask || mask->nodes[i] > 0) timeline->channels[i] |= timeline->spare_channels[i];
    for (uint32_t i = 0; i < skeleton->morph_count; i++)
        if (!mask || mask->morphs[i] > 0) timeline->morphs[i] |= timeline->spare_morphs[i];
}

void sn_timeline_update_coverage(sn_timeline *timeline) {
    memset(timeline->channels, 0, timeline->clip.skeleton->node_count);
    memset(timeline->morphs, 0, timeline->clip.skeleton->morph_count * sizeof(bool));
    bool any_solo = false;
    for (uint32_t i = 0; i < timeline->track_count; i++) any_solo |= timeline->tracks[i].solo;
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        sn_laid_track *track = &timeline->tracks[i];
        track->plays = !track->mute && track->solo == any_solo;
        for (uint32_t u = 0; track->plays && u < track->use_count; u++)
            layout_cover(timeline, track->mask, track->uses[u].clip);
    }
}
