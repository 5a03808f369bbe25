#include "sinew/vertex_layout.h"

#include "base/algebra.h"
#include "base/error.h"
#include "base/memory.h"

#include <float.h>
#include <string.h>

static const struct vertex_format {
    const char *name;
    uint32_t size;
    float low, high;
    float steps;       /* of a normalised integer from 0 to 1; else 0 */
    float whole_limit; /* every whole number up to this is exact */
} vertex_formats[] = {
    [SN_VERTEX_FLOAT32] = {"FLOAT32", 4, -FLT_MAX, FLT_MAX, 0, 65535},
    [SN_VERTEX_FLOAT16] = {"FLOAT16", 2, -65504, 65504, 0, 2048},
    [SN_VERTEX_UNORM8] = {"UNORM8", 1, 0, 1, 255, 0},
    [SN_VERTEX_UNORM16] = {"UNORM16", 2, 0, 1, 65535, 0},
    [SN_VERTEX_SNORM8] = {"SNORM8", 1, -1, 1, 127, 0},
    [SN_VERTEX_SNORM16] = {"SNORM16", 2, -1, 1, 32767, 0},
    [SN_VERTEX_UINT8] = {"UINT8", 1, 0, 255, 0, 255},
    [SN_VERTEX_UINT16] = {"UINT16", 2, 0, 65535, 0, 65535},
    [SN_VERTEX_UINT32] = {"UINT32", 4, 0, 65535, 0, 65535},
};

static const struct vertex_attribute {
    const char *name;
    uint32_t components;
    float absent[4];
} vertex_attributes[] = {
    [SN_ATTRIBUTE_POSITION] = {"position", 3, {0, 0, 0, 1}},
    [SN_ATTRIBUTE_NORMAL] = {"normal", 3, {0, 0, 1, 0}},
    [SN_ATTRIBUTE_TANGENT] = {"tangent", 4, {1, 0, 0, 1}},
    [SN_ATTRIBUTE_COLOR] = {"colour", 4, {1, 1, 1, 1}},
    [SN_ATTRIBUTE_UV] = {"UV", 2, {0}},
    [SN_ATTRIBUTE_JOINTS] = {"joint", 4, {0}},
    [SN_ATTRIBUTE_WEIGHTS] = {"weight", 4, {0}},
    [SN_ATTRIBUTE_MORPH_POSITION] = {"morph position", 3, {0}},
    [SN_ATTRIBUTE_MORPH_NORMAL] = {"morph normal", 3, {0}},
    [SN_ATTRIBUTE_MORPH_TANGENT] = {"morph tangent", 3, {0}},
};

static bool vertex_element_is_known(const sn_vertex_element *element) {
    return (size_t)element->attribute < SN_COUNT_OF(vertex_attributes) &&
           (size_t)element->format < SN_COUNT_OF(vertex_formats) && element->components <= 4;
}

static uint32_t vertex_components(const sn_vertex_element *element) {
    return element->components ? element->components : vertex_attributes[element->attribute].components;
}

static uint64_t vertex_element_end(const sn_vertex_element *element) {
    return (uint64_t)element->offset + vertex_components(element) * vertex_formats[element->format].size;
}

size_t sn_vertex_stride(const sn_vertex_layout *layout) {
    uint64_t end = layout->stride;
    for (uint32_t i = 0; i < layout->element_count && !layout->stride; i++) {
        const sn_vertex_element *element = &layout->elements[i];
        if (vertex_element_is_known(element) && vertex_element_end(element) > end) end = vertex_element_end(element);
    }
    return (size_t)end;
}

static bool vertex_check_element(const sn_vertex_layout *layout, uint32_t index, size_t stride, sn_error *error) {
    const sn_vertex_element *element = &layout->elements[index];
    if (!vertex_element_is_known(element))
        return SN_FAIL(error, SN_ERROR_INVALID, "unknown attribute or format, or more than 4 components");
    const struct vertex_format *format = &vertex_formats[element->format];
    if (element->attribute == SN_ATTRIBUTE_JOINTS ? format->steps > 0 : element->format >= SN_VERTEX_UINT8)
        return SN_FAIL(error, SN_ERROR_INVALID, "%s cannot hold a %s", format->name,
                       vertex_attributes[element->attribute].name);
    if (vertex_element_end(element) > stride)
        return SN_FAIL(error, SN_ERROR_INVALID, "it ends past the stride of %lu bytes", (unsigned long)stride);
    for (uint32_t i = 0; i < index; i++) {
        const sn_vertex_element *other = &layout->elements[i];
        if (element->offset < vertex_element_end(other) && other->offset < vertex_element_end(element))
            return SN_FAIL(error, SN_ERROR_INVALID, "it overlaps element %u", i);
    }
    return true;
}

