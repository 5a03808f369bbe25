/* A GLSL ES 3.00 vertex shader that fits a mesh, and the data that it reads. None of this calls GL or allocates. */
#ifndef SINEW_SHADER_H
#define SINEW_SHADER_H

#include "vertex_layout.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_SHADER_ATTRIBUTES 32

/* Every data texture is RGBA32F and this wide, with NEAREST filters. Texel i is at (i % width, i / width). */
#define SN_DATA_TEXTURE_WIDTH 2048

typedef enum sn_palette_source {
    SN_PALETTE_AUTO,   /* 4x4 if that fits the uniforms, else a texture */
    SN_PALETTE_4X4,    /* mat4 u_jointMat[], from sn_skin_palette; u_MMatrix for a rigid mesh */
    SN_PALETTE_3X4,    /* mat3x4 u_jointRows[], from sn_skin_palette_3x4 */
    SN_PALETTE_DUAL,   /* vec4 u_jointDual[], from sn_skin_dual_palette: what uniforms mean for dual quaternions */
    SN_PALETTE_TEXTURE /* u_jointTexture: the floats of 3x4 or of dual, one instance after another */
} sn_palette_source;

typedef enum sn_vertex_source {
    SN_SOURCE_AUTO, /* attributes if they fit, else a texture */
    SN_SOURCE_ATTRIBUTES,
    SN_SOURCE_TEXTURE
} sn_vertex_source;

typedef struct sn_shader_desc {
    const sn_geometry *geometry;
    const sn_skin *skin; /* NULL for a rigid mesh */
    sn_palette_source palette;
    sn_vertex_source influences, morphs;
    bool instanced;               /* each instance has its own palette and morph weights, so both come from textures */
    uint32_t max_attributes;      /* 0 is 16, as ES 3.0 promises */
    uint32_t max_uniform_vectors; /* 0 is 1024; ES 3.0 promises only 256 */
} sn_shader_desc;

/* What a shader reads. Nothing in it is AUTO. */
typedef struct sn_shader {
    sn_palette_source palette;
    sn_vertex_source influences, morphs;
    bool instanced, rigid, dual;
    uint32_t joint_count;     /* 1 for a rigid mesh */
    uint32_t joint_vectors;   /* groups of 4 floats that one joint takes in the palette */
    uint32_t uniform_vectors; /* in all */
    uint32_t influence_count, morph_count, vertex_count;
    bool morph_normals, morph_tangents;

    /* Attribute i has location i. Together they are one interleaved layout of floats, for sn_write_vertices. */
    sn_vertex_element attributes[SN_MAX_SHADER_ATTRIBUTES];
    uint32_t attribute_count;
} sn_shader;

/* Chooses what was left AUTO. Fails if attributes were asked for and do not fit. The first 4 UV sets are passed on. */
bool sn_shader_plan(const sn_shader_desc *desc, sn_shader *shader, sn_error *error);

/* As snprintf: writes at most `size` bytes and returns the length of the whole text, so NULL and 0 measure it. */
size_t sn_shader_text(const sn_shader *shader, char *text, size_t size);

/* Such as "a_Joints0". */
typedef struct sn_attribute_name {
    char text[32];
} sn_attribute_name;

sn_attribute_name sn_shader_attribute_name(sn_attribute attribute, uint32_t set);

/* The uniform that holds the palette. */
const char *sn_shader_palette_name(const sn_shader *shader);

/* Writes one instance's palette as this shader reads it: 4 * joint_vectors * joint_count floats. */
void sn_shader_palette(const sn_shader *shader, const sn_skin *skin, const sn_mat4 *palette, float *out);

/* Each of these returns a number of texels, and unless `texels` is NULL writes 4 floats for each. */

/* u_influenceTexture, which never changes. */
uint64_t sn_shader_influence_texels(const sn_shader *shader, const sn_geometry *geometry, float *texels);

/* u_morphTexture, which never changes. It holds only the runs of vertices that each target moves. */
uint64_t sn_shader_morph_texels(const sn_shader *shader, const sn_geometry *geometry, float *texels);

/* One instance's share of u_morphWeightTexture: the targets whose weight is not 0. NULL `weights` are all 0. */
uint64_t sn_shader_morph_weight_texels(const sn_shader *shader, const float *weights, float *texels);

#ifdef __cplusplus
}
#endif
#endif
