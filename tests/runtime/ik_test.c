#include "support/support.h"

enum { LIMB_NODES = 8 };

static sn_vec3 place(const sn_pose *pose, int32_t node) {
    sn_mat4 matrix = sn_pose_node_matrix(pose, node);
    return mat4_column(&matrix, 3);
}

static sn_vec3 facing(const sn_pose *pose, int32_t node, size_t axis) {
    sn_mat4 matrix = sn_pose_node_matrix(pose, node);
    return vec3_normalize_or(mat4_column(&matrix, axis), VEC3(0, 0, 0));
}

static sn_pose *pose_of(const sn_node *nodes, uint32_t count) {
    return sn_pose_create(sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = count}, NULL), NULL);
}

/* A straight line of nodes, each `bone` from the one before. */
static sn_pose *line(sn_vec3 start, sn_vec3 bone) {
    sn_node nodes[LIMB_NODES];
    for (int32_t i = 0; i < LIMB_NODES; i++)
        nodes[i] = (sn_node){"", i - 1, {i ? bone : start, quat_identity(), {1, 1, 1}}, SN_NONE};
    return pose_of(nodes, LIMB_NODES);
}

static void destroy(sn_pose *pose) {
    sn_skeleton *skeleton = (sn_skeleton *)sn_pose_skeleton(pose);
    sn_pose_destroy(pose);
    sn_skeleton_destroy(skeleton);
}

/* Scales are uniform, but some mirror. */
static void scramble(sn_pose *pose, uint64_t *seed) {
    for (int32_t i = 0; i < LIMB_NODES; i++) {
        float size = random_between(seed, 0.8F, 1.2F);
        sn_vec3 scale = {random_below(seed, 4) ? size : -size, size, size};
        sn_pose_set_transform(pose, i, (sn_transform){random_vec3(seed, 1), random_rotation(seed), scale});
    }
}

static void two_bones_reach_and_face_the_pole(void **unused) {
    (void)unused;
    uint64_t seed = 1;
    sn_pose *pose = line(VEC3(0, 0, 0), VEC3(0, 1, 0));
    for (int round = 0; round < 500; round++) {
        scramble(pose, &seed);
        sn_vec3 root = place(pose, 1);
        float upper = vec3_distance(root, place(pose, 3));
        float lower = vec3_distance(place(pose, 3), place(pose, 5));
        float reach = fabsf(upper - lower) + 2 * fminf(upper, lower) * random_between(&seed, 0.1F, 0.9F);
        sn_vec3 axis = quat_rotate(random_rotation(&seed), VEC3(1, 0, 0));
        sn_two_bone ik = {.limb = {.root = 1, .middle = 3, .end = 5},
                          .target = vec3_add(root, vec3_scale(axis, reach)),
                          .pole = vec3_add(root, vec3_perpendicular(axis)),
                          .has_pole = true,
                          .keep_end = true};
        sn_vec3 end_axis = facing(pose, 5, 1);
        assert_true(sn_ik_two_bone(pose, &ik, 1));
        assert_vec3_near(place(pose, 5), ik.target, 2e-4);
        assert_vec3_near(facing(pose, 5, 1), end_axis, 1e-4);
        sn_vec3 knee = vec3_sub(place(pose, 3), root);
        knee = vec3_normalize_or(vec3_sub(knee, vec3_scale(axis, vec3_dot(knee, axis))), axis);
        assert_vec3_near(knee, vec3_perpendicular(axis), 5e-3);
    }
    destroy(pose);
}

static void turns_from_matrices_reach_the_target(void **unused) {
    (void)unused;
    sn_pose *pose = line(VEC3(1, 2, 3), VEC3(0, 1, 0));
    sn_pose_set_euler(pose, 2, VEC3(0.3F, 0.2F, 0.1F), SN_EULER_XYZ);
    sn_mat4 matrices[LIMB_NODES];
    sn_pose_to_matrices(pose, matrices);
    sn_two_bone ik = {.limb = {.root = 1, .middle = 2, .end = 3}, .target = {2, 3.5F, 3}};
    sn_quat turns[2];
    assert_true(sn_ik_two_bone_turns(matrices, &ik, 1, turns));
    for (int32_t i = 0; i < 2; i++)
        sn_pose_set_rotation(pose, 1 + i, quat_mul(sn_pose_rotation(pose, 1 + i), turns[i]));
    assert_vec3_near(place(pose, 3), ik.target, 1e-5);
    destroy(pose);
}

