#include "support/support.h"

#include "clip/clip.h"

#include <stdio.h>

/* Clips move the hips along x, so a pose reads as one number. */
static struct {
    sn_skeleton *skeleton;
    sn_clip *clips[16];
    uint32_t clip_count;
    sn_graph_builder *builder;
    sn_graph *graph;
    sn_animator *animator;
    sn_pose *pose;
    char heard[256];
} t;

enum { HIPS = 1, ARM = 2 };

static void add_ramp(const char *name, float duration, float from, float to, const sn_event *events, uint32_t count) {
    const float times[] = {0, duration};
    const float values[] = {from, 0, 0, to, 0, 0};
    const sn_track tracks[] = {{.target = HIPS, .key_count = 2, .times = times, .values = values},
                               {.target = ARM, .key_count = 2, .times = times, .values = values}};
    sn_clip_desc desc = {.name = name, .tracks = tracks, .track_count = 2, .events = events, .event_count = count};
    t.clips[t.clip_count++] = sn_clip_create(t.skeleton, &desc, NULL);
}

/* Goes 1 along z while it turns from `from` to `to` degrees. */
static void add_turn(const char *name, float from, float to) {
    const float radians = (float)SN_RADIANS_PER_DEGREE;
    const float times[] = {0, 1};
    const float places[] = {0, 0, 0, 0, 0, 1};
    const float angles[] = {0, from * radians, 0, 0, to * radians, 0};
    const sn_track tracks[] = {
        {.target = HIPS, .key_count = 2, .times = times, .values = places},
        {.target = HIPS, .channel = SN_CHANNEL_EULER, .key_count = 2, .times = times, .values = angles}};
    t.clips[t.clip_count++] =
        sn_clip_create(t.skeleton, &(sn_clip_desc){.name = name, .tracks = tracks, .track_count = 2}, NULL);
}

static int set_up(void **state) {
    (void)state;
    memset(&t, 0, sizeof t);
    const sn_node nodes[] = {{"rig", SN_NONE, transform_identity(), SN_NONE},
                             {"hips", 0, transform_identity(), SN_NONE},
                             {"arm", HIPS, transform_identity(), SN_NONE}};
    t.skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = 3}, NULL);
    t.pose = sn_pose_create(t.skeleton, NULL);
    add_ramp("zero", 1, 0, 0, NULL, 0);
    add_ramp("four", 1, 4, 4, NULL, 0);
    add_ramp("ten", 1, 10, 10, NULL, 0);
    add_ramp("tick", 1, 0, 1, (sn_event[]){{0, "a"}, {0.5, "b"}, {1, "c"}}, 3);
    add_ramp("walk", 2, 0, 2, (sn_event[]){{0.5, "L"}, {1.5, "R"}}, 2);
    add_ramp("run", 1, 0, 1, (sn_event[]){{0.125, "R"}, {0.875, "L"}}, 2);
    add_turn("curve", 0, 90);
    add_turn("strafe", 90, 90);
    t.builder = sn_graph_builder_create("test", NULL, NULL);
    static const sn_parameter parameters[] = {
        {.name = "u"}, {.name = "v"}, {.name = "go", .type = SN_TYPE_TRIGGER}, {.name = "on", .type = SN_TYPE_BOOLEAN}};
    for (size_t i = 0; i < SN_COUNT_OF(parameters); i++) sn_graph_add_parameter(t.builder, &parameters[i]);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    sn_animator_destroy(t.animator);
    sn_graph_destroy(t.graph);
    sn_graph_builder_destroy(t.builder);
    sn_pose_destroy(t.pose);
    for (uint32_t i = 0; i < t.clip_count; i++) sn_clip_destroy(t.clips[i]);
    sn_skeleton_destroy(t.skeleton);
    return 0;
}

static int32_t looping(const char *clip) { return sn_graph_add_clip(t.builder, clip, SN_LOOP_REPEAT); }
static int32_t once(const char *clip) { return sn_graph_add_clip(t.builder, clip, SN_LOOP_ONCE); }

static int32_t with(int32_t node, const char *setting, const char *expression) {
    sn_graph_add_setting(t.builder, node, setting, expression);
    return node;
}

static int32_t node_of(sn_node_type type, const sn_graph_input *inputs, uint32_t count) {
    return sn_graph_add_node(t.builder, &(sn_graph_node){.type = type, .inputs = inputs, .input_count = count});
}

