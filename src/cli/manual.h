/* The manual page and the shells' completion scripts, printed from the tables of commands. */
#ifndef SN_CLI_MANUAL_H
#define SN_CLI_MANUAL_H

#include "cli.h"

#define CLI_ABOUT_FILE                                                                                                 \
    "FILE is a model or take (.gltf .glb .vrm .fbx .bvh .dae .x3d), a recipe (.json) or a pack (.sinew)."

/* Each gives an exit status. `shell` may be NULL, which is a usage error. */
int cli_print_manual(const cli_command *const *commands, size_t count);
int cli_print_completion(const cli_command *const *commands, size_t count, const char *shell);

#endif
