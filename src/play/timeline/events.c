/* Reports the strips' events in the timeline's time and order. Strips overlap and nothing may be allocated, so each
 * round scans for the next batch of events. */
#include "play/timeline/timeline.h"

#include <string.h>

enum { EVENTS_BATCH = 64 };

typedef struct queued_event {
    double order;     /* the time, negated when playing backward */
    uint64_t pass;    /* this and the next two tell apart events of one time */
    double own_order; /* as `order`, within its pass */
    uint64_t ordinal; /* among those of that pass and own order */
    const char *name;
} queued_event;

typedef struct event_scan {
    sn_span span;
    double direction;  /* 1 or -1 */
    queued_event done; /* the last that was reported */
    queued_event batch[EVENTS_BATCH];
    uint32_t count;

    /* The pass that is being scanned. */
    const sn_laid_track *track;
    const sn_laid_strip *strip;
    double pass_start, shown_until;
    queued_event next;
    sn_event_sink sink;
} event_scan;

static bool events_precedes(const queued_event *a, const queued_event *b) {
    if (a->order != b->order) return a->order < b->order;
    if (a->pass != b->pass) return a->pass < b->pass;
    return a->own_order != b->own_order ? a->own_order < b->own_order : a->ordinal < b->ordinal;
}

static void events_offer(void *user, const sn_event *event) {
    event_scan *scan = user;
    const sn_strip *given = &scan->strip->given;
    double into_pass = fabs(event->time - strip_first_time(given)) / given->speed;
    double time = scan->pass_start + into_pass;
    if (scan->next.own_order != scan->direction * into_pass) scan->next.ordinal = 0;
    scan->next.own_order = scan->direction * into_pass;
    queued_event queued = scan->next;
    scan->next.ordinal++;
    if (time > scan->shown_until + SN_STRIP_INSTANT) return;

    queued.order = scan->direction * fmin(time, scan->shown_until);
    queued.name = event->name;
    double from = scan->direction * scan->span.from;
    if (queued.order < from || (queued.order == from && !scan->span.includes_from)) return;
    if (queued.order > scan->direction * scan->span.to || !events_precedes(&scan->done, &queued)) return;

    uint32_t at = scan->count;
    while (at > 0 && events_precedes(&queued, &scan->batch[at - 1])) at--;
    scan->sink.full = at == EVENTS_BATCH; /* a pass gives its events in order */
    if (scan->sink.full) return;
    if (scan->count < EVENTS_BATCH) scan->count++;
    memmove(scan->batch + at + 1, scan->batch + at, (scan->count - 1 - at) * sizeof queued);
    scan->batch[at] = queued;
}

/* The time that the rounds before have got to. */
static double events_reached(const event_scan *scan) {
    return scan->direction * fmax(scan->direction * scan->span.from, scan->done.order);
}

/* The times from which this round can still take events. */
static void events_window(const event_scan *scan, double *earliest, double *latest) {
    double nearest = events_reached(scan);
    double farthest =
        scan->count == EVENTS_BATCH ? scan->direction * scan->batch[EVENTS_BATCH - 1].order : scan->span.to;
    *earliest = fmin(nearest, farthest) - SN_STRIP_INSTANT;
    *latest = fmax(nearest, farthest) + SN_STRIP_INSTANT;
}

/* The clip is asked for a little more than the span, and events_offer decides by the event's own time. So an event on
 * the border of two spans is reported once, however times round. */
static void events_scan_pass(event_scan *scan, uint32_t pass) {
    const sn_strip *given = &scan->strip->given;
    scan->pass_start = given->start + pass * scan->strip->pass;
    scan->next.ordinal = 0;
    double margin = 2 * scan->direction * SN_STRIP_INSTANT;
    double speed = given->reverse ? -given->speed : given->speed;
    double from = strip_first_time(given) + (events_reached(scan) - margin - scan->pass_start) * speed;
    double to = strip_first_time(given) + (scan->span.to + margin - scan->pass_start) * speed;
    sn_span span = {dclamp(from, given->from, given->to), dclamp(to, given->from, given->to), true};
    scan->sink = (sn_event_sink){events_offer, scan, false};
    sn_clip_events_once(given->source, span, &scan->sink);
}

/* Counts in the direction of play, so that numbers rise along it. */
static uint64_t events_count(const event_scan *scan, uint32_t index) {
    const uint32_t all = (1U << 24) - 1;
    return scan->direction > 0 ? index : all - index;
}

