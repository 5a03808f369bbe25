#include "play/graph/animator.h"

#define TRAVEL_LEAST_COST 1e-6 /* so that no path goes round in circles */

/* Dijkstra's search. A transition from any state is best taken from the first. */
const sn_edge *sn_machine_route(sn_animator *animator, const sn_tree_node *node, uint32_t from, uint32_t to) {
    double costs[SN_MAX_GRAPH_INPUTS];
    const sn_edge *first[SN_MAX_GRAPH_INPUTS] = {NULL};
    bool done[SN_MAX_GRAPH_INPUTS] = {false};
    uint32_t count = node->input_count;
    for (uint32_t i = 0; i < count; i++) costs[i] = i == from ? 0 : INFINITY;
    for (uint32_t state = from; state != to;) {
        done[state] = true;
        for (int any = 0; any <= (state == from); any++) {
            const sn_edges *edges = &node->machine->edges[any ? count : state];
            for (const sn_edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
                double cost = dclamp(sn_evaluate_or(animator, edge->cost, 1), TRAVEL_LEAST_COST, SN_FASTEST);
                if (costs[state] + cost >= costs[edge->to]) continue;
                costs[edge->to] = costs[state] + cost;
                first[edge->to] = state == from ? edge : first[state];
            }
        }
        state = count;
        for (uint32_t i = 0; i < count; i++)
            if (!done[i] && first[i] && (state == count || costs[i] < costs[state])) state = i;
        if (state == count) return NULL;
    }
    return first[to];
}

bool sn_animator_in_state(const sn_animator *animator, int32_t state) {
    const sn_graph *graph = animator->graph;
    if ((uint32_t)state >= graph->state_count) return false;
    for (; state != SN_NONE; state = graph->states[state].parent) {
        uint32_t machine = graph->state_machines[state];
        if (graph->nodes[machine].machine->first_state + animator->states[machine].lead != (uint32_t)state)
            return false;
    }
    return true;
}

const char *sn_animator_state(const sn_animator *animator) {
    const sn_graph *graph = animator->graph;
    return graph->state_count > 0 ? graph->states[animator->states[graph->state_machines[0]].lead].name : NULL;
}

/* One machine's part of the way to a state. */
typedef struct travel_leg {
    const sn_tree_node *node;
    uint32_t from, to;
    bool running; /* if not, it starts when the machine above it arrives */
} travel_leg;

static travel_leg travel_leg_to(const sn_animator *animator, int32_t state) {
    const sn_graph *graph = animator->graph;
    uint32_t index = graph->state_machines[state];
    int32_t holder = graph->states[state].parent;
    travel_leg leg = {.node = &graph->nodes[index],
                      .running = holder == SN_NONE || sn_animator_in_state(animator, holder)};
    leg.from = leg.running ? animator->states[index].lead : (uint32_t)leg.node->machine->start;
    leg.to = (uint32_t)state - leg.node->machine->first_state;
    return leg;
}

/* A goal that is given up takes those within it along. */
static void travel_set_goal(sn_animator *animator, travel_leg leg, double jump) {
    const sn_tree_node *nodes = animator->graph->nodes;
    sn_fader *fader = &animator->faders[leg.node->fader];
    if (fader->goal != SN_NONE && fader->goal != (int32_t)leg.to) {
        uint32_t dropped = leg.node->inputs[fader->goal];
        for (uint32_t i = dropped; i < nodes[dropped].end; i++)
            if (nodes[i].fader != SN_NONE) animator->faders[nodes[i].fader].goal = SN_NONE;
    }
    fader->goal = leg.running && leg.from == leg.to ? SN_NONE : (int32_t)leg.to;
    fader->jump = jump;
    animator->reusable = false;
}

bool sn_animator_travel(sn_animator *animator, const char *state, sn_error *error) {
    const sn_state *states = animator->graph->states;
    int32_t goal = sn_graph_find_state(animator->graph, state, error);
    for (int32_t at = goal; at != SN_NONE; at = states[at].parent) {
        travel_leg leg = travel_leg_to(animator, at);
        if (leg.from != leg.to && !sn_machine_route(animator, leg.node, leg.from, leg.to))
            return SN_FAIL(error, SN_ERROR_INVALID, "no path of transitions leads from '%s' to '%s'",
                           states[leg.node->machine->first_state + leg.from].path, states[at].path);
    }
    for (int32_t at = goal; at != SN_NONE; at = states[at].parent)
        travel_set_goal(animator, travel_leg_to(animator, at), -1);
    return goal != SN_NONE;
}

bool sn_animator_jump(sn_animator *animator, const char *state, double fade, sn_error *error) {
    int32_t goal = sn_graph_find_state(animator->graph, state, error);
    for (int32_t at = goal; at != SN_NONE; at = animator->graph->states[at].parent)
        travel_set_goal(animator, travel_leg_to(animator, at), dclamp(fade, 0, SN_FARTHEST));
    return goal != SN_NONE;
}
