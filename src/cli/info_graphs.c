#include "info_graphs.h"

#include <stdio.h>
#include <string.h>

static json_t *describe_value(const sn_parameter *parameter) {
    if (parameter->type == SN_TYPE_STRING) return cli_json_text(parameter->text);
    return parameter->type == SN_TYPE_NUMBER ? json_real(parameter->value) : json_boolean(parameter->value != 0);
}

static json_t *describe_graph(const sn_graph *graph) {
    const sn_graph_desc *desc = sn_graph_description(graph);
    json_t *parameters = json_array();
    for (uint32_t i = 0; i < desc->parameter_count; i++) {
        const sn_parameter *parameter = &desc->parameters[i];
        json_array_append_new(parameters, json_pack("{so ss so}", "name", cli_json_text(parameter->name), "type",
                                                    sn_type_name(parameter->type), "value", describe_value(parameter)));
    }
    uint32_t count;
    const sn_state *states = sn_graph_states(graph, &count);
    json_t *paths = json_array();
    for (uint32_t i = 0; i < count; i++) json_array_append_new(paths, cli_json_text(states[i].path));
    return json_pack("{so so so so sI}", "name", cli_json_text(desc->name), "parameters", parameters, "states", paths,
                     "root_motion", desc->root_motion ? cli_json_text(desc->root_motion) : json_null(), "state_bytes",
                     (json_int_t)sn_graph_state_size(graph));
}

json_t *cli_describe_graphs(const sn_pack *pack) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < sn_pack_graph_count(pack); i++)
        json_array_append_new(list, describe_graph(sn_pack_graphs(pack)[i]));
    return list;
}

static void print_parameter(const sn_parameter *parameter) {
    printf("    %-31s %s", parameter->name, sn_type_name(parameter->type));
    if (parameter->type == SN_TYPE_NUMBER) printf(", %g", parameter->value);
    if (parameter->type == SN_TYPE_BOOLEAN) printf(", %s", parameter->value != 0 ? "true" : "false");
    if (parameter->type == SN_TYPE_STRING) printf(", '%s'", parameter->text);
    putchar('\n');
}

void cli_print_graphs(const sn_pack *pack) {
    if (sn_pack_graph_count(pack)) printf("Graphs: %u\n", (unsigned)sn_pack_graph_count(pack));
    for (uint32_t g = 0; g < sn_pack_graph_count(pack); g++) {
        const sn_graph_desc *desc = sn_graph_description(sn_pack_graphs(pack)[g]);
        printf("  %s", desc->name);
        if (desc->root_motion) printf(", with root motion from '%s'", desc->root_motion);
        putchar('\n');
        for (uint32_t i = 0; i < desc->parameter_count; i++) print_parameter(&desc->parameters[i]);
        uint32_t count;
        const sn_state *states = sn_graph_states(sn_pack_graphs(pack)[g], &count);
        for (uint32_t i = 0; i < count; i++)
            printf("%s%s%s", i ? ", " : "    states: ", states[i].path, i + 1 == count ? "\n" : "");
    }
}

/* Within a quoted label. Graphviz also reads entities and backslashes there. */
static void draw_text(const char *text) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') putchar('\\');
        if (*text == '&')
            fputs("&amp;", stdout);
        else
            putchar((unsigned char)*text < ' ' ? ' ' : *text);
    }
}

/* Adds a line to a label, if there is a value. */
static void draw_line(const char *before, const char *value, const char *after) {
    if (!value) return;
    draw_text(before);
    draw_text(value);
    printf("%s\\n", after);
}

typedef struct drawing {
    const sn_graph_desc *desc;
    unsigned next_id;
} drawing;

static void draw_transition_label(const sn_transition *transition) {
    draw_line("", transition->when, "");
    draw_line("", transition->at == SN_SWITCH_END ? "at end" : transition->at == SN_SWITCH_SYNC ? "in sync" : NULL, "");
    draw_line("after ", transition->after, " s");
    draw_line(transition->inertial ? "inertia " : "fade ", transition->fade, " s");
    draw_line("priority ", transition->priority, "");
    draw_line("cost ", transition->cost, "");
}

static unsigned state_id(const sn_graph_node *machine, unsigned id, const char *name) {
    for (uint32_t i = 0; i < machine->input_count; i++)
        if (strcmp(machine->inputs[i].name, name) == 0) return id + 2 + i;
    return id + 1;
}

