#include "bench.h"

#include <stdlib.h>
#include <time.h>

static const double batch_seconds = 0.0005;

double bench_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) / 9007199254740992.0;
}

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double bench_thread_clock(void) { return read_clock(CLOCK_THREAD_CPUTIME_ID); }
double bench_wall_clock(void) { return read_clock(CLOCK_MONOTONIC); }

static double time_batch(const bench_runner *runner, size_t count) {
    double (*clock)(void) = runner->wall_clock ? bench_wall_clock : bench_thread_clock;
    double start = clock();
    runner->run(runner->state, count);
    return clock() - start;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void bench_race(const bench *b, bench_runner *runners, size_t count) {
    size_t mark = bench_mark();
    size_t rounds = (size_t)b->rounds;
    size_t *batches = bench_alloc(count, sizeof *batches);
    size_t *order = bench_alloc(count, sizeof *order);
    double *times = bench_alloc(count * rounds, sizeof *times);
    bool *slow = bench_alloc(count, sizeof *slow);
    for (size_t i = 0; i < count; i++) {
        if (!runners[i].run) continue;
        slow[i] = time_batch(&runners[i], 1) > 0.05;
        for (batches[i] = 1; !slow[i] && time_batch(&runners[i], batches[i]) < batch_seconds;) batches[i] *= 2;
    }
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            size_t other = (size_t)(bench_random() * (double)(i + 1));
            order[i] = order[other];
            order[other] = i;
        }
        for (size_t k = 0; k < count; k++) {
            size_t i = order[k];
            if (!runners[i].run) continue;
            /* The runner before has taken the caches. */
            if (!slow[i]) runners[i].run(runners[i].state, batches[i] / 4 + 1);
            times[i * rounds + round] = time_batch(&runners[i], batches[i]) / (double)batches[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        qsort(times + i * rounds, rounds, sizeof *times, compare_doubles);
        runners[i].ns = 1e9 * times[i * rounds + rounds / 2];
    }
    bench_release(mark);
}

double bench_time(const bench *b, void (*run)(void *state, size_t count), void *state) {
    bench_runner runner = {.run = run, .state = state};
    bench_race(b, &runner, 1);
    return runner.ns;
}
