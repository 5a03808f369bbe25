/* Makes a geometry's arrays anew from chosen items of the old ones, to reorder vertices or to add copies of some. */
#ifndef SN_BAKE_GATHER_H
#define SN_BAKE_GATHER_H

#include "base/memory.h"
#include "sinew/model.h"

/* A new array is the first `kept` items of the old, and then the `count` that `sources` names. */
typedef struct sn_gathering {
    sn_arena *arena;
    sn_error *error;
    const uint32_t *sources;
    uint32_t count, kept;
    bool failed;
} sn_gathering;

/* NULL stays NULL. */
const void *sn_gather(sn_gathering *gathering, const void *items, size_t size);

/* These leave counts and indices as they are. */
void sn_gather_influences(sn_gathering *gathering, sn_geometry *geometry);
void sn_gather_attributes(sn_gathering *gathering, sn_geometry *geometry); /* all but the influences */
void sn_gather_offsets(sn_gathering *gathering, sn_morph_target *target);

#endif
