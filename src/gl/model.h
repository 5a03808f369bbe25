#ifndef SN_GL_MODEL_H
#define SN_GL_MODEL_H

#include "gl/pass.h"

typedef struct model_program {
    char *text; /* the vertex shader, then the fragment shader's switches */
    GLuint name;
} model_program;

typedef struct model_part {
    const sn_geometry *geometry;
    const sn_skin *skin; /* NULL if rigid */
    const sn_material *material;
    const sn_texture *image;
    const sn_mat4 *first_palette; /* only tells which parts share one */
    sn_palette_source palette_source;
    sn_gl_mesh *mesh;
    sn_gl_palette *palette;
    GLuint texture, programs[SN_GL_PASSES];
    bool owns_mesh, owns_palette, owns_texture;
    uint32_t palette_owner;
    bool upright, mirrored; /* whether any joint of any instance is so, kept by the palette's owner */
} model_part;

struct sn_gl_model {
    uint32_t capacity, part_count, program_count;
    model_part *parts;
    model_program *programs;
    const float **morph_weights; /* one pointer for each instance */
    sn_gl_bones bones;
    sn_error warning;
};

#endif
