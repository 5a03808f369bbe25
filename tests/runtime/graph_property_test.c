/* Random graphs, driven with random parameters and steps. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { NODES = 4, CLIPS = 10, LOOPS = 7, KEYS = 5, GRAPHS = 150 };

/* A smooth graph has only what cannot jump: seamless loops, fades of some length, and no seeks. */
typedef struct world {
    uint64_t seed;
    bool smooth;
    sn_skeleton *skeleton;
    sn_clip *clips[CLIPS];
    sn_graph_builder *builder;
    sn_graph *graph;
    sn_pose *pose, *other;
} world;

static uint32_t roll(world *w, uint32_t sides) { return random_below(&w->seed, sides); }

#define PICK(w, ...) ((const char *const[]){__VA_ARGS__})[roll(w, SN_COUNT_OF(((const char *const[]){__VA_ARGS__})))]

static sn_clip *random_clip(world *w, int index) {
    float duration = !w->smooth && index == 0 ? 0 : random_between(&w->seed, 0.6F, 1.5F);
    float times[KEYS];
    float values[2 * NODES][KEYS * 3];
    sn_track tracks[2 * NODES];
    for (int k = 0; k < KEYS; k++) times[k] = duration * (float)k / (KEYS - 1);
    for (int t = 0; t < 2 * NODES; t++) {
        for (int i = 0; i < KEYS * 3; i++)
            values[t][i] = i >= (KEYS - 1) * 3 ? values[t][i % 3] : random_between(&w->seed, -0.2F, 0.2F);
        tracks[t] = (sn_track){.target = t / 2, .key_count = KEYS, .times = times, .values = values[t]};
        tracks[t].channel = t % 2 ? SN_CHANNEL_EULER : SN_CHANNEL_POSITION;
    }
    values[0][KEYS * 3 - 1] += 0.3F; /* ground movement and turning, which root motion takes out */
    double first = random_between(&w->seed, 0, 0.4F) * duration;
    bool left = roll(w, 2);
    sn_event events[] = {{first, left ? "left" : "right"}, {first + duration / 2, left ? "right" : "left"}};
    sn_clip_desc desc = {.name = "clip", .tracks = tracks, .track_count = 2 * NODES, .events = events};
    desc.event_count = roll(w, 4) ? 2 : 0;
    desc.additive = !w->smooth && index == 1;
    return sn_clip_create(w->skeleton, &desc, NULL);
}

static const char *random_condition(world *w) {
    return PICK(w, "go", "hit", "n == 0", "n == 1", "n == 2", "n > 1 and u > 0.5", "flag", "not flag", "go or hit");
}

static const char *random_amount(world *w) {
    return w->smooth ? PICK(w, "u", "v", "1 - u", "0", "1", "0.5") : PICK(w, "u", "v", "1 / u", "sqrt(v)", "flag", "0");
}

static const char *random_fade(world *w) {
    return w->smooth ? PICK(w, "0.2", "0.5", "0.2 + u") : PICK(w, "0", "0.001", "0.3", "v");
}

static const char *random_speed(world *w) { return PICK(w, "-1", "0", "1.2", "u", "2 * v - 1"); }

static int32_t random_node(world *w, int depth, bool added);

static int32_t random_machine(world *w, int depth, bool added) {
    static const char *const names[] = {"a", "b", "c", "d"};
    uint32_t count = 2 + roll(w, 3);
    int32_t machine = sn_graph_add_node(w->builder, &(sn_graph_node){.type = SN_NODE_MACHINE});
    for (uint32_t i = 0; i < count; i++)
        (roll(w, 6) ? sn_graph_add_state : sn_graph_add_end_state)(w->builder, machine, names[i],
                                                                   random_node(w, depth - 1, added));
    for (uint32_t i = 0; i < 2 * count; i++) {
        sn_transition transition = {.from = roll(w, 6) ? names[roll(w, count)] : "*"};
        transition.to = names[roll(w, count)];
        transition.at = (sn_switch)roll(w, 3);
        transition.after = roll(w, 5) ? NULL : "0.15";
        transition.when =
            (transition.at == SN_SWITCH_END || transition.after) && roll(w, 2) ? NULL : random_condition(w);
        transition.fade = random_fade(w);
        transition.priority = PICK(w, "0", "1", "n");
        transition.curve = (sn_curve)roll(w, SN_CURVE_LAST + 1);
        transition.inertial = roll(w, 4) == 0;
        transition.resume = roll(w, 5) == 0;
        sn_graph_add_transition(w->builder, machine, &transition);
    }
    return machine;
}

