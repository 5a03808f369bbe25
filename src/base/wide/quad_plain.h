/* Four floats in plain C. Every other quad_*.h does what this does. */
#ifndef SN_BASE_QUAD_PLAIN_H
#define SN_BASE_QUAD_PLAIN_H

#include "base/simd.h"

#include <math.h>
#include <string.h>

/* Inlined and unrolled by force, a kernel in plain C takes minutes to compile. */
#undef SN_INLINE
#undef SN_UNROLL
#define SN_INLINE static inline
#define SN_UNROLL

typedef union quad {
    float f[4];
    uint32_t bits[4];
} quad;

#define QUAD_EACH(field, expression)                                                                                   \
    quad out;                                                                                                          \
    for (int i = 0; i < 4; i++) out.field[i] = (expression);                                                           \
    return out

static inline quad quad_set(float a, float b, float c, float d) { return (quad){{a, b, c, d}}; }
static inline quad quad_splat(float x) { return quad_set(x, x, x, x); }
static inline quad quad_load(const float *from) { QUAD_EACH(f, from[i]); }
static inline void quad_store(float *to, quad a) { memcpy(to, a.f, 16); }
static inline void quad_store3(float *to, quad a) { memcpy(to, a.f, 12); }
static inline quad quad_add(quad a, quad b) { QUAD_EACH(f, a.f[i] + b.f[i]); }
static inline quad quad_sub(quad a, quad b) { QUAD_EACH(f, a.f[i] - b.f[i]); }
static inline quad quad_mul(quad a, quad b) { QUAD_EACH(f, a.f[i] * b.f[i]); }
static inline quad quad_div(quad a, quad b) { QUAD_EACH(f, a.f[i] / b.f[i]); }
static inline quad quad_sqrt(quad a) { QUAD_EACH(f, sqrtf(a.f[i])); }

/* c + a * b, and c - a * b. */
static inline quad quad_madd(quad a, quad b, quad c) { QUAD_EACH(f, c.f[i] + a.f[i] * b.f[i]); }
static inline quad quad_nmadd(quad a, quad b, quad c) { QUAD_EACH(f, c.f[i] - a.f[i] * b.f[i]); }

/* Both give `b` if either is NaN. */
static inline quad quad_min(quad a, quad b) { QUAD_EACH(f, a.f[i] < b.f[i] ? a.f[i] : b.f[i]); }
static inline quad quad_max(quad a, quad b) { QUAD_EACH(f, a.f[i] > b.f[i] ? a.f[i] : b.f[i]); }

static inline quad quad_less(quad a, quad b) { QUAD_EACH(bits, a.f[i] < b.f[i] ? UINT32_MAX : 0); }
static inline quad quad_and(quad a, quad b) { QUAD_EACH(bits, a.bits[i] & b.bits[i]); }
static inline quad quad_or(quad a, quad b) { QUAD_EACH(bits, a.bits[i] | b.bits[i]); }
static inline quad quad_xor(quad a, quad b) { QUAD_EACH(bits, a.bits[i] ^ b.bits[i]); }
static inline quad quad_select(quad mask, quad yes, quad no) {
    QUAD_EACH(bits, mask.bits[i] ? yes.bits[i] : no.bits[i]);
}

/* Bit i is lane i's sign. */
static inline unsigned quad_signs(quad a) {
    return a.bits[0] >> 31 | a.bits[1] >> 31 << 1 | a.bits[2] >> 31 << 2 | a.bits[3] >> 31 << 3;
}

/* Two lanes of `a`, then two of `b`. The lane numbers are constants. */
static inline quad quad_shuffle(quad a, quad b, int a0, int a1, int b0, int b1) {
    return (quad){.bits = {a.bits[a0], a.bits[a1], b.bits[b0], b.bits[b1]}};
}

static inline quad quad_zip_low(quad a, quad b) { return (quad){.bits = {a.bits[0], b.bits[0], a.bits[1], b.bits[1]}}; }
static inline quad quad_zip_high(quad a, quad b) {
    return (quad){.bits = {a.bits[2], b.bits[2], a.bits[3], b.bits[3]}};
}

#endif
