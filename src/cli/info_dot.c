#include "info_dot.h"

#include <stdio.h>
#include <string.h>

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
