#include "info_maps.h"

#include <stdio.h>

static void describe_humanoid(json_t *report, const sn_skeleton *skeleton) {
    sn_humanoid humanoid;
    if (!sn_humanoid_find(skeleton, &humanoid, NULL)) return;
    json_t *roles = json_object();
    json_t *unsure = json_array();
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        char label[SN_NODE_LABEL_SIZE];
        if (humanoid.nodes[role] == SN_NONE) continue;
        json_object_set_new(roles, sn_role_name(role),
                            cli_json_text(sn_node_label(skeleton, humanoid.nodes[role], label)));
        if (humanoid.unsure[role]) json_array_append_new(unsure, json_string(sn_role_name(role)));
    }
    json_object_set_new(report, "humanoid", roles);
    json_object_set_new(report, "unsure", unsure);
}

/* A source that drives several joints has a list of them. */
static json_t *describe_map(const sn_retarget_note *note) {
    json_t *map = json_object();
    for (uint32_t i = 0; i < note->pair_count; i++) {
        json_t *key = cli_json_text(note->pairs[i].source);
        json_t *earlier = json_object_get(map, json_string_value(key));
        json_t *target = cli_json_text(note->pairs[i].target);
        if (json_is_array(earlier))
            json_array_append_new(earlier, target);
        else
            json_object_set_new(map, json_string_value(key), earlier ? json_pack("[Oo]", earlier, target) : target);
        json_decref(key);
    }
    return map;
}

void cli_describe_maps(json_t *report, const sn_skeleton *skeleton, const sn_scene *scene) {
    describe_humanoid(report, skeleton);
    if (!scene || !scene->retarget_count) return;
    json_t *list = json_array();
    for (const sn_retarget_note *note = scene->retargets; note < scene->retargets + scene->retarget_count; note++)
        json_array_append_new(list, json_pack("{so so}", "clip", cli_json_text(note->clip), "map", describe_map(note)));
    json_object_set_new(report, "retargets", list);
}

static void print_value(const char *before, const json_t *value, size_t layout) {
    fputs(before, stdout);
    json_dumpf(value, stdout, layout);
    putchar('\n');
}

void cli_print_maps(const sn_skeleton *skeleton, const sn_scene *scene) {
    json_t *report = json_object();
    cli_describe_maps(report, skeleton, scene);
    const json_t *humanoid = json_object_get(report, "humanoid");
    const json_t *unsure = json_object_get(report, "unsure");
    if (humanoid) print_value("Humanoid: ", humanoid, JSON_INDENT(2));
    if (json_array_size(unsure)) print_value("Unsure of: ", unsure, 0);

    const json_t *retargets = json_object_get(report, "retargets");
    for (size_t i = 0; i < json_array_size(retargets); i++) {
        const json_t *map = json_object_get(json_array_get(retargets, i), "map");
        printf("Retargeted '%s' with", scene->retargets[i].clip);
        if (i > 0 && json_equal(map, json_object_get(json_array_get(retargets, i - 1), "map")))
            puts(" the same map");
        else
            print_value(" \"map\": ", map, JSON_INDENT(2));
    }
    json_decref(report);
}
