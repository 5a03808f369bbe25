/* Keys, and the mouse in the picture. */
#include "viewer.h"

#include <math.h>

const char *const viewer_keys[][2] = {
    {"Space", "Play or pause"},
    {"Left, Right", "Step a frame; with Shift, ten"},
    {"Home, End", "Go to the start or the end"},
    {"Up, Down", "The clip before or after"},
    {"+, -, 1", "Faster, slower, normal speed"},
    {"L", "Loop, or play once"},
    {"S", "Skeleton"},
    {"M", "Hide or show all meshes"},
    {"P", "Path on the ground"},
    {"G", "Grid"},
    {"Drag", "Orbit"},
    {"Right drag", "Pan"},
    {"Wheel", "Zoom"},
    {"F", "Frame the subject"},
    {"R", "Read the file again"},
    {"Tab", "Hide or show the panels"},
    {"H", "These keys"},
    {"Q, Esc", "Quit"},
    {NULL, NULL},
};

static void toggle_meshes(viewer *view) {
    bool *hidden = view->file.subject.hidden;
    uint32_t count = sn_pack_model(view->file.subject.playback.pack)->mesh_count;
    bool any_shown = false;
    for (uint32_t i = 0; i < count; i++) any_shown |= !hidden[i];
    for (uint32_t i = 0; i < count; i++) hidden[i] = any_shown;
}

static void press_for_playback(viewer *view, SDL_Keysym key) {
    const document *file = &view->file;
    switch (key.sym) {
    case SDLK_SPACE:
        viewer_toggle_pause(view);
        break;
    case SDLK_LEFT:
    case SDLK_RIGHT:
        viewer_seek(view, view->time + (key.sym == SDLK_LEFT ? -1 : 1) * (key.mod & KMOD_SHIFT ? 10 : 1) / 30.0);
        break;
    case SDLK_HOME:
    case SDLK_END:
        viewer_seek(view, key.sym == SDLK_HOME ? 0 : file->animator ? view->time : viewer_duration(view));
        break;
    case SDLK_UP:
    case SDLK_DOWN:
        (void)viewer_play(view,
                          (file->current + (key.sym == SDLK_UP ? file->playable_count - 1 : 1)) % file->playable_count);
        break;
    case SDLK_PLUS:
    case SDLK_EQUALS:
    case SDLK_KP_PLUS:
        view->speed = fmin(view->speed * 2, MAX_SPEED);
        break;
    case SDLK_MINUS:
    case SDLK_KP_MINUS:
        view->speed = fmax(view->speed / 2, 1.0 / 16);
        break;
    case SDLK_1:
        view->speed = 1;
        break;
    default:
        view->once ^= key.sym == SDLK_l;
    }
}

static void press(viewer *view, SDL_Keysym key) {
    picture_settings *settings = &view->settings;
    switch (key.sym) {
    case SDLK_s:
        settings->skeleton = !settings->skeleton;
        break;
    case SDLK_m:
        toggle_meshes(view);
        break;
    case SDLK_p:
        viewer_toggle_path(view);
        break;
    case SDLK_g:
        settings->no_grid = !settings->no_grid;
        break;
    case SDLK_f:
        settings->zoom = 1;
        view->pan = (sn_vec3){0, 0, 0};
        (void)viewer_aim_camera(view);
        break;
    case SDLK_r:
        (void)viewer_reload(view);
        break;
    case SDLK_TAB:
        view->hide_panels ^= !(key.mod & KMOD_ALT);
        break;
    case SDLK_h:
    case SDLK_F1:
        view->show_help = !view->show_help;
        break;
    case SDLK_q:
    case SDLK_ESCAPE:
        view->closing = key.sym == SDLK_q || !view->show_help;
        view->show_help = false;
        break;
    default:
        press_for_playback(view, key);
    }
}

static void drag(viewer *view, const SDL_MouseMotionEvent *motion) {
    const float per_unit = 0.4F * RADIANS_PER_DEGREE;
    const float steepest = 90 * RADIANS_PER_DEGREE;
    float across = (float)motion->x - view->mouse.x;
    float down = (float)motion->y - view->mouse.y;
    if (motion->state & SDL_BUTTON_LMASK) {
        view->settings.yaw -= across * per_unit;
        view->settings.pitch = fminf(fmaxf(view->settings.pitch + down * per_unit, -steepest), steepest);
    } else {
        sn_mat4 camera = sn_gl_camera_matrix(&view->frame.camera);
        float metres =
            2 * tanf(view->frame.camera.field_of_view / 2) * view->frame.camera.distance / view->picture.height;
        view->pan = vector_step(view->pan, matrix_column(&camera, 0), -across * metres);
        view->pan = vector_step(view->pan, matrix_column(&camera, 1), down * metres);
    }
}

void viewer_handle(viewer *view, const SDL_Event *event) {
    pointer *mouse = &view->mouse;
    if (event->type == SDL_QUIT) {
        view->closing = true;
    } else if (event->type == SDL_KEYDOWN) {
        press(view, event->key.keysym);
    } else if (event->type == SDL_MOUSEMOTION) {
        if (event->motion.state && area_holds(view->picture, mouse->press_x, mouse->press_y))
            drag(view, &event->motion);
        mouse->x = (float)event->motion.x;
        mouse->y = (float)event->motion.y;
    } else if (event->type == SDL_MOUSEBUTTONDOWN) {
        mouse->x = mouse->press_x = (float)event->button.x;
        mouse->y = mouse->press_y = (float)event->button.y;
        mouse->held = mouse->pressed = event->button.button == SDL_BUTTON_LEFT;
    } else if (event->type == SDL_MOUSEBUTTONUP) {
        mouse->held = false;
    } else if (event->type == SDL_MOUSEWHEEL && area_holds(view->picture, mouse->x, mouse->y)) {
        view->settings.zoom = fminf(fmaxf(view->settings.zoom * powf(1.15F, (float)event->wheel.y), 0.01F), 100);
    } else if (event->type == SDL_MOUSEWHEEL) {
        mouse->wheel += (float)event->wheel.y;
    }
}
