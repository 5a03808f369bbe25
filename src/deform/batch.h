#ifndef SN_DEFORM_BATCH_H
#define SN_DEFORM_BATCH_H

#include "rig/rig.h"
#include "sinew/batch.h"

/* One node of eight characters: first its transform, and then in the same place its matrix, row by row. */
typedef union sn_batch_node {
    sn_pose_group local;
    float world[3][4][SN_LANES];
} sn_batch_node;

typedef struct sn_batch_step {
    uint32_t node, parent;
} sn_batch_step;

typedef struct sn_batch_joint {
    uint32_t node;
    float offset[3][4]; /* the rows of what the node's matrix is multiplied by */
} sn_batch_joint;

struct sn_batch {
    const sn_skeleton *skeleton;
    sn_batch_node *nodes; /* whole groups of them, then `object` */
    uint32_t object;      /* the roots' parent */
    uint32_t group_count, step_count, joint_count;
    uint32_t *groups; /* those of a pose that any step reads */
    sn_batch_step *steps;
    sn_batch_joint *joints;
    bool rows_3x4;
    sn_arena arena;
};

/* Eight items, each with a matrix. */
SN_WIDE_DECLARE(void, sn_batch_kernel, (sn_batch * batch, const sn_batch_item *items));

#endif
