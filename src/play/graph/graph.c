#include "play/graph/compiler.h"

#include "base/lookup.h"
#include "base/sort.h"
#include "rig/rig.h"

#include <string.h>

static bool graph_declare(sn_graph_compiler *compiler, uint32_t index) {
    sn_graph *graph = compiler->graph;
    sn_error *error = compiler->error;
    const sn_parameter *parameter = &graph->parameters[index];
    if (!sn_variable_name_check(parameter->name, error)) return false;
    if (sn_graph_find_parameter(graph, parameter->name, NULL) != (int32_t)index)
        return SN_FAIL(error, SN_ERROR_INVALID, "two are named '%s'", parameter->name);
    if ((unsigned)parameter->type > SN_TYPE_TRIGGER || !isfinite(parameter->value) ||
        !isfinite(parameter->max - parameter->min) || parameter->min > parameter->max)
        return SN_FAIL(error, SN_ERROR_INVALID, "'%s' needs a type, a finite value and a 'min' no more than its 'max'",
                       parameter->name);
    sn_variable *variable = &compiler->scope.variables[index];
    *variable = (sn_variable){.name = parameter->name, .type = parameter->type};
    if (parameter->type == SN_TYPE_STRING)
        return sn_scope_add_string(&compiler->scope, parameter->text, strlen(parameter->text), error);
    if (parameter->type != SN_TYPE_TRIGGER) return true;
    if (graph->trigger_count == SN_MAX_GRAPH_TRIGGERS)
        return SN_FAIL(error, SN_ERROR_LIMIT, "more than %d triggers", SN_MAX_GRAPH_TRIGGERS);
    variable->trigger = (uint64_t)1 << graph->trigger_count;
    graph->triggers[graph->trigger_count++] = (uint16_t)index;
    return true;
}

static bool graph_declare_all(sn_graph_compiler *compiler) {
    sn_graph *graph = compiler->graph;
    uint32_t count = graph->desc.parameter_count;
    SN_APPEND(&compiler->place, "parameters");
    if (count > SN_MAX_GRAPH_PARAMETERS)
        return SN_FAIL(compiler->error, SN_ERROR_LIMIT, "more than %d of them", SN_MAX_GRAPH_PARAMETERS);
    graph->parameters = sn_compiler_alloc(compiler, count, sizeof(sn_parameter));
    compiler->scope.variables = sn_compiler_alloc(compiler, count, sizeof(sn_variable));
    if (!graph->parameters || !compiler->scope.variables) return false;
    compiler->scope.slot_count = compiler->scope.variable_count = count;
    for (uint32_t i = 0; i < count; i++) graph->parameters[i] = graph->desc.parameters[i];
    for (uint32_t i = 0; i < count; i++)
        if (!graph_declare(compiler, i)) return false;
    sn_compiler_leave(compiler, 0);
    return true;
}

static void graph_fill_ranges(sn_graph *graph, const sn_variable *variables) {
    for (uint32_t i = 0; i < graph->desc.parameter_count; i++) {
        sn_parameter *parameter = &graph->parameters[i];
        if (parameter->min != parameter->max) continue;
        bool number = parameter->type == SN_TYPE_NUMBER;
        parameter->min = number ? fmax(fmin(variables[i].low, 2 * parameter->value), -FLT_MAX) : 0;
        parameter->max = number ? dclamp(fmax(variables[i].high, 2 * parameter->value), 1, FLT_MAX) : 1;
    }
}

