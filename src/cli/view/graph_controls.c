/* A control for each of a graph's parameters, and its states. */
#include "viewer.h"

#include <string.h>

/* The next of the strings that the graph mentions. */
static void cycle_string(sn_animator *animator, const char *parameter, const char *now) {
    uint32_t count = 0;
    const char *const *strings = sn_graph_strings(sn_animator_graph(animator), &count);
    uint32_t next = 0;
    for (uint32_t i = 0; i < count && now; i++)
        if (strcmp(strings[i], now) == 0) next = (i + 1) % count;
    if (count) sn_animator_set_string(animator, parameter, strings[next]);
}

static void draw_parameter(sn_animator *animator, widgets *ui, area row, const sn_parameter *parameter, int32_t index) {
    double value = sn_animator_get_at(animator, index);
    if (parameter->type == SN_TYPE_NUMBER) {
        if (slider(ui, row, parameter->name, &value, parameter->min, parameter->max))
            sn_animator_set_at(animator, index, value);
    } else if (parameter->type == SN_TYPE_STRING) {
        const char *text = sn_animator_string_at(animator, index);
        draw_box(ui, row, 4, COLOR_CONTROL);
        if (list_item(ui, row, parameter->name, text ? text : "", false)) cycle_string(animator, parameter->name, text);
    } else if ((parameter->type == SN_TYPE_BOOLEAN ? check_box : button)(ui, row, parameter->name, value != 0)) {
        sn_animator_set_at(animator, index, value == 0);
    }
}

void graph_controls_draw(viewer *view, widgets *ui, column *rows) {
    sn_animator *animator = view->file.animator;
    uint32_t count = 0;
    const sn_parameter *parameters = sn_graph_parameters(sn_animator_graph(animator), &count);
    if (count) column_heading(rows, ui, "PARAMETERS");
    for (uint32_t i = 0; i < count; i++) draw_parameter(animator, ui, column_row(rows), &parameters[i], (int32_t)i);

    const sn_state *states = sn_graph_states(sn_animator_graph(animator), &count);
    if (count) column_heading(rows, ui, "STATES");
    for (uint32_t i = 0; i < count; i++) {
        if (!list_item(ui, column_row(rows), states[i].path, "", sn_animator_in_state(animator, (int32_t)i))) continue;
        if (!sn_animator_travel(animator, states[i].path, NULL))
            (void)sn_animator_jump(animator, states[i].path, 0.2, NULL);
    }
}
