/* What has no peer: exact keys, morphs, dual quaternions, bounds, packs, and the cost of convenience. */
#include "bench.h"

#include <stdlib.h>

static sn_error error;
static const double frame_seconds = 1.0 / 60;

/* For objects that do not last to the end of the stage. */
static void *required(void *object) {
    bench_require(object, &error);
    return object;
}

static void free_bytes(void *bytes) { sn_bytes_free(bytes); }

typedef struct playing {
    const sn_pack *pack;
    const sn_clip *clip;
    sn_character *character;
    sn_mat4 *matrices, *palette;
    double time;
} playing;

static playing *start_playing(const sn_pack *pack) {
    const sn_model *model = sn_pack_model(pack);
    playing *state = bench_alloc(1, sizeof *state);
    *state = (playing){.pack = pack,
                       .clip = sn_pack_clips(pack)[0],
                       .character = bench_keep_character(sn_character_create(pack, &error), &error),
                       .matrices = bench_alloc(model->node_count, sizeof(sn_mat4)),
                       .palette = bench_alloc(SN_MAX_NODES, sizeof(sn_mat4))};
    sn_player_play(sn_character_player(state->character), state->clip, 0);
    sn_character_update(state->character, 0.3);
    return state;
}

static sn_pose *sample_next(playing *state) {
    sn_pose *pose = sn_character_pose(state->character);
    state->time = sn_loop_time(SN_LOOP_REPEAT, sn_clip_duration(state->clip), state->time + frame_seconds);
    sn_clip_sample(state->clip, state->time, pose);
    return pose;
}

static void run_sample(void *state, size_t count) {
    while (count--) sample_next(state);
}

static void run_by_hand(void *user, size_t count) {
    playing *state = user;
    const sn_model *model = sn_pack_model(state->pack);
    while (count--) {
        sn_pose_to_matrices(sample_next(state), state->matrices);
        for (uint32_t i = 0; i < model->skin_count; i++)
            sn_skin_palette(sn_pack_skeleton(state->pack), &model->skins[i], state->matrices, state->palette);
    }
}

static void run_character(void *user, size_t count) {
    while (count--) sn_character_update(((playing *)user)->character, frame_seconds);
}

static void run_open(void *user, size_t count) {
    const sn_bytes *bytes = user;
    while (count--) sn_pack_close(required(sn_pack_open(bytes->data, bytes->size, NULL, &error)));
}

static void *count_allocate(void *user, size_t size) {
    *(size_t *)user += size;
    return malloc(size);
}

static void count_release(void *user, void *memory, size_t size) {
    *(size_t *)user -= size;
    free(memory);
}

static void report_memory(const sn_bytes *bytes) {
    enum { MEMBERS = 1000 };
    size_t held = 0;
    sn_pack_desc desc = {.allocator = {count_allocate, count_release, &held}};
    sn_pack *pack = required(sn_pack_open(bytes->data, bytes->size, &desc, &error));
    size_t before = held;
    sn_character *character = required(sn_character_create(pack, &error));
    printf("    %-44s %10zu bytes\n", "an sn_character, with its palettes", held - before);
    sn_character_destroy(character);
    if (sn_pack_model(pack)->skin_count) {
        sn_crowd_desc crowd_desc = {
            .skeleton = sn_pack_skeleton(pack), .skin = sn_pack_model(pack)->skins, .member_count = MEMBERS};
        sn_crowd *crowd = required(sn_crowd_create(&crowd_desc, &error));
        printf("    %-44s %10zu bytes\n", "a crowd's member, without its palette", (held - before) / MEMBERS);
        sn_crowd_destroy(crowd);
    }
    sn_pack_close(pack);
}

typedef struct deforming {
    sn_deformer_desc desc;
    sn_skin skin;
    sn_deformer *deformer;
    sn_bounds *bounds;
    const sn_mat4 *palette;
    sn_dual_joint *dual_palette;
    const float *weights;
    sn_vertex_output out;
} deforming;

static void run_deform(void *user, size_t count) {
    const deforming *state = user;
    while (count--) sn_deform(state->deformer, state->palette, state->weights, &state->out);
}

static void run_bounds(void *user, size_t count) {
    const deforming *state = user;
    while (count--) sn_bounds_box(state->bounds, state->palette, NULL);
}

static void run_dual_palette(void *user, size_t count) {
    const deforming *state = user;
    while (count--) sn_skin_dual_palette(&state->skin, state->palette, state->dual_palette);
}

static void run_prepare(void *user, size_t count) {
    while (count--) sn_deformer_destroy(required(sn_deformer_create(&((deforming *)user)->desc, &error)));
}