#define NODE(type, ...) node_of(type, (sn_graph_input[]){__VA_ARGS__}, SN_COUNT_OF(((sn_graph_input[]){__VA_ARGS__})))
#define STATE(title, input)                                                                                            \
    { .node = (input), .name = (title) }
#define POINT(place, input)                                                                                            \
    { .node = (input), .at = (place) }
#define IN(input)                                                                                                      \
    { .node = (input) }
#define LINK(machine, a, b, ...)                                                                                       \
    sn_graph_add_transition(t.builder, machine, &(sn_transition){.from = a, .to = b, __VA_ARGS__})

static sn_graph *compile(int32_t root, sn_error *error) {
    return sn_graph_create(t.skeleton, sn_graph_builder_finish(t.builder, root, error), (const sn_clip *const *)t.clips,
                           t.clip_count, error);
}

static void hear(void *user, const sn_event *event) {
    size_t length = strlen(user);
    snprintf((char *)user + length, sizeof t.heard - length, "%s", event->name);
}

static void start(int32_t root) {
    sn_error error;
    sn_animator_destroy(t.animator);
    sn_graph_destroy(t.graph);
    t.graph = compile(root, &error);
    t.animator = sn_animator_create(t.graph, &error);
    if (!t.animator) fail_msg("%s", error.message);
    t.heard[0] = '\0';
    sn_animator_on_event(t.animator, hear, t.heard);
}

static void set(const char *parameter, double value) { assert_true(sn_animator_set(t.animator, parameter, value)); }

static double after(double seconds) {
    sn_animator_update(t.animator, seconds);
    sn_animator_sample(t.animator, t.pose);
    return sn_pose_position(t.pose, HIPS).x;
}

#define assert_after(seconds, x) assert_near(after(seconds), x, 1e-5)
#define assert_state(name) assert_string_equal(sn_animator_state(t.animator), name)

static void assert_heard(const char *names) {
    assert_string_equal(t.heard, names);
    t.heard[0] = '\0';
}

static void a_plane_mixes_three_and_falls_back_to_the_nearest_edge(void **state) {
    (void)state;
    start(with(NODE(SN_NODE_BLEND_2D, POINT("0, 0", looping("zero")), POINT("1, 0", looping("four")),
                    POINT("0, 1", looping("four")), POINT("0.3, 0.7", looping("ten"))),
               "value", "u, v"));
    const double cases[][3] = {{0.5, 0, 2}, {0.5, -9, 2}, {-1, -1, 0}, {1.3, 1.7, 10}, {0.4, 0.35, 6}, {-5, 0.25, 1}};
    for (size_t i = 0; i < SN_COUNT_OF(cases); i++) {
        set("u", cases[i][0]);
        set("v", cases[i][1]);
        assert_after(0, cases[i][2]);
    }
    start(with(NODE(SN_NODE_BLEND_2D, POINT("0, 0", looping("zero")), POINT("0.3, 0.9", looping("ten")),
                    POINT("0.1, 0.3", looping("four"))),
               "value", "0.2 + 3, 0.6 - 1"));
    assert_after(0, 7);
}

static void footfalls_stay_together_and_sound_once(void **state) {
    (void)state;
    start(with(NODE(SN_NODE_BLEND_1D, POINT("0", looping("walk")), POINT("1", looping("run"))), "value", "u"));
    assert_after(0.5, 0.5);
    set("u", 1);
    assert_after(0, 0.875);
    set("u", 0.5);
    assert_after((1 + 0.25) / 2, (1.5 + 0.125) / 2);
    assert_heard("LR");
    for (int i = 0; i < 180; i++) {
        set("u", i % 2 ? 0.4 : 0.6);
        after(1.0 / 60);
    }
    after(0.1);
    assert_heard("LRLR");
}

static void a_synced_transition_lands_on_the_same_foot(void **state) {
    (void)state;
    int32_t machine =
        NODE(SN_NODE_MACHINE, STATE("a", looping("walk")), STATE("b", looping("run")), STATE("c", looping("tick")));
    LINK(machine, "a", "b", .when = "u == 1", .at = SN_SWITCH_SYNC);
    LINK(machine, "b", "c", .when = "u == 2", .at = SN_SWITCH_SYNC);
    start(machine);
    after(1.5);
    set("u", 1);
    assert_after(0, 0.125);
    assert_after(0.25, 0.375);
    assert_heard("LR");
    set("u", 2);
    assert_after(0, 0.375);
}