static int graph_string_order(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void graph_take_strings(sn_graph *graph, const sn_scope *scope) {
    graph->strings = scope->strings;
    graph->string_count = (uint32_t)sn_sort_unique((void *)graph->strings, scope->string_count, sizeof *graph->strings,
                                                   graph_string_order);
}

static void graph_fold(sn_graph *graph, uint64_t value) {
    graph->fingerprint = (graph->fingerprint ^ graph->fingerprint >> 29 ^ value) * 0x9e3779b97f4a7c15U;
}

static void graph_fold_name(sn_graph *graph, const char *name) {
    graph_fold(graph, (uint64_t)sn_string_value(name, strlen(name)));
}

/* Of all that gives a saved state its meaning, so that tuning a fade or a condition spoils no save. */
static void graph_fingerprint(sn_graph *graph) {
    graph_fold(graph, (uint64_t)graph->skeleton->node_count << 32 | graph->skeleton->morph_count);
    graph_fold(graph, (uint64_t)graph->spring_size << 1 | graph->has_inertia);
    for (uint32_t i = 0; i < graph->desc.parameter_count; i++) {
        graph_fold_name(graph, graph->parameters[i].name);
        graph_fold(graph, graph->parameters[i].type);
    }
    for (uint32_t i = 0; i < graph->node_count; i++)
        graph_fold(graph, (uint64_t)graph->nodes[i].type << 32 | graph->nodes[i].input_count);
    for (uint32_t i = 0; i < graph->state_count; i++) graph_fold_name(graph, graph->states[i].name);
}

static bool graph_compile(sn_graph_compiler *compiler) {
    sn_graph *graph = compiler->graph;
    sn_desc_copier copier = {.arena = &graph->arena, .error = compiler->error};
    sn_copy_graph(&copier, &graph->desc);
    if (copier.failed || !graph_declare_all(compiler)) return false;
    if (graph->desc.root_motion) {
        SN_APPEND(&compiler->place, "root_motion");
        graph->root_motion_node = sn_skeleton_find_node(graph->skeleton, graph->desc.root_motion, compiler->error);
        if (graph->root_motion_node == SN_NONE) return false;
        sn_compiler_leave(compiler, 0);
    }
    if (!sn_compile_tree(compiler)) return false;
    graph->slot_count = compiler->scope.slot_count;
    graph_fill_ranges(graph, compiler->scope.variables);
    graph_fingerprint(graph);
    return true;
}

sn_graph *sn_graph_create(const sn_skeleton *skeleton, const sn_graph_desc *desc, const sn_clip *const *clips,
                          uint32_t clip_count, sn_error *error) {
    if (!desc) return NULL;
    sn_graph *graph = sn_alloc(sn_skeleton_allocator(skeleton), 1, sizeof *graph, error);
    if (!graph) return NULL;
    *graph = (sn_graph){.skeleton = skeleton, .desc = *desc, .root_motion_node = SN_NONE};
    graph->arena.allocator = *sn_skeleton_allocator(skeleton);
    sn_graph_compiler compiler = {.graph = graph, .clips = clips, .clip_count = clip_count, .error = error};
    compiler.scope = (sn_scope){.noun = "parameter", .arena = &graph->arena};
    bool compiled = graph_compile(&compiler);
    graph_take_strings(graph, compiled ? &compiler.scope : &(sn_scope){.strings = compiler.scope.strings});
    if (compiled) return graph;
    if (compiler.place.length > 0) sn_error_prefix(error, "%s", compiler.place.text);
    sn_graph_destroy(graph);
    return NULL;
}

void sn_graph_destroy(sn_graph *graph) {
    if (!graph) return;
    for (uint32_t i = 0; i < graph->node_count; i++) sn_mask_destroy(graph->nodes[i].mask);
    sn_free(graph->programs);
    sn_free(graph->strings);
    sn_arena_free(&graph->arena);
    sn_free(graph);
}

const char *sn_graph_name(const sn_graph *graph) { return graph->desc.name; }
const sn_skeleton *sn_graph_skeleton(const sn_graph *graph) { return graph->skeleton; }
const sn_graph_desc *sn_graph_description(const sn_graph *graph) { return &graph->desc; }

const sn_parameter *sn_graph_parameters(const sn_graph *graph, uint32_t *count) {
    *count = graph->desc.parameter_count;
    return graph->parameters;
}

const char *const *sn_graph_strings(const sn_graph *graph, uint32_t *count) {
    *count = graph->string_count;
    return graph->strings;
}

const sn_state *sn_graph_states(const sn_graph *graph, uint32_t *count) {
    *count = graph->state_count;
    return graph->states;
}

int32_t sn_graph_find_parameter(const sn_graph *graph, const char *name, sn_error *error) {
    return SN_LOOKUP(sn_parameter, graph->parameters, graph->desc.parameter_count, name, "parameter", error);
}

int32_t sn_graph_find_state(const sn_graph *graph, const char *name, sn_error *error) {
    if (!name) name = "";
    const sn_state *states = graph->states;
    for (uint32_t i = 0; i < graph->state_count; i++)
        if (strcmp(states[i].path, name) == 0) return (int32_t)i;
    int32_t found = SN_NONE;
    for (uint32_t i = 0; i < graph->state_count; i++) {
        if (strcmp(states[i].name, name) != 0) continue;
        if (found != SN_NONE) {
            sn_error_set(error, SN_ERROR_NAME, "'%s' could be '%s' or '%s'", name, states[found].path, states[i].path);
            return SN_NONE;
        }
        found = (int32_t)i;
    }
    if (found != SN_NONE) return found;
    sn_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; i < graph->state_count; i++) {
        sn_nearest_offer(&nearest, states[i].name);
        sn_nearest_offer(&nearest, states[i].path);
    }
    sn_nearest_fail(&nearest, "state", error);
    return SN_NONE;
}
