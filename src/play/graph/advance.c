#include "play/graph/animator.h"

#include <string.h>

/* The longest piece over which the root motions of several clips are mixed as one. */
#define ADVANCE_LONGEST_MIX 0.05

/* A multiple of most counts of beats, by which a clock that has run too far is put back. */
#define ADVANCE_COMMON_BEATS 1441440.0

/* While the steps are being worked out, a driver's `step` is a length. */
static void advance_limit(sn_driver *driver, double seconds) {
    if (seconds > 0 && seconds < driver->step) driver->step = seconds;
}

static double advance_time_to_goal(const sn_clock_run *run, const sn_driver *driver) {
    return (run->goal - run->position) / (driver->left < 0 ? -run->rate : run->rate);
}

SN_COLD static void advance_choose_steps(sn_animator *animator, bool whole) {
    sn_driver *drivers = animator->drivers;
    for (uint32_t i = 0; i < animator->driver_count; i++) drivers[i].step = fabs(drivers[i].left);
    if (!whole) {
        for (const sn_clock_run *run = animator->plan.runs, *end = run + animator->plan.run_count; run < end; run++)
            if (run->has_goal) advance_limit(&drivers[run->driver], advance_time_to_goal(run, &drivers[run->driver]));
        for (const sn_timer *timer = animator->timers; timer < animator->timers + animator->timer_count; timer++)
            if (timer->horizon != INFINITY) advance_limit(&drivers[timer->driver], timer->horizon / timer->rate);
        if (animator->graph->root_motion_node != SN_NONE && animator->active_clip_count > 1)
            advance_limit(drivers, ADVANCE_LONGEST_MIX);
    }
    for (uint32_t i = 0; i < animator->driver_count; i++) {
        double left = drivers[i].left;
        drivers[i].step = fabs(left) - drivers[i].step <= SN_INSTANT ? left : copysign(drivers[i].step, left);
        if (drivers[i].quiet && !whole) drivers[0].step = 0; /* the rest waits for a seek to land */
    }
}

static bool advance_may_stop_short(const sn_animator *animator) {
    bool may = !animator->reusable || fabs(animator->drivers[0].left) > ADVANCE_LONGEST_MIX;
    for (uint32_t i = 0; i < animator->plan.run_count; i++) may |= animator->plan.runs[i].has_goal;
    return may;
}

SN_COLD static bool advance_any_run(sn_animator *animator, sn_clock_run *run) {
    const sn_driver *driver = &animator->drivers[run->driver];
    sn_node_state *state = &animator->states[run->node];
    double position = run->position + dclamp(run->rate * driver->step, -SN_FARTHEST, SN_FARTHEST);
    bool arrived = false;
    if (run->has_goal && driver->step != 0) {
        double due = advance_time_to_goal(run, driver);
        arrived = due > 0 && due <= fabs(driver->step) + SN_INSTANT;
        if (arrived && due >= fabs(driver->step) - SN_INSTANT) position = run->goal;
    }
    run->before = run->position;
    run->position = state->position = position;
    /* A footfall that a synced transition lands on has sounded in the state before. */
    run->fresh =
        (state->flags & SN_FRESH) && !((state->flags & SN_SYNCED) && animator->graph->nodes[run->node].has_markers);
    run->lapped = arrived && run->goal_is_end;
    state->flags = (state->flags & (SN_BACKWARD | SN_START_UNREPORTED | SN_WEIGHED)) | (run->lapped ? SN_LAPPED : 0);
    if (fabs(position) > SN_FARTHEST)
        state->position = animator->graph->nodes[run->node].plays_once ? copysign(SN_FARTHEST, position)
                                                                       : fmod(position, ADVANCE_COMMON_BEATS);
    return arrived || state->position != position;
}

