/* What the tests share: cmocka, seeded random values, and an allocator that fails on request. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/algebra.h"
#include "base/memory.h"
#include "sinew/sinew.h"

#include <string.h>

void check_near(double got, double wanted, double tolerance, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* NaN is near nothing. */
#define assert_near(got, wanted, tolerance) check_near(got, wanted, tolerance, __FILE__, __LINE__)
#define assert_vec3_near(got, wanted, tolerance) assert_near(vec3_distance(got, wanted), 0, tolerance)
#define assert_same_rotation(got, wanted, radians) assert_near(quat_angle(got, wanted), 0, radians)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

#define VEC3(x, y, z) ((sn_vec3){x, y, z})

extern const sn_simd every_simd[3];

uint32_t random_below(uint64_t *seed, uint32_t limit);
float random_between(uint64_t *seed, float low, float high);
sn_vec3 random_vec3(uint64_t *seed, float reach);
sn_quat random_rotation(uint64_t *seed);

/* Nodes named n0, n1 and so on, with parents in any order, and morphs named m0, m1 and so on. */
sn_skeleton *random_skeleton(uint64_t *seed, uint32_t node_count, uint32_t morph_count, sn_simd simd);

/* Scales are not uniform, and some are negative. */
sn_pose *random_pose(uint64_t *seed, const sn_skeleton *skeleton);

/* A node's model-space matrix, by the plainest method in double precision. */
sn_dmat4 reference_matrix(const sn_pose *pose, int32_t node);

/* Runs `job` again and again, failing its first allocation, then its second, until it succeeds. Each failure must be
 * reported as SN_ERROR_MEMORY, and nothing may leak. */
void fail_every_allocation(bool (*job)(const sn_allocator *allocator, void *user, sn_error *error), void *user);

/* Saves an input for fuzzers to start from, if $SINEW_SEEDS names a folder. `ending` is such as ".fbx". */
void keep_seed(const char *ending, const void *bytes, size_t size);

#endif
