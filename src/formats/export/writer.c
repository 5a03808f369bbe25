#include "formats/export/writer.h"

#include <string.h>

void sn_glb_fail_for_memory(glb_writer *writer) {
    if (!writer->failed) sn_error_set(writer->error, SN_ERROR_MEMORY, "out of memory");
    writer->failed = true;
}

void *sn_glb_alloc(glb_writer *writer, size_t count, size_t size) {
    void *items = writer->failed ? NULL : sn_arena_alloc(&writer->arena, count, size, NULL);
    if (!items) sn_glb_fail_for_memory(writer);
    return items;
}

bool sn_glb_reserve(glb_writer *writer, void *block_address, size_t count, size_t size) {
    if (!writer->failed && (uint64_t)count * size > INT32_MAX) {
        sn_error_set(writer->error, SN_ERROR_LIMIT, "the .glb would be larger than the limit of 2 GiB");
        writer->failed = true;
    }
    void *block;
    memcpy(&block, block_address, sizeof block);
    block = writer->failed ? NULL : sn_reserve(&writer->arena.allocator, block, count, size, NULL);
    if (block)
        memcpy(block_address, &block, sizeof block);
    else
        sn_glb_fail_for_memory(writer);
    return block != NULL;
}

void sn_glb_set(glb_writer *writer, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new_nocheck(object, key, value) != 0) sn_glb_fail_for_memory(writer);
}

void sn_glb_push(glb_writer *writer, json_t *array, json_t *value) {
    if (json_array_append_new(array, value) != 0) sn_glb_fail_for_memory(writer);
}

int32_t sn_glb_append(glb_writer *writer, json_t *object, const char *key, json_t *value) {
    if (!json_object_get(object, key)) sn_glb_set(writer, object, key, json_array());
    json_t *array = json_object_get(object, key);
    sn_glb_push(writer, array, value);
    return writer->failed ? SN_NONE : (int32_t)json_array_size(array) - 1;
}

json_t *sn_glb_item(const glb_writer *writer, const char *list, int32_t index) {
    return json_array_get(json_object_get(writer->root, list), (size_t)index);
}

json_t *sn_glb_add_named(glb_writer *writer, const char *list, const char *name) {
    json_t *item = sn_glb_item(writer, list, sn_glb_append(writer, writer->root, list, json_object()));
    if (name && name[0]) sn_glb_set(writer, item, "name", sn_glb_text(writer, name));
    return item;
}

json_t *sn_glb_extras(glb_writer *writer, json_t *object) {
    if (!json_object_get(object, "extras")) sn_glb_set(writer, object, "extras", json_object());
    return json_object_get(object, "extras");
}

json_t *sn_glb_text(glb_writer *writer, const char *text) {
    json_t *value = json_string(text ? text : "");
    if (value || !text) return value;
    /* JSON must be UTF-8. Names from old files that are not are taken as Latin-1. */
    char *converted = sn_glb_alloc(writer, strlen(text) + 1, 2);
    char *out = converted;
    for (const uint8_t *c = (const uint8_t *)text; out && *c; c++) {
        if (*c >= 0x80) *out++ = (char)(0xc0 | *c >> 6);
        *out++ = (char)(*c >= 0x80 ? *c & 0xbf : *c);
    }
    return json_string(converted);
}

json_t *sn_glb_numbers(glb_writer *writer, const float *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) sn_glb_push(writer, array, json_real(values[i]));
    return array;
}

static bool add_bytes(glb_writer *writer, const void *bytes, size_t size) {
    size_t padded = sn_align_up(size, 4);
    if (!sn_glb_reserve(writer, &writer->buffer, writer->size + padded, 1)) return false;
    memcpy(writer->buffer + writer->size, bytes, size);
    memset(writer->buffer + writer->size + size, 0, padded - size);
    writer->size += padded;
    return true;
}

