/* A Texture names an image file, and may be connected to a Video that holds the file's bytes. */
#include "formats/base64.h"
#include "formats/fbx/mesh.h"

#include <stdio.h>

enum { LONGEST_PATH = 1024 };

static fbx_text path_of(const fbx_document *document, const fbx_object *object) {
    static const char *const names[] = {"RelativeFilename", "FileName", "Filename"};
    fbx_text path = {0};
    for (size_t i = 0; i < SN_COUNT_OF(names) && !path.size; i++)
        path = sn_fbx_child_value(document, object->record, names[i]).text;
    return path;
}

static const char *last_part(const char *path) {
    for (const char *c = path; *c; c++)
        if (*c == '/' || *c == '\\') path = c + 1;
    return path;
}

static bool has_content(const fbx_document *document, const fbx_object *video) {
    return sn_fbx_child_value(document, video->record, "Content").text.size;
}

/* Of several objects that name one image, only one holds it. Failing that, the first stands for all. */
static fbx_object *find_holder(fbx_file *file, fbx_object *texture) {
    fbx_document *document = &file->document;
    fbx_object *video = sn_fbx_member(document, texture, FBX_VIDEO);
    if (video && has_content(document, video)) return video;
    fbx_object *named = video && !path_of(document, texture).size ? video : texture;
    fbx_text path = path_of(document, named);
    fbx_object *first = NULL;
    for (fbx_object *other = file->objects.items; path.size && other < file->objects.items + file->objects.count;
         other++) {
        bool is_image = other->kind == FBX_VIDEO || other->kind == FBX_TEXTURE;
        document->steps_left -= is_image ? 16 : 1;
        if (!is_image || !fbx_same(path_of(document, other), path)) continue;
        if (has_content(document, other)) return other;
        if (!first) first = other;
    }
    return first ? first : named;
}

/* In ASCII the bytes are base64, in any number of strings. */
static bool add_embedded(fbx_document *document, const fbx_object *video, const char *name, int32_t *index) {
    fbx_cursor cursor = sn_fbx_values(document, sn_fbx_child(video->record, "Content"));
    if (document->encoding != FBX_ASCII) {
        fbx_text content = sn_fbx_next(&cursor).text;
        return sn_scene_add_image(document->scene, name, content.at, content.size, index, document->error);
    }
    uint8_t *bytes = sn_fbx_passing(document, (size_t)(cursor.end - cursor.at), 1);
    if (!bytes) return false;
    size_t size = 0;
    for (fbx_value part; (part = sn_fbx_next(&cursor)).kind == FBX_TEXT;) {
        sn_bytes decoded = {bytes + size, 0};
        sn_decode_base64(part.text.at, part.text.size, &decoded);
        size += decoded.size;
    }
    return sn_scene_add_image(document->scene, name, bytes, size, index, document->error);
}

/* The stated path is often one on the artist's machine, so the usual places beside the model are tried too. */
static bool add_external(const fbx_file *file, const char *stated, int32_t *index) {
    const fbx_document *document = &file->document;
    const char *name = last_part(stated);
    const char *model = last_part(file->source->path);
    const char *dot = strrchr(model, '.');
    char extracted[LONGEST_PATH];
    snprintf(extracted, sizeof extracted, "%.*s.fbm/", dot ? (int)(dot - model) : 0, model);
    const char *const folders[] = {NULL, "", extracted, "textures/", "Textures/"};
    sn_error first_failure;
    for (size_t i = 0; i < SN_COUNT_OF(folders); i++) {
        char path[2 * LONGEST_PATH];
        snprintf(path, sizeof path, "%s%s", i ? folders[i] : "", i ? name : stated);
        sn_bytes bytes;
        sn_error failure;
        if (sn_source_read_beside(file->source, path, document->scene, &bytes, &failure)) {
            bool added = sn_scene_add_image(document->scene, name, bytes.data, bytes.size, index, document->error);
            sn_bytes_free(&bytes);
            return added;
        }
        if (failure.status == SN_ERROR_MEMORY) return SN_FAIL(document->error, failure.status, "%s", failure.message);
        if (i == 0) first_failure = failure;
    }
    sn_scene_warn(document->scene, "a texture is left out: %s", first_failure.message);
    return true;
}

bool sn_fbx_image(fbx_file *file, fbx_object *texture, int32_t *index) {
    fbx_document *document = &file->document;
    fbx_object *holder = find_holder(file, texture);
    if (!holder->made) {
        int32_t *made = holder->made = sn_fbx_lasting(document, 1, sizeof *made);
        const char *path = made ? sn_fbx_name(document, path_of(document, holder)) : NULL;
        if (!path) return false;
        *made = SN_NONE;
        if (has_content(document, holder) ? !add_embedded(document, holder, last_part(path), made)
                                          : *path && !add_external(file, path, made))
            return false;
    }
    *index = *(int32_t *)holder->made;
    return true;
}
