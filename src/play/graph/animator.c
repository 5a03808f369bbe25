#include "play/graph/animator.h"

#include <string.h>

/* Hands out the parts of one block. With no block it only measures. */
typedef struct animator_block {
    uint8_t *bytes;
    uint64_t size;
} animator_block;

static void *animator_take(animator_block *block, uint64_t count, size_t size) {
    void *part = block->bytes ? block->bytes + block->size : NULL;
    block->size += (count * size + 7) / 8 * 8;
    return part;
}

static void animator_lay_out(sn_animator *animator, animator_block *block) {
    const sn_graph *graph = animator->graph;
    uint32_t parameter_count = graph->desc.parameter_count;
    animator_take(block, 1, sizeof *animator);
    animator->slots = animator_take(block, graph->slot_count, sizeof(double));
    animator->header = animator_take(block, 1, sn_graph_state_layout(graph).size);
    animator->drivers = animator_take(block, 1 + graph->seek_count, sizeof(sn_driver));
    animator->timers = animator_take(block, graph->fader_count, sizeof(sn_timer));
    animator->active_clips = animator_take(block, graph->node_count, sizeof(sn_active_clip));
    animator->node_plans = animator_take(block, graph->node_count, sizeof(sn_node_plan));
    for (int i = 0; i < 2; i++) {
        sn_plan *plan = i ? &animator->former : &animator->plan;
        plan->runs = animator_take(block, graph->node_count, sizeof(sn_clock_run));
        plan->steps = animator_take(block, 2 * graph->node_count + 1, sizeof(sn_step));
    }
    animator->guards = animator_take(block, graph->program_count, sizeof(uint32_t));
    animator->bound = animator_take(block, parameter_count, sizeof(sn_bound));
    animator->faulted = animator_take(block, graph->program_count + parameter_count, sizeof(bool));
    animator->root_frames =
        animator_take(block, graph->root_motion_node == SN_NONE ? 0 : graph->node_count, sizeof(sn_root_frame));
    animator->controls = animator_take(block, graph->control_value_count, sizeof(float));
    animator->offsets =
        animator_take(block, 2 * graph->has_inertia, sn_inertia_floats(graph->skeleton) * sizeof(float));

    animator->pose_size = sn_pose_size(graph->skeleton);
    uint64_t poses = graph->pose_count + (graph->has_inertia ? SN_INERTIA_POSES : 0);
    if (poses * animator->pose_size <= SN_SCRATCH_BYTES) return;
    block->size += (0 - block->size) % SN_POSE_ALIGNMENT;
    animator->scratch = animator_take(block, poses, animator->pose_size);
}

sn_animator *sn_animator_create(const sn_graph *graph, sn_error *error) {
    if (!graph) return NULL;
    animator_block block = {0};
    animator_lay_out(&(sn_animator){.graph = graph}, &block);
    size_t size = block.size > SIZE_MAX ? SIZE_MAX : (size_t)block.size;
    sn_animator *animator = sn_alloc(&graph->arena.allocator, 1, size, error);
    if (!animator) return NULL;
    animator->graph = graph;
    animator->programs = graph->programs;
    animator_lay_out(animator, &(animator_block){.bytes = (uint8_t *)animator});
    sn_state_layout layout = sn_graph_state_layout(graph);
    uint8_t *state = (uint8_t *)animator->header;
    animator->planned = (void *)(state + layout.planned_at);
    animator->states = (void *)(state + layout.nodes_at);
    animator->faders = (void *)(state + layout.faders_at);
    animator->springs = state + layout.springs_at;
    sn_animator_reset(animator);
    return animator;
}

void sn_animator_destroy(sn_animator *animator) { sn_free(animator); }
const sn_graph *sn_animator_graph(const sn_animator *animator) { return animator->graph; }

static double animator_string(const char *text) { return sn_string_value(text, text ? strlen(text) : 0); }

