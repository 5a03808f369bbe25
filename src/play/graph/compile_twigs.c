/* Unfolds a descriptor's nodes into a tree of twigs. */
#include "play/graph/compiler.h"
#include "play/graph/root_motion.h"

#include <string.h>

enum { TWIG_MOST_TEXT = 1 << 20, TWIG_MOST_ROOT_SAMPLES = 1 << 17 };

/* What a twig takes from those above it. */
typedef struct twig_context {
    int32_t parent, clock, state;
    uint32_t depth;
    uint32_t poses_held;
    bool once, in_sum;
} twig_context;

static bool twig_check_type(const sn_program *program, sn_setting_kind kind, sn_error *error) {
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
    if (compiler->text_size > TWIG_MOST_TEXT)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the graph has more than %d bytes of expressions", TWIG_MOST_TEXT);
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
        if (!twig_check_type(&programs[i], kind, error)) return false;
    graph->program_count += width;
    sn_compiler_leave(compiler, outside);
    return true;
}

static bool twig_setting(sn_graph_compiler *compiler, sn_twig *twig, const sn_setting *setting) {
    sn_nearest nearest = {.wanted = setting->name};
    for (sn_setting_id id = 0; id < SN_SETTING_COUNT; id++) {
        const sn_setting_rule *rule = sn_setting_rule_of(id);
        if (!sn_setting_applies(id, twig->type)) continue;
        if (strcmp(rule->name, setting->name) != 0) {
            sn_nearest_offer(&nearest, rule->name);
            continue;
        }
        if (sn_twig_has(twig, id)) return SN_FAIL(compiler->error, SN_ERROR_INVALID, "'%s' is set twice", rule->name);
        uint32_t width = rule->width ? rule->width : twig->desc->joint_count / 3;
        twig->settings[id] = (uint8_t)twig->program_count;
        twig->program_count += width;
        return sn_compile_values(compiler, rule->name, setting->expression, width, rule->kind);
    }
    return sn_nearest_fail(&nearest, "setting", compiler->error);
}

static bool twig_settings(sn_graph_compiler *compiler, sn_twig *twig) {
    memset(twig->settings, SN_UNSET, sizeof twig->settings);
    twig->first_program = compiler->graph->program_count;
    for (uint32_t i = 0; i < twig->desc->setting_count; i++)
        if (!twig_setting(compiler, twig, &twig->desc->settings[i])) return false;
    for (sn_setting_id id = 0; id < SN_SETTING_COUNT; id++) {
        const sn_setting_rule *rule = sn_setting_rule_of(id);
        if ((rule->required >> twig->type & 1) && !sn_twig_has(twig, id))
            return SN_FAIL(compiler->error, SN_ERROR_INVALID, "a %s node needs '%s'", sn_node_type_name(twig->type),
                           rule->name);
    }
    return true;
}

static bool twig_flag(const sn_graph *graph, const sn_twig *twig, sn_setting_id id) {
    return sn_twig_has(twig, id) && graph->programs[sn_twig_program(twig, id)].constant != 0;
}

/* Widens the range that a control offers for the parameters that a setting reads. */
static void twig_hint(sn_graph_compiler *compiler, uint32_t program, double value) {
    const sn_program *read = &compiler->graph->programs[program];
    for (uint32_t i = 0; i < read->read_count; i++) {
        sn_variable *variable = &compiler->scope.variables[read->reads[i]];
        variable->low = fmin(variable->low, value);
        variable->high = fmax(variable->high, value);
    }
}

static void twig_notice_event(void *user, const sn_event *event) {
    (void)event;
    *(bool *)user = true;
}

