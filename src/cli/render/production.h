/* What `render` and `view` share: their options, and a playback that is ready to be drawn. */
#ifndef SN_CLI_PRODUCTION_H
#define SN_CLI_PRODUCTION_H

#include "../playback.h"
#include "staging.h"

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

typedef struct production {
    cli_playback playback;
    sn_gl_figure *figure;
    staging *plan;
    bool *hidden; /* for each part */
    sn_gl_stick *traces;
    uint32_t trace_count;
} production;

/* Each gives an exit status. */

/* Once `playback` is open and a context is current. Close it whatever the status. */
int production_prepare(production *show, const cli_args *args, uint32_t capacity);
void production_close(production *show);

/* Aims the camera so that it serves from `from` to `to`, and at each of `times`. */
int production_survey(production *show, const picture_settings *settings, double from, double to, const double *times,
                      size_t count);

/* After a survey, lays the path on the ground and the trails of --trail. */
int production_trace(production *show, const cli_args *args, bool path, double from, double to);

/* For a character whose middle is there. The caller adds the groups. */
sn_gl_shot production_shot(const production *show, const picture_settings *settings, sn_vec3 middle);

/* 0xRRGGBBAA, of a timeline's strip and of its part of the path. */
uint32_t strip_color(uint32_t index);

#endif
