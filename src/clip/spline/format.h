/* The bytes of a compressed clip, which docs/pack-format.md describes. Readers here trust them: see check.c.
 *
 * A clip is a head and then pages. A page holds a stretch of time and needs no other. It is made of parts, each of
 * which holds a run of groups: 8 nodes, or after the last of those 8 morphs. */
#ifndef SN_CLIP_SPLINE_FORMAT_H
#define SN_CLIP_SPLINE_FORMAT_H

#include "base/bytes.h"
#include "base/simd.h"

enum {
    SN_SPLINE_PADDING = 32, /* readable bytes that must follow a page */
    SN_SPLINE_HEAD_SIZE = 19,
    SN_SPLINE_ENTRY_SIZE = 16,
    SN_SPLINE_PAGE_HEADER_SIZE = 8,
    SN_SPLINE_PART_HEADER_SIZE = 16,

    SN_SPLINE_BLOCK = 16, /* the most intervals in a block */
    SN_SPLINE_LEVELS = 4, /* of bisection in a block */
    SN_SPLINE_MAX_WIDTH = 24,
    SN_SPLINE_MAX_ROWS = 127, /* of values in a part; one more takes the unused lanes */
    SN_SPLINE_MAX_GROUPS = 32,
    SN_SPLINE_MAX_BUNDLES = 128,
    SN_SPLINE_MAX_UNIT = 8,

    /* Steps are counted in half octaves. */
    SN_SPLINE_STEP_BIAS = 128,
    SN_SPLINE_STEP_RANGE = 64, /* within a part */
    SN_SPLINE_MAX_STEP_BASE = 120,
    SN_SPLINE_MAX_STEP = SN_SPLINE_MAX_STEP_BASE + SN_SPLINE_STEP_RANGE - 1,
    SN_SPLINE_TWO_WORDS = 1,     /* in the step of a set of constants, which is otherwise even */
    SN_SPLINE_WORD_STEPS = 32,   /* in a 16-bit word */
    SN_SPLINE_FINEST_DETAIL = -1 /* a block's step at code 0, from the channel's own */
};

/* A group's flags. The first two are shifted left by the sn_channel; a group of morphs uses them as they are. */
enum { SN_SPLINE_ANIMATED = 1, SN_SPLINE_CONSTANT = 8, SN_SPLINE_AXES = 64, SN_SPLINE_TURN = 128 };

/* The bits in each field of a row, by its width nibble. */
static const uint8_t sn_spline_widths[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 24};

static inline float sn_spline_step(int code) {
    uint32_t bits = (uint32_t)(code + SN_SPLINE_STEP_BIAS) << 22;
    return sn_load_f32(&bits);
}

/* Where pairs of values have to land for one shuffle to separate them in lane order. It is its own inverse. */
static inline unsigned sn_spline_pair_lane(unsigned lane) { return (lane & 1) | (lane & 2) << 1 | (lane & 4) >> 1; }

/* How the rows of a block shape one of its frames. */
typedef struct sn_spline_tap {
    float weights[SN_SPLINE_LEVELS];
    float slopes[SN_SPLINE_LEVELS]; /* from each weight to the next frame's */
    uint8_t rows[SN_SPLINE_LEVELS]; /* row r holds the residuals of frame r + 1 */
} sn_spline_tap;

extern const sn_spline_tap sn_spline_taps[];

static inline const sn_spline_tap *sn_spline_tap_at(uint32_t intervals, uint32_t frame) {
    return sn_spline_taps + intervals * (intervals + 1) / 2 - 1 + frame;
}

typedef struct sn_spline_head {
    uint32_t page_count;
    float error, error_time;
    uint32_t error_node;
    uint32_t first_group, end_group;
    const uint8_t *entries; /* for each page */
    const uint8_t
        *coverage; /* for each group, the lanes that have a position, a rotation and a scale; or NULL for all */
    size_t size;   /* the first page starts here */
} sn_spline_head;

SN_INLINE sn_spline_head sn_spline_read_head(const uint8_t *bytes) {
    sn_spline_head head = {.page_count = sn_load_u32(bytes),
                           .error = sn_load_f32(bytes + 4),
                           .error_time = sn_load_f32(bytes + 8),
                           .error_node = sn_load_u16(bytes + 12),
                           .first_group = sn_load_u16(bytes + 14),
                           .end_group = sn_load_u16(bytes + 16),
                           .entries = bytes + SN_SPLINE_HEAD_SIZE};
    head.size = SN_SPLINE_HEAD_SIZE + (size_t)head.page_count * SN_SPLINE_ENTRY_SIZE;
    if (bytes[18]) {
        head.coverage = bytes + head.size;
        head.size += 3 * (size_t)(head.end_group - head.first_group);
    }
    return head;
}

