/* FBX transforms, curves, layers and takes. */
#include "fbx_draft.h"

static void assert_matrix_near(sn_dmat4 got, sn_dmat4 wanted, double tolerance) {
    for (int i = 0; i < 16; i++) assert_near(got.m[i], wanted.m[i], tolerance);
}

static sn_dmat4 move(double x, double y, double z) {
    return dmat4_from_transform((sn_dtransform){{x, y, z}, dquat_identity(), {1, 1, 1}});
}

static sn_dmat4 grow(double x, double y, double z) {
    return dmat4_from_transform((sn_dtransform){{0, 0, 0}, dquat_identity(), {x, y, z}});
}

static sn_dmat4 turn(char axis, double degrees) {
    sn_dquat rotation =
        dquat_from_axis_angle((sn_dvec3){axis == 'X', axis == 'Y', axis == 'Z'}, degrees * SN_RADIANS_PER_DEGREE);
    return dmat4_from_transform((sn_dtransform){{0, 0, 0}, rotation, {1, 1, 1}});
}

static sn_dmat4 product(const sn_dmat4 *factors, size_t count) {
    sn_dmat4 result = dmat4_identity();
    for (size_t i = 0; i < count; i++) result = dmat4_mul(&result, &factors[i]);
    return result;
}

#define PRODUCT(...)                                                                                                   \
    product((const sn_dmat4[]){__VA_ARGS__}, sizeof((const sn_dmat4[]){__VA_ARGS__}) / sizeof(sn_dmat4))

static void follows_pivots_and_fixed_rotations_between_keys(void **state) {
    (void)state;
    fbx_draft draft = {0};
    int node = draft_model(&draft, "door", 0,
                           P("Lcl Translation", "1,2,3") P("RotationOffset", "0.5,0,0") P("RotationPivot", "0,1,0")
                               P("PreRotation", "10,0,20") P("PostRotation", "0,30,0") P("ScalingOffset", "0,0,0.25")
                                   P("ScalingPivot", "1,1,0") P("Lcl Scaling", "1,2,3") P("Lcl Rotation", "40,0,0"));
    int layer = draft_take(&draft, "open", 0, 1);
    draft_curve(&draft, draft_animate(&draft, layer, node, "Lcl Rotation"), "d|Y", KEYS(KEY(0, 0), KEY(1, 1080)), "");
    draft_curve(&draft, draft_animate(&draft, layer, node, "Lcl Scaling"), "d|X", KEYS(KEY(0, 1), KEY(1, 2)), "");
    for (draft_form form = 0; form < DRAFT_FORM_COUNT; form++) {
        sn_scene *scene = draft_import(&draft, form);
        for (int i = 0; i <= 37; i++) {
            double t = i / 37.;
            assert_matrix_near(scene_matrix(scene, "door", t),
                               PRODUCT(move(1.5, 3, 3), turn('Z', 20), turn('X', 10), turn('Y', 1080 * t),
                                       turn('X', 40), turn('Y', -30), move(0, -1, 0), move(1, 1, 0.25),
                                       grow(1 + t, 2, 3), move(-1, -1, 0)),
                               3e-4);
        }
        sn_scene_destroy(scene);
    }
}

