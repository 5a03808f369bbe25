/* The portable form, in loops over lanes that compilers turn into 128-bit code. */
#ifndef SN_BASE_WIDE_BITS_PLAIN_H
#define SN_BASE_WIDE_BITS_PLAIN_H

#define WIDE_EACH_LANE(lane) SN_UNROLL for (unsigned lane = 0; (lane) < SN_LANES; (lane)++) // NOLINT

SN_INLINE wide wide_from_bits(const uint32_t bits[SN_LANES]) {
    wide out;
    memcpy(&out, bits, sizeof out);
    return out;
}

SN_INLINE wide wide_unpack_by_lane(const uint8_t *from, size_t width) {
    uint32_t mask = (1U << width) - 1;
    int32_t sign = (int32_t)(mask - mask / 2);
    float fields[SN_LANES];
    WIDE_EACH_LANE(lane) {
        int32_t bits = (int32_t)(sn_load_u32(from + width * lane / 8) >> width * lane % 8 & mask);
        fields[lane] = (float)((bits ^ sign) - sign);
    }
    return wide_join(quad_set(fields[0], fields[1], fields[2], fields[3]),
                     quad_set(fields[4], fields[5], fields[6], fields[7]));
}

#if defined(SN_WIDE_128) && (defined(SN_HAS_NEON) || defined(SN_HAS_SIMD128))
#include "base/wide/bits_lookup.h"
#elif defined(SN_WIDE_X86)
#include "base/wide/bits_sse2.h"
#else

/* Each lane's bits, read as a signed integer. */
SN_INLINE quad quad_from_ints(quad a) {
    int32_t ints[4];
    memcpy(ints, &a, sizeof ints);
    return quad_set((float)ints[0], (float)ints[1], (float)ints[2], (float)ints[3]);
}

/* Eight fields of 0 to 24 bits. May read 28 bytes. */
SN_INLINE wide wide_unpack(const uint8_t *from, size_t width) { return wide_unpack_by_lane(from, width); }

/* The same, for at most 16 bits. */
SN_INLINE wide wide_unpack_narrow(const uint8_t *from, size_t width) { return wide_unpack(from, width); }

/* All bits set in the lanes that `lanes` has a bit for. */
SN_INLINE wide wide_lane_mask(unsigned lanes) {
    uint32_t bits[SN_LANES];
    WIDE_EACH_LANE(lane) bits[lane] = lanes & 1U << lane ? UINT32_MAX : 0;
    return wide_from_bits(bits);
}

/* Deals signed 16-bit words out to the chosen lanes. The others get 0. May read 16 bytes. */
SN_INLINE wide wide_expand_words(const uint8_t *words, size_t lanes) {
    uint32_t bits[SN_LANES];
    WIDE_EACH_LANE(lane) {
        bits[lane] = (uint32_t)(int16_t)sn_load_u16(words);
        words += 2 * (lanes >> lane & 1);
    }
    wide dealt = wide_and(wide_from_bits(bits), wide_lane_mask((unsigned)lanes));
    return wide_join(quad_from_ints(dealt.low), quad_from_ints(dealt.high));
}

/* Looks up 16 nibbles, the low one of each byte first, in a rising table that changes only 14 and 15. */
SN_INLINE void bytes_from_nibbles(const uint8_t *nibbles, const uint8_t table[16], uint8_t *out) {
    const uint64_t ones = 0x0101010101010101U;
    SN_UNROLL for (size_t half = 0; half < 2; half++) {
        uint64_t bytes = sn_load_u32(nibbles + 4 * half);
        bytes = (bytes | bytes << 16) & 0x0000FFFF0000FFFFU;
        bytes = (bytes | bytes << 8) & 0x00FF00FF00FF00FFU;
        bytes = (bytes | bytes << 4) & 15 * ones;
        bytes += ((bytes + 2 * ones) >> 4 & ones) * (table[14] - 14U) +
                 ((bytes + ones) >> 4 & ones) * (table[15] - table[14] - 1U);
        memcpy(out + 8 * half, &bytes, sizeof bytes);
    }
}

#endif

/* The floats whose bits are (base + the top 6 bits of each 16-bit word) << 22. */
SN_INLINE wide wide_half_octaves(const uint8_t *words, unsigned base) {
    uint16_t codes[SN_LANES];
    uint32_t bits[SN_LANES];
    memcpy(codes, words, sizeof codes);
    for (unsigned lane = 0; lane < SN_LANES; lane++) bits[lane] = (base + (codes[lane] >> 10)) << 22;
    return wide_from_bits(bits);
}

/* Adds to each lane's bits (`offset` + that lane's 2 bits of `pairs`) << 22. */
SN_INLINE wide wide_add_half_octaves(wide a, uint32_t pairs, int offset) {
    uint32_t bits[SN_LANES];
    memcpy(bits, &a, sizeof bits);
    /* Sixteen-bit products move each pair to the top, which is a shift that every target has. */
    static const uint16_t lifts[SN_LANES] = {1 << 14, 1 << 12, 1 << 10, 1 << 8, 1 << 6, 1 << 4, 1 << 2, 1};
    uint16_t codes[SN_LANES];
    for (unsigned lane = 0; lane < SN_LANES; lane++) codes[lane] = (uint16_t)((uint16_t)pairs * lifts[lane]) >> 14;
    for (unsigned lane = 0; lane < SN_LANES; lane++) bits[lane] += (uint32_t)(codes[lane] + offset) << 22;
    return wide_from_bits(bits);
}

/* Whether the low 10 bits of any of eight 16-bit words lie in [first, end), with their low 3 bits among `lanes`. */
SN_INLINE bool wide_any_slot(const uint8_t *words, unsigned first, unsigned end, unsigned lanes) {
    unsigned found = 0;
    WIDE_EACH_LANE(lane) {
        unsigned slot = sn_load_u16(words + 2 * lane) & 1023;
        found |= (slot - first < end - first) & lanes >> slot % 8;
    }
    return found;
}

/* In each of `count` rows of 8 floats, sets each chosen lane i to lane sources[i] of the same row of `from`. */
SN_INLINE void wide_move_lanes(float *to, const float *from, size_t count, const uint8_t sources[SN_LANES],
                               unsigned lanes) {
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = sn_count_bits((lanes - 1) & ~lanes);
        const float *source = from + sources[lane];
        SN_UNROLL for (size_t row = 0; row < count; row++) to[row * SN_LANES + lane] = source[row * SN_LANES];
    }
}

#ifndef SN_WIDE_X86
/* The sum of the first `count` of 16 bytes. */
SN_INLINE size_t bytes_sum(const uint8_t *bytes, size_t count) {
    static const uint8_t window[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    const uint64_t even = 0x00FF00FF00FF00FFU;
    uint64_t low = sn_load_u64(bytes) & sn_load_u64(window + 16 - count);
    uint64_t high = sn_load_u64(bytes + 8) & sn_load_u64(window + 24 - count);
    return (size_t)(((low & even) + (low >> 8 & even) + (high & even) + (high >> 8 & even)) * 0x0001000100010001U >>
                    48);
}
#endif

#endif
