/* What the files of libsinew-gl share. */
#ifndef SN_GL_DEVICE_H
#define SN_GL_DEVICE_H

#include "base/algebra.h"
#include "base/error.h"
#include "base/memory.h"
#include "sinew/gl.h"

#include <GLES3/gl3.h>

enum { SN_GL_PALETTE_UNIT = SN_GL_FIRST_DATA_UNIT, SN_GL_MORPH_UNIT, SN_GL_WEIGHT_UNIT, SN_GL_INFLUENCE_UNIT };

static inline uint32_t gl_limit(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return (uint32_t)value;
}

static inline const void *gl_offset(size_t bytes) { return (const void *)bytes; } // NOLINT(performance-no-int-to-ptr)

static inline void gl_set_vec3(GLuint program, const char *name, sn_vec3 v) {
    glUniform3f(glGetUniformLocation(program, name), v.x, v.y, v.z);
}

static inline void gl_set_float(GLuint program, const char *name, float value) {
    glUniform1f(glGetUniformLocation(program, name), value);
}

static inline void gl_set_mat4(GLuint program, const char *name, const sn_mat4 *matrix) {
    glUniformMatrix4fv(glGetUniformLocation(program, name), 1, GL_FALSE, matrix->m);
}

static inline void gl_set_texture(GLuint program, const char *name, int unit, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glUniform1i(glGetUniformLocation(program, name), unit);
}

/* Makes and binds a texture with this filter in both directions. */
GLuint sn_gl_texture_create(GLint filter);

/* Fails if the driver ran out of memory since the last call. */
bool sn_gl_check_memory(sn_error *error);

/* Each shader's text comes in pieces, up to a NULL. */
GLuint sn_gl_link(const char *const *vertex, const char *const *fragment, sn_error *error);

float sn_gl_camera_tangent(const sn_gl_camera *camera);

/* An RGBA32F texture, and the copy in memory that it is filled from. */
typedef struct sn_gl_data_texture {
    float *texels;
    GLuint texture;
} sn_gl_data_texture;

/* Makes room for `count` texels. `what` names them if the driver cannot hold that many. */
bool sn_gl_data_texture_reserve(sn_gl_data_texture *data, uint64_t count, const char *what, sn_error *error);
void sn_gl_data_texture_upload(sn_gl_data_texture *data, uint64_t count);
void sn_gl_data_texture_free(sn_gl_data_texture *data);

/* Gives the bound program the palettes of its first `count` instances. */
bool sn_gl_palette_bind(sn_gl_palette *palette, const sn_shader *shader, GLuint program, uint32_t count,
                        sn_error *error);

#endif
