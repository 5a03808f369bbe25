#include "support/support.h"

#include "base/checksum.h"

#include <stdio.h>
#include <stdlib.h>

const sn_simd every_simd[3] = {SN_SIMD_PLAIN, SN_SIMD_128, SN_SIMD_BEST};

void check_near(double got, double wanted, double tolerance, const char *file, int line) {
    if (fabs(got - wanted) <= tolerance) return;
    print_error("%.9g is not within %g of %.9g\n", got, tolerance, wanted);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("\"%s\" does not contain \"%s\"\n", text, part);
    _fail(file, line);
}

static uint32_t random_bits(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed ^ *seed >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

uint32_t random_below(uint64_t *seed, uint32_t limit) { return (uint32_t)((uint64_t)random_bits(seed) * limit >> 32); }

float random_between(uint64_t *seed, float low, float high) {
    return low + (high - low) * (float)(random_bits(seed) >> 8) / (1 << 24);
}

sn_vec3 random_vec3(uint64_t *seed, float reach) {
    float v[3];
    for (size_t i = 0; i < 3; i++) v[i] = random_between(seed, -reach, reach);
    return vec3_load(v);
}

sn_quat random_rotation(uint64_t *seed) {
    sn_vec3 v = random_vec3(seed, 1);
    return quat_normalize((sn_quat){v.x, v.y, v.z, random_between(seed, -1, 1)});
}

sn_skeleton *random_skeleton(uint64_t *seed, uint32_t node_count, uint32_t morph_count, sn_simd simd) {
    sn_arena arena = {0};
    sn_node *nodes = sn_arena_alloc(&arena, node_count, sizeof *nodes, NULL);
    sn_morph *morphs = sn_arena_alloc(&arena, morph_count, sizeof *morphs, NULL);
    uint32_t *shuffled = sn_arena_alloc(&arena, node_count, sizeof *shuffled, NULL);
    char(*names)[12] = sn_arena_alloc(&arena, node_count + morph_count, sizeof *names, NULL);
    for (uint32_t i = 0; i < node_count; i++) {
        uint32_t other = random_below(seed, i + 1);
        shuffled[i] = shuffled[other];
        shuffled[other] = i;
    }
    for (uint32_t i = 0; i < node_count; i++) {
        uint32_t index = shuffled[i];
        snprintf(names[index], sizeof *names, "n%u", (unsigned)index);
        bool root = i == 0 || random_below(seed, 40) == 0;
        nodes[index] = (sn_node){names[index], SN_NONE, transform_identity(), SN_NONE};
        if (!root) nodes[index].parent = (int32_t)shuffled[i / 2 + random_below(seed, i - i / 2)];
        nodes[index].rest.position = random_vec3(seed, 0.3F);
        nodes[index].rest.rotation = random_rotation(seed);
    }
    for (uint32_t i = 0; i < morph_count; i++) {
        snprintf(names[node_count + i], sizeof *names, "m%u", (unsigned)i);
        morphs[i] = (sn_morph){names[node_count + i], (int32_t)random_below(seed, node_count), 0};
        morphs[i].rest = random_between(seed, 0, 1);
    }
    sn_skeleton_desc desc = {
        .nodes = nodes, .node_count = node_count, .morphs = morphs, .morph_count = morph_count, .simd = simd};
    sn_skeleton *skeleton = sn_skeleton_create(&desc, NULL);
    sn_arena_free(&arena);
    assert_non_null(skeleton);
    return skeleton;
}

sn_pose *random_pose(uint64_t *seed, const sn_skeleton *skeleton) {
    sn_pose *pose = sn_pose_create(skeleton, NULL);
    assert_non_null(pose);
    for (int32_t node = 0; node < (int32_t)sn_skeleton_node_count(skeleton); node++) {
        sn_vec3 scale = vec3_add(VEC3(1, 1, 1), random_vec3(seed, 0.2F));
        if (random_below(seed, 8) == 0) scale.y = -scale.y;
        sn_pose_set_scale(pose, node, scale);
        sn_pose_set_position(pose, node, random_vec3(seed, 0.3F));
        sn_pose_set_rotation(pose, node, random_rotation(seed));
    }
    for (int32_t morph = 0; morph < (int32_t)sn_skeleton_morph_count(skeleton); morph++)
        sn_pose_set_morph(pose, morph, random_between(seed, -1, 2));
    return pose;
}

sn_dmat4 reference_matrix(const sn_pose *pose, int32_t node) {
    sn_dmat4 matrix = dmat4_identity();
    for (; node != SN_NONE; node = sn_skeleton_nodes(sn_pose_skeleton(pose))[node].parent) {
        sn_dmat4 local = dmat4_from_transform(transform_widen(sn_pose_transform(pose, node)));
        matrix = dmat4_mul(&local, &matrix);
    }
    return matrix;
}

typedef struct rationing {
    size_t calls, failing_call, held;
} rationing;

static void *rationed_allocate(void *user, size_t size) {
    rationing *ration = user;
    if (ration->calls++ == ration->failing_call) return NULL;
    ration->held += size;
    return malloc(size);
}

static void rationed_release(void *user, void *memory, size_t size) {
    ((rationing *)user)->held -= size;
    free(memory);
}

void fail_every_allocation(bool (*job)(const sn_allocator *allocator, void *user, sn_error *error), void *user) {
    for (size_t failing_call = 0;; failing_call++) {
        rationing ration = {.failing_call = failing_call};
        sn_error error = {0};
        bool done = job(&(sn_allocator){rationed_allocate, rationed_release, &ration}, user, &error);
        assert_int_equal(ration.held, 0);
        if (!done && error.status != SN_ERROR_MEMORY)
            fail_msg("allocation %u: %s", (unsigned)failing_call, error.message);
        if (ration.calls > failing_call) continue;
        assert_true(done && failing_call > 0);
        return;
    }
}

void keep_seed(const char *ending, const void *bytes, size_t size) {
    const char *folder = getenv("SINEW_SEEDS");
    if (!folder) return;
    char path[4096];
    snprintf(path, sizeof path, "%s/%08x%s", folder, (unsigned)sn_checksum(bytes, size, 0), ending);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}
