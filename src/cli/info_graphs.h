/* The part of `info` that lists graphs, and draws them for Graphviz. */
#ifndef SN_CLI_INFO_GRAPHS_H
#define SN_CLI_INFO_GRAPHS_H

#include "cli.h"

json_t *cli_describe_graphs(const sn_pack *pack);
void cli_print_graphs(const sn_pack *pack);

/* All graphs, or the one that --graph names. Gives an exit status. */
int cli_draw_graphs(const cli_args *args, const sn_pack *pack);

#endif
