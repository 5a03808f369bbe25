/* Many instances of one skin, from players to palettes in one call. This is the fastest way to animate them: poses and
 * matrices stay in the cache and only palettes are written. */
#ifndef SINEW_CROWD_H
#define SINEW_CROWD_H

#include "batch.h"
#include "player.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_CROWD_LEVELS 8

typedef struct sn_crowd sn_crowd;

typedef struct sn_crowd_level {
    const sn_mask *detail; /* as in sn_batch_desc */
    uint32_t update_every; /* a palette is written on one update of this many, and members take turns; 0 is 1 */
} sn_crowd_level;

/* Calls job(context, i) once for each i below `count`, on any threads, and returns when all have. */
typedef void sn_parallel_for_fn(void *user, uint32_t count, void (*job)(void *context, uint32_t index), void *context);

/* Writes a member's whole pose in place of its player, as from a graph or with IK on top. `seconds` have passed since
 * the last call for this member. Workers call it side by side. */
typedef void sn_crowd_pose_fn(void *user, uint32_t worker, uint32_t member, double seconds, sn_pose *pose);

typedef struct sn_crowd_desc {
    const sn_skeleton *skeleton; /* must outlive the crowd */
    const sn_skin *skin;
    uint32_t member_count;
    bool rows_3x4;                /* as in sn_batch_desc */
    const sn_crowd_level *levels; /* members start at the first; with none, all have full detail */
    uint32_t level_count;
    uint32_t worker_count;            /* threads that may update at once; 0 is 1 */
    sn_parallel_for_fn *parallel_for; /* optional */
    sn_crowd_pose_fn *pose;           /* optional */
    void *user;
} sn_crowd_desc;

sn_crowd *sn_crowd_create(const sn_crowd_desc *desc, sn_error *error);
void sn_crowd_destroy(sn_crowd *crowd);

/* A member that is out of range has no player, and setting it does nothing. A player reports its events on the thread
 * that updates it. */
sn_player *sn_crowd_player(sn_crowd *crowd, uint32_t member);
void sn_crowd_set_transform(sn_crowd *crowd, uint32_t member, const sn_mat4 *object_to_world);
void sn_crowd_set_level(sn_crowd *crowd, uint32_t member, uint32_t level);

/* The floats in one member's palette. */
size_t sn_crowd_palette_floats(const sn_crowd *crowd);

/* Advances every member, and writes their palettes one after another. Where a level skips updates, `palettes` must
 * still hold what the last update left. The result does not depend on the workers or the ranges. */
void sn_crowd_update(sn_crowd *crowd, double seconds, float *palettes);

/* The same for some members, for a host that splits the work itself. `palettes` is still the whole crowd's. Calls may
 * run side by side if their ranges do not meet and their workers differ. */
void sn_crowd_update_range(sn_crowd *crowd, uint32_t worker, uint32_t first, uint32_t count, double seconds,
                           float *palettes);

#ifdef __cplusplus
}
#endif
#endif
