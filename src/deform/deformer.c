/* Arranges a geometry for the skinning kernel. */
#include "deform/deformer.h"

#include "base/aligned.h"
#include "base/error.h"
#include "deform/model.h"
#include "rig/rig.h"

#include <math.h>
#include <string.h>

bool sn_deformer_desc_check(const sn_deformer_desc *desc, sn_error *error) {
    uint32_t joints_needed = 0;
    if (!desc || !desc->geometry) return SN_FAIL(error, SN_ERROR_INVALID, "no geometry was given");
    return sn_geometry_check(desc->geometry, &joints_needed, error) &&
           (!desc->skin || sn_skin_check_fit(desc->skin, joints_needed, error));
}

sn_lane_row *sn_deformer_rows(sn_deformer *deformer, size_t count, sn_error *error) {
    return sn_arena_alloc_aligned(&deformer->arena, count, sizeof(sn_lane_row), sizeof(sn_lane_row), error);
}

static void deformer_set_lane(sn_lane_row *rows, size_t row, size_t vertex, const float *attribute, size_t index,
                              size_t width) {
    for (size_t i = 0; attribute && i < width; i++) rows[row + i][vertex % SN_LANES] = attribute[index * width + i];
}

static bool deformer_arrange_vertices(sn_deformer *deformer, sn_error *error) {
    const sn_geometry *geometry = deformer->geometry;
    deformer->row_count = geometry->normals ? SN_VERTEX_TANGENT : SN_VERTEX_NORMAL;
    if (geometry->tangents) deformer->row_count = SN_VERTEX_ROWS;
    deformer->rest = sn_deformer_rows(deformer, (size_t)deformer->block_count * deformer->row_count, error);
    if (!deformer->rest) return false;
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        sn_lane_row *rows = deformer->rest + vertex / SN_LANES * deformer->row_count;
        deformer_set_lane(rows, SN_VERTEX_POSITION, vertex, geometry->positions, vertex, 3);
        deformer_set_lane(rows, SN_VERTEX_NORMAL, vertex, geometry->normals, vertex, 3);
        deformer_set_lane(rows, SN_VERTEX_TANGENT, vertex, geometry->tangents, vertex, 4);
    }
    return true;
}

static bool deformer_starts_block(const sn_morph_target *target, uint32_t index) {
    return index == 0 || target->vertices[index] / SN_LANES != target->vertices[index - 1] / SN_LANES;
}

static bool deformer_arrange_morph(sn_deformer *deformer, const sn_morph_target *target, sn_block_morph *morph,
                                   sn_error *error) {
    const float *normals = deformer->geometry->normals ? target->normals : NULL;
    const float *tangents = deformer->geometry->tangents ? target->tangents : NULL;
    morph->row_count = normals ? SN_VERTEX_TANGENT : SN_VERTEX_NORMAL;
    if (tangents) morph->row_count = SN_VERTEX_TANGENT + 3;
    for (uint32_t i = 0; i < target->count; i++) morph->block_count += deformer_starts_block(target, i);
    morph->blocks = sn_arena_alloc(&deformer->arena, morph->block_count, sizeof(uint32_t), error);
    morph->offsets = sn_deformer_rows(deformer, (size_t)morph->block_count * morph->row_count, error);
    if (!morph->blocks || !morph->offsets) return false;

    size_t filled = 0;
    for (uint32_t i = 0; i < target->count; i++) {
        uint32_t vertex = target->vertices[i];
        if (deformer_starts_block(target, i)) morph->blocks[filled++] = vertex / SN_LANES;
        sn_lane_row *rows = morph->offsets + (filled - 1) * morph->row_count;
        deformer_set_lane(rows, SN_VERTEX_POSITION, vertex, target->positions, i, 3);
        deformer_set_lane(rows, SN_VERTEX_NORMAL, vertex, normals, i, 3);
        deformer_set_lane(rows, SN_VERTEX_TANGENT, vertex, tangents, i, 3);
    }
    return true;
}

static bool deformer_arrange_morphs(sn_deformer *deformer, sn_error *error) {
    const sn_geometry *geometry = deformer->geometry;
    if (geometry->morph_count == 0) return true;
    deformer->morphs = sn_arena_alloc(&deformer->arena, geometry->morph_count, sizeof(sn_block_morph), error);
    deformer->morphed = sn_deformer_rows(deformer, (size_t)deformer->block_count * deformer->row_count, error);
    bool arranged = deformer->morphs && deformer->morphed;
    for (uint32_t i = 0; arranged && i < geometry->morph_count; i++)
        arranged = deformer_arrange_morph(deformer, &geometry->morphs[i], &deformer->morphs[i], error);
    return arranged;
}

static bool deformer_make_dual_palette(sn_deformer *deformer, sn_error *error) {
    const sn_skin *skin = deformer->skin;
    if (!skin || skin->skinning != SN_SKINNING_DUAL_QUATERNION || deformer->geometry->influence_count == 0) return true;
    deformer->dual_palette = sn_arena_alloc(&deformer->arena, skin->joint_count, sizeof(sn_dual_joint), error);
    deformer->followed_groups =
        sn_arena_alloc(&deformer->arena, sn_group_count(skin->joint_count), sizeof(bool), error);
    if (!deformer->dual_palette || !deformer->followed_groups) return false;
    const sn_geometry *geometry = deformer->geometry;
    for (size_t i = 0; i < (size_t)geometry->vertex_count * geometry->influence_count; i++)
        deformer->followed_groups[geometry->joints[i] / SN_LANES] = true;
    return true;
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
    if (deformer_make_dual_palette(deformer, error) && sn_deformer_group(deformer, error) &&
        deformer_arrange_vertices(deformer, error) && deformer_arrange_morphs(deformer, error))
        return deformer;
    sn_deformer_destroy(deformer);
    return NULL;
}

void sn_deformer_destroy(sn_deformer *deformer) {
    if (!deformer) return;
    sn_arena_free(&deformer->arena);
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
    for (size_t first = 0; deformer->dual_palette && first < deformer->skin->joint_count; first += SN_LANES) {
        if (!deformer->followed_groups[first / SN_LANES]) continue;
        sn_dual_joint *joints = deformer->dual_palette + first;
        SN_WIDE_PICK(deformer->simd, sn_dual_joints_kernel)(deformer->skin, palette, first, joints);
    }

    sn_vertex_output wanted = *out;
    if (!geometry->normals) wanted.normals = NULL;
    if (!geometry->tangents) wanted.tangents = NULL;
    SN_WIDE_PICK(deformer->simd, sn_skin_kernel)(deformer, vertices, palette, &wanted);
}
