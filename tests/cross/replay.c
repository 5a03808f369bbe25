/* Plays everything in a pack, and either records the numbers or checks them against another machine's record.
 * Usage: replay PACK RECORD [--write] */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 40, SMALL_BUDGET = 128 * 1024 };

/* Processors differ in whether they round between a product and a sum, and C libraries in their last bits. */
static const double tolerance = 1e-5;

typedef struct record {
    FILE *file;
    bool writing;
    const char *playing;
    size_t count;
    double worst;
} record;

static void note(record *to, const float *values, size_t count) {
    if (to->writing) assert_int_equal(fwrite(values, sizeof *values, count, to->file), count);
    for (size_t i = 0; !to->writing && i < count; i++) {
        float wanted = 0;
        assert_int_equal(fread(&wanted, sizeof wanted, 1, to->file), 1);
        double size = fmax(1, fabsf(wanted));
        if (!(fabsf(values[i] - wanted) <= tolerance * size))
            fail_msg("%s: number %u is %.9g, not %.9g", to->playing, (unsigned)(to->count + i), values[i], wanted);
        to->worst = fmax(to->worst, fabsf(values[i] - wanted) / size);
    }
    to->count += count;
}

static void note_pose(record *to, sn_character *character) {
    const sn_pose *pose = sn_character_pose(character);
    const sn_skeleton *skeleton = sn_pose_skeleton(pose);
    for (uint32_t i = 0; i < sn_skeleton_node_count(skeleton); i++) note(to, sn_character_matrices(character)[i].m, 16);
    note(to, sn_pose_morphs(pose), sn_skeleton_morph_count(skeleton));
}

static void note_vertices(record *to, const sn_character *character) {
    uint32_t count = 0;
    const sn_part *parts = sn_character_parts(character, &count);
    for (const sn_part *part = parts; part < parts + count; part++) {
        sn_deformer_desc desc = sn_character_deformer_desc(character, part);
        sn_deformer *deformer = sn_deformer_create(&desc, NULL);
        size_t floats = 3 * (size_t)part->geometry->vertex_count;
        float *values = sn_alloc(NULL, 2 * floats, sizeof *values, NULL);
        assert_true(deformer && values);
        sn_deform(deformer, part->palette, part->morph_weights,
                  &(sn_vertex_output){.positions = values, .normals = values + floats});
        note(to, values, 2 * floats);
        sn_free(values);
        sn_deformer_destroy(deformer);
    }
}

/* Each clip fades in over the one before. */
static void play_clip(record *to, sn_character *character, const sn_clip *clip) {
    to->playing = sn_clip_name(clip);
    assert_true(sn_character_play(character, sn_clip_name(clip), 0.2, NULL));
    for (int frame = 0; frame < FRAMES; frame++) {
        sn_character_update(character, sn_clip_duration(clip) / (FRAMES - 0.7));
        note_pose(to, character);
    }
    note_vertices(to, character);
}

/* The parameters stay off round values, where a limb is exactly at full reach and rounding is magnified. */
static void play_graph(record *to, sn_character *character, const sn_graph *graph) {
    to->playing = sn_graph_name(graph);
    sn_animator *animator = sn_animator_create(graph, NULL);
    assert_non_null(animator);
    uint32_t count = 0;
    sn_graph_parameters(graph, &count);
    for (uint32_t frame = 0; frame < 4 * FRAMES; frame++) {
        if (count && frame % 10 == 0)
            sn_animator_set_at(animator, (int32_t)(frame / 10 % count), 0.03 + frame % 7 * 0.09);
        sn_character_animate(character, animator, 0.0171);
        note_pose(to, character);
    }
    sn_animator_destroy(animator);
}

static void play_pack(record *to, const char *path, sn_simd simd, bool streamed) {
    sn_error error = {0};
    sn_pack_desc desc = {.simd = simd};
    sn_pack *pack =
        streamed ? sn_pack_stream_file(path, SMALL_BUDGET, &desc, &error) : sn_pack_load(path, &desc, &error);
    sn_character *character = pack ? sn_character_create(pack, &error) : NULL;
    if (!character) fail_msg("%s", error.message);
    for (uint32_t i = 0; i < sn_pack_clip_count(pack); i++) play_clip(to, character, sn_pack_clips(pack)[i]);
    for (uint32_t i = 0; i < sn_pack_timeline_count(pack); i++)
        play_clip(to, character, sn_timeline_clip(sn_pack_timeline(pack, i)));
    for (uint32_t i = 0; i < sn_pack_graph_count(pack); i++) play_graph(to, character, sn_pack_graphs(pack)[i]);
    assert_true(sn_pack_reads_succeeded(pack, NULL) && to->count > 0);
    sn_character_destroy(character);
    sn_pack_close(pack);
}

int main(int argc, char **argv) {
    assert_in_range(argc, 3, 4);
    bool writing = argc == 4;
    for (size_t run = 0; run < (writing ? 1 : 2 * SN_COUNT_OF(every_simd)); run++) {
        record to = {.file = fopen(argv[2], writing ? "wb" : "rb"), .writing = writing};
        assert_non_null(to.file);
        sn_simd simd = every_simd[run / 2];
        play_pack(&to, argv[1], simd, run % 2);
        if (!writing) {
            assert_int_equal(fgetc(to.file), EOF);
            printf("%s: %u numbers differ by at most %.2g\n", sn_simd_name(simd), (unsigned)to.count, to.worst);
        }
        assert_int_equal(fclose(to.file), 0);
    }
    return 0;
}
