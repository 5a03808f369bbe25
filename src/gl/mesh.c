#include "gl/device.h"

struct sn_gl_mesh {
    sn_shader shader;
    GLuint vertex_array, buffers[2];
    GLenum mode, index_type;
    uint32_t index_count;
    sn_gl_data_texture influences, morphs, morph_weights;
    uint32_t morph_capacity; /* instances */
};

static void *map_new_buffer(GLenum target, GLuint buffer, size_t size, sn_error *error) {
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)size, NULL, GL_STATIC_DRAW);
    void *memory = glMapBufferRange(target, 0, (GLsizeiptr)size, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!memory) sn_error_set(error, SN_ERROR_MEMORY, "the graphics driver has no room for %zu bytes", size);
    return memory;
}

static bool upload_vertices(sn_gl_mesh *mesh, const sn_geometry *geometry, sn_error *error) {
    const sn_shader *shader = &mesh->shader;
    sn_vertex_layout layout = {.elements = shader->attributes, .element_count = shader->attribute_count};
    size_t stride = sn_vertex_stride(&layout);
    size_t size = stride * geometry->vertex_count;
    void *memory = map_new_buffer(GL_ARRAY_BUFFER, mesh->buffers[0], size, error);
    if (!memory) return false;
    bool written = sn_write_vertices(geometry, &layout, memory, size, error);
    glUnmapBuffer(GL_ARRAY_BUFFER);
    for (GLuint i = 0; i < shader->attribute_count; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(i, (GLint)shader->attributes[i].components, GL_FLOAT, GL_FALSE, (GLsizei)stride,
                              gl_offset(shader->attributes[i].offset));
    }
    return written;
}

static bool upload_indices(sn_gl_mesh *mesh, const sn_geometry *geometry, sn_error *error) {
    size_t each = geometry->vertex_count > UINT16_MAX ? 4 : 2;
    size_t size = each * geometry->index_count;
    void *memory = map_new_buffer(GL_ELEMENT_ARRAY_BUFFER, mesh->buffers[1], size, error);
    if (!memory) return false;
    bool written = sn_write_indices(geometry, each, memory, size, error);
    glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
    mesh->index_type = each == 4 ? GL_UNSIGNED_INT : GL_UNSIGNED_SHORT;
    mesh->index_count = geometry->index_count;
    return written;
}

typedef uint64_t texel_writer(const sn_shader *shader, const sn_geometry *geometry, float *texels);

static bool upload_constant(sn_gl_data_texture *data, texel_writer *write, const sn_shader *shader,
                            const sn_geometry *geometry, const char *what, sn_error *error) {
    if (!sn_gl_data_texture_reserve(data, write(shader, geometry, NULL), what, error)) return false;
    sn_gl_data_texture_upload(data, write(shader, geometry, data->texels));
    sn_free(data->texels);
    data->texels = NULL;
    return true;
}

static bool upload_geometry(sn_gl_mesh *mesh, const sn_geometry *geometry, sn_error *error) {
    const sn_shader *shader = &mesh->shader;
    if (shader->vertex_count != geometry->vertex_count || shader->morph_count != geometry->morph_count ||
        (!shader->rigid && shader->influence_count != geometry->influence_count))
        return SN_FAIL(error, SN_ERROR_INVALID, "the shader was planned for another geometry");
    if (!geometry->vertex_count) return true;
    glGenVertexArrays(1, &mesh->vertex_array);
    glGenBuffers(2, mesh->buffers);
    glBindVertexArray(mesh->vertex_array);
    bool done =
        upload_vertices(mesh, geometry, error) && (!geometry->index_count || upload_indices(mesh, geometry, error));
    glBindVertexArray(0);
    if (done && shader->influences == SN_SOURCE_TEXTURE)
        done =
            upload_constant(&mesh->influences, sn_shader_influence_texels, shader, geometry, "the influences", error);
    if (done && shader->morphs == SN_SOURCE_TEXTURE)
        done = upload_constant(&mesh->morphs, sn_shader_morph_texels, shader, geometry, "the morph targets", error);
    return done && sn_gl_check_memory(error);
}

