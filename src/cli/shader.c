#include "commands.h"

#include "sinew/shader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROMISED_VECTORS = 256 };

static const cli_option options[] = {
    {"--mesh", "NAME", "The mesh's node; '#2' is the third mesh. A file of one mesh needs none."},
    {"--primitive", "N", "Which of a mesh's materials, from 0."},
    {"--palette", "KIND", "4x4, 3x4 or texture. The default is 4x4 if that fits the uniforms."},
    {"--morphs", "KIND", "attributes or texture. The default is attributes if they fit."},
    {"--influences", "KIND", "Likewise for joints and weights."},
    {"--instanced", NULL, "Takes each instance's palette and morph weights from textures."},
    {"--max-attributes", "N", "What the driver allows (16)."},
    {"--max-uniforms", "N", "Vectors that the driver allows (1024; ES 3.0 promises 256)."},
    {0},
};

static bool read_desc(const cli_args *args, sn_shader_desc *desc) {
    static const char *const palettes[] = {"auto", "4x4", "3x4", "dual", "texture", NULL};
    static const char *const sources[] = {"auto", "attributes", "texture", NULL};
    int chosen[3] = {0};
    bool read = cli_choice(args, "--palette", palettes, &chosen[0]) &&
                cli_choice(args, "--morphs", sources, &chosen[1]) &&
                cli_choice(args, "--influences", sources, &chosen[2]) &&
                cli_integer(args, "--max-attributes", 1, &desc->max_attributes) &&
                cli_integer(args, "--max-uniforms", 1, &desc->max_uniform_vectors);
    desc->palette = chosen[0];
    desc->morphs = chosen[1];
    desc->influences = chosen[2];
    desc->instanced = cli_has(args, "--instanced");
    return read;
}

static int choose_mesh(const cli_args *args, const sn_model *model, uint32_t primitive, const sn_mesh **chosen) {
    const char *name = cli_value(args, "--mesh");
    if (!model->mesh_count) return cli_fail_because(args, "it has no meshes");
    bool found = false;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        bool is_asked_for = !cli_has(args, "--primitive") || mesh->primitive == primitive;
        if (!name && mesh->node != model->meshes[0].node)
            return cli_usage(args, "%s has several meshes, such as '%s' and '%s'; name one with --mesh", args->file,
                             model->nodes[model->meshes[0].node].name, model->nodes[mesh->node].name);
        if (found || !is_asked_for || (name && !cli_names_mesh(model, i, name))) continue;
        *chosen = mesh;
        found = true;
    }
    if (found) return CLI_DONE;
    int status = name ? cli_require_mesh(args, model, name) : CLI_DONE;
    return status == CLI_DONE ? cli_fail_because(args, "the mesh has no primitive %u", primitive) : status;
}

static char *write_text(const sn_model *model, const sn_mesh *mesh, sn_shader_desc desc, sn_shader *shader,
                        sn_error *error) {
    desc.geometry = &model->geometries[mesh->geometry];
    desc.skin = mesh->skin == SN_NONE ? NULL : &model->skins[mesh->skin];
    if (!sn_shader_plan(&desc, shader, error)) return NULL;
    size_t size = sn_shader_text(shader, NULL, 0) + 1;
    char *text = malloc(size);
    if (text)
        sn_shader_text(shader, text, size);
    else
        *error = (sn_error){SN_ERROR_MEMORY, "out of memory"};
    return text;
}

static void warn_of_other_primitives(const sn_model *model, const sn_mesh *mesh, sn_shader_desc desc,
                                     const char *text) {
    for (const sn_mesh *other = model->meshes; other < model->meshes + model->mesh_count; other++) {
        if (other->node != mesh->node) continue;
        sn_shader shader;
        sn_error error;
        char *other_text = write_text(model, other, desc, &shader, &error);
        if (!other_text || strcmp(text, other_text) != 0)
            (void)fprintf(stderr, "sinew: note: this fits primitive %u; --primitive %u gives another shader\n",
                          mesh->primitive, other->primitive);
        free(other_text);
    }
}

static int print_shader(const cli_args *args, const sn_model *model, const sn_mesh *mesh, sn_shader_desc desc) {
    sn_shader shader;
    sn_error error;
    char *text = write_text(model, mesh, desc, &shader, &error);
    if (!text) return cli_fail_because(args, "mesh '%s': %s", model->nodes[mesh->node].name, error.message);
    (void)fputs(text, stdout);
    if (!cli_has(args, "--primitive")) warn_of_other_primitives(model, mesh, desc, text);
    if (!desc.max_uniform_vectors && shader.uniform_vectors > PROMISED_VECTORS)
        (void)fprintf(
            stderr,
            "sinew: note: this takes %u uniform vectors; for drivers that allow only %d, add --max-uniforms %d\n",
            shader.uniform_vectors, PROMISED_VECTORS, PROMISED_VECTORS);
    free(text);
    return CLI_DONE;
}

static int run(const cli_args *args) {
    sn_shader_desc desc = {0};
    uint32_t primitive = 0;
    if (!read_desc(args, &desc) || !cli_integer(args, "--primitive", 0, &primitive)) return CLI_BAD_USAGE;
    sn_pack *pack = NULL;
    const sn_mesh *mesh = NULL;
    int status = cli_open(args, &pack);
    if (status == CLI_DONE) status = choose_mesh(args, sn_pack_model(pack), primitive, &mesh);
    if (status == CLI_DONE && mesh) status = print_shader(args, sn_pack_model(pack), mesh, desc);
    sn_pack_close(pack);
    return status;
}

const cli_command cli_shader_command = {"shader",
                                        "FILE [--mesh NAME]",
                                        "Prints a GLSL ES 3.00 vertex shader that fits a mesh.",
                                        {options, cli_input_options},
                                        run};
