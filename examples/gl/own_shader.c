/* Skins a character with a shader and a vertex format of its own. Sinew supplies only buffers and palettes.
 *
 *     own_shader MODEL [CLIP] */
#include "window.h"

#include <GLES3/gl3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define VERTEX_SHADER                                                                                                  \
    "#version 300 es\n"                                                                                                \
    "layout(location = 0) in vec3 a_Position;\n"                                                                       \
    "layout(location = 1) in vec3 a_Normal;\n"                                                                         \
    "layout(location = 2) in vec4 a_Joints0;\n"                                                                        \
    "layout(location = 3) in vec4 a_Weights0;\n"                                                                       \
    "uniform mat4 u_jointMat[%u];\n"                                                                                   \
    "uniform vec3 u_centre, u_scale;\n"                                                                                \
    "out vec3 v_Normal;\n"                                                                                             \
    "void main() {\n"                                                                                                  \
    "    mat4 skin = mat4(0.0);\n"                                                                                     \
    "    for (int i = 0; i < 4; i++) skin += a_Weights0[i] * u_jointMat[int(a_Joints0[i])];\n"                         \
    "    v_Normal = transpose(inverse(mat3(skin))) * a_Normal;\n"                                                      \
    "    gl_Position = vec4(((skin * vec4(a_Position, 1.0)).xyz - u_centre) * u_scale, 1.0);\n"                        \
    "}\n"

static const char fragment_shader[] = "#version 300 es\n"
                                      "in highp vec3 v_Normal;\n"
                                      "out mediump vec4 o_Color;\n"
                                      "void main() { o_Color = vec4(normalize(v_Normal) * 0.5 + 0.5, 1.0); }\n";

typedef struct drawable {
    GLuint program, vertex_array;
} drawable;

static void *map_new_buffer(GLenum target, size_t size) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)size, NULL, GL_STATIC_DRAW);
    return glMapBufferRange(target, 0, (GLsizeiptr)size, GL_MAP_WRITE_BIT);
}

static void upload(const sn_geometry *geometry) {
    sn_error error;
    const sn_vertex_element elements[] = {
        {.attribute = SN_ATTRIBUTE_POSITION, .offset = 0},
        {.attribute = SN_ATTRIBUTE_NORMAL, .offset = 12, .format = SN_VERTEX_SNORM8},
        {.attribute = SN_ATTRIBUTE_JOINTS, .offset = 16, .format = SN_VERTEX_UINT16},
        {.attribute = SN_ATTRIBUTE_WEIGHTS, .offset = 24, .format = SN_VERTEX_UNORM8},
    };
    sn_vertex_layout layout = {.elements = elements, .element_count = 4, .stride = 28};
    size_t size = geometry->vertex_count * sn_vertex_stride(&layout);
    require(sn_write_vertices(geometry, &layout, map_new_buffer(GL_ARRAY_BUFFER, size), size, &error), &error);
    glUnmapBuffer(GL_ARRAY_BUFFER);

    const GLenum types[] = {GL_FLOAT, GL_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_BYTE};
    for (GLuint i = 0; i < 4; i++) {
        const void *offset = (const void *)(size_t)elements[i].offset; // NOLINT(performance-no-int-to-ptr)
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(i, i < 2 ? 3 : 4, types[i], i == 1 || i == 3, (GLsizei)layout.stride, offset);
    }
    size = geometry->index_count * sizeof(uint32_t);
    require(sn_write_indices(geometry, 4, map_new_buffer(GL_ELEMENT_ARRAY_BUFFER, size), size, &error), &error);
    glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
}

static drawable prepare(const sn_part *part) {
    sn_error error;
    char text[sizeof VERTEX_SHADER + 16];
    (void)snprintf(text, sizeof text, VERTEX_SHADER, part->skin->joint_count);
    drawable made = {.program = sn_gl_program_create(text, fragment_shader, &error)};
    require(made.program, &error);
    if (!part->rigid && !sn_gl_check_program(made.program, part->geometry, part->skin, &error))
        (void)fprintf(stderr, "%s: %s\n", part->name, error.message);

    /* A rigid part is a skin of one joint, so the same shader serves. */
    sn_geometry geometry = *part->geometry;
    if (part->rigid) geometry.influence_count = 0;
    glGenVertexArrays(1, &made.vertex_array);
    glBindVertexArray(made.vertex_array);
    if (geometry.index_count) upload(&geometry);
    return made;
}

/* From the front, without perspective. */
static void draw(const sn_part *part, drawable mesh, sn_box box, float aspect) {
    float scale = 1.5F / fmaxf(box.max.x - box.min.x, box.max.y - box.min.y);
    glUseProgram(mesh.program);
    glUniform3f(glGetUniformLocation(mesh.program, "u_centre"), (box.min.x + box.max.x) / 2,
                (box.min.y + box.max.y) / 2, (box.min.z + box.max.z) / 2);
    glUniform3f(glGetUniformLocation(mesh.program, "u_scale"), scale / aspect, scale, -scale / 16);
    glUniformMatrix4fv(glGetUniformLocation(mesh.program, "u_jointMat"), (GLsizei)part->skin->joint_count, GL_FALSE,
                       part->palette->m);
    glBindVertexArray(mesh.vertex_array);
    glDrawElements(GL_TRIANGLES, (GLsizei)part->geometry->index_count, GL_UNSIGNED_INT, NULL);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        (void)fputs("usage: own_shader MODEL [CLIP]\n", stderr);
        return 2;
    }
    sn_error error;
    sn_pack *pack = open_model(argv[1]);
    sn_character *character = sn_character_create(pack, &error);
    require(character && sn_character_play(character, argc > 2 ? argv[2] : "#0", 0, &error), &error);
    sn_box box;
    require(sn_character_bounds(character, &box, &error), &error);

    SDL_Window *window = open_window("own_shader");
    uint32_t count = 0;
    const sn_part *parts = sn_character_parts(character, &count);
    drawable *meshes = calloc(count + 1, sizeof *meshes);
    if (!meshes) return 1;
    for (uint32_t i = 0; i < count; i++) meshes[i] = prepare(&parts[i]);

    glEnable(GL_DEPTH_TEST);
    for (double seconds = 0; next_frame(window, &seconds);) {
        int width = 0;
        int height = 0;
        SDL_GL_GetDrawableSize(window, &width, &height);
        glViewport(0, 0, width, height);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        sn_character_update(character, seconds);
        for (uint32_t i = 0; i < count; i++) draw(&parts[i], meshes[i], box, (float)width / (float)height);
    }
    free(meshes);
    close_window(window);
    sn_character_destroy(character);
    sn_pack_close(pack);
    return 0;
}
