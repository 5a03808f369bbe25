#include "rigs.h"

enum { SAMPLES = 40 };

static const int long_bones[] = {SN_ROLE_UPPER_LEG, SN_ROLE_LOWER_LEG, SN_ROLE_UPPER_ARM, SN_ROLE_LOWER_ARM};

static sn_retarget *retarget_between(const rig *source, const rig *target, sn_retarget_desc desc) {
    sn_error error;
    sn_retarget *retarget = sn_retarget_create(source->skeleton, target->skeleton, &desc, &error);
    if (!retarget) fail_msg("%s", error.message);
    return retarget;
}

static void assert_limbs_match(const rig *source, const rig *target, sn_quat rotation) {
    for (int i = 0; i < 8; i++) {
        int role = long_bones[i / 2] + i % 2 * SN_ROLE_RIGHT;
        assert_vec3_near(rig_direction(target, role), quat_rotate(rotation, rig_direction(source, role)), 2e-4);
    }
}

static void assert_bones_keep_their_lengths(const rig *made) {
    static const int spans[][2] = {{SN_ROLE_HIPS, SN_ROLE_UPPER_LEG}, {SN_ROLE_LOWER_LEG, SN_ROLE_FOOT}};
    const sn_mat4 *rest = sn_skeleton_rest_matrices(made->skeleton);
    for (size_t i = 0; i < SN_COUNT_OF(spans); i++) {
        float length = vec3_distance(mat4_column(&rest[made->roles[spans[i][0]]], 3),
                                     mat4_column(&rest[made->roles[spans[i][1]]], 3));
        assert_near(vec3_distance(rig_at(made, spans[i][0]), rig_at(made, spans[i][1])), length, 1e-4);
    }
}

/* The turn from the T-pose includes the roll about the bone, which directions do not show. */
static void any_family_drives_any_other(void **unused) {
    (void)unused;
    static const int checked[] = {SN_ROLE_HIPS,      SN_ROLE_CHEST, SN_ROLE_HEAD,
                                  SN_ROLE_UPPER_LEG, SN_ROLE_FOOT,  SN_ROLE_UPPER_ARM,
                                  SN_ROLE_LOWER_ARM, SN_ROLE_HAND,  SN_ROLE_HAND + SN_ROLE_RIGHT};
    uint64_t seed = 1;
    for (uint64_t i = 0; i < (uint64_t)RIG_FAMILY_COUNT * RIG_FAMILY_COUNT; i++) {
        rig source = rig_create(
            (rig_desc){.family = i / RIG_FAMILY_COUNT, .seed = i, .unit = 100, .arms_down = 0.7F * (float)(i % 3)});
        rig target = rig_create((rig_desc){.family = i % RIG_FAMILY_COUNT,
                                           .seed = i + 1000,
                                           .arms_down = 0.8F * (float)(i % 2),
                                           .stocky = true,
                                           .simd = every_simd[i % 3]});
        sn_retarget *retarget = retarget_between(&source, &target, (sn_retarget_desc){.free_feet = true});
        rig_strike_pose(&source, &seed);
        sn_retarget_pose(retarget, source.pose, target.pose);
        assert_limbs_match(&source, &target, quat_identity());
        assert_bones_keep_their_lengths(&target);
        for (size_t c = 0; c < SN_COUNT_OF(checked); c++)
            assert_same_rotation(rig_turn(&target, checked[c]), rig_turn(&source, checked[c]), 1e-3);
        sn_retarget_destroy(retarget);
        rig_destroy(&source);
        rig_destroy(&target);
    }
}

static void a_rig_drives_itself_unchanged(void **unused) {
    (void)unused;
    uint64_t seed = 2;
    rig source = rig_create((rig_desc){.family = RIG_UNREAL, .seed = 1, .arms_down = 0.8F});
    rig target = rig_create((rig_desc){.family = RIG_UNREAL, .seed = 1, .arms_down = 0.8F});
    sn_retarget *retarget = retarget_between(&source, &target, (sn_retarget_desc){0});
    rig_strike_pose(&source, &seed);
    sn_pose_set_position(source.pose, source.roles[SN_ROLE_HIPS], VEC3(1, 2, 3));
    sn_retarget_pose(retarget, source.pose, target.pose);
    for (int32_t node = 0; node < (int32_t)sn_skeleton_node_count(source.skeleton); node++) {
        assert_same_rotation(sn_pose_rotation(target.pose, node), sn_pose_rotation(source.pose, node), 1e-5);
        assert_vec3_near(sn_pose_position(target.pose, node), sn_pose_position(source.pose, node), 1e-5);
    }
    sn_retarget_destroy(retarget);
    rig_destroy(&source);
    rig_destroy(&target);
}

