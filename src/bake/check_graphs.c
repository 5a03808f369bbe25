#include "bake/trial.h"

bool sn_trial_graph(const sn_scene *scene, const sn_trial *run, const sn_graph_desc *desc, sn_error *error) {
    for (uint32_t i = 0; desc->nodes && i < desc->node_count; i++)
        if (desc->nodes[i].source)
            return SN_FAIL(error, SN_ERROR_INVALID, "a scene's nodes name their clips in 'clip'");
    sn_graph *graph =
        sn_graph_create(run->skeleton, desc, run->clips, scene->clip_count + scene->timeline_count, error);
    bool sound = graph != NULL;
    sn_graph_destroy(graph);
    return sound;
}

bool sn_scene_check_graphs(const sn_scene *scene, sn_error *error) {
    if (!scene->graph_count) return true;
    sn_trial run = {0};
    bool sound = sn_trial_start(scene, false, &run, error);
    for (const sn_graph_desc *desc = scene->graphs; sound && desc < scene->graphs + scene->graph_count; desc++)
        sound = sn_trial_graph(scene, &run, desc, error) ||
                SN_FAIL_AT(error, "graph '%.200s'", desc->name ? desc->name : "");
    sn_trial_end(scene, &run);
    return sound;
}
