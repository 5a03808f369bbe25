/* Twins, bends and tangents, on a ribbon that lies along x from -1 to 1 between two cars. */
#include "support/support.h"

#include "sinew/bend.h"
#include "sinew/build.h"

enum { CAR_A, CAR_B, CAR_C, RIBBON, TWIN, NODES };
enum { QUADS = 4, SHARED_VERTICES = 2 * (QUADS + 1), CORNERS = 6 * QUADS };

/* Arrays that a scene points into. The ribbon shares its vertices. The twin has one for each corner, in the reverse
 * order, with its quads cut the other way and a node transform of its own. */
typedef struct ribbon {
    float positions[SHARED_VERTICES][3], normals[SHARED_VERTICES][3], uvs[2][SHARED_VERTICES][2];
    float twin_positions[CORNERS][3], twin_uvs[CORNERS][2];
    uint32_t indices[CORNERS], twin_indices[CORNERS];
    sn_scene *scene;
} ribbon;

static void shape_ribbon(ribbon *r) {
    for (uint32_t v = 0; v < SHARED_VERTICES; v++) {
        uint32_t column = v / 2;
        float u = (float)column / QUADS;
        vec3_store(VEC3(2 * u - 1, (float)(v % 2), 0), r->positions[v]);
        r->normals[v][2] = 1;
        memcpy(r->uvs[0][v], (float[]){u, 1 - (float)(v % 2)}, sizeof(float[2]));
    }
    const uint32_t cut[6] = {0, 2, 3, 0, 3, 1};
    const uint32_t other_cut[6] = {0, 2, 1, 2, 3, 1};
    for (uint32_t corner = 0; corner < CORNERS; corner++) {
        uint32_t quad = corner / 6;
        r->indices[corner] = 2 * quad + cut[corner % 6];
        uint32_t own = r->twin_indices[corner] = CORNERS - 1 - corner;
        uint32_t shared = 2 * quad + other_cut[corner % 6];
        vec3_store(vec3_add(vec3_load(r->positions[shared]), VEC3(0, -3, 5e-5F)), r->twin_positions[own]);
        r->twin_uvs[own][0] = r->uvs[0][shared][0];
        r->twin_uvs[own][1] = quad < 2 ? 1 : 0.5F; /* a seam across the middle */
    }
}

static bool add_mesh(sn_scene *scene, int32_t node, sn_geometry shape, sn_error *error) {
    sn_geometry *geometry = sn_scene_add_geometry(scene, error);
    sn_mesh *mesh = geometry ? sn_scene_add_mesh(scene, error) : NULL;
    if (!mesh) return false;
    *geometry = shape;
    mesh->node = node;
    mesh->geometry = (int32_t)scene->model.geometry_count - 1;
    return true;
}

static bool fill_scene(ribbon *r, const sn_allocator *allocator, bool twin, sn_error *error) {
    const char *names[NODES] = {"CarA", "CarB", "CarC", "Ribbon", "@2m_Ribbon"};
    const sn_vec3 places[NODES] = {{-5, 2, 0}, {5, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 3, 0}};
    memset(r, 0, sizeof *r);
    shape_ribbon(r);
    r->scene = sn_scene_create(allocator, error);
    for (int i = 0; i < NODES; i++) {
        sn_node *node = r->scene ? sn_scene_add_node(r->scene, error) : NULL;
        if (!node) return false;
        node->name = names[i];
        node->rest.position = places[i];
    }
    r->scene->model.nodes[CAR_B].rest.scale = VEC3(8, 2, 3);
    sn_geometry own = {SN_TRIANGLES,    CORNERS,       r->indices,        SHARED_VERTICES,
                       r->positions[0], r->normals[0], .uv_set_count = 1, .uvs = r->uvs[0][0]};
    sn_geometry other = {SN_TRIANGLES,         CORNERS,           r->twin_indices,      CORNERS,
                         r->twin_positions[0], .uv_set_count = 1, .uvs = r->twin_uvs[0]};
    return add_mesh(r->scene, RIBBON, own, error) && (!twin || add_mesh(r->scene, TWIN, other, error));
}

static sn_geometry *shape_of(const ribbon *r) {
    return &r->scene->model.geometries[r->scene->model.meshes[0].geometry];
}

