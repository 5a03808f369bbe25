#include "glyphs.h"

#include "desktop.h"

#include <GLES3/gl3.h>
#include <fcntl.h>
#include <stb_truetype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FONTS = 8, SLOTS = 4096, MAX_GLYPH_SIZE = 128 };

typedef struct font {
    stbtt_fontinfo info;
    void *bytes;
    size_t size;
} font;

struct glyphs {
    float pixels_per_em;
    font fonts[MAX_FONTS];
    int font_count;
    GLuint texture;
    int x, y, row_height; /* where the next goes */
    glyph slots[SLOTS];
};

static bool open_font(font *out, const char *path, int index, uint32_t code) {
    int file = open(path, O_RDONLY);
    if (file < 0) return false;
    struct stat about;
    out->size = fstat(file, &about) == 0 ? (size_t)about.st_size : 0;
    out->bytes = mmap(NULL, out->size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (out->bytes == MAP_FAILED) return false;
    int offset = stbtt_GetFontOffsetForIndex(out->bytes, index & 0xFFFF);
    if (offset >= 0 && stbtt_InitFont(&out->info, out->bytes, offset) && stbtt_FindGlyphIndex(&out->info, (int)code))
        return true;
    munmap(out->bytes, out->size);
    return false;
}

/* A font that has the letter, or NULL. */
static const stbtt_fontinfo *find_font(glyphs *set, uint32_t code) {
    for (int i = 0; i < set->font_count; i++)
        if (stbtt_FindGlyphIndex(&set->fonts[i].info, (int)code)) return &set->fonts[i].info;
    char name[64];
    (void)snprintf(name, sizeof name, "sans-serif:outline=true:charset=%x", code);
    FcPattern *wanted = set->font_count < MAX_FONTS ? desktop.FcNameParse((const FcChar8 *)name) : NULL;
    if (!wanted) return NULL;
    desktop.FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    desktop.FcDefaultSubstitute(wanted);
    FcResult result = FcResultNoMatch;
    FcPattern *match = desktop.FcFontMatch(NULL, wanted, &result);
    desktop.FcPatternDestroy(wanted);
    if (!match) return NULL;
    FcChar8 *path = NULL;
    int index = 0;
    desktop.FcPatternGetString(match, FC_FILE, 0, &path);
    desktop.FcPatternGetInteger(match, FC_INDEX, 0, &index);
    bool opened = path && open_font(&set->fonts[set->font_count], (const char *)path, index, code);
    desktop.FcPatternDestroy(match);
    return opened ? &set->fonts[set->font_count++].info : NULL;
}

glyphs *glyphs_create(float pixels_per_em) {
    glyphs *set = calloc(1, sizeof *set);
    uint8_t *blank = calloc(GLYPH_ATLAS_SIZE, GLYPH_ATLAS_SIZE);
    if (!set || !blank || !find_font(set, 'a')) {
        free(blank);
        free(set);
        return NULL;
    }
    set->pixels_per_em = pixels_per_em;
    glGenTextures(1, &set->texture);
    glBindTexture(GL_TEXTURE_2D, set->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, GLYPH_ATLAS_SIZE, GLYPH_ATLAS_SIZE, 0, GL_RED, GL_UNSIGNED_BYTE, blank);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    free(blank);
    return set;
}

void glyphs_destroy(glyphs *set) {
    if (!set) return;
    for (int i = 0; i < set->font_count; i++) munmap(set->fonts[i].bytes, set->fonts[i].size);
    glDeleteTextures(1, &set->texture);
    free(set);
}

uint32_t glyphs_texture(const glyphs *set) { return set->texture; }

/* A letter that no font has is the first font's box, and one that the texture has no room for is blank. */
static glyph rasterize(glyphs *set, uint32_t code) {
    const stbtt_fontinfo *info = find_font(set, code);
    if (!info) info = &set->fonts[0].info;
    float scale = stbtt_ScaleForMappingEmToPixels(info, set->pixels_per_em);
    int advance = 0;
    int box[4];
    stbtt_GetCodepointHMetrics(info, (int)code, &advance, NULL);
    stbtt_GetCodepointBitmapBox(info, (int)code, scale, scale, &box[0], &box[1], &box[2], &box[3]);
    int width = box[2] - box[0];
    int height = box[3] - box[1];
    if (set->x + width > GLYPH_ATLAS_SIZE) {
        set->y += set->row_height;
        set->x = set->row_height = 0;
    }
    if (width > MAX_GLYPH_SIZE || height > MAX_GLYPH_SIZE || set->y + height > GLYPH_ATLAS_SIZE) width = height = 0;

    uint8_t pixels[MAX_GLYPH_SIZE * MAX_GLYPH_SIZE];
    stbtt_MakeCodepointBitmap(info, pixels, width, height, width, scale, scale, (int)code);
    glBindTexture(GL_TEXTURE_2D, set->texture);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, set->x, set->y, width, height, GL_RED, GL_UNSIGNED_BYTE, pixels);
    glyph made = {code, set->x, set->y, width, height, box[0], box[1], scale * (float)advance};
    set->x += width;
    if (height > set->row_height) set->row_height = height;
    return made;
}

static uint32_t next_code(const char **text) {
    uint32_t code = (uint8_t) * (*text)++;
    int more = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : code >= 0xC0;
    if (more) code &= 0x3FU >> more;
    for (; more && (**text & 0xC0) == 0x80; more--) code = code << 6 | (*(*text)++ & 0x3F);
    return more ? '?' : code < ' ' ? ' ' : code;
}

glyph glyphs_next(glyphs *set, const char **text) {
    uint32_t code = next_code(text);
    for (uint32_t i = 0; i < SLOTS; i++) {
        glyph *slot = &set->slots[(code + i) % SLOTS];
        if (!slot->code) *slot = rasterize(set, code);
        if (slot->code == code) return *slot;
    }
    return (glyph){0};
}
