#include "commands.h"
#include "info_dot.h"
#include "info_graphs.h"
#include "info_maps.h"
#include "info_timelines.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST_INDENT = 24 };

static const char *const skinning_names[] = {"linear", "dual_quaternion"};
static const char *const loop_names[] = {"loop", "once", "ping_pong"};

static json_t *index_or_null(int32_t index) { return index == SN_NONE ? json_null() : json_integer(index); }

static json_t *add_list(json_t *report, const char *key) {
    json_t *list = json_array();
    return json_object_set_new(report, key, list) == 0 ? list : NULL;
}

static void describe_model(json_t *report, const sn_model *model) {
    json_t *list = add_list(report, "nodes");
    for (uint32_t i = 0; i < model->node_count; i++) {
        const sn_node *node = &model->nodes[i];
        json_array_append_new(list, json_pack("{so si so}", "name", cli_json_text(node->name), "parent", node->parent,
                                              "index", index_or_null(node->source_index)));
    }
    list = add_list(report, "morphs");
    for (const sn_morph *morph = model->morphs; morph && morph < model->morphs + model->morph_count; morph++)
        json_array_append_new(list,
                              json_pack("{so so sf}", "name", cli_json_text(morph->name), "node",
                                        cli_json_text(morph->node == SN_NONE ? "" : model->nodes[morph->node].name),
                                        "rest", morph->rest));
    list = add_list(report, "skins");
    for (const sn_skin *skin = model->skins; skin && skin < model->skins + model->skin_count; skin++)
        json_array_append_new(list, json_pack("{so si ss}", "name", cli_json_text(skin->name), "joints",
                                              skin->joint_count, "skinning", skinning_names[skin->skinning]));
    list = add_list(report, "meshes");
    for (const sn_mesh *mesh = model->meshes; mesh && mesh < model->meshes + model->mesh_count; mesh++) {
        const sn_geometry *geometry = &model->geometries[mesh->geometry];
        json_array_append_new(
            list, json_pack("{so si si sI si si si so so}", "node", cli_json_text(model->nodes[mesh->node].name),
                            "primitive", mesh->primitive, "vertices", geometry->vertex_count, "indices",
                            (json_int_t)geometry->index_count, "influences", geometry->influence_count, "morphs",
                            geometry->morph_count, "uv_sets", geometry->uv_set_count, "skin", index_or_null(mesh->skin),
                            "material", index_or_null(mesh->material)));
    }
    list = add_list(report, "materials");
    for (uint32_t i = 0; i < model->material_count; i++)
        json_array_append_new(list, json_pack("{so so}", "name", cli_json_text(model->materials[i].name), "texture",
                                              index_or_null(model->materials[i].texture)));
}

static void describe_clips(json_t *report, const sn_pack *pack) {
    json_t *list = add_list(report, "clips");
    for (uint32_t i = 0; i < sn_pack_clip_count(pack); i++) {
        const sn_clip *clip = sn_pack_clips(pack)[i];
        sn_accuracy accuracy = sn_clip_accuracy(clip);
        json_t *node =
            accuracy.node == SN_NONE ? json_null() : cli_json_text(sn_pack_model(pack)->nodes[accuracy.node].name);
        json_array_append_new(list, json_pack("{so sf sI sf so sf ss sb}", "name", cli_json_text(sn_clip_name(clip)),
                                              "duration", sn_clip_duration(clip), "bytes",
                                              (json_int_t)sn_clip_size(clip), "max_error", accuracy.error,
                                              "max_error_node", node, "max_error_time", accuracy.time, "loop",
                                              loop_names[sn_clip_loop(clip)], "additive", sn_clip_is_additive(clip)));
    }
}

