/* SDL and Fontconfig, loaded when the viewer opens. Linked in, they and the dozens of libraries behind them would be
 * loaded by every command, and needed on machines that never open a window. */
#ifndef SN_CLI_DESKTOP_H
#define SN_CLI_DESKTOP_H

#include <SDL.h>
#include <fontconfig/fontconfig.h>
#include <stdbool.h>

// clang-format off
#define SDL_FUNCTIONS(X) \
    X(SDL_Init) X(SDL_GetError) X(SDL_SetHint) X(SDL_GetCurrentVideoDriver) X(SDL_CreateWindow) \
    X(SDL_DestroyWindow) X(SDL_SetWindowTitle) X(SDL_SetWindowMinimumSize) X(SDL_GetWindowSize) X(SDL_PollEvent) \
    X(SDL_WaitEventTimeout) X(SDL_GetTicks) X(SDL_Delay) X(SDL_GL_SetAttribute) X(SDL_GL_CreateContext) \
    X(SDL_GL_DeleteContext) X(SDL_GL_SetSwapInterval) X(SDL_GL_SwapWindow) X(SDL_GL_GetDrawableSize)
#define FONT_FUNCTIONS(X) \
    X(FcNameParse) X(FcConfigSubstitute) X(FcDefaultSubstitute) X(FcFontMatch) X(FcPatternGetString) \
    X(FcPatternGetInteger) X(FcPatternDestroy) X(FcFini)
// clang-format on

#define DESKTOP_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)

extern struct desktop_functions {
    SDL_FUNCTIONS(DESKTOP_MEMBER)
    FONT_FUNCTIONS(DESKTOP_MEMBER)
} desktop;

/* Fills `desktop`. Returns NULL, or why it could not. */
const char *desktop_load(void);

#endif
