#include "fbx_draft.h"
#include "formats/degrees.h"
#include "formats/number.h"

#include <stdio.h>
#include <stdlib.h>

#define ARM                                                                                                            \
    "HIERARCHY\nROOT upper arm\n{\nOFFSET 9 9 9\nCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation "        \
    "Yrotation\n"                                                                                                      \
    "JOINT hand\n{\nOFFSET 0 2 0\nCHANNELS 2 Zrotation Xposition\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n}\nMOTION\n"
#define ROWS "0 0 0 0 0 0 0 0\n1.5 2 3 90 90 0 90 4\n"

static const char TAKE[] = ARM "Frames: 2\nFrame Time: 0.5\n" ROWS;

static sn_scene *import(const char *text) { return import_or_fail(text, strlen(text), "takes/wave.bvh"); }

static void assert_refused(const char *text, const char *place, const char *cause) {
    assert_import_refused(text, strlen(text), "wave.bvh", place, cause);
}

static void assert_plays_the_take(const char *text) {
    sn_scene *scene = import(text);
    assert_vec3_near(scene_position(scene, "upper arm", 0), VEC3(0, 0, 0), 1e-6);
    assert_vec3_near(scene_position(scene, "hand", 0.5), VEC3(1.5F, 6, 5), 1e-5);
    assert_vec3_near(scene_position(scene, "hand_end", 0.5), VEC3(1.5F, 5, 5), 1e-5);
    sn_scene_destroy(scene);
}

static void reads_channels_in_their_order(void **state) {
    (void)state;
    assert_plays_the_take(TAKE);
    sn_scene *scene = import(TAKE);
    assert_true(scene->unitless);
    assert_string_equal(scene->clips[0].name, "wave");
    assert_near(scene->clips[0].duration, 0.5, 0);
    assert_int_equal(scene->clips[0].track_count, 4);
    assert_null(scene->clips[0].tracks[0].times);
    assert_vec3_near(scene->model.nodes[0].rest.position, VEC3(9, 9, 9), 0);
    sn_scene_destroy(scene);
}

static void reads_files_as_tools_save_them(void **state) {
    (void)state;
    static const char *const changes[][2] = {
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"\n", " \t\n\n"},
        {"\n{", " {"},
        {".", ","},
        {"rotation", "ROTATION"},
        {"End Site", "End site tip"},
        {": ", ":"},
        {": ", " :\t"},
        {"Frame Time", "FrameTime"},
        {"1.5", "+15e-1"},
        {"3 90", "3\n90"},
        {" 4\n", " 4"},
        {" 4\n", " 4\n\x1A"},
        {"Frames: 2", "Frames: 1"},
        {"HIERARCHY", "\xEF\xBB\xBF# saved by a tool\nHIERARCHY"},
        {"MOTION", "ROOT prop\n{\nOFFSET 0 0 0\nCHANNELS 0\n}\nMOTION"},
    };
    for (size_t i = 0; i < SN_COUNT_OF(changes); i++) {
        draft_text text = {.size = 0};
        const char *rest = TAKE;
        for (const char *found; (found = strstr(rest, changes[i][0])); rest = found + strlen(changes[i][0]))
            draft_print(&text, "%.*s%s", (int)(found - rest), rest, changes[i][1]);
        draft_print(&text, "%s", rest);
        assert_plays_the_take(text.bytes);
    }
}

static double rate_of(const char *frame_time, int frames) {
    draft_text text = {.size = 0};
    draft_print(&text, "HIERARCHY ROOT a { CHANNELS 1 Xscale } MOTION Frames: %d Frame Time: %s\n", frames, frame_time);
    for (int i = 0; i < frames; i++) draft_print(&text, "1\n");
    sn_scene *scene = import(text.bytes);
    double rate = scene->clips[0].tracks[0].rate;
    sn_scene_destroy(scene);
    return rate;
}

static void snaps_a_rounded_frame_time_only_where_it_does_not_show(void **state) {
    (void)state;
    assert_near(rate_of("0.008333", 100), 120, 0);
    assert_near(rate_of(".0083333", 2000), 120, 0);
    assert_near(rate_of("0.008333", 2000), 1 / 0.008333, 1e-9);
    assert_near(rate_of("0.03", 2), 1 / 0.03, 1e-9);
    assert_near(rate_of("0.0333667", 2), 1 / 0.0333667, 1e-9);
}

static void names_the_line_and_the_cause(void **state) {
    (void)state;
    assert_refused(ARM "Frames: 2\nFrame Time: 1\n1 2 3\n" ROWS, "line 19", "has 3 values, but the joints have 8");
    assert_refused(ARM "Frames: 2\nFrame Time: 1\n0 " ROWS, "line 19", "has 9 values");
    assert_refused(ARM "Frames: 1000000000\nFrame Time: 1\n" ROWS, "line 21", "ends after 2 frames");
    assert_refused(ARM "Frames: 1\nFrame Time: 1\n0 0 -1.#IND00 0 0 0 0 0", "line 19",
                   "finite number, not '-1.#IND00'");
    assert_refused(ARM "Frames: 2\nFrame Time: 0\n" ROWS, "line 18", "Frame Time is 0");
    assert_refused(ARM "Frames: 1e10\nFrame Time: 1\n", "line 17", "over the limit");
    assert_refused("HIERARCHY\rROOT a\r{\rCHANNELS 1 Wrotation", "line 4", "'Wrotation'");
    assert_refused("\xFF\xFEH", "line 1", "UTF-16");
}

static void survives_damage(void **state) {
    (void)state;
    assert_int_equal(import_damaged(TAKE, strlen(TAKE), "wave.bvh"), 1); /* without its last line end */
}

static void parses_numbers_as_the_c_library_does(void **state) {
    (void)state;
    static const char *const formats[] = {"%.6f", "%.17g", "%+.9E", "%.25f", "%.0f"};
    uint64_t seed = 3;
    for (size_t i = 0; i < 5000; i++) {
        char text[128];
        double number = random_between(&seed, -1, 1) * pow(10, random_between(&seed, -25, 25));
        const uint8_t *end =
            (const uint8_t *)text + snprintf(text, sizeof text, formats[i % SN_COUNT_OF(formats)], number);
        double parsed = NAN;
        assert_ptr_equal(sn_parse_number((const uint8_t *)text, end, '.', &parsed), end);
        assert_near(parsed, strtod(text, NULL), 1e-15 * fabs(parsed));
    }
}

static void turns_as_sine_and_cosine_do(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (unsigned i = 0; i < 3000; i++) {
        sn_dquat start = dquat_normalize(quat_widen(random_rotation(&seed)));
        double degrees = random_between(&seed, -800, 800);
        sn_dvec3 axis = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        sn_dquat wanted = dquat_mul(start, dquat_from_axis_angle(axis, degrees * SN_RADIANS_PER_DEGREE));
        assert_near(dquat_angle(dquat_turn_degrees(start, i % 3, degrees), wanted), 0, 1e-10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_channels_in_their_order),
        cmocka_unit_test(reads_files_as_tools_save_them),
        cmocka_unit_test(snaps_a_rounded_frame_time_only_where_it_does_not_show),
        cmocka_unit_test(names_the_line_and_the_cause),
        cmocka_unit_test(survives_damage),
        cmocka_unit_test(parses_numbers_as_the_c_library_does),
        cmocka_unit_test(turns_as_sine_and_cosine_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
