/* An update goes in pieces. For each, plan.c walks the nodes that play: it fires transitions, weighs inputs and lists
 * the clocks that run and the steps that make the pose. advance.c then moves time as far as that plan holds.
 * Most updates change only the weights within blend spaces, and renew the last plan instead. */
#ifndef SN_PLAY_GRAPH_ANIMATOR_H
#define SN_PLAY_GRAPH_ANIMATOR_H

#include "play/graph/state.h"
#include "rig/rig.h"
#include "sinew/animator.h"

#include <string.h>

/* Bounds on what parameters can do to time, so that every sum stays finite and every lap fits an integer. */
#define SN_FASTEST 1e9
#define SN_FARTHEST 1e12

/* A source of time: the update itself, or a seek. */
typedef struct sn_driver {
    double left, step; /* seconds, below 0 going back */
    uint32_t node;
    bool scrubs; /* what plays once keeps count of time past its ends */
    bool quiet;  /* no events and no root motion */
} sn_driver;

typedef struct sn_clock_run {
    double position, rate; /* in beats, and beats per second of its driver */
    double goal;           /* where the plan stops holding */
    uint16_t node, driver;
    bool has_goal, goal_is_end;
    bool fresh, lapped; /* these and `before` are from the last advance */
    double before;
    double given_rate; /* of the flow that it was planned in */
    uint64_t reads;    /* the parameters that weighed it, as a program's read_bits */
} sn_clock_run;

/* The steps work on a stack of poses. */
typedef enum sn_step_kind {
    SN_STEP_CLIP,
    SN_STEP_CONVERTED_CLIP, /* an additive clip on the rest pose, or a plain one as its difference from rest */
    SN_STEP_REST,
    SN_STEP_MIX,
    SN_STEP_MIX_THREE,
    SN_STEP_ADD,
    SN_STEP_CONTROL,
    SN_STEP_INERTIA
} sn_step_kind;

typedef struct sn_step {
    const sn_tree_node *node;
    uint16_t kind, run;
    float weights[3];
    const sn_graph_clip *clip; /* the node's, if it is one */
    double time;               /* of the clip, while it is sampled */
} sn_step;

typedef struct sn_plan {
    sn_clock_run *runs;
    sn_step *steps;
    uint32_t run_count, step_count;
} sn_plan;

/* A clip with events to report or root motion to give. */
typedef struct sn_active_clip {
    uint16_t node, run;
    bool heard;
} sn_active_clip;

/* A machine or a one-shot. */
typedef struct sn_timer {
    double rate;    /* its seconds per second of its driver */
    double horizon; /* its seconds until the plan stops holding */
    uint16_t node, driver;
    bool fading;
} sn_timer;

typedef struct sn_node_plan {
    sn_choice choice;
    double share;      /* of its parent's root motion */
    uint32_t step;     /* the one that mixes its choice, or 0 */
    uint32_t run;      /* of a clock */
    uint32_t triangle; /* where a 2D space last found its value */
} sn_node_plan;

typedef struct sn_bound {
    sn_host_value binding;
    uint64_t trigger;
    uint32_t parameter;
} sn_bound;

struct sn_animator {
    const sn_graph *graph;
    const sn_program *programs; /* the graph's */
    double *slots;              /* the parameters, and then the expressions' temporaries */
    sn_state_header *header;
    double *planned;
    sn_node_state *states;
    sn_fader *faders;

    sn_plan plan, former;
    sn_node_plan *node_plans;
    sn_driver *drivers;
    sn_active_clip *active_clips;
    sn_timer *timers;
    uint32_t driver_count, active_clip_count, timer_count, bound_count;
    uint64_t used_triggers; /* by this plan */
    double inertia_seconds; /* over which inertia is to hide what this plan has changed, or 0 */
    bool overtaken;         /* a state has come to its end since its machine decided */
    bool leaving;           /* of the clock that is being weighed */
    sn_bound *bound;

    /* What renewing the plan goes by. */
    bool reusable;       /* nothing in it waits on time, but for the goals of its runs */
    uint64_t depends_on; /* the parameters that it must be made again for, as a program's read_bits */
    uint64_t changed;    /* the parameters that have changed since it was made or renewed */
    uint32_t *guards;    /* the conditions that it found false */
    uint32_t guard_count;

    sn_event_fn *on_event;
    sn_trace_fn *on_trace;
    sn_ground_fn *on_ground;
    void *event_user, *trace_user, *ground_user;
    uint64_t fault_count;
    bool *faulted; /* each program, and then each parameter */