static bool events_strip_has_any(const sn_laid_strip *strip) {
    const sn_clip *clip = strip->given.source;
    return !strip->given.mute && (clip->event_count || (clip->kind && clip->kind->events));
}

/* Passes shorter than an instant cannot be told apart by time, so every round would scan them all. */
static uint32_t events_heard_wraps(const sn_laid_strip *strip, double wraps) {
    return sn_clip_reported_wraps(strip->given.source, strip->pass < SN_STRIP_INSTANT ? fmin(wraps, 1) : wraps);
}

static void events_scan_strip(event_scan *scan, uint64_t strip_key) {
    const sn_laid_strip *strip = scan->strip;
    int64_t step = (int64_t)scan->direction;
    double earliest;
    double latest;
    events_window(scan, &earliest, &latest);
    int64_t last =
        strip_moment(scan->track, strip, fmin(scan->span.to + scan->direction * SN_STRIP_INSTANT, scan->shown_until))
            .pass;
    int64_t pass = strip_moment(scan->track, strip, step > 0 ? earliest : latest).pass;
    if ((last - pass) * step > 1) pass = last - step * events_heard_wraps(strip, (double)((last - pass) * step));
    for (; (last - pass) * step >= 0; pass += step) {
        double start = strip->given.start + (double)pass * strip->pass;
        events_window(scan, &earliest, &latest);
        if (step > 0 ? start > latest : start + strip->pass < earliest) return;
        scan->next.pass = strip_key << 24 | events_count(scan, (uint32_t)pass);
        events_scan_pass(scan, (uint32_t)pass);
    }
}

/* A strip is heard until the next has taken over. */
static double events_shown_until(const sn_laid_track *track, uint32_t index) {
    const sn_laid_strip *strip = &track->strips[index];
    return index + 1 < track->count ? fmin(strip->end, strip[1].fade_end) : strip->end;
}

static void events_scan_track(event_scan *scan, const sn_laid_track *track, uint64_t track_index) {
    double earliest;
    double latest;
    events_window(scan, &earliest, &latest);
    uint32_t end = sn_strips_begun(track, latest);
    uint32_t begun = sn_strips_begun(track, earliest);
    uint32_t first = begun ? strips_first_showing(track, begun - 1, earliest) : 0;
    for (uint32_t n = first; n < end; n++) {
        uint32_t i = scan->direction > 0 ? n : end - 1 - (n - first);
        events_window(scan, &earliest, &latest);
        if (scan->direction > 0 ? track->beginnings[i] > latest : track->strips[i].reach < earliest) return;
        scan->track = track;
        scan->strip = &track->strips[i];
        scan->shown_until = events_shown_until(track, i);
        if (events_strip_has_any(scan->strip)) events_scan_strip(scan, track_index << 24 | events_count(scan, i));
    }
}

void sn_timeline_report_events(const sn_clip *clip, sn_span span, const sn_event_sink *sink) {
    const sn_timeline *timeline = clip->data;
    event_scan scan;
    scan.span = span;
    scan.direction = span.to < span.from ? -1 : 1;
    scan.done = scan.next = (queued_event){.order = -INFINITY};
    do {
        scan.count = 0;
        for (uint32_t i = 0; i < timeline->track_count; i++)
            if (timeline->tracks[i].plays) events_scan_track(&scan, &timeline->tracks[i], i);
        for (uint32_t i = 0; i < scan.count && !sink->full; i++) {
            scan.done = scan.batch[i];
            sink->report(sink->user, &(sn_event){scan.direction * scan.done.order, scan.done.name});
        }
    } while (scan.count == EVENTS_BATCH && !sink->full);
}

uint32_t sn_timeline_inner_passes(const sn_clip *clip) {
    const sn_timeline *timeline = clip->data;
    double most = 1;
    for (const sn_laid_track *track = timeline->tracks; track < timeline->tracks + timeline->track_count; track++)
        for (uint32_t i = 0; i < track->count && track->plays; i++) {
            const sn_strip *given = &track->strips[i].given;
            if (!events_strip_has_any(&track->strips[i])) continue;
            uint32_t inner = sn_clip_timeline(given->source) ? sn_timeline_inner_passes(given->source) : 1;
            most = fmax(most, ceil(given->repeat) * inner);
        }
    return (uint32_t)fmin(most, SN_MAX_EVENT_PASSES);
}
