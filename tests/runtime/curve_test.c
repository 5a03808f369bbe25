#include "support/support.h"

#include "sinew/curve.h"

static void every_curve_rises_from_0_to_1(void **state) {
    (void)state;
    for (int i = 0; i <= SN_CURVE_LAST; i++) {
        sn_curve curve = (sn_curve)i;
        assert_near(sn_curve_weight(curve, -1), 0, 0);
        assert_near(sn_curve_weight(curve, NAN), 0, 0);
        assert_near(sn_curve_weight(curve, INFINITY), 1, 0);
        for (int step = 0; step < 100; step++)
            assert_true(sn_curve_weight(curve, step / 100.0) < sn_curve_weight(curve, (step + 1) / 100.0));
    }
}

static void curves_are_found_by_name(void **state) {
    (void)state;
    const char *names[] = {"linear", "smooth", "ease_in", "ease_out", "smoother"};
    const double at_a_quarter[] = {0.25, 0.15625, 0.0625, 0.4375, 0.103515625};
    sn_curve curve;
    for (size_t i = 0; i < SN_COUNT_OF(names); i++) {
        assert_true(sn_curve_find(names[i], &curve, NULL));
        assert_near(sn_curve_weight(curve, 0.25), at_a_quarter[i], 1e-12);
    }
    sn_error error;
    assert_false(sn_curve_find("easein", &curve, &error));
    assert_contains(error.message, "'ease_in'");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_curve_rises_from_0_to_1),
                                       cmocka_unit_test(curves_are_found_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