int32_t sn_glb_add_view(glb_writer *writer, const void *bytes, size_t size, glb_target target) {
    size_t start = writer->size;
    if (!add_bytes(writer, bytes, size)) return SN_NONE;
    json_t *view = json_pack("{si si si}", "buffer", 0, "byteOffset", (int)start, "byteLength", (int)size);
    if (target) sn_glb_set(writer, view, "target", json_integer(target));
    return sn_glb_append(writer, writer->root, "bufferViews", view);
}

int32_t sn_glb_add_accessor(glb_writer *writer, glb_array array) {
    json_t *accessor = json_pack("{si sI ss}", "componentType", array.component, "count", (json_int_t)array.count,
                                 "type", gltf_type_name(array.width));
    size_t size = array.count * array.width * gltf_component_size(array.component);
    if (array.data)
        sn_glb_set(writer, accessor, "bufferView",
                   json_integer(sn_glb_add_view(writer, array.data, size, array.target)));
    return sn_glb_append(writer, writer->root, "accessors", accessor);
}

static int32_t add_new_keys(glb_writer *writer, glb_array array) {
    size_t start = writer->size;
    if (writer->key_view == SN_NONE) {
        writer->key_view_start = start;
        writer->key_view = sn_glb_add_view(writer, "", 0, GLB_NO_TARGET);
    }
    if (!add_bytes(writer, array.data, array.count * array.width * sizeof(float))) return SN_NONE;
    json_t *view = sn_glb_item(writer, "bufferViews", writer->key_view);
    json_integer_set(json_object_get(view, "byteLength"), (json_int_t)(writer->size - writer->key_view_start));
    array.data = NULL;
    int32_t index = sn_glb_add_accessor(writer, array);
    json_t *accessor = sn_glb_item(writer, "accessors", index);
    sn_glb_set(writer, accessor, "bufferView", json_integer(writer->key_view));
    sn_glb_set(writer, accessor, "byteOffset", json_integer((json_int_t)(start - writer->key_view_start)));
    return index;
}

int32_t sn_glb_add_keys(glb_writer *writer, const float *values, size_t count, uint32_t width) {
    glb_array array = {values, count, width ? width : 1, GLTF_FLOAT, GLB_NO_TARGET};
    sn_table *known = &writer->key_arrays[width];
    size_t size = count * array.width * sizeof *values;
    int32_t accessor = sn_table_find(known, values, size);
    if (accessor != SN_NONE) return accessor;
    const void *kept = sn_arena_copy(&writer->arena, values, size, 1, NULL);
    int32_t *place = kept ? sn_table_place(known, &writer->arena, kept, size, NULL) : NULL;
    if (!place) {
        sn_glb_fail_for_memory(writer);
        return SN_NONE;
    }
    *place = add_new_keys(writer, array);
    if (!width) sn_glb_set_bounds(writer, *place, values, count, 1, false);
    return *place;
}

void sn_glb_set_bounds(glb_writer *writer, int32_t accessor, const float *values, size_t count, uint32_t width,
                       bool with_zero) {
    float low[3];
    float high[3];
    for (size_t k = 0; k < width; k++) {
        low[k] = high[k] = with_zero ? 0 : values[k];
        for (size_t i = 0; i < count; i++) {
            float value = values[i * width + k];
            if (value < low[k]) low[k] = value;
            if (value > high[k]) high[k] = value;
        }
    }
    json_t *item = sn_glb_item(writer, "accessors", accessor);
    sn_glb_set(writer, item, "min", sn_glb_numbers(writer, low, width));
    sn_glb_set(writer, item, "max", sn_glb_numbers(writer, high, width));
}

int32_t sn_glb_add_child(glb_writer *writer, int32_t parent) {
    int32_t child = (int32_t)json_array_size(json_object_get(writer->root, "nodes"));
    sn_glb_add_named(writer, "nodes", writer->model->nodes[parent].name);
    sn_glb_append(writer, sn_glb_item(writer, "nodes", parent), "children", json_integer(child));
    return child;
}
