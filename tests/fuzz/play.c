/* Does with a pack what a game would. */
#include "fuzz.h"

#include <stdlib.h>

/* Of each kind of thing, so that an input stays quick. */
enum { MOST_PLAYED = 8 };

static const double unsound[] = {NAN, INFINITY, -INFINITY, 1e300, -1};

static uint32_t at_most(uint32_t count) { return count < MOST_PLAYED ? count : MOST_PLAYED; }

static void hear_event(void *user, const sn_event *event) { *(size_t *)user += strlen(event->name); }
static void hear_trace(void *user, const sn_trace *trace) { *(size_t *)user += strlen(trace->text); }

static void sample_throughout(fuzz_run *run, const sn_clip *clip, sn_pose *pose) {
    static const double fractions[] = {0, 0.003, 0.31, 0.5, 0.77, 1, NAN, INFINITY};
    size_t allocations = run->allocations;
    size_t heard = 0;
    double duration = sn_clip_duration(clip);
    FUZZ_CHECK(duration >= 0 && isfinite(duration));
    for (size_t i = 0; i < SN_COUNT_OF(fractions); i++) sn_clip_sample(clip, duration * fractions[i], pose);
    for (int32_t node = -1; node < 2; node++) sn_clip_sample_node(clip, 0.4, node, SN_ALL_CHANNELS, pose);
    sn_clip_events(clip, sn_clip_loop(clip), (sn_span){-0.1, 1.5 * duration, true}, hear_event, &heard);
    FUZZ_CHECK(run->allocations == allocations);
}

static void play_made_clip(fuzz_run *run, sn_clip *clip, sn_pose *pose) {
    if (fuzz_ok(run, clip)) sample_throughout(run, clip, pose);
    sn_clip_destroy(clip);
}

void fuzz_play_clip(fuzz_run *run, const sn_clip *clip, sn_pose *pose) {
    const sn_skeleton *skeleton = sn_clip_skeleton(clip);
    sample_throughout(run, clip, pose);
    FUZZ_CHECK(sn_clip_size(clip) > strlen(sn_clip_name(clip)));
    FUZZ_CHECK(sn_clip_accuracy(clip).node < (int32_t)sn_skeleton_node_count(skeleton));
    sn_bind_desc part = {.channels = SN_ROTATIONS | SN_MORPHS};
    play_made_clip(run, sn_clip_bind(clip, skeleton, &part, &run->error), pose);
    sn_clip_settings middle = {.from = sn_clip_duration(clip) / 4, .additive = SN_ADDITIVE_FIRST};
    play_made_clip(run, sn_clip_derive(clip, &middle, &run->error), pose);
}

static void play_timeline(fuzz_run *run, const sn_timeline *timeline, sn_pose *pose) {
    sample_throughout(run, sn_timeline_clip(timeline), pose);
    size_t allocations = run->allocations;
    for (size_t i = 0; i < SN_COUNT_OF(unsound); i++) sn_timeline_sample(timeline, unsound[i], pose);
    for (uint32_t i = 0; i < at_most(sn_timeline_strip_count(timeline, 0)); i++) {
        sn_strip_info strip = sn_timeline_strip(timeline, 0, i);
        sn_timeline_sample(timeline, (strip.fade_start + strip.fade_end) / 2, pose);
    }
    FUZZ_CHECK(run->allocations == allocations);

    sn_timeline *copy = sn_timeline_copy(timeline, &run->error);
    if (!fuzz_ok(run, copy)) return;
    fuzz_ok(run, sn_timeline_move(copy, sn_timeline_strip(copy, 0, 0).id, 0.75, &run->error));
    sn_timeline_sample(copy, 1, pose);
    sn_timeline_destroy(copy);
}

static void steer(fuzz_run *run, sn_animator *animator, uint32_t step) {
    static const double values[] = {1, 0, 2.5, 0.3, -1, 0, NAN, 1e300, INFINITY};
    const sn_graph *graph = sn_animator_graph(animator);
    uint32_t parameter_count;
    uint32_t string_count;
    uint32_t state_count;
    const sn_parameter *parameters = sn_graph_parameters(graph, &parameter_count);
    const char *const *strings = sn_graph_strings(graph, &string_count);
    const sn_state *states = sn_graph_states(graph, &state_count);
    for (uint32_t i = 0; i < at_most(parameter_count); i++) {
        sn_animator_set_at(animator, (int32_t)i, values[(step + i * (step / 2)) % SN_COUNT_OF(values)]);
        if (string_count) sn_animator_set_string(animator, parameters[i].name, strings[step % string_count]);
    }
    if (state_count && step % 4 == 2)
        fuzz_ok(run, sn_animator_travel(animator, states[step % state_count].path, &run->error));
    if (state_count && step % 4 == 3)
        fuzz_ok(run, sn_animator_jump(animator, states[step % state_count].path, 0.2, &run->error));
}

static void play_graph(fuzz_run *run, const sn_graph *graph, sn_character *character) {
    static const double steps[] = {0, 0.016, 0.15, 0.4, 0.05, 1.3, -0.2, 0.1, NAN, 0.3, INFINITY, 0.1};
    sn_animator *animator = sn_animator_create(graph, &run->error);
    if (!fuzz_ok(run, animator)) return;
    size_t heard = 0;
    size_t allocations = run->allocations;
    void *state = fuzz_alloc(sn_graph_state_size(graph), 1);
    sn_animator_on_event(animator, hear_event, &heard);
    sn_animator_on_trace(animator, hear_trace, &heard);
    for (uint32_t step = 0; step < SN_COUNT_OF(steps); step++) {
        steer(run, animator, step);
        sn_character_animate(character, animator, steps[step]);
        if (step == 4)
            fuzz_ok(run, sn_animator_restore(animator, state, sn_animator_save(animator, state), &run->error));
    }
    FUZZ_CHECK(run->allocations == allocations);
    free(state);
    sn_animator_destroy(animator);
}

