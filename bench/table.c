/* Sets the contenders against each other on every subject. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const bench_entry *bench_enter(const bench *b, bench_subject *subject, size_t contender) {
    bench_entry *entry = &subject->entries[contender];
    if (entry->rig) return entry;
    const bench_contender *who = &b->contenders[contender];
    *entry = (bench_entry){
        subject, who, who->api, who->api->rig_create(subject->takes), calloc(subject->take_count, sizeof(void *)), 0};
    bench_require(entry->rig && entry->clips, NULL);
    double start = bench_thread_clock();
    for (uint32_t i = 0; i < subject->take_count; i++) {
        entry->clips[i] =
            who->api->clip_build(entry->rig, &subject->takes[i], who->precision, who->shell, who->options);
        bench_require(entry->clips[i], NULL);
    }
    entry->build_seconds = bench_thread_clock() - start;
    return entry;
}

void *bench_pose(const bench_entry *entry) {
    void *pose = bench_alloc(1, entry->api->pose_bytes(entry->rig));
    entry->api->pose_init(entry->rig, pose);
    return pose;
}

void *bench_context(const bench_entry *entry, void *clip) {
    size_t bytes;
    return bench_defer(entry->api->context_free, entry->api->context_create(entry->rig, clip, &bytes));
}

/* The first contender of the same name. */
static size_t column_of(const bench *b, size_t contender) {
    size_t first = 0;
    while (strcmp(b->contenders[first].name, b->contenders[contender].name) != 0) first++;
    return first;
}

static bool takes_part(const bench *b, const bench_table *table, size_t contender) {
    return table->clip_work || !b->contenders[contender].clips_only;
}

static bool is_column(const bench *b, const bench_table *table, size_t contender) {
    return takes_part(b, table, contender) && column_of(b, contender) == contender;
}

static void fill_row(bench *b, const bench_table *table, bench_subject *subject, double *cells) {
    size_t mark = bench_mark();
    bench_runner runners[BENCH_MOST_CONTENDERS] = {{0}};
    double values[BENCH_MOST_CONTENDERS] = {0};
    for (size_t i = 0; i < b->contender_count; i++) {
        if (!takes_part(b, table, i)) continue;
        const bench_entry *entry = bench_enter(b, subject, i);
        values[i] = table->prepare ? table->prepare(entry, &runners[i]) : table->measure(entry);
    }
    bench_race(b, runners, b->contender_count);
    for (size_t i = 0; i < b->contender_count; i++) {
        if (values[i] == 0) continue;
        double value = table->prepare ? runners[i].ns / values[i] : values[i];
        double *cell = &cells[column_of(b, i)];
        if (*cell == 0 || value < *cell) *cell = value;
    }
    bench_release(mark);
}

static void print_value(double value) {
    int decimals = value < 1 ? 3 : 2;
    printf(" %10.*f", value < 100 ? decimals - (value >= 10) : 0, value);
}

void bench_compare(bench *b, const bench_table *table) {
    printf("\n%s\n  %-18s %6s %10s", table->title, "", "joints", b->contenders[0].name);
    for (size_t i = 1; i < b->contender_count; i++)
        if (is_column(b, table, i)) printf(" %10s %7s", b->contenders[i].name, "ratio");
    putchar('\n');

    double log_sums[BENCH_MOST_CONTENDERS] = {0};
    int rows[BENCH_MOST_CONTENDERS] = {0};
    for (bench_subject *subject = b->subjects; subject < b->subjects + b->subject_count; subject++) {
        double cells[BENCH_MOST_CONTENDERS] = {0};
        if (subject->take_count) fill_row(b, table, subject, cells);
        if (cells[0] == 0) continue;
        printf("  %-18s %6u", subject->name, (unsigned)subject->joint_count);
        print_value(cells[0]);
        for (size_t i = 1; i < b->contender_count; i++) {
            if (!is_column(b, table, i)) continue;
            if (cells[i] == 0) {
                printf(" %10s %7s", "-", "");
                continue;
            }
            print_value(cells[i]);
            printf(" %6.2fx", cells[i] / cells[0]);
            log_sums[i] += log(cells[i] / cells[0]);
            rows[i]++;
        }
        putchar('\n');
        fflush(stdout);
    }
    if (b->subject_count < 2) return;
    printf("  %-36s", "geometric mean");
    for (size_t i = 1; i < b->contender_count; i++)
        if (is_column(b, table, i)) printf(" %10s %6.2fx", "", rows[i] ? exp(log_sums[i] / rows[i]) : 0);
    putchar('\n');
}
