/* The options that `render` and `view` share. */
#ifndef SN_CLI_PICTURE_OPTIONS_H
#define SN_CLI_PICTURE_OPTIONS_H

#include "../cli.h"
#include "auto_camera.h"

#define RADIANS_PER_DEGREE 0.017453292519943295F

extern const cli_option picture_options[];

typedef struct picture_settings {
    uint32_t width, height;
    float yaw, pitch, zoom;
    camera_mode camera;
    bool skeleton, path, no_grid, no_shadow;
} picture_settings;

/* Takes the size that `settings` has as the default. Prints a usage message if it fails. */
bool picture_settings_read(const cli_args *args, picture_settings *settings);

#endif
