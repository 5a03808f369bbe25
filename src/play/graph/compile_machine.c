#include "base/lookup.h"
#include "play/graph/compiler.h"

#include <stdio.h>
#include <string.h>

enum { MACHINE_LONGEST_NAME = 255 };

static int32_t machine_find_state(const sn_graph_node *desc, const char *name, sn_error *error) {
    return SN_LOOKUP(sn_graph_input, desc->inputs, desc->input_count, name, "state", error);
}

static bool machine_list_state(sn_graph_compiler *compiler, uint32_t node, const char *name, int32_t holder) {
    sn_graph *graph = compiler->graph;
    if (!*name || strcmp(name, "*") == 0)
        return SN_FAIL(compiler->error, SN_ERROR_INVALID, "a state cannot be named '%s'", name);
    if (strlen(name) > MACHINE_LONGEST_NAME)
        return SN_FAIL(compiler->error, SN_ERROR_LIMIT, "a state's name is longer than %d bytes", MACHINE_LONGEST_NAME);
    sn_state state = {name, name, holder};
    if (holder != SN_NONE) {
        size_t size = strlen(graph->states[holder].path) + strlen(name) + 2;
        char *path = sn_compiler_alloc(compiler, size, 1);
        if (!path) return false;
        snprintf(path, size, "%s/%s", graph->states[holder].path, name);
        state.path = path;
    }
    graph->state_machines[graph->state_count] = (uint16_t)node;
    graph->states[graph->state_count++] = state;
    return true;
}

bool sn_compile_states(sn_graph_compiler *compiler, uint32_t index, int32_t holder) {
    sn_tree_node *node = &compiler->graph->nodes[index];
    const sn_graph_node *desc = node->desc;
    sn_machine *machine = node->machine = sn_compiler_alloc(compiler, 1, sizeof *machine);
    if (!machine) return false;
    node->fader = (int32_t)compiler->graph->fader_count++;
    machine->first_state = compiler->graph->state_count;
    for (uint32_t i = 0; i < desc->input_count; i++) {
        const char *name = desc->inputs[i].name;
        if (!machine_list_state(compiler, index, name, holder)) return false;
        if (machine_find_state(desc, name, NULL) != (int32_t)i)
            return SN_FAIL(compiler->error, SN_ERROR_INVALID, "two states are named '%s'", name);
        machine->has_ends |= desc->inputs[i].end;
    }
    size_t outside = compiler->place.length;
    SN_APPEND(&compiler->place, ".start");
    if (desc->start) machine->start = machine_find_state(desc, desc->start, compiler->error);
    if (machine->start == SN_NONE) return false;
    sn_compiler_leave(compiler, outside);
    return true;
}

/* Any state comes after the last. */
static int32_t machine_origin(const sn_graph_node *desc, const sn_transition *transition, sn_error *error) {
    if (strcmp(transition->from, "*") == 0) return (int32_t)desc->input_count;
    return machine_find_state(desc, transition->from, error);
}

static bool machine_value(sn_graph_compiler *compiler, const char *key, const char *text, sn_setting_kind kind,
                          int32_t *program) {
    *program = text ? (int32_t)compiler->graph->program_count : SN_NONE;
    return !text || sn_compile_values(compiler, key, text, 1, kind);
}

static bool machine_amount(sn_graph_compiler *compiler, const char *key, const char *text, int32_t *program) {
    if (!machine_value(compiler, key, text, SN_TAKES_NUMBER, program)) return false;
    const sn_program *value = text ? &compiler->graph->programs[*program] : NULL;
    if (!value || !sn_program_is_constant(value) || value->constant >= 0) return true;
    return SN_FAIL(compiler->error, SN_ERROR_INVALID, "'%s' cannot be negative", key);
}

static bool machine_edge(sn_graph_compiler *compiler, const sn_tree_node *node, uint32_t order) {
    const sn_transition *transition = &node->desc->transitions[order];
    size_t outside = compiler->place.length;
    SN_APPEND(&compiler->place, ".transitions[%u]", (unsigned)order);
    int32_t from = machine_origin(node->desc, transition, compiler->error);
    int32_t to = from == SN_NONE ? SN_NONE : machine_find_state(node->desc, transition->to, compiler->error);
    if (to == SN_NONE) return false;
    if ((unsigned)transition->at > SN_SWITCH_SYNC || (unsigned)transition->curve > SN_CURVE_LAST)
        return SN_FAIL(compiler->error, SN_ERROR_INVALID, "no such 'at' or 'curve'");
    sn_edges *edges = &node->machine->edges[from];
    sn_edge *edge = &edges->items[edges->count++];
    *edge = (sn_edge){.desc = transition, .to = to, .order = order};
    if (!machine_value(compiler, "when", transition->when, SN_TAKES_BOOLEAN, &edge->when) ||
        !machine_value(compiler, "priority", transition->priority, SN_TAKES_NUMBER, &edge->priority) ||
        !machine_amount(compiler, "fade", transition->fade, &edge->fade) ||
        !machine_amount(compiler, "after", transition->after, &edge->after) ||
        !machine_amount(compiler, "cost", transition->cost, &edge->cost))
        return false;
    sn_compiler_leave(compiler, outside);
    return true;
}

