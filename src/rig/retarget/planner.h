/* What is known while a retarget's program is written. */
#ifndef SN_RIG_RETARGET_PLANNER_H
#define SN_RIG_RETARGET_PLANNER_H

#include "rig/retarget/plan.h"

/* One paired target node. */
typedef struct sn_link {
    int32_t source, target;
    int32_t above;          /* the link of the nearest paired ancestor, or SN_NONE */
    int32_t aims_at;        /* the link that this bone points at, or SN_NONE */
    int role;               /* or SN_NONE */
    uint32_t rank, sharers; /* it is the rank-th, from 1, of the links that share its source */
} sn_link;

/* Points the bones of a creature's target rig along the source's, and gives the ratio of their sizes. */
float sn_links_align(sn_link *links, uint32_t count, const sn_reference_rig *source, sn_reference_rig *target,
                     sn_quat rotation);

/* A rotation in the source: that of a node, or of the model for SN_NONE, times a slot. */
typedef struct plan_place {
    int32_t node;
    uint16_t tail;
} plan_place;

typedef struct plan_state {
    sn_retarget *retarget;
    const sn_retarget_desc *desc;
    const sn_reference_rig *source, *target;
    sn_link links[SN_MAX_RETARGET_PAIRS]; /* parents first */
    plan_place places[SN_MAX_RETARGET_PAIRS];
    uint16_t slots[SN_MAX_RETARGET_PAIRS]; /* each link's rotation from the link above */
    uint32_t count;
    int32_t role_links[SN_ROLE_COUNT];
    int32_t *nearest_link; /* at or above each target node */
    uint16_t *group_slots; /* for each group of the source, or 0 */
    uint16_t hips_slot;    /* their model-space rotation */
    uint32_t slot_count;
    bool overflowed;
    sn_retarget_step steps[SN_MAX_SLOTS];
} plan_state;

static inline bool plan_is_within(const plan_state *plan, int32_t link, int32_t ancestor) {
    while (link != ancestor && link != SN_NONE) link = plan->links[link].above;
    return link == ancestor;
}

/* The last two parts of the program: the target's rotations, and its positions. */
bool sn_plan_outputs(const plan_state *plan, sn_arena *work, sn_error *error);
bool sn_plan_moves(const plan_state *plan, sn_error *error);

#endif
