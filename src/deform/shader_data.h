/* The layout of the data textures, which shader_data.c writes and the text of shader_text.c reads.
 *
 * u_influenceTexture: for each vertex, texels of (joint, weight, joint, weight).
 * u_morphWeightTexture: for each instance, (count of active targets), then (target, weight) for each of them.
 * u_morphTexture: a table with one float for each target and run of vertices, then blocks of offsets. The float is the
 * number of the run's block, and block 0 is all zeros. In a block, each vertex has a texel for its position, then one
 * each for its normal and tangent if the shader morphs those. */
#ifndef SN_DEFORM_SHADER_DATA_H
#define SN_DEFORM_SHADER_DATA_H

#include "sinew/shader.h"

enum { SN_MORPH_RUN = 16 };

static inline uint32_t shader_influence_texels(const sn_shader *shader) { return (shader->influence_count + 1) / 2; }
static inline uint32_t shader_morph_kinds(const sn_shader *s) { return 1U + s->morph_normals + s->morph_tangents; }

/* One target's part of the table. */
static inline uint32_t shader_morph_table_texels(const sn_shader *shader) {
    return (shader->vertex_count + 4 * SN_MORPH_RUN - 1) / (4 * SN_MORPH_RUN);
}

#endif
