/* The operations of bits_plain.h for NEON and WebAssembly, which both move bytes by a table of indices. */
#ifndef SN_BASE_WIDE_BITS_LOOKUP_H
#define SN_BASE_WIDE_BITS_LOOKUP_H

typedef uint8_t quad_bytes __attribute__((vector_size(16)));
typedef int32_t quad_ints __attribute__((vector_size(16)));
typedef uint32_t quad_words __attribute__((vector_size(16)));
typedef uint64_t quad_longs __attribute__((vector_size(16)));
typedef float quad_floats __attribute__((vector_size(16)));

/* An index past 15 gives 0. */
SN_INLINE quad_words quad_look_up(quad_bytes table, quad_bytes indices) {
#ifdef SN_HAS_NEON
    return (quad_words)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)indices);
#else
    return (quad_words)wasm_i8x16_swizzle((v128_t)table, (v128_t)indices);
#endif
}

SN_INLINE quad_bytes quad_load_bytes(const void *from) {
    quad_bytes bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

SN_INLINE quad quad_from_ints(quad a) { return (quad) __builtin_convertvector((quad_ints)a, quad_floats); }

/* A product raises each field to the top of its lane, as WebAssembly has no shift that differs by lane.
 * The upper four lanes are loaded from byte width / 2. */
#define WIDE_FIELD_BYTES(width, lane) (((width) * (lane) / 8 - (lane) / 4 * ((width) / 2)) * 0x01010101U + 0x03020100U)
#define WIDE_FIELD_LIFT(width, lane) ((width) ? (uint32_t)(1ULL << (32 - (width) - (width) * (lane) % 8)) : 0)
#define WIDE_FIELDS(width)                                                                                             \
    { WIDE_FOR_EACH_LANE(WIDE_FIELD_BYTES, width), WIDE_FOR_EACH_LANE(WIDE_FIELD_LIFT, width) }

static const struct wide_fields {
    alignas(64) uint32_t bytes[SN_LANES];
    uint32_t lifts[SN_LANES];
} wide_fields[] = {WIDE_FOR_EACH_WIDTH(WIDE_FIELDS)};

SN_INLINE quad quad_unpack(const uint8_t *from, size_t width, size_t first) {
    quad_words bits = quad_look_up(quad_load_bytes(from), quad_load_bytes(wide_fields[width].bytes + first));
    bits *= (quad_words)quad_load_bytes(wide_fields[width].lifts + first);
    return quad_from_ints((quad)((quad_ints)bits >> (int32_t)((32 - width) % 32)));
}

SN_INLINE wide wide_unpack(const uint8_t *from, size_t width) {
    return wide_join(quad_unpack(from, width, 0), quad_unpack(from + width / 2, width, 4));
}

SN_INLINE wide wide_unpack_narrow(const uint8_t *from, size_t width) { return wide_unpack(from, width); }

SN_INLINE wide wide_lane_mask(unsigned lanes) {
    quad_words low = {1, 2, 4, 8};
    return wide_join((quad)((low & lanes) != 0), (quad)((low << 4 & lanes) != 0));
}

/* For each mask of four lanes: the indices that move the next 16-bit word to the top of each chosen lane. */
#define WIDE_RANK(bits) (((bits)&1) + ((bits) >> 1 & 1) + ((bits) >> 2 & 1))
#define WIDE_DEAL(mask, lane)                                                                                          \
    ((mask) >> (lane)&1 ? 0x01008080U + 0x02020000U * WIDE_RANK((mask) & ((1 << (lane)) - 1)) : 0x80808080U)
#define WIDE_DEALS(mask)                                                                                               \
    { WIDE_DEAL(mask, 0), WIDE_DEAL(mask, 1), WIDE_DEAL(mask, 2), WIDE_DEAL(mask, 3) }
#define WIDE_DEALS_4(mask) WIDE_DEALS(mask), WIDE_DEALS((mask) + 1), WIDE_DEALS((mask) + 2), WIDE_DEALS((mask) + 3)

SN_INLINE quad quad_expand_words(const uint8_t *words, size_t lanes) {
    static const quad_words deals[] = {WIDE_DEALS_4(0), WIDE_DEALS_4(4), WIDE_DEALS_4(8), WIDE_DEALS_4(12)};
    quad_words dealt = quad_look_up((quad_bytes)(quad_longs){sn_load_u64(words)}, (quad_bytes)deals[lanes]);
    return quad_from_ints((quad)((quad_ints)dealt >> 16));
}

SN_INLINE wide wide_expand_words(const uint8_t *words, size_t lanes) {
    return wide_join(quad_expand_words(words, lanes & 15),
                     quad_expand_words(words + 2 * sn_count_bits(lanes & 15), lanes >> 4));
}

SN_INLINE void bytes_from_nibbles(const uint8_t *nibbles, const uint8_t table[16], uint8_t *out) {
    quad_bytes both = (quad_bytes)(quad_longs){sn_load_u64(nibbles)};
    quad_words twice = quad_look_up(both, (quad_bytes){0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7});
    quad_words indices = (twice & 0x000F000FU) | (twice >> 4 & 0x0F000F00U);
    quad_words found = quad_look_up(quad_load_bytes(table), (quad_bytes)indices);
    memcpy(out, &found, sizeof found);
}

#endif
