/* What the benchmark's stages share. Each stage_NAME.c defines `void stage_NAME(bench *)` and is found by its name. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "contender.h"
#include "sinew/tools.h"
#include "stages.h"

#include <stdio.h>

enum { BENCH_MOST_CONTENDERS = 12, BENCH_CROWD = 2000, BENCH_CROWD_CLIPS = 64 };

typedef struct bench_contender {
    const char *name; /* builds of one library share a name, and the faster counts */
    const char *options;
    const contender_api *api;
    float precision, shell; /* metres */
    bool clips_only;
} bench_contender;

/* One contender's rig and clips for one subject. */
typedef struct bench_entry {
    const struct bench_subject *subject;
    const bench_contender *contender;
    const contender_api *api;
    void *rig;
    void **clips; /* one per take */
    double build_seconds;
} bench_entry;

/* A character, or a set of takes on one skeleton. */
typedef struct bench_subject {
    const char *name, *path;
    sn_scene *scene; /* in metres */
    sn_pack *pack;   /* of the scene, with exact keys */
    uint32_t joint_count;
    int32_t *joint_nodes; /* the node of each joint: what is skinned or animated, and all above it */
    contender_take *takes;
    uint32_t take_count;
    bench_entry entries[BENCH_MOST_CONTENDERS];
} bench_subject;

typedef struct bench {
    bench_subject *subjects;
    size_t subject_count;
    bench_contender contenders[BENCH_MOST_CONTENDERS]; /* Sinew is the first */
    size_t contender_count;
    int rounds;
} bench;

/* Ends the program with the error unless `succeeded`. */
void bench_require(bool succeeded, const sn_error *error);

/* Zeroed and aligned to 64. It is freed when the stage ends. */
void *bench_alloc(size_t count, size_t size);

/* Has `release(object)` called when the stage ends, last first, and gives `object`. */
void *bench_defer(void (*release)(void *), void *object);

/* bench_keep_pack(sn_pack_open(..., &error), &error) and its like: they end the program with the error if they are
 * given NULL, and otherwise have the object destroyed when the stage ends. */
/* clang-format off */
#define BENCH_KEPT_KINDS(X) \
    X(animator, destroy) X(batch, destroy) X(bounds, destroy) X(character, destroy) X(clip, destroy) \
    X(crowd, destroy) X(deformer, destroy) X(graph, destroy) X(mask, destroy) X(mirror, destroy) \
    X(pack, close) X(pose, destroy) X(retarget, destroy) X(skeleton, destroy) X(timeline, destroy)
/* clang-format on */
#define BENCH_DECLARE_KEEP(kind, verb) sn_##kind *bench_keep_##kind(sn_##kind *object, const sn_error *error);
BENCH_KEPT_KINDS(BENCH_DECLARE_KEEP)

/* For freeing sooner: all that was allocated or deferred since a mark. */
size_t bench_mark(void);
void bench_release(size_t mark);

/* From 0 to 1; the same in every run. */
double bench_random(void);

/* Seconds of this thread's processor time, and of the wall clock. */
double bench_thread_clock(void);
double bench_wall_clock(void);

/* `run` does its work `count` times. */
typedef struct bench_runner {
    void (*run)(void *state, size_t count);
    void *state;
    bool wall_clock; /* for work on several threads or another device */
    double ns;       /* the result: the median time of doing it once */
} bench_runner;

/* Times the runners in short batches, in a new order each round. Those without `run` are passed over. */
void bench_race(const bench *b, bench_runner *runners, size_t count);

/* One runner's nanoseconds. */
double bench_time(const bench *b, void (*run)(void *state, size_t count), void *state);

/* `spec` is PATH[,scale=F][,skip=FRAMES][,step=FRAMES][,name=NAME]. Files of one name pool their takes. */
void bench_add_subject(bench *b, char *spec);

/* Builds the entry's rig and clips on first use. */
const bench_entry *bench_enter(const bench *b, bench_subject *subject, size_t contender);

double bench_take_duration(const contender_take *take);

/* A pose buffer at rest, and a context for one of the entry's clips. */
void *bench_pose(const bench_entry *entry);
void *bench_context(const bench_entry *entry, void *clip);

/* A table with a row per subject and a column per contender, and the ratios to Sinew. */
typedef struct bench_table {
    const char *title; /* with the unit */
    bool clip_work;    /* contenders that are `clips_only` take part */
    /* Sets up one cell, and gives the units of work in one run; or 0 if the entry cannot do it. */
    double (*prepare)(const bench_entry *entry, bench_runner *runner);
    /* Instead of `prepare`, for what is not timed: the cell's value, or 0. */
    double (*measure)(const bench_entry *entry);
} bench_table;

void bench_compare(bench *b, const bench_table *table);

static inline bool bench_is_sinew(const bench_entry *entry) { return entry == entry->subject->entries; }

#endif
