/* A section is a stretch of a clip on its way to becoming one page. span.c takes it through the steps below. */
#ifndef SN_BAKE_ENCODE_SECTION_H
#define SN_BAKE_ENCODE_SECTION_H

#include "bake/encode/plan.h"

/* A node's scalars: three for each of position, rotation and scale, in the order of sn_channel. */
enum { SN_SCALAR_POSITION = 0, SN_SCALAR_ROTATION = 3, SN_SCALAR_SCALE = 6, SN_SCALARS = 9 };

/* Played in part, a clip may err by this many precisions more. */
#define SN_PARTIAL_ALLOWANCE 3.0F

/* A scalar that strays by less than this share of its tolerance is a constant. */
#define SN_FOLD_SHARE 0.35F

typedef enum sn_scalar_role {
    SN_SCALAR_EXACT, /* the clip lacks it, or has it as exact keys */
    SN_SCALAR_FIXED,
    SN_SCALAR_MOVING /* a channel */
} sn_scalar_role;

/* One number over time, as an offset from the reference pose. */
typedef struct sn_scalar {
    float *values;
    size_t stride; /* 0 if one value serves every frame */
    float low, high;
    sn_scalar_role role;
    float constant;  /* all of a fixed scalar, or what a channel is counted from */
    float tolerance; /* the error in it that could use up the whole precision */
    float limit;     /* the error that it may never pass, whatever the pose would allow */

    /* Of channels only. */
    int step, finest_step;
    uint32_t slot;
    struct sn_scalar **bundle; /* its first member */
    uint32_t bundle_size;
    uint32_t index;  /* among all channels */
    int32_t *fields; /* for each frame: a key, or a residual */
    uint8_t *codes;  /* for each block */
} sn_scalar;

typedef struct sn_body {
    const sn_member *member;
    const sn_node_tolerance *tolerance;
    sn_scalar scalars[SN_SCALARS];

    /* Its rotation is rest * turn * axes * Q(scalars) * inverse(axes). */
    sn_vec3 turn; /* modified Rodrigues parameters */
    sn_vec3 axes; /* a Gibbs vector */
    sn_quat before, after;
    sn_vec3 scale_unit; /* of its scale scalars */

    float precision, vertex_precision; /* at the shell, and what morphs leave of that for its vertices */
    float finest;                      /* the least precision of it and all below it */
    float largest_scale;               /* in model space, at any frame */
    float least_scale;                 /* below this it counts as shrunk away, and its shell shrinks with it */
    float least_own_scale;             /* the same in its parent's space */
    float gain;                        /* how far its rotation is counted on to repair errors above it */
    float lever;                       /* to the furthest point that it moves */
    float stretch;                     /* of its longest axis over its shortest, in model space */
    float inertia[3][3];               /* of its shell and children, in its own space */
    float masses[2];                   /* what the next block starts with */
    uint32_t chain_length;             /* moving bodies, from a root down to this one */
    bool failing;
    uint32_t refining; /* moving bodies, from this one up, whose steps have to be finer */
} sn_body;

typedef struct sn_part {
    uint32_t first_group, group_count, row_count;
    sn_scalar **channels; /* in bundle order */
    uint32_t channel_count;
    int step_base;
} sn_part;

typedef struct sn_section {
    const sn_plan *plan;
    sn_arena arena;
    sn_error *error;
    sn_pose *source, *decoded; /* the workspace's */
    sn_pose *const *chord_ends;
    sn_dmat4 *matrices; /* two for each member */

    const double *keys; /* of the source */
    size_t key_count;
    double *times; /* of the frames */
    uint32_t intervals, block_length, block_count;
    float rate; /* 0 if the frames are uneven */

    float margin; /* the share of the precision that fitting may use */
    bool curved;  /* the source has to be probed between frames */
    bool uneven;  /* frames have to be the keys themselves */
    bool strict;  /* the last key may not be the first */
    float noise;  /* the share of the worst rounding error that the precision makes room for */
    bool noisy;   /* all of that would widen some precision */
    bool arcs, closed;
    float morph_scale; /* on the morphs' tolerances */

    sn_body *bodies; /* for each member */
    sn_scalar *morphs;
    sn_scalar *(*slots)[SN_SCALARS][SN_LANES]; /* for each group from the plan's first: NULL where there is no node */
    sn_body *(*group_bodies)[SN_LANES];        /* likewise */
    sn_part *parts;
    uint32_t part_count;
    sn_scalar **channels; /* part by part */
    uint32_t channel_count;
} sn_section;