/* Gives whether the plan is then stale. Most clocks have nothing to start or to reach. */
SN_INLINE bool advance_run(sn_animator *animator, sn_clock_run *run) {
    sn_node_state *state = &animator->states[run->node];
    double position = run->position + run->rate * animator->drivers[run->driver].step;
    if (run->has_goal || (state->flags & (SN_FRESH | SN_SYNCED | SN_LAPPED)) || !(fabs(position) < SN_FARTHEST))
        return advance_any_run(animator, run);
    run->before = run->position;
    run->position = state->position = position;
    run->fresh = run->lapped = false;
    return false;
}

static bool advance_timer(sn_animator *animator, const sn_timer *timer) {
    const sn_tree_node *node = &animator->graph->nodes[timer->node];
    sn_fader *fader = &animator->faders[node->fader];
    double step = fabs(animator->drivers[timer->driver].step);
    double seconds = step * timer->rate;
    if (timer->fading && animator->graph->root_motion_node != SN_NONE)
        (node->type == SN_NODE_MACHINE ? sn_machine_share : sn_one_shot_share)(animator, timer->node, seconds / 2);
    animator->states[timer->node].flags &= ~(uint32_t)SN_FRESH;
    fader->in.elapsed += seconds;
    fader->out.elapsed += seconds;
    return step > 0 && (timer->fading || seconds >= timer->horizon - SN_INSTANT);
}

typedef struct advance_listener {
    sn_animator *animator;
    uint32_t node;
    const char *name;
    bool found;
} advance_listener;

static void advance_notice_name(void *user, const sn_event *event) {
    advance_listener *listener = user;
    listener->found |= strcmp(event->name, listener->name) == 0;
}

/* Whether a clip that is heard at or below a node has an event of that name. */
static bool advance_knows(sn_animator *animator, uint32_t index, const char *name) {
    const sn_tree_node *nodes = animator->graph->nodes;
    advance_listener listener = {.name = name};
    for (const sn_active_clip *active = animator->active_clips;
         active < animator->active_clips + animator->active_clip_count; active++) {
        const sn_graph_clip *clip = nodes[active->node].clip;
        if (active->heard && active->node >= index && active->node < nodes[index].end)
            sn_clip_events(clip->source, SN_LOOP_ONCE, (sn_span){0, clip->duration, true}, advance_notice_name,
                           &listener);
    }
    return listener.found;
}

/* A walk and a run that are blended make one footfall: of the inputs that have an event, the heaviest reports it. */
static bool advance_is_outweighed(sn_animator *animator, uint32_t index, const char *name) {
    const sn_tree_node *nodes = animator->graph->nodes;
    for (; nodes[index].parent != SN_NONE; index = (uint32_t)nodes[index].parent) {
        const sn_tree_node *parent = &nodes[nodes[index].parent];
        const sn_choice *choice = &animator->node_plans[nodes[index].parent].choice;
        double own = 0;
        for (uint32_t i = 0; i < choice->count; i++)
            if (parent->inputs[choice->inputs[i]] == index) own = choice->weights[i];
        for (uint32_t i = 0; i < choice->count; i++) {
            uint32_t rival = parent->inputs[choice->inputs[i]];
            bool heavier = choice->weights[i] > own || (choice->weights[i] == own && rival < index);
            if (heavier && advance_knows(animator, rival, name)) return true;
        }
    }
    return false;
}

static void advance_hear(void *user, const sn_event *event) {
    const advance_listener *listener = user;
    sn_animator *animator = listener->animator;
    if (animator->on_event && !advance_is_outweighed(animator, listener->node, event->name))
        animator->on_event(animator->event_user, event);
}

static void advance_events(sn_animator *animator, const sn_active_clip *active, sn_lap_time from, sn_lap_time to) {
    const sn_graph_clip *clip = animator->graph->nodes[active->node].clip;
    const sn_clock_run *run = &animator->plan.runs[active->run];
    uint32_t *flags = &animator->states[active->node].flags;
    bool includes_from = run->fresh || ((*flags & SN_START_UNREPORTED) && from.time == 0);
    bool stops = run->lapped && clip->loop == SN_LOOP_REPEAT && to.time == 0 && to.lap > from.lap;
    *flags = stops ? *flags | SN_START_UNREPORTED : *flags & ~(uint32_t)SN_START_UNREPORTED;
    advance_listener listener = {.animator = animator, .node = active->node};
    if (animator->on_event) sn_graph_clip_events(clip, from, to, includes_from, stops, advance_hear, &listener);
}