static void report_skinning(const bench *b, const playing *played, const sn_part *part, sn_skinning skinning) {
    const char *name = skinning == SN_SKINNING_LINEAR ? "linear" : "dual quaternion";
    const sn_geometry *geometry = part->geometry;
    deforming state = {
        .desc = sn_character_deformer_desc(played->character, part), .skin = *part->skin, .palette = part->palette};
    state.skin.skinning = skinning;
    if (state.desc.skin) state.desc.skin = &state.skin;
    state.deformer = bench_keep_deformer(sn_deformer_create(&state.desc, &error), &error);
    state.bounds = bench_keep_bounds(sn_bounds_create(&state.desc, &error), &error);
    state.out.positions = bench_alloc(geometry->vertex_count, 3 * sizeof(float));
    state.out.normals = bench_alloc(geometry->vertex_count, 3 * sizeof(float));
    double unmorphed = bench_time(b, run_deform, &state);
    printf("    skinning, %-34s %10.2f ns a vertex\n", name, unmorphed / geometry->vertex_count);
    printf("    bounds, %-36s %10.2f ns a joint\n", name, bench_time(b, run_bounds, &state) / state.skin.joint_count);
    if (skinning != SN_SKINNING_LINEAR) {
        state.dual_palette = bench_alloc(state.skin.joint_count, sizeof(sn_dual_joint));
        printf("    %-44s %10.2f ns a joint\n", "its palette",
               bench_time(b, run_dual_palette, &state) / state.skin.joint_count);
        return;
    }
    printf("    %-44s %10.2f ns a vertex\n", "making a deformer",
           bench_time(b, run_prepare, &state) / geometry->vertex_count);

    float *weights = bench_alloc(geometry->morph_count, sizeof *weights);
    double moved = 0;
    for (uint32_t i = 0; i < geometry->morph_count; i++) {
        weights[i] = 0.5F;
        moved += geometry->morphs[i].count;
    }
    state.weights = weights;
    if (moved > 0)
        printf("    %-44s %10.2f ns a moved vertex\n", "morphs",
               (bench_time(b, run_deform, &state) - unmorphed) / moved);
}

static void report_largest_mesh(const bench *b, const playing *played) {
    uint32_t count;
    const sn_part *parts = sn_character_parts(played->character, &count);
    const sn_part *largest = NULL;
    for (uint32_t i = 0; i < count; i++)
        if (parts[i].geometry->vertex_count > (largest ? largest->geometry->vertex_count : 0) &&
            (!parts[i].rigid || parts[i].geometry->morph_count))
            largest = &parts[i];
    if (largest) report_skinning(b, played, largest, SN_SKINNING_LINEAR);
    if (largest && !largest->rigid) report_skinning(b, played, largest, SN_SKINNING_DUAL_QUATERNION);
}

static void report_subject(const bench *b, const bench_subject *subject) {
    sn_bytes *bytes = bench_defer(free_bytes, bench_alloc(1, sizeof *bytes));
    bench_require(sn_build(subject->scene, NULL, bytes, &error), &error);
    const sn_pack *pack = bench_keep_pack(sn_pack_open(bytes->data, bytes->size, NULL, &error), &error);
    playing *packed = start_playing(pack);
    playing *exact = start_playing(subject->pack);
    bench_runner runners[] = {{.run = run_sample, .state = exact},
                              {.run = run_sample, .state = packed},
                              {.run = run_by_hand, .state = packed},
                              {.run = run_character, .state = packed},
                              {.run = run_open, .state = bytes}};
    bench_race(b, runners, sizeof runners / sizeof runners[0]);
    uint32_t tracks;
    sn_clip_tracks(exact->clip, &tracks);
    printf("  %s, %u nodes\n", subject->name, (unsigned)sn_pack_model(pack)->node_count);
    printf("    %-44s %10.0f ns, for %u tracks\n", "sampling the first clip's exact keys", runners[0].ns,
           (unsigned)tracks);
    printf("    %-44s %10.0f ns\n", "sampling it compressed", runners[1].ns);
    printf("    %-44s %10.0f ns, %.2f of its stages by hand\n", "sn_character_update", runners[3].ns,
           runners[3].ns / runners[2].ns);
    printf("    %-44s %10.0f us, for %zu kB\n", "opening and validating the pack", runners[4].ns / 1e3,
           bytes->size / 1000);
    report_largest_mesh(b, packed);
    report_memory(bytes);
}

void stage_features(bench *b) {
    puts("\nOther costs");
    for (size_t i = 0; i < b->subject_count; i++) {
        size_t mark = bench_mark();
        if (sn_pack_clip_count(b->subjects[i].pack)) report_subject(b, &b->subjects[i]);
        bench_release(mark);
    }
}
