/* A file named *.wide.c is compiled once per instruction set, and names what it exports with SN_WIDE(name).
 * Other code declares such a function with SN_WIDE_DECLARE, and picks a version with SN_WIDE_PICK. */
#ifndef SN_BASE_SIMD_H
#define SN_BASE_SIMD_H

#include "sinew/base.h"

#if defined(__x86_64__) || defined(_M_X64)
#define SN_HAS_SSE2
#define SN_HAS_AVX2
#elif defined(__aarch64__) && defined(__ARM_NEON)
#define SN_HAS_NEON
#elif defined(__wasm_simd128__)
#define SN_HAS_SIMD128
#endif

#define SN_WIDE_DECLARE(result, name, parameters)                                                                      \
    result name##_plain parameters; /* NOLINT(bugprone-macro-parentheses) */                                           \
    result name##_128 parameters;   /* NOLINT(bugprone-macro-parentheses) */                                           \
    result name##_avx2 parameters   /* NOLINT(bugprone-macro-parentheses) */

/* `simd` comes from sn_simd_resolve. */
#define SN_WIDE_PICK_NARROW(simd, name) ((simd) == SN_SIMD_128 ? name##_128 : name##_plain)
#ifdef SN_HAS_AVX2
#define SN_WIDE_PICK(simd, name) ((simd) == SN_SIMD_AVX2 ? name##_avx2 : SN_WIDE_PICK_NARROW(simd, name))
#else
#define SN_WIDE_PICK(simd, name) SN_WIDE_PICK_NARROW(simd, name)
#endif

#if defined(SN_INSTRUMENTED) /* with a check at each step, an unrolled kernel takes minutes to compile */
#define SN_INLINE static inline
#define SN_UNROLL
#define SN_PREFETCH(address) ((void)(address))
#elif defined(__GNUC__)
#define SN_INLINE static inline __attribute__((always_inline))
#define SN_UNROLL _Pragma("GCC unroll 16")
#define SN_PREFETCH(address) __builtin_prefetch(address)
#else
#define SN_INLINE static __forceinline
#define SN_UNROLL
#define SN_PREFETCH(address) ((void)(address))
#endif

/* For a loop of unknown length whose body is so short that counting it shows. */
#if defined(__GNUC__)
#define SN_UNROLL_FOUR _Pragma("GCC unroll 4")
#else
#define SN_UNROLL_FOUR
#endif

enum { SN_LANES = 8 };

#endif