static bool twig_clip(sn_graph_compiler *compiler, sn_twig *twig, const twig_context *context) {
    sn_graph *graph = compiler->graph;
    const sn_graph_node *desc = twig->desc;
    sn_error *error = compiler->error;
    if (!desc->clip) return SN_FAIL(error, SN_ERROR_INVALID, "a clip node needs 'clip'");
    if ((unsigned)desc->loop > SN_LOOP_PING_PONG) return SN_FAIL(error, SN_ERROR_INVALID, "no such way to loop");
    const sn_clip *clip = desc->source;
    if (!clip) clip = sn_clips_find(compiler->clips, compiler->clip_count, desc->clip, error);
    if (!clip) return false;
    if (sn_clip_skeleton(clip) != graph->skeleton)
        return SN_FAIL(error, SN_ERROR_INVALID, "clip '%s' belongs to another skeleton", desc->clip);
    sn_reel *reel = twig->reel = sn_compiler_alloc(compiler, 1, sizeof *reel);
    if (!reel) return false;
    *reel = (sn_reel){.clip = clip, .duration = sn_clip_duration(clip), .beats = 1, .passes_per_beat = 1};
    reel->loop = context->once || reel->duration < 1000 * SN_INSTANT ? SN_LOOP_ONCE : desc->loop;
    reel->additive = sn_clip_is_additive(clip);
    reel->alone = context->clock == SN_NONE;
    sn_clip_events(clip, SN_LOOP_ONCE, (sn_span){0, reel->duration, true}, twig_notice_event, &reel->has_events);
    if (sn_twig_has(twig, SN_SET_SPEED)) {
        /* So that it can run against the other reels on its clock. */
        sn_program *speed = &graph->programs[sn_twig_program(twig, SN_SET_SPEED)];
        reel->reversed = sn_program_is_constant(speed) && speed->constant < 0;
        if (reel->reversed) speed->constant = -speed->constant;
    }
    return true;
}

static bool twig_line(sn_graph_compiler *compiler, sn_twig *twig) {
    const sn_program *points = compiler->graph->programs + twig->first_point;
    for (uint32_t i = 0; i < twig->input_count; i++) {
        if (!sn_program_is_constant(&points[i])) continue;
        twig_hint(compiler, sn_twig_program(twig, SN_SET_VALUE), points[i].constant);
        for (uint32_t other = 0; other < i; other++)
            if (sn_program_is_constant(&points[other]) && points[other].constant == points[i].constant)
                return SN_FAIL(compiler->error, SN_ERROR_INVALID, "points[%u] and points[%u] are at the same place",
                               (unsigned)other, (unsigned)i);
    }
    return true;
}

static bool twig_plane(sn_graph_compiler *compiler, sn_twig *twig) {
    sn_point points[SN_MAX_GRAPH_INPUTS];
    for (uint32_t i = 0; i < twig->input_count; i++) {
        const sn_program *at = compiler->graph->programs + twig->first_point + 2 * i;
        if (!sn_program_is_constant(&at[0]) || !sn_program_is_constant(&at[1]))
            return SN_FAIL(compiler->error, SN_ERROR_INVALID,
                           "points[%u] cannot follow a parameter, as a blend2d is triangulated once", (unsigned)i);
        points[i] = (sn_point){at[0].constant, at[1].constant};
        twig_hint(compiler, sn_twig_program(twig, SN_SET_VALUE_2D), points[i].x);
        twig_hint(compiler, sn_twig_program(twig, SN_SET_VALUE_2D) + 1, points[i].y);
    }
    twig->plane = sn_plane_create(&compiler->graph->arena, points, twig->input_count, compiler->error);
    return twig->plane != NULL;
}

static bool twig_space(sn_graph_compiler *compiler, sn_twig *twig) {
    bool flat = twig->type == SN_NODE_BLEND_2D;
    twig->first_point = compiler->graph->program_count;
    for (uint32_t i = 0; i < twig->input_count; i++) {
        size_t outside = compiler->place.length;
        SN_APPEND(&compiler->place, ".points[%u]", (unsigned)i);
        const char *at = twig->desc->inputs[i].at;
        if (!at) return SN_FAIL(compiler->error, SN_ERROR_INVALID, "a point needs 'at'");
        if (!sn_compile_values(compiler, "at", at, flat ? 2 : 1, SN_TAKES_NUMBER)) return false;
        sn_compiler_leave(compiler, outside);
    }
    return flat ? twig_plane(compiler, twig) : twig_line(compiler, twig);
}

static bool twig_layer(sn_graph_compiler *compiler, sn_twig *twig) {
    sn_graph *graph = compiler->graph;
    const sn_graph_node *desc = twig->desc;
    twig->adds = twig->type == SN_NODE_ADD || twig_flag(graph, twig, SN_SET_ADD);
    twig->root_weight = twig->adds ? 0 : 1;
    if (twig->type == SN_NODE_ONE_SHOT) {
        if ((unsigned)desc->curve > SN_CURVE_LAST) return SN_FAIL(compiler->error, SN_ERROR_INVALID, "no such curve");
        twig->fader = (int32_t)graph->fader_count++;
        graph->has_inertia |= sn_twig_has(twig, SN_SET_FADE_IN);
    }
    if (desc->mask_count == 0) return true;
    twig->mask = sn_mask_from_entries(graph->skeleton, desc->mask, desc->mask_count, compiler->error);
    if (!twig->mask) return false;
    if (graph->root_node != SN_NONE) twig->root_weight *= sn_mask_node(twig->mask, graph->root_node);
    return true;
}

