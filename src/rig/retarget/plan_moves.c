#include "rig/retarget/planner.h"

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
static void plan_move_hips(const plan_state *plan, int32_t link) {
    sn_retarget_move *move = plan_add_move(plan, &plan->links[link]);
    const sn_reference_rig *rigs[2] = {plan->source, plan->target};
    sn_vec3 centres[2];
    sn_vec3 homes[2];
    for (int i = 0; i < 2; i++) {
        const sn_bone *hips = sn_rig_bone(rigs[i], SN_ROLE_HIPS, 0);
        sn_vec3 centre = sn_rig_midpoint(rigs[i], SN_ROLE_UPPER_LEG);
        sn_vec3 up = i ? (sn_vec3){0, 1, 0} : rigs[i]->up;
        centres[i] = sn_unrotate(hips->frame, vec3_sub(centre, hips->position));
        homes[i] = vec3_scale(up, (rigs[i]->ankle_level[0] + rigs[i]->ankle_level[1]) / 2);
        if (rigs[i]->grounded && vec3_dot(quat_rotate(rigs[i]->body, (sn_vec3){0, 1, 0}), up) > 0.9F)
            homes[i] = vec3_add(homes[i], ik_across(centre, up));
    }
    move->slot = plan->hips_slot;
    move->offset = quat_rotate(sn_bone_frame(sn_rig_bone(plan->source, SN_ROLE_HIPS, 0)),
                               vec3_sub(vec3_scale(centres[0], plan->retarget->info.scale), centres[1]));
    vec3_store(vec3_sub(homes[1], mat4_direction(&move->travel, homes[0])), move->travel.m + 12);
}

/* A root travels as far from its rest as the source does, to scale. */
static void plan_move_root(const plan_state *plan, const sn_link *link) {
    sn_retarget_move *move = plan_add_move(plan, link);
    sn_vec3 home = mat4_direction(&move->travel, plan->source->bones[link->source].position);
    sn_vec3 shift = vec3_sub(plan->target->bones[link->target].position, home);
    /* The rest pose of a capture hangs below the origin, while its motion gives heights above the floor. */
    bool hangs = ik_is_zero(home) && plan->desc->sample_count > 0 && shift.y > 0;
    for (uint32_t i = 0; i < plan->desc->sample_count && hangs; i++) {
        sn_mat4 root = sn_pose_node_matrix(plan->desc->samples[i], link->source);
        hangs = mat4_direction(&move->travel, mat4_column(&root, 3)).y > 0.25F * shift.y;
    }
    if (hangs) shift.y = 0;
    vec3_store(shift, move->travel.m + 12);
}

/* A map of only an arm or a tail must not pull it off the body. So a root travels only if the map covers much of the
 * skeleton, and what the root hangs from is no joint, but stands on the floor or where the root does. */
static bool plan_is_free(const plan_state *plan, const sn_link *link, uint32_t covered) {
    const sn_reference_rig *target = plan->target;
    int32_t parent = target->skeleton->nodes[link->target].parent;
    if (target->is_humanoid)
        return sn_node_is_within(target->skeleton, target->humanoid.nodes[SN_ROLE_HIPS], link->target);
    if (parent == SN_NONE) return true;
    sn_vec3 at = target->bones[link->target].position;
    sn_vec3 above = target->bones[parent].position;
    bool is_joint = fabsf(above.y) > 0.25F * fabsf(at.y) && vec3_distance(at, above) > 0.01F * vec3_length(at);
    return !is_joint && 4 * covered >= target->skeleton->node_count;
}

/* The link that a humanoid's joint belongs below, if the target's hierarchy has it elsewhere. */
static int32_t plan_anchor(const plan_state *plan, const sn_link *link) {
    int role = link->role;
    if (role == SN_NONE || role == SN_ROLE_HIPS) return SN_NONE;
    do role = sn_role_above(&plan->target->humanoid, role);
    while (role != SN_ROLE_HIPS && plan->role_links[role] == SN_NONE);
    return plan_is_within(plan, link->above, plan->role_links[role]) ? SN_NONE : plan->role_links[role];
}

bool sn_plan_moves(const plan_state *plan, sn_error *error) {
    sn_retarget *retarget = plan->retarget;
    uint32_t covered = 0;
    for (uint32_t node = 0; node < retarget->target->node_count; node++) covered += plan->nearest_link[node] != SN_NONE;
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->count; i++)
        count += plan->links[i].above == SN_NONE || plan_anchor(plan, &plan->links[i]) != SN_NONE;
    retarget->moves = sn_arena_alloc(&retarget->arena, count + 1, sizeof *retarget->moves, error);
    if (!retarget->moves) return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        const sn_link *link = &plan->links[i];
        if (link->role == SN_ROLE_HIPS)
            plan_move_hips(plan, (int32_t)i);
        else if (link->above == SN_NONE && plan_anchor(plan, link) == SN_NONE && plan_is_free(plan, link, covered))
            plan_move_root(plan, link);
    }
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        const sn_link *link = plan->role_links[role] == SN_NONE ? NULL : &plan->links[plan->role_links[role]];
        if (!link || plan_anchor(plan, link) == SN_NONE) continue;
        sn_retarget_move *move = plan_add_move(plan, link);
        move->anchor = plan->links[plan_anchor(plan, link)].target;
        sn_mat4 inverse = mat4_inverse(&retarget->target->rest_matrices[move->anchor]);
        move->offset = mat4_point(&inverse, plan->target->bones[link->target].position);
    }
    return true;
}
