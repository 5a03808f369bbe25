/* URIs, buffers and views of them. Each is loaded when it is first needed. */
#include "formats/gltf/gltf.h"

#include "formats/base64.h"

#include <ctype.h>
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

bool sn_gltf_is_data_uri(const char *uri) { return strncmp(uri, "data:", 5) == 0; }

bool sn_gltf_decode_data_uri(gltf_reader *gltf, const gltf_value *uri, sn_bytes *bytes) {
    static const char marker[] = ";base64,";
    const char *whole = value_text(uri);
    const char *text = strstr(whole, marker);
    if (!text) return GLTF_INVALID(gltf, "the data URI is not base64");
    text += sizeof marker - 1;
    size_t length = uri->size - (size_t)(text - whole);
    bytes->data = sn_alloc_raw(sn_scene_allocator(gltf->scene), length / 4 + 1, 3, gltf->error);
    if (!bytes->data) return false;
    size_t understood = sn_decode_base64((const uint8_t *)text, length, bytes);
    if (understood == length) return true;
    sn_bytes_free(bytes);
    return GLTF_INVALID(gltf, "character %zu of the data URI is not base64", understood + (size_t)(text - whole) + 1);
}

const char *sn_gltf_uri_path(gltf_reader *gltf, const char *uri) {
    char *path = sn_arena_string(&gltf->scratch, uri, gltf->error);
    if (!path) return NULL;
    char *out = path;
    while (*uri) {
        bool escaped = uri[0] == '%' && isxdigit((uint8_t)uri[1]) && isxdigit((uint8_t)uri[2]);
        *out++ = escaped ? (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri;
        uri += escaped ? 3 : 1;
    }
    *out = 0;
    return path;
}

static bool load_buffer(gltf_reader *gltf, uint32_t index, gltf_bytes *buffer) {
    const gltf_value *item = gltf_item(gltf, GLTF_BUFFERS, index);
    const gltf_value *uri = sn_gltf_field(item, "uri");
    const char *text = value_text(uri);
    const char *holder = "its data";
    uint32_t promised = 0;
    if (!sn_gltf_integer(gltf, item, "byteLength", &promised)) return false;
    if (text) {
        sn_bytes bytes = {0};
        if (sn_gltf_is_data_uri(text)) {
            if (!sn_gltf_decode_data_uri(gltf, uri, &bytes)) return false;
        } else {
            holder = sn_gltf_uri_path(gltf, text);
            if (!holder || !sn_source_read_beside(gltf->source, holder, gltf->scene, &bytes, gltf->error)) return false;
        }
        *buffer = (gltf_bytes){.data = bytes.data, .size = bytes.size, .owned = bytes.data};
    } else if (index == 0 && gltf->binary.data) {
        *buffer = gltf->binary;
    } else {
        return GLTF_INVALID(gltf, "it has no 'uri', and no binary chunk holds it");
    }
    if (buffer->size >= promised) return true;
    sn_free(buffer->owned);
    size_t size = buffer->size;
    *buffer = (gltf_bytes){0};
    return GLTF_INVALID(gltf, "%.300s is truncated at byte %zu of %u", holder, size, promised);
}

bool sn_gltf_buffer_range(gltf_reader *gltf, const gltf_value *object, gltf_bytes *range) {
    uint32_t index;
    uint32_t offset = 0;
    uint32_t size = GLTF_ABSENT;
    if (!sn_gltf_index(gltf, object, "buffer", GLTF_BUFFERS, &index) ||
        !sn_gltf_integer(gltf, object, "byteOffset", &offset) || !sn_gltf_integer(gltf, object, "byteLength", &size) ||
        !sn_gltf_integer(gltf, object, "byteStride", &range->stride))
        return false;
    if (index == GLTF_ABSENT || size == GLTF_ABSENT) return GLTF_INVALID(gltf, "'buffer' or 'byteLength' is missing");
    gltf_bytes *buffer = &gltf->buffers[index];
    if (!buffer->data && !load_buffer(gltf, index, buffer)) return sn_gltf_fail_in(gltf, GLTF_BUFFERS, index);
    if ((uint64_t)offset + size > buffer->size)
        return GLTF_INVALID(gltf, "%u bytes at byte %u run past the %zu of buffers[%u]", size, offset, buffer->size,
                            index);
    range->data = buffer->data + offset;
    range->size = size;
    return true;
}

enum { MESHOPT_ATTRIBUTES, MESHOPT_TRIANGLES, MESHOPT_INDICES };
enum { MESHOPT_UNFILTERED, MESHOPT_OCTAHEDRAL, MESHOPT_QUATERNION, MESHOPT_EXPONENTIAL };

/* The library asserts these rather than reporting them. */
static bool meshopt_layout_is_sound(uint32_t mode, uint32_t filter, uint32_t count, uint32_t stride) {
    if (mode != MESHOPT_ATTRIBUTES)
        return (stride == 2 || stride == 4) && filter == MESHOPT_UNFILTERED &&
               (mode == MESHOPT_INDICES || count % 3 == 0);
    if (filter == MESHOPT_OCTAHEDRAL) return stride == 4 || stride == 8;
    if (filter == MESHOPT_QUATERNION) return stride == 8;
    return stride > 0 && stride <= 256 && stride % 4 == 0;
}

static bool decode_meshopt(gltf_reader *gltf, const gltf_value *extension, gltf_bytes *view) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const unfilters[])(void *, size_t, size_t) = {NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                                                meshopt_decodeFilterExp};
    enum { BEST_RATIO = 64 }; /* 2 bits for 16 bytes */
    gltf_bytes packed = {0};
    uint32_t count = 0;
    uint32_t mode = MESHOPT_ATTRIBUTES;
    uint32_t filter = MESHOPT_UNFILTERED;
    if (!sn_gltf_buffer_range(gltf, extension, &packed) || !sn_gltf_integer(gltf, extension, "count", &count) ||
        !sn_gltf_word(gltf, extension, "mode", modes, &mode) ||
        !sn_gltf_word(gltf, extension, "filter", filters, &filter))
        return false;
    if (!meshopt_layout_is_sound(mode, filter, count, packed.stride) ||
        (uint64_t)count * packed.stride > (uint64_t)packed.size * BEST_RATIO)
        return GLTF_INVALID(gltf, "the count, stride, mode and filter of its meshopt data do not go together");
    uint8_t *data = sn_arena_alloc(&gltf->scratch, count, packed.stride, gltf->error);
    if (!data) return false;
    if (decoders[mode](data, count, packed.stride, packed.data, packed.size) != 0)
        return GLTF_INVALID(gltf, "its meshopt data is damaged");
    if (unfilters[filter]) unfilters[filter](data, count, packed.stride);
    view->data = data;
    view->size = (size_t)count * packed.stride;
    return true;
}

const gltf_bytes *sn_gltf_view(gltf_reader *gltf, const gltf_value *object) {
    uint32_t index;
    if (!sn_gltf_index_value(gltf, sn_gltf_field(object, "bufferView"), "bufferView", GLTF_VIEWS, &index)) return NULL;
    gltf_bytes *view = &gltf->views[index];
    if (view->data) return view;
    const gltf_value *item = gltf_item(gltf, GLTF_VIEWS, index);
    const gltf_value *meshopt = sn_gltf_extension(item, "EXT_meshopt_compression");
    if (meshopt ? sn_gltf_integer(gltf, item, "byteStride", &view->stride) && decode_meshopt(gltf, meshopt, view)
                : sn_gltf_buffer_range(gltf, item, view))
        return view;
    sn_gltf_fail_in(gltf, GLTF_VIEWS, index);
    return NULL;
}
