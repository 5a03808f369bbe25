/* A whole character: two samples, a blend, the hierarchy and the palette. */
#include "playing.h"
#include "plugin/plugin.h"
#include "sinew/crowd.h"

#include <pthread.h>

typedef struct characters {
    const bench_entry *entry;
    size_t count, repeats;
    bench_playing *playing; /* two each */
    void *poses[2], *mixed, *model;
    void **palettes;
} characters;

static void run_characters(void *user, size_t count) {
    characters *state = user;
    const contender_api *api = state->entry->api;
    while (count--)
        for (size_t i = 0; i < state->count; i++)
            for (size_t repeat = 0; repeat < state->repeats; repeat++) {
                bench_step(api, &state->playing[2 * i], state->poses[0]);
                bench_step(api, &state->playing[2 * i + 1], state->poses[1]);
                api->blend(state->entry->rig, 2, state->poses, (const float[]){0.4F, 0.6F}, state->mixed);
                bench_to_palette(state->entry, state->mixed, state->model, state->palettes[i]);
            }
}

static double start_characters(const bench_entry *entry, size_t count, size_t repeats, size_t distinct,
                               bench_runner *runner) {
    if (!entry->api->blend || !entry->api->palette) return 0;
    characters *state = bench_alloc(1, sizeof *state);
    *state = (characters){entry,
                          count,
                          repeats,
                          bench_play(entry, 2 * count, distinct),
                          {bench_pose(entry), bench_pose(entry)},
                          bench_pose(entry),
                          bench_matrices(entry),
                          bench_alloc(count, sizeof(void *))};
    for (size_t i = 0; i < count; i++) state->palettes[i] = bench_matrices(entry);
    *runner = (bench_runner){.run = run_characters, .state = state};
    return (double)(count * repeats);
}

static double prepare_warm(const bench_entry *entry, bench_runner *runner) {
    return start_characters(entry, 8, 64, 0, runner);
}

static double prepare_crowd(const bench_entry *entry, bench_runner *runner) {
    return start_characters(entry, BENCH_CROWD, 1, BENCH_CROWD_CLIPS, runner);
}

enum { LARGE_CROWD = 10000, THREADS = 2 };

typedef struct crowd_state {
    sn_crowd *crowd;
    float *palettes;
} crowd_state;

static void run_crowd(void *user, size_t count) {
    const crowd_state *state = user;
    while (count--) sn_crowd_update(state->crowd, BENCH_FRAME_SECONDS, state->palettes);
}

/* Every member is in the middle of a fade that outlasts the benchmark, so that it samples two clips and blends them. */
static bench_runner start_crowd(const bench_entry *entry, sn_crowd_desc desc) {
    const double fade = 1e7;
    const plugin_rig *rig = entry->rig;
    desc.skeleton = rig->skeleton;
    desc.skin = &rig->skin;
    desc.rows_3x4 = true;
    sn_error error;
    crowd_state *state = bench_alloc(1, sizeof *state);
    state->crowd = bench_keep_crowd(sn_crowd_create(&desc, &error), &error);
    state->palettes = bench_alloc(desc.member_count, sn_crowd_palette_floats(state->crowd) * sizeof(float));
    const bench_playing *playing = bench_play(entry, 2 * (size_t)desc.member_count, BENCH_CROWD_CLIPS);
    for (uint32_t i = 0; i < desc.member_count; i++) {
        sn_player *player = sn_crowd_player(state->crowd, i);
        for (int k = 0; k < 2; k++, playing++) {
            sn_player_play(player, playing->context, k * fade);
            sn_player_set_speed(player, 0);
            sn_player_advance(player, k * fade / 2);
            sn_player_set_speed(player, 1);
            sn_player_seek(player, playing->time);
        }
    }
    return (bench_runner){.run = run_crowd, .state = state, .wall_clock = desc.parallel_for != NULL};
}

static double prepare_batched(const bench_entry *entry, bench_runner *runner) {
    if (!bench_is_sinew(entry)) return prepare_crowd(entry, runner);
    *runner = start_crowd(entry, (sn_crowd_desc){.member_count = BENCH_CROWD});
    return BENCH_CROWD;
}

typedef struct thread_job {
    void (*job)(void *context, uint32_t index);
    void *context;
    uint32_t index;
    pthread_t thread;
} thread_job;

static void *run_thread_job(void *user) {
    const thread_job *job = user;
    job->job(job->context, job->index);
    return NULL;
}

static void parallel_for(void *user, uint32_t count, void (*job)(void *context, uint32_t index), void *context) {
    (void)user;
    thread_job jobs[THREADS];
    for (uint32_t i = 1; i < count; i++) {
        jobs[i] = (thread_job){.job = job, .context = context, .index = i};
        bench_require(pthread_create(&jobs[i].thread, NULL, run_thread_job, &jobs[i]) == 0, NULL);
    }
    job(context, 0);
    for (uint32_t i = 1; i < count; i++) pthread_join(jobs[i].thread, NULL);
}

/* The half of the joints that is nearest the root. */
static const sn_mask *inner_joints(const bench_entry *entry) {
    const sn_skeleton *skeleton = ((const plugin_rig *)entry->rig)->skeleton;
    sn_mask *mask = bench_keep_mask(sn_mask_create(skeleton, NULL), NULL);
    for (uint32_t i = 0; i < sn_skeleton_node_count(skeleton) / 2; i++)
        sn_mask_set_node(mask, sn_skeleton_order(skeleton)[i], 1);
    return mask;
}

static void compare_threads_and_levels(bench *b) {
    printf("\nA crowd of 10,000 (ms an update); far is half the joints on every fourth update\n  %-25s %10s %10s %7s "
           "%10s\n",
           "", "1 thread", "2 threads", "ratio", "1, far");
    for (bench_subject *subject = b->subjects; subject < b->subjects + b->subject_count; subject++) {
        if (subject->take_count == 0) continue;
        size_t mark = bench_mark();
        const bench_entry *entry = bench_enter(b, subject, 0);
        sn_crowd_level far = {inner_joints(entry), 4};
        bench_runner runners[] = {
            start_crowd(entry, (sn_crowd_desc){.member_count = LARGE_CROWD, .parallel_for = parallel_for}),
            start_crowd(
                entry,
                (sn_crowd_desc){.member_count = LARGE_CROWD, .parallel_for = parallel_for, .worker_count = THREADS}),
            start_crowd(entry, (sn_crowd_desc){.member_count = LARGE_CROWD, .levels = &far, .level_count = 1})};
        bench_race(b, runners, 3);
        printf("  %-25s %10.2f %10.2f %6.2fx %10.2f\n", subject->name, runners[0].ns / 1e6, runners[1].ns / 1e6,
               runners[0].ns / runners[1].ns, runners[2].ns / 1e6);
        bench_release(mark);
    }
}

void stage_character(bench *b) {
    bench_compare(b, &(bench_table){"A whole character, warm (ns)", .prepare = prepare_warm});
    bench_compare(b, &(bench_table){"2,000 characters, one call each (ns a character)", .prepare = prepare_crowd});
    bench_compare(
        b, &(bench_table){"The same; Sinew as an sn_crowd, as 3x4 (ns a character)", .prepare = prepare_batched});
    compare_threads_and_levels(b);
}
