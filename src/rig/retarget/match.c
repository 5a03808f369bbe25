/* Decides which source node drives which target node. */
#include "rig/retarget/plan.h"

#include <string.h>

enum { MATCH_TRUNK_NODES = 64 };

typedef struct match_list {
    const sn_reference_rig *source, *target;
    sn_joint_pair pairs[SN_MAX_RETARGET_PAIRS];
    uint32_t count;
    int32_t *source_of; /* for each target node */
} match_list;

static void match_add(match_list *list, int32_t source, int32_t target) {
    if (source == SN_NONE || target == SN_NONE || list->source_of[target] != SN_NONE) return;
    if (list->count == SN_MAX_RETARGET_PAIRS) return;
    list->source_of[target] = source;
    list->pairs[list->count++] = (sn_joint_pair){source, target};
}

/* The nodes below the role above `role`, down to its own. A spine joint that carries a target's legs is left out. */
static int match_trunk_line(const sn_reference_rig *rig, int role, bool is_target, int32_t *line) {
    const int32_t *roles = rig->humanoid.nodes;
    int32_t top = roles[sn_role_above(&rig->humanoid, role)];
    if (roles[role] == SN_NONE) return 0;
    line[0] = roles[role];
    if (!sn_node_is_within(rig->skeleton, roles[role], top)) return 1;
    int count = 0;
    for (int32_t node = roles[role]; node != top && count < MATCH_TRUNK_NODES;
         node = rig->skeleton->nodes[node].parent) {
        if (is_target && sn_node_is_within(rig->skeleton, roles[SN_ROLE_UPPER_LEG], node)) break;
        memmove(line + 1, line, (size_t)count++ * sizeof *line);
        line[0] = node;
    }
    return count;
}

/* Spreads a spine or a neck evenly over another. The last joints always pair. */
static void match_trunk(match_list *list, int role) {
    int32_t sources[MATCH_TRUNK_NODES];
    int32_t targets[MATCH_TRUNK_NODES];
    int from = match_trunk_line(list->source, role, false, sources);
    int to = match_trunk_line(list->target, role, true, targets);
    if (from == 0 || to == 0) return;
    int apart = role == SN_ROLE_HEAD && from > 1;
    for (int i = 0; i < to - 1; i++)
        match_add(list, sources[(2 * i + 1) * (from - apart) / (2 * (to - apart))], targets[i]);
    match_add(list, sources[from - 1], targets[to - 1]);
}

/* Rigs of one family have the same twist joints, sockets and so on. Those on the way to a paired joint stay still. */
static bool match_namesakes(match_list *list, sn_arena *work, sn_error *error) {
    const sn_skeleton *source = list->source->skeleton;
    const sn_skeleton *target = list->target->skeleton;
    bool *leads_on = sn_arena_alloc(work, target->node_count, sizeof(bool), error);
    if (!leads_on) return false;
    for (int role = 0; role < SN_ROLE_COUNT; role++)
        for (int32_t node = list->target->humanoid.nodes[role]; node != SN_NONE && !leads_on[node];
             node = target->nodes[node].parent)
            leads_on[node] = true;
    for (uint32_t i = target->root_count; i < target->node_count && list->count < SN_MAX_RETARGET_PAIRS / 2; i++) {
        int32_t node = target->order[i];
        int32_t parent = list->source_of[target->nodes[node].parent];
        if (leads_on[node] || parent == SN_NONE || !*target->nodes[node].name) continue;
        int32_t namesake = sn_skeleton_find_node(source, target->nodes[node].name, NULL);
        if (namesake != SN_NONE && source->nodes[namesake].parent == parent) match_add(list, namesake, node);
    }
    return true;
}

static bool match_by_role(match_list *list, sn_arena *work, sn_error *error) {
    const int32_t *sources = list->source->humanoid.nodes;
    const int32_t *targets = list->target->humanoid.nodes;
    match_add(list, sources[SN_ROLE_HIPS], targets[SN_ROLE_HIPS]);
    match_trunk(list, SN_ROLE_CHEST);
    match_trunk(list, SN_ROLE_HEAD);
    for (int role = SN_ROLE_UPPER_LEG; role < SN_ROLE_COUNT; role++) match_add(list, sources[role], targets[role]);
    return match_namesakes(list, work, error);
}

