#include "base/checksum.h"

#include <string.h>

static const uint64_t checksum_primes[5] = {0x9E3779B185EBCA87U, 0xC2B2AE3D27D4EB4FU, 0x165667B19E3779F9U,
                                            0x85EBCA77C2B2AE63U, 0x27D4EB2F165667C5U};

static uint64_t checksum_rotate(uint64_t value, unsigned bits) { return value << bits | value >> (64 - bits); }

static uint64_t checksum_round(uint64_t state, uint64_t input) {
    return checksum_rotate(state + input * checksum_primes[1], 31) * checksum_primes[0];
}

static inline uint64_t checksum_read(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

uint64_t sn_checksum(const void *bytes, size_t size, uint64_t seed) {
    const uint64_t *prime = checksum_primes;
    const uint8_t *input = bytes;
    size_t at = 0;
    uint64_t hash = seed + prime[4];
    if (size >= 32) {
        uint64_t lanes[4] = {seed + prime[0] + prime[1], seed + prime[1], seed, seed - prime[0]};
        for (; size - at >= 32; at += 32)
            for (size_t i = 0; i < 4; i++) lanes[i] = checksum_round(lanes[i], checksum_read(input + at + 8 * i, 8));
        hash = checksum_rotate(lanes[0], 1) + checksum_rotate(lanes[1], 7) + checksum_rotate(lanes[2], 12) +
               checksum_rotate(lanes[3], 18);
        for (size_t i = 0; i < 4; i++) hash = (hash ^ checksum_round(0, lanes[i])) * prime[0] + prime[3];
    }
    hash += size;
    for (; size - at >= 8; at += 8)
        hash = checksum_rotate(hash ^ checksum_round(0, checksum_read(input + at, 8)), 27) * prime[0] + prime[3];
    for (; size - at >= 4; at += 4)
        hash = checksum_rotate(hash ^ checksum_read(input + at, 4) * prime[0], 23) * prime[1] + prime[2];
    for (; at < size; at++) hash = checksum_rotate(hash ^ input[at] * prime[4], 11) * prime[0];
    hash = (hash ^ hash >> 33) * prime[1];
    hash = (hash ^ hash >> 29) * prime[2];
    return hash ^ hash >> 32;
}
