/* Arranges a geometry for the skinning kernel. */
#include "deform/deformer.h"

#include "base/error.h"
#include "deform/model.h"
#include "rig/rig.h"

#include <math.h>
#include <string.h>

enum { DEFORMER_MOST_SHARED = 64 };

bool sn_deformer_desc_check(const sn_deformer_desc *desc, sn_error *error) {
    uint32_t joints_needed = 0;
    if (!desc || !desc->geometry) return SN_FAIL(error, SN_ERROR_INVALID, "no geometry was given");
    return sn_geometry_check(desc->geometry, &joints_needed, error) &&
           (!desc->skin || sn_skin_check_fit(desc->skin, joints_needed, error));
}

static sn_lane_row *deformer_rows(sn_deformer *deformer, size_t count, sn_error *error) {
    uint8_t *memory = sn_arena_alloc(&deformer->arena, count + 1, sizeof(sn_lane_row), error);
    if (!memory) return NULL;
    return (sn_lane_row *)(void *)(memory + (0 - (uintptr_t)memory) % sizeof(sn_lane_row));
}

static void deformer_set_lane(sn_lane_row *rows, size_t lane, const float *attribute, size_t index, size_t width) {
    for (size_t i = 0; attribute && i < width; i++) rows[i][lane] = attribute[index * width + i];
}

static bool deformer_arrange_vertices(sn_deformer *deformer, sn_error *error) {
    const sn_geometry *geometry = deformer->geometry;
    deformer->row_count = geometry->normals ? SN_VERTEX_TANGENT : SN_VERTEX_NORMAL;
    if (geometry->tangents) deformer->row_count = SN_VERTEX_ROWS;
    deformer->rest = deformer_rows(deformer, (size_t)deformer->block_count * deformer->row_count, error);
    if (!deformer->rest) return false;
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        sn_lane_row *rows = deformer->rest + vertex / SN_LANES * deformer->row_count;
        deformer_set_lane(rows + SN_VERTEX_POSITION, vertex % SN_LANES, geometry->positions, vertex, 3);
        if (geometry->normals)
            deformer_set_lane(rows + SN_VERTEX_NORMAL, vertex % SN_LANES, geometry->normals, vertex, 3);
        if (geometry->tangents)
            deformer_set_lane(rows + SN_VERTEX_TANGENT, vertex % SN_LANES, geometry->tangents, vertex, 4);
    }
    return true;
}

static bool deformer_starts_block(const sn_morph_target *target, uint32_t i) {
    return i == 0 || target->vertices[i] / SN_LANES != target->vertices[i - 1] / SN_LANES;
}

static bool deformer_arrange_morph(sn_deformer *deformer, const sn_morph_target *target, sn_block_morph *morph,
                                   sn_error *error) {
    const float *normals = deformer->geometry->normals ? target->normals : NULL;
    const float *tangents = deformer->geometry->tangents ? target->tangents : NULL;
    morph->row_count = normals ? SN_VERTEX_TANGENT : SN_VERTEX_NORMAL;
    if (tangents) morph->row_count = SN_VERTEX_TANGENT + 3;
    for (uint32_t i = 0; i < target->count; i++) morph->block_count += deformer_starts_block(target, i);
    morph->blocks = sn_arena_alloc(&deformer->arena, morph->block_count, sizeof(uint32_t), error);
    morph->offsets = deformer_rows(deformer, (size_t)morph->block_count * morph->row_count, error);
    if (!morph->blocks || !morph->offsets) return false;

    size_t block = 0;
    for (uint32_t i = 0; i < target->count; i++) {
        block += i > 0 && deformer_starts_block(target, i);
        morph->blocks[block] = target->vertices[i] / SN_LANES;
        sn_lane_row *rows = morph->offsets + block * morph->row_count;
        size_t lane = target->vertices[i] % SN_LANES;
        deformer_set_lane(rows + SN_VERTEX_POSITION, lane, target->positions, i, 3);
        if (normals) deformer_set_lane(rows + SN_VERTEX_NORMAL, lane, normals, i, 3);
        if (tangents) deformer_set_lane(rows + SN_VERTEX_TANGENT, lane, tangents, i, 3);
    }
    return true;
}

