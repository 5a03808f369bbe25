/* What every clip has, and the hooks of storages other than exact keys. */
#ifndef SN_CLIP_CLIP_H
#define SN_CLIP_CLIP_H

#include "sinew/clip.h"

/* Lanes of a clip's group that go to one group of a pose. */
typedef struct sn_lane_move {
    uint8_t sources[8]; /* for each of the pose's lanes */
    uint8_t lanes[3];   /* those of the pose that take a position, a rotation and a scale; of morphs, the first */
    uint16_t group;     /* among the pose's nodes, or its morphs */
} sn_lane_move;

/* Eight of a clip's nodes, or after the last of those eight of its morphs. */
typedef struct sn_selected_group {
    uint8_t lanes[3]; /* those that are read */
    bool aligned;     /* there is one move, lane for lane. Only then may it name values that the clip lacks */
    uint8_t move_count;
    const sn_lane_move *moves;
} sn_selected_group;

/* Some of a clip's values, and where they go in a pose of any skeleton. */
typedef struct sn_selection {
    uint32_t first_group, end_group;
    const sn_selected_group *groups; /* from the first */
} sn_selection;

typedef struct sn_event_sink {
    sn_event_fn *report;
    void *user;
    bool full; /* `report` may set this, to be spared the rest */
} sn_event_sink;

/* Any hook may be NULL. Hooks deal with the storage alone: callers handle the clip's `tracks` and `events`. */
typedef struct sn_clip_kind {
    /* `seconds` lies within the clip. Runs before the exact tracks are written. */
    void (*sample)(const sn_clip *clip, double seconds, sn_pose *pose);
    /* The same for sn_clip_sample_whole. It may decline, with false. */
    bool (*sample_whole)(const sn_clip *clip, double seconds, sn_pose *pose);
    /* The same for a selection. */
    void (*select)(const sn_clip *clip, double seconds, const sn_selection *selection, sn_pose *pose);
    /* Adds to what is marked already. */
    void (*coverage)(const sn_clip *clip, uint8_t *node_channels, bool *morphs);
    /* Reports events in place of the clip's own. The span lies within the clip. */
    void (*events)(const sn_clip *clip, sn_span span, const sn_event_sink *sink);
    /* The most passes of other clips that `events` goes through for the whole clip: 1 to SN_MAX_EVENT_PASSES. */
    uint32_t (*inner_passes)(const sn_clip *clip);
    /* Frames per second at which linear keys follow the storage well. */
    double (*rate)(const sn_clip *clip);
    /* The time of the storage's first frame after `seconds`, or infinity. Without it, frames are at the rate. */
    double (*next_frame)(const sn_clip *clip, double seconds);
    size_t (*size)(const sn_clip *clip);
    sn_accuracy (*accuracy)(const sn_clip *clip);
    /* Frees all but the clip's own block. */
    void (*release)(sn_clip *clip);
} sn_clip_kind;

/* A clip that sn_clip_destroy takes starts a block from sn_alloc. */
struct sn_clip {
    const sn_clip_kind *kind; /* NULL if it has only exact keys */
    const void *data;         /* the kind's */
    const sn_skeleton *skeleton;
    double duration;
    const sn_track *tracks;
    const sn_event *events; /* by time */
    const char *name;
    uint32_t track_count, event_count;
    sn_loop loop;
    bool additive;
};

/* sn_clip_create, with `size` zeroed bytes for a kind's data in the same block. */
sn_clip *sn_clip_create_with_data(const sn_skeleton *skeleton, const sn_clip_desc *desc, size_t size, void **data,
                                  sn_error *error);

/* Checks a track's target, times and values. */
bool sn_track_validate(const sn_track *track, const sn_skeleton *skeleton, sn_error *error);

/* Checks a clip's settings, tracks and events, but not its kind's data. */
bool sn_clip_validate(const sn_clip *clip, sn_error *error);

/* The time of the last key of any track, or the stated duration. */
double sn_clip_desc_duration(const sn_clip_desc *desc);

/* How many places before tracks[index] a nearby track has the same array of key times, or 0. */
uint32_t sn_tracks_same_times(const sn_track *tracks, uint32_t index);

/* sn_clips_find for any list of clips. Gives an index, or SN_NONE. */
int32_t sn_clip_index(const void *clips, uint32_t count, const char *(*name_at)(const void *clips, uint32_t index),
                      const char *name, sn_error *error);

/* Writes each track's value at `seconds`. */
void sn_tracks_sample(const sn_track *tracks, uint32_t count, double seconds, sn_pose *pose);

/* sn_clip_events for a clip that plays once. */
void sn_clip_events_once(const sn_clip *clip, sn_span span, const sn_event_sink *sink);

/* How many of the `wraps` that a span makes have their events reported. The repeats within a timeline count toward
 * SN_MAX_EVENT_PASSES too, or loops within loops would multiply. */
uint32_t sn_clip_reported_wraps(const sn_clip *clip, double wraps);

/* The member of a set of channels that stands for `channel`. */
static inline unsigned sn_channel_bit(sn_channel channel) {
    return channel == SN_CHANNEL_EULER ? (unsigned)SN_ROTATIONS : 1U << channel;
}

#endif
