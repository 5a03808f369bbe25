/* A Texture names an image file, and may be connected to a Video that holds the file's bytes. */
#include "formats/base64.h"
#include "formats/fbx/mesh.h"

static fbx_text path_of(const fbx_document *document, const fbx_object *object) {
    static const char *const names[] = {"RelativeFilename", "FileName", "Filename"};
    fbx_text path = {0};
    for (size_t i = 0; i < SN_COUNT_OF(names) && !path.size; i++)
        path = sn_fbx_child_value(document, object->record, names[i]).text;
    return path;
}

static bool has_content(const fbx_document *document, const fbx_object *video) {
    return sn_fbx_child_value(document, video->record, "Content").text.size;
}

/* Of several objects that name one image, only one holds it. Failing that, the first stands for all. */
static bool index_images(fbx_file *file) {
    fbx_document *document = &file->document;
    const fbx_object *objects = file->objects.items;
    for (uint32_t i = 0; i < file->objects.count; i++) {
        if (objects[i].kind != FBX_VIDEO && objects[i].kind != FBX_TEXTURE) continue;
        fbx_text path = path_of(document, &objects[i]);
        int32_t *holder = sn_table_place(&file->images, &document->arena, path.at, path.size, document->error);
        if (!holder) return false;
        if (*holder == SN_NONE || (has_content(document, &objects[i]) && !has_content(document, &objects[*holder])))
            *holder = (int32_t)i;
    }
    return true;
}

static fbx_object *find_holder(fbx_file *file, fbx_object *texture) {
    fbx_document *document = &file->document;
    fbx_object *video = sn_fbx_member(document, texture, FBX_VIDEO);
    if (video && has_content(document, video)) return video;
    fbx_object *named = video && !path_of(document, texture).size ? video : texture;
    fbx_text path = path_of(document, named);
    return path.size ? &file->objects.items[sn_table_find(&file->images, path.at, path.size)] : named;
}

/* In ASCII the bytes are base64, in any number of strings. */
static bool add_embedded(fbx_document *document, const fbx_object *video, const char *name, int32_t *index) {
    fbx_cursor cursor = sn_fbx_values(document, sn_fbx_child(video->record, "Content"));
    if (document->encoding != FBX_ASCII) {
        fbx_text content = sn_fbx_next(&cursor).text;
        return sn_scene_add_image(document->scene, name, content.at, content.size, index, document->error);
    }
    uint8_t *bytes = sn_fbx_scratch(document, (size_t)(cursor.end - cursor.at), 1);
    if (!bytes) return false;
    size_t size = 0;
    for (fbx_value part; (part = sn_fbx_next(&cursor)).kind == FBX_TEXT;) {
        sn_bytes decoded = {bytes + size, 0};
        sn_decode_base64(part.text.at, part.text.size, &decoded);
        size += decoded.size;
    }
    return sn_scene_add_image(document->scene, name, bytes, size, index, document->error);
}

bool sn_fbx_image(fbx_file *file, fbx_object *texture, int32_t *index) {
    fbx_document *document = &file->document;
    if (!file->images.count && !index_images(file)) return false;
    fbx_object *holder = find_holder(file, texture);
    if (!holder->made) {
        int32_t *made = holder->made = sn_fbx_alloc(document, 1, sizeof *made);
        const char *path = made ? sn_fbx_name(document, path_of(document, holder)) : NULL;
        if (!path) return false;
        *made = SN_NONE;
        if (has_content(document, holder)
                ? !add_embedded(document, holder, sn_path_name(path), made)
                : *path && !sn_source_add_image(file->source, path, file->document.scene, made, file->document.error))
            return false;
    }
    *index = *(int32_t *)holder->made;
    return true;
}
