#include "play/graph/description.h"

#include <string.h>

struct sn_graph_builder {
    sn_graph_desc desc;
    sn_desc_copier copier;
    sn_arena arena;
    sn_error error;
};

sn_graph_builder *sn_graph_builder_create(const char *name, const sn_allocator *allocator, sn_error *error) {
    sn_graph_builder *builder = sn_alloc(allocator, 1, sizeof *builder, error);
    if (!builder) return NULL;
    if (allocator) builder->arena.allocator = *allocator;
    builder->copier = (sn_desc_copier){.arena = &builder->arena, .error = &builder->error};
    builder->desc.name = name;
    sn_copy_graph(&builder->copier, &builder->desc);
    return builder;
}

void sn_graph_builder_destroy(sn_graph_builder *builder) {
    if (!builder) return;
    sn_arena_free(&builder->arena);
    sn_free(builder);
}

static bool builder_works(const sn_graph_builder *builder) { return builder && !builder->copier.failed; }

/* The list, or a copy of it, with room for `more` items. A list's room is its count rounded up to a power of two. */
static void *builder_grow(sn_graph_builder *builder, const void *items, uint32_t count, uint32_t more, size_t size) {
    uint64_t room = count > 0;
    while (room < count) room *= 2;
    if (more > 0 && room > count) return (void *)items;
    if (more > 0) room = room ? 2 * room : 1;
    void *grown = sn_arena_alloc(&builder->arena, (size_t)room, size, &builder->error);
    if (!grown) builder->copier.failed = true;
    if (grown && count > 0) memcpy(grown, items, count * size);
    return grown;
}

#define BUILDER_APPEND(builder, type, field, count, item, copy)                                                        \
    do {                                                                                                               \
        type *list = builder_grow(builder, field, count, 1, sizeof(type)); /* NOLINT(bugprone-macro-parentheses) */    \
        if (!list) break;                                                                                              \
        (field) = list;                                                                                                \
        list[count] = (item);                                                                                          \
        copy(&(builder)->copier, &list[(count)++]);                                                                    \
    } while (0)

static sn_graph_node *builder_node(sn_graph_builder *builder, int32_t node) {
    if (!builder_works(builder)) return NULL;
    if ((uint32_t)node < builder->desc.node_count) return (sn_graph_node *)&builder->desc.nodes[node];
    sn_error_set(&builder->error, SN_ERROR_INVALID, "the builder has no node %d", (int)node);
    builder->copier.failed = true;
    return NULL;
}

void sn_graph_add_parameter(sn_graph_builder *builder, const sn_parameter *parameter) {
    if (!builder_works(builder)) return;
    sn_graph_desc *desc = &builder->desc;
    BUILDER_APPEND(builder, sn_parameter, desc->parameters, desc->parameter_count, *parameter, sn_copy_parameter);
}

void sn_graph_set_root_motion(sn_graph_builder *builder, const char *node) {
    if (!builder_works(builder)) return;
    builder->desc.root_motion = node;
    sn_copy_text(&builder->copier, &builder->desc.root_motion);
}

int32_t sn_graph_add_node(sn_graph_builder *builder, const sn_graph_node *node) {
    if (!builder_works(builder)) return SN_NONE;
    sn_graph_desc *desc = &builder->desc;
    BUILDER_APPEND(builder, sn_graph_node, desc->nodes, desc->node_count, *node, sn_copy_node);
    sn_graph_node *added = builder_node(builder, (int32_t)desc->node_count - 1);
    if (!added) return SN_NONE;
    added->inputs = builder_grow(builder, added->inputs, added->input_count, 0, sizeof(sn_graph_input));
    added->settings = builder_grow(builder, added->settings, added->setting_count, 0, sizeof(sn_setting));
    added->transitions = builder_grow(builder, added->transitions, added->transition_count, 0, sizeof(sn_transition));
    return (int32_t)desc->node_count - 1;
}

int32_t sn_graph_add_clip(sn_graph_builder *builder, const char *clip, sn_loop loop) {
    return sn_graph_add_node(builder, &(sn_graph_node){.type = SN_NODE_CLIP, .clip = clip, .loop = loop});
}

void sn_graph_add_setting(sn_graph_builder *builder, int32_t node, const char *name, const char *expression) {
    sn_graph_node *owner = builder_node(builder, node);
    sn_setting setting = {name, expression};
    if (owner) BUILDER_APPEND(builder, sn_setting, owner->settings, owner->setting_count, setting, sn_copy_setting);
}

static void builder_add_input(sn_graph_builder *builder, int32_t node, sn_graph_input input) {
    sn_graph_node *owner = builder_node(builder, node);
    if (owner) BUILDER_APPEND(builder, sn_graph_input, owner->inputs, owner->input_count, input, sn_copy_input);
}

void sn_graph_add_input(sn_graph_builder *builder, int32_t node, int32_t input) {
    builder_add_input(builder, node, (sn_graph_input){.node = input});
}

void sn_graph_add_point(sn_graph_builder *builder, int32_t space, const char *at, int32_t input) {
    builder_add_input(builder, space, (sn_graph_input){.node = input, .at = at});
}

void sn_graph_add_state(sn_graph_builder *builder, int32_t machine, const char *name, int32_t input) {
    builder_add_input(builder, machine, (sn_graph_input){.node = input, .name = name});
}

void sn_graph_add_end_state(sn_graph_builder *builder, int32_t machine, const char *name, int32_t input) {
    builder_add_input(builder, machine, (sn_graph_input){.node = input, .name = name, .end = true});
}

void sn_graph_add_transition(sn_graph_builder *builder, int32_t machine, const sn_transition *transition) {
    sn_graph_node *owner = builder_node(builder, machine);
    if (!owner) return;
    BUILDER_APPEND(builder, sn_transition, owner->transitions, owner->transition_count, *transition,
                   sn_copy_transition);
}

const sn_graph_desc *sn_graph_builder_finish(sn_graph_builder *builder, int32_t root, sn_error *error) {
    if (!builder) return NULL;
    builder->desc.root = root;
    if (builder_node(builder, root)) return &builder->desc;
    if (error) *error = builder->error;
    return NULL;
}
