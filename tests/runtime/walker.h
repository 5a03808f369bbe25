/* A figure of hips and two legs, and clips for it, that the timeline tests share. */
#ifndef TEST_WALKER_H
#define TEST_WALKER_H

#include "support/support.h"

enum { WALKER_ROOT, WALKER_HIPS, WALKER_LEG_L, WALKER_FOOT_L, WALKER_LEG_R, WALKER_FOOT_R, WALKER_NODES };

enum {
    WALKER_SLIDE, /* 4 s: the hips go from x = 0 to 4. Events: "first" at 0, "one" at 1, "three" at 3 */
    WALKER_AT_4,  /* 2 s: the hips stand at x = 4 */
    WALKER_AT_8,  /* likewise */
    WALKER_KICK,  /* 2 s: only the left leg, held forward along z */
    WALKER_LIFT,  /* 2 s, additive: the hips rise by 1 */
    WALKER_TURN,  /* 1 s: the hips go 1 along z, rise, lean and turn a quarter */
    WALKER_ON_L,  /* 1 s: the hips go forward over the left foot, while the right is raised */
    WALKER_ON_R,  /* the other way round */
    WALKER_CLIPS
};

typedef struct walker {
    sn_skeleton *skeleton;
    const sn_clip *clips[WALKER_CLIPS];
    sn_pose *pose;
    sn_timeline *timeline; /* the last that walker_lay made */
} walker;

/* NULL if the allocator fails. */
walker *walker_create(const sn_allocator *allocator, sn_error *error);
void walker_destroy(walker *rig);

/* For cmocka. */
int walker_set_up(void **state);
int walker_tear_down(void **state);

#define TRACK(...)                                                                                                     \
    .strips = (const sn_strip[]){__VA_ARGS__}, .strip_count = SN_COUNT_OF(((const sn_strip[]){__VA_ARGS__}))

/* One track of these strips. */
#define LAY(rig, ...) walker_lay(rig, &(sn_timeline_track){TRACK(__VA_ARGS__)}, 1)
sn_timeline *walker_lay(walker *rig, const sn_timeline_track *tracks, uint32_t count);

/* A node in the world at a time of the rig's timeline. */
sn_mat4 walker_matrix(walker *rig, double time, int32_t node);
sn_vec3 walker_at(walker *rig, double time, int32_t node);

#endif
