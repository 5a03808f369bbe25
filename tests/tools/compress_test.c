/* The bounds of compression, on made-up skeletons and motions. */
#include "clip/bind.h"
#include "motion.h"

static uint32_t exact_track_count(const sn_clip *clip) {
    uint32_t count;
    sn_clip_tracks(clip, &count);
    return count;
}

/* Gives the size of a motion that has to be compressed whole, and frees its skeleton too. */
static size_t check_whole(motion *m) {
    sn_clip *clip = compress_and_check(m);
    assert_int_equal(exact_track_count(clip), 0);
    size_t size = sn_clip_size(clip);
    sn_clip_destroy(clip);
    sn_skeleton_destroy((sn_skeleton *)m->skeleton);
    return size;
}

static void holds_the_bounds_on_random_motion(void **state) {
    (void)state;
    static const double rates[] = {24, 25, 30, 60, 120, 29.97};
    static const sn_interpolation curves[] = {SN_LINEAR, SN_LINEAR, SN_LINEAR, SN_SMOOTH, SN_CUBIC, SN_STEP};
    for (uint64_t trial = 1; trial <= 90; trial++) {
        motion m = {.seed = trial, .rate = rates[trial % SN_COUNT_OF(rates)], .clip.additive = trial % 5 == 0};
        uint32_t nodes = 1 + random_below(&m.seed, 24);
        m.skeleton = random_skeleton(&m.seed, nodes, random_below(&m.seed, 12), every_simd[trial % 3]);
        m.key_count = 1 + random_below(&m.seed, trial % 7 ? 50 : 4);
        float times[50];
        for (size_t key = 0; key < SN_COUNT_OF(times); key++)
            times[key] = (key ? times[key - 1] : 0) + random_between(&m.seed, 0.005F, 0.08F);
        m.times = trial % 4 ? NULL : times;
        float reach = powf(10, random_between(&m.seed, -3, 0.3F));
        for (int32_t node = 0; node < (int32_t)nodes; node++) {
            m.interpolation = trial % 3 == 1 ? curves[random_below(&m.seed, SN_COUNT_OF(curves))] : SN_LINEAR;
            if (!node || random_below(&m.seed, 5))
                motion_wander(&m, node, trial % 11 ? SN_CHANNEL_ROTATION : SN_CHANNEL_EULER, reach);
            if (!random_below(&m.seed, 4)) motion_wander(&m, node, SN_CHANNEL_POSITION, reach * 0.2F);
            if (!random_below(&m.seed, 8)) motion_wander(&m, node, SN_CHANNEL_SCALE, reach * 0.1F);
        }
        for (int32_t morph = 0; morph < (int32_t)sn_skeleton_morph_count(m.skeleton); morph += 2)
            motion_wander(&m, morph, SN_CHANNEL_MORPH, 1);
        sn_clip_destroy(compress_and_check(&m));
        sn_skeleton_destroy((sn_skeleton *)m.skeleton);
    }
}

static void finds_each_rate_in_rounded_times(void **state) {
    (void)state;
    static const double rates[] = {24, 25, 30, 60, 120, 30000 / 1001.0};
    for (size_t i = 0; i < SN_COUNT_OF(rates); i++) {
        float times[100];
        for (size_t key = 0; key < SN_COUNT_OF(times); key++) times[key] = (float)((double)key / rates[i]);
        motion by_rate = {chain_skeleton(2, 0.5F), 1, SN_COUNT_OF(times), .rate = rates[i]};
        motion by_times = {chain_skeleton(2, 0.5F), 1, SN_COUNT_OF(times), .times = times};
        motion_dance(&by_rate, 0.5F);
        motion_dance(&by_times, 0.5F);
        /* A table of times would take four bytes a frame. */
        assert_true(check_whole(&by_times) < check_whole(&by_rate) + SN_COUNT_OF(times));
    }
}