sn_gl_mesh *sn_gl_mesh_create(const sn_shader *shader, const sn_geometry *geometry, sn_error *error) {
    sn_gl_mesh *mesh = sn_alloc(NULL, 1, sizeof *mesh, error);
    if (!mesh) return NULL;
    mesh->shader = *shader;
    mesh->mode = geometry->topology == SN_TRIANGLES ? GL_TRIANGLES
                 : geometry->topology == SN_LINES   ? GL_LINES
                                                    : GL_POINTS;
    if (upload_geometry(mesh, geometry, error)) return mesh;
    sn_gl_mesh_destroy(mesh);
    return NULL;
}

void sn_gl_mesh_destroy(sn_gl_mesh *mesh) {
    if (!mesh) return;
    glDeleteVertexArrays(1, &mesh->vertex_array);
    glDeleteBuffers(2, mesh->buffers);
    sn_gl_data_texture_free(&mesh->influences);
    sn_gl_data_texture_free(&mesh->morphs);
    sn_gl_data_texture_free(&mesh->morph_weights);
    sn_free(mesh);
}

static bool upload_morph_weights(sn_gl_mesh *mesh, const sn_gl_draw *draw, uint32_t count, sn_error *error) {
    uint64_t each = sn_shader_morph_weight_texels(&mesh->shader, NULL, NULL);
    if (count > mesh->morph_capacity) {
        if (!sn_gl_data_texture_reserve(&mesh->morph_weights, each * count, "the morph weights", error)) return false;
        mesh->morph_capacity = count;
    }
    for (uint32_t i = 0; i < count; i++)
        sn_shader_morph_weight_texels(&mesh->shader, draw->morph_weights ? draw->morph_weights[i] : NULL,
                                      mesh->morph_weights.texels + 4 * each * i);
    sn_gl_data_texture_upload(&mesh->morph_weights, each * count);
    return true;
}

static void set_morph_uniform(const sn_shader *shader, const sn_gl_draw *draw) {
    float weights[SN_MAX_SHADER_ATTRIBUTES] = {0};
    const float *given = draw->morph_weights ? draw->morph_weights[0] : NULL;
    for (uint32_t i = 0; given && i < shader->morph_count; i++) weights[i] = isfinite(given[i]) ? given[i] : 0;
    glUniform1fv(glGetUniformLocation(draw->program, "u_morphWeights"), (GLsizei)shader->morph_count, weights);
}

bool sn_gl_mesh_draw(sn_gl_mesh *mesh, const sn_gl_draw *draw, sn_error *error) {
    const sn_shader *shader = &mesh->shader;
    uint32_t count = draw->instance_count ? draw->instance_count : 1;
    if (count > 1 && !shader->instanced)
        return SN_FAIL(error, SN_ERROR_INVALID, "%u instances need a shader that was planned as instanced", count);
    if (!shader->vertex_count) return true;

    /* Transform feedback forbids this call while it is active, even for the program that is in use. */
    if (gl_limit(GL_CURRENT_PROGRAM) != draw->program) glUseProgram(draw->program);
    if (!sn_gl_palette_bind(draw->palette, shader, draw->program, count, error)) return false;
    if (shader->morphs == SN_SOURCE_TEXTURE) {
        if (!upload_morph_weights(mesh, draw, count, error)) return false;
        gl_set_texture(draw->program, "u_morphTexture", SN_GL_MORPH_UNIT, mesh->morphs.texture);
        gl_set_texture(draw->program, "u_morphWeightTexture", SN_GL_WEIGHT_UNIT, mesh->morph_weights.texture);
    } else if (shader->morph_count) {
        set_morph_uniform(shader, draw);
    }
    if (shader->influences == SN_SOURCE_TEXTURE)
        gl_set_texture(draw->program, "u_influenceTexture", SN_GL_INFLUENCE_UNIT, mesh->influences.texture);
    glActiveTexture(GL_TEXTURE0);

    glBindVertexArray(mesh->vertex_array);
    if (draw->points)
        glDrawArraysInstanced(GL_POINTS, 0, (GLsizei)shader->vertex_count, (GLsizei)count);
    else if (mesh->index_count)
        glDrawElementsInstanced(mesh->mode, (GLsizei)mesh->index_count, mesh->index_type, NULL, (GLsizei)count);
    glBindVertexArray(0);
    return true;
}
