#include "formats/json.h"

#include <string.h>

enum { MOST_BYTES_A_VALUE = 256 };

/* Jansson allocates past the scene's count, so its need is bounded beforehand. */
static bool fits_in_memory(const char *text, size_t size, size_t limit) {
    if (size <= limit / MOST_BYTES_A_VALUE) return true;
    size_t values = 0;
    for (size_t i = 0; i < size; i++) values += text[i] == ',' || text[i] == '{' || text[i] == '[';
    return size < limit / 3 && values <= (limit - 3 * size) / MOST_BYTES_A_VALUE;
}

size_t sn_json_mark_size(const sn_source *source) {
    return source->size >= 3 && memcmp(source->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

json_t *sn_json_parse(const sn_source *source, size_t flags, sn_error *error) {
    const char *text = (const char *)source->bytes;
    size_t size = source->size;
    if (!sn_check_not_utf16(source, error)) return NULL;
    text += sn_json_mark_size(source);
    size -= sn_json_mark_size(source);
    if (!fits_in_memory(text, size, source->desc->memory_limit)) {
        sn_fail_memory_limit(source->desc, error);
        return NULL;
    }

    json_error_t fault;
    json_t *root = json_loadb(text, size, flags, &fault);
    if (json_is_object(root)) return root;
    if (root)
        sn_error_set(error, SN_ERROR_INVALID, "the JSON must be an object, not an array");
    else if (!fault.text[0] || json_error_code(&fault) == json_error_out_of_memory)
        sn_error_set(error, SN_ERROR_MEMORY, "out of memory");
    else if (json_error_code(&fault) == json_error_invalid_utf8)
        sn_error_set(error, SN_ERROR_INVALID, "line %d, column %d: the text is not UTF-8; save it as UTF-8", fault.line,
                     fault.column);
    else if (json_error_code(&fault) == json_error_null_character)
        sn_error_set(error, SN_ERROR_INVALID, "line %d, column %d: the text holds a NUL character (\\u0000); remove it",
                     fault.line, fault.column);
    else
        sn_error_set(error, SN_ERROR_INVALID, "line %d, column %d: not valid JSON: %s", fault.line, fault.column,
                     fault.text);
    json_decref(root);
    return NULL;
}

static size_t skip_string(const uint8_t *text, size_t size, size_t at) {
    for (at++; at < size && text[at] != '"'; at++) at += text[at] == '\\';
    return at;
}

/* The end of the comment that starts at `at`, or `at` itself. */
static size_t comment_end(const uint8_t *text, size_t size, size_t at) {
    if (text[at] != '/' || at + 1 == size) return at;
    size_t end = at + 2;
    if (text[at + 1] == '/') {
        while (end < size && text[end] != '\n' && text[end] != '\r') end++;
        return end;
    }
    if (text[at + 1] != '*') return at;
    while (end + 1 < size && !(text[end] == '*' && text[end + 1] == '/')) end++;
    return end + 1 < size ? end + 2 : size + 1;
}

/* Comments and trailing commas become spaces, which keeps the places that
 * the parser reports. */
static void blank_extras(uint8_t *text, size_t size) {
    size_t comma = size;
    uint8_t last = '[';
    for (size_t at = 0; at < size; at++) {
        size_t end = comment_end(text, size, at);
        if (end > size) return;
        if (end > at) {
            for (; at < end; at++) text[at] = text[at] == '\n' ? '\n' : ' ';
            at--;
        } else if (text[at] > ' ') {
            if ((text[at] == ']' || text[at] == '}') && comma < size) text[comma] = ' ';
            comma = text[at] == ',' && last != '[' && last != '{' ? at : size;
            last = text[at];
            if (last == '"') at = skip_string(text, size, at);
        }
    }
}

json_t *sn_json_parse_relaxed(const sn_source *source, const sn_allocator *allocator, sn_error *error) {
    uint8_t *text = sn_alloc_raw(allocator, source->size, 1, error);
    if (!text) return NULL;
    blank_extras(memcpy(text, source->bytes, source->size), source->size);
    sn_source plain = *source;
    plain.bytes = text;
    json_t *root = sn_json_parse(&plain, JSON_REJECT_DUPLICATES, error);
    sn_free(text);
    return root;
}
