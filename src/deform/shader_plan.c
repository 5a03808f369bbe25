#include "deform/shader_data.h"

#include "base/error.h"

#include <stdio.h>

enum { SHADER_CAMERA_VECTORS = 8, SHADER_MAX_UV_SETS = 4 };

/* Counts on past the end of the array, so that the caller can tell by how much a plan is too large. */
static void shader_add_attribute(sn_shader *shader, sn_attribute attribute, uint32_t set, uint32_t components) {
    uint32_t index = shader->attribute_count++;
    if (index >= SN_MAX_SHADER_ATTRIBUTES) return;
    const sn_vertex_element *before = index ? &shader->attributes[index - 1] : NULL;
    uint32_t offset = before ? before->offset + before->components * (uint32_t)sizeof(float) : 0;
    shader->attributes[index] = (sn_vertex_element){attribute, offset, SN_VERTEX_FLOAT32, set, components};
}

static void shader_add_surface(sn_shader *shader, const sn_geometry *geometry) {
    shader_add_attribute(shader, SN_ATTRIBUTE_POSITION, 0, 3);
    if (geometry->normals) shader_add_attribute(shader, SN_ATTRIBUTE_NORMAL, 0, 3);
    if (geometry->tangents) shader_add_attribute(shader, SN_ATTRIBUTE_TANGENT, 0, 4);
    if (geometry->colors) shader_add_attribute(shader, SN_ATTRIBUTE_COLOR, 0, 4);
    for (uint32_t set = 0; set < geometry->uv_set_count && set < SHADER_MAX_UV_SETS; set++)
        shader_add_attribute(shader, SN_ATTRIBUTE_UV, set, 2);
}

static void shader_add_influences(sn_shader *shader, const sn_shader_desc *desc, uint32_t max_attributes) {
    uint32_t sets = (shader->influence_count + 3) / 4;
    bool fits = shader->attribute_count + 2 * sets <= max_attributes;
    bool texture = sets && (desc->influences == SN_SOURCE_AUTO ? !fits : desc->influences == SN_SOURCE_TEXTURE);
    shader->influences = texture ? SN_SOURCE_TEXTURE : SN_SOURCE_ATTRIBUTES;
    for (uint32_t set = 0; set < sets && !texture; set++) {
        shader_add_attribute(shader, SN_ATTRIBUTE_JOINTS, set, 4);
        shader_add_attribute(shader, SN_ATTRIBUTE_WEIGHTS, set, 4);
    }
}

static void shader_add_morphs(sn_shader *shader, const sn_shader_desc *desc, uint32_t max_attributes) {
    const sn_geometry *geometry = desc->geometry;
    for (uint32_t morph = 0; morph < shader->morph_count; morph++) {
        shader->morph_normals |= geometry->normals && geometry->morphs[morph].normals;
        shader->morph_tangents |= geometry->tangents && geometry->morphs[morph].tangents;
    }
    bool fits = !desc->instanced &&
                shader->attribute_count + shader->morph_count * shader_morph_kinds(shader) <= max_attributes;
    bool texture = shader->morph_count && (desc->morphs == SN_SOURCE_AUTO ? !fits : desc->morphs == SN_SOURCE_TEXTURE);
    shader->morphs = texture ? SN_SOURCE_TEXTURE : SN_SOURCE_ATTRIBUTES;
    for (uint32_t morph = 0; morph < shader->morph_count && !texture; morph++) {
        shader_add_attribute(shader, SN_ATTRIBUTE_MORPH_POSITION, morph, 3);
        if (shader->morph_normals) shader_add_attribute(shader, SN_ATTRIBUTE_MORPH_NORMAL, morph, 3);
        if (shader->morph_tangents) shader_add_attribute(shader, SN_ATTRIBUTE_MORPH_TANGENT, morph, 3);
        shader->uniform_vectors++;
    }
}

