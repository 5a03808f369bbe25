/* Writes a retarget's program. */
#include "rig/retarget/planner.h"

#include <string.h>

static uint16_t plan_take_slots(plan_state *plan, uint32_t count) {
    plan->overflowed |= plan->slot_count + count > SN_MAX_SLOTS;
    if (plan->overflowed) return SN_IDENTITY_SLOT;
    plan->slot_count += count;
    return (uint16_t)(plan->slot_count - count);
}

/* Gives the slot of the result. Equal steps are taken once. */
static uint16_t plan_step(plan_state *plan, sn_slot_kind kind, int32_t a, int32_t b, sn_quat value) {
    for (uint32_t i = 0; i < plan->retarget->step_count; i++) {
        const sn_retarget_step *step = &plan->steps[i];
        if (step->kind == kind && step->a == a && step->b == b && step->value.x == value.x &&
            step->value.y == value.y && step->value.z == value.z && step->value.w == value.w)
            return step->out;
    }
    uint16_t out = plan_take_slots(plan, 1);
    if (!plan->overflowed)
        plan->steps[plan->retarget->step_count++] =
            (sn_retarget_step){value, (uint16_t)kind, (uint16_t)a, (uint16_t)b, out};
    return out;
}

static uint16_t plan_constant(plan_state *plan, sn_quat value) {
    return ik_is_zero(quat_vector(value)) ? SN_IDENTITY_SLOT : plan_step(plan, SN_SLOT_CONSTANT, 0, 0, value);
}

static uint16_t plan_product(plan_state *plan, uint16_t a, uint16_t b) {
    if (a == SN_IDENTITY_SLOT) return b;
    return b == SN_IDENTITY_SLOT ? a : plan_step(plan, SN_SLOT_PRODUCT, a, b, (sn_quat){1, 1, 1, 1});
}

static uint16_t plan_relative(plan_state *plan, uint16_t base, uint16_t slot) {
    return base == SN_IDENTITY_SLOT ? slot : plan_step(plan, SN_SLOT_PRODUCT, base, slot, (sn_quat){-1, -1, -1, 1});
}

static uint16_t plan_flipped(plan_state *plan, uint16_t slot, int32_t node) {
    return plan_product(plan, slot, plan_constant(plan, sn_scale_flip(plan->source->skeleton->nodes[node].rest.scale)));
}

static uint16_t plan_input(plan_state *plan, int32_t node) {
    uint16_t *first = &plan->group_slots[node / SN_LANES];
    if (!*first) {
        *first = plan_take_slots(plan, SN_LANES);
        if (plan->overflowed) return SN_IDENTITY_SLOT;
        plan->retarget->inputs[plan->retarget->input_count++] =
            (sn_retarget_input){(uint16_t)(node / SN_LANES), *first};
    }
    return (uint16_t)(*first + node % SN_LANES);
}

/* `slot`, times the local rotations from below `ancestor` down to `place`. */
static uint16_t plan_descend(plan_state *plan, uint16_t slot, int32_t ancestor, plan_place place) {
    uint16_t line[SN_MAX_SLOTS];
    uint32_t count = 0;
    for (int32_t node = place.node; node != ancestor && !plan->overflowed;
         node = plan->source->skeleton->nodes[node].parent) {
        line[count++] = (uint16_t)node;
        plan->overflowed = count == SN_MAX_SLOTS;
    }
    while (count-- > 0 && !plan->overflowed)
        slot = plan_flipped(plan, plan_product(plan, slot, plan_input(plan, line[count])), line[count]);
    return plan_product(plan, slot, place.tail);
}

/* A link's rotation in the target's model space. */
static uint16_t plan_model(plan_state *plan, int32_t link) {
    if (link == SN_NONE) return SN_IDENTITY_SLOT;
    return plan_descend(plan, plan_constant(plan, plan->retarget->info.rotation), SN_NONE, plan->places[link]);
}

static uint16_t plan_between(plan_state *plan, int32_t from, int32_t to) {
    if (from == SN_NONE) return plan_model(plan, to);
    if (from == to) return SN_IDENTITY_SLOT;
    int32_t fork = sn_node_common_ancestor(plan->source->skeleton, plan->places[from].node, plan->places[to].node);
    uint16_t base = plan_descend(plan, SN_IDENTITY_SLOT, fork, plan->places[from]);
    return plan_relative(plan, base, plan_descend(plan, SN_IDENTITY_SLOT, fork, plan->places[to]));
}

