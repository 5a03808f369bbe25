/* A timeline as it is held, and the steps from strips to poses: layout, then pins, then sampling. */
#ifndef SN_PLAY_TIMELINE_H
#define SN_PLAY_TIMELINE_H

#include "base/algebra.h"
#include "base/error.h"
#include "clip/clip.h"
#include "rig/rig.h"
#include "sinew/timeline.h"

/* Times closer than this are one moment: sums of durations never come out exact. */
#define SN_STRIP_INSTANT 1e-6

/* A rigid movement. For a node: its position, and its rotation from rest. */
typedef struct sn_place {
    sn_dvec3 position;
    sn_dquat rotation;
} sn_place;

static inline sn_place place_identity(void) { return (sn_place){{0, 0, 0}, {0, 0, 0, 1}}; }

static inline sn_dvec3 place_point(const sn_place *place, sn_dvec3 point) {
    return dvec3_add(place->position, dquat_rotate(place->rotation, point));
}

static inline sn_dquat place_yaw(double radians) { return dquat_from_axis_angle((sn_dvec3){0, 1, 0}, radians); }

/* `b` acts first. */
static inline sn_place place_mul(const sn_place *a, const sn_place *b) {
    return (sn_place){place_point(a, b->position), dquat_mul(a->rotation, b->rotation)};
}

/* A node's place in two clips, before any offset. */
typedef struct sn_handover {
    sn_place leaving, arriving;
} sn_handover;

/* All that sampling reads of most strips, in two cache lines: with thousands of strips, a seek waits for each line. */
typedef struct sn_live_strip {
    const sn_clip *source;
    double start, end, pass, fade_end;
    double first_time, range; /* in the clip; the range is negative in reverse */
    float influence;
    uint8_t curve;
    bool adds;
    bool plays_once;
    bool lets_go; /* it has a blend_out or a release that nothing overrides */

    sn_place offset;     /* of the object, in the first pass */
    int32_t steady_node; /* what the fade into the strip holds in place, or SN_NONE */
    sn_match steady_match;
} sn_live_strip;

typedef struct sn_laid_strip {
    sn_strip given; /* with the defaults filled in */
    double fade_start, fade_end, end;
    double pass;     /* seconds of one repeat */
    double reach;    /* the latest end of this strip and those before it */
    int32_t node;    /* pinned, or SN_NONE */
    bool any_pinned; /* this strip or one before it */
    sn_place step;   /* what each repeat adds to the offset */

    sn_strip_id id;
    uint32_t revision; /* no two strips, and no two versions of one, share it */
    uint32_t rank;     /* keeps the order of equal starts while sorting */
    bool auto_pin;

    /* Finding these samples clips, so they are kept while the strips meet as they did. */
    sn_handover entry, loop;
    bool loop_known;
    int32_t loop_node;
    uint32_t met_revision; /* of the strip before; 0 if `entry` is not known */
    double met_at, met_for;
} sn_laid_strip;

typedef struct sn_clip_use {
    const sn_clip *clip;
    uint32_t strips;
} sn_clip_use;

typedef struct sn_laid_track {
    sn_laid_strip *strips; /* by start */
    sn_live_strip *live;   /* one for each */
    uint32_t count;
    bool mute, solo, plays;
    bool pinned; /* pins move the object */
    sn_mask *mask;

    /* Finds the strip for a time in constant time: slot s counts the strips that begin in earlier slots. */
    double *beginnings; /* each strip's fade_start */
    uint32_t *slots;
    uint32_t slot_count, slot_room;
    double slots_per_second;

    sn_clip_use *uses;
    uint32_t use_count;
    const char *name;
} sn_laid_track;

struct sn_timeline {
    sn_clip clip;
    sn_laid_track *tracks;
    uint32_t track_count;
    uint32_t last_revision;
    uint8_t *channels; /* what the clips of the playing tracks write; padded to whole groups */
    bool *morphs;
    uint8_t *spare_channels; /* for working those out */
    bool *spare_morphs;
    sn_arena arena;
};

/* strip.c */

/* Checks a strip, whose clip is `source`, and gives it a new revision and id. */
bool sn_strip_prepare(sn_timeline *timeline, const sn_strip *given, sn_laid_strip *strip, sn_error *error);

typedef struct sn_strip_moment {
    uint32_t pass;
    double clip_time;
} sn_strip_moment;

static inline sn_live_strip *strip_live(const sn_laid_track *track, const sn_laid_strip *strip) {
    return track->live + (strip - track->strips);
}

/* Outside the strip, its first or last moment. */
static inline sn_strip_moment strip_moment(const sn_laid_track *track, const sn_laid_strip *strip, double time) {
    const sn_live_strip *live = strip_live(track, strip);
    double repeat = live->plays_once ? 1 : strip->given.repeat;
    double passes = time >= live->end ? repeat : dclamp((time - live->start) / live->pass, 0, repeat);
    uint32_t pass = (uint32_t)passes;
    if (pass && pass == repeat) pass--;
    return (sn_strip_moment){pass, live->first_time + (passes - pass) * live->range};
}

