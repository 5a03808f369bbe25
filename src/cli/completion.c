#include "manual.h"

#include <stdio.h>
#include <string.h>

static bool takes_path(const cli_option *option) {
    return option->value && (strncmp(option->value, "OUT", 3) == 0 || strcmp(option->value, "FOLDER") == 0);
}

/* For use between single quotes, with a backslash before each of `special`. */
static void print_quoted(const char *before, const char *text, const char *special, const char *after) {
    fputs(before, stdout);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
    fputs(after, stdout);
}

static void print_bash(const cli_command *const *commands, size_t count) {
    puts("_sinew() {\n    local word=${COMP_WORDS[COMP_CWORD]} options='' valued=''\n    COMPREPLY=()\n"
         "    if ((COMP_CWORD == 1)); then\n        compopt +o default 2>/dev/null");
    printf("        mapfile -t COMPREPLY < <(compgen -W '--help --version");
    for (size_t i = 0; i < count; i++) printf(" %s", commands[i]->name);
    puts("' -- \"$word\")\n        return\n    fi\n    case ${COMP_WORDS[1]} in");
    for (size_t i = 0; i < count; i++) {
        const cli_option *options[CLI_MOST_OPTIONS];
        size_t option_count = cli_list_options(commands[i], options);
        printf("    %s) options='--help", commands[i]->name);
        for (size_t k = 0; k < option_count; k++) printf(" %s", options[k]->name);
        printf("' valued=' ");
        for (size_t k = 0; k < option_count; k++)
            if (options[k]->value && !takes_path(options[k])) printf("%s ", options[k]->name);
        puts("' ;;");
    }
    puts("    esac\n    if [[ $valued == *\" ${COMP_WORDS[COMP_CWORD - 1]} \"* ]]; then\n"
         "        compopt +o default 2>/dev/null\n    elif [[ $word == -* ]]; then\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n    fi\n}\n"
         "complete -o default -F _sinew sinew");
}

static void print_zsh(const cli_command *const *commands, size_t count) {
    puts("#compdef sinew\nif ((CURRENT == 2)); then\n    local -a subcommands=(");
    for (size_t i = 0; i < count; i++) {
        printf("        '%s:", commands[i]->name);
        print_quoted("", commands[i]->summary, "\\", "'\n");
    }
    puts("    )\n    _describe command subcommands\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (size_t i = 0; i < count; i++) {
        const cli_option *options[CLI_MOST_OPTIONS];
        printf("%s) _arguments -S --help", commands[i]->name);
        for (size_t k = 0, option_count = cli_list_options(commands[i], options); k < option_count; k++) {
            printf(" \\\n    '*%s", options[k]->name);
            print_quoted("[", options[k]->help, "[]\\", "]");
            if (options[k]->value)
                print_quoted(":", options[k]->value, ":\\", takes_path(options[k]) ? ":_files" : ": ");
            putchar('\'');
        }
        puts(" ':FILE:_files' ;;");
    }
    puts("esac");
}

static void print_fish(const cli_command *const *commands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("complete -c sinew -f -n __fish_use_subcommand -a %s", commands[i]->name);
        print_quoted(" -d '", commands[i]->summary, "\\", "'\n");
        const cli_option *options[CLI_MOST_OPTIONS];
        for (size_t k = 0, option_count = cli_list_options(commands[i], options); k < option_count; k++) {
            size_t dashes = strspn(options[k]->name, "-");
            const char *value = takes_path(options[k]) ? " -r" : " -x";
            printf("complete -c sinew -n '__fish_seen_subcommand_from %s' -%c %s%s", commands[i]->name,
                   dashes == 1 ? 's' : 'l', options[k]->name + dashes, options[k]->value ? value : "");
            print_quoted(" -d '", options[k]->help, "\\", "'\n");
        }
    }
}

int cli_print_completion(const cli_command *const *commands, size_t count, const char *shell) {
    static const struct {
        const char *name;
        void (*print)(const cli_command *const *commands, size_t count);
    } shells[] = {{"bash", print_bash}, {"zsh", print_zsh}, {"fish", print_fish}};
    for (size_t i = 0; shell && i < sizeof shells / sizeof shells[0]; i++) {
        if (strcmp(shell, shells[i].name) != 0) continue;
        shells[i].print(commands, count);
        return CLI_DONE;
    }
    fputs("sinew: --completion takes bash, zsh or fish\n", stderr);
    return CLI_BAD_USAGE;
}
