#ifndef SN_BASE_WIDE_BITS_AVX2_H
#define SN_BASE_WIDE_BITS_AVX2_H

SN_INLINE __m128i bits_load64(const void *from) { return _mm_loadl_epi64(from); }
SN_INLINE __m128i bits_load128(const void *from) { return _mm_loadu_si128(from); }
SN_INLINE __m256i bits_load256(const void *from) { return _mm256_loadu_si256(from); }

/* The upper four lanes are loaded from byte width / 2. */
#define WIDE_FIELD_BIT(width, lane) ((width) * (lane) - (lane) / 4 * ((width) / 2) * 8)
#define WIDE_FIELD_BYTES(width, lane) (WIDE_FIELD_BIT(width, lane) / 8 * 0x01010101U + 0x03020100U)
#define WIDE_FIELD_RAISE(width, lane) (32 - (width)-WIDE_FIELD_BIT(width, lane) % 8)
#define WIDE_FIELD_LOWER(width, lane) (32 - (width))
#define WIDE_FIELDS(width)                                                                                             \
    {                                                                                                                  \
        WIDE_FOR_EACH_LANE(WIDE_FIELD_BYTES, width), WIDE_FOR_EACH_LANE(WIDE_FIELD_RAISE, width),                      \
            WIDE_FOR_EACH_LANE(WIDE_FIELD_LOWER, width)                                                                \
    }

static const struct wide_fields {
    alignas(32) uint32_t bytes[SN_LANES];
    uint32_t raise[SN_LANES], lower[SN_LANES];
} wide_fields[] = {WIDE_FOR_EACH_WIDTH(WIDE_FIELDS)};

SN_INLINE quad quad_from_ints(quad a) { return _mm_cvtepi32_ps(_mm_castps_si128(a)); }

SN_INLINE wide wide_unpack(const uint8_t *from, size_t width) {
    const struct wide_fields *fields = wide_fields + width;
    __m256i bits =
        _mm256_inserti128_si256(_mm256_castsi128_si256(bits_load128(from)), bits_load128(from + width / 2), 1);
    bits = _mm256_sllv_epi32(_mm256_shuffle_epi8(bits, bits_load256(fields->bytes)), bits_load256(fields->raise));
    return _mm256_cvtepi32_ps(_mm256_srav_epi32(bits, bits_load256(fields->lower)));
}

SN_INLINE wide wide_lane_mask(unsigned lanes) {
    __m256i bits = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_and_si256(_mm256_set1_epi32((int)lanes), bits), bits));
}

SN_INLINE wide wide_expand(wide packed, unsigned lanes) {
    /* One product spreads the bits over bytes, and another counts those below each. */
    uint64_t spread = (lanes * 0x0101010101010101U & 0x8040201008040201U) + 0x7F7F7F7F7F7F7F7FU;
    spread &= 0x8080808080808080U;
    __m256i order = _mm256_cvtepi8_epi32(_mm_cvtsi64_si128((int64_t)((spread >> 7) * 0x0101010101010100U | spread)));
    return _mm256_blendv_ps(_mm256_setzero_ps(), _mm256_permutevar8x32_ps(packed, order), _mm256_castsi256_ps(order));
}

SN_INLINE wide wide_half_octaves(const uint8_t *words, unsigned base) {
    __m256i codes = _mm256_slli_epi32(_mm256_srli_epi32(_mm256_cvtepu16_epi32(bits_load128(words)), 10), 22);
    return _mm256_castsi256_ps(_mm256_add_epi32(codes, _mm256_set1_epi32((int)(base << 22))));
}

SN_INLINE wide wide_add_half_octaves(wide a, uint32_t pairs, int offset) {
    __m256i codes = _mm256_sllv_epi32(_mm256_set1_epi32((int)pairs), _mm256_setr_epi32(22, 20, 18, 16, 14, 12, 10, 8));
    codes =
        _mm256_add_epi32(_mm256_and_si256(codes, _mm256_set1_epi32(3 << 22)), _mm256_set1_epi32(offset * (1 << 22)));
    return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(a), codes));
}

SN_INLINE bool wide_any_slot(const uint8_t *words, unsigned first, unsigned end, unsigned lanes) {
    __m256i slots = _mm256_and_si256(_mm256_cvtepu16_epi32(bits_load128(words)), _mm256_set1_epi32(1023));
    __m256i inside = _mm256_andnot_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32((int)first), slots),
                                         _mm256_cmpgt_epi32(_mm256_set1_epi32((int)end), slots));
    __m256i bits = _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_and_si256(slots, _mm256_set1_epi32(7)));
    return !_mm256_testz_si256(_mm256_and_si256(inside, bits), _mm256_set1_epi32((int)lanes));
}

SN_INLINE void wide_scatter_pairs(float *to, const uint8_t *words, wide a, wide b) {
    wide low = wide_zip_low(a, b);
    wide high = wide_zip_high(a, b);
    quad pairs[4] = {wide_low(low), wide_low(high), wide_high(low), wide_high(high)};
    SN_UNROLL for (size_t i = 0; i < 4; i++) {
        _mm_storel_pi((__m64 *)(void *)(to + 2 * (size_t)(sn_load_u16(words + 4 * i) & 1023)), pairs[i]);
        _mm_storeh_pi((__m64 *)(void *)(to + 2 * (size_t)(sn_load_u16(words + 4 * i + 2) & 1023)), pairs[i]);
    }
}

SN_INLINE void wide_scatter(float *to, const uint8_t *words, wide a) {
    /* Going through memory leaves the vector units free. */
    alignas(32) uint32_t values[SN_LANES];
    _mm256_store_si256((__m256i *)(void *)values, _mm256_castps_si256(a));
    SN_UNROLL for (size_t lane = 0; lane < SN_LANES; lane++) {
        uint32_t value = ((volatile uint32_t *)values)[lane];
        memcpy(to + (sn_load_u16(words + 2 * lane) & 1023), &value, sizeof value);
    }
}

SN_INLINE void bytes_from_nibbles(const uint8_t *nibbles, const uint8_t table[16], uint8_t *out) {
    __m128i both = bits_load64(nibbles);
    both = _mm_and_si128(_mm_unpacklo_epi8(both, _mm_srli_epi16(both, 4)), _mm_set1_epi8(15));
    _mm_storeu_si128((__m128i *)(void *)out, _mm_shuffle_epi8(bits_load128(table), both));
}

SN_INLINE size_t bytes_sum(const uint8_t *bytes, size_t count) {
    static const uint8_t window[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    __m128i sums =
        _mm_sad_epu8(_mm_and_si128(bits_load128(bytes), bits_load128(window + 16 - count)), _mm_setzero_si128());
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums)));
}

#endif