static bool vertex_count_kept(const sn_geometry *geometry, const sn_vertex_layout *layout, uint32_t *kept,
                              sn_error *error) {
    uint64_t held = 0;
    uint64_t reach = 0;
    for (uint32_t i = 0; i < layout->element_count; i++) {
        const sn_vertex_element *element = &layout->elements[i];
        if (element->attribute != SN_ATTRIBUTE_WEIGHTS) continue;
        uint64_t end = 4 * (uint64_t)element->set + vertex_components(element);
        held += vertex_components(element);
        if (end > reach) reach = end;
    }
    if (!layout->influence_count && held < reach)
        return SN_FAIL(error, SN_ERROR_INVALID, "the layout's weights leave a gap, so it needs an influence_count");
    uint64_t wanted = layout->influence_count ? layout->influence_count : reach;
    *kept = wanted && wanted < geometry->influence_count ? (uint32_t)wanted : geometry->influence_count;
    return true;
}

/* Rounding the running total, instead of each weight, makes integer weights sum to exactly 1. */
static void vertex_read_weights(const float *weights, uint32_t kept, uint64_t first, double steps, float *value) {
    double total = 0;
    for (uint32_t i = 0; i < kept; i++) total += weights[i];
    double before = 0;
    for (uint32_t i = 0; i < kept && i < first + 4 && total > 0; i++) {
        double after = before + weights[i];
        if (i >= first)
            value[i - first] = (float)(steps ? (round(after / total * steps) - round(before / total * steps)) / steps
                                             : weights[i] / total);
        before = after;
    }
}

static void vertex_read_influences(const sn_geometry *geometry, const sn_vertex_element *element, size_t vertex,
                                   uint32_t kept, float *value) {
    size_t start = vertex * geometry->influence_count;
    uint64_t first = 4 * (uint64_t)element->set;
    if (element->attribute == SN_ATTRIBUTE_JOINTS)
        for (uint64_t i = first; i < kept && i < first + 4; i++) value[i - first] = geometry->joints[start + i];
    else if (kept)
        vertex_read_weights(geometry->weights + start, kept, first, vertex_formats[element->format].steps, value);
    else
        value[0] = first == 0;
}

/* `cursor` is the target's first entry that has not been passed. */
static const float *vertex_find_offset(const sn_geometry *geometry, const sn_vertex_element *element, size_t vertex,
                                       uint32_t *cursor) {
    if (element->set >= geometry->morph_count) return NULL;
    const sn_morph_target *target = &geometry->morphs[element->set];
    if (*cursor == target->count || target->vertices[*cursor] != vertex) return NULL;
    const float *const kinds[] = {target->positions, target->normals, target->tangents};
    const float *offsets = kinds[element->attribute - SN_ATTRIBUTE_MORPH_POSITION];
    size_t entry = (*cursor)++;
    return offsets ? offsets + 3 * entry : NULL;
}

static void vertex_read(const sn_geometry *geometry, const sn_vertex_element *element, size_t vertex, uint32_t kept,
                        uint32_t *cursor, float *value) {
    const struct vertex_attribute *attribute = &vertex_attributes[element->attribute];
    memcpy(value, attribute->absent, sizeof attribute->absent);
    const float *source = NULL;
    if (element->attribute < SN_ATTRIBUTE_UV) {
        const float *const arrays[] = {geometry->positions, geometry->normals, geometry->tangents, geometry->colors};
        if (arrays[element->attribute]) source = arrays[element->attribute] + vertex * attribute->components;
    } else if (element->attribute == SN_ATTRIBUTE_UV) {
        if (element->set < geometry->uv_set_count)
            source = geometry->uvs + 2 * ((size_t)element->set * geometry->vertex_count + vertex);
    } else if (element->attribute < SN_ATTRIBUTE_MORPH_POSITION) {
        vertex_read_influences(geometry, element, vertex, kept, value);
    } else {
        source = vertex_find_offset(geometry, element, vertex, cursor);
    }
    for (uint32_t i = 0; source && i < attribute->components; i++) value[i] = source[i];
}

