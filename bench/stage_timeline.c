/* Timelines of 10 and of 10,000 pinned strips, cut from a subject's compressed clips. No peer has them. */
#include "bench.h"

#include <math.h>

enum { FEW = 10, MANY = 10000, TIMES = 1 << 15 };

typedef struct timeline_job {
    sn_timeline *timeline;
    sn_pose *pose;
    double *times;
    size_t next;
} timeline_job;

/* Every ten strips are alike, so that both timelines do the same work on the clips. */
static sn_timeline *lay_strips(const sn_pack *pack, uint32_t count, bool blended) {
    sn_strip *strips = bench_alloc(count, sizeof *strips);
    for (uint32_t i = 0; i < count; i++) {
        const sn_clip *clip = sn_pack_clips(pack)[i % FEW % sn_pack_clip_count(pack)];
        double length = fmin(sn_clip_duration(clip) / 2, 1) * (1 - 0.05 * (i * 7 % FEW));
        double from = (sn_clip_duration(clip) - length) * (i * 3 % FEW + 1) / FEW;
        strips[i] = (sn_strip){.source = clip,
                               .after = true,
                               .overlap = blended ? length / 8 : 0,
                               .from = from,
                               .to = from + length,
                               .pin = SN_PIN_AUTO,
                               .match = SN_MATCH_HEADING};
    }
    sn_error error;
    sn_timeline_desc desc = {.tracks = &(sn_timeline_track){.strips = strips, .strip_count = count}, .track_count = 1};
    sn_timeline *timeline = sn_timeline_create(sn_pack_skeleton(pack), &desc, NULL, 0, &error);
    return bench_keep_timeline(timeline, &error);
}

/* One run is long enough to seek to most of the strips. */
static void run_samples(void *user, size_t count) {
    timeline_job *job = user;
    const sn_clip *clip = sn_timeline_clip(job->timeline);
    while (count--)
        for (size_t i = 0; i < TIMES; i++) sn_clip_sample(clip, job->times[i], job->pose);
}

static void run_moves(void *user, size_t count) {
    timeline_job *job = user;
    sn_strip_id first = sn_timeline_strip(job->timeline, 0, 0).id;
    sn_error error;
    while (count--)
        bench_require(sn_timeline_move(job->timeline, first, 0.37 * (double)(job->next++ % 7), &error), &error);
}

static bench_runner sampling(sn_timeline *timeline, sn_pose *pose, bool seeking) {
    timeline_job *job = bench_alloc(1, sizeof *job);
    *job = (timeline_job){timeline, pose, bench_alloc(TIMES, sizeof(double)), 0};
    double duration = sn_clip_duration(sn_timeline_clip(timeline));
    for (size_t i = 0; i < TIMES && duration > 0; i++)
        job->times[i] = seeking ? duration * bench_random() : fmod(duration / 2 + (double)i / 60, duration);
    return (bench_runner){.run = run_samples, .state = job};
}

/* Metres along the ground between the pinned node's places just before and at the worst of the last hundred cuts. */
static double worst_jump(const sn_timeline *timeline, sn_pose *pose) {
    double worst = 0;
    for (uint32_t i = MANY - 100; i < MANY; i++) {
        sn_strip_info strip = sn_timeline_strip(timeline, 0, i);
        sn_placement origin = sn_timeline_sample(timeline, strip.strip.start, pose);
        sn_vec3 sides[2];
        for (int side = 0; side < 2; side++) {
            sn_placement placement = sn_timeline_sample(timeline, strip.strip.start - side * 1e-8, pose);
            sn_mat4 object = sn_placement_matrix(&placement, origin.position);
            sn_mat4 node = sn_pose_node_matrix(pose, strip.pinned);
            sides[side] = sn_mat4_point(&object, (sn_vec3){node.m[12], node.m[13], node.m[14]});
        }
        worst = fmax(worst, hypotf(sides[0].x - sides[1].x, sides[0].z - sides[1].z));
    }
    return worst;
}

static void measure(const bench *b, const bench_subject *subject) {
    sn_error error;
    sn_pack *pack = bench_keep_pack(sn_build_and_open(subject->scene, NULL, NULL, &error), &error);
    sn_pose *pose = bench_keep_pose(sn_pose_create(sn_pack_skeleton(pack), &error), &error);
    sn_timeline *few = lay_strips(pack, FEW, true);
    sn_timeline *many = lay_strips(pack, MANY, true);
    bench_runner runners[] = {sampling(few, pose, false), sampling(many, pose, false), sampling(few, pose, true),
                              sampling(many, pose, true)};
    bench_race(b, runners, sizeof runners / sizeof runners[0]);
    for (size_t i = 0; i < sizeof runners / sizeof runners[0]; i++) runners[i].ns /= TIMES;
    double move = bench_time(b, run_moves, &(timeline_job){.timeline = many});
    printf("  %-18s %8.0f %8.0f %6.2fx %8.0f %8.0f %6.2fx %9.2f %9.4f\n", subject->name, runners[0].ns, runners[1].ns,
           runners[1].ns / runners[0].ns, runners[2].ns, runners[3].ns, runners[3].ns / runners[2].ns, move / 1e6,
           worst_jump(lay_strips(pack, MANY, false), pose) * 1000);
}

void stage_timeline(bench *b) {
    printf("\nTimelines of 10 and 10,000 pinned strips: playing and seeking (ns), moving the first, jump at the last\n"
           "  %-18s %8s %8s %7s %8s %8s %7s %9s %9s\n",
           "", "play 10", "10,000", "ratio", "seek 10", "10,000", "ratio", "move (ms)", "jump (mm)");
    for (size_t i = 0; i < b->subject_count; i++) {
        size_t mark = bench_mark();
        if (b->subjects[i].scene->clip_count) measure(b, &b->subjects[i]);
        bench_release(mark);
    }
}