static void events_fire_once_a_pass_however_time_moves(void **state) {
    (void)state;
    start(looping("tick"));
    for (int i = 0; i < 30; i++) after(1.0 / 60);
    assert_heard("ab");
    sn_animator_set_time(t.animator, 2.25);
    sn_animator_set_time(t.animator, 2.25);
    assert_heard("cabca");
    sn_animator_set_time(t.animator, 1.25);
    assert_heard("acb");
    start(sn_graph_add_clip(t.builder, "tick", SN_LOOP_PING_PONG));
    assert_after(2.25, 0.25);
    assert_heard("abcba");
    start(with(once("tick"), "speed", "-2"));
    assert_after(0.125, 0.75);
    assert_after(9, 0);
    assert_heard("cba");
}

static void an_end_passes_the_rest_of_the_step_on(void **state) {
    (void)state;
    int32_t machine = NODE(SN_NODE_MACHINE, STATE("a", looping("tick")), STATE("b", once("walk")));
    LINK(machine, "a", "b", .at = SN_SWITCH_END, .when = "on");
    LINK(machine, "b", "a", .at = SN_SWITCH_END);
    start(machine);
    assert_after(1.25, 0.25);
    assert_heard("abca");
    set("on", true);
    assert_after(6, 0.25);
    assert_heard("bcLRabcLRa");
}

static void a_nested_machine_ends_with_its_end_state(void **state) {
    (void)state;
    int32_t inner = NODE(SN_NODE_MACHINE, STATE("x", once("four")));
    sn_graph_add_end_state(t.builder, inner, "done", node_of(SN_NODE_REST, NULL, 0));
    LINK(inner, "x", "done", .when = "on");
    int32_t machine = NODE(SN_NODE_MACHINE, STATE("a", inner), STATE("b", looping("walk")));
    LINK(machine, "a", "b", .at = SN_SWITCH_END);
    start(machine);
    assert_after(3, 4);
    set("on", true);
    assert_after(0.75, 0.75);
}

static void a_state_fades_out_as_it_last_was(void **state) {
    (void)state;
    int32_t move = with(NODE(SN_NODE_BLEND_1D, POINT("1", looping("four")), POINT("2", looping("ten"))), "value", "u");
    int32_t machine = NODE(SN_NODE_MACHINE, STATE("move", move), STATE("idle", looping("zero")));
    LINK(machine, "move", "idle", .when = "u == 0", .fade = "1");
    start(machine);
    set("u", 2);
    assert_after(1, 10);
    set("u", 0);
    assert_after(0, 10);
    assert_after(0.5, 5);
}

static void triggers_are_used_once_and_priorities_decide(void **state) {
    (void)state;
    int32_t machine =
        NODE(SN_NODE_MACHINE, STATE("a", looping("zero")), STATE("b", looping("four")), STATE("c", looping("ten")));
    LINK(machine, "a", "b", .when = "go and on");
    LINK(machine, "b", "c", .when = "go");
    LINK(machine, "c", "a", .when = "u > 0");
    LINK(machine, "*", "b", .when = "u > 0", .priority = "-1");
    start(with(NODE(SN_NODE_BLEND, IN(machine), IN(machine)), "weight", "0.5"));
    set("go", true);
    assert_after(1, 0);
    set("on", true);
    assert_after(1, 4);
    assert_after(1, 4);
    set("go", true);
    assert_after(1, 10);
    set("u", 1);
    assert_after(1, 4);
}

static void travel_takes_the_cheapest_path(void **state) {
    (void)state;
    int32_t inner = NODE(SN_NODE_MACHINE, STATE("x", looping("zero")), STATE("y", looping("ten")));
    LINK(inner, "x", "y", .when = "false");
    int32_t machine = NODE(SN_NODE_MACHINE, STATE("a", looping("zero")), STATE("b", once("four")), STATE("c", inner));
    LINK(machine, "a", "c", .travel_only = true, .cost = "3");
    LINK(machine, "a", "b", .travel_only = true, .fade = "0.5");
    LINK(machine, "b", "c", .travel_only = true, .at = SN_SWITCH_END);
    start(machine);
    assert_true(sn_animator_travel(t.animator, "y", NULL));
    assert_after(0.25, 2);
    assert_after(0.7, 4);
    assert_after(0.1, 10);
    assert_true(sn_animator_in_state(t.animator, sn_graph_find_state(t.graph, "c/y", NULL)));
    sn_error error;
    assert_false(sn_animator_travel(t.animator, "a", &error));
    assert_contains(error.message, "from 'c' to 'a'");
    assert_true(sn_animator_jump(t.animator, "a", 1, NULL));
    assert_after(0.5, 5);
}

