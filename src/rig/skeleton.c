#include "base/algebra.h"
#include "base/error.h"
#include "rig/names.h"
#include "rig/rig.h"
#include "sinew/humanoid.h"

#include <string.h>

static bool skeleton_check_node(const sn_node *node, uint32_t node_count, sn_error *error) {
    if (node->parent < SN_NONE || node->parent >= (int32_t)node_count)
        return SN_FAIL(error, SN_ERROR_INVALID, "its parent %d does not exist", (int)node->parent);
    sn_quat q = node->rest.rotation;
    if (!vec3_is_finite(node->rest.position) || !vec3_is_finite(node->rest.scale) || !isfinite(quat_dot(q, q)))
        return SN_FAIL(error, SN_ERROR_INVALID, "its transform is not finite");
    return true;
}

static bool skeleton_copy_nodes(sn_skeleton *skeleton, const sn_skeleton_desc *desc, sn_error *error) {
    skeleton->nodes = sn_arena_copy(&skeleton->arena, desc->nodes, desc->node_count, sizeof(sn_node), error);
    if (!skeleton->nodes) return false;
    for (uint32_t i = 0; i < desc->node_count; i++) {
        sn_node *node = &skeleton->nodes[i];
        node->name = sn_arena_string(&skeleton->arena, node->name, error);
        if (!node->name) return false;
        if (!skeleton_check_node(node, desc->node_count, error))
            return SN_FAIL_AT(error, "node %u '%s'", (unsigned)i, node->name);
        /* Normalising what is a unit already would change its last bits on each trip through a pack. */
        if (fabsf(quat_dot(node->rest.rotation, node->rest.rotation) - 1) > 3e-7F)
            node->rest.rotation = dquat_narrow(dquat_normalize(quat_widen(node->rest.rotation)));
    }
    return true;
}

static bool skeleton_copy_morphs(sn_skeleton *skeleton, const sn_skeleton_desc *desc, sn_error *error) {
    skeleton->morphs = sn_arena_copy(&skeleton->arena, desc->morphs, desc->morph_count, sizeof(sn_morph), error);
    if (!skeleton->morphs) return false;
    for (uint32_t i = 0; i < desc->morph_count; i++) {
        sn_morph *morph = &skeleton->morphs[i];
        morph->name = sn_arena_string(&skeleton->arena, morph->name, error);
        if (!morph->name) return false;
        if (morph->node < SN_NONE || morph->node >= (int32_t)desc->node_count || !isfinite(morph->rest))
            return SN_FAIL(error, SN_ERROR_INVALID,
                           "morph %u '%s': its node does not exist or its weight is not finite", (unsigned)i,
                           morph->name);
    }
    return true;
}

static bool skeleton_copy_roles(sn_skeleton *skeleton, const int32_t *roles, sn_error *error) {
    if (!roles) return true;
    for (int role = 0; role < SN_ROLE_COUNT; role++)
        if (roles[role] < SN_NONE || roles[role] >= (int32_t)skeleton->node_count)
            return SN_FAIL(error, SN_ERROR_INVALID, "the node for %s does not exist", sn_role_name(role));
    skeleton->roles = sn_arena_copy(&skeleton->arena, roles, SN_ROLE_COUNT, sizeof *roles, error);
    return skeleton->roles != NULL;
}

/* Reports a cycle, given a node that no root reaches. */
static bool skeleton_refuse_cycle(const sn_skeleton *skeleton, int32_t node, sn_error *error) {
    for (uint32_t step = 0; step < skeleton->node_count; step++) node = skeleton->nodes[node].parent;
    return SN_FAIL(error, SN_ERROR_INVALID, "node %d '%s' is its own ancestor", (int)node, skeleton->nodes[node].name);
}

/* Breadth first. Neighbours in the order then rarely depend on each other, so the processor overlaps their work. */
static bool skeleton_order_nodes(sn_skeleton *skeleton, sn_error *error) {
    uint32_t count = skeleton->node_count;
    skeleton->order = sn_arena_alloc(&skeleton->arena, count, 2 * sizeof(uint16_t), error);
    if (!skeleton->order) return false;
    skeleton->order_parents = skeleton->order + count;
    struct family {
        uint16_t first_child, next_sibling; /* one more than the index, so that 0 is none */
        bool reached;
    } *family = sn_alloc(sn_skeleton_allocator(skeleton), count, sizeof *family, error);
    if (!family) return false;

    for (uint32_t node = count; node-- > 0;) {
        int32_t parent = skeleton->nodes[node].parent;
        if (parent == SN_NONE) continue;
        family[node].next_sibling = family[parent].first_child;
        family[parent].first_child = (uint16_t)(node + 1);
    }
    uint32_t placed = 0;
    for (uint32_t node = 0; node < count; node++)
        if (skeleton->nodes[node].parent == SN_NONE) skeleton->order[placed++] = (uint16_t)node;
    skeleton->root_count = placed;
    for (uint32_t i = 0; i < placed; i++) {
        uint16_t parent = skeleton->order[i];
        family[parent].reached = true;
        for (uint32_t child = family[parent].first_child; child; child = family[child - 1].next_sibling) {
            skeleton->order_parents[placed] = parent;
            skeleton->order[placed++] = (uint16_t)(child - 1);
        }
    }
    uint32_t lost = 0;
    while (lost < count && family[lost].reached) lost++;
    sn_free(family);
    return lost == count || skeleton_refuse_cycle(skeleton, (int32_t)lost, error);
}

