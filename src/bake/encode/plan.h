/* What is settled before any page is encoded: the error that each node may have, and how each clip is divided. */
#ifndef SN_BAKE_ENCODE_PLAN_H
#define SN_BAKE_ENCODE_PLAN_H

#include "bake/encode/encode.h"
#include "base/algebra.h"
#include "base/error.h"
#include "clip/spline/spline.h"

/* The share of a node's precision that its morphs may use. */
#define SN_MORPH_SHARE 0.5F

typedef struct sn_node_tolerance {
    float precision, shell; /* in model space */
    bool has_vertices;
    sn_vec3 centre, half; /* the box, in the node's space, of all vertices that follow it */
    float morph_error;    /* in the node's space: the most that a vertex moves if all morphs err by their tolerance */
    float rest_lever;     /* to the furthest point that the node moves, at rest */
    float finest;         /* the least precision of the node and all below it */
} sn_node_tolerance;

typedef struct sn_tolerances {
    sn_node_tolerance *nodes;
    float *morphs; /* the error allowed in each weight */
} sn_tolerances;

bool sn_tolerances_create(const sn_skeleton *skeleton, const sn_clip_desc *clips, uint32_t clip_count,
                          const sn_compress_desc *desc, sn_arena *arena, sn_tolerances *tolerances, sn_error *error);

/* The length of a matrix's longest axis. */
float sn_largest_scale(const sn_mat4 *matrix);

/* A node that a compressed track moves, or one above such a node. */
typedef struct sn_member {
    uint32_t node;
    int32_t parent;   /* among the members */
    uint8_t stored;   /* the set of channels that are compressed */
    uint8_t changing; /* the set that changes over time, compressed or not */
} sn_member;

typedef struct sn_plan {
    const sn_skeleton *skeleton;
    const sn_tolerances *tolerances;
    const sn_clip_desc *clip;
    size_t source_size, exact_size; /* of all tracks as exact keys, and of those that stay so */

    sn_track *steady, *changing, *exact; /* `changing` includes `exact` */
    uint32_t steady_count, changing_count, exact_count;
    bool curved; /* some compressed track is not linear between its keys */

    sn_member *members; /* parents first */
    uint32_t member_count;
    uint32_t *member_groups; /* those of a pose that hold them */
    uint32_t member_group_count;
    uint32_t *morphs; /* those that are compressed */
    uint32_t morph_count;
    uint8_t (*coverage)[3]; /* for every group */
    uint32_t first_group, end_group;

    double *keys; /* the times of all changing tracks' keys, rising; at least two */
    size_t key_count;
    uint32_t page_length; /* the most intervals that a page should have */
    size_t span_count;    /* runs of keys that are encoded apart; 0 if nothing is compressed */
} sn_plan;

/* members.c: finds the members of one plan after another, each in a time that does not grow with the skeleton. */
typedef struct sn_member_finder sn_member_finder;
sn_member_finder *sn_member_finder_create(const sn_skeleton *skeleton, const sn_tolerances *tolerances, sn_arena *arena,
                                          sn_error *error);
bool sn_plan_list_members(sn_plan *plan, sn_member_finder *finder, sn_arena *arena, sn_error *error);

/* Fills in a plan whose first three fields are set. */
bool sn_plan_clip(sn_plan *plan, sn_member_finder *finder, sn_arena *arena, sn_error *error);

/* The first key of a span, which is also the last of the span before. */
size_t sn_plan_span_start(const sn_plan *plan, size_t span);

/* Where a clip is furthest from its source. */
typedef struct sn_worst {
    double error, time;
    uint32_t node;
} sn_worst;

typedef struct sn_page_list {
    uint8_t *bytes; /* from sn_alloc: the pages, one after another */
    struct sn_page_entry {
        double time;
        size_t end;
    } * entries; /* likewise */
    size_t count;
    sn_worst worst;
    bool abandoned; /* exact keys hold this span better */
} sn_page_list;

static inline size_t sn_page_list_size(const sn_page_list *pages) {
    return pages->count ? pages->entries[pages->count - 1].end : 0;
}

/* The poses that one thread uses for all its spans. Only the values that the current plan reads mean anything. */
typedef struct sn_workspace {
    uint8_t *memory; /* from sn_alloc */
    sn_pose *source, *decoded, *chord_ends[2], *no_difference;
} sn_workspace;

bool sn_workspace_create(sn_workspace *poses, const sn_skeleton *skeleton, const sn_allocator *allocator,
                         sn_error *error);

bool sn_encode_span(const sn_plan *plan, size_t span, const sn_workspace *poses, const sn_allocator *allocator,
                    sn_page_list *pages, sn_error *error);

#endif
