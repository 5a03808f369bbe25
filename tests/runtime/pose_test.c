/* Each kernel, on each code path, against plain double-precision arithmetic. */
#include "support/support.h"

enum { POSES = 3, MORPHS = 11 };

typedef struct fixture {
    sn_skeleton *skeleton;
    sn_pose *poses[POSES], *out;
    sn_mask *mask;
    int32_t node_count;
} fixture;

static void on_every_path(void (*check)(const fixture *)) {
    const uint32_t sizes[] = {1, 8, 37, 300};
    for (size_t i = 0; i < SN_COUNT_OF(every_simd) * SN_COUNT_OF(sizes); i++) {
        uint64_t seed = i;
        fixture f = {.node_count = (int32_t)sizes[i / SN_COUNT_OF(every_simd)]};
        f.skeleton = random_skeleton(&seed, (uint32_t)f.node_count, MORPHS, every_simd[i % SN_COUNT_OF(every_simd)]);
        for (size_t k = 0; k < POSES; k++) f.poses[k] = random_pose(&seed, f.skeleton);
        f.out = random_pose(&seed, f.skeleton);
        f.mask = sn_mask_create(f.skeleton, NULL);
        for (int32_t node = 0; node < f.node_count; node++)
            sn_mask_set_node(f.mask, node, random_between(&seed, -0.5F, 1.5F));
        check(&f);
        for (size_t k = 0; k < POSES; k++) sn_pose_destroy(f.poses[k]);
        sn_pose_destroy(f.out);
        sn_mask_destroy(f.mask);
        sn_skeleton_destroy(f.skeleton);
    }
}

static sn_dtransform precise(const sn_pose *pose, int32_t node) {
    return transform_widen(sn_pose_transform(pose, node));
}

static void assert_node_is(const sn_pose *pose, int32_t node, sn_dtransform wanted) {
    sn_dtransform got = precise(pose, node);
    assert_near(dvec3_distance(got.position, wanted.position), 0, 1e-6);
    assert_near(dvec3_distance(got.scale, wanted.scale), 0, 2e-6);
    assert_near(dquat_angle(got.rotation, wanted.rotation), 0, 2e-6);
    assert_near(dquat_dot(got.rotation, got.rotation), 1, 1e-6);
}

static void check_matrices(const fixture *f) {
    sn_mat4 *matrices = sn_alloc(NULL, (size_t)f->node_count, sizeof *matrices, NULL);
    sn_mat4 object = sn_pose_node_matrix(f->poses[1], 0);
    for (int placed = 0; placed < 2; placed++) {
        sn_pose_to_world(f->poses[0], placed ? &object : NULL, matrices);
        for (int32_t node = 0; node < f->node_count; node++) {
            sn_dmat4 local = reference_matrix(f->poses[0], node);
            sn_dmat4 above = placed ? reference_matrix(f->poses[1], 0) : dmat4_identity();
            sn_dmat4 wanted = dmat4_mul(&above, &local);
            for (size_t i = 0; i < 16; i++) assert_near(matrices[node].m[i], wanted.m[i], 1e-5);
        }
    }
    sn_free(matrices);
}

static void check_blend_of(const fixture *f, const sn_layer *layers, uint32_t count) {
    sn_pose_blend(layers, count, f->out);
    for (int32_t node = 0; node < f->node_count; node++) {
        sn_dtransform sum = {{0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0}};
        double total = 0;
        for (uint32_t i = 0; i < count; i++) {
            double weight = layers[i].weight * (layers[i].mask ? (double)sn_mask_node(layers[i].mask, node) : 1);
            if (!(weight > 0)) continue;
            sn_dtransform t = precise(layers[i].pose, node);
            sum = (sn_dtransform){dvec3_add(sum.position, dvec3_scale(t.position, weight)),
                                  dquat_add(sum.rotation, dquat_scale(dquat_toward(t.rotation, sum.rotation), weight)),
                                  dvec3_add(sum.scale, dvec3_scale(t.scale, weight))};
            total += weight;
        }
        sn_dtransform mean = {dvec3_scale(sum.position, 1 / total), dquat_normalize(sum.rotation),
                              dvec3_scale(sum.scale, 1 / total)};
        assert_node_is(f->out, node, total > 0 ? mean : transform_widen(sn_skeleton_nodes(f->skeleton)[node].rest));
    }
}