static void count_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    (void)seconds, (void)pose;
    ++*(int *)clip->data;
}

static void inertia_keeps_the_velocity_and_samples_only_the_new_state(void **state) {
    (void)state;
    static const sn_clip_kind counting = {.sample = count_sample};
    int samples = 0;
    sn_clip counted = *t.clips[3];
    counted.kind = &counting;
    counted.data = &samples;
    int32_t old = sn_graph_add_node(t.builder, &(sn_graph_node){.source = &counted});
    int32_t machine = NODE(SN_NODE_MACHINE, STATE("a", old), STATE("b", looping("zero")));
    LINK(machine, "a", "b", .after = "0.5", .fade = "1", .inertial = true);
    start(with(NODE(SN_NODE_BLEND, IN(machine), IN(old)), "weight", "0"));
    assert_after(0.5, 0.5);
    assert_state("b");
    samples = 0;
    assert_near(after(0.001), 0.501, 1e-5);
    assert_after(0.999, 0);
    assert_int_equal(samples, 0);
}

static void a_shot_fades_in_and_ends_with_its_clip(void **state) {
    (void)state;
    const sn_mask_entry mask[] = {{"hips", 1}, {"arm", 0}};
    int32_t shot =
        sn_graph_add_node(t.builder, &(sn_graph_node){.type = SN_NODE_ONE_SHOT, .mask = mask, .mask_count = 2});
    sn_graph_add_input(t.builder, shot, looping("zero"));
    sn_graph_add_input(t.builder, shot, looping("four"));
    start(with(with(with(with(shot, "when", "go"), "abort", "on"), "fade_in", "0.2"), "fade_out", "0.4"));
    set("go", true);
    assert_after(0.1, 2);
    assert_near(sn_pose_position(t.pose, ARM).x, 0, 0);
    assert_after(0.8, 1);
    assert_after(5, 0);
    set("go", true);
    assert_after(0.3, 4);
    set("on", true);
    assert_after(0.2, 2);
}

static void seeks_follow_or_jump(void **state) {
    (void)state;
    start(with(NODE(SN_NODE_SEEK, IN(once("walk"))), "time", "u"));
    const double times[][2] = {{0.25, 0.25}, {7, 2}, {1.75, 1.75}, {-3, 0}, {0.25, 0.25}};
    after(1);
    for (size_t i = 0; i < SN_COUNT_OF(times); i++) {
        set("u", times[i][0]);
        assert_after(1, times[i][1]);
    }
    assert_heard("LRRL");
    int32_t slow = with(NODE(SN_NODE_TIME_SCALE, IN(looping("walk"))), "speed", "0.5");
    start(with(with(NODE(SN_NODE_SEEK, IN(slow)), "time", "2"), "when", "go"));
    set("go", true);
    assert_after(0.5, 1.25);
    assert_heard("");
}

static sn_vec3 world_hips(void) {
    sn_mat4 object = sn_animator_transform(t.animator);
    return mat4_point(&object, sn_pose_position(t.pose, HIPS));
}

static void root_motion_survives_wraps_and_reversal(void **state) {
    (void)state;
    sn_graph_set_root_motion(t.builder, "hips");
    start(looping("curve"));
    after(6.5);
    assert_vec3_near(world_hips(), VEC3(1, 0, 0.5F), 1e-5);
    assert_near(sn_animator_root_motion(t.animator).heading, 6.5 * SN_PI / 2, 1e-5);
    assert_same_rotation(sn_pose_rotation(t.pose, HIPS), quat_identity(), 1e-5);
    for (int i = 0; i < 25; i++) after(-0.3);
    assert_vec3_near(world_hips(), VEC3(1, 0, 0), 1e-5);

    start(sn_graph_add_clip(t.builder, "strafe", SN_LOOP_PING_PONG));
    after(3.75);
    assert_vec3_near(world_hips(), VEC3(0, 0, 0.25F), 1e-5);
    assert_near(quat_heading(sn_pose_rotation(t.pose, HIPS)), SN_PI / 2, 1e-5);
    start(with(looping("strafe"), "align", "true"));
    after(2);
    assert_vec3_near(world_hips(), VEC3(-2, 0, 0), 1e-5);
    assert_near(quat_heading(sn_pose_rotation(t.pose, HIPS)), 0, 1e-5);
}

