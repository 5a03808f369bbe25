/* Skinning, morphs and bounds, on each code path, against plain double-precision arithmetic. */
#include "support/support.h"

#include "base/bytes.h"
#include "deform/palette.h"

enum { JOINTS = 30, VERTICES = 203, MORPHS = 3, MOST_INFLUENCES = 12, STRIDE = 11 };

typedef struct sample_mesh {
    sn_geometry geometry;
    sn_skin skin;
    sn_morph_target targets[MORPHS];
    sn_mat4 inverse_binds[JOINTS], palette[JOINTS];
    float positions[VERTICES * 3], normals[VERTICES * 3], tangents[VERTICES * 4];
    float weights[VERTICES * MOST_INFLUENCES], offsets[(VERTICES + 6) * 3], morph_weights[MORPHS];
    uint32_t morph_vertices[MORPHS][VERTICES];
    uint16_t joints[VERTICES * MOST_INFLUENCES], skin_joints[JOINTS];
} sample_mesh;

/* Some stretches of vertices share a few joints and others do not, so that every form of block occurs. */
static void weigh_vertex(sample_mesh *mesh, uint64_t *seed, size_t vertex, size_t influences) {
    uint32_t reach = vertex / 24 % 2 ? JOINTS : 2;
    size_t used = 1 + random_below(seed, (uint32_t)influences);
    float total = (float)(used * (used + 1)) / 2;
    for (size_t i = 0; i < used; i++) {
        mesh->joints[vertex * influences + i] = (uint16_t)((vertex / 24 + random_below(seed, reach)) % JOINTS);
        mesh->weights[vertex * influences + i] = (float)(used - i) / total;
    }
}

static void make_geometry(sample_mesh *mesh, uint64_t *seed, uint32_t influences) {
    for (size_t i = 0; i < SN_COUNT_OF(mesh->offsets); i++) mesh->offsets[i] = random_between(seed, -0.1F, 0.1F);
    for (size_t vertex = 0; vertex < VERTICES; vertex++) {
        sn_quat frame = random_rotation(seed);
        vec3_store(random_vec3(seed, 1), mesh->positions + 3 * vertex);
        vec3_store(quat_rotate(frame, VEC3(0, 0, 1)), mesh->normals + 3 * vertex);
        vec3_store(quat_rotate(frame, VEC3(1, 0, 0)), mesh->tangents + 4 * vertex);
        mesh->tangents[4 * vertex + 3] = vertex % 3 ? 1 : -1;
        if (influences) weigh_vertex(mesh, seed, vertex, influences);
    }
    for (uint32_t m = 0; m < MORPHS; m++) {
        mesh->targets[m] = (sn_morph_target){0, mesh->morph_vertices[m], mesh->offsets,
                                             m > 0 ? mesh->offsets + 3 : NULL, m > 1 ? mesh->offsets + 6 : NULL};
        for (uint32_t vertex = m; vertex < VERTICES; vertex += 1 + random_below(seed, 1 + 10 * m))
            mesh->morph_vertices[m][mesh->targets[m].count++] = vertex;
        mesh->morph_weights[m] = random_between(seed, -1, 2);
    }
    mesh->geometry = (sn_geometry){.vertex_count = VERTICES,
                                   .positions = mesh->positions,
                                   .normals = mesh->normals,
                                   .tangents = mesh->tangents,
                                   .influence_count = influences,
                                   .joints = mesh->joints,
                                   .weights = mesh->weights,
                                   .morph_count = MORPHS,
                                   .morphs = mesh->targets};
}

static void make_palette(sample_mesh *mesh, uint64_t *seed, sn_simd simd) {
    sn_skeleton *skeleton = random_skeleton(seed, JOINTS, 0, simd);
    sn_pose *pose = random_pose(seed, skeleton);
    for (uint32_t i = 0; i < JOINTS; i++) {
        mesh->skin_joints[i] = (uint16_t)(i * 7 % JOINTS);
        mesh->inverse_binds[i] = sn_mat4_inverse(sn_skeleton_rest_matrices(skeleton) + mesh->skin_joints[i]);
    }
    mesh->skin = (sn_skin){.joint_count = JOINTS, .joints = mesh->skin_joints, .inverse_binds = mesh->inverse_binds};
    sn_mat4 matrices[JOINTS];
    float rows[JOINTS][12];
    sn_pose_to_matrices(pose, matrices);
    sn_skin_palette(skeleton, &mesh->skin, matrices, mesh->palette);
    sn_skin_palette_3x4(skeleton, &mesh->skin, matrices, rows[0]);
    for (size_t i = 0; i < JOINTS; i++) {
        sn_dmat4 world = reference_matrix(pose, mesh->skin_joints[i]);
        sn_dmat4 inverse_bind = mat4_widen(mesh->inverse_binds + i);
        sn_dmat4 wanted = dmat4_mul(&world, &inverse_bind);
        for (size_t k = 0; k < 16; k++) assert_near(mesh->palette[i].m[k], wanted.m[k], 1e-5);
        for (size_t k = 0; k < 12; k++) assert_near(rows[i][k], wanted.m[k % 4 * 4 + k / 4], 1e-5);
    }
    sn_pose_destroy(pose);
    sn_skeleton_destroy(skeleton);
}

