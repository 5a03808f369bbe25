#include "bake/retarget/curve_fit.h"

/* The equations are tridiagonal. A loop is solved three times over, and the middle one kept. */
void sn_curve_fit_solve(const sn_curve_fit *fit) {
    uint32_t period = fit->count - 1;
    uint32_t skipped = fit->loops ? period : 0;
    uint32_t last = period + 2 * skipped;
    sn_goal before = {0};
    double ratio = 0;
    double base = 0;
    for (uint32_t i = 0; i <= last; i++) {
        sn_goal now = fit->goals[i == last ? period : i % period];
        if (i == last) now.change_weight = 0;
        double pivot = now.value_weight + now.change_weight + before.change_weight * (1 - ratio);
        ratio = now.change_weight / pivot;
        base = (now.value_weight * now.value + before.change_weight * (before.change + base) -
                now.change_weight * now.change) /
               pivot;
        fit->sweep[i][0] = ratio;
        fit->sweep[i][1] = base;
        before = now;
    }
    double value = 0;
    for (uint32_t i = last + 1; i-- > skipped;) {
        value = fit->sweep[i][1] + fit->sweep[i][0] * value;
        if (i - skipped <= period) fit->goals[i - skipped].value = value;
    }
    if (!fit->loops) return;
    double gap = fit->goals[period].value - fit->goals[0].value;
    for (uint32_t i = 0; i <= period; i++) fit->goals[i].value -= gap * i / period;
}
