/* Fits a curve, one value a frame, to a goal for each frame. Least squares, in linear time. */
#ifndef SN_BAKE_RETARGET_CURVE_FIT_H
#define SN_BAKE_RETARGET_CURVE_FIT_H

#include "sinew/base.h"

/* To be near `value`, with the weight `value_weight`; and to differ by `change` from the next, with the weight
 * `change_weight`. */
typedef struct sn_goal {
    double value, value_weight;
    double change, change_weight;
} sn_goal;

typedef struct sn_curve_fit {
    sn_goal *goals;
    double (*sweep)[2]; /* three for each goal */
    uint32_t count;     /* at least 2 */
    bool loops;         /* the last frame repeats the first */
} sn_curve_fit;

/* Leaves the curve in the goals' values. */
void sn_curve_fit_solve(const sn_curve_fit *fit);

#endif
