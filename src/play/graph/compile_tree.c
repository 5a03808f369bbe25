/* Unfolds a descriptor's nodes into a tree of nodes. */
#include "play/graph/compiler.h"
#include "play/graph/root_motion.h"

#include <string.h>

enum { TREE_MOST_TEXT = 1 << 20, TREE_MOST_ROOT_SAMPLES = 1 << 17 };

/* What a node takes from those above it. */
typedef struct tree_context {
    int32_t parent, clock, state;
    uint32_t depth;
    uint32_t poses_held;
    bool once, additive;
} tree_context;

static bool tree_check_type(const sn_program *program, sn_setting_kind kind, sn_error *error) {
    if (kind == SN_TAKES_NUMBER ? program->type == SN_TYPE_STRING : program->type != SN_TYPE_BOOLEAN)
        return SN_FAIL(error, SN_ERROR_INVALID, "column 1 of \"%.200s\": this gives a %s where a %s is due",
                       program->text, sn_type_name(program->type), kind == SN_TAKES_NUMBER ? "number" : "boolean");
    if (kind == SN_TAKES_FIXED_BOOLEAN && !sn_program_is_constant(program))
        return SN_FAIL(error, SN_ERROR_INVALID, "must be true or false, and cannot follow a parameter");
    return true;
}

bool sn_compile_values(sn_graph_compiler *compiler, const char *key, const char *text, uint32_t width,
                       sn_setting_kind kind) {
    sn_graph *graph = compiler->graph;
    sn_error *error = compiler->error;
    size_t outside = compiler->place.length;
    SN_APPEND(&compiler->place, ".%s", key);
    compiler->text_size += strlen(text);
    if (compiler->text_size > TREE_MOST_TEXT)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the graph has more than %d bytes of expressions", TREE_MOST_TEXT);
    sn_program *programs =
        sn_reserve(&graph->arena.allocator, graph->programs, graph->program_count + width, sizeof *programs, error);
    if (!programs) return false;
    graph->programs = programs;
    programs += graph->program_count;
    uint32_t count = sn_program_compile(&compiler->scope, text, programs, width, error);
    if (count == 0) return false;
    if (count != width)
        return SN_FAIL(error, SN_ERROR_INVALID, "needs %u values, not %u", (unsigned)width, (unsigned)count);
    for (uint32_t i = 0; i < width; i++)
        if (!tree_check_type(&programs[i], kind, error)) return false;
    graph->program_count += width;
    sn_compiler_leave(compiler, outside);
    return true;
}

static bool tree_setting(sn_graph_compiler *compiler, sn_tree_node *node, const sn_setting *setting) {
    sn_nearest nearest = {.wanted = setting->name};
    for (sn_setting_id id = 0; id < SN_SETTING_COUNT; id++) {
        const sn_setting_rule *rule = sn_setting_rule_of(id);
        if (!sn_setting_applies(id, node->type)) continue;
        if (strcmp(rule->name, setting->name) != 0) {
            sn_nearest_offer(&nearest, rule->name);
            continue;
        }
        if (sn_node_has(node, id)) return SN_FAIL(compiler->error, SN_ERROR_INVALID, "'%s' is set twice", rule->name);
        uint32_t width = rule->width ? rule->width : node->desc->joint_count / 3;
        node->settings[id] = (uint8_t)node->program_count;
        node->program_count += width;
        return sn_compile_values(compiler, rule->name, setting->expression, width, rule->kind);
    }
    return sn_nearest_fail(&nearest, "setting", compiler->error);
}

static bool tree_settings(sn_graph_compiler *compiler, sn_tree_node *node) {
    memset(node->settings, SN_UNSET, sizeof node->settings);
    node->first_program = compiler->graph->program_count;
    for (uint32_t i = 0; i < node->desc->setting_count; i++)
        if (!tree_setting(compiler, node, &node->desc->settings[i])) return false;
    for (sn_setting_id id = 0; id < SN_SETTING_COUNT; id++) {
        const sn_setting_rule *rule = sn_setting_rule_of(id);
        if ((rule->required >> node->type & 1) && !sn_node_has(node, id))
            return SN_FAIL(compiler->error, SN_ERROR_INVALID, "a %s node needs '%s'", sn_node_type_name(node->type),
                           rule->name);
    }
    return true;
}