    sn_root_frame *root_frames; /* for each node, if the graph has root motion */
    float *controls;
    uint8_t *springs;
    float *offsets;   /* inertia's differences and then their velocities, each laid out as a pose's values */
    uint8_t *scratch; /* poses, if they do not fit the stack */
    size_t pose_size;
};

/* What a node takes from those above it while a plan is made. */
typedef struct sn_flow {
    double rate; /* its seconds per second of its driver */
    unsigned driver : 16;
    unsigned shown : 1;   /* it has weight, so it is sampled */
    unsigned heard : 1;   /* its events are reported */
    unsigned decides : 1; /* its transitions and one-shots may fire */
    unsigned leaving : 1; /* it is in a state that is fading out */
} sn_flow;

static inline void sn_set_parameter(sn_animator *animator, uint32_t parameter, double value) {
    /* By their bits, so that 0 and -0 differ. */
    uint64_t was;
    uint64_t now;
    memcpy(&was, &animator->slots[parameter], sizeof was);
    memcpy(&now, &value, sizeof now);
    if (was == now) return;
    animator->changed |= (uint64_t)1 << parameter % 64;
    animator->slots[parameter] = value;
}

/* trace.c */

/* Runs a program that has code, and traces any fault. */
double sn_evaluate_code(sn_animator *animator, const sn_program *program);

void sn_trace_bad_parameter(sn_animator *animator, uint32_t parameter);
void sn_trace_transition(const sn_animator *animator, const sn_tree_node *machine, uint32_t to, const sn_edge *edge,
                         bool travelling);
void sn_trace_firing(const sn_animator *animator, const sn_tree_node *node, sn_setting_id cause);

static inline double sn_evaluate_untracked(sn_animator *animator, const sn_program *program) {
    return program->code ? sn_evaluate_code(animator, program) : sn_program_peek(program, animator->slots);
}

static inline double sn_evaluate(sn_animator *animator, uint32_t program) {
    animator->depends_on |= animator->programs[program].read_bits;
    return sn_evaluate_untracked(animator, &animator->programs[program]);
}

static inline double sn_evaluate_or(sn_animator *animator, int32_t program, double fallback) {
    return program == SN_NONE ? fallback : sn_evaluate(animator, (uint32_t)program);
}

static inline double sn_setting_or(sn_animator *animator, const sn_tree_node *node, sn_setting_id id, double fallback) {
    return sn_node_has(node, id) ? sn_evaluate(animator, sn_node_program(node, id)) : fallback;
}

/* plan.c */

/* drivers[0] is set already. */
void sn_plan_graph(sn_animator *animator, bool decides);

/* The plan of the state as it is: nothing fires, and no fault is counted. */
void sn_plan_standing(sn_animator *animator);

/* Brings the plan up to date with the parameters, as sn_plan_graph would, if that changes only weights and rates. */
bool sn_plan_renew(sn_animator *animator);

/* A transition's condition. Renewing tests it again only while it is false. */
static inline bool sn_plan_test(sn_animator *animator, uint32_t program) {
    bool holds = sn_evaluate_untracked(animator, &animator->programs[program]) != 0;
    if (holds)
        animator->depends_on |= animator->programs[program].read_bits;
    else if (animator->reusable)
        animator->guards[animator->guard_count++] = program;
    return holds;
}

typedef void sn_plan_fn(sn_animator *animator, uint32_t index, sn_flow flow);

sn_plan_fn sn_plan_node;

/* Plans both inputs of a layer, and the step that joins them. `entering` makes a second of no weight heard. */
void sn_plan_layer(sn_animator *animator, const sn_tree_node *node, double weight, bool entering, sn_flow flow);

static inline sn_step *sn_plan_step(sn_animator *animator, sn_step_kind kind, const sn_tree_node *node, double weight) {
    sn_step *step = &animator->plan.steps[animator->plan.step_count++];
    step->node = node;
    step->clip = NULL;
    step->kind = (uint16_t)kind;
    step->weights[0] = (float)weight;
    return step;
}

static inline sn_timer *sn_plan_timer(sn_animator *animator, uint32_t index, sn_flow flow) {
    sn_timer *timer = &animator->timers[animator->timer_count++];
    *timer = (sn_timer){fabs(flow.rate), INFINITY, (uint16_t)index, flow.driver, false};
    return timer;
}

static inline void sn_timer_due(sn_timer *timer, double seconds) {
    if (seconds > SN_INSTANT && seconds < timer->horizon) timer->horizon = seconds;
}