static void a_twin_pairs_by_corner(void **state) {
    (void)state;
    ribbon r;
    assert_true(fill_scene(&r, NULL, true, NULL));
    sn_morph *morph = sn_scene_add_morph(r.scene, NULL);
    morph->node = RIBBON;
    r.scene->model.meshes[0].first_morph = 0;
    sn_morph_target target = {2, (const uint32_t[]){0, 5}, .positions = (const float[]){1, 2, 3, 4, 5, 6}};
    shape_of(&r)->morphs = &target;
    shape_of(&r)->morph_count = 1;
    assert_true(sn_scene_merge_twins(r.scene, NULL));

    const sn_geometry *shape = shape_of(&r);
    assert_true(sn_model_validate(&r.scene->model, NULL));
    assert_int_equal(r.scene->model.mesh_count, 1);
    assert_int_equal(r.scene->model.geometry_count, 1);
    assert_int_equal(shape->vertex_count, SHARED_VERTICES + 2);
    assert_memory_equal(shape->positions, r.positions, sizeof r.positions);
    for (size_t corner = 0; corner < CORNERS; corner++) {
        size_t v = shape->indices[corner];
        const float *second = shape->uvs + 2 * (shape->vertex_count + v);
        assert_memory_equal(shape->uvs + 2 * v, r.uvs[0][r.indices[corner]], sizeof(float[2]));
        assert_near(second[0], (shape->positions[3 * v] + 1) / 2, 0);
        assert_near(second[1], corner < CORNERS / 2 ? 1 : 0.5, 0);
    }
    assert_int_equal(shape->morphs[0].count, 3);
    assert_vec3_near(vec3_load(shape->positions + 3 * (size_t)shape->morphs[0].vertices[2]), VEC3(0, 1, 0), 0);
    assert_vec3_near(vec3_load(shape->morphs[0].positions + 6), VEC3(4, 5, 6), 0);
    sn_scene_destroy(r.scene);
}

static void a_twin_keeps_a_second_set_that_was_there(void **state) {
    (void)state;
    ribbon r;
    assert_true(fill_scene(&r, NULL, true, NULL));
    r.uvs[1][3][0] = 0.375F;
    shape_of(&r)->uv_set_count = 2;
    sn_scene_add_material(r.scene, NULL)->uv_set = 1;
    r.scene->model.meshes[0].material = 0;
    assert_true(sn_scene_merge_twins(r.scene, NULL));
    size_t set = r.scene->model.materials[r.scene->model.meshes[0].material].uv_set;
    assert_near(shape_of(&r)->uvs[2 * (set * shape_of(&r)->vertex_count + 3)], 0.375, 0);
    sn_scene_destroy(r.scene);
}

static void a_twin_that_differs_is_refused(void **state) {
    (void)state;
    const char *messages[] = {"the twin's vertex at (1.0000, 1.0002, 0.0000) is 0.21 mm",
                              "the mesh's vertex at (1.0000, 1.0000", "8 triangles and the twin 7",
                              "the twin has no UVs", "did you mean 'Ribbon'"};
    for (size_t fault = 0; fault < SN_COUNT_OF(messages); fault++) {
        ribbon r;
        assert_true(fill_scene(&r, NULL, true, NULL));
        sn_geometry *twin = &r.scene->model.geometries[1];
        if (fault == 0) r.twin_positions[1][1] += 2e-4F;
        if (fault == 1 || fault == 2) twin->index_count -= 3;
        if (fault == 2) memcpy(r.twin_indices + 6, r.twin_indices + CORNERS - 3, sizeof(uint32_t[3]));
        if (fault == 3) twin->uv_set_count = 0;
        if (fault == 4) r.scene->model.nodes[TWIN].name = "@2m_Ribon";
        sn_error error;
        assert_false(sn_scene_merge_twins(r.scene, &error));
        assert_contains(error.message, "'@2m_Rib");
        assert_contains(error.message, messages[fault]);
        sn_scene_destroy(r.scene);
    }
}

