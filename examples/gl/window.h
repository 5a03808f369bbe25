/* What the examples with a window share. Each ends the program with a message if it fails. */
#ifndef EXAMPLE_WINDOW_H
#define EXAMPLE_WINDOW_H

#include <sinew/gl.h>
#include <sinew/tools.h>

#include <SDL.h>

void require(bool done, const sn_error *error);

/* A source, a recipe or a pack. A game would ship packs, and call sn_pack_load. */
sn_pack *open_model(const char *path);

/* With a current OpenGL ES 3.0 context. */
SDL_Window *open_window(const char *title);
void close_window(SDL_Window *window);

/* Shows what was drawn and gives the seconds since the last call. False once the user closes it or presses Escape. */
bool next_frame(SDL_Window *window, double *seconds);

#endif
