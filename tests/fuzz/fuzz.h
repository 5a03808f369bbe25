/* Targets that take any bytes: libFuzzer drives them, and replay_test.c runs them on the inputs that were kept. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include "base/error.h"
#include "base/memory.h"
#include "sinew/sinew.h"
#include "sinew/stream.h"
#include "sinew/tools.h"

#include <math.h>
#include <string.h>

/* One input's way through a target. */
typedef struct fuzz_run {
    const uint8_t *bytes;
    size_t size;
    sn_allocator allocator; /* counts, and passes on to `inner` */
    const sn_allocator *inner;
    size_t allocations, held;
    sn_error error;      /* for calls to fill, and for fuzz_ok to clear */
    sn_error last_error; /* what fuzz_ok last cleared */
    bool ran_out;        /* some call reported a want of memory */
} fuzz_run;

typedef struct fuzz_target {
    const char *name;
    bool (*run)(fuzz_run *run); /* whether the input was accepted */
} fuzz_target;

enum { FUZZ_TARGET_COUNT = 7 };
extern const fuzz_target fuzz_targets[FUZZ_TARGET_COUNT];

const fuzz_target *fuzz_find_target(const char *name);

/* Runs a target on `run`, of which only the bytes and optionally `inner` are set. Aborts on a leak. */
bool fuzz_one(const fuzz_target *target, fuzz_run *run);

void fuzz_check(bool holds, const char *text, const char *file, int line);
#define FUZZ_CHECK(condition) fuzz_check(condition, #condition, __FILE__, __LINE__)

/* Gives `succeeded`. Aborts if a failure left no cause in run->error. */
bool fuzz_ok(fuzz_run *run, bool succeeded);

/* Zeroed memory of just that size for the harness itself, to be given to free. */
void *fuzz_alloc(size_t count, size_t size);

/* Use all that a pack holds, at sound and unsound times. They abort if a frame allocates. */
void fuzz_play_pack(fuzz_run *run, const sn_pack *pack);
void fuzz_play_clip(fuzz_run *run, const sn_clip *clip, sn_pose *pose);

bool fuzz_pack(fuzz_run *run);
bool fuzz_page(fuzz_run *run);

/* What the page target's clips are made for. */
sn_scene *fuzz_page_scene(void);

#endif
