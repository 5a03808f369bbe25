#include "base/algebra.h"
#include "rig/rig.h"

sn_mask *sn_mask_create(const sn_skeleton *skeleton, sn_error *error) {
    size_t node_lanes = sn_align_up(skeleton->node_count, SN_LANES);
    size_t lanes = node_lanes + sn_align_up(skeleton->morph_count, SN_LANES);
    uint8_t *block = sn_alloc(sn_skeleton_allocator(skeleton), 1, SN_CACHE_LINE + lanes * sizeof(float), error);
    if (!block) return NULL;
    sn_mask *mask = (sn_mask *)(void *)block;
    mask->skeleton = skeleton;
    mask->nodes = (float *)(void *)(block + SN_CACHE_LINE);
    mask->morphs = mask->nodes + node_lanes;
    return mask;
}

void sn_mask_destroy(sn_mask *mask) { sn_free(mask); }

void sn_mask_set_node(sn_mask *mask, int32_t node, float weight) {
    const sn_skeleton *skeleton = mask->skeleton;
    if ((uint32_t)node >= skeleton->node_count) return;
    mask->nodes[node] = clamp(weight, 0, 1);
    for (uint32_t i = 0; i < skeleton->morph_count; i++)
        if (skeleton->morphs[i].node == node) mask->morphs[i] = mask->nodes[node];
}

void sn_mask_set_subtree(sn_mask *mask, int32_t root, float weight) {
    const sn_skeleton *skeleton = mask->skeleton;
    if ((uint32_t)root >= skeleton->node_count) return;
    const float marked = -1; /* no weight is negative */
    mask->nodes[root] = marked;
    for (uint32_t i = skeleton->root_count; i < skeleton->node_count; i++)
        if (mask->nodes[skeleton->order_parents[i]] == marked) mask->nodes[skeleton->order[i]] = marked;

    weight = clamp(weight, 0, 1);
    for (uint32_t i = 0; i < skeleton->morph_count; i++)
        if (sn_mask_node(mask, skeleton->morphs[i].node) == marked) mask->morphs[i] = weight;
    for (uint32_t i = 0; i < skeleton->node_count; i++)
        if (mask->nodes[i] == marked) mask->nodes[i] = weight;
}

void sn_mask_set_morph(sn_mask *mask, int32_t morph, float weight) {
    if ((uint32_t)morph < mask->skeleton->morph_count) mask->morphs[morph] = clamp(weight, 0, 1);
}

float sn_mask_node(const sn_mask *mask, int32_t node) {
    return (uint32_t)node < mask->skeleton->node_count ? mask->nodes[node] : 0;
}

float sn_mask_morph(const sn_mask *mask, int32_t morph) {
    return (uint32_t)morph < mask->skeleton->morph_count ? mask->morphs[morph] : 0;
}

sn_mask *sn_mask_from_entries(const sn_skeleton *skeleton, const sn_mask_entry *entries, uint32_t count,
                              sn_error *error) {
    sn_mask *mask = sn_mask_create(skeleton, error);
    for (uint32_t i = 0; mask && i < count; i++) {
        int32_t node = sn_skeleton_find_node(skeleton, entries[i].node, error);
        if (node == SN_NONE) {
            sn_mask_destroy(mask);
            return NULL;
        }
        sn_mask_set_subtree(mask, node, entries[i].weight);
    }
    return mask;
}
