#include "gl/device.h"

struct sn_gl_palette {
    sn_shader shader;
    const sn_skin *skin;
    uint32_t capacity;
    uint32_t uploaded; /* instances that the texture has, as they are now */
    sn_gl_data_texture data;
};

static uint64_t palette_vectors(const sn_shader *shader, uint32_t instances) {
    return (uint64_t)shader->joint_count * shader->joint_vectors * instances;
}

sn_gl_palette *sn_gl_palette_create(const sn_shader *shader, const sn_skin *skin, uint32_t capacity, sn_error *error) {
    if (!shader->rigid && (!skin || skin->joint_count != shader->joint_count)) {
        sn_error_set(error, SN_ERROR_INVALID, "the shader was planned for another skin");
        return NULL;
    }
    sn_gl_palette *palette = sn_alloc(NULL, 1, sizeof *palette, error);
    if (!palette) return NULL;
    *palette = (sn_gl_palette){.shader = *shader, .skin = skin, .capacity = capacity ? capacity : 1};
    if (sn_gl_data_texture_reserve(&palette->data, palette_vectors(shader, palette->capacity), "the palettes", error))
        return palette;
    sn_gl_palette_destroy(palette);
    return NULL;
}

void sn_gl_palette_destroy(sn_gl_palette *palette) {
    if (palette) sn_gl_data_texture_free(&palette->data);
    sn_free(palette);
}

void sn_gl_palette_set(sn_gl_palette *palette, uint32_t instance, const sn_mat4 *matrices) {
    if (instance >= palette->capacity) return;
    float *out = palette->data.texels + 4 * palette_vectors(&palette->shader, instance);
    sn_shader_palette(&palette->shader, palette->skin, matrices, out);
    palette->uploaded = 0;
}

bool sn_gl_palette_bind(sn_gl_palette *palette, const sn_shader *shader, GLuint program, uint32_t count,
                        sn_error *error) {
    if (!palette || palette->shader.palette != shader->palette || palette->shader.dual != shader->dual ||
        palette->shader.joint_count != shader->joint_count)
        return SN_FAIL(error, SN_ERROR_INVALID, "the palette was not made for the mesh's shader");
    if (count > palette->capacity)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the palette has room for %u instances, not %u", palette->capacity,
                       count);

    const char *name = sn_shader_palette_name(shader);
    const float *floats = palette->data.texels;
    GLsizei joints = (GLsizei)shader->joint_count;
    if (shader->palette == SN_PALETTE_4X4) {
        glUniformMatrix4fv(glGetUniformLocation(program, name), joints, GL_FALSE, floats);
    } else if (shader->palette == SN_PALETTE_3X4) {
        glUniformMatrix3x4fv(glGetUniformLocation(program, name), joints, GL_FALSE, floats);
    } else if (shader->palette == SN_PALETTE_DUAL) {
        glUniform4fv(glGetUniformLocation(program, name), (GLsizei)palette_vectors(shader, 1), floats);
    } else {
        if (palette->uploaded < count) {
            sn_gl_data_texture_upload(&palette->data, palette_vectors(shader, count));
            palette->uploaded = count;
        }
        gl_set_texture(program, name, SN_GL_PALETTE_UNIT, palette->data.texture);
    }
    return true;
}
