#include "production.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 8192, SURVEY_LOOKS = 48, MAX_TRACE_STEPS = 3000 };

const cli_option picture_options[] = {
    {"--size", "WIDTHxHEIGHT", "In pixels; one number makes a square."},
    {"--yaw", "DEGREES", "The camera's turn from +Z toward +X (30)."},
    {"--pitch", "DEGREES", "The camera's angle above the ground (15)."},
    {"--zoom", "FACTOR", "Above 1 is closer."},
    {"--camera", "MODE", "fixed or follow. By default it follows a character that travels."},
    {"--skeleton", NULL, "Draws the skeleton over the meshes."},
    {"--hide", "MESH", "Leaves a mesh out. May be repeated; '*' is all."},
    {"--path", NULL, "Draws the character's path on the ground."},
    {"--trail", "NODE", "Draws where a node goes. May be repeated."},
    {"--no-grid", NULL, "Leaves the ground plain."},
    {"--no-shadow", NULL, "Casts no shadows."},
    {0},
};

static bool read_size(const cli_args *args, picture_settings *settings) {
    const char *text = cli_value(args, "--size");
    if (!text) return true;
    char *end = NULL;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : width;
    settings->width = (uint32_t)width;
    settings->height = (uint32_t)height;
    if (!*end && width > 0 && height > 0 && width <= MAX_SIDE && height <= MAX_SIDE) return true;
    cli_usage(args, "--size takes pixels such as 800x600, up to %d each way, not '%s'", MAX_SIDE, text);
    return false;
}

bool picture_settings_read(const cli_args *args, picture_settings *settings) {
    static const char *const modes[] = {"auto", "fixed", "follow", NULL};
    double yaw = 30;
    double pitch = 15;
    double zoom = 1;
    int mode = CAMERA_AUTO;
    if (!read_size(args, settings) || !cli_number(args, "--yaw", -360, 360, &yaw) ||
        !cli_number(args, "--pitch", -90, 90, &pitch) || !cli_number(args, "--zoom", 0.01, 100, &zoom) ||
        !cli_choice(args, "--camera", modes, &mode))
        return false;
    settings->yaw = (float)yaw * RADIANS_PER_DEGREE;
    settings->pitch = (float)pitch * RADIANS_PER_DEGREE;
    settings->zoom = (float)zoom;
    settings->camera = mode;
    settings->skeleton = cli_has(args, "--skeleton");
    settings->path = cli_has(args, "--path");
    settings->no_grid = cli_has(args, "--no-grid");
    settings->no_shadow = cli_has(args, "--no-shadow");
    return true;
}

static int hide_meshes(production *show, const cli_args *args) {
    const sn_model *model = sn_pack_model(show->playback.pack);
    uint32_t count = 0;
    const sn_part *parts = sn_character_parts(show->playback.character, &count);
    show->hidden = calloc(count + 1, sizeof *show->hidden);
    if (!show->hidden) return cli_out_of_memory();
    for (const cli_given *given = args->given; given < args->given + args->given_count; given++) {
        if (strcmp(given->name, "--hide") != 0) continue;
        bool all = strcmp(given->value, "*") == 0;
        if (!all && cli_require_mesh(args, model, given->value) != CLI_DONE) return CLI_BAD_INPUT;
        for (uint32_t i = 0; i < count; i++)
            show->hidden[i] |= all || cli_names_mesh(model, (uint32_t)(parts[i].mesh - model->meshes), given->value);
    }
    return CLI_DONE;
}

int production_prepare(production *show, const cli_args *args, uint32_t capacity) {
    int status = hide_meshes(show, args);
    if (status != CLI_DONE) return status;
    sn_error error;
    show->figure = sn_gl_figure_create(show->playback.character, capacity, &error);
    if (!show->figure) return cli_fail_in_file(args, &error);
    const char *warning = sn_gl_figure_warning(show->figure);
    if (warning) (void)fprintf(stderr, "sinew: warning: %s: %s\n", args->file, warning);
    show->plan = staging_create(show->playback.character, show->figure, show->hidden);
    return show->plan ? CLI_DONE : cli_out_of_memory();
}

