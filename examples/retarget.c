/* Plays one pack's first clip on another pack's character, who keeps looking at the origin. Prints where the feet are.
 * Usage: retarget TAKE CHARACTER */
#include <sinew/sinew.h>
#include <stdio.h>

enum { SAMPLES = 32 };

static sn_retarget *prepare(const sn_clip *clip, const sn_skeleton *character, sn_error *error) {
    sn_pose *samples[SAMPLES] = {0};
    uint32_t count = 0;
    for (; count < SAMPLES && (samples[count] = sn_pose_create(sn_clip_skeleton(clip), error)); count++)
        sn_clip_sample(clip, sn_clip_duration(clip) * count / (SAMPLES - 1), samples[count]);
    sn_retarget_desc desc = {.samples = (const sn_pose *const *)samples, .sample_count = count};
    sn_retarget *retarget = sn_retarget_create(sn_clip_skeleton(clip), character, &desc, error);
    while (count) sn_pose_destroy(samples[--count]);
    return retarget;
}

static void look_at(sn_pose *pose, const sn_humanoid *body, sn_vec3 target) {
    sn_aim_joint joints[] = {{.node = body->nodes[SN_ROLE_CHEST], .limit = 0.3F},
                             {.node = body->nodes[SN_ROLE_HEAD], .share = 3}};
    sn_aim aim = {.joints = joints, .joint_count = 2, .target = target, .up = {0, 1, 0}, .limit = 1.2F};
    sn_ik_aim(pose, &aim, 1);
}

static void play(const sn_clip *clip, const sn_retarget *retarget, sn_pose *source, sn_pose *pose) {
    const sn_humanoid *body = sn_retarget_describe(retarget)->target_humanoid;
    for (int frame = 0; frame <= sn_clip_duration(clip) * 30; frame++) {
        sn_clip_sample(clip, frame / 30.0, source);
        sn_retarget_pose(retarget, source, pose);
        look_at(pose, body, (sn_vec3){0, 0, 0});
        for (int side = 0; side < 2; side++) {
            sn_mat4 foot = sn_pose_node_matrix(pose, body->nodes[SN_ROLE_FOOT + side * SN_ROLE_RIGHT]);
            printf("%.4f %.4f %.4f%c", foot.m[12], foot.m[13], foot.m[14], side ? '\n' : ' ');
        }
    }
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: retarget TAKE CHARACTER"};
    sn_pack *take = argc == 3 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    const sn_clip *clip = take ? sn_pack_find_clip(take, "#0", &error) : NULL;
    sn_pack *hero = clip ? sn_pack_load(argv[2], NULL, &error) : NULL;
    sn_retarget *retarget = hero ? prepare(clip, sn_pack_skeleton(hero), &error) : NULL;
    sn_pose *source = retarget ? sn_pose_create(sn_pack_skeleton(take), &error) : NULL;
    sn_pose *pose = source ? sn_pose_create(sn_pack_skeleton(hero), &error) : NULL;
    bool ready = pose != NULL;
    if (ready)
        play(clip, retarget, source, pose);
    else
        fprintf(stderr, "%s\n", error.message);
    sn_pose_destroy(pose);
    sn_pose_destroy(source);
    sn_retarget_destroy(retarget);
    sn_pack_close(hero);
    sn_pack_close(take);
    return !ready;
}
