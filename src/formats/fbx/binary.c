/* A binary record is the offset of its end, the count and size of its values, its name, the values and its children.
 * A record of zeros ends a list. */
#include "formats/fbx/document.h"

#include <libdeflate.h>

static const char MAGIC[] = "Kaydara FBX Binary";

enum {
    BYTE_ORDER_AT = 22,
    VERSION_AT = 23,
    HEADER_SIZE = 27,
    WIDE_OFFSETS_SINCE = 7500,
    ARRAY_HEADER_SIZE = 12,
    MAX_DEFLATE_RATIO = 1032
};

static inline uint32_t load32(const uint8_t *at, fbx_encoding order) {
    if (order == FBX_BIG_ENDIAN) return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t load64(const uint8_t *at, fbx_encoding order) {
    uint64_t first = load32(at, order);
    uint64_t second = load32(at + 4, order);
    return order == FBX_BIG_ENDIAN ? first << 32 | second : second << 32 | first;
}

/* A type is a capital letter, and an array of that type the small one. */
static inline size_t size_of_type(uint8_t type) {
    switch (type) {
    case 'B':
    case 'C':
    case 'Z':
        return 1;
    case 'Y':
        return 2;
    case 'I':
    case 'F':
        return 4;
    case 'L':
    case 'D':
        return 8;
    default:
        return 0;
    }
}

static inline double load_number(const uint8_t *at, uint8_t type, fbx_encoding order) {
    switch (type) {
    case 'D':
        return (union {
                   uint64_t bits;
                   double number;
               }){load64(at, order)}
            .number;
    case 'F':
        return (union {
                   uint32_t bits;
                   float number;
               }){load32(at, order)}
            .number;
    case 'L':
        return (double)(int64_t)load64(at, order);
    case 'I':
        return (int32_t)load32(at, order);
    case 'Y':
        return (int16_t)(order == FBX_BIG_ENDIAN ? at[0] << 8 | at[1] : at[1] << 8 | at[0]);
    default:
        return at[0];
    }
}

/* The bytes of the next value, with its type; 0 if the type is unknown or the value does not fit. */
static inline size_t size_of_value(const fbx_cursor *cursor) {
    if (cursor->at == cursor->end) return 0;
    uint8_t type = *cursor->at;
    size_t room = (size_t)(cursor->end - cursor->at) - 1;
    uint64_t size = size_of_type(type);
    if (!size) {
        size_t header = type == 'S' || type == 'R' ? 4 : size_of_type(type ^ 32) ? ARRAY_HEADER_SIZE : 0;
        if (!header || header > room) return 0;
        size = header + (uint64_t)load32(cursor->at + 1 + header - 4, cursor->encoding);
    }
    return size <= room ? (size_t)size + 1 : 0;
}

fbx_value sn_fbx_next_binary(fbx_cursor *cursor) {
    size_t size = size_of_value(cursor);
    if (!size) return (fbx_value){0};
    uint8_t type = *cursor->at;
    const uint8_t *at = cursor->at + 1;
    cursor->at += size;
    if (type == 'S' || type == 'R') return (fbx_value){FBX_TEXT, .text = {at + 4, size - 5}};
    if (type >= 'a')
        return (fbx_value){FBX_ARRAY, .text = {at + ARRAY_HEADER_SIZE, size - 1 - ARRAY_HEADER_SIZE},
                           .element_type = type ^ 32, .count = load32(at, cursor->encoding),
                           .deflated = load32(at + 4, cursor->encoding) != 0};
    double number = load_number(at, type, cursor->encoding);
    return (fbx_value){FBX_NUMBER, number,
                       .id = type == 'L' ? load64(at, cursor->encoding) : (uint64_t)fbx_integer(number)};
}

static bool check_values(fbx_document *document, const fbx_record *record) {
    fbx_cursor cursor = sn_fbx_values(document, record);
    for (size_t size; cursor.at < cursor.end; cursor.at += size) {
        size = size_of_value(&cursor);
        if (!size)
            return FBX_FAIL_AT(document, cursor.at, SN_ERROR_INVALID,
                               "a value of %.*s has an unknown type, or runs past its record", FBX_PRINT(record->name));
        if (*cursor.at < 'a') continue;
        fbx_cursor copy = cursor;
        fbx_value array = sn_fbx_next_binary(&copy);
        uint64_t needed = (uint64_t)array.count * size_of_type(array.element_type);
        if (needed > (uint64_t)array.text.size * (array.deflated ? MAX_DEFLATE_RATIO : 1))
            return FBX_FAIL_AT(document, cursor.at, SN_ERROR_INVALID, "%zu bytes cannot hold the %u values of %.*s",
                               array.text.size, array.count, FBX_PRINT(record->name));
    }
    return true;
}

static bool parse_children(fbx_document *document, fbx_record *parent, const uint8_t *at, const uint8_t *end,
                           int depth) {
    bool wide = document->version >= WIDE_OFFSETS_SINCE;
    size_t header_size = wide ? 25 : 13;
    fbx_record **link = &parent->children;
    while (at < end || !depth) {
        if ((size_t)(end - at) < header_size)
            return FBX_FAIL_AT(document, at, SN_ERROR_INVALID, "%s is cut short", depth ? "a record" : "the file");
        uint64_t end_offset = wide ? load64(at, document->encoding) : load32(at, document->encoding);
        uint64_t values_size = wide ? load64(at + 16, document->encoding) : load32(at + 8, document->encoding);
        if (!end_offset) break;
        if (depth == FBX_MAX_DEPTH)
            return FBX_FAIL_AT(document, at, SN_ERROR_LIMIT, "records nest deeper than the limit of %d", FBX_MAX_DEPTH);
        if (end_offset > (size_t)(end - document->start))
            return FBX_FAIL_AT(document, at, SN_ERROR_INVALID, "a record runs past the end of %s",
                               depth ? "its parent" : "the file, which is cut short");
        size_t values_offset = (size_t)(at - document->start) + header_size + at[header_size - 1];
        if (values_offset > end_offset || values_size > end_offset - values_offset)
            return FBX_FAIL_AT(document, at, SN_ERROR_INVALID, "a record is too short for its name and values");

        fbx_record *record = sn_fbx_alloc(document, 1, sizeof *record);
        if (!record) return false;
        record->name = (fbx_text){at + header_size, at[header_size - 1]};
        record->values = document->start + values_offset;
        record->values_end = record->values + values_size;
        *link = record;
        link = &record->next;
        at = document->start + end_offset;
        if (!check_values(document, record) || !parse_children(document, record, record->values_end, at, depth + 1))
            return false;
    }
    return true;
}

bool sn_fbx_is_binary(const fbx_document *document) {
    return (size_t)(document->end - document->start) >= strlen(MAGIC) && !memcmp(document->start, MAGIC, strlen(MAGIC));
}

bool sn_fbx_parse_binary(fbx_document *document) {
    document->encoding = FBX_LITTLE_ENDIAN;
    if (document->end - document->start < HEADER_SIZE)
        return FBX_FAIL_AT(document, document->end, SN_ERROR_INVALID, "the file is cut short");
    if (document->start[BYTE_ORDER_AT]) document->encoding = FBX_BIG_ENDIAN;
    document->version = load32(document->start + VERSION_AT, document->encoding);
    return parse_children(document, &document->root, document->start + HEADER_SIZE, document->end, 0);
}

/* Baked curves all have the same times, stored again for each, so the last array of times is kept. */
typedef struct fbx_inflater {
    struct libdeflate_decompressor *decompressor; /* a few kilobytes, from malloc */
    fbx_value stored_times;
    uint8_t *times;
} fbx_inflater;

static bool start_inflater(fbx_document *document) {
    document->inflater = sn_fbx_alloc(document, 1, sizeof *document->inflater);
    if (!document->inflater) return false;
    document->inflater->decompressor = libdeflate_alloc_decompressor();
    return document->inflater->decompressor || SN_FAIL(document->error, SN_ERROR_MEMORY, "out of memory");
}

void sn_fbx_end_inflater(fbx_document *document) {
    if (!document->inflater) return;
    libdeflate_free_decompressor(document->inflater->decompressor);
    sn_free(document->inflater->times);
}

static bool inflate_into(fbx_document *document, const fbx_record *record, fbx_text stored, uint8_t *bytes,
                         size_t size) {
    return libdeflate_zlib_decompress(document->inflater->decompressor, stored.at, stored.size, bytes, size, NULL) ==
               LIBDEFLATE_SUCCESS ||
           FBX_INVALID(document, record, "the compressed values of %.*s are damaged", FBX_PRINT(record->name));
}

static const uint8_t *inflate_times(fbx_document *document, const fbx_record *record, fbx_value array) {
    fbx_inflater *inflater = document->inflater;
    if (array.count == inflater->stored_times.count && fbx_same(array.text, inflater->stored_times.text))
        return inflater->times;
    uint8_t *times =
        sn_reserve(&document->arena.allocator, inflater->times, array.count, sizeof(int64_t), document->error);
    if (!times) return NULL;
    inflater->times = times;
    inflater->stored_times = array;
    return inflate_into(document, record, array.text, times, array.count * sizeof(int64_t)) ? times : NULL;
}

/* Values of the size that is wanted are inflated into `items`, to be converted where they lie. */
static const uint8_t *inflate_array(fbx_document *document, const fbx_record *record, fbx_value array, void *items,
                                    size_t item_size) {
    if (!document->inflater && !start_inflater(document)) return NULL;
    if (array.element_type == 'L') return inflate_times(document, record, array);
    size_t size = size_of_type(array.element_type);
    uint8_t *bytes = size == item_size ? items : sn_fbx_scratch_raw(document, array.count, size);
    return bytes && inflate_into(document, record, array.text, bytes, array.count * size) ? bytes : NULL;
}

/* Inlined with constants for the usual types, which leaves a plain copy or conversion. */
static inline void convert(const uint8_t *bytes, uint8_t type, fbx_encoding order, size_t count, double *reals,
                           int32_t *integers) {
    size_t size = size_of_type(type);
    if (reals)
        for (size_t i = 0; i < count; i++) reals[i] = load_number(bytes + i * size, type, order);
    else if (type == 'I')
        for (size_t i = 0; i < count; i++) integers[i] = (int32_t)load32(bytes + i * size, order);
    else
        for (size_t i = 0; i < count; i++) integers[i] = fbx_integer(load_number(bytes + i * size, type, order));
}

bool sn_fbx_unpack_array(fbx_document *document, const fbx_record *record, fbx_value array, double *reals,
                         int32_t *integers) {
    const uint8_t *bytes = array.text.at;
    uint8_t type = array.element_type;
    if (array.deflated && array.count)
        bytes = inflate_array(document, record, array, reals ? (void *)reals : integers,
                              reals ? sizeof *reals : sizeof *integers);
    if (!bytes) return false;
    bool little = document->encoding == FBX_LITTLE_ENDIAN;
    if (little && (reals ? type == 'D' && bytes == (uint8_t *)reals : type == 'I' && bytes == (uint8_t *)integers))
        return true;
    if (little && type == 'D')
        convert(bytes, 'D', FBX_LITTLE_ENDIAN, array.count, reals, integers);
    else if (little && type == 'F')
        convert(bytes, 'F', FBX_LITTLE_ENDIAN, array.count, reals, integers);
    else if (little && type == 'L')
        convert(bytes, 'L', FBX_LITTLE_ENDIAN, array.count, reals, integers);
    else if (little && type == 'I')
        convert(bytes, 'I', FBX_LITTLE_ENDIAN, array.count, reals, integers);
    else
        convert(bytes, type, document->encoding, array.count, reals, integers);
    return true;
}