static void z_up_sources_stand_up_and_travel_to_scale(void **unused) {
    (void)unused;
    uint64_t seed = 3;
    rig source = rig_create((rig_desc){.family = RIG_CMU, .unit = 40, .z_up = true});
    rig target = rig_create((rig_desc){.family = RIG_KAYKIT, .seed = 5, .stocky = true});
    sn_retarget *retarget = retarget_between(&source, &target, (sn_retarget_desc){.free_feet = true});
    sn_pose_set_position(source.pose, 0, VEC3(0, -85 * 4, 40));
    sn_retarget_pose(retarget, source.pose, target.pose);
    assert_vec3_near(rig_at(&target, SN_ROLE_HIPS), VEC3(0, 0.6F, 4.2F), 1e-4);

    int32_t socket = sn_skeleton_find_node(target.skeleton, "handslot.l", NULL);
    sn_pose_set_position(target.pose, socket, VEC3(1, 2, 3));
    rig_strike_pose(&source, &seed);
    sn_retarget_pose(retarget, source.pose, target.pose);
    assert_limbs_match(&source, &target, quat_from_axis_angle(VEC3(1, 0, 0), -(float)SN_PI / 2));
    assert_vec3_near(sn_pose_position(target.pose, socket), VEC3(1, 2, 3), 0);
    assert_same_rotation(sn_pose_rotation(target.pose, socket),
                         sn_skeleton_nodes(target.skeleton)[socket].rest.rotation, 1e-6);
    sn_retarget_destroy(retarget);
    rig_destroy(&source);
    rig_destroy(&target);
}

static void samples_stand_in_for_a_folded_rest_pose(void **unused) {
    (void)unused;
    static const int checked[] = {SN_ROLE_HIPS,      SN_ROLE_CHEST,     SN_ROLE_HEAD,
                                  SN_ROLE_UPPER_LEG, SN_ROLE_UPPER_ARM, SN_ROLE_HAND};
    uint64_t seed = 4;
    rig source = rig_create((rig_desc){.family = RIG_MIXAMO, .folded = true});
    rig target = rig_create((rig_desc){.family = RIG_VRM, .seed = 5});
    sn_pose *samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        rig_strike_pose(&source, &seed);
        sn_pose_set_position(source.pose, 0, VEC3(2, 1, 0));
        samples[i] = sn_pose_create(source.skeleton, NULL);
        sn_pose_copy(source.pose, samples[i]);
    }
    sn_retarget_desc desc = {.samples = (const sn_pose *const *)samples, .sample_count = SAMPLES, .free_feet = true};
    sn_retarget *retarget = retarget_between(&source, &target, desc);
    sn_mirror *mirror = sn_mirror_create(source.skeleton, desc.samples, SAMPLES, NULL);
    for (int i = 0; i < SAMPLES; i++) sn_pose_destroy(samples[i]);
    sn_retarget_pose(retarget, source.pose, target.pose);
    assert_limbs_match(&source, &target, quat_identity());
    for (size_t c = 0; c < SN_COUNT_OF(checked); c++)
        assert_same_rotation(rig_turn(&target, checked[c]), rig_turn(&source, checked[c]), 0.01);

    sn_vec3 hand = rig_at(&source, SN_ROLE_HAND);
    sn_mirror_pose(mirror, source.pose, source.pose);
    assert_vec3_near(rig_at(&source, SN_ROLE_HAND + SN_ROLE_RIGHT), VEC3(-hand.x, hand.y, hand.z), 1e-3);
    sn_mirror_destroy(mirror);
    sn_retarget_destroy(retarget);
    rig_destroy(&source);
    rig_destroy(&target);
}

