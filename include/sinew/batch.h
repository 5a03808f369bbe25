/* Poses to palettes for many characters at once, with one character in each vector lane. */
#ifndef SINEW_BATCH_H
#define SINEW_BATCH_H

#include "deform.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Counts that are multiples of this waste no work. */
#define SN_BATCH_WIDTH 8

/* A plan and its working memory, for one thread at a time. */
typedef struct sn_batch sn_batch;

typedef struct sn_batch_desc {
    const sn_skeleton *skeleton; /* must outlive the batch */
    const sn_skin *skin;
    bool rows_3x4; /* 12 floats a joint, as sn_skin_palette_3x4 gives, in place of 16; this is the quicker */
    /* A lower level of detail: a node of weight 0, with nothing weighted below it, rides on its parent as at rest.
     * Roots always move. NULL moves every node. */
    const sn_mask *detail;
} sn_batch_desc;

sn_batch *sn_batch_create(const sn_batch_desc *desc, sn_error *error);
void sn_batch_destroy(sn_batch *batch);

/* The floats in one palette. */
size_t sn_batch_palette_floats(const sn_batch *batch);

typedef struct sn_batch_item {
    const sn_pose *pose;            /* an item whose pose is of another skeleton is passed over */
    const sn_mat4 *object_to_world; /* or NULL */
    float *palette;                 /* only written */
} sn_batch_item;

/* What sn_pose_to_world and sn_skin_palette give, within rounding. No item's result depends on the others. */
void sn_batch_run(sn_batch *batch, const sn_batch_item *items, uint32_t count);

#ifdef __cplusplus
}
#endif
#endif
