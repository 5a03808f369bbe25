#include "cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t cli_list_options(const cli_command *command, const cli_option **options) {
    size_t count = 0;
    for (size_t list = 0; list < sizeof command->options / sizeof command->options[0]; list++)
        for (const cli_option *option = command->options[list]; option && option->name; option++)
            if (count < CLI_MOST_OPTIONS) options[count++] = option;
    return count;
}

static int print_help(const cli_command *command) {
    printf("Usage: sinew %s %s\n\n%s\n\nOptions:\n", command->name, command->synopsis, command->summary);
    const cli_option *options[CLI_MOST_OPTIONS];
    for (size_t i = 0, count = cli_list_options(command, options); i < count; i++) {
        int width = printf("  %s %s", options[i]->name, options[i]->value ? options[i]->value : "");
        printf("%*s%s\n", width < 30 ? 30 - width : 1, "", options[i]->help);
    }
    return CLI_DONE;
}

const char *cli_nearest(const char *wrong, const char *const *names, size_t count) {
    size_t distance = 0;
    const char *nearest = sn_nearest_name(wrong, names, count, &distance);
    return distance <= 2 ? nearest : NULL;
}

static const cli_option *find_option(const cli_args *args, const char *word) {
    const cli_option *options[CLI_MOST_OPTIONS];
    const char *names[CLI_MOST_OPTIONS] = {0};
    size_t count = cli_list_options(args->command, options);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    if (strcmp(name, "--output") == 0) snprintf(name, sizeof name, "-o");
    for (size_t i = 0; i < count; i++) {
        names[i] = options[i]->name;
        if (strcmp(names[i], name) == 0) return options[i];
    }
    const char *nearest = cli_nearest(name, names, count);
    if (nearest)
        cli_usage(args, "no option %s; did you mean %s?", name, nearest);
    else
        cli_usage(args, "no option %s", name);
    return NULL;
}

static int parse(cli_args *args, int argc, char **argv) {
    bool only_files = false;
    for (int i = 0; i < argc; i++) {
        const char *word = argv[i];
        if (only_files || word[0] != '-' || !word[1]) {
            if (args->file) return cli_usage(args, "one FILE is expected, not both '%s' and '%s'", args->file, word);
            args->file = word;
        } else if (strcmp(word, "--") == 0) {
            only_files = true;
        } else {
            const cli_option *option = find_option(args, word);
            if (!option) return CLI_BAD_USAGE;
            const char *equals = strchr(word, '=');
            if (equals && !option->value) return cli_usage(args, "%s takes no value", option->name);
            if (!equals && option->value && ++i == argc)
                return cli_usage(args, "%s needs %s", option->name, option->value);
            args->given[args->given_count++] = (cli_given){option->name, equals ? equals + 1 : argv[i]};
        }
    }
    return args->file ? CLI_DONE : cli_usage(args, "FILE is missing");
}

int cli_run(const cli_command *command, int argc, char **argv) {
    for (int i = 0; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) return print_help(command);
    if (!command->options[0]) return command->run(&(cli_args){.command = command});
    cli_args args = {.command = command, .given = calloc((size_t)argc + 1, sizeof(cli_given))};
    if (!args.given) return cli_out_of_memory();
    int status = parse(&args, argc, argv);
    if (status == CLI_DONE) status = command->run(&args);
    free(args.given);
    return status;
}

const char *cli_value(const cli_args *args, const char *option) {
    for (size_t i = args->given_count; i-- > 0;)
        if (strcmp(args->given[i].name, option) == 0) return args->given[i].value;
    return NULL;
}

bool cli_has(const cli_args *args, const char *option) { return cli_value(args, option) != NULL; }
