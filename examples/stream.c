/* Plays a long clip from disk, forward and then backward, and prints where the first node is at each turn.
 * Usage: stream PACK CLIP */
#include <sinew/sinew.h>
#include <stdio.h>

static bool play(const sn_clip *clip, sn_pose *pose, sn_error *error) {
    sn_stream *stream = sn_stream_create(clip, &(sn_stream_desc){.budget = 512 * 1024}, error);
    bool playing = stream != NULL;
    int frames = (int)(sn_clip_duration(clip) * 60);
    for (int frame = 0; playing && frame <= 2 * frames; frame++) {
        double seconds = (frame <= frames ? frame : 2 * frames - frame) / 60.0;
        playing = sn_stream_sample(stream, seconds, pose) != SN_READ_FAILED;
        sn_vec3 at = sn_pose_position(pose, 0);
        if (frame == frames || frame == 2 * frames) printf("%.4f %.4f %.4f\n", at.x, at.y, at.z);
    }
    if (stream) sn_stream_state(stream, error);
    sn_stream_destroy(stream);
    return playing;
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: stream PACK CLIP"};
    sn_pack *pack = argc == 3 ? sn_pack_stream_file(argv[1], 0, NULL, &error) : NULL;
    const sn_clip *clip = pack ? sn_pack_find_clip(pack, argv[2], &error) : NULL;
    sn_pose *pose = clip ? sn_pose_create(sn_pack_skeleton(pack), &error) : NULL;
    bool played = pose && play(clip, pose, &error);
    if (!played) fprintf(stderr, "%s\n", error.message);
    sn_pose_destroy(pose);
    sn_pack_close(pack);
    return !played;
}
