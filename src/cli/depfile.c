/* Writes the inputs of a build as a rule that Make and Ninja both read. */
#include "depfile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Make has no sure spelling for these, and would run what follows some of them as a command. */
static const char unwritable[] = "\n\r\t\\;|";

static void put_path(FILE *out, const char *path) {
    for (; *path; path++) {
        if (*path == '$') fputc('$', out);
        if (strchr(" #:=", *path)) fputc('\\', out);
        fputc(*path, out);
    }
}

static bool can_write(const char *depfile, const char *path) {
    const char *bad = strpbrk(path, unwritable);
    if (bad) fprintf(stderr, "sinew: %s: a depfile cannot name '%s', because of its '%c'\n", depfile, path, *bad);
    return !bad;
}

/* A rule of its own for each input lets Make carry on after that file is deleted or renamed. */
static void put_rules(FILE *out, const char *target, const sn_scene *scene) {
    put_path(out, target);
    fputc(':', out);
    for (uint32_t i = 0; i < scene->input_count; i++) {
        fputs(" \\\n  ", out);
        put_path(out, scene->inputs[i]);
    }
    fputc('\n', out);
    for (uint32_t i = 1; i < scene->input_count; i++) {
        put_path(out, scene->inputs[i]);
        fputs(":\n", out);
    }
}

int cli_write_depfile(const cli_args *args, const sn_scene *scene) {
    const char *path = cli_value(args, "--depfile");
    const char *target = cli_value(args, "-o");
    if (!path) return CLI_DONE;
    if (strcmp(path, target) == 0) return cli_usage(args, "--depfile and -o name the same file");
    if (!can_write(path, target)) return CLI_BAD_INPUT;
    for (uint32_t i = 0; i < scene->input_count; i++)
        if (!can_write(path, scene->inputs[i])) return CLI_BAD_INPUT;

    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return cli_out_of_memory();
    put_rules(out, target, scene);
    bool whole = !ferror(out);
    whole &= fclose(out) == 0;
    sn_error error;
    int status = CLI_DONE;
    if (!whole)
        status = cli_out_of_memory();
    else if (!sn_write_file(path, text, size, &error))
        status = cli_fail(&error);
    free(text);
    return status;
}