static inline double strip_first_time(const sn_strip *given) { return given->reverse ? given->to : given->from; }

/* Seconds for which a strip and the one before it both play. */
static inline double strip_overlap(const sn_laid_strip *before, const sn_laid_strip *strip) {
    return fmax(fmin(before->end, strip->end) - strip->given.start, 0);
}

/* layout.c */

/* Makes room for `count` strips, and for one more clip. */
bool sn_strips_reserve(const sn_timeline *timeline, sn_laid_track *track, uint32_t count, sn_error *error);

/* Counts a strip's clip in or out. True if that changes which clips the track has. */
bool sn_strips_use_clip(sn_laid_track *track, const sn_clip *clip);
bool sn_strips_drop_clip(sn_laid_track *track, const sn_clip *clip);

/* Orders and times the strips after a change at `first`. Gives the first strip that is affected. */
uint32_t sn_strips_lay_out(sn_laid_track *track, uint32_t first);

/* How many strips have begun by `time`. */
uint32_t sn_strips_begun(const sn_laid_track *track, double time);

/* The earliest strip that shows while `last` is the latest to have begun. */
static inline uint32_t strips_first_showing(const sn_laid_track *track, uint32_t last, double time) {
    while (last > 0 && time < track->live[last].fade_end) last--;
    return last;
}

void sn_timeline_update_duration(sn_timeline *timeline);

/* After a change to which tracks play, or to the clips that they have. */
void sn_timeline_update_coverage(sn_timeline *timeline);

/* probe.c */

/* Working memory for measuring strips. */
typedef struct sn_strip_probe {
    const sn_skeleton *skeleton;
    sn_pose *poses[4];
    sn_mat4 *matrices[2];
    float *scores;
    uint8_t *moving; /* not 0 for the nodes that sn_probe_mark_moving found */
    uint8_t *channels;
    bool *morphs;
    bool *feet;
    bool feet_known;
} sn_strip_probe;

/* Free it with sn_free. */
sn_strip_probe *sn_probe_create(const sn_skeleton *skeleton, sn_error *error);

/* A strip at a time of its clip, alone on the rest pose. Each of these overwrites poses[0]. */
typedef struct sn_strip_at {
    const sn_laid_track *track;
    const sn_laid_strip *strip;
    double clip_time;
} sn_strip_at;

sn_place sn_probe_place(sn_strip_probe *probe, sn_strip_at at, int32_t node);
void sn_probe_matrices(sn_strip_probe *probe, sn_strip_at at, sn_mat4 *matrices);

/* Marks the nodes that either clip moves, directly or through a parent. */
void sn_probe_mark_moving(sn_strip_probe *probe, const sn_clip *a, const sn_clip *b);

/* The foot that stays lowest and stillest in both strips, for `seconds` from these moments. */
int32_t sn_probe_planted_foot(sn_strip_probe *probe, sn_strip_at leaving, sn_strip_at arriving, double seconds);

/* pins.c */

sn_place sn_node_place(const sn_pose *pose, int32_t node);

/* The movement of the world that makes `from` match `to`. */
sn_place sn_place_movement(const sn_place *from, const sn_place *to, sn_match match);

/* The same from a node's arriving to its leaving, both under `offset`. */
sn_place sn_handover_movement(const sn_handover *handover, const sn_place *offset, sn_match match);

/* Finds the offsets of the strips from `first` on. */
void sn_strips_pin(sn_laid_track *track, uint32_t first, sn_strip_probe *probe);

sn_place sn_strip_offset(const sn_laid_track *track, const sn_laid_strip *strip, uint32_t pass);

/* sample.c */

/* Lays a strip over `under`, into another pose. */
void sn_strip_apply(sn_strip_at at, float weight, const sn_pose *under, sn_pose *out);

/* Lays the track, up to strip `last`, over poses[0], and gives the object's place. Reorders the three poses. */
sn_place sn_strips_apply(const sn_laid_track *track, uint32_t last, double time, sn_pose **poses);

/* Writes the root nodes of `from`, moved by `object`. The poses may be the same. */
void sn_place_roots(const sn_pose *from, const sn_place *object, sn_pose *to);

void sn_timeline_sample_clip(const sn_clip *clip, double seconds, sn_pose *pose);

/* joins.c */

/* The join into a strip, without its jump, travel and slide, which cost far more. */
sn_join sn_probe_join(sn_strip_probe *probe, const sn_laid_track *track, uint32_t index);

/* events.c */

void sn_timeline_report_events(const sn_clip *clip, sn_span span, const sn_event_sink *sink);
uint32_t sn_timeline_inner_passes(const sn_clip *clip);

#endif
