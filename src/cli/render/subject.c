#include "subject.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAMERA_SAMPLES = 48, MAX_TRAIL_STEPS = 3000 };

static int hide_meshes(picture_subject *subject, const cli_args *args) {
    const sn_model *model = sn_pack_model(subject->playback.pack);
    uint32_t count = 0;
    const sn_part *parts = sn_character_parts(subject->playback.character, &count);
    subject->hidden = calloc(count + 1, sizeof *subject->hidden);
    if (!subject->hidden) return cli_out_of_memory();
    for (const cli_given *given = args->given; given < args->given + args->given_count; given++) {
        if (strcmp(given->name, "--hide") != 0) continue;
        bool all = strcmp(given->value, "*") == 0;
        if (!all && cli_require_mesh(args, model, given->value) != CLI_DONE) return CLI_BAD_INPUT;
        for (uint32_t i = 0; i < count; i++)
            subject->hidden[i] |= all || cli_names_mesh(model, (uint32_t)(parts[i].mesh - model->meshes), given->value);
    }
    return CLI_DONE;
}

int subject_prepare(picture_subject *subject, const cli_args *args, uint32_t capacity) {
    int status = hide_meshes(subject, args);
    if (status != CLI_DONE) return status;
    sn_error error;
    subject->gl_model = sn_gl_model_create(subject->playback.character, capacity, &error);
    if (!subject->gl_model) return cli_fail_in_file(args, &error);
    const char *warning = sn_gl_model_warning(subject->gl_model);
    if (warning) (void)fprintf(stderr, "sinew: warning: %s: %s\n", args->file, warning);
    subject->camera = auto_camera_create(subject->playback.character, subject->gl_model, subject->hidden);
    return subject->camera ? CLI_DONE : cli_out_of_memory();
}

void subject_close(picture_subject *subject) {
    free(subject->trails);
    free(subject->hidden);
    auto_camera_destroy(subject->camera);
    sn_gl_model_destroy(subject->gl_model);
    cli_playback_close(&subject->playback);
    *subject = (picture_subject){0};
}

int subject_aim_camera(picture_subject *subject, const picture_settings *settings, double from, double to,
                       const double *times, size_t count) {
    float aspect = (float)settings->width / (float)settings->height;
    /* A wide picture gets a longer lens, or what is at its edges would lean. */
    sn_gl_camera camera = {.yaw = settings->yaw, .pitch = settings->pitch, .field_of_view = 30 * RADIANS_PER_DEGREE};
    if (aspect > 1.5F) camera.field_of_view *= 1.5F / aspect;
    auto_camera_begin(subject->camera, &camera, aspect, settings->skeleton);
    size_t spread = to > from ? CAMERA_SAMPLES : !count;
    for (size_t i = 0; i < spread + count; i++) {
        double time = i < spread ? from + (to - from) * (double)i / (CAMERA_SAMPLES - 1) : times[i - spread];
        int status = cli_playback_seek(&subject->playback, time);
        if (status != CLI_DONE) return status;
        if (!auto_camera_sample(subject->camera, time)) return cli_out_of_memory();
    }
    auto_camera_decide(subject->camera, settings->camera);
    return CLI_DONE;
}

uint32_t strip_color(uint32_t index) {
    static const uint32_t colors[] = {0x2F7BD9FF, 0xE0762EFF, 0x2E9E6BFF, 0xB04FC4FF, 0xC9A21CFF, 0xD6455DFF};
    return colors[index % (sizeof colors / sizeof colors[0])];
}

static sn_vec3 linear_color(uint32_t color) {
    float channels[3];
    for (int i = 0; i < 3; i++) channels[i] = powf((float)(color >> (24 - 8 * i) & 0xFF) / 255, 2.2F);
    return (sn_vec3){channels[0], channels[1], channels[2]};
}

/* Moves `strip` on to the last of the lowest track's that has begun. */
static void follow_strips(const sn_clip *clip, double time, uint32_t *strip) {
    const sn_timeline *timeline = clip ? sn_clip_timeline(clip) : NULL;
    while (timeline && *strip + 1 < sn_timeline_strip_count(timeline, 0) &&
           sn_timeline_strip(timeline, 0, *strip + 1).strip.start <= time)
        ++*strip;
}

/* A `trail` of 0 is the path on the ground. */
static int lay_trail(picture_subject *subject, int32_t node, uint32_t trail, double from, double to) {
    int steps = (int)fmin(fmax((to - from) * 60, 1), MAX_TRAIL_STEPS);
    sn_gl_capsule *trails = realloc(subject->trails, (subject->trail_count + steps) * sizeof *trails);
    if (!trails) return cli_out_of_memory();
    subject->trails = trails;
    sn_gl_frame frame = {0};
    auto_camera_place(subject->camera, (sn_vec3){0, 0, 0}, &frame);
    sn_gl_capsule capsule = {.radius = 0.008F * frame.radius};
    uint32_t color = trail;
    for (int i = 0; i <= steps; i++) {
        double time = from + (to - from) * i / steps;
        int status = cli_playback_seek(&subject->playback, time);
        if (status != CLI_DONE) return status;
        capsule.to = matrix_column(&sn_character_matrices(subject->playback.character)[node], 3);
        if (!trail) {
            capsule.to.y = frame.ground;
            follow_strips(subject->playback.clip, time, &color);
        }
        capsule.color = linear_color(strip_color(color));
        sn_vec3 step = vector_between(capsule.from, capsule.to);
        if (i && i < steps && vector_dot(step, step) < 16 * capsule.radius * capsule.radius) continue;
        if (i) trails[subject->trail_count++] = capsule;
        capsule.from = capsule.to;
    }
    return CLI_DONE;
}

int subject_lay_trails(picture_subject *subject, const cli_args *args, bool path, double from, double to) {
    subject->trail_count = 0;
    int32_t body = auto_camera_body(subject->camera);
    int status = path && body != SN_NONE ? lay_trail(subject, body, 0, from, to) : CLI_DONE;
    uint32_t trails = 0;
    for (size_t i = 0; i < args->given_count && status == CLI_DONE; i++) {
        if (strcmp(args->given[i].name, "--trail") != 0) continue;
        sn_error error;
        int32_t node = sn_skeleton_find_node(sn_pack_skeleton(subject->playback.pack), args->given[i].value, &error);
        status = node == SN_NONE ? cli_fail_in_file(args, &error) : lay_trail(subject, node, ++trails, from, to);
    }
    return status;
}

sn_gl_frame subject_frame(const picture_subject *subject, const picture_settings *settings, sn_vec3 middle) {
    sn_gl_frame frame = {.width = settings->width,
                         .height = settings->height,
                         .no_grid = settings->no_grid,
                         .no_shadow = settings->no_shadow,
                         .capsules = subject->trails,
                         .capsule_count = subject->trail_count};
    auto_camera_place(subject->camera, middle, &frame);
    frame.camera.yaw = settings->yaw;
    frame.camera.pitch = settings->pitch;
    frame.camera.distance /= settings->zoom;
    return frame;
}
