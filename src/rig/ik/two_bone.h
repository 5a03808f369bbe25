#ifndef SN_RIG_IK_TWO_BONE_H
#define SN_RIG_IK_TWO_BONE_H

#include "rig/ik/ik.h"

/* sn_ik_two_bone_turns, from the model-space matrices of the limb's three nodes. */
SN_WIDE_DECLARE(bool, sn_two_bone_solve,
                (const sn_mat4 *const joints[3], const sn_two_bone *ik, float weight, sn_quat turns[2]));

/* Below this square of the sine between them, two bones are in line. */
#define SN_STRAIGHT_LIMB 1e-5F

#endif
