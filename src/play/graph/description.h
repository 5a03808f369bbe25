/* What descriptors of graphs may say, and copies of them. */
#ifndef SN_PLAY_GRAPH_DESCRIPTION_H
#define SN_PLAY_GRAPH_DESCRIPTION_H

#include "base/error.h"
#include "base/memory.h"
#include "sinew/graph.h"

typedef enum sn_setting_id {
    SN_SET_SPEED,
    SN_SET_WEIGHT,
    SN_SET_VALUE,
    SN_SET_VALUE_2D,
    SN_SET_WHEN,
    SN_SET_ABORT,
    SN_SET_FADE_IN,
    SN_SET_FADE_OUT,
    SN_SET_TIME,
    SN_SET_ALIGN,
    SN_SET_ADD,
    SN_SET_TARGET,
    SN_SET_POLE,
    SN_SET_WORLD,
    SN_SET_SOFTEN,
    SN_SET_KEEP_END,
    SN_SET_HINGE,
    SN_SET_FORWARD,
    SN_SET_OFFSET,
    SN_SET_UP,
    SN_SET_LIMIT,
    SN_SET_GROUND,
    SN_SET_MAX_STEP,
    SN_SET_MAX_TILT,
    SN_SET_TIP,
    SN_SET_FREQUENCY,
    SN_SET_DAMPING,
    SN_SET_DRAG,
    SN_SET_GRAVITY,
    SN_SETTING_COUNT
} sn_setting_id;

typedef enum sn_setting_kind {
    SN_TAKES_NUMBER, /* a boolean counts as 0 or 1 */
    SN_TAKES_BOOLEAN,
    SN_TAKES_FIXED_BOOLEAN
} sn_setting_kind;

typedef struct sn_setting_rule {
    const char *name;
    uint32_t width; /* 0 for one value a leg */
    sn_setting_kind kind;
    uint32_t allowed, required; /* a bit for each type of node */
} sn_setting_rule;

const sn_setting_rule *sn_setting_rule_of(sn_setting_id id);

static inline bool sn_setting_applies(sn_setting_id id, sn_node_type type) {
    return sn_setting_rule_of(id)->allowed >> type & 1;
}

typedef struct sn_node_rule {
    const char *name;
    const char *inputs[2]; /* their keys in recipes, NULL past the last */
    const char *list;      /* or the key of any number of them */
} sn_node_rule;

const sn_node_rule *sn_node_rule_of(sn_node_type type);

static inline bool sn_node_is_space(sn_node_type type) { return type == SN_NODE_BLEND_1D || type == SN_NODE_BLEND_2D; }
static inline bool sn_node_is_control(sn_node_type type) { return type >= SN_NODE_TWO_BONE; }
static inline bool sn_node_is_layer(sn_node_type type) {
    return type == SN_NODE_BLEND || type == SN_NODE_ADD || type == SN_NODE_ONE_SHOT;
}

/* Makes what it is shown point into `arena`. After a failure it does nothing. */
typedef struct sn_desc_copier {
    sn_arena *arena;
    sn_error *error;
    bool failed;
} sn_desc_copier;

void sn_copy_text(sn_desc_copier *copier, const char **text);
void sn_copy_parameter(sn_desc_copier *copier, sn_parameter *parameter);
void sn_copy_setting(sn_desc_copier *copier, sn_setting *setting);
void sn_copy_input(sn_desc_copier *copier, sn_graph_input *input);
void sn_copy_transition(sn_desc_copier *copier, sn_transition *transition);
void sn_copy_node(sn_desc_copier *copier, sn_graph_node *node);
void sn_copy_graph(sn_desc_copier *copier, sn_graph_desc *desc);

#endif
