/* Corrections to a retargeted humanoid's legs that only the whole clip can give. */
#ifndef SN_BAKE_RETARGET_FOOTWORK_H
#define SN_BAKE_RETARGET_FOOTWORK_H

#include "rig/retarget/plan.h"

/* One leg in one frame, in the target's space. */
typedef struct sn_footprint {
    sn_vec3 source[2], target[2]; /* the ankle and the ball */
    sn_vec3 sole_up;
    sn_vec3 hip;
    sn_vec3 free_leg; /* from the hip to the ankle, if the leg only copied the source's directions */
    float grips[2];   /* how firmly the ankle and the ball are planted, until the next frame */
    sn_vec3 turn;     /* the foot's correction: an axis, times radians */
} sn_footprint;

typedef struct sn_footfall {
    sn_footprint legs[2];
    sn_leg_shifts shifts;
} sn_footfall;

typedef struct sn_footwork {
    const sn_retarget *retarget;
    sn_footfall *frames; /* zeroed */
    uint32_t frame_count;
    double rate;
    bool loops; /* the last frame repeats the first */
} sn_footwork;

/* Observe every frame, solve, and then pose each. The first and the last retarget `source` into `target`. */
void sn_footwork_observe(sn_footwork *footwork, uint32_t frame, const sn_pose *source, sn_pose *target);
bool sn_footwork_solve(sn_footwork *footwork, sn_arena *work, sn_error *error);
void sn_footwork_pose(const sn_footwork *footwork, uint32_t frame, const sn_pose *source, sn_pose *target);

#endif
