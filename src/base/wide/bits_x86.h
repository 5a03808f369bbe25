/* What bits_sse2.h and bits_avx2.h share. */
#ifndef SN_BASE_WIDE_BITS_X86_H
#define SN_BASE_WIDE_BITS_X86_H

SN_INLINE __m128i bits_load64(const void *from) { return _mm_loadl_epi64(from); }
SN_INLINE __m128i bits_load128(const void *from) { return _mm_loadu_si128(from); }
SN_INLINE quad quad_from_ints(quad a) { return _mm_cvtepi32_ps(_mm_castps_si128(a)); }

/* For each mask: the bytes that move 16-bit words to its lanes. A word's rank is the sum of the bits below its lane. */
#define WIDE_RANK(bits) (((bits)*0x08040201U >> 3 & 0x11111111U) * 0x11111111U >> 28)
#define WIDE_DEAL(mask, lane) ((mask) >> (lane)&1 ? 0x0100 + 0x0202 * WIDE_RANK((mask) & ((1U << (lane)) - 1)) : 0x8080)
#define WIDE_DEALS_1(mask) WIDE_FOR_EACH_LANE(WIDE_DEAL, mask)
#define WIDE_DEALS_4(mask)                                                                                             \
    WIDE_DEALS_1(mask), WIDE_DEALS_1((mask) + 1), WIDE_DEALS_1((mask) + 2), WIDE_DEALS_1((mask) + 3)
#define WIDE_DEALS_16(mask)                                                                                            \
    WIDE_DEALS_4(mask), WIDE_DEALS_4((mask) + 4), WIDE_DEALS_4((mask) + 8), WIDE_DEALS_4((mask) + 12)
#define WIDE_DEALS_64(mask)                                                                                            \
    WIDE_DEALS_16(mask), WIDE_DEALS_16((mask) + 16), WIDE_DEALS_16((mask) + 32), WIDE_DEALS_16((mask) + 48)

alignas(64) static const uint16_t wide_deals[][SN_LANES] = {WIDE_DEALS_64(0U), WIDE_DEALS_64(64U), WIDE_DEALS_64(128U),
                                                            WIDE_DEALS_64(192U)};

/* Sixteen nibbles, the low one of each byte first, each in a byte. */
SN_INLINE __m128i bits_spread_nibbles(const uint8_t *nibbles) {
    __m128i both = bits_load64(nibbles);
    return _mm_and_si128(_mm_unpacklo_epi8(both, _mm_srli_epi16(both, 4)), _mm_set1_epi8(15));
}

SN_INLINE size_t bytes_sum(const uint8_t *bytes, size_t count) {
    static const uint8_t window[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    __m128i sums =
        _mm_sad_epu8(_mm_and_si128(bits_load128(bytes), bits_load128(window + 16 - count)), _mm_setzero_si128());
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums)));
}

#endif
