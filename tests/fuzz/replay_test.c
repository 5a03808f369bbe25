/* Runs the fuzz targets on sound inputs, on damaged ones, and on each input that once found a fault. */
#include "seeds.h"

#include "formats/reader.h"
#include "support/support.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const expressions[] = {
    "x > 0.1 and mood == 'calm' || !on && n != 3",
    "if(not on, -x % 3, body.y / (n - 1)) * 1e-3 <= +.5 or mood != \"sad\" or true == false",
    "clamp(lerp(x, n, 0.5), min(1, x, n), max(x, 2)) + smoothstep(0, 1, length(x, body.y)) - pow(x, n)",
    "abs(sign(floor(ceil(round(x))))) + sqrt(exp(log(x))) >= sin(cos(tan(asin(acos(atan(atan2(degrees(x), 1)))))))",
};

typedef struct attempt {
    const char *target;
    sn_bytes input;
} attempt;

/* The input gets a block of just its size, so that sanitizers see any read past it. */
static bool accepts(attempt tried, const sn_allocator *allocator, fuzz_run *run) {
    uint8_t *copy = memcpy(fuzz_alloc(tried.input.size, 1), tried.input.data, tried.input.size);
    *run = (fuzz_run){.bytes = copy, .size = tried.input.size, .inner = allocator};
    bool accepted = fuzz_one(fuzz_find_target(tried.target), run);
    free(copy);
    return accepted;
}

static void assert_sound(const char *target, const char *ending, sn_bytes input) {
    fuzz_run run;
    if (!accepts((attempt){target, input}, NULL, &run)) fail_msg("%s: %s", target, run.last_error.message);
    keep_seed(ending, input.data, input.size);
}

static sn_bytes read_data(const char *path) {
    sn_scene *scene = sn_scene_create(NULL, NULL);
    sn_bytes file;
    assert_true(sn_read_file(path, scene, &file, NULL));
    sn_bytes copy = {memcpy(sn_alloc(NULL, file.size, 1, NULL), file.data, file.size), file.size};
    sn_bytes_free(&file);
    sn_scene_destroy(scene);
    return copy;
}

static sn_bytes text_bytes(const char *text) { return (sn_bytes){(uint8_t *)text, strlen(text)}; }

static const struct {
    const char *target, *path;
} sources[] = {
    {"gltf", TEST_DATA "/gltf/arm.glb"},
    {"gltf", TEST_DATA "/gltf/arm_meshopt.glb"},
    {"gltf", TEST_DATA "/recipes/hero.gltf"},
    {"bvh", TEST_DATA "/version1/stir.bvh"},
    {"recipe", TEST_DATA "/recipes/recipe.json"},
    {"recipe", TEST_DATA "/recipes/recipe-retarget.json"},
    {"recipe", TEST_DATA "/timelines/recipe.json"},
    {"recipe", TEST_DATA "/graphs/recipe.json"},
};

static void sound_inputs_play_with_no_allocation_in_a_frame(void **state) {
    (void)state;
    for (size_t i = 0; i <= SN_COUNT_OF(sources); i++) {
        const char *path = i < SN_COUNT_OF(sources) ? sources[i].path : EVERYTHING;
        sn_bytes file = read_data(path);
        if (i < SN_COUNT_OF(sources)) assert_sound(sources[i].target, strrchr(path, '.'), file);
        sn_bytes_free(&file);
        for (int exact = 0; exact < 2; exact++) {
            sn_bytes pack = build_data(path, exact);
            assert_sound("pack", ".sinew", pack);
            sn_bytes_free(&pack);
        }
    }
    for (uint64_t seed = 0; seed < 16; seed++) {
        sn_bytes page = make_page(seed);
        assert_sound("page", ".page", page);
        sn_bytes_free(&page);
    }
    for (size_t i = 0; i < SN_COUNT_OF(expressions); i++)
        assert_sound("expression", ".expression", text_bytes(expressions[i]));
}

/* Gives how many beginnings were accepted. */
static size_t cut_at_every_byte(attempt whole) {
    size_t accepted = 0;
    for (size_t size = 0; size < whole.input.size; size++) {
        fuzz_run run;
        accepted += accepts((attempt){whole.target, {whole.input.data, size}}, NULL, &run);
    }
    return accepted;
}

/* A pack is sealed again after the cut, so each record meets the end of the file. */
static void inputs_that_are_cut_short_are_refused(void **state) {
    (void)state;
    for (size_t i = 0; i < SN_COUNT_OF(sources); i++) {
        sn_bytes file = read_data(sources[i].path);
        if (strcmp(sources[i].target, "bvh") != 0) /* its last number can lose digits */
            assert_int_equal(cut_at_every_byte((attempt){sources[i].target, file}), file.data[file.size - 1] == '\n');
        sn_bytes_free(&file);
    }
    sn_bytes pack = build_data(EVERYTHING, true);
    assert_int_equal(cut_at_every_byte((attempt){"pack", pack}), 0);
    sn_bytes_free(&pack);
    sn_bytes page = make_page(1);
    assert_int_equal(cut_at_every_byte((attempt){"page", page}), 0);
    sn_bytes_free(&page);
    assert_int_equal(cut_at_every_byte((attempt){"expression", text_bytes("(x > 1e-3 and mood == 'calm')")}), 0);
}

static bool attempt_with(const sn_allocator *allocator, void *user, sn_error *error) {
    fuzz_run run;
    bool accepted = accepts(*(const attempt *)user, allocator, &run);
    *error = run.last_error;
    if (run.ran_out) error->status = SN_ERROR_MEMORY;
    return accepted && !run.ran_out;
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    attempt attempts[] = {{"pack", build_data(EVERYTHING, false)},
                          {"page", make_page(1)},
                          {"gltf", read_data(TEST_DATA "/gltf/arm_meshopt.glb")},
                          {"recipe", read_data(TEST_DATA "/recipes/recipe.json")}};
    for (size_t i = 0; i < SN_COUNT_OF(attempts); i++) {
        fail_every_allocation(attempt_with, &attempts[i]);
        sn_bytes_free(&attempts[i].input);
    }
    fail_every_allocation(attempt_with, &(attempt){"expression", text_bytes(expressions[0])});
}

/* Each is named for its fault, and ends as `.accepted` or `.refused`. */
static void inputs_that_found_faults_pass(void **state) {
    (void)state;
    for (size_t i = 0; i < FUZZ_TARGET_COUNT; i++) {
        char pattern[sizeof TEST_DATA + 64];
        snprintf(pattern, sizeof pattern, "%s/fuzz/%s/*", TEST_DATA, fuzz_targets[i].name);
        glob_t found = {0};
        glob(pattern, 0, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++) {
            fuzz_run run;
            sn_bytes input = read_data(found.gl_pathv[j]);
            bool accepted = accepts((attempt){fuzz_targets[i].name, input}, NULL, &run);
            if (strcmp(strrchr(found.gl_pathv[j], '.'), accepted ? ".accepted" : ".refused") != 0)
                fail_msg("%s: %s", found.gl_pathv[j], accepted ? "accepted" : run.last_error.message);
            sn_bytes_free(&input);
        }
        globfree(&found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_inputs_play_with_no_allocation_in_a_frame),
        cmocka_unit_test(inputs_that_are_cut_short_are_refused),
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(inputs_that_found_faults_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
