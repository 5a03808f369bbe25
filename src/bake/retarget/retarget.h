#ifndef SN_BAKE_RETARGET_RETARGET_H
#define SN_BAKE_RETARGET_RETARGET_H

#include "bake/scene.h"
#include "rig/retarget/plan.h"
#include "sinew/scene_retarget.h"

/* Poses spread evenly over a clip, which last as long as the arena. */
const sn_pose *const *sn_spread_samples(const sn_clip *clip, uint32_t *count, sn_arena *arena, sn_error *error);

/* A pose at rest that lasts as long as the arena. */
sn_pose *sn_arena_pose(sn_arena *arena, const sn_skeleton *skeleton, sn_error *error);

/* One foot in one frame: its ankle and its ball, in the target's space. */
typedef struct sn_footprint {
    sn_vec3 source[2], target[2];
} sn_footprint;

typedef struct sn_footprints {
    sn_footprint (*frames)[2];
    uint32_t frame_count;
    double rate;
    bool loops; /* the last frame repeats the first */
} sn_footprints;

void sn_footprints_take(const sn_retarget *retarget, const sn_pose *source, const sn_pose *target,
                        sn_footprint feet[2]);

/* Finds how to shift each ankle in each frame so that the target's feet rest whenever the source's do. */
bool sn_footprints_lock(const sn_retarget *retarget, const sn_footprints *prints, sn_vec3 (*shifts)[2], sn_arena *work,
                        sn_error *error);

/* Notes a clip's pairs in the scene, and warns of what was guessed. */
bool sn_retarget_report(sn_scene *scene, const char *clip, const sn_retarget *retarget, const sn_retarget_desc *desc,
                        sn_error *error);

#endif
