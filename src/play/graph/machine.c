/* Every state has a weight. A fade takes them all from where they stood toward the new state, so it can be interrupted
 * any number of times. A state that is entered again while it still shows would jump, and inertia hides that. */
#include "play/graph/animator.h"

#define MACHINE_LEAST_WEIGHT 1e-5

/* `progress` is how far the fade has come. */
static double machine_weight(const sn_animator *animator, const sn_tree_node *node, uint32_t state, bool current,
                             double progress) {
    return animator->states[node->inputs[state]].from * (1 - progress) + (current ? progress : 0);
}

void sn_machine_share(sn_animator *animator, uint32_t index, double ahead) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    const sn_fader *fader = &animator->faders[node->fader];
    double progress = sn_fade_weight(fader->in, fader->curve, ahead);
    for (uint32_t i = 0; i < node->input_count; i++)
        animator->node_plans[node->inputs[i]].share =
            machine_weight(animator, node, i, i == animator->states[index].lead, progress);
}

SN_COLD static void machine_enter(sn_animator *animator, uint32_t index, uint32_t to, const sn_transition *how,
                                  double fade, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_fader *fader = &animator->faders[node->fader];
    uint32_t from = animator->states[index].lead;
    double progress = sn_fade_weight(fader->in, fader->curve, 0);
    for (uint32_t i = 0; i < node->input_count; i++) {
        double weight = machine_weight(animator, node, i, i == from, progress);
        animator->states[node->inputs[i]].from = weight < MACHINE_LEAST_WEIGHT ? 0 : fmin(weight, 1);
    }
    uint32_t entered = node->inputs[to];
    bool showing = animator->states[entered].from > 0;
    bool syncs = how->at == SN_SWITCH_SYNC;
    const sn_tree_node *lead = syncs ? sn_node_lead(animator, node->inputs[from], false) : NULL;
    double phase = lead ? animator->states[lead->clock].position : 0;
    if (!how->resume) sn_node_restart(animator, entered, showing);
    if (lead) sn_node_sync(animator, entered, lead->clip, phase);

    bool jumps = how->inertial || showing;
    if (jumps && flow.shown) animator->inertia_seconds = fmax(animator->inertia_seconds, fade);
    animator->states[index].lead = to;
    animator->reusable = false;
    fader->in = (sn_fade){0, how->inertial ? 0 : fade};
    fader->curve = how->curve;
    fader->follower = syncs && from != to ? (int32_t)from : SN_NONE;
    fader->wait = 0;
}

/* What a machine waits for, as far as it has looked. */
typedef struct machine_outlook {
    sn_timer *timer;
    bool watches_end;
} machine_outlook;

SN_COLD static bool machine_is_due(sn_animator *animator, uint32_t index, const sn_edge *edge,
                                   machine_outlook *outlook) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    bool due = true;
    if (edge->after != SN_NONE) {
        double wait = sn_evaluate(animator, (uint32_t)edge->after) - animator->faders[node->fader].in.elapsed;
        sn_timer_due(outlook->timer, wait);
        due = wait <= SN_INSTANT;
    }
    if (edge->desc->at != SN_SWITCH_END) return due;
    outlook->watches_end = true;
    return due && sn_node_at_end(animator, node->inputs[animator->states[index].lead]);
}

static const sn_edge *machine_pick(sn_animator *animator, uint32_t index, machine_outlook *outlook) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    uint32_t state = animator->states[index].lead;
    const sn_edge *best = NULL;
    double best_priority = 0;
    for (int any = 0; any < 2; any++) {
        const sn_edges *edges = &node->machine->edges[any ? node->input_count : state];
        for (const sn_edge *edge = edges->items, *end = edge + edges->count; edge < end; edge++) {
            if (edge->when != SN_NONE && !sn_plan_test(animator, (uint32_t)edge->when)) continue;
            if ((any && edge->to == (int32_t)state) || edge->desc->travel_only) continue;
            if (!machine_is_due(animator, index, edge, outlook)) continue;
            double priority = sn_evaluate_or(animator, edge->priority, 0);
            if (!sn_edge_beats(edge, priority, best, best_priority)) continue;
            best = edge;
            best_priority = priority;
        }
    }
    return best;
}

/* The next hop, once the fade of the last has ended. */
SN_COLD static const sn_edge *machine_pick_hop(sn_animator *animator, uint32_t index, machine_outlook *outlook) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_fader *fader = &animator->faders[node->fader];
    const sn_edge *edge = sn_machine_route(animator, node, animator->states[index].lead, (uint32_t)fader->goal);
    if (!edge) {
        fader->goal = SN_NONE;
        return machine_pick(animator, index, outlook);
    }
    double wait = fader->wait - fader->in.elapsed;
    sn_timer_due(outlook->timer, wait);
    return machine_is_due(animator, index, edge, outlook) && wait <= SN_INSTANT ? edge : NULL;
}

