/* A character's parts on the GPU. Parts share whatever they can: meshes, palettes, images and programs. */
#include "gl/pass.h"

#include <stdio.h>
#include <string.h>

static const char fragment_text[] = "in vec3 v_Position;\n"
                                    "#if NORMALS\n"
                                    "in vec3 v_Normal;\n"
                                    "#endif\n"
                                    "#if TEXTURE\n"
                                    "in vec2 v_TextureCoordinate;\n"
                                    "uniform sampler2D u_image;\n"
                                    "#endif\n"
                                    "#if COLORS\n"
                                    "in vec4 v_Color;\n"
                                    "#endif\n"
                                    "uniform vec4 u_color;\n"
                                    "uniform float u_cutoff;\n"
                                    "out vec4 o_Color;\n"
                                    "void main() {\n"
                                    "    vec4 color = u_color;\n"
                                    "#if TEXTURE\n"
                                    "    color *= texture(u_image, v_TextureCoordinate);\n"
                                    "#endif\n"
                                    "#if COLORS\n"
                                    "    color *= v_Color;\n"
                                    "#endif\n"
                                    "#if LIT\n"
                                    "    vec3 normal = faceNormal(v_Position);\n"
                                    "#if NORMALS\n"
                                    "    normal = dot(v_Normal, normal) < -0.3 ? -unit(v_Normal) : unit(v_Normal);\n"
                                    "#endif\n"
                                    "    color.rgb = shade(color.rgb, v_Position, normal);\n"
                                    "#endif\n"
                                    "#if CUTOUT\n"
                                    "    if (color.a < u_cutoff) discard;\n"
                                    "#endif\n"
                                    "#if SEEN\n"
                                    "    o_Color = vec4(encode(color.rgb), color.a);\n"
                                    "#endif\n"
                                    "}\n";

static const sn_material clay = {.color = {0.62F, 0.42F, 0.28F, 1}, .texture = SN_NONE, .double_sided = true};

typedef struct figure_program {
    char *text; /* the vertex shader, then the fragment shader's switches */
    GLuint name;
} figure_program;

typedef struct figure_part {
    const sn_geometry *geometry;
    const sn_skin *skin; /* NULL if rigid */
    const sn_material *material;
    const sn_texture *image;
    const sn_mat4 *first_palette; /* only tells which parts share one */
    sn_palette_source palette_source;
    sn_gl_mesh *mesh;
    sn_gl_palette *palette;
    GLuint texture, programs[SN_GL_PASSES];
    bool owns_mesh, owns_palette, owns_texture;
    uint32_t palette_owner;
    bool upright, mirrored; /* whether any joint of any instance is so, kept by the palette's owner */
} figure_part;

struct sn_gl_figure {
    uint32_t capacity, part_count, program_count;
    figure_part *parts;
    figure_program *programs;
    const float **morph_weights; /* one pointer for each instance */
    sn_gl_bones bones;
    sn_error warning;
};

/* Points have no size unless the vertex shader gives them one. */
static char *program_text(const sn_shader *shader, bool points, const char *switches, size_t *split, sn_error *error) {
    const char *ending = points ? "    gl_PointSize = 3.0;\n}\n" : "}\n";
    size_t length = sn_shader_text(shader, NULL, 0);
    size_t size = length + strlen(ending) + strlen(switches) + 1;
    char *text = sn_alloc(NULL, size, 1, error);
    if (!text) return NULL;
    sn_shader_text(shader, text, size);
    length -= strlen("}\n");
    (void)snprintf(text + length, size - length, "%s%s", ending, switches);
    *split = length + strlen(ending);
    return text;
}