static int32_t random_space(world *w, bool flat, int depth, bool added) {
    int32_t space = sn_graph_add_node(w->builder, &(sn_graph_node){.type = flat ? SN_NODE_BLEND_2D : SN_NODE_BLEND_1D});
    sn_graph_add_setting(w->builder, space, "value", flat ? "u, v" : random_amount(w));
    for (uint32_t i = 0, count = 1 + roll(w, 5), start = roll(w, 9); i < count; i++) {
        char at[32];
        uint32_t cell = (start + 2 * i) % 9;
        snprintf(at, sizeof at, flat ? "%u / 2, %u / 2" : "%u / 2 + %u * 1.5", (unsigned)cell % 3, (unsigned)cell / 3);
        sn_graph_add_point(w->builder, space, at, random_node(w, roll(w, 3) ? 0 : depth - 1, added));
    }
    return space;
}

static int32_t random_layer(world *w, sn_node_type type, int depth, bool added) {
    static const sn_mask_entry mask[] = {{"n1", 1}, {"n3", 0.5F}};
    int32_t node =
        sn_graph_add_node(w->builder, &(sn_graph_node){.type = type, .mask = mask, .mask_count = roll(w, 3)});
    sn_graph_add_setting(w->builder, node, "weight", random_amount(w));
    sn_graph_add_input(w->builder, node, random_node(w, depth - 1, added));
    sn_graph_add_input(w->builder, node, random_node(w, depth - 1, added || type == SN_NODE_ADD));
    if (type != SN_NODE_ONE_SHOT) return node;
    sn_graph_add_setting(w->builder, node, "when", random_condition(w));
    sn_graph_add_setting(w->builder, node, "abort", PICK(w, "false", "n == 2"));
    sn_graph_add_setting(w->builder, node, "fade_in", random_fade(w));
    sn_graph_add_setting(w->builder, node, "fade_out", random_fade(w));
    return node;
}

static int32_t random_wrapper(world *w, sn_node_type type, int depth, bool added) {
    static const char *const joints[] = {"n1", "n2", "n3"};
    sn_graph_node desc = {.type = type, .joints = joints};
    desc.joint_count = type == SN_NODE_CHAIN || type == SN_NODE_SPRING ? 2 : 3;
    int32_t node = sn_graph_add_node(w->builder, &desc);
    sn_graph_add_input(w->builder, node, random_node(w, depth - 1, added));
    if (type == SN_NODE_TIME_SCALE) sn_graph_add_setting(w->builder, node, "speed", random_speed(w));
    if (type == SN_NODE_SEEK) sn_graph_add_setting(w->builder, node, "time", random_amount(w));
    if (type == SN_NODE_SEEK && roll(w, 2)) sn_graph_add_setting(w->builder, node, "when", random_condition(w));
    if (type >= SN_NODE_TWO_BONE) sn_graph_add_setting(w->builder, node, "weight", random_amount(w));
    if (type >= SN_NODE_TWO_BONE && type <= SN_NODE_CHAIN) sn_graph_add_setting(w->builder, node, "target", "u, v, 0");
    return node;
}

static int32_t random_node(world *w, int depth, bool added) {
    sn_node_type type = depth <= 0   ? SN_NODE_CLIP
                        : roll(w, 4) ? (sn_node_type)roll(w, SN_NODE_LAST + 1)
                                     : SN_NODE_MACHINE;
    if (type == SN_NODE_SEEK ? w->smooth : type >= SN_NODE_TWO_BONE && (w->smooth || added)) type = SN_NODE_MACHINE;
    if (type == SN_NODE_MACHINE) return random_machine(w, depth, added);
    if (type == SN_NODE_BLEND_1D || type == SN_NODE_BLEND_2D)
        return random_space(w, type == SN_NODE_BLEND_2D, depth, added);
    if (type == SN_NODE_BLEND || type == SN_NODE_ADD || type == SN_NODE_ONE_SHOT)
        return random_layer(w, type, depth, added);
    if (type == SN_NODE_REST) return sn_graph_add_node(w->builder, &(sn_graph_node){.type = type});
    if (type != SN_NODE_CLIP) return random_wrapper(w, type, depth, added);
    uint32_t index = roll(w, CLIPS);
    sn_loop loop = index < LOOPS ? SN_LOOP_REPEAT : (sn_loop)(1 + index % 2);
    if (added && loop == SN_LOOP_REPEAT) loop = SN_LOOP_PING_PONG; /* it keeps its ground movement, so it has a seam */
    int32_t clip = sn_graph_add_node(w->builder, &(sn_graph_node){.source = w->clips[index], .loop = loop});
    if (roll(w, 4) == 0) sn_graph_add_setting(w->builder, clip, "speed", random_speed(w));
    return clip;
}

