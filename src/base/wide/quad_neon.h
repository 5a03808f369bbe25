#ifndef SN_BASE_QUAD_NEON_H
#define SN_BASE_QUAD_NEON_H

#include "base/simd.h"

#include <arm_neon.h>

typedef float32x4_t quad;

SN_INLINE uint32x4_t quad_bits(quad a) { return vreinterpretq_u32_f32(a); }

SN_INLINE quad quad_set(float a, float b, float c, float d) { return (quad){a, b, c, d}; }
SN_INLINE quad quad_splat(float x) { return vdupq_n_f32(x); }
SN_INLINE quad quad_load(const float *from) { return vld1q_f32(from); }
SN_INLINE void quad_store(float *to, quad a) { vst1q_f32(to, a); }
SN_INLINE quad quad_add(quad a, quad b) { return vaddq_f32(a, b); }
SN_INLINE quad quad_sub(quad a, quad b) { return vsubq_f32(a, b); }
SN_INLINE quad quad_mul(quad a, quad b) { return vmulq_f32(a, b); }
SN_INLINE quad quad_div(quad a, quad b) { return vdivq_f32(a, b); }
SN_INLINE quad quad_sqrt(quad a) { return vsqrtq_f32(a); }
SN_INLINE quad quad_madd(quad a, quad b, quad c) { return vfmaq_f32(c, a, b); }
SN_INLINE quad quad_nmadd(quad a, quad b, quad c) { return vfmsq_f32(c, a, b); }
SN_INLINE quad quad_less(quad a, quad b) { return vreinterpretq_f32_u32(vcltq_f32(a, b)); }
SN_INLINE quad quad_and(quad a, quad b) { return vreinterpretq_f32_u32(vandq_u32(quad_bits(a), quad_bits(b))); }
SN_INLINE quad quad_or(quad a, quad b) { return vreinterpretq_f32_u32(vorrq_u32(quad_bits(a), quad_bits(b))); }
SN_INLINE quad quad_xor(quad a, quad b) { return vreinterpretq_f32_u32(veorq_u32(quad_bits(a), quad_bits(b))); }
SN_INLINE quad quad_select(quad mask, quad yes, quad no) { return vbslq_f32(quad_bits(mask), yes, no); }
SN_INLINE quad quad_zip_low(quad a, quad b) { return vzip1q_f32(a, b); }
SN_INLINE quad quad_zip_high(quad a, quad b) { return vzip2q_f32(a, b); }

/* NEON's own minimum and maximum treat NaN the same in either place. */
SN_INLINE quad quad_min(quad a, quad b) { return quad_select(quad_less(a, b), a, b); }
SN_INLINE quad quad_max(quad a, quad b) { return quad_select(quad_less(b, a), a, b); }

SN_INLINE void quad_store3(float *to, quad a) {
    vst1_f32(to, vget_low_f32(a));
    vst1q_lane_f32(to + 2, a, 2);
}

SN_INLINE unsigned quad_signs(quad a) {
    return vaddvq_u32(vandq_u32(vcltzq_s32(vreinterpretq_s32_f32(a)), (uint32x4_t){1, 2, 4, 8}));
}

#ifdef __clang__
#define quad_shuffle(a, b, a0, a1, b0, b1) __builtin_shufflevector(a, b, a0, a1, (b0) + 4, (b1) + 4)
#else
#define quad_shuffle(a, b, a0, a1, b0, b1) __builtin_shuffle(a, b, (uint32x4_t){a0, a1, (b0) + 4, (b1) + 4})
#endif

#endif
