/* New nodes and new parents. */
#include "bake/assemble_nodes.h"

#include "sinew/assemble.h"

enum { JACOBI_SWEEPS = 16 };

/* What rounding to floats leaves in a product of rest matrices. */
static const double rounding = 4e-7;

static int32_t add_node(sn_scene *scene, const char *name, int32_t parent, sn_transform rest, sn_error *error) {
    sn_node *node = sn_scene_add_node(scene, error);
    if (!node) return SN_NONE;
    node->name = name;
    node->parent = parent;
    node->rest = rest;
    return (int32_t)scene->model.node_count - 1;
}

int32_t sn_scene_add_empty(sn_scene *scene, const char *name, sn_vec3 position, sn_error *error) {
    if (!vec3_is_finite(position)) {
        sn_error_set(error, SN_ERROR_INVALID, "the position is not finite");
        return SN_NONE;
    }
    sn_transform rest = transform_identity();
    rest.position = position;
    name = sn_arena_string(sn_scene_arena(scene), name, error);
    return name ? add_node(scene, name, SN_NONE, rest, error) : SN_NONE;
}

/* Turns two columns in their plane until they are at right angles, and adds that turn to `turn`. */
static bool square_columns(sn_dmat4 *matrix, size_t axis, sn_dquat *turn) {
    sn_dvec3 a = dmat4_column(matrix, (axis + 1) % 3);
    sn_dvec3 b = dmat4_column(matrix, (axis + 2) % 3);
    double skew = dvec3_dot(a, b);
    if (fabs(skew) <= rounding * dvec3_length(a) * dvec3_length(b)) return false;
    sn_dmat4 identity = dmat4_identity();
    sn_dtransform step = dtransform_identity();
    step.rotation =
        dquat_from_axis_angle(dmat4_column(&identity, axis), atan(2 * skew / (dvec3_dot(a, a) - dvec3_dot(b, b))) / 2);
    sn_dmat4 step_matrix = dmat4_from_transform(step);
    *matrix = dmat4_mul(matrix, &step_matrix);
    *turn = dquat_mul(*turn, step.rotation);
    return true;
}

/* By the singular value decomposition, any affine matrix is a transform times a rotation. */
int32_t sn_scene_add_affine_node(sn_scene *scene, const char *name, int32_t parent, const sn_dmat4 *matrix,
                                 sn_error *error) {
    sn_dmat4 square = *matrix;
    sn_dquat turn = dquat_identity();
    bool sheared = false;
    for (size_t step = 0; step < 3 * JACOBI_SWEEPS; step++) sheared |= square_columns(&square, step % 3, &turn);
    int32_t upper =
        add_node(scene, sheared ? "" : name, parent, dtransform_narrow(dtransform_from_mat4(&square)), error);
    if (!sheared || upper == SN_NONE) return upper;
    sn_transform lower = transform_identity();
    lower.rotation = dquat_narrow(dquat_conjugate(turn));
    return add_node(scene, name, upper, lower, error);
}

static sn_dmat4 rest_matrix(const sn_skeleton *skeleton, int32_t node) {
    return node == SN_NONE ? dmat4_identity() : mat4_widen(&sn_skeleton_rest_matrices(skeleton)[node]);
}

static bool is_identity(const sn_dmat4 *matrix) {
    sn_dmat4 identity = dmat4_identity();
    for (size_t i = 0; i < 16; i++)
        if (fabs(matrix->m[i] - identity.m[i]) > rounding) return false;
    return true;
}

static bool check_link(const sn_skeleton *skeleton, sn_parent_link link, sn_error *error) {
    uint32_t count = sn_skeleton_node_count(skeleton);
    if ((uint32_t)link.node >= count || (link.parent != SN_NONE && (uint32_t)link.parent >= count))
        return SN_FAIL(error, SN_ERROR_INVALID, "nodes %d and %d are not both in the scene", link.node, link.parent);
    sn_dmat4 rest = rest_matrix(skeleton, link.parent);
    if (isfinite(1 / dmat4_determinant(&rest))) return true;
    const sn_node *nodes = sn_skeleton_nodes(skeleton);
    return SN_FAIL(error, SN_ERROR_INVALID, "'%.200s' cannot follow '%.200s', whose scale at rest is 0",
                   nodes[link.node].name, nodes[link.parent].name);
}

/* Each walk toward a root stamps its way, and stops at any stamp: its own is a cycle. */
static bool check_no_cycle(const sn_node *nodes, const int32_t *parents, uint32_t count, int32_t *stamps,
                           sn_error *error) {
    for (int32_t start = 0; start < (int32_t)count; start++) {
        int32_t node = start;
        for (; node != SN_NONE && !stamps[node]; node = parents[node]) stamps[node] = start + 1;
        if (node == SN_NONE || stamps[node] != start + 1) continue;
        while (parents[node] == nodes[node].parent) node = parents[node];
        return SN_FAIL(error, SN_ERROR_INVALID, "'%.200s' cannot follow '%.200s': that makes a cycle", nodes[node].name,
                       nodes[parents[node]].name);
    }
    return true;
}

static bool move_under(sn_scene *scene, const sn_skeleton *before, int32_t node, int32_t parent, sn_error *error) {
    sn_dmat4 old_space = rest_matrix(before, sn_skeleton_nodes(before)[node].parent);
    sn_dmat4 new_space = rest_matrix(before, parent);
    sn_dmat4 inverse = dmat4_inverse(&new_space);
    sn_dmat4 between = dmat4_mul(&inverse, &old_space);
    if (!is_identity(&between)) {
        parent = sn_scene_add_affine_node(scene, "", parent, &between, error);
        if (parent == SN_NONE) return false;
    }
    scene->model.nodes[node].parent = parent;
    return true;
}

bool sn_scene_set_parents(sn_scene *scene, const sn_parent_link *links, uint32_t count, sn_error *error) {
    uint32_t node_count = scene->model.node_count;
    sn_skeleton *before = sn_scene_skeleton(scene, error);
    int32_t *parents = before ? sn_alloc(sn_scene_allocator(scene), node_count, 2 * sizeof *parents, error) : NULL;
    bool ok = parents != NULL;
    const sn_node *nodes = ok ? sn_skeleton_nodes(before) : NULL;
    for (uint32_t i = 0; ok && i < node_count; i++) parents[i] = nodes[i].parent;
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = check_link(before, links[i], error);
        if (ok) parents[links[i].node] = links[i].parent;
    }
    ok = ok && check_no_cycle(nodes, parents, node_count, parents + node_count, error);
    for (int32_t i = 0; ok && i < (int32_t)node_count; i++)
        if (parents[i] != nodes[i].parent) ok = move_under(scene, before, i, parents[i], error);
    sn_free(parents);
    sn_skeleton_destroy(before);
    return ok;
}
