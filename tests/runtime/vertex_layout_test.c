#include "support/support.h"

#include "sinew/shader.h"

static const float positions[] = {1, 2, 3, -0.5F, 65504, 1e-7F};
static const float uvs[] = {0, 1, 0.5F, 0.25F, 3, 4, 5, 6};
static const uint16_t joints[] = {1, 2, 3, 4, 5, 6, 300, 7, 8, 0, 0, 0};
static const float weights[] = {0.3F, 0.2F, 0.2F, 0.1F, 0.1F, 0.1F, 1.F / 3, 1.F / 3, 1.F / 3, 0, 0, 0};
static const uint32_t second[] = {1};
static const sn_morph_target target = {.count = 1, .vertices = second, .positions = positions};
static const uint32_t indices[] = {1, 0};
static const sn_geometry geometry = {.index_count = 2,
                                     .indices = indices,
                                     .vertex_count = 2,
                                     .positions = positions,
                                     .uv_set_count = 2,
                                     .uvs = uvs,
                                     .influence_count = 6,
                                     .joints = joints,
                                     .weights = weights,
                                     .morph_count = 1,
                                     .morphs = &target};

static bool write_one(sn_vertex_element element, void *out, size_t size, sn_error *error) {
    return sn_write_vertices(&geometry, &(sn_vertex_layout){.elements = &element, .element_count = 1}, out, size,
                             error);
}

static void interleaves_and_fills_in_what_is_absent(void **state) {
    (void)state;
    const sn_vertex_element elements[] = {{.attribute = SN_ATTRIBUTE_POSITION, .components = 4},
                                          {.attribute = SN_ATTRIBUTE_UV, .offset = 16, .set = 1},
                                          {.attribute = SN_ATTRIBUTE_COLOR, .offset = 24, .components = 1},
                                          {.attribute = SN_ATTRIBUTE_MORPH_POSITION, .offset = 32}};
    float out[22] = {[7] = 9, [18] = 9};
    sn_vertex_layout layout = {.elements = elements, .element_count = 4};
    assert_int_equal(sn_vertex_stride(&layout), 44);
    assert_true(sn_write_vertices(&geometry, &layout, out, sizeof out, NULL));
    const float wanted[] = {1, 2, 3, 1, 3, 4, 1, 9, 0, 0, 0, -0.5F, 65504, 1e-7F, 1, 5, 6, 1, 9, 1, 2, 3};
    assert_memory_equal(out, wanted, sizeof out);
}

static void packs_half_floats_and_indices(void **state) {
    (void)state;
    uint16_t out[6];
    assert_true(write_one((sn_vertex_element){.format = SN_VERTEX_FLOAT16}, out, sizeof out, NULL));
    const uint16_t wanted[] = {0x3C00, 0x4000, 0x4200, 0xB800, 0x7BFF, 0x0002};
    assert_memory_equal(out, wanted, sizeof out);
    assert_true(sn_write_indices(&geometry, 2, out, 4, NULL));
    assert_true(out[0] == 1 && out[1] == 0);
    assert_false(sn_write_indices(&(sn_geometry){.vertex_count = 65536}, 2, out, 4, NULL));
}

static void weights_sum_to_one_when_cut_or_rounded(void **state) {
    (void)state;
    float four[8];
    assert_true(write_one((sn_vertex_element){.attribute = SN_ATTRIBUTE_WEIGHTS}, four, sizeof four, NULL));
    assert_near(four[0], 0.3 / 0.8, 1e-6);
    assert_near(four[0] + four[1] + four[2] + four[3], 1, 1e-6);

    const sn_vertex_element sets[] = {{SN_ATTRIBUTE_WEIGHTS, 0, SN_VERTEX_UNORM8, 0, 0},
                                      {SN_ATTRIBUTE_WEIGHTS, 4, SN_VERTEX_UNORM8, 1, 0}};
    uint8_t bytes[16];
    assert_true(
        sn_write_vertices(&geometry, &(sn_vertex_layout){.elements = sets, .element_count = 2}, bytes, 16, NULL));
    int sums[2] = {0};
    for (int i = 0; i < 16; i++) sums[i / 8] += bytes[i];
    assert_true(sums[0] == 255 && sums[1] == 255);

    uint8_t apart[8];
    assert_true(sn_write_vertices(&geometry, &(sn_vertex_layout){sets, 1, 4, 8}, apart, sizeof apart, NULL));
    assert_memory_equal(apart, bytes, 4);
}

