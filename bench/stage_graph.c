/* What a locomotion graph costs beyond the samples and blends that it performs, and what a condition costs. */
#include "bench.h"

#include <math.h>
#include <string.h>

enum { FRAMES = 256, BLENDED = 3, SAMPLED = BLENDED + 1 };

#define FRAME_SECONDS (1.0 / 60)

typedef struct body {
    float x, y, z, health, stamina, height;
    int32_t ammo;
    bool grounded, crouched, stunned;
} body;

/* The hand-written side is given its weights and times, so that it does nothing but sample and blend. */
typedef struct frame {
    float x, z;
    float weights[BLENDED];
    double times[SAMPLED];
} frame;

typedef struct locomotion {
    const sn_clip *clips[SAMPLED];
    sn_pose *poses[BLENDED];
    sn_mask *mask;
    sn_animator *animator;
    body body;
    const frame *frames;
    size_t next;
} locomotion;

static void run_by_hand(void *user, size_t count) {
    locomotion *state = user;
    sn_pose *const *poses = state->poses;
    while (count--) {
        const frame *now = &state->frames[state->next++ % FRAMES];
        sn_layer layers[BLENDED];
        for (int i = 0; i < BLENDED; i++) {
            sn_clip_sample_whole(state->clips[i], now->times[i], poses[i]);
            layers[i] = (sn_layer){poses[i], now->weights[i], NULL};
        }
        sn_pose_blend(layers, BLENDED, poses[0]);
        sn_clip_sample_whole(state->clips[BLENDED], now->times[BLENDED], poses[1]);
        sn_pose_mix(poses[0], poses[1], 0.8F, state->mask, poses[0]);
    }
}

static void run_graph(void *user, size_t count) {
    locomotion *state = user;
    while (count--) {
        const frame *now = &state->frames[state->next++ % FRAMES];
        state->body.x = now->x;
        state->body.z = now->z;
        sn_animator_update(state->animator, FRAME_SECONDS);
        sn_animator_sample(state->animator, state->poses[0]);
    }
}

static int32_t add_clip(sn_graph_builder *builder, const sn_clip *clip) {
    return sn_graph_add_node(builder, &(sn_graph_node){.source = clip});
}

static int32_t add_machine(sn_graph_builder *builder, const sn_clip *const *clips) {
    static const char *const points[] = {"0, 0", "0, 1", "1, 0", "0, -1", "-1, 0", "0, 4", "4, 0", "0, -4", "-4, 0"};
    static const char *const others[] = {"idle", "jump", "fall", "land", "crouch", "hurt", "dead"};
    static const sn_transition transitions[] = {
        {.from = "idle", .to = "move", .when = "length(x, z) > 0.1", .fade = "0.2"},
        {.from = "move", .to = "idle", .when = "length(x, z) <= 0.1", .fade = "0.2"},
        {.from = "move", .to = "jump", .when = "leap and grounded", .fade = "0.1"},
        {.from = "move", .to = "fall", .when = "not grounded", .fade = "0.2"},
        {.from = "move", .to = "crouch", .when = "crouched", .fade = "0.2"},
        {.from = "crouch", .to = "idle", .when = "not crouched", .fade = "0.2"},
        {.from = "jump", .to = "fall", .at = SN_SWITCH_END},
        {.from = "fall", .to = "land", .when = "grounded", .fade = "0.05"},
        {.from = "land", .to = "idle", .at = SN_SWITCH_END, .fade = "0.2"},
        {.from = "hurt", .to = "idle", .at = SN_SWITCH_END, .fade = "0.2"},
        {.from = "*", .to = "hurt", .when = "hit", .fade = "0.05"},
        {.from = "*", .to = "dead", .when = "health <= 0", .fade = "0.1", .priority = "-1"},
    };
    int32_t space = sn_graph_add_node(builder, &(sn_graph_node){.type = SN_NODE_BLEND_2D});
    sn_graph_add_setting(builder, space, "value", "x, z");
    for (size_t i = 0; i < sizeof points / sizeof *points; i++)
        sn_graph_add_point(builder, space, points[i], add_clip(builder, clips[i % BLENDED]));
    int32_t machine = sn_graph_add_node(builder, &(sn_graph_node){.type = SN_NODE_MACHINE});
    sn_graph_add_state(builder, machine, "move", space);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        sn_graph_add_state(builder, machine, others[i], add_clip(builder, clips[i % SAMPLED]));
    for (size_t i = 0; i < sizeof transitions / sizeof *transitions; i++)
        sn_graph_add_transition(builder, machine, &transitions[i]);
    return machine;
}

