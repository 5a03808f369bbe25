/* Frames for any creature: the target's rest pose is bent, from its roots outward, into the source's. */
#include "rig/retarget/planner.h"

/* Unit directions of the same bones on both skeletons. */
typedef struct align_bones {
    sn_vec3 target[SN_MAX_RETARGET_PAIRS], source[SN_MAX_RETARGET_PAIRS];
    uint32_t count;
    int32_t last_link;
    float lengths[2];
} align_bones;

/* Gathers the bones that start at link `from`, or with SN_NONE all of them. */
static void align_gather(const sn_link *links, uint32_t count, int32_t from, const sn_reference_rig *source,
                         const sn_reference_rig *target, align_bones *bones) {
    bones->count = 0;
    bones->lengths[0] = bones->lengths[1] = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (links[i].above == SN_NONE || (from != SN_NONE && links[i].above != from)) continue;
        const sn_link *above = &links[links[i].above];
        sn_vec3 driving = vec3_sub(source->bones[links[i].source].position, source->bones[above->source].position);
        sn_vec3 driven = vec3_sub(target->bones[links[i].target].position, target->bones[above->target].position);
        bones->lengths[0] += vec3_length(driving);
        bones->lengths[1] += vec3_length(driven);
        if (!(vec3_length(driving) > 1e-6F && vec3_length(driven) > 1e-6F)) continue;
        bones->source[bones->count] = vec3_normalize_or(driving, driving);
        bones->target[bones->count++] = vec3_normalize_or(driven, driven);
        bones->last_link = (int32_t)i;
    }
}

/* The turn that best lays the target's bones along the source's. What they leave open stays as in `turn`. */
static sn_quat align_fit(const align_bones *bones, sn_quat turn) {
    if (bones->count == 0) return turn;
    turn = quat_mul(ik_swing(quat_rotate(turn, bones->target[0]), bones->source[0]), turn);
    uint32_t widest = 0;
    float width = 0.2F;
    for (uint32_t i = 1; i < bones->count; i++) {
        float both = fminf(vec3_length(vec3_cross(bones->source[0], bones->source[i])),
                           vec3_length(vec3_cross(bones->target[0], bones->target[i])));
        if (both <= width) continue;
        width = both;
        widest = i;
    }
    if (widest == 0) return turn;
    turn = quat_mul(ik_twist(bones->source[0], quat_rotate(turn, bones->target[widest]), bones->source[widest]), turn);
    for (int round = 0; round < 32; round++) {
        sn_vec3 torque = {0, 0, 0};
        for (uint32_t i = 0; i < bones->count; i++)
            torque = vec3_add(torque, vec3_cross(quat_rotate(turn, bones->target[i]), bones->source[i]));
        turn = quat_normalize(quat_mul((sn_quat){torque.x, torque.y, torque.z, 2 * (float)bones->count}, turn));
    }
    return turn;
}

float sn_links_align(sn_link *links, uint32_t count, const sn_reference_rig *source, sn_reference_rig *target,
                     sn_quat rotation) {
    align_bones bones;
    align_gather(links, count, SN_NONE, source, target, &bones);
    float scale = bones.lengths[0] > 0 && bones.lengths[1] > 0 ? bones.lengths[1] / bones.lengths[0] : 1;
    sn_quat whole = align_fit(&bones, quat_conjugate(rotation));
    for (uint32_t i = 0; i < count; i++) {
        sn_link *link = &links[i];
        sn_quat turn = link->above == SN_NONE ? whole : quat_conjugate(target->bones[links[link->above].target].frame);
        align_gather(links, count, (int32_t)i, source, target, &bones);
        target->bones[link->target].frame = quat_conjugate(align_fit(&bones, turn));
        if (bones.count == 1) link->aims_at = bones.last_link;
    }
    return scale;
}
