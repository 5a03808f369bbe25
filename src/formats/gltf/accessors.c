/* Typed arrays: strided, normalised and sparse. */
#include "base/bytes.h"
#include "formats/gltf/gltf.h"

#include <string.h>

static bool is_unsigned(uint32_t component) {
    return component == GLTF_UNSIGNED_BYTE || component == GLTF_UNSIGNED_SHORT || component == GLTF_UNSIGNED_INT;
}

static uint32_t load_integer(const uint8_t *bytes, size_t size) {
    return size == 1 ? *bytes : size == 2 ? sn_load_u16(bytes) : sn_load_u32(bytes);
}

uint32_t sn_gltf_sparse_index(const gltf_accessor *accessor, size_t entry) {
    size_t size = gltf_component_size(accessor->sparse_component);
    return load_integer(accessor->sparse_indices + entry * size, size);
}

static size_t element_size(const gltf_accessor *accessor) {
    return accessor->width * gltf_component_size(accessor->component);
}

/* Finds `count` elements in the view that `object` names. Without `stride` they lie end to end. */
static bool locate(gltf_reader *gltf, const gltf_value *object, uint32_t count, size_t size, const uint8_t **data,
                   size_t *stride) {
    uint32_t offset = 0;
    const gltf_bytes *view = sn_gltf_view(gltf, object);
    if (!view || !sn_gltf_integer(gltf, object, "byteOffset", &offset)) return false;
    size_t step = stride && view->stride ? view->stride : size;
    if (step < size) return GLTF_INVALID(gltf, "its elements of %zu bytes lie only %zu apart", size, step);
    if (offset + (count ? (uint64_t)(count - 1) * step + size : 0) > view->size)
        return GLTF_INVALID(gltf, "%u elements at byte %u run past the %zu bytes of its view", count, offset,
                            view->size);
    *data = view->data + offset;
    if (stride) *stride = step;
    return true;
}

static bool open_sparse(gltf_reader *gltf, const gltf_value *sparse, gltf_accessor *accessor) {
    const gltf_value *indices = sn_gltf_field(sparse, "indices");
    if (!sn_gltf_integer(gltf, sparse, "count", &accessor->sparse_count) ||
        !sn_gltf_integer(gltf, indices, "componentType", &accessor->sparse_component))
        return false;
    if (!is_unsigned(accessor->sparse_component)) return GLTF_INVALID(gltf, "the indices must be unsigned integers");
    size_t size = gltf_component_size(accessor->sparse_component);
    if (!locate(gltf, indices, accessor->sparse_count, size, &accessor->sparse_indices, NULL) ||
        !locate(gltf, sn_gltf_field(sparse, "values"), accessor->sparse_count, element_size(accessor),
                &accessor->sparse_values, NULL))
        return false;
    for (size_t i = 0; i < accessor->sparse_count; i++) {
        uint32_t element = sn_gltf_sparse_index(accessor, i);
        if (element >= accessor->count)
            return GLTF_INVALID(gltf, "it replaces element %u of only %u", element, accessor->count);
    }
    return true;
}

static bool open_accessor(gltf_reader *gltf, const gltf_value *item, gltf_accessor *accessor) {
    const char *type = value_text(sn_gltf_field(item, "type"));
    for (uint32_t width = 1; type && width <= 5 && !accessor->width; width++)
        if (strcmp(type, gltf_type_name(width)) == 0) accessor->width = width <= 4 ? width : 16;
    if (!accessor->width) return GLTF_INVALID(gltf, "'type' must be SCALAR, VEC2, VEC3, VEC4 or MAT4");
    if (!sn_gltf_require(gltf, item, "count") || !sn_gltf_integer(gltf, item, "count", &accessor->count) ||
        !sn_gltf_integer(gltf, item, "componentType", &accessor->component))
        return false;
    if (!gltf_component_size(accessor->component))
        return GLTF_INVALID(gltf, "%u is no 'componentType'", accessor->component);
    accessor->normalized = accessor->component != GLTF_FLOAT && value_is_true(sn_gltf_field(item, "normalized"));
    if (sn_gltf_field(item, "bufferView") &&
        !locate(gltf, item, accessor->count, element_size(accessor), &accessor->data, &accessor->stride))
        return false;
    if (!accessor->data && accessor->count > SN_MAX_VERTICES)
        return SN_FAIL(gltf->error, SN_ERROR_LIMIT, "%u elements with no view are past the limit of %u",
                       accessor->count, SN_MAX_VERTICES);
    const gltf_value *sparse = sn_gltf_field(item, "sparse");
    return !sparse || open_sparse(gltf, sparse, accessor) || SN_FAIL_AT(gltf->error, "sparse");
}