static bool twig_check_inputs(const sn_graph_node *desc, sn_error *error) {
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

static bool twig_own_parts(sn_graph_compiler *compiler, uint32_t index, const twig_context *context) {
    sn_graph *graph = compiler->graph;
    sn_twig *twig = &graph->twigs[index];
    bool control = sn_node_is_control(twig->type);
    if ((control && !sn_compile_control(compiler, twig)) || !twig_settings(compiler, twig)) return false;
    if (control) {
        if (twig->in_sum) return SN_FAIL(compiler->error, SN_ERROR_INVALID, "an added layer has no pose to bend");
        twig->control->first_value = graph->control_value_count;
        graph->control_value_count += twig->program_count;
    }
    graph->seek_count += twig->type == SN_NODE_SEEK;
    if (twig->type == SN_NODE_CLIP) return twig_clip(compiler, twig, context);
    if (twig->type == SN_NODE_MACHINE) return sn_compile_states(compiler, index, context->state);
    if (sn_node_is_space(twig->type)) return twig_space(compiler, twig);
    return !sn_node_is_layer(twig->type) || twig_layer(compiler, twig);
}

/* Whether an input stays on the clock of the blend space that the twig lies in. */
static bool twig_passes_clock(const sn_twig *twig, uint32_t input) {
    if (twig->type == SN_NODE_MACHINE || twig->type == SN_NODE_SEEK) return false;
    return input == 0 || sn_node_is_space(twig->type) || (twig->type == SN_NODE_BLEND && !twig->mask);
}

static twig_context twig_input_context(const sn_twig *twig, uint32_t index, uint32_t input, twig_context context) {
    context.parent = (int32_t)index;
    context.depth++;
    context.clock = twig_passes_clock(twig, input) ? twig->clock : SN_NONE;
    uint32_t most_held = twig->type == SN_NODE_BLEND_2D ? 2 : 1;
    context.poses_held += input < most_held ? input : most_held;
    context.in_sum |= twig->adds && input == 1;
    if (twig->type == SN_NODE_ONE_SHOT && input == 1) context.once = true;
    if (twig->type == SN_NODE_MACHINE) {
        context.once = false;
        context.state = (int32_t)(twig->machine->first_state + input);
    }
    return context;
}

static void twig_enter_input(sn_graph_compiler *compiler, const sn_twig *twig, uint32_t input) {
    if (twig->type == SN_NODE_MACHINE)
        SN_APPEND(&compiler->place, ".states.%s", twig->desc->inputs[input].name);
    else if (sn_node_is_space(twig->type))
        SN_APPEND(&compiler->place, ".points[%u].node", (unsigned)input);
    else
        SN_APPEND(&compiler->place, ".%s", sn_node_rule_of(twig->type)->inputs[input]);
}

static bool twig_match_clock(sn_graph_compiler *compiler, uint32_t index) {
    sn_twig *twigs = compiler->graph->twigs;
    uint32_t count = 0;
    for (uint32_t i = index; i < twigs[index].end; i++)
        if (twigs[i].type == SN_NODE_CLIP && twigs[i].clock == (int32_t)index) compiler->reels[count++] = twigs[i].reel;
    if (count > 0) twigs[index].reel = compiler->reels[0];
    twigs[index].finite = count > 0;
    for (uint32_t i = 0; i < count; i++) twigs[index].finite &= compiler->reels[i]->loop == SN_LOOP_ONCE;
    return sn_reels_match(&compiler->graph->arena, compiler->reels, count, true, compiler->error);
}

static bool twig_compile(sn_graph_compiler *compiler, int32_t node, twig_context context) {
    sn_graph *graph = compiler->graph;
    const sn_graph_node *desc = &graph->desc.nodes[node];
    uint32_t index = graph->twig_count++;
    sn_twig *twig = &graph->twigs[index];
    *twig = (sn_twig){.type = desc->type, .input_count = desc->input_count, .desc = desc, .fader = SN_NONE};
    twig->parent = context.parent;
    twig->in_sum = context.in_sum;
    bool needs_clock = desc->type == SN_NODE_CLIP || sn_node_is_space(desc->type);
    twig->clock = context.clock == SN_NONE && needs_clock ? (int32_t)index : context.clock;
    if (!twig_check_inputs(desc, compiler->error) || !twig_own_parts(compiler, index, &context)) return false;

    bool converts = twig->type == SN_NODE_CLIP && twig->reel->additive != twig->in_sum;
    if (graph->pose_count < context.poses_held + 1 + converts) graph->pose_count = context.poses_held + 1 + converts;

    twig->inputs = sn_compiler_alloc(compiler, desc->input_count, sizeof *twig->inputs);
    if (!twig->inputs) return false;
    for (uint32_t i = 0; i < desc->input_count; i++) {
        size_t outside = compiler->place.length;
        twig_enter_input(compiler, twig, i);
        twig->inputs[i] = (uint16_t)graph->twig_count;
        if (!twig_compile(compiler, desc->inputs[i].node, twig_input_context(twig, index, i, context))) return false;
        sn_compiler_leave(compiler, outside);
    }
    twig->end = graph->twig_count;
    twig->flat = needs_clock && twig->end == index + 1 + twig->input_count;
    for (uint32_t i = index + 1; twig->flat && i < twig->end; i++) twig->flat = graph->twigs[i].type == SN_NODE_CLIP;
    if (twig->type == SN_NODE_MACHINE) return sn_compile_transitions(compiler, twig);
    return twig->clock != (int32_t)index || twig_match_clock(compiler, index);
}

static bool twig_count(const sn_graph_desc *desc, int32_t node, uint32_t depth, uint32_t *count, sn_error *error) {
    if ((uint32_t)node >= desc->node_count) return SN_FAIL(error, SN_ERROR_INVALID, "there is no node %d", (int)node);
    if (depth > SN_MAX_GRAPH_DEPTH)
        return SN_FAIL(error, SN_ERROR_LIMIT, "nodes lie more than %d deep, or within themselves", SN_MAX_GRAPH_DEPTH);
    if (++*count > SN_MAX_GRAPH_NODES) return SN_FAIL(error, SN_ERROR_LIMIT, "more than %d nodes", SN_MAX_GRAPH_NODES);
    for (uint32_t i = 0; i < desc->nodes[node].input_count; i++)
        if (!twig_count(desc, desc->nodes[node].inputs[i].node, depth + 1, count, error)) return false;
    return true;
}

static bool twig_moves_root(const sn_twig *twig) {
    return twig->type == SN_NODE_CLIP && !twig->in_sum && !twig->reel->additive;
}

static bool twig_trace_roots(sn_graph_compiler *compiler) {
    sn_graph *graph = compiler->graph;
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->twig_count; i++) count += twig_moves_root(&graph->twigs[i]);
    uint32_t traced = 0;
    for (const sn_twig *twig = graph->twigs; twig < graph->twigs + graph->twig_count; twig++) {
        if (!twig_moves_root(twig)) continue;
        sn_reel *reel = twig->reel;
        for (uint32_t i = 0; i < traced && !reel->path; i++)
            if (compiler->reels[i]->clip == reel->clip) reel->path = compiler->reels[i]->path;
        if (!reel->path) {
            uint32_t most = TWIG_MOST_ROOT_SAMPLES / count;
            reel->path = sn_root_path_trace(&graph->arena, reel->clip, graph->root_node, most, compiler->error);
            compiler->reels[traced++] = reel;
        }
        if (!reel->path) return false;
        reel->heading = twig_flag(graph, twig, SN_SET_ALIGN) ? 0 : reel->path->samples[0].heading;
    }
    return true;
}

bool sn_compile_twigs(sn_graph_compiler *compiler) {
    sn_graph *graph = compiler->graph;
    uint32_t count = 0;
    SN_APPEND(&compiler->place, "root");
    if (!twig_count(&graph->desc, graph->desc.root, 1, &count, compiler->error)) return false;
    graph->twigs = sn_compiler_alloc(compiler, count, sizeof *graph->twigs);
    graph->states = sn_compiler_alloc(compiler, count, sizeof *graph->states);
    graph->state_machines = sn_compiler_alloc(compiler, count, sizeof *graph->state_machines);
    compiler->reels = sn_compiler_alloc(compiler, count, sizeof *compiler->reels);
    if (!graph->twigs || !graph->states || !graph->state_machines || !compiler->reels) return false;
    twig_context top = {.parent = SN_NONE, .clock = SN_NONE, .state = SN_NONE};
    if (!twig_compile(compiler, graph->desc.root, top)) return false;
    for (sn_twig *twig = graph->twigs; twig < graph->twigs + count; twig++)
        twig->marked = twig->reel && twig->reel->pattern != 0;
    while (sn_node_is_control(graph->twigs[graph->body].type)) graph->body++;
    return graph->root_node == SN_NONE || twig_trace_roots(compiler);
}
