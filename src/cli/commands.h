#ifndef SN_CLI_COMMANDS_H
#define SN_CLI_COMMANDS_H

#include "cli.h"

extern const cli_command cli_info_command;
extern const cli_command cli_export_command;
extern const cli_command cli_build_command;
extern const cli_command cli_pose_command;
extern const cli_command cli_render_command;
extern const cli_command cli_view_command;
extern const cli_command cli_shader_command;

/* Prints the size and error of each clip that was built. */
void cli_report_clips(const sn_scene *scene, const sn_build_desc *desc, const sn_pack *pack);

#endif
