/* An ASCII record is `Name: value, value { children }`. Values may run over lines, so they end where the next name or
 * a brace begins. A semicolon starts a comment. */
#include "formats/fbx/document.h"

#include "formats/number.h"

static const bool IS_MARK[256] = {[':'] = true, ['{'] = true, ['}'] = true, ['"'] = true, [';'] = true};

static const uint8_t *find_mark(const uint8_t *at, const uint8_t *end) {
    while (end - at >= 4 && !(IS_MARK[at[0]] | IS_MARK[at[1]] | IS_MARK[at[2]] | IS_MARK[at[3]])) at += 4;
    while (at < end && !IS_MARK[*at]) at++;
    return at;
}

static const uint8_t *find_byte(const uint8_t *at, const uint8_t *end, uint8_t byte) {
    const uint8_t *found = memchr(at, byte, (size_t)(end - at));
    return found ? found : end;
}

static const uint8_t *find_line_end(const uint8_t *at, const uint8_t *end) {
    while (at < end && *at != '\n' && *at != '\r') at++;
    return at;
}

static bool is_separator(uint8_t c) { return c <= ' ' || c == ','; }

typedef struct open_list {
    fbx_record *parent, *last;
} open_list;

static bool add_record(fbx_document *document, open_list *list, const uint8_t *from, const uint8_t *colon) {
    const uint8_t *name = colon;
    while (name > from && !is_separator(name[-1])) name--;
    fbx_record *record = sn_fbx_alloc(document, 1, sizeof *record);
    if (!record) return false;
    *record = (fbx_record){{name, (size_t)(colon - name)}, .values = colon + 1};
    if (list->last && !list->last->values_end) list->last->values_end = name;
    *(list->last ? &list->last->next : &list->parent->children) = record;
    list->last = record;
    return true;
}

static bool pass_brace(fbx_document *document, open_list *lists, int *depth, const uint8_t *brace) {
    fbx_record *last = lists[*depth].last;
    if (*brace == '{' ? !last || last->values_end : !*depth)
        return FBX_FAIL_AT(document, brace, SN_ERROR_INVALID, "this '%c' belongs to no record", *brace);
    if (last && !last->values_end) last->values_end = brace;
    if (*brace == '}')
        --*depth;
    else if (*depth == FBX_MAX_DEPTH)
        return FBX_FAIL_AT(document, brace, SN_ERROR_LIMIT, "records nest deeper than the limit of %d", FBX_MAX_DEPTH);
    else
        lists[++*depth] = (open_list){last, NULL};
    return true;
}

bool sn_fbx_parse_ascii(fbx_document *document) {
    const uint8_t *at = document->start;
    const uint8_t *end = document->end;
    if (sn_text_starts_with(at, end, "\xFF\xFE") || sn_text_starts_with(at, end, "\xFE\xFF"))
        return FBX_FAIL_AT(document, at, SN_ERROR_UNSUPPORTED, "the text is UTF-16; save it as UTF-8");
    if (sn_text_starts_with(at, end, "\xEF\xBB\xBF")) at += 3;
    open_list lists[FBX_MAX_DEPTH + 1] = {{&document->root, NULL}};
    int depth = 0;
    for (const uint8_t *mark; (mark = find_mark(at, end)) < end; at = mark + 1) {
        if (*mark == ':') {
            if (!add_record(document, &lists[depth], at, mark)) return false;
        } else if (*mark == ';') {
            mark = find_line_end(mark, end) - 1;
        } else if (*mark == '"') {
            const uint8_t *opening = mark;
            mark = find_byte(mark + 1, end, '"');
            if (mark == end) return FBX_FAIL_AT(document, opening, SN_ERROR_INVALID, "this quotation is never closed");
        } else if (!pass_brace(document, lists, &depth, mark)) {
            return false;
        }
    }
    if (depth)
        return FBX_FAIL_AT(document, end, SN_ERROR_INVALID, "the file is cut short, inside %.*s",
                           FBX_PRINT(lists[depth].parent->name));
    /* A whole file ends with a section, not with a name that still lacks its braces. */
    if (lists[0].last && !lists[0].last->values_end)
        return FBX_FAIL_AT(document, end, SN_ERROR_INVALID, "the file is cut short, or is not FBX");
    return true;
}

static inline const uint8_t *find_value(const uint8_t *at, const uint8_t *end) {
    for (;;) {
        while (at < end && is_separator(*at)) at++;
        if (at == end || *at != ';') return at;
        at = find_line_end(at, end);
    }
}

static inline bool ends_word(const uint8_t *at, const uint8_t *end) {
    return at == end || is_separator(*at) || *at == ';';
}

fbx_value sn_fbx_next_ascii(fbx_cursor *cursor) {
    const uint8_t *end = cursor->end;
    const uint8_t *at = cursor->at = find_value(cursor->at, end);
    if (at == end) return (fbx_value){0};
    if (*at == '"') {
        const uint8_t *closing = find_byte(at + 1, end, '"');
        cursor->at = closing + (closing < end);
        return (fbx_value){FBX_TEXT, .text = {at + 1, (size_t)(closing - at - 1)}};
    }
    fbx_value value = {.kind = FBX_NUMBER};
    const uint8_t *after = sn_parse_number(at, end, '.', &value.number);
    if (after && ends_word(after, end)) {
        number_take_digits(at + (*at == '-'), after, &value.id);
        if (*at == '-') value.id = 0 - value.id;
        cursor->at = after;
        return value;
    }
    while (!ends_word(cursor->at, end)) cursor->at++;
    return (fbx_value){FBX_TEXT, .text = {at, (size_t)(cursor->at - at)}};
}

bool sn_fbx_parse_array(fbx_document *document, fbx_cursor cursor, double *reals, int32_t *integers, uint32_t *count) {
    uint32_t read = 0;
    for (const uint8_t *at = cursor.at; (at = find_value(at, cursor.end)) < cursor.end; read++) {
        double number;
        const uint8_t *after = sn_parse_number(at, cursor.end, '.', &number);
        if (!after || !ends_word(after, cursor.end)) {
            cursor.at = at;
            fbx_text word = sn_fbx_next_ascii(&cursor).text;
            return FBX_FAIL_AT(document, at, SN_ERROR_INVALID, "expected a number, not '%.*s'", FBX_PRINT(word));
        }
        if (read == *count) return FBX_FAIL_AT(document, at, SN_ERROR_INVALID, "a comma is missing between numbers");
        if (reals)
            reals[read] = number;
        else
            integers[read] = fbx_integer(number);
        at = after;
    }
    *count = read;
    return true;
}