static void refuses_what_does_not_fit(void **state) {
    (void)state;
    const struct {
        sn_vertex_element element;
        size_t size;
        const char *message;
    } faults[] = {
        {{.attribute = SN_ATTRIBUTE_JOINTS, .format = SN_VERTEX_UINT8},
         64,
         "vertex 1: UINT8 cannot hold the joint value 300"},
        {{.attribute = SN_ATTRIBUTE_UV, .format = SN_VERTEX_UNORM16, .set = 1}, 64, "cannot hold the UV value 3"},
        {{.attribute = SN_ATTRIBUTE_WEIGHTS, .format = SN_VERTEX_UINT8}, 64, "cannot hold a weight"},
        {{.attribute = SN_ATTRIBUTE_WEIGHTS, .set = 1}, 64, "influence_count"},
        {{.components = 5}, 64, "more than 4"},
        {{0}, 23, "needs 24"},
    };
    uint8_t out[64];
    sn_error error;
    for (size_t i = 0; i < SN_COUNT_OF(faults); i++) {
        assert_false(write_one(faults[i].element, out, faults[i].size, &error));
        assert_contains(error.message, faults[i].message);
    }
    const sn_vertex_element pair[] = {{0}, {.attribute = SN_ATTRIBUTE_NORMAL, .offset = 8}};
    assert_false(sn_write_vertices(&geometry, &(sn_vertex_layout){pair, 2, 0, 0}, out, sizeof out, &error));
    assert_contains(error.message, "overlaps element 0");
    assert_false(sn_write_vertices(&geometry, &(sn_vertex_layout){pair, 2, 16, 0}, out, sizeof out, &error));
    assert_contains(error.message, "past the stride");
}

static void a_plan_moves_to_textures_where_room_runs_out(void **state) {
    (void)state;
    sn_morph_target targets[52] = {{0}};
    sn_geometry face = geometry;
    face.morphs = targets;
    sn_skin skin = {.joint_count = 61};
    sn_shader_desc desc = {.geometry = &face, .skin = &skin, .max_uniform_vectors = 256};
    sn_shader shader;
    assert_true(sn_shader_plan(&desc, &shader, NULL));
    assert_true(shader.palette == SN_PALETTE_4X4 && shader.morphs == SN_SOURCE_ATTRIBUTES);
    assert_int_equal(shader.uniform_vectors, 253);

    char text[4096];
    size_t length = sn_shader_text(&shader, text, sizeof text);
    assert_int_equal(length, strlen(text));
    assert_contains(text, "uniform mat4 u_jointMat[61];");
    assert_contains(text, "in vec4 a_Weights1;");
    assert_contains(text, "in vec3 a_Position_Morph_0;");
    assert_int_equal(sn_shader_text(&shader, text, 9), length);
    assert_string_equal(text, "#version");

    skin.joint_count = 63;
    face.morph_count = 52;
    face.influence_count = 40;
    assert_true(sn_shader_plan(&desc, &shader, NULL));
    assert_true(shader.palette == SN_PALETTE_TEXTURE && shader.morphs == SN_SOURCE_TEXTURE);
    assert_int_equal(shader.influences, SN_SOURCE_TEXTURE);
    sn_error error;
    desc.morphs = SN_SOURCE_ATTRIBUTES;
    assert_false(sn_shader_plan(&desc, &shader, &error));
    assert_contains(error.message, "55 attributes");
}

static void a_sparse_morph_takes_little_texture(void **state) {
    (void)state;
    sn_geometry large = geometry;
    large.vertex_count = 64000;
    sn_shader shader;
    assert_true(sn_shader_plan(&(sn_shader_desc){.geometry = &large, .morphs = SN_SOURCE_TEXTURE}, &shader, NULL));
    assert_int_equal(sn_shader_morph_texels(&shader, &large, NULL), 1000 + 2 * 16);
    float list[8];
    sn_shader_morph_weight_texels(&shader, (float[]){0}, list);
    assert_near(list[0], 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleaves_and_fills_in_what_is_absent),
        cmocka_unit_test(packs_half_floats_and_indices),
        cmocka_unit_test(weights_sum_to_one_when_cut_or_rounded),
        cmocka_unit_test(refuses_what_does_not_fit),
        cmocka_unit_test(a_plan_moves_to_textures_where_room_runs_out),
        cmocka_unit_test(a_sparse_morph_takes_little_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
