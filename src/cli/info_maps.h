/* The parts of `info` that are about retargeting. Text is printed as JSON too, so that it can go into a recipe. */
#ifndef SN_CLI_INFO_MAPS_H
#define SN_CLI_INFO_MAPS_H

#include "cli.h"

/* Adds "humanoid" and "unsure" if the skeleton is one, and "retargets" if `scene`, which may be NULL, has any. */
void cli_describe_maps(json_t *report, const sn_skeleton *skeleton, const sn_scene *scene);
void cli_print_maps(const sn_skeleton *skeleton, const sn_scene *scene);

#endif