static bool tree_flag(const sn_graph *graph, const sn_tree_node *node, sn_setting_id id) {
    return sn_node_has(node, id) && graph->programs[sn_node_program(node, id)].constant != 0;
}

/* Widens the range that a control offers for the parameters that a setting reads. */
static void tree_hint(sn_graph_compiler *compiler, uint32_t program, double value) {
    const sn_program *read = &compiler->graph->programs[program];
    for (uint32_t i = 0; i < read->read_count; i++) {
        sn_variable *variable = &compiler->scope.variables[read->reads[i]];
        variable->low = fmin(variable->low, value);
        variable->high = fmax(variable->high, value);
    }
}

static void tree_notice_event(void *user, const sn_event *event) {
    (void)event;
    *(bool *)user = true;
}

static bool tree_clip(sn_graph_compiler *compiler, sn_tree_node *node, const tree_context *context) {
    sn_graph *graph = compiler->graph;
    const sn_graph_node *desc = node->desc;
    sn_error *error = compiler->error;
    if (!desc->clip) return SN_FAIL(error, SN_ERROR_INVALID, "a clip node needs 'clip'");
    if ((unsigned)desc->loop > SN_LOOP_PING_PONG) return SN_FAIL(error, SN_ERROR_INVALID, "no such way to loop");
    const sn_clip *source = desc->source;
    if (!source) source = sn_clips_find(compiler->clips, compiler->clip_count, desc->clip, error);
    if (!source) return false;
    if (sn_clip_skeleton(source) != graph->skeleton)
        return SN_FAIL(error, SN_ERROR_INVALID, "clip '%s' belongs to another skeleton", desc->clip);
    sn_graph_clip *clip = node->clip = sn_compiler_alloc(compiler, 1, sizeof *clip);
    if (!clip) return false;
    *clip = (sn_graph_clip){.source = source, .duration = sn_clip_duration(source), .beats = 1, .passes_per_beat = 1};
    clip->loop = context->once || clip->duration < 1000 * SN_INSTANT ? SN_LOOP_ONCE : desc->loop;
    clip->additive = sn_clip_is_additive(source);
    clip->own_clock = context->clock == SN_NONE;
    sn_clip_events(source, SN_LOOP_ONCE, (sn_span){0, clip->duration, true}, tree_notice_event, &clip->has_events);
    if (sn_node_has(node, SN_SET_SPEED)) {
        /* So that it can run against the other clips on its clock. */
        sn_program *speed = &graph->programs[sn_node_program(node, SN_SET_SPEED)];
        clip->reversed = sn_program_is_constant(speed) && speed->constant < 0;
        if (clip->reversed) speed->constant = -speed->constant;
    }
    return true;
}

static bool tree_space_1d(sn_graph_compiler *compiler, sn_tree_node *node) {
    const sn_program *points = compiler->graph->programs + node->first_point;
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (!sn_program_is_constant(&points[i])) continue;
        tree_hint(compiler, sn_node_program(node, SN_SET_VALUE), points[i].constant);
        for (uint32_t other = 0; other < i; other++)
            if (sn_program_is_constant(&points[other]) && points[other].constant == points[i].constant)
                return SN_FAIL(compiler->error, SN_ERROR_INVALID, "points[%u] and points[%u] are at the same place",
                               (unsigned)other, (unsigned)i);
    }
    return true;
}

static bool tree_space_2d(sn_graph_compiler *compiler, sn_tree_node *node) {
    sn_point points[SN_MAX_GRAPH_INPUTS];
    for (uint32_t i = 0; i < node->input_count; i++) {
        const sn_program *at = compiler->graph->programs + node->first_point + 2 * i;
        if (!sn_program_is_constant(&at[0]) || !sn_program_is_constant(&at[1]))
            return SN_FAIL(compiler->error, SN_ERROR_INVALID,
                           "points[%u] cannot follow a parameter, as a blend2d is triangulated once", (unsigned)i);
        points[i] = (sn_point){at[0].constant, at[1].constant};
        tree_hint(compiler, sn_node_program(node, SN_SET_VALUE_2D), points[i].x);
        tree_hint(compiler, sn_node_program(node, SN_SET_VALUE_2D) + 1, points[i].y);
    }
    node->triangulation = sn_triangulation_create(&compiler->graph->arena, points, node->input_count, compiler->error);
    return node->triangulation != NULL;
}

