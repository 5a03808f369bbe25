/* Plays a graph from time 0, as --step, --set and --travel say. */
#ifndef SN_CLI_SCRIPT_H
#define SN_CLI_SCRIPT_H

#include "cli.h"

typedef struct cli_script cli_script;

/* Each gives an exit status. Close the script whatever that is. */
int cli_script_open(const cli_args *args, const sn_graph *graph, cli_script **opened);
void cli_script_close(cli_script *script);

/* Poses and refreshes the character. A time before the last one is played from the start again. */
int cli_script_seek(cli_script *script, double seconds, sn_character *character);

/* For a command that also steers it by hand. */
sn_animator *cli_script_animator(cli_script *script);

/* A graph never ends: this is long enough to show all that the options ask for. */
double cli_script_duration(const cli_script *script);

/* The state, and what the last seek passed. The JSON is members of an object, each followed by a comma. */
void cli_script_print_json(const cli_script *script);
void cli_script_print_text(const cli_script *script);

#endif
