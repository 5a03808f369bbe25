/* Poses and draws the characters that share a model. */
#include "gl/model.h"

static bool is_drawn(const sn_gl_group *group, uint32_t part) {
    return group->character_count && group->model->parts[part].geometry->index_count &&
           !(group->hidden && group->hidden[part]);
}

bool sn_gl_group_has_meshes(const sn_gl_group *group) {
    for (uint32_t i = 0; i < group->model->part_count; i++)
        if (is_drawn(group, i)) return true;
    return false;
}

static bool pose_instance(sn_gl_model *model, uint32_t instance, const sn_character *character) {
    uint32_t count = 0;
    const sn_part *sources = sn_character_parts(character, &count);
    if (count != model->part_count || sn_character_skeleton(character) != model->bones.skeleton) return false;
    for (uint32_t i = 0; i < count; i++) {
        model_part *part = &model->parts[i];
        const sn_part *source = &sources[i];
        if (source->geometry != part->geometry) return false;
        if (!part->owns_palette) continue;
        sn_gl_palette_set(part->palette, instance, source->palette);
        if (!instance) part->upright = part->mirrored = false;
        for (uint32_t joint = 0; joint < source->skin->joint_count; joint++) {
            float determinant = mat4_determinant(&source->palette[joint]);
            part->upright |= determinant > 0;
            part->mirrored |= determinant < 0;
        }
    }
    return true;
}

bool sn_gl_group_pose(const sn_gl_group *group, sn_error *error) {
    if (group->character_count > group->model->capacity)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the model has room for %u characters, not %u", group->model->capacity,
                       group->character_count);
    for (uint32_t i = 0; i < group->character_count; i++)
        if (!pose_instance(group->model, i, group->characters[i]))
            return SN_FAIL(error, SN_ERROR_INVALID, "character %u has not the model's skeleton and meshes", i);
    return true;
}

static void use_material(const model_part *part, const model_part *palette_owner, const sn_gl_pass *pass) {
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    const sn_material *material = part->material;
    GLuint program = part->programs[pass->kind];
    bool shadow = pass->kind == SN_GL_SHADOW_PASS;
    sn_gl_pass_use(pass, program);
    glUniform4fv(glGetUniformLocation(program, "u_color"), 1, material->color);
    gl_set_float(program, "u_cutoff",
                 material->alpha == SN_ALPHA_MASK ? material->alpha_cutoff
                 : shadow                         ? 0.5F
                                                  : 0.01F);
    if (part->texture) {
        gl_set_texture(program, "u_image", SN_GL_COLOR_UNIT, part->texture);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[material->wrap[0]]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[material->wrap[1]]);
    }
    /* Mirroring turns the winding round, so a mesh that is only partly mirrored has no one back side. */
    bool two_sided = shadow || material->double_sided || (palette_owner->upright && palette_owner->mirrored);
    (two_sided ? glDisable : glEnable)(GL_CULL_FACE);
    glFrontFace(palette_owner->mirrored ? GL_CW : GL_CCW);
}

bool sn_gl_group_draw(const sn_gl_group *group, const sn_gl_pass *pass, bool see_through, sn_error *error) {
    sn_gl_model *model = group->model;
    for (uint32_t i = 0; i < model->part_count; i++) {
        const model_part *part = &model->parts[i];
        if (!is_drawn(group, i) || (part->material->alpha == SN_ALPHA_BLEND) != see_through) continue;
        use_material(part, &model->parts[part->palette_owner], pass);
        for (uint32_t k = 0; k < group->character_count && part->geometry->morph_count; k++) {
            uint32_t count = 0;
            model->morph_weights[k] = sn_character_parts(group->characters[k], &count)[i].morph_weights;
        }
        sn_gl_draw draw = {part->programs[pass->kind], part->palette, model->morph_weights, group->character_count,
                           false};
        if (!sn_gl_mesh_draw(part->mesh, &draw, error)) return false;
    }
    return true;
}
