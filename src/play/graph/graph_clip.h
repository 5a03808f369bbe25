/* A clip as a graph plays it. Its time follows from the position of a clock, which counts beats.
 * Clips that share a clock are therefore in phase. Where their events match, each is a sync marker and starts a beat.
 */
#ifndef SN_PLAY_GRAPH_GRAPH_CLIP_H
#define SN_PLAY_GRAPH_GRAPH_CLIP_H

#include "base/algebra.h"
#include "base/memory.h"
#include "sinew/clip.h"

/* Times closer than this are the same time. */
#define SN_INSTANT 1e-9

typedef struct sn_graph_clip {
    const sn_clip *source;
    double duration;
    double beats; /* in one pass */
    double passes_per_beat;
    const double *markers; /* the time of each beat and then the first again, rising past the duration; or NULL */
    const struct sn_root_path *path; /* NULL with no root motion */
    double heading;                  /* the starting heading that stays in the pose */
    double pattern;                  /* a hash of the names that its clock's beats follow, or 0 */
    sn_loop loop;
    bool own_clock; /* it has a clock of its own */
    bool reversed, has_events, additive;
} sn_graph_clip;

/* A time within a pass. Ping-pong is not mirrored yet. */
typedef struct sn_lap_time {
    double lap, time;
} sn_lap_time;

/* For numbers within 2^63, without a call. */
static inline double sn_floor(double x) {
    double whole = (double)(int64_t)x;
    return whole > x ? whole - 1 : whole;
}

/* Thirty steps of 1/60 must reach an event at 0.5, so a time within an instant of a whole microsecond becomes that. */
static inline double sn_snap_time(double time) {
    const double no_fraction = 0x1p52; /* adding it rounds */
    double microseconds = time * 1e6;
    double shifted = microseconds + no_fraction;
    double whole = shifted - no_fraction;
    return fabs(microseconds - whole) < SN_INSTANT * 1e6 && microseconds < 1e15 ? whole / 1e6 : time;
}

/* Takes a time at or past the end of a pass into the next. */
static inline sn_lap_time sn_graph_clip_wrap(const sn_graph_clip *clip, sn_lap_time place) {
    if (place.time > clip->duration - SN_INSTANT)
        place = (sn_lap_time){place.lap + 1, place.time > clip->duration ? place.time - clip->duration : 0};
    return (sn_lap_time){place.lap, sn_snap_time(place.time)};
}

/* For a clip that loops forward with no markers. */
static inline sn_lap_time sn_graph_clip_even_place(const sn_graph_clip *clip, double position) {
    double passes = position * clip->passes_per_beat;
    double lap = sn_floor(passes);
    return sn_graph_clip_wrap(clip, (sn_lap_time){lap, (passes - lap) * clip->duration});
}

sn_lap_time sn_graph_clip_any_place(const sn_graph_clip *clip, double position);

/* Where a clip is when its clock is at `position`. */
static inline sn_lap_time sn_graph_clip_place(const sn_graph_clip *clip, double position) {
    bool even = clip->loop != SN_LOOP_ONCE && !clip->reversed && !clip->markers;
    return even ? sn_graph_clip_even_place(clip, position) : sn_graph_clip_any_place(clip, position);
}

static inline bool sn_graph_clip_mirrors(const sn_graph_clip *clip, double lap) {
    return clip->loop == SN_LOOP_PING_PONG && ((int64_t)lap & 1);
}

/* The time to sample. */
static inline double sn_graph_clip_time(const sn_graph_clip *clip, sn_lap_time place) {
    return sn_graph_clip_mirrors(clip, place.lap) ? clip->duration - place.time : place.time;
}

/* The seconds of the clip that a whole-numbered beat takes. */
double sn_graph_clip_marker_pace(const sn_graph_clip *clip, double beat);

static inline double sn_graph_clip_pace(const sn_graph_clip *clip, double beat) {
    return clip->markers ? sn_graph_clip_marker_pace(clip, beat) : clip->duration * clip->passes_per_beat;
}

/* How far through a pass the clip has played, from 0 to 1, and the reverse. */
double sn_graph_clip_progress(const sn_graph_clip *clip, double position);
double sn_graph_clip_position(const sn_graph_clip *clip, double progress);

/* The next position at which a pass ends. For a clip that plays once, that may lie behind. */
double sn_graph_clip_end(const sn_graph_clip *clip, double position, bool backward);

/* Reports the events between two places. With `stops`, a pass that ends right at `to` does not start the next. */
void sn_graph_clip_events(const sn_graph_clip *clip, sn_lap_time from, sn_lap_time to, bool includes_from, bool stops,
                          sn_event_fn *report, void *user);

/* Finds the events that the clips have in common, and gives markers to those whose events follow one pattern.
 * If the clips share a clock, the others spread evenly over its beats. If not, only those that are alone change. */
bool sn_sync_clips(sn_arena *arena, sn_graph_clip *const *clips, uint32_t count, bool share_clock, sn_error *error);

#endif