/* Lifts car B by 4 and turns it a quarter about its own origin, and moves car C by 2 along z. */
static void deform(const ribbon *r, sn_vec3 *positions, float *tangents) {
    sn_pack *pack = sn_build_and_open(r->scene, NULL, NULL, NULL);
    sn_character *character = sn_character_create(pack, NULL);
    sn_pose *pose = sn_character_pose(character);
    sn_pose_set_position(pose, CAR_B, VEC3(5, 4, 0));
    sn_pose_set_euler(pose, CAR_B, VEC3((float)SN_PI / 2, 0, 0), SN_EULER_YXZ);
    sn_pose_set_position(pose, CAR_C, VEC3(0, 0, 2));
    sn_character_refresh(character);
    uint32_t count;
    const sn_part *part = sn_character_parts(character, &count);
    sn_deformer_desc desc = sn_character_deformer_desc(character, part);
    sn_deformer *deformer = sn_deformer_create(&desc, NULL);
    sn_deform(deformer, part->palette, NULL, &(sn_vertex_output){.positions = &positions->x, .tangents = tangents});
    sn_deformer_destroy(deformer);
    sn_character_destroy(character);
    sn_pack_close(pack);
}

static sn_vec3 bent(const float *rest, float u, float v) {
    sn_vec3 p = vec3_load(rest);
    sn_vec3 with_b = {p.x, 4 - p.z, p.y};
    return vec3_add(vec3_lerp(p, with_b, u), VEC3(0, 0, 2 * v));
}

static void uvs_weigh_two_targets(void **state) {
    (void)state;
    ribbon r;
    assert_true(fill_scene(&r, NULL, false, NULL));
    const float uvs[][2] = {{-1, 1}, {0.25F, 0.5F}, {1, 0}, {7, 3}};
    const float weights[][2] = {{0, 0}, {0.25F, 0.5F}, {0.5F, 0.5F}, {1, 0}};
    memcpy(r.uvs[1], uvs, sizeof uvs);
    shape_of(&r)->uv_set_count = 2;
    assert_true(sn_scene_bend(r.scene, &(sn_bend_desc){"Ribbon", "CarA", .targets = {"CarB", "CarC"}}, NULL));
    assert_int_equal(shape_of(&r)->uv_set_count, 2);
    sn_vec3 positions[SHARED_VERTICES];
    deform(&r, positions, NULL);
    for (size_t v = 0; v < SN_COUNT_OF(uvs); v++)
        assert_vec3_near(positions[v], bent(r.positions[v], weights[v][0], weights[v][1]), 1e-5);
    sn_scene_destroy(r.scene);
}

static void auto_weights_run_from_end_to_end(void **state) {
    (void)state;
    for (int targets = 1; targets <= 2; targets++) {
        ribbon r;
        assert_true(fill_scene(&r, NULL, false, NULL));
        sn_bend_desc desc = {"Ribbon", "CarA", {"CarB", targets == 2 ? "CarC" : NULL}, SN_BEND_AUTO};
        assert_true(sn_scene_bend(r.scene, &desc, NULL));
        sn_vec3 positions[SHARED_VERTICES];
        float tangents[SHARED_VERTICES][4];
        deform(&r, positions, tangents[0]);
        for (size_t v = 0; v < SHARED_VERTICES; v++) {
            float x = r.positions[v][0];
            sn_vec3 wanted =
                targets == 1 ? bent(r.positions[v], (x + 1) / 2, 0) : bent(r.positions[v], fmaxf(x, 0), 1 - fabsf(x));
            assert_vec3_near(positions[v], wanted, 1e-5);
            assert_vec3_near(vec3_load(tangents[v]), VEC3(1, 0, 0), 1e-5);
        }
        sn_scene_destroy(r.scene);
    }
}

static void falling_weights_get_a_warning(void **state) {
    (void)state;
    for (uint32_t swapped = 0; swapped < 2; swapped++) {
        ribbon r;
        assert_true(fill_scene(&r, NULL, true, NULL) && sn_scene_merge_twins(r.scene, NULL));
        sn_bend_desc desc = {"Ribbon", swapped ? "CarB" : "CarA", .targets = {swapped ? "CarA" : "CarB"}};
        assert_true(sn_scene_bend(r.scene, &desc, NULL));
        assert_int_equal(r.scene->warning_count, swapped);
        if (swapped) assert_contains(r.scene->warnings[0], "UV x falls from 'CarB' toward 'CarA'");
        sn_scene_destroy(r.scene);
    }
}

