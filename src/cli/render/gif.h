/* Animated GIFs with one palette for all frames, so that nothing flickers and what stands still costs nothing. */
#ifndef SN_CLI_GIF_H
#define SN_CLI_GIF_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct gif_writer gif_writer;

/* These fail only for want of memory, or when `out` does. Pixels are RGBA, top row first. */
gif_writer *gif_create(FILE *out, uint16_t width, uint16_t height);

/* Shows the writer a typical frame. The palette is chosen from those shown before the first is added. */
void gif_study(gif_writer *gif, const uint8_t *pixels);
bool gif_add(gif_writer *gif, const uint8_t *pixels, uint16_t centiseconds);

/* Ends the file and frees the writer, which may be NULL. */
bool gif_finish(gif_writer *gif);

#endif
