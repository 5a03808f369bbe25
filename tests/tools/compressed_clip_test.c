/* Sampling, selecting, saving and baking compressed clips, and what damaged bytes do. */
#include "clip/spline/spline.h"
#include "motion.h"

enum { NODES = 21, MORPHS = 11 };

/* Has channels, constants and absent tracks of every kind. Small motion takes chords, and large takes arcs. */
static motion mixed_motion(sn_simd simd, float reach) {
    motion m = {.seed = 1, .key_count = 37, .rate = 30};
    m.skeleton = random_skeleton(&m.seed, NODES, MORPHS, simd);
    for (int32_t i = 0; i < 3 * NODES + MORPHS; i++) {
        uint32_t choice = random_below(&m.seed, 4);
        m.key_count = choice == 1 ? 1 : 37;
        sn_channel channel = i < 3 * NODES ? (sn_channel)(i % 3) : SN_CHANNEL_MORPH;
        if (choice)
            motion_wander(&m, i < 3 * NODES ? i / 3 : i - 3 * NODES, channel,
                          channel == SN_CHANNEL_ROTATION ? reach : 0.02F);
    }
    return m;
}

static void finish(motion *m, sn_clip *clip) {
    sn_clip_destroy(clip);
    sn_arena_free(&m->arena);
    sn_skeleton_destroy((sn_skeleton *)m->skeleton);
}

/* Solves for the natural cubic spline through some frames, by Gaussian elimination, and evaluates it. */
static double natural_spline(const int *knots, int count, const double *values, int at) {
    double rows[8][9] = {{0}};
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) rows[i][j] = pow(fabs((double)knots[i] - knots[j]), 3);
        rows[i][count] = rows[count][i] = 1;
        rows[i][count + 1] = rows[count + 1][i] = knots[i];
        rows[i][8] = values[knots[i]];
    }
    for (int i = 0; i < count + 2; i++) {
        int pivot = i;
        for (int j = i; j < count + 2; j++) pivot = fabs(rows[j][i]) > fabs(rows[pivot][i]) ? j : pivot;
        double row[9];
        memcpy(row, rows[pivot], sizeof row);
        memmove(rows[pivot], rows[i], sizeof row);
        for (int k = 0; k < 9; k++) rows[i][k] = row[k] / row[i];
        for (int j = 0; j < count + 2; j++) {
            double factor = j == i ? 0 : rows[j][i];
            for (int k = 0; k < 9; k++) rows[j][k] -= factor * rows[i][k];
        }
    }
    double value = rows[count][8] + rows[count + 1][8] * at;
    for (int i = 0; i < count; i++) value += rows[i][8] * pow(fabs((double)at - knots[i]), 3);
    return value;
}

static void bisect(int from, int to, int *knots, int count, int raised, double *values) {
    if (to - from < 2) return;
    int middle = (from + to) / 2;
    values[middle] = natural_spline(knots, count, values, middle) + (middle == raised);
    knots[count] = middle;
    bisect(from, middle, knots, count + 1, raised, values);
    bisect(middle, to, knots, count + 1, raised, values);
}

static void the_taps_are_the_spline_basis(void **state) {
    (void)state;
    for (int n = 1; n <= SN_SPLINE_BLOCK; n++) {
        for (int raised = 1; raised < n; raised++) {
            double values[SN_SPLINE_BLOCK + 2] = {0};
            bisect(0, n, (int[8]){0, n}, 2, raised, values);
            for (int frame = 0; frame <= n; frame++) {
                const sn_spline_tap *tap = sn_spline_tap_at((uint32_t)n, (uint32_t)frame);
                double weight = 0;
                double slope = 0;
                for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) {
                    weight += tap->rows[level] == raised - 1 ? tap->weights[level] : 0;
                    slope += tap->rows[level] == raised - 1 ? tap->slopes[level] : 0;
                }
                assert_near(weight, values[frame], 0.501 / 1024);
                assert_near(weight + slope, values[frame + 1], 0.501 / 1024);
            }
        }
    }
}

