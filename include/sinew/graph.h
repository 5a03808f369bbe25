/* A graph is a tree of blends and state machines, steered by parameters. This header describes and compiles one;
 * animator.h plays it. A compiled graph is immutable, so any number of animators and threads may share it. */
#ifndef SINEW_GRAPH_H
#define SINEW_GRAPH_H

#include "clip.h"
#include "curve.h"
#include "expression.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_GRAPH_NODES 4096 /* a node that is the input of two others counts twice */
#define SN_MAX_GRAPH_DEPTH 32
#define SN_MAX_GRAPH_INPUTS 256 /* states of a machine, or points of a blend space */
#define SN_MAX_GRAPH_TRANSITIONS 16384
#define SN_MAX_GRAPH_PARAMETERS 1024
#define SN_MAX_GRAPH_TRIGGERS 64

typedef struct sn_graph sn_graph;

typedef struct sn_parameter {
    const char *name; /* may have dots */
    sn_type type;
    double value;     /* at the start; a boolean is 0 or 1 */
    const char *text; /* the same for a string */
    double min, max;  /* the range of a control for it, which binds nothing; if equal, taken from how it is used */
} sn_parameter;

/* Each with its inputs in order, and its settings. docs/graphs.md gives their meanings and defaults. */
typedef enum sn_node_type {
    SN_NODE_CLIP,       /* no inputs; speed, align */
    SN_NODE_BLEND,      /* a, b; weight */
    SN_NODE_ADD,        /* base, layer; weight */
    SN_NODE_BLEND_1D,   /* points; value, speed */
    SN_NODE_BLEND_2D,   /* points; value (2), speed */
    SN_NODE_ONE_SHOT,   /* base, shot; when, abort, fade_in, fade_out, weight, add */
    SN_NODE_TIME_SCALE, /* one input; speed */
    SN_NODE_SEEK,       /* one input; time, when */
    SN_NODE_MACHINE,    /* states */
    SN_NODE_REST,       /* no inputs */

    /* These have one input, and a weight. */
    SN_NODE_TWO_BONE, /* joints: root, middle, end; target (3), pole (3), world, soften, keep_end, hinge (3) */
    SN_NODE_AIM,    /* joints: from the spine to what aims; target (3), world, forward (3), offset (3), up (3), limit */
    SN_NODE_CHAIN,  /* joints: root, end; target (3), world, limit */
    SN_NODE_FEET,   /* joints: hip, knee and ankle of each leg; ground (one a leg), max_step, max_tilt */
    SN_NODE_SPRING, /* joints: root, end; tip (3), frequency, damping, drag, gravity (3), limit */
    SN_NODE_LAST = SN_NODE_SPRING
} sn_node_type;

/* As recipes spell it, such as "blend1d". */
const char *sn_node_type_name(sn_node_type type);

/* A setting of several numbers has commas between them, as in {"value", "velocity.x, velocity.z"}.
 * Angles are in degrees. */
typedef struct sn_setting {
    const char *name;
    const char *expression;
} sn_setting;

typedef struct sn_graph_input {
    int32_t node;     /* in the descriptor's nodes */
    const char *name; /* of a state */
    const char *at;   /* of a point: an expression in 1D, two constants in 2D */
    bool end;         /* a state whose end is its machine's end */
} sn_graph_input;

typedef enum sn_switch {
    SN_SWITCH_NOW,
    SN_SWITCH_END, /* as the state reaches its end, or for a loop the end of a pass */
    SN_SWITCH_SYNC /* now, with the new state in the old one's phase */
} sn_switch;

/* `when` to `cost` are expressions, and may be NULL. */
typedef struct sn_transition {
    const char *from; /* a state, or "*" for any but `to` */
    const char *to;
    const char *when;     /* true */
    const char *fade;     /* 0 seconds */
    const char *after;    /* 0 seconds in `from` before it may fire */
    const char *priority; /* 0; lower wins, and then the first written */
    const char *cost;     /* 1, for travel */
    sn_switch at;
    sn_curve curve;
    bool inertial;    /* plays only the new state, and lets its difference from the old pose die away */
    bool resume;      /* the new state goes on from where it was left */
    bool travel_only; /* never fires by itself */
} sn_transition;

/* As sn_collider, with the node by name. */
typedef struct sn_graph_collider {
    const char *node;
    sn_vec3 from, to;
    float radius;
} sn_graph_collider;

