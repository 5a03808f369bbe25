/* From model-space matrices to palettes, vertices and bounds. */
#ifndef SINEW_DEFORM_H
#define SINEW_DEFORM_H

#include "model.h"
#include "pose.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes skin->joint_count matrices: matrices[joint] * inverse bind. `matrices` has one per node of the skeleton.
 * `palette` is only written, in order, so it may be mapped memory. */
void sn_skin_palette(const sn_skeleton *skeleton, const sn_skin *skin, const sn_mat4 *matrices, sn_mat4 *palette);

/* The same as the top three rows of each matrix: 12 floats a joint. */
void sn_skin_palette_3x4(const sn_skeleton *skeleton, const sn_skin *skin, const sn_mat4 *matrices, float *rows);

/* A palette entry for dual-quaternion skinning. A vertex is stretched by the weighted mean of its joints' `stretch`,
 * then moved by the normalised mean of their dual quaternions, each on the side of the first influence's. */
typedef struct sn_dual_joint {
    sn_quat real, dual;
    float stretch[12]; /* the top three rows of an affine matrix: the joint's scale and shear about its bind origin */
} sn_dual_joint;

void sn_skin_dual_palette(const sn_skin *skin, const sn_mat4 *palette, sn_dual_joint *joints);

/* A geometry arranged for skinning on the CPU. Vertices come out in the geometry's own order. */
typedef struct sn_deformer sn_deformer;

typedef struct sn_deformer_desc {
    const sn_geometry *geometry; /* must outlive the deformer, as must the skin */
    const sn_skin *skin;         /* NULL moves all vertices by the palette's first matrix */
    sn_simd simd;
    sn_allocator allocator;
} sn_deformer_desc;

sn_deformer *sn_deformer_create(const sn_deformer_desc *desc, sn_error *error);
void sn_deformer_destroy(sn_deformer *deformer);

/* Where vertices go. A NULL pointer, or an attribute that the geometry lacks, is skipped. */
typedef struct sn_vertex_output {
    float *positions; /* 3 floats a vertex */
    float *normals;   /* 3, of length 1 */
    float *tangents;  /* 4 */
    size_t stride;    /* bytes from one vertex to the next in all three; 0 packs each tightly */
    /* Normals only pass through the vertex's matrix, and are not brought to length 1. That is quicker, and is enough
     * where the palette has no non-uniform scale and a shader normalises them anyway. */
    bool quick_normals;
} sn_vertex_output;

/* Applies the morphs, then the palette. `morph_weights` has one per target, or is NULL. Normals stay right under
 * non-uniform scale and mirroring. A deformer with morphs or dual quaternions serves one thread at a time. */
void sn_deform(sn_deformer *deformer, const sn_mat4 *palette, const float *morph_weights, const sn_vertex_output *out);

/* Finds a box around a deformed geometry at a cost per joint and morph, not per vertex. Threads may share it. */
typedef struct sn_bounds sn_bounds;

/* The skin must outlive it. */
sn_bounds *sn_bounds_create(const sn_deformer_desc *desc, sn_error *error);
void sn_bounds_destroy(sn_bounds *bounds);

/* Contains every vertex that sn_deform gives for the same arguments. Without vertices, min is above max. */
sn_box sn_bounds_box(const sn_bounds *bounds, const sn_mat4 *palette, const float *morph_weights);

#ifdef __cplusplus
}
#endif
#endif