static void writes_only_its_tracks_alike_on_every_path(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 6; trial++) {
        motion m = mixed_motion(every_simd[trial % 3], trial < 3 ? 0.01F : 1.5F);
        sn_clip *clips[2] = {sn_clip_create(m.skeleton, &m.clip, NULL),
                             sn_clip_compress(m.skeleton, &m.clip, NULL, NULL)};
        uint8_t channels[2][NODES];
        bool morphs[2][MORPHS];
        sn_pose *before = random_pose(&m.seed, m.skeleton);
        sn_pose *poses[2] = {sn_pose_create(m.skeleton, NULL), sn_pose_create(m.skeleton, NULL)};
        for (size_t side = 0; side < 2; side++) {
            sn_clip_coverage(clips[side], channels[side], morphs[side]);
            sn_pose_copy(before, poses[side]);
            sn_clip_sample(clips[side], 0.71, poses[side]);
        }
        assert_memory_equal(channels[0], channels[1], NODES);
        assert_memory_equal(morphs[0], morphs[1], sizeof morphs[0]);
        for (int32_t node = 0; node < NODES; node++) {
            sn_transform a = sn_pose_transform(poses[0], node);
            sn_transform b = sn_pose_transform(poses[1], node);
            assert_vec3_near(a.position, b.position, channels[0][node] & SN_POSITIONS ? 1e-3 : 0);
            assert_same_rotation(a.rotation, b.rotation, channels[0][node] & SN_ROTATIONS ? 2e-2 : 1e-6);
            assert_vec3_near(a.scale, b.scale, channels[0][node] & SN_SCALES ? 2e-2 : 0);
        }
        for (int32_t morph = 0; morph < MORPHS; morph++)
            assert_near(sn_pose_morph(poses[0], morph), sn_pose_morph(poses[1], morph), morphs[0][morph] ? 1e-3 : 0);
        sn_pose_destroy(before);
        sn_pose_destroy(poses[0]);
        sn_pose_destroy(poses[1]);
        sn_clip_destroy(clips[0]);
        finish(&m, clips[1]);
    }
}

static void single_nodes_add_up_to_the_pose(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 6; trial++) {
        motion m = mixed_motion(every_simd[trial % 3], trial < 3 ? 0.01F : 1.5F);
        sn_clip *clip = sn_clip_compress(m.skeleton, &m.clip, NULL, NULL);
        sn_pose *whole = sn_pose_create(m.skeleton, NULL);
        sn_pose *pieces = sn_pose_create(m.skeleton, NULL);
        for (int frame = -1; frame < 80; frame++) {
            sn_clip_sample(clip, frame / 61.0, whole);
            sn_clip_sample_node(clip, frame / 61.0, NODES, SN_ALL_CHANNELS, pieces);
            for (int32_t node = 0; node < NODES; node++) {
                sn_transform before = sn_pose_transform(pieces, node);
                sn_clip_sample_node(clip, frame / 61.0, node, SN_ROTATIONS, pieces);
                assert_vec3_near(sn_pose_position(pieces, node), before.position, 0);
                sn_clip_sample_node(clip, frame / 61.0, node, SN_ALL_CHANNELS - SN_ROTATIONS, pieces);
            }
            assert_same_pose(whole, pieces);
        }
        sn_pose_destroy(whole);
        sn_pose_destroy(pieces);
        finish(&m, clip);
    }
}

static void a_whole_sample_puts_what_the_clip_lacks_at_rest(void **state) {
    (void)state;
    for (uint32_t trial = 0; trial < 24; trial++) {
        motion m = {.seed = trial, .key_count = 37, .rate = 30, .clip.additive = trial % 4 == 3};
        m.skeleton = random_skeleton(&m.seed, NODES, trial % 8 == 0 ? MORPHS : 0, every_simd[trial % 3]);
        for (int32_t i = trial % 5 == 0 ? 3 * 8 : 0; i < 3 * NODES; i++) {
            uint32_t choice = random_below(&m.seed, 3);
            m.key_count = choice == 1 ? 1 : 37;
            if (choice) motion_wander(&m, i / 3, (sn_channel)(i % 3), i % 3 == SN_CHANNEL_ROTATION ? 2.5F : 0.02F);
        }
        sn_clip *clip = sn_clip_compress(m.skeleton, &m.clip, NULL, NULL);
        sn_pose *whole = random_pose(&m.seed, m.skeleton);
        sn_pose *wanted = sn_pose_create(m.skeleton, NULL);
        if (m.clip.additive) sn_pose_clear(wanted);
        sn_clip_sample(clip, 0.71, wanted);
        sn_clip_sample_whole(clip, 0.71, whole);
        assert_near(pose_error(wanted, whole, 1, SN_NONE), 0, 1e-5);
        assert_near(sn_pose_morph(whole, 0), sn_pose_morph(wanted, 0), 0);
        sn_pose_destroy(whole);
        sn_pose_destroy(wanted);
        finish(&m, clip);
    }
}

