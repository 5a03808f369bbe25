/* Reports the strips' events in the timeline's time and order. Strips overlap and nothing may be allocated, so each
 * round scans for the next batch of events. */
#include "play/timeline/timeline.h"

#include <string.h>

enum { CUE_BATCH = 64 };

typedef struct timeline_cue {
    double order;     /* the time, negated when playing backward */
    uint64_t pass;    /* with `ordinal`, tells apart events of one time */
    uint64_t ordinal; /* among those of its pass */
    const char *name;
} timeline_cue;

typedef struct cue_scan {
    sn_span span;
    double direction;  /* 1 or -1 */
    timeline_cue done; /* the last that was reported */
    timeline_cue batch[CUE_BATCH];
    uint32_t count;

    /* The pass that is being scanned. */
    const sn_laid_track *track;
    const sn_laid_strip *strip;
    double pass_start, shown_until;
    timeline_cue next;
} cue_scan;

static bool cue_precedes(const timeline_cue *a, const timeline_cue *b) {
    if (a->order != b->order) return a->order < b->order;
    return a->pass != b->pass ? a->pass < b->pass : a->ordinal < b->ordinal;
}

static void cue_offer(void *user, const sn_event *event) {
    cue_scan *scan = user;
    const sn_strip *given = &scan->strip->given;
    double into_pass = fabs(event->time - strip_first_time(given)) / given->speed;
    double time = scan->pass_start + into_pass;
    timeline_cue cue = scan->next;
    scan->next.ordinal++;
    if (time > scan->shown_until + SN_STRIP_INSTANT) return;

    cue.order = scan->direction * fmin(time, scan->shown_until);
    cue.name = event->name;
    double from = scan->direction * scan->span.from;
    if (cue.order < from || (cue.order == from && !scan->span.includes_from)) return;
    if (cue.order > scan->direction * scan->span.to || !cue_precedes(&scan->done, &cue)) return;

    uint32_t at = scan->count;
    while (at > 0 && cue_precedes(&cue, &scan->batch[at - 1])) at--;
    if (at == CUE_BATCH) return;
    if (scan->count < CUE_BATCH) scan->count++;
    memmove(scan->batch + at + 1, scan->batch + at, (scan->count - 1 - at) * sizeof cue);
    scan->batch[at] = cue;
}

/* The times from which this round can still take events. */
static void cue_window(const cue_scan *scan, double *earliest, double *latest) {
    double nearest = scan->direction * fmax(scan->direction * scan->span.from, scan->done.order);
    double farthest = scan->count == CUE_BATCH ? scan->direction * scan->batch[CUE_BATCH - 1].order : scan->span.to;
    *earliest = fmin(nearest, farthest) - SN_STRIP_INSTANT;
    *latest = fmax(nearest, farthest) + SN_STRIP_INSTANT;
}

/* The clip is asked for a little more than the span, and cue_offer decides by the event's own time. So an event on the
 * border of two spans is reported once, however times round. */
static void cue_scan_pass(cue_scan *scan, uint32_t pass) {
    const sn_strip *given = &scan->strip->given;
    scan->pass_start = given->start + pass * scan->strip->pass;
    scan->next.ordinal = 0;
    double margin = 2 * scan->direction * SN_STRIP_INSTANT;
    double speed = given->reverse ? -given->speed : given->speed;
    double from = strip_first_time(given) + (scan->span.from - margin - scan->pass_start) * speed;
    double to = strip_first_time(given) + (scan->span.to + margin - scan->pass_start) * speed;
    sn_span span = {dclamp(from, given->from, given->to), dclamp(to, given->from, given->to), true};
    sn_clip_events(given->source, SN_LOOP_ONCE, span, cue_offer, scan);
}

/* Counts in the direction of play, so that numbers rise along it. */
static uint64_t cue_count(const cue_scan *scan, uint32_t index) {
    const uint32_t all = (1U << 24) - 1;
    return scan->direction > 0 ? index : all - index;
}

static bool cue_is_audible(const sn_laid_strip *strip) {
    const sn_clip *clip = strip->given.source;
    return !strip->given.mute && (clip->event_count || (clip->kind && clip->kind->events));
}

