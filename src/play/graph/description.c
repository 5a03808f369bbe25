#include "play/graph/description.h"

#include <string.h>

enum {
    FOR_CLIP = 1 << SN_NODE_CLIP,
    FOR_MIXES = 1 << SN_NODE_BLEND | 1 << SN_NODE_ADD,
    FOR_1D = 1 << SN_NODE_BLEND_1D,
    FOR_2D = 1 << SN_NODE_BLEND_2D,
    FOR_SHOT = 1 << SN_NODE_ONE_SHOT,
    FOR_SCALE = 1 << SN_NODE_TIME_SCALE,
    FOR_SEEK = 1 << SN_NODE_SEEK,
    FOR_LIMB = 1 << SN_NODE_TWO_BONE,
    FOR_AIM = 1 << SN_NODE_AIM,
    FOR_CHAIN = 1 << SN_NODE_CHAIN,
    FOR_FEET = 1 << SN_NODE_FEET,
    FOR_SPRING = 1 << SN_NODE_SPRING,
    FOR_REACHING = FOR_LIMB | FOR_AIM | FOR_CHAIN
};

const sn_setting_rule *sn_setting_rule_of(sn_setting_id id) {
    static const sn_setting_rule rules[SN_SETTING_COUNT] = {
        [SN_SET_SPEED] = {"speed", 1, SN_TAKES_NUMBER, FOR_CLIP | FOR_1D | FOR_2D | FOR_SCALE, FOR_SCALE},
        [SN_SET_WEIGHT] = {"weight", 1, SN_TAKES_NUMBER, FOR_MIXES | FOR_SHOT | FOR_REACHING | FOR_FEET | FOR_SPRING,
                           0},
        [SN_SET_VALUE] = {"value", 1, SN_TAKES_NUMBER, FOR_1D, FOR_1D},
        [SN_SET_VALUE_2D] = {"value", 2, SN_TAKES_NUMBER, FOR_2D, FOR_2D},
        [SN_SET_WHEN] = {"when", 1, SN_TAKES_BOOLEAN, FOR_SHOT | FOR_SEEK, FOR_SHOT},
        [SN_SET_ABORT] = {"abort", 1, SN_TAKES_BOOLEAN, FOR_SHOT, 0},
        [SN_SET_FADE_IN] = {"fade_in", 1, SN_TAKES_NUMBER, FOR_SHOT, 0},
        [SN_SET_FADE_OUT] = {"fade_out", 1, SN_TAKES_NUMBER, FOR_SHOT, 0},
        [SN_SET_TIME] = {"time", 1, SN_TAKES_NUMBER, FOR_SEEK, FOR_SEEK},
        [SN_SET_ALIGN] = {"align", 1, SN_TAKES_FIXED_BOOLEAN, FOR_CLIP, 0},
        [SN_SET_ADD] = {"add", 1, SN_TAKES_FIXED_BOOLEAN, FOR_SHOT, 0},
        [SN_SET_TARGET] = {"target", 3, SN_TAKES_NUMBER, FOR_REACHING, FOR_REACHING},
        [SN_SET_POLE] = {"pole", 3, SN_TAKES_NUMBER, FOR_LIMB, 0},
        [SN_SET_WORLD] = {"world", 1, SN_TAKES_BOOLEAN, FOR_REACHING, 0},
        [SN_SET_SOFTEN] = {"soften", 1, SN_TAKES_NUMBER, FOR_LIMB, 0},
        [SN_SET_KEEP_END] = {"keep_end", 1, SN_TAKES_BOOLEAN, FOR_LIMB, 0},
        [SN_SET_HINGE] = {"hinge", 3, SN_TAKES_NUMBER, FOR_LIMB, 0},
        [SN_SET_FORWARD] = {"forward", 3, SN_TAKES_NUMBER, FOR_AIM, 0},
        [SN_SET_OFFSET] = {"offset", 3, SN_TAKES_NUMBER, FOR_AIM, 0},
        [SN_SET_UP] = {"up", 3, SN_TAKES_NUMBER, FOR_AIM, 0},
        [SN_SET_LIMIT] = {"limit", 1, SN_TAKES_NUMBER, FOR_AIM | FOR_CHAIN | FOR_SPRING, 0},
        [SN_SET_GROUND] = {"ground", 0, SN_TAKES_NUMBER, FOR_FEET, 0},
        [SN_SET_MAX_STEP] = {"max_step", 1, SN_TAKES_NUMBER, FOR_FEET, 0},
        [SN_SET_MAX_TILT] = {"max_tilt", 1, SN_TAKES_NUMBER, FOR_FEET, 0},
        [SN_SET_TIP] = {"tip", 3, SN_TAKES_NUMBER, FOR_SPRING, 0},
        [SN_SET_FREQUENCY] = {"frequency", 1, SN_TAKES_NUMBER, FOR_SPRING, 0},
        [SN_SET_DAMPING] = {"damping", 1, SN_TAKES_NUMBER, FOR_SPRING, 0},
        [SN_SET_DRAG] = {"drag", 1, SN_TAKES_NUMBER, FOR_SPRING, 0},
        [SN_SET_GRAVITY] = {"gravity", 3, SN_TAKES_NUMBER, FOR_SPRING, 0},
    };
    return &rules[id];
}

