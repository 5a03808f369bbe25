/* Memory and objects that last as long as a stage. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

static struct deferred {
    void (*release)(void *);
    void *object;
} * deferred;
static size_t deferred_count, deferred_capacity;

static const sn_error no_memory = {SN_ERROR_MEMORY, "out of memory"};

void bench_require(bool succeeded, const sn_error *error) {
    if (succeeded) return;
    fprintf(stderr, "sinew-bench: %s\n", error ? error->message : "a step failed");
    exit(1);
}

void *bench_defer(void (*release)(void *), void *object) {
    if (deferred_count == deferred_capacity) {
        deferred_capacity = 2 * deferred_capacity + 64;
        struct deferred *grown = realloc(deferred, deferred_capacity * sizeof *deferred);
        bench_require(grown, &no_memory);
        deferred = grown;
    }
    deferred[deferred_count++] = (struct deferred){release, object};
    return object;
}

#define DEFINE_KEEP(kind, verb)                                                                                        \
    static void release_##kind(void *object) { sn_##kind##_##verb(object); }                                           \
    sn_##kind *bench_keep_##kind(sn_##kind *object, const sn_error *error) {                                           \
        bench_require(object, error);                                                                                  \
        return bench_defer(release_##kind, object);                                                                    \
    }
BENCH_KEPT_KINDS(DEFINE_KEEP)

void *bench_alloc(size_t count, size_t size) {
    size_t bytes = (count * size / 64 + 1) * 64;
    void *memory = aligned_alloc(64, bytes);
    bench_require(memory, &no_memory);
    return bench_defer(free, memset(memory, 0, bytes));
}

size_t bench_mark(void) { return deferred_count; }

void bench_release(size_t mark) {
    while (deferred_count > mark) {
        deferred_count--;
        deferred[deferred_count].release(deferred[deferred_count].object);
    }
}