static void bad_bends_are_refused(void **state) {
    (void)state;
    const struct {
        sn_bend_desc desc;
        const char *message;
    } cases[] = {
        {{"Ribon", "CarA", {"CarB"}, SN_BEND_AUTO}, "did you mean 'Ribbon'"},
        {{"Ribbon", "CarA", {NULL}, SN_BEND_AUTO}, "needs a target"},
        {{"Ribbon", "CarA", {"CarA"}, SN_BEND_AUTO}, "named twice"},
        {{"Ribbon", NULL, {"CarC"}, SN_BEND_AUTO}, "no length"},
        {{"Ribbon", "CarA", {"CarB"}, SN_BEND_UV}, "'@2m_Ribbon'"},
    };
    ribbon r;
    sn_error error;
    assert_true(fill_scene(&r, NULL, false, NULL));
    for (size_t i = 0; i < SN_COUNT_OF(cases); i++) {
        assert_false(sn_scene_bend(r.scene, &cases[i].desc, &error));
        assert_contains(error.message, cases[i].message);
    }
    sn_bend_desc sound = {"Ribbon", NULL, {"CarB"}, SN_BEND_AUTO};
    assert_true(sn_scene_bend(r.scene, &sound, NULL));
    assert_false(sn_scene_bend(r.scene, &sound, &error));
    assert_contains(error.message, "already");
    sn_scene_destroy(r.scene);
}

static void a_mirrored_seam_splits_tangents(void **state) {
    (void)state;
    ribbon r;
    assert_true(fill_scene(&r, NULL, false, NULL));
    for (size_t v = 0; v < SHARED_VERTICES; v++) r.uvs[0][v][0] = fabsf(r.positions[v][0]);
    assert_true(sn_scene_add_tangents(r.scene, SN_NONE, NULL));
    const sn_geometry *shape = shape_of(&r);
    assert_int_equal(shape->vertex_count, SHARED_VERTICES + 2);
    for (size_t corner = 0; corner < CORNERS; corner++) {
        const float *tangent = shape->tangents + 4 * (size_t)shape->indices[corner];
        float side = corner < CORNERS / 2 ? -1 : 1;
        assert_vec3_near(vec3_load(tangent), VEC3(side, 0, 0), 1e-6);
        assert_near(tangent[3], side, 0); /* so the bitangent points up the image on both sides */
    }
    sn_scene_destroy(r.scene);
}

/* At the first vertex a right angle with tangent x meets half of one with tangent (1, 1, 0) / sqrt 2. */
static void tangents_are_weighted_by_angle(void **state) {
    (void)state;
    ribbon r;
    assert_true(fill_scene(&r, NULL, false, NULL));
    memcpy(r.positions, (float[]){0, 0, 0, 9, 0, 0, 0, 1, 0, -1, 1, 0}, sizeof(float[4][3]));
    memcpy(r.uvs, (float[]){0, 0, 1, 0, 0, -1, -1, -2}, sizeof(float[4][2]));
    memcpy(r.indices, (uint32_t[]){0, 1, 2, 0, 2, 3, 0, 0, 1}, sizeof(uint32_t[9]));
    shape_of(&r)->index_count = 9;
    assert_true(sn_scene_add_tangents(r.scene, RIBBON, NULL));
    assert_int_equal(shape_of(&r)->vertex_count, SHARED_VERTICES);
    sn_vec3 wanted = vec3_normalize_or(VEC3(2 + sqrtf(0.5F), sqrtf(0.5F), 0), VEC3(0, 0, 0));
    assert_vec3_near(vec3_load(shape_of(&r)->tangents), wanted, 1e-6);
    sn_scene_destroy(r.scene);
}

static bool merge_and_bend(const sn_allocator *allocator, void *user, sn_error *error) {
    ribbon *r = user;
    bool ok = fill_scene(r, allocator, true, error) && sn_scene_merge_twins(r->scene, error) &&
              sn_scene_bend(r->scene, &(sn_bend_desc){"Ribbon", "CarA", .targets = {"CarB"}}, error);
    sn_scene_destroy(r->scene);
    return ok;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    ribbon r;
    fail_every_allocation(merge_and_bend, &r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_twin_pairs_by_corner),
        cmocka_unit_test(a_twin_keeps_a_second_set_that_was_there),
        cmocka_unit_test(a_twin_that_differs_is_refused),
        cmocka_unit_test(uvs_weigh_two_targets),
        cmocka_unit_test(auto_weights_run_from_end_to_end),
        cmocka_unit_test(falling_weights_get_a_warning),
        cmocka_unit_test(bad_bends_are_refused),
        cmocka_unit_test(a_mirrored_seam_splits_tangents),
        cmocka_unit_test(tangents_are_weighted_by_angle),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
