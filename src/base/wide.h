/* The vector types that kernels are written against. Only *.wide.c files include this.
 *
 * `quad` is 4 floats and `wide` is 8; quad_plain.h and wide_halves.h define what each operation means.
 * A comparison gives a mask: all bits set in the lanes where it holds. Loads and stores need no alignment. */
#ifndef SN_BASE_WIDE_H
#define SN_BASE_WIDE_H

#include "base/simd.h"

#if defined(SN_WIDE_AVX2)
#define SN_WIDE(name) name##_avx2
#elif defined(SN_WIDE_128)
#define SN_WIDE(name) name##_128
#else
#define SN_WIDE(name) name##_plain
#endif

#if defined(SN_WIDE_AVX2) || (defined(SN_WIDE_128) && defined(SN_HAS_SSE2))
#define SN_WIDE_X86
#include "base/wide/quad_sse2.h"
#elif defined(SN_WIDE_128) && defined(SN_HAS_NEON)
#include "base/wide/quad_neon.h"
#elif defined(SN_WIDE_128) && defined(SN_HAS_SIMD128)
#include "base/wide/quad_wasm.h"
#else
#include "base/wide/quad_plain.h"
#endif

#if defined(SN_WIDE_AVX2)
#include "base/wide/wide_avx2.h"
#else
#include "base/wide/wide_halves.h"
#endif

#include "base/wide/wide_algebra.h"

#endif