static void a_straight_limb_bends_about_its_hinge(void **unused) {
    (void)unused;
    sn_pose *pose = line(VEC3(0, 2, 0), VEC3(0, -1, 0));
    sn_pose_set_euler(pose, 1, VEC3(-0.05F, 0, 0), SN_EULER_XYZ);
    sn_two_bone ik = {.limb = {0, 1, 2, {1, 0, 0}}, .target = {0, 0.8F, 0}};
    assert_true(sn_ik_two_bone(pose, &ik, 1));
    assert_vec3_near(place(pose, 1), VEC3(0, 1.4F, 0.8F), 1e-5);
    destroy(pose);
}

static void softening_eases_into_full_reach(void **unused) {
    (void)unused;
    sn_pose *pose = line(VEC3(0, 0, 0), VEC3(0, 1, 0));
    float before = 1.49F;
    for (int i = 150; i < 300; i++) {
        sn_pose_reset(pose);
        sn_two_bone ik = {.limb = {.middle = 1, .end = 2}, .target = {0.01F * (float)i, 0, 0}, .soften = 0.2F};
        assert_int_equal(sn_ik_two_bone(pose, &ik, 1), i <= 161);
        float reach = place(pose, 2).x;
        assert_true(reach > before && reach < before + 0.0101F && reach < 2);
        before = reach;
    }
    destroy(pose);
}

static void aiming_shares_the_turn_and_keeps_level(void **unused) {
    (void)unused;
    sn_pose *pose = line(VEC3(0, 0, 0), VEC3(0, 0.2F, 0));
    sn_aim_joint joints[] = {{.node = 1}, {.node = 3}, {.node = 4, .share = 2}};
    sn_aim aim = {.joints = joints, .joint_count = 3, .target = {1000, 0.8F, 0}, .up = {0, 1, 0}};
    assert_true(sn_ik_aim(pose, &aim, 1));
    assert_near(quat_heading(sn_pose_rotation(pose, 1)), SN_PI / 8, 1e-3);
    assert_near(quat_heading(sn_pose_rotation(pose, 4)), SN_PI / 4, 1e-3);

    sn_pose_reset(pose);
    aim = (sn_aim){.joints = joints + 2, .joint_count = 1, .target = {2, 3, 1}, .up = {0, 1, 0}};
    assert_true(sn_ik_aim(pose, &aim, 1));
    assert_near(facing(pose, 4, 0).y, 0, 1e-5);
    destroy(pose);
}

static void an_offset_eye_sees_the_target(void **unused) {
    (void)unused;
    uint64_t seed = 2;
    sn_pose *pose = line(VEC3(0, 0, 0), VEC3(0, 1, 0));
    sn_aim_joint joints[] = {{.node = 1}, {.node = 3}, {.node = 4}};
    for (int round = 0; round < 200; round++) {
        scramble(pose, &seed);
        sn_aim aim = {.joints = joints, .joint_count = 3, .forward = {1, 0, 0}, .offset = random_vec3(&seed, 0.3F)};
        aim.target = quat_rotate(random_rotation(&seed), VEC3(15, 0, 0));
        assert_true(sn_ik_aim(pose, &aim, 1));
        sn_mat4 head = sn_pose_node_matrix(pose, 4);
        sn_vec3 sight = vec3_normalize_or(vec3_sub(aim.target, mat4_point(&head, aim.offset)), VEC3(0, 0, 0));
        assert_vec3_near(facing(pose, 4, 0), sight, 1e-4);
    }
    destroy(pose);
}

static void aiming_keeps_to_its_limits(void **unused) {
    (void)unused;
    sn_pose *pose = line(VEC3(0, 0, 0), VEC3(0, 0.2F, 0));
    sn_aim_joint joints[] = {{.node = 1, .limit = 0.1F}, {.node = 2}};
    sn_aim aim = {.joints = joints, .joint_count = 2, .target = {-50, 0.4F, -1}, .limit = 1};
    assert_false(sn_ik_aim(pose, &aim, 1));
    assert_near(quat_angle(sn_pose_rotation(pose, 1), quat_identity()), 0.1, 1e-4);
    assert_vec3_near(facing(pose, 2, 2), VEC3(-sinf(1), 0, cosf(1)), 1e-3);
    destroy(pose);
}

