#ifndef SN_CLI_DEPFILE_H
#define SN_CLI_DEPFILE_H

#include "cli.h"

/* Writes the file that --depfile names, if any. Gives an exit status. */
int cli_write_depfile(const cli_args *args, const sn_scene *scene);

#endif
