#include "commands.h"

#include <stdio.h>

static int export(const cli_args *args, const sn_scene *scene, const char *output) {
    sn_error error;
    sn_bytes bytes;
    if (!sn_export_glb(scene, &bytes, &error)) return cli_fail_in_file(args, &error);
    int status = sn_write_file(output, bytes.data, bytes.size, &error) ? CLI_DONE : cli_fail(&error);
    if (status == CLI_DONE) printf("Wrote %s: %zu bytes\n", output, bytes.size);
    sn_bytes_free(&bytes);
    return status;
}

static int run(const cli_args *args) {
    const char *output = cli_value(args, "-o");
    if (!output) return cli_usage(args, "-o OUT.glb is missing");
    if (!cli_has_ending(output, ".glb"))
        return cli_usage(args, "the output is binary glTF, so its name must end in .glb");
    sn_scene *scene;
    int status = cli_import(args, &scene);
    if (status == CLI_DONE) status = export(args, scene, output);
    sn_scene_destroy(scene);
    return status;
}

static const cli_option options[] = {
    {"-o", "OUT.glb", "The file to write."},
    {0},
};

const cli_command cli_export_command = {
    "export", "FILE -o OUT.glb", "Writes the model and its animation as glTF.", {options, cli_input_options}, run};