static inline void sn_timer_fade(sn_timer *timer, sn_fade fade) {
    if (!sn_fade_runs(fade)) return;
    timer->fading = true;
    sn_timer_due(timer, fade.duration - fade.elapsed);
}

/* Sets the triggers of a mask of their bits. */
void sn_set_triggers(sn_animator *animator, uint64_t triggers, double value);

/* Those of a program's triggers that are set. */
uint64_t sn_raised_triggers(const sn_animator *animator, uint32_t program);

/* clock.c */

/* Puts a node and all below it back to their starts. `showing` leaves springs swinging. */
void sn_node_restart(sn_animator *animator, uint32_t index, bool showing);

/* Weighs the inputs of a clock, starts it if it is fresh, and adds its run to the plan. */
void sn_clock_plan(sn_animator *animator, uint32_t index, sn_flow flow);
void sn_clock_renew(sn_animator *animator, sn_clock_run *run);

/* The clip that sets a node's timing, or NULL. With `ending`, machines lead to one only from an end state. */
const sn_tree_node *sn_node_lead(const sn_animator *animator, uint32_t index, bool ending);

bool sn_node_at_end(const sn_animator *animator, uint32_t index);

/* Makes the plan stop at the end of a node that it has just taken in. Gives its driver's seconds until then. */
double sn_node_watch(sn_animator *animator, uint32_t index, sn_flow flow);

/* Puts the clocks of a node that has just been restarted in the phase of a clip. */
void sn_node_sync(sn_animator *animator, uint32_t index, const sn_graph_clip *clip, double position);

/* Makes one planned node's cycle run at the rate of another's. */
void sn_node_follow(sn_animator *animator, uint32_t follower, uint32_t leader);

/* machine.c, one_shot.c and seek.c. `ahead` is the seconds from now at which shares of root motion are wanted. */

void sn_machine_plan(sn_animator *animator, uint32_t index, sn_flow flow);
void sn_machine_share(sn_animator *animator, uint32_t index, double ahead);
void sn_one_shot_plan(sn_animator *animator, uint32_t index, sn_flow flow);
void sn_one_shot_share(sn_animator *animator, uint32_t index, double ahead);
void sn_seek_plan(sn_animator *animator, uint32_t index, sn_flow flow);

/* Whether the `when` of a one-shot or a seek has just turned true. A trigger counts each time that it is set. */
bool sn_node_fires(sn_animator *animator, uint32_t index);

static inline double sn_fade_weight(sn_fade fade, uint64_t curve, double ahead) {
    fade.elapsed += ahead;
    return sn_fade_runs(fade) ? sn_curve_weight((sn_curve)curve, fade.elapsed / fade.duration) : 1;
}

/* travel.c: the first transition of the cheapest path between two states, or NULL. */
const sn_edge *sn_machine_route(sn_animator *animator, const sn_tree_node *node, uint32_t from, uint32_t to);

/* advance.c */

/* Moves each driver as far as the plan holds, or with `whole` all the way. Gives whether the plan is then stale. */
bool sn_advance(sn_animator *animator, bool whole);

/* sample.c, inertia.c and control.c */

enum { SN_INERTIA_POSES = 3 };   /* held while it samples */
#define SN_INERTIA_LEAST_W 1e-5F /* keeps a turn from shrinking to nothing */

static inline size_t sn_inertia_floats(const sn_skeleton *skeleton) {
    return (sn_group_count(skeleton->node_count) * SN_POSE_ROWS + sn_group_count(skeleton->morph_count)) * SN_LANES;
}

/* Samples a plan up to where inertia acts, into the first of the poses at `memory`. Looks `lag` windows of
 * SN_PROBE_SECONDS back in time, or for 0 at now. Each clip's windows 1 to 3 are side by side and within it. */
#define SN_PROBE_SECONDS 1e-3
sn_pose *sn_plan_probe(sn_animator *animator, const sn_plan *plan, int lag, uint8_t *memory);

/* Makes the pose of the new plan go on from that of the former. */
void sn_inertia_start(sn_animator *animator);
void sn_inertia_apply(const sn_animator *animator, sn_pose *pose);

/* Adds offsets * scales[0] + velocities * scales[1]. */
SN_WIDE_DECLARE(void, sn_inertia_kernel,
                (sn_pose * pose, const float *offsets, const float *velocities, const float scales[2]));

/* With `probing`, springs stand still. */
void sn_control_apply(sn_animator *animator, const sn_tree_node *node, bool probing, sn_pose *pose);

#endif
