/* The size of clips, and the cost of building and sampling them. */
#include "playing.h"

enum { WARM_RUN = 64, SEEK_TIMES = 256 };

typedef struct sampling {
    const contender_api *api;
    bench_playing *playing;
    size_t count;
    void *pose;
    float seeks[SEEK_TIMES];
} sampling;

static sampling *start_sampling(const bench_entry *entry, size_t count, size_t distinct) {
    sampling *state = bench_alloc(1, sizeof *state);
    *state = (sampling){
        .api = entry->api, .playing = bench_play(entry, count, distinct), .count = count, .pose = bench_pose(entry)};
    for (size_t i = 0; i < SEEK_TIMES; i++) state->seeks[i] = bench_phase_of(i);
    return state;
}

static void run_forward(void *user, size_t count) {
    sampling *state = user;
    while (count--)
        for (size_t clip = 0; clip < state->count; clip++)
            for (size_t i = 0; i < WARM_RUN; i++) bench_step(state->api, &state->playing[clip], state->pose);
}

static void run_seeks(void *user, size_t count) {
    sampling *state = user;
    while (count--)
        for (const bench_playing *playing = state->playing; playing < state->playing + state->count; playing++)
            for (size_t i = 0; i < SEEK_TIMES; i++)
                state->api->sample(playing->context, state->seeks[i] * playing->duration, state->pose);
}

static void run_crowd(void *user, size_t count) {
    sampling *state = user;
    while (count--)
        for (size_t i = 0; i < state->count; i++) bench_step(state->api, &state->playing[i], state->pose);
}

static double prepare_forward(const bench_entry *entry, bench_runner *runner) {
    *runner = (bench_runner){.run = run_forward, .state = start_sampling(entry, entry->subject->take_count, 0)};
    return (double)entry->subject->take_count * WARM_RUN;
}

static double prepare_seeks(const bench_entry *entry, bench_runner *runner) {
    size_t clips = entry->subject->take_count < 16 ? entry->subject->take_count : 16;
    *runner = (bench_runner){.run = run_seeks, .state = start_sampling(entry, clips, 0)};
    return (double)clips * SEEK_TIMES;
}

static double prepare_crowd(const bench_entry *entry, bench_runner *runner) {
    *runner = (bench_runner){.run = run_crowd, .state = start_sampling(entry, BENCH_CROWD, BENCH_CROWD_CLIPS)};
    return BENCH_CROWD;
}

static double measure_bytes(const bench_entry *entry) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < entry->subject->take_count; i++) bytes += entry->api->clip_bytes(entry->clips[i]);
    return (double)bytes;
}

static double measure_build(const bench_entry *entry) { return 1e3 * entry->build_seconds; }

void stage_clips(bench *b) {
    bench_compare(b, &(bench_table){"Size of all clips (bytes)", true, .measure = measure_bytes});
    bench_compare(b, &(bench_table){"Compressing them on one thread (ms)", true, .measure = measure_build});
    bench_compare(b, &(bench_table){"Sampling, warm and forward (ns a pose)", true, .prepare = prepare_forward});
    bench_compare(b, &(bench_table){"Sampling at random times (ns a pose)", true, .prepare = prepare_seeks});
    bench_compare(b, &(bench_table){"Sampling in a crowd of 2,000 (ns a pose)", true, .prepare = prepare_crowd});
}
