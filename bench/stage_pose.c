/* Blending, and the way from a pose to a palette. */
#include "playing.h"

typedef struct posing {
    const bench_entry *entry;
    void *poses[2], *mixed, *model, *palette;
} posing;

static posing *start_posing(const bench_entry *entry) {
    posing *state = bench_alloc(1, sizeof *state);
    *state = (posing){entry,
                      {bench_pose_at(entry, 0, 0.3), bench_pose_at(entry, 1, 0.7)},
                      bench_pose(entry),
                      bench_matrices(entry),
                      bench_matrices(entry)};
    return state;
}

static void run_blend(void *user, size_t count) {
    const posing *state = user;
    while (count--)
        state->entry->api->blend(state->entry->rig, 2, state->poses, (const float[]){0.4F, 0.6F}, state->mixed);
}

static void run_palette(void *user, size_t count) {
    const posing *state = user;
    while (count--) bench_to_palette(state->entry, state->poses[count % 2], state->model, state->palette);
}

static double prepare_blend(const bench_entry *entry, bench_runner *runner) {
    if (entry->api->blend) *runner = (bench_runner){.run = run_blend, .state = start_posing(entry)};
    return runner->run != NULL;
}

static double prepare_palette(const bench_entry *entry, bench_runner *runner) {
    if (entry->api->palette) *runner = (bench_runner){.run = run_palette, .state = start_posing(entry)};
    return runner->run != NULL;
}

void stage_pose(bench *b) {
    bench_compare(b, &(bench_table){"Blend of two poses (ns)", .prepare = prepare_blend});
    bench_compare(b, &(bench_table){"Hierarchy and palette (ns)", .prepare = prepare_palette});
}
