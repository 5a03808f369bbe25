/* Loop modes, and the events that playing passes. */
#include "base/algebra.h"
#include "clip/clip.h"

double sn_loop_time(sn_loop loop, double duration, double seconds) {
    bool inside = seconds >= 0 && seconds <= duration;
    if (inside || loop == SN_LOOP_ONCE || !(duration > 0) || !isfinite(seconds)) return dclamp(seconds, 0, duration);
    double period = loop == SN_LOOP_PING_PONG ? 2 * duration : duration;
    double phase = seconds - floor(seconds / period) * period;
    return dclamp(loop == SN_LOOP_PING_PONG && phase > duration ? period - phase : phase, 0, duration);
}

uint32_t sn_clip_reported_wraps(const sn_clip *clip, double wraps) {
    if (wraps <= 1) return wraps > 0;
    uint32_t inner = clip->kind && clip->kind->inner_passes ? clip->kind->inner_passes(clip) : 1;
    uint32_t most = SN_MAX_EVENT_PASSES / inner;
    return (uint32_t)fmin(wraps, most);
}

/* How many events come before a time, and with `inclusive` at it. */
static uint32_t events_count_before(const sn_clip *clip, double time, bool inclusive) {
    uint32_t low = 0;
    for (uint32_t high = clip->event_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (inclusive ? clip->events[middle].time <= time : clip->events[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The span lies within the clip. */
static void events_within(const sn_clip *clip, sn_span span, bool forward, const sn_event_sink *sink) {
    span.from = dclamp(span.from, 0, clip->duration);
    span.to = dclamp(span.to, 0, clip->duration);
    if (span.from == span.to && !span.includes_from) return;
    if (clip->kind && clip->kind->events) {
        clip->kind->events(clip, span, sink);
        return;
    }
    uint32_t first = events_count_before(clip, fmin(span.from, span.to), false);
    uint32_t end = events_count_before(clip, fmax(span.from, span.to), true);
    for (uint32_t i = first; i < end && !sink->full; i++) {
        uint32_t index = forward ? i : end - 1 - (i - first);
        if (index >= clip->event_count) continue; /* `report` may remove events */
        const sn_event *event = &clip->events[index];
        if (span.includes_from || event->time != span.from) sink->report(sink->user, event);
    }
}

void sn_clip_events_once(const sn_clip *clip, sn_span span, const sn_event_sink *sink) {
    if (fmax(span.from, span.to) < 0 || fmin(span.from, span.to) > clip->duration) return;
    span.includes_from |= span.from < 0 || span.from > clip->duration;
    events_within(clip, span, span.to >= span.from, sink);
}

void sn_clip_events(const sn_clip *clip, sn_loop loop, sn_span span, sn_event_fn *report, void *user) {
    if (!report || (clip->event_count == 0 && !(clip->kind && clip->kind->events))) return;
    const sn_event_sink sink = {report, user, false};
    double duration = clip->duration;
    if (isnan(span.from) || isnan(span.to)) return;
    if (loop == SN_LOOP_ONCE || duration == 0) {
        sn_clip_events_once(clip, span, &sink);
        return;
    }
    bool forward = span.to >= span.from;
    double first = forward ? floor(span.from / duration) : ceil(span.from / duration) - 1;
    double last = forward ? floor(span.to / duration) : ceil(span.to / duration) - 1;
    if (!isfinite(first) || !isfinite(last)) return;

    double wraps = fmin(fabs(last - first), SN_MAX_EVENT_PASSES - 1);
    for (int left = (int)sn_clip_reported_wraps(clip, wraps); left >= 0; left--) {
        double pass = forward ? last - left : last + left;
        /* A ping-pong's turning point belongs to one pass; a repeat's end and start are two places. */
        sn_span local = {span.from - pass * duration, span.to - pass * duration,
                         pass == first ? span.includes_from : loop == SN_LOOP_REPEAT};
        if (pass != first) local.from = forward ? 0 : duration;
        if (pass != last) local.to = forward ? duration : 0;
        bool mirrored = loop == SN_LOOP_PING_PONG && fmod(pass, 2) != 0;
        if (mirrored) local = (sn_span){duration - local.from, duration - local.to, local.includes_from};
        events_within(clip, local, forward != mirrored, &sink);
    }
}
