/* NaN, infinite and huge numbers go to every function that takes a time, a weight or a target. None may crash or hang,
 * an unsound time still gives a finite pose, and nothing is spoiled for the frames that follow. */
#include "seeds.h"

#include "support/support.h"

#include <float.h>

static const double unsound[] = {NAN, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX, FLT_MAX, -1e30, 1e-320};

typedef struct stage {
    sn_pack *pack;
    const sn_skeleton *skeleton;
    sn_character *character;
    sn_pose *pose;
    double value;
} stage;

static void check_finite(const stage *s, int line) {
    for (int32_t node = 0; node < (int32_t)sn_skeleton_node_count(s->skeleton); node++) {
        sn_mat4 matrix = sn_pose_node_matrix(s->pose, node);
        if (!sn_all_finite(matrix.m, 16)) fail_msg("line %d: node %d is not finite after %g", line, node, s->value);
    }
    assert_true(sn_all_finite(sn_pose_morphs(s->pose), sn_skeleton_morph_count(s->skeleton)));
}

#define assert_finite(s) check_finite(s, __LINE__)

/* Runs `job` once for each unsound value. */
static void with_each(const char *recipe, void (*job)(stage *s)) {
    sn_bytes bytes = build_data(recipe, false);
    stage s = {.pack = sn_pack_open(bytes.data, bytes.size, NULL, NULL)};
    s.skeleton = sn_pack_skeleton(s.pack);
    for (size_t i = 0; i < SN_COUNT_OF(unsound); i++) {
        s.character = sn_character_create(s.pack, NULL);
        s.pose = sn_character_pose(s.character);
        s.value = unsound[i];
        job(&s);
        sn_character_destroy(s.character);
    }
    sn_pack_close(s.pack);
    sn_bytes_free(&bytes);
}

static void count_event(void *user, const sn_event *event) { *(size_t *)user += event->name != NULL; }

static void play_clip(stage *s, const sn_clip *clip) {
    size_t events = 0;
    sn_pose_reset(s->pose);
    sn_clip_sample(clip, s->value, s->pose);
    sn_clip_sample_node(clip, s->value, 0, SN_ALL_CHANNELS, s->pose);
    assert_finite(s);
    for (sn_loop loop = SN_LOOP_REPEAT; loop <= SN_LOOP_PING_PONG; loop++) {
        double duration = sn_clip_duration(clip);
        assert_near(sn_loop_time(loop, duration, s->value), duration / 2, duration / 2);
        sn_clip_events(clip, loop, (sn_span){0, s->value, true}, count_event, &events);
        sn_clip_events(clip, loop, (sn_span){s->value, -s->value, false}, count_event, &events);
    }

    static void (*const controls[])(sn_player *, double) = {sn_player_seek, sn_player_set_progress, sn_player_advance,
                                                            sn_player_set_speed};
    sn_player *player = sn_character_player(s->character);
    sn_player_on_event(player, count_event, &events);
    for (size_t i = 0; i < SN_COUNT_OF(controls); i++) {
        assert_true(sn_player_play(player, clip, s->value));
        controls[i](player, s->value);
        sn_character_update(s->character, 0.1);
        sn_character_update(s->character, s->value);
        assert_finite(s);
        assert_true(isfinite(sn_player_time(player)) && isfinite(sn_player_progress(player)));
    }
}

static void play_clips(stage *s) {
    for (uint32_t i = 0; i < sn_pack_clip_count(s->pack); i++) play_clip(s, sn_pack_clips(s->pack)[i]);
    play_clip(s, sn_timeline_clip(sn_pack_timeline(s->pack, 0)));

    sn_crowd *crowd = sn_crowd_create(
        &(sn_crowd_desc){.skeleton = s->skeleton, .skin = sn_pack_model(s->pack)->skins, .member_count = 1}, NULL);
    float palette[64];
    assert_true(sn_crowd_palette_floats(crowd) <= SN_COUNT_OF(palette));
    sn_player_play(sn_crowd_player(crowd, 0), sn_pack_find_clip(s->pack, "sway", NULL), 1);
    sn_crowd_update(crowd, s->value, palette);
    assert_true(sn_all_finite(palette, sn_crowd_palette_floats(crowd)));
    sn_crowd_destroy(crowd);
}

