/* Reads a recipe, section by section. */
#include "formats/recipe/assembly.h"

#include "formats/json.h"

#include <string.h>

/* In the order that they are read. */
static const struct {
    const char *key;
    sn_section_fn *read;
} sections[] = {
    {"model", sn_recipe_model},
    {"nodes", sn_recipe_nodes},
    {"remove", sn_recipe_remove_own},
    {"attach", sn_recipe_attach},
    {"remove", sn_recipe_remove_attached},
    {"bends", sn_recipe_bends},
    {"tangents", sn_recipe_tangents},
    {"clips", sn_recipe_clips},
    {"timelines", sn_recipe_timelines},
    {"graphs", sn_recipe_graphs},
    {"compression", sn_recipe_compression},
};

static void check_keys(sn_field root) {
    const char *keys[SN_COUNT_OF(sections) + 2] = {"$schema"};
    size_t count = 1;
    for (size_t i = 0; i < SN_COUNT_OF(sections); i++) {
        size_t at = 0;
        while (at < count && strcmp(keys[at], sections[i].key) != 0) at++;
        if (at == count) keys[count++] = sections[i].key;
    }
    if (json_object_get(root.json, "asset")) sn_field_fail(root, "this is glTF, not a recipe; name it .gltf");
    sn_field_keys(root, keys);
    if (!json_object_get(root.json, "nodes")) sn_field_need(root, "model");
}

bool sn_read_recipe(const sn_source *source, sn_scene *scene, sn_error *error) {
    sn_recipe_files own_files = {.owner = scene};
    sn_recipe recipe = {.source = source,
                        .files = source->recipe_files ? source->recipe_files : &own_files,
                        .scene = scene,
                        .error = error,
                        .root = sn_json_parse_relaxed(source, sn_scene_allocator(scene), error)};
    if (!recipe.root) return false;
    sn_field root = {.recipe = &recipe, .json = recipe.root};
    check_keys(root);
    for (size_t i = 0; i < SN_COUNT_OF(sections); i++) {
        sn_field section = sn_field_get(root, sections[i].key);
        if (sn_field_given(section)) sections[i].read(section);
        sn_recipe_forget_skeleton(&recipe);
    }
    sn_recipe_close_files(&own_files);
    json_decref(recipe.root);
    return !recipe.failed;
}
