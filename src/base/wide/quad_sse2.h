#ifndef SN_BASE_QUAD_SSE2_H
#define SN_BASE_QUAD_SSE2_H

#include "base/simd.h"

#ifdef SN_WIDE_AVX2
#include <immintrin.h>
#else
#include <emmintrin.h>
#endif

typedef __m128 quad;

SN_INLINE quad quad_set(float a, float b, float c, float d) { return _mm_setr_ps(a, b, c, d); }
SN_INLINE quad quad_splat(float x) { return _mm_set1_ps(x); }
SN_INLINE quad quad_load(const float *from) { return _mm_loadu_ps(from); }
SN_INLINE void quad_store(float *to, quad a) { _mm_storeu_ps(to, a); }
SN_INLINE quad quad_add(quad a, quad b) { return _mm_add_ps(a, b); }
SN_INLINE quad quad_sub(quad a, quad b) { return _mm_sub_ps(a, b); }
SN_INLINE quad quad_mul(quad a, quad b) { return _mm_mul_ps(a, b); }
SN_INLINE quad quad_div(quad a, quad b) { return _mm_div_ps(a, b); }
SN_INLINE quad quad_sqrt(quad a) { return _mm_sqrt_ps(a); }
SN_INLINE quad quad_min(quad a, quad b) { return _mm_min_ps(a, b); }
SN_INLINE quad quad_max(quad a, quad b) { return _mm_max_ps(a, b); }
SN_INLINE quad quad_less(quad a, quad b) { return _mm_cmplt_ps(a, b); }
SN_INLINE quad quad_and(quad a, quad b) { return _mm_and_ps(a, b); }
SN_INLINE quad quad_or(quad a, quad b) { return _mm_or_ps(a, b); }
SN_INLINE quad quad_xor(quad a, quad b) { return _mm_xor_ps(a, b); }
SN_INLINE unsigned quad_signs(quad a) { return (unsigned)_mm_movemask_ps(a); }
SN_INLINE quad quad_zip_low(quad a, quad b) { return _mm_unpacklo_ps(a, b); }
SN_INLINE quad quad_zip_high(quad a, quad b) { return _mm_unpackhi_ps(a, b); }
#define quad_shuffle(a, b, a0, a1, b0, b1) _mm_shuffle_ps(a, b, _MM_SHUFFLE(b1, b0, a1, a0))

SN_INLINE void quad_store3(float *to, quad a) {
    _mm_storeu_si64(to, _mm_castps_si128(a));
    _mm_store_ss(to + 2, _mm_movehl_ps(a, a));
}

#ifdef SN_WIDE_AVX2
SN_INLINE quad quad_madd(quad a, quad b, quad c) { return _mm_fmadd_ps(a, b, c); }
SN_INLINE quad quad_nmadd(quad a, quad b, quad c) { return _mm_fnmadd_ps(a, b, c); }
SN_INLINE quad quad_select(quad mask, quad yes, quad no) { return _mm_blendv_ps(no, yes, mask); }
#else
SN_INLINE quad quad_madd(quad a, quad b, quad c) { return quad_add(c, quad_mul(a, b)); }
SN_INLINE quad quad_nmadd(quad a, quad b, quad c) { return quad_sub(c, quad_mul(a, b)); }
SN_INLINE quad quad_select(quad mask, quad yes, quad no) {
    return quad_or(quad_and(mask, yes), _mm_andnot_ps(mask, no));
}
#endif

#endif
