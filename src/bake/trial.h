/* A scene's clips and timelines as a pack would have them, for trying out what names them. */
#ifndef SN_BAKE_TRIAL_H
#define SN_BAKE_TRIAL_H

#include "bake/scene.h"
#include "pack/clip_list.h"

typedef struct sn_trial {
    sn_skeleton *skeleton;
    sn_clip_list list; /* the clips, then the timelines */
    sn_arena arena;
    uint64_t graph_bytes; /* of those tried so far */
} sn_trial;

/* Starts from a zeroed trial. End it whatever the outcome. */
bool sn_trial_start(const sn_scene *scene, bool with_keys, sn_trial *run, sn_error *error);
void sn_trial_end(sn_trial *run);

/* Whether a pack of the scene could play the graph. */
bool sn_trial_graph(sn_trial *run, const sn_graph_desc *desc, sn_error *error);

/* The same for all of its own timelines and graphs. */
bool sn_scene_check_playable(const sn_scene *scene, sn_error *error);

#endif
