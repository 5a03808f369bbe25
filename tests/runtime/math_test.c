#include "base/checksum.h"
#include "base/error.h"
#include "support/support.h"

static void euler_orders_name_the_product(void **state) {
    (void)state;
    static const char *const names[] = {"YXZ", "XYZ", "XZY", "YZX", "ZXY", "ZYX"};
    const float angles[3] = {0.3F, -1.1F, 2.0F};
    for (sn_euler_order order = SN_EULER_YXZ; order <= SN_EULER_ZYX; order++) {
        sn_quat product = quat_identity();
        for (const char *letter = names[order]; *letter; letter++) {
            float axis[3] = {0};
            axis[*letter - 'X'] = 1;
            product = sn_quat_multiply(product, sn_quat_from_axis_angle(vec3_load(axis), angles[*letter - 'X']));
        }
        assert_same_rotation(sn_quat_from_euler(vec3_load(angles), order), product, 1e-6);
    }
}

static void euler_angles_come_back(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 600; i++) {
        sn_euler_order order = (sn_euler_order)(i % 6);
        float angles[3];
        vec3_store(random_vec3(&seed, 3.1F), angles);
        angles[euler_axes(order)[1]] *= 0.45F;
        sn_quat rotation = quat_scale(sn_quat_from_euler(vec3_load(angles), order), i % 5 ? 1.0F : -1.0F);
        assert_vec3_near(sn_quat_to_euler(rotation, order), vec3_load(angles), 1e-5);
    }
}

static void gimbal_lock_keeps_the_rotation(void **state) {
    (void)state;
    uint64_t seed = 2;
    const double gaps[] = {0, 1e-7, 1e-6, 1e-4, 1e-2};
    for (int i = 0; i < 600; i++) {
        sn_euler_order order = (sn_euler_order)(i % 6);
        float angles[3];
        vec3_store(random_vec3(&seed, 3.1F), angles);
        angles[euler_axes(order)[1]] = (float)((SN_PI / 2 - gaps[i % 5]) * (i / 30 % 2 ? 1 : -1));
        sn_quat rotation = sn_quat_from_euler(vec3_load(angles), order);
        vec3_store(sn_quat_to_euler(rotation, order), angles);
        assert_same_rotation(sn_quat_from_euler(vec3_load(angles), order), rotation, 2e-6);
        if (i % 5 == 0) assert_near(angles[euler_axes(order)[2]], 0, 0);
    }
}

static void matrices_decompose_even_when_mirrored_or_flat(void **state) {
    (void)state;
    uint64_t seed = 3;
    const sn_vec3 scales[] = {{1, 2, 3}, {-1, 2, 3}, {1, -2, 3}, {0, 2, 3}, {1, 0, 3},
                              {1, 2, 0}, {0, 0, 3},  {0, 2, 0},  {0, 0, 0}};
    for (size_t i = 0; i < 20 * SN_COUNT_OF(scales); i++) {
        sn_transform transform = {.position = random_vec3(&seed, 5), .scale = scales[i % SN_COUNT_OF(scales)]};
        transform.rotation = random_rotation(&seed);
        sn_mat4 matrix = sn_mat4_from_transform(transform);
        sn_mat4 again = sn_mat4_from_transform(sn_transform_from_mat4(&matrix));
        for (size_t k = 0; k < 16; k++) assert_near(again.m[k], matrix.m[k], 1e-5);
    }
}

static void an_inverse_undoes_a_sheared_matrix(void **state) {
    (void)state;
    sn_mat4 matrix = {{2, 0, 0, 0, 1, 3, 0, 0, 0, 1, -1, 0, 4, 5, 6, 1}};
    sn_mat4 inverse = sn_mat4_inverse(&matrix);
    assert_vec3_near(sn_mat4_point(&matrix, VEC3(1, 1, 1)), VEC3(7, 9, 5), 0);
    assert_vec3_near(sn_mat4_point(&inverse, VEC3(7, 9, 5)), VEC3(1, 1, 1), 1e-6);
}

static void the_checksum_is_xxh64(void **state) {
    (void)state;
    const char *text = "Nobody inspects the spammish repetition";
    assert_true(sn_checksum("", 0, 0) == 0xEF46DB3751D8E999U);
    assert_true(sn_checksum(text, strlen(text), 0) == 0xFBCEA83C8A378BF1U);
}

static void a_long_message_keeps_its_file_and_its_cause(void **state) {
    (void)state;
    sn_error error;
    sn_error_set(&error, SN_ERROR_INVALID, "%900s the cause", "x");
    sn_error_prefix(&error, "%400s", "a place");
    sn_error_prefix(&error, "file.glb");
    assert_contains(error.message, "file.glb: ");
    assert_contains(error.message, "the cause");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(euler_orders_name_the_product),
        cmocka_unit_test(euler_angles_come_back),
        cmocka_unit_test(gimbal_lock_keeps_the_rotation),
        cmocka_unit_test(matrices_decompose_even_when_mirrored_or_flat),
        cmocka_unit_test(an_inverse_undoes_a_sheared_matrix),
        cmocka_unit_test(the_checksum_is_xxh64),
        cmocka_unit_test(a_long_message_keeps_its_file_and_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