static void shader_choose_palette(sn_shader *shader, const sn_shader_desc *desc) {
    uint32_t max_vectors = desc->max_uniform_vectors ? desc->max_uniform_vectors : 1024;
    bool fits =
        !desc->instanced && shader->uniform_vectors + (shader->dual ? 5 : 4) * shader->joint_count <= max_vectors;
    if (desc->palette == SN_PALETTE_AUTO ? !fits : desc->palette == SN_PALETTE_TEXTURE)
        shader->palette = SN_PALETTE_TEXTURE;
    else if (shader->dual)
        shader->palette = SN_PALETTE_DUAL;
    else
        shader->palette = desc->palette == SN_PALETTE_3X4 ? SN_PALETTE_3X4 : SN_PALETTE_4X4;
    shader->joint_vectors = shader->dual ? 5 : shader->palette == SN_PALETTE_4X4 ? 4 : 3;
    if (shader->palette != SN_PALETTE_TEXTURE) shader->uniform_vectors += shader->joint_vectors * shader->joint_count;
}

bool sn_shader_plan(const sn_shader_desc *desc, sn_shader *shader, sn_error *error) {
    if (!desc || !desc->geometry) return SN_FAIL(error, SN_ERROR_INVALID, "a shader needs a geometry");
    const sn_geometry *geometry = desc->geometry;
    bool rigid = !desc->skin || !desc->skin->joint_count || !geometry->influence_count;
    *shader = (sn_shader){.instanced = desc->instanced,
                          .rigid = rigid,
                          .dual = !rigid && desc->skin->skinning == SN_SKINNING_DUAL_QUATERNION,
                          .joint_count = rigid ? 1 : desc->skin->joint_count,
                          .uniform_vectors = SHADER_CAMERA_VECTORS,
                          .influence_count = rigid ? 0 : geometry->influence_count,
                          .morph_count = geometry->morph_count,
                          .vertex_count = geometry->vertex_count};
    uint32_t max_attributes = desc->max_attributes ? desc->max_attributes : 16;
    if (max_attributes > SN_MAX_SHADER_ATTRIBUTES) max_attributes = SN_MAX_SHADER_ATTRIBUTES;

    shader_add_surface(shader, geometry);
    shader_add_influences(shader, desc, max_attributes);
    shader_add_morphs(shader, desc, max_attributes);
    shader_choose_palette(shader, desc);

    if (shader->attribute_count > max_attributes)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the shader needs %u attributes, and %u are allowed",
                       shader->attribute_count, max_attributes);
    bool weights_are_uniform = shader->morph_count && shader->morphs != SN_SOURCE_TEXTURE;
    if (desc->instanced && (shader->palette != SN_PALETTE_TEXTURE || weights_are_uniform))
        return SN_FAIL(error, SN_ERROR_INVALID, "instances take their palettes and morphs from textures");
    if (desc->palette == SN_PALETTE_DUAL && !shader->dual)
        return SN_FAIL(error, SN_ERROR_INVALID, "the skin does not use dual quaternions");
    return true;
}

sn_attribute_name sn_shader_attribute_name(sn_attribute attribute, uint32_t set) {
    static const char *const stems[] = {
        "Position", "Normal",  "Tangent",         "Color",         "TextureCoordinate",
        "Joints",   "Weights", "Position_Morph_", "Normal_Morph_", "Tangent_Morph_",
    };
    sn_attribute_name name = {""};
    if ((unsigned)attribute > SN_ATTRIBUTE_MORPH_TANGENT) return name;
    if (attribute > SN_ATTRIBUTE_UV || (attribute == SN_ATTRIBUTE_UV && set))
        (void)snprintf(name.text, sizeof name.text, "a_%s%u", stems[attribute], set);
    else
        (void)snprintf(name.text, sizeof name.text, "a_%s", stems[attribute]);
    return name;
}

const char *sn_shader_palette_name(const sn_shader *shader) {
    switch (shader->palette) {
    case SN_PALETTE_3X4:
        return "u_jointRows";
    case SN_PALETTE_DUAL:
        return "u_jointDual";
    case SN_PALETTE_TEXTURE:
        return "u_jointTexture";
    default:
        return shader->rigid ? "u_MMatrix" : "u_jointMat";
    }
}
