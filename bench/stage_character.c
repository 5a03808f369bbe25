/* A whole character: two samples, a blend, the hierarchy and the palette. */
#include "playing.h"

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

void stage_character(bench *b) {
    bench_compare(b, &(bench_table){"A whole character, warm (ns)", .prepare = prepare_warm});
    bench_compare(b, &(bench_table){"2,000 characters, one call each (ns a character)", .prepare = prepare_crowd});
}
