/* What the commands that draw say in a build without their libraries. */
#include "commands.h"

#include <stdio.h>

#ifndef CLI_HAS_VIEW
static int refuse(const cli_args *args) {
    (void)fprintf(stderr, "sinew: this build has no `%s`; docs/rendering.md lists the libraries that it needs\n",
                  args->command->name);
    return CLI_BAD_INPUT;
}

#ifndef CLI_HAS_RENDER
const cli_command cli_render_command = {"render", "FILE", "Not in this build.", {NULL}, refuse};
#endif
const cli_command cli_view_command = {"view", "FILE", "Not in this build.", {NULL}, refuse};
#endif
