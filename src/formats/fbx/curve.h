/* One animated number. */
#ifndef SN_FORMATS_FBX_CURVE_H
#define SN_FORMATS_FBX_CURVE_H

#include "formats/fbx/document.h"

/* A key's flags, as version 7 stores them. */
enum {
    FBX_KEY_CONSTANT = 0x2,
    FBX_KEY_LINEAR = 0x4,
    FBX_KEY_CUBIC = 0x8,
    FBX_KEY_HOLDS_NEXT = 0x100, /* of a constant key */
    FBX_KEY_TCB = 0x200,
    FBX_KEY_USER = 0x400,
    FBX_KEY_FLAT_BESIDE_EQUAL = 0x1000,
    FBX_KEY_TIME_INDEPENDENT = 0x2000,
    FBX_KEY_NO_OVERSHOOT = 0x4000,
    FBX_KEY_WEIGHTED_OUT = 0x1000000,
    FBX_KEY_WEIGHTED_IN = 0x2000000,
    FBX_KEY_WEIGHTED = FBX_KEY_WEIGHTED_OUT | FBX_KEY_WEIGHTED_IN
};

/* Seconds between keys up to which they are taken for the frames of baked animation. */
#define FBX_LONGEST_FRAME (1 / 19.5)

/* A key, and the segment from it to the next. */
typedef struct fbx_key {
    double time; /* seconds */
    float value;
    uint32_t flags;
    float slopes[2];  /* per second, at the segment's start and end */
    float weights[2]; /* the lengths of its Bezier handles, as shares of its duration */
} fbx_key;

typedef struct fbx_extension {
    uint8_t mode;   /* 'K' keeps the slope, 'R' repeats, 'A' adds up repeats, 'M' mirrors; the rest hold */
    double repeats; /* may be infinite */
} fbx_extension;

/* A segment without weights, as a polynomial in the seconds since its start. */
typedef struct fbx_segment {
    double start, end;
    double terms[4];
} fbx_segment;

typedef struct fbx_curve {
    fbx_segment recent; /* that was evaluated */
    fbx_key *keys;
    uint32_t count;
    uint32_t cursor; /* the segment that was used last */
    fbx_extension before, after;
    bool bends, jumps, is_weighted;
    float largest_frame_change; /* between keys a frame apart that are not constant */
} fbx_curve;

/* From an AnimationCurve or, before version 7, a Channel. The keys are in scratch memory, and there may be none. */
bool sn_fbx_read_curve(fbx_document *document, const fbx_record *record, double ticks_per_second, fbx_curve *curve);

static inline double fbx_segment_value(const fbx_segment *segment, double time) {
    double t = time - segment->start;
    return segment->terms[0] + t * (segment->terms[1] + t * (segment->terms[2] + t * segment->terms[3]));
}

double sn_fbx_seek_value(fbx_curve *curve, double time);

/* For a curve with keys. Fastest when times are near one another. */
static inline double fbx_curve_value(fbx_curve *curve, double time) {
    bool is_recent = time > curve->recent.start && time < curve->recent.end;
    return is_recent ? fbx_segment_value(&curve->recent, time) : sn_fbx_seek_value(curve, time);
}

/* The first time after `time` at which a segment ends, repeats included; or infinity. */
double sn_fbx_curve_next_key(fbx_curve *curve, double time);

/* Whether the value may still change outside the keys. */
bool sn_fbx_extends(fbx_extension extension);

#endif