static void chains_reach_or_stretch(void **unused) {
    (void)unused;
    uint64_t seed = 3;
    sn_pose *pose = line(VEC3(0, 0, 0), VEC3(0, 1, 0));
    for (int round = 0; round < 200; round++) {
        sn_pose_reset(pose);
        sn_chain chain = {.end = 7, .target = random_vec3(&seed, 3.9F)};
        if (round < 10) chain.target = VEC3(0, 0.77F * (float)round, 0);
        assert_true(sn_ik_chain(pose, &chain, 1));
        assert_vec3_near(place(pose, 7), chain.target, 1e-3);
    }
    assert_false(sn_ik_chain(pose, &(sn_chain){.end = 7, .target = {100, 0, 0}}, 1));
    assert_vec3_near(place(pose, 7), VEC3(7, 0, 0), 1e-4);

    sn_pose_reset(pose);
    assert_true(sn_ik_chain(pose, &(sn_chain){.end = 7, .target = {4, 2, 0}, .limit = 0.5F}, 1));
    for (int32_t i = 1; i < 7; i++) assert_true(quat_angle(sn_pose_rotation(pose, i), quat_identity()) < 0.501F);
    destroy(pose);
}

static void slope(void *user, uint32_t leg, sn_vec3 ankle, sn_ground *ground) {
    (void)user;
    (void)leg;
    *ground = (sn_ground){0.75F * ankle.x, {-0.6F, 0.8F, 0}};
}

static void feet_stand_on_a_slope(void **unused) {
    (void)unused;
    const sn_vec3 offsets[] = {{0, 1, 0},     {0.2F, 0, 0},       {0, -0.45F, 0.02F}, {0, -0.45F, -0.02F},
                               {-0.2F, 0, 0}, {0, -0.45F, 0.02F}, {0, -0.45F, -0.02F}};
    sn_node nodes[7];
    for (int32_t i = 0; i < 7; i++)
        nodes[i] = (sn_node){"", i == 4 ? 0 : i - 1, {offsets[i], quat_identity(), {1, 1, 1}}, SN_NONE};
    sn_pose *pose = pose_of(nodes, 7);
    const sn_leg legs[] = {{.limb = {.root = 1, .middle = 2, .end = 3}}, {.limb = {.root = 4, .middle = 5, .end = 6}}};
    sn_ik_feet(pose, &(sn_feet){.legs = legs, .leg_count = 2, .probe = slope}, 1);
    assert_near(place(pose, 0).y, 0.85, 1e-5);
    for (int32_t ankle = 3; ankle <= 6; ankle += 3) {
        assert_near(vec3_dot(place(pose, ankle), VEC3(-0.6F, 0.8F, 0)), 0.1, 1e-4);
        assert_vec3_near(facing(pose, ankle, 1), VEC3(-0.6F, 0.8F, 0), 1e-4);
        assert_true(place(pose, ankle - 1).z > 0.02F);
    }
    destroy(pose);
}

/* The tail hangs from a body that sways for a second and then stops. */
static sn_vec3 swing_tail(const sn_spring *spring, int rate, float seconds) {
    sn_pose *pose = line(VEC3(0, 2, 0), VEC3(0, -0.1F, 0));
    float state[128] = {0};
    assert_in_range(sn_spring_state_size(sn_pose_skeleton(pose), spring), 1, sizeof state);
    for (int frame = 0; frame <= (int)lroundf(seconds * (float)rate); frame++) {
        sn_mat4 object = mat4_identity();
        object.m[12] = 0.1F * (1 - cosf(2 * (float)SN_PI * fminf((float)frame / (float)rate, 1)));
        sn_pose_reset(pose);
        sn_spring_step(pose, spring, state, &object, 1 / (float)rate, 1);
    }
    sn_vec3 end = place(pose, 7);
    destroy(pose);
    return end;
}

static void springs_swing_alike_at_any_rate_and_settle(void **unused) {
    (void)unused;
    sn_spring spring = {.root = 1, .end = 7};
    sn_vec3 wanted = swing_tail(&spring, 240, 0.6F);
    assert_true(fabsf(wanted.x) > 0.03F);
    const int rates[] = {20, 30, 60, 145, 1000};
    for (size_t i = 0; i < SN_COUNT_OF(rates); i++) {
        assert_vec3_near(swing_tail(&spring, rates[i], 0.6F), wanted, 0.005);
        assert_vec3_near(swing_tail(&spring, rates[i], 5), VEC3(0, 1.3F, 0), 1e-4);
    }
    assert_vec3_near(swing_tail(&spring, 1, 10), VEC3(0, 1.3F, 0), 1e-4);
}

