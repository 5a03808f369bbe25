/* A character's parts on the GPU. Parts share whatever they can: meshes, palettes, images and programs. */
#include "gl/model.h"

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

static GLuint find_program(sn_gl_model *model, const sn_shader *shader, const sn_geometry *drawn,
                           const model_part *part, int pass, sn_error *error) {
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
    for (uint32_t i = 0; i < model->program_count; i++) {
        if (strcmp(model->programs[i].text, text) != 0) continue;
        sn_free(text);
        return model->programs[i].name;
    }
    text[split] = 0;
    const char *fragment[] = {SN_GLSL_HEAD, switches, seen ? sn_glsl_lighting : "", fragment_text, NULL};
    GLuint name = sn_gl_link((const char *[]){text, NULL}, fragment, error);
    text[split] = switches[0];
    model->programs[model->program_count++] = (model_program){text, name};
    return name;
}

static void share_texture(sn_gl_model *model, model_part *part) {
    for (const model_part *other = model->parts; other < part; other++) {
        if (other->image != part->image) continue;
        part->texture = other->texture;
        return;
    }
    sn_error error;
    part->texture = sn_gl_image_create(part->image, &error);
    part->owns_texture = true;
    if (!part->texture)
        sn_error_set(&model->warning, error.status, "texture '%s' is left out: %s", part->image->name, error.message);
}

static bool share_mesh(sn_gl_model *model, model_part *part, const sn_shader *shader, const sn_geometry *drawn,
                       sn_error *error) {
    for (const model_part *other = model->parts; other < part && !part->mesh; other++)
        if (other->geometry == part->geometry && other->skin == part->skin && other->material == part->material)
            part->mesh = other->mesh;
    part->owns_mesh = !part->mesh;
    if (part->owns_mesh) part->mesh = sn_gl_mesh_create(shader, drawn, error);
    return part->mesh;
}

static bool share_palette(sn_gl_model *model, model_part *part, const sn_shader *shader, sn_error *error) {
    part->palette_source = shader->palette;
    const model_part *owner = part->skin ? model->parts : part;
    while (owner->first_palette != part->first_palette || owner->skin != part->skin ||
           owner->palette_source != part->palette_source)
        owner++;
    part->palette_owner = (uint32_t)(owner - model->parts);
    part->owns_palette = owner == part;
    part->palette = owner == part ? sn_gl_palette_create(shader, part->skin, model->capacity, error) : owner->palette;
    return part->palette;
}

static bool upload_part(sn_gl_model *model, model_part *part, const sn_part *source, sn_error *error) {
    const sn_material *material =
        source->mesh->material < 0 ? &clay : &source->model->materials[source->mesh->material];
    *part = (model_part){.geometry = source->geometry,
                         .skin = source->rigid ? NULL : source->skin,
                         .material = material,
                         .first_palette = source->palette};
    if (material->texture >= 0 && material->uv_set < source->geometry->uv_set_count) {
        part->image = &source->model->textures[material->texture];
        share_texture(model, part);
    }

    /* Only what the picture needs. */
    sn_geometry drawn = *source->geometry;
    drawn.tangents = NULL;
    drawn.uv_set_count = part->texture != 0;
    if (part->texture) drawn.uvs += 2 * (size_t)material->uv_set * drawn.vertex_count;

    sn_shader shader;
    sn_shader_desc desc = {.geometry = &drawn, .skin = part->skin, .instanced = model->capacity > 1};
    if (!sn_gl_shader_plan(&desc, &shader, error) || !share_mesh(model, part, &shader, &drawn, error) ||
        !share_palette(model, part, &shader, error))
        return false;
    for (int pass = 0; pass < SN_GL_PASSES; pass++) {
        part->programs[pass] = find_program(model, &shader, &drawn, part, pass, error);
        if (!part->programs[pass]) return false;
    }
    return true;
}

static bool upload_parts(sn_gl_model *model, const sn_character *character, sn_error *error) {
    uint32_t count = 0;
    const sn_part *parts = sn_character_parts(character, &count);
    model->parts = sn_alloc(NULL, count, sizeof *model->parts, error);
    model->programs = sn_alloc(NULL, count, SN_GL_PASSES * sizeof *model->programs, error);
    model->morph_weights = sn_alloc(NULL, model->capacity, sizeof *model->morph_weights, error);
    if (!model->parts || !model->programs || !model->morph_weights) return false;
    for (uint32_t i = 0; i < count; i++) {
        model->part_count++;
        if (!upload_part(model, &model->parts[i], &parts[i], error))
            return SN_FAIL_AT(error, "mesh '%s'", parts[i].name);
    }
    return sn_gl_bones_init(&model->bones, character, error) && sn_gl_check_memory(error);
}

sn_gl_model *sn_gl_model_create(const sn_character *character, uint32_t capacity, sn_error *error) {
    sn_gl_model *model = character ? sn_alloc(NULL, 1, sizeof *model, error) : NULL;
    if (!model) return NULL;
    model->capacity = capacity ? capacity : 1;
    if (upload_parts(model, character, error)) return model;
    sn_gl_model_destroy(model);
    return NULL;
}

void sn_gl_model_destroy(sn_gl_model *model) {
    if (!model) return;
    for (uint32_t i = 0; i < model->part_count; i++) {
        model_part *part = &model->parts[i];
        if (part->owns_mesh) sn_gl_mesh_destroy(part->mesh);
        if (part->owns_palette) sn_gl_palette_destroy(part->palette);
        if (part->owns_texture) glDeleteTextures(1, &part->texture);
    }
    for (uint32_t i = 0; i < model->program_count; i++) {
        glDeleteProgram(model->programs[i].name);
        sn_free(model->programs[i].text);
    }
    sn_free(model->parts);
    sn_free(model->programs);
    sn_free(model->morph_weights);
    sn_free(model->bones.nodes);
    sn_free(model);
}

const char *sn_gl_model_warning(const sn_gl_model *model) {
    return model->warning.status == SN_OK ? NULL : model->warning.message;
}

bool sn_gl_model_shows_node(const sn_gl_model *model, uint32_t node) { return sn_gl_bones_show(&model->bones, node); }

sn_gl_bones *sn_gl_model_bones(sn_gl_model *model) { return &model->bones; }
