/* Deals a geometry's vertices into blocks that follow few joints. */
#include "deform/deformer.h"

#include <stdlib.h>
#include <string.h>

/* Vertices move only within a window, which keeps the writing of them in the cache. */
enum { GROUPING_WINDOW = 4096, GROUPING_MOST_SHARED = 64 };

/* The kernel's costs, measured in rows of a shared block. */
enum { GROUPING_APART_ROW_COST = 2, GROUPING_APART_BLOCK_COST = 4, GROUPING_REORDERED_BLOCK_COST = 4 };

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

static void grouping_plan_block(const sn_deformer *deformer, size_t block, grouping_plan *plan) {
    const sn_geometry *geometry = deformer->geometry;
    size_t influences = deformer->skin ? geometry->influence_count : 0;
    size_t deepest = 1;
    plan->joint_count = 0;
    for (size_t lane = 0; lane < SN_LANES; lane++) {
        size_t slot = block * SN_LANES + lane;
        if (slot >= geometry->vertex_count) slot = geometry->vertex_count - 1;
        size_t first = plan->influences[lane] = (deformer->order ? deformer->order[slot] : slot) * influences;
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
    plan->cost = (shared ? plan->joint_count : apart_cost) + (deformer->order ? GROUPING_REORDERED_BLOCK_COST : 0);
}

static size_t grouping_joint_entries(sn_vertex_block block) {
    return (size_t)block.weight_rows * (block.shared ? 1 : SN_LANES);
}

static grouping_totals grouping_measure(const sn_deformer *deformer) {
    grouping_totals totals = {0};
    grouping_plan plan;
    for (size_t i = 0; i < deformer->block_count; i++) {
        grouping_plan_block(deformer, i, &plan);
        totals.cost += plan.cost;
        totals.joint_entries += grouping_joint_entries(plan.block);
        totals.weight_rows += plan.block.weight_rows;
    }
    return totals;
}

typedef struct grouping_key {
    uint64_t joints; /* the count, then the heaviest four by index */
    uint32_t vertex;
} grouping_key;

static uint64_t grouping_joint_key(const sn_geometry *geometry, size_t vertex) {
    const float *weights = geometry->weights + vertex * geometry->influence_count;
    const uint16_t *joints = geometry->joints + vertex * geometry->influence_count;
    uint16_t sorted[4] = {0};
    size_t count = 0;
    for (; count < geometry->influence_count && weights[count] != 0; count++) {
        if (count >= 4) continue;
        size_t place = count;
        for (; place > 0 && sorted[place - 1] > joints[count]; place--) sorted[place] = sorted[place - 1];
        sorted[place] = joints[count];
    }
    uint64_t key = count;
    for (size_t i = 0; i < 4; i++) key = key << 13 | (sorted[i] & 0x1fff);
    return key;
}

static int grouping_compare(const void *a, const void *b) {
    const grouping_key *first = a;
    const grouping_key *second = b;
    if (first->joints != second->joints) return first->joints < second->joints ? -1 : 1;
    return (first->vertex > second->vertex) - (first->vertex < second->vertex);
}

static bool grouping_sort(sn_deformer *deformer, sn_error *error) {
    uint32_t vertex_count = deformer->geometry->vertex_count;
    deformer->order = sn_alloc_raw(&deformer->arena.allocator, vertex_count, sizeof(uint32_t), error);
    grouping_key *keys =
        deformer->order ? sn_alloc_raw(&deformer->arena.allocator, GROUPING_WINDOW, sizeof *keys, error) : NULL;
    if (!keys) return false;
    for (uint32_t first = 0; first < vertex_count; first += GROUPING_WINDOW) {
        uint32_t count = vertex_count - first < GROUPING_WINDOW ? vertex_count - first : GROUPING_WINDOW;
        for (uint32_t i = 0; i < count; i++)
            keys[i] = (grouping_key){grouping_joint_key(deformer->geometry, first + i), first + i};
        qsort(keys, count, sizeof *keys, grouping_compare);
        for (uint32_t i = 0; i < count; i++) deformer->order[first + i] = keys[i].vertex;
    }
    sn_free(keys);
    return true;
}

/* Most meshes list neighbours together already, and those are quicker to write in their own order. */
static bool grouping_choose_order(sn_deformer *deformer, grouping_totals *totals, sn_error *error) {
    *totals = grouping_measure(deformer);
    if (totals->cost <= (size_t)deformer->block_count * (1 + GROUPING_REORDERED_BLOCK_COST)) return true;
    if (!grouping_sort(deformer, error)) return false;
    grouping_totals sorted = grouping_measure(deformer);
    if (sorted.cost < totals->cost) {
        *totals = sorted;
    } else {
        sn_free(deformer->order);
        deformer->order = NULL;
    }
    return true;
}

static void grouping_store(const sn_deformer *deformer, const grouping_plan *plan, uint16_t *joints,
                           sn_lane_row *weights) {
    const sn_geometry *geometry = deformer->geometry;
    size_t rows = plan->block.weight_rows;
    if (plan->block.shared) {
        memcpy(joints, plan->joints, rows * sizeof *joints);
        memcpy(weights, plan->weights, rows * sizeof *weights);
        for (size_t i = 0; deformer->dual_palette && i < rows * SN_LANES; i++)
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
    grouping_totals totals;
    if (!grouping_choose_order(deformer, &totals, error)) return false;
    deformer->blocks = sn_arena_alloc(&deformer->arena, deformer->block_count, sizeof(sn_vertex_block), error);
    uint16_t *joints = deformer->joints = sn_arena_alloc(&deformer->arena, totals.joint_entries, sizeof *joints, error);
    sn_lane_row *weights = deformer->weights = sn_deformer_rows(deformer, totals.weight_rows, error);
    if (!deformer->blocks || !joints || !weights) return false;
    grouping_plan plan;
    for (size_t i = 0; i < deformer->block_count; i++) {
        grouping_plan_block(deformer, i, &plan);
        grouping_store(deformer, &plan, joints, weights);
        deformer->blocks[i] = plan.block;
        joints += grouping_joint_entries(plan.block);
        weights += plan.block.weight_rows;
    }
    return true;
}