/* A rate that is nearly whole must not be rounded on later pages, where their frames would then miss the keys. */
static void keeps_a_nearly_whole_rate(void **state) {
    (void)state;
    motion m = {chain_skeleton(2, 0.5F), 1, 30000, .rate = 120.0005};
    motion_wander(&m, 0, SN_CHANNEL_ROTATION, 0.5F);
    sn_clip *clip = sn_clip_compress(m.skeleton, &m.clip, NULL, NULL);
    for (uint32_t key = 25000; key < 29999; key++)
        assert_near(sn_clip_next_frame(clip, (key + 0.5) / m.rate), (key + 1) / m.rate, 1e-6);
    sn_clip_destroy(clip);
    sn_arena_free(&m.arena);
    sn_skeleton_destroy((sn_skeleton *)m.skeleton);
}

static void follows_a_long_tumble(void **state) {
    (void)state;
    motion m = {chain_skeleton(2, 1), 1, 3000, .rate = 30};
    float *values = motion_track(&m, 0, SN_CHANNEL_ROTATION);
    for (size_t key = 0; key < m.key_count; key++)
        quat_store(quat_from_euler(vec3_scale(VEC3(0.071F, 0.113F, 0.047F), (float)key), SN_EULER_XYZ),
                   values + 4 * key);
    assert_true(check_whole(&m) < 3000 * 16 / 3);
}

static void follows_turns_of_any_size_between_keys(void **state) {
    (void)state;
    motion m = {chain_skeleton(2, 1), 2, 200, .rate = 30};
    float *values = motion_track(&m, 0, SN_CHANNEL_ROTATION);
    for (size_t key = 0; key < m.key_count; key++) quat_store(random_rotation(&m.seed), values + 4 * key);
    for (int32_t node = 0; node < 2; node++) motion_wander(&m, node, SN_CHANNEL_POSITION, 0.1F);
    check_whole(&m);
}

static void holds_a_long_chain(void **state) {
    (void)state;
    motion m = {chain_skeleton(64, 0.1F), 3, 60, .rate = 30};
    motion_dance(&m, 0.1F);
    assert_true(check_whole(&m) < 64 * 60 * 16 / 4);
}

static void holds_a_rope_of_hundreds_of_nodes(void **state) {
    (void)state;
    motion m = {chain_skeleton(400, 0.016F), 3, 33, .rate = 30};
    motion_dance(&m, 0.008F);
    assert_true(check_whole(&m) < 400 * 33 * 16 / 4);
}

static void compresses_a_rope_of_a_thousand_nodes(void **state) {
    (void)state;
    motion m = {chain_skeleton(1000, 0.002F), 3, 33, .rate = 30};
    motion_dance(&m, 0.1F);
    check_whole(&m);
}

static void holds_under_uneven_mirrored_and_tiny_scale(void **state) {
    (void)state;
    static const sn_vec3 scales[] = {{1, 1, 1}, {3, 1, 0.4F}, {-1, 1, 1}, {0.01F, 0.01F, 0.01F}, {100, 100, 100}};
    size_t sizes[SN_COUNT_OF(scales)];
    for (size_t i = 0; i < SN_COUNT_OF(scales); i++) {
        sn_node nodes[6];
        for (int32_t node = 0; node < 6; node++)
            nodes[node] = (sn_node){
                "",
                node - 1,
                {{node ? 0.2F / fabsf(scales[i].y) : 0, 0, 0}, {0, 0, 0, 1}, node ? VEC3(1, 1, 1) : scales[i]},
                SN_NONE};
        motion m = {sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = 6}, NULL), 4, 100, .rate = 30};
        motion_dance(&m, 0.6F);
        sizes[i] = check_whole(&m);
        /* The uneven scale makes the chain three times as long. */
        assert_true((double)sizes[i] < (double)sizes[0] * (i == 1 ? 1.5 : 1.05));
    }
}

static void scales_down_to_nothing(void **state) {
    (void)state;
    motion m = {chain_skeleton(4, 0.3F), 5, 60, .rate = 30};
    motion_dance(&m, 0.5F);
    float *values = motion_track(&m, 1, SN_CHANNEL_SCALE);
    for (size_t i = 0; i < 3 * (size_t)m.key_count; i++) values[i] = fmaxf(0, 1 - (float)(i - i % 3) / 90);
    check_whole(&m);
}

