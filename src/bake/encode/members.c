/* Finds the nodes whose error a clip's compression bears on, and those above them. */
#include "bake/encode/plan.h"
#include "base/sort.h"

typedef struct finder_node {
    int32_t first_child, next_sibling;
    uint32_t rank; /* in the skeleton's order */
    /* Of the current plan. */
    bool listed;
    uint8_t changing;
    int32_t member;
} finder_node;

struct sn_member_finder {
    const sn_skeleton *skeleton;
    finder_node *nodes;
    uint32_t *morphed; /* nodes whose vertices morphs move */
    uint32_t morphed_count;
    uint32_t *ranks; /* of the listed nodes */
    uint32_t count;
};

sn_member_finder *sn_member_finder_create(const sn_skeleton *skeleton, const sn_tolerances *tolerances, sn_arena *arena,
                                          sn_error *error) {
    uint32_t count = skeleton->node_count;
    sn_member_finder *finder = sn_arena_alloc(arena, 1, sizeof *finder, error);
    if (!finder || !(finder->nodes = sn_arena_alloc(arena, count, sizeof *finder->nodes, error)) ||
        !(finder->morphed = sn_arena_alloc(arena, count, sizeof *finder->morphed, error)) ||
        !(finder->ranks = sn_arena_alloc(arena, count, sizeof *finder->ranks, error)))
        return NULL;
    finder->skeleton = skeleton;
    for (uint32_t rank = 0; rank < count; rank++) {
        uint16_t node = skeleton->order[rank];
        int32_t parent = skeleton->nodes[node].parent;
        finder->nodes[node] = (finder_node){.first_child = SN_NONE, .next_sibling = SN_NONE, .rank = rank};
        if (tolerances->nodes[node].morph_error > 0) finder->morphed[finder->morphed_count++] = node;
        if (parent == SN_NONE) continue;
        finder->nodes[node].next_sibling = finder->nodes[parent].first_child;
        finder->nodes[parent].first_child = node;
    }
    return finder;
}

static void list_node(sn_member_finder *finder, int32_t node) {
    if (node == SN_NONE || finder->nodes[node].listed) return;
    finder->nodes[node].listed = true;
    finder->ranks[finder->count++] = finder->nodes[node].rank;
}

static int32_t listed_node(const sn_member_finder *finder, uint32_t index) {
    return finder->skeleton->order[finder->ranks[index]];
}

static uint8_t stored_channels(const sn_plan *plan, int32_t node) {
    unsigned stored = 0;
    for (unsigned channel = 0; channel < 3; channel++)
        stored |= (plan->coverage[node / SN_LANES][channel] >> node % SN_LANES & 1U) << channel;
    return (uint8_t)stored;
}

static void list_nodes(const sn_plan *plan, sn_member_finder *finder) {
    finder->count = 0;
    for (uint32_t i = 0; i < plan->clip->track_count; i++) {
        const sn_track *track = &plan->clip->tracks[i];
        if (track->channel != SN_CHANNEL_MORPH && stored_channels(plan, track->target))
            list_node(finder, track->target);
    }
    for (uint32_t i = 0; i < finder->count; i++)
        for (int32_t child = finder->nodes[listed_node(finder, i)].first_child; child != SN_NONE;
             child = finder->nodes[child].next_sibling)
            list_node(finder, child);
    for (uint32_t i = 0; plan->morph_count && i < finder->morphed_count; i++)
        list_node(finder, (int32_t)finder->morphed[i]);
    for (uint32_t i = 0; i < finder->count; i++)
        list_node(finder, finder->skeleton->nodes[listed_node(finder, i)].parent);
    sn_sort_unique(finder->ranks, finder->count, sizeof *finder->ranks, sn_order_u32s);
}

bool sn_plan_list_members(sn_plan *plan, sn_member_finder *finder, sn_arena *arena, sn_error *error) {
    list_nodes(plan, finder);
    if (!(plan->members = sn_arena_alloc(arena, finder->count, sizeof *plan->members, error)) ||
        !(plan->member_groups = sn_arena_alloc(arena, finder->count, sizeof *plan->member_groups, error)))
        return false;
    for (const sn_track *track = plan->changing; track < plan->changing + plan->changing_count; track++)
        if (track->channel != SN_CHANNEL_MORPH && finder->nodes[track->target].listed)
            finder->nodes[track->target].changing |= (uint8_t)sn_channel_bit(track->channel);
    for (uint32_t i = 0; i < finder->count; i++) {
        int32_t node = listed_node(finder, i);
        int32_t parent = finder->skeleton->nodes[node].parent;
        finder_node *found = &finder->nodes[node];
        plan->members[i] = (sn_member){(uint32_t)node, parent == SN_NONE ? SN_NONE : finder->nodes[parent].member,
                                       stored_channels(plan, node), found->changing};
        plan->member_groups[i] = (uint32_t)node / SN_LANES;
        found->member = (int32_t)i;
        found->listed = false;
        found->changing = 0;
    }
    plan->member_count = finder->count;
    plan->member_group_count =
        (uint32_t)sn_sort_unique(plan->member_groups, finder->count, sizeof *plan->member_groups, sn_order_u32s);
    return true;
}