static GLuint find_program(sn_gl_figure *figure, const sn_shader *shader, const sn_geometry *drawn,
                           const figure_part *part, int pass, sn_error *error) {
    bool seen = pass == SN_GL_COLOR_PASS;
    bool cutout = part->material->alpha != SN_ALPHA_OPAQUE;
    char switches[160];
    (void)snprintf(switches, sizeof switches,
                   "#define SEEN %d\n#define LIT %d\n#define NORMALS %d\n#define TEXTURE %d\n#define COLORS %d\n"
                   "#define CUTOUT %d\n",
                   seen, seen && drawn->topology == SN_TRIANGLES, seen && drawn->normals,
                   (seen || cutout) && part->texture, (seen || cutout) && drawn->colors, cutout);
    size_t split = 0;
    char *text = program_text(shader, drawn->topology == SN_POINTS, switches, &split, error);
    if (!text) return 0;
    for (uint32_t i = 0; i < figure->program_count; i++) {
        if (strcmp(figure->programs[i].text, text) != 0) continue;
        sn_free(text);
        return figure->programs[i].name;
    }
    text[split] = 0;
    const char *fragment[] = {SN_GLSL_HEAD, switches, seen ? sn_glsl_lighting : "", fragment_text, NULL};
    GLuint name = sn_gl_link((const char *[]){text, NULL}, fragment, error);
    text[split] = switches[0];
    figure->programs[figure->program_count++] = (figure_program){text, name};
    return name;
}

static void share_texture(sn_gl_figure *figure, figure_part *part) {
    for (const figure_part *other = figure->parts; other < part; other++) {
        if (other->image != part->image) continue;
        part->texture = other->texture;
        return;
    }
    sn_error error;
    part->texture = sn_gl_image_create(part->image, &error);
    part->owns_texture = true;
    if (!part->texture)
        sn_error_set(&figure->warning, error.status, "texture '%s' is left out: %s", part->image->name, error.message);
}

static bool share_mesh(sn_gl_figure *figure, figure_part *part, const sn_shader *shader, const sn_geometry *drawn,
                       sn_error *error) {
    for (const figure_part *other = figure->parts; other < part && !part->mesh; other++)
        if (other->geometry == part->geometry && other->skin == part->skin && other->material == part->material)
            part->mesh = other->mesh;
    part->owns_mesh = !part->mesh;
    if (part->owns_mesh) part->mesh = sn_gl_mesh_create(shader, drawn, error);
    return part->mesh;
}

static bool share_palette(sn_gl_figure *figure, figure_part *part, const sn_shader *shader, sn_error *error) {
    part->palette_source = shader->palette;
    const figure_part *owner = part->skin ? figure->parts : part;
    while (owner->first_palette != part->first_palette || owner->skin != part->skin ||
           owner->palette_source != part->palette_source)
        owner++;
    part->palette_owner = (uint32_t)(owner - figure->parts);
    part->owns_palette = owner == part;
    part->palette = owner == part ? sn_gl_palette_create(shader, part->skin, figure->capacity, error) : owner->palette;
    return part->palette;
}

static bool upload_part(sn_gl_figure *figure, figure_part *part, const sn_part *source, sn_error *error) {
    const sn_model *model = source->model;
    const sn_material *material = source->mesh->material < 0 ? &clay : &model->materials[source->mesh->material];
    *part = (figure_part){.geometry = source->geometry,
                          .skin = source->rigid ? NULL : source->skin,
                          .material = material,
                          .first_palette = source->palette};
    if (material->texture >= 0 && material->uv_set < source->geometry->uv_set_count) {
        part->image = &model->textures[material->texture];
        share_texture(figure, part);
    }

    /* Only what the picture needs. */
    sn_geometry drawn = *source->geometry;
    drawn.tangents = NULL;
    drawn.uv_set_count = part->texture != 0;
    if (part->texture) drawn.uvs += 2 * (size_t)material->uv_set * drawn.vertex_count;

    sn_shader shader;
    sn_shader_desc desc = {.geometry = &drawn, .skin = part->skin, .instanced = figure->capacity > 1};
    if (!sn_gl_shader_plan(&desc, &shader, error) || !share_mesh(figure, part, &shader, &drawn, error) ||
        !share_palette(figure, part, &shader, error))
        return false;
    for (int pass = 0; pass < SN_GL_PASSES; pass++) {
        part->programs[pass] = find_program(figure, &shader, &drawn, part, pass, error);
        if (!part->programs[pass]) return false;
    }
    return true;
}