static bool deformer_arrange_morphs(sn_deformer *deformer, sn_error *error) {
    const sn_geometry *geometry = deformer->geometry;
    if (geometry->morph_count == 0) return true;
    deformer->morphs = sn_arena_alloc(&deformer->arena, geometry->morph_count, sizeof(sn_block_morph), error);
    deformer->morphed = deformer_rows(deformer, (size_t)deformer->block_count * deformer->row_count, error);
    if (!deformer->morphs || !deformer->morphed) return false;
    for (uint32_t i = 0; i < geometry->morph_count; i++)
        if (!deformer_arrange_morph(deformer, &geometry->morphs[i], &deformer->morphs[i], error)) return false;
    return true;
}

/* One block's influences, in both of its possible forms. */
typedef struct deformer_plan {
    size_t first, lanes; /* its first influence in the geometry's arrays, and its vertices */
    uint32_t deepest;    /* the most influences of any vertex */
    uint32_t joint_count;
    uint16_t joints[DEFORMER_MOST_SHARED];
    sn_lane_row weights[DEFORMER_MOST_SHARED];
} deformer_plan;

static void deformer_plan_add(deformer_plan *plan, size_t lane, uint16_t joint, float weight) {
    uint32_t row = 0;
    while (row < plan->joint_count && plan->joints[row] != joint) row++;
    if (row == DEFORMER_MOST_SHARED) return;
    if (row == plan->joint_count) {
        plan->joints[plan->joint_count++] = joint;
        memset(plan->weights[row], 0, sizeof(sn_lane_row));
    }
    plan->weights[row][lane] += weight;
}

static sn_vertex_block deformer_plan_block(const sn_deformer *deformer, size_t block, deformer_plan *plan) {
    const sn_geometry *geometry = deformer->geometry;
    size_t influences = deformer->skin ? geometry->influence_count : 0;
    size_t left = geometry->vertex_count - block * SN_LANES;
    plan->first = block * SN_LANES * influences;
    plan->lanes = left < SN_LANES ? left : SN_LANES;
    plan->deepest = 1;
    plan->joint_count = 0;
    for (size_t lane = 0; lane < plan->lanes; lane++) {
        if (influences == 0) deformer_plan_add(plan, lane, 0, 1);
        for (uint32_t i = 0; i < influences; i++) {
            size_t at = plan->first + lane * influences + i;
            if (geometry->weights[at] == 0) continue;
            deformer_plan_add(plan, lane, geometry->joints[at], geometry->weights[at]);
            if (i >= plan->deepest) plan->deepest = i + 1;
        }
    }
    /* A row of the other form costs about two shared rows, and turning its sums into lanes about four. */
    bool shared = !deformer->dual_palette && plan->joint_count < DEFORMER_MOST_SHARED &&
                  plan->joint_count <= 2 * plan->deepest + 4;
    return (sn_vertex_block){(uint16_t)(shared ? plan->joint_count : plan->deepest), shared};
}

static void deformer_store_block(const sn_geometry *geometry, const deformer_plan *plan, sn_vertex_block block,
                                 uint16_t *joints, sn_lane_row *weights) {
    if (block.shared) {
        memcpy(joints, plan->joints, block.weight_rows * sizeof *joints);
        memcpy(weights, plan->weights, block.weight_rows * sizeof *weights);
        return;
    }
    for (size_t row = 0; row < block.weight_rows; row++)
        for (size_t lane = 0; lane < SN_LANES; lane++) {
            size_t at = plan->first + (lane < plan->lanes ? lane : 0) * geometry->influence_count + row;
            joints[row * SN_LANES + lane] = geometry->joints[at];
            weights[row][lane] = geometry->weights[at];
        }
}