static void binds_to_nodes_in_another_order(void **state) {
    (void)state;
    motion m = mixed_motion(SN_SIMD_BEST, 1);
    sn_clip *clip = sn_clip_compress(m.skeleton, &m.clip, NULL, NULL);
    sn_pose *own = sn_pose_create(m.skeleton, NULL);
    sn_clip_sample(clip, 0.4, own);
    /* Shifted, reversed and shuffled. */
    static const int32_t strides[] = {1, NODES - 1, 5};
    for (size_t trial = 0; trial < SN_COUNT_OF(strides); trial++) {
        sn_node nodes[NODES];
        sn_morph morphs[MORPHS];
        for (int32_t i = 0; i < NODES; i++) {
            nodes[(i * strides[trial] + 3) % NODES] = sn_skeleton_nodes(m.skeleton)[i];
            nodes[(i * strides[trial] + 3) % NODES].parent = SN_NONE;
        }
        for (size_t i = 0; i < MORPHS; i++) {
            morphs[i] = sn_skeleton_morphs(m.skeleton)[MORPHS - 1 - i];
            morphs[i].node = (morphs[i].node * strides[trial] + 3) % NODES;
        }
        sn_skeleton *other = sn_skeleton_create(
            &(sn_skeleton_desc){.nodes = nodes, .node_count = NODES, .morphs = morphs, .morph_count = MORPHS}, NULL);
        sn_clip *bound = sn_clip_bind(clip, other, NULL, NULL);
        sn_pose *pose = sn_pose_create(other, NULL);
        sn_clip_sample(bound, 0.4, pose);
        for (int32_t i = 0; i < NODES; i++) {
            sn_transform wanted = sn_pose_transform(own, i);
            sn_transform got = sn_pose_transform(pose, (i * strides[trial] + 3) % NODES);
            assert_vec3_near(got.position, wanted.position, 0);
            assert_same_rotation(got.rotation, wanted.rotation, 1e-6);
            assert_vec3_near(got.scale, wanted.scale, 0);
        }
        for (int32_t i = 0; i < MORPHS; i++) assert_near(sn_pose_morph(pose, i), sn_pose_morph(own, MORPHS - 1 - i), 0);
        sn_pose_destroy(pose);
        sn_clip_destroy(bound);
        sn_skeleton_destroy(other);
    }
    sn_pose_destroy(own);
    finish(&m, clip);
}

static void bakes_back_at_its_own_frames(void **state) {
    (void)state;
    static const float times[] = {0.3F, 0.35F, 0.9F, 0.91F, 1.2F, 2, 2.05F, 2.3F, 2.31F, 2.8F};
    motion m = {chain_skeleton(12, 0.2F), 2, SN_COUNT_OF(times), .times = times, .clip.duration = 3};
    motion_dance(&m, 0.4F);
    sn_clip *clip = sn_clip_compress(m.skeleton, &m.clip, NULL, NULL);
    assert_true(sn_clip_accuracy(clip).error > 0);
    sn_scene *scene = sn_scene_create(NULL, NULL);
    sn_clip *baked = sn_clip_create(m.skeleton, sn_scene_bake_clip(scene, clip, 0, NULL), NULL);
    sn_pose *poses[2] = {sn_pose_create(m.skeleton, NULL), sn_pose_create(m.skeleton, NULL)};
    for (int step = 0; step <= 300; step++) {
        show(clip, step / 100.0, poses[0]);
        show(baked, step / 100.0, poses[1]);
        assert_near(pose_error(poses[0], poses[1], SN_DEFAULT_SHELL, SN_NONE), 0, PRECISION);
    }
    sn_pose_destroy(poses[0]);
    sn_pose_destroy(poses[1]);
    sn_clip_destroy(baked);
    sn_scene_destroy(scene);
    finish(&m, clip);
}

static void saves_and_loads(void **state) {
    (void)state;
    motion m = mixed_motion(SN_SIMD_BEST, 1);
    m.clip.name = "wave";
    sn_clip *clip = sn_clip_compress(m.skeleton, &m.clip, NULL, NULL);
    size_t size = sn_clip_save(clip, NULL, 0);
    uint8_t *bytes = sn_alloc(NULL, size, 1, NULL);
    assert_int_equal(sn_clip_save(clip, bytes, size), size);
    sn_clip *loaded = sn_clip_load(m.skeleton, bytes, size, NULL);
    assert_string_equal(sn_clip_name(loaded), "wave");
    sn_pose *poses[2] = {sn_pose_create(m.skeleton, NULL), sn_pose_create(m.skeleton, NULL)};
    show(clip, 0.77, poses[0]);
    show(loaded, 0.77, poses[1]);
    assert_same_pose(poses[0], poses[1]);

    sn_error error;
    sn_skeleton *other = random_skeleton(&m.seed, NODES, MORPHS, SN_SIMD_BEST);
    assert_null(sn_clip_load(other, bytes, size, &error));
    assert_contains(error.message, "another skeleton");
    for (size_t cut = 0; cut < size; cut += 7) assert_null(sn_clip_load(m.skeleton, bytes, cut, NULL));
    sn_skeleton_destroy(other);
    sn_pose_destroy(poses[0]);
    sn_pose_destroy(poses[1]);
    sn_clip_destroy(loaded);
    sn_free(bytes);
    finish(&m, clip);
}

