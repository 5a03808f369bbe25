/* Checked access to the JSON. */
#include "formats/gltf/gltf.h"

#include <float.h>
#include <math.h>
#include <string.h>

const char *const sn_gltf_list_names[GLTF_LIST_COUNT] = {"accessors", "animations", "buffers",  "images",
                                                         "materials", "meshes",     "nodes",    "samplers",
                                                         "scenes",    "skins",      "textures", "bufferViews"};

const json_t *sn_gltf_field(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

const json_t *sn_gltf_extension(const json_t *object, const char *name) {
    return sn_gltf_field(sn_gltf_field(object, "extensions"), name);
}

bool sn_gltf_require(gltf_reader *gltf, const json_t *object, const char *key) {
    return sn_gltf_field(object, key) || GLTF_INVALID(gltf, "'%s' is missing", key);
}

bool sn_gltf_array(gltf_reader *gltf, const json_t *object, const char *key, const json_t **value) {
    *value = sn_gltf_field(object, key);
    return !*value || json_is_array(*value) || GLTF_INVALID(gltf, "'%s' must be an array", key);
}

static bool whole_value(gltf_reader *gltf, const json_t *field, const char *what, uint32_t *value) {
    double number = json_is_number(field) ? json_number_value(field) : -1;
    if (!(number >= 0 && number < GLTF_ABSENT) || (uint32_t)number != number)
        return GLTF_INVALID(gltf, "'%s' must be a whole number from 0 to %u", what, GLTF_ABSENT - 1);
    *value = (uint32_t)number;
    return true;
}

bool sn_gltf_whole(gltf_reader *gltf, const json_t *object, const char *key, uint32_t *value) {
    const json_t *field = sn_gltf_field(object, key);
    return !field || whole_value(gltf, field, key, value);
}

static bool float_value(const json_t *field, float *value) {
    if (!json_is_number(field) || fabs(json_number_value(field)) > FLT_MAX) return false;
    *value = (float)json_number_value(field);
    return true;
}

bool sn_gltf_number(gltf_reader *gltf, const json_t *object, const char *key, float *value) {
    const json_t *field = sn_gltf_field(object, key);
    return !field || float_value(field, value) || GLTF_INVALID(gltf, "'%s' must be a finite number", key);
}

bool sn_gltf_numbers(gltf_reader *gltf, const json_t *object, const char *key, float *values, size_t count) {
    const json_t *field = sn_gltf_field(object, key);
    if (!field) return true;
    bool sound = json_array_size(field) == count;
    for (size_t i = 0; sound && i < count; i++) sound = float_value(json_array_get(field, i), values + i);
    return sound || GLTF_INVALID(gltf, "'%s' must be an array of %zu finite numbers", key, count);
}

bool sn_gltf_word(gltf_reader *gltf, const json_t *object, const char *key, const char *const *words, uint32_t *value) {
    const json_t *field = sn_gltf_field(object, key);
    if (!field) return true;
    const char *text = json_string_value(field);
    if (!text) return GLTF_INVALID(gltf, "'%s' must be a string", key);
    for (*value = 0; words[*value]; ++*value)
        if (strcmp(text, words[*value]) == 0) return true;
    sn_nearest nearest = {.wanted = text};
    while (*words) sn_nearest_offer(&nearest, *words++);
    return sn_nearest_fail(&nearest, key, gltf->error);
}

bool sn_gltf_index_value(gltf_reader *gltf, const json_t *value, const char *what, gltf_list list, uint32_t *index) {
    if (!whole_value(gltf, value, what, index)) return false;
    return *index < gltf_count(gltf, list) || GLTF_INVALID(gltf, "'%s' names %s[%u], but the file has %u", what,
                                                           sn_gltf_list_names[list], *index, gltf_count(gltf, list));
}

bool sn_gltf_index(gltf_reader *gltf, const json_t *object, const char *key, gltf_list list, uint32_t *index) {
    const json_t *field = sn_gltf_field(object, key);
    *index = GLTF_ABSENT;
    return !field || sn_gltf_index_value(gltf, field, key, list, index);
}

bool sn_gltf_text(gltf_reader *gltf, const json_t *value, const char **text) {
    *text = sn_arena_string(sn_scene_arena(gltf->scene), json_string_value(value), gltf->error);
    return *text != NULL;
}

bool sn_gltf_fail_in(gltf_reader *gltf, gltf_list list, uint32_t index) {
    const char *name = json_string_value(sn_gltf_field(gltf_item(gltf, list, index), "name"));
    if (name && name[0]) return SN_FAIL_AT(gltf->error, "%s[%u] '%.100s'", sn_gltf_list_names[list], index, name);
    return SN_FAIL_AT(gltf->error, "%s[%u]", sn_gltf_list_names[list], index);
}

bool sn_gltf_each(gltf_reader *gltf, gltf_list list, gltf_item_fn *read) {
    for (uint32_t i = 0; i < gltf_count(gltf, list); i++) {
        const json_t *item = gltf_item(gltf, list, i);
        if (!(json_is_object(item) ? read(gltf, i, item) : GLTF_INVALID(gltf, "must be an object")))
            return sn_gltf_fail_in(gltf, list, i);
    }
    return true;
}
