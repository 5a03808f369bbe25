/* Checked access to the JSON. */
#include "formats/gltf/gltf.h"

#include <float.h>
#include <math.h>
#include <string.h>

const char *const sn_gltf_list_names[GLTF_LIST_COUNT] = {"accessors", "animations", "buffers",  "images",
                                                         "materials", "meshes",     "nodes",    "samplers",
                                                         "scenes",    "skins",      "textures", "bufferViews"};

const gltf_value *sn_gltf_field(const gltf_value *object, const char *key) {
    enum { MOST_FIELDS = 1024 }; /* far more than glTF defines for any object; it bounds the search */
    uint32_t count = value_is(object, GLTF_OBJECT) ? object->size : 0;
    for (uint32_t i = count < MOST_FIELDS ? count : MOST_FIELDS; i-- > 0;) {
        const gltf_value *field = &object->items[i];
        if (field->key[0] == key[0] && strcmp(field->key, key) == 0) return field->type == GLTF_NULL ? NULL : field;
    }
    return NULL;
}

const gltf_value *sn_gltf_extension(const gltf_value *object, const char *name) {
    return sn_gltf_field(sn_gltf_field(object, "extensions"), name);
}

bool sn_gltf_require(gltf_reader *gltf, const gltf_value *object, const char *key) {
    return sn_gltf_field(object, key) || GLTF_INVALID(gltf, "'%s' is missing", key);
}

bool sn_gltf_array(gltf_reader *gltf, const gltf_value *object, const char *key, const gltf_value **value) {
    *value = sn_gltf_field(object, key);
    return !*value || value_is(*value, GLTF_ARRAY) || GLTF_INVALID(gltf, "'%s' must be an array", key);
}

static bool integer_value(gltf_reader *gltf, const gltf_value *field, const char *what, uint32_t *value) {
    double number = value_is(field, GLTF_NUMBER) ? value_number(field) : -1;
    if (!(number >= 0 && number < GLTF_ABSENT) || (uint32_t)number != number)
        return GLTF_INVALID(gltf, "'%s' must be a whole number from 0 to %u", what, GLTF_ABSENT - 1);
    *value = (uint32_t)number;
    return true;
}

bool sn_gltf_integer(gltf_reader *gltf, const gltf_value *object, const char *key, uint32_t *value) {
    const gltf_value *field = sn_gltf_field(object, key);
    return !field || integer_value(gltf, field, key, value);
}

static bool float_value(const gltf_value *field, float *value) {
    if (!value_is(field, GLTF_NUMBER) || fabs(value_number(field)) > FLT_MAX) return false;
    *value = (float)value_number(field);
    return true;
}

bool sn_gltf_number(gltf_reader *gltf, const gltf_value *object, const char *key, float *value) {
    const gltf_value *field = sn_gltf_field(object, key);
    return !field || float_value(field, value) || GLTF_INVALID(gltf, "'%s' must be a finite number", key);
}

bool sn_gltf_numbers(gltf_reader *gltf, const gltf_value *object, const char *key, float *values, size_t count) {
    const gltf_value *field = sn_gltf_field(object, key);
    if (!field) return true;
    bool sound = value_count(field) == count;
    for (size_t i = 0; sound && i < count; i++) sound = float_value(value_at(field, i), values + i);
    return sound || GLTF_INVALID(gltf, "'%s' must be an array of %zu finite numbers", key, count);
}

bool sn_gltf_word(gltf_reader *gltf, const gltf_value *object, const char *key, const char *const *words,
                  uint32_t *value) {
    const gltf_value *field = sn_gltf_field(object, key);
    if (!field) return true;
    const char *text = value_text(field);
    if (!text) return GLTF_INVALID(gltf, "'%s' must be a string", key);
    for (*value = 0; words[*value]; ++*value)
        if (strcmp(text, words[*value]) == 0) return true;
    sn_nearest nearest = {.wanted = text};
    while (*words) sn_nearest_offer(&nearest, *words++);
    return sn_nearest_fail(&nearest, key, gltf->error);
}

bool sn_gltf_index_value(gltf_reader *gltf, const gltf_value *value, const char *what, gltf_list list,
                         uint32_t *index) {
    if (!integer_value(gltf, value, what, index)) return false;
    return *index < gltf_count(gltf, list) || GLTF_INVALID(gltf, "'%s' names %s[%u], but the file has %u", what,
                                                           sn_gltf_list_names[list], *index, gltf_count(gltf, list));
}

bool sn_gltf_index(gltf_reader *gltf, const gltf_value *object, const char *key, gltf_list list, uint32_t *index) {
    const gltf_value *field = sn_gltf_field(object, key);
    *index = GLTF_ABSENT;
    return !field || sn_gltf_index_value(gltf, field, key, list, index);
}

bool sn_gltf_text(gltf_reader *gltf, const gltf_value *value, const char **text) {
    *text = sn_arena_string(sn_scene_arena(gltf->scene), value_text(value), gltf->error);
    return *text != NULL;
}

bool sn_gltf_fail_in(gltf_reader *gltf, gltf_list list, uint32_t index) {
    const char *name = value_text(sn_gltf_field(gltf_item(gltf, list, index), "name"));
    if (name && name[0]) return SN_FAIL_AT(gltf->error, "%s[%u] '%.100s'", sn_gltf_list_names[list], index, name);
    return SN_FAIL_AT(gltf->error, "%s[%u]", sn_gltf_list_names[list], index);
}

bool sn_gltf_each(gltf_reader *gltf, gltf_list list, gltf_item_fn *read) {
    for (uint32_t i = 0; i < gltf_count(gltf, list); i++) {
        const gltf_value *item = gltf_item(gltf, list, i);
        if (!(value_is(item, GLTF_OBJECT) ? read(gltf, i, item) : GLTF_INVALID(gltf, "must be an object")))
            return sn_gltf_fail_in(gltf, list, i);
    }
    return true;
}
