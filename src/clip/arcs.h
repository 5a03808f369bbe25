/* Linear rotation keys are gathered, and then interpolated eight at a time. */
#ifndef SN_CLIP_ARCS_H
#define SN_CLIP_ARCS_H

#include "rig/rig.h"

enum { SN_ARCS_AT_ONCE = 64 };

typedef struct sn_arcs {
    uint32_t count;
    const float *keys[SN_ARCS_AT_ONCE]; /* two quaternions each */
    float fractions[SN_ARCS_AT_ONCE];
    uint32_t nodes[SN_ARCS_AT_ONCE];
} sn_arcs;

/* Writes each node's rotation, and empties the list. */
SN_WIDE_DECLARE(void, sn_arcs_kernel, (sn_arcs * arcs, sn_pose *pose));

#endif
