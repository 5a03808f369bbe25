/* A graph's records in a pack. Expressions are stored as text and compiled on opening, so no code is taken on trust. */
#include "base/lookup.h"
#include "pack/pack.h"
#include "play/graph/graph.h"

enum { PACK_GRAPH_MIB = 64 };

static void archive_graph_parameter(sn_archive *archive, sn_parameter *parameter) {
    sn_archive_name(archive, &parameter->name);
    SN_ARCHIVE_ENUM(archive, parameter->type, SN_TYPE_TRIGGER);
    sn_archive_name(archive, &parameter->text);
    sn_archive_double(archive, &parameter->value);
    sn_archive_double(archive, &parameter->min);
    sn_archive_double(archive, &parameter->max);
}

static void archive_graph_setting(sn_archive *archive, sn_setting *setting) {
    sn_archive_name(archive, &setting->name);
    sn_archive_name(archive, &setting->expression);
}

static void archive_graph_input(sn_archive *archive, sn_graph_input *input) {
    sn_archive_index(archive, &input->node);
    sn_archive_name(archive, &input->name);
    sn_archive_text(archive, &input->at);
    sn_archive_bool(archive, &input->end);
}

static void archive_graph_transition(sn_archive *archive, sn_transition *transition) {
    sn_archive_name(archive, &transition->from);
    sn_archive_name(archive, &transition->to);
    sn_archive_text(archive, &transition->when);
    sn_archive_text(archive, &transition->fade);
    sn_archive_text(archive, &transition->after);
    sn_archive_text(archive, &transition->priority);
    sn_archive_text(archive, &transition->cost);
    SN_ARCHIVE_ENUM(archive, transition->at, SN_SWITCH_SYNC);
    SN_ARCHIVE_ENUM(archive, transition->curve, SN_CURVE_LAST);
    sn_archive_bool(archive, &transition->inertial);
    sn_archive_bool(archive, &transition->resume);
    sn_archive_bool(archive, &transition->travel_only);
}

static void archive_graph_point(sn_archive *archive, sn_vec3 *point) {
    sn_archive_floats(archive, &point->x, 1);
    sn_archive_floats(archive, &point->y, 1);
    sn_archive_floats(archive, &point->z, 1);
}

static void archive_graph_collider(sn_archive *archive, sn_graph_collider *collider) {
    sn_archive_name(archive, &collider->node);
    archive_graph_point(archive, &collider->from);
    archive_graph_point(archive, &collider->to);
    sn_archive_floats(archive, &collider->radius, 1);
}

static void archive_graph_node(sn_archive *archive, sn_graph_node *node) {
    SN_ARCHIVE_ENUM(archive, node->type, SN_NODE_LAST);
    SN_ARCHIVE_LIST(archive, sn_graph_input, node->inputs, node->input_count, archive_graph_input);
    SN_ARCHIVE_LIST(archive, sn_setting, node->settings, node->setting_count, archive_graph_setting);
    sn_archive_text(archive, &node->clip);
    SN_ARCHIVE_ENUM(archive, node->loop, SN_LOOP_PING_PONG);
    SN_ARCHIVE_LIST(archive, sn_mask_entry, node->mask, node->mask_count, sn_archive_mask_entry);
    SN_ARCHIVE_ENUM(archive, node->curve, SN_CURVE_LAST);
    sn_archive_text(archive, &node->start);
    SN_ARCHIVE_LIST(archive, sn_transition, node->transitions, node->transition_count, archive_graph_transition);
    SN_ARCHIVE_LIST(archive, const char *, node->joints, node->joint_count, sn_archive_name);
    sn_archive_text(archive, &node->pelvis);
    SN_ARCHIVE_LIST(archive, sn_graph_collider, node->colliders, node->collider_count, archive_graph_collider);
}

void sn_archive_graph(sn_archive *archive, sn_graph_desc *graph) {
    sn_archive_name(archive, &graph->name);
    sn_archive_text(archive, &graph->root_motion);
    sn_archive_index(archive, &graph->root);
    SN_ARCHIVE_LIST(archive, sn_parameter, graph->parameters, graph->parameter_count, archive_graph_parameter);
    SN_ARCHIVE_LIST(archive, sn_graph_node, graph->nodes, graph->node_count, archive_graph_node);
}

bool sn_pack_count_graph(const sn_graph *graph, uint64_t *total, sn_error *error) {
    uint64_t weights = sn_skeleton_node_count(graph->skeleton) + sn_skeleton_morph_count(graph->skeleton);
    *total += graph->arena.total;
    for (uint32_t i = 0; i < graph->node_count; i++) *total += graph->nodes[i].mask ? weights * sizeof(float) : 0;
    return *total <= (uint64_t)PACK_GRAPH_MIB << 20 ||
           SN_FAIL(error, SN_ERROR_LIMIT, "once compiled, a pack's graphs may take %d MiB in all", PACK_GRAPH_MIB);
}

bool sn_pack_create_graphs(sn_pack *pack, sn_error *error) {
    uint64_t total = 0;
    pack->graph_list = sn_arena_alloc(&pack->arena, pack->graph_count, sizeof *pack->graph_list, error);
    if (!pack->graph_list) return false;
    for (uint32_t i = 0; i < pack->graph_count; i++) {
        pack->graph_list[i] = sn_clip_list_create_graph(&pack->clip_list, &pack->graphs[i], error);
        if (!pack->graph_list[i] || !sn_pack_count_graph(pack->graph_list[i], &total, error))
            return SN_FAIL_AT(error, "graph '%.200s'", pack->graphs[i].name);
    }
    return true;
}

void sn_pack_destroy_graphs(sn_pack *pack) {
    for (uint32_t i = 0; pack->graph_list && i < pack->graph_count; i++)
        sn_graph_destroy((sn_graph *)pack->graph_list[i]);
}

uint32_t sn_pack_graph_count(const sn_pack *pack) { return pack->graph_count; }
const sn_graph *const *sn_pack_graphs(const sn_pack *pack) { return pack->graph_list; }

const sn_graph *sn_pack_find_graph(const sn_pack *pack, const char *name, sn_error *error) {
    int32_t index = SN_LOOKUP(sn_graph_desc, pack->graphs, pack->graph_count, name, "graph", error);
    return index == SN_NONE ? NULL : pack->graph_list[index];
}
