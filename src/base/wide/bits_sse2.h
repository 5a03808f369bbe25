/* The operations of bits_plain.h for SSE2, which has no byte shuffle and no shift that differs by lane. */
#ifndef SN_BASE_WIDE_BITS_SSE2_H
#define SN_BASE_WIDE_BITS_SSE2_H

#define WIDE_SHIFTS(width)                                                                                             \
    {                                                                                                                  \
        {(width) % 2 * 4}, {2 * (width)}, {32 - (width)}, { (32 - 2 * (width)) & 63 }                                  \
    }

static const struct wide_shifts {
    alignas(64) uint64_t upper_half[2];
    uint64_t second_pair[2], even_field[2], odd_field[2];
} wide_shifts[] = {WIDE_FOR_EACH_WIDTH(WIDE_SHIFTS)};

SN_INLINE wide bits_to_floats(__m128i low, __m128i high) {
    return wide_join(_mm_cvtepi32_ps(low), _mm_cvtepi32_ps(high));
}

/* Each pair of fields gets a lane, and then the even fields and the odd ones are raised to the top of it. */
SN_INLINE wide wide_unpack_narrow(const uint8_t *from, size_t width) {
    const struct wide_shifts *shifts = wide_shifts + width;
    __m128i upper = _mm_srl_epi64(bits_load64(from + width / 2), bits_load128(shifts->upper_half));
    __m128i halves = _mm_unpacklo_epi64(bits_load64(from), upper);
    __m128i seconds = _mm_srl_epi64(halves, bits_load128(shifts->second_pair));
    __m128i pairs = _mm_castps_si128(quad_shuffle(_mm_castsi128_ps(halves), _mm_castsi128_ps(seconds), 0, 2, 0, 2));
    pairs = _mm_shuffle_epi32(pairs, _MM_SHUFFLE(3, 1, 2, 0));
    __m128i spare = bits_load128(shifts->even_field);
    __m128i even = _mm_sra_epi32(_mm_sll_epi32(pairs, spare), spare);
    __m128i odd = _mm_sra_epi32(_mm_sll_epi32(pairs, bits_load128(shifts->odd_field)), spare);
    return bits_to_floats(_mm_unpacklo_epi32(even, odd), _mm_unpackhi_epi32(even, odd));
}

SN_INLINE wide wide_unpack(const uint8_t *from, size_t width) {
    return SN_RARELY(width > 16) ? wide_unpack_by_lane(from, width) : wide_unpack_narrow(from, width);
}

/* wide_lane_mask in 16-bit words. A deal is negative for a lane that gets nothing. */
SN_INLINE __m128i bits_word_mask(size_t lanes) {
    return _mm_cmpgt_epi16(bits_load128(wide_deals[lanes]), _mm_setzero_si128());
}

SN_INLINE wide wide_lane_mask(unsigned lanes) {
    __m128i chosen = bits_word_mask(lanes);
    return wide_join(_mm_castsi128_ps(_mm_unpacklo_epi16(chosen, chosen)),
                     _mm_castsi128_ps(_mm_unpackhi_epi16(chosen, chosen)));
}

SN_INLINE wide wide_expand_words(const uint8_t *words, size_t lanes) {
#define WIDE_DEALT(lane) (short)sn_load_u16(words + (wide_deals[lanes][lane] & 15))
    __m128i dealt = _mm_setr_epi16(WIDE_DEALT(0), WIDE_DEALT(1), WIDE_DEALT(2), WIDE_DEALT(3), WIDE_DEALT(4),
                                   WIDE_DEALT(5), WIDE_DEALT(6), WIDE_DEALT(7));
    dealt = _mm_and_si128(dealt, bits_word_mask(lanes));
    __m128i signs = _mm_srai_epi16(dealt, 15);
    return bits_to_floats(_mm_unpacklo_epi16(dealt, signs), _mm_unpackhi_epi16(dealt, signs));
}

SN_INLINE void bytes_from_nibbles(const uint8_t *nibbles, const uint8_t table[16], uint8_t *out) {
    __m128i bytes = bits_spread_nibbles(nibbles);
    SN_UNROLL for (size_t nibble = 15; nibble >= 14; nibble--) {
        __m128i found = _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)nibble));
        bytes = _mm_max_epu8(bytes, _mm_and_si128(found, _mm_set1_epi8((char)table[nibble])));
    }
    _mm_storeu_si128((__m128i *)(void *)out, bytes);
}

#endif
