#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int cli_usage(const cli_args *args, const char *format, ...) {
    const char *name = args->command->name;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "sinew %s: ", name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nUsage: sinew %s %s\n`sinew %s --help` lists the options.\n", name, args->command->synopsis,
            name);
    va_end(arguments);
    return CLI_BAD_USAGE;
}

static char last_failure[4096 + sizeof(sn_error)]; /* a path and a message */

const char *cli_last_failure(void) { return last_failure; }

static int print_failure(void) {
    fprintf(stderr, "sinew: %s\n", last_failure);
    return CLI_BAD_INPUT;
}

int cli_fail(const sn_error *error) {
    snprintf(last_failure, sizeof last_failure, "%s", error->message);
    return print_failure();
}

int cli_fail_in_file(const cli_args *args, const sn_error *error) {
    snprintf(last_failure, sizeof last_failure, "%.4096s: %s", args->file, error->message);
    return print_failure();
}

int cli_fail_because(const cli_args *args, const char *format, ...) {
    sn_error error = {.status = SN_ERROR_INVALID};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    return cli_fail_in_file(args, &error);
}

int cli_out_of_memory(void) { return cli_fail(&(sn_error){SN_ERROR_MEMORY, "out of memory"}); }

json_t *cli_json_text(const char *text) {
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (!plain) return string;
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c > 127) *c = '?';
    string = json_string(plain);
    free(plain);
    return string;
}
