/* What the parts of graph compilation share. */
#ifndef SN_PLAY_GRAPH_COMPILER_H
#define SN_PLAY_GRAPH_COMPILER_H

#include "play/graph/graph.h"

typedef struct sn_graph_compiler {
    sn_graph *graph;
    const sn_clip *const *clips;
    uint32_t clip_count;
    sn_scope scope;
    sn_reel **reels; /* room to list any of them */
    size_t text_size;
    uint32_t transition_count;
    char place[400]; /* as in a recipe: "root.states.move.points[1]" */
    size_t place_length;
    sn_error *error;
} sn_graph_compiler;

/* Lengthens the place, and gives the length to go back to. A failure leaves the place where it happened. */
size_t sn_compiler_enter(sn_graph_compiler *compiler, const char *format, ...) SN_PRINTF(2, 3);
void sn_compiler_leave(sn_graph_compiler *compiler, size_t length);

static inline void *sn_compiler_alloc(sn_graph_compiler *compiler, size_t count, size_t size) {
    return sn_arena_alloc(&compiler->graph->arena, count, size, compiler->error);
}

/* Appends `width` programs to the graph's. */
bool sn_compile_values(sn_graph_compiler *compiler, const char *key, const char *text, uint32_t width,
                       sn_setting_kind kind);

bool sn_compile_twigs(sn_graph_compiler *compiler);

/* Before the twig's inputs are compiled, and after. `holder` is the state that the machine lies in, or SN_NONE. */
bool sn_compile_states(sn_graph_compiler *compiler, uint32_t index, int32_t holder);
bool sn_compile_transitions(sn_graph_compiler *compiler, sn_twig *twig);

bool sn_compile_control(sn_graph_compiler *compiler, sn_twig *twig);

#endif