void production_close(production *show) {
    free(show->traces);
    free(show->hidden);
    staging_destroy(show->plan);
    sn_gl_figure_destroy(show->figure);
    cli_playback_close(&show->playback);
    *show = (production){0};
}

int production_survey(production *show, const picture_settings *settings, double from, double to, const double *times,
                      size_t count) {
    float aspect = (float)settings->width / (float)settings->height;
    /* A wide picture gets a longer lens, or what is at its edges would lean. */
    sn_gl_camera camera = {.yaw = settings->yaw, .pitch = settings->pitch, .field_of_view = 30 * RADIANS_PER_DEGREE};
    if (aspect > 1.5F) camera.field_of_view *= 1.5F / aspect;
    staging_begin(show->plan, &camera, aspect, settings->skeleton);
    size_t spread = to > from ? SURVEY_LOOKS : !count;
    for (size_t i = 0; i < spread + count; i++) {
        double time = i < spread ? from + (to - from) * (double)i / (SURVEY_LOOKS - 1) : times[i - spread];
        int status = cli_playback_seek(&show->playback, time);
        if (status != CLI_DONE) return status;
        if (!staging_look(show->plan, time)) return cli_out_of_memory();
    }
    staging_decide(show->plan, settings->camera);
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
static int trace_node(production *show, int32_t node, uint32_t trail, double from, double to) {
    int steps = (int)fmin(fmax((to - from) * 60, 1), MAX_TRACE_STEPS);
    sn_gl_stick *traces = realloc(show->traces, (show->trace_count + steps) * sizeof *traces);
    if (!traces) return cli_out_of_memory();
    show->traces = traces;
    sn_gl_shot shot = {0};
    staging_place(show->plan, (sn_vec3){0, 0, 0}, &shot);
    sn_gl_stick stick = {.radius = 0.008F * shot.radius};
    uint32_t color = trail;
    for (int i = 0; i <= steps; i++) {
        double time = from + (to - from) * i / steps;
        int status = cli_playback_seek(&show->playback, time);
        if (status != CLI_DONE) return status;
        stick.to = matrix_column(&sn_character_matrices(show->playback.character)[node], 3);
        if (!trail) {
            stick.to.y = shot.ground;
            follow_strips(show->playback.clip, time, &color);
        }
        stick.color = linear_color(strip_color(color));
        sn_vec3 step = vector_between(stick.from, stick.to);
        if (i && i < steps && vector_dot(step, step) < 16 * stick.radius * stick.radius) continue;
        if (i) traces[show->trace_count++] = stick;
        stick.from = stick.to;
    }
    return CLI_DONE;
}

int production_trace(production *show, const cli_args *args, bool path, double from, double to) {
    show->trace_count = 0;
    int32_t body = staging_body(show->plan);
    int status = path && body != SN_NONE ? trace_node(show, body, 0, from, to) : CLI_DONE;
    uint32_t trails = 0;
    for (size_t i = 0; i < args->given_count && status == CLI_DONE; i++) {
        if (strcmp(args->given[i].name, "--trail") != 0) continue;
        sn_error error;
        int32_t node = sn_skeleton_find_node(sn_pack_skeleton(show->playback.pack), args->given[i].value, &error);
        status = node == SN_NONE ? cli_fail_in_file(args, &error) : trace_node(show, node, ++trails, from, to);
    }
    return status;
}

sn_gl_shot production_shot(const production *show, const picture_settings *settings, sn_vec3 middle) {
    sn_gl_shot shot = {.width = settings->width,
                       .height = settings->height,
                       .no_grid = settings->no_grid,
                       .no_shadow = settings->no_shadow,
                       .sticks = show->traces,
                       .stick_count = show->trace_count};
    staging_place(show->plan, middle, &shot);
    shot.camera.yaw = settings->yaw;
    shot.camera.pitch = settings->pitch;
    shot.camera.distance /= settings->zoom;
    return shot;
}
