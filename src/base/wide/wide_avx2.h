#ifndef SN_BASE_WIDE_AVX2_H
#define SN_BASE_WIDE_AVX2_H

/* On Windows, GCC may use aligned moves on stack slots that it has aligned to only 16 bytes (its bug 54412). */
#if defined(_WIN64) && defined(__GNUC__) && !defined(__clang__)
#define WIDE_UNALIGN(move, unaligned) __asm__(".macro " #move " operands:vararg\n" #unaligned " \\operands\n.endm")
WIDE_UNALIGN(vmovaps, vmovups);
WIDE_UNALIGN(vmovapd, vmovupd);
WIDE_UNALIGN(vmovdqa, vmovdqu);
#endif

typedef __m256 wide;

SN_INLINE wide wide_join(quad low, quad high) { return _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1); }
SN_INLINE quad wide_low(wide a) { return _mm256_castps256_ps128(a); }
SN_INLINE quad wide_high(wide a) { return _mm256_extractf128_ps(a, 1); }
SN_INLINE wide wide_lows(wide a, wide b) { return wide_join(wide_low(a), wide_low(b)); }
SN_INLINE wide wide_highs(wide a, wide b) { return _mm256_permute2f128_ps(a, b, 0x31); }
SN_INLINE wide wide_keep_high(wide a) { return _mm256_blend_ps(_mm256_setzero_ps(), a, 0xf0); }
SN_INLINE wide wide_splat(float x) { return _mm256_set1_ps(x); }
SN_INLINE wide wide_load(const float *from) { return _mm256_loadu_ps(from); }
SN_INLINE wide wide_load_twice(const float *from) { return _mm256_broadcast_ps((const __m128 *)(const void *)from); }
SN_INLINE void wide_store(float *to, wide a) { _mm256_storeu_ps(to, a); }
SN_INLINE wide wide_sqrt(wide a) { return _mm256_sqrt_ps(a); }
SN_INLINE unsigned wide_signs(wide a) { return (unsigned)_mm256_movemask_ps(a); }
SN_INLINE wide wide_add(wide a, wide b) { return _mm256_add_ps(a, b); }
SN_INLINE wide wide_sub(wide a, wide b) { return _mm256_sub_ps(a, b); }
SN_INLINE wide wide_mul(wide a, wide b) { return _mm256_mul_ps(a, b); }
SN_INLINE wide wide_div(wide a, wide b) { return _mm256_div_ps(a, b); }
SN_INLINE wide wide_min(wide a, wide b) { return _mm256_min_ps(a, b); }
SN_INLINE wide wide_max(wide a, wide b) { return _mm256_max_ps(a, b); }
SN_INLINE wide wide_and(wide a, wide b) { return _mm256_and_ps(a, b); }
SN_INLINE wide wide_or(wide a, wide b) { return _mm256_or_ps(a, b); }
SN_INLINE wide wide_xor(wide a, wide b) { return _mm256_xor_ps(a, b); }
SN_INLINE wide wide_zip_low(wide a, wide b) { return _mm256_unpacklo_ps(a, b); }
SN_INLINE wide wide_zip_high(wide a, wide b) { return _mm256_unpackhi_ps(a, b); }
SN_INLINE wide wide_less(wide a, wide b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
SN_INLINE wide wide_madd(wide a, wide b, wide c) { return _mm256_fmadd_ps(a, b, c); }
SN_INLINE wide wide_nmadd(wide a, wide b, wide c) { return _mm256_fnmadd_ps(a, b, c); }
SN_INLINE wide wide_select(wide mask, wide yes, wide no) { return _mm256_blendv_ps(no, yes, mask); }
#define wide_shuffle(a, b, a0, a1, b0, b1) _mm256_shuffle_ps(a, b, _MM_SHUFFLE(b1, b0, a1, a0))
#define wide_spread(a, lane) _mm256_permute_ps(a, (lane)*0x55)

#endif
