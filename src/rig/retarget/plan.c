/* Writes a retarget's program. */
#include "rig/retarget/plan.h"

#include <string.h>

/* A rotation in the source: that of a node, or of the model for SN_NONE, times a slot. */
typedef struct plan_place {
    int32_t node;
    uint16_t tail;
} plan_place;

typedef struct plan_state {
    sn_retarget *retarget;
    const sn_retarget_desc *desc;
    const sn_figure *source, *target;
    sn_link links[SN_MAX_RETARGET_PAIRS]; /* parents first */
    plan_place places[SN_MAX_RETARGET_PAIRS];
    uint16_t slots[SN_MAX_RETARGET_PAIRS]; /* each link's rotation from the link above */
    uint32_t count;
    int32_t role_links[SN_ROLE_COUNT];
    int32_t *nearest_link; /* at or above each target node */
    uint16_t *group_slots; /* for each group of the source, or 0 */
    uint32_t slot_count;
    bool overflowed;
    sn_retarget_step steps[SN_MAX_SLOTS];
} plan_state;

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

static bool plan_is_within(const plan_state *plan, int32_t link, int32_t ancestor) {
    while (link != ancestor && link != SN_NONE) link = plan->links[link].above;
    return link == ancestor;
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

/* What takes a link's rotation in the source to its node's rotation in the target, multiplied on the right. */
static sn_quat plan_fit(const plan_state *plan, int32_t link) {
    if (link == SN_NONE) return quat_identity();
    return quat_mul(sn_bone_frame(&plan->source->bones[plan->links[link].source]),
                    quat_conjugate(sn_bone_frame(&plan->target->bones[plan->links[link].target])));
}

static void plan_write_lane(sn_retarget_output *output, int32_t node, sn_quat before, uint16_t slot, sn_quat after) {
    int32_t lane = node % SN_LANES;
    output->slots[lane] = slot;
    output->written[lane] = 1;
    for (int column = 0; column < 4; column++) {
        float values[4] = {0};
        values[column] = 1;
        quat_store(quat_mul(quat_mul(quat_normalize(before), quat_load(values)), quat_normalize(after)), values);
        for (int row = 0; row < 4; row++) output->columns[column][row][lane] = values[row];
    }
}

static void plan_write_node(const plan_state *plan, sn_retarget_output *output, int32_t node) {
    const sn_node *rest = &plan->target->skeleton->nodes[node];
    int32_t index = plan->nearest_link[node];
    const sn_link *link = &plan->links[index];
    if (link->target != node) {
        plan_write_lane(output, node, rest->rest.rotation, SN_IDENTITY_SLOT, quat_identity());
        return;
    }
    const sn_bone *bones = plan->target->bones;
    sn_quat parent = rest->parent == SN_NONE ? quat_identity() : bones[rest->parent].turn;
    if (link->above != SN_NONE) parent = sn_turn_from(bones[plan->links[link->above].target].turn, parent);
    plan_write_lane(output, node, quat_conjugate(quat_mul(plan_fit(plan, link->above), parent)), plan->slots[index],
                    quat_mul(plan_fit(plan, index), sn_scale_flip(rest->rest.scale)));
}

static bool plan_outputs(const plan_state *plan, sn_arena *work, sn_error *error) {
    sn_retarget *retarget = plan->retarget;
    const sn_skeleton *target = retarget->target;
    uint32_t groups = sn_group_count(target->node_count);
    bool(*written)[SN_LANES] = sn_arena_alloc(work, groups, sizeof *written, error);
    if (!written) return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        int32_t node = plan->links[i].target;
        for (; node != SN_NONE && plan->nearest_link[node] != SN_NONE && !written[node / SN_LANES][node % SN_LANES];
             node = target->nodes[node].parent)
            written[node / SN_LANES][node % SN_LANES] = true;
    }
    uint32_t count = 0;
    for (uint32_t group = 0; group < groups; group++) count += memchr(written[group], true, sizeof *written) != NULL;
    retarget->outputs = sn_arena_alloc(&retarget->arena, count, sizeof *retarget->outputs, error);
    if (!retarget->outputs) return false;
    for (uint32_t group = 0; group < groups; group++) {
        if (!memchr(written[group], true, sizeof *written)) continue;
        sn_retarget_output *output = &retarget->outputs[retarget->output_count++];
        output->group = group;
        for (uint32_t lane = 0; lane < SN_LANES; lane++)
            if (written[group][lane]) plan_write_node(plan, output, (int32_t)(group * SN_LANES + lane));
    }
    return true;
}

