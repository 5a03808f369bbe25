/* What the commands share: their arguments, messages and files. */
#ifndef SN_CLI_H
#define SN_CLI_H

#include "sinew/tools.h"

#include <jansson.h>

enum { CLI_DONE = 0, CLI_BAD_INPUT = 1, CLI_BAD_USAGE = 2 };

/* Lists of options end with a zeroed one. */
typedef struct cli_option {
    const char *name;  /* such as "--time" */
    const char *value; /* its placeholder in the help, or NULL for a flag */
    const char *help;
} cli_option;

typedef struct cli_args cli_args;

typedef struct cli_command {
    const char *name;
    const char *synopsis; /* what follows the name */
    const char *summary;
    const cli_option *options[4]; /* lists; unused ones are NULL. With none, its words are not read */
    int (*run)(const cli_args *args);
} cli_command;

typedef struct cli_given {
    const char *name;
    const char *value;
} cli_given;

struct cli_args {
    const cli_command *command;
    const char *file;
    cli_given *given; /* in the order typed */
    size_t given_count;
    void (*on_input)(void *user, const char *path); /* if set, hears of each file that a playback is read from */
    void *user;
};

enum { CLI_MOST_OPTIONS = 64 };

/* Fills `options`, which has room for CLI_MOST_OPTIONS, and gives their count. */
size_t cli_list_options(const cli_command *command, const cli_option **options);

/* Parses the words after the command's name, and runs it. */
int cli_run(const cli_command *command, int argc, char **argv);

/* The one of `count` names that `wrong` is most like, or NULL if none is close. */
const char *cli_nearest(const char *wrong, const char *const *names, size_t count);

bool cli_has(const cli_args *args, const char *option);

/* The option's last value, or NULL. */
const char *cli_value(const cli_args *args, const char *option);

/* These leave `value` alone if the option is absent, and print a usage message and give false if it is malformed. */
bool cli_positive(const cli_args *args, const char *option, double *value);
bool cli_length(const cli_args *args, const char *option, double *metres); /* such as 0.1mm, 3cm or 1m */
bool cli_number(const cli_args *args, const char *option, double least, double most, double *value);
bool cli_integer(const cli_args *args, const char *option, uint32_t least, uint32_t *value);
bool cli_choice(const cli_args *args, const char *option, const char *const *words, int *index); /* up to a NULL */

/* A mesh goes by its node's name, or as "#2" by its index. The second gives an exit status. */
bool cli_names_mesh(const sn_model *model, uint32_t mesh, const char *name);
int cli_require_mesh(const cli_args *args, const sn_model *model, const char *name);

/* Print to standard error. The first gives CLI_BAD_USAGE, and the others CLI_BAD_INPUT. */
int cli_usage(const cli_args *args, const char *format, ...) __attribute__((format(printf, 2, 3)));
int cli_fail(const sn_error *error);
int cli_fail_in_file(const cli_args *args, const sn_error *error);
int cli_fail_because(const cli_args *args, const char *format, ...) __attribute__((format(printf, 2, 3)));
int cli_out_of_memory(void);

/* What those last printed, for a command that has a window to show it in. */
const char *cli_last_failure(void);

/* Draws a bar if standard error is a terminal and the work is long. `user` is a cli_progress. */
typedef struct cli_progress {
    const char *label;
    double started, drawn; /* seconds; leave at 0 */
} cli_progress;

void cli_show_progress(void *user, double done);
void cli_end_progress(cli_progress *progress);

/* Any bytes as a JSON string: those that are not UTF-8 become '?'. */
json_t *cli_json_text(const char *text);

/* The options that cli_import and cli_open read. */
extern const cli_option cli_input_options[];

/* Each gives an exit status, having printed any warnings and errors. They refuse an -o that is one of the inputs. */
int cli_import(const cli_args *args, sn_scene **scene);
int cli_open(const cli_args *args, sn_pack **pack);

/* Also gives the scene that the pack was built from, if there was one. Destroy it whatever the status. */
int cli_open_with_scene(const cli_args *args, sn_pack **pack, sn_scene **scene);

/* Whether a path ends so, in any case. */
bool cli_has_ending(const char *path, const char *ending);

#endif
