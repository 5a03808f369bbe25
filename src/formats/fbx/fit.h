/* Turns any function of some curves into a track. Keys stand where the curves have theirs, so what is straight or
 * cubic between them is kept exactly; anything else gets more keys until it is followed closely. */
#ifndef SN_FORMATS_FBX_FIT_H
#define SN_FORMATS_FBX_FIT_H

#include "formats/fbx/curve.h"

typedef struct fbx_signal {
    sn_channel channel;
    const void *subject;
    void (*sample)(const void *subject, double time, double *value);
    bool is_affine; /* in the values of its curves */

    /* Optional: numbers the pieces of a function that has corners between keys. */
    size_t (*piece)(const void *subject, double time);

    /* Optional: whether to go straight from one key to the next, whatever lies between. */
    bool (*is_shortcut)(const void *subject, double from, double to);
} fbx_signal;

typedef struct fbx_fitter {
    fbx_document *document;
    const fbx_record *place; /* for messages */
    double start, stop;      /* the track's time 0 and its end, on the curves' timeline */
    fbx_curve **curves;      /* all that the signal depends on; from sn_reserve */
    size_t curve_count;
    size_t sample_cost;      /* in steps, for sn_fbx_spend */
    struct fitted_key *keys; /* working memory, from sn_reserve */
} fbx_fitter;

/* Sets the channel, the interpolation and the keys, which last as long as the scene. */
bool sn_fbx_fit(fbx_fitter *fitter, const fbx_signal *signal, sn_track *track);

#endif
