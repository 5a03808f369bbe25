#include "rig/retarget/plan.h"

/* The heading of a rig that stands upright at rest once `rotation` has acted; otherwise 0. */
static float retarget_rest_heading(const sn_reference_rig *rig, sn_quat rotation) {
    sn_quat body = quat_mul(rotation, rig->body);
    return rig->stands && quat_rotate(body, (sn_vec3){0, 1, 0}).y > 0.9F ? quat_heading(body) : 0;
}

static void retarget_relate_spaces(sn_retarget_info *info, const sn_retarget_desc *desc,
                                   const sn_reference_rig rigs[2]) {
    info->rotation = ik_swing(vec3_normalize_or(desc->up, rigs[0].up), (sn_vec3){0, 1, 0});
    if (!rigs[0].is_humanoid) return;
    info->scale = rigs[1].leg_length / rigs[0].leg_length;
    float facing = retarget_rest_heading(&rigs[1], quat_identity()) - retarget_rest_heading(&rigs[0], info->rotation);
    info->facing = remainderf(facing, 2 * (float)SN_PI);
    if (desc->face_target) info->rotation = quat_mul(quat_from_axis_angle((sn_vec3){0, 1, 0}, facing), info->rotation);
}

sn_retarget *sn_retarget_create(const sn_skeleton *source, const sn_skeleton *target, const sn_retarget_desc *desc,
                                sn_error *error) {
    const sn_retarget_desc defaults = {0};
    if (!desc) desc = &defaults;
    if (!sn_motion_check(source, desc, error)) return NULL;
    sn_retarget *retarget = sn_alloc(sn_skeleton_allocator(target), 1, sizeof *retarget, error);
    if (!retarget) return NULL;
    retarget->source = source;
    retarget->target = target;
    retarget->arena.allocator = *sn_skeleton_allocator(target);

    sn_arena work = {.allocator = retarget->arena.allocator};
    sn_reference_rig rigs[2];
    bool made = sn_retarget_match(retarget, desc, rigs, &work, error);
    if (made) retarget_relate_spaces(&retarget->info, desc, rigs);
    made = made && sn_retarget_plan(retarget, desc, rigs, &work, error);
    sn_arena_free(&work);
    if (made) return retarget;
    sn_retarget_destroy(retarget);
    return NULL;
}

void sn_retarget_destroy(sn_retarget *retarget) {
    if (!retarget) return;
    sn_arena_free(&retarget->arena);
    sn_free(retarget);
}

const sn_retarget_info *sn_retarget_describe(const sn_retarget *retarget) { return &retarget->info; }

float sn_retarget_pose_shifted(const sn_retarget *retarget, const sn_pose *source, const sn_leg_shifts *shifts,
                               sn_pose *target) {
    if (source->skeleton != retarget->source || target->skeleton != retarget->target) return 0;
    return SN_WIDE_PICK(target->simd, sn_retarget_run)(retarget, source, shifts, target);
}

void sn_retarget_pose(const sn_retarget *retarget, const sn_pose *source, sn_pose *target) {
    sn_retarget_pose_shifted(retarget, source, NULL, target);
}
