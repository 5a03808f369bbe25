/* Puts one take's bindings in place, and gathers the curves that a value depends on. */
#ifndef SN_FORMATS_FBX_EVALUATOR_H
#define SN_FORMATS_FBX_EVALUATOR_H

#include "formats/fbx/file.h"
#include "formats/fbx/fit.h"

typedef struct fbx_indices {
    uint32_t *items; /* from sn_reserve */
    size_t count;
} fbx_indices;

typedef struct fbx_evaluator {
    fbx_file *file;
    fbx_document *document;
    fbx_indices nodes, morphs; /* those that the take may change, rising */
    fbx_fitter fitter;         /* holds the gathered curves */
    uint64_t scratch_use;
    bool failed;                /* while gathering */
    bool is_animated, is_plain; /* what has been gathered */
    sn_track *tracks;           /* fitted for the take so far; from sn_reserve */
    uint32_t track_count;
} fbx_evaluator;

fbx_evaluator sn_fbx_evaluator(fbx_file *file);
void sn_fbx_free_evaluator(fbx_evaluator *e);

bool sn_fbx_enter_take(fbx_evaluator *e, const fbx_take *take);
void sn_fbx_leave_take(const fbx_take *take);

/* Both empty what has been gathered. The second also frees the curves that were read. */
void sn_fbx_start_gathering(fbx_evaluator *e);
void sn_fbx_forget_curves(fbx_evaluator *e);

void sn_fbx_gather(fbx_evaluator *e, const fbx_property *property);
bool sn_fbx_gather_binding(fbx_evaluator *e, fbx_binding *binding);

/* rest_pose.c: sets the nodes' transforms, which depend on whether any take scales a node unevenly. */
bool sn_fbx_settle_rest_pose(fbx_evaluator *e);

#endif
