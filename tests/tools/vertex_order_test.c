#include "support/support.h"

#include "deform/deformer.h"
#include "sinew/tools.h"

enum { VERTICES = 203, CORNERS = 300, JOINTS = 9, INFLUENCES = 2, UV_SETS = 2, MOVED = VERTICES / 3 };

static const float *random_floats(sn_scene *scene, uint64_t *seed, size_t count) {
    float *values = sn_scene_alloc(scene, count, sizeof *values, NULL);
    for (size_t i = 0; i < count; i++) values[i] = random_between(seed, -1, 1);
    return values;
}

static void add_skin(sn_scene *scene, uint64_t *seed) {
    uint16_t *joints = sn_scene_alloc(scene, JOINTS, sizeof *joints, NULL);
    sn_mat4 *inverse_binds = sn_scene_alloc(scene, JOINTS, sizeof *inverse_binds, NULL);
    for (uint32_t i = 0; i < JOINTS; i++) {
        sn_scene_add_node(scene, NULL)->rest.rotation = random_rotation(seed);
        joints[i] = (uint16_t)i;
        inverse_binds[i] = mat4_identity();
    }
    *sn_scene_add_skin(scene, NULL) = (sn_skin){"", JOINTS, joints, inverse_binds, SN_SKINNING_LINEAR};
}

/* One mesh with every attribute. Its vertices follow their joints in order, or are `scattered` among them. */
static sn_scene *skinned_scene(bool scattered) {
    uint64_t seed = 7;
    sn_scene *scene = sn_scene_create(NULL, NULL);
    add_skin(scene, &seed);
    uint16_t *joints = sn_scene_alloc(scene, VERTICES, INFLUENCES * sizeof *joints, NULL);
    float *weights = sn_scene_alloc(scene, VERTICES, INFLUENCES * sizeof *weights, NULL);
    for (size_t i = 0; i < VERTICES; i++) {
        joints[2 * i] = (uint16_t)(scattered ? random_below(&seed, JOINTS - 1) : i * (JOINTS - 1) / VERTICES);
        joints[2 * i + 1] = joints[2 * i] + 1;
        weights[2 * i] = random_between(&seed, 0.5F, 1);
        weights[2 * i + 1] = 1 - weights[2 * i];
    }
    uint32_t *indices = sn_scene_alloc(scene, CORNERS, sizeof *indices, NULL);
    for (size_t i = 0; i < CORNERS; i++) indices[i] = random_below(&seed, VERTICES);
    uint32_t *moved = sn_scene_alloc(scene, MOVED, sizeof *moved, NULL);
    for (uint32_t i = 0; i < MOVED; i++) moved[i] = 3 * i;
    const float *values = random_floats(scene, &seed, 4 * VERTICES + 8);
    sn_morph_target *target = sn_scene_alloc(scene, 1, sizeof *target, NULL);
    *target = (sn_morph_target){MOVED, moved, values + 5, values + 6, values + 7};
    *sn_scene_add_geometry(scene, NULL) = (sn_geometry){.index_count = CORNERS,
                                                        .indices = indices,
                                                        .vertex_count = VERTICES,
                                                        .positions = values,
                                                        .normals = values + 1,
                                                        .tangents = values + 2,
                                                        .colors = values + 3,
                                                        .uv_set_count = UV_SETS,
                                                        .uvs = values + 4,
                                                        .influence_count = INFLUENCES,
                                                        .joints = joints,
                                                        .weights = weights,
                                                        .morph_count = 1,
                                                        .morphs = target};
    sn_scene_add_morph(scene, NULL)->node = 0;
    *sn_scene_add_mesh(scene, NULL) = (sn_mesh){.material = SN_NONE};
    return scene;
}

typedef struct deformed {
    float positions[VERTICES][3], normals[VERTICES][3], tangents[VERTICES][4];
} deformed;

static void deform(const sn_model *model, const sn_mat4 *palette, deformed *out) {
    sn_deformer *deformer =
        sn_deformer_create(&(sn_deformer_desc){.geometry = model->geometries, .skin = model->skins}, NULL);
    sn_deform(deformer, palette, &(float){0.5F},
              &(sn_vertex_output){.positions = *out->positions, .normals = *out->normals, .tangents = *out->tangents});
    sn_deformer_destroy(deformer);
}