static void clips_players_and_crowds(void **state) {
    (void)state;
    with_each(EVERYTHING, play_clips);
}

/* What an edit accepts has to play. */
static void edit(stage *s) {
    const sn_clip *stir = sn_pack_find_clip(s->pack, "stir", NULL);
    const sn_clip_settings settings[] = {{.from = s->value},
                                         {.to = s->value},
                                         {.duration = s->value},
                                         {.events = &(sn_event){s->value, "e"}, .event_count = 1}};
    for (size_t i = 0; i < SN_COUNT_OF(settings); i++) {
        sn_clip *derived = sn_clip_derive(stir, &settings[i], NULL);
        assert_true(!derived || isfinite(s->value));
        if (derived) sn_clip_sample(derived, 0.5, s->pose);
        assert_finite(s);
        sn_clip_destroy(derived);
    }

    sn_clip *clip = sn_clip_create_editable(s->skeleton, &(sn_clip_desc){.name = "edited"}, NULL);
    bool accepted = sn_clip_set_key(clip, 0, SN_CHANNEL_POSITION, s->value, (float[]){1, 2, 3}, NULL);
    accepted |= sn_clip_set_key(clip, 0, SN_CHANNEL_ROTATION, 1, (float[]){(float)s->value, 0, 0, 1}, NULL);
    accepted |= sn_clip_add_event(clip, s->value, "e", NULL);
    accepted |= sn_clip_set_duration(clip, s->value, NULL);
    assert_true(!accepted || isfinite(s->value));
    sn_clip_sample(clip, 0.5, s->pose);
    assert_finite(s);
    sn_clip_destroy(clip);

    sn_strip strip;
    double *const fields[] = {&strip.start, &strip.overlap, &strip.from,     &strip.to,
                              &strip.speed, &strip.repeat,  &strip.blend_in, &strip.blend_out};
    for (size_t i = 0; i < SN_COUNT_OF(fields); i++) {
        sn_timeline *timeline = sn_timeline_copy(sn_pack_timeline(s->pack, 0), NULL);
        strip = (sn_strip){.source = stir, .after = fields[i] != &strip.start, .pin = "shoulder"};
        *fields[i] = s->value;
        assert_true(!sn_timeline_add(timeline, 0, &strip, NULL) || isfinite(s->value));
        sn_placement placement = sn_timeline_sample(timeline, i % 2 ? s->value : 2.8, s->pose);
        assert_true(isfinite(placement.position[0]) && isfinite(placement.rotation[3]));
        assert_finite(s);
        sn_timeline_destroy(timeline);
    }
}

static void edits_are_refused_or_play(void **state) {
    (void)state;
    with_each(EVERYTHING, edit);
}

static void angles_become_quaternions_only_in_proportion(void **state) {
    (void)state;
    uint64_t seed = 1;
    sn_skeleton *skeleton = random_skeleton(&seed, 1, 0, SN_SIMD_BEST);
    for (int wild = 0; wild < 2; wild++) {
        float angle = wild ? 1e4F : 20;
        const float values[] = {0, 0, 0, angle, angle, angle};
        sn_track track = {.channel = SN_CHANNEL_EULER, .key_count = 2, .rate = 1, .values = values};
        sn_clip *clip = sn_clip_create(skeleton, &(sn_clip_desc){.tracks = &track, .track_count = 1}, NULL);
        sn_error error = {0};
        sn_clip_destroy(sn_clip_derive(clip, &(sn_clip_settings){.additive = SN_ADDITIVE_REST}, &error));
        assert_int_equal(error.status, wild ? SN_ERROR_LIMIT : SN_OK);
        sn_clip_destroy(clip);
    }
    sn_skeleton_destroy(skeleton);
}