typedef enum sn_outcome { SN_OUTCOME_DONE, SN_OUTCOME_SPLIT, SN_OUTCOME_FAILED /* with an error */ } sn_outcome;

static inline void *sn_section_alloc(sn_section *section, size_t count, size_t size) {
    return sn_arena_alloc(&section->arena, count, size, section->error);
}

static inline float sn_scalar_value(const sn_scalar *scalar, size_t frame) {
    return scalar->values[frame * scalar->stride];
}

static inline uint32_t sn_block_intervals(const sn_section *section, uint32_t block) {
    uint32_t left = section->intervals - block * section->block_length;
    return left < section->block_length ? left : section->block_length;
}

/* The frame of a key, from 0 to the block count. */
static inline uint32_t sn_key_frame(const sn_section *section, uint32_t key) {
    return key < section->block_count ? key * section->block_length : section->intervals;
}

/* The bits that a signed field needs. */
static inline unsigned sn_field_width(int32_t field) {
    unsigned width = field != 0;
    for (uint32_t rest = (uint32_t)(field < 0 ? ~field : field); rest; rest >>= 1) width++;
    return width;
}

/* The level of the row that belongs to a frame inside a block. The rows of the levels above predict it. */
static inline size_t sn_tap_level(const sn_spline_tap *tap, uint32_t frame) {
    size_t level = 0;
    while (tap->rows[level] != frame - 1) level++;
    return level;
}

/* The code of the largest step that is at most `size`. */
static inline int sn_step_below(float size) { return (int)(sn_load_u32(&size) >> 22) - SN_SPLINE_STEP_BIAS; }

/* The finest power of two that counts up to `largest` in a 16-bit word. */
static inline float sn_constant_step(float largest) {
    return ldexpf(2, ilogbf(fmaxf(largest, 1e-9F) / (INT16_MAX - 1)));
}

/* frames.c: chooses the times of the frames. */
sn_outcome sn_section_choose_frames(sn_section *section);

/* scalars.c: samples the source at those, and finds what each scalar may err by. */
bool sn_section_create_bodies(sn_section *section);
sn_outcome sn_section_sample(sn_section *section);

/* Makes each scalar that strays by less than `share` of its tolerance a constant. */
void sn_section_fold(sn_section *section, float share);

/* rotation.c: turns each body's rotations, from its rest and one for each frame or one for all, into its scalars.
 * Fails if they tumble too far for one page. */
bool sn_section_set_rotations(sn_section *section, sn_quat *const *rotations);

/* bundles.c: gives the channels their parts and slots, and once they have steps, their bundles. */
bool sn_section_list_channels(sn_section *section);
bool sn_section_bundle(sn_section *section);

/* fit.wide.c: chooses the constants, steps, keys and rows. Splits if it cannot reach the precision. */
SN_WIDE_DECLARE(sn_outcome, sn_section_fit, (sn_section * section));

/* write.c: the page's bytes, followed by padding; and the head of a clip. Each gives the size, and with NULL only that.
 */
size_t sn_section_write(const sn_section *section, uint8_t *bytes);
size_t sn_write_head(const sn_plan *plan, const sn_page_list *lists, size_t list_count, uint8_t *bytes);

/* measure.c: puts the source's pose in `source`. */
void sn_section_sample_source(sn_section *section, double time);

/* Copies what the plan reads: its members and its morphs. */
void sn_plan_copy_pose(const sn_plan *plan, const sn_pose *from, sn_pose *to);

/* The error of `decoded` against `source`, in precisions. Updates `worst` if that is not NULL. */
double sn_section_compare(sn_section *section, double time, sn_worst *worst);

#endif
