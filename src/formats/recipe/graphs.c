/* The "graphs" section. What the values mean is checked by compiling each graph, whose messages use a recipe's keys. */
#include "bake/trial.h"
#include "base/lookup.h"
#include "base/text.h"
#include "formats/recipe/recipe.h"
#include "play/graph/description.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct graph_reading {
    sn_graph_node *nodes; /* from sn_reserve */
    uint32_t node_count;
} graph_reading;

/* In the fewest digits that give it back, and with a point in any locale. */
static const char *number_text(sn_field field) {
    double value = sn_field_number(field, 0);
    char text[40];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value) snprintf(text, sizeof text, "%.17g", value);
    char *point = strchr(text, ',');
    if (point) *point = '.';
    return sn_field_keep(field, text);
}

static const char *read_expression(sn_field field) {
    if (!sn_field_given(field)) return NULL;
    if (json_is_boolean(field.json)) return json_is_true(field.json) ? "true" : "false";
    if (json_is_number(field.json)) return number_text(field);
    if (!json_is_string(field.json)) sn_field_fail(field, "expected a number, true, false or an expression");
    return sn_field_text(field);
}

/* A list of expressions becomes one text with commas. */
static const char *read_expressions(sn_field field) {
    if (!sn_field_given(field) || !json_is_array(field.json)) return read_expression(field);
    char text[SN_MAX_EXPRESSION_LENGTH + 2] = ""; /* a byte too many, for the compiler to refuse */
    size_t length = 0;
    for (uint32_t i = 0; i < sn_field_count(field) && length <= SN_MAX_EXPRESSION_LENGTH; i++) {
        const char *part = read_expression(sn_field_at(field, i));
        sn_append(text, sizeof text, &length, "%s%s", i ? ", " : "", part ? part : "null");
    }
    return sn_field_keep(field, text);
}

static sn_type type_of(const json_t *value) {
    return json_is_boolean(value) ? SN_TYPE_BOOLEAN : json_is_string(value) ? SN_TYPE_STRING : SN_TYPE_NUMBER;
}

static void read_parameter(sn_field entry, sn_parameter *parameter) {
    sn_field value = entry;
    *parameter = (sn_parameter){.name = sn_field_key(entry), .type = type_of(entry.json)};
    if (json_is_object(entry.json)) {
        sn_field_keys(entry, SN_WORDS("type", "value", "min", "max"));
        value = sn_field_get(entry, "value");
        parameter->type = (sn_type)sn_field_choice(
            sn_field_get(entry, "type"), SN_WORDS("number", "boolean", "string", "trigger"), (int)type_of(value.json));
        parameter->min = sn_field_number(sn_field_get(entry, "min"), 0);
        parameter->max =
            sn_field_number(sn_field_get(entry, "max"), parameter->min < 0 ? -parameter->min : 2 * parameter->min);
    }
    if (parameter->type == SN_TYPE_STRING)
        parameter->text = sn_field_text(value);
    else
        parameter->value = parameter->type == SN_TYPE_NUMBER ? sn_field_number(value, 0) : sn_field_bool(value, false);
}

static void read_transition(sn_field field, sn_transition *transition) {
    sn_field_keys(field, SN_WORDS("from", "to", "when", "at", "after", "priority", "fade", "curve", "inertial",
                                  "resume", "travel_only", "cost"));
    transition->from = sn_field_text(sn_field_need(field, "from"));
    transition->to = sn_field_text(sn_field_need(field, "to"));
    transition->when = read_expression(sn_field_get(field, "when"));
    transition->fade = read_expression(sn_field_get(field, "fade"));
    transition->after = read_expression(sn_field_get(field, "after"));
    transition->priority = read_expression(sn_field_get(field, "priority"));
    transition->cost = read_expression(sn_field_get(field, "cost"));
    transition->at = (sn_switch)sn_field_choice(sn_field_get(field, "at"), SN_WORDS("now", "end", "sync"), 0);
    transition->curve = sn_field_curve(sn_field_get(field, "curve"));
    transition->inertial = sn_field_bool(sn_field_get(field, "inertial"), false);
    transition->resume = sn_field_bool(sn_field_get(field, "resume"), false);
    transition->travel_only = sn_field_bool(sn_field_get(field, "travel_only"), false);
}