static inline double sn_spline_page_time(const sn_spline_head *head, size_t page) {
    return sn_load_f64(head->entries + page * SN_SPLINE_ENTRY_SIZE);
}

/* Bytes from the start of the first page to the start of `page`, which may be the page count. */
static inline uint32_t sn_spline_page_offset(const sn_spline_head *head, size_t page) {
    return page ? sn_load_u32(head->entries + (page - 1) * SN_SPLINE_ENTRY_SIZE + 8) : 0;
}

static inline uint32_t sn_spline_page_size(const sn_spline_head *head, size_t page) {
    return sn_spline_page_offset(head, page + 1) - sn_spline_page_offset(head, page);
}

static inline uint32_t sn_spline_page_checksum(const sn_spline_head *head, size_t page) {
    return sn_load_u32(head->entries + page * SN_SPLINE_ENTRY_SIZE + 12);
}

/* The last page that starts by `seconds`, or else the first. */
SN_INLINE uint32_t sn_spline_find_page(const sn_spline_head *head, double seconds) {
    uint32_t page = 0;
    for (uint32_t left = head->page_count; left > 1; left -= left / 2)
        page += sn_spline_page_time(head, page + left / 2) <= seconds ? left / 2 : 0;
    return page;
}

typedef struct sn_spline_page {
    float rate; /* frames a second; or 0, when `times` gives each frame's seconds from the page's start */
    uint32_t intervals;
    uint32_t block_length; /* intervals in each block but the last */
    bool arcs;             /* rotations follow the arc between frames, not the chord of their parameters */
    const uint8_t *times;
    const uint8_t *parts;
} sn_spline_page;

SN_INLINE sn_spline_page sn_spline_read_page(const uint8_t *bytes) {
    sn_spline_page page = {.rate = sn_load_f32(bytes),
                           .intervals = sn_load_u16(bytes + 4),
                           .block_length = bytes[6],
                           .arcs = bytes[7] != 0,
                           .times = bytes + SN_SPLINE_PAGE_HEADER_SIZE};
    page.parts = page.times + (page.rate > 0 ? 0 : sizeof(float) * (page.intervals + 1));
    return page;
}

/* Channels are stored in bundles of 8 that share their widths. */
typedef struct sn_spline_part {
    uint32_t size;
    uint32_t group_count, channel_count, bundle_count, row_count;
    uint32_t key_size;
    uint32_t unit; /* offsets and lengths are in units of 1 << unit bytes */
    bool broad;    /* some row has fields of more than 16 bits */
    uint32_t step_base;
    const uint8_t *flags;      /* for each group */
    const uint8_t *key_widths; /* for each bundle */
    const uint8_t *channels;   /* 16 bits for each lane of each bundle: its step above the base << 10 | its slot */
    const uint8_t *rotation_constants, *constants; /* the sets of each group's rotations, and all its others */
    const uint8_t *offsets;                        /* 16 bits for each key, from here */
} sn_spline_part;

SN_INLINE sn_spline_part sn_spline_read_part(const uint8_t *bytes) {
    sn_spline_part part = {.size = sn_load_u32(bytes),
                           .channel_count = sn_load_u16(bytes + 4),
                           .key_size = sn_load_u16(bytes + 6),
                           .group_count = bytes[12],
                           .row_count = bytes[13],
                           .unit = bytes[14] & 127,
                           .broad = bytes[14] >> 7,
                           .step_base = bytes[15],
                           .flags = bytes + SN_SPLINE_PART_HEADER_SIZE};
    part.bundle_count = (part.channel_count + SN_LANES - 1) / SN_LANES;
    part.key_widths = part.flags + part.group_count;
    part.channels = part.key_widths + part.bundle_count;
    part.rotation_constants = part.channels + 2 * SN_LANES * (size_t)part.bundle_count;
    part.constants = part.rotation_constants + sn_load_u16(bytes + 8);
    part.offsets = part.constants + sn_load_u16(bytes + 10);
    return part;
}

static inline const uint8_t *sn_spline_key(const sn_spline_part *part, size_t key) {
    return part->offsets + ((size_t)sn_load_u16(part->offsets + 2 * key) << part->unit);
}

/* A set of constants is a lane mask, a step, and then row by row a 16-bit multiple of the step for each of the lanes.
 * With SN_SPLINE_TWO_WORDS, finer words for them all come first. */
static inline size_t sn_spline_constants_size(const uint8_t *set, size_t rows) {
    return 2 + (2 * rows * sn_count_bits(set[0]) << (set[1] & SN_SPLINE_TWO_WORDS));
}

#endif
