#include "sinew/curve.h"

#include "base/algebra.h"
#include "base/error.h"

#include <string.h>

double sn_curve_weight(sn_curve curve, double progress) {
    double x = dclamp(progress, 0, 1);
    switch (curve) {
    case SN_CURVE_SMOOTH:
        return x * x * (3 - 2 * x);
    case SN_CURVE_EASE_IN:
        return x * x;
    case SN_CURVE_EASE_OUT:
        return x * (2 - x);
    case SN_CURVE_SMOOTHER:
        return fmin(x * x * x * (x * (6 * x - 15) + 10), 1);
    default:
        return x;
    }
}

const char *sn_curve_name(sn_curve curve) {
    static const char *const names[SN_CURVE_LAST + 1] = {"linear", "smooth", "ease_in", "ease_out", "smoother"};
    return names[(unsigned)curve <= SN_CURVE_LAST ? curve : SN_CURVE_LINEAR];
}

bool sn_curve_find(const char *name, sn_curve *curve, sn_error *error) {
    sn_nearest nearest = {.wanted = name ? name : ""};
    for (int i = 0; i <= SN_CURVE_LAST; i++) {
        const char *known = sn_curve_name((sn_curve)i);
        if (strcmp(known, nearest.wanted) == 0) {
            *curve = (sn_curve)i;
            return true;
        }
        sn_nearest_offer(&nearest, known);
    }
    return sn_nearest_fail(&nearest, "curve", error);
}
