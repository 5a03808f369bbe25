/* Inverse kinematics: functions that turn some nodes of a pose. Points and directions are in model space unless a
 * field says otherwise.
 *
 * `weight` fades the effect from none (0, or NaN) to all (1). Nodes that are out of range or out of order, and targets
 * that are not finite, leave the pose as it was. Nothing here allocates or keeps state. */
#ifndef SINEW_IK_H
#define SINEW_IK_H

#include "pose.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_CHAIN 64 /* nodes in a chain, an aim or a spring */
#define SN_MAX_LEGS 16

/* Each node lies below the one before. Others, such as twist joints, may lie between. */
typedef struct sn_limb {
    int32_t root, middle, end;
    /* The axis, in the middle node's own space, about which a positive turn bends the limb.
     * Zero takes it from how the limb is bent in the pose or, if it is straight there, at rest. */
    sn_vec3 hinge;
} sn_limb;

typedef struct sn_two_bone {
    sn_limb limb;
    sn_vec3 target;
    sn_vec3 pole;  /* a point for the knee or elbow to face */
    bool has_pole; /* without one the limb swings by the shortest way */
    bool keep_end; /* the end node keeps its model-space rotation */
    float soften;  /* the last part of the limb's reach, from 0 to 1, over which it eases into being straight */
} sn_two_bone;

/* Puts the limb's end on the target, or as near as it goes. Returns whether it got there. */
bool sn_ik_two_bone(sn_pose *pose, const sn_two_bone *ik, float weight);

/* The same from one model-space matrix per node. The new local rotations of the root and the middle are their old ones
 * times turns[0] and turns[1]. The nodes must be in range. `keep_end` and the rest pose take no part. */
bool sn_ik_two_bone_turns(const sn_mat4 *matrices, const sn_two_bone *ik, float weight, sn_quat turns[2]);

typedef struct sn_aim_joint {
    int32_t node;
    float share; /* of the turn, against the other joints' shares; 0 is 1 */
    float limit; /* radians that this joint may turn; 0 is no limit */
} sn_aim_joint;

typedef struct sn_aim {
    const sn_aim_joint *joints; /* each below the one before, as in spine, neck, head; the last one aims */
    uint32_t joint_count;
    sn_vec3 target;
    sn_vec3 forward; /* what aims, in the last node's own space; zero is whatever faces the model's +Z at rest */
    sn_vec3 offset;  /* where the eye or the muzzle is, in the same space */
    sn_vec3 up;      /* joints turn about this and then tilt, so a head does not roll; zero turns by the shortest way */
    float limit;     /* radians that the aim may move in all; 0 is no limit */
} sn_aim;

/* Points the last joint at the target. Returns whether the limits allowed that. */
bool sn_ik_aim(sn_pose *pose, const sn_aim *aim, float weight);

typedef struct sn_chain {
    int32_t root, end; /* the root and every node between the two may turn */
    sn_vec3 target;
    float limit;         /* radians between one bone and the next; 0 is no limit */
    float tolerance;     /* metres; 0 is a ten-thousandth of the chain's length */
    uint32_t iterations; /* the most to try; 0 is 48, and more than 1024 is 1024 */
} sn_chain;

/* Puts the chain's end on the target, or as near as it goes. Returns whether it got within the tolerance. */
bool sn_ik_chain(sn_pose *pose, const sn_chain *chain, float weight);

/* The ground under a foot. Zeroed, it is the floor that clips are made on: level, at y = 0. */
typedef struct sn_ground {
    float height;
    sn_vec3 normal;
} sn_ground;

typedef struct sn_leg {
    sn_limb limb; /* hip, knee and ankle */
    sn_ground ground;
} sn_leg;

/* Reports the ground above or below an ankle. `ground` starts as the leg's own, and may be left so. */
typedef void sn_ground_fn(void *user, uint32_t leg, sn_vec3 ankle, sn_ground *ground);

typedef struct sn_feet {
    const sn_leg *legs;
    uint32_t leg_count;
    int32_t pelvis;      /* moves up or down with the lowest foot; SN_NONE for no such node */
    float max_step;      /* metres that a foot may move up or down; 0 is half the leg's length */
    float max_tilt;      /* radians that a foot may tilt; 0 is 45 degrees */
    sn_ground_fn *probe; /* may be NULL */
    void *user;
} sn_feet;

/* Moves each foot so that it is as far above the ground as the pose has it above y = 0, and tilts it to the slope. */
void sn_ik_feet(sn_pose *pose, const sn_feet *feet, float weight);

#ifdef __cplusplus
}
#endif
#endif
