/* A linearly skinned vertex lies between the places that its joints would each take it to, so the joints' boxes
 * together contain it. Dual quaternions bulge past those by an amount that pairs of joints bound. */
#include "base/algebra.h"
#include "base/sort.h"
#include "deform/deformer.h"
#include "deform/palette.h"

#include <float.h>
#include <string.h>

typedef struct bounds_joint {
    sn_box box;          /* at rest: of the vertices that it moves or, with dual quaternions, that it leads */
    float lightest_lead; /* its least weight on a vertex that it leads */
} bounds_joint;

struct sn_bounds {
    const sn_skin *dual_skin; /* NULL for linear skinning */
    sn_simd simd;
    uint32_t joint_count, morph_count;
    size_t pair_count;
    bounds_joint *joints;
    sn_box *morphs;  /* around each target's offsets, and zero */
    uint32_t *pairs; /* sorted: a leading joint << 16 | a joint that shares a vertex with it */
};

static const sn_box bounds_empty = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

static inline float bounds_min(float a, float b) { return a < b ? a : b; }
static inline float bounds_max(float a, float b) { return a > b ? a : b; }

static inline void bounds_include(sn_box *box, sn_vec3 low, sn_vec3 high) {
    box->min = (sn_vec3){bounds_min(low.x, box->min.x), bounds_min(low.y, box->min.y), bounds_min(low.z, box->min.z)};
    box->max =
        (sn_vec3){bounds_max(high.x, box->max.x), bounds_max(high.y, box->max.y), bounds_max(high.z, box->max.z)};
}

static inline sn_vec3 bounds_abs(sn_vec3 v) { return (sn_vec3){fabsf(v.x), fabsf(v.y), fabsf(v.z)}; }

/* Half the size of a box of half-size `half` after `matrix`. */
static inline sn_vec3 bounds_reach(const sn_mat4 *matrix, sn_vec3 half) {
    return vec3_add(vec3_add(vec3_scale(bounds_abs(mat4_column(matrix, 0)), half.x),
                             vec3_scale(bounds_abs(mat4_column(matrix, 1)), half.y)),
                    vec3_scale(bounds_abs(mat4_column(matrix, 2)), half.z));
}

static void bounds_add_vertex(sn_bounds *bounds, const sn_geometry *geometry, size_t influences, size_t vertex) {
    sn_vec3 position = vec3_load(geometry->positions + 3 * vertex);
    if (influences == 0) bounds_include(&bounds->joints[0].box, position, position);
    for (size_t i = 0; i < influences; i++) {
        const uint16_t *joints = geometry->joints + vertex * influences;
        float weight = geometry->weights[vertex * influences + i];
        bounds_joint *joint = &bounds->joints[joints[i]];
        if (i == 0) joint->lightest_lead = bounds_min(joint->lightest_lead, weight);
        if (i > 0 && weight == 0) continue;
        if (i > 0 && bounds->dual_skin)
            bounds->pairs[bounds->pair_count++] = (uint32_t)joints[0] << 16 | joints[i];
        else
            bounds_include(&joint->box, position, position);
    }
}

static void bounds_measure(sn_bounds *bounds, const sn_geometry *geometry, size_t influences) {
    for (uint32_t i = 0; i < bounds->joint_count; i++) bounds->joints[i] = (bounds_joint){bounds_empty, 1};
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++)
        bounds_add_vertex(bounds, geometry, influences, vertex);
    for (uint32_t i = 0; i < bounds->morph_count; i++)
        for (size_t k = 0; k < geometry->morphs[i].count; k++) {
            sn_vec3 offset = vec3_load(geometry->morphs[i].positions + 3 * k);
            bounds_include(&bounds->morphs[i], offset, offset);
        }
    bounds->pair_count = sn_sort_unique(bounds->pairs, bounds->pair_count, sizeof *bounds->pairs, sn_order_u32s);
}

sn_bounds *sn_bounds_create(const sn_deformer_desc *desc, sn_error *error) {
    if (!sn_deformer_desc_check(desc, error)) return NULL;
    sn_bounds *bounds = sn_alloc(&desc->allocator, 1, sizeof *bounds, error);
    if (!bounds) return NULL;
    const sn_geometry *geometry = desc->geometry;
    size_t influences = desc->skin ? geometry->influence_count : 0;
    bool dual = influences && desc->skin->skinning == SN_SKINNING_DUAL_QUATERNION;
    bounds->joint_count = influences ? desc->skin->joint_count : 1;
    bounds->morph_count = geometry->morph_count;
    bounds->joints = sn_alloc(&desc->allocator, bounds->joint_count, sizeof(bounds_joint), error);
    bounds->morphs = sn_alloc(&desc->allocator, bounds->morph_count, sizeof(sn_box), error);
    bounds->pairs =
        sn_alloc_raw(&desc->allocator, dual ? geometry->vertex_count : 0, influences * sizeof(uint32_t), error);
    if (!bounds->joints || !bounds->morphs || !bounds->pairs) {
        sn_bounds_destroy(bounds);
        return NULL;
    }
    bounds->dual_skin = dual ? desc->skin : NULL;
    bounds->simd = sn_simd_resolve(desc->simd);
    bounds_measure(bounds, geometry, influences);
    return bounds;
}

void sn_bounds_destroy(sn_bounds *bounds) {
    if (!bounds) return;
    sn_free(bounds->joints);
    sn_free(bounds->morphs);
    sn_free(bounds->pairs);
    sn_free(bounds);
}

