#include "gl/device.h"

const char *sn_gl_device(void) {
    const char *name = (const char *)glGetString(GL_RENDERER);
    return name ? name : "no device";
}

bool sn_gl_check_memory(sn_error *error) {
    return glGetError() != GL_OUT_OF_MEMORY || SN_FAIL(error, SN_ERROR_MEMORY, "the graphics driver is out of memory");
}

GLuint sn_gl_texture_create(GLint filter) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    return texture;
}

static bool attach_shader(GLuint program, GLenum stage, const char *const *pieces, sn_error *error) {
    GLsizei count = 0;
    while (pieces[count]) count++;
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, pieces, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    char log[800] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled || SN_FAIL(error, SN_ERROR_INVALID, "the %s shader does not compile: %s",
                               stage == GL_VERTEX_SHADER ? "vertex" : "fragment", log);
}

GLuint sn_gl_link(const char *const *vertex, const char *const *fragment, sn_error *error) {
    GLuint program = glCreateProgram();
    if (!program) {
        sn_error_set(error, SN_ERROR_INVALID, "no OpenGL ES context is current");
        return 0;
    }
    if (attach_shader(program, GL_VERTEX_SHADER, vertex, error) &&
        attach_shader(program, GL_FRAGMENT_SHADER, fragment, error)) {
        GLint linked = 0;
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        if (linked) return program;
        char log[800] = "";
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        sn_error_set(error, SN_ERROR_INVALID, "the shaders do not link: %s", log);
    }
    glDeleteProgram(program);
    return 0;
}

uint32_t sn_gl_program_create(const char *vertex_text, const char *fragment_text, sn_error *error) {
    return sn_gl_link((const char *[]){vertex_text, NULL}, (const char *[]){fragment_text, NULL}, error);
}

bool sn_gl_shader_plan(const sn_shader_desc *desc, sn_shader *shader, sn_error *error) {
    enum { DRIVERS_OWN_VECTORS = 16 }; /* constants count against the limit too */
    sn_shader_desc within = desc ? *desc : (sn_shader_desc){0};
    if (!within.max_attributes) within.max_attributes = gl_limit(GL_MAX_VERTEX_ATTRIBS);
    if (!within.max_uniform_vectors)
        within.max_uniform_vectors = gl_limit(GL_MAX_VERTEX_UNIFORM_VECTORS) - DRIVERS_OWN_VECTORS;
    return sn_shader_plan(&within, shader, error);
}

static uint64_t data_rows(uint64_t texels) { return (texels + SN_DATA_TEXTURE_WIDTH - 1) / SN_DATA_TEXTURE_WIDTH; }
static uint64_t data_width(uint64_t texels) { return texels < SN_DATA_TEXTURE_WIDTH ? texels : SN_DATA_TEXTURE_WIDTH; }

bool sn_gl_data_texture_reserve(sn_gl_data_texture *data, uint64_t count, const char *what, sn_error *error) {
    uint64_t rows = data_rows(count);
    uint32_t most = gl_limit(GL_MAX_TEXTURE_SIZE);
    if (rows > most)
        return SN_FAIL(error, SN_ERROR_LIMIT, "%s need a texture of %llu rows, and the driver allows %u", what,
                       (unsigned long long)rows, most);
    float *texels = sn_alloc(NULL, (size_t)(rows * data_width(count)), 4 * sizeof(float), error);
    if (!texels) return false;
    sn_free(data->texels);
    data->texels = texels;
    return true;
}

/* A whole new image, so that the driver need not wait for draws that still read the old one. */
void sn_gl_data_texture_upload(sn_gl_data_texture *data, uint64_t count) {
    glActiveTexture(GL_TEXTURE0 + SN_GL_WEIGHT_UNIT); /* the last that a draw fills, so it displaces nothing */
    if (!data->texture) data->texture = sn_gl_texture_create(GL_NEAREST);
    glBindTexture(GL_TEXTURE_2D, data->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, (GLsizei)data_width(count), (GLsizei)data_rows(count), 0, GL_RGBA,
                 GL_FLOAT, data->texels);
}

void sn_gl_data_texture_free(sn_gl_data_texture *data) {
    glDeleteTextures(1, &data->texture);
    sn_free(data->texels);
}
