#ifndef DEMO_FIGURE_H
#define DEMO_FIGURE_H

#include "shapes.h"

/* The figure's nodes. The right side's follow the left's, in the same order. It faces +Z, so left is +X. */
enum { HIPS, SPINE, CHEST, NECK, HEAD, SHOULDER, ARM, FOREARM, HAND, THIGH, SHIN, FOOT, TOES };
enum { SIDE_JOINTS = TOES - SHOULDER + 1, JOINT_COUNT = SHOULDER + 2 * SIDE_JOINTS };

/* `side` is 1 for left and -1 for right. */
static inline int sided(int joint, float side) { return joint >= SHOULDER && side < 0 ? joint + SIDE_JOINTS : joint; }

/* In model space. At rest every joint has the model's axes. */
sn_vec3 joint_at_rest(int joint, float side);

void add_figure_clips(sn_scene *scene);

#endif