static bool match_given(match_list *list, const sn_retarget_desc *desc, sn_error *error) {
    if (desc->pair_count > SN_MAX_RETARGET_PAIRS)
        return SN_FAIL(error, SN_ERROR_LIMIT, "%u pairs of joints; the limit is %d", desc->pair_count,
                       SN_MAX_RETARGET_PAIRS);
    for (uint32_t i = 0; i < desc->pair_count; i++) {
        sn_joint_pair pair = desc->pairs[i];
        if (!ik_has_node(list->source->skeleton, pair.source) || !ik_has_node(list->target->skeleton, pair.target))
            return SN_FAIL(error, SN_ERROR_INVALID, "pair %u names a node that does not exist", i);
        if (list->source_of[pair.target] != SN_NONE)
            return SN_FAIL(error, SN_ERROR_INVALID, "'%s' has two sources, '%s' and '%s'",
                           list->target->skeleton->nodes[pair.target].name,
                           list->source->skeleton->nodes[list->source_of[pair.target]].name,
                           list->source->skeleton->nodes[pair.source].name);
        match_add(list, pair.source, pair.target);
    }
    return true;
}

static int match_doubts(const sn_humanoid *humanoid) {
    int doubts = humanoid->nodes[SN_ROLE_HIPS] == SN_NONE ? SN_ROLE_COUNT + 1 : 0;
    for (int role = 0; role < SN_ROLE_COUNT; role++) doubts += humanoid->unsure[role];
    return doubts;
}

/* Given pairs overrule what was found: the roles of the surer skeleton carry over them to the other. */
static bool match_carry_roles(const match_list *list, sn_reference_rig rigs[2]) {
    int to = match_doubts(&rigs[1].humanoid) > match_doubts(&rigs[0].humanoid);
    sn_humanoid *unsure = &rigs[to].humanoid;
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        int32_t partner = SN_NONE;
        for (uint32_t i = 0; i < list->count; i++) {
            const int32_t ends[2] = {list->pairs[i].source, list->pairs[i].target};
            if (ends[!to] == rigs[!to].humanoid.nodes[role]) partner = ends[to];
        }
        bool in_trunk = role == SN_ROLE_CHEST || role == SN_ROLE_HEAD;
        if (partner == SN_NONE || (in_trunk && unsure->nodes[role] != SN_NONE)) continue;
        for (int other = 0; other < SN_ROLE_COUNT; other++)
            if (unsure->nodes[other] == partner) unsure->nodes[other] = SN_NONE;
        unsure->nodes[role] = partner;
    }
    for (int i = 0; i < 2; i++) {
        memset(rigs[i].humanoid.unsure, 0, sizeof rigs[i].humanoid.unsure);
        if (!sn_humanoid_check(&rigs[i].humanoid, rigs[i].skeleton, NULL)) return false;
    }
    return true;
}

bool sn_retarget_match(sn_retarget *retarget, const sn_retarget_desc *desc, sn_reference_rig rigs[2], sn_arena *work,
                       sn_error *error) {
    bool automatic = desc->pair_count == 0;
    if (!sn_rig_init(&rigs[0], retarget->source, work, error) ||
        !sn_rig_find_roles(&rigs[0], desc->source_humanoid, automatic, error))
        return SN_FAIL_AT(error, "the source");
    if (!sn_rig_init(&rigs[1], retarget->target, work, error) ||
        !sn_rig_find_roles(&rigs[1], desc->target_humanoid, automatic, error))
        return SN_FAIL_AT(error, "the target");

    match_list list = {.source = &rigs[0], .target = &rigs[1]};
    list.source_of = sn_arena_alloc(work, retarget->target->node_count, sizeof(int32_t), error);
    if (!list.source_of) return false;
    for (uint32_t node = 0; node < retarget->target->node_count; node++) list.source_of[node] = SN_NONE;
    if (!(automatic ? match_by_role(&list, work, error) : match_given(&list, desc, error))) return false;
    retarget->info.pair_count = list.count;
    retarget->info.pairs = sn_arena_copy(&retarget->arena, list.pairs, list.count, sizeof *list.pairs, error);
    if (!retarget->info.pairs) return false;
    if (!automatic && !match_carry_roles(&list, rigs)) return true;

    const sn_retarget_desc at_rest = {0};
    for (int i = 0; i < 2; i++) {
        if (!sn_rig_find_frames(&rigs[i], i ? &at_rest : desc, work, error) ||
            !sn_rig_find_ground(&rigs[i], i ? &at_rest : desc, work, error))
            return false;
        retarget->humanoids[i] = rigs[i].humanoid;
    }
    retarget->info.source_humanoid = &retarget->humanoids[0];
    retarget->info.target_humanoid = &retarget->humanoids[1];
    return true;
}