/* The hips sway while the left foot stays flat and the right one rises on its ball. */
static void sway(rig *made, uint64_t *seed) {
    sn_pose_reset(made->pose);
    float heel = random_between(seed, 0.1F, 0.7F);
    rig_bend(made, SN_ROLE_FOOT + SN_ROLE_RIGHT, VEC3(heel, 0, 0));
    sn_vec3 ankles[2] = {rig_at(made, SN_ROLE_FOOT), rig_at(made, SN_ROLE_FOOT + SN_ROLE_RIGHT)};
    ankles[1] = vec3_add(ankles[1], vec3_sub(VEC3(-0.1F, 0.02F, -0.1F), rig_at(made, SN_ROLE_TOES + SN_ROLE_RIGHT)));
    sn_pose_set_position(made->pose, 0, vec3_add(VEC3(0, 0.87F, 0), random_vec3(seed, 0.08F)));
    rig_bend(made, SN_ROLE_HIPS, random_vec3(seed, 0.3F));
    for (int side = 0; side < 2; side++) {
        const int32_t *leg = &made->roles[SN_ROLE_UPPER_LEG + side * SN_ROLE_RIGHT];
        assert_true(sn_ik_two_bone(
            made->pose, &(sn_two_bone){.limb = {leg[0], leg[1], leg[2], {1, 0, 0}}, .target = ankles[side]}, 1));
        sn_mat4 shin = sn_pose_node_matrix(made->pose, leg[1]);
        sn_pose_set_rotation(
            made->pose, leg[2],
            quat_mul(quat_conjugate(sn_quat_from_mat4(&shin)), quat_from_axis_angle(VEC3(1, 0, 0), side ? heel : 0)));
    }
}

static void planted_feet_stay_planted_on_the_floor(void **unused) {
    (void)unused;
    uint64_t seed = 5;
    rig source = rig_create((rig_desc){.family = RIG_MIXAMO});
    for (rig_family family = 0; family < RIG_FAMILY_COUNT; family++) {
        if (family == RIG_BIOVISION) continue; /* it has no toes */
        rig target =
            rig_create((rig_desc){.family = family, .seed = 6, .stocky = true, .simd = every_simd[family % 3]});
        sn_retarget *retarget = retarget_between(&source, &target, (sn_retarget_desc){0});
        sn_vec3 ball = {0};
        for (int frame = 0; frame < 50; frame++) {
            sway(&source, &seed);
            sn_retarget_pose(retarget, source.pose, target.pose);
            if (frame == 0) ball = rig_at(&target, SN_ROLE_TOES + SN_ROLE_RIGHT);
            assert_vec3_near(rig_at(&target, SN_ROLE_FOOT), VEC3(0.18F, 0.13F, 0), 1e-4);
            assert_vec3_near(rig_at(&target, SN_ROLE_TOES + SN_ROLE_RIGHT), VEC3(ball.x, 0.026F, ball.z), 1e-4);
        }
        sn_retarget_destroy(retarget);
        rig_destroy(&target);
    }
    rig_destroy(&source);
}

static sn_pose *creature(uint64_t *seed, int32_t count, float size) {
    sn_node nodes[16];
    for (int32_t i = 0; i < count; i++) {
        sn_vec3 scale = {random_below(seed, 3) ? 1.0F : -1.0F, 1, 1};
        nodes[i] = (sn_node){"", i - 1, {random_vec3(seed, size), random_rotation(seed), scale}, SN_NONE};
    }
    return sn_pose_create(sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = (uint32_t)count}, NULL),
                          NULL);
}

static void destroy(sn_pose *pose) {
    sn_skeleton *skeleton = (sn_skeleton *)sn_pose_skeleton(pose);
    sn_pose_destroy(pose);
    sn_skeleton_destroy(skeleton);
}

static sn_vec3 direction(const sn_pose *pose, int32_t from, int32_t to) {
    sn_mat4 ends[2] = {sn_pose_node_matrix(pose, from), sn_pose_node_matrix(pose, to)};
    return vec3_normalize_or(vec3_sub(mat4_column(&ends[1], 3), mat4_column(&ends[0], 3)), VEC3(0, 0, 0));
}

