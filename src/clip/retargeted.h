/* A clip on its way to another skeleton: what playing it retargeted and converting it have in common. */
#ifndef SN_CLIP_RETARGETED_H
#define SN_CLIP_RETARGETED_H

#include "base/memory.h"
#include "sinew/retarget.h"

typedef struct sn_retargeted {
    const sn_clip *clip;
    sn_retarget *retarget;
    int32_t *collapsed; /* source nodes whose rest positions stand in for their tracks */
    uint32_t collapsed_count;
} sn_retargeted;

/* `take` starts zeroed. Close it even if this fails. */
bool sn_retargeted_open(sn_retargeted *take, const sn_clip *clip, const sn_skeleton *target,
                        const sn_retarget_desc *desc, sn_error *error);
void sn_retargeted_close(sn_retargeted *take);

/* Samples the clip into a pose of its own skeleton, fit for sn_retarget_pose. */
void sn_retargeted_source(const sn_retargeted *take, double seconds, sn_pose *source);

/* Adds the channels that sn_retarget_pose writes to a set for each node of the target. */
void sn_retargeted_coverage(const sn_retargeted *take, uint8_t *node_channels);

/* Poses spread evenly over a clip, which last as long as the arena. */
sn_pose **sn_spread_samples(const sn_clip *clip, uint32_t *count, sn_arena *arena, sn_error *error);

/* A pose at rest that lasts as long as the arena. */
sn_pose *sn_arena_pose(sn_arena *arena, const sn_skeleton *skeleton, sn_error *error);

#endif
