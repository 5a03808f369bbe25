/* Captures what the vertex shaders compute, on a driver held to ES 3.0, and compares it with sn_deform. */
#include "support/support.h"

#include "context.h"
#include "sinew/gl.h"

#include <GLES3/gl3.h>
#include <stdlib.h>

enum { VERTICES = 150, MAX_JOINTS = 700, MAX_INFLUENCES = 41, MAX_MORPHS = 52, MAX_INSTANCES = 3 };

static const char blank_fragment[] = "#version 300 es\nvoid main() {}\n";

typedef struct vertex {
    sn_vec3 position, normal, tangent;
    float sign;
} vertex;

typedef struct trial {
    uint32_t joints, influences, morphs, instances;
    sn_skinning skinning;
    sn_palette_source palette, chosen_palette;
    sn_vertex_source morph_source;
} trial;

typedef struct subject {
    sn_geometry geometry;
    sn_skin skin;
    sn_vec3 positions[VERTICES], normals[VERTICES], offsets[MAX_MORPHS][3][VERTICES];
    float tangents[VERTICES][4], weights[VERTICES * MAX_INFLUENCES], morph_weights[MAX_INSTANCES][MAX_MORPHS];
    uint16_t joints[VERTICES * MAX_INFLUENCES], nodes[MAX_JOINTS];
    uint32_t moved[MAX_MORPHS][VERTICES];
    sn_morph_target targets[MAX_MORPHS];
    sn_mat4 inverse_binds[MAX_JOINTS], palettes[MAX_INSTANCES][MAX_JOINTS];
} subject;

static void make_vertices(subject *made, const trial *test, uint64_t *seed) {
    for (uint32_t v = 0; v < VERTICES; v++) {
        sn_quat frame = random_rotation(seed);
        made->positions[v] = random_vec3(seed, 1);
        made->normals[v] = quat_rotate(frame, VEC3(0, 0, 1));
        vec3_store(quat_rotate(frame, VEC3(1, 0, 0)), made->tangents[v]);
        made->tangents[v][3] = v % 2 ? 1 : -1;
        uint32_t used = v % 3 && test->influences ? 1 + random_below(seed, test->influences) : test->influences;
        for (uint32_t i = 0; i < used; i++) {
            made->joints[v * test->influences + i] = (uint16_t)random_below(seed, test->joints);
            made->weights[v * test->influences + i] = 2.0F * (float)(used - i) / (float)(used * (used + 1));
        }
    }
}

static void make_morphs(subject *made, const trial *test, uint64_t *seed) {
    for (uint32_t m = 0; m < test->morphs; m++) {
        uint32_t count = 0;
        for (uint32_t v = random_below(seed, 60); v < VERTICES; v += 1 + random_below(seed, 2 + m)) {
            for (int kind = 0; kind < 3; kind++) made->offsets[m][kind][count] = random_vec3(seed, 0.1F);
            made->moved[m][count++] = v;
        }
        made->targets[m] = (sn_morph_target){count, made->moved[m], &made->offsets[m][0][0].x,
                                             m == 1 ? NULL : &made->offsets[m][1][0].x, &made->offsets[m][2][0].x};
        for (uint32_t i = 0; i < MAX_INSTANCES; i++)
            made->morph_weights[i][m] = (m + i) % 3 == 2 ? 0 : random_between(seed, -0.5F, 1.5F);
    }
}

/* Joints are scaled unevenly. They turn little from one another, so that no blend is flat and without a normal, but the
 * whole is turned about half way round, where quaternions change sides. Every other instance is mirrored. */
static void make_palettes(subject *made, const trial *test, uint64_t *seed) {
    for (uint32_t j = 0; j < test->joints; j++) {
        made->inverse_binds[j] =
            mat4_from_transform((sn_transform){random_vec3(seed, 1), random_rotation(seed), {1, 1, 1}});
        for (uint32_t i = 0; i < MAX_INSTANCES; i++) {
            sn_quat turn = quat_from_euler(vec3_add(random_vec3(seed, 0.6F), VEC3(0, 4.2F, 0)), SN_EULER_YXZ);
            sn_vec3 scale = vec3_add(VEC3(i % 2 ? -1.5F : 1.5F, 1, 0.7F), random_vec3(seed, 0.3F));
            made->palettes[i][j] = mat4_from_transform((sn_transform){random_vec3(seed, 2), turn, scale});
        }
    }
}