static void holds_many_nodes_and_morphs(void **state) {
    (void)state;
    motion m = {.seed = 6, .key_count = 20, .rate = 30};
    m.skeleton = random_skeleton(&m.seed, 700, 300, SN_SIMD_BEST);
    motion_dance(&m, 0.2F);
    for (int32_t morph = 0; morph < 300; morph++) motion_wander(&m, morph, SN_CHANNEL_MORPH, 1);
    check_whole(&m);
}

static void keeps_steps_and_sparse_tracks_exact(void **state) {
    (void)state;
    motion m = {chain_skeleton(3, 0.3F), 7, 400, .rate = 30};
    motion_dance(&m, 0.5F);
    m.interpolation = SN_STEP;
    motion_wander(&m, 1, SN_CHANNEL_POSITION, 0.1F);
    m.interpolation = SN_LINEAR;
    m.key_count = 2;
    m.rate = 30.0 / 399;
    motion_wander(&m, 2, SN_CHANNEL_POSITION, 0.1F);
    sn_clip *clip = compress_and_check(&m);
    assert_int_equal(exact_track_count(clip), 2);
    sn_clip_destroy(clip);
    sn_skeleton_destroy((sn_skeleton *)m.skeleton);
}

static void loops_without_a_seam(void **state) {
    (void)state;
    motion m = {chain_skeleton(8, 0.2F), 8, 41, .rate = 30};
    motion_dance(&m, 0.5F);
    for (const sn_track *track = m.clip.tracks; track < m.clip.tracks + m.clip.track_count; track++)
        memcpy((float *)track->values + 40 * (size_t)sn_track_key_width(track), track->values,
               sn_track_key_width(track) * sizeof(float));
    sn_clip *clip = compress_and_check(&m);
    sn_pose *ends[2] = {sn_pose_create(m.skeleton, NULL), sn_pose_create(m.skeleton, NULL)};
    show(clip, 0, ends[0]);
    show(clip, sn_clip_duration(clip), ends[1]);
    assert_near(pose_error(ends[0], ends[1], SN_DEFAULT_SHELL, SN_NONE), 0, 1e-6);
    sn_pose_destroy(ends[0]);
    sn_pose_destroy(ends[1]);
    sn_clip_destroy(clip);
    sn_skeleton_destroy((sn_skeleton *)m.skeleton);
}

static void holds_five_precisions_when_played_in_part(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 4; trial++) {
        motion m = {.seed = trial + 9, .key_count = 24, .rate = 30};
        int32_t nodes = trial ? 25 : 64;
        m.skeleton = trial ? random_skeleton(&m.seed, 25, 0, SN_SIMD_BEST) : chain_skeleton(64, 0.1F);
        for (int32_t node = 0; node < nodes; node++) {
            motion_wander(&m, node, SN_CHANNEL_ROTATION, 0.3F);
            if (trial % 2 == 0) motion_wander(&m, node, SN_CHANNEL_POSITION, 0.02F);
        }
        sn_clip *source = sn_clip_create(m.skeleton, &m.clip, NULL);
        sn_clip *clip = compress_and_check(&m);
        sn_pose *exact = sn_pose_create(m.skeleton, NULL);
        sn_pose *mixed = sn_pose_create(m.skeleton, NULL);
        sn_mask *mask = sn_mask_create(m.skeleton, NULL);
        /* Each subtree, all but each, and then the rotations. */
        for (int32_t part = 0; part <= 2 * nodes; part++) {
            for (int32_t node = 0; node < nodes; node++) sn_mask_set_node(mask, node, (float)(part >= nodes));
            sn_mask_set_subtree(mask, part < 2 * nodes ? part % nodes : SN_NONE, (float)(part < nodes));
            sn_clip *bound =
                sn_clip_bind(clip, m.skeleton,
                             &(sn_bind_desc){.channels = part == 2 * nodes ? SN_ROTATIONS : 0, .mask = mask}, NULL);
            for (int frame = 0; bound && frame < 48; frame++) {
                show(source, frame / 60.0, exact);
                sn_pose_copy(exact, mixed);
                sn_clip_sample(bound, frame / 60.0, mixed);
                assert_near(pose_error(exact, mixed, SN_DEFAULT_SHELL, SN_NONE), 0, 5 * PRECISION);
            }
            sn_clip_destroy(bound);
        }
        sn_mask_destroy(mask);
        sn_pose_destroy(exact);
        sn_pose_destroy(mixed);
        sn_clip_destroy(source);
        sn_clip_destroy(clip);
        sn_skeleton_destroy((sn_skeleton *)m.skeleton);
    }
}

