/* A retarget is a short program over a table of quaternions, called slots.
 *
 * The source's local rotations are unpacked into slots, and steps combine them. Each paired target node then takes one
 * slot, between two constant rotations. Most need no step at all. */
#ifndef SN_RIG_RETARGET_PLAN_H
#define SN_RIG_RETARGET_PLAN_H

#include "rig/retarget/reference_rig.h"

enum { SN_MAX_SLOTS = 2048, SN_IDENTITY_SLOT = 0 };

typedef enum sn_slot_kind {
    SN_SLOT_PRODUCT,  /* a * b, where value gives the signs of the parts of a */
    SN_SLOT_CONSTANT, /* value */
    SN_SLOT_MIX,      /* from a to b by value.x */
    SN_SLOT_AIM       /* from the direction `value` to that of source node b, seen from its ancestor a */
} sn_slot_kind;

typedef struct sn_retarget_step {
    sn_quat value;
    uint16_t kind, a, b, out;
} sn_retarget_step;

/* Eight source nodes whose rotations go to eight slots. */
typedef struct sn_retarget_input {
    uint16_t group, slot;
} sn_retarget_input;

/* Eight target nodes. Multiplying a quaternion by constants on both sides is a 4 x 4 matrix. */
typedef struct sn_retarget_output {
    float columns[4][4][SN_LANES];
    float written[SN_LANES]; /* 1 or 0 */
    uint16_t slots[SN_LANES];
    uint32_t group;
} sn_retarget_output;

/* A target node whose position is written. In model space that is `offset` in the space of `anchor` if there is one,
 * and else  travel * (source's position) + slot * offset. */
typedef struct sn_retarget_move {
    int32_t target, source, anchor;
    uint16_t slot;
    bool parent_moves;
    sn_vec3 offset;
    sn_mat4 travel;
    sn_mat4 from_model; /* to the parent's space, if that does not move */
} sn_retarget_move;

typedef float sn_lanes3[3][SN_LANES];

/* Lanes 0 and 1 are the left and the right leg. Vectors are in the space of the slot that their comment names. */
typedef struct sn_retarget_legs {
    uint16_t hips[2], thigh[2], shin[2], foot[2]; /* model-space rotations */
    uint16_t new_thigh[2], new_shin[2];
    sn_lanes3 hip_gap;          /* hips: from the target's hip joint to the scaled source's */
    sn_lanes3 upper, hinge;     /* thigh: unit vectors */
    sn_lanes3 lower;            /* shin */
    float sole[4][SN_LANES];    /* foot: its frame */
    float lengths[4][SN_LANES]; /* of the scaled source's thigh and shin, then of the target's */
    float spread[SN_LANES];     /* how much further to the left the target's foot stands */
    float lift[SN_LANES];
    sn_lanes3 ball_gap; /* in the foot's frame: from the target's ball to the scaled source's */
} sn_retarget_legs;

struct sn_retarget {
    const sn_skeleton *source, *target;
    sn_retarget_input *inputs;
    sn_retarget_step *steps;
    sn_retarget_output *outputs;
    sn_retarget_move *moves;
    uint32_t input_count, step_count, output_count, move_count;
    uint32_t steps_before_legs;
    sn_retarget_legs legs;
    sn_retarget_info info;
    sn_humanoid humanoids[2];

    /* For baking. Each is by side. */
    sn_vec3 balls[2][2];        /* of the source and of the target, in the foot node's space */
    sn_vec3 sole_ups[2];        /* of the target, in the same space */
    float sole_levels[2][2][2]; /* of the scaled source and of the target: the ankle's and the ball's, when flat */
    sn_vec3 foot_excess[2]; /* the part of the target's foot, in height and length, that the scaled source's lacks */
    int32_t paired_toes[2]; /* or SN_NONE */

    sn_arena arena;
};

/* Sets up both rigs, and the pairs. */
bool sn_retarget_match(sn_retarget *retarget, const sn_retarget_desc *desc, sn_reference_rig rigs[2], sn_arena *work,
                       sn_error *error);

/* Writes the program. For other creatures than humanoids it first sets the target's frames. */
bool sn_retarget_plan(sn_retarget *retarget, const sn_retarget_desc *desc, sn_reference_rig rigs[2], sn_arena *work,
                      sn_error *error);

/* Fills in the legs but for their slots, and returns whether they need correcting. */
bool sn_retarget_measure_legs(sn_retarget *retarget, const sn_reference_rig rigs[2]);

typedef struct sn_leg_shifts {
    sn_vec3 ankles[2];
    float hips; /* upward */
} sn_leg_shifts;

/* sn_retarget_pose, with `shifts` unless that is NULL. Returns how far the hips sank for the legs to reach. */
float sn_retarget_pose_shifted(const sn_retarget *retarget, const sn_pose *source, const sn_leg_shifts *shifts,
                               sn_pose *target);
SN_WIDE_DECLARE(float, sn_retarget_run,
                (const sn_retarget *retarget, const sn_pose *source, const sn_leg_shifts *shifts, sn_pose *target));

#endif
