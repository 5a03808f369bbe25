/* Numbers at any address, in the little-endian order of every supported processor. */
#ifndef SN_BASE_BYTES_H
#define SN_BASE_BYTES_H

#include <stdint.h>
#include <string.h>

#define SN_DEFINE_LOAD(name, type)                                                                                     \
    static inline type sn_load_##name(const void *from) {                                                              \
        type value;                                                                                                    \
        memcpy(&value, from, sizeof value);                                                                            \
        return value;                                                                                                  \
    }

SN_DEFINE_LOAD(u16, uint16_t)
SN_DEFINE_LOAD(u32, uint32_t)
SN_DEFINE_LOAD(u64, uint64_t)
SN_DEFINE_LOAD(f32, float)
SN_DEFINE_LOAD(f64, double)

/* The number of bits that are set in a byte. */
static inline unsigned sn_count_bits(unsigned byte) {
#ifdef __POPCNT__
    return (unsigned)__builtin_popcount(byte);
#else
    return (byte * 0x08040201U >> 3 & 0x11111111U) * 0x11111111U >> 28;
#endif
}

#endif