/* NaN if it follows a parameter. */
static double machine_constant(const sn_graph *graph, int32_t program, double fallback) {
    if (program == SN_NONE) return fallback;
    return sn_program_is_constant(&graph->programs[program]) ? graph->programs[program].constant : NAN;
}

/* The state that one always gives way to at once, or SN_NONE. */
static int32_t machine_successor(const sn_graph *graph, const sn_tree_node *node, int32_t state) {
    const sn_edge *best = NULL;
    double best_priority = 0;
    for (int any = 0; any < 2; any++) {
        const sn_edges *edges = &node->machine->edges[any ? (int32_t)node->input_count : state];
        for (const sn_edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
            if ((any && edge->to == state) || edge->desc->travel_only || edge->desc->at == SN_SWITCH_END) continue;
            if (machine_constant(graph, edge->when, 1) != 1 || machine_constant(graph, edge->after, 0) != 0) continue;
            double priority = machine_constant(graph, edge->priority, 0);
            if (!sn_edge_beats(edge, priority, best, best_priority)) continue;
            best = edge;
            best_priority = priority;
        }
    }
    return best ? best->to : SN_NONE;
}

static bool machine_refuse_cycles(sn_graph_compiler *compiler, const sn_tree_node *node) {
    int32_t next[SN_MAX_GRAPH_INPUTS];
    int32_t count = (int32_t)node->input_count;
    for (int32_t state = 0; state < count; state++) next[state] = machine_successor(compiler->graph, node, state);
    for (int32_t first = 0; first < count; first++) {
        int32_t state = next[first];
        for (int32_t hops = 0; hops < count && state != SN_NONE && state != first; hops++) state = next[state];
        if (state != first) continue;
        char cycle[600];
        size_t length = 0;
        do {
            sn_append(cycle, sizeof cycle, &length, "'%s' -> ", node->desc->inputs[state].name);
            state = next[state];
        } while (state != first);
        return SN_FAIL(compiler->error, SN_ERROR_INVALID,
                       "the transitions %s'%s' always fire at once, and would never stop; give one a 'when', an "
                       "'after', \"at\": \"end\" or 'travel_only'",
                       cycle, node->desc->inputs[first].name);
    }
    return true;
}

/* The clips on both sides of synced transitions are matched by their events. */
static bool machine_match(sn_graph_compiler *compiler, const sn_tree_node *node) {
    bool synced[SN_MAX_GRAPH_INPUTS + 1] = {false};
    for (uint32_t from = 0; from <= node->input_count; from++) {
        const sn_edges *edges = &node->machine->edges[from];
        for (const sn_edge *edge = edges->items; edge < edges->items + edges->count; edge++)
            if (edge->desc->at == SN_SWITCH_SYNC) synced[from] = synced[edge->to] = true;
    }
    const sn_tree_node *nodes = compiler->graph->nodes;
    uint32_t count = 0;
    for (uint32_t state = 0; state < node->input_count; state++) {
        if (!synced[state] && !synced[node->input_count]) continue;
        for (uint32_t i = node->inputs[state]; i < nodes[node->inputs[state]].end; i++)
            if (nodes[i].type == SN_NODE_CLIP) compiler->listed[count++] = nodes[i].clip;
    }
    return sn_sync_clips(&compiler->graph->arena, compiler->listed, count, false, compiler->error);
}

bool sn_compile_transitions(sn_graph_compiler *compiler, sn_tree_node *node) {
    const sn_graph_node *desc = node->desc;
    if (desc->transition_count > SN_MAX_GRAPH_TRANSITIONS - compiler->transition_count)
        return SN_FAIL(compiler->error, SN_ERROR_LIMIT, "more than %d transitions", SN_MAX_GRAPH_TRANSITIONS);
    compiler->transition_count += desc->transition_count;
    compiler->graph->has_inertia = true;
    sn_edges *edges = node->machine->edges = sn_compiler_alloc(compiler, desc->input_count + 1, sizeof *edges);
    sn_edge *room = sn_compiler_alloc(compiler, desc->transition_count, sizeof *room);
    if (!edges || !room) return false;
    for (uint32_t i = 0; i < desc->transition_count; i++) {
        int32_t from = machine_origin(desc, &desc->transitions[i], NULL);
        if (from == SN_NONE) break;
        edges[from].count++;
    }
    for (uint32_t from = 0; from <= desc->input_count; from++) {
        edges[from].items = room;
        room += edges[from].count;
        edges[from].count = 0;
    }
    for (uint32_t i = 0; i < desc->transition_count; i++)
        if (!machine_edge(compiler, node, i)) return false;
    return machine_refuse_cycles(compiler, node) && machine_match(compiler, node);
}
