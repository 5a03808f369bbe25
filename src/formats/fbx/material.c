#include "formats/fbx/mesh.h"

typedef struct material_values {
    double diffuse[3], diffuse_factor;
    double base[3]; /* of a physically based shader */
    double opacity, transparent[3], transparency_factor;
} material_values;

static const fbx_field FIELDS[] = {
    FBX_FIELD("TransparentColor", material_values, transparent, 3),
    FBX_FIELD("TransparencyFactor", material_values, transparency_factor, 1),
    FBX_FIELD("Opacity", material_values, opacity, 1),
    FBX_FIELD("DiffuseColor", material_values, diffuse, 3),
    FBX_FIELD("DiffuseFactor", material_values, diffuse_factor, 1),
    FBX_FIELD("Maya|baseColor", material_values, base, 3),
    FBX_FIELD("Maya|base_color", material_values, base, 3),
    FBX_FIELD("3dsMax|Parameters|base_color", material_values, base, 3),
    FBX_FIELD("3dsMax|main|basecolor", material_values, base, 3),
    FBX_FIELD("3dsMax|main|baseColor", material_values, base, 3),
};

static bool is_color_slot(fbx_text property) {
    static const char *const names[] = {"DiffuseColor",
                                        "Maya|baseColor",
                                        "Maya|TEX_color_map",
                                        "3dsMax|Parameters|base_color_map",
                                        "3dsMax|main|base_color_map",
                                        "3dsMax|main|baseColorMap"};
    for (size_t i = 0; i < SN_COUNT_OF(names); i++)
        if (fbx_is(property, names[i])) return true;
    return false;
}

static void set_color(sn_material *material, const material_values *values) {
    for (int i = 0; i < 3; i++)
        material->color[i] =
            (float)dclamp(isnan(values->base[i]) ? values->diffuse[i] * values->diffuse_factor : values->base[i], 0, 1);
    double clearness =
        values->transparency_factor * (values->transparent[0] + values->transparent[1] + values->transparent[2]) / 3;
    double opacity = isnan(values->opacity) ? 1 - clearness : values->opacity;
    /* Exporters disagree on which way the factor runs, and none means to hide the whole mesh. */
    if (opacity <= 0 || opacity >= 1) return;
    material->color[3] = (float)opacity;
    material->alpha = SN_ALPHA_BLEND;
}

typedef struct texture_values {
    fbx_text uv_set;
    double clamps[2], translation[2], scaling[2];
} texture_values;

static bool set_texture(fbx_mesh *mesh, fbx_object *texture, sn_material *material) {
    static const fbx_field fields[] = {
        FBX_FIELD("UVSet", texture_values, uv_set, 0),        FBX_FIELD("WrapModeU", texture_values, clamps[0], 1),
        FBX_FIELD("WrapModeV", texture_values, clamps[1], 1), FBX_FIELD("Translation", texture_values, translation, 2),
        FBX_FIELD("Scaling", texture_values, scaling, 2),
    };
    if (!sn_fbx_image(mesh->file, texture, &material->texture)) return false;
    if (material->texture == SN_NONE) return true;
    texture_values values = {.scaling = {1, 1}};
    sn_fbx_properties(mesh->document, texture->record, fields, SN_COUNT_OF(fields), &values);
    for (uint32_t set = 0; set < SN_MAX_UV_SETS && values.uv_set.size; set++)
        if (fbx_same(mesh->uv_names[set], values.uv_set)) material->uv_set = set;
    for (int i = 0; i < 2; i++) {
        material->wrap[i] = values.clamps[i] != 0 ? SN_WRAP_CLAMP : SN_WRAP_REPEAT;
        if (values.translation[i] != 0 || values.scaling[i] != 1)
            sn_scene_warn(mesh->document->scene, "the tiling and offset of texture '%.*s' are left out",
                          FBX_PRINT(texture->name));
    }
    /* In FBX a texture takes the place of the colour. */
    material->color[0] = material->color[1] = material->color[2] = 1;
    return true;
}

static bool read_material(fbx_mesh *mesh, const fbx_object *object, fbx_object *texture, sn_material *material) {
    fbx_document *document = mesh->document;
    material_values values = {{0.8, 0.8, 0.8}, 1, {NAN, NAN, NAN}, .opacity = NAN};
    sn_fbx_properties(document, mesh->file->material_template, FIELDS, SN_COUNT_OF(FIELDS), &values);
    sn_fbx_properties(document, object->record, FIELDS, SN_COUNT_OF(FIELDS), &values);
    set_color(material, &values);
    for (const fbx_link *link = object->members; link; link = link->next_member) {
        fbx_object *member = link->member;
        if (member->kind == FBX_LAYERED_TEXTURE) member = sn_fbx_member(document, member, FBX_TEXTURE);
        if (!member || member->kind != FBX_TEXTURE) continue;
        if (is_color_slot(link->property)) texture = member;
        /* The map of transparency is as a rule the colour map's own alpha. */
        if (fbx_is(link->property, "TransparentColor") || fbx_is(link->property, "TransparencyFactor")) {
            material->alpha = SN_ALPHA_MASK;
            material->color[3] = 1;
        }
    }
    material->name = sn_fbx_name(document, object->name);
    return material->name && (!texture || set_texture(mesh, texture, material));
}

bool sn_fbx_material(fbx_mesh *mesh, fbx_object *material, fbx_object *texture, int32_t *index) {
    fbx_document *document = mesh->document;
    if (!material->made) {
        int32_t *made = material->made = sn_fbx_alloc(document, 1, sizeof *made);
        sn_material *added = made ? sn_scene_add_material(document->scene, document->error) : NULL;
        if (!added || !read_material(mesh, material, texture, added)) return false;
        *made = (int32_t)document->scene->model.material_count - 1;
    }
    *index = *(int32_t *)material->made;
    return sn_fbx_spend(document, material->record, 1);
}
