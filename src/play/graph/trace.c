/* Says what fired and why, and what failed. */
#include "play/graph/animator.h"

#include "base/text.h"

#include <string.h>

typedef struct trace_text {
    char text[2048];
    size_t length;
} trace_text;

/* The expression, and the values of the parameters that it reads. */
static void trace_add_program(trace_text *text, const sn_animator *animator, uint32_t index) {
    const sn_program *program = &animator->graph->programs[index];
    SN_APPEND(text, "%s", program->text);
    for (uint32_t i = 0; i < program->read_count; i++) {
        const sn_parameter *parameter = &animator->graph->parameters[program->reads[i]];
        double value = animator->slots[program->reads[i]];
        SN_APPEND(text, "%s%s = ", i == 0 ? " (" : ", ", parameter->name);
        const char *string = sn_animator_string_at(animator, program->reads[i]);
        if (parameter->type == SN_TYPE_NUMBER)
            SN_APPEND(text, "%g", value);
        else if (parameter->type != SN_TYPE_STRING)
            SN_APPEND(text, "%s", value != 0 ? "true" : "false");
        else if (string)
            SN_APPEND(text, "'%s'", string);
        else
            SN_APPEND(text, "another string");
    }
    if (program->read_count > 0) SN_APPEND(text, ")");
}

static void trace_send(const sn_animator *animator, sn_trace_kind kind, const trace_text *text) {
    animator->on_trace(animator->trace_user, &(sn_trace){kind, animator->header->time, text->text});
}

/* Counts a fault, and gives whether it is one to report. */
static bool trace_is_news(sn_animator *animator, uint32_t culprit) {
    animator->fault_count++;
    if (!animator->on_trace || animator->faulted[culprit]) return false;
    animator->faulted[culprit] = true;
    return true;
}

SN_COLD static void trace_fault(sn_animator *animator, uint32_t program, sn_fault fault) {
    if (!trace_is_news(animator, program)) return;
    trace_text text = {0};
    SN_APPEND(&text, "%s in ", sn_fault_text(fault));
    trace_add_program(&text, animator, program);
    SN_APPEND(&text, "; that part counts as %s", fault == SN_FAULT_OVERFLOW ? "the largest number" : "0");
    trace_send(animator, SN_TRACE_FAULT, &text);
}

double sn_evaluate_code(sn_animator *animator, const sn_program *program) {
    sn_fault fault = SN_FAULT_NONE;
    double value = sn_code_run(program->code, animator->slots, &fault);
    if (fault) trace_fault(animator, (uint32_t)(program - animator->programs), fault);
    return value;
}

void sn_trace_bad_parameter(sn_animator *animator, uint32_t parameter) {
    if (!trace_is_news(animator, animator->graph->program_count + parameter)) return;
    trace_text text = {0};
    SN_APPEND(&text, "'%s' is not a number; it counts as 0", animator->graph->parameters[parameter].name);
    trace_send(animator, SN_TRACE_FAULT, &text);
}

void sn_trace_transition(const sn_animator *animator, const sn_tree_node *machine, uint32_t to, const sn_edge *edge,
                         bool travelling) {
    if (!animator->on_trace) return;
    const sn_graph *graph = animator->graph;
    const sn_state *states = graph->states + machine->machine->first_state;
    trace_text text = {0};
    SN_APPEND(&text, "%s -> %s: ", states[animator->states[machine - graph->nodes].lead].path, states[to].path);
    size_t bare = text.length;
    if (!edge)
        SN_APPEND(&text, "jump");
    else if (travelling)
        SN_APPEND(&text, "travel to %s", states[animator->faders[machine->fader].goal].path);
    else if (edge->when != SN_NONE)
        trace_add_program(&text, animator, (uint32_t)edge->when);
    if (edge && edge->desc->at == SN_SWITCH_END) SN_APPEND(&text, "%sat its end", text.length > bare ? ", " : "");
    if (edge && edge->desc->after) SN_APPEND(&text, "%safter %s s", text.length > bare ? ", " : "", edge->desc->after);
    if (text.length == bare) SN_APPEND(&text, "always");
    if (edge && strcmp(edge->desc->from, "*") == 0) SN_APPEND(&text, ", from any state");
    trace_send(animator, SN_TRACE_TRANSITION, &text);
}

void sn_trace_firing(const sn_animator *animator, const sn_tree_node *node, sn_setting_id cause) {
    if (!animator->on_trace) return;
    const sn_tree_node *lead = sn_node_lead(animator, node->inputs[node->input_count - 1], false);
    const char *action = node->type == SN_NODE_SEEK ? "seek in" : cause == SN_SET_ABORT ? "abort" : "shot";
    trace_text text = {0};
    SN_APPEND(&text, "%s %s: ", action, lead ? lead->desc->clip : "rest");
    trace_add_program(&text, animator, sn_node_program(node, cause));
    trace_send(animator, SN_TRACE_TRANSITION, &text);
}
