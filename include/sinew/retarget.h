/* Carries poses from one skeleton to another, and from left to right. To convert whole clips, see scene_retarget.h. */
#ifndef SINEW_RETARGET_H
#define SINEW_RETARGET_H

#include "clip.h"
#include "humanoid.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_RETARGET_PAIRS 512

/* Immutable, so threads may share it. */
typedef struct sn_retarget sn_retarget;

/* Targets that have the same source, and lie one below another, share its turn. */
typedef struct sn_joint_pair {
    int32_t source, target;
} sn_joint_pair;

typedef struct sn_retarget_desc {
    const sn_joint_pair *pairs; /* with none, both skeletons must be humanoids, and are paired by role */
    uint32_t pair_count;
    const sn_humanoid *source_humanoid, *target_humanoid; /* NULL finds them */

    /* Some poses of the source, spread over its motion. They show which way is up, where the floor is and how joints
     * bend, which the rest pose of a motion capture file often does not. They are not kept. */
    const sn_pose *const *samples;
    uint32_t sample_count;

    sn_vec3 up;       /* in the source's motion; zero finds it */
    float floor;      /* the height of the source's floor, in its own unit */
    bool has_floor;   /* without one it is found */
    bool face_target; /* turns the motion by the difference between the ways that two humanoids face at rest */
    bool free_feet;   /* legs only copy the source's directions, even if the feet then slide */
} sn_retarget_desc;

/* A clip on `skeleton` that retargets `clip` as it plays, for players, timelines, graphs and crowds. Samples are taken
 * from the clip unless `desc` has some. Both must outlive it. The clip's skeleton may have about 256 nodes. */
sn_clip *sn_clip_retarget(const sn_clip *clip, const sn_skeleton *skeleton, const sn_retarget_desc *desc,
                          sn_error *error);

/* The same from pose to pose. Both skeletons must outlive it. Uses the target's allocator. */
sn_retarget *sn_retarget_create(const sn_skeleton *source, const sn_skeleton *target, const sn_retarget_desc *desc,
                                sn_error *error);
void sn_retarget_destroy(sn_retarget *retarget);

/* Writes the rotations of the paired nodes, the rest rotations of nodes between them, and the position of the root or
 * hips. Leaves all else alone, and does nothing with poses of other skeletons. */
void sn_retarget_pose(const sn_retarget *retarget, const sn_pose *source, sn_pose *target);

/* What sn_retarget_create decided. */
typedef struct sn_retarget_info {
    const sn_joint_pair *pairs;
    uint32_t pair_count;
    const sn_humanoid *source_humanoid, *target_humanoid; /* NULL unless both are humanoids */
    float scale;                                          /* of the root's travel */
    sn_quat rotation;                                     /* from the source's space to the target's */
    float facing;                                         /* the radians about Y that `face_target` turns by */
    bool plants_feet;                                     /* false if the legs need no correction, or get none */
} sn_retarget_info;

const sn_retarget_info *sn_retarget_describe(const sn_retarget *retarget);

/* Swaps a skeleton's left and right. Immutable. */
typedef struct sn_mirror sn_mirror;

/* Pairs nodes and morphs by the sides in their names, and a humanoid's joints by role. The skeleton must outlive it.
 * `samples` are as in sn_retarget_desc, and matter only for a humanoid whose rest pose is not symmetric. */
sn_mirror *sn_mirror_create(const sn_skeleton *skeleton, const sn_pose *const *samples, uint32_t sample_count,
                            sn_error *error);
void sn_mirror_destroy(sn_mirror *mirror);

/* The node whose mirrored motion `node` takes: itself on the centre line, and SN_NONE if only one side has it. */
int32_t sn_mirror_twin(const sn_mirror *mirror, int32_t node);

/* `to` may be `from`. */
void sn_mirror_pose(const sn_mirror *mirror, const sn_pose *from, sn_pose *to);

#ifdef __cplusplus
}
#endif
#endif