static int32_t read_node(graph_reading *reading, sn_field field);

static void mark_ends(sn_field field, sn_graph_input *states, uint32_t state_count) {
    uint32_t count = 0;
    const char **names = sn_field_texts(field, &count);
    if (count > SN_MAX_GRAPH_INPUTS) sn_field_fail(field, "more than %d states", SN_MAX_GRAPH_INPUTS);
    for (uint32_t i = 0; i < count && sn_field_ok(field); i++) {
        int32_t state = SN_LOOKUP(sn_graph_input, states, state_count, names[i], "state", field.recipe->error);
        if (sn_field_check(sn_field_text_at(field, i), state != SN_NONE)) states[state].end = true;
    }
}

static void read_machine(graph_reading *reading, sn_field field, sn_graph_node *node) {
    sn_field states = sn_field_need(field, "states");
    node->input_count = sn_field_member_count(states);
    sn_graph_input *inputs = sn_field_alloc(field, node->input_count, sizeof *inputs);
    for (sn_field state = sn_field_first(states); state.key; state = sn_field_next(state)) {
        inputs[state.index].name = sn_field_key(state);
        inputs[state.index].node = read_node(reading, state);
    }
    node->inputs = inputs;
    node->start = sn_field_text(sn_field_get(field, "start"));
    mark_ends(sn_field_get(field, "end"), inputs, node->input_count);

    sn_field list = sn_field_get(field, "transitions");
    node->transition_count = sn_field_count(list);
    sn_transition *transitions = sn_field_alloc(field, node->transition_count, sizeof *transitions);
    for (uint32_t i = 0; i < sn_field_count(list); i++) read_transition(sn_field_at(list, i), &transitions[i]);
    node->transitions = transitions;
}

static void read_points(graph_reading *reading, sn_field list, sn_graph_node *node) {
    node->input_count = sn_field_count(list);
    sn_graph_input *inputs = sn_field_alloc(list, node->input_count, sizeof *inputs);
    for (uint32_t i = 0; i < sn_field_count(list); i++) {
        sn_field point = sn_field_at(list, i);
        sn_field_keys(point, SN_WORDS("at", "node"));
        inputs[i].at = read_expressions(sn_field_need(point, "at"));
        inputs[i].node = read_node(reading, sn_field_need(point, "node"));
    }
    node->inputs = inputs;
}

static void read_inputs(graph_reading *reading, sn_field field, sn_graph_node *node) {
    const sn_node_rule *rule = sn_node_rule_of(node->type);
    sn_graph_input *inputs = sn_field_alloc(field, 2, sizeof *inputs);
    for (; inputs && node->input_count < 2 && rule->inputs[node->input_count]; node->input_count++)
        inputs[node->input_count].node = read_node(reading, sn_field_need(field, rule->inputs[node->input_count]));
    node->inputs = inputs;
}

static void read_settings(sn_field field, sn_graph_node *node) {
    sn_setting *settings = sn_field_alloc(field, sn_field_member_count(field), sizeof *settings);
    for (sn_setting_id id = 0; settings && id < SN_SETTING_COUNT; id++) {
        const sn_setting_rule *rule = sn_setting_rule_of(id);
        if (!sn_setting_applies(id, node->type)) continue;
        sn_field value = (rule->required >> node->type & 1 ? sn_field_need : sn_field_get)(field, rule->name);
        if (sn_field_given(value)) settings[node->setting_count++] = (sn_setting){rule->name, read_expressions(value)};
    }
    node->settings = settings;
}

static void read_legs(sn_field list, sn_graph_node *node) {
    const char **joints = sn_field_alloc(list, sn_field_count(list), 3 * sizeof *joints);
    for (uint32_t i = 0; i < sn_field_count(list); i++) {
        sn_field leg = sn_field_at(list, i);
        if (sn_field_count(leg) != 3) sn_field_fail(leg, "a leg is three nodes: the hip, the knee and the ankle");
        for (uint32_t k = 0; k < sn_field_count(leg); k++)
            joints[node->joint_count++] = sn_field_text(sn_field_at(leg, k));
    }
    node->joints = joints;
}

