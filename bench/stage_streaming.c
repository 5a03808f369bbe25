/* Playing one node of a clip, and playing a long take from a reader instead of from memory. */
#include "playing.h"

#include <string.h>

enum { TAKE_SECONDS = 600, TAKE_RATE = 30 };

typedef struct playing {
    const sn_clip *clip;
    sn_pose *pose;
    double time;
    int32_t node;
} playing;

static void advance(playing *play) {
    play->time += BENCH_FRAME_SECONDS;
    if (play->time > sn_clip_duration(play->clip)) play->time = 0;
}

static void run_pose(void *user, size_t count) {
    for (playing *play = user; count--; advance(play)) sn_clip_sample(play->clip, play->time, play->pose);
}

static void run_node(void *user, size_t count) {
    for (playing *play = user; count--; advance(play))
        sn_clip_sample_node(play->clip, play->time, play->node, SN_POSITIONS | SN_ROTATIONS, play->pose);
}

static sn_read_state read_memory(void *user, uint64_t offset, void *buffer, size_t size, bool wait) {
    (void)wait;
    memcpy(buffer, (const uint8_t *)user + offset, size);
    return SN_READ_DONE;
}

/* The subject's first take, played to and fro for minutes on end. */
static sn_bytes build_long_take(const bench_subject *subject) {
    const contender_take *take = subject->takes;
    uint32_t keys = TAKE_SECONDS * TAKE_RATE + 1;
    sn_track *tracks = bench_alloc(subject->joint_count, sizeof *tracks);
    for (size_t joint = 0; joint < subject->joint_count; joint++) {
        float *values = bench_alloc(keys, 4 * sizeof *values);
        for (size_t key = 0; key < keys; key++) {
            size_t frame = (size_t)sn_loop_time(SN_LOOP_PING_PONG, take->frame_count - 1, (double)key);
            memcpy(values + 4 * key,
                   take->frames + (frame * take->joint_count + joint) * CONTENDER_TRANSFORM_FLOATS + 3,
                   4 * sizeof *values);
        }
        tracks[joint] = (sn_track){.target = subject->joint_nodes[joint],
                                   .channel = SN_CHANNEL_ROTATION,
                                   .key_count = keys,
                                   .rate = TAKE_RATE,
                                   .values = values};
    }
    sn_error error;
    sn_scene *scene = sn_scene_create(NULL, &error);
    bench_require(scene, &error);
    sn_clip_desc *clip = sn_scene_add_clip(scene, &error);
    bench_require(clip, &error);
    *clip = (sn_clip_desc){.name = "take", .tracks = tracks, .track_count = subject->joint_count};
    scene->model = (sn_model){.nodes = subject->scene->model.nodes, .node_count = subject->scene->model.node_count};
    sn_bytes bytes;
    bench_require(sn_build(scene, NULL, &bytes, &error), &error);
    sn_scene_destroy(scene);
    return bytes;
}

static void time_subject(const bench *b, const bench_subject *subject) {
    sn_error error;
    sn_bytes bytes = build_long_take(subject);
    sn_reader reader = {read_memory, bytes.data, bytes.size};
    sn_pack *packs[2] = {sn_pack_open(bytes.data, bytes.size, NULL, &error), sn_pack_stream(&reader, 0, NULL, &error)};
    bench_require(packs[0] && packs[1], &error);
    sn_stream *stream = sn_stream_create(sn_pack_clips(packs[1])[0], NULL, &error);
    sn_pose *poses[2] = {sn_pose_create(sn_pack_skeleton(packs[0]), &error),
                         sn_pose_create(sn_pack_skeleton(packs[1]), &error)};
    bench_require(stream && poses[0] && poses[1], &error);

    playing whole = {sn_pack_clips(packs[0])[0], poses[0], 0, subject->joint_nodes[subject->joint_count / 4]};
    playing node = whole;
    playing streamed = {sn_stream_clip(stream), poses[1], 0, 0};
    bench_runner runners[] = {
        {.run = run_pose, .state = &whole}, {.run = run_node, .state = &node}, {.run = run_pose, .state = &streamed}};
    bench_race(b, runners, 3);
    bool resident = sn_clip_size(whole.clip) <= SN_DEFAULT_PAGE_BUDGET;
    printf("  %-18s %6u %10.0f %10.0f %10.0f %10zu %10zu\n", subject->name, (unsigned)subject->joint_count,
           runners[0].ns, runners[1].ns, runners[2].ns, sn_clip_size(whole.clip) / 1024,
           (resident ? sn_clip_size(whole.clip) : sn_stream_size(stream)) / 1024);
    sn_stream_destroy(stream);
    for (size_t i = 0; i < 2; i++) {
        sn_pose_destroy(poses[i]);
        sn_pack_close(packs[i]);
    }
    sn_bytes_free(&bytes);
}

void stage_streaming(bench *b) {
    printf("\nA take of %d s: sampling (ns), and memory (KiB) when resident and when streamed\n  %-18s %6s %10s %10s "
           "%10s %10s %10s\n",
           TAKE_SECONDS, "", "joints", "a pose", "one node", "streamed", "resident", "streamed");
    for (const bench_subject *subject = b->subjects; subject < b->subjects + b->subject_count; subject++) {
        size_t mark = bench_mark();
        if (subject->take_count) time_subject(b, subject);
        bench_release(mark);
    }
}
