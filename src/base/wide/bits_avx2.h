#ifndef SN_BASE_WIDE_BITS_AVX2_H
#define SN_BASE_WIDE_BITS_AVX2_H

SN_INLINE __m256i bits_load256(const void *from) { return _mm256_loadu_si256(from); }

/* Fields of up to 16 bits lie within one load. Otherwise the upper four lanes are loaded from byte width / 2. */
#define WIDE_FIELD_BYTES(bit) ((bit) / 8 * 0x01010101U + 0x03020100U)
#define WIDE_NEAR_BYTES(width, lane) WIDE_FIELD_BYTES((width) * (lane))
#define WIDE_FAR_BYTES(width, lane) WIDE_FIELD_BYTES((width) * (lane) - (lane) / 4 * ((width) / 2) * 8)
#define WIDE_RAISE(width, lane) (32 - (width) - (width) * (lane) % 8)
#define WIDE_LOWER(width, lane) (32 - (width))
#define WIDE_NEAR_ROW(width) WIDE_FOR_EACH_LANE(WIDE_NEAR_BYTES, width)
#define WIDE_FAR_ROW(width) WIDE_FOR_EACH_LANE(WIDE_FAR_BYTES, width)
#define WIDE_RAISE_ROW(width) WIDE_FOR_EACH_LANE(WIDE_RAISE, width)
#define WIDE_LOWER_ROW(width) WIDE_FOR_EACH_LANE(WIDE_LOWER, width)

typedef uint32_t bits_table[25][SN_LANES]; /* a row for each width */

static const struct {
    alignas(32) bits_table near_bytes;
    bits_table far_bytes, raise, lower;
} wide_fields = {{WIDE_FOR_EACH_WIDTH(WIDE_NEAR_ROW)},
                 {WIDE_FOR_EACH_WIDTH(WIDE_FAR_ROW)},
                 {WIDE_FOR_EACH_WIDTH(WIDE_RAISE_ROW)},
                 {WIDE_FOR_EACH_WIDTH(WIDE_LOWER_ROW)}};

SN_INLINE wide bits_extend(__m256i bits, size_t width) {
    bits = _mm256_sllv_epi32(bits, bits_load256(wide_fields.raise[width]));
    return _mm256_cvtepi32_ps(_mm256_srav_epi32(bits, bits_load256(wide_fields.lower[width])));
}

SN_INLINE wide wide_unpack(const uint8_t *from, size_t width) {
    __m256i bits =
        _mm256_inserti128_si256(_mm256_castsi128_si256(bits_load128(from)), bits_load128(from + width / 2), 1);
    return bits_extend(_mm256_shuffle_epi8(bits, bits_load256(wide_fields.far_bytes[width])), width);
}

SN_INLINE wide wide_unpack_narrow(const uint8_t *from, size_t width) {
    __m256i bits = _mm256_broadcastsi128_si256(bits_load128(from));
    return bits_extend(_mm256_shuffle_epi8(bits, bits_load256(wide_fields.near_bytes[width])), width);
}

SN_INLINE wide wide_lane_mask(unsigned lanes) {
    __m256i bits = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_and_si256(_mm256_set1_epi32((int)lanes), bits), bits));
}

SN_INLINE wide wide_expand_words(const uint8_t *words, size_t lanes) {
    return _mm256_cvtepi32_ps(
        _mm256_cvtepi16_epi32(_mm_shuffle_epi8(bits_load128(words), bits_load128(wide_deals[lanes]))));
}

SN_INLINE wide wide_half_octaves(const uint8_t *words, unsigned base) {
    __m256i codes = _mm256_slli_epi32(_mm256_srli_epi32(_mm256_cvtepu16_epi32(bits_load128(words)), 10), 22);
    return _mm256_castsi256_ps(_mm256_add_epi32(codes, _mm256_set1_epi32((int)(base << 22))));
}

SN_INLINE wide wide_add_half_octaves(wide a, uint32_t pairs, int offset) {
    __m256i codes = _mm256_srlv_epi32(_mm256_set1_epi32((int)pairs), _mm256_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14));
    __m256i choices = _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32(offset));
    wide chosen = _mm256_permutevar_ps(_mm256_castsi256_ps(_mm256_slli_epi32(choices, 22)), codes);
    return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(a), _mm256_castps_si256(chosen)));
}

SN_INLINE bool wide_any_slot(const uint8_t *words, unsigned first, unsigned end, unsigned lanes) {
    __m256i slots = _mm256_and_si256(_mm256_cvtepu16_epi32(bits_load128(words)), _mm256_set1_epi32(1023));
    __m256i inside = _mm256_andnot_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32((int)first), slots),
                                         _mm256_cmpgt_epi32(_mm256_set1_epi32((int)end), slots));
    __m256i bits = _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_and_si256(slots, _mm256_set1_epi32(7)));
    return !_mm256_testz_si256(_mm256_and_si256(inside, bits), _mm256_set1_epi32((int)lanes));
}

SN_INLINE void wide_move_lanes(float *to, const float *from, size_t count, const uint8_t sources[SN_LANES],
                               unsigned lanes) {
    if (!lanes) return;
    __m256i order = _mm256_cvtepu8_epi32(bits_load64(sources));
    wide mask = wide_lane_mask(lanes);
    SN_UNROLL for (size_t i = 0; i < count * SN_LANES; i += SN_LANES)
        wide_store(to + i, wide_select(mask, _mm256_permutevar8x32_ps(wide_load(from + i), order), wide_load(to + i)));
}

SN_INLINE void bytes_from_nibbles(const uint8_t *nibbles, const uint8_t table[16], uint8_t *out) {
    _mm_storeu_si128((__m128i *)(void *)out, _mm_shuffle_epi8(bits_load128(table), bits_spread_nibbles(nibbles)));
}

#endif
