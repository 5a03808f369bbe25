/* A skeleton as retargeting sees it: one reference pose, and in it a frame for each bone.
 *
 * Frames mean the same on every humanoid. In a T-pose that faces +Z, with palms down and feet flat, they are all the
 * identity. So a target copies a source by giving each of its bones the same frame, whatever the nodes' own axes. */
#ifndef SN_RIG_RETARGET_REFERENCE_RIG_H
#define SN_RIG_RETARGET_REFERENCE_RIG_H

#include "rig/retarget/humanoid_search.h"
#include "sinew/retarget.h"

/* In model space. */
typedef struct sn_bone {
    sn_vec3 position;
    sn_quat rotation; /* the node's own axes */
    sn_quat frame;
    bool outside; /* no joint of a humanoid, nor below one */
} sn_bone;

/* Where a humanoid's joints are in one pose. Missing roles repeat the role above. */
typedef struct sn_role_pose {
    sn_vec3 position[SN_ROLE_COUNT];
    sn_quat rotation[SN_ROLE_COUNT];
} sn_role_pose;

typedef struct sn_reference_rig {
    const sn_skeleton *skeleton;
    const sn_pose *reference;
    sn_bone *bones;

    bool is_humanoid; /* the rest is for humanoids */
    sn_humanoid humanoid;
    sn_role_pose *samples; /* of its motion */
    uint32_t sample_count;
    bool stands;   /* the reference pose is upright and symmetric */
    bool grounded; /* it is also the rest pose, with its feet on the floor */
    sn_quat body;  /* the frame of the whole, in the reference pose */
    float leg_length;
    sn_vec3 up;           /* in motion */
    sn_vec3 ball[2];      /* from each ankle to what the foot rolls over, in the foot's frame */
    float ankle_level[2]; /* along `up`, of an ankle whose foot is flat on the floor */
} sn_reference_rig;

/* Checks what a descriptor says of the source's motion. */
bool sn_motion_check(const sn_skeleton *source, const sn_retarget_desc *motion, sn_error *error);

/* Takes the rest pose as the reference, with every frame the identity. */
bool sn_rig_init(sn_reference_rig *rig, const sn_skeleton *skeleton, sn_arena *arena, sn_error *error);

/* Takes `given`, or finds them. Unless they are `needed`, it is no failure that there are none. */
bool sn_rig_find_roles(sn_reference_rig *rig, const sn_humanoid *given, bool needed, sn_error *error);

/* Finds a humanoid's reference pose and frames, and then how it meets the floor. */
bool sn_rig_find_frames(sn_reference_rig *rig, const sn_retarget_desc *motion, sn_arena *arena, sn_error *error);
bool sn_rig_find_ground(sn_reference_rig *rig, const sn_retarget_desc *motion, sn_arena *arena, sn_error *error);

/* The model's axis, or its negative, that is nearest to a direction. */
sn_vec3 sn_nearest_axis(sn_vec3 v);

/* Riggers line nodes up with the body. So a guess that is near to some axes is most likely meant to be those. */
sn_quat sn_snap_frame(sn_quat axes, sn_quat guess, float degrees);

/* Any scale with negative parts is a half turn times a scale whose parts all have one sign. This is the half turn. */
sn_quat sn_scale_flip(sn_vec3 scale);

static inline sn_bone *sn_rig_bone(const sn_reference_rig *rig, int role, int side) {
    int32_t node = rig->humanoid.nodes[sn_sided(role, side)];
    return node == SN_NONE ? NULL : &rig->bones[node];
}

static inline sn_vec3 sn_rig_midpoint(const sn_reference_rig *rig, int role) {
    return vec3_lerp(sn_rig_bone(rig, role, SN_LEFT)->position, sn_rig_bone(rig, role, SN_RIGHT)->position, 0.5F);
}

static inline sn_vec3 sn_role_pose_midpoint(const sn_role_pose *roles, int role) {
    return vec3_lerp(roles->position[role], roles->position[sn_role_twin(role)], 0.5F);
}

static inline sn_quat sn_turn_from(sn_quat base, sn_quat turn) { return quat_mul(quat_conjugate(base), turn); }
static inline sn_vec3 sn_unrotate(sn_quat turn, sn_vec3 v) { return quat_rotate(quat_conjugate(turn), v); }
static inline sn_vec3 sn_direction_to(sn_vec3 from, sn_vec3 to) {
    return vec3_normalize_or(vec3_sub(to, from), (sn_vec3){0, 0, 0});
}

/* A bone's frame in its node's own space. */
static inline sn_quat sn_bone_frame(const sn_bone *bone) { return sn_turn_from(bone->rotation, bone->frame); }

#endif
