#include "sinew/crowd.h"
#include "support/support.h"

enum { NODES = 29, JOINTS = 20, MEMBERS = 301, FLOATS = JOINTS * 16 };

typedef struct fixture {
    sn_skeleton *skeleton;
    uint16_t joints[JOINTS];
    sn_mat4 inverse_binds[JOINTS];
    sn_skin skin;
    sn_clip *clip;
} fixture;

static void set_up(fixture *f, uint64_t *seed, sn_simd simd) {
    f->skeleton = random_skeleton(seed, NODES, 0, simd);
    for (size_t i = 0; i < JOINTS; i++) {
        f->joints[i] = (uint16_t)random_below(seed, NODES);
        f->inverse_binds[i] = mat4_from_transform((sn_transform){{0, 1, 2}, random_rotation(seed), {1, 2, 1}});
    }
    f->skin = (sn_skin){.joint_count = JOINTS, .joints = f->joints, .inverse_binds = f->inverse_binds};
    sn_track tracks[NODES];
    float angles[NODES][6];
    for (int32_t i = 0; i < NODES; i++) {
        for (size_t k = 0; k < 6; k++) angles[i][k] = random_between(seed, -2, 2);
        tracks[i] =
            (sn_track){.target = i, .channel = SN_CHANNEL_EULER, .key_count = 2, .rate = 1, .values = angles[i]};
    }
    f->clip = sn_clip_create(f->skeleton, &(sn_clip_desc){.tracks = tracks, .track_count = NODES}, NULL);
}

static void tear_down(fixture *f) {
    sn_clip_destroy(f->clip);
    sn_skeleton_destroy(f->skeleton);
}

static void assert_palette(const fixture *f, sn_batch_item item, bool rows_3x4) {
    sn_dmat4 object = item.object_to_world ? mat4_widen(item.object_to_world) : dmat4_identity();
    for (size_t i = 0; i < JOINTS; i++) {
        sn_dmat4 wanted = reference_matrix(item.pose, f->joints[i]);
        sn_dmat4 inverse_bind = mat4_widen(f->inverse_binds + i);
        wanted = dmat4_mul(&wanted, &inverse_bind);
        wanted = dmat4_mul(&object, &wanted);
        for (size_t k = 0; rows_3x4 && k < 12; k++)
            assert_near(item.palette[12 * i + k], wanted.m[k % 4 * 4 + k / 4], 1e-5);
        for (size_t k = 0; !rows_3x4 && k < 16; k++) assert_near(item.palette[16 * i + k], wanted.m[k], 1e-5);
    }
}

