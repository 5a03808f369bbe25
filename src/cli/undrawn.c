/* What the commands that draw say in a build without their libraries. */
#include "commands.h"
#include "playback.h"

#include <stdio.h>

#ifndef CLI_HAS_VIEW
/* The usual options are taken, so that the answer is not a complaint about one of them. */
static const cli_option options[] = {{"-o", "OUT", ""}, {"--size", "PIXELS", ""}, {"--skeleton", NULL, ""}, {0}};

static int refuse(const cli_args *args) {
    (void)fprintf(stderr, "sinew: this build has no `%s`; docs/rendering.md lists the libraries that it needs\n",
                  args->command->name);
    return CLI_BAD_INPUT;
}

#ifndef CLI_HAS_RENDER
const cli_command cli_render_command = {
    "render", "FILE", "Not in this build.", {options, cli_playback_options, cli_input_options}, refuse};
#endif
const cli_command cli_view_command = {
    "view", "FILE", "Not in this build.", {options, cli_playback_options, cli_input_options}, refuse};
#endif
