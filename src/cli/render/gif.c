#include "gif.h"

#include <cgif.h>
#include <math.h>
#include <stdlib.h>

/* The 256th index marks the pixels that have not changed. */
enum { COLORS = 255, BIN_BITS = 7, BINS = 1 << 3 * BIN_BITS, ALL_COLORS = 1 << 24 };

typedef struct shade {
    float color[3];
    float weight;
} shade;

/* A run of shades that one palette entry stands for. */
typedef struct cluster {
    shade *shades;
    size_t count;
    double mean[3], spread[3];
} cluster;

struct gif_writer {
    FILE *out;
    CGIF *file;
    uint16_t width, height;
    shade *shades; /* each with the first colour that fell into its bin, and a count */
    size_t shade_count;
    uint32_t *bins;   /* a shade's index plus 1 */
    uint8_t *nearest; /* for every colour met so far, its index plus 1 */
    uint8_t *indices;
    uint8_t palette[COLORS][3];
};

gif_writer *gif_create(FILE *out, uint16_t width, uint16_t height) {
    gif_writer *gif = calloc(1, sizeof *gif);
    if (!gif) return NULL;
    /* Of the large tables only the pages that are touched take memory. */
    *gif = (gif_writer){.out = out,
                        .width = width,
                        .height = height,
                        .shades = calloc(BINS, sizeof(shade)),
                        .bins = calloc(BINS, sizeof(uint32_t)),
                        .nearest = calloc(ALL_COLORS, 1),
                        .indices = calloc(width, height)};
    if (gif->shades && gif->bins && gif->nearest && gif->indices) return gif;
    (void)gif_finish(gif);
    return NULL;
}

void gif_study(gif_writer *gif, const uint8_t *pixels) {
    for (size_t i = 0; i < (size_t)gif->width * gif->height; i++, pixels += 4) {
        uint32_t bin = 0;
        for (int c = 0; c < 3; c++) bin = bin << BIN_BITS | pixels[c] >> (8 - BIN_BITS);
        if (!gif->bins[bin]) {
            gif->shades[gif->shade_count++] = (shade){{pixels[0], pixels[1], pixels[2]}, 0};
            gif->bins[bin] = (uint32_t)gif->shade_count;
        }
        gif->shades[gif->bins[bin] - 1].weight++;
    }
}

static cluster measure(shade *shades, size_t count) {
    cluster group = {.shades = shades, .count = count};
    for (int c = 0; c < 3 && count; c++) {
        double weight = 0;
        double sum = 0;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            double value = shades[i].color[c];
            weight += shades[i].weight;
            sum += shades[i].weight * value;
            squares += shades[i].weight * value * value;
        }
        group.mean[c] = sum / weight;
        group.spread[c] = count > 1 ? squares - sum * sum / weight : 0;
    }
    return group;
}

/* Cuts the cluster that errs most in any channel at its mean, into itself and a new last one. */
static void split_worst(cluster *clusters, size_t count) {
    cluster *worst = clusters;
    int channel = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        if (clusters[i / 3].spread[i % 3] <= worst->spread[channel]) continue;
        worst = &clusters[i / 3];
        channel = (int)(i % 3);
    }
    size_t below = 0;
    for (size_t i = 0; i < worst->count; i++) {
        shade held = worst->shades[i];
        if (held.color[channel] > worst->mean[channel]) continue;
        worst->shades[i] = worst->shades[below];
        worst->shades[below++] = held;
    }
    clusters[count] = measure(worst->shades + below, worst->count - below);
    *worst = measure(worst->shades, below);
}

static void choose_palette(gif_writer *gif) {
    /* By plain counts the backdrop would take the colours that a small bright detail needs. */
    for (size_t i = 0; i < gif->shade_count; i++) gif->shades[i].weight = powf(gif->shades[i].weight, 0.75F);
    cluster clusters[COLORS] = {measure(gif->shades, gif->shade_count)};
    for (size_t count = 1; count < COLORS; count++) split_worst(clusters, count);
    for (size_t i = 0; i < COLORS; i++)
        for (int c = 0; c < 3; c++) gif->palette[i][c] = (uint8_t)lround(clusters[i].mean[c]);
}

static uint8_t find_nearest(const gif_writer *gif, const uint8_t *pixel) {
    int best = 0;
    int least = INT32_MAX;
    for (int i = 0; i < COLORS; i++) {
        int red = gif->palette[i][0] - pixel[0];
        int green = gif->palette[i][1] - pixel[1];
        int blue = gif->palette[i][2] - pixel[2];
        int distance = 3 * red * red + 4 * green * green + 2 * blue * blue;
        if (distance >= least) continue;
        least = distance;
        best = i;
    }
    return (uint8_t)best;
}

static int write_bytes(void *out, const uint8_t *bytes, const size_t size) {
    return fwrite(bytes, 1, size, out) == size ? 0 : -1;
}

bool gif_add(gif_writer *gif, const uint8_t *pixels, uint16_t centiseconds) {
    if (!gif->file) {
        choose_palette(gif);
        gif->file = cgif_newgif(&(CGIF_Config){.pGlobalPalette = gif->palette[0],
                                               .numGlobalPaletteEntries = COLORS,
                                               .attrFlags = CGIF_ATTR_IS_ANIMATED,
                                               .width = gif->width,
                                               .height = gif->height,
                                               .pWriteFn = write_bytes,
                                               .pContext = gif->out});
        if (!gif->file) return false;
    }
    for (size_t i = 0; i < (size_t)gif->width * gif->height; i++, pixels += 4) {
        uint8_t *known = &gif->nearest[pixels[0] << 16 | pixels[1] << 8 | pixels[2]];
        if (!*known) *known = find_nearest(gif, pixels) + 1;
        gif->indices[i] = *known - 1;
    }
    CGIF_FrameConfig frame = {.pImageData = gif->indices,
                              .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW,
                              .delay = centiseconds};
    return cgif_addframe(gif->file, &frame) == CGIF_OK;
}

bool gif_finish(gif_writer *gif) {
    if (!gif) return false;
    bool whole = gif->file && cgif_close(gif->file) == CGIF_OK;
    free(gif->shades);
    free(gif->bins);
    free(gif->nearest);
    free(gif->indices);
    free(gif);
    return whole;
}