/* Both have joints between the paired ones, and some nodes mirror. */
static void a_given_map_points_any_creature(void **unused) {
    (void)unused;
    const sn_joint_pair pairs[] = {{1, 1}, {2, 3}, {5, 4}, {6, 7}, {10, 8}};
    uint64_t seed = 6;
    for (int round = 0; round < 50; round++) {
        sn_pose *source = creature(&seed, 11, 30);
        sn_pose *target = creature(&seed, 10, 1);
        sn_retarget *retarget =
            sn_retarget_create(sn_pose_skeleton(source), sn_pose_skeleton(target),
                               &(sn_retarget_desc){.pairs = pairs, .pair_count = SN_COUNT_OF(pairs)}, NULL);
        for (int32_t node = 0; node < 11; node++) sn_pose_set_rotation(source, node, random_rotation(&seed));
        sn_retarget_pose(retarget, source, target);
        for (size_t i = 1; i < SN_COUNT_OF(pairs); i++)
            assert_vec3_near(direction(target, pairs[i - 1].target, pairs[i].target),
                             direction(source, pairs[i - 1].source, pairs[i].source), 1e-3);
        sn_retarget_destroy(retarget);
        destroy(source);
        destroy(target);
    }
}

static void a_longer_spine_shares_the_bend(void **unused) {
    (void)unused;
    rig source = rig_create((rig_desc){.family = RIG_BIOVISION});
    rig target = rig_create((rig_desc){.family = RIG_UNREAL});
    sn_retarget *retarget = retarget_between(&source, &target, (sn_retarget_desc){0});
    rig_bend(&source, SN_ROLE_CHEST, VEC3(0.5F, 0, 0));
    sn_retarget_pose(retarget, source.pose, target.pose);
    for (int32_t node = target.roles[SN_ROLE_HIPS] + 1; node <= target.roles[SN_ROLE_CHEST]; node++)
        assert_same_rotation(sn_pose_rotation(target.pose, node), quat_from_axis_angle(VEC3(1, 0, 0), 0.1F), 2e-3);
    sn_retarget_destroy(retarget);
    rig_destroy(&source);
    rig_destroy(&target);
}

static void a_map_of_one_arm_leaves_it_on_the_body(void **unused) {
    (void)unused;
    uint64_t seed = 11;
    rig source = rig_create((rig_desc){.family = RIG_CMU});
    rig target = rig_create((rig_desc){.family = RIG_VRM, .seed = 1, .stocky = true});
    sn_joint_pair pairs[3];
    for (int i = 0; i < 3; i++)
        pairs[i] = (sn_joint_pair){source.roles[SN_ROLE_UPPER_ARM + i], target.roles[SN_ROLE_UPPER_ARM + i]};
    sn_retarget *retarget = retarget_between(&source, &target, (sn_retarget_desc){.pairs = pairs, .pair_count = 3});
    sn_vec3 shoulder = rig_at(&target, SN_ROLE_UPPER_ARM);
    rig_strike_pose(&source, &seed);
    sn_retarget_pose(retarget, source.pose, target.pose);
    assert_vec3_near(rig_at(&target, SN_ROLE_UPPER_ARM), shoulder, 1e-6);
    assert_vec3_near(rig_direction(&target, SN_ROLE_LOWER_ARM), rig_direction(&source, SN_ROLE_LOWER_ARM), 1e-4);
    sn_retarget_destroy(retarget);
    rig_destroy(&source);
    rig_destroy(&target);
}

static void bad_maps_are_refused(void **unused) {
    (void)unused;
    uint64_t seed = 7;
    rig man = rig_create((rig_desc){.family = RIG_UNITY});
    sn_pose *snake = creature(&seed, 8, 1);
    sn_error error;
    assert_null(sn_retarget_create(man.skeleton, sn_pose_skeleton(snake), NULL, &error));
    assert_contains(error.message, "the target: no humanoid");
    sn_retarget_desc desc = {.pairs = (sn_joint_pair[]){{0, 1}, {1, 1}}, .pair_count = 2};
    assert_null(sn_retarget_create(man.skeleton, man.skeleton, &desc, &error));
    assert_contains(error.message, "'Spine' has two sources");
    desc.pairs = (sn_joint_pair[]){{0, 1}, {1, 8}};
    assert_null(sn_retarget_create(man.skeleton, sn_pose_skeleton(snake), &desc, &error));
    assert_contains(error.message, "pair 1");
    destroy(snake);
    rig_destroy(&man);
}

