#include "info_graphs.h"

#include <stdio.h>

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
