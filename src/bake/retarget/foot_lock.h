/* Corrections to a retargeted humanoid's legs that only the whole clip can give. */
#ifndef SN_BAKE_RETARGET_FOOT_LOCK_H
#define SN_BAKE_RETARGET_FOOT_LOCK_H

#include "rig/retarget/plan.h"

/* One leg in one frame, in the target's space. */
typedef struct sn_leg_frame {
    sn_vec3 source[2], target[2]; /* the ankle and the ball */
    sn_vec3 sole_up;
    sn_vec3 hip;
    sn_vec3 free_leg; /* from the hip to the ankle, if the leg only copied the source's directions */
    float grips[2];   /* how firmly the ankle and the ball are planted, until the next frame */
    sn_vec3 turn;     /* the foot's correction: an axis, times radians */
} sn_leg_frame;

typedef struct sn_lock_frame {
    sn_leg_frame legs[2];
    sn_leg_shifts shifts;
} sn_lock_frame;

typedef struct sn_foot_lock {
    const sn_retarget *retarget;
    sn_lock_frame *frames; /* zeroed */
    uint32_t frame_count;
    double rate;
    bool loops; /* the last frame repeats the first */
} sn_foot_lock;

/* Observe every frame, solve, and then pose each. The first and the last retarget `source` into `target`. */
void sn_foot_lock_observe(sn_foot_lock *lock, uint32_t frame, const sn_pose *source, sn_pose *target);
bool sn_foot_lock_solve(sn_foot_lock *lock, sn_arena *work, sn_error *error);
void sn_foot_lock_pose(const sn_foot_lock *lock, uint32_t frame, const sn_pose *source, sn_pose *target);

#endif
