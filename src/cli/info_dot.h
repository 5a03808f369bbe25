/* `info --dot`: graphs in the language of Graphviz. */
#ifndef SN_CLI_INFO_DOT_H
#define SN_CLI_INFO_DOT_H

#include "cli.h"

/* All graphs, or the one that --graph names. Gives an exit status. */
int cli_draw_graphs(const cli_args *args, const sn_pack *pack);

#endif
