/* The part of `info` that lists timelines and how well their strips join. */
#ifndef SN_CLI_INFO_TIMELINES_H
#define SN_CLI_INFO_TIMELINES_H

#include "cli.h"

json_t *cli_describe_timelines(const sn_pack *pack);

/* Gives an exit status. */
int cli_print_timelines(const sn_pack *pack);

#endif
