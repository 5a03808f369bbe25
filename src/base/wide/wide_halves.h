/* Eight floats as two quads. Shuffles and zips act within each half. */
#ifndef SN_BASE_WIDE_HALVES_H
#define SN_BASE_WIDE_HALVES_H

typedef struct wide {
    quad low, high;
} wide;

SN_INLINE wide wide_join(quad low, quad high) { return (wide){low, high}; }
SN_INLINE quad wide_low(wide a) { return a.low; }
SN_INLINE quad wide_high(wide a) { return a.high; }
SN_INLINE wide wide_splat(float x) { return wide_join(quad_splat(x), quad_splat(x)); }
SN_INLINE wide wide_load(const float *from) { return wide_join(quad_load(from), quad_load(from + 4)); }
SN_INLINE wide wide_sqrt(wide a) { return wide_join(quad_sqrt(a.low), quad_sqrt(a.high)); }
SN_INLINE unsigned wide_signs(wide a) { return quad_signs(a.low) | quad_signs(a.high) << 4; }

/* The low halves of both, the high halves of both, and the high half with zeros below it. */
SN_INLINE wide wide_lows(wide a, wide b) { return wide_join(a.low, b.low); }
SN_INLINE wide wide_highs(wide a, wide b) { return wide_join(a.high, b.high); }
SN_INLINE wide wide_keep_high(wide a) { return wide_join(quad_splat(0), a.high); }

/* The same four floats in both halves. */
SN_INLINE wide wide_load_twice(const float *from) { return wide_join(quad_load(from), quad_load(from)); }

SN_INLINE void wide_store(float *to, wide a) {
    quad_store(to, a.low);
    quad_store(to + 4, a.high);
}

#define WIDE_OF_TWO(name)                                                                                              \
    SN_INLINE wide wide_##name(wide a, wide b) {                                                                       \
        return wide_join(quad_##name(a.low, b.low), quad_##name(a.high, b.high));                                      \
    }
#define WIDE_OF_THREE(name)                                                                                            \
    SN_INLINE wide wide_##name(wide a, wide b, wide c) {                                                               \
        return wide_join(quad_##name(a.low, b.low, c.low), quad_##name(a.high, b.high, c.high));                       \
    }

WIDE_OF_TWO(add)
WIDE_OF_TWO(sub)
WIDE_OF_TWO(mul)
WIDE_OF_TWO(div)
WIDE_OF_TWO(min)
WIDE_OF_TWO(max)
WIDE_OF_TWO(less)
WIDE_OF_TWO(and)
WIDE_OF_TWO(or)
WIDE_OF_TWO(xor)
WIDE_OF_TWO(zip_low)
WIDE_OF_TWO(zip_high)
WIDE_OF_THREE(madd)
WIDE_OF_THREE(nmadd)
WIDE_OF_THREE(select)

#define wide_shuffle(a, b, a0, a1, b0, b1)                                                                             \
    wide_join(quad_shuffle((a).low, (b).low, a0, a1, b0, b1), quad_shuffle((a).high, (b).high, a0, a1, b0, b1))

/* One lane of each half, spread over that half. */
#define wide_spread(a, lane) wide_shuffle(a, a, lane, lane, lane, lane)

#endif