static subject *make_subject(const trial *test) {
    uint64_t seed = test->joints + 1000U * test->influences;
    subject *made = calloc(1, sizeof *made);
    assert_non_null(made);
    make_vertices(made, test, &seed);
    make_morphs(made, test, &seed);
    make_palettes(made, test, &seed);
    made->skin = (sn_skin){"", test->joints, made->nodes, made->inverse_binds, test->skinning};
    made->geometry = (sn_geometry){.topology = SN_POINTS,
                                   .vertex_count = VERTICES,
                                   .positions = &made->positions[0].x,
                                   .normals = &made->normals[0].x,
                                   .tangents = made->tangents[0],
                                   .influence_count = test->influences,
                                   .joints = made->joints,
                                   .weights = made->weights,
                                   .morph_count = test->morphs,
                                   .morphs = made->targets};
    return made;
}

static GLuint capturing_program(const sn_shader *shader) {
    static char text[16384];
    assert_true(sn_shader_text(shader, text, sizeof text) < sizeof text);
    sn_error error = {0};
    GLuint program = sn_gl_program_create(text, blank_fragment, &error);
    assert_string_equal(error.message, "");
    glTransformFeedbackVaryings(program, 3, (const char *[]){"v_Position", "v_Normal", "v_Tangent"},
                                GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    return program;
}

static void capture(sn_gl_mesh *mesh, const sn_gl_draw *draw, vertex *out) {
    GLsizeiptr size = (GLsizeiptr)(sizeof *out * VERTICES * draw->instance_count);
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, size, NULL, GL_STREAM_READ);
    glUseProgram(draw->program);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    assert_true(sn_gl_mesh_draw(mesh, draw, NULL));
    glEndTransformFeedback();
    memcpy(out, glMapBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, size, GL_MAP_READ_BIT), (size_t)size);
    glDeleteBuffers(1, &buffer);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static void compare(const subject *made, const sn_skin *skin, uint32_t instance, const vertex *got) {
    vertex wanted[VERTICES];
    sn_deformer *deformer = sn_deformer_create(&(sn_deformer_desc){.geometry = &made->geometry, .skin = skin}, NULL);
    sn_deform(deformer, made->palettes[instance], made->morph_weights[instance],
              &(sn_vertex_output){&wanted->position.x, &wanted->normal.x, &wanted->tangent.x, sizeof(vertex), false});
    sn_deformer_destroy(deformer);
    for (int v = 0; v < VERTICES; v++) {
        assert_vec3_near(got[v].position, wanted[v].position, 1e-5);
        assert_vec3_near(got[v].normal, wanted[v].normal, 2e-5);
        assert_vec3_near(got[v].tangent, wanted[v].tangent, 2e-5);
        assert_near(got[v].sign, wanted[v].sign, 0);
    }
}

