/* The window and its loop. */
#include "../commands.h"
#include "viewer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MIN_WIDTH = 640, MIN_HEIGHT = 400, WATCH_MILLISECONDS = 150, SHORTEST_FRAME_MILLISECONDS = 8 };

enum { SLOW_FRAMES = 8, SLOW_MILLISECONDS = 45 };

typedef struct display {
    SDL_Window *window;
    SDL_GLContext context;
    float scale; /* pixels to a unit */
    sn_gl_renderer *renderer;
    widgets *ui;
    int slow_frames; /* in a row, until there have been enough to give up anti-aliasing what moves */
    char title[400];
} display;

static int no_window(const char *cause) {
    sn_error error = {.status = SN_ERROR_IO};
    (void)snprintf(error.message, sizeof error.message, "cannot open a window: %s (`sinew render` needs none)", cause);
    return cli_fail(&error);
}

static int open_display(display *screen, const picture_settings *settings) {
    desktop.SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    desktop.SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    if (desktop.SDL_Init(SDL_INIT_VIDEO) != 0) return no_window(desktop.SDL_GetError());
    /* With no display, SDL would open a window that nobody can see. */
    if (strcmp(desktop.SDL_GetCurrentVideoDriver(), "offscreen") == 0) return no_window("there is no display");
    desktop.SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_ES);
    desktop.SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    desktop.SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 0);
    desktop.SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    screen->window = desktop.SDL_CreateWindow(
        "sinew", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, (int)fmax(settings->width, MIN_WIDTH),
        (int)fmax(settings->height, MIN_HEIGHT), SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (screen->window) screen->context = desktop.SDL_GL_CreateContext(screen->window);
    if (!screen->context) return no_window(desktop.SDL_GetError());
    desktop.SDL_SetWindowMinimumSize(screen->window, MIN_WIDTH, MIN_HEIGHT);
    desktop.SDL_GL_SetSwapInterval(1);
    sn_error error;
    screen->renderer = sn_gl_renderer_create(&error);
    return screen->renderer ? CLI_DONE : cli_fail(&error);
}

/* SDL is left running until the process ends: SDL_Quit unloads the driver, whose memory then looks like a leak. */
static void close_display(display *screen) {
    if (screen->context) {
        widgets_destroy(screen->ui);
        sn_gl_renderer_destroy(screen->renderer);
        desktop.SDL_GL_DeleteContext(screen->context);
    }
    if (screen->window) desktop.SDL_DestroyWindow(screen->window);
    desktop.FcFini();
}

/* The window may have been resized, or moved to a screen of another density. */
static int measure(display *screen, viewer *view) {
    int size[2];
    int pixels[2];
    desktop.SDL_GetWindowSize(screen->window, &size[0], &size[1]);
    desktop.SDL_GL_GetDrawableSize(screen->window, &pixels[0], &pixels[1]);
    view->window = (area){0, 0, (float)fmax(size[0], 200), (float)fmax(size[1], 200)};
    float scale = size[0] > 0 && pixels[0] > 0 ? (float)pixels[0] / (float)size[0] : 1;
    if (scale == screen->scale) return CLI_DONE;
    sn_error error;
    widgets_destroy(screen->ui);
    screen->ui = widgets_create(scale, &error);
    screen->scale = scale;
    return screen->ui ? CLI_DONE : cli_fail(&error);
}

static void update_title(display *screen, const viewer *view) {
    const char *slash = strrchr(view->args->file, '/');
    const char *state = view->file.animator ? sn_animator_state(view->file.animator) : NULL;
    char pause[48] = "";
    if (view->paused) (void)snprintf(pause, sizeof pause, ", paused at %.2f s", view->time);
    char title[sizeof screen->title];
    (void)snprintf(title, sizeof title, "%s: %s%s%s%s%s", slash ? slash + 1 : view->args->file,
                   view->file.playables[view->file.current].name, state ? " in " : "", state ? state : "", pause,
                   *view->failure ? " (out of date)" : "");
    if (strcmp(title, screen->title) == 0) return;
    memcpy(screen->title, title, sizeof title);
    desktop.SDL_SetWindowTitle(screen->window, title);
}

