/* Sinew as a contender, through its public API alone. Its clips and contexts are sn_clip, and its poses sn_pose. */
#ifndef BENCH_PLUGIN_H
#define BENCH_PLUGIN_H

#include "../contender.h"
#include "sinew/tools.h"

typedef struct plugin_rig {
    sn_skeleton *skeleton;
    sn_skin skin; /* of every node */
} plugin_rig;

void plugin_offer_clips(contender_api *api);
void plugin_offer_skinning(contender_api *api);

#endif
