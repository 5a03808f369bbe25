#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

enum { READER_MEMORY = 4 << 20 };

void fuzz_check(bool holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, text);
    abort();
}

bool fuzz_ok(fuzz_run *run, bool succeeded) {
    if (succeeded) return true;
    FUZZ_CHECK(run->error.status != SN_OK && run->error.message[0]);
    run->ran_out |= run->error.status == SN_ERROR_MEMORY;
    run->last_error = run->error;
    run->error.status = SN_OK;
    return false;
}

void *fuzz_alloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory) abort();
    return memory;
}

static bool read_and_play(fuzz_run *run, const uint8_t *bytes, const char *path) {
    sn_import_desc desc = {.memory_limit = READER_MEMORY, .allocator = run->allocator};
    sn_scene *scene = sn_import_bytes(bytes, run->size, path, &desc, &run->error);
    if (!fuzz_ok(run, scene)) return false;
    sn_pack *pack = sn_build_and_open(scene, &(sn_build_desc){.exact = true},
                                      &(sn_pack_desc){.allocator = run->allocator}, &run->error);
    sn_scene_destroy(scene);
    if (fuzz_ok(run, pack)) fuzz_play_pack(run, pack);
    sn_pack_close(pack);
    return pack;
}

static bool fuzz_gltf(fuzz_run *run) { return read_and_play(run, run->bytes, TEST_DATA "/gltf/input.glb"); }
static bool fuzz_fbx(fuzz_run *run) { return read_and_play(run, run->bytes, TEST_DATA "/gltf/input.fbx"); }
static bool fuzz_bvh(fuzz_run *run) { return read_and_play(run, run->bytes, TEST_DATA "/gltf/input.bvh"); }

/* A recipe may name any file. Spoiling absolute paths, `..` and their escaped spellings keeps it in its folder. */
static bool fuzz_recipe(fuzz_run *run) {
    uint8_t *text = memcpy(fuzz_alloc(run->size, 1), run->bytes, run->size);
    for (size_t i = 1; i < run->size; i++) {
        if ((text[i - 1] == '"' && (text[i] == '/' || text[i] == '\\')) || (text[i - 1] == '.' && text[i] == '.'))
            text[i] = '_';
        if (i >= 3 && !memcmp(text + i - 3, "u002", 4)) text[i] = '6';
    }
    bool accepted = read_and_play(run, text, TEST_DATA "/recipes/input.json");
    free(text);
    return accepted;
}

static bool fuzz_expression(fuzz_run *run) {
    static const double values[] = {0, 1, -2.5, 1e308, -1e-320, NAN, INFINITY, -INFINITY};
    static const char *const strings[] = {"calm", "", NULL};
    double x;
    float y;
    int32_t n;
    bool on;
    const char *mood;
    const sn_property properties[] = {{"x", {.f64 = &x}},
                                      {"body.y", {.f32 = &y}},
                                      {"n", {.i32 = &n}},
                                      {"on", {.flag = &on}},
                                      {"mood", {.string = &mood}}};
    char *text = memcpy(fuzz_alloc(run->size + 1, 1), run->bytes, run->size);
    sn_expression *expression = sn_expression_create(
        text, &(sn_expression_desc){properties, SN_COUNT_OF(properties), run->allocator}, &run->error);
    free(text);
    if (!fuzz_ok(run, expression)) return false;
    size_t allocations = run->allocations;
    for (size_t i = 0; i < SN_COUNT_OF(values); i++) {
        x = values[i];
        y = (float)values[(i * 3 + 1) % SN_COUNT_OF(values)];
        n = i == 3 ? INT32_MIN : (int32_t)i;
        on = i % 2;
        mood = strings[i % SN_COUNT_OF(strings)];
        sn_fault fault;
        double result = sn_expression_evaluate(expression, &fault);
        FUZZ_CHECK(isfinite(result) && sn_fault_text(fault));
        FUZZ_CHECK(sn_expression_type(expression) == SN_TYPE_NUMBER || result == 0 || result == 1);
    }
    FUZZ_CHECK(run->allocations == allocations);
    sn_expression_destroy(expression);
    return true;
}

const fuzz_target fuzz_targets[FUZZ_TARGET_COUNT] = {
    {"pack", fuzz_pack},
    {"page", fuzz_page},
    {"gltf", fuzz_gltf},
    {"fbx", fuzz_fbx},
    {"bvh", fuzz_bvh},
    {"recipe", fuzz_recipe},
    {"expression", fuzz_expression},
};

const fuzz_target *fuzz_find_target(const char *name) {
    for (size_t i = 0; name && i < FUZZ_TARGET_COUNT; i++)
        if (!strcmp(name, fuzz_targets[i].name)) return &fuzz_targets[i];
    return NULL;
}

static void *counted_allocate(void *user, size_t size) {
    fuzz_run *run = user;
    void *memory = run->inner ? run->inner->allocate(run->inner->user, size) : malloc(size);
    run->allocations++;
    if (memory) run->held += size;
    return memory;
}

static void counted_release(void *user, void *memory, size_t size) {
    fuzz_run *run = user;
    run->held -= size;
    if (run->inner)
        run->inner->release(run->inner->user, memory, size);
    else
        free(memory);
}

bool fuzz_one(const fuzz_target *target, fuzz_run *run) {
    run->allocator = (sn_allocator){counted_allocate, counted_release, run};
    bool accepted = target->run(run);
    FUZZ_CHECK(run->held == 0);
    return accepted;
}