static int draw(display *screen, viewer *view, bool moving) {
    area picture = view->picture = panels_picture(view);
    picture_subject *subject = &view->file.subject;
    sn_gl_group group = {subject->gl_model, &subject->playback.character, 1, subject->hidden, view->settings.skeleton};
    sn_gl_frame frame = view->frame;
    frame.width = (uint32_t)ceilf(picture.width * screen->scale);
    frame.height = (uint32_t)ceilf(picture.height * screen->scale);
    frame.no_antialiasing = moving && screen->slow_frames == SLOW_FRAMES;
    frame.groups = &group;
    frame.group_count = 1;
    sn_error error;
    if (!sn_gl_renderer_draw(screen->renderer, &frame, &error)) return cli_fail(&error);
    sn_gl_renderer_present(screen->renderer, 0, (int32_t)roundf(picture.x * screen->scale),
                           (int32_t)roundf(view->window.height * screen->scale) - (int32_t)frame.height);
    panels_draw(view, screen->ui);
    desktop.SDL_GL_SwapWindow(screen->window);
    update_title(screen, view);
    view->mouse.pressed = false;
    view->mouse.wheel = 0;
    return CLI_DONE;
}

/* Stops at a click, so that the panels see each one where it happened. Returns whether anything came. */
static bool handle_events(viewer *view, int wait) {
    SDL_Event event;
    if (!desktop.SDL_WaitEventTimeout(&event, wait)) return false;
    do viewer_handle(view, &event);
    while (!view->mouse.pressed && !view->closing && desktop.SDL_PollEvent(&event));
    return true;
}

/* A control acts as it is drawn, so each event is owed a second frame to show its effect. Otherwise a picture that
 * stands still is not drawn again. */
static int loop(display *screen, viewer *view) {
    int owed = 2;
    int status = CLI_DONE;
    Uint32 before = desktop.SDL_GetTicks();
    Uint32 watched = before;
    while (status == CLI_DONE && !view->closing) {
        bool moving = !view->paused && (view->file.animator || viewer_duration(view) > 0);
        if (handle_events(view, moving || owed ? 0 : WATCH_MILLISECONDS)) owed = 2;
        Uint32 now = desktop.SDL_GetTicks();
        double seconds = moving ? fmin((now - before) / 1000.0, 0.25) : 0;
        before = now;
        if (now - watched >= WATCH_MILLISECONDS) {
            watched = now;
            if (watcher_poll(&view->watch)) {
                (void)viewer_reload(view);
                owed = 2;
            }
        }
        if (!moving && !owed) continue;
        owed = moving ? 1 : owed - 1;
        viewer_advance(view, seconds);
        status = measure(screen, view);
        if (status == CLI_DONE) status = draw(screen, view, moving || view->mouse.held);
        Uint32 taken = desktop.SDL_GetTicks() - now;
        if (screen->slow_frames < SLOW_FRAMES)
            screen->slow_frames = taken > SLOW_MILLISECONDS ? screen->slow_frames + 1 : 0;
        /* Not every driver waits for the screen. */
        if (taken < SHORTEST_FRAME_MILLISECONDS) desktop.SDL_Delay(SHORTEST_FRAME_MILLISECONDS - taken);
    }
    return status;
}

static int run(const cli_args *args) {
    viewer view = {.args = args, .speed = 1, .settings = {.width = 1200, .height = 720}};
    if (!picture_settings_read(args, &view.settings)) return CLI_BAD_USAGE;
    view.always_path = view.settings.path;
    /* The file comes first, so that a wrong one gets its message with no window flashing up. */
    int status = viewer_read(&view);
    const char *missing = status == CLI_DONE ? desktop_load() : NULL;
    if (missing) status = no_window(missing);
    if (status != CLI_DONE) {
        viewer_close(&view);
        return status;
    }
    display screen = {0};
    status = open_display(&screen, &view.settings);
    if (status == CLI_DONE) status = measure(&screen, &view);
    if (status == CLI_DONE) status = viewer_start(&view);
    if (status == CLI_DONE) status = loop(&screen, &view);
    viewer_close(&view);
    close_display(&screen);
    return status;
}

const cli_command cli_view_command = {"view",
                                      "FILE [--clip NAME]",
                                      "Opens a window with playback controls, and reloads when the file changes.",
                                      {cli_playback_options, picture_options, cli_input_options},
                                      run};