static void plan_list_links(plan_state *plan) {
    const sn_skeleton *target = plan->target->skeleton;
    const sn_retarget_info *info = &plan->retarget->info;
    memset(plan->nearest_link, 0xff, target->node_count * sizeof(int32_t));
    for (uint32_t i = 0; i < info->pair_count; i++) plan->nearest_link[info->pairs[i].target] = info->pairs[i].source;
    for (uint32_t i = 0; i < target->node_count; i++) {
        int32_t node = target->order[i];
        int32_t source = plan->nearest_link[node];
        int32_t above =
            target->nodes[node].parent == SN_NONE ? SN_NONE : plan->nearest_link[target->nodes[node].parent];
        plan->nearest_link[node] = source == SN_NONE ? above : (int32_t)plan->count;
        if (source == SN_NONE) continue;
        uint32_t rank = above != SN_NONE && plan->links[above].source == source ? plan->links[above].rank + 1 : 1;
        plan->links[plan->count++] = (sn_link){source, node, above, SN_NONE, SN_NONE, rank, rank};
        for (; above != SN_NONE && plan->links[above].source == source; above = plan->links[above].above)
            if (plan->links[above].sharers < rank) plan->links[above].sharers = rank;
    }
}

static void plan_find_roles(plan_state *plan) {
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        int32_t node = plan->target->is_humanoid ? plan->target->humanoid.nodes[role] : SN_NONE;
        int32_t link = node == SN_NONE ? SN_NONE : plan->nearest_link[node];
        plan->role_links[role] = link != SN_NONE && plan->links[link].target == node ? link : SN_NONE;
        if (plan->role_links[role] != SN_NONE) plan->links[link].role = role;
    }
    static const int long_bones[] = {SN_ROLE_UPPER_LEG, SN_ROLE_LOWER_LEG, SN_ROLE_UPPER_ARM, SN_ROLE_LOWER_ARM};
    for (size_t i = 0; i < 2 * SN_COUNT_OF(long_bones); i++) {
        int role = sn_sided(long_bones[i / 2], (int)(i % 2));
        if (plan->role_links[role] != SN_NONE) plan->links[plan->role_links[role]].aims_at = plan->role_links[role + 1];
    }
}

/* A bone keeps its direction in its node's space, unless joints lie along it or its end slides. */
static uint16_t plan_aim(plan_state *plan, const sn_link *link) {
    if (link->aims_at == SN_NONE) return SN_IDENTITY_SLOT;
    int32_t end = plan->links[link->aims_at].source;
    sn_mat4 relative;
    if (!sn_ik_relative(plan->source->reference, end, link->source, &relative)) return SN_IDENTITY_SLOT;
    sn_vec3 bone = vec3_normalize_or(mat4_column(&relative, 3), (sn_vec3){0, 0, 0});
    bool bends = plan->source->skeleton->nodes[end].parent != link->source;
    for (uint32_t i = 0; i < plan->desc->sample_count && !bends; i++)
        bends = vec3_distance(vec3_normalize_or(sn_pose_position(plan->desc->samples[i], end), bone), bone) > 2e-3F;
    return bends ? plan_step(plan, SN_SLOT_AIM, link->source, end, (sn_quat){bone.x, bone.y, bone.z, 0})
                 : SN_IDENTITY_SLOT;
}

static plan_place plan_place_link(plan_state *plan, const sn_link *link) {
    if (link->rank == link->sharers) return (plan_place){link->source, plan_aim(plan, link)};
    uint16_t reference = plan_constant(plan, sn_pose_rotation(plan->source->reference, link->source));
    sn_quat part = {(float)link->rank / (float)link->sharers, 0, 0, 0};
    uint16_t mixed = plan_step(plan, SN_SLOT_MIX, reference, plan_input(plan, link->source), part);
    return (plan_place){plan->source->skeleton->nodes[link->source].parent, plan_flipped(plan, mixed, link->source)};
}

