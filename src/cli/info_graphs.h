/* The part of `info` that lists graphs. */
#ifndef SN_CLI_INFO_GRAPHS_H
#define SN_CLI_INFO_GRAPHS_H

#include "cli.h"

json_t *cli_describe_graphs(const sn_pack *pack);
void cli_print_graphs(const sn_pack *pack);

#endif
