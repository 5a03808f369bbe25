/* Lines reels up by their events: left footfall with left, and right with right. */
#include "play/graph/reel.h"

#include "base/sort.h"
#include "play/expression/program.h"

#include <stdlib.h>
#include <string.h>

enum { FOOTFALL_MOST_EVENTS = 256 };

#define FOOTFALL_LEAST_GAP 1e-5 /* seconds */

/* Names are hashes. */
typedef struct footfall_events {
    double times[FOOTFALL_MOST_EVENTS], names[FOOTFALL_MOST_EVENTS];
    uint32_t count;
} footfall_events;

static void footfall_collect(void *user, const sn_event *event) {
    footfall_events *events = user;
    if (events->count < FOOTFALL_MOST_EVENTS) {
        events->times[events->count] = event->time;
        events->names[events->count] = sn_string_value(event->name, strlen(event->name));
    }
    events->count++;
}

static void footfall_list(const sn_reel *reel, footfall_events *events) {
    events->count = 0;
    if (reel->loop != SN_LOOP_REPEAT || !reel->has_events) return;
    sn_clip_events(reel->clip, SN_LOOP_ONCE, (sn_span){0, reel->duration, true}, footfall_collect, events);
    if (events->count > FOOTFALL_MOST_EVENTS) events->count = 0;
}

/* Leaves in `names` those that the most reels have, if that is at least two, and gives their count. */
static size_t footfall_common_names(sn_reel *const *reels, uint32_t count, double *names) {
    size_t total = 0;
    footfall_events events;
    for (uint32_t i = 0; i < count; i++) {
        footfall_list(reels[i], &events);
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
static void footfall_filter(footfall_events *events, const double *names, size_t name_count, double duration) {
    uint32_t kept = 0;
    for (uint32_t e = 0; e < events->count; e++) {
        double time = events->times[e];
        if (!bsearch(&events->names[e], names, name_count, sizeof(double), sn_order_doubles)) continue;
        if (kept > 0 && fmin(time - events->times[kept - 1], events->times[0] + duration - time) < FOOTFALL_LEAST_GAP)
            continue;
        events->times[kept] = time;
        events->names[kept++] = events->names[e];
    }
    events->count = kept;
}

static int footfall_compare_turns(const footfall_events *events, uint32_t a, uint32_t b) {
    int order = 0;
    for (uint32_t i = 0; i < events->count && order == 0; i++)
        order = sn_order_doubles(&events->names[(a + i) % events->count], &events->names[(b + i) % events->count]);
    return order;
}

/* Any turn of one cycle of names, repeated any number of times, has the same pattern. `first` is where it starts. */
static double footfall_pattern(const footfall_events *events, uint32_t *first) {
    *first = 0;
    if (events->count == 0) return 0;
    for (uint32_t turn = 1; turn < events->count; turn++)
        if (footfall_compare_turns(events, turn, *first) < 0) *first = turn;
    uint32_t period = 1;
    while (footfall_compare_turns(events, 0, period) != 0) period++;
    double cycle[FOOTFALL_MOST_EVENTS];
    for (uint32_t i = 0; i < period; i++) cycle[i] = events->names[(*first + i) % events->count];
    return 1 + sn_string_value((const char *)cycle, period * sizeof(double));
}

static void footfall_set_beats(sn_reel *reel, double beats, double pattern) {
    reel->beats = beats;
    reel->passes_per_beat = 1 / beats;
    reel->pattern = pattern;
}

static bool footfall_mark(sn_arena *arena, sn_reel *reel, const double *names, size_t name_count, double *shared,
                          sn_error *error) {
    footfall_events events;
    footfall_list(reel, &events);
    footfall_filter(&events, names, name_count, reel->duration);
    uint32_t first = 0;
    double pattern = footfall_pattern(&events, &first);
    if (pattern == 0 || (shared && *shared != 0 && *shared != pattern)) return true;
    if (shared) *shared = pattern;
    double *marks = sn_arena_alloc(arena, events.count + 1, sizeof *marks, error);
    if (!marks) return false;
    for (uint32_t i = 0; i <= events.count; i++)
        marks[i] = events.times[(first + i) % events.count] + (first + i >= events.count ? reel->duration : 0);
    reel->marks = marks;
    footfall_set_beats(reel, events.count, pattern);
    return true;
}

static void footfall_spread_others(sn_reel *const *reels, uint32_t count, double pattern) {
    double beats = FOOTFALL_MOST_EVENTS;
    for (uint32_t i = 0; i < count; i++)
        if (reels[i]->marks) beats = fmin(beats, reels[i]->beats);
    for (uint32_t i = 0; i < count; i++)
        if (!reels[i]->marks) footfall_set_beats(reels[i], beats, pattern);
}

bool sn_reels_match(sn_arena *arena, sn_reel *const *reels, uint32_t count, bool share_clock, sn_error *error) {
    size_t eventful = 0;
    for (uint32_t i = 0; i < count; i++) eventful += reels[i]->has_events;
    if (eventful < 2) return true;
    double *names = sn_alloc_raw(&arena->allocator, eventful, sizeof(double[FOOTFALL_MOST_EVENTS]), error);
    if (!names) return false;
    size_t name_count = footfall_common_names(reels, count, names);
    double pattern = 0;
    bool marked = true;
    for (uint32_t i = 0; i < count && marked; i++)
        if (reels[i]->pattern == 0 && (share_clock || reels[i]->alone))
            marked = footfall_mark(arena, reels[i], names, name_count, share_clock ? &pattern : NULL, error);
    sn_free(names);
    if (pattern != 0) footfall_spread_others(reels, count, pattern);
    return marked;
}