static void read_colliders(sn_field list, sn_graph_node *node) {
    node->collider_count = sn_field_count(list);
    sn_graph_collider *colliders = sn_field_alloc(list, node->collider_count, sizeof *colliders);
    for (uint32_t i = 0; i < sn_field_count(list); i++) {
        sn_field field = sn_field_at(list, i);
        sn_field_keys(field, SN_WORDS("node", "radius", "from", "to"));
        colliders[i].node = sn_field_node_name(sn_field_need(field, "node"));
        colliders[i].radius = (float)sn_field_positive(sn_field_need(field, "radius"), 0);
        float at[3] = {0};
        sn_field_floats(sn_field_get(field, "from"), at, 3);
        colliders[i].from = (sn_vec3){at[0], at[1], at[2]};
        sn_field_floats(sn_field_get(field, "to"), at, 3);
        colliders[i].to = (sn_vec3){at[0], at[1], at[2]};
    }
    node->colliders = colliders;
}

/* The keys that are neither inputs nor settings. */
static const char *const *other_keys(sn_node_type type) {
    static const char *const keys[SN_NODE_LAST + 1][4] = {
        [SN_NODE_CLIP] = {"clip", "loop"},
        [SN_NODE_BLEND] = {"mask"},
        [SN_NODE_ADD] = {"mask"},
        [SN_NODE_ONE_SHOT] = {"mask", "curve"},
        [SN_NODE_MACHINE] = {"start", "end", "transitions"},
        [SN_NODE_TWO_BONE] = {"joints"},
        [SN_NODE_AIM] = {"joints"},
        [SN_NODE_CHAIN] = {"joints"},
        [SN_NODE_FEET] = {"legs", "pelvis"},
        [SN_NODE_SPRING] = {"joints", "colliders"},
    };
    return keys[type];
}

static void check_node_keys(sn_field field, sn_node_type type, const char *clip_key) {
    const sn_node_rule *rule = sn_node_rule_of(type);
    const char *keys[SN_SETTING_COUNT + 8] = {"type"};
    size_t count = 1;
    if (rule->list) keys[count++] = rule->list;
    for (int i = 0; i < 2 && rule->inputs[i]; i++) keys[count++] = rule->inputs[i];
    for (const char *const *key = other_keys(type); *key; key++) keys[count++] = strcmp(*key, "clip") ? *key : clip_key;
    for (sn_setting_id id = 0; id < SN_SETTING_COUNT; id++)
        if (sn_setting_applies(id, type)) keys[count++] = sn_setting_rule_of(id)->name;
    sn_field_keys(field, keys);
}

static void read_object(graph_reading *reading, sn_field field, sn_graph_node *node) {
    enum { TIMELINE = SN_NODE_LAST + 1 };
    const char *types[TIMELINE + 2] = {[TIMELINE] = "timeline"};
    for (sn_node_type type = 0; type <= SN_NODE_LAST; type++) types[type] = sn_node_type_name(type);
    bool plainly_clip = json_object_get(field.json, "clip") != NULL;
    int type = sn_field_choice((plainly_clip ? sn_field_get : sn_field_need)(field, "type"), types, SN_NODE_CLIP);
    const char *clip_key = type == TIMELINE ? "timeline" : "clip";
    node->type = type == TIMELINE ? SN_NODE_CLIP : (sn_node_type)type;
    check_node_keys(field, node->type, clip_key);

    if (node->type == SN_NODE_CLIP) node->clip = sn_field_text(sn_field_need(field, clip_key));
    node->loop = sn_field_loop(sn_field_get(field, "loop"), SN_LOOP_REPEAT);
    node->curve = sn_field_curve(sn_field_get(field, "curve"));
    node->mask = sn_field_mask(sn_field_get(field, "mask"), &node->mask_count);
    node->pelvis = sn_field_node_name(sn_field_get(field, "pelvis"));
    read_colliders(sn_field_get(field, "colliders"), node);
    if (node->type == SN_NODE_FEET)
        read_legs(sn_field_need(field, "legs"), node);
    else if (sn_node_is_control(node->type))
        node->joints = sn_field_texts(sn_field_need(field, "joints"), &node->joint_count);
    read_settings(field, node);
    if (node->type == SN_NODE_MACHINE)
        read_machine(reading, field, node);
    else if (sn_node_is_space(node->type))
        read_points(reading, sn_field_need(field, "points"), node);
    else
        read_inputs(reading, field, node);
}