void sn_animator_reset(sn_animator *animator) {
    const sn_graph *graph = animator->graph;
    memset(animator->header, 0, sn_graph_state_layout(graph).size);
    animator->header->fingerprint = graph->fingerprint;
    animator->header->base = mat4_identity();
    for (uint32_t i = 0; i < graph->fader_count; i++) animator->faders[i].goal = SN_NONE;
    for (uint32_t i = 0; i < graph->desc.parameter_count; i++)
        if (!sn_animator_set_at(animator, (int32_t)i, graph->parameters[i].value))
            sn_set_parameter(animator, i, animator_string(graph->parameters[i].text));
    sn_node_restart(animator, 0, false);
    sn_plan_standing(animator);
}

static const sn_parameter *animator_parameter(const sn_animator *animator, int32_t index) {
    return (uint32_t)index < animator->graph->desc.parameter_count ? &animator->graph->parameters[index] : NULL;
}

bool sn_animator_set_at(sn_animator *animator, int32_t parameter, double value) {
    const sn_parameter *declared = animator_parameter(animator, parameter);
    if (!declared || declared->type == SN_TYPE_STRING) return false;
    sn_fault fault = SN_FAULT_NONE;
    value = sn_slot_value(value, &fault);
    sn_set_parameter(animator, (uint32_t)parameter, declared->type == SN_TYPE_NUMBER ? value : value != 0);
    if (fault) sn_trace_bad_parameter(animator, (uint32_t)parameter);
    return true;
}

bool sn_animator_set(sn_animator *animator, const char *parameter, double value) {
    return sn_animator_set_at(animator, sn_graph_find_parameter(animator->graph, parameter, NULL), value);
}

bool sn_animator_set_string(sn_animator *animator, const char *parameter, const char *text) {
    int32_t index = sn_graph_find_parameter(animator->graph, parameter, NULL);
    if (index == SN_NONE || animator->graph->parameters[index].type != SN_TYPE_STRING) return false;
    sn_set_parameter(animator, (uint32_t)index, animator_string(text));
    return true;
}

double sn_animator_get_at(const sn_animator *animator, int32_t parameter) {
    const sn_parameter *declared = animator_parameter(animator, parameter);
    return declared && declared->type != SN_TYPE_STRING ? animator->slots[parameter] : 0;
}

const char *sn_animator_string_at(const sn_animator *animator, int32_t parameter) {
    const sn_parameter *declared = animator_parameter(animator, parameter);
    const sn_graph *graph = animator->graph;
    for (uint32_t i = 0; declared && declared->type == SN_TYPE_STRING && i < graph->string_count; i++)
        if (animator_string(graph->strings[i]) == animator->slots[parameter]) return graph->strings[i];
    return NULL;
}

bool sn_animator_bind(sn_animator *animator, const char *parameter, sn_host_value binding, sn_error *error) {
    const sn_graph *graph = animator->graph;
    int32_t index = sn_graph_find_parameter(graph, parameter, error);
    if (index == SN_NONE) return false;
    sn_type type = graph->parameters[index].type;
    uint32_t sources = sn_host_value_source_count(&binding);
    if (sources > 1) return SN_FAIL(error, SN_ERROR_INVALID, "'%s' takes one field or getter", parameter);
    if (sources == 1 && sn_host_value_type(&binding) != (type == SN_TYPE_TRIGGER ? SN_TYPE_BOOLEAN : type))
        return SN_FAIL(error, SN_ERROR_INVALID, "'%s' is a %s, but the binding gives a %s", parameter,
                       sn_type_name(type), sn_type_name(sn_host_value_type(&binding)));
    for (uint32_t i = 0; i < animator->bound_count; i++)
        if (animator->bound[i].parameter == (uint32_t)index)
            animator->bound[i] = animator->bound[--animator->bound_count];
    if (sources == 0) return true;
    sn_bound *bound = &animator->bound[animator->bound_count++];
    *bound = (sn_bound){.binding = binding, .parameter = (uint32_t)index};
    for (uint32_t bit = 0; bit < graph->trigger_count; bit++)
        if (graph->triggers[bit] == index) bound->trigger = (uint64_t)1 << bit;
    return true;
}

