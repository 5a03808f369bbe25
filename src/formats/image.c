#include "formats/reader.h"

#include <limits.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_CONVERTED_SIDE = 8192 };

typedef struct texture_sink {
    sn_scene *scene;
    const char *name;
    int32_t *index;
    sn_error *error;
} texture_sink;

static void store_texture(void *user, void *bytes, int size) {
    const texture_sink *sink = user;
    sn_arena *arena = sn_scene_arena(sink->scene);
    const char *name = sn_arena_string(arena, sink->name, sink->error);
    const uint8_t *data = name ? sn_arena_copy(arena, bytes, (size_t)size, 1, sink->error) : NULL;
    sn_texture *texture = data ? sn_scene_add_texture(sink->scene, sink->error) : NULL;
    if (!texture) return;
    *texture = (sn_texture){name, data, (uint32_t)size};
    *sink->index = (int32_t)sink->scene->model.texture_count - 1;
}

static bool leave_out(sn_scene *scene, const char *name, const char *cause) {
    sn_scene_warn(scene, "texture '%.200s' is left out: %s", name ? name : "", cause);
    return true;
}

bool sn_scene_add_image(sn_scene *scene, const char *name, const uint8_t *bytes, size_t size, int32_t *index,
                        sn_error *error) {
    static const char undecodable[] = "it is damaged, or is not PNG, JPEG, TGA, BMP, GIF or PSD";
    *index = SN_NONE;
    texture_sink sink = {scene, name, index, error};
    int width = 0;
    int height = 0;
    int channels = 0;
    if (size < 8 || size > INT_MAX || !stbi_info_from_memory(bytes, (int)size, &width, &height, &channels))
        return leave_out(scene, name, undecodable);
    if (memcmp(bytes, "\x89PNG", 4) == 0 || memcmp(bytes, "\xff\xd8", 2) == 0) {
        store_texture(&sink, (void *)bytes, (int)size);
        return *index != SN_NONE;
    }

    if (width > LARGEST_CONVERTED_SIDE || height > LARGEST_CONVERTED_SIDE || height < -LARGEST_CONVERTED_SIDE)
        return leave_out(scene, name, "past 8192 pixels a side it must be PNG or JPEG");
    uint8_t *pixels = stbi_load_from_memory(bytes, (int)size, &width, &height, &channels, 0);
    if (!pixels) return leave_out(scene, name, undecodable);
    stbi_write_png_to_func(store_texture, &sink, width, height, channels, pixels, 0);
    stbi_image_free(pixels);
    return *index != SN_NONE || SN_FAIL(error, SN_ERROR_MEMORY, "out of memory");
}

/* The stated path is often one on the artist's machine, so the usual places beside the model are tried too. */
bool sn_source_add_image(const sn_source *source, const char *relative, sn_scene *scene, int32_t *index,
                         sn_error *error) {
    *index = SN_NONE;
    const char *name = sn_path_name(relative);
    const char *model = sn_path_name(source->path);
    const char *dot = strrchr(model, '.');
    char extracted[NAME_MAX + 8]; /* where FBX tools unpack a model's media */
    snprintf(extracted, sizeof extracted, "%.*s.fbm/", dot ? (int)(dot - model) : 0, model);
    const char *const folders[] = {NULL, "", extracted, "textures/", "Textures/"};
    sn_error first_failure;
    for (size_t i = 0; i < SN_COUNT_OF(folders); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", i ? folders[i] : "", i ? name : relative);
        sn_bytes file;
        sn_error failure;
        if (sn_source_read_beside(source, path, scene, &file, &failure)) {
            bool added = sn_scene_add_image(scene, name, file.data, file.size, index, error);
            sn_bytes_free(&file);
            return added;
        }
        if (failure.status == SN_ERROR_MEMORY) return SN_FAIL(error, failure.status, "%s", failure.message);
        if (i == 0) first_failure = failure;
    }
    sn_scene_warn(scene, "a texture is left out: %s", first_failure.message);
    return true;
}