static void springs_feel_wind_limits_and_colliders(void **unused) {
    (void)unused;
    sn_spring spring = {.root = 1, .end = 7, .gravity = {0, 0, 30}};
    assert_true(swing_tail(&spring, 60, 5).z > 0.15F);
    spring.limit = 0.1F;
    assert_near(swing_tail(&spring, 60, 5).z, 0.6 * sin(0.1), 2e-3);
    sn_collider ball = {0, {0, -0.7F, -0.05F}, {0, -0.7F, -0.05F}, 0.15F};
    spring = (sn_spring){.root = 1, .end = 7, .colliders = &ball, .collider_count = 1};
    assert_near(vec3_distance(swing_tail(&spring, 60, 5), VEC3(0, 1.3F, -0.05F)), 0.15, 5e-3);
}

static float odd_number(uint64_t *seed) {
    const float odd[] = {0, 0, 0, 1, 1, -1, 0.5F, 1e-30F, 1e15F, 3e38F, INFINITY, NAN};
    return odd[random_below(seed, SN_COUNT_OF(odd))];
}

static sn_vec3 odd_vec3(uint64_t *seed) {
    float v[3];
    for (int i = 0; i < 3; i++) v[i] = odd_number(seed);
    return vec3_load(v);
}

static void nothing_gives_nan(void **unused) {
    (void)unused;
    uint64_t seed = 4;
    sn_pose *pose = line(VEC3(0, 0, 0), VEC3(0, 1, 0));
    float state[128] = {0};
    for (int round = 0; round < 5000; round++) {
        sn_pose_reset(pose);
        sn_pose_set_position(pose, (int32_t)random_below(&seed, 6), VEC3(0, 0, 0));
        sn_pose_set_scale(pose, (int32_t)random_below(&seed, 30), VEC3(0, 0, 0));
        sn_limb limb = {(int32_t)random_below(&seed, 4) - 1, 2, (int32_t)random_below(&seed, 10), odd_vec3(&seed)};
        sn_vec3 a = odd_vec3(&seed);
        sn_vec3 b = odd_vec3(&seed);
        float x = odd_number(&seed);
        float weight = round % 2 ? 1 : odd_number(&seed);
        sn_aim_joint joints[] = {{limb.root, x, a.x}, {limb.end, b.y, x}};
        sn_ik_two_bone(pose, &(sn_two_bone){limb, a, b, round % 3 == 0, true, x}, weight);
        sn_ik_aim(pose, &(sn_aim){joints, 2, a, b, limb.hinge, b, x}, weight);
        sn_ik_chain(pose, &(sn_chain){limb.root, limb.end, a, x, b.x, 4}, weight);
        sn_ik_feet(pose, &(sn_feet){&(sn_leg){limb, {x, a}}, 1, SN_NONE, b.x, b.y, NULL, NULL}, weight);
        sn_spring spring = {limb.root, limb.end, a, b.x, b.y, b.z, limb.hinge, x, &(sn_collider){0, a, b, x}, 1};
        sn_spring_step(pose, &spring, state, NULL, round % 50 ? 0.01F : x, weight);
        for (int32_t i = 0; i < LIMB_NODES; i++) {
            assert_near(quat_dot(sn_pose_rotation(pose, i), sn_pose_rotation(pose, i)), 1, 1e-4);
            assert_true(vec3_is_finite(place(pose, i)));
        }
    }
    destroy(pose);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_bones_reach_and_face_the_pole),
        cmocka_unit_test(turns_from_matrices_reach_the_target),
        cmocka_unit_test(a_straight_limb_bends_about_its_hinge),
        cmocka_unit_test(softening_eases_into_full_reach),
        cmocka_unit_test(aiming_shares_the_turn_and_keeps_level),
        cmocka_unit_test(an_offset_eye_sees_the_target),
        cmocka_unit_test(aiming_keeps_to_its_limits),
        cmocka_unit_test(chains_reach_or_stretch),
        cmocka_unit_test(feet_stand_on_a_slope),
        cmocka_unit_test(springs_swing_alike_at_any_rate_and_settle),
        cmocka_unit_test(springs_feel_wind_limits_and_colliders),
        cmocka_unit_test(nothing_gives_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
