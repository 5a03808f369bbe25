/* Fits a curve, one value a frame, to what each frame wishes for. Least squares, in linear time. */
#ifndef SN_BAKE_RETARGET_CURVE_FIT_H
#define SN_BAKE_RETARGET_CURVE_FIT_H

#include "sinew/base.h"

/* To be near `value`, with the weight `firmness`; and to differ by `change` from the next, with the weight `grip`. */
typedef struct sn_wish {
    double value, firmness;
    double change, grip;
} sn_wish;

typedef struct sn_curve_fit {
    sn_wish *wishes;
    double (*sweep)[2]; /* three for each wish */
    uint32_t count;     /* at least 2 */
    bool loops;         /* the last frame repeats the first */
} sn_curve_fit;

/* Leaves the curve in the wishes' values. */
void sn_curve_fit_solve(const sn_curve_fit *fit);

#endif
