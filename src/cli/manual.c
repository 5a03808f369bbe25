#include "manual.h"

#include <stdio.h>

static void print_roff(const char *before, const char *text, const char *after) {
    printf("%s\\&", before);
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\'')
            fputs("\\(aq", stdout);
        else if (*text == '\\')
            fputs("\\e", stdout);
        else
            putchar(*text);
    }
    fputs(after, stdout);
}

static void print_entry(const cli_option *option) {
    print_roff(".TP\n\\fB", option->name, "\\fR");
    if (option->value) print_roff(" \\fI", option->value, "\\fR");
    print_roff("\n", option->help, "\n");
}

static void print_command(const cli_command *command) {
    printf(".SS sinew %s\n", command->name);
    print_roff("", command->summary, "\n");
    const cli_option *options[CLI_MOST_OPTIONS];
    for (size_t i = 0, count = cli_list_options(command, options); i < count; i++) print_entry(options[i]);
}

static void print_section(const char *title, const cli_option *entries) {
    printf(".SH %s\n", title);
    for (; entries->name; entries++) print_entry(entries);
}

int cli_print_manual(const cli_command *const *commands, size_t count) {
    static const cli_option general[] = {
        {"--help", NULL, "Lists the commands or, after a command, its options."},
        {"--version", NULL, "Prints the version, the pack format and the instruction set in use."},
        {"--man", NULL, "Prints this page."},
        {"--completion", "bash|zsh|fish", "Prints the completion script for a shell."},
        {0}};
    static const cli_option statuses[] = {{"0", NULL, "Done."},
                                          {"1", NULL, "A file could not be read, understood or written."},
                                          {"2", NULL, "The command line is wrong."},
                                          {0}};
    puts(".TH SINEW 1 \"\" \"Sinew " SN_VERSION "\"\n.nh\n.ad l\n"
         ".SH NAME\nsinew \\- inspect, compress, play and draw skeletal animation\n.SH SYNOPSIS");
    for (size_t i = 0; i < count; i++) {
        printf(".B sinew %s\n", commands[i]->name);
        print_roff("", commands[i]->synopsis, "\n.br\n");
    }
    print_roff(".SH DESCRIPTION\n", CLI_ABOUT_FILE, "\n");
    print_section("OPTIONS", general);
    puts(".SH COMMANDS");
    for (size_t i = 0; i < count; i++) print_command(commands[i]);
    print_section("EXIT STATUS", statuses);
    puts(".SH SEE ALSO\nThe guides in share/doc/sinew, and the schema of recipes in share/sinew.");
    return CLI_DONE;
}
