/* Errors, memory and the choice of instruction set.
 *
 * Throughout the API:
 * - A function that can fail returns NULL or false and fills `error`, which may be NULL.
 * - Given NULL for a pack, clip, timeline or graph, as from a call that failed, a function that makes something of it
 *   fails too and leaves `error` as it is. So such calls can be nested and checked once.
 * - A zeroed descriptor, or NULL in its place, means the defaults.
 * - Destroying NULL does nothing.
 * - Functions without an `error` parameter never allocate. */
#ifndef SINEW_BASE_H
#define SINEW_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SN_VERSION "0.1.0"

/* No node, skin, material or the like. */
#define SN_NONE (-1)

typedef enum sn_status {
    SN_OK,
    SN_ERROR_MEMORY,
    SN_ERROR_IO,
    SN_ERROR_INVALID,     /* the data breaks its format's rules, or the arguments break the function's */
    SN_ERROR_UNSUPPORTED, /* sound, but of a version or kind that this build cannot handle */
    SN_ERROR_LIMIT,       /* past a stated limit */
    SN_ERROR_NAME         /* a name matches nothing */
} sn_status;

typedef struct sn_error {
    sn_status status;
    char message[1020]; /* the file, the place in it and the cause */
} sn_error;

/* The one of `names` that the fewest edits make of `wrong`, as errors suggest it; or NULL. `edits` may be NULL. */
const char *sn_nearest_name(const char *wrong, const char *const *names, size_t count, size_t *edits);

/* `allocate` returns memory aligned as malloc does, or NULL. Zeroed means malloc and free. */
typedef struct sn_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} sn_allocator;

/* Bytes that a function allocated for the caller. */
typedef struct sn_bytes {
    uint8_t *data;
    size_t size;
} sn_bytes;

void sn_bytes_free(sn_bytes *bytes);

typedef enum sn_simd {
    SN_SIMD_BEST,  /* the fastest that this processor has */
    SN_SIMD_PLAIN, /* plain C */
    SN_SIMD_128,   /* SSE2, NEON or WebAssembly SIMD */
    SN_SIMD_AVX2   /* with FMA */
} sn_simd;

/* The fastest path that runs here and is no wider than `wanted`. Never SN_SIMD_BEST. */
sn_simd sn_simd_resolve(sn_simd wanted);
const char *sn_simd_name(sn_simd simd);

#ifdef __cplusplus
}
#endif
#endif
