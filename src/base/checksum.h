#ifndef SN_BASE_CHECKSUM_H
#define SN_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* XXH64. It finds damage, not tampering: validation does not rely on it. */
uint64_t sn_checksum(const void *bytes, size_t size, uint64_t seed);

#endif
