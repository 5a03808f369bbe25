/* Chains a clip to itself while the program runs, and prints where the object has got to after each strip.
 * Usage: edit_timeline PACK CLIP COUNT */
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>

static bool chain(sn_timeline *timeline, const sn_clip *clip, sn_pose *pose, sn_error *error) {
    sn_strip strip = {.source = clip, .after = true, .pin = SN_PIN_AUTO, .match = SN_MATCH_HEADING};
    sn_strip_id id = sn_timeline_add(timeline, 0, &strip, error);
    if (!id) return false;
    double end = sn_timeline_find_strip(timeline, id).end;
    sn_placement object = sn_timeline_sample(timeline, end, pose);
    printf("%.3f s: %.4f %.4f %.4f\n", end, object.position[0], object.position[1], object.position[2]);
    return true;
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: edit_timeline PACK CLIP COUNT"};
    sn_pack *pack = argc == 4 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    const sn_clip *clip = pack ? sn_pack_find_clip(pack, argv[2], &error) : NULL;
    sn_pose *pose = clip ? sn_pose_create(sn_pack_skeleton(pack), &error) : NULL;
    sn_timeline *timeline = pose ? sn_timeline_create(sn_pack_skeleton(pack), NULL, NULL, 0, &error) : NULL;
    bool ok = timeline != NULL;
    for (long left = ok ? strtol(argv[3], NULL, 10) : 0; ok && left > 0; left--)
        ok = chain(timeline, clip, pose, &error);
    if (!ok) fprintf(stderr, "%s\n", error.message);
    sn_timeline_destroy(timeline);
    sn_pose_destroy(pose);
    sn_pack_close(pack);
    return !ok;
}
