/* The sampler's first pass: finds a moment in a page, and decodes a part's channels there into rows of values.
 * Only sample.wide.c includes this. */
#ifndef SN_CLIP_SPLINE_CHANNELS_H
#define SN_CLIP_SPLINE_CHANNELS_H

#include "base/wide/bits.h"
#include "clip/spline/spline.h"

/* A moment in a page. */
typedef struct spline_cursor {
    uint32_t block, intervals; /* the block, and its length */
    float progress;            /* of the frame through the block */
    float fraction;            /* of the way to the next frame */
    const sn_spline_tap *tap;
} spline_cursor;

/* The slots whose channels have to be decoded: those in a range that are in certain lanes. */
typedef struct spline_slots {
    unsigned first, end, lanes;
} spline_slots;

SN_INLINE uint32_t spline_find_frame(const sn_spline_page *page, double seconds, float *fraction) {
    if (page->rate > 0) {
        double position = seconds * page->rate;
        position = position > 0 ? position < page->intervals ? position : page->intervals : 0;
        uint32_t frame = (uint32_t)(int32_t)position;
        *fraction = (float)(position - frame);
        return frame;
    }
    size_t frame = 0;
    for (size_t left = page->intervals + 1; left > 1; left -= left / 2)
        frame += sn_load_f32(page->times + 4 * (frame + left / 2)) <= seconds ? left / 2 : 0;
    double from = sn_load_f32(page->times + 4 * frame);
    bool between = frame < page->intervals && seconds > from;
    *fraction = between ? (float)((seconds - from) / (sn_load_f32(page->times + 4 * frame + 4) - from)) : 0;
    return (uint32_t)frame;
}

SN_INLINE spline_cursor spline_seek(const sn_spline_page *page, double seconds) {
    spline_cursor cursor;
    uint32_t frame = spline_find_frame(page, seconds, &cursor.fraction);
    cursor.block = (frame - (frame == page->intervals)) / page->block_length;
    uint32_t first = cursor.block * page->block_length;
    cursor.intervals = page->intervals - first < page->block_length ? page->intervals - first : page->block_length;
    cursor.tap = sn_spline_tap_at(cursor.intervals, frame - first);
    cursor.progress = (float)(int32_t)(frame - first) / (float)(int32_t)cursor.intervals;
    return cursor;
}

/* Where the decoding of a part has got to. */
typedef struct spline_streams {
    const uint8_t *rows[SN_SPLINE_LEVELS];
    const uint8_t *key, *codes;
    ptrdiff_t next_key;
} spline_streams;

/* Finds the keys and rows that the cursor needs, and unpacks the rows' widths. */
SN_INLINE spline_streams spline_find_streams(const sn_spline_part *part, const spline_cursor *cursor,
                                             uint8_t widths[SN_SPLINE_LEVELS][SN_SPLINE_MAX_BUNDLES]) {
    static const uint8_t no_rows[3 * SN_SPLINE_MAX_BUNDLES] = {0};
    spline_streams streams;
    streams.key = sn_spline_key(part, cursor->block);
    streams.next_key = sn_spline_key(part, cursor->block + 1) - streams.key;
    /* A long clip's block is seldom in the cache. Most blocks are no longer than this, so their rows arrive together.
     */
    if (part->size > 8192) {
        SN_UNROLL for (size_t line = 1; line <= 10; line++) SN_PREFETCH(streams.key + line * SN_CACHE_LINE);
    }
    SN_PREFETCH(streams.key + streams.next_key);
    const uint8_t *lengths = streams.key + part->key_size;
    streams.codes = lengths + cursor->intervals - 2;
    if (SN_RARELY(cursor->intervals == 1)) lengths = streams.codes = no_rows;
    const uint8_t *first_row = streams.codes + 2 * (size_t)part->bundle_count;
    SN_UNROLL for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) {
        streams.rows[level] = first_row + (bytes_sum(lengths, cursor->tap->rows[level]) << part->unit);
        SN_PREFETCH(streams.rows[level] + SN_CACHE_LINE);
    }
    size_t bundle = 0;
    do {
        SN_UNROLL for (size_t level = 0; level < SN_SPLINE_LEVELS; level++)
            bytes_from_nibbles(streams.rows[level] + bundle / 2, sn_spline_widths, widths[level] + bundle);
    } while (SN_RARELY((bundle += 16) < part->bundle_count));
    SN_UNROLL for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) streams.rows[level] +=
        (part->bundle_count + 1) / 2;
    return streams;
}

SN_INLINE wide spline_take_row(const uint8_t **row, size_t width, bool narrow) {
    const uint8_t *fields = *row;
    *row += width;
    return narrow ? wide_unpack_narrow(fields, width) : wide_unpack(fields, width);
}

/* Decoded bundles wait here, since a loop that also moved them to their slots would stall on each. */
typedef struct spline_staging {
    alignas(SN_POSE_ALIGNMENT) float values[SN_SPLINE_MAX_BUNDLES * 2 * SN_LANES]; /* with arcs, in pairs */
    uint16_t slots[SN_SPLINE_MAX_BUNDLES * SN_LANES];
} spline_staging;