/* The farthest apart that two matrices take any point of a box. */
static inline float bounds_spread(const sn_mat4 *a, const sn_mat4 *b, sn_vec3 centre, sn_vec3 half) {
    sn_mat4 difference;
    for (size_t i = 0; i < 16; i++) difference.m[i] = a->m[i] - b->m[i];
    return vec3_length(vec3_add(bounds_abs(mat4_point(&difference, centre)), bounds_reach(&difference, half)));
}

/* Joints that share vertices mostly have near indices, so a few entries save most decompositions. */
enum { BOUNDS_REMEMBERED = 16 };

typedef struct bounds_dual {
    sn_mat4 stretch;
    sn_quat turn;
} bounds_dual;

typedef struct bounds_walk {
    const sn_bounds *bounds;
    const sn_mat4 *palette;
    size_t pair;
    uint32_t remembered[BOUNDS_REMEMBERED]; /* one more than the group of eight joints */
    sn_dual_joint groups[BOUNDS_REMEMBERED][SN_LANES];
} bounds_walk;

static inline bounds_dual bounds_dual_of(bounds_walk *walk, uint32_t joint) {
    uint32_t group = joint / SN_LANES;
    sn_dual_joint *entries = walk->groups[group % BOUNDS_REMEMBERED];
    if (walk->remembered[group % BOUNDS_REMEMBERED] != group + 1) {
        const sn_bounds *bounds = walk->bounds;
        size_t first = joint - joint % SN_LANES;
        SN_WIDE_PICK(bounds->simd, sn_dual_joints_kernel)(bounds->dual_skin, walk->palette, first, entries);
        walk->remembered[group % BOUNDS_REMEMBERED] = group + 1;
    }
    bounds_dual dual = {mat4_identity(), entries[joint % SN_LANES].real};
    for (size_t i = 0; i < 12; i++) dual.stretch.m[i % 4 * 4 + i / 4] = entries[joint % SN_LANES].stretch[i];
    return dual;
}

/* How far from where its lead joint alone would put it a vertex can be. The mixed motion takes a point to the sum of
 * weight * (its place under that joint) * rotation, over the mixed rotation, whose length the angles bound below. */
static float bounds_bulge(bounds_walk *walk, uint32_t lead, sn_vec3 centre, sn_vec3 half) {
    const sn_bounds *bounds = walk->bounds;
    bounds_dual leader = bounds_dual_of(walk, lead);
    float apart = 0;
    float stretched = 0;
    float cosine = 1;
    for (; walk->pair < bounds->pair_count && bounds->pairs[walk->pair] >> 16 == lead; walk->pair++) {
        uint32_t joint = bounds->pairs[walk->pair] & 0xffff;
        bounds_dual other = bounds_dual_of(walk, joint);
        apart = bounds_max(apart, bounds_spread(walk->palette + lead, walk->palette + joint, centre, half));
        stretched = bounds_max(stretched, bounds_spread(&leader.stretch, &other.stretch, centre, half));
        cosine = bounds_min(cosine, fabsf(quat_dot(leader.turn, other.turn)));
    }
    float others = 1 - bounds->joints[lead].lightest_lead;
    return others * (stretched + (apart + 3 * stretched) / bounds_max(1 - others + others * cosine, 1e-6F));
}

sn_box sn_bounds_box(const sn_bounds *bounds, const sn_mat4 *palette, const float *morph_weights) {
    sn_box offsets = {{0, 0, 0}, {0, 0, 0}};
    for (uint32_t i = 0; morph_weights && i < bounds->morph_count; i++) {
        float weight = isfinite(morph_weights[i]) ? morph_weights[i] : 0;
        const sn_box *morph = &bounds->morphs[i];
        offsets.min = vec3_add(offsets.min, vec3_scale(weight < 0 ? morph->max : morph->min, weight));
        offsets.max = vec3_add(offsets.max, vec3_scale(weight < 0 ? morph->min : morph->max, weight));
    }
    sn_box box = bounds_empty;
    bounds_walk walk;
    walk.bounds = bounds;
    walk.palette = palette;
    walk.pair = 0;
    memset(walk.remembered, 0, sizeof walk.remembered);
    for (uint32_t i = 0; i < bounds->joint_count; i++) {
        const sn_box *rest = &bounds->joints[i].box;
        if (rest->min.x > rest->max.x) continue;
        sn_vec3 low = vec3_add(rest->min, offsets.min);
        sn_vec3 half = vec3_scale(vec3_sub(vec3_add(rest->max, offsets.max), low), 0.5F);
        sn_vec3 centre = vec3_add(low, half);
        float bulge = bounds->dual_skin ? bounds_bulge(&walk, i, centre, half) : 0;
        sn_vec3 reach = vec3_add(bounds_reach(palette + i, half), (sn_vec3){bulge, bulge, bulge});
        centre = mat4_point(palette + i, centre);
        bounds_include(&box, vec3_sub(centre, reach), vec3_add(centre, reach));
    }
    if (box.min.x > box.max.x) return box;
    /* Room for the rounding of the skinning itself. */
    sn_vec3 size = vec3_add(bounds_abs(box.min), bounds_abs(box.max));
    float slack = 2e-6F * (size.x + size.y + size.z);
    return (sn_box){vec3_sub(box.min, (sn_vec3){slack, slack, slack}),
                    vec3_add(box.max, (sn_vec3){slack, slack, slack})};
}