static void root_motion_through_a_fade_is_the_same_at_any_step(void **state) {
    (void)state;
    sn_graph_set_root_motion(t.builder, "hips");
    int32_t machine = NODE(SN_NODE_MACHINE, STATE("a", looping("strafe")), STATE("b", looping("walk")));
    LINK(machine, "a", "b", .after = "1", .fade = "1");
    for (int steps = 1; steps < 500; steps *= 7) {
        start(machine);
        for (int i = 0; i < steps; i++) after(3.0 / steps);
        assert_vec3_near(world_hips(), VEC3(1.5F, 0, 1.5F), 1e-5);
    }
}

static void a_layer_gives_root_motion_only_if_its_mask_has_the_root(void **state) {
    (void)state;
    sn_graph_set_root_motion(t.builder, "hips");
    for (int covers = 0; covers < 2; covers++) {
        sn_mask_entry mask = {covers ? "hips" : "arm", 1};
        sn_graph_input inputs[] = {IN(looping("strafe")), IN(looping("walk"))};
        start(sn_graph_add_node(t.builder, &(sn_graph_node){SN_NODE_BLEND, inputs, 2, .mask = &mask, .mask_count = 1}));
        for (int i = 0; i < 25; i++) assert_after(0.1, 0);
        assert_vec3_near(world_hips(), covers ? VEC3(2.5F, 0, 0) : VEC3(0, 0, 2.5F), 1e-5);
        assert_near(sn_pose_position(t.pose, ARM).x, 0.5, 1e-5);
    }
}

static void root_motion_takes_out_a_turn_of_any_size(void **state) {
    (void)state;
    add_turn("spin", 0, 720);
    sn_graph_set_root_motion(t.builder, "hips");
    start(once("spin"));
    for (int i = 1; i <= 50; i++) {
        after(0.02);
        sn_mat4 object = sn_animator_transform(t.animator);
        assert_same_rotation(sn_quat_from_mat4(&object), quat_from_axis_angle(VEC3(0, 1, 0), (float)(0.08 * SN_PI * i)),
                             1e-5);
        assert_same_rotation(sn_pose_rotation(t.pose, HIPS), quat_identity(), 1e-5);
        assert_vec3_near(world_hips(), VEC3(0, 0, 0.02F * (float)i), 1e-5);
    }
}

static void bound_fields_are_read_and_faults_counted(void **state) {
    (void)state;
    float u = NAN;
    bool pressed = false;
    int32_t machine = NODE(SN_NODE_MACHINE, STATE("a", once("walk")));
    LINK(machine, "a", "a", .when = "go");
    start(with(NODE(SN_NODE_BLEND, IN(machine), IN(looping("ten"))), "weight", "1 / u"));
    assert_true(sn_animator_bind(t.animator, "u", (sn_host_value){.f32 = &u}, NULL));
    assert_true(sn_animator_bind(t.animator, "go", (sn_host_value){.flag = &pressed}, NULL));
    assert_false(sn_animator_bind(t.animator, "on", (sn_host_value){.f32 = &u}, NULL));
    assert_after(1, 1);
    assert_int_equal(sn_animator_fault_count(t.animator), 2);
    u = 2;
    pressed = true;
    assert_after(0.5, 5.25);
    assert_after(0.5, 5.5);
}

static void assert_refused(int32_t root, const char *cause) {
    sn_error error;
    assert_null(compile(root, &error));
    assert_contains(error.message, cause);
}