static bool tree_space(sn_graph_compiler *compiler, sn_tree_node *node) {
    bool planar = node->type == SN_NODE_BLEND_2D;
    node->first_point = compiler->graph->program_count;
    for (uint32_t i = 0; i < node->input_count; i++) {
        size_t outside = compiler->place.length;
        SN_APPEND(&compiler->place, ".points[%u]", (unsigned)i);
        const char *at = node->desc->inputs[i].at;
        if (!at) return SN_FAIL(compiler->error, SN_ERROR_INVALID, "a point needs 'at'");
        if (!sn_compile_values(compiler, "at", at, planar ? 2 : 1, SN_TAKES_NUMBER)) return false;
        sn_compiler_leave(compiler, outside);
    }
    return planar ? tree_space_2d(compiler, node) : tree_space_1d(compiler, node);
}

static bool tree_layer(sn_graph_compiler *compiler, sn_tree_node *node) {
    sn_graph *graph = compiler->graph;
    const sn_graph_node *desc = node->desc;
    node->adds = node->type == SN_NODE_ADD || tree_flag(graph, node, SN_SET_ADD);
    node->root_weight = node->adds ? 0 : 1;
    if (node->type == SN_NODE_ONE_SHOT) {
        if ((unsigned)desc->curve > SN_CURVE_LAST) return SN_FAIL(compiler->error, SN_ERROR_INVALID, "no such curve");
        node->fader = (int32_t)graph->fader_count++;
        graph->has_inertia |= sn_node_has(node, SN_SET_FADE_IN);
    }
    if (desc->mask_count == 0) return true;
    node->mask = sn_mask_from_entries(graph->skeleton, desc->mask, desc->mask_count, compiler->error);
    if (!node->mask) return false;
    if (graph->root_motion_node != SN_NONE) node->root_weight *= sn_mask_node(node->mask, graph->root_motion_node);
    return true;
}

static bool tree_check_inputs(const sn_graph_node *desc, sn_error *error) {
    if ((unsigned)desc->type > SN_NODE_LAST) return SN_FAIL(error, SN_ERROR_INVALID, "no such type of node");
    const sn_node_rule *rule = sn_node_rule_of(desc->type);
    unsigned wanted = !!rule->inputs[0] + !!rule->inputs[1];
    if (!rule->list && desc->input_count != wanted)
        return SN_FAIL(error, SN_ERROR_INVALID, "a %s node takes %u input%s, not %u", rule->name, wanted,
                       wanted == 1 ? "" : "s", (unsigned)desc->input_count);
    if (rule->list && desc->input_count == 0) return SN_FAIL(error, SN_ERROR_INVALID, "there are no %s", rule->list);
    if (desc->input_count > SN_MAX_GRAPH_INPUTS)
        return SN_FAIL(error, SN_ERROR_LIMIT, "more than %d %s", SN_MAX_GRAPH_INPUTS, rule->list);
    if (desc->mask_count > 0 && !sn_node_is_layer(desc->type))
        return SN_FAIL(error, SN_ERROR_INVALID, "a %s node takes no mask", rule->name);
    if (desc->transition_count > 0 && desc->type != SN_NODE_MACHINE)
        return SN_FAIL(error, SN_ERROR_INVALID, "a %s node takes no transitions", rule->name);
    return true;
}

static bool tree_own_parts(sn_graph_compiler *compiler, uint32_t index, const tree_context *context) {
    sn_graph *graph = compiler->graph;
    sn_tree_node *node = &graph->nodes[index];
    bool control = sn_node_is_control(node->type);
    if ((control && !sn_compile_control(compiler, node)) || !tree_settings(compiler, node)) return false;
    if (control) {
        if (node->additive) return SN_FAIL(compiler->error, SN_ERROR_INVALID, "an added layer has no pose to bend");
        node->control->first_value = graph->control_value_count;
        graph->control_value_count += node->program_count;
    }
    graph->seek_count += node->type == SN_NODE_SEEK;
    if (node->type == SN_NODE_CLIP) return tree_clip(compiler, node, context);
    if (node->type == SN_NODE_MACHINE) return sn_compile_states(compiler, index, context->state);
    if (sn_node_is_space(node->type)) return tree_space(compiler, node);
    return !sn_node_is_layer(node->type) || tree_layer(compiler, node);
}

