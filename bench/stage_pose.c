/* Blending, and the way from a pose to a palette. */
#include "playing.h"
#include "plugin/plugin.h"
#include "sinew/batch.h"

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

enum { BATCHED = 8 };

typedef struct batching {
    const bench_entry *entry;
    sn_batch *batch;
    sn_batch_item items[BATCHED];
    void *model;
} batching;

static void run_batch(void *user, size_t count) {
    const batching *state = user;
    while (count--) {
        if (state->batch) sn_batch_run(state->batch, state->items, BATCHED);
        for (size_t i = 0; !state->batch && i < BATCHED; i++)
            bench_to_palette(state->entry, state->items[i].pose, state->model, state->items[i].palette);
    }
}

static double prepare_batch(const bench_entry *entry, bench_runner *runner) {
    if (!entry->api->palette) return 0;
    batching *state = bench_alloc(1, sizeof *state);
    *state = (batching){.entry = entry, .model = bench_matrices(entry)};
    for (size_t i = 0; i < BATCHED; i++)
        state->items[i] = (sn_batch_item){bench_pose_at(entry, i, bench_phase_of(i)), NULL, bench_matrices(entry)};
    if (bench_is_sinew(entry)) {
        const plugin_rig *rig = entry->rig;
        sn_error error;
        state->batch =
            bench_keep_batch(sn_batch_create(&(sn_batch_desc){rig->skeleton, &rig->skin, true, NULL}, &error), &error);
    }
    *runner = (bench_runner){.run = run_batch, .state = state};
    return BATCHED;
}

void stage_pose(bench *b) {
    bench_compare(b, &(bench_table){"Blend of two poses (ns)", .prepare = prepare_blend});
    bench_compare(b, &(bench_table){"Hierarchy and palette (ns)", .prepare = prepare_palette});
    bench_compare(b, &(bench_table){"The same for eight characters; Sinew in a batch, as 3x4 (ns each)",
                                    .prepare = prepare_batch});
}
