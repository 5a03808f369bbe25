#include "rigs.h"

static void every_family_is_found(void **unused) {
    (void)unused;
    for (rig_family family = 0; family < RIG_FAMILY_COUNT; family++) {
        for (int way = 0; way < 4; way++) {
            rig made = rig_create((rig_desc){.family = family,
                                             .seed = 1 + (uint64_t)way,
                                             .unit = way % 2 ? 100 : 1,
                                             .arms_down = 0.5F * (float)way,
                                             .stocky = way == 1,
                                             .z_up = way == 2});
            sn_humanoid found;
            assert_true(sn_humanoid_find(made.skeleton, &found, NULL));
            for (int role = 0; role < SN_ROLE_COUNT; role++) {
                if (found.nodes[role] != made.roles[role])
                    fail_msg("family %d: %s is node %d, not %d", family, sn_role_name(role), found.nodes[role],
                             made.roles[role]);
                if (family != RIG_UNNAMED) assert_false(found.unsure[role]);
            }
            assert_int_equal(found.unsure[SN_ROLE_UPPER_ARM], family == RIG_UNNAMED);
            rig_destroy(&made);
        }
    }
}

static void other_creatures_are_refused(void **unused) {
    (void)unused;
    uint64_t seed = 1;
    sn_skeleton *stick = random_skeleton(&seed, 4, 0, SN_SIMD_BEST);
    sn_humanoid found;
    sn_error error;
    assert_false(sn_humanoid_find(stick, &found, &error));
    assert_contains(error.message, "left leg");
    assert_int_equal(found.nodes[SN_ROLE_HIPS], SN_NONE);
    sn_skeleton_destroy(stick);
}

static void roles_have_names(void **unused) {
    (void)unused;
    assert_string_equal(sn_role_name(SN_ROLE_LOWER_ARM), "leftLowerArm");
    assert_string_equal(sn_role_name(SN_ROLE_LITTLE + 2 + SN_ROLE_RIGHT), "rightLittle3");
    assert_string_equal(sn_role_name(SN_ROLE_COUNT), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_family_is_found),
        cmocka_unit_test(other_creatures_are_refused),
        cmocka_unit_test(roles_have_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