static sn_dmat4 reference_linear(const sample_mesh *mesh, size_t vertex) {
    size_t count = mesh->geometry.influence_count;
    if (count == 0) return mat4_widen(mesh->palette);
    sn_dmat4 sum = {{0}};
    for (size_t i = vertex * count; i < (vertex + 1) * count; i++)
        for (size_t k = 0; k < 16; k++) sum.m[k] += (double)mesh->weights[i] * mesh->palette[mesh->joints[i]].m[k];
    return sum;
}

static sn_dmat4 reference_dual(const sample_mesh *mesh, size_t vertex) {
    sn_dual_joint palette[JOINTS];
    sn_skin_dual_palette(&mesh->skin, mesh->palette, palette);
    size_t count = mesh->geometry.influence_count;
    sn_dquat real = {0, 0, 0, 0};
    sn_dquat dual = real;
    sn_dmat4 stretch = {{0}};
    for (size_t i = vertex * count; i < (vertex + 1) * count; i++) {
        const sn_dual_joint *joint = &palette[mesh->joints[i]];
        double weight = mesh->weights[i];
        for (size_t k = 0; k < 12; k++) stretch.m[k % 4 * 4 + k / 4] += weight * joint->stretch[k];
        if (quat_dot(joint->real, palette[mesh->joints[vertex * count]].real) < 0) weight = -weight;
        real = dquat_add(real, dquat_scale(quat_widen(joint->real), weight));
        dual = dquat_add(dual, dquat_scale(quat_widen(joint->dual), weight));
    }
    sn_dvec3 shift = dvec3_scale(dquat_vector(dquat_mul(dual, dquat_conjugate(real))), 2 / dquat_dot(real, real));
    sn_dmat4 rigid = dmat4_from_transform((sn_dtransform){shift, dquat_normalize(real), {1, 1, 1}});
    return dmat4_mul(&rigid, &stretch);
}

/* Attributes 0, 1 and 2 are the position, the normal and the tangent. */
static sn_dvec3 reference_morphed(const sample_mesh *mesh, size_t vertex, size_t attribute) {
    const float *rest[] = {mesh->positions + 3 * vertex, mesh->normals + 3 * vertex, mesh->tangents + 4 * vertex};
    sn_dvec3 sum = vec3_widen(vec3_load(rest[attribute]));
    for (size_t m = attribute; m < MORPHS; m++)
        for (size_t i = 0; i < mesh->targets[m].count; i++)
            if (mesh->morph_vertices[m][i] == vertex)
                sum = dvec3_add(sum, dvec3_scale(vec3_widen(vec3_load(mesh->offsets + 3 * (i + attribute))),
                                                 mesh->morph_weights[m]));
    return sum;
}

static void assert_direction(const float *got, sn_dvec3 wanted, double tolerance) {
    assert_vec3_near(vec3_load(got), dvec3_narrow(dvec3_normalize_or(wanted, wanted)), tolerance);
}

static sn_dmat4 reference_vertex_matrix(const sample_mesh *mesh, size_t vertex) {
    bool dual = mesh->skin.skinning == SN_SKINNING_DUAL_QUATERNION && mesh->geometry.influence_count;
    return dual ? reference_dual(mesh, vertex) : reference_linear(mesh, vertex);
}

static void check_vertex(const sample_mesh *mesh, size_t vertex, const float *got, sn_box box) {
    sn_dmat4 matrix = reference_vertex_matrix(mesh, vertex);
    assert_vec3_near(vec3_load(got), dvec3_narrow(dmat4_point(&matrix, reference_morphed(mesh, vertex, 0))), 1e-5);
    assert_true(got[0] >= box.min.x && got[1] >= box.min.y && got[2] >= box.min.z);
    assert_true(got[0] <= box.max.x && got[1] <= box.max.y && got[2] <= box.max.z);

    double volume = dmat4_determinant(&matrix);
    if (fabs(volume) < 0.01) return; /* flattened, so that directions are ill-defined */
    sn_dmat4 inverse = dmat4_inverse(&matrix);
    sn_dvec3 n = reference_morphed(mesh, vertex, 1);
    assert_direction(got + 3,
                     (sn_dvec3){dvec3_dot(dmat4_column(&inverse, 0), n), dvec3_dot(dmat4_column(&inverse, 1), n),
                                dvec3_dot(dmat4_column(&inverse, 2), n)},
                     1e-4);
    assert_direction(got + 6, dmat4_direction(&matrix, reference_morphed(mesh, vertex, 2)), 1e-4);
    assert_near(got[9], mesh->tangents[4 * vertex + 3] * (volume < 0 ? -1 : 1), 0);
}

