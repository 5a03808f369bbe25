/* What retargeting a pose costs, against sampling the compressed clip that the pose came from. */
#include "playing.h"

enum { POSES = 16 };

typedef struct retargeting {
    const sn_clip *clip;
    sn_pose *sources[POSES], *sampled, *target;
    const sn_retarget *retarget;
    const sn_mirror *mirror;
    double time;
} retargeting;

static void run_sample(void *user, size_t count) {
    retargeting *state = user;
    double duration = sn_clip_duration(state->clip);
    while (count--) {
        state->time = state->time < duration ? state->time + BENCH_FRAME_SECONDS : 0;
        sn_clip_sample(state->clip, state->time, state->sampled);
    }
}

static void run_retarget(void *user, size_t count) {
    const retargeting *state = user;
    while (count--) sn_retarget_pose(state->retarget, state->sources[count % POSES], state->target);
}

static void run_mirror(void *user, size_t count) {
    const retargeting *state = user;
    while (count--) sn_mirror_pose(state->mirror, state->sources[count % POSES], state->sampled);
}

static bool is_humanoid(const bench_subject *subject) {
    sn_humanoid humanoid;
    return sn_humanoid_find(sn_pack_skeleton(subject->pack), &humanoid, NULL);
}

/* The subject with shorter shins, for when there is no other to drive. */
static const sn_skeleton *reshaped(const bench_subject *subject) {
    const sn_model *model = sn_pack_model(subject->pack);
    sn_humanoid body;
    sn_humanoid_find(sn_pack_skeleton(subject->pack), &body, NULL);
    sn_node *nodes = bench_alloc(model->node_count, sizeof *nodes);
    for (uint32_t i = 0; i < model->node_count; i++) nodes[i] = model->nodes[i];
    for (int side = 0; side < 2; side++) {
        sn_vec3 *shin = &nodes[body.nodes[SN_ROLE_FOOT + side * SN_ROLE_RIGHT]].rest.position;
        *shin = (sn_vec3){0.8F * shin->x, 0.8F * shin->y, 0.8F * shin->z};
    }
    sn_error error;
    sn_skeleton *skeleton =
        sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = model->node_count}, &error);
    return bench_keep_skeleton(skeleton, &error);
}

static sn_pose *rest_pose(const sn_skeleton *skeleton) {
    return sn_pose_init(bench_alloc(1, sn_pose_size(skeleton)), skeleton);
}

static retargeting start_source(const bench_subject *subject) {
    sn_error error;
    sn_pack *pack = bench_keep_pack(sn_build_and_open(subject->scene, NULL, NULL, &error), &error);
    const sn_skeleton *skeleton = sn_pack_skeleton(pack);
    retargeting state = {.clip = sn_pack_clips(pack)[0], .sampled = rest_pose(skeleton)};
    for (uint32_t i = 1; i < sn_pack_clip_count(pack); i++)
        if (sn_clip_size(sn_pack_clips(pack)[i]) > sn_clip_size(state.clip)) state.clip = sn_pack_clips(pack)[i];
    for (int i = 0; i < POSES; i++) {
        state.sources[i] = rest_pose(skeleton);
        sn_clip_sample(state.clip, sn_clip_duration(state.clip) * i / POSES, state.sources[i]);
    }
    state.mirror = bench_keep_mirror(sn_mirror_create(skeleton, NULL, 0, &error), &error);
    return state;
}

static void time_pair(const bench *b, const retargeting *source, const char *from, const sn_skeleton *target,
                      const char *to) {
    retargeting states[2] = {*source, *source};
    for (int i = 0; i < 2; i++) {
        sn_error error;
        sn_retarget_desc desc = {
            .samples = (const sn_pose *const *)source->sources, .sample_count = POSES, .free_feet = i};
        states[i].retarget =
            bench_keep_retarget(sn_retarget_create(sn_clip_skeleton(source->clip), target, &desc, &error), &error);
        states[i].target = rest_pose(target);
    }
    bench_runner runners[] = {{.run = run_sample, .state = states},
                              {.run = run_retarget, .state = states},
                              {.run = run_retarget, .state = states + 1},
                              {.run = run_mirror, .state = states}};
    bench_race(b, runners, sizeof runners / sizeof runners[0]);
    printf("  %-18s %-18s %8.0f %8.0f %8.2f %10.0f %8.0f\n", from, to, runners[0].ns, runners[1].ns,
           runners[1].ns / runners[0].ns, runners[2].ns, runners[3].ns);
}

void stage_retarget(bench *b) {
    printf("\nRetargeting a pose with feet planted (ns), and as samples of its compressed clip\n"
           "  %-18s %-18s %8s %8s %8s %10s %8s\n",
           "from", "to", "sample", "retarget", "samples", "free feet", "mirror");
    const bench_subject *end = b->subjects + b->subject_count;
    for (const bench_subject *from = b->subjects; from < end; from++) {
        if (!from->scene->clip_count || !is_humanoid(from)) continue;
        size_t mark = bench_mark();
        retargeting source = start_source(from);
        int targets = 0;
        for (const bench_subject *to = b->subjects; to < end && targets < 2; to++) {
            if (to == from || !to->scene->model.mesh_count || !is_humanoid(to)) continue;
            time_pair(b, &source, from->name, sn_pack_skeleton(to->pack), to->name);
            targets++;
        }
        if (!targets) time_pair(b, &source, from->name, reshaped(from), "shorter legs");
        bench_release(mark);
    }
}
