#ifndef SN_BASE_ERROR_H
#define SN_BASE_ERROR_H

#include "sinew/base.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define SN_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define SN_PRINTF(format_at, first_at)
#endif

void sn_error_set(sn_error *error, sn_status status, const char *format, ...) SN_PRINTF(3, 4);

/* Puts "<place>: " before the message, as a failure passes up through the callers that know where it was. */
void sn_error_prefix(sn_error *error, const char *format, ...) SN_PRINTF(2, 3);

static inline bool sn_failed(void) { return false; }

/* Both give false, for `return SN_FAIL(...)`. They are macros so that analysers see that. */
#define SN_FAIL(error, ...) (sn_error_set(error, __VA_ARGS__), sn_failed())
#define SN_FAIL_AT(error, ...) (sn_error_prefix(error, __VA_ARGS__), sn_failed())

/* Finds the known name that a wrong one was most likely meant to be: offer each, then fail. */
typedef struct sn_nearest {
    const char *wanted;
    const char *best;
    size_t distance;
} sn_nearest;

void sn_nearest_offer(sn_nearest *nearest, const char *candidate);

/* "no <kind> named 'tpi'; did you mean 'tip'?" Gives false. */
bool sn_nearest_fail(const sn_nearest *nearest, const char *kind, sn_error *error);

#endif
