/* Letters of the system's sans-serif fonts, drawn into one texture as they are first needed. */
#ifndef SN_CLI_GLYPHS_H
#define SN_CLI_GLYPHS_H

#include <stdint.h>

enum { GLYPH_ATLAS_SIZE = 1024 };

/* In pixels. `left` and `top` run from the pen on the baseline. */
typedef struct glyph {
    uint32_t code;
    float x, y, width, height, left, top, advance;
} glyph;

typedef struct glyphs glyphs;

/* NULL if there is no font. */
glyphs *glyphs_create(float pixels_per_em);
void glyphs_destroy(glyphs *set);

/* Of one channel. */
uint32_t glyphs_texture(const glyphs *set);

/* The next letter of UTF-8 `text`, which is moved past it. */
glyph glyphs_next(glyphs *set, const char **text);

#endif
