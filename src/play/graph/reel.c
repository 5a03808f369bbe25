#include "play/graph/reel.h"

#include "clip/clip.h"

/* Thirty steps of 1/60 must reach an event at 0.5, so a time within an instant of a whole microsecond becomes that. */
static double reel_snap(double time) {
    double microseconds = time * 1e6;
    if (!(microseconds < 1e15)) return time;
    double whole = (double)(int64_t)(microseconds + 0.5);
    return fabs(microseconds - whole) < SN_INSTANT * 1e6 ? whole / 1e6 : time;
}

/* Splits a whole-numbered beat into a lap and the index of a mark. */
static size_t reel_mark(const sn_reel *reel, double beat, double *lap) {
    *lap = sn_floor((beat + 0.5) * reel->passes_per_beat);
    return (size_t)dclamp(beat - *lap * reel->beats, 0, reel->beats - 1);
}

sn_lap_time sn_reel_place(const sn_reel *reel, double position) {
    double duration = reel->duration;
    if (reel->loop == SN_LOOP_ONCE) {
        double passes = position * reel->passes_per_beat;
        double time = dclamp(reel->reversed ? 1 - passes : passes, 0, 1) * duration;
        return (sn_lap_time){0, time > duration - SN_INSTANT ? duration : reel_snap(time)};
    }
    if (reel->reversed) position = -position;
    sn_lap_time place;
    if (reel->marks) {
        double beat = sn_floor(position);
        const double *mark = reel->marks + reel_mark(reel, beat, &place.lap);
        place.time = mark[0] + (position - beat) * (mark[1] - mark[0]);
    } else {
        double passes = position * reel->passes_per_beat;
        place.lap = sn_floor(passes);
        place.time = (passes - place.lap) * duration;
    }
    if (place.time > duration - SN_INSTANT) {
        place.lap++;
        place.time = place.time > duration ? place.time - duration : 0;
    }
    place.time = reel_snap(place.time);
    return place;
}

double sn_reel_marked_pace(const sn_reel *reel, double beat) {
    double lap;
    const double *mark = reel->marks + reel_mark(reel, reel->reversed ? -beat - 1 : beat, &lap);
    return mark[1] - mark[0];
}

double sn_reel_progress(const sn_reel *reel, double position) {
    if (reel->duration == 0) return 0;
    double progress = sn_reel_place(reel, position).time / reel->duration;
    return reel->reversed ? 1 - progress : progress;
}

double sn_reel_position(const sn_reel *reel, double progress) {
    if (!reel->marks) return progress * reel->beats;
    const double *marks = reel->marks;
    double time = (reel->reversed ? 1 - progress : progress) * reel->duration;
    if (time < marks[0]) time += reel->duration;
    size_t beat = 0;
    while ((double)beat + 1 < reel->beats && marks[beat + 1] <= time) beat++;
    double position = (double)beat + (time - marks[beat]) / (marks[beat + 1] - marks[beat]);
    return reel->reversed ? reel->beats - position : position;
}

double sn_reel_end(const sn_reel *reel, double position, bool backward) {
    if (reel->loop == SN_LOOP_ONCE) return backward ? 0 : reel->beats;
    double origin = sn_reel_position(reel, 0);
    double passes = (position - origin) * reel->passes_per_beat;
    double slack = 1e-12 + fabs(passes) * 1e-15;
    return origin + reel->beats * (backward ? sn_floor(passes - slack) : sn_floor(passes + slack) + 1);
}

/* Pass by pass, since adding laps to a time would round it past an event. */
void sn_reel_events(const sn_reel *reel, sn_lap_time from, sn_lap_time to, bool includes_from, bool stops,
                    sn_event_fn *report, void *user) {
    int64_t first = (int64_t)from.lap;
    int64_t last = (int64_t)to.lap;
    int64_t step = last < first ? -1 : 1;
    int64_t skipped = (last - first) * step - sn_clip_heard_wraps(reel->clip, (double)((last - first) * step));
    double entry = step > 0 ? 0 : reel->duration;
    for (int64_t lap = skipped > 0 ? first + skipped * step : first; lap != last + step; lap += step) {
        if (stops && lap == last) break;
        sn_span span = {
            sn_reel_time(reel, (sn_lap_time){(double)lap, lap == first ? from.time : entry}),
            sn_reel_time(reel, (sn_lap_time){(double)lap, lap == last ? to.time : reel->duration - entry}),
            lap == first ? includes_from : reel->loop == SN_LOOP_REPEAT,
        };
        if (span.from != span.to || span.includes_from) sn_clip_events(reel->clip, SN_LOOP_ONCE, span, report, user);
    }
}