static void gives_nodes_their_own_precision(void **state) {
    (void)state;
    motion m = {chain_skeleton(5, 0.3F), 13, 60, .rate = 30};
    motion_dance(&m, 0.5F);
    sn_node_precision tip = {"tip", 1e-5, 0.2};
    sn_compress_desc desc = {.precision = 1e-2, .nodes = &tip, .node_count = 1};
    sn_clip *clips[2] = {sn_clip_create(m.skeleton, &m.clip, NULL), sn_clip_compress(m.skeleton, &m.clip, &desc, NULL)};
    sn_pose *poses[2] = {sn_pose_create(m.skeleton, NULL), sn_pose_create(m.skeleton, NULL)};
    for (uint32_t key = 0; key < m.key_count; key++) {
        for (size_t side = 0; side < 2; side++) show(clips[side], key / m.rate, poses[side]);
        assert_near(pose_error(poses[0], poses[1], tip.shell, 4), 0, tip.precision);
    }
    assert_true(sn_clip_accuracy(clips[1]).error > tip.precision);

    sn_error error;
    tip.node = "tpi";
    assert_null(sn_clip_compress(m.skeleton, &m.clip, &desc, &error));
    assert_contains(error.message, "did you mean 'tip'");
    assert_null(sn_clip_compress(m.skeleton, &m.clip, &(sn_compress_desc){.precision = NAN}, &error));
    assert_int_equal(error.status, SN_ERROR_INVALID);
    for (size_t side = 0; side < 2; side++) {
        sn_clip_destroy(clips[side]);
        sn_pose_destroy(poses[side]);
    }
    sn_arena_free(&m.arena);
    sn_skeleton_destroy((sn_skeleton *)m.skeleton);
}

