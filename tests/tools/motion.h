/* Made-up motion for the tests of compression, and their own measure of its error. */
#ifndef TEST_MOTION_H
#define TEST_MOTION_H

#include "sinew/tools.h"
#include "support/support.h"

#define PRECISION 1e-4

/* A clip that is being put together. Start from {.skeleton, .seed, .key_count, .rate}. */
typedef struct motion {
    const sn_skeleton *skeleton;
    uint64_t seed;
    uint32_t key_count;
    double rate;
    const float *times; /* or NULL */
    sn_interpolation interpolation;
    sn_clip_desc clip;
    sn_arena arena;
} motion;

/* Adds a track with the motion's timing, and gives its zeroed values. */
float *motion_track(motion *m, int32_t target, sn_channel channel);

/* Adds a track that wanders about the rest value by up to about `reach`. */
void motion_wander(motion *m, int32_t target, sn_channel channel, float reach);

/* Turns every node, and moves the roots. */
void motion_dance(motion *m, float reach);

/* Nodes in a row, `bone` apart. */
sn_skeleton *chain_skeleton(uint32_t count, float bone);

/* The largest displacement of the three points at `shell` from any node, or from `only` unless that is SN_NONE. */
double pose_error(const sn_pose *source, const sn_pose *decoded, double shell, int32_t only);

/* What a clip shows on the rest pose. */
void show(const sn_clip *clip, double seconds, sn_pose *pose);

/* Compresses the motion, checks the bounds at its keys and between them, and frees it. */
sn_clip *compress_and_check(motion *m);

void assert_same_pose(const sn_pose *a, const sn_pose *b);

#endif