static void batches_match_the_reference(void **state) {
    (void)state;
    enum { COUNT = 11 };
    for (uint64_t round = 0; round < 6; round++) {
        uint64_t seed = round;
        fixture f;
        set_up(&f, &seed, every_simd[round / 2]);
        sn_batch *batch = sn_batch_create(&(sn_batch_desc){f.skeleton, &f.skin, round % 2, NULL}, NULL);
        sn_batch_item items[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            items[i] = (sn_batch_item){random_pose(&seed, f.skeleton), i % 3 ? f.inverse_binds + i : NULL,
                                       sn_alloc(NULL, sn_batch_palette_floats(batch), sizeof(float), NULL)};
        sn_batch_run(batch, items, COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            assert_palette(&f, items[i], round % 2);
            sn_pose_destroy((sn_pose *)items[i].pose);
            sn_free(items[i].palette);
        }
        sn_batch_destroy(batch);
        tear_down(&f);
    }
}

static void dropped_joints_ride_on_their_parents_at_rest(void **state) {
    (void)state;
    uint64_t seed = 9;
    fixture f;
    set_up(&f, &seed, SN_SIMD_BEST);
    const sn_node *nodes = sn_skeleton_nodes(f.skeleton);
    sn_mask *detail = sn_mask_create(f.skeleton, NULL);
    sn_mask_set_node(detail, f.joints[0], 1);
    sn_batch *batch = sn_batch_create(&(sn_batch_desc){f.skeleton, &f.skin, false, detail}, NULL);
    sn_pose *pose = random_pose(&seed, f.skeleton);
    float palette[FLOATS];
    sn_batch_item item = {pose, NULL, palette};
    sn_batch_run(batch, &item, 1);

    for (int32_t node = f.joints[0]; node != SN_NONE; node = nodes[node].parent) sn_mask_set_node(detail, node, 1);
    for (int32_t node = 0; node < NODES; node++)
        if (sn_mask_node(detail, node) == 0 && nodes[node].parent != SN_NONE)
            sn_pose_set_transform(pose, node, nodes[node].rest);
    assert_palette(&f, item, false);
    sn_pose_destroy(pose);
    sn_batch_destroy(batch);
    sn_mask_destroy(detail);
    tear_down(&f);
}

static void run_backward(void *user, uint32_t count, void (*job)(void *context, uint32_t index), void *context) {
    (void)user;
    while (count--) job(context, count);
}

/* Members of level 1 update every third time. */
static float *palettes_after(const fixture *f, uint32_t workers, int updates) {
    sn_crowd_desc desc = {.skeleton = f->skeleton,
                          .skin = &f->skin,
                          .member_count = MEMBERS,
                          .levels = (sn_crowd_level[]){{NULL, 0}, {NULL, 3}},
                          .level_count = 2,
                          .worker_count = workers,
                          .parallel_for = run_backward};
    sn_crowd *crowd = sn_crowd_create(&desc, NULL);
    for (uint32_t i = 0; i < MEMBERS; i++) {
        sn_player_play(sn_crowd_player(crowd, i), f->clip, 0);
        sn_player_seek(sn_crowd_player(crowd, i), i * 0.001);
        sn_crowd_set_transform(crowd, i, f->inverse_binds + i % JOINTS);
        sn_crowd_set_level(crowd, i, i % 2);
    }
    assert_null(sn_crowd_player(crowd, MEMBERS));
    float *palettes = sn_alloc(NULL, MEMBERS, sn_crowd_palette_floats(crowd) * sizeof(float), NULL);
    while (updates--) sn_crowd_update(crowd, 0.1, palettes);
    sn_crowd_destroy(crowd);
    return palettes;
}

static void a_crowd_is_the_same_on_any_number_of_workers(void **state) {
    (void)state;
    uint64_t seed = 10;
    fixture f;
    set_up(&f, &seed, SN_SIMD_BEST);
    float *alone = palettes_after(&f, 1, 3);
    sn_pose *pose = sn_pose_create(f.skeleton, NULL);
    for (size_t i = 0; i < MEMBERS; i++) {
        size_t last_update = i % 2 ? 1 + (3 - i % 3) % 3 : 3;
        sn_clip_sample(f.clip, (double)i * 0.001 + 0.1 * (double)last_update, pose);
        assert_palette(&f, (sn_batch_item){pose, f.inverse_binds + i % JOINTS, alone + i * FLOATS}, false);
    }
    for (uint32_t workers = 2; workers < 50; workers *= 4) {
        float *shared = palettes_after(&f, workers, 3);
        assert_memory_equal(shared, alone, sizeof(float) * MEMBERS * FLOATS);
        sn_free(shared);
    }
    sn_free(alone);
    sn_pose_destroy(pose);
    tear_down(&f);
}

static void add_up_seconds(void *user, uint32_t worker, uint32_t member, double seconds, sn_pose *pose) {
    (void)worker;
    ((double *)user)[member] += seconds;
    sn_pose_reset(pose);
}

static bool pose_through_the_host(const sn_allocator *allocator, void *user, sn_error *error) {
    (void)user;
    sn_node node = {"root", SN_NONE, transform_identity(), SN_NONE};
    sn_skeleton *skeleton =
        sn_skeleton_create(&(sn_skeleton_desc){.nodes = &node, .node_count = 1, .allocator = *allocator}, error);
    sn_skin skin = {.joint_count = 1, .joints = (uint16_t[]){0}, .inverse_binds = &sn_identity_matrix};
    double seconds[2] = {0};
    sn_crowd_desc desc = {.skeleton = skeleton,
                          .skin = &skin,
                          .member_count = 2,
                          .levels = &(sn_crowd_level){NULL, 2},
                          .level_count = 1,
                          .pose = add_up_seconds,
                          .user = seconds};
    sn_crowd *crowd = skeleton ? sn_crowd_create(&desc, error) : NULL;
    bool created = crowd != NULL;
    if (created) {
        float palettes[2 * 16];
        for (int i = 0; i < 4; i++) sn_crowd_update(crowd, 1, palettes);
        assert_near(seconds[0], 3, 0);
        assert_near(seconds[1], 4, 0);
    }
    sn_crowd_destroy(crowd);
    sn_skeleton_destroy(skeleton);
    return created;
}

static void the_host_hears_of_skipped_time_and_any_allocation_may_fail(void **state) {
    (void)state;
    fail_every_allocation(pose_through_the_host, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_match_the_reference),
        cmocka_unit_test(dropped_joints_ride_on_their_parents_at_rest),
        cmocka_unit_test(a_crowd_is_the_same_on_any_number_of_workers),
        cmocka_unit_test(the_host_hears_of_skipped_time_and_any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
