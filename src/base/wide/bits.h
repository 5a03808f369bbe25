/* Bit fields and integer lanes, for *.wide.c files. bits_plain.h defines what each operation means.
 *
 * Eight signed fields of one width, least significant bit first, take exactly `width` bytes. */
#ifndef SN_BASE_WIDE_BITS_H
#define SN_BASE_WIDE_BITS_H

#include "base/bytes.h"
#include "base/wide.h"

#include <stdalign.h>

#ifdef __GNUC__
#define SN_RARELY(condition) __builtin_expect(!!(condition), 0)
#define SN_NO_INLINE __attribute__((noinline))
#else
#define SN_RARELY(condition) (condition)
#define SN_NO_INLINE __declspec(noinline)
#endif

#define WIDE_FOR_EACH_WIDTH(each)                                                                                      \
    each(0), each(1), each(2), each(3), each(4), each(5), each(6), each(7), each(8), each(9), each(10), each(11),      \
        each(12), each(13), each(14), each(15), each(16), each(17), each(18), each(19), each(20), each(21), each(22),  \
        each(23), each(24)
#define WIDE_FOR_EACH_LANE(each, x)                                                                                    \
    { each(x, 0), each(x, 1), each(x, 2), each(x, 3), each(x, 4), each(x, 5), each(x, 6), each(x, 7) }

#ifdef SN_WIDE_X86
#include "base/wide/bits_x86.h"
#endif
#ifdef SN_WIDE_AVX2
#include "base/wide/bits_avx2.h"
#else
#include "base/wide/bits_plain.h"
#endif

#endif