static void check_deformer(const sample_mesh *mesh, sn_simd simd) {
    sn_deformer_desc desc = {.geometry = &mesh->geometry, .skin = &mesh->skin, .simd = simd};
    sn_deformer *deformer = sn_deformer_create(&desc, NULL);
    sn_bounds *bounds = sn_bounds_create(&desc, NULL);
    float *laced = sn_alloc(NULL, VERTICES, STRIDE * sizeof(float), NULL);
    float *positions = sn_alloc(NULL, VERTICES, 3 * sizeof(float), NULL);
    float *normals = sn_alloc(NULL, VERTICES, 3 * sizeof(float), NULL);
    sn_deform(deformer, mesh->palette, mesh->morph_weights,
              &(sn_vertex_output){laced, laced + 3, laced + 6, STRIDE * sizeof(float), false});
    sn_deform(deformer, mesh->palette, mesh->morph_weights,
              &(sn_vertex_output){.positions = positions, .normals = normals});
    sn_box box = sn_bounds_box(bounds, mesh->palette, mesh->morph_weights);
    for (size_t vertex = 0; vertex < VERTICES; vertex++) {
        float *got = laced + vertex * STRIDE;
        check_vertex(mesh, vertex, got, box);
        assert_near(got[STRIDE - 1], 0, 0);
        memcpy(got, positions + 3 * vertex, 3 * sizeof(float));
        memcpy(got + 3, normals + 3 * vertex, 3 * sizeof(float));
        check_vertex(mesh, vertex, got, box);
    }
    sn_deform(deformer, mesh->palette, mesh->morph_weights,
              &(sn_vertex_output){.positions = positions, .normals = normals, .quick_normals = true});
    for (size_t vertex = 0; vertex < VERTICES; vertex++) {
        sn_dmat4 matrix = reference_vertex_matrix(mesh, vertex);
        assert_vec3_near(vec3_load(normals + 3 * vertex),
                         dvec3_narrow(dmat4_direction(&matrix, reference_morphed(mesh, vertex, 1))), 1e-5);
    }
    sn_free(laced);
    sn_free(positions);
    sn_free(normals);
    sn_bounds_destroy(bounds);
    sn_deformer_destroy(deformer);
}

static void vertices_match_the_reference_and_lie_in_the_bounds(void **state) {
    (void)state;
    const uint32_t influence_counts[] = {0, 1, 2, 4, 7, MOST_INFLUENCES};
    for (uint64_t round = 0; round < SN_COUNT_OF(influence_counts) * SN_COUNT_OF(every_simd); round++) {
        uint64_t seed = round;
        sn_simd simd = every_simd[round % SN_COUNT_OF(every_simd)];
        sample_mesh *mesh = sn_alloc(NULL, 1, sizeof *mesh, NULL);
        make_geometry(mesh, &seed, influence_counts[round / SN_COUNT_OF(every_simd)]);
        make_palette(mesh, &seed, simd);
        check_deformer(mesh, simd);
        mesh->skin.skinning = SN_SKINNING_DUAL_QUATERNION;
        check_deformer(mesh, simd);
        sn_free(mesh);
    }
}

static void check_dual_joint(const sn_dual_joint *joint, const sn_mat4 *inverse_bind, const sn_mat4 *entry,
                             bool solid) {
    assert_near(quat_dot(joint->real, joint->real), 1, 1e-6);
    sn_vec3 shift = vec3_scale(quat_vector(quat_mul(joint->dual, quat_conjugate(joint->real))), 2);
    sn_mat4 rigid = mat4_from_transform((sn_transform){shift, joint->real, {1, 1, 1}});
    sn_mat4 stretch = mat4_identity();
    for (size_t k = 0; k < 12; k++) stretch.m[k % 4 * 4 + k / 4] = joint->stretch[k];
    sn_mat4 whole = mat4_mul(&rigid, &stretch);
    for (size_t k = 0; k < 16; k++) assert_near(whole.m[k], entry->m[k], 2e-5);
    if (!solid) return;

    sn_mat4 bind = sn_mat4_inverse(inverse_bind);
    sn_mat4 posed = mat4_mul(entry, &bind);
    assert_same_rotation(quat_mul(joint->real, sn_quat_from_mat4(&bind)), sn_quat_from_mat4(&posed), 1e-4);
    assert_vec3_near(mat4_point(&rigid, mat4_column(&bind, 3)), mat4_column(&posed, 3), 1e-4);
}

