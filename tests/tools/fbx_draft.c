#include "fbx_draft.h"

#include "formats/fbx/document.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>

static const double TICKS = 46186158000;

void draft_print(draft_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text->size += (size_t)vsnprintf(text->bytes + text->size, sizeof text->bytes - text->size, format, arguments);
    va_end(arguments);
    assert_true(text->size < sizeof text->bytes);
}

void draft_connect(fbx_draft *draft, int member, int owner, const char *property) {
    if (property)
        draft_print(&draft->connections, "C: \"OP\",%d,%d, \"%s\"\n", member, owner, property);
    else
        draft_print(&draft->connections, "C: \"OO\",%d,%d\n", member, owner);
}

int draft_object(fbx_draft *draft, const char *class_name, const char *name, const char *subtype, int owner,
                 const char *body) {
    int id = ++draft->last_id;
    draft_print(&draft->objects, "%s: %d, \"%s::%s\", \"%s\" {\n%s}\n", class_name, id, class_name, name, subtype,
                body);
    draft_connect(draft, id, owner, NULL);
    return id;
}

int draft_model(fbx_draft *draft, const char *name, int parent, const char *properties) {
    char body[2048];
    snprintf(body, sizeof body, PROPERTIES("%s"), properties);
    return draft_object(draft, "Model", name, "Null", parent, body);
}

int draft_take(fbx_draft *draft, const char *name, double start, double stop) {
    char body[256];
    snprintf(body, sizeof body, PROPERTIES(P("LocalStart", "%.0f") P("LocalStop", "%.0f")), start * TICKS,
             stop * TICKS);
    return draft_object(draft, "AnimationLayer", "Base", "", draft_object(draft, "AnimationStack", name, "", 0, body),
                        "");
}

int draft_animate(fbx_draft *draft, int layer, int target, const char *property) {
    int id = draft_object(draft, "AnimationCurveNode", "", "", layer, "");
    draft_connect(draft, id, target, property);
    return id;
}

static int32_t bits_of(float number) {
    int32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

void draft_curve(fbx_draft *draft, int curve_node, const char *part, const draft_key *keys, size_t count,
                 const char *more) {
    static const char *const names[] = {"KeyTime", "KeyValueFloat", "KeyAttrFlags", "KeyAttrDataFloat",
                                        "KeyAttrRefCount"};
    draft_text *out = &draft->objects;
    draft_print(out, "AnimationCurve: %d, \"AnimCurve::\", \"\" {\n", ++draft->last_id);
    for (size_t array = 0; array < SN_COUNT_OF(names); array++) {
        draft_print(out, "%s: *%zu {\na: ", names[array], array == 3 ? 4 * count : count);
        for (const draft_key *key = keys; key < keys + count; key++) {
            const double numbers[] = {round(key->time * TICKS), key->value, key->flags ? key->flags : 4, 0, 1};
            if (array == 3)
                draft_print(out, "%d,%d,%u,0", bits_of(key->slopes[0]), bits_of(key->slopes[1]), key->weights);
            else
                draft_print(out, "%.17g", numbers[array]);
            draft_print(out, "%s", key + 1 < keys + count ? "," : "\n}\n");
        }
    }
    draft_print(out, "%s}\n", more);
    draft_connect(draft, draft->last_id, curve_node, part);
}

typedef struct binary_writer {
    const fbx_document *document;
    draft_text *file;
    uint32_t version;
    bool big_endian;
} binary_writer;

static void put_bytes(const binary_writer *w, const void *bytes, size_t size) {
    assert_true(size <= sizeof w->file->bytes - w->file->size);
    memcpy(w->file->bytes + w->file->size, bytes, size);
    w->file->size += size;
}

static void store(const binary_writer *w, char *at, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++) at[w->big_endian ? size - 1 - i : i] = (char)(value >> 8 * i);
}

static void put(const binary_writer *w, uint64_t value, size_t size) {
    char bytes[8];
    store(w, bytes, value, size);
    put_bytes(w, bytes, size);
}

