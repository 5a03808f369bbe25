/* Frames a second for a crowd that is animated, skinned in the vertex shader, lit and drawn. */
#include "bench.h"

#ifdef BENCH_HAS_GL
#include "sinew/gl.h"

#include <GLES3/gl3.h>
#include <math.h>

enum { WIDTH = 1280, HEIGHT = 720, CROWD = 100, ROW = 10 };

typedef struct drawn_crowd {
    sn_gl_renderer *renderer;
    sn_character *characters[CROWD];
    sn_gl_frame frame;
    sn_gl_group group;
} drawn_crowd;

static void run_frames(void *user, size_t count) {
    drawn_crowd *crowd = user;
    while (count--) {
        for (size_t i = 0; i < CROWD; i++) sn_character_update(crowd->characters[i], 1.0 / 60);
        sn_error error;
        bench_require(sn_gl_renderer_draw(crowd->renderer, &crowd->frame, &error), &error);
        glFinish();
    }
}

/* Returns the triangles of one character. */
static size_t line_up(drawn_crowd *crowd, const sn_pack *pack) {
    const sn_model *model = sn_pack_model(pack);
    float height = 0.01F;
    for (uint32_t i = 0; i < model->node_count; i++)
        height = fmaxf(height, 1.3F * sn_skeleton_rest_matrices(sn_pack_skeleton(pack))[i].m[13]);
    sn_gl_framing framing =
        sn_gl_framing_begin(&(sn_gl_camera){.yaw = 0.4F, .pitch = 0.45F}, (float)WIDTH / HEIGHT, 0.9F);
    for (uint32_t i = 0; i < CROWD; i++) {
        sn_error error;
        sn_character *character = crowd->characters[i] = sn_character_create(pack, &error);
        bench_require(character, &error);
        sn_transform place = sn_transform_identity();
        uint32_t row = i / ROW;
        place.position = (sn_vec3){height * (float)(i % ROW), 0, height * (float)row};
        sn_mat4 matrix = sn_mat4_from_transform(place);
        sn_character_set_transform(character, &matrix);
        sn_player_play(sn_character_player(character), sn_pack_clips(pack)[i % sn_pack_clip_count(pack)], 0);
        sn_player_set_progress(sn_character_player(character), bench_random());
        sn_gl_framing_add(&framing, place.position);
        sn_gl_framing_add(&framing, (sn_vec3){place.position.x, height, place.position.z});
    }
    crowd->frame.camera = sn_gl_framing_camera(&framing);
    crowd->frame.centre = (sn_vec3){height * (ROW - 1) / 2, 0, height * (ROW - 1) / 2};
    crowd->frame.radius = 0.8F * ROW * height;
    size_t triangles = 0;
    for (uint32_t i = 0; i < model->mesh_count; i++)
        triangles += model->geometries[model->meshes[i].geometry].index_count / 3;
    return triangles;
}

/* A frame may take a large part of a second without a GPU, so this takes a few single frames instead of batches. */
static double frames_a_second(drawn_crowd *crowd, bool plain) {
    crowd->frame.no_shadow = crowd->frame.no_antialiasing = plain;
    run_frames(crowd, 1);
    double start = bench_wall_clock();
    double frames = 0;
    while (frames < 3 || bench_wall_clock() - start < 0.5) {
        run_frames(crowd, 1);
        frames++;
    }
    return frames / (bench_wall_clock() - start);
}

static void report_crowd(sn_gl_renderer *renderer, const bench_subject *subject) {
    drawn_crowd crowd = {.renderer = renderer, .frame = {.width = WIDTH, .height = HEIGHT, .group_count = 1}};
    size_t triangles = line_up(&crowd, subject->pack);
    sn_error error;
    crowd.group = (sn_gl_group){.model = sn_gl_model_create(crowd.characters[0], CROWD, &error),
                                .characters = crowd.characters,
                                .character_count = CROWD};
    bench_require(crowd.group.model, &error);
    crowd.frame.groups = &crowd.group;
    double plain = frames_a_second(&crowd, true);
    double full = frames_a_second(&crowd, false);
    printf("  %-18s %10zu %10u %10.1f %22.1f\n", subject->name, CROWD * triangles,
           sn_pack_model(subject->pack)->mesh_count, plain, full);
    sn_gl_model_destroy(crowd.group.model);
    for (size_t i = 0; i < CROWD; i++) sn_character_destroy(crowd.characters[i]);
}

void stage_drawing(bench *b) {
    sn_error error;
    sn_gl_context *context = sn_gl_context_create(&error);
    if (!context) {
        printf("\nNothing is drawn: %s\n", error.message);
        return;
    }
    sn_gl_renderer *renderer = sn_gl_renderer_create(&error);
    bench_require(renderer, &error);
    printf("\n%d characters drawn at %d x %d on %s (frames a second)\n", CROWD, WIDTH, HEIGHT, sn_gl_device());
    printf("  %-18s %10s %10s %10s %22s\n", "", "triangles", "draw calls", "plain", "shadows, anti-aliased");
    for (const bench_subject *subject = b->subjects; subject < b->subjects + b->subject_count; subject++)
        if (sn_pack_model(subject->pack)->mesh_count && sn_pack_clip_count(subject->pack))
            report_crowd(renderer, subject);
    sn_gl_renderer_destroy(renderer);
    sn_gl_context_destroy(context);
}
#else
void stage_drawing(bench *b) {
    (void)b;
    printf("\nNothing is drawn: this build has no OpenGL ES.\n");
}
#endif