static void machine_jump(sn_animator *animator, uint32_t index, sn_flow flow) {
    static const sn_transition plainly = {0};
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_fader *fader = &animator->faders[node->fader];
    sn_trace_transition(animator, node, (uint32_t)fader->goal, NULL, false);
    double fade = animator->states[index].flags & SN_FRESH ? 0 : fader->jump; /* its start state has not shown */
    machine_enter(animator, index, (uint32_t)fader->goal, &plainly, fade, flow);
    fader->goal = SN_NONE;
}

/* Fires transitions until none is due or one would lead back to a state of this instant. Gives the triggers used. */
static uint64_t machine_decide(sn_animator *animator, uint32_t index, sn_flow flow, machine_outlook *outlook) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_fader *fader = &animator->faders[node->fader];
    if (fader->goal == (int32_t)animator->states[index].lead) fader->goal = SN_NONE;
    if (fader->goal != SN_NONE && fader->jump >= 0) machine_jump(animator, index, flow);
    uint64_t visited[SN_MAX_GRAPH_INPUTS / 64] = {0};
    uint64_t used = 0;
    for (;;) {
        if (fader->goal != SN_NONE) animator->reusable = false;
        const sn_edge *edge = fader->goal == SN_NONE ? machine_pick(animator, index, outlook)
                                                     : machine_pick_hop(animator, index, outlook);
        if (edge) animator->reusable = false;
        if (!edge || (visited[edge->to / 64] >> edge->to % 64 & 1)) return used;
        uint32_t from = animator->states[index].lead;
        visited[from / 64] |= (uint64_t)1 << from % 64;

        bool travelling = fader->goal != SN_NONE;
        sn_trace_transition(animator, node, (uint32_t)edge->to, edge, travelling);
        double fade = dclamp(sn_evaluate_or(animator, edge->fade, 0), 0, SN_FARTHEST);
        uint64_t triggers =
            travelling || edge->when == SN_NONE ? 0 : sn_raised_triggers(animator, (uint32_t)edge->when);
        sn_set_triggers(animator, triggers, 0);
        used |= triggers;
        machine_enter(animator, index, (uint32_t)edge->to, edge->desc, fade, flow);
        if (fader->goal == edge->to) fader->goal = SN_NONE;
        if (fader->goal != SN_NONE) fader->wait = fade;
        outlook->timer->horizon = INFINITY;
        outlook->watches_end = false;
    }
}

/* States are mixed in their own order, so that the pose is a continuous function of the weights. */
SN_COLD static void machine_plan_fade(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    const sn_fader *fader = &animator->faders[node->fader];
    uint32_t current = animator->states[index].lead;
    sn_machine_share(animator, index, 0);
    double total = 0;
    bool followed = false;
    for (uint32_t i = 0; i < node->input_count; i++) {
        double weight = animator->node_plans[node->inputs[i]].share;
        if (weight == 0 && i != current) continue;
        sn_flow own = flow;
        if (weight == 0) own.shown = false;
        if (i != current) own.heard = own.decides = false;
        if (i != current) own.leaving = true;
        sn_plan_node(animator, node->inputs[i], own);
        if (own.shown && total > 0) sn_plan_step(animator, SN_STEP_MIX, node, weight / (total + weight));
        total += weight;
        followed |= (int32_t)i == fader->follower;
    }
    if (flow.shown && total == 0) sn_plan_step(animator, SN_STEP_REST, node, 0); /* only from a doctored save */
    if (followed) sn_node_follow(animator, node->inputs[fader->follower], node->inputs[current]);
}

void sn_machine_plan(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    machine_outlook outlook = {.timer = sn_plan_timer(animator, index, flow)};
    uint64_t used = flow.decides ? machine_decide(animator, index, flow, &outlook) : 0;
    uint32_t current = node->inputs[animator->states[index].lead];
    bool ended = outlook.watches_end && sn_node_at_end(animator, current);
    sn_timer_fade(outlook.timer, animator->faders[node->fader].in);
    if (outlook.timer->fading) {
        machine_plan_fade(animator, index, flow);
    } else {
        animator->node_plans[current].share = 1;
        sn_plan_node(animator, current, flow);
    }
    if (outlook.watches_end) {
        sn_node_watch(animator, current, flow);
        animator->overtaken |= !ended && sn_node_at_end(animator, current);
    }
    if (!used) return;
    /* Machines beside this one see the triggers that it used, though those within it did not. */
    sn_set_triggers(animator, used, 1);
    animator->used_triggers |= used;
}