typedef struct sn_graph_node {
    sn_node_type type;
    const sn_graph_input *inputs;
    uint32_t input_count;
    const sn_setting *settings;
    uint32_t setting_count;

    const char *clip;      /* a name among the clips and timelines given to sn_graph_create */
    const sn_clip *source; /* or the clip itself, which must outlive the graph; scenes do not take this */
    sn_loop loop;          /* within a shot, always once */

    const sn_mask_entry *mask; /* of a blend, an add or a one-shot; with no entries, all nodes */
    uint32_t mask_count;
    sn_curve curve; /* of a one-shot's fades */

    const char *start; /* a machine's first state; NULL for the first input */
    const sn_transition *transitions;
    uint32_t transition_count;

    const char *const *joints;
    uint32_t joint_count;
    const char *pelvis; /* which feet may raise and lower */
    const sn_graph_collider *colliders;
    uint32_t collider_count;
} sn_graph_node;

typedef struct sn_graph_desc {
    const char *name;
    const sn_parameter *parameters;
    uint32_t parameter_count;
    const sn_graph_node *nodes;
    uint32_t node_count;
    int32_t root;
    const char *root_motion; /* the skeleton's node whose ground movement and turning move the object, or NULL */
} sn_graph_desc;

/* Copies the descriptor, with the skeleton's allocator. The skeleton and the clips that play must outlive it. */
sn_graph *sn_graph_create(const sn_skeleton *skeleton, const sn_graph_desc *desc, const sn_clip *const *clips,
                          uint32_t clip_count, sn_error *error);
void sn_graph_destroy(sn_graph *graph);

const char *sn_graph_name(const sn_graph *graph);
const sn_skeleton *sn_graph_skeleton(const sn_graph *graph);

/* The graph's own copy of its descriptor. */
const sn_graph_desc *sn_graph_description(const sn_graph *graph);

/* With `min` and `max` filled in. */
const sn_parameter *sn_graph_parameters(const sn_graph *graph, uint32_t *count);

/* An index, or SN_NONE with the nearest name in `error`. */
int32_t sn_graph_find_parameter(const sn_graph *graph, const char *name, sn_error *error);

/* Every string that the graph mentions: the values worth offering for a string parameter. */
const char *const *sn_graph_strings(const sn_graph *graph, uint32_t *count);

typedef struct sn_state {
    const char *name;
    const char *path; /* with the states that hold it, as in "ground/run" */
    int32_t parent;   /* the state that holds its machine, or SN_NONE */
} sn_state;

/* The states of all machines. Those of one machine stand together, in their order. */
const sn_state *sn_graph_states(const sn_graph *graph, uint32_t *count);

/* By its path, or by its name if that is the only one. Otherwise SN_NONE. */
int32_t sn_graph_find_state(const sn_graph *graph, const char *name, sn_error *error);

/* Puts a descriptor together piece by piece, copying what it is given. The first failure sticks, and makes the later
 * calls do nothing, so only sn_graph_builder_finish needs checking. */
typedef struct sn_graph_builder sn_graph_builder;

sn_graph_builder *sn_graph_builder_create(const char *name, const sn_allocator *allocator, sn_error *error);
void sn_graph_builder_destroy(sn_graph_builder *builder);

void sn_graph_add_parameter(sn_graph_builder *builder, const sn_parameter *parameter);
void sn_graph_set_root_motion(sn_graph_builder *builder, const char *node);

/* Each gives the new node's index. */
int32_t sn_graph_add_node(sn_graph_builder *builder, const sn_graph_node *node);
int32_t sn_graph_add_clip(sn_graph_builder *builder, const char *clip, sn_loop loop);

void sn_graph_add_setting(sn_graph_builder *builder, int32_t node, const char *name, const char *expression);
void sn_graph_add_input(sn_graph_builder *builder, int32_t node, int32_t input);
void sn_graph_add_point(sn_graph_builder *builder, int32_t space, const char *at, int32_t input);
void sn_graph_add_state(sn_graph_builder *builder, int32_t machine, const char *name, int32_t input);
void sn_graph_add_end_state(sn_graph_builder *builder, int32_t machine, const char *name, int32_t input);
void sn_graph_add_transition(sn_graph_builder *builder, int32_t machine, const sn_transition *transition);

/* For sn_graph_create or a scene. It holds until the builder is changed or destroyed. */
const sn_graph_desc *sn_graph_builder_finish(sn_graph_builder *builder, int32_t root, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
