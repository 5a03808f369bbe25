/* The layout of skeletons, poses and masks. */
#ifndef SN_RIG_RIG_H
#define SN_RIG_RIG_H

#include "base/memory.h"
#include "base/simd.h"
#include "sinew/pose.h"

#include <stdalign.h>

enum { SN_ROW_POSITION = 0, SN_ROW_ROTATION = 3, SN_ROW_SCALE = 7, SN_POSE_ROWS = 10 };

/* Node n is lane n % 8 of group n / 8. Lanes past the last node hold the identity. */
typedef struct sn_pose_group {
    float rows[SN_POSE_ROWS][SN_LANES];
} sn_pose_group;

/* The groups follow this header, and then the morph weights, padded with zeros to whole vectors. */
struct sn_pose {
    alignas(SN_POSE_ALIGNMENT) const sn_skeleton *skeleton;
    uint32_t node_count, group_count;
    uint32_t morph_count, morph_group_count;
    sn_simd simd;
    uint8_t *reserve; /* scratch memory, on skeletons too large for the stack */
};

/* Weights of nodes, then of morphs, each padded to whole vectors. */
struct sn_mask {
    const sn_skeleton *skeleton;
    float *nodes;
    float *morphs;
};

struct sn_skeleton {
    uint32_t node_count, morph_count;
    sn_simd simd;
    sn_node *nodes;
    sn_morph *morphs;
    uint16_t *order;
    uint32_t root_count;     /* the roots lead `order` */
    uint16_t *order_parents; /* the parent of each of `order` that has one */
    uint16_t *by_name;       /* nodes, sorted by their names less any prefix */
    int32_t *roles;          /* or NULL */
    sn_pose *rest;
    sn_mat4 *rest_matrices;
    sn_arena arena; /* its allocator also serves the skeleton's poses and clips */
};

static inline const sn_allocator *sn_skeleton_allocator(const sn_skeleton *skeleton) {
    return &skeleton->arena.allocator;
}

static inline uint32_t sn_group_count(uint32_t items) { return (items + SN_LANES - 1) / SN_LANES; }
static inline sn_pose_group *sn_pose_groups(const sn_pose *pose) { return (sn_pose_group *)(void *)(pose + 1); }
static inline float *sn_pose_weights(const sn_pose *pose) {
    return (float *)(sn_pose_groups(pose) + pose->group_count);
}

/* A node's value in `row`. Its next component is SN_LANES floats further on. */
static inline float *sn_pose_lane(const sn_pose *pose, uint32_t node, size_t row) {
    return (float *)(sn_pose_groups(pose) + node / SN_LANES) + row * SN_LANES + node % SN_LANES;
}

/* Stores a rotation that is a unit already. */
static inline void sn_pose_put_rotation(sn_pose *pose, uint32_t node, sn_quat rotation) {
    float *lane = sn_pose_lane(pose, node, SN_ROW_ROTATION);
    lane[0] = rotation.x;
    lane[SN_LANES] = rotation.y;
    lane[2 * SN_LANES] = rotation.z;
    lane[3 * SN_LANES] = rotation.w;
}

/* Writes a pose's header, with no reserve, and leaves its values undefined. */
sn_pose *sn_pose_lay_out(void *memory, const sn_skeleton *skeleton);

/* The bytes of a pose's header and values, without its reserve. */
static inline size_t sn_pose_extent(uint32_t node_count, uint32_t morph_count) {
    size_t values =
        sn_group_count(node_count) * sizeof(sn_pose_group) + sn_group_count(morph_count) * sizeof(float[SN_LANES]);
    return sizeof(sn_pose) + sn_align_up(values, SN_POSE_ALIGNMENT);
}

/* Scratch memory for code that writes a pose, with no allocation and no shared state. It comes from an sn_scratch on
 * the caller's stack or, for large skeletons, from the reserve of the pose being written.
 * One function takes at most SN_SCRATCH_POSES extents, and a chain of calls at most SN_RESERVE_POSES. */
enum { SN_SCRATCH_BYTES = 32 * 1024, SN_SCRATCH_POSES = 3, SN_RESERVE_POSES = 12 };

typedef struct sn_scratch {
    alignas(SN_POSE_ALIGNMENT) uint8_t bytes[SN_SCRATCH_BYTES];
} sn_scratch;

/* Raw memory, for a function that passes `pose` to nothing else that takes scratch while it uses it. */
static inline void *sn_pose_scratch(sn_pose *pose, sn_scratch *stack) {
    return pose->reserve ? pose->reserve : stack->bytes;
}

/* `count` poses with undefined values. They may take scratch in turn; `pose` may not while they hold values. */
void sn_pose_temporaries(sn_pose *pose, sn_scratch *stack, sn_pose **temporaries, uint32_t count);

#endif
