#ifndef SN_BASE_QUAD_WASM_H
#define SN_BASE_QUAD_WASM_H

#include "base/simd.h"

#include <wasm_simd128.h>

typedef v128_t quad;

SN_INLINE quad quad_set(float a, float b, float c, float d) { return wasm_f32x4_make(a, b, c, d); }
SN_INLINE quad quad_splat(float x) { return wasm_f32x4_splat(x); }
SN_INLINE quad quad_load(const float *from) { return wasm_v128_load(from); }
SN_INLINE void quad_store(float *to, quad a) { wasm_v128_store(to, a); }
SN_INLINE quad quad_add(quad a, quad b) { return wasm_f32x4_add(a, b); }
SN_INLINE quad quad_sub(quad a, quad b) { return wasm_f32x4_sub(a, b); }
SN_INLINE quad quad_mul(quad a, quad b) { return wasm_f32x4_mul(a, b); }
SN_INLINE quad quad_div(quad a, quad b) { return wasm_f32x4_div(a, b); }
SN_INLINE quad quad_sqrt(quad a) { return wasm_f32x4_sqrt(a); }
SN_INLINE quad quad_madd(quad a, quad b, quad c) { return quad_add(c, quad_mul(a, b)); }
SN_INLINE quad quad_nmadd(quad a, quad b, quad c) { return quad_sub(c, quad_mul(a, b)); }
SN_INLINE quad quad_less(quad a, quad b) { return wasm_f32x4_lt(a, b); }
SN_INLINE quad quad_and(quad a, quad b) { return wasm_v128_and(a, b); }
SN_INLINE quad quad_or(quad a, quad b) { return wasm_v128_or(a, b); }
SN_INLINE quad quad_xor(quad a, quad b) { return wasm_v128_xor(a, b); }
SN_INLINE quad quad_select(quad mask, quad yes, quad no) { return wasm_v128_bitselect(yes, no, mask); }
SN_INLINE unsigned quad_signs(quad a) { return (unsigned)wasm_i32x4_bitmask(a); }
SN_INLINE quad quad_zip_low(quad a, quad b) { return wasm_i32x4_shuffle(a, b, 0, 4, 1, 5); }
SN_INLINE quad quad_zip_high(quad a, quad b) { return wasm_i32x4_shuffle(a, b, 2, 6, 3, 7); }
#define quad_shuffle(a, b, a0, a1, b0, b1) wasm_i32x4_shuffle(a, b, a0, a1, (b0) + 4, (b1) + 4)

/* pmin and pmax give their first argument if either is NaN. */
SN_INLINE quad quad_min(quad a, quad b) { return wasm_f32x4_pmin(b, a); }
SN_INLINE quad quad_max(quad a, quad b) { return wasm_f32x4_pmax(b, a); }

SN_INLINE void quad_store3(float *to, quad a) {
    wasm_v128_store64_lane(to, a, 0);
    wasm_v128_store32_lane(to + 2, a, 2);
}

#endif