static sn_retarget_move *plan_add_move(const plan_state *plan, const sn_link *link) {
    sn_retarget *retarget = plan->retarget;
    int32_t parent = retarget->target->nodes[link->target].parent;
    float scale = retarget->info.scale;
    sn_retarget_move *move = &retarget->moves[retarget->move_count++];
    *move = (sn_retarget_move){
        .target = link->target,
        .source = link->source,
        .anchor = SN_NONE,
        .parent_moves = link->above != SN_NONE,
        .travel = mat4_from_transform((sn_transform){{0, 0, 0}, retarget->info.rotation, {scale, scale, scale}}),
        .from_model = parent == SN_NONE ? mat4_identity() : mat4_inverse(&retarget->target->rest_matrices[parent])};
    return move;
}

/* The point between the hip joints travels, for rigs differ in where they put the hips' own node. */
static void plan_move_hips(plan_state *plan, int32_t link) {
    sn_retarget_move *move = plan_add_move(plan, &plan->links[link]);
    const sn_figure *figures[2] = {plan->source, plan->target};
    sn_vec3 centres[2];
    sn_vec3 homes[2];
    for (int i = 0; i < 2; i++) {
        const sn_bone *hips = sn_figure_bone(figures[i], SN_ROLE_HIPS, 0);
        sn_vec3 centre = sn_figure_between(figures[i], SN_ROLE_UPPER_LEG);
        sn_vec3 up = i ? (sn_vec3){0, 1, 0} : figures[i]->up;
        centres[i] = sn_unrotate(hips->frame, vec3_sub(centre, hips->at));
        homes[i] = vec3_scale(up, (figures[i]->ankle_level[0] + figures[i]->ankle_level[1]) / 2);
        if (figures[i]->grounded && vec3_dot(quat_rotate(figures[i]->body, (sn_vec3){0, 1, 0}), up) > 0.9F)
            homes[i] = vec3_add(homes[i], ik_across(centre, up));
    }
    move->slot = plan_model(plan, link);
    move->offset = quat_rotate(sn_bone_frame(sn_figure_bone(plan->source, SN_ROLE_HIPS, 0)),
                               vec3_sub(vec3_scale(centres[0], plan->retarget->info.scale), centres[1]));
    vec3_store(vec3_sub(homes[1], mat4_direction(&move->travel, homes[0])), move->travel.m + 12);
}

/* A root travels as far from its rest as the source does, to scale. */
static void plan_move_root(const plan_state *plan, const sn_link *link) {
    sn_retarget_move *move = plan_add_move(plan, link);
    sn_vec3 home = mat4_direction(&move->travel, plan->source->bones[link->source].at);
    sn_vec3 shift = vec3_sub(plan->target->bones[link->target].at, home);
    /* The rest pose of a capture hangs below the origin, while its motion gives heights above the floor. */
    bool hangs = ik_is_zero(home) && plan->desc->sample_count > 0 && shift.y > 0;
    for (uint32_t i = 0; i < plan->desc->sample_count && hangs; i++) {
        sn_mat4 root = sn_pose_node_matrix(plan->desc->samples[i], link->source);
        hangs = mat4_direction(&move->travel, mat4_column(&root, 3)).y > 0.25F * shift.y;
    }
    if (hangs) shift.y = 0;
    vec3_store(shift, move->travel.m + 12);
}

