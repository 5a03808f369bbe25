/* The shapes that a fade can take. */
#ifndef SINEW_CURVE_H
#define SINEW_CURVE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sn_curve {
    SN_CURVE_LINEAR,
    SN_CURVE_SMOOTH,   /* starts and ends at rest */
    SN_CURVE_EASE_IN,  /* starts at rest */
    SN_CURVE_EASE_OUT, /* ends at rest */
    SN_CURVE_SMOOTHER, /* starts and ends with no acceleration either */
    SN_CURVE_LAST = SN_CURVE_SMOOTHER
} sn_curve;

/* Rises from 0 to 1 as `progress` does. Progress is clamped, and NaN is 0. */
double sn_curve_weight(sn_curve curve, double progress);

/* "linear", "smooth", "ease_in", "ease_out" or "smoother". */
const char *sn_curve_name(sn_curve curve);

/* Sets `curve` from its name. Otherwise `error` suggests the nearest name. */
bool sn_curve_find(const char *name, sn_curve *curve, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