static void a_grouped_mesh_has_the_same_faces(void **state) {
    (void)state;
    sn_scene *scene = skinned_scene(true);
    sn_pack *pack = sn_build_and_open(scene, NULL, NULL, NULL);
    const sn_geometry *source = scene->model.geometries;
    const sn_geometry *grouped = sn_pack_model(pack)->geometries;
    assert_null(source->source_to_vertex);
    assert_non_null(grouped->source_to_vertex);
    assert_true(sn_geometry_skinning_cost(grouped) < 0.6 * sn_geometry_skinning_cost(source));

    static deformed before;
    static deformed after;
    deform(&scene->model, sn_skeleton_rest_matrices(sn_pack_skeleton(pack)), &before);
    deform(sn_pack_model(pack), sn_skeleton_rest_matrices(sn_pack_skeleton(pack)), &after);
    for (size_t corner = 0; corner < CORNERS; corner++) {
        size_t from = source->indices[corner];
        size_t to = grouped->indices[corner];
        assert_int_equal(grouped->source_to_vertex[from], to);
        assert_vec3_near(vec3_load(after.positions[to]), vec3_load(before.positions[from]), 1e-5);
        assert_vec3_near(vec3_load(after.normals[to]), vec3_load(before.normals[from]), 1e-3);
        assert_vec3_near(vec3_load(after.tangents[to]), vec3_load(before.tangents[from]), 1e-3);
        assert_memory_equal(grouped->colors + 4 * to, source->colors + 4 * from, sizeof(float[4]));
        for (size_t set = 0; set < UV_SETS; set++)
            assert_memory_equal(grouped->uvs + 2 * (set * VERTICES + to), source->uvs + 2 * (set * VERTICES + from),
                                sizeof(float[2]));
    }
    sn_pack_close(pack);
    sn_scene_destroy(scene);
}

static void a_mesh_in_good_order_stays_so(void **state) {
    (void)state;
    sn_scene *scene = skinned_scene(false);
    sn_pack *pack = sn_build_and_open(scene, NULL, NULL, NULL);
    const sn_geometry *stored = sn_pack_model(pack)->geometries;
    assert_null(stored->source_to_vertex);
    assert_memory_equal(stored->positions, scene->model.geometries->positions, sizeof(float[VERTICES][3]));
    sn_pack_close(pack);
    sn_scene_destroy(scene);
}

static bool import_and_build_again(const sn_allocator *allocator, void *user, sn_error *error) {
    const sn_bytes *pack = user;
    sn_scene *scene =
        sn_import_bytes(pack->data, pack->size, "a.sinew", &(sn_import_desc){.allocator = *allocator}, error);
    sn_bytes again;
    bool built = scene && sn_build(scene, NULL, &again, error);
    if (built) {
        assert_int_equal(again.size, pack->size);
        assert_memory_equal(again.data, pack->data, pack->size);
        sn_bytes_free(&again);
    }
    sn_scene_destroy(scene);
    return built;
}

static void importing_a_pack_restores_the_order(void **state) {
    (void)state;
    sn_scene *scene = skinned_scene(true);
    sn_bytes pack;
    assert_true(sn_build(scene, NULL, &pack, NULL));
    sn_scene *imported = sn_import_bytes(pack.data, pack.size, "a.sinew", NULL, NULL);
    const sn_geometry *restored = imported->model.geometries;
    assert_null(restored->source_to_vertex);
    assert_memory_equal(restored->positions, scene->model.geometries->positions, sizeof(float[VERTICES][3]));
    assert_memory_equal(restored->indices, scene->model.geometries->indices, sizeof(uint32_t[CORNERS]));
    fail_every_allocation(import_and_build_again, &pack);
    sn_bytes_free(&pack);
    sn_scene_destroy(imported);
    sn_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grouped_mesh_has_the_same_faces),
        cmocka_unit_test(a_mesh_in_good_order_stays_so),
        cmocka_unit_test(importing_a_pack_restores_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