static bool plan_has_legs(const plan_state *plan) {
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        const int32_t *leg = &plan->role_links[sn_sided(SN_ROLE_UPPER_LEG, side)];
        if (leg[0] == SN_NONE || leg[1] == SN_NONE || leg[2] == SN_NONE || !plan_is_within(plan, leg[1], leg[0]))
            return false;
    }
    return plan->role_links[SN_ROLE_HIPS] != SN_NONE;
}

/* The legs' solver reads model-space rotations and writes new ones, from which later steps make the local ones. */
static void plan_legs(plan_state *plan) {
    sn_retarget_legs *legs = &plan->retarget->legs;
    uint16_t *const inputs[] = {legs->thigh, legs->shin, legs->foot};
    for (int joint = 0; joint < 3; joint++)
        for (int side = SN_LEFT; side <= SN_RIGHT; side++)
            inputs[joint][side] = plan_model(plan, plan->role_links[sn_sided(SN_ROLE_UPPER_LEG + joint, side)]);
    legs->hips[0] = legs->hips[1] = plan_model(plan, plan->role_links[SN_ROLE_HIPS]);
    plan->retarget->steps_before_legs = plan->retarget->step_count;
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        const int32_t *leg = &plan->role_links[sn_sided(SN_ROLE_UPPER_LEG, side)];
        plan->retarget->paired_toes[side] = leg[3] == SN_NONE ? SN_NONE : plan->links[leg[3]].target;
        legs->new_thigh[side] = plan_take_slots(plan, 1);
        legs->new_shin[side] = plan_take_slots(plan, 1);
        const uint16_t solved[3] = {legs->new_thigh[side], legs->new_shin[side], legs->foot[side]};
        for (int joint = 0; joint < 3; joint++) {
            int32_t above = plan->links[leg[joint]].above;
            uint16_t base = joint > 0 && plan_is_within(plan, above, leg[joint - 1])
                                ? plan_product(plan, solved[joint - 1], plan_between(plan, leg[joint - 1], above))
                                : plan_model(plan, above);
            plan->slots[leg[joint]] = plan_relative(plan, base, solved[joint]);
        }
    }
}

static void plan_rotations(plan_state *plan) {
    for (uint32_t i = 0; i < plan->count; i++) plan->places[i] = plan_place_link(plan, &plan->links[i]);
    if (plan->retarget->info.plants_feet) plan_legs(plan);
    for (uint32_t i = 0; i < plan->count && !plan->overflowed; i++)
        if (plan->slots[i] == SN_IDENTITY_SLOT) plan->slots[i] = plan_between(plan, plan->links[i].above, (int32_t)i);
}

bool sn_retarget_plan(sn_retarget *retarget, const sn_retarget_desc *desc, sn_reference_rig rigs[2], sn_arena *work,
                      sn_error *error) {
    plan_state *plan = sn_arena_alloc(work, 1, sizeof *plan, error);
    if (!plan) return false;
    uint32_t groups = sn_group_count(retarget->source->node_count);
    plan->retarget = retarget;
    plan->desc = desc;
    plan->source = &rigs[0];
    plan->target = &rigs[1];
    plan->slot_count = SN_IDENTITY_SLOT + 1;
    plan->nearest_link = sn_arena_alloc(work, retarget->target->node_count, sizeof(int32_t), error);
    plan->group_slots = sn_arena_alloc(work, groups, sizeof(uint16_t), error);
    retarget->inputs = sn_arena_alloc(&retarget->arena, groups, sizeof *retarget->inputs, error);
    if (!plan->nearest_link || !plan->group_slots || !retarget->inputs) return false;

    plan_list_links(plan);
    plan_find_roles(plan);
    if (rigs[0].is_humanoid)
        retarget->info.plants_feet =
            !desc->free_feet && plan_has_legs(plan) && sn_retarget_measure_legs(retarget, rigs);
    else
        retarget->info.scale = sn_links_align(plan->links, plan->count, &rigs[0], &rigs[1], retarget->info.rotation);
    plan_rotations(plan);
    plan->hips_slot = plan_model(plan, plan->role_links[SN_ROLE_HIPS]);
    if (!sn_plan_moves(plan, error)) return false;
    if (plan->overflowed)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the paired joints depend on more than %d rotations", SN_MAX_SLOTS);
    retarget->steps = sn_arena_copy(&retarget->arena, plan->steps, retarget->step_count, sizeof *plan->steps, error);
    return retarget->steps && sn_plan_outputs(plan, work, error);
}