const sn_node_rule *sn_node_rule_of(sn_node_type type) {
    static const sn_node_rule rules[SN_NODE_LAST + 1] = {
        [SN_NODE_CLIP] = {.name = "clip"},
        [SN_NODE_BLEND] = {.name = "blend", .inputs = {"a", "b"}},
        [SN_NODE_ADD] = {.name = "add", .inputs = {"base", "layer"}},
        [SN_NODE_BLEND_1D] = {.name = "blend1d", .list = "points"},
        [SN_NODE_BLEND_2D] = {.name = "blend2d", .list = "points"},
        [SN_NODE_ONE_SHOT] = {.name = "one_shot", .inputs = {"base", "shot"}},
        [SN_NODE_TIME_SCALE] = {.name = "time_scale", .inputs = {"node"}},
        [SN_NODE_SEEK] = {.name = "seek", .inputs = {"node"}},
        [SN_NODE_MACHINE] = {.name = "machine", .list = "states"},
        [SN_NODE_REST] = {.name = "rest"},
        [SN_NODE_TWO_BONE] = {.name = "two_bone", .inputs = {"node"}},
        [SN_NODE_AIM] = {.name = "aim", .inputs = {"node"}},
        [SN_NODE_CHAIN] = {.name = "chain", .inputs = {"node"}},
        [SN_NODE_FEET] = {.name = "feet", .inputs = {"node"}},
        [SN_NODE_SPRING] = {.name = "spring", .inputs = {"node"}},
    };
    return &rules[type];
}

const char *sn_node_type_name(sn_node_type type) {
    return (unsigned)type <= SN_NODE_LAST ? sn_node_rule_of(type)->name : "";
}

void sn_copy_text(sn_desc_copier *copier, const char **text) {
    if (!*text || copier->failed) return;
    *text = sn_arena_string(copier->arena, *text, copier->error);
    copier->failed = !*text;
}

static void copier_name(sn_desc_copier *copier, const char **name) {
    if (!*name) *name = "";
    sn_copy_text(copier, name);
}

static void *copier_items(sn_desc_copier *copier, const void *items, uint32_t count, size_t size) {
    if (count == 0 || copier->failed) return NULL;
    if (!items) sn_error_set(copier->error, SN_ERROR_INVALID, "a list has a count but no items");
    void *copy = items ? sn_arena_copy(copier->arena, items, count, size, copier->error) : NULL;
    copier->failed = !copy;
    return copy;
}

#define COPIER_LIST(copier, type, field, count, each)                                                                  \
    do {                                                                                                               \
        type *list = copier_items(copier, field, count, sizeof(type)); /* NOLINT(bugprone-macro-parentheses) */        \
        (field) = list;                                                                                                \
        for (uint32_t item = 0; list && item < (count); item++) each(copier, &list[item]);                             \
    } while (0)

void sn_copy_parameter(sn_desc_copier *copier, sn_parameter *parameter) {
    copier_name(copier, &parameter->name);
    copier_name(copier, &parameter->text);
}

void sn_copy_setting(sn_desc_copier *copier, sn_setting *setting) {
    copier_name(copier, &setting->name);
    copier_name(copier, &setting->expression);
}

void sn_copy_input(sn_desc_copier *copier, sn_graph_input *input) {
    copier_name(copier, &input->name);
    sn_copy_text(copier, &input->at);
}

void sn_copy_transition(sn_desc_copier *copier, sn_transition *transition) {
    copier_name(copier, &transition->from);
    copier_name(copier, &transition->to);
    sn_copy_text(copier, &transition->when);
    sn_copy_text(copier, &transition->fade);
    sn_copy_text(copier, &transition->after);
    sn_copy_text(copier, &transition->priority);
    sn_copy_text(copier, &transition->cost);
}

static void copier_mask_entry(sn_desc_copier *copier, sn_mask_entry *entry) { copier_name(copier, &entry->node); }
static void copier_collider(sn_desc_copier *copier, sn_graph_collider *collider) {
    copier_name(copier, &collider->node);
}

void sn_copy_node(sn_desc_copier *copier, sn_graph_node *node) {
    COPIER_LIST(copier, sn_graph_input, node->inputs, node->input_count, sn_copy_input);
    COPIER_LIST(copier, sn_setting, node->settings, node->setting_count, sn_copy_setting);
    COPIER_LIST(copier, sn_mask_entry, node->mask, node->mask_count, copier_mask_entry);
    COPIER_LIST(copier, sn_transition, node->transitions, node->transition_count, sn_copy_transition);
    COPIER_LIST(copier, const char *, node->joints, node->joint_count, copier_name);
    COPIER_LIST(copier, sn_graph_collider, node->colliders, node->collider_count, copier_collider);
    if (node->source && !node->clip) node->clip = sn_clip_name(node->source);
    sn_copy_text(copier, &node->clip);
    sn_copy_text(copier, &node->start);
    sn_copy_text(copier, &node->pelvis);
}

void sn_copy_graph(sn_desc_copier *copier, sn_graph_desc *desc) {
    copier_name(copier, &desc->name);
    sn_copy_text(copier, &desc->root_motion);
    COPIER_LIST(copier, sn_parameter, desc->parameters, desc->parameter_count, sn_copy_parameter);
    COPIER_LIST(copier, sn_graph_node, desc->nodes, desc->node_count, sn_copy_node);
}
