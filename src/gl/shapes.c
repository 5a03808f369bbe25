/* Bones and capsules: two solids of revolution, drawn instanced. */
#include "gl/pass.h"

/* a_Corner: x, y and z in radii, z being along the shape; w in lengths. */
static const char vertex_text[] =
    SN_GLSL_HEAD "layout(location = 0) in vec4 a_Corner;\n"
                 "layout(location = 1) in vec3 a_From;\n"
                 "layout(location = 2) in vec4 a_ToAndRadius;\n"
                 "layout(location = 3) in vec3 a_Color;\n"
                 "layout(location = 4) in vec3 a_Side;\n"
                 "uniform mat4 u_PMatrix, u_VMatrix;\n"
                 "out vec3 v_Position, v_Normal, v_Color;\n"
                 "void main() {\n"
                 "    vec3 span = a_ToAndRadius.xyz - a_From;\n"
                 "    vec3 z = dot(span, span) > 1e-30 ? normalize(span) : vec3(0.0, 1.0, 0.0);\n"
                 "    vec3 x = cross(a_Side, z);\n"
                 "    if (dot(x, x) < 1e-4) x = abs(z.x) > 0.7 ? vec3(-z.y, z.x, 0.0) : vec3(0.0, -z.z, z.y);\n"
                 "    x = normalize(x);\n"
                 "    v_Normal = mat3(x, cross(z, x), z) * a_Corner.xyz;\n"
                 "    v_Position = a_From + span * a_Corner.w + v_Normal * a_ToAndRadius.w;\n"
                 "    v_Color = a_Color;\n"
                 "    gl_Position = u_PMatrix * (u_VMatrix * vec4(v_Position, 1.0));\n"
                 "}\n";

static const char fragment_text[] = "in vec3 v_Position, v_Normal, v_Color;\n"
                                    "uniform bool u_faceted;\n"
                                    "out vec4 o_Color;\n"
                                    "void main() {\n"
                                    "    vec3 face = faceNormal(v_Position);\n"
                                    "    vec3 normal = u_faceted ? face : unit(v_Normal);\n"
                                    "    o_Color = vec4(encode(shade(v_Color, v_Position, normal)), 1.0);\n"
                                    "}\n";

typedef struct ring {
    float radius, rise, along;
} ring;

static const ring bone_rings[] = {{0, 0, 0}, {1, 0, 0.18F}, {0, 0, 1}};
static const ring capsule_rings[] = {{0, -1, 0}, {0.5F, -0.866F, 0}, {0.866F, -0.5F, 0}, {1, 0, 0},
                                     {1, 0, 1},  {0.866F, 0.5F, 1},  {0.5F, 0.866F, 1},  {0, 1, 1}};
enum { BONE_SIDES = 4, CAPSULE_SIDES = 10 };
enum { CORNERS = 6 * (BONE_SIDES * (SN_COUNT_OF(bone_rings) - 1) + CAPSULE_SIDES * (SN_COUNT_OF(capsule_rings) - 1)) };

static GLint revolve(const ring *rings, size_t ring_count, int sides, float (*corners)[4], GLint count) {
    static const int quad[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    for (size_t band = 0; band + 1 < ring_count; band++) {
        for (int i = 0; i < 6 * sides; i++) {
            ring at = rings[band + quad[i % 6][0]];
            int side = (i / 6 + quad[i % 6][1]) % sides;
            float angle = 2 * (float)SN_PI * ((float)side + 0.5F) / (float)sides;
            vec3_store((sn_vec3){at.radius * cosf(angle), at.radius * sinf(angle), at.rise}, corners[count]);
            corners[count++][3] = at.along;
        }
    }
    return count;
}

bool sn_gl_shapes_init(sn_gl_shapes *shapes, sn_error *error) {
    float corners[CORNERS][4];
    shapes->first[1] = revolve(bone_rings, SN_COUNT_OF(bone_rings), BONE_SIDES, corners, 0);
    shapes->first[2] = revolve(capsule_rings, SN_COUNT_OF(capsule_rings), CAPSULE_SIDES, corners, shapes->first[1]);

    const char *vertex[] = {vertex_text, NULL};
    const char *fragments[SN_GL_PASSES][4] = {{SN_GLSL_HEAD "void main() {}\n"},
                                              {SN_GLSL_HEAD, sn_glsl_lighting, fragment_text}};
    for (int pass = 0; pass < SN_GL_PASSES; pass++) {
        shapes->programs[pass] = sn_gl_link(vertex, fragments[pass], error);
        if (!shapes->programs[pass]) return false;
    }

    glGenVertexArrays(1, &shapes->vertex_array);
    glGenBuffers(2, shapes->buffers);
    glBindVertexArray(shapes->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, shapes->buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    glBindBuffer(GL_ARRAY_BUFFER, shapes->buffers[1]);
    const size_t offsets[] = {offsetof(sn_gl_capsule, from), offsetof(sn_gl_capsule, to),
                              offsetof(sn_gl_capsule, color), offsetof(sn_gl_shape, side)};
    for (GLuint i = 1; i <= SN_COUNT_OF(offsets); i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(i, i == 2 ? 4 : 3, GL_FLOAT, GL_FALSE, sizeof(sn_gl_shape), gl_offset(offsets[i - 1]));
        glVertexAttribDivisor(i, 1);
    }
    glBindVertexArray(0);
    return true;
}

void sn_gl_shapes_free(sn_gl_shapes *shapes) {
    for (int pass = 0; pass < SN_GL_PASSES; pass++) glDeleteProgram(shapes->programs[pass]);
    glDeleteVertexArrays(1, &shapes->vertex_array);
    glDeleteBuffers(2, shapes->buffers);
}

bool sn_gl_shape_add(sn_gl_shape_list *list, sn_gl_shape shape, sn_error *error) {
    sn_gl_shape *items = sn_reserve(NULL, list->items, (size_t)list->count + 1, sizeof shape, error);
    if (!items) return false;
    list->items = items;
    items[list->count++] = shape;
    return true;
}

void sn_gl_shapes_draw(const sn_gl_shapes *shapes, const sn_gl_shape_list *lists, const sn_gl_pass *pass) {
    GLuint program = shapes->programs[pass->kind];
    for (int kind = 0; kind < SN_GL_SHAPE_KINDS; kind++) {
        if (!lists[kind].count) continue;
        sn_gl_pass_use(pass, program);
        glUniform1i(glGetUniformLocation(program, "u_faceted"), kind == SN_GL_BONES);
        glEnable(GL_CULL_FACE);
        glFrontFace(GL_CCW);
        glBindVertexArray(shapes->vertex_array);
        glBindBuffer(GL_ARRAY_BUFFER, shapes->buffers[1]);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(lists[kind].count * sizeof(sn_gl_shape)), lists[kind].items,
                     GL_STREAM_DRAW);
        glDrawArraysInstanced(GL_TRIANGLES, shapes->first[kind], shapes->first[kind + 1] - shapes->first[kind],
                              (GLsizei)lists[kind].count);
    }
    glBindVertexArray(0);
}
