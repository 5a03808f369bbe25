/* Humanoid skeletons with the names and hierarchies of well-known families of rigs. */
#ifndef TEST_RIGS_H
#define TEST_RIGS_H

#include "support/support.h"

typedef enum rig_family {
    RIG_MIXAMO,
    RIG_CMU,
    RIG_BIOVISION,
    RIG_UNREAL,
    RIG_UNITY,
    RIG_VRM,
    RIG_RIGIFY_META,
    RIG_RIGIFY_FLAT,
    RIG_BIPED,
    RIG_KAYKIT,
    RIG_UNNAMED,
    RIG_FAMILY_COUNT
} rig_family;

typedef struct rig_desc {
    rig_family family;
    uint64_t seed;   /* gives each node axes of its own; 0 leaves them the model's */
    float unit;      /* 0 is 1 */
    float arms_down; /* radians from a T-pose */
    bool stocky;     /* short legs, wide hips and large feet */
    bool z_up;
    bool folded; /* at rest every bone lies along X, as in some captures */
    sn_simd simd;
} rig_desc;

typedef struct rig {
    sn_skeleton *skeleton;
    sn_pose *pose;
    sn_pose *t_pose;
    int32_t roles[SN_ROLE_COUNT];
} rig;

rig rig_create(rig_desc desc);
void rig_destroy(rig *made);

sn_vec3 rig_at(const rig *made, int role);

/* From a role's joint to the next role's. */
sn_vec3 rig_direction(const rig *made, int role);

/* How a joint has turned from the T-pose, in model space. */
sn_quat rig_turn(const rig *made, int role);

/* Turns a joint further, by angles about what were the model's axes in the T-pose. */
void rig_bend(rig *made, int role, sn_vec3 radians);

/* A random pose in which knees and elbows bend as they should. */
void rig_strike_pose(rig *made, uint64_t *seed);

#endif