static void matches_the_cpu(void **state) {
    const trial *test = *state;
    subject *made = make_subject(test);
    const sn_skin *skin = test->influences ? &made->skin : NULL;
    sn_shader_desc desc = {.geometry = &made->geometry,
                           .skin = skin,
                           .palette = test->palette,
                           .morphs = test->morph_source,
                           .instanced = test->instances > 1,
                           .max_attributes = 16,
                           .max_uniform_vectors = 256};
    sn_shader shader;
    assert_true(sn_gl_shader_plan(&desc, &shader, NULL));
    assert_int_equal(shader.palette, test->chosen_palette);
    sn_gl_mesh *mesh = sn_gl_mesh_create(&shader, &made->geometry, NULL);
    sn_gl_draw draw = {.program = capturing_program(&shader),
                       .palette = sn_gl_palette_create(&shader, skin, test->instances, NULL),
                       .points = true};
    assert_true(sn_gl_check_program(draw.program, &made->geometry, skin, NULL));

    /* A single instance takes each pose in turn, which also shows that nothing stale is drawn. */
    vertex got[MAX_INSTANCES][VERTICES];
    const float *weights[MAX_INSTANCES];
    draw.instance_count = test->instances ? test->instances : 1;
    for (uint32_t first = 0; first < MAX_INSTANCES; first += draw.instance_count) {
        for (uint32_t i = 0; i < draw.instance_count; i++) {
            sn_gl_palette_set(draw.palette, i, made->palettes[first + i]);
            weights[i] = made->morph_weights[first + i];
        }
        draw.morph_weights = weights;
        capture(mesh, &draw, got[first]);
    }
    for (uint32_t i = 0; i < MAX_INSTANCES; i++) compare(made, skin, i, got[i]);

    draw.instance_count = MAX_INSTANCES + 1;
    assert_false(sn_gl_mesh_draw(mesh, &draw, NULL));
    glDeleteProgram(draw.program);
    sn_gl_palette_destroy(draw.palette);
    sn_gl_mesh_destroy(mesh);
    free(made);
}

static void the_checker_lists_every_fault(void **state) {
    (void)state;
    const char *text =
        "#version 300 es\n"
        "in vec3 a_Position; in ivec4 a_Joints0; in vec4 a_Weights0; uniform mat4 u_jointMat[20];\n"
        "void main() { gl_Position = a_Weights0.x * u_jointMat[a_Joints0.x] * vec4(a_Position, 1.0); }\n";
    GLuint program = sn_gl_program_create(text, blank_fragment, NULL);
    subject *made = make_subject(&(trial){.joints = 24, .influences = 8, .morphs = 1});
    sn_error error;
    assert_false(sn_gl_check_program(program, &made->geometry, &made->skin, &error));
    assert_contains(error.message, "u_jointMat has length 20, and needs 24");
    assert_contains(error.message, "a_Joints0 is not of type vec4");
    assert_contains(error.message, "a_Weights1 is missing");
    assert_contains(error.message, "u_morphWeights[1] is missing");
    assert_contains(error.message, "a_Position_Morph_0 is missing");
    assert_false(sn_gl_check_program(program, &made->geometry, NULL, &error));
    assert_contains(error.message, "u_MMatrix is missing");
    assert_false(sn_gl_check_program(0, &made->geometry, NULL, &error));
    assert_int_equal(sn_gl_program_create("#version 300 es\nvoid main() { nonsense; }", blank_fragment, &error), 0);
    assert_contains(error.message, "nonsense");
    glDeleteProgram(program);
    free(made);
}

#define TRIAL(chosen, ...)                                                                                             \
    {                                                                                                                  \
#__VA_ARGS__, matches_the_cpu, NULL, NULL, &(trial) { .chosen_palette = SN_PALETTE_##chosen, __VA_ARGS__ }     \
    }
#define DUAL .skinning = SN_SKINNING_DUAL_QUATERNION

int main(void) {
    const struct CMUnitTest tests[] = {
        TRIAL(4X4, .joints = 20, .influences = 4),
        TRIAL(4X4, .joints = 20, .influences = 8, .morphs = 3),
        TRIAL(4X4, .joints = 62, .influences = 12),
        TRIAL(4X4, .joints = 3, .influences = 2, .morphs = 2, .morph_source = SN_SOURCE_TEXTURE),
        TRIAL(4X4, .joints = 1, .morphs = 2),
        TRIAL(3X4, .joints = 80, .influences = 8, .palette = SN_PALETTE_3X4),
        TRIAL(TEXTURE, .joints = 700, .influences = 12, .morphs = 52),
        TRIAL(TEXTURE, .joints = 100, .influences = 41),
        TRIAL(TEXTURE, .joints = 700, .influences = 4, .morphs = 5, .instances = 3),
        TRIAL(TEXTURE, .joints = 1, .instances = 3),
        TRIAL(DUAL, .joints = 20, .influences = 8, .morphs = 2, DUAL),
        TRIAL(TEXTURE, .joints = 500, .influences = 4, .instances = 3, DUAL),
        cmocka_unit_test(the_checker_lists_every_fault),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
