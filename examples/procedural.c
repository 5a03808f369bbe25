/* Keys a swinging arm from code, plays it, and changes the swing as it plays. Prints where the hand is. */
#include <sinew/sinew.h>
#include <stdio.h>

enum { ARM, HAND };

static bool key_swing(sn_clip *swing, float radians, sn_error *error) {
    const float down[3] = {0, 0, 0};
    const float up[3] = {0, 0, radians};
    return sn_clip_set_key(swing, ARM, SN_CHANNEL_EULER, 0, down, error) &&
           sn_clip_set_key(swing, ARM, SN_CHANNEL_EULER, 1, up, error);
}

static void step(sn_player *player, sn_pose *pose) {
    sn_player_advance(player, 0.5);
    sn_player_sample(player, pose);
    sn_mat4 hand = sn_pose_node_matrix(pose, HAND);
    printf("%.3f %.3f\n", hand.m[12], hand.m[13]);
}

int main(void) {
    sn_node nodes[] = {{"arm", SN_NONE, sn_transform_identity(), SN_NONE},
                       {"hand", ARM, sn_transform_identity(), SN_NONE}};
    nodes[HAND].rest.position.x = 1;
    sn_error error;
    sn_skeleton *skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = 2}, &error);
    sn_pose *pose = skeleton ? sn_pose_create(skeleton, &error) : NULL;
    sn_player *player = pose ? sn_player_create(skeleton, &error) : NULL;

    sn_clip_desc desc = {.name = "swing", .loop = SN_LOOP_PING_PONG};
    sn_clip *swing = player ? sn_clip_create_editable(skeleton, &desc, &error) : NULL;
    bool ok = swing && key_swing(swing, 1.5708F, &error) && sn_player_play(player, swing, 0);
    for (int i = 0; ok && i < 4; i++) step(player, pose);
    ok = ok && key_swing(swing, 3.1416F, &error); /* replaces the keys; the player carries on */
    for (int i = 0; ok && i < 2; i++) step(player, pose);

    if (!ok) fprintf(stderr, "%s\n", error.message);
    sn_player_destroy(player);
    sn_clip_destroy(swing);
    sn_pose_destroy(pose);
    sn_skeleton_destroy(skeleton);
    return !ok;
}
