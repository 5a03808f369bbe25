/* An animator is one instance of a graph: its parameters, its clocks and where its machines stand.
 *
 *     sn_animator *animator = sn_animator_create(sn_pack_find_graph(pack, "hero", &error), &error);
 *     ...
 *     sn_animator_set(animator, "speed", 2.5);
 *     sn_character_animate(character, animator, seconds);
 *
 * Only sn_animator_create allocates. Callbacks may read the animator and set its parameters, but no more. */
#ifndef SINEW_ANIMATOR_H
#define SINEW_ANIMATOR_H

#include "graph.h"
#include "ik.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An update is cut into pieces where a transition, a fade or a footfall falls due, at most this many. */
#define SN_MAX_UPDATE_PIECES 4096

typedef struct sn_animator sn_animator;

/* The graph must outlive it. Given NULL, from a search that failed, it gives NULL and leaves `error` as it is. */
sn_animator *sn_animator_create(const sn_graph *graph, sn_error *error);
void sn_animator_destroy(sn_animator *animator);

const sn_graph *sn_animator_graph(const sn_animator *animator);

/* Back to time 0, the start states, the first values and the origin. Bindings and callbacks stay. */
void sn_animator_reset(sn_animator *animator);

/* Parameters act from the next update on. A boolean or a trigger is true unless `value` is 0. A trigger stays true
 * until it is used. Each gives false, and does nothing, if there is no such parameter of a fitting type. */
bool sn_animator_set(sn_animator *animator, const char *parameter, double value);
bool sn_animator_set_string(sn_animator *animator, const char *parameter, const char *text);

/* The same by index among sn_graph_parameters. */
bool sn_animator_set_at(sn_animator *animator, int32_t parameter, double value);
double sn_animator_get_at(const sn_animator *animator, int32_t parameter);

/* One of sn_graph_strings, or NULL if the parameter holds some other text. */
const char *sn_animator_string_at(const sn_animator *animator, int32_t parameter);

/* Makes every update read the parameter from the host. A zeroed binding undoes that. A trigger is set each time that
 * its flag turns true. */
bool sn_animator_bind(sn_animator *animator, const char *parameter, sn_host_value binding, sn_error *error);

/* Fires transitions and moves time on, or back if `seconds` is negative. NaN is 0. */
void sn_animator_update(sn_animator *animator, double seconds);

/* Updates to a time since the start, passing the events on the way. Going back rewinds clips, not transitions. */
void sn_animator_set_time(sn_animator *animator, double seconds);
double sn_animator_time(const sn_animator *animator);

/* Writes the whole pose as of the last update, and moves spring bones on to then. */
void sn_animator_sample(sn_animator *animator, sn_pose *pose);

/* The name of the outermost machine's state, which is the destination from the start of a fade; NULL with no machine.
 */
const char *sn_animator_state(const sn_animator *animator);

/* Whether one of sn_graph_states is its machine's state, and likewise each state that holds it. */
bool sn_animator_in_state(const sn_animator *animator, int32_t state);

/* Follows the cheapest path of transitions to a state, by path or name. Their `when` is ignored, and no others of that
 * machine fire on the way. Fails, changing nothing, if no path leads there. */
bool sn_animator_travel(sn_animator *animator, const char *state, sn_error *error);

/* Fades to a state at the next update, with no need of a transition. */
bool sn_animator_jump(sn_animator *animator, const char *state, double fade, sn_error *error);

/* A move along the ground, in the object's frame before it, and then a turn about Y. */
typedef struct sn_motion {
    sn_vec3 position; /* metres */
    float heading;    /* radians */
} sn_motion;

/* The root motion of the last update. */
sn_motion sn_animator_root_motion(const sn_animator *animator);

/* Where the object is in the world: the last transform set, moved by all root motion since. */
sn_mat4 sn_animator_transform(const sn_animator *animator);
void sn_animator_set_transform(sn_animator *animator, const sn_mat4 *object_to_world);

/* `report` hears the events that updates pass. */
void sn_animator_on_event(sn_animator *animator, sn_event_fn *report, void *user);

/* `probe` tells feet nodes of the ground, in world space, while a pose is sampled. */
void sn_animator_on_ground(sn_animator *animator, sn_ground_fn *probe, void *user);

typedef enum sn_trace_kind {
    SN_TRACE_TRANSITION, /* or a one-shot */
    SN_TRACE_FAULT       /* the first of each expression and parameter */
} sn_trace_kind;

typedef struct sn_trace {
    sn_trace_kind kind;
    double time;
    const char *text; /* such as "idle -> run: speed > 1 (speed = 2)"; it lasts for the call */
} sn_trace;

typedef void sn_trace_fn(void *user, const sn_trace *trace);

/* `report` hears what fired and why, and which expressions failed. */
void sn_animator_on_trace(sn_animator *animator, sn_trace_fn *report, void *user);

/* How many times an expression has failed or a parameter has been NaN. */
uint64_t sn_animator_fault_count(const sn_animator *animator);

/* The most bytes that sn_animator_save writes. */
size_t sn_graph_state_size(const sn_graph *graph);

/* Copies all that the animator's future depends on into a block with no pointers, and gives the bytes used. */
size_t sn_animator_save(const sn_animator *animator, void *block);

/* Takes a block from any animator of an equal graph. Safe on untrusted bytes; on failure it changes nothing. */
bool sn_animator_restore(sn_animator *animator, const void *block, size_t size, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
