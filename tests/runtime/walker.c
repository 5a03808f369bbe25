#include "runtime/walker.h"

#include <stdlib.h>

static sn_track line(int32_t node, sn_channel channel, double seconds, const float *two_values) {
    return (sn_track){.target = node, .channel = channel, .key_count = 2, .rate = 1 / seconds, .values = two_values};
}

static bool make_clips(walker *rig, sn_error *error) {
    const float quarter = (float)SN_PI / 2;
    const float stance[] = {0, 0, 0, 0.05F, 0, 0};
    const float swing[] = {0.6F, 0, 0, 1, 0, 0};
    const float forward[] = {0, 1, 0, 0, cosf(0.05F), sinf(0.05F)};
    const sn_track tracks[WALKER_CLIPS][3] = {
        {line(WALKER_HIPS, SN_CHANNEL_POSITION, 4, (const float[]){0, 1, 0, 4, 1, 0})},
        {line(WALKER_HIPS, SN_CHANNEL_POSITION, 2, (const float[]){4, 1, 0, 4, 1, 0})},
        {line(WALKER_HIPS, SN_CHANNEL_POSITION, 2, (const float[]){8, 1, 0, 8, 1, 0})},
        {line(WALKER_LEG_L, SN_CHANNEL_EULER, 2, (const float[]){-quarter, 0, 0, -quarter, 0, 0})},
        {line(WALKER_HIPS, SN_CHANNEL_POSITION, 2, (const float[]){0, 1, 0, 0, 1, 0})},
        {line(WALKER_HIPS, SN_CHANNEL_POSITION, 1, (const float[]){0, 1, 0, 0, 1.25F, 1}),
         line(WALKER_HIPS, SN_CHANNEL_EULER, 1, (const float[]){0, 0, 0, 0.2F, quarter, 0})},
        {line(WALKER_HIPS, SN_CHANNEL_POSITION, 1, forward), line(WALKER_LEG_L, SN_CHANNEL_EULER, 1, stance),
         line(WALKER_LEG_R, SN_CHANNEL_EULER, 1, swing)},
        {line(WALKER_HIPS, SN_CHANNEL_POSITION, 1, forward), line(WALKER_LEG_R, SN_CHANNEL_EULER, 1, stance),
         line(WALKER_LEG_L, SN_CHANNEL_EULER, 1, swing)},
    };
    const char *names[WALKER_CLIPS] = {"slide", "at4", "at8", "kick", "lift", "turn", "on_left", "on_right"};
    const sn_event events[] = {{0, "first"}, {1, "one"}, {3, "three"}};
    for (int i = 0; i < WALKER_CLIPS; i++) {
        sn_clip_desc desc = {.name = names[i], .additive = i == WALKER_LIFT, .tracks = tracks[i], .events = events};
        while (desc.track_count < 3 && tracks[i][desc.track_count].key_count) desc.track_count++;
        desc.event_count = i == WALKER_SLIDE ? 3 : 0;
        rig->clips[i] = sn_clip_create(rig->skeleton, &desc, error);
        if (!rig->clips[i]) return false;
    }
    return true;
}

walker *walker_create(const sn_allocator *allocator, sn_error *error) {
    sn_node nodes[WALKER_NODES] = {
        {.name = "root", .parent = SN_NONE},      {.name = "hips", .parent = WALKER_ROOT},
        {.name = "leg.l", .parent = WALKER_HIPS}, {.name = "foot.l", .parent = WALKER_LEG_L},
        {.name = "leg.r", .parent = WALKER_HIPS}, {.name = "foot.r", .parent = WALKER_LEG_R}};
    const sn_vec3 places[WALKER_NODES] = {{0, 0, 0}, {0, 1, 0}, {0.1F, 0, 0}, {0, -1, 0}, {-0.1F, 0, 0}, {0, -1, 0}};
    for (int i = 0; i < WALKER_NODES; i++) nodes[i].rest = (sn_transform){places[i], quat_identity(), {1, 1, 1}};
    nodes[WALKER_FOOT_L].rest.rotation = quat_from_euler(VEC3(1, 2, 3), SN_EULER_YXZ);

    walker *rig = calloc(1, sizeof *rig);
    sn_skeleton_desc desc = {.nodes = nodes, .node_count = WALKER_NODES};
    if (allocator) desc.allocator = *allocator;
    rig->skeleton = sn_skeleton_create(&desc, error);
    if (rig->skeleton && make_clips(rig, error)) rig->pose = sn_pose_create(rig->skeleton, error);
    if (rig->pose) return rig;
    walker_destroy(rig);
    return NULL;
}

void walker_destroy(walker *rig) {
    if (!rig) return;
    sn_timeline_destroy(rig->timeline);
    sn_pose_destroy(rig->pose);
    for (int i = 0; i < WALKER_CLIPS; i++) sn_clip_destroy((sn_clip *)rig->clips[i]);
    sn_skeleton_destroy(rig->skeleton);
    free(rig);
}

int walker_set_up(void **state) {
    *state = walker_create(NULL, NULL);
    return !*state;
}

int walker_tear_down(void **state) {
    walker_destroy(*state);
    return 0;
}

sn_timeline *walker_lay(walker *rig, const sn_timeline_track *tracks, uint32_t count) {
    sn_error error;
    sn_timeline_destroy(rig->timeline);
    sn_timeline_desc desc = {.name = "test", .tracks = tracks, .track_count = count};
    rig->timeline = sn_timeline_create(rig->skeleton, &desc, rig->clips, WALKER_CLIPS, &error);
    if (!rig->timeline) fail_msg("%s", error.message);
    return rig->timeline;
}

sn_mat4 walker_matrix(walker *rig, double time, int32_t node) {
    sn_pose_reset(rig->pose);
    sn_clip_sample(sn_timeline_clip(rig->timeline), time, rig->pose);
    return sn_pose_node_matrix(rig->pose, node);
}

sn_vec3 walker_at(walker *rig, double time, int32_t node) {
    sn_mat4 matrix = walker_matrix(rig, time, node);
    return mat4_column(&matrix, 3);
}
