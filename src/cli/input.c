/* Opens FILE, whatever its kind. */
#include "cli.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

const cli_option cli_input_options[] = {
    {"--scale", "FACTOR", "Multiplies a source's lengths, such as 0.01 for a BVH in centimetres."},
    {"--allow-path", "FOLDER", "Lets a model read buffers and textures from this folder too."},
    {0},
};

bool cli_has_ending(const char *path, const char *ending) {
    size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

static int refuse_overwriting(const cli_args *args, const char *input) {
    static const char *const outputs[] = {"-o", "--depfile"};
    for (size_t i = 0; i < sizeof outputs / sizeof outputs[0]; i++) {
        const char *output = cli_value(args, outputs[i]);
        struct stat written;
        struct stat read;
        if (!output || stat(output, &written) != 0 || stat(input, &read) != 0) continue;
        if (written.st_dev == read.st_dev && written.st_ino == read.st_ino)
            return cli_usage(args, "%s %s would overwrite the input %s", outputs[i], output, input);
    }
    return CLI_DONE;
}

int cli_import(const cli_args *args, sn_scene **scene) {
    *scene = NULL;
    sn_import_desc desc = {.allow_path = cli_value(args, "--allow-path")};
    if (!cli_positive(args, "--scale", &desc.scale)) return CLI_BAD_USAGE;
    sn_error error;
    sn_scene *read = sn_import(args->file, &desc, &error);
    if (!read) return cli_fail(&error);
    for (uint32_t i = 0; i < read->warning_count; i++)
        fprintf(stderr, "sinew: warning: %s: %s\n", args->file, read->warnings[i]);
    int status = CLI_DONE;
    for (uint32_t i = 0; i < read->input_count && status == CLI_DONE; i++)
        status = refuse_overwriting(args, read->inputs[i]);
    if (status == CLI_DONE)
        *scene = read;
    else
        sn_scene_destroy(read);
    return status;
}

int cli_open_with_scene(const cli_args *args, sn_pack **pack, sn_scene **scene) {
    *pack = NULL;
    *scene = NULL;
    sn_error error;
    if (cli_has_ending(args->file, ".sinew") && !cli_has(args, "--scale")) {
        if (refuse_overwriting(args, args->file) != CLI_DONE) return CLI_BAD_USAGE;
        *pack = sn_pack_stream_file(args->file, 0, NULL, &error);
        return *pack ? CLI_DONE : cli_fail(&error);
    }
    int status = cli_import(args, scene);
    if (status != CLI_DONE) return status;
    *pack = sn_build_and_open(*scene, &(sn_build_desc){.exact = true}, NULL, &error);
    return *pack ? CLI_DONE : cli_fail_in_file(args, &error);
}

int cli_open(const cli_args *args, sn_pack **pack) {
    sn_scene *scene;
    int status = cli_open_with_scene(args, pack, &scene);
    sn_scene_destroy(scene);
    return status;
}
