/* Base colours and their textures. Material i of the scene is material i of the file. */
#include "formats/gltf/gltf.h"

#include <math.h>
#include <stdio.h>

static bool load_image(gltf_reader *gltf, uint32_t index, int32_t *texture) {
    const gltf_value *item = gltf_item(gltf, GLTF_IMAGES, index);
    const gltf_value *uri = sn_gltf_field(item, "uri");
    const char *text = value_text(uri);
    if (text && !sn_gltf_is_data_uri(text)) {
        const char *path = sn_gltf_uri_path(gltf, text);
        return path && sn_source_add_image(gltf->source, path, gltf->scene, texture, gltf->error);
    }

    char numbered[32];
    snprintf(numbered, sizeof numbered, "image %u", index);
    const char *name = value_text(sn_gltf_field(item, "name"));
    if (!name) name = numbered;
    if (!text) {
        const gltf_bytes *view = sn_gltf_view(gltf, item);
        return view && sn_scene_add_image(gltf->scene, name, view->data, view->size, texture, gltf->error);
    }
    sn_bytes bytes = {0};
    bool added = sn_gltf_decode_data_uri(gltf, uri, &bytes) &&
                 sn_scene_add_image(gltf->scene, name, bytes.data, bytes.size, texture, gltf->error);
    sn_bytes_free(&bytes);
    return added;
}

static bool read_texture(gltf_reader *gltf, uint32_t index, sn_material *material) {
    const gltf_value *item = gltf_item(gltf, GLTF_TEXTURES, index);
    uint32_t source;
    uint32_t sampler;
    if (!sn_gltf_index(gltf, item, "source", GLTF_IMAGES, &source) ||
        !sn_gltf_index(gltf, item, "sampler", GLTF_SAMPLERS, &sampler))
        return sn_gltf_fail_in(gltf, GLTF_TEXTURES, index);
    for (int axis = 0; axis < 2; axis++) {
        double wrap = value_number(sn_gltf_field(gltf_item(gltf, GLTF_SAMPLERS, sampler), axis ? "wrapT" : "wrapS"));
        for (size_t i = 0; i < SN_COUNT_OF(gltf_wraps); i++)
            if (wrap == gltf_wraps[i]) material->wrap[axis] = (sn_wrap)i;
    }
    if (source == GLTF_ABSENT) {
        sn_scene_warn(gltf->scene, "the texture of material '%.200s' is left out: it has no PNG or JPEG image",
                      material->name);
        return true;
    }
    gltf_image *image = &gltf->images[source];
    if (!image->read && !load_image(gltf, source, &image->texture)) return sn_gltf_fail_in(gltf, GLTF_IMAGES, source);
    image->read = true;
    material->texture = image->texture;
    return true;
}

static bool read_uv_transform(gltf_reader *gltf, const gltf_value *extension, gltf_uv_transform *transform) {
    float offset[2] = {0, 0};
    float scale[2] = {1, 1};
    float angle = 0;
    if (!sn_gltf_numbers(gltf, extension, "offset", offset, 2) ||
        !sn_gltf_numbers(gltf, extension, "scale", scale, 2) || !sn_gltf_number(gltf, extension, "rotation", &angle))
        return false;
    *transform = (gltf_uv_transform){extension != NULL,
                                     {cosf(angle) * scale[0], sinf(angle) * scale[1], offset[0]},
                                     {-sinf(angle) * scale[0], cosf(angle) * scale[1], offset[1]}};
    return true;
}

bool sn_gltf_read_material(gltf_reader *gltf, uint32_t index, const gltf_value *item) {
    sn_material *material = sn_scene_add_material(gltf->scene, gltf->error);
    if (!material) return false;
    const gltf_value *glossy = sn_gltf_extension(item, "KHR_materials_pbrSpecularGlossiness");
    const gltf_value *surface = glossy ? glossy : sn_gltf_field(item, "pbrMetallicRoughness");
    const gltf_value *use = sn_gltf_field(surface, glossy ? "diffuseTexture" : "baseColorTexture");
    const gltf_value *transform = sn_gltf_extension(use, "KHR_texture_transform");
    uint32_t alpha = SN_ALPHA_OPAQUE;
    uint32_t texture;
    material->double_sided = value_is_true(sn_gltf_field(item, "doubleSided"));
    if (!sn_gltf_text(gltf, sn_gltf_field(item, "name"), &material->name) ||
        !sn_gltf_numbers(gltf, surface, glossy ? "diffuseFactor" : "baseColorFactor", material->color, 4) ||
        !sn_gltf_word(gltf, item, "alphaMode", gltf_alpha_modes, &alpha) ||
        !sn_gltf_number(gltf, item, "alphaCutoff", &material->alpha_cutoff) ||
        !sn_gltf_index(gltf, use, "index", GLTF_TEXTURES, &texture) ||
        !sn_gltf_integer(gltf, use, "texCoord", &material->uv_set) ||
        !sn_gltf_integer(gltf, transform, "texCoord", &material->uv_set) ||
        !read_uv_transform(gltf, transform, &gltf->uv_transforms[index]))
        return false;
    material->alpha = (sn_alpha)alpha;
    return texture == GLTF_ABSENT || read_texture(gltf, texture, material);
}
