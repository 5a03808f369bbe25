/* The syntax of FBX: a tree of named records, each with a list of values, alike for binary and ASCII files.
 * Values stay in the file's bytes until they are asked for, so what is not needed is never inflated or parsed. */
#ifndef SN_FORMATS_FBX_DOCUMENT_H
#define SN_FORMATS_FBX_DOCUMENT_H

#include "formats/reader.h"

#include <string.h>

enum { FBX_MAX_DEPTH = 64, FBX_MAX_ARRAY = 1 << 28 };

typedef struct fbx_text {
    const uint8_t *at;
    size_t size;
} fbx_text;

/* The arguments of "%.*s". */
#define FBX_PRINT(text) (int)((text).size < 80 ? (text).size : 80), (text).at ? (const char *)(text).at : ""

static inline fbx_text fbx_text_of(const char *text) { return (fbx_text){(const uint8_t *)text, strlen(text)}; }
static inline bool fbx_same(fbx_text a, fbx_text b) {
    return a.size == b.size && (!a.size || !memcmp(a.at, b.at, a.size));
}
static inline bool fbx_is(fbx_text text, const char *word) { return fbx_same(text, fbx_text_of(word)); }

typedef struct fbx_record {
    fbx_text name;
    const uint8_t *values, *values_end;
    struct fbx_record *children, *next;
} fbx_record;

typedef enum fbx_encoding { FBX_ASCII, FBX_LITTLE_ENDIAN, FBX_BIG_ENDIAN } fbx_encoding;

typedef struct fbx_document {
    const uint8_t *start, *end;
    fbx_encoding encoding;
    uint32_t version; /* 7400 for 7.4 */
    fbx_record root;

    sn_scene *scene;
    sn_error *error;
    sn_arena arena;   /* freed when the file has been read */
    sn_arena scratch; /* freed after each mesh and each animated node */
    int64_t steps_left;
    struct fbx_inflater *inflater;
} fbx_document;

typedef enum fbx_value_kind { FBX_NOTHING, FBX_NUMBER, FBX_TEXT, FBX_ARRAY } fbx_value_kind;

typedef struct fbx_value {
    fbx_value_kind kind;
    double number;
    uint64_t id;   /* a whole number, with all its bits */
    fbx_text text; /* also the stored bytes of an array */
    uint8_t element_type;
    bool deflated;
    uint32_t count;
} fbx_value;

typedef struct fbx_cursor {
    const uint8_t *at, *end;
    fbx_encoding encoding;
} fbx_cursor;

typedef struct fbx_reals {
    double *items;
    uint32_t count;
} fbx_reals;

typedef struct fbx_integers {
    int32_t *items;
    uint32_t count;
} fbx_integers;

bool sn_fbx_open(fbx_document *document, const sn_source *source, sn_scene *scene, sn_error *error);
void sn_fbx_close(fbx_document *document);

/* Sets the error, after the byte or line of `at`. */
void sn_fbx_error(const fbx_document *document, const uint8_t *at, sn_status status, const char *format, ...)
    SN_PRINTF(4, 5);
#define FBX_FAIL_AT(document, at, ...) (sn_fbx_error(document, at, __VA_ARGS__), sn_failed())
#define FBX_INVALID(document, record, ...) FBX_FAIL_AT(document, (record)->name.at, SN_ERROR_INVALID, __VA_ARGS__)

/* Instances, shared curves and repeats let a small file ask for any amount of work. Whatever they can multiply is
 * counted here, against an allowance that grows with the file's size. */
bool sn_fbx_spend(fbx_document *document, const fbx_record *record, uint64_t steps);

/* The first child of that name. Here and below, a NULL record stands for an empty one. */
const fbx_record *sn_fbx_child(const fbx_record *record, const char *name);

/* The first record of that name from `record` on. */
const fbx_record *sn_fbx_find(const fbx_record *record, const char *name);

#define FBX_EACH_CHILD(child, record, name)                                                                            \
    for (const fbx_record *(child) = sn_fbx_child(record, name); (child); (child) = sn_fbx_find((child)->next, name))

fbx_cursor sn_fbx_values(const fbx_document *document, const fbx_record *record);

/* Past the last value, gives FBX_NOTHING with a zero number and no text. */
fbx_value sn_fbx_next(fbx_cursor *cursor);

fbx_value sn_fbx_first(const fbx_document *document, const fbx_record *record);
fbx_value sn_fbx_child_value(const fbx_document *document, const fbx_record *record, const char *name);

/* A flag that is written as one letter. */
static inline uint8_t fbx_letter(fbx_value value) { return value.text.size ? value.text.at[0] : (uint8_t)value.id; }

/* The numbers of a child, in scratch memory. What is not finite becomes 0, with a warning. */
bool sn_fbx_reals(fbx_document *document, const fbx_record *record, const char *name, fbx_reals *reals);
bool sn_fbx_integers(fbx_document *document, const fbx_record *record, const char *name, fbx_integers *integers);

/* Zeroed. */
void *sn_fbx_alloc(fbx_document *document, size_t count, size_t size);
void *sn_fbx_scratch(fbx_document *document, size_t count, size_t size);

/* Not zeroed, so that pages which are never written cost nothing. */
void *sn_fbx_scratch_raw(fbx_document *document, size_t count, size_t size);

/* What differs between the encodings. An array is written to `reals` or `integers`, whichever is not NULL. */
bool sn_fbx_is_binary(const fbx_document *document);
bool sn_fbx_parse_binary(fbx_document *document);
bool sn_fbx_parse_ascii(fbx_document *document);
fbx_value sn_fbx_next_binary(fbx_cursor *cursor);
fbx_value sn_fbx_next_ascii(fbx_cursor *cursor);
bool sn_fbx_unpack_array(fbx_document *document, const fbx_record *record, fbx_value array, double *reals,
                         int32_t *integers);
bool sn_fbx_parse_array(fbx_document *document, fbx_cursor cursor, double *reals, int32_t *integers, uint32_t *count);
void sn_fbx_end_inflater(fbx_document *document);

/* Flags may be written signed or unsigned, so whole numbers wrap. */
static inline int32_t fbx_integer(double number) {
    return number >= INT32_MIN && number <= UINT32_MAX ? (int32_t)(uint32_t)(int64_t)number : INT32_MAX;
}

#endif