static bool skeleton_make_rest(sn_skeleton *skeleton, sn_error *error) {
    const sn_allocator *allocator = sn_skeleton_allocator(skeleton);
    void *memory = sn_alloc(allocator, 1, sn_pose_extent(skeleton->node_count, skeleton->morph_count), error);
    if (!memory) return false;
    sn_pose *rest = skeleton->rest = sn_pose_lay_out(memory, skeleton);
    sn_pose_clear(rest);
    for (int32_t i = 0; i < (int32_t)skeleton->node_count; i++) {
        sn_transform transform = skeleton->nodes[i].rest;
        sn_pose_set_position(rest, i, transform.position);
        sn_pose_put_rotation(rest, (uint32_t)i, transform.rotation);
        sn_pose_set_scale(rest, i, transform.scale);
    }
    for (uint32_t i = 0; i < skeleton->morph_count; i++) sn_pose_weights(rest)[i] = skeleton->morphs[i].rest;

    skeleton->rest_matrices = sn_alloc(allocator, skeleton->node_count, sizeof(sn_mat4), error);
    if (!skeleton->rest_matrices) return false;
    /* Not through the kernels, whose rounding varies by processor: what is built from these should not. */
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        const sn_node *node = &skeleton->nodes[skeleton->order[i]];
        sn_mat4 local = mat4_from_transform(node->rest);
        skeleton->rest_matrices[skeleton->order[i]] =
            node->parent == SN_NONE ? local : mat4_mul(&skeleton->rest_matrices[node->parent], &local);
    }
    return true;
}

sn_skeleton *sn_skeleton_create(const sn_skeleton_desc *desc, sn_error *error) {
    const sn_skeleton_desc empty = {0};
    if (!desc) desc = &empty;
    if (desc->node_count > SN_MAX_NODES || desc->morph_count > SN_MAX_MORPHS) {
        sn_error_set(error, SN_ERROR_LIMIT, "%u nodes and %u morphs: the limits are %d and %d",
                     (unsigned)desc->node_count, (unsigned)desc->morph_count, SN_MAX_NODES, SN_MAX_MORPHS);
        return NULL;
    }
    sn_skeleton *skeleton = sn_alloc(&desc->allocator, 1, sizeof *skeleton, error);
    if (!skeleton) return NULL;
    skeleton->arena.allocator = desc->allocator;
    skeleton->node_count = desc->node_count;
    skeleton->morph_count = desc->morph_count;
    skeleton->simd = sn_simd_resolve(desc->simd);
    if (skeleton_copy_nodes(skeleton, desc, error) && skeleton_copy_morphs(skeleton, desc, error) &&
        skeleton_copy_roles(skeleton, desc->roles, error) && skeleton_order_nodes(skeleton, error) &&
        sn_skeleton_index_names(skeleton, error) && skeleton_make_rest(skeleton, error))
        return skeleton;
    sn_skeleton_destroy(skeleton);
    return NULL;
}

void sn_skeleton_destroy(sn_skeleton *skeleton) {
    if (!skeleton) return;
    sn_free(skeleton->rest);
    sn_free(skeleton->rest_matrices);
    sn_arena_free(&skeleton->arena);
    sn_free(skeleton);
}

uint32_t sn_skeleton_node_count(const sn_skeleton *skeleton) { return skeleton->node_count; }
uint32_t sn_skeleton_morph_count(const sn_skeleton *skeleton) { return skeleton->morph_count; }
const sn_node *sn_skeleton_nodes(const sn_skeleton *skeleton) { return skeleton->nodes; }
const sn_morph *sn_skeleton_morphs(const sn_skeleton *skeleton) { return skeleton->morphs; }
sn_simd sn_skeleton_simd(const sn_skeleton *skeleton) { return skeleton->simd; }
const uint16_t *sn_skeleton_order(const sn_skeleton *skeleton) { return skeleton->order; }
const sn_mat4 *sn_skeleton_rest_matrices(const sn_skeleton *skeleton) { return skeleton->rest_matrices; }
