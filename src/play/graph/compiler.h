/* What the parts of graph compilation share. */
#ifndef SN_PLAY_GRAPH_COMPILER_H
#define SN_PLAY_GRAPH_COMPILER_H

#include "base/text.h"
#include "play/graph/graph.h"

typedef struct sn_graph_compiler {
    sn_graph *graph;
    const sn_clip *const *clips;
    uint32_t clip_count;
    sn_scope scope;
    sn_graph_clip **listed; /* room to list any of the clip nodes */
    size_t text_size;
    uint32_t transition_count;
    struct {
        char text[400]; /* as in a recipe: "root.states.move.points[1]" */
        size_t length;
    } place;
    sn_error *error;
} sn_graph_compiler;

/* SN_APPEND lengthens the place, and this goes back to where it was. A failure leaves it where it happened. */
static inline void sn_compiler_leave(sn_graph_compiler *compiler, size_t length) {
    compiler->place.length = length;
    compiler->place.text[length] = '\0';
}

static inline void *sn_compiler_alloc(sn_graph_compiler *compiler, size_t count, size_t size) {
    return sn_arena_alloc(&compiler->graph->arena, count, size, compiler->error);
}

/* Appends `width` programs to the graph's. */
bool sn_compile_values(sn_graph_compiler *compiler, const char *key, const char *text, uint32_t width,
                       sn_setting_kind kind);

bool sn_compile_tree(sn_graph_compiler *compiler);

/* Before the node's inputs are compiled, and after. `holder` is the state that the machine lies in, or SN_NONE. */
bool sn_compile_states(sn_graph_compiler *compiler, uint32_t index, int32_t holder);
bool sn_compile_transitions(sn_graph_compiler *compiler, sn_tree_node *node);

bool sn_compile_control(sn_graph_compiler *compiler, sn_tree_node *node);

#endif
