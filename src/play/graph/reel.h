/* A reel is a clip as a graph plays it. Its time follows from the position of a clock, which counts beats.
 * Reels that share a clock are therefore in phase. Where their events match, each such event starts a beat. */
#ifndef SN_PLAY_GRAPH_REEL_H
#define SN_PLAY_GRAPH_REEL_H

#include "base/algebra.h"
#include "base/memory.h"
#include "sinew/clip.h"

/* Times closer than this are the same time. */
#define SN_INSTANT 1e-9

typedef struct sn_reel {
    const sn_clip *clip;
    double duration;
    double beats; /* in one pass */
    double passes_per_beat;
    const double *marks; /* the time of each beat and then the first again, rising past the duration; or NULL */
    const struct sn_root_path *path; /* NULL with no root motion */
    double heading;                  /* the starting heading that stays in the pose */
    double pattern;                  /* a hash of the names that its clock's beats follow, or 0 */
    sn_loop loop;
    bool alone; /* it has a clock of its own */
    bool reversed, has_events, additive;
} sn_reel;

/* A time within a pass. Ping-pong is not mirrored yet. */
typedef struct sn_lap_time {
    double lap, time;
} sn_lap_time;

/* For numbers within 2^63, without a call. */
static inline double sn_floor(double x) {
    double whole = (double)(int64_t)x;
    return whole > x ? whole - 1 : whole;
}

sn_lap_time sn_reel_place(const sn_reel *reel, double position);

static inline bool sn_reel_mirrors(const sn_reel *reel, double lap) {
    return reel->loop == SN_LOOP_PING_PONG && ((int64_t)lap & 1);
}

/* The time to sample. */
static inline double sn_reel_time(const sn_reel *reel, sn_lap_time place) {
    return sn_reel_mirrors(reel, place.lap) ? reel->duration - place.time : place.time;
}

/* The seconds of the clip that a whole-numbered beat takes. */
double sn_reel_marked_pace(const sn_reel *reel, double beat);

static inline double sn_reel_pace(const sn_reel *reel, double beat) {
    return reel->marks ? sn_reel_marked_pace(reel, beat) : reel->duration * reel->passes_per_beat;
}

/* How far through a pass the reel has played, from 0 to 1, and the reverse. */
double sn_reel_progress(const sn_reel *reel, double position);
double sn_reel_position(const sn_reel *reel, double progress);

/* The next position at which a pass ends. For a reel that plays once, that may lie behind. */
double sn_reel_end(const sn_reel *reel, double position, bool backward);

/* Reports the events between two places. With `stops`, a pass that ends right at `to` does not start the next. */
void sn_reel_events(const sn_reel *reel, sn_lap_time from, sn_lap_time to, bool includes_from, bool stops,
                    sn_event_fn *report, void *user);

/* Finds the events that the reels have in common, and gives marks to those whose events follow one pattern.
 * If the reels share a clock, the others spread evenly over its beats. If not, only those that are alone change. */
bool sn_reels_match(sn_arena *arena, sn_reel *const *reels, uint32_t count, bool share_clock, sn_error *error);

#endif