static unsigned draw_node(drawing *picture, int32_t index);

/* Its ids are the start's, any state's and then the states'. A state that is more than a clip has a tree outside. */
static void draw_machine(drawing *picture, const sn_graph_node *machine, unsigned id) {
    picture->next_id += 1 + machine->input_count;
    printf("subgraph cluster_%u {\nlabel=\"\"; style=rounded; color=gray60;\nn%u [shape=point, width=0.15];\n", id, id);
    for (uint32_t i = 0; i < machine->input_count; i++) {
        const sn_graph_input *state = &machine->inputs[i];
        printf("n%u [style=\"rounded,filled\", fillcolor=lightsteelblue1, peripheries=%d, label=\"", id + 2 + i,
               state->end ? 2 : 1);
        draw_line("", state->name, "");
        const sn_graph_node *node = &picture->desc->nodes[state->node];
        if (node->type == SN_NODE_CLIP) draw_line("(", node->clip, node->loop == SN_LOOP_ONCE ? ", once)" : ")");
        puts("\"];");
    }
    printf("n%u -> n%u;\n", id, machine->start ? state_id(machine, id, machine->start) : id + 2);
    bool has_any = false;
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        const sn_transition *transition = &machine->transitions[i];
        has_any |= strcmp(transition->from, "*") == 0;
        printf("n%u -> n%u [%slabel=\"", state_id(machine, id, transition->from), state_id(machine, id, transition->to),
               transition->travel_only ? "style=dashed, " : "");
        draw_transition_label(transition);
        puts("\"];");
    }
    if (has_any) printf("n%u [shape=plain, label=\"any state\"];\n", id + 1);
    puts("}");
    for (uint32_t i = 0; i < machine->input_count; i++) {
        if (picture->desc->nodes[machine->inputs[i].node].type == SN_NODE_CLIP) continue;
        unsigned inner = draw_node(picture, machine->inputs[i].node);
        printf("n%u -> n%u [color=gray60, arrowhead=none];\n", id + 2 + i, inner);
    }
}

static unsigned draw_node(drawing *picture, int32_t index) {
    const sn_graph_node *node = &picture->desc->nodes[index];
    unsigned id = picture->next_id++;
    if (node->type == SN_NODE_MACHINE) {
        draw_machine(picture, node, id);
        return id;
    }
    printf("n%u [color=gray60, label=\"", id);
    draw_line("", node->type == SN_NODE_CLIP ? node->clip : sn_node_type_name(node->type), "");
    for (uint32_t i = 0; i < node->setting_count; i++) {
        draw_text(node->settings[i].name);
        draw_line(": ", node->settings[i].expression, "");
    }
    for (uint32_t i = 0; i < node->mask_count; i++)
        draw_line(node->mask[i].weight > 0 ? "mask: " : "but not: ", node->mask[i].node, "");
    puts("\"];");
    for (uint32_t i = 0; i < node->input_count; i++) {
        unsigned input = draw_node(picture, node->inputs[i].node);
        printf("n%u -> n%u [color=gray60, arrowhead=none, label=\"", id, input);
        draw_line("at ", node->inputs[i].at, "");
        if (!node->inputs[i].at && node->input_count == 2) fputs(i ? "over" : "under", stdout);
        puts("\"];");
    }
    return id;
}

int cli_draw_graphs(const cli_args *args, const sn_pack *pack) {
    sn_error error;
    const char *name = cli_value(args, "--graph");
    const sn_graph *only = name ? sn_pack_find_graph(pack, name, &error) : NULL;
    if (name && !only) return cli_fail_in_file(args, &error);
    if (sn_pack_graph_count(pack) == 0) return cli_fail_because(args, "there is no graph to draw");
    puts("digraph {\nfontname=Helvetica;\nnode [shape=box, fontname=Helvetica, fontsize=11];\n"
         "edge [fontname=Helvetica, fontsize=9];");
    drawing picture = {0};
    for (uint32_t i = 0; i < sn_pack_graph_count(pack); i++) {
        if (only && sn_pack_graphs(pack)[i] != only) continue;
        picture.desc = sn_graph_description(sn_pack_graphs(pack)[i]);
        printf("subgraph cluster_graph_%u {\nlabel=\"", (unsigned)i);
        draw_text(picture.desc->name);
        puts("\";");
        draw_node(&picture, picture.desc->root);
        puts("}");
    }
    puts("}");
    return CLI_DONE;
}
