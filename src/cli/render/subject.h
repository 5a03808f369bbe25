/* What `render` and `view` show: a playback that is ready to be drawn. */
#ifndef SN_CLI_SUBJECT_H
#define SN_CLI_SUBJECT_H

#include "../playback.h"
#include "picture_options.h"

typedef struct picture_subject {
    cli_playback playback;
    sn_gl_model *gl_model;
    auto_camera *camera;
    bool *hidden; /* for each part */
    sn_gl_capsule *trails;
    uint32_t trail_count;
} picture_subject;

/* Each gives an exit status. */

/* Once `playback` is open and a context is current. Close it whatever the status. */
int subject_prepare(picture_subject *subject, const cli_args *args, uint32_t capacity);
void subject_close(picture_subject *subject);

/* Aims the camera so that it serves from `from` to `to`, and at each of `times`. */
int subject_aim_camera(picture_subject *subject, const picture_settings *settings, double from, double to,
                       const double *times, size_t count);

/* Once the camera is aimed, lays the path on the ground and the trails of --trail. */
int subject_lay_trails(picture_subject *subject, const cli_args *args, bool path, double from, double to);

/* For a character whose middle is there. The caller adds the groups. */
sn_gl_frame subject_frame(const picture_subject *subject, const picture_settings *settings, sn_vec3 middle);

/* 0xRRGGBBAA, of a timeline's strip and of its part of the path. */
uint32_t strip_color(uint32_t index);

#endif