static void reads_every_rotation_order_where_it_is_active(void **state) {
    (void)state;
    static const char *const orders[] = {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"};
    for (int i = 0; i < 12; i++) {
        fbx_draft draft = {0};
        draft_text properties = {.size = 0};
        draft_print(&properties, P("Lcl Rotation", "20,40,60") P("RotationOrder", "%d") P("RotationActive", "%d"),
                    i / 2, i % 2);
        draft_model(&draft, "a", 0, properties.bytes);
        const char *order = orders[i % 2 ? i / 2 : 0];
        sn_dmat4 turns[3];
        for (int k = 0; k < 3; k++) turns[2 - k] = turn(order[k], 20 * (order[k] - 'W'));
        sn_scene *scene = draft_import(&draft, DRAFT_ASCII);
        assert_matrix_near(scene_matrix(scene, "a", 0), product(turns, 3), 1e-6);
        sn_scene_destroy(scene);
    }
}

static void inherits_scale_in_three_ways(void **state) {
    (void)state;
    for (int i = 0; i < 6; i++) {
        int way = i % 3;
        bool even = i < 3;
        fbx_draft draft = {0};
        int parent = draft_model(&draft, "parent", 0, "");
        draft_text properties = {.size = 0};
        draft_print(&properties, P("Lcl Translation", "1,1,0") P("Lcl Rotation", "0,0,30") P("InheritType", "%d"), way);
        draft_model(&draft, "child", parent, properties.bytes);
        int scaling = draft_animate(&draft, draft_take(&draft, "grow", 0, 1), parent, "Lcl Scaling");
        static const char *const parts[] = {"d|X", "d|Y", "d|Z"};
        for (int k = 0; k < (even ? 3 : 1); k++) draft_curve(&draft, scaling, parts[k], KEYS(KEY(0, 1), KEY(1, 4)), "");

        sn_scene *scene = draft_import(&draft, DRAFT_ASCII);
        assert_int_equal(scene->model.node_count, even || way == 1 ? 2 : 3);
        double x = 1 + 3 * 0.4;
        double y = even ? x : 1;
        sn_dmat4 wanted[] = {PRODUCT(move(x, y, 0), turn('Z', 30), grow(x, y, y)),
                             PRODUCT(move(x, y, 0), grow(x, y, y), turn('Z', 30)),
                             PRODUCT(move(x, y, 0), turn('Z', 30))};
        assert_matrix_near(scene_matrix(scene, "child", 0.4), wanted[way], 1e-4);
        sn_scene_destroy(scene);
    }
}

static void gives_metres_and_y_up_with_no_scale_left(void **state) {
    (void)state;
    fbx_draft max = {.settings =
                         P("UnitScaleFactor", "2.54") P("UpAxis", "2") P("FrontAxis", "1") P("FrontAxisSign", "-1")};
    draft_model(&max, "bone", draft_model(&max, "root", 0, ""), P("Lcl Translation", "100,200,300"));
    sn_scene *scene = draft_import(&max, DRAFT_ASCII);
    assert_matrix_near(scene_matrix(scene, "bone", 0), PRODUCT(move(2.54, 7.62, -5.08), turn('X', -90)), 1e-5);
    sn_scene_destroy(scene);

    fbx_draft blender = {.settings = P("UnitScaleFactor", "1")};
    int armature = draft_model(&blender, "Armature", 0, P("Lcl Translation", "50,0,0") P("Lcl Scaling", "100,100,100"));
    draft_model(&blender, "bone", armature, P("Lcl Translation", "0,2,0"));
    scene = draft_import(&blender, DRAFT_ASCII);
    assert_matrix_near(scene_matrix(scene, "bone", 0), move(0.5, 2, 0), 1e-6);
    sn_scene_destroy(scene);

    fbx_draft left_handed = {.settings = P("UnitScaleFactor", "100") P("FrontAxisSign", "-1")};
    draft_model(&left_handed, "bone", draft_model(&left_handed, "root", 0, ""), P("Lcl Translation", "1,2,3"));
    scene = draft_import(&left_handed, DRAFT_ASCII);
    assert_vec3_near(scene_position(scene, "bone", 0), VEC3(1, 2, -3), 1e-6);
    sn_scene_destroy(scene);
}

/* A take from 0 to 4 s that moves "a" along X. */
static sn_scene *slide(const draft_key *keys, size_t count, const char *more) {
    fbx_draft draft = {0};
    int node = draft_model(&draft, "a", 0, "");
    draft_curve(&draft, draft_animate(&draft, draft_take(&draft, "slide", 0, 4), node, "Lcl Translation"), "d|X", keys,
                count, more);
    return draft_import(&draft, DRAFT_BINARY_7400);
}

static double x_at(const sn_scene *scene, double seconds) { return scene_position(scene, "a", seconds).x; }

static void keeps_curves_that_a_track_can_hold(void **state) {
    (void)state;
    sn_scene *scene = slide(KEYS({0, 0, KEY_USER, {3, 0}, 0}, {2, 1, KEY_USER, {0, 0}, 0}), "");
    assert_int_equal(scene->clips[0].tracks[0].interpolation, SN_CUBIC);
    assert_int_equal(scene->clips[0].tracks[0].key_count, 2);
    assert_near(x_at(scene, 1), 1.25, 1e-6);
    assert_near(scene->clips[0].duration, 4, 0);
    sn_scene_destroy(scene);

    scene = slide(KEYS(KEY(0, 0), KEY(0.5, 3), KEY(1, 1)), "");
    assert_int_equal(scene->clips[0].tracks[0].interpolation, SN_LINEAR);
    assert_null(scene->clips[0].tracks[0].times);
    assert_near(scene->clips[0].tracks[0].rate, 2, 0);
    sn_scene_destroy(scene);

    scene = slide(KEYS({0, 1, .flags = KEY_CONSTANT}, {1. / 3, 2, .flags = KEY_CONSTANT_NEXT}, KEY(2, 3)), "");
    assert_int_equal(scene->clips[0].tracks[0].interpolation, SN_STEP);
    assert_near(x_at(scene, 0.3333), 1, 0);
    assert_near(x_at(scene, 1. / 3), 2, 0);
    assert_near(x_at(scene, 0.3334), 3, 0);
    sn_scene_destroy(scene);
}

static void mixes_kinds_of_keys_in_one_curve(void **state) {
    (void)state;
    /* Handles of 0.8 and 0.2 put the middle of the Bezier curve at 0.725 of the segment. */
    sn_scene *scene = slide(
        KEYS({0, 0, KEY_WEIGHTED, {0, 0}, 2000U << 16 | 7999}, {1, 1, .flags = KEY_CONSTANT}, KEY(2, 5), KEY(3, 7)),
        "");
    assert_near(x_at(scene, 0.725), 0.5, 1e-4);
    assert_near(x_at(scene, 1.9999), 1, 1e-6);
    assert_near(x_at(scene, 2), 5, 1e-4);
    assert_near(x_at(scene, 2.5), 6, 1e-4);
    sn_scene_destroy(scene);

    /* Automatic tangents are the chord at an end, and the mean of both chords within. */
    scene = slide(KEYS({0, 0, .flags = KEY_AUTO}, {1, 1, .flags = KEY_AUTO}, {2, 4, .flags = KEY_AUTO}), "");
    assert_near(x_at(scene, 0.5), 0.5 + (1 - 2) / 8., 1e-6);
    sn_scene_destroy(scene);
}

static void extends_curves_past_their_keys(void **state) {
    (void)state;
    static const struct {
        char mode;
        int repeats;
        double early, late;
    } cases[] = {{'C', -1, 0, 1},        {'K', -1, -0.75, 2.25}, {'R', -1, 0.25, 0.25},
                 {'A', -1, -0.75, 2.25}, {'M', -1, 0.75, 0.25},  {'A', 1, -0.75, 2}};
    for (size_t i = 0; i < SN_COUNT_OF(cases); i++) {
        draft_text more = {.size = 0};
        for (int side = 0; side < 2; side++)
            draft_print(&more, "%s-Extrapolation: {\nType: %c\nRepetition: %d\n}\n", side ? "Post" : "Pre",
                        cases[i].mode, cases[i].repeats);
        sn_scene *scene = slide(KEYS(KEY(1, 0), KEY(2, 1)), more.bytes);
        assert_near(x_at(scene, 0.25), cases[i].early, 1e-5);
        assert_near(x_at(scene, 3.25), cases[i].late, 1e-5);
        sn_scene_destroy(scene);
    }
}

static void blends_layers(void **state) {
    (void)state;
    const struct {
        const char *layer;
        sn_dmat4 wanted;
    } cases[] = {
        {PROPERTIES(P("Weight", "50")), PRODUCT(move(4, 0, 0), turn('X', 90), turn('Y', 30), grow(8, 1, 1))},
        {PROPERTIES(P("Weight", "50") P("RotationAccumulationMode", "1") P("ScaleAccumulationMode", "1")),
         PRODUCT(move(4, 0, 0), turn('Y', 30), turn('X', 90), grow(6, 1.5, 1.5))},
        {PROPERTIES(P("Weight", "50") P("BlendMode", "2") P("RotationAccumulationMode", "1")),
         PRODUCT(move(3, 0, 0), turn('Y', 30), turn('X', 45), grow(4, 1, 1))},
        {PROPERTIES(P("BlendMode", "1")), PRODUCT(move(4, 0, 0), turn('Y', 60), grow(4, 1, 1))},
        {PROPERTIES(P("Mute", "1")), PRODUCT(move(2, 0, 0), turn('X', 90), grow(4, 1, 1))},
    };
    for (size_t i = 0; i < SN_COUNT_OF(cases); i++) {
        fbx_draft draft = {0};
        int node = draft_model(&draft, "a", 0, "");
        int layers[2] = {draft_take(&draft, "layered", 0, 1)};
        layers[1] = draft_object(&draft, "AnimationLayer", "Upper", "", layers[0] - 1, cases[i].layer);
        for (int k = 0; k < 2; k++) {
            draft_curve(&draft, draft_animate(&draft, layers[k], node, "Lcl Translation"), "d|X",
                        KEYS(KEY(0, k ? 4 : 2)), "");
            draft_curve(&draft, draft_animate(&draft, layers[k], node, "Lcl Rotation"), k ? "d|Y" : "d|X",
                        KEYS(KEY(0, k ? 60 : 90)), "");
            draft_curve(&draft, draft_animate(&draft, layers[k], node, "Lcl Scaling"), "d|X", KEYS(KEY(0, 4)), "");
        }
        sn_scene *scene = draft_import(&draft, DRAFT_ASCII);
        assert_matrix_near(scene_matrix(scene, "a", 0.5), cases[i].wanted, 1e-5);
        sn_scene_destroy(scene);
    }
}

static void plays_the_real_take_first_and_from_its_start(void **state) {
    (void)state;
    fbx_draft draft = {0};
    int node = draft_model(&draft, "a", 0, "");
    draft_take(&draft, "Take 001", 0, 3);
    draft_curve(&draft, draft_animate(&draft, draft_take(&draft, "blink", 0, 1), node, "Visibility"), "d|Visibility",
                KEYS(KEY(0, 1)), "");
    draft_curve(&draft, draft_animate(&draft, draft_take(&draft, "mixamo.com", 1, 3), node, "Lcl Translation"), "d|X",
                KEYS(KEY(0, 0), KEY(4, 8)), "");
    draft_curve(&draft, draft_animate(&draft, draft_take(&draft, "unstated", 0, 0), node, "Lcl Translation"), "d|X",
                KEYS(KEY(2, 0), KEY(7, 8)), "");
    sn_scene *scene = draft_import(&draft, DRAFT_BINARY_7700);
    assert_int_equal(scene->clip_count, 3);
    assert_string_equal(scene->clips[0].name, "mixamo.com");
    assert_near(x_at(scene, 0), 2, 1e-6);
    assert_near(x_at(scene, 9), 6, 1e-6);
    assert_near(scene->clips[1].duration, 5, 1e-9);
    assert_string_equal(scene->clips[2].name, "blink");
    sn_scene_destroy(scene);
}

static void shows_no_spin_where_baked_angles_wrap(void **state) {
    (void)state;
    fbx_draft draft = {0};
    int node = draft_model(&draft, "a", 0, "");
    draft_curve(&draft, draft_animate(&draft, draft_take(&draft, "turn", 0, 2), node, "Lcl Rotation"), "d|Y",
                KEYS(KEY(0, 175), KEY(0.04, -175), KEY(1.04, 185)), "");
    sn_scene *scene = draft_import(&draft, DRAFT_ASCII);
    assert_matrix_near(scene_matrix(scene, "a", 0.02), turn('Y', 180), 1e-4);
    assert_matrix_near(scene_matrix(scene, "a", 0.54), turn('Y', 5), 1e-4);
    sn_scene_destroy(scene);
}

static void refuses_endless_repeats(void **state) {
    (void)state;
    fbx_draft draft = {0};
    int node = draft_model(&draft, "a", 0, "");
    draft_curve(&draft, draft_animate(&draft, draft_take(&draft, "long", 0, 1e6), node, "Lcl Translation"), "d|X",
                KEYS(KEY(0, 0), KEY(1e-3, 1)), "Post-Extrapolation: {\nType: M\n}\n");
    draft_text file;
    draft_write(&draft, DRAFT_ASCII, &file);
    assert_import_refused(file.bytes, file.size, "long.fbx", "line", "past the limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_pivots_and_fixed_rotations_between_keys),
        cmocka_unit_test(reads_every_rotation_order_where_it_is_active),
        cmocka_unit_test(inherits_scale_in_three_ways),
        cmocka_unit_test(gives_metres_and_y_up_with_no_scale_left),
        cmocka_unit_test(keeps_curves_that_a_track_can_hold),
        cmocka_unit_test(mixes_kinds_of_keys_in_one_curve),
        cmocka_unit_test(extends_curves_past_their_keys),
        cmocka_unit_test(blends_layers),
        cmocka_unit_test(plays_the_real_take_first_and_from_its_start),
        cmocka_unit_test(shows_no_spin_where_baked_angles_wrap),
        cmocka_unit_test(refuses_endless_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