static void mirroring_swaps_sides_and_undoes_itself(void **unused) {
    (void)unused;
    uint64_t seed = 8;
    for (rig_family family = 0; family < RIG_FAMILY_COUNT; family++) {
        rig made =
            rig_create((rig_desc){.family = family, .seed = 9, .arms_down = 0.6F, .simd = every_simd[family % 3]});
        sn_mirror *mirror = sn_mirror_create(made.skeleton, NULL, 0, NULL);
        rig_strike_pose(&made, &seed);
        sn_pose_set_position(made.pose, made.roles[SN_ROLE_HIPS], VEC3(1, 2, 3));
        sn_pose *before = made.t_pose;
        sn_pose_copy(made.pose, before);
        sn_mirror_pose(mirror, before, made.pose);
        int32_t count = (int32_t)sn_skeleton_node_count(made.skeleton);
        assert_int_equal(sn_mirror_twin(mirror, made.roles[SN_ROLE_HAND]), made.roles[SN_ROLE_HAND + SN_ROLE_RIGHT]);
        for (int32_t node = 0; node < count; node++) {
            sn_mat4 own = sn_pose_node_matrix(made.pose, node);
            sn_mat4 twin = sn_pose_node_matrix(before, sn_mirror_twin(mirror, node));
            assert_vec3_near(mat4_column(&own, 3), VEC3(-twin.m[12], twin.m[13], twin.m[14]), 1e-4);
        }
        sn_mirror_pose(mirror, made.pose, made.pose);
        for (int32_t node = 0; node < count; node++)
            assert_same_rotation(sn_pose_rotation(made.pose, node), sn_pose_rotation(before, node), 1e-4);
        sn_mirror_destroy(mirror);
        rig_destroy(&made);
    }
}

static void a_lopsided_rest_pose_mirrors_too(void **unused) {
    (void)unused;
    rig made = rig_create((rig_desc){.family = RIG_UNITY});
    sn_node nodes[64];
    uint32_t count = sn_skeleton_node_count(made.skeleton);
    memcpy(nodes, sn_skeleton_nodes(made.skeleton), count * sizeof *nodes);
    nodes[made.roles[SN_ROLE_UPPER_ARM]].rest.rotation = quat_from_axis_angle(VEC3(0, 0, 1), 0.15F);
    sn_skeleton *skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = count}, NULL);
    sn_pose *pose = sn_pose_create(skeleton, NULL);
    sn_mirror *mirror = sn_mirror_create(skeleton, NULL, 0, NULL);
    sn_mirror_pose(mirror, pose, pose);
    assert_same_rotation(sn_pose_rotation(pose, made.roles[SN_ROLE_UPPER_ARM + SN_ROLE_RIGHT]),
                         quat_from_axis_angle(VEC3(0, 0, 1), -0.15F), 1e-5);
    sn_mirror_destroy(mirror);
    destroy(pose);
    rig_destroy(&made);
}

static void a_root_whose_name_seems_to_have_a_side_still_mirrors(void **unused) {
    (void)unused;
    rig made = rig_create((rig_desc){.family = RIG_UNITY});
    sn_node nodes[64];
    uint32_t count = sn_skeleton_node_count(made.skeleton);
    memcpy(nodes, sn_skeleton_nodes(made.skeleton), count * sizeof *nodes);
    nodes[sn_skeleton_order(made.skeleton)[0]].name = "Unit_R2";
    sn_skeleton *skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = count}, NULL);
    sn_pose *pose = sn_pose_create(skeleton, NULL);
    sn_mirror *mirror = sn_mirror_create(skeleton, NULL, 0, NULL);
    sn_pose_set_euler(pose, made.roles[SN_ROLE_UPPER_LEG], VEC3(0, 0, 0.3F), SN_EULER_YXZ);
    sn_pose_set_euler(pose, made.roles[SN_ROLE_HEAD], VEC3(0, 0.5F, 0), SN_EULER_YXZ);
    sn_mirror_pose(mirror, pose, pose);
    assert_same_rotation(sn_pose_rotation(pose, made.roles[SN_ROLE_UPPER_LEG + SN_ROLE_RIGHT]),
                         quat_from_axis_angle(VEC3(0, 0, 1), -0.3F), 1e-5);
    assert_same_rotation(sn_pose_rotation(pose, made.roles[SN_ROLE_HEAD]), quat_from_axis_angle(VEC3(0, 1, 0), -0.5F),
                         1e-5);
    sn_mirror_destroy(mirror);
    destroy(pose);
    rig_destroy(&made);
}

