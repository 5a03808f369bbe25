/* What it costs to play a compressed clip on another skeleton, and to change what a character wears. */
#include "bench.h"

typedef struct reuse {
    const sn_pack *pack;
    const sn_clip *clip;
    const sn_skeleton *skeleton;
    sn_pose *pose;
    sn_character *character;
    double time;
} reuse;

static void run_sample(void *user, size_t count) {
    reuse *state = user;
    double duration = sn_clip_duration(state->clip);
    while (count--) {
        state->time = state->time < duration ? state->time + 1.0 / 60 : 0;
        sn_clip_sample(state->clip, state->time, state->pose);
    }
}

static void run_bind(void *user, size_t count) {
    const reuse *state = user;
    while (count--) sn_clip_destroy(sn_clip_bind(state->clip, state->skeleton, NULL, NULL));
}

static void run_change(void *user, size_t count) {
    const reuse *state = user;
    const sn_model *model = sn_pack_model(state->pack);
    const char *name = model->nodes[model->meshes[model->mesh_count - 1].node].name;
    sn_attach_desc desc = {.meshes = &name, .mesh_count = 1};
    sn_error error;
    while (count--)
        bench_require(sn_character_remove(state->character, name, &error) &&
                          sn_character_attach(state->character, state->pack, &desc, &error),
                      &error);
}

/* The same nodes, last first. */
static const sn_skeleton *reversed(const sn_model *model) {
    int32_t last = (int32_t)model->node_count - 1;
    sn_node *nodes = bench_alloc(model->node_count, sizeof *nodes);
    for (int32_t i = 0; i <= last; i++) {
        nodes[i] = model->nodes[last - i];
        if (nodes[i].parent != SN_NONE) nodes[i].parent = last - nodes[i].parent;
    }
    sn_error error;
    sn_skeleton *skeleton =
        sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = model->node_count}, &error);
    return bench_keep_skeleton(skeleton, &error);
}

static reuse playing(const sn_clip *clip) {
    const sn_skeleton *skeleton = sn_clip_skeleton(clip);
    return (reuse){.clip = clip, .pose = sn_pose_init(bench_alloc(1, sn_pose_size(skeleton)), skeleton)};
}

static void measure(const bench *b, const bench_subject *subject) {
    sn_error error;
    sn_pack *pack = sn_build_and_open(subject->scene, NULL, NULL, &error);
    bench_keep_pack(pack, &error);
    const sn_clip *largest = sn_pack_clips(pack)[0];
    for (uint32_t i = 1; i < sn_pack_clip_count(pack); i++)
        if (sn_clip_size(sn_pack_clips(pack)[i]) > sn_clip_size(largest)) largest = sn_pack_clips(pack)[i];

    reuse own = playing(largest);
    own.pack = pack;
    own.skeleton = reversed(sn_pack_model(pack));
    sn_clip *bound = sn_clip_bind(largest, own.skeleton, NULL, NULL);
    if (!bound) return; /* its nodes have no names */
    bench_keep_clip(bound, NULL);
    own.character = bench_keep_character(sn_character_create(pack, &error), &error);
    reuse other = playing(bound);
    bench_runner runners[] = {{.run = run_sample, .state = &own},
                              {.run = run_sample, .state = &other},
                              {.run = run_bind, .state = &own},
                              {.run = sn_pack_model(pack)->mesh_count ? run_change : NULL, .state = &own}};
    bench_race(b, runners, sizeof runners / sizeof runners[0]);
    printf("  %-18s %10.0f %10.0f %6.2fx %10.0f", subject->name, runners[0].ns, runners[1].ns,
           runners[1].ns / runners[0].ns, runners[2].ns);
    printf(runners[3].run ? " %10.0f\n" : "\n", runners[3].ns);
}

void stage_reuse(bench *b) {
    printf("\nA compressed clip sampled on its own skeleton and on another; binding it; changing a mesh (ns)\n"
           "  %-18s %10s %10s %7s %10s %10s\n",
           "", "own", "bound", "ratio", "bind", "change");
    for (size_t i = 0; i < b->subject_count; i++) {
        size_t mark = bench_mark();
        if (b->subjects[i].scene->clip_count) measure(b, &b->subjects[i]);
        bench_release(mark);
    }
}
