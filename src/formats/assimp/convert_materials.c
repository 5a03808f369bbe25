#include "formats/assimp/convert.h"

#include <assimp/material.h>
#include <stdlib.h>
#include <string.h>

static const struct aiMaterialProperty *find(const struct aiMaterial *material, const char *key, unsigned use,
                                             unsigned index) {
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        if (property->mSemantic == use && property->mIndex == index && strcmp(property->mKey.data, key) == 0)
            return property;
    }
    return NULL;
}

/* A string is stored after its 32-bit length. */
static const char *text_of(const struct aiMaterialProperty *property) {
    return property && property->mType == aiPTI_String ? property->mData + sizeof(uint32_t) : "";
}

static void get_floats(const struct aiMaterialProperty *property, float *values, size_t count) {
    if (property && property->mType == aiPTI_Float && property->mDataLength >= count * sizeof *values)
        memcpy(values, property->mData, count * sizeof *values);
}

static uint32_t integer_of(const struct aiMaterialProperty *property) {
    uint32_t value = 0;
    if (property && property->mType != aiPTI_Float)
        memcpy(&value, property->mData, property->mDataLength < sizeof value ? property->mDataLength : sizeof value);
    return value;
}

static sn_wrap wrap_of(const struct aiMaterialProperty *property) {
    uint32_t mode = integer_of(property);
    return mode == aiTextureMapMode_Mirror ? SN_WRAP_MIRROR
           : mode == aiTextureMapMode_Wrap ? SN_WRAP_REPEAT
                                           : SN_WRAP_CLAMP;
}

static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *path) {
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (path[0] == '*' ? strtoul(path + 1, NULL, 10) == i : strcmp(scene->mTextures[i]->mFilename.data, path) == 0)
            return scene->mTextures[i];
    return NULL;
}

/* Bare BGRA pixels become a TGA file by gaining a header. */
static bool add_embedded(assimp_converter *c, const struct aiTexture *from, const char *name, int32_t *index) {
    unsigned width = from->mWidth;
    unsigned height = from->mHeight;
    if (!height) return sn_scene_add_image(c->scene, name, (const uint8_t *)from->pcData, width, index, c->error);
    const uint8_t header[18] = {
        [2] = 2, [12] = (uint8_t)width, (uint8_t)(width >> 8), (uint8_t)height, (uint8_t)(height >> 8), 32, 0x28};
    size_t size = (size_t)width * height * sizeof *from->pcData;
    uint8_t *file = sn_scene_alloc(c->scene, sizeof header + size, 1, c->error);
    if (!file) return false;
    memcpy(file, header, sizeof header);
    memcpy(file + sizeof header, from->pcData, size);
    return sn_scene_add_image(c->scene, name, file, sizeof header + size, index, c->error);
}

static bool add_texture(assimp_converter *c, const char *path, int32_t *index) {
    const json_t *known = json_object_get(c->textures_by_path, path);
    if (known) {
        *index = (int32_t)json_integer_value(known);
        return true;
    }
    const struct aiTexture *embedded = find_embedded(c->labelled, path);
    if (!(embedded ? add_embedded(c, embedded, path, index)
                   : sn_source_add_image(c->source, path, c->scene, index, c->error)))
        return false;
    return json_object_set_new_nocheck(c->textures_by_path, path, json_integer(*index)) == 0 ||
           SN_FAIL(c->error, SN_ERROR_MEMORY, "out of memory");
}

bool sn_assimp_add_material(assimp_converter *c, const struct aiMaterial *from) {
    sn_material *material = sn_scene_add_material(c->scene, c->error);
    if (!material) return false;
    material->name = sn_arena_string(sn_scene_arena(c->scene), text_of(find(from, AI_MATKEY_NAME)), c->error);
    const char *path = text_of(find(from, AI_MATKEY_TEXTURE_DIFFUSE(0)));
    if (!material->name || (path[0] && !add_texture(c, path, &material->texture))) return false;
    /* In these formats a texture takes the colour's place. */
    if (material->texture == SN_NONE) get_floats(find(from, AI_MATKEY_COLOR_DIFFUSE), material->color, 3);
    get_floats(find(from, AI_MATKEY_OPACITY), material->color + 3, 1);
    for (int i = 0; i < 4; i++) material->color[i] = clamp(material->color[i], 0, 1);
    /* Exporters disagree on whether 0 is clear or solid, and nobody means a wholly unseen material. */
    if (material->color[3] == 0) material->color[3] = 1;
    if (material->color[3] < 1) material->alpha = SN_ALPHA_BLEND;
    uint32_t uv_set = integer_of(find(from, AI_MATKEY_UVWSRC_DIFFUSE(0)));
    material->uv_set = uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS ? uv_set : 0;
    material->wrap[0] = wrap_of(find(from, AI_MATKEY_MAPPINGMODE_U_DIFFUSE(0)));
    material->wrap[1] = wrap_of(find(from, AI_MATKEY_MAPPINGMODE_V_DIFFUSE(0)));
    material->double_sided = integer_of(find(from, AI_MATKEY_TWOSIDED)) != 0;
    return true;
}