/* `value` is within the range of half floats. */
static uint32_t vertex_half(float value) {
    int exponent = 0;
    (void)frexpf(fmaxf(fabsf(value), 1.0F / 16384), &exponent);
    /* The leading bit of the mantissa, and any carry from rounding, add themselves to the exponent's field. */
    long mantissa = lrintf(ldexpf(fabsf(value), 11 - exponent));
    return (value < 0 ? 0x8000U : 0) | (uint32_t)((exponent + 13) * 1024L + mantissa);
}

static void vertex_store(sn_vertex_format format, float value, uint8_t *out) {
    if (format == SN_VERTEX_FLOAT32) {
        memcpy(out, &value, sizeof value);
        return;
    }
    const struct vertex_format *kind = &vertex_formats[format];
    value = clamp(value, kind->low, kind->high);
    uint32_t bits =
        format == SN_VERTEX_FLOAT16 ? vertex_half(value) : (uint32_t)lrintf(kind->steps ? value * kind->steps : value);
    uint16_t low_bits = (uint16_t)bits;
    if (kind->size == 4)
        memcpy(out, &bits, sizeof bits);
    else if (kind->size == 2)
        memcpy(out, &low_bits, sizeof low_bits);
    else
        *out = (uint8_t)bits;
}

static bool vertex_write(const sn_vertex_element *element, const float *value, uint8_t *out, sn_error *error) {
    const struct vertex_format *format = &vertex_formats[element->format];
    const float slack = 1e-3F; /* unit vectors and UVs on an edge come slightly past 1 */
    float high = element->attribute == SN_ATTRIBUTE_JOINTS ? format->whole_limit : format->high;
    for (uint32_t i = 0; i < vertex_components(element); i++) {
        if (value[i] < format->low - slack || value[i] > high + slack)
            return SN_FAIL(error, SN_ERROR_LIMIT, "%s cannot hold the %s value %g", format->name,
                           vertex_attributes[element->attribute].name, (double)value[i]);
        vertex_store(element->format, value[i], out + element->offset + i * format->size);
    }
    return true;
}

static bool vertex_check_room(uint32_t count, size_t each, size_t size, sn_error *error) {
    if (!each || count <= size / each) return true;
    return SN_FAIL(error, SN_ERROR_INVALID, "the buffer has %.0f bytes, and needs %.0f", (double)size,
                   (double)count * (double)each);
}

bool sn_write_vertices(const sn_geometry *geometry, const sn_vertex_layout *layout, void *out, size_t size,
                       sn_error *error) {
    if (layout->element_count > SN_MAX_VERTEX_ELEMENTS)
        return SN_FAIL(error, SN_ERROR_LIMIT, "a layout has at most %d elements", SN_MAX_VERTEX_ELEMENTS);
    size_t stride = sn_vertex_stride(layout);
    for (uint32_t i = 0; i < layout->element_count; i++)
        if (!vertex_check_element(layout, i, stride, error)) return SN_FAIL_AT(error, "element %u", i);
    uint32_t kept = 0;
    if (!vertex_count_kept(geometry, layout, &kept, error) ||
        !vertex_check_room(geometry->vertex_count, stride, size, error))
        return false;

    uint32_t cursors[SN_MAX_VERTEX_ELEMENTS] = {0};
    for (uint32_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        for (uint32_t i = 0; i < layout->element_count; i++) {
            float value[4];
            vertex_read(geometry, &layout->elements[i], vertex, kept, &cursors[i], value);
            if (!vertex_write(&layout->elements[i], value, (uint8_t *)out + vertex * stride, error))
                return SN_FAIL_AT(error, "element %u, vertex %u", i, vertex);
        }
    }
    return true;
}

bool sn_write_indices(const sn_geometry *geometry, size_t index_size, void *out, size_t size, sn_error *error) {
    if (index_size != 2 && index_size != 4) return SN_FAIL(error, SN_ERROR_INVALID, "an index has 2 or 4 bytes");
    if (index_size == 2 && geometry->vertex_count > UINT16_MAX)
        return SN_FAIL(error, SN_ERROR_LIMIT, "%u vertices need indices of 4 bytes", geometry->vertex_count);
    if (!vertex_check_room(geometry->index_count, index_size, size, error)) return false;
    for (size_t i = 0; i < geometry->index_count; i++) {
        uint16_t narrow = (uint16_t)geometry->indices[i];
        if (index_size == 2)
            memcpy((uint8_t *)out + 2 * i, &narrow, 2);
        else
            memcpy((uint8_t *)out + 4 * i, &geometry->indices[i], 4);
    }
    return true;
}