static size_t deformer_joint_entries(sn_vertex_block block) {
    return (size_t)block.weight_rows * (block.shared ? 1 : SN_LANES);
}

static bool deformer_arrange_influences(sn_deformer *deformer, sn_error *error) {
    deformer->blocks = sn_arena_alloc(&deformer->arena, deformer->block_count, sizeof(sn_vertex_block), error);
    if (!deformer->blocks) return false;
    deformer_plan plan;
    size_t joint_entries = 0;
    size_t weight_rows = 0;
    for (size_t i = 0; i < deformer->block_count; i++) {
        deformer->blocks[i] = deformer_plan_block(deformer, i, &plan);
        joint_entries += deformer_joint_entries(deformer->blocks[i]);
        weight_rows += deformer->blocks[i].weight_rows;
    }
    uint16_t *joints = deformer->joints = sn_arena_alloc(&deformer->arena, joint_entries, sizeof *joints, error);
    sn_lane_row *weights = deformer->weights = deformer_rows(deformer, weight_rows, error);
    if (!joints || !weights) return false;
    for (size_t i = 0; i < deformer->block_count; i++) {
        sn_vertex_block block = deformer_plan_block(deformer, i, &plan);
        deformer_store_block(deformer->geometry, &plan, block, joints, weights);
        joints += deformer_joint_entries(block);
        weights += block.weight_rows;
    }
    return true;
}

static bool deformer_make_dual_palette(sn_deformer *deformer, sn_error *error) {
    const sn_skin *skin = deformer->skin;
    if (!skin || skin->skinning != SN_SKINNING_DUAL_QUATERNION || deformer->geometry->influence_count == 0) return true;
    deformer->dual_palette = sn_arena_alloc(&deformer->arena, skin->joint_count, sizeof(sn_dual_joint), error);
    return deformer->dual_palette != NULL;
}

sn_deformer *sn_deformer_create(const sn_deformer_desc *desc, sn_error *error) {
    if (!sn_deformer_desc_check(desc, error)) return NULL;
    sn_deformer *deformer = sn_alloc(&desc->allocator, 1, sizeof *deformer, error);
    if (!deformer) return NULL;
    *deformer = (sn_deformer){.geometry = desc->geometry,
                              .skin = desc->skin,
                              .simd = sn_simd_resolve(desc->simd),
                              .block_count = sn_group_count(desc->geometry->vertex_count),
                              .arena.allocator = desc->allocator};
    if (deformer_make_dual_palette(deformer, error) && deformer_arrange_vertices(deformer, error) &&
        deformer_arrange_morphs(deformer, error) && deformer_arrange_influences(deformer, error))
        return deformer;
    sn_deformer_destroy(deformer);
    return NULL;
}

void sn_deformer_destroy(sn_deformer *deformer) {
    if (deformer) sn_arena_free(&deformer->arena);
    sn_free(deformer);
}

void sn_deform(sn_deformer *deformer, const sn_mat4 *palette, const float *morph_weights, const sn_vertex_output *out) {
    const sn_geometry *geometry = deformer->geometry;
    sn_lane_row *vertices = deformer->rest;
    for (uint32_t i = 0; morph_weights && i < geometry->morph_count; i++) {
        if (morph_weights[i] == 0 || !isfinite(morph_weights[i])) continue;
        if (vertices == deformer->rest)
            vertices = memcpy(deformer->morphed, vertices,
                              (size_t)deformer->block_count * deformer->row_count * sizeof *vertices);
        SN_WIDE_PICK(deformer->simd, sn_morph_kernel)(deformer, &deformer->morphs[i], morph_weights[i]);
    }
    if (deformer->dual_palette) sn_skin_dual_palette(deformer->skin, palette, deformer->dual_palette);

    sn_vertex_output wanted = *out;
    if (!geometry->normals) wanted.normals = NULL;
    if (!geometry->tangents) wanted.tangents = NULL;
    SN_WIDE_PICK(deformer->simd, sn_skin_kernel)(deformer, vertices, palette, &wanted);
}
