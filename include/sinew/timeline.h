/* A timeline lays clips out as strips on stacked tracks. Pins move the whole object so that the strips join up.
 * Any time gives the same pose in any order. Threads may share a timeline while none edits it. */
#ifndef SINEW_TIMELINE_H
#define SINEW_TIMELINE_H

#include "clip.h"
#include "curve.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_TIMELINE_TRACKS 256
#define SN_MAX_STRIPS 1000000    /* on one track */
#define SN_MAX_REPEATS 1000000   /* of one strip */
#define SN_MAX_STRIP_SECONDS 1e9 /* for each time in a strip, and its length */
#define SN_MAX_STRIP_OVERLAP 16  /* strips of one track that a descriptor may have in one crossfade */
#define SN_MAX_TIMELINE_DEPTH 2  /* timelines in the strips of timelines, counting the outermost */

/* Of a pack: its timelines' strips and tracks, times its nodes and morphs. This bounds the time that opening takes. */
#define SN_MAX_TIMELINE_WORK (1 << 27)

typedef struct sn_timeline sn_timeline;

/* What a pin carries over from the strip before. */
typedef enum sn_match {
    SN_MATCH_FLOOR,    /* x and z */
    SN_MATCH_HEADING,  /* x, z and the twist about Y */
    SN_MATCH_POSITION, /* x, y and z */
    SN_MATCH_FULL      /* position and rotation */
} sn_match;

/* In place of a node's name: the foot that is planted at the join. */
#define SN_PIN_AUTO "auto"

/* Times are in seconds. */
typedef struct sn_strip {
    const char *clip;      /* a name among the clips given to sn_timeline_create */
    const sn_clip *source; /* or the clip itself, which must outlive the strip; scenes do not take this */

    double start;
    bool after;     /* starts where the strip before it ends, less `overlap`, and moves with it */
    double overlap; /* below 0, a gap */

    double from, to; /* the part of the clip that plays; a `to` of 0 is the clip's end */
    double speed;    /* 0 is 1 */
    double repeat;   /* may be a fraction; 0 is 1 */
    bool reverse;

    double blend_in;  /* from what was showing; a longer crossfade, or a transition, takes its place */
    double blend_out; /* to the tracks below, unless the next strip fades from this one */
    bool transition;  /* fills the gap before this strip with a fade from the last pose of the strip before */
    sn_curve curve;   /* of all those fades, and of the crossfade into this strip */

    float influence; /* 0 is 1 */
    bool mute;       /* keeps its time, with no influence and no events */
    bool add;        /* adds its difference from rest to the tracks below; additive clips always add */
    bool release;    /* shows the tracks below once it ends, instead of holding its last pose */

    const char *pin; /* a node's name, SN_PIN_AUTO or NULL */
    sn_match match;
} sn_strip;

typedef struct sn_timeline_track {
    const char *name;
    const sn_strip *strips; /* in any order */
    uint32_t strip_count;
    const sn_mask_entry *mask; /* with no entries, all nodes */
    uint32_t mask_count;
    bool mute;
    bool solo; /* if any track has this, only those that have it play */
} sn_timeline_track;

typedef struct sn_timeline_desc {
    const char *name;
    const sn_timeline_track *tracks; /* later ones lie on top */
    uint32_t track_count;            /* 0 gives one empty track */
    sn_loop loop;                    /* for players */
} sn_timeline_desc;

/* Copies the descriptor, with the skeleton's allocator. The skeleton and the clips that play must outlive it. */
sn_timeline *sn_timeline_create(const sn_skeleton *skeleton, const sn_timeline_desc *desc, const sn_clip *const *clips,
                                uint32_t clip_count, sn_error *error);

/* A copy to edit, as of a pack's timeline. Its strips have the same ids. */
sn_timeline *sn_timeline_copy(const sn_timeline *timeline, sn_error *error);
void sn_timeline_destroy(sn_timeline *timeline);

/* The timeline as a clip, for players, graphs and other timelines. It gives the name, the duration and the strips'
 * events, and its root nodes carry the object's placement. It follows edits, but a timeline must not be edited while
 * a graph or another timeline holds it. */