bool sn_gltf_accessor(gltf_reader *gltf, const gltf_value *object, const char *key, uint32_t width,
                      gltf_accessor **accessor) {
    uint32_t index;
    *accessor = NULL;
    if (!sn_gltf_index(gltf, object, key, GLTF_ACCESSORS, &index)) return false;
    if (index == GLTF_ABSENT) return true;
    gltf_accessor *found = &gltf->accessors[index];
    found->index = index;
    if (!found->width && !open_accessor(gltf, gltf_item(gltf, GLTF_ACCESSORS, index), found))
        return sn_gltf_fail_in(gltf, GLTF_ACCESSORS, index);
    if (width && found->width != width)
        return GLTF_INVALID(gltf, "'%s' must be %s, but accessors[%u] is %s", key, gltf_type_name(width), index,
                            gltf_type_name(found->width));
    *accessor = found;
    return true;
}

/* Turns `count` elements, `step` bytes apart, into 4-byte numbers `stride` apart. */
typedef void convert_fn(const gltf_accessor *accessor, const uint8_t *in, size_t step, size_t count, void *out,
                        size_t stride);

static void convert_integers(const gltf_accessor *accessor, const uint8_t *in, size_t step, size_t count, void *out,
                             size_t stride) {
    size_t size = gltf_component_size(accessor->component);
    size_t width = accessor->width;
    uint32_t *integers = out;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < width; k++) integers[i * stride + k] = load_integer(in + i * step + k * size, size);
}

static void convert_floats(const gltf_accessor *accessor, const uint8_t *in, size_t step, size_t count, void *out,
                           size_t stride) {
    size_t size = gltf_component_size(accessor->component);
    size_t width = accessor->width;
    float *floats = out;
    if (accessor->component == GLTF_FLOAT) {
        if (step == 4 * width && stride == width)
            memcpy(out, in, count * step);
        else
            for (size_t i = 0; i < count; i++) memcpy(floats + i * stride, in + i * step, 4 * width);
        return;
    }
    int64_t sign_bit = is_unsigned(accessor->component) ? 0 : INT64_C(1) << (8 * size - 1);
    float unit = accessor->normalized ? (float)((sign_bit ? sign_bit : INT64_C(1) << 8 * size) - 1) : 1;
    int64_t lowest = accessor->normalized ? 1 - sign_bit - !sign_bit : -sign_bit;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < width; k++) {
            int64_t whole = (load_integer(in + i * step + k * size, size) ^ sign_bit) - sign_bit;
            floats[i * stride + k] = (float)(whole < lowest ? lowest : whole) / unit;
        }
}

static bool unpack(gltf_reader *gltf, const gltf_accessor *accessor, convert_fn *convert, void *out, size_t stride) {
    /* Accessors may overlap and be reused, so a small file could otherwise ask for endless work. */
    gltf->numbers_decoded += (size_t)accessor->count * accessor->width;
    if (gltf->numbers_decoded > gltf->source->desc->memory_limit / 4)
        return sn_fail_memory_limit(gltf->source->desc, gltf->error);

    uint8_t *bytes = out;
    if (accessor->data)
        convert(accessor, accessor->data, accessor->stride, accessor->count, out, stride);
    else if (stride == accessor->width)
        memset(out, 0, 4 * stride * accessor->count);
    else
        for (size_t i = 0; i < accessor->count; i++) memset(bytes + 4 * i * stride, 0, 4 * accessor->width);

    size_t size = element_size(accessor);
    for (size_t i = 0; i < accessor->sparse_count; i++) {
        size_t element = sn_gltf_sparse_index(accessor, i);
        convert(accessor, accessor->sparse_values + i * size, size, 1, bytes + 4 * element * stride, stride);
    }
    return true;
}

void sn_gltf_sparse_floats(const gltf_accessor *accessor, size_t entry, float *out) {
    size_t size = element_size(accessor);
    convert_floats(accessor, accessor->sparse_values + entry * size, size, 1, out, accessor->width);
}

bool sn_gltf_unpack_floats(gltf_reader *gltf, const gltf_accessor *accessor, float *out, size_t stride) {
    return unpack(gltf, accessor, convert_floats, out, stride);
}

bool sn_gltf_unpack_integers(gltf_reader *gltf, const gltf_accessor *accessor, uint32_t *out, size_t stride) {
    if (accessor->component != GLTF_FLOAT) return unpack(gltf, accessor, convert_integers, out, stride);
    /* The specification forbids joints as floats, but early exporters wrote them and viewers take them. */
    if (!unpack(gltf, accessor, convert_integers, out, stride)) return false;
    for (size_t i = 0; i < accessor->count; i++)
        for (uint32_t *number = out + i * stride; number < out + i * stride + accessor->width; number++) {
            float value;
            memcpy(&value, number, sizeof value);
            *number = value >= 0 && value < (float)INT32_MAX ? (uint32_t)value : UINT32_MAX;
        }
    return true;
}

const float *sn_gltf_floats(gltf_reader *gltf, gltf_accessor *accessor) {
    if (accessor->floats) return accessor->floats;
    float *floats = sn_scene_alloc(gltf->scene, accessor->count, accessor->width * sizeof(float), gltf->error);
    if (floats && sn_gltf_unpack_floats(gltf, accessor, floats, accessor->width)) accessor->floats = floats;
    return accessor->floats;
}