static bool is_sound(const uint8_t *bytes, size_t size, const sn_skeleton *skeleton) {
    if (!sn_spline_head_fits(bytes, size)) return false;
    sn_spline_head head = sn_spline_read_head(bytes);
    return sn_spline_size(bytes) == size && sn_spline_check_head(&head, skeleton, NULL) &&
           sn_spline_check_pages(&head, bytes + head.size, skeleton, NULL);
}

/* Past any checksum: whatever the checks let through has to give finite poses, from within its bytes. */
static void damage_is_refused_or_harmless(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 2; trial++) {
        motion m = mixed_motion(trial ? SN_SIMD_BEST : SN_SIMD_128, trial ? 1.5F : 0.01F);
        sn_clip *clip = sn_clip_compress(m.skeleton, &m.clip, NULL, NULL);
        size_t size = sn_spline_size(clip->data);
        uint8_t *bytes = test_calloc(size + SN_SPLINE_PADDING, 1);
        sn_clip damaged = *clip;
        damaged.data = bytes;
        sn_pose *pose = sn_pose_create(m.skeleton, NULL);
        size_t refused = 0;
        for (size_t round = 0; round < 8000; round++) {
            memcpy(bytes, clip->data, size);
            for (size_t hit = 0; hit <= round % 3; hit++)
                bytes[random_below(&m.seed, round % 2 ? 600 : (uint32_t)size)] = (uint8_t)random_below(&m.seed, 256);
            bool sound = is_sound(bytes, size, m.skeleton);
            refused += !sound;
            for (int step = 0; sound && step < 6; step++) {
                sn_clip_sample(&damaged, random_between(&m.seed, 0, 1.3F), pose);
                sn_clip_sample_node(&damaged, step * 0.25, (int32_t)random_below(&m.seed, NODES), SN_ALL_CHANNELS,
                                    pose);
                assert_true(sn_all_finite((const float *)sn_pose_groups(pose),
                                          pose->group_count * sizeof(sn_pose_group) / sizeof(float) + MORPHS));
            }
        }
        assert_true(refused > 200 && refused < 7800);
        test_free(bytes);
        sn_pose_destroy(pose);
        finish(&m, clip);
    }
}

static bool compress_with(const sn_allocator *allocator, void *user, sn_error *error) {
    const motion *m = user;
    sn_skeleton_desc desc = {.nodes = sn_skeleton_nodes(m->skeleton),
                             .node_count = sn_skeleton_node_count(m->skeleton),
                             .allocator = *allocator};
    sn_skeleton *skeleton = sn_skeleton_create(&desc, error);
    sn_clip *clip = skeleton ? sn_clip_compress(skeleton, &m->clip, NULL, error) : NULL;
    uint8_t bytes[8192];
    sn_clip *loaded = clip ? sn_clip_load(skeleton, bytes, sn_clip_save(clip, bytes, sizeof bytes), error) : NULL;
    sn_clip *bound = loaded ? sn_clip_bind(loaded, skeleton, NULL, error) : NULL;
    sn_clip_destroy(bound);
    sn_clip_destroy(loaded);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
    return bound != NULL;
}

static void survives_every_failed_allocation(void **state) {
    (void)state;
    motion m = {chain_skeleton(4, 0.3F), 3, 30, .rate = 30, .interpolation = SN_SMOOTH};
    motion_dance(&m, 0.5F);
    fail_every_allocation(compress_with, &m);
    finish(&m, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_taps_are_the_spline_basis),
        cmocka_unit_test(writes_only_its_tracks_alike_on_every_path),
        cmocka_unit_test(single_nodes_add_up_to_the_pose),
        cmocka_unit_test(a_whole_sample_puts_what_the_clip_lacks_at_rest),
        cmocka_unit_test(binds_to_nodes_in_another_order),
        cmocka_unit_test(bakes_back_at_its_own_frames),
        cmocka_unit_test(saves_and_loads),
        cmocka_unit_test(damage_is_refused_or_harmless),
        cmocka_unit_test(survives_every_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
