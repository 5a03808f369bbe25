/* Skinning positions and normals on the CPU. */
#include "playing.h"
#include "plugin/plugin.h"

#include <string.h>

enum { INFLUENCES = 4, RANDOM_VERTICES = 10000 };

typedef struct skinning {
    const bench_entry *entry;
    void *mesh, *palette;
    float *positions, *normals;
} skinning;

typedef struct mesh_arrays {
    uint32_t count;
    float *positions, *normals, *weights;
    uint16_t *joints;
} mesh_arrays;

static mesh_arrays allocate_arrays(size_t vertices) {
    return (mesh_arrays){0, bench_alloc(vertices + 1, 3 * sizeof(float)), bench_alloc(vertices + 1, 3 * sizeof(float)),
                         bench_alloc(vertices, INFLUENCES * sizeof(float)),
                         bench_alloc(vertices, INFLUENCES * sizeof(uint16_t))};
}

static void run_skin(void *user, size_t count) {
    const skinning *state = user;
    while (count--)
        state->entry->api->skin(state->entry->rig, state->mesh, state->palette, state->positions, state->normals, NULL);
}

typedef struct exact_skinning {
    sn_geometry geometry;
    sn_deformer *deformer;
    const skinning *buffers;
} exact_skinning;

static void run_exact(void *user, size_t count) {
    const exact_skinning *state = user;
    sn_vertex_output out = {.positions = state->buffers->positions, .normals = state->buffers->normals};
    while (count--) sn_deform(state->deformer, state->buffers->palette, NULL, &out);
}

/* Turns Sinew's runner into one whose normals have length 1 and are right under any scale. */
static void use_exact_normals(mesh_arrays arrays, bench_runner *runner) {
    exact_skinning *state = bench_alloc(1, sizeof *state);
    state->buffers = runner->state;
    state->geometry = (sn_geometry){.vertex_count = arrays.count,
                                    .positions = arrays.positions,
                                    .normals = arrays.normals,
                                    .influence_count = INFLUENCES,
                                    .joints = arrays.joints,
                                    .weights = arrays.weights};
    sn_deformer_desc desc = {.geometry = &state->geometry,
                             .skin = &((const plugin_rig *)state->buffers->entry->rig)->skin};
    sn_error error;
    state->deformer = bench_keep_deformer(sn_deformer_create(&desc, &error), &error);
    *runner = (bench_runner){.run = run_exact, .state = state};
}

static double start_skinning(const bench_entry *entry, mesh_arrays arrays, bench_runner *runner) {
    if (!entry->api->skin || arrays.count == 0) return 0;
    contender_mesh mesh = {arrays.count, arrays.positions, arrays.normals, NULL, arrays.joints, arrays.weights};
    mesh_arrays out = allocate_arrays(arrays.count);
    skinning *state = bench_alloc(1, sizeof *state);
    *state = (skinning){entry, bench_defer(entry->api->mesh_free, entry->api->mesh_create(&mesh)),
                        bench_matrices(entry), out.positions, out.normals};
    bench_to_palette(entry, bench_pose_at(entry, 0, 0.5), bench_matrices(entry), state->palette);
    *runner = (bench_runner){.run = run_skin, .state = state};
    return arrays.count;
}

static uint16_t joint_of(const bench_subject *subject, int32_t node) {
    uint16_t joint = 0;
    while (subject->joint_nodes[joint] != node) joint++;
    return joint;
}

/* Keeps each vertex's four heaviest influences. */
static void append_geometry(mesh_arrays *arrays, const bench_subject *subject, const sn_geometry *geometry,
                            const sn_skin *skin) {
    size_t kept = geometry->influence_count < INFLUENCES ? geometry->influence_count : INFLUENCES;
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        size_t to = arrays->count++;
        memcpy(arrays->positions + 3 * to, geometry->positions + 3 * vertex, 3 * sizeof(float));
        memcpy(arrays->normals + 3 * to, (geometry->normals ? geometry->normals : geometry->positions) + 3 * vertex,
               3 * sizeof(float));
        size_t from = vertex * geometry->influence_count;
        float sum = 0;
        for (size_t i = 0; i < kept; i++) sum += geometry->weights[from + i];
        for (size_t i = 0; i < kept; i++) {
            arrays->joints[to * INFLUENCES + i] = joint_of(subject, skin->joints[geometry->joints[from + i]]);
            arrays->weights[to * INFLUENCES + i] = geometry->weights[from + i] / sum;
        }
    }
}

static mesh_arrays real_arrays(const bench_entry *entry) {
    const sn_model *model = sn_pack_model(entry->subject->pack);
    size_t vertices = 0;
    for (uint32_t i = 0; i < model->mesh_count; i++)
        vertices += model->geometries[model->meshes[i].geometry].vertex_count;
    mesh_arrays arrays = allocate_arrays(vertices);
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        if (mesh->skin != SN_NONE)
            append_geometry(&arrays, entry->subject, &model->geometries[mesh->geometry], &model->skins[mesh->skin]);
    }
    return arrays;
}

static double prepare_real(const bench_entry *entry, bench_runner *runner) {
    return start_skinning(entry, real_arrays(entry), runner);
}

static double prepare_exact(const bench_entry *entry, bench_runner *runner) {
    mesh_arrays arrays = real_arrays(entry);
    double vertices = start_skinning(entry, arrays, runner);
    if (vertices > 0 && bench_is_sinew(entry)) use_exact_normals(arrays, runner);
    return vertices;
}

static double prepare_random(const bench_entry *entry, bench_runner *runner) {
    mesh_arrays arrays = allocate_arrays(RANDOM_VERTICES);
    arrays.count = RANDOM_VERTICES;
    for (size_t i = 0; i < (size_t)RANDOM_VERTICES * 3; i++)
        arrays.positions[i] = arrays.normals[i] = (float)bench_random();
    for (size_t i = 0; i < (size_t)RANDOM_VERTICES * INFLUENCES; i++) {
        arrays.joints[i] = (uint16_t)(bench_random() * entry->subject->joint_count);
        arrays.weights[i] = 0.4F - 0.1F * (float)(i % INFLUENCES);
    }
    return start_skinning(entry, arrays, runner);
}

void stage_skin(bench *b) {
    bench_compare(b, &(bench_table){"Skinning the file's meshes (ns a vertex)", .prepare = prepare_real});
    bench_compare(b,
                  &(bench_table){"The same; Sinew with exact, unit normals (ns a vertex)", .prepare = prepare_exact});
    bench_compare(b, &(bench_table){"Skinning with four random joints (ns a vertex)", .prepare = prepare_random});
}
