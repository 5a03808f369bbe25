#include "formats/fbx/document.h"

#include "formats/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { FREE_STEPS = 1 << 26, STEPS_PER_BYTE = 256, OLDEST_VERSION = 6000, NEWEST_VERSION = 7999 };

/* Leaves room for a unit and a transform to multiply it before it becomes a float. */
static const double LARGEST_NUMBER = 1e30;

void sn_fbx_error(const fbx_document *document, const uint8_t *at, sn_status status, const char *format, ...) {
    char cause[sizeof document->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (document->encoding == FBX_ASCII)
        sn_error_set(document->error, status, "line %zu: %s", sn_text_line(document->start, at, document->end), cause);
    else
        sn_error_set(document->error, status, "byte %td: %s", at - document->start, cause);
}

bool sn_fbx_spend(fbx_document *document, const fbx_record *record, uint64_t steps) {
    document->steps_left -= (int64_t)steps;
    if (document->steps_left >= 0) return true;
    return FBX_FAIL_AT(document, record->name.at, SN_ERROR_LIMIT,
                       "instances or repeats take the file past the limit of %d million steps and %d more a byte",
                       FREE_STEPS / 1000000, STEPS_PER_BYTE);
}

void *sn_fbx_alloc(fbx_document *document, size_t count, size_t size) {
    return sn_arena_alloc(&document->arena, count, size, document->error);
}

void *sn_fbx_scratch(fbx_document *document, size_t count, size_t size) {
    return sn_arena_alloc(&document->scratch, count, size, document->error);
}

void *sn_fbx_scratch_raw(fbx_document *document, size_t count, size_t size) {
    return sn_arena_alloc_raw(&document->scratch, count, size, document->error);
}

static bool check_version(fbx_document *document) {
    if (!document->version) {
        const fbx_record *header = sn_fbx_child(&document->root, "FBXHeaderExtension");
        document->version = (uint32_t)sn_fbx_child_value(document, header, "FBXVersion").id;
    }
    if (!document->version) {
        bool has_ids = sn_fbx_child(sn_fbx_child(&document->root, "Connections"), "C");
        document->version = has_ids ? 7400 : 6100;
    }
    if (document->version >= OLDEST_VERSION && document->version <= NEWEST_VERSION) return true;
    return FBX_FAIL_AT(document, document->start, SN_ERROR_UNSUPPORTED,
                       "this is FBX %u.%u, and only 6.1 to 7.7 are read; export it again as FBX 2011 or later",
                       document->version / 1000, document->version / 100 % 10);
}

bool sn_fbx_open(fbx_document *document, const sn_source *source, sn_scene *scene, sn_error *error) {
    *document = (fbx_document){.start = source->bytes,
                               .end = source->bytes + source->size,
                               .root.name.at = source->bytes,
                               .scene = scene,
                               .error = error,
                               .arena.allocator = *sn_scene_allocator(scene),
                               .scratch.allocator = *sn_scene_allocator(scene),
                               .steps_left = FREE_STEPS + (int64_t)source->size * STEPS_PER_BYTE};
    if (!(sn_fbx_is_binary(document) ? sn_fbx_parse_binary(document) : sn_fbx_parse_ascii(document))) return false;
    if (!check_version(document)) return false;
    /* Only binary files mark their end. */
    bool may_be_cut = document->encoding == FBX_ASCII && !sn_fbx_child(&document->root, "Connections");
    const char *missing = !sn_fbx_child(&document->root, "Objects") ? "Objects" : may_be_cut ? "Connections" : NULL;
    if (!missing) return true;
    return FBX_FAIL_AT(document, document->end, SN_ERROR_INVALID,
                       "the file ends with no %s: it is cut short, or is not FBX", missing);
}

void sn_fbx_close(fbx_document *document) {
    sn_fbx_end_inflater(document);
    sn_arena_free(&document->arena);
    sn_arena_free(&document->scratch);
}

const fbx_record *sn_fbx_find(const fbx_record *record, const char *name) {
    fbx_text wanted = fbx_text_of(name);
    while (record && !fbx_same(record->name, wanted)) record = record->next;
    return record;
}

const fbx_record *sn_fbx_child(const fbx_record *record, const char *name) {
    return record ? sn_fbx_find(record->children, name) : NULL;
}

fbx_cursor sn_fbx_values(const fbx_document *document, const fbx_record *record) {
    if (!record) return (fbx_cursor){document->end, document->end, document->encoding};
    return (fbx_cursor){record->values, record->values_end, document->encoding};
}

fbx_value sn_fbx_next(fbx_cursor *cursor) {
    return cursor->encoding == FBX_ASCII ? sn_fbx_next_ascii(cursor) : sn_fbx_next_binary(cursor);
}

fbx_value sn_fbx_first(const fbx_document *document, const fbx_record *record) {
    fbx_cursor cursor = sn_fbx_values(document, record);
    return sn_fbx_next(&cursor);
}

fbx_value sn_fbx_child_value(const fbx_document *document, const fbx_record *record, const char *name) {
    return sn_fbx_first(document, sn_fbx_child(record, name));
}

/* In ASCII, this may be too many. */
static size_t count_values(fbx_cursor cursor) {
    size_t count = 0;
    if (cursor.encoding != FBX_ASCII) {
        while (sn_fbx_next(&cursor).kind != FBX_NOTHING) count++;
        return count;
    }
    for (; cursor.at < cursor.end; cursor.at++) count += *cursor.at == ',';
    return count + 1;
}

/* Before version 7 an array is the record's list of values. Since then it is one value, or in ASCII "*3 { a: 1,2,3 }".
 */
static void *read_array(fbx_document *document, const fbx_record *record, bool whole, uint32_t *count) {
    const fbx_record *inner = sn_fbx_child(record, "a");
    fbx_value first = sn_fbx_first(document, record);
    bool is_counted = document->encoding == FBX_ASCII && fbx_letter(first) == '*' && first.kind == FBX_TEXT;
    fbx_cursor cursor = sn_fbx_values(document, is_counted ? inner : record);
    size_t room = first.kind == FBX_ARRAY ? first.count : count_values(cursor);
    if (room > FBX_MAX_ARRAY) {
        sn_fbx_error(document, record->name.at, SN_ERROR_LIMIT, "%.*s has %zu values, over the limit of %d",
                     FBX_PRINT(record->name), room, FBX_MAX_ARRAY);
        return NULL;
    }
    if (!sn_fbx_spend(document, record, room + (size_t)(cursor.end - cursor.at) / 8)) return NULL;
    void *items = sn_fbx_scratch_raw(document, room, whole ? sizeof(int32_t) : sizeof(double));
    if (!items) return NULL;
    double *reals = whole ? NULL : items;
    int32_t *integers = whole ? items : NULL;
    *count = (uint32_t)room;
    if (first.kind == FBX_ARRAY) return sn_fbx_unpack_array(document, record, first, reals, integers) ? items : NULL;
    if (document->encoding == FBX_ASCII)
        return sn_fbx_parse_array(document, cursor, reals, integers, count) ? items : NULL;
    for (size_t i = 0; i < room; i++) {
        double number = sn_fbx_next(&cursor).number;
        if (whole)
            integers[i] = fbx_integer(number);
        else
            reals[i] = number;
    }
    return items;
}

bool sn_fbx_reals(fbx_document *document, const fbx_record *record, const char *name, fbx_reals *reals) {
    *reals = (fbx_reals){0};
    const fbx_record *child = sn_fbx_child(record, name);
    if (!child) return true;
    reals->items = read_array(document, child, false, &reals->count);
    if (!reals->items) return false;
    bool repaired = false;
    for (uint32_t i = 0; i < reals->count; i++) {
        if (fabs(reals->items[i]) <= LARGEST_NUMBER) continue;
        reals->items[i] = 0;
        repaired = true;
    }
    if (repaired) sn_scene_warn(document->scene, "numbers in %s are not finite, and were read as 0", name);
    return true;
}

bool sn_fbx_integers(fbx_document *document, const fbx_record *record, const char *name, fbx_integers *integers) {
    *integers = (fbx_integers){0};
    const fbx_record *child = sn_fbx_child(record, name);
    if (!child) return true;
    integers->items = read_array(document, child, true, &integers->count);
    return integers->items;
}
