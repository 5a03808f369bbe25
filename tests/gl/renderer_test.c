#include "support/support.h"

#include "context.h"
#include "sinew/gl.h"
#include "sinew/tools.h"

#include <GLES3/gl3.h>

enum { SIDE = 64, CROWD = 3 };

/* A square whose morph pulls its top down. */
static sn_pack *make_pack(void) {
    static const float corners[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    static const float down[] = {0, -1, 0, 0, -1, 0};
    static const sn_morph_target target = {.count = 2, .vertices = indices + 4, .positions = down};
    sn_scene *scene = sn_scene_create(NULL, NULL);
    sn_scene_add_node(scene, NULL);
    sn_scene_add_morph(scene, NULL)->node = 0;
    *sn_scene_add_geometry(scene, NULL) = (sn_geometry){.index_count = 6,
                                                        .indices = indices,
                                                        .vertex_count = 4,
                                                        .positions = corners,
                                                        .morph_count = 1,
                                                        .morphs = &target};
    *sn_scene_add_mesh(scene, NULL) = (sn_mesh){.skin = SN_NONE, .material = SN_NONE};
    sn_pack *pack = sn_build_and_open(scene, NULL, NULL, NULL);
    assert_non_null(pack);
    sn_scene_destroy(scene);
    return pack;
}

static int count_subject(const uint8_t *pixels) {
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) count += pixels[4 * i] > pixels[4 * i + 2] + 20;
    return count;
}

static void a_crowd_looks_as_its_members_do_one_by_one(void **state) {
    (void)state;
    sn_pack *pack = make_pack();
    sn_character *characters[CROWD];
    sn_gl_group singles[CROWD];
    for (int i = 0; i < CROWD; i++) {
        characters[i] = sn_character_create(pack, NULL);
        sn_pose_set_position(sn_character_pose(characters[i]), 0, VEC3(1.5F * (float)i - 2, 0, 0));
        sn_pose_set_morph(sn_character_pose(characters[i]), 0, 0.25F * (float)i);
        sn_character_refresh(characters[i]);
        singles[i] = (sn_gl_group){sn_gl_model_create(characters[i], 1, NULL), &characters[i], 1, NULL, false};
    }
    sn_gl_group crowd = {sn_gl_model_create(characters[0], CROWD, NULL), characters, CROWD, NULL, false};
    sn_gl_renderer *renderer = sn_gl_renderer_create(NULL);
    sn_gl_frame frame = {.width = SIDE, .height = SIDE, .camera.distance = 10, .groups = singles, .group_count = CROWD};
    static uint8_t pictures[2][4 * SIDE * SIDE];
    for (int i = 0; i < 2; i++) {
        assert_true(sn_gl_renderer_draw(renderer, &frame, NULL));
        sn_gl_renderer_read(renderer, pictures[i]);
        assert_int_equal(glGetError(), GL_NO_ERROR);
        frame.groups = &crowd;
        frame.group_count = 1;
    }
    assert_memory_equal(pictures[0], pictures[1], sizeof pictures[0]);
    double pixels_a_metre = SIDE / (20 * tan(SN_PI / 12));
    assert_near(count_subject(pictures[0]), 2.25 * pixels_a_metre * pixels_a_metre, 25);

    sn_error error;
    crowd.character_count = CROWD + 1;
    assert_false(sn_gl_renderer_draw(renderer, &frame, &error));
    assert_contains(error.message, "room for 3");
    frame.width = 0;
    assert_false(sn_gl_renderer_draw(renderer, &frame, &error));
    sn_gl_renderer_destroy(renderer);
    sn_gl_model_destroy(crowd.model);
    for (int i = 0; i < CROWD; i++) {
        sn_gl_model_destroy(singles[i].model);
        sn_character_destroy(characters[i]);
    }
    sn_pack_close(pack);
}

static void framing_shows_every_point_and_wastes_no_room(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (int trial = 0; trial < 200; trial++) {
        sn_gl_camera camera = {.yaw = random_between(&seed, -4, 4), .pitch = random_between(&seed, -1.5F, 1.5F)};
        float aspect = random_between(&seed, 0.5F, 2);
        sn_gl_framing framing = sn_gl_framing_begin(&camera, aspect, 0.9F);
        sn_vec3 points[30];
        for (size_t i = 0; i < SN_COUNT_OF(points); i++) {
            points[i] = vec3_add(random_vec3(&seed, 3), VEC3(50, -20, 0));
            sn_gl_framing_add(&framing, points[i]);
        }
        sn_gl_framing_add(&framing, VEC3(NAN, INFINITY, 0));
        camera = sn_gl_framing_camera(&framing);
        sn_mat4 place = sn_gl_camera_matrix(&camera);
        sn_mat4 view = mat4_inverse(&place);
        double outermost = 0;
        for (size_t i = 0; i < SN_COUNT_OF(points); i++) {
            sn_vec3 seen = mat4_point(&view, points[i]);
            assert_true(seen.z < 0);
            outermost = fmax(outermost, fmaxf(fabsf(seen.x) / aspect, fabsf(seen.y)) / -seen.z / tan(SN_PI / 12));
        }
        assert_near(outermost, 0.9, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_crowd_looks_as_its_members_do_one_by_one),
                                       cmocka_unit_test(framing_shows_every_point_and_wastes_no_room)};
    return cmocka_run_group_tests(tests, open_context, close_context);
}