static world open_world(uint64_t seed, bool smooth) {
    static const sn_parameter parameters[] = {{.name = "u"},
                                              {.name = "v"},
                                              {.name = "n"},
                                              {.name = "flag", .type = SN_TYPE_BOOLEAN},
                                              {.name = "go", .type = SN_TYPE_TRIGGER},
                                              {.name = "hit", .type = SN_TYPE_TRIGGER}};
    world w = {.seed = seed, .smooth = smooth};
    sn_node nodes[NODES];
    for (int i = 0; i < NODES; i++)
        nodes[i] = (sn_node){(const char *[]){"n0", "n1", "n2", "n3"}[i], i - 1, transform_identity(), SN_NONE};
    w.skeleton = sn_skeleton_create(
        &(sn_skeleton_desc){.nodes = nodes, .node_count = NODES, .simd = every_simd[seed % 3]}, NULL);
    for (int i = 0; i < CLIPS; i++) w.clips[i] = random_clip(&w, i);
    w.builder = sn_graph_builder_create("random", NULL, NULL);
    for (size_t i = 0; i < SN_COUNT_OF(parameters); i++) sn_graph_add_parameter(w.builder, &parameters[i]);
    sn_graph_set_root_motion(w.builder, smooth || seed % 2 ? "n0" : NULL);
    sn_error error;
    w.graph = sn_graph_create(w.skeleton, sn_graph_builder_finish(w.builder, random_node(&w, 3, false), &error), NULL,
                              0, &error);
    if (!w.graph) fail_msg("seed %d: %s", (int)seed, error.message);
    w.pose = sn_pose_create(w.skeleton, NULL);
    w.other = sn_pose_create(w.skeleton, NULL);
    return w;
}

static void close_world(world *w) {
    sn_pose_destroy(w->pose);
    sn_pose_destroy(w->other);
    sn_graph_destroy(w->graph);
    sn_graph_builder_destroy(w->builder);
    for (int i = 0; i < CLIPS; i++) sn_clip_destroy(w->clips[i]);
    sn_skeleton_destroy(w->skeleton);
}

/* NaN if either pose has one. */
static double pose_gap(const sn_pose *a, const sn_pose *b) {
    double gap = 0;
    for (int32_t i = 0; i < NODES; i++) {
        sn_transform p = sn_pose_transform(a, i);
        sn_transform q = sn_pose_transform(b, i);
        double own = dvec3_distance(vec3_widen(p.position), vec3_widen(q.position)) +
                     dvec3_distance(vec3_widen(p.scale), vec3_widen(q.scale)) + quat_angle(p.rotation, q.rotation);
        if (isnan(own) || own > gap) gap = own;
    }
    return gap;
}

/* Something that a game might do at any moment. */
static void meddle(uint64_t *seed, sn_animator *animator) {
    uint32_t count;
    const sn_state *states = sn_graph_states(sn_animator_graph(animator), &count);
    uint32_t choice = random_below(seed, 6);
    if (choice < 4) sn_animator_set_at(animator, 2 + (int32_t)choice, random_below(seed, 3));
    if (choice == 4 && count) sn_animator_travel(animator, states[random_below(seed, count)].path, NULL);
    if (choice == 5 && count) sn_animator_jump(animator, states[random_below(seed, count)].path, 0.3, NULL);
}

static void no_pose_jumps(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= GRAPHS; seed++) {
        world w = open_world(seed, true);
        sn_animator *animator = sn_animator_create(w.graph, NULL);
        sn_animator_set(animator, "v", 0.5);
        sn_animator_update(animator, 0);
        sn_animator_sample(animator, w.other);
        double time = 0;
        for (int frame = 0; frame < 1200; frame++) {
            double step = random_between(&w.seed, 0, 0.005F);
            time += step;
            if (roll(&w, 12) == 0) meddle(&w.seed, animator);
            sn_animator_set(animator, "u", dclamp(0.5 - 0.6 * cos(2 * time), 0, 1));
            sn_animator_set(animator, "v", dclamp(0.5 + 0.6 * sin(3 * time), 0, 1));
            sn_animator_update(animator, step);
            sn_animator_sample(animator, w.pose);
            double gap = pose_gap(w.pose, w.other) + vec3_length(sn_animator_root_motion(animator).position);
            if (!(gap <= 30 * step + 1e-4)) fail_msg("seed %d moves %g in %g s at %g s", (int)seed, gap, step, time);
            sn_pose_copy(w.pose, w.other);
        }
        sn_animator_destroy(animator);
        close_world(&w);
    }
}