static void start_graph(locomotion *state, const sn_mask_entry *upper, const char *root_motion) {
    static const sn_parameter parameters[] = {
        {.name = "x"},
        {.name = "z"},
        {.name = "health"},
        {.name = "aim", .value = 0.8},
        {.name = "grounded", .type = SN_TYPE_BOOLEAN},
        {.name = "crouched", .type = SN_TYPE_BOOLEAN},
        {.name = "leap", .type = SN_TYPE_TRIGGER},
        {.name = "hit", .type = SN_TYPE_TRIGGER},
    };
    sn_error error;
    sn_graph_builder *builder = sn_graph_builder_create("locomotion", NULL, &error);
    for (size_t i = 0; i < sizeof parameters / sizeof *parameters; i++) sn_graph_add_parameter(builder, &parameters[i]);
    sn_graph_set_root_motion(builder, root_motion);
    int32_t root = sn_graph_add_node(builder, &(sn_graph_node){.type = SN_NODE_BLEND, .mask = upper, .mask_count = 1});
    sn_graph_add_setting(builder, root, "weight", "aim");
    sn_graph_add_input(builder, root, add_machine(builder, state->clips));
    sn_graph_add_input(builder, root, add_clip(builder, state->clips[BLENDED]));
    sn_graph *graph = sn_graph_create(sn_clip_skeleton(state->clips[0]), sn_graph_builder_finish(builder, root, &error),
                                      NULL, 0, &error);
    sn_graph_builder_destroy(builder);
    state->animator = bench_keep_animator(sn_animator_create(bench_keep_graph(graph, &error), &error), &error);
    state->body = (body){.health = 1, .grounded = true};
    sn_animator *animator = state->animator;
    bench_require(animator && sn_animator_bind(animator, "x", (sn_host_value){.f32 = &state->body.x}, &error) &&
                      sn_animator_bind(animator, "z", (sn_host_value){.f32 = &state->body.z}, &error) &&
                      sn_animator_bind(animator, "health", (sn_host_value){.f32 = &state->body.health}, &error) &&
                      sn_animator_bind(animator, "grounded", (sn_host_value){.flag = &state->body.grounded}, &error),
                  &error);
}

/* The velocity circles within one triangle of the blend space. */
static const frame *plan_frames(const sn_clip *const *clips) {
    frame *frames = bench_alloc(FRAMES, sizeof *frames);
    double phase = 0;
    for (int f = 0; f < FRAMES; f++) {
        frame *now = &frames[f];
        now->weights[2] = now->x = 0.3F + 0.15F * cosf((float)f / 20);
        now->weights[1] = now->z = 0.3F + 0.15F * sinf((float)f / 20);
        now->weights[0] = 1 - now->x - now->z;
        double mean = 0;
        for (int i = 0; i < BLENDED; i++) mean += now->weights[i] * sn_clip_duration(clips[i]);
        phase = fmod(phase + FRAME_SECONDS / mean, 1);
        for (int i = 0; i < BLENDED; i++) now->times[i] = phase * sn_clip_duration(clips[i]);
        now->times[BLENDED] = fmod((f + 1) * FRAME_SECONDS, sn_clip_duration(clips[BLENDED]));
    }
    return frames;
}

/* Both sides must give one pose, or they are not doing the same work. */
static void require_same_pose(locomotion *hand, locomotion *graph) {
    run_by_hand(hand, 7);
    run_graph(graph, 7);
    for (int32_t i = 0; i < (int32_t)sn_skeleton_node_count(sn_pose_skeleton(hand->poses[0])); i++) {
        sn_quat a = sn_pose_rotation(hand->poses[0], i);
        sn_quat b = sn_pose_rotation(graph->poses[0], i);
        bench_require(fabsf(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w) > 0.999F,
                      &(sn_error){.message = "the graph and the hand-written blend differ"});
    }
}

/* Walks and runs if it has them, and otherwise whatever moves. Clips with events would not be in plain phase. */
static bool choose_clips(const sn_pack *pack, const sn_scene *scene, const sn_clip **chosen) {
    int count = 0;
    for (int any = 0; any < 2; any++) {
        for (uint32_t i = 0; i < sn_pack_clip_count(pack) && count < SAMPLED; i++) {
            const sn_clip *clip = sn_pack_clips(pack)[i];
            bool gait = strstr(sn_clip_name(clip), "alk") || strstr(sn_clip_name(clip), "un");
            if (gait != any && sn_clip_duration(clip) > 0.2 && !scene->clips[i].event_count &&
                !sn_clip_is_additive(clip))
                chosen[count++] = clip;
        }
    }
    for (int i = count; count > 0 && i < SAMPLED; i++) chosen[i] = chosen[i - count];
    return count > 0;
}

