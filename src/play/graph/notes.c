/* Says what fired and why, and what failed. */
#include "play/graph/animator.h"

#include "base/text.h"

#include <string.h>

typedef struct note_text {
    char text[2048];
    size_t length;
} note_text;

/* The expression, and the values of the parameters that it reads. */
static void note_add_program(note_text *text, const sn_animator *animator, uint32_t index) {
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

static void note_send(const sn_animator *animator, sn_note_kind kind, const note_text *text) {
    animator->on_note(animator->note_user, &(sn_note){kind, animator->header->time, text->text});
}

/* Counts a fault, and gives whether it is one to report. */
static bool note_is_news(sn_animator *animator, uint32_t culprit) {
    animator->fault_count++;
    if (!animator->on_note || animator->faulted[culprit]) return false;
    animator->faulted[culprit] = true;
    return true;
}

SN_COLD static void note_fault(sn_animator *animator, uint32_t program, sn_fault fault) {
    if (!note_is_news(animator, program)) return;
    note_text text = {0};
    SN_APPEND(&text, "%s in ", sn_fault_text(fault));
    note_add_program(&text, animator, program);
    SN_APPEND(&text, "; that part counts as %s", fault == SN_FAULT_OVERFLOW ? "the largest number" : "0");
    note_send(animator, SN_NOTE_FAULT, &text);
}

double sn_evaluate_code(sn_animator *animator, const sn_program *program) {
    sn_fault fault = SN_FAULT_NONE;
    double value = sn_code_run(program->code, animator->slots, &fault);
    if (fault) note_fault(animator, (uint32_t)(program - animator->programs), fault);
    return value;
}

void sn_note_bad_parameter(sn_animator *animator, uint32_t parameter) {
    if (!note_is_news(animator, animator->graph->program_count + parameter)) return;
    note_text text = {0};
    SN_APPEND(&text, "'%s' is not a number; it counts as 0", animator->graph->parameters[parameter].name);
    note_send(animator, SN_NOTE_FAULT, &text);
}

void sn_note_transition(const sn_animator *animator, const sn_twig *machine, uint32_t to, const sn_exit *exit,
                        bool travelling) {
    if (!animator->on_note) return;
    const sn_graph *graph = animator->graph;
    const sn_state *states = graph->states + machine->machine->first_state;
    note_text text = {0};
    SN_APPEND(&text, "%s -> %s: ", states[animator->states[machine - graph->twigs].lead].path, states[to].path);
    size_t bare = text.length;
    if (!exit)
        SN_APPEND(&text, "jump");
    else if (travelling)
        SN_APPEND(&text, "travel to %s", states[animator->faders[machine->fader].goal].path);
    else if (exit->when != SN_NONE)
        note_add_program(&text, animator, (uint32_t)exit->when);
    if (exit && exit->desc->at == SN_SWITCH_END) SN_APPEND(&text, "%sat its end", text.length > bare ? ", " : "");
    if (exit && exit->desc->after) SN_APPEND(&text, "%safter %s s", text.length > bare ? ", " : "", exit->desc->after);
    if (text.length == bare) SN_APPEND(&text, "always");
    if (exit && strcmp(exit->desc->from, "*") == 0) SN_APPEND(&text, ", from any state");
    note_send(animator, SN_NOTE_TRANSITION, &text);
}

void sn_note_shot(const sn_animator *animator, const sn_twig *twig, sn_setting_id cause) {
    if (!animator->on_note) return;
    const sn_twig *lead = sn_twig_lead(animator, twig->inputs[twig->input_count - 1], false);
    const char *action = twig->type == SN_NODE_SEEK ? "seek in" : cause == SN_SET_ABORT ? "abort" : "shot";
    note_text text = {0};
    SN_APPEND(&text, "%s %s: ", action, lead ? lead->desc->clip : "rest");
    note_add_program(&text, animator, sn_twig_program(twig, cause));
    note_send(animator, SN_NOTE_TRANSITION, &text);
}
