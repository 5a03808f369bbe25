/* The geometry of blend spaces. */
#ifndef SN_PLAY_GRAPH_BLEND_SPACE_H
#define SN_PLAY_GRAPH_BLEND_SPACE_H

#include "base/memory.h"

/* Weights below this are 0, so that a float from the host lands on a point that was typed as a decimal. */
#define SN_LEAST_WEIGHT 1e-6

/* Up to three inputs, with weights that sum to 1. */
typedef struct sn_choice {
    uint32_t count;
    uint16_t inputs[3];
    double weights[3];
} sn_choice;

static inline void sn_choice_add(sn_choice *choice, uint32_t input, double weight) {
    if (!(weight >= SN_LEAST_WEIGHT)) return;
    choice->inputs[choice->count] = (uint16_t)input;
    choice->weights[choice->count++] = weight;
}

/* `share` is how far the choice lies from `a` to `b`. */
static inline void sn_choice_between(sn_choice *choice, uint32_t a, uint32_t b, double share) {
    choice->count = 0;
    sn_choice_add(choice, a, 1 - share);
    sn_choice_add(choice, b, share);
    if (choice->count == 1) choice->weights[0] = 1;
}

typedef struct sn_point {
    double x, y;
} sn_point;

typedef struct sn_triangulation sn_triangulation;

/* Triangulates at least one point. */
const sn_triangulation *sn_triangulation_create(sn_arena *arena, const sn_point *points, uint32_t count,
                                                sn_error *error);

/* The corners of the triangle around a point, or else the ends of the nearest edge.
 * `guess` is a triangle to try first, which starts at 0. It changes no result. */
void sn_triangulation_choose(const sn_triangulation *space, sn_point point, uint32_t *guess, sn_choice *choice);

#endif