static void advance_travel(sn_ground_move *total, sn_ground_move move) {
    const double farthest = 1e30; /* within a float */
    *total = sn_ground_move_then(*total, move);
    *total =
        (sn_ground_move){dclamp(total->x, -farthest, farthest), dclamp(total->z, -farthest, farthest), total->heading};
}

SN_COLD static void advance_active_clips(sn_animator *animator) {
    const sn_tree_node *nodes = animator->graph->nodes;
    sn_ground_move mean = {0};
    for (const sn_active_clip *active = animator->active_clips;
         active < animator->active_clips + animator->active_clip_count; active++) {
        const sn_clock_run *run = &animator->plan.runs[active->run];
        if (animator->drivers[run->driver].quiet) continue;
        const sn_graph_clip *clip = nodes[active->node].clip;
        double share = clip->path && run->before != run->position;
        for (int32_t at = active->node; at > 0 && share != 0; at = nodes[at].parent)
            share *= animator->node_plans[at].share;
        if (share == 0 && !active->heard) continue;
        sn_lap_time from = sn_graph_clip_place(clip, run->before);
        sn_lap_time to = sn_graph_clip_place(clip, run->position);
        if (active->heard) advance_events(animator, active, from, to);
        if (share == 0) continue;
        sn_ground_move own = sn_graph_clip_root_motion(clip, from, to, &animator->root_frames[active->node]);
        mean = (sn_ground_move){mean.x + own.x * share, mean.z + own.z * share, mean.heading + own.heading * share};
    }
    if (animator->graph->root_motion_node == SN_NONE) return;
    sn_state_header *header = animator->header;
    advance_travel(&header->last_move, mean);
    advance_travel(&header->travelled, mean);
    if (fabs(header->travelled.heading) > SN_PI)
        header->travelled.heading = remainder(header->travelled.heading, 2 * SN_PI);
}

static bool advance_seek(sn_animator *animator, const sn_driver *driver) {
    sn_node_state *state = &animator->states[driver->node];
    state->position += driver->scrubs ? driver->step : -driver->step;
    if (driver->step == driver->left) state->flags &= ~(uint32_t)SN_FRESH;
    return driver->left != 0;
}

static void advance_springs(sn_animator *animator, double seconds) {
    const sn_plan *plan = &animator->plan;
    for (const sn_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->kind != SN_STEP_CONTROL || step->node->type != SN_NODE_SPRING) continue;
        sn_node_state *state = &animator->states[step->node - animator->graph->nodes];
        state->position = fmin(state->position + seconds, SN_FARTHEST);
    }
}

bool sn_advance(sn_animator *animator, bool whole) {
    sn_driver *update = animator->drivers;
    update->step = update->left;
    if (advance_may_stop_short(animator)) advance_choose_steps(animator, whole);
    bool stale = update->step != update->left;
    for (uint32_t i = 0; i < animator->plan.run_count; i++) stale |= advance_run(animator, &animator->plan.runs[i]);
    for (uint32_t i = 0; i < animator->timer_count; i++) stale |= advance_timer(animator, &animator->timers[i]);
    for (uint32_t i = 1; i < animator->driver_count; i++) stale |= advance_seek(animator, &animator->drivers[i]);
    animator->header->time += update->step;
    animator->header->inertia.elapsed += fabs(update->step);
    if (animator->graph->spring_size > 0) advance_springs(animator, fabs(update->step));
    if (animator->active_clip_count > 0) advance_active_clips(animator);
    update->left -= update->step;
    return stale;
}