static int32_t read_node(graph_reading *reading, sn_field field) {
    sn_graph_node node = {0};
    if (json_is_string(field.json))
        node.clip = sn_field_text(field);
    else if (json_is_object(field.json))
        read_object(reading, field, &node);
    else
        sn_field_fail(field, "expected a clip's name, or an object with a 'type'");
    if (!sn_field_ok(field)) return SN_NONE;
    sn_graph_node *nodes = sn_reserve(sn_scene_allocator(field.recipe->scene), reading->nodes, reading->node_count + 1,
                                      sizeof node, field.recipe->error);
    if (!nodes) {
        sn_field_check(field, false);
        return SN_NONE;
    }
    reading->nodes = nodes;
    nodes[reading->node_count] = node;
    return (int32_t)reading->node_count++;
}

static void read_graph(sn_field entry, sn_graph_desc *graph) {
    sn_field_keys(entry, SN_WORDS("parameters", "root", "root_motion"));
    graph->name = sn_field_key(entry);
    graph->root_motion = sn_field_node_name(sn_field_get(entry, "root_motion"));
    sn_field list = sn_field_get(entry, "parameters");
    graph->parameter_count = sn_field_member_count(list);
    sn_parameter *parameters = sn_field_alloc(entry, graph->parameter_count, sizeof *parameters);
    for (sn_field member = sn_field_first(list); member.key; member = sn_field_next(member))
        read_parameter(member, &parameters[member.index]);
    graph->parameters = parameters;

    graph_reading reading = {0};
    graph->root = read_node(&reading, sn_field_need(entry, "root"));
    sn_graph_node *nodes = sn_field_alloc(entry, reading.node_count, sizeof *nodes);
    if (nodes && reading.nodes) graph->nodes = memcpy(nodes, reading.nodes, reading.node_count * sizeof *nodes);
    graph->node_count = reading.node_count;
    sn_free(reading.nodes);
}

static sn_table index_graphs(sn_field place) {
    sn_scene *scene = place.recipe->scene;
    sn_table graphs = {0};
    for (uint32_t i = 0; i < scene->graph_count && sn_field_ok(place); i++)
        sn_field_check(place, sn_table_add_name(&graphs, sn_scene_arena(scene), scene->graphs[i].name, (int32_t)i,
                                                place.recipe->error));
    return graphs;
}

/* A graph takes the place of one of its name that came with the model. */
static sn_graph_desc *place_for(sn_recipe *recipe, const char *name, const sn_table *inherited) {
    int32_t index = sn_table_find_name(inherited, name);
    return index == SN_NONE ? sn_scene_add_graph(recipe->scene, recipe->error) : &recipe->scene->graphs[index];
}

void sn_recipe_graphs(sn_field section) {
    sn_recipe *recipe = section.recipe;
    sn_table inherited = index_graphs(section);
    sn_trial run = {0};
    sn_field_check(section, sn_trial_start(recipe->scene, false, &run, recipe->error));
    for (sn_field entry = sn_field_first(section); entry.key; entry = sn_field_next(entry)) {
        sn_graph_desc graph = {0};
        read_graph(entry, &graph);
        if (!sn_field_ok(entry) || !sn_field_check(entry, sn_trial_graph(&run, &graph, recipe->error))) break;
        sn_graph_desc *place = place_for(recipe, entry.key, &inherited);
        if (place) *place = graph;
        sn_field_check(entry, place != NULL);
    }
    sn_trial_end(&run);
}
