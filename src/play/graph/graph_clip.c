#include "play/graph/graph_clip.h"

#include "clip/clip.h"

/* Splits a whole-numbered beat into a lap and the index of a marker. */
static size_t graph_clip_marker(const sn_graph_clip *clip, double beat, double *lap) {
    *lap = sn_floor((beat + 0.5) * clip->passes_per_beat);
    return (size_t)dclamp(beat - *lap * clip->beats, 0, clip->beats - 1);
}

sn_lap_time sn_graph_clip_any_place(const sn_graph_clip *clip, double position) {
    double duration = clip->duration;
    if (clip->loop == SN_LOOP_ONCE) {
        double passes = position * clip->passes_per_beat;
        double time = dclamp(clip->reversed ? 1 - passes : passes, 0, 1) * duration;
        return (sn_lap_time){0, time > duration - SN_INSTANT ? duration : sn_snap_time(time)};
    }
    if (clip->reversed) position = -position;
    if (!clip->markers) return sn_graph_clip_even_place(clip, position);
    sn_lap_time place;
    double beat = sn_floor(position);
    const double *marker = clip->markers + graph_clip_marker(clip, beat, &place.lap);
    place.time = marker[0] + (position - beat) * (marker[1] - marker[0]);
    return sn_graph_clip_wrap(clip, place);
}

double sn_graph_clip_marker_pace(const sn_graph_clip *clip, double beat) {
    double lap;
    const double *marker = clip->markers + graph_clip_marker(clip, clip->reversed ? -beat - 1 : beat, &lap);
    return marker[1] - marker[0];
}

double sn_graph_clip_progress(const sn_graph_clip *clip, double position) {
    if (clip->duration == 0) return 0;
    double progress = sn_graph_clip_place(clip, position).time / clip->duration;
    return clip->reversed ? 1 - progress : progress;
}

double sn_graph_clip_position(const sn_graph_clip *clip, double progress) {
    if (!clip->markers) return progress * clip->beats;
    const double *markers = clip->markers;
    double time = (clip->reversed ? 1 - progress : progress) * clip->duration;
    if (time < markers[0]) time += clip->duration;
    size_t beat = 0;
    while ((double)beat + 1 < clip->beats && markers[beat + 1] <= time) beat++;
    double position = (double)beat + (time - markers[beat]) / (markers[beat + 1] - markers[beat]);
    return clip->reversed ? clip->beats - position : position;
}

double sn_graph_clip_end(const sn_graph_clip *clip, double position, bool backward) {
    if (clip->loop == SN_LOOP_ONCE) return backward ? 0 : clip->beats;
    double origin = sn_graph_clip_position(clip, 0);
    double passes = (position - origin) * clip->passes_per_beat;
    double slack = 1e-12 + fabs(passes) * 1e-15;
    return origin + clip->beats * (backward ? sn_floor(passes - slack) : sn_floor(passes + slack) + 1);
}

/* Pass by pass, since adding laps to a time would round it past an event. */
void sn_graph_clip_events(const sn_graph_clip *clip, sn_lap_time from, sn_lap_time to, bool includes_from, bool stops,
                          sn_event_fn *report, void *user) {
    int64_t first = (int64_t)from.lap;
    int64_t last = (int64_t)to.lap;
    int64_t step = last < first ? -1 : 1;
    int64_t skipped = (last - first) * step - sn_clip_reported_wraps(clip->source, (double)((last - first) * step));
    double entry = step > 0 ? 0 : clip->duration;
    for (int64_t lap = skipped > 0 ? first + skipped * step : first; lap != last + step; lap += step) {
        if (stops && lap == last) break;
        sn_span span = {
            sn_graph_clip_time(clip, (sn_lap_time){(double)lap, lap == first ? from.time : entry}),
            sn_graph_clip_time(clip, (sn_lap_time){(double)lap, lap == last ? to.time : clip->duration - entry}),
            lap == first ? includes_from : clip->loop == SN_LOOP_REPEAT,
        };
        if (span.from != span.to || span.includes_from) sn_clip_events(clip->source, SN_LOOP_ONCE, span, report, user);
    }
}