static void measure(const bench *b, const bench_subject *subject) {
    sn_error error;
    sn_pack *pack = bench_keep_pack(sn_build_and_open(subject->scene, NULL, NULL, &error), &error);
    locomotion sides[3] = {0};
    if (!choose_clips(pack, subject->scene, sides[0].clips)) return;
    const sn_skeleton *skeleton = sn_pack_skeleton(pack);
    const sn_node *nodes = sn_skeleton_nodes(skeleton);
    sn_mask_entry upper = {nodes[subject->joint_nodes[subject->joint_count / 4]].name, 1};
    sides[0].frames = plan_frames(sides[0].clips);
    sides[0].mask = sn_mask_from_entries(skeleton, &upper, 1, NULL);
    if (!sides[0].mask) return; /* its nodes have no names */
    bench_keep_mask((sn_mask *)sides[0].mask, NULL);
    sides[2] = sides[1] = sides[0];
    for (int side = 0; side < 3; side++)
        for (int i = 0; i < BLENDED; i++)
            sides[side].poses[i] = sn_pose_init(bench_alloc(1, sn_pose_size(skeleton)), skeleton);
    const char *root = nodes[subject->joint_nodes[0]].name;
    start_graph(&sides[1], &upper, NULL);
    start_graph(&sides[2], &upper, *root ? root : upper.node);
    require_same_pose(&sides[0], &sides[1]);
    bench_runner runners[] = {{.run = run_by_hand, .state = &sides[0]},
                              {.run = run_graph, .state = &sides[1]},
                              {.run = run_graph, .state = &sides[2]}};
    bench_race(b, runners, 3);
    void *saved = bench_alloc(1, sn_graph_state_size(sn_animator_graph(sides[1].animator)));
    printf("  %-18s %10.0f %10.0f %+7.1f%% %12.0f %12zu\n", subject->name, runners[0].ns, runners[1].ns,
           100 * (runners[1].ns / runners[0].ns - 1), runners[2].ns, sn_animator_save(sides[1].animator, saved));
}

static void run_condition(void *expression, size_t count) {
    while (count--) sn_expression_evaluate(expression, NULL);
}

/* No term decides it early, and each reads a field of its own. */
static void measure_condition(const bench *b) {
    body host = {.x = 1, .y = -1, .z = 2, .health = 0.9F, .stamina = 30, .height = 2, .ammo = 3};
    const sn_property properties[] = {
        {"velocity.x", {.f32 = &host.x}},       {"velocity.y", {.f32 = &host.y}},
        {"velocity.z", {.f32 = &host.z}},       {"health", {.f32 = &host.health}},
        {"stamina", {.f32 = &host.stamina}},    {"height", {.f32 = &host.height}},
        {"ammo", {.i32 = &host.ammo}},          {"on_floor", {.flag = &host.grounded}},
        {"crouched", {.flag = &host.crouched}}, {"stunned", {.flag = &host.stunned}},
    };
    sn_error error = {.message = "the condition does not hold"};
    sn_expression *expression = sn_expression_create(
        "velocity.y < 0 and not on_floor and velocity.x > 0.1 and velocity.z <= 5 and health > 0.5 and "
        "(crouched or stamina >= 10) and height > 1.5 and ammo != 0 and not stunned",
        &(sn_expression_desc){.properties = properties, .property_count = 10}, &error);
    bench_require(expression && sn_expression_evaluate(expression, NULL) == 1, &error);
    printf("\nA condition of ten terms, read from ten of the host's fields: %.1f ns\n",
           bench_time(b, run_condition, expression));
    sn_expression_destroy(expression);
}

void stage_graph(bench *b) {
    printf("\nA frame of a graph of 8 states, a 2D blend space and an upper-body layer, against its samples and blends "
           "by hand (ns)\n  %-18s %10s %10s %8s %12s %12s\n",
           "", "by hand", "graph", "extra", "root motion", "saved bytes");
    for (size_t i = 0; i < b->subject_count; i++) {
        size_t mark = bench_mark();
        if (b->subjects[i].joint_count) measure(b, &b->subjects[i]);
        bench_release(mark);
    }
    measure_condition(b);
}
