/* Maya writes a skinned mesh's points as they were bound, but may write its normals as they stood when it exported.
 * Nothing in the file says so. It shows in that the normals fit the faces better once that pose is taken out of them.
 */
#include "formats/fbx/mesh.h"

enum { MOST_TRIANGLES_TRIED = 512 };

/* Of the mean cosine between normals and their faces. */
static const double CLEAR_GAIN = 0.01;

static sn_vec3 unposed_normal(const sn_geometry *geometry, const sn_mat4 *poses, size_t vertex) {
    sn_vec3 normal = vec3_load(geometry->normals + 3 * vertex);
    sn_vec3 sum = {0, 0, 0};
    for (size_t i = vertex * geometry->influence_count; i < (vertex + 1) * geometry->influence_count; i++) {
        const sn_mat4 *pose = &poses[geometry->joints[i]];
        sn_vec3 transposed = {vec3_dot(mat4_column(pose, 0), normal), vec3_dot(mat4_column(pose, 1), normal),
                              vec3_dot(mat4_column(pose, 2), normal)};
        sum = vec3_add(sum, vec3_scale(transposed, geometry->weights[i]));
    }
    return vec3_normalize_or(sum, normal);
}

static double gain_from_unposing(const sn_geometry *geometry, const sn_mat4 *poses) {
    double gain = 0;
    size_t tried = 0;
    for (size_t i = 0; i < geometry->index_count;
         i += 3 * (1 + (size_t)geometry->index_count / 3 / MOST_TRIANGLES_TRIED), tried++) {
        sn_vec3 corners[3];
        for (size_t k = 0; k < 3; k++)
            corners[k] = vec3_load(geometry->positions + 3 * (size_t)geometry->indices[i + k]);
        sn_vec3 face = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        size_t vertex = geometry->indices[i];
        sn_vec3 change = vec3_sub(unposed_normal(geometry, poses, vertex), vec3_load(geometry->normals + 3 * vertex));
        gain += vec3_dot(vec3_normalize_or(face, (sn_vec3){0, 0, 0}), change);
    }
    return gain / (double)tried;
}

bool sn_fbx_unpose_normals(fbx_mesh *mesh) {
    if (mesh->skin == SN_NONE || !mesh->pieces->geometry.normals) return true;
    const sn_skin *skin = &mesh->document->scene->model.skins[mesh->skin];
    sn_mat4 *poses = sn_fbx_scratch(mesh->document, skin->joint_count, sizeof *poses);
    if (!poses) return false;
    sn_dmat4 points_to_node = fbx_scaled(mesh->node->geometry_to_node, mesh->node->unit);
    sn_dmat4 points_to_rest = dmat4_mul(&mesh->node->rest_matrix, &points_to_node);
    sn_dmat4 rest_to_points = dmat4_inverse(&points_to_rest);
    sn_dmat4 rest_to_vertices = dmat4_mul(&mesh->to_scene, &rest_to_points);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        sn_dmat4 pose = mat4_widen(&skin->inverse_binds[i]);
        pose = dmat4_mul(&mesh->file->nodes[skin->joints[i]].rest_matrix, &pose);
        pose = dmat4_mul(&rest_to_vertices, &pose);
        poses[i] = dmat4_narrow(&pose);
    }

    double gain = 0;
    double weight = 0;
    for (const fbx_piece *piece = mesh->pieces; piece < mesh->pieces + mesh->piece_count; piece++) {
        gain += gain_from_unposing(&piece->geometry, poses) * piece->geometry.index_count;
        weight += piece->geometry.index_count;
    }
    if (!(gain > CLEAR_GAIN * weight)) return true;
    for (const fbx_piece *piece = mesh->pieces; piece < mesh->pieces + mesh->piece_count; piece++)
        for (size_t i = 0; i < piece->geometry.vertex_count; i++)
            vec3_store(unposed_normal(&piece->geometry, poses, i), piece->normals + 3 * i);
    return true;
}
