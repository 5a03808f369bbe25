#include "commands.h"
#include "manual.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const cli_command *const commands[] = {
    &cli_info_command, &cli_build_command,  &cli_pose_command,   &cli_render_command,
    &cli_view_command, &cli_shader_command, &cli_export_command,
};

enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] };

static void print_help(FILE *out) {
    fputs("Usage: sinew COMMAND FILE [options]\n\n" CLI_ABOUT_FILE "\n\nCommands:\n", out);
    for (size_t i = 0; i < COMMAND_COUNT; i++) fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`sinew COMMAND --help` lists a command's options, and `sinew --version` prints the version.\n"
          "`sinew --man` prints the manual page, and `sinew --completion bash|zsh|fish` a script for that shell.\n",
          out);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return CLI_BAD_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0) {
        printf("sinew %s (pack format %d, %s)\n", SN_VERSION, SN_PACK_VERSION, sn_simd_name(SN_SIMD_BEST));
        return CLI_DONE;
    }
    if (strcmp(word, "--man") == 0) return cli_print_manual(commands, COMMAND_COUNT);
    if (strcmp(word, "--completion") == 0) return cli_print_completion(commands, COMMAND_COUNT, argv[2]);
    bool help = strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
    if (help && argc == 2) {
        print_help(stdout);
        return CLI_DONE;
    }
    if (help) word = argv[2];
    const char *names[COMMAND_COUNT];
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        names[i] = commands[i]->name;
        if (strcmp(word, names[i]) != 0) continue;
        return help ? cli_run(commands[i], 1, (char *[]){"--help"}) : cli_run(commands[i], argc - 2, argv + 2);
    }
    const char *nearest = cli_nearest(word, names, COMMAND_COUNT);
    if (nearest)
        fprintf(stderr, "sinew: no command '%s'; did you mean '%s'?\n", word, nearest);
    else
        fprintf(stderr, "sinew: no command '%s'; `sinew --help` lists them\n", word);
    return CLI_BAD_USAGE;
}

int main(int argc, char **argv) {
    /* A limit on file size should fail the write, which then cleans up, not end the program. */
    signal(SIGXFSZ, SIG_IGN);
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    fprintf(stderr, "sinew: standard output: %s\n", strerror(errno));
    return CLI_BAD_INPUT;
}