static bool upload_parts(sn_gl_figure *figure, sn_character *character, sn_error *error) {
    uint32_t count = 0;
    const sn_part *parts = sn_character_parts(character, &count);
    figure->parts = sn_alloc(NULL, count, sizeof *figure->parts, error);
    figure->programs = sn_alloc(NULL, count, SN_GL_PASSES * sizeof *figure->programs, error);
    figure->morph_weights = sn_alloc(NULL, figure->capacity, sizeof *figure->morph_weights, error);
    if (!figure->parts || !figure->programs || !figure->morph_weights) return false;
    for (uint32_t i = 0; i < count; i++) {
        figure->part_count++;
        if (!upload_part(figure, &figure->parts[i], &parts[i], error))
            return SN_FAIL_AT(error, "mesh '%s'", parts[i].name);
    }
    return sn_gl_bones_init(&figure->bones, character, error) && sn_gl_check_memory(error);
}

sn_gl_figure *sn_gl_figure_create(sn_character *character, uint32_t capacity, sn_error *error) {
    sn_gl_figure *figure = sn_alloc(NULL, 1, sizeof *figure, error);
    if (!figure) return NULL;
    figure->capacity = capacity ? capacity : 1;
    if (upload_parts(figure, character, error)) return figure;
    sn_gl_figure_destroy(figure);
    return NULL;
}

void sn_gl_figure_destroy(sn_gl_figure *figure) {
    if (!figure) return;
    for (uint32_t i = 0; i < figure->part_count; i++) {
        figure_part *part = &figure->parts[i];
        if (part->owns_mesh) sn_gl_mesh_destroy(part->mesh);
        if (part->owns_palette) sn_gl_palette_destroy(part->palette);
        if (part->owns_texture) glDeleteTextures(1, &part->texture);
    }
    for (uint32_t i = 0; i < figure->program_count; i++) {
        glDeleteProgram(figure->programs[i].name);
        sn_free(figure->programs[i].text);
    }
    sn_free(figure->parts);
    sn_free(figure->programs);
    sn_free(figure->morph_weights);
    sn_free(figure->bones.nodes);
    sn_free(figure);
}

const char *sn_gl_figure_warning(const sn_gl_figure *figure) {
    return figure->warning.status == SN_OK ? NULL : figure->warning.message;
}

bool sn_gl_figure_shows_node(const sn_gl_figure *figure, uint32_t node) {
    return sn_gl_bones_show(&figure->bones, node);
}

sn_gl_bones *sn_gl_figure_bones(sn_gl_figure *figure) { return &figure->bones; }

static bool is_drawn(const sn_gl_group *group, uint32_t part) {
    return group->character_count && group->figure->parts[part].geometry->index_count &&
           !(group->hidden && group->hidden[part]);
}

bool sn_gl_group_has_meshes(const sn_gl_group *group) {
    for (uint32_t i = 0; i < group->figure->part_count; i++)
        if (is_drawn(group, i)) return true;
    return false;
}

static bool pose_instance(sn_gl_figure *figure, uint32_t instance, sn_character *character) {
    uint32_t count = 0;
    const sn_part *sources = sn_character_parts(character, &count);
    if (count != figure->part_count || sn_pose_skeleton(sn_character_pose(character)) != figure->bones.skeleton)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        figure_part *part = &figure->parts[i];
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
    if (group->character_count > group->figure->capacity)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the figure has room for %u characters, not %u", group->figure->capacity,
                       group->character_count);
    for (uint32_t i = 0; i < group->character_count; i++)
        if (!pose_instance(group->figure, i, group->characters[i]))
            return SN_FAIL(error, SN_ERROR_INVALID, "character %u has not the figure's skeleton and meshes", i);
    return true;
}

static void use_material(const figure_part *part, const figure_part *palette_owner, const sn_gl_pass *pass) {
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
    sn_gl_figure *figure = group->figure;
    for (uint32_t i = 0; i < figure->part_count; i++) {
        const figure_part *part = &figure->parts[i];
        if (!is_drawn(group, i) || (part->material->alpha == SN_ALPHA_BLEND) != see_through) continue;
        use_material(part, &figure->parts[part->palette_owner], pass);
        for (uint32_t k = 0; k < group->character_count && part->geometry->morph_count; k++) {
            uint32_t count = 0;
            figure->morph_weights[k] = sn_character_parts(group->characters[k], &count)[i].morph_weights;
        }
        sn_gl_draw draw = {part->programs[pass->kind], part->palette, figure->morph_weights, group->character_count,
                           false};
        if (!sn_gl_mesh_draw(part->mesh, &draw, error)) return false;
    }
    return true;
}
