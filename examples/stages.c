/* The stages under sn_character, by hand: blends two clips, and skins the first mesh on the CPU.
 * Usage: stages PACK CLIP CLIP */
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>

static void pose_halfway(const sn_clip *walk, const sn_clip *run, sn_pose *pose, sn_pose *other, sn_mat4 *matrices) {
    sn_clip_sample(walk, 0.25 * sn_clip_duration(walk), pose);
    sn_clip_sample(run, 0.25 * sn_clip_duration(run), other);
    sn_pose_mix(pose, other, 0.5F, NULL, pose);
    sn_pose_to_matrices(pose, matrices);
}

static bool skin_mesh(const sn_skeleton *skeleton, const sn_skin *skin, const sn_geometry *geometry,
                      const sn_mat4 *matrices, sn_mat4 *palette, float *positions, sn_error *error) {
    sn_deformer *deformer = sn_deformer_create(&(sn_deformer_desc){.geometry = geometry, .skin = skin}, error);
    if (!deformer) return false;
    sn_skin_palette(skeleton, skin, matrices, palette);
    sn_deform(deformer, palette, NULL, &(sn_vertex_output){.positions = positions});
    sn_deformer_destroy(deformer);
    return true;
}

static bool print_first_vertex(const sn_pack *pack, const sn_clip *walk, const sn_clip *run, sn_error *error) {
    const sn_skeleton *skeleton = sn_pack_skeleton(pack);
    const sn_model *model = sn_pack_model(pack);
    if (model->mesh_count == 0 || model->meshes[0].skin == SN_NONE) return false;
    const sn_skin *skin = &model->skins[model->meshes[0].skin];
    const sn_geometry *geometry = &model->geometries[model->meshes[0].geometry];

    sn_pose *pose = sn_pose_create(skeleton, error);
    sn_pose *other = sn_pose_create(skeleton, error);
    sn_mat4 *matrices = calloc(model->node_count + skin->joint_count, sizeof *matrices);
    float *positions = calloc(geometry->vertex_count + 1, 3 * sizeof *positions);
    bool done = pose && other && matrices && positions;
    if (done) pose_halfway(walk, run, pose, other, matrices);
    done = done && skin_mesh(skeleton, skin, geometry, matrices, matrices + model->node_count, positions, error);
    if (done) printf("%.5f %.5f %.5f\n", positions[0], positions[1], positions[2]);
    free(positions);
    free(matrices);
    sn_pose_destroy(other);
    sn_pose_destroy(pose);
    return done;
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: stages PACK CLIP CLIP, where the pack's first mesh is skinned"};
    sn_pack *pack = argc == 4 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    const sn_clip *walk = pack ? sn_pack_find_clip(pack, argv[2], &error) : NULL;
    const sn_clip *run = walk ? sn_pack_find_clip(pack, argv[3], &error) : NULL;
    bool done = run && print_first_vertex(pack, walk, run, &error);
    if (!done) fprintf(stderr, "%s\n", error.message);
    sn_pack_close(pack);
    return !done;
}
