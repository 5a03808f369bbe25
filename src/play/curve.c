#include "sinew/curve.h"

#include "base/algebra.h"
#include "base/lookup.h"

static const char *const curve_names[SN_CURVE_LAST + 1] = {"linear", "smooth", "ease_in", "ease_out", "smoother"};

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
    return curve_names[(unsigned)curve <= SN_CURVE_LAST ? curve : SN_CURVE_LINEAR];
}

bool sn_curve_find(const char *name, sn_curve *curve, sn_error *error) {
    int32_t index =
        sn_lookup((const void *)curve_names, SN_CURVE_LAST + 1, sizeof *curve_names, 0, name, "curve", error);
    if (index != SN_NONE) *curve = (sn_curve)index;
    return index != SN_NONE;
}
