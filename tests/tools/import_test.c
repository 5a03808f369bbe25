#include "support/support.h"

#include "formats/reader.h"
#include "sinew/tools.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static const char *const samples[] = {
    TEST_DATA "/gltf/arm.glb",
    TEST_DATA "/gltf/arm_meshopt.glb",
#ifdef SN_WITH_DRACO
    TEST_DATA "/gltf/arm_draco.glb",
#endif
};

static bool import_sample(const sn_allocator *allocator, void *path, sn_error *error) {
    sn_scene *scene = sn_import(path, &(sn_import_desc){.allocator = *allocator, .scale = 2}, error);
    if (!scene) return false;
    assert_int_equal(scene->model.geometries[0].vertex_count, 6);
    assert_int_equal(scene->model.texture_count, 1);
    assert_string_equal(scene->inputs[0], path);
    sn_scene_destroy(scene);
    return true;
}

static bool import_pack(const sn_allocator *allocator, void *user, sn_error *error) {
    const sn_bytes *pack = user;
    sn_scene *scene =
        sn_import_bytes(pack->data, pack->size, "a.sinew", &(sn_import_desc){.allocator = *allocator}, error);
    if (!scene) return false;
    assert_string_equal(scene->clips[0].name, "move");
    sn_scene_destroy(scene);
    return true;
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    for (size_t i = 0; i < SN_COUNT_OF(samples); i++) fail_every_allocation(import_sample, (void *)samples[i]);
    sn_scene *scene = sn_import(samples[0], NULL, NULL);
    sn_bytes pack;
    assert_true(sn_build(scene, NULL, &pack, NULL));
    fail_every_allocation(import_pack, &pack);
    sn_bytes_free(&pack);
    sn_scene_destroy(scene);
}

static void import_or_refuse(const uint8_t *bytes, size_t size) {
    sn_error error = {0};
    sn_scene *scene = sn_import_bytes(bytes, size, "a.glb", &(sn_import_desc){.memory_limit = 16 << 20}, &error);
    sn_bytes glb = {0};
    if (!scene) assert_contains(error.message, "a.glb: ");
    if (scene && sn_export_glb(scene, &glb, NULL)) {
        sn_scene *again = sn_import_bytes(glb.data, glb.size, "b.glb", NULL, &error);
        assert_non_null(again);
        assert_int_equal(again->clip_count, scene->model.node_count ? scene->clip_count : 0);
        sn_scene_destroy(again);
    }
    sn_bytes_free(&glb);
    sn_scene_destroy(scene);
}

static void damaged_files_are_refused_or_sound(void **state) {
    (void)state;
    uint64_t seed = 1;
    sn_scene *holder = sn_scene_create(NULL, NULL);
    for (size_t i = 0; i < 2; i++) {
        sn_bytes file;
        assert_true(sn_read_file(samples[i], holder, &file, NULL));
        for (size_t at = 0; at < file.size; at++) {
            assert_null(sn_import_bytes(file.data, at, "a.glb", NULL, NULL));
            uint8_t was = file.data[at];
            if ((was | 32) >= 'a' && (was | 32) <= 'z' && at % 8) continue; /* one letter of a word is enough */
            file.data[at] =
                (uint8_t)(was >= '0' && was <= '9' ? '0' + random_below(&seed, 10) : random_below(&seed, 256));
            import_or_refuse(file.data, file.size);
            file.data[at] = was;
        }
        sn_bytes_free(&file);
    }
    sn_scene_destroy(holder);
}

static void a_small_file_cannot_pass_the_memory_limit(void **state) {
    (void)state;
    static const char text[] =
        "{\"asset\":{},\"nodes\":[{\"mesh\":0}],\"meshes\":[{\"primitives\":[{\"attributes\":{"
        "\"POSITION\":0}}]}],\"accessors\":[{\"type\":\"VEC3\",\"componentType\":5126,\"count\":9e6}]}";
    sn_error error;
    assert_null(sn_import_bytes(text, sizeof text - 1, "a.gltf", &(sn_import_desc){.memory_limit = 1 << 20}, &error));
    assert_int_equal(error.status, SN_ERROR_LIMIT);
    assert_contains(error.message, "memory limit of 1 MiB");
}

static void a_material_cannot_read_a_uv_set_past_the_last(void **state) {
    (void)state;
    sn_scene *scene = sn_import(samples[0], NULL, NULL);
    assert_int_not_equal(scene->model.material_count, 0);
    scene->model.materials[0].uv_set = SN_MAX_UV_SETS - 1;
    assert_true(sn_model_validate(&scene->model, NULL));
    scene->model.materials[0].uv_set++;
    sn_bytes glb;
    sn_error error;
    assert_false(sn_export_glb(scene, &glb, &error));
    assert_contains(error.message, "material 0 reads UV set 16");
    sn_scene_destroy(scene);
}

static bool crash(const sn_source *source, sn_scene *scene, sn_error *error) {
    (void)source, (void)scene, (void)error;
    abort();
}

/* Stands for a hang, without the wait: the signal is what the limit sends. */
static bool use_up_the_time(const sn_source *source, sn_scene *scene, sn_error *error) {
    (void)source, (void)scene, (void)error;
    struct rlimit limit;
    return getrlimit(RLIMIT_CPU, &limit) == 0 && limit.rlim_cur <= 10 && raise(SIGXCPU) != 0;
}

static void a_crash_or_hang_in_isolation_is_an_error(void **state) {
    (void)state;
    const sn_source source = {.path = "a", .desc = &(sn_import_desc){.memory_limit = 1 << 30}};
    sn_scene *scene = sn_scene_create(NULL, NULL);
    sn_error error;
    assert_false(sn_read_isolated("the reader", crash, &source, scene, &error));
    assert_contains(error.message, "the reader crashed");
    assert_false(sn_read_isolated("the reader", use_up_the_time, &source, scene, &error));
    assert_contains(error.message, "the reader was stopped after 10 s");
    sn_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(damaged_files_are_refused_or_sound),
        cmocka_unit_test(a_small_file_cannot_pass_the_memory_limit),
        cmocka_unit_test(a_material_cannot_read_a_uv_set_past_the_last),
        cmocka_unit_test(a_crash_or_hang_in_isolation_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