/* Entry i below 8 has lost the axes that the bits of i name. */
static void dual_joints_turn_the_bind_frame_and_give_the_matrix_back(void **state) {
    (void)state;
    static sample_mesh mesh;
    for (uint64_t round = 0; round < 4 * SN_COUNT_OF(every_simd); round++) {
        uint64_t seed = round;
        sn_simd simd = sn_simd_resolve(every_simd[round % SN_COUNT_OF(every_simd)]);
        make_palette(&mesh, &seed, simd);
        for (size_t i = 1; i < 8; i++) {
            mesh.inverse_binds[i] = mat4_identity();
            for (size_t k = 0; k < 12; k++) mesh.palette[i].m[k] *= i >> k / 4 & 1 ? 0 : 1;
        }
        sn_dual_joint joints[JOINTS];
        for (size_t first = 0; first < JOINTS; first += SN_LANES)
            SN_WIDE_PICK(simd, sn_dual_joints_kernel)(&mesh.skin, mesh.palette, first, joints + first);
        for (size_t i = 0; i < JOINTS; i++)
            check_dual_joint(joints + i, mesh.inverse_binds + i, mesh.palette + i,
                             i >= 8 || sn_count_bits((unsigned)i) < 2);
    }
}

static const sn_geometry one_vertex = {.vertex_count = 1,
                                       .positions = (const float[]){0, 1, 0},
                                       .influence_count = 2,
                                       .joints = (const uint16_t[]){0, 1},
                                       .weights = (const float[]){0.5F, 0.5F}};

static void dual_quaternions_keep_a_twisted_limbs_girth(void **state) {
    (void)state;
    const sn_mat4 binds[] = {mat4_identity(), mat4_identity()};
    const sn_mat4 palette[] = {mat4_identity(), mat4_from_transform((sn_transform){
                                                    {4, 0, 0}, quat_from_axis_angle(VEC3(1, 0, 0), 3), {3, 3, 3}})};
    sn_skin skin = {.joint_count = 2, .inverse_binds = binds, .skinning = SN_SKINNING_DUAL_QUATERNION};
    sn_deformer *deformer = sn_deformer_create(&(sn_deformer_desc){.geometry = &one_vertex, .skin = &skin}, NULL);
    float position[3];
    sn_deform(deformer, palette, NULL, &(sn_vertex_output){.positions = position});
    assert_vec3_near(vec3_load(position), VEC3(2, 2 * cosf(1.5F), 2 * sinf(1.5F)), 1e-5);
    sn_deformer_destroy(deformer);
}

static void a_skin_that_lacks_a_joint_is_refused(void **state) {
    (void)state;
    sn_error error;
    assert_null(
        sn_deformer_create(&(sn_deformer_desc){.geometry = &one_vertex, .skin = &(sn_skin){.joint_count = 1}}, &error));
    assert_contains(error.message, "joint 1, but the skin has 1");
}

static bool create_both(const sn_allocator *allocator, void *user, sn_error *error) {
    const sample_mesh *mesh = user;
    sn_deformer_desc desc = {.geometry = &mesh->geometry, .skin = &mesh->skin, .allocator = *allocator};
    sn_deformer *deformer = sn_deformer_create(&desc, error);
    sn_bounds *bounds = deformer ? sn_bounds_create(&desc, error) : NULL;
    bool created = bounds != NULL;
    sn_bounds_destroy(bounds);
    sn_deformer_destroy(deformer);
    return created;
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    uint64_t seed = 1;
    sample_mesh *mesh = sn_alloc(NULL, 1, sizeof *mesh, NULL);
    make_geometry(mesh, &seed, 4);
    make_palette(mesh, &seed, SN_SIMD_BEST);
    fail_every_allocation(create_both, mesh);
    mesh->skin.skinning = SN_SKINNING_DUAL_QUATERNION;
    fail_every_allocation(create_both, mesh);
    sn_free(mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vertices_match_the_reference_and_lie_in_the_bounds),
        cmocka_unit_test(dual_joints_turn_the_bind_frame_and_give_the_matrix_back),
        cmocka_unit_test(dual_quaternions_keep_a_twisted_limbs_girth),
        cmocka_unit_test(a_skin_that_lacks_a_joint_is_refused),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
