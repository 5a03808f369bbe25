/* Makes new clips from any clip, exact or compressed: for another skeleton, with fewer values, or with other settings.
 * The result needs `clip` to outlive it, unless that holds only exact keys. Destroy it with sn_clip_destroy. */
#ifndef SINEW_BIND_H
#define SINEW_BIND_H

#include "clip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `morph` is NULL for a node's own channels. */
typedef void sn_unmatched_fn(void *user, const char *node, const char *morph);

typedef struct sn_bind_desc {
    unsigned channels;          /* the set to keep, such as SN_ROTATIONS; 0 keeps all */
    const sn_mask *mask;        /* on the new skeleton: keeps what has a weight above 0. NULL keeps all */
    sn_unmatched_fn *unmatched; /* hears of each animated node and morph that the new skeleton lacks */
    void *user;
} sn_bind_desc;

/* The clip on `skeleton`, which may be its own. Nodes pair by name, as in sn_skeleton_find_node; where a name repeats,
 * the parent's name decides, and then the order. Values carry over as they are: no rest pose takes part.
 * Fails with SN_ERROR_NAME if nothing pairs, and with SN_ERROR_INVALID if the filters leave nothing. */
sn_clip *sn_clip_bind(const sn_clip *clip, const sn_skeleton *skeleton, const sn_bind_desc *desc, sn_error *error);

typedef enum sn_additive {
    SN_ADDITIVE_UNCHANGED,
    SN_ADDITIVE_FIRST, /* the difference from the first frame of the range */
    SN_ADDITIVE_REST   /* the difference from the skeleton's rest pose */
} sn_additive;

/* A time that is at most this many seconds past a clip's end, as a rounded one is, counts as the end. */
#define SN_END_SLACK 0.05

/* What is zero or NULL stays as the clip has it. */
typedef struct sn_clip_settings {
    const char *name;
    double from, to; /* seconds: the range that is kept, moved to start at 0 */
    double duration; /* seconds: cuts the range short, or holds its last pose */
    const sn_loop *loop;
    sn_additive additive;
    const sn_event *events; /* in seconds of the result; the clip's own events within the range stay */
    uint32_t event_count;
} sn_clip_settings;

sn_clip *sn_clip_derive(const sn_clip *clip, const sn_clip_settings *settings, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