static void blend_and_skin(stage *s) {
    float weight = (float)s->value;
    uint64_t seed = 1;
    sn_pose *other = random_pose(&seed, s->skeleton);
    sn_mask *mask = sn_mask_create(s->skeleton, NULL);
    sn_mask_set_subtree(mask, 0, weight);
    sn_mask_set_node(mask, 1, weight);
    sn_mask_set_morph(mask, 0, weight);
    assert_near(sn_mask_node(mask, 1), 0.5, 0.5);
    sn_pose_mix(s->pose, other, weight, mask, s->pose);
    sn_pose_mix(s->pose, other, weight, NULL, s->pose);
    assert_finite(s);
    sn_pose_blend((sn_layer[]){{s->pose, weight, NULL}, {other, weight, mask}, {other, 1, NULL}}, 3, s->pose);
    assert_finite(s);
    sn_pose_add(s->pose, other, weight, NULL, s->pose);

    sn_pose_set_morph(s->pose, 0, weight);
    sn_pose_set_euler(s->pose, 1, VEC3(weight, 0, weight), SN_EULER_YXZ);
    sn_pose_set_scale(s->pose, 0, VEC3(1, weight, 1));
    sn_character_refresh(s->character);
    sn_pose_set_rotation_matrix(s->pose, 0, sn_character_matrices(s->character));
    uint32_t count;
    const sn_part *part = sn_character_parts(s->character, &count);
    sn_deformer_desc desc = sn_character_deformer_desc(s->character, part);
    sn_deformer *deformer = sn_deformer_create(&desc, NULL);
    sn_bounds *bounds = sn_bounds_create(&desc, NULL);
    float positions[6 * 3];
    float normals[6 * 3];
    assert_true(part->geometry->vertex_count == 6 && part->geometry->morph_count == 1);
    for (int frame = 0; frame < 2; frame++) {
        sn_deform(deformer, part->palette, part->morph_weights,
                  &(sn_vertex_output){.positions = positions, .normals = normals});
        sn_bounds_box(bounds, part->palette, part->morph_weights);
        sn_character_update(s->character, 0);
    }
    assert_true(sn_all_finite(positions, SN_COUNT_OF(positions)) && sn_all_finite(normals, SN_COUNT_OF(normals)));
    sn_bounds_destroy(bounds);
    sn_deformer_destroy(deformer);
    sn_mask_destroy(mask);
    sn_pose_destroy(other);
}

static void weights_and_skinning(void **state) {
    (void)state;
    with_each(EVERYTHING, blend_and_skin);
}

static void give_ground(void *user, uint32_t leg, sn_vec3 ankle, sn_ground *ground) {
    (void)leg, (void)ankle;
    float value = (float)((const stage *)user)->value;
    *ground = (sn_ground){value, {value, 1, 0}};
}

static void run_graphs(stage *s) {
    for (uint32_t i = 0; i < sn_pack_graph_count(s->pack); i++) {
        const sn_graph *graph = sn_pack_graphs(s->pack)[i];
        sn_animator *animator = sn_animator_create(graph, NULL);
        sn_animator_on_ground(animator, give_ground, s);
        uint32_t count;
        const sn_state *states = sn_graph_states(graph, &count);
        if (count) sn_animator_jump(animator, states[1].path, s->value, NULL);
        sn_graph_parameters(graph, &count);
        for (uint32_t p = 0; p < count; p++) sn_animator_set_at(animator, (int32_t)p, s->value);
        sn_character_animate(s->character, animator, 0.1);
        assert_finite(s);
        sn_character_animate(s->character, animator, s->value);
        sn_animator_set_time(animator, s->value);
        sn_character_animate(s->character, animator, 0.1);
        assert_finite(s);

        sn_mat4 lost = mat4_identity();
        lost.m[0] = lost.m[12] = (float)s->value;
        sn_character_set_transform(s->character, &lost);
        sn_character_animate(s->character, animator, 0.1);
        sn_mat4 home = mat4_identity();
        sn_character_set_transform(s->character, &home);
        sn_character_animate(s->character, animator, 0.1);
        assert_finite(s);
        sn_animator_destroy(animator);
    }
}