static void write_buffers(fuzz_run *run, const sn_geometry *geometry) {
    static const sn_vertex_element elements[] = {
        {SN_ATTRIBUTE_POSITION, 0, SN_VERTEX_FLOAT16, 0, 0}, {SN_ATTRIBUTE_NORMAL, 6, SN_VERTEX_SNORM16, 0, 0},
        {SN_ATTRIBUTE_JOINTS, 12, SN_VERTEX_UINT16, 0, 0},   {SN_ATTRIBUTE_WEIGHTS, 20, SN_VERTEX_UNORM8, 0, 0},
        {SN_ATTRIBUTE_UV, 24, SN_VERTEX_FLOAT32, 0, 0},      {SN_ATTRIBUTE_MORPH_POSITION, 32, SN_VERTEX_FLOAT32, 0, 0},
    };
    sn_vertex_layout layout = {.elements = elements, .element_count = SN_COUNT_OF(elements)};
    size_t size = geometry->vertex_count * sn_vertex_stride(&layout) + geometry->index_count * sizeof(uint16_t);
    void *buffer = fuzz_alloc(size, 1);
    fuzz_ok(run, sn_write_vertices(geometry, &layout, buffer, size, &run->error));
    fuzz_ok(run, sn_write_indices(geometry, sizeof(uint16_t), buffer, size, &run->error));
    free(buffer);
}

static void skin_part(fuzz_run *run, const sn_character *character, const sn_part *part) {
    sn_deformer_desc desc = sn_character_deformer_desc(character, part);
    sn_deformer *deformer = sn_deformer_create(&desc, &run->error);
    sn_bounds *bounds = deformer ? sn_bounds_create(&desc, &run->error) : NULL;
    if (fuzz_ok(run, bounds)) {
        size_t allocations = run->allocations;
        size_t count = part->geometry->vertex_count;
        sn_vertex_output out = {.positions = fuzz_alloc(count, sizeof(float[3])),
                                .normals = fuzz_alloc(count, sizeof(float[3])),
                                .tangents = fuzz_alloc(count, sizeof(float[4]))};
        sn_deform(deformer, part->palette, part->morph_weights, &out);
        sn_bounds_box(bounds, part->palette, part->morph_weights);
        FUZZ_CHECK(run->allocations == allocations);
        free(out.positions);
        free(out.normals);
        free(out.tangents);
    }
    sn_bounds_destroy(bounds);
    sn_deformer_destroy(deformer);
    write_buffers(run, part->geometry);
}

static void play_crowd(fuzz_run *run, const sn_pack *pack) {
    enum { MEMBERS = 2 };
    sn_crowd_desc desc = {
        .skeleton = sn_pack_skeleton(pack), .skin = sn_pack_model(pack)->skins, .member_count = MEMBERS};
    sn_crowd *crowd = sn_crowd_create(&desc, &run->error);
    if (!fuzz_ok(run, crowd)) return;
    size_t allocations = run->allocations;
    float *palettes = fuzz_alloc(MEMBERS * sn_crowd_palette_floats(crowd), sizeof *palettes);
    if (sn_pack_clip_count(pack)) sn_player_play(sn_crowd_player(crowd, 1), sn_pack_clips(pack)[0], 0.5);
    sn_crowd_update(crowd, 0.2, palettes);
    FUZZ_CHECK(run->allocations == allocations);
    free(palettes);
    sn_crowd_destroy(crowd);
}

void fuzz_play_pack(fuzz_run *run, const sn_pack *pack) {
    sn_character *character = sn_character_create(pack, &run->error);
    if (!fuzz_ok(run, character)) return;
    sn_pose *pose = sn_character_pose(character);
    for (uint32_t i = 0; i < at_most(sn_pack_clip_count(pack)); i++) {
        const sn_clip *clip = sn_pack_clips(pack)[i];
        fuzz_play_clip(run, clip, pose);
        size_t allocations = run->allocations;
        FUZZ_CHECK(sn_player_play(sn_character_player(character), clip, 0.5));
        sn_character_update(character, unsound[i % SN_COUNT_OF(unsound)]);
        sn_character_update(character, 0.3);
        FUZZ_CHECK(run->allocations == allocations);
    }
    if (sn_pack_model(pack)->mesh_count <= MOST_PLAYED)
        fuzz_ok(run, sn_character_attach(character, pack, NULL, &run->error));
    uint32_t part_count;
    const sn_part *parts = sn_character_parts(character, &part_count);
    for (uint32_t i = 0; i < at_most((part_count + 1) / 2); i++) skin_part(run, character, &parts[i]);
    if (sn_pack_model(pack)->skin_count) play_crowd(run, pack);
    for (uint32_t i = 0; i < at_most(sn_pack_timeline_count(pack)); i++)
        play_timeline(run, sn_pack_timeline(pack, i), pose);
    for (uint32_t i = 0; i < at_most(sn_pack_graph_count(pack)); i++)
        play_graph(run, sn_pack_graphs(pack)[i], character);
    sn_character_destroy(character);
}