static int print_json(const sn_pack *pack, const sn_scene *scene) {
    json_t *report = json_object();
    if (!report) return cli_out_of_memory();
    describe_model(report, sn_pack_model(pack));
    describe_clips(report, pack);
    json_object_set_new(report, "timelines", cli_describe_timelines(pack));
    json_object_set_new(report, "graphs", cli_describe_graphs(pack));
    cli_describe_maps(report, sn_pack_skeleton(pack), scene);
    json_dumpf(report, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(report);
    return CLI_DONE;
}

static int print_tree(const sn_model *model) {
    /* Slot 0 stands above the roots, and node n is slot n + 1. */
    struct links {
        uint32_t first_child, next_sibling;
    } *links = calloc((size_t)model->node_count + 1, sizeof *links);
    if (!links) return cli_out_of_memory();
    for (uint32_t slot = model->node_count; slot > 0; slot--) {
        struct links *parent = &links[model->nodes[slot - 1].parent + 1];
        links[slot].next_sibling = parent->first_child;
        parent->first_child = slot;
    }
    printf("Nodes: %u\n", (unsigned)model->node_count);
    int depth = 1;
    for (uint32_t slot = links[0].first_child; slot;) {
        const char *name = model->nodes[slot - 1].name;
        printf("%*s%s\n", 2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "", name[0] ? name : "(unnamed)");
        if (links[slot].first_child) {
            slot = links[slot].first_child;
            depth++;
            continue;
        }
        for (; slot && !links[slot].next_sibling; depth--) slot = (uint32_t)(model->nodes[slot - 1].parent + 1);
        slot = links[slot].next_sibling;
    }
    free(links);
    return CLI_DONE;
}

static void print_meshes(const sn_model *model) {
    if (model->skin_count) printf("Skins: %u\n", (unsigned)model->skin_count);
    for (uint32_t i = 0; i < model->skin_count; i++)
        printf("  #%-3u %-28s %6u joints, %s\n", (unsigned)i, model->skins[i].name,
               (unsigned)model->skins[i].joint_count, skinning_names[model->skins[i].skinning]);
    if (model->mesh_count) printf("Meshes: %u\n", (unsigned)model->mesh_count);
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        const sn_geometry *geometry = &model->geometries[mesh->geometry];
        printf("  %-33s %6u vertices", model->nodes[mesh->node].name, (unsigned)geometry->vertex_count);
        if (mesh->skin != SN_NONE)
            printf(", skin #%d, %u influences", (int)mesh->skin, (unsigned)geometry->influence_count);
        if (mesh->material != SN_NONE) printf(", material '%s'", model->materials[mesh->material].name);
        putchar('\n');
    }
    if (model->morph_count) printf("Morphs: %u\n", (unsigned)model->morph_count);
    for (uint32_t i = 0; i < model->morph_count; i++) {
        const sn_morph *morph = &model->morphs[i];
        printf("  %-33s on '%s'\n", morph->name, morph->node == SN_NONE ? "" : model->nodes[morph->node].name);
    }
}

static void print_clips(const sn_pack *pack) {
    printf("Clips: %u\n", (unsigned)sn_pack_clip_count(pack));
    for (uint32_t i = 0; i < sn_pack_clip_count(pack); i++) {
        const sn_clip *clip = sn_pack_clips(pack)[i];
        printf("  #%-3u %-32s %8.3f s %10zu bytes%s\n", (unsigned)i, sn_clip_name(clip), sn_clip_duration(clip),
               sn_clip_size(clip), sn_clip_is_additive(clip) ? ", additive" : "");
    }
}

static int print_text(const sn_pack *pack, const sn_scene *scene) {
    int status = print_tree(sn_pack_model(pack));
    print_meshes(sn_pack_model(pack));
    print_clips(pack);
    if (status == CLI_DONE) status = cli_print_timelines(pack);
    cli_print_graphs(pack);
    cli_print_maps(sn_pack_skeleton(pack), scene);
    return status;
}

static int run(const cli_args *args) {
    bool draws = cli_has(args, "--dot");
    if (draws && cli_has(args, "--json")) return cli_usage(args, "give --json or --dot, not both");
    if (!draws && cli_has(args, "--graph")) return cli_usage(args, "--graph needs --dot");
    sn_pack *pack;
    sn_scene *scene;
    int status = cli_open_with_scene(args, &pack, &scene);
    if (status == CLI_DONE && draws) status = cli_draw_graphs(args, pack);
    if (status == CLI_DONE && !draws)
        status = cli_has(args, "--json") ? print_json(pack, scene) : print_text(pack, scene);
    sn_scene_destroy(scene);
    sn_pack_close(pack);
    return status;
}

static const cli_option options[] = {
    {"--json", NULL, "Prints JSON."},
    {"--dot", NULL, "Draws the graphs, in the language of Graphviz."},
    {"--graph", "NAME", "Draws only this graph."},
    {0},
};

const cli_command cli_info_command = {"info",
                                      "FILE [--json | --dot]",
                                      "Lists nodes, skins, meshes, clips, timelines and graphs.",
                                      {options, cli_input_options},
                                      run};