static double wild_number(uint64_t *seed, uint32_t rarity) {
    static const double values[] = {0, -0.7, 1e-12, 1e-300, 3, 1e6, -1e18, 1e308, INFINITY, -INFINITY, NAN};
    return random_below(seed, rarity) ? random_between(seed, 0, 0.4F) : values[random_below(seed, SN_COUNT_OF(values))];
}

static void count_event(void *user, const sn_event *event) { *(uint64_t *)user = *(uint64_t *)user * 3 + *event->name; }
static void check_trace(void *user, const sn_trace *trace) {
    assert_true(!user && *trace->text && isfinite(trace->time));
}

static void play_wildly(uint64_t *seed, uint32_t rarity, sn_animator *animator, sn_pose *pose) {
    sn_animator_update(animator, wild_number(seed, rarity) / (rarity > 100 ? 4 : 1));
    sn_animator_sample(animator, pose);
    if (random_below(seed, 4) == 0) meddle(seed, animator);
    sn_animator_set_at(animator, (int32_t)random_below(seed, 2), wild_number(seed, rarity));
    sn_mat4 place = sn_animator_transform(animator);
    assert_true(sn_all_finite(place.m, 16) && pose_gap(pose, pose) < 1e-3);
}

static void nothing_hangs_or_turns_nan(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= GRAPHS; seed++) {
        world w = open_world(seed, false);
        sn_animator *animator = sn_animator_create(w.graph, NULL);
        sn_animator_on_trace(animator, check_trace, NULL);
        for (int frame = 0; frame < 24; frame++) play_wildly(&w.seed, 8, animator, w.pose);
        sn_animator_destroy(animator);
        close_world(&w);
    }
}

static void a_saved_state_replays_bit_for_bit(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= GRAPHS; seed++) {
        world w = open_world(seed, seed % 2);
        size_t room = sn_graph_state_size(w.graph);
        uint8_t *blocks[2] = {malloc(room), malloc(room)};
        sn_animator *first = sn_animator_create(w.graph, NULL);
        sn_animator *second = sn_animator_create(w.graph, NULL);
        uint64_t heard[2] = {0};
        sn_animator_on_event(first, count_event, &heard[0]);
        sn_animator_on_event(second, count_event, &heard[1]);
        for (int frame = 0; frame < 150; frame++) {
            size_t size = sn_animator_save(first, blocks[0]);
            assert_true(sn_animator_restore(second, blocks[0], size, NULL));
            uint64_t same = w.seed;
            play_wildly(&w.seed, 400, first, w.pose);
            play_wildly(&same, 400, second, w.other);
            size = sn_animator_save(first, blocks[0]);
            if (sn_animator_save(second, blocks[1]) != size || memcmp(blocks[0], blocks[1], size) != 0 ||
                heard[0] != heard[1] || pose_gap(w.pose, w.other) != pose_gap(w.pose, w.pose))
                fail_msg("seed %d parts at frame %d", (int)seed, frame);
        }
        /* A damaged save is refused, or safe to play. */
        for (int trial = 0; trial < 20; trial++) {
            size_t size = sn_animator_save(first, blocks[0]);
            blocks[0][random_below(&w.seed, (uint32_t)size)] ^= 1 << roll(&w, 8);
            assert_false(sn_animator_restore(second, blocks[0], random_below(&w.seed, 100), NULL));
            if (!sn_animator_restore(second, blocks[0], size, NULL)) continue;
            sn_animator_update(second, 0.1);
            sn_animator_sample(second, w.pose);
        }
        free(blocks[0]);
        free(blocks[1]);
        sn_animator_destroy(first);
        sn_animator_destroy(second);
        close_world(&w);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_pose_jumps),
        cmocka_unit_test(nothing_hangs_or_turns_nan),
        cmocka_unit_test(a_saved_state_replays_bit_for_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