/* Whether an input stays on the clock of the blend space that the node lies in. */
static bool tree_passes_clock(const sn_tree_node *node, uint32_t input) {
    if (node->type == SN_NODE_MACHINE || node->type == SN_NODE_SEEK) return false;
    return input == 0 || sn_node_is_space(node->type) || (node->type == SN_NODE_BLEND && !node->mask);
}

static tree_context tree_input_context(const sn_tree_node *node, uint32_t index, uint32_t input, tree_context context) {
    context.parent = (int32_t)index;
    context.depth++;
    context.clock = tree_passes_clock(node, input) ? node->clock : SN_NONE;
    uint32_t most_held = node->type == SN_NODE_BLEND_2D ? 2 : 1;
    context.poses_held += input < most_held ? input : most_held;
    context.additive |= node->adds && input == 1;
    if (node->type == SN_NODE_ONE_SHOT && input == 1) context.once = true;
    if (node->type == SN_NODE_MACHINE) {
        context.once = false;
        context.state = (int32_t)(node->machine->first_state + input);
    }
    return context;
}

static void tree_enter_input(sn_graph_compiler *compiler, const sn_tree_node *node, uint32_t input) {
    if (node->type == SN_NODE_MACHINE)
        SN_APPEND(&compiler->place, ".states.%s", node->desc->inputs[input].name);
    else if (sn_node_is_space(node->type))
        SN_APPEND(&compiler->place, ".points[%u].node", (unsigned)input);
    else
        SN_APPEND(&compiler->place, ".%s", sn_node_rule_of(node->type)->inputs[input]);
}

static bool tree_match_clock(sn_graph_compiler *compiler, uint32_t index) {
    sn_tree_node *nodes = compiler->graph->nodes;
    uint32_t count = 0;
    for (uint32_t i = index; i < nodes[index].end; i++)
        if (nodes[i].type == SN_NODE_CLIP && nodes[i].clock == (int32_t)index)
            compiler->listed[count++] = nodes[i].clip;
    if (count > 0) nodes[index].clip = compiler->listed[0];
    nodes[index].plays_once = count > 0;
    for (uint32_t i = 0; i < count; i++) nodes[index].plays_once &= compiler->listed[i]->loop == SN_LOOP_ONCE;
    return sn_sync_clips(&compiler->graph->arena, compiler->listed, count, true, compiler->error);
}

static bool tree_compile(sn_graph_compiler *compiler, int32_t described, tree_context context) {
    sn_graph *graph = compiler->graph;
    const sn_graph_node *desc = &graph->desc.nodes[described];
    uint32_t index = graph->node_count++;
    sn_tree_node *node = &graph->nodes[index];
    *node = (sn_tree_node){.type = desc->type, .input_count = desc->input_count, .desc = desc, .fader = SN_NONE};
    node->parent = context.parent;
    node->additive = context.additive;
    bool needs_clock = desc->type == SN_NODE_CLIP || sn_node_is_space(desc->type);
    node->clock = context.clock == SN_NONE && needs_clock ? (int32_t)index : context.clock;
    if (!tree_check_inputs(desc, compiler->error) || !tree_own_parts(compiler, index, &context)) return false;

    bool converts = node->type == SN_NODE_CLIP && node->clip->additive != node->additive;
    if (graph->pose_count < context.poses_held + 1 + converts) graph->pose_count = context.poses_held + 1 + converts;

    node->inputs = sn_compiler_alloc(compiler, desc->input_count, sizeof *node->inputs);
    if (!node->inputs) return false;
    for (uint32_t i = 0; i < desc->input_count; i++) {
        size_t outside = compiler->place.length;
        tree_enter_input(compiler, node, i);
        node->inputs[i] = (uint16_t)graph->node_count;
        if (!tree_compile(compiler, desc->inputs[i].node, tree_input_context(node, index, i, context))) return false;
        sn_compiler_leave(compiler, outside);
    }
    node->end = graph->node_count;
    node->only_clips = needs_clock && node->end == index + 1 + node->input_count;
    for (uint32_t i = index + 1; node->only_clips && i < node->end; i++)
        node->only_clips = graph->nodes[i].type == SN_NODE_CLIP;
    node->plain_inputs = node->only_clips && node->input_count > 0;
    for (const sn_tree_node *input = node + 1; node->plain_inputs && input < graph->nodes + node->end; input++)
        node->plain_inputs = input->clip->duration > 0 && !sn_node_has(input, SN_SET_SPEED);
    if (node->type == SN_NODE_MACHINE) return sn_compile_transitions(compiler, node);
    return node->clock != (int32_t)index || tree_match_clock(compiler, index);
}

