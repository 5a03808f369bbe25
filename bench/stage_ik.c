/* Two-bone IK against the peers, and what the other solvers cost on a pose. */
#include "playing.h"

#include <math.h>

enum { TARGETS = 64 };

typedef struct reaching {
    const bench_entry *entry;
    void *model;
    int joints[3];
    float targets[TARGETS][3];
    sn_humanoid body;
    const sn_pose *start;
    sn_pose *pose;
    void *spring_state;
} reaching;

static sn_vec3 rest_place(const sn_skeleton *skeleton, int32_t node) {
    return sn_mat4_point(&sn_skeleton_rest_matrices(skeleton)[node], (sn_vec3){0, 0, 0});
}

/* Targets lie around the left foot; some are out of reach. NULL unless the subject is a humanoid. */
static reaching *start_reaching(const bench_subject *subject) {
    reaching *state = bench_alloc(1, sizeof *state);
    const sn_skeleton *skeleton = sn_pack_skeleton(subject->pack);
    if (!sn_humanoid_find(skeleton, &state->body, NULL)) return NULL;
    for (int i = 0; i < 3; i++)
        for (uint32_t joint = 0; joint < subject->joint_count; joint++)
            if (subject->joint_nodes[joint] == state->body.nodes[SN_ROLE_UPPER_LEG + i]) state->joints[i] = (int)joint;
    sn_vec3 foot = rest_place(skeleton, state->body.nodes[SN_ROLE_FOOT]);
    sn_vec3 knee = rest_place(skeleton, state->body.nodes[SN_ROLE_LOWER_LEG]);
    double shin = hypotf(hypotf(foot.x - knee.x, foot.y - knee.y), foot.z - knee.z);
    const float centre[3] = {foot.x, foot.y + (float)shin / 2, foot.z};
    for (int i = 0; i < 3 * TARGETS; i++)
        state->targets[i / 3][i % 3] = (float)(centre[i % 3] + shin * (1.6 * bench_random() - 0.8));
    return state;
}

static void run_turns(void *user, size_t count) {
    const reaching *state = user;
    float turns[8];
    while (count--) state->entry->api->ik_two_bone(state->model, state->joints, state->targets[count % TARGETS], turns);
}

static double prepare_turns(const bench_entry *entry, bench_runner *runner) {
    reaching *state = entry->api->ik_two_bone ? start_reaching(entry->subject) : NULL;
    if (!state) return 0;
    state->entry = entry;
    state->model = bench_matrices(entry);
    entry->api->local_to_model(entry->rig, bench_pose_at(entry, 0, 0.3), state->model);
    *runner = (bench_runner){.run = run_turns, .state = state};
    return 1;
}

static sn_vec3 next_target(const reaching *state, size_t count) {
    const float *target = state->targets[count % TARGETS];
    sn_pose_copy(state->start, state->pose);
    return (sn_vec3){target[0], target[1], target[2]};
}

static sn_limb leg_of(const reaching *state, int side) {
    const int32_t *nodes = state->body.nodes + SN_ROLE_UPPER_LEG + side * SN_ROLE_RIGHT;
    return (sn_limb){.root = nodes[0], .middle = nodes[1], .end = nodes[2]};
}

static void run_two_bone(void *user, size_t count) {
    const reaching *state = user;
    while (count--)
        sn_ik_two_bone(state->pose, &(sn_two_bone){.limb = leg_of(state, 0), .target = next_target(state, count)}, 1);
}

static void run_aim(void *user, size_t count) {
    const reaching *state = user;
    const sn_aim_joint joints[] = {{.node = state->body.nodes[SN_ROLE_CHEST]},
                                   {.node = state->body.nodes[SN_ROLE_HEAD]}};
    while (count--)
        sn_ik_aim(state->pose, &(sn_aim){joints, 2, .target = next_target(state, count), .up = {0, 1, 0}}, 1);
}

static void run_chain(void *user, size_t count) {
    const reaching *state = user;
    const int32_t *nodes = state->body.nodes;
    while (count--)
        sn_ik_chain(state->pose,
                    &(sn_chain){nodes[SN_ROLE_HIPS], nodes[SN_ROLE_FOOT], .target = next_target(state, count)}, 1);
}

static void run_feet(void *user, size_t count) {
    const reaching *state = user;
    while (count--) {
        sn_ground ground = {next_target(state, count).z / 4, {0.2F, 1, 0}};
        const sn_leg legs[] = {{leg_of(state, 0), ground}, {.limb = leg_of(state, 1)}};
        sn_ik_feet(state->pose, &(sn_feet){legs, 2, .pelvis = state->body.nodes[SN_ROLE_HIPS]}, 1);
    }
}

static sn_spring spring_of(const reaching *state) {
    return (sn_spring){state->body.nodes[SN_ROLE_UPPER_ARM], state->body.nodes[SN_ROLE_HAND], .gravity = {0, -9.8F, 0}};
}

static void run_spring(void *user, size_t count) {
    const reaching *state = user;
    sn_spring spring = spring_of(state);
    sn_mat4 object = sn_mat4_from_transform(sn_transform_identity());
    while (count--) {
        object.m[12] = next_target(state, count).x / 10;
        sn_spring_step(state->pose, &spring, state->spring_state, &object, BENCH_FRAME_SECONDS, 1);
    }
}

static void time_solvers(const bench *b, const bench_subject *subject) {
    reaching *state = start_reaching(subject);
    if (!state) return;
    const sn_skeleton *skeleton = sn_pack_skeleton(subject->pack);
    sn_spring spring = spring_of(state);
    state->start = sn_pose_init(bench_alloc(1, sn_pose_size(skeleton)), skeleton);
    state->pose = sn_pose_init(bench_alloc(1, sn_pose_size(skeleton)), skeleton);
    state->spring_state = bench_alloc(1, sn_spring_state_size(skeleton, &spring));
    bench_runner runners[] = {
        {.run = run_two_bone}, {.run = run_aim}, {.run = run_chain}, {.run = run_feet}, {.run = run_spring}};
    enum { SOLVERS = sizeof runners / sizeof runners[0] };
    for (size_t i = 0; i < SOLVERS; i++) runners[i].state = state;
    bench_race(b, runners, SOLVERS);
    printf("  %-18s", subject->name);
    for (size_t i = 0; i < SOLVERS; i++) printf(" %10.0f", runners[i].ns);
    putchar('\n');
}

void stage_ik(bench *b) {
    bench_compare(b, &(bench_table){"Two-bone IK from model matrices (ns)", .prepare = prepare_turns});
    printf("\nCopying a pose and solving on it: a leg, chest and head, hips to foot, both feet, an arm at 60 Hz (ns)\n"
           "  %-18s %10s %10s %10s %10s %10s\n",
           "", "two-bone", "aim", "chain", "feet", "spring");
    for (size_t i = 0; i < b->subject_count; i++) time_solvers(b, &b->subjects[i]);
}
