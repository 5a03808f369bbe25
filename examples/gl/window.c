#include "window.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool done, const sn_error *error) {
    if (done) return;
    (void)fprintf(stderr, "%s\n", error ? error->message : SDL_GetError());
    exit(1);
}

sn_pack *open_model(const char *path) {
    sn_error error;
    sn_scene *scene = sn_import(path, NULL, &error);
    require(scene, &error);
    sn_pack *pack = sn_build_and_open(scene, &(sn_build_desc){.exact = true}, NULL, &error);
    require(pack, &error);
    sn_scene_destroy(scene);
    return pack;
}

SDL_Window *open_window(const char *title) {
    require(SDL_Init(SDL_INIT_VIDEO) == 0, NULL);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_ES);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 0);
    SDL_Window *window = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 800, 600,
                                          SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
    require(window && SDL_GL_CreateContext(window), NULL);
    SDL_GL_SetSwapInterval(1);
    return window;
}

/* SDL is left running until the process ends: SDL_Quit unloads the driver, whose memory then looks like a leak. */
void close_window(SDL_Window *window) {
    SDL_GL_DeleteContext(SDL_GL_GetCurrentContext());
    SDL_DestroyWindow(window);
}

bool next_frame(SDL_Window *window, double *seconds) {
    static Uint32 before;
    SDL_GL_SwapWindow(window);
    Uint32 now = SDL_GetTicks();
    *seconds = before ? (now - before) / 1000.0 : 0;
    before = now;
    for (SDL_Event event; SDL_PollEvent(&event);)
        if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) return false;
    return true;
}