/* Passes shorter than an instant cannot be told apart by time, so every round would scan them all. */
static uint32_t cue_heard_wraps(const sn_laid_strip *strip, double wraps) {
    return sn_clip_heard_wraps(strip->given.source, strip->pass < SN_STRIP_INSTANT ? fmin(wraps, 1) : wraps);
}

static void cue_scan_strip(cue_scan *scan, uint64_t strip_key) {
    const sn_laid_strip *strip = scan->strip;
    int64_t step = (int64_t)scan->direction;
    double earliest;
    double latest;
    cue_window(scan, &earliest, &latest);
    int64_t last =
        strip_moment(scan->track, strip, fmin(scan->span.to + scan->direction * SN_STRIP_INSTANT, scan->shown_until))
            .pass;
    int64_t pass = strip_moment(scan->track, strip, step > 0 ? earliest : latest).pass;
    if ((last - pass) * step > 1) pass = last - step * cue_heard_wraps(strip, (double)((last - pass) * step));
    for (; (last - pass) * step >= 0; pass += step) {
        double start = strip->given.start + (double)pass * strip->pass;
        cue_window(scan, &earliest, &latest);
        if (step > 0 ? start > latest : start + strip->pass < earliest) return;
        scan->next.pass = strip_key << 24 | cue_count(scan, (uint32_t)pass);
        cue_scan_pass(scan, (uint32_t)pass);
    }
}

/* A strip is heard until the next has taken over. */
static double cue_shown_until(const sn_laid_track *track, uint32_t index) {
    const sn_laid_strip *strip = &track->strips[index];
    return index + 1 < track->count ? fmin(strip->end, strip[1].fade_end) : strip->end;
}

static void cue_scan_track(cue_scan *scan, const sn_laid_track *track, uint64_t track_index) {
    double earliest;
    double latest;
    cue_window(scan, &earliest, &latest);
    uint32_t end = sn_strips_begun(track, latest);
    uint32_t begun = sn_strips_begun(track, earliest);
    uint32_t first = begun ? strips_first_showing(track, begun - 1, earliest) : 0;
    for (uint32_t n = first; n < end; n++) {
        uint32_t i = scan->direction > 0 ? n : end - 1 - (n - first);
        cue_window(scan, &earliest, &latest);
        if (scan->direction > 0 ? track->beginnings[i] > latest : track->strips[i].reach < earliest) return;
        scan->track = track;
        scan->strip = &track->strips[i];
        scan->shown_until = cue_shown_until(track, i);
        if (cue_is_audible(scan->strip)) cue_scan_strip(scan, track_index << 24 | cue_count(scan, i));
    }
}

void sn_timeline_report_events(const sn_clip *clip, sn_span span, sn_event_fn *report, void *user) {
    const sn_timeline *timeline = clip->data;
    cue_scan scan;
    scan.span = span;
    scan.direction = span.to < span.from ? -1 : 1;
    scan.done = scan.next = (timeline_cue){.order = -INFINITY};
    do {
        scan.count = 0;
        for (uint32_t i = 0; i < timeline->track_count; i++)
            if (timeline->tracks[i].plays) cue_scan_track(&scan, &timeline->tracks[i], i);
        for (uint32_t i = 0; i < scan.count; i++) {
            scan.done = scan.batch[i];
            report(user, &(sn_event){scan.direction * scan.done.order, scan.done.name});
        }
    } while (scan.count == CUE_BATCH);
}

uint32_t sn_timeline_inner_passes(const sn_clip *clip) {
    const sn_timeline *timeline = clip->data;
    double most = 1;
    for (const sn_laid_track *track = timeline->tracks; track < timeline->tracks + timeline->track_count; track++)
        for (uint32_t i = 0; i < track->count && track->plays; i++) {
            const sn_strip *given = &track->strips[i].given;
            if (!cue_is_audible(&track->strips[i])) continue;
            uint32_t inner = sn_clip_timeline(given->source) ? sn_timeline_inner_passes(given->source) : 1;
            most = fmax(most, ceil(given->repeat) * inner);
        }
    return (uint32_t)fmin(most, SN_MAX_EVENT_PASSES);
}