static void animator_read_host(sn_animator *animator) {
    uint64_t raised = 0;
    for (const sn_bound *bound = animator->bound; bound < animator->bound + animator->bound_count; bound++) {
        sn_fault fault = SN_FAULT_NONE;
        double value = sn_host_value_read(&bound->binding, &fault);
        if (fault) sn_trace_bad_parameter(animator, bound->parameter);
        if (!bound->trigger) sn_set_parameter(animator, bound->parameter, value);
        if (value != 0) raised |= bound->trigger;
    }
    if (raised) sn_set_triggers(animator, raised & ~animator->header->raised, 1);
    animator->header->raised = raised;
}

static bool animator_has_time_left(const sn_animator *animator) {
    for (uint32_t i = 0; i < animator->driver_count; i++)
        if (animator->drivers[i].left != 0) return true;
    return false;
}

static void animator_play(sn_animator *animator, double seconds, bool scrubs) {
    sn_state_header *header = animator->header;
    seconds = isnan(seconds) ? 0 : dclamp(seconds, -SN_FARTHEST, SN_FARTHEST);
    animator_read_host(animator);
    header->last_move = (sn_ground_move){0};
    if (seconds != 0) header->rewinding = seconds < 0;
    animator->drivers[0] = (sn_driver){.left = seconds, .scrubs = scrubs};
    if (!sn_plan_renew(animator)) sn_plan_graph(animator, true);
    for (uint32_t piece = 1; sn_advance(animator, piece >= SN_MAX_UPDATE_PIECES); piece++) {
        sn_plan_graph(animator, true);
        if (piece >= SN_MAX_UPDATE_PIECES) break;
        if (animator_has_time_left(animator)) continue;
        sn_advance(animator, true); /* for the events at the start of what has just begun */
        break;
    }
}

void sn_animator_update(sn_animator *animator, double seconds) { animator_play(animator, seconds, false); }

void sn_animator_set_time(sn_animator *animator, double seconds) {
    double ahead = seconds - animator->header->time;
    animator_play(animator, ahead, true);
    if (fabs(ahead) <= SN_FARTHEST) animator->header->time = seconds;
}

double sn_animator_time(const sn_animator *animator) { return animator->header->time; }

sn_motion sn_animator_root_motion(const sn_animator *animator) {
    sn_ground_move move = animator->header->last_move;
    return (sn_motion){{(float)move.x, 0, (float)move.z}, (float)move.heading};
}

sn_mat4 sn_animator_transform(const sn_animator *animator) {
    if (animator->graph->root_motion_node == SN_NONE) return animator->header->base;
    sn_mat4 travelled = sn_ground_move_matrix(animator->header->travelled);
    return mat4_mul(&animator->header->base, &travelled);
}

void sn_animator_set_transform(sn_animator *animator, const sn_mat4 *object_to_world) {
    if (object_to_world && !sn_all_finite(object_to_world->m, 16)) return;
    animator->header->base = object_to_world ? *object_to_world : mat4_identity();
    animator->header->travelled = (sn_ground_move){0};
}

void sn_animator_on_event(sn_animator *animator, sn_event_fn *report, void *user) {
    animator->on_event = report;
    animator->event_user = user;
}

void sn_animator_on_ground(sn_animator *animator, sn_ground_fn *probe, void *user) {
    animator->on_ground = probe;
    animator->ground_user = user;
}

void sn_animator_on_trace(sn_animator *animator, sn_trace_fn *report, void *user) {
    animator->on_trace = report;
    animator->trace_user = user;
}

uint64_t sn_animator_fault_count(const sn_animator *animator) { return animator->fault_count; }
