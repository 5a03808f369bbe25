/* The benchmark's plug-in interface. A contender is a shared library whose `peer_get` gives this table.
 * Poses, matrices and contexts are in the contender's own layout, in buffers aligned to 64 bytes. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include <stddef.h>
#include <stdint.h>

enum { CONTENDER_ABI = 1, CONTENDER_TRANSFORM_FLOATS = 10 };

/* Joints come depth first. A transform is a position in metres, a quaternion and a scale. */
typedef struct contender_take {
    uint32_t joint_count, frame_count;
    float rate;
    const int32_t *parents;
    const float *rest;
    const float *frames; /* joint_count transforms each */
} contender_take;

typedef struct contender_mesh {
    uint32_t vertex_count;
    const float *positions, *normals, *tangents; /* 3 floats a vertex; tangents may be NULL */
    const uint16_t *joints;                      /* 4 a vertex */
    const float *weights;
} contender_mesh;

typedef struct contender_api {
    uint32_t abi;
    void *(*rig_create)(const contender_take *take); /* bound in its rest pose */
    void (*rig_free)(void *rig);
    void *(*clip_build)(void *rig, const contender_take *take, float precision, float shell, const char *options);
    void *(*clip_clone)(void *clip);
    void (*clip_free)(void *clip);
    size_t (*clip_bytes)(void *clip);
    size_t (*clip_save)(void *clip, void *buffer, size_t capacity);
    void *(*context_create)(void *rig, void *clip, size_t *bytes); /* what one playing clip needs */
    void (*context_free)(void *context);
    size_t (*pose_bytes)(void *rig);
    void (*pose_init)(void *rig, void *pose);
    void (*sample)(void *context, float seconds, void *pose);
    void (*pose_read)(void *rig, const void *pose, float *transforms);

    /* The rest are optional. */
    void (*blend)(void *rig, int count, void *const *poses, const float *weights, void *pose);
    size_t (*matrix_bytes)(void *rig);
    void (*local_to_model)(void *rig, const void *pose, void *model);
    void (*palette)(void *rig, const void *model, void *palette);
    void (*matrix_read)(void *rig, const void *palette, float *columns); /* 4 columns of 3 floats a joint */
    void (*pose_to_palette)(void *rig, const void *pose, void *model, void *palette);
    void *(*mesh_create)(const contender_mesh *mesh);
    void (*mesh_free)(void *mesh);
    void (*skin)(void *rig, void *mesh, const void *palette, float *positions, float *normals, float *tangents);
    void (*ik_two_bone)(const void *model, const int joints[3], const float target[3], float turns[8]);
} contender_api;

const contender_api *peer_get(void);

#endif
