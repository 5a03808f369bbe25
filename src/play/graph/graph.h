/* A compiled graph. The descriptor's nodes are unfolded into a tree, and stand in depth-first order, so those below
 * one follow it with no gap. */
#ifndef SN_PLAY_GRAPH_GRAPH_H
#define SN_PLAY_GRAPH_GRAPH_H

#include "play/expression/program.h"
#include "play/graph/blend_space.h"
#include "play/graph/description.h"
#include "play/graph/graph_clip.h"
#include "sinew/spring.h"

enum { SN_UNSET = UINT8_MAX };

/* A compiled transition. Expressions are indices of the graph's programs, or SN_NONE. */
typedef struct sn_edge {
    const sn_transition *desc;
    int32_t when, fade, after, priority, cost;
    int32_t to;
    uint32_t order; /* as written */
} sn_edge;

static inline bool sn_edge_beats(const sn_edge *edge, double priority, const sn_edge *best, double best_priority) {
    return !best || priority < best_priority || (priority == best_priority && edge->order < best->order);
}

typedef struct sn_edges {
    sn_edge *items;
    uint32_t count;
} sn_edges;

typedef struct sn_machine {
    sn_edges *edges; /* of each state, and last those of any state */
    int32_t start;
    uint32_t first_state; /* among the graph's */
    bool has_ends;
} sn_machine;

/* The joints of IK, aiming, feet or a spring. */
typedef struct sn_control {
    int32_t *joints;
    int32_t pelvis;
    sn_collider *colliders;
    uint32_t first_value; /* among an animator's control values, in the order of the node's programs */
    size_t spring_offset, spring_size;
} sn_control;

typedef struct sn_tree_node {
    sn_node_type type;
    uint32_t input_count;
    uint16_t *inputs;
    int32_t parent;
    uint32_t end;  /* past the last node below it */
    int32_t clock; /* the node whose clock it follows: itself, a blend space above it, or SN_NONE */
    int32_t fader; /* of a machine or a one-shot */
    uint32_t first_program, program_count;
    uint8_t settings[SN_SETTING_COUNT]; /* each one's offset from first_program, or SN_UNSET */
    bool adds;                          /* a layer that is added, not mixed */
    bool additive;                      /* it gives a difference, for some layer above to add */
    bool only_clips;                    /* a clip, or a blend space of clips alone */
    bool plain_inputs;                  /* such a space, whose clips all take time and have no speed */
    bool plays_once, has_markers;       /* a clock whose clips all play once, and one with matched events */
    sn_graph_clip *clip;                /* of a clip; for the clock of a blend space, the first that it moves */
    sn_mask *mask;
    float root_weight; /* of the root motion's node in the mask */
    union {
        uint32_t first_point; /* of a 1D space: the programs of its points */
        const sn_triangulation *triangulation;
        sn_machine *machine;
        sn_control *control;
    };
    const sn_graph_node *desc;
} sn_tree_node;

struct sn_graph {
    sn_tree_node *nodes;
    sn_program *programs;
    uint32_t node_count, program_count;
    uint32_t slot_count, fader_count, seek_count, control_value_count;
    uint32_t pose_count;      /* that sampling holds at once */
    int32_t root_motion_node; /* of the skeleton, for root motion */
    uint32_t inertia_node;    /* the first node that is no control: inertia acts there, so that IK has the last word */
    bool has_inertia;
    size_t spring_size;
    const sn_skeleton *skeleton;

    sn_parameter *parameters;
    uint16_t triggers[SN_MAX_GRAPH_TRIGGERS]; /* the parameter of each bit */
    uint32_t trigger_count;
    const char **strings;
    uint32_t string_count;
    sn_state *states;
    uint16_t *state_machines; /* the node of each state's machine */
    uint32_t state_count;

    uint64_t fingerprint;
    sn_graph_desc desc;
    sn_arena arena;
};

static inline bool sn_node_has(const sn_tree_node *node, sn_setting_id id) { return node->settings[id] != SN_UNSET; }

static inline uint32_t sn_node_program(const sn_tree_node *node, sn_setting_id id) {
    return node->first_program + node->settings[id];
}

/* A spring's joints and colliders, without its settings. */
static inline sn_spring sn_node_spring(const sn_tree_node *node) {
    return (sn_spring){.root = node->control->joints[0],
                       .end = node->control->joints[node->desc->joint_count - 1],
                       .colliders = node->control->colliders,
                       .collider_count = node->desc->collider_count};
}

#endif
