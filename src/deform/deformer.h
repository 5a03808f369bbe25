/* Vertices are deformed in blocks of eight, one in each lane. */
#ifndef SN_DEFORM_DEFORMER_H
#define SN_DEFORM_DEFORMER_H

#include "base/memory.h"
#include "base/simd.h"
#include "deform/palette.h"

typedef float sn_lane_row[SN_LANES];

/* The rows of a block's vertices. A geometry has as many as its attributes need. */
enum { SN_VERTEX_POSITION = 0, SN_VERTEX_NORMAL = 3, SN_VERTEX_TANGENT = 6, SN_VERTEX_ROWS = 10 };

/* A block's vertices mostly follow the same few joints. A `shared` block lists each of those once, with a row of
 * weights. Any other block has a row of joints and a row of weights for each influence.
 * With dual quaternions, a shared block of several joints negates the weight of each vertex's first influence to mark
 * it. */
typedef struct sn_vertex_block {
    uint16_t weight_rows;
    bool shared;
} sn_vertex_block;

typedef struct sn_block_morph {
    uint32_t block_count;
    uint32_t row_count; /* of each block */
    uint32_t *blocks;   /* those that it moves */
    sn_lane_row *offsets;
} sn_block_morph;

struct sn_deformer {
    const sn_geometry *geometry;
    const sn_skin *skin;
    sn_simd simd;
    uint32_t block_count, row_count;
    sn_vertex_block *blocks;
    uint16_t *joints;
    sn_lane_row *weights;
    sn_lane_row *rest;
    sn_lane_row *morphed;
    sn_block_morph *morphs;
    sn_dual_joint *dual_palette; /* NULL for linear skinning */
    bool *followed_groups;       /* for each eight joints of that: whether any vertex follows one */
    sn_arena arena;
};

/* How long a geometry takes to skin in its present order, in no particular unit. */
size_t sn_geometry_skinning_cost(const sn_geometry *geometry);

/* Fills the blocks with their joints and weights. */
bool sn_deformer_group(sn_deformer *deformer, sn_error *error);

/* Zeroed rows that start on a vector's boundary. */
sn_lane_row *sn_deformer_rows(sn_deformer *deformer, size_t count, sn_error *error);

/* Checks what sn_deformer_create and sn_bounds_create are given. */
bool sn_deformer_desc_check(const sn_deformer_desc *desc, sn_error *error);

SN_WIDE_DECLARE(void, sn_morph_kernel, (sn_deformer * deformer, const sn_block_morph *morph, float weight));

/* `out` has no pointer for an attribute that the geometry lacks. */
SN_WIDE_DECLARE(void, sn_skin_kernel,
                (const sn_deformer *deformer, sn_lane_row *vertices, const sn_mat4 *palette,
                 const sn_vertex_output *out));

#endif