static bool tree_count_nodes(const sn_graph_desc *desc, int32_t node, uint32_t depth, uint32_t *count,
                             sn_error *error) {
    if ((uint32_t)node >= desc->node_count) return SN_FAIL(error, SN_ERROR_INVALID, "there is no node %d", (int)node);
    if (depth > SN_MAX_GRAPH_DEPTH)
        return SN_FAIL(error, SN_ERROR_LIMIT, "nodes lie more than %d deep, or within themselves", SN_MAX_GRAPH_DEPTH);
    if (++*count > SN_MAX_GRAPH_NODES) return SN_FAIL(error, SN_ERROR_LIMIT, "more than %d nodes", SN_MAX_GRAPH_NODES);
    for (uint32_t i = 0; i < desc->nodes[node].input_count; i++)
        if (!tree_count_nodes(desc, desc->nodes[node].inputs[i].node, depth + 1, count, error)) return false;
    return true;
}

/* Not in a layer whose mask leaves the root out, unless IK within that layer goes by where the root is. */
static bool tree_moves_root(const sn_graph *graph, uint32_t index) {
    const sn_tree_node *nodes = graph->nodes;
    if (nodes[index].type != SN_NODE_CLIP || nodes[index].additive || nodes[index].clip->additive) return false;
    for (; index > 0 && !sn_node_is_control(nodes[index].type); index = (uint32_t)nodes[index].parent) {
        const sn_tree_node *parent = &nodes[nodes[index].parent];
        if (parent->mask && parent->root_weight == 0 && parent->inputs[1] == index) return false;
    }
    return true;
}

static bool tree_trace_roots(sn_graph_compiler *compiler) {
    sn_graph *graph = compiler->graph;
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->node_count; i++) count += tree_moves_root(graph, i);
    uint32_t traced = 0;
    for (const sn_tree_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        if (!tree_moves_root(graph, (uint32_t)(node - graph->nodes))) continue;
        sn_graph_clip *clip = node->clip;
        for (uint32_t i = 0; i < traced && !clip->path; i++)
            if (compiler->listed[i]->source == clip->source) clip->path = compiler->listed[i]->path;
        if (!clip->path) {
            uint32_t most = TREE_MOST_ROOT_SAMPLES / count;
            clip->path =
                sn_root_path_trace(&graph->arena, clip->source, graph->root_motion_node, most, compiler->error);
            compiler->listed[traced++] = clip;
        }
        if (!clip->path) return false;
        clip->heading = tree_flag(graph, node, SN_SET_ALIGN) ? 0 : clip->path->samples[0].heading;
    }
    return true;
}

bool sn_compile_tree(sn_graph_compiler *compiler) {
    sn_graph *graph = compiler->graph;
    uint32_t count = 0;
    SN_APPEND(&compiler->place, "root");
    if (!tree_count_nodes(&graph->desc, graph->desc.root, 1, &count, compiler->error)) return false;
    graph->nodes = sn_compiler_alloc(compiler, count, sizeof *graph->nodes);
    graph->states = sn_compiler_alloc(compiler, count, sizeof *graph->states);
    graph->state_machines = sn_compiler_alloc(compiler, count, sizeof *graph->state_machines);
    compiler->listed = sn_compiler_alloc(compiler, count, sizeof *compiler->clips);
    if (!graph->nodes || !graph->states || !graph->state_machines || !compiler->listed) return false;
    tree_context top = {.parent = SN_NONE, .clock = SN_NONE, .state = SN_NONE};
    if (!tree_compile(compiler, graph->desc.root, top)) return false;
    for (sn_tree_node *node = graph->nodes; node < graph->nodes + count; node++)
        node->has_markers = node->clip && node->clip->pattern != 0;
    while (sn_node_is_control(graph->nodes[graph->inertia_node].type)) graph->inertia_node++;
    return graph->root_motion_node == SN_NONE || tree_trace_roots(compiler);
}