SN_INLINE void spline_stage(spline_staging *staging, size_t first, const uint8_t *channels, bool arcs, wide value,
                            wide change) {
    uint16_t slots[SN_LANES];
    memcpy(slots, channels, sizeof slots);
    for (size_t lane = 0; lane < SN_LANES; lane++) slots[lane] &= 1023;
    memcpy(staging->slots + first, slots, sizeof slots);
    wide_store(staging->values + (first << arcs), arcs ? wide_zip_low(value, change) : value);
    if (arcs) wide_store(staging->values + 2 * first + SN_LANES, wide_zip_high(value, change));
}

SN_INLINE void spline_scatter(const spline_staging *staging, size_t count, bool arcs, float *values) {
    for (size_t first = 0; first < count; first += SN_LANES) {
        SN_UNROLL for (unsigned lane = 0; lane < SN_LANES; lane++) memcpy(
            values + ((size_t)staging->slots[first + lane] << arcs),
            staging->values + (first << arcs) + (arcs ? 2 * sn_spline_pair_lane(lane) : lane), sizeof(float) << arcs);
    }
}

/* With `arcs` a slot gets its channel's value at the frame and its change to the next; without, the value now.
 * `narrow` says that no row has fields of more than 16 bits. */
SN_INLINE void spline_decode_channels(const sn_spline_part *part, const spline_cursor *cursor, bool arcs, bool narrow,
                                      const spline_slots *wanted, float *values) {
    uint8_t widths[SN_SPLINE_LEVELS][SN_SPLINE_MAX_BUNDLES];
    spline_streams streams = spline_find_streams(part, cursor, widths);
    wide weights[SN_SPLINE_LEVELS];
    wide slopes[SN_SPLINE_LEVELS];
    SN_UNROLL for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) {
        slopes[level] = wide_splat(cursor->tap->slopes[level]);
        weights[level] = wide_splat(cursor->tap->weights[level]);
        if (!arcs) weights[level] = wide_madd(slopes[level], wide_splat(cursor->fraction), weights[level]);
    }
    float stride = 1 / (float)(int32_t)cursor->intervals;
    wide progress = wide_splat(arcs ? cursor->progress : cursor->progress + cursor->fraction * stride);

    spline_staging staging;
    size_t staged = 0;
    const uint8_t *channels = part->channels;
    unsigned step_base = part->step_base + SN_SPLINE_STEP_BIAS;
    for (size_t bundle = 0, end = part->bundle_count; bundle < end; bundle++, channels += 2 * SN_LANES) {
        const uint8_t *key = streams.key;
        size_t key_width = part->key_widths[bundle];
        streams.key += key_width;
        if (wanted && !wide_any_slot(channels, wanted->first, wanted->end, wanted->lanes)) {
            SN_UNROLL for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) streams.rows[level] +=
                widths[level][bundle];
            continue;
        }
        wide step = wide_half_octaves(channels, step_base);
        wide from = wide_unpack(key, key_width);
        wide span = wide_sub(wide_unpack(key + streams.next_key, key_width), from);
        wide value = wide_mul(wide_madd(span, progress, from), step);
        span = wide_mul(span, wide_mul(step, wide_splat(stride)));
        step = wide_add_half_octaves(step, sn_load_u32(streams.codes + 2 * bundle), SN_SPLINE_FINEST_DETAIL);

        wide residual = spline_take_row(&streams.rows[0], widths[0][bundle], narrow);
        wide detail = wide_mul(residual, weights[0]);
        wide change = wide_mul(residual, slopes[0]);
        SN_UNROLL for (size_t level = 1; level < SN_SPLINE_LEVELS; level++) {
            residual = spline_take_row(&streams.rows[level], widths[level][bundle], narrow);
            detail = wide_madd(residual, weights[level], detail);
            change = wide_madd(residual, slopes[level], change);
        }
        spline_stage(&staging, staged, channels, arcs, wide_madd(detail, step, value), wide_madd(change, step, span));
        staged += SN_LANES;
    }
    spline_scatter(&staging, staged, arcs, values);
}

/* It takes copies, so that its callers can keep their own in registers. */
static SN_NO_INLINE void spline_decode_some(sn_spline_part part, spline_cursor cursor, bool arcs, spline_slots wanted,
                                            float *values) {
    if (arcs)
        spline_decode_channels(&part, &cursor, true, false, &wanted, values);
    else
        spline_decode_channels(&part, &cursor, false, false, &wanted, values);
}

/* Floats in a row of values. */
SN_INLINE size_t spline_row_size(bool arcs) { return arcs ? 2 * SN_LANES : SN_LANES; }

/* May clear two rows more. */
SN_INLINE void spline_clear_rows(float *values, size_t first_row, size_t end_row, bool arcs) {
    /* Not +0, which compilers would turn into a call of memset. */
    wide zero = wide_splat(-0.0F);
    size_t size = spline_row_size(arcs);
    for (size_t i = first_row * size; i < end_row * size; i += 3 * size) {
        SN_UNROLL for (size_t k = 0; k < 3 * size; k += SN_LANES) wide_store(values + i + k, zero);
    }
}

#endif
