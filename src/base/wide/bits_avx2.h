#ifndef SN_BASE_WIDE_BITS_AVX2_H
#define SN_BASE_WIDE_BITS_AVX2_H

SN_INLINE __m128i bits_load64(const void *from) { return _mm_loadl_epi64(from); }
SN_INLINE __m128i bits_load128(const void *from) { return _mm_loadu_si128(from); }
SN_INLINE __m256i bits_load256(const void *from) { return _mm256_loadu_si256(from); }

/* Fields of up to 16 bits lie within one load. Otherwise the upper four lanes are loaded from byte width / 2. */
#define WIDE_FIELD_BYTES(bit) ((bit) / 8 * 0x01010101U + 0x03020100U)
#define WIDE_NEAR_BYTES(width, lane) WIDE_FIELD_BYTES((width) * (lane))
#define WIDE_FAR_BYTES(width, lane) WIDE_FIELD_BYTES((width) * (lane) - (lane) / 4 * ((width) / 2) * 8)
#define WIDE_RAISE(width, lane) (32 - (width) - (width) * (lane) % 8)
#define WIDE_LOWER(width, lane) (32 - (width))
#define WIDE_FIELDS(width)                                                                                             \
    {                                                                                                                  \
        WIDE_FOR_EACH_LANE(WIDE_NEAR_BYTES, width), WIDE_FOR_EACH_LANE(WIDE_FAR_BYTES, width),                         \
            WIDE_FOR_EACH_LANE(WIDE_RAISE, width), WIDE_FOR_EACH_LANE(WIDE_LOWER, width)                               \
    }

static const struct wide_fields {
    alignas(64) uint32_t near_bytes[SN_LANES];
    uint32_t far_bytes[SN_LANES], raise[SN_LANES], lower[SN_LANES];
} wide_fields[] = {WIDE_FOR_EACH_WIDTH(WIDE_FIELDS)};

SN_INLINE quad quad_from_ints(quad a) { return _mm_cvtepi32_ps(_mm_castps_si128(a)); }

SN_INLINE wide bits_extend(__m256i bits, const struct wide_fields *fields) {
    return _mm256_cvtepi32_ps(
        _mm256_srav_epi32(_mm256_sllv_epi32(bits, bits_load256(fields->raise)), bits_load256(fields->lower)));
}

SN_INLINE wide wide_unpack(const uint8_t *from, size_t width) {
    __m256i bits =
        _mm256_inserti128_si256(_mm256_castsi128_si256(bits_load128(from)), bits_load128(from + width / 2), 1);
    return bits_extend(_mm256_shuffle_epi8(bits, bits_load256(wide_fields[width].far_bytes)), wide_fields + width);
}

SN_INLINE wide wide_unpack_narrow(const uint8_t *from, size_t width) {
    __m256i bits = _mm256_broadcastsi128_si256(bits_load128(from));
    return bits_extend(_mm256_shuffle_epi8(bits, bits_load256(wide_fields[width].near_bytes)), wide_fields + width);
}

SN_INLINE wide wide_lane_mask(unsigned lanes) {
    __m256i bits = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_and_si256(_mm256_set1_epi32((int)lanes), bits), bits));
}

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

SN_INLINE wide wide_expand_words(const uint8_t *words, size_t lanes) {
    alignas(64) static const uint16_t deals[][SN_LANES] = {WIDE_DEALS_64(0U), WIDE_DEALS_64(64U), WIDE_DEALS_64(128U),
                                                           WIDE_DEALS_64(192U)};
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_shuffle_epi8(bits_load128(words), bits_load128(deals[lanes]))));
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

/* Lanes leave their vectors through memory, which takes the fewest instructions. `volatile` keeps it so. */
typedef union bits_spill {
    __m128i slots;
    __m256 values;
    uint16_t words[SN_LANES];
    uint32_t bits[SN_LANES];
} bits_spill;

SN_INLINE void wide_scatter_pairs(float *to, const uint8_t *words, wide a, wide b) {
    volatile bits_spill slots;
    slots.slots = _mm_and_si128(bits_load128(words), _mm_set1_epi16(1023));
    wide low = wide_zip_low(a, b);
    wide high = wide_zip_high(a, b);
    quad pairs[4] = {wide_low(low), wide_low(high), wide_high(low), wide_high(high)};
    SN_UNROLL for (size_t i = 0; i < 4; i++) {
        _mm_storel_pi((__m64 *)(void *)(to + 2 * (size_t)slots.words[2 * i]), pairs[i]);
        _mm_storeh_pi((__m64 *)(void *)(to + 2 * (size_t)slots.words[2 * i + 1]), pairs[i]);
    }
}

SN_INLINE void wide_scatter(float *to, const uint8_t *words, wide a) {
    volatile bits_spill slots;
    volatile bits_spill values;
    slots.slots = _mm_and_si128(bits_load128(words), _mm_set1_epi16(1023));
    values.values = a;
    SN_UNROLL for (size_t lane = 0; lane < SN_LANES; lane++) {
        uint32_t value = values.bits[lane];
        memcpy(to + slots.words[lane], &value, sizeof value);
    }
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
