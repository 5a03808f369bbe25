#include "base/simd.h"

#if defined(SN_HAS_AVX2) && defined(_MSC_VER)
#include <intrin.h>

static bool processor_has_avx2(void) {
    const int fma_popcnt_osxsave_avx_f16c = 1 << 12 | 1 << 23 | 1 << 27 | 1 << 28 | 1 << 29;
    const int bmi_avx2_bmi2 = 1 << 3 | 1 << 5 | 1 << 8;
    int registers[4];
    __cpuid(registers, 1);
    if ((registers[2] & fma_popcnt_osxsave_avx_f16c) != fma_popcnt_osxsave_avx_f16c || (_xgetbv(0) & 6) != 6)
        return false;
    __cpuidex(registers, 7, 0);
    return (registers[1] & bmi_avx2_bmi2) == bmi_avx2_bmi2;
}
#elif defined(SN_HAS_AVX2)
static bool processor_has_avx2(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}
#else
static bool processor_has_avx2(void) { return false; }
#endif

#if defined(SN_HAS_SSE2)
#define SIMD_128_NAME "SSE2"
#elif defined(SN_HAS_NEON)
#define SIMD_128_NAME "NEON"
#elif defined(SN_HAS_SIMD128)
#define SIMD_128_NAME "SIMD128"
#else
#define SIMD_128_NAME "plain C"
#endif

sn_simd sn_simd_resolve(sn_simd wanted) {
    if (wanted == SN_SIMD_PLAIN) return SN_SIMD_PLAIN;
    return wanted != SN_SIMD_128 && processor_has_avx2() ? SN_SIMD_AVX2 : SN_SIMD_128;
}

const char *sn_simd_name(sn_simd simd) {
    simd = sn_simd_resolve(simd);
    if (simd == SN_SIMD_AVX2) return "AVX2";
    return simd == SN_SIMD_128 ? SIMD_128_NAME : "plain C";
}