static void graphs(void **state) {
    (void)state;
    with_each(TEST_DATA "/graphs/recipe.json", run_graphs);
}

/* Each of the solvers' numbers in turn is the unsound one. */
static void solve(stage *s) {
    sn_limb limb = {.root = sn_skeleton_find_node(s->skeleton, "thigh", NULL),
                    .middle = sn_skeleton_find_node(s->skeleton, "knee", NULL),
                    .end = sn_skeleton_find_node(s->skeleton, "ankle", NULL)};
    for (size_t i = 0; i < 7; i++) {
        float v[7] = {1, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F, 0.1F};
        v[i] = (float)s->value;
        sn_vec3 target = {v[1], 0.4F, 0.2F};
        sn_vec3 other = {0.1F, v[2], 1};
        limb.hinge.x = v[3];
        sn_pose_reset(s->pose);
        sn_ik_two_bone(s->pose, &(sn_two_bone){limb, target, other, true, true, v[4]}, v[0]);
        assert_finite(s);
        sn_aim_joint joints[] = {{limb.root, v[3], v[4]}, {limb.end, 1, 0}};
        sn_ik_aim(s->pose, &(sn_aim){joints, 2, target, other, {v[6], 0, 0}, {v[5], 1, 0}, v[4]}, v[0]);
        assert_finite(s);
        sn_ik_chain(s->pose, &(sn_chain){limb.root, limb.end, target, v[3], v[6], 0}, v[0]);
        assert_finite(s);
        sn_ik_feet(s->pose, &(sn_feet){&(sn_leg){limb, {v[1], other}}, 1, 0, v[4], v[5], NULL, NULL}, v[0]);
        assert_finite(s);

        sn_collider collider = {0, target, other, v[6]};
        sn_spring spring = {limb.root, limb.end, other, v[3], v[4], v[5], target, v[6], &collider, 1};
        float memory[256] = {0};
        assert_in_range(sn_spring_state_size(s->skeleton, &spring), 1, sizeof memory);
        sn_pose_reset(s->pose);
        for (int frame = 0; frame < 3; frame++) sn_spring_step(s->pose, &spring, memory, NULL, v[frame ? 6 : 0], v[0]);
        assert_finite(s);
    }
}

static void solvers(void **state) {
    (void)state;
    with_each(TEST_DATA "/graphs/recipe.json", solve);
}

static void bake(stage *s) {
    sn_scene *scene = sn_import(EVERYTHING, NULL, NULL);
    const sn_build_desc descs[] = {{.precision = s->value, .threads = 1}, {.shell = s->value, .threads = 1}};
    for (size_t i = 0; i < SN_COUNT_OF(descs); i++) {
        sn_bytes bytes;
        bool built = sn_build(scene, &descs[i], &bytes, NULL);
        sn_pack *pack = built ? sn_pack_open(bytes.data, bytes.size, NULL, NULL) : NULL;
        assert_true(!built || (pack && isfinite(s->value)));
        sn_pack_close(pack);
        sn_bytes_free(&bytes);
    }
    const sn_clip_desc *baked = sn_scene_bake_clip(scene, sn_pack_find_clip(s->pack, "stir", NULL), s->value, NULL);
    assert_true(!baked || baked->tracks[0].key_count < 100);
    sn_scene_destroy(scene);
    scene = sn_import(EVERYTHING, &(sn_import_desc){.scale = s->value}, NULL);
    assert_true(!scene || isfinite(s->value));
    sn_scene_destroy(scene);
}

static void tools(void **state) {
    (void)state;
    with_each(EVERYTHING, bake);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clips_players_and_crowds),
        cmocka_unit_test(edits_are_refused_or_play),
        cmocka_unit_test(angles_become_quaternions_only_in_proportion),
        cmocka_unit_test(weights_and_skinning),
        cmocka_unit_test(graphs),
        cmocka_unit_test(solvers),
        cmocka_unit_test(tools),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