const sn_clip *sn_timeline_clip(const sn_timeline *timeline);

/* The timeline that a clip stands for, or NULL. */
const sn_timeline *sn_clip_timeline(const sn_clip *clip);

/* Where the pins have put the object: it is rotated, then moved. */
typedef struct sn_placement {
    double position[3];
    double rotation[4];
} sn_placement;

/* As sn_clip_sample, but the pose stays near the origin and the placement comes apart, so that neither loses
 * precision however far the object travels. */
sn_placement sn_timeline_sample(const sn_timeline *timeline, double seconds, sn_pose *pose);

/* The object's matrix as seen from `origin`, such as the camera's position. NULL is the world's origin. */
sn_mat4 sn_placement_matrix(const sn_placement *placement, const double origin[3]);

/* Names a strip for as long as it is on its timeline. Never 0. */
typedef uint32_t sn_strip_id;

/* A strip as it was laid out. */
typedef struct sn_strip_info {
    sn_strip_id id;
    sn_strip strip; /* with `clip`, `source`, `start` and all defaults filled in; fit for sn_timeline_set */
    double end;
    double fade_start, fade_end; /* of the crossfade, transition or blend into it */
    int32_t pinned;              /* the node, or SN_NONE */
} sn_strip_info;

uint32_t sn_timeline_track_count(const sn_timeline *timeline);
const char *sn_timeline_track_name(const sn_timeline *timeline, uint32_t track);
bool sn_timeline_track_plays(const sn_timeline *timeline, uint32_t track);

/* A track's strips are numbered by their starts. For one that is not there, the id is 0. */
uint32_t sn_timeline_strip_count(const sn_timeline *timeline, uint32_t track);
sn_strip_info sn_timeline_strip(const sn_timeline *timeline, uint32_t track, uint32_t index);
sn_strip_info sn_timeline_find_strip(const sn_timeline *timeline, sn_strip_id id);

/* Edits take a strip's clip from `source`. Each costs time in proportion to the strips after the one that it changes,
 * and on failure changes nothing. A strip that starts `after` another keeps its time when a third comes between. */

/* Puts a strip at its start, or `after` the track's last. Gives its id, or 0. */
sn_strip_id sn_timeline_add(sn_timeline *timeline, uint32_t track, const sn_strip *strip, sn_error *error);

/* Puts a strip ahead of `next`, which makes room if it starts `after`. */
sn_strip_id sn_timeline_insert(sn_timeline *timeline, sn_strip_id next, const sn_strip *strip, sn_error *error);

bool sn_timeline_set(sn_timeline *timeline, sn_strip_id id, const sn_strip *strip, sn_error *error);
bool sn_timeline_move(sn_timeline *timeline, sn_strip_id id, double start, sn_error *error);
bool sn_timeline_trim(sn_timeline *timeline, sn_strip_id id, double from, double to, sn_error *error);
bool sn_timeline_remove(sn_timeline *timeline, sn_strip_id id, sn_error *error);

void sn_timeline_set_mute(sn_timeline *timeline, uint32_t track, bool mute);
void sn_timeline_set_solo(sn_timeline *timeline, uint32_t track, bool solo);

/* How well a strip follows the one before it, on its track alone. Lengths are in metres. */
typedef struct sn_join {
    double time;
    int32_t node;    /* the pinned node, or else the planted foot */
    double jump;     /* between where the two strips put that node as the later one starts */
    double travel;   /* how far the node gets along the ground during the fade or the cut */
    double slide;    /* the part of that which neither clip has by itself */
    double mismatch; /* between the two poses: the root mean square over the nodes that move */
    bool too_far;    /* the mismatch is over an eighth of the figure's size */
} sn_join;

/* Fills one join for each strip of the track but the first. */
bool sn_timeline_measure_joins(const sn_timeline *timeline, uint32_t track, sn_join *joins, sn_error *error);

/* The start, within the last pass of the strip before, at which a strip would mismatch least once pinned. */
bool sn_timeline_best_start(const sn_timeline *timeline, uint32_t track, uint32_t index, double *start,
                            double *mismatch, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
