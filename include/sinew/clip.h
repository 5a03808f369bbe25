/* A clip is a function from time to some of a pose's values. It may hold exact keys, compressed curves or both. */
#ifndef SINEW_CLIP_H
#define SINEW_CLIP_H

#include "pose.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sn_clip sn_clip;

typedef enum sn_channel {
    SN_CHANNEL_POSITION, /* 3 floats a value */
    SN_CHANNEL_ROTATION, /* 4: a quaternion */
    SN_CHANNEL_SCALE,    /* 3 */
    SN_CHANNEL_MORPH,    /* 1 */
    SN_CHANNEL_EULER     /* 3: a rotation as radians about x, y and z, interpolated as angles */
} sn_channel;

/* Sets of channels. Euler tracks count as rotations. */
enum { SN_POSITIONS = 1, SN_ROTATIONS = 2, SN_SCALES = 4, SN_MORPHS = 8, SN_ALL_CHANNELS = 15 };

typedef enum sn_interpolation {
    SN_LINEAR, /* quaternions take the shorter arc */
    SN_STEP,
    SN_CUBIC, /* as in glTF: each key is an in-tangent, a value and an out-tangent, with tangents per second */
    SN_SMOOTH /* cubic, with tangents taken from the neighbouring keys */
} sn_interpolation;

/* The keys of one channel of one node. Before the first key and after the last, the value holds. */
typedef struct sn_track {
    int32_t target; /* a node, or for SN_CHANNEL_MORPH a morph */
    sn_channel channel;
    sn_interpolation interpolation;
    sn_euler_order order;
    uint32_t key_count;
    const float *times; /* seconds, never falling; NULL puts key i at exactly i / rate */
    double rate;        /* keys per second */
    const float *values;
} sn_track;

/* Floats in one value, and in one key. */
uint32_t sn_channel_width(sn_channel channel);
uint32_t sn_track_key_width(const sn_track *track);

double sn_track_key_time(const sn_track *track, uint32_t key);

/* Writes sn_channel_width floats. The track has at least one key. */
void sn_track_sample(const sn_track *track, double seconds, float *value);

typedef enum sn_loop {
    SN_LOOP_REPEAT,
    SN_LOOP_ONCE, /* holds at either end */
    SN_LOOP_PING_PONG
} sn_loop;

typedef struct sn_event {
    double time; /* seconds into the clip */
    const char *name;
} sn_event;

typedef struct sn_clip_desc {
    const char *name;
    double duration; /* seconds; 0 means until the last key */
    sn_loop loop;    /* for players: sampling always clamps */
    bool additive;   /* the values are differences, for sn_pose_add */
    const sn_track *tracks;
    uint32_t track_count;
    const sn_event *events;
    uint32_t event_count;
} sn_clip_desc;

/* A clip of exact keys. Copies all that it needs, with the skeleton's allocator. The skeleton must outlive it. */
sn_clip *sn_clip_create(const sn_skeleton *skeleton, const sn_clip_desc *desc, sn_error *error);

/* For any clip that a function returned without `const`. */
void sn_clip_destroy(sn_clip *clip);

/* Gives the size of a clip that was created, compressed or loaded, as bytes of its own, and writes them if they fit.
 * For any other clip it gives 0. */
size_t sn_clip_save(const sn_clip *clip, void *bytes, size_t capacity);

/* Copies a saved clip. Safe on untrusted bytes. The skeleton must have the rest pose that it was saved with. */
sn_clip *sn_clip_load(const sn_skeleton *skeleton, const void *bytes, size_t size, sn_error *error);

/* Writes the tracks that the clip has and leaves the others alone. Time is clamped to the clip, and NaN is 0.
 * Threads may share `clip`, but not `pose`. A pose of another skeleton is left untouched: bind the clip first. */
void sn_clip_sample(const sn_clip *clip, double seconds, sn_pose *pose);

/* Writes the whole pose: what the clip lacks is at rest or, if it is additive, no difference. This is quicker than
 * sn_pose_reset or sn_pose_clear and then sn_clip_sample. */
void sn_clip_sample_whole(const sn_clip *clip, double seconds, sn_pose *pose);

/* The same for one node's `channels`, a set in which SN_MORPHS means the node's morphs. Only its part of the clip is
 * decoded. To play any other part of a clip, see sn_clip_bind. */
void sn_clip_sample_node(const sn_clip *clip, double seconds, int32_t node, unsigned channels, sn_pose *pose);

const char *sn_clip_name(const sn_clip *clip);
double sn_clip_duration(const sn_clip *clip);
sn_loop sn_clip_loop(const sn_clip *clip);
bool sn_clip_is_additive(const sn_clip *clip);
const sn_skeleton *sn_clip_skeleton(const sn_clip *clip);

/* The tracks that are held as exact keys. */
const sn_track *sn_clip_tracks(const sn_clip *clip, uint32_t *count);

/* Which values the clip writes: a set of channels per node, and a flag per morph. */
void sn_clip_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs);

/* All that the clip costs in memory when fully resident. */
size_t sn_clip_size(const sn_clip *clip);

/* The largest error that was measured at a key of the source when the clip was compressed. */
typedef struct sn_accuracy {
    double error; /* in the skeleton's units; 0 for exact keys */
    double time;
    int32_t node; /* SN_NONE if there is no error */
} sn_accuracy;

sn_accuracy sn_clip_accuracy(const sn_clip *clip);

/* The time in the clip after playing it for `seconds`, which may be negative. */
double sn_loop_time(sn_loop loop, double duration, double seconds);

/* A stretch of playing time, not wrapped by any loop. It runs backward if `to` is less than `from`. */
typedef struct sn_span {
    double from, to;
    bool includes_from; /* `to` is always included, so only the first span of a playback sets this */
} sn_span;

typedef void sn_event_fn(void *user, const sn_event *event);

/* Calls `report` once for each time that the span passes an event, in order. Of a span that wraps more than
 * SN_MAX_EVENT_PASSES times, only that many last passes are reported; the repeats of a timeline's strips count too. */
#define SN_MAX_EVENT_PASSES 4096
void sn_clip_events(const sn_clip *clip, sn_loop loop, sn_span span, sn_event_fn *report, void *user);

/* The first clip of that name, for "#2" the third, or for "Walk" the only one named like "Armature|Walk".
 * Otherwise NULL, and `error` suggests the nearest name. */
const sn_clip *sn_clips_find(const sn_clip *const *clips, uint32_t count, const char *name, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