static void bad_graphs_are_refused(void **state) {
    (void)state;
    assert_refused(NODE(SN_NODE_MACHINE, STATE("a", looping("wlak"))), "root.states.a: no clip named 'wlak'");
    assert_refused(with(looping("walk"), "sped", "1"), "did you mean 'speed'");
    assert_refused(NODE(SN_NODE_BLEND, IN(0)), "takes 2 inputs");
    assert_refused(with(NODE(SN_NODE_BLEND_2D, POINT("1, 1", 0), POINT("1, 1.0", 0)), "value", "u, v"), "same place");
    assert_refused(with(NODE(SN_NODE_ONE_SHOT, IN(0), IN(0)), "when", "u"), "root.when: column 1");
    int32_t machine = NODE(SN_NODE_MACHINE, STATE("a", looping("zero")), STATE("b", looping("zero")));
    LINK(machine, "*", "a", .when = "1 < 2");
    LINK(machine, "a", "b", .fade = "1");
    assert_refused(machine, "'a' -> 'b' -> 'a'");
    sn_graph_add_state(t.builder, machine, "itself", machine);
    assert_refused(machine, "within themselves");
    int32_t doubled = looping("zero");
    for (int i = 0; i < 30; i++) doubled = node_of(SN_NODE_BLEND, (sn_graph_input[]){IN(doubled), IN(doubled)}, 2);
    assert_refused(doubled, "more than 4096 nodes");
}

static bool build_everything(const sn_allocator *allocator, void *user, sn_error *error) {
    (void)user;
    sn_skeleton_desc rig = {.nodes = sn_skeleton_nodes(t.skeleton), .node_count = 3, .allocator = *allocator};
    sn_skeleton *skeleton = sn_skeleton_create(&rig, error);
    sn_clip_desc step = {.duration = 1, .events = &(sn_event){0.5, "step"}, .event_count = 1};
    sn_clip *clip = skeleton ? sn_clip_create(skeleton, &step, error) : NULL;
    sn_graph_builder *b = clip ? sn_graph_builder_create("all", allocator, error) : NULL;
    sn_graph_add_parameter(b, &(sn_parameter){.name = "mood", .type = SN_TYPE_STRING, .text = "calm"});
    sn_graph_set_root_motion(b, "hips");
    int32_t leaf = sn_graph_add_node(b, &(sn_graph_node){.source = clip});
    int32_t space = sn_graph_add_node(b, &(sn_graph_node){.type = SN_NODE_BLEND_2D});
    sn_graph_add_setting(b, space, "value", "mood == 'cross', 0");
    sn_graph_add_point(b, space, "0, 0", leaf);
    sn_graph_add_point(b, space, "0, 1", leaf);
    int32_t root = sn_graph_add_node(
        b, &(sn_graph_node){.type = SN_NODE_BLEND, .mask = &(sn_mask_entry){"arm", 1}, .mask_count = 1});
    sn_graph_add_input(b, root, space);
    sn_graph_add_input(b, root, leaf);
    sn_graph *graph = sn_graph_create(skeleton, sn_graph_builder_finish(b, root, error), NULL, 0, error);
    sn_animator *animator = sn_animator_create(graph, error);
    bool built = animator != NULL;
    sn_animator_destroy(animator);
    sn_graph_destroy(graph);
    sn_graph_builder_destroy(b);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
    return built;
}

static void survives_failed_allocations(void **state) {
    (void)state;
    fail_every_allocation(build_everything, NULL);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_plane_mixes_three_and_falls_back_to_the_nearest_edge),
        TEST(footfalls_stay_together_and_sound_once),
        TEST(a_synced_transition_lands_on_the_same_foot),
        TEST(events_fire_once_a_pass_however_time_moves),
        TEST(an_end_passes_the_rest_of_the_step_on),
        TEST(a_nested_machine_ends_with_its_end_state),
        TEST(a_state_fades_out_as_it_last_was),
        TEST(triggers_are_used_once_and_priorities_decide),
        TEST(travel_takes_the_cheapest_path),
        TEST(inertia_keeps_the_velocity_and_samples_only_the_new_state),
        TEST(a_shot_fades_in_and_ends_with_its_clip),
        TEST(seeks_follow_or_jump),
        TEST(root_motion_survives_wraps_and_reversal),
        TEST(root_motion_through_a_fade_is_the_same_at_any_step),
        TEST(a_layer_gives_root_motion_only_if_its_mask_has_the_root),
        TEST(root_motion_takes_out_a_turn_of_any_size),
        TEST(bound_fields_are_read_and_faults_counted),
        TEST(bad_graphs_are_refused),
        TEST(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
