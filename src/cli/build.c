#include "commands.h"
#include "depfile.h"

#include <stdio.h>

static int build(const cli_args *args, const sn_scene *scene, sn_build_desc desc) {
    cli_progress progress = {.label = "Compressing"};
    desc.progress = cli_show_progress;
    desc.user = &progress;
    sn_error error;
    sn_bytes bytes;
    bool built = sn_build(scene, &desc, &bytes, &error);
    cli_end_progress(&progress);
    if (!built) return cli_fail_in_file(args, &error);

    const char *output = cli_value(args, "-o");
    sn_pack *pack = sn_pack_open(bytes.data, bytes.size, NULL, &error);
    int status = pack ? CLI_DONE : cli_fail_in_file(args, &error);
    if (status == CLI_DONE) status = cli_write_depfile(args, scene);
    if (status == CLI_DONE && !sn_write_file(output, bytes.data, bytes.size, &error)) status = cli_fail(&error);
    if (status == CLI_DONE) cli_report_clips(scene, &desc, pack);
    if (status == CLI_DONE) printf("Wrote %s: %zu bytes\n", output, bytes.size);
    sn_pack_close(pack);
    sn_bytes_free(&bytes);
    return status;
}

/* No command could open a pack under such a name, and it might replace a model. */
static bool is_named_like_a_source(const char *path) {
    static const char *const endings[] = {".gltf", ".glb", ".vrm", ".vrma", ".fbx", ".bvh", ".dae", ".x3d", ".json"};
    for (size_t i = 0; i < sizeof endings / sizeof endings[0]; i++)
        if (cli_has_ending(path, endings[i])) return true;
    return false;
}

static int run(const cli_args *args) {
    if (!cli_has(args, "-o")) return cli_usage(args, "-o OUT.sinew is missing");
    sn_build_desc desc = {.exact = cli_has(args, "--exact")};
    if (!cli_length(args, "--precision", &desc.precision) || !cli_length(args, "--shell", &desc.shell) ||
        !cli_integer(args, "--threads", 1, &desc.threads))
        return CLI_BAD_USAGE;
    sn_scene *scene;
    int status = cli_import(args, &scene);
    if (status == CLI_DONE && is_named_like_a_source(cli_value(args, "-o")))
        status = cli_usage(args, "the output is a pack, so name it .sinew; `sinew export` writes glTF");
    if (status == CLI_DONE) status = build(args, scene, desc);
    sn_scene_destroy(scene);
    return status;
}

static const cli_option options[] = {
    {"-o", "OUT.sinew", "The pack to write."},
    {"--precision", "LENGTH", "The largest error allowed; 0.1mm by default."},
    {"--shell", "LENGTH", "How far from each node error is measured; 3cm by default."},
    {"--threads", "COUNT", "How many threads compress; one for each core by default."},
    {"--exact", NULL, "Keeps the source's keys instead of compressing them."},
    {"--depfile", "OUT.d", "Also writes the files that were read, as a rule for Make or Ninja."},
    {0},
};

const cli_command cli_build_command = {"build",
                                       "FILE -o OUT.sinew [--precision 0.1mm] [--shell 3cm]",
                                       "Compresses the clips and writes one pack.",
                                       {options, cli_input_options},
                                       run};