static void check_blend(const fixture *f) {
    sn_pose *const *p = f->poses;
    check_blend_of(f, NULL, 0);
    check_blend_of(f, (sn_layer[]){{p[0], 3, NULL}}, 1);
    check_blend_of(f, (sn_layer[]){{p[0], 3, NULL}, {NULL, NAN, NULL}, {p[1], 1, NULL}, {NULL, -1, NULL}}, 4);
    check_blend_of(f, (sn_layer[]){{p[0], 0.5F, f->mask}, {p[1], 2, f->mask}}, 2);
    check_blend_of(f, (sn_layer[]){{p[0], 0.5F, NULL}, {p[1], 2, f->mask}, {p[2], 1, NULL}}, 3);
    for (int32_t m = 0; m < MORPHS; m++) {
        double middle = 2.0 * sn_mask_morph(f->mask, m);
        double sum = 0.5 * sn_pose_morph(p[0], m) + middle * sn_pose_morph(p[1], m) + sn_pose_morph(p[2], m);
        assert_near(sn_pose_morph(f->out, m), sum / (1.5 + middle), 1e-6);
    }
    sn_pose_blend((sn_layer[]){{p[0], INFINITY, NULL}, {p[1], 1, NULL}, {p[2], 1, NULL}}, 3, f->out);
    assert_node_is(f->out, 0, precise(p[0], 0));
}

static void check_mix(const fixture *f) {
    sn_pose_copy(f->poses[0], f->out);
    sn_pose_mix(f->out, f->poses[1], 0.75F, f->mask, f->out);
    for (int32_t node = 0; node < f->node_count; node++) {
        sn_dtransform a = precise(f->poses[0], node);
        sn_dtransform b = precise(f->poses[1], node);
        double t = 0.75 * sn_mask_node(f->mask, node);
        assert_node_is(f->out, node,
                       (sn_dtransform){dvec3_lerp(a.position, b.position, t), dquat_nlerp(a.rotation, b.rotation, t),
                                       dvec3_lerp(a.scale, b.scale, t)});
    }
    for (int32_t m = 0; m < MORPHS; m++) {
        double a = sn_pose_morph(f->poses[0], m);
        assert_near(sn_pose_morph(f->out, m),
                    a + (sn_pose_morph(f->poses[1], m) - a) * 0.75 * sn_mask_morph(f->mask, m), 1e-6);
    }
}

static void check_add(const fixture *f) {
    sn_pose_add(f->poses[0], f->poses[1], 0.5F, f->mask, f->out);
    for (int32_t node = 0; node < f->node_count; node++) {
        sn_dtransform base = precise(f->poses[0], node);
        sn_dtransform delta = precise(f->poses[1], node);
        double t = 0.5 * sn_mask_node(f->mask, node);
        assert_node_is(f->out, node,
                       (sn_dtransform){dvec3_add(base.position, dvec3_scale(delta.position, t)),
                                       dquat_mul(base.rotation, dquat_nlerp(dquat_identity(), delta.rotation, t)),
                                       dvec3_mul(base.scale, dvec3_lerp((sn_dvec3){1, 1, 1}, delta.scale, t))});
    }
    sn_pose_subtract(f->poses[1], f->poses[0], f->out);
    sn_pose_add(f->poses[0], f->out, 1, NULL, f->out);
    for (int32_t node = 0; node < f->node_count; node++) assert_node_is(f->out, node, precise(f->poses[1], node));
    for (int32_t m = 0; m < MORPHS; m++) assert_near(sn_pose_morph(f->out, m), sn_pose_morph(f->poses[1], m), 1e-6);
}

static void check_accessors(const fixture *f) {
    sn_pose_set_transform(f->out, SN_NONE, sn_pose_transform(f->poses[0], 0));
    sn_pose_set_morph(f->out, MORPHS, 1);
    assert_node_is(f->out, f->node_count, dtransform_identity());
    assert_near(sn_pose_morph(f->out, MORPHS), 0, 0);
    sn_pose_set_euler(f->out, 0, VEC3(0, (float)SN_PI / 2, 0), SN_EULER_YXZ);
    assert_vec3_near(quat_rotate(sn_pose_rotation(f->out, 0), VEC3(0, 0, 1)), VEC3(1, 0, 0), 1e-6);
    sn_mat4 matrix = sn_mat4_from_transform((sn_transform){{1, 2, 3}, sn_pose_rotation(f->poses[0], 0), {2, 3, 4}});
    sn_pose_set_rotation_matrix(f->out, 0, &matrix);
    assert_same_rotation(sn_pose_rotation(f->out, 0), sn_pose_rotation(f->poses[0], 0), 1e-6);
    sn_pose_clear(f->out);
    assert_node_is(f->out, f->node_count - 1, dtransform_identity());
}

static void matrices_keep_shear_and_mirroring(void **state) { (void)state, on_every_path(check_matrices); }
static void a_blend_is_the_weighted_mean(void **state) { (void)state, on_every_path(check_blend); }
static void a_mix_follows_its_mask(void **state) { (void)state, on_every_path(check_mix); }
static void differences_add_in_the_nodes_frame(void **state) { (void)state, on_every_path(check_add); }
static void accessors_set_what_they_say(void **state) { (void)state, on_every_path(check_accessors); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_keep_shear_and_mirroring),
        cmocka_unit_test(a_blend_is_the_weighted_mean),
        cmocka_unit_test(a_mix_follows_its_mask),
        cmocka_unit_test(differences_add_in_the_nodes_frame),
        cmocka_unit_test(accessors_set_what_they_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