static void random_skeletons_never_crash(void **unused) {
    (void)unused;
    uint64_t seed = 10;
    for (int round = 0; round < 400; round++) {
        sn_skeleton *source = random_skeleton(&seed, 1 + random_below(&seed, 120), 2, SN_SIMD_BEST);
        sn_skeleton *target = round % 2 ? source : random_skeleton(&seed, 20, 0, SN_SIMD_BEST);
        sn_pose *from = random_pose(&seed, source);
        sn_pose *to = sn_pose_create(target, NULL);
        sn_joint_pair pairs[20];
        for (int32_t i = 0; i < 20; i++)
            pairs[i] = (sn_joint_pair){(int32_t)random_below(&seed, sn_skeleton_node_count(source)), i};
        sn_retarget_desc desc = {
            .pairs = pairs, .pair_count = round % 2 ? 0 : 20, .samples = (const sn_pose *[]){from}, .sample_count = 1};
        sn_retarget *retarget = sn_retarget_create(source, target, &desc, NULL);
        assert_true(retarget || round % 2);
        if (retarget) sn_retarget_pose(retarget, from, to);
        for (int32_t node = 0; node < 20; node++)
            assert_near(quat_dot(sn_pose_rotation(to, node), sn_pose_rotation(to, node)), 1, 1e-3);
        sn_mirror *mirror = sn_mirror_create(source, desc.samples, 1, NULL);
        sn_mirror_pose(mirror, from, from);
        sn_mirror_destroy(mirror);
        sn_retarget_destroy(retarget);
        sn_pose_destroy(from);
        sn_pose_destroy(to);
        if (target != source) sn_skeleton_destroy(target);
        sn_skeleton_destroy(source);
    }
}

static bool create_both(const sn_allocator *allocator, void *user, sn_error *error) {
    const rig *source = user;
    sn_skeleton_desc desc = {.nodes = sn_skeleton_nodes(source->skeleton),
                             .node_count = sn_skeleton_node_count(source->skeleton),
                             .allocator = *allocator};
    sn_skeleton *target = sn_skeleton_create(&desc, error);
    sn_retarget_desc motion = {.samples = (const sn_pose *[]){source->pose}, .sample_count = 1};
    sn_retarget *retarget = target ? sn_retarget_create(source->skeleton, target, &motion, error) : NULL;
    sn_mirror *mirror = retarget ? sn_mirror_create(target, NULL, 0, error) : NULL;
    bool made = mirror != NULL;
    sn_mirror_destroy(mirror);
    sn_retarget_destroy(retarget);
    sn_skeleton_destroy(target);
    return made;
}

static void every_allocation_may_fail(void **unused) {
    (void)unused;
    rig source = rig_create((rig_desc){.family = RIG_MIXAMO});
    fail_every_allocation(create_both, &source);
    rig_destroy(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_family_drives_any_other),
        cmocka_unit_test(a_rig_drives_itself_unchanged),
        cmocka_unit_test(z_up_sources_stand_up_and_travel_to_scale),
        cmocka_unit_test(samples_stand_in_for_a_folded_rest_pose),
        cmocka_unit_test(planted_feet_stay_planted_on_the_floor),
        cmocka_unit_test(a_given_map_points_any_creature),
        cmocka_unit_test(a_longer_spine_shares_the_bend),
        cmocka_unit_test(a_map_of_one_arm_leaves_it_on_the_body),
        cmocka_unit_test(bad_maps_are_refused),
        cmocka_unit_test(mirroring_swaps_sides_and_undoes_itself),
        cmocka_unit_test(a_lopsided_rest_pose_mirrors_too),
        cmocka_unit_test(a_root_whose_name_seems_to_have_a_side_still_mirrors),
        cmocka_unit_test(random_skeletons_never_crash),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
