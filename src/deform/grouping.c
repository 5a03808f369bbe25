/* Lists the joints and weights of each block of vertices, in whichever form is quicker to skin. */
#include "deform/deformer.h"

#include <string.h>

enum { GROUPING_MOST_SHARED = 64 };

/* The kernel's costs, measured in rows of a shared block. */
enum { GROUPING_BLOCK_COST = 3, GROUPING_APART_ROW_COST = 2, GROUPING_APART_BLOCK_COST = 4 };

typedef struct grouping_plan {
    sn_vertex_block block;
    size_t cost;
    size_t influences[SN_LANES]; /* where each lane's start in the geometry's arrays */
    uint32_t joint_count;
    uint16_t joints[GROUPING_MOST_SHARED];
    sn_lane_row weights[GROUPING_MOST_SHARED];
} grouping_plan;

typedef struct grouping_totals {
    size_t cost, joint_entries, weight_rows;
} grouping_totals;

static void grouping_share(grouping_plan *plan, size_t lane, uint16_t joint, float weight) {
    uint32_t row = 0;
    while (row < plan->joint_count && plan->joints[row] != joint) row++;
    if (row == GROUPING_MOST_SHARED) return;
    if (row == plan->joint_count) {
        plan->joints[plan->joint_count++] = joint;
        memset(plan->weights[row], 0, sizeof(sn_lane_row));
    }
    plan->weights[row][lane] += weight;
}

static void grouping_plan_block(const sn_geometry *geometry, bool skinned, size_t block, grouping_plan *plan) {
    size_t influences = skinned ? geometry->influence_count : 0;
    size_t deepest = 1;
    plan->joint_count = 0;
    for (size_t lane = 0; lane < SN_LANES; lane++) {
        size_t vertex = block * SN_LANES + lane;
        if (vertex >= geometry->vertex_count) vertex = geometry->vertex_count - 1;
        size_t first = plan->influences[lane] = vertex * influences;
        if (influences == 0) grouping_share(plan, lane, 0, 1);
        for (size_t i = 0; i < influences; i++) {
            if (geometry->weights[first + i] == 0) continue;
            grouping_share(plan, lane, geometry->joints[first + i], geometry->weights[first + i]);
            if (i >= deepest) deepest = i + 1;
        }
    }
    size_t apart_cost = GROUPING_APART_BLOCK_COST + GROUPING_APART_ROW_COST * deepest;
    bool shared = plan->joint_count < GROUPING_MOST_SHARED && plan->joint_count <= apart_cost;
    plan->block = (sn_vertex_block){(uint16_t)(shared ? plan->joint_count : deepest), shared};
    plan->cost = GROUPING_BLOCK_COST + (shared ? plan->joint_count : apart_cost);
}

static size_t grouping_joint_entries(sn_vertex_block block) {
    return (size_t)block.weight_rows * (block.shared ? 1 : SN_LANES);
}

static grouping_totals grouping_measure(const sn_geometry *geometry, bool skinned) {
    grouping_totals totals = {0};
    grouping_plan plan;
    for (size_t i = 0; i * SN_LANES < geometry->vertex_count; i++) {
        grouping_plan_block(geometry, skinned, i, &plan);
        totals.cost += plan.cost;
        totals.joint_entries += grouping_joint_entries(plan.block);
        totals.weight_rows += plan.block.weight_rows;
    }
    return totals;
}

size_t sn_geometry_skinning_cost(const sn_geometry *geometry) { return grouping_measure(geometry, true).cost; }

static void grouping_store(const sn_deformer *deformer, const grouping_plan *plan, uint16_t *joints,
                           sn_lane_row *weights) {
    const sn_geometry *geometry = deformer->geometry;
    size_t rows = plan->block.weight_rows;
    if (plan->block.shared) {
        memcpy(joints, plan->joints, rows * sizeof *joints);
        memcpy(weights, plan->weights, rows * sizeof *weights);
        for (size_t i = 0; deformer->dual_palette && rows > 1 && i < rows * SN_LANES; i++)
            if (joints[i / SN_LANES] == geometry->joints[plan->influences[i % SN_LANES]])
                weights[i / SN_LANES][i % SN_LANES] *= -1;
        return;
    }
    for (size_t row = 0; row < rows; row++)
        for (size_t lane = 0; lane < SN_LANES; lane++) {
            joints[row * SN_LANES + lane] = geometry->joints[plan->influences[lane] + row];
            weights[row][lane] = geometry->weights[plan->influences[lane] + row];
        }
}

bool sn_deformer_group(sn_deformer *deformer, sn_error *error) {
    grouping_totals totals = grouping_measure(deformer->geometry, deformer->skin != NULL);
    deformer->blocks = sn_arena_alloc(&deformer->arena, deformer->block_count, sizeof(sn_vertex_block), error);
    uint16_t *joints = deformer->joints = sn_arena_alloc(&deformer->arena, totals.joint_entries, sizeof *joints, error);
    sn_lane_row *weights = deformer->weights = sn_deformer_rows(deformer, totals.weight_rows, error);
    if (!deformer->blocks || !joints || !weights) return false;
    grouping_plan plan;
    for (size_t i = 0; i < deformer->block_count; i++) {
        grouping_plan_block(deformer->geometry, deformer->skin != NULL, i, &plan);
        grouping_store(deformer, &plan, joints, weights);
        deformer->blocks[i] = plan.block;
        joints += grouping_joint_entries(plan.block);
        weights += plan.block.weight_rows;
    }
    return true;
}
