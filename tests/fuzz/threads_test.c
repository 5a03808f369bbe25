/* Threads share all that the headers say they may, and get what one thread gets. `./run threads` runs this under
 * ThreadSanitizer. */
#include "seeds.h"

#include "base/checksum.h"
#include "support/support.h"

#include <pthread.h>

enum { THREADS = 4, FRAMES = 20, MEMBERS = 100, MOST_FLOATS = 32 };

typedef struct job {
    void (*run)(void *context, uint32_t index);
    void *context;
    uint32_t first, count;
} job;

static void *work(void *argument) {
    const job *mine = argument;
    for (uint32_t i = mine->first; i < mine->count; i += THREADS) mine->run(mine->context, i);
    return NULL;
}

static void parallel_for(void *user, uint32_t count, void (*run)(void *context, uint32_t index), void *context) {
    (void)user;
    pthread_t threads[THREADS];
    job jobs[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        jobs[i] = (job){run, context, i, count};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &jobs[i]), 0);
    }
    for (uint32_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

typedef struct shared {
    const sn_pack *pack;
    const sn_clip *bound, *derived;
    const sn_retarget *retarget;
    const sn_mirror *mirror;
    const sn_bounds *bounds;
    uint64_t digests[THREADS + 1];
} shared;

static uint64_t digest(const sn_character *character, const sn_pack *pack, uint64_t before) {
    return sn_checksum(sn_character_matrices(character), sn_pack_model(pack)->node_count * sizeof(sn_mat4), before);
}

static void play(void *context, uint32_t index) {
    shared *s = context;
    fuzz_run run = {0};
    fuzz_play_pack(&run, s->pack);

    sn_character *character = sn_character_create(s->pack, NULL);
    sn_animator *animator = sn_animator_create(sn_pack_graphs(s->pack)[0], NULL);
    sn_pose *pose = sn_character_pose(character);
    sn_pose *other = sn_pose_create(sn_pack_skeleton(s->pack), NULL);
    sn_animator_set(animator, "busy", 1);
    for (int frame = 0; frame < FRAMES; frame++) {
        sn_character_animate(character, animator, 0.1);
        s->digests[index] = digest(character, s->pack, s->digests[index]);
        sn_timeline_sample(sn_pack_timeline(s->pack, 0), 0.1 * frame, other);
        sn_clip_sample(frame % 2 ? s->bound : s->derived, frame, other);
        sn_mirror_pose(s->mirror, other, other);
        sn_retarget_pose(s->retarget, other, pose);
        sn_character_refresh(character);
        uint32_t count;
        const sn_part *part = sn_character_parts(character, &count);
        sn_box box = sn_bounds_box(s->bounds, part->palette, part->morph_weights);
        s->digests[index] = sn_checksum(&box, sizeof box, digest(character, s->pack, s->digests[index]));
    }
    sn_pose_destroy(other);
    sn_animator_destroy(animator);
    sn_character_destroy(character);
}

static void a_pack_and_what_is_made_from_it(void **state) {
    const sn_pack *pack = *state;
    const sn_skeleton *skeleton = sn_pack_skeleton(pack);
    const sn_clip *sway = sn_pack_find_clip(pack, "sway", NULL);
    sn_clip *bound = sn_clip_bind(sway, skeleton, &(sn_bind_desc){.channels = SN_ROTATIONS}, NULL);
    sn_clip *derived = sn_clip_derive(sway, &(sn_clip_settings){.from = 1, .additive = SN_ADDITIVE_FIRST}, NULL);
    sn_retarget *retarget = sn_retarget_create(
        skeleton, skeleton, &(sn_retarget_desc){.pairs = (sn_joint_pair[]){{0, 0}, {1, 1}}, .pair_count = 2}, NULL);
    sn_mirror *mirror = sn_mirror_create(skeleton, NULL, 0, NULL);
    const sn_model *model = sn_pack_model(pack);
    sn_bounds *bounds =
        sn_bounds_create(&(sn_deformer_desc){.geometry = model->geometries, .skin = model->skins}, NULL);
    assert_true(bound && derived && retarget && mirror && bounds);
    shared s = {pack, bound, derived, retarget, mirror, bounds, {0}};
    parallel_for(NULL, THREADS, play, &s);
    play(&s, THREADS);
    for (size_t i = 0; i < THREADS; i++) assert_int_equal(s.digests[i], s.digests[THREADS]);
    sn_bounds_destroy(bounds);
    sn_mirror_destroy(mirror);
    sn_retarget_destroy(retarget);
    sn_clip_destroy(derived);
    sn_clip_destroy(bound);
}

static void play_pack(void *pack, uint32_t index) {
    (void)index;
    fuzz_run run = {0};
    fuzz_play_pack(&run, pack);
    FUZZ_CHECK(!run.ran_out);
}

static void graphs_of_every_kind_of_node(void **state) {
    (void)state;
    sn_bytes bytes = build_data(TEST_DATA "/graphs/recipe.json", true);
    sn_pack *pack = sn_pack_open(bytes.data, bytes.size, NULL, NULL);
    assert_non_null(pack);
    parallel_for(NULL, THREADS, play_pack, pack);
    sn_pack_close(pack);
    sn_bytes_free(&bytes);
}

static void a_crowd(void **state) {
    const sn_pack *pack = *state;
    static float palettes[2][MEMBERS * MOST_FLOATS];
    for (int threaded = 0; threaded < 2; threaded++) {
        sn_crowd *crowd = sn_crowd_create(&(sn_crowd_desc){.skeleton = sn_pack_skeleton(pack),
                                                           .skin = sn_pack_model(pack)->skins,
                                                           .member_count = MEMBERS,
                                                           .levels = (sn_crowd_level[]){{NULL, 1}, {NULL, 3}},
                                                           .level_count = 2,
                                                           .worker_count = threaded ? THREADS : 1,
                                                           .parallel_for = threaded ? parallel_for : NULL},
                                          NULL);
        assert_true(sn_crowd_palette_floats(crowd) <= MOST_FLOATS);
        for (uint32_t i = 0; i < MEMBERS; i++) {
            sn_player_play(sn_crowd_player(crowd, i), sn_pack_find_clip(pack, i % 3 ? "sway" : "scene", NULL),
                           0.01 * i);
            sn_crowd_set_level(crowd, i, i % 2);
        }
        for (int frame = 0; frame < FRAMES; frame++) sn_crowd_update(crowd, 0.1, palettes[threaded]);
        sn_crowd_destroy(crowd);
    }
    assert_memory_equal(palettes[0], palettes[1], sizeof palettes[0]);
}

/* Unguarded, since calls never overlap. */
static void note_progress(void *user, double done) { *(double *)user = done; }

static void the_encoder(void **state) {
    (void)state;
    sn_bytes alone = build_data(EVERYTHING, false);
    sn_scene *scene = sn_import(EVERYTHING, NULL, NULL);
    sn_bytes together;
    double done = 0;
    assert_true(sn_build(scene, &(sn_build_desc){.threads = THREADS, .progress = note_progress, .user = &done},
                         &together, NULL));
    assert_near(done, 1, 1e-9);
    assert_int_equal(together.size, alone.size);
    assert_memory_equal(together.data, alone.data, alone.size);
    sn_bytes_free(&together);
    sn_bytes_free(&alone);
    sn_scene_destroy(scene);
}

static int set_up(void **state) {
    sn_scene *scene = sn_import(EVERYTHING, NULL, NULL);
    *state = sn_build_and_open(scene, NULL, NULL, NULL);
    sn_scene_destroy(scene);
    return !*state;
}

static int tear_down(void **state) {
    sn_pack_close(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pack_and_what_is_made_from_it),
        cmocka_unit_test(graphs_of_every_kind_of_node),
        cmocka_unit_test(a_crowd),
        cmocka_unit_test(the_encoder),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
