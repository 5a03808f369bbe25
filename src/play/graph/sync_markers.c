/* Lines clips up by their events: left footfall with left, and right with right. */
#include "play/graph/graph_clip.h"

#include "base/sort.h"
#include "play/expression/program.h"

#include <stdlib.h>
#include <string.h>

enum { MARKERS_MOST_EVENTS = 256 };

#define MARKERS_LEAST_GAP 1e-5 /* seconds */

/* Names are hashes. */
typedef struct markers_events {
    double times[MARKERS_MOST_EVENTS], names[MARKERS_MOST_EVENTS];
    uint32_t count;
} markers_events;

static void markers_collect(void *user, const sn_event *event) {
    markers_events *events = user;
    if (events->count < MARKERS_MOST_EVENTS) {
        events->times[events->count] = event->time;
        events->names[events->count] = sn_string_value(event->name, strlen(event->name));
    }
    events->count++;
}

static void markers_list(const sn_graph_clip *clip, markers_events *events) {
    events->count = 0;
    if (clip->loop != SN_LOOP_REPEAT || !clip->has_events) return;
    sn_clip_events(clip->source, SN_LOOP_ONCE, (sn_span){0, clip->duration, true}, markers_collect, events);
    if (events->count > MARKERS_MOST_EVENTS) events->count = 0;
}

/* Leaves in `names` those that the most clips have, if that is at least two, and gives their count. */
static size_t markers_common_names(sn_graph_clip *const *clips, uint32_t count, double *names) {
    size_t total = 0;
    markers_events events;
    for (uint32_t i = 0; i < count; i++) {
        markers_list(clips[i], &events);
        size_t unique = sn_sort_unique(events.names, events.count, sizeof(double), sn_order_doubles);
        for (size_t e = 0; e < unique; e++) names[total++] = events.names[e];
    }
    qsort(names, total, sizeof(double), sn_order_doubles);
    size_t kept = 0;
    size_t most = 2;
    for (size_t start = 0, end = 0; start < total; start = end) {
        while (end < total && names[end] == names[start]) end++;
        if (end - start > most) kept = 0;
        if (end - start < most) continue;
        most = end - start;
        names[kept++] = names[start];
    }
    return kept;
}

/* Keeps the events of those names, and only one of any that fall together. */
static void markers_filter(markers_events *events, const double *names, size_t name_count, double duration) {
    uint32_t kept = 0;
    for (uint32_t e = 0; e < events->count; e++) {
        double time = events->times[e];
        if (!bsearch(&events->names[e], names, name_count, sizeof(double), sn_order_doubles)) continue;
        if (kept > 0 && fmin(time - events->times[kept - 1], events->times[0] + duration - time) < MARKERS_LEAST_GAP)
            continue;
        events->times[kept] = time;
        events->names[kept++] = events->names[e];
    }
    events->count = kept;
}

static int markers_compare_turns(const markers_events *events, uint32_t a, uint32_t b) {
    int order = 0;
    for (uint32_t i = 0; i < events->count && order == 0; i++)
        order = sn_order_doubles(&events->names[(a + i) % events->count], &events->names[(b + i) % events->count]);
    return order;
}

/* Any turn of one cycle of names, repeated any number of times, has the same pattern. `first` is where it starts. */
static double markers_pattern(const markers_events *events, uint32_t *first) {
    *first = 0;
    if (events->count == 0) return 0;
    for (uint32_t turn = 1; turn < events->count; turn++)
        if (markers_compare_turns(events, turn, *first) < 0) *first = turn;
    uint32_t period = 1;
    while (markers_compare_turns(events, 0, period) != 0) period++;
    double cycle[MARKERS_MOST_EVENTS];
    for (uint32_t i = 0; i < period; i++) cycle[i] = events->names[(*first + i) % events->count];
    return 1 + sn_string_value((const char *)cycle, period * sizeof(double));
}

static void markers_set_beats(sn_graph_clip *clip, double beats, double pattern) {
    clip->beats = beats;
    clip->passes_per_beat = 1 / beats;
    clip->pattern = pattern;
}

static bool markers_set(sn_arena *arena, sn_graph_clip *clip, const double *names, size_t name_count, double *shared,
                        sn_error *error) {
    markers_events events;
    markers_list(clip, &events);
    markers_filter(&events, names, name_count, clip->duration);
    uint32_t first = 0;
    double pattern = markers_pattern(&events, &first);
    if (pattern == 0 || (shared && *shared != 0 && *shared != pattern)) return true;
    if (shared) *shared = pattern;
    double *markers = sn_arena_alloc(arena, events.count + 1, sizeof *markers, error);
    if (!markers) return false;
    for (uint32_t i = 0; i <= events.count; i++)
        markers[i] = events.times[(first + i) % events.count] + (first + i >= events.count ? clip->duration : 0);
    clip->markers = markers;
    markers_set_beats(clip, events.count, pattern);
    return true;
}

static void markers_spread_others(sn_graph_clip *const *clips, uint32_t count, double pattern) {
    double beats = MARKERS_MOST_EVENTS;
    for (uint32_t i = 0; i < count; i++)
        if (clips[i]->markers) beats = fmin(beats, clips[i]->beats);
    for (uint32_t i = 0; i < count; i++)
        if (!clips[i]->markers) markers_set_beats(clips[i], beats, pattern);
}

bool sn_sync_clips(sn_arena *arena, sn_graph_clip *const *clips, uint32_t count, bool share_clock, sn_error *error) {
    size_t eventful = 0;
    for (uint32_t i = 0; i < count; i++) eventful += clips[i]->has_events;
    if (eventful < 2) return true;
    double *names = sn_alloc_raw(&arena->allocator, eventful, sizeof(double[MARKERS_MOST_EVENTS]), error);
    if (!names) return false;
    size_t name_count = markers_common_names(clips, count, names);
    double pattern = 0;
    bool marked = true;
    for (uint32_t i = 0; i < count && marked; i++)
        if (clips[i]->pattern == 0 && (share_clock || clips[i]->own_clock))
            marked = markers_set(arena, clips[i], names, name_count, share_clock ? &pattern : NULL, error);
    sn_free(names);
    if (pattern != 0) markers_spread_others(clips, count, pattern);
    return marked;
}
