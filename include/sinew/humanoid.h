/* Which node of a skeleton plays which part of a human body. */
#ifndef SINEW_HUMANOID_H
#define SINEW_HUMANOID_H

#include "skeleton.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Spine joints are whatever lies between the hips and the chest, and neck joints between the chest and the head. */
typedef enum sn_role {
    SN_ROLE_HIPS,
    SN_ROLE_CHEST, /* the last spine joint, which carries the arms */
    SN_ROLE_HEAD,

    /* The left side. Add SN_ROLE_RIGHT for the right. */
    SN_ROLE_UPPER_LEG,
    SN_ROLE_LOWER_LEG,
    SN_ROLE_FOOT,
    SN_ROLE_TOES,
    SN_ROLE_SHOULDER, /* the collar bone */
    SN_ROLE_UPPER_ARM,
    SN_ROLE_LOWER_ARM,
    SN_ROLE_HAND,
    SN_ROLE_THUMB, /* each finger is three roles, from the hand outward */
    SN_ROLE_INDEX = SN_ROLE_THUMB + 3,
    SN_ROLE_MIDDLE = SN_ROLE_INDEX + 3,
    SN_ROLE_RING = SN_ROLE_MIDDLE + 3,
    SN_ROLE_LITTLE = SN_ROLE_RING + 3
} sn_role;

enum { SN_ROLE_RIGHT = SN_ROLE_LITTLE + 3 - SN_ROLE_UPPER_LEG, SN_ROLE_COUNT = SN_ROLE_UPPER_LEG + 2 * SN_ROLE_RIGHT };

/* The hips and the three joints of each arm and leg are always there. Any other role may be SN_NONE. */
typedef struct sn_humanoid {
    int32_t nodes[SN_ROLE_COUNT];
    bool unsure[SN_ROLE_COUNT]; /* no name confirms the choice, or another node fits as well */
} sn_humanoid;

/* Gives the roles that the skeleton was made with, if they make a whole body. Otherwise it works from names and from
 * the shape of the rest pose. If the skeleton is no humanoid, `error` says what is missing, and every role is SN_NONE.
 */
bool sn_humanoid_find(const sn_skeleton *skeleton, sn_humanoid *humanoid, sn_error *error);

/* "hips", "leftUpperArm", "rightIndex2" and so on. Empty if out of range. */
const char *sn_role_name(int role);

#ifdef __cplusplus
}
#endif
#endif