/* The link that a humanoid's joint belongs below, if the target's hierarchy has it elsewhere. */
static int32_t plan_anchor(const plan_state *plan, const sn_link *link) {
    int role = link->role;
    if (role == SN_NONE || role == SN_ROLE_HIPS) return SN_NONE;
    do role = sn_role_above(&plan->target->humanoid, role);
    while (role != SN_ROLE_HIPS && plan->role_links[role] == SN_NONE);
    return plan_is_within(plan, link->above, plan->role_links[role]) ? SN_NONE : plan->role_links[role];
}

static bool plan_moves(plan_state *plan, sn_error *error) {
    sn_retarget *retarget = plan->retarget;
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->count; i++)
        count += plan->links[i].above == SN_NONE || plan_anchor(plan, &plan->links[i]) != SN_NONE;
    retarget->moves = sn_arena_alloc(&retarget->arena, count + 1, sizeof *retarget->moves, error);
    if (!retarget->moves) return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        const sn_link *link = &plan->links[i];
        if (link->role == SN_ROLE_HIPS)
            plan_move_hips(plan, (int32_t)i);
        else if (link->above == SN_NONE && plan_anchor(plan, link) == SN_NONE)
            plan_move_root(plan, link);
    }
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        const sn_link *link = plan->role_links[role] == SN_NONE ? NULL : &plan->links[plan->role_links[role]];
        if (!link || plan_anchor(plan, link) == SN_NONE) continue;
        sn_retarget_move *move = plan_add_move(plan, link);
        move->anchor = plan->links[plan_anchor(plan, link)].target;
        sn_mat4 inverse = mat4_inverse(&retarget->target->rest_matrices[move->anchor]);
        move->offset = mat4_point(&inverse, plan->target->bones[link->target].at);
    }
    return true;
}

static void plan_rotations(plan_state *plan) {
    for (uint32_t i = 0; i < plan->count; i++) plan->places[i] = plan_place_link(plan, &plan->links[i]);
    if (plan->retarget->info.plants_feet) plan_legs(plan);
    for (uint32_t i = 0; i < plan->count && !plan->overflowed; i++)
        if (plan->slots[i] == SN_IDENTITY_SLOT) plan->slots[i] = plan_between(plan, plan->links[i].above, (int32_t)i);
}

bool sn_retarget_plan(sn_retarget *retarget, const sn_retarget_desc *desc, sn_figure figures[2], sn_arena *work,
                      sn_error *error) {
    plan_state *plan = sn_arena_alloc(work, 1, sizeof *plan, error);
    if (!plan) return false;
    uint32_t groups = sn_group_count(retarget->source->node_count);
    plan->retarget = retarget;
    plan->desc = desc;
    plan->source = &figures[0];
    plan->target = &figures[1];
    plan->slot_count = SN_IDENTITY_SLOT + 1;
    plan->nearest_link = sn_arena_alloc(work, retarget->target->node_count, sizeof(int32_t), error);
    plan->group_slots = sn_arena_alloc(work, groups, sizeof(uint16_t), error);
    retarget->inputs = sn_arena_alloc(&retarget->arena, groups, sizeof *retarget->inputs, error);
    if (!plan->nearest_link || !plan->group_slots || !retarget->inputs) return false;

    plan_list_links(plan);
    plan_find_roles(plan);
    if (figures[0].is_humanoid)
        retarget->info.plants_feet =
            !desc->free_feet && plan_has_legs(plan) && sn_retarget_measure_legs(retarget, figures);
    else
        retarget->info.scale =
            sn_links_align(plan->links, plan->count, &figures[0], &figures[1], retarget->info.rotation);
    plan_rotations(plan);
    if (!plan_moves(plan, error)) return false;
    if (plan->overflowed)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the paired joints depend on more than %d rotations", SN_MAX_SLOTS);
    retarget->steps = sn_arena_copy(&retarget->arena, plan->steps, retarget->step_count, sizeof *plan->steps, error);
    return retarget->steps && plan_outputs(plan, work, error);
}
