#include "picture_options.h"

#include <stdlib.h>

enum { MAX_SIDE = 8192 };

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