/* A vertex two metres out, which 52 morphs all move. */
static void bounds_far_and_morphed_vertices(void **state) {
    (void)state;
    enum { MORPHS = 52 };
    motion m = {.seed = 14, .key_count = 90, .rate = 30};
    sn_node nodes[2] = {{"neck", SN_NONE, transform_identity(), SN_NONE}, {"head", 0, transform_identity(), SN_NONE}};
    const sn_vec3 vertex = {2, 0.5F, 0};
    sn_morph morphs[MORPHS];
    sn_vec3 offsets[MORPHS];
    sn_morph_target targets[MORPHS];
    const uint32_t first = 0;
    for (size_t i = 0; i < MORPHS; i++) {
        morphs[i] = (sn_morph){"", 1, 0};
        offsets[i] = VEC3(random_between(&m.seed, 0, 0.03F), 0.01F, 0);
        targets[i] = (sn_morph_target){.count = 1, .vertices = &first, .positions = &offsets[i].x};
    }
    sn_geometry geometry = {SN_POINTS, 1, &first, 1, &vertex.x, .morph_count = MORPHS, .morphs = targets};
    sn_mesh mesh = {.node = 1, .skin = SN_NONE, .material = SN_NONE};
    sn_model model = {.nodes = nodes,
                      .morphs = morphs,
                      .geometries = &geometry,
                      .meshes = &mesh,
                      .node_count = 2,
                      .morph_count = MORPHS,
                      .geometry_count = 1,
                      .mesh_count = 1};
    m.skeleton = sn_skeleton_create(
        &(sn_skeleton_desc){.nodes = nodes, .node_count = 2, .morphs = morphs, .morph_count = MORPHS}, NULL);
    motion_dance(&m, 0.4F);
    for (int32_t morph = 0; morph < MORPHS; morph++) motion_wander(&m, morph, SN_CHANNEL_MORPH, 1);
    sn_clip *clips[2] = {sn_clip_create(m.skeleton, &m.clip, NULL),
                         sn_clip_compress(m.skeleton, &m.clip, &(sn_compress_desc){.model = &model}, NULL)};
    assert_true(sn_clip_size(clips[1]) < sn_clip_size(clips[0]) / 3);
    sn_pose *pose = sn_pose_create(m.skeleton, NULL);
    for (uint32_t half = 0; half < 2 * m.key_count; half++) {
        sn_dvec3 places[2];
        for (size_t side = 0; side < 2; side++) {
            show(clips[side], half / (2 * m.rate), pose);
            sn_dvec3 morphed = vec3_widen(vertex);
            for (int32_t i = 0; i < MORPHS; i++)
                morphed = dvec3_add(morphed, dvec3_scale(vec3_widen(offsets[i]), sn_pose_morph(pose, i)));
            sn_dmat4 matrix = reference_matrix(pose, 1);
            places[side] = dmat4_point(&matrix, morphed);
        }
        assert_near(dvec3_distance(places[0], places[1]), 0,
                    half % 2 ? 5 * PRECISION : sn_clip_accuracy(clips[1]).error);
    }
    assert_near(sn_clip_accuracy(clips[1]).error, 0, PRECISION);
    sn_pose_destroy(pose);
    sn_clip_destroy(clips[0]);
    sn_clip_destroy(clips[1]);
    sn_arena_free(&m.arena);
    sn_skeleton_destroy((sn_skeleton *)m.skeleton);
}

static void holds_a_model_of_a_hundred_metres(void **state) {
    (void)state;
    motion m = {chain_skeleton(6, 20), 16, 60, .rate = 30};
    motion_dance(&m, 0.3F);
    check_whole(&m);
}

static void states_what_it_held_far_from_the_origin(void **state) {
    (void)state;
    motion m = {chain_skeleton(3, 0.3F), 15, 100, .rate = 30};
    motion_dance(&m, 0.5F);
    for (size_t key = 0; key < m.key_count; key++) ((float *)m.clip.tracks[1].values)[3 * key] += 50000;
    sn_clip *clip = sn_clip_compress(m.skeleton, &m.clip, NULL, NULL);
    /* Floats are 4 mm apart there. */
    assert_true(sn_clip_accuracy(clip).error > PRECISION && sn_clip_accuracy(clip).error < 0.016);
    sn_clip_destroy(clip);
    sn_arena_free(&m.arena);
    sn_skeleton_destroy((sn_skeleton *)m.skeleton);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holds_the_bounds_on_random_motion),
        cmocka_unit_test(finds_each_rate_in_rounded_times),
        cmocka_unit_test(keeps_a_nearly_whole_rate),
        cmocka_unit_test(follows_a_long_tumble),
        cmocka_unit_test(follows_turns_of_any_size_between_keys),
        cmocka_unit_test(holds_a_long_chain),
        cmocka_unit_test(holds_a_rope_of_hundreds_of_nodes),
        cmocka_unit_test(compresses_a_rope_of_a_thousand_nodes),
        cmocka_unit_test(holds_under_uneven_mirrored_and_tiny_scale),
        cmocka_unit_test(scales_down_to_nothing),
        cmocka_unit_test(holds_many_nodes_and_morphs),
        cmocka_unit_test(keeps_steps_and_sparse_tracks_exact),
        cmocka_unit_test(loops_without_a_seam),
        cmocka_unit_test(holds_five_precisions_when_played_in_part),
        cmocka_unit_test(gives_nodes_their_own_precision),
        cmocka_unit_test(bounds_far_and_morphed_vertices),
        cmocka_unit_test(holds_a_model_of_a_hundred_metres),
        cmocka_unit_test(states_what_it_held_far_from_the_origin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
