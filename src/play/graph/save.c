/* A save is the animator's state block, then its parameters, then inertia's offsets while they are dying away. */
#include "play/graph/animator.h"

#include <string.h>

/* Far past all that playing reaches, and far from overflow. */
#define SAVE_LARGEST 1e100

sn_state_layout sn_graph_state_layout(const sn_graph *graph) {
    sn_state_layout layout = {.planned_at = sizeof(sn_state_header)};
    layout.nodes_at = layout.planned_at + graph->desc.parameter_count * sizeof(double);
    layout.faders_at = layout.nodes_at + graph->node_count * sizeof(sn_node_state);
    layout.springs_at = layout.faders_at + graph->fader_count * sizeof(sn_fader);
    layout.size = layout.springs_at + graph->spring_size;
    return layout;
}

static size_t save_parameter_bytes(const sn_graph *graph) { return graph->desc.parameter_count * sizeof(double); }

static size_t save_inertia_bytes(const sn_graph *graph, bool dying) {
    return dying && graph->has_inertia ? 2 * sn_inertia_floats(graph->skeleton) * sizeof(float) : 0;
}

static size_t save_size(const sn_graph *graph, bool dying) {
    return sn_graph_state_layout(graph).size + save_parameter_bytes(graph) + save_inertia_bytes(graph, dying);
}

size_t sn_graph_state_size(const sn_graph *graph) { return save_size(graph, true); }

size_t sn_animator_save(const sn_animator *animator, void *block) {
    const sn_graph *graph = animator->graph;
    bool dying = sn_fade_runs(animator->header->inertia);
    size_t state = sn_graph_state_layout(graph).size;
    uint8_t *bytes = block;
    memcpy(bytes, animator->header, state);
    memcpy(bytes + state, animator->slots, save_parameter_bytes(graph));
    memcpy(bytes + state + save_parameter_bytes(graph), animator->offsets, save_inertia_bytes(graph, dying));
    return save_size(graph, dying);
}

static bool save_within(double value, double low, double high) { return value >= low && value <= high; }
static bool save_is_modest(double value) { return fabs(value) <= SAVE_LARGEST; }

static bool save_fade_is_sound(sn_fade fade) {
    return save_within(fade.elapsed, 0, SAVE_LARGEST) && save_within(fade.duration, 0, SAVE_LARGEST);
}

static bool save_move_is_sound(sn_ground_move move) {
    return save_is_modest(move.x) && save_is_modest(move.z) && save_is_modest(move.heading);
}

static bool save_parameters_are_sound(const sn_graph *graph, const uint8_t *bytes) {
    for (uint32_t i = 0; i < graph->desc.parameter_count; i++) {
        double value;
        memcpy(&value, bytes + i * sizeof value, sizeof value);
        sn_type type = graph->parameters[i].type;
        if (type == SN_TYPE_NUMBER || type == SN_TYPE_STRING ? !isfinite(value) : value != 0 && value != 1)
            return false;
    }
    return true;
}

static bool save_floats_are_sound(const uint8_t *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(float)) {
        float value;
        memcpy(&value, bytes + at, sizeof value);
        if (!isfinite(value)) return false;
    }
    return true;
}

static bool save_node_is_sound(const sn_graph *graph, uint32_t index, const uint8_t *bytes, sn_state_layout layout) {
    const sn_tree_node *node = &graph->nodes[index];
    sn_node_state state;
    memcpy(&state, bytes + layout.nodes_at + index * sizeof state, sizeof state);
    bool chooses =
        node->type == SN_NODE_MACHINE || sn_node_is_space(node->type) || (node->type == SN_NODE_BLEND && !node->mask);
    if (state.lead >= (chooses ? node->input_count : 1)) return false;
    if (!(fabs(state.position) <= 2 * SN_FARTHEST) || !save_within(state.from, 0, 1)) return false;
    if (!sn_all_finite(state.value, 2)) return false;
    if (node->fader == SN_NONE) return true;
    sn_fader fader;
    memcpy(&fader, bytes + layout.faders_at + node->fader * sizeof fader, sizeof fader);
    int32_t last = (int32_t)node->input_count - 1;
    return save_fade_is_sound(fader.in) && save_fade_is_sound(fader.out) && save_is_modest(fader.wait) &&
           save_is_modest(fader.jump) && save_within(fader.goal, SN_NONE, last) &&
           save_within(fader.follower, SN_NONE, last) && fader.curve <= SN_CURVE_LAST;
}

static bool save_is_sound(const sn_graph *graph, const sn_state_header *header, const uint8_t *bytes, size_t size) {
    sn_state_layout layout = sn_graph_state_layout(graph);
    bool dying = sn_fade_runs(header->inertia);
    if (size < save_size(graph, dying) || (dying && !graph->has_inertia)) return false;
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (!save_node_is_sound(graph, i, bytes, layout)) return false;
    return isfinite(header->time) && sn_all_finite(header->base.m, 16) && save_move_is_sound(header->travelled) &&
           save_move_is_sound(header->last_move) && save_fade_is_sound(header->inertia) &&
           save_parameters_are_sound(graph, bytes + layout.planned_at) &&
           save_parameters_are_sound(graph, bytes + layout.size) &&
           save_floats_are_sound(bytes + layout.springs_at, graph->spring_size) &&
           save_floats_are_sound(bytes + save_size(graph, false), save_inertia_bytes(graph, dying));
}

bool sn_animator_restore(sn_animator *animator, const void *block, size_t size, sn_error *error) {
    const sn_graph *graph = animator->graph;
    const uint8_t *bytes = block;
    sn_state_header header;
    if (size < sizeof header) return SN_FAIL(error, SN_ERROR_INVALID, "the saved state is cut short");
    memcpy(&header, bytes, sizeof header);
    if (header.fingerprint != graph->fingerprint)
        return SN_FAIL(error, SN_ERROR_INVALID, "the state was saved from a graph of another shape than '%s'",
                       graph->desc.name);
    if (!save_is_sound(graph, &header, bytes, size))
        return SN_FAIL(error, SN_ERROR_INVALID, "the saved state is damaged or cut short");
    size_t state = sn_graph_state_layout(graph).size;
    memcpy(animator->header, bytes, state);
    memcpy(animator->offsets, bytes + save_size(graph, false), save_inertia_bytes(graph, sn_fade_runs(header.inertia)));
    memcpy(animator->slots, animator->planned, save_parameter_bytes(graph));
    sn_plan_standing(animator);
    memcpy(animator->header, bytes, state); /* planning may have moved it on */
    memcpy(animator->slots, bytes + state, save_parameter_bytes(graph));
    return true;
}