static uint64_t bits_of_double(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Every other version compresses its arrays. */
static void put_array(const binary_writer *w, const fbx_record *record) {
    bool as_bits = fbx_is(record->name, "KeyAttrDataFloat");
    bool whole = fbx_is(record->name, "PolygonVertexIndex") || fbx_is(record->name, "KeyAttrFlags");
    uint8_t type = as_bits ? 'f' : whole ? 'i' : fbx_is(record->name, "KeyTime") ? 'l' : 'd';
    size_t width = as_bits || whole ? 4 : 8;
    char plain[1 << 14];
    size_t size = 0;
    fbx_cursor cursor = sn_fbx_values(w->document, record->children);
    for (fbx_value value; (value = sn_fbx_next(&cursor)).kind != FBX_NOTHING; size += width) {
        assert_true(size + width <= sizeof plain);
        store(w, plain + size, type == 'd' ? bits_of_double(value.number) : value.id, width);
    }
    uint8_t packed[sizeof plain];
    bool deflated = w->version == 7400;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t packed_size = libdeflate_zlib_compress(compressor, plain, size, packed, sizeof packed);
    libdeflate_free_compressor(compressor);
    assert_int_not_equal(packed_size, 0);
    put(w, type, 1);
    put(w, size / width, 4);
    put(w, deflated, 4);
    put(w, deflated ? packed_size : size, 4);
    put_bytes(w, deflated ? (const void *)packed : plain, deflated ? packed_size : size);
}

static void put_value(const binary_writer *w, fbx_value value) {
    if (value.kind == FBX_NUMBER) {
        bool whole = value.number == floor(value.number);
        put(w, whole ? 'L' : 'D', 1);
        put(w, whole ? (uint64_t)(int64_t)value.number : bits_of_double(value.number), 8);
        return;
    }
    fbx_text text = value.text;
    if (text.at[-1] != '"') {
        put(w, 'C', 1);
        put(w, text.at[0], 1);
        return;
    }
    put(w, 'S', 1);
    put(w, text.size, 4);
    const uint8_t *colon = memchr(text.at, ':', text.size);
    if (colon && colon[1] == ':') {
        put_bytes(w, colon + 2, text.size - (size_t)(colon + 2 - text.at));
        put_bytes(w, "\0\1", 2);
        text.size = (size_t)(colon - text.at);
    }
    put_bytes(w, text.at, text.size);
}

static void put_records(const binary_writer *w, const fbx_record *record) {
    size_t width = w->version >= 7500 ? 8 : 4;
    for (; record; record = record->next) {
        char *header = w->file->bytes + w->file->size;
        for (int i = 0; i < 3; i++) put(w, 0, width);
        put(w, record->name.size, 1);
        put_bytes(w, record->name.at, record->name.size);
        size_t values_start = w->file->size;
        bool is_array = sn_fbx_child(record, "a");
        size_t count = is_array;
        fbx_cursor cursor = sn_fbx_values(w->document, is_array ? NULL : record);
        for (fbx_value value; (value = sn_fbx_next(&cursor)).kind != FBX_NOTHING; count++) put_value(w, value);
        if (is_array) put_array(w, record);
        store(w, header + width, count, width);
        store(w, header + 2 * width, w->file->size - values_start, width);
        if (record->children && !is_array) put_records(w, record->children);
        store(w, header, w->file->size, width);
    }
    for (size_t i = 0; i < 3 * width + 1; i++) put(w, 0, 1);
}

void draft_to_binary(const char *ascii, uint32_t version, bool big_endian, draft_text *file) {
    fbx_document document = {(const uint8_t *)ascii, (const uint8_t *)ascii + strlen(ascii), .encoding = FBX_ASCII};
    assert_true(sn_fbx_parse_ascii(&document));
    binary_writer w = {&document, file, version, big_endian};
    file->size = 0;
    put_bytes(&w, "Kaydara FBX Binary  \0\x1A", 22);
    put(&w, big_endian, 1);
    put(&w, version, 4);
    put_records(&w, document.root.children);
    sn_fbx_close(&document);
}

void draft_write(const fbx_draft *draft, draft_form form, draft_text *file) {
    draft_text ascii = {.size = 0};
    draft_print(&ascii, "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n");
    draft_print(&ascii, "GlobalSettings: {\n" PROPERTIES("%s") "}\n",
                draft->settings ? draft->settings : P("UnitScaleFactor", "100"));
    draft_print(&ascii, "Objects: {\n%s}\nConnections: {\n%s}", draft->objects.bytes, draft->connections.bytes);
    if (form == DRAFT_ASCII)
        *file = ascii;
    else
        draft_to_binary(ascii.bytes, form == DRAFT_BINARY_7700 ? 7700 : 7400, form == DRAFT_BIG_ENDIAN, file);
}

sn_scene *import_or_fail(const void *bytes, size_t size, const char *path) {
    sn_error error;
    sn_scene *scene = sn_import_bytes(bytes, size, path, NULL, &error);
    if (!scene) fail_msg("%s", error.message);
    keep_seed(strrchr(path, '.'), bytes, size);
    return scene;
}

sn_scene *draft_import(const fbx_draft *draft, draft_form form) {
    draft_text file;
    draft_write(draft, form, &file);
    return import_or_fail(file.bytes, file.size, "draft.fbx");
}

void assert_import_refused(const void *bytes, size_t size, const char *path, const char *place, const char *cause) {
    sn_error error;
    assert_null(sn_import_bytes(bytes, size, path, NULL, &error));
    assert_contains(error.message, path);
    assert_contains(error.message, place);
    assert_contains(error.message, cause);
}

typedef struct named_file {
    const void *bytes;
    size_t size;
    const char *path;
} named_file;

static bool opens(const sn_allocator *allocator, void *user, sn_error *error) {
    const named_file *file = user;
    sn_scene *scene =
        sn_import_bytes(file->bytes, file->size, file->path, &(sn_import_desc){.allocator = *allocator}, error);
    sn_scene_destroy(scene);
    return scene;
}

size_t import_damaged(const void *bytes, size_t size, const char *path) {
    static const sn_allocator plain = {0};
    size_t opened = 0;
    uint64_t seed = 1;
    for (size_t length = 1; length <= size; length++) {
        /* A block of just this size, so that sanitizers see any read past it. */
        uint8_t *copy = memcpy(malloc(length), bytes, length);
        sn_error error;
        if (opens(&plain, &(named_file){copy, length, path}, &error))
            opened += length < size;
        else
            assert_true(strstr(error.message, ": line ") || strstr(error.message, ": byte "));
        free(copy);

        copy = memcpy(malloc(size), bytes, size);
        copy[length - 1] ^= (uint8_t)(1 << random_below(&seed, 8));
        if (!opens(&plain, &(named_file){copy, size, path}, &error)) assert_contains(error.message, path);
        free(copy);
    }
    fail_every_allocation(opens, &(named_file){bytes, size, path});
    return opened;
}

sn_dmat4 scene_matrix(const sn_scene *scene, const char *node, double seconds) {
    sn_skeleton *skeleton = sn_scene_skeleton(scene, NULL);
    sn_pose *pose = sn_pose_create(skeleton, NULL);
    if (scene->clip_count) {
        sn_clip *clip = sn_clip_create(skeleton, scene->clips, NULL);
        assert_non_null(clip);
        sn_clip_sample(clip, seconds, pose);
        sn_clip_destroy(clip);
    }
    int32_t index = sn_skeleton_find_node(skeleton, node, NULL);
    assert_int_not_equal(index, SN_NONE);
    sn_dmat4 matrix = reference_matrix(pose, index);
    sn_pose_destroy(pose);
    sn_skeleton_destroy(skeleton);
    return matrix;
}

sn_vec3 scene_position(const sn_scene *scene, const char *node, double seconds) {
    sn_dmat4 matrix = scene_matrix(scene, node, seconds);
    return dvec3_narrow(dmat4_column(&matrix, 3));
}
