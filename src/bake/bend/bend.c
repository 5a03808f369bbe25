/* A bend is a skin of two or three joints whose weights come from UVs or from the mesh's own length. */
#include "bake/bend/bend.h"

#include "bake/bend/vertices.h"

enum { MOST_JOINTS = 3 };

typedef struct bend_job {
    sn_scene *scene;
    const sn_skeleton *skeleton;
    sn_arena work;
    sn_error *error;
    int32_t node;
    int32_t joints[MOST_JOINTS]; /* the base, then the targets */
    uint32_t joint_count;
    sn_dvec3 centres[MOST_JOINTS]; /* of what each joint carries */

    uint32_t vertex_count; /* of all the node's meshes, in their order */
    sn_dvec3 *positions;
    float (*weights)[MOST_JOINTS];
} bend_job;

static const char *name_of(const bend_job *job, int32_t node) { return sn_skeleton_nodes(job->skeleton)[node].name; }
static const sn_mat4 *rest_of(const bend_job *job, int32_t node) {
    return &sn_skeleton_rest_matrices(job->skeleton)[node];
}
static sn_dvec3 origin_of(const bend_job *job, int32_t node) { return vec3_widen(mat4_column(rest_of(job, node), 3)); }

static bool find_mesh_node(bend_job *job, const char *name) {
    const sn_model *model = &job->scene->model;
    sn_nearest nearest = {.wanted = name ? name : ""};
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        job->node = model->meshes[i].node;
        if (strcmp(name_of(job, job->node), nearest.wanted) == 0) return true;
    }
    for (uint32_t i = 0; i < model->mesh_count; i++) sn_nearest_offer(&nearest, name_of(job, model->meshes[i].node));
    return sn_nearest_fail(&nearest, "mesh", job->error);
}

static bool find_joints(bend_job *job, const sn_bend_desc *desc) {
    const char *names[MOST_JOINTS] = {desc->base, desc->targets[0], desc->targets[1]};
    if (!names[1]) return SN_FAIL(job->error, SN_ERROR_INVALID, "a bend needs a target");
    job->joint_count = names[2] ? 3 : 2;
    for (uint32_t i = 0; i < job->joint_count; i++) {
        int32_t joint = job->joints[i] =
            names[i] ? sn_skeleton_find_node(job->skeleton, names[i], job->error) : job->node;
        if (joint == SN_NONE) return false;
        if (!isfinite(1 / mat4_determinant(rest_of(job, joint))))
            return SN_FAIL(job->error, SN_ERROR_INVALID, "'%s' has a scale of 0 at rest", name_of(job, joint));
        for (uint32_t k = 0; k < i; k++)
            if (job->joints[k] == joint)
                return SN_FAIL(job->error, SN_ERROR_INVALID, "'%s' is named twice among the base and the targets",
                               name_of(job, joint));
    }
    return true;
}

static bool gather_vertices(bend_job *job) {
    const sn_model *model = &job->scene->model;
    uint64_t count = 0;
    for (const sn_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
        if (mesh->node != job->node) continue;
        if (mesh->skin != SN_NONE)
            return SN_FAIL(job->error, SN_ERROR_INVALID, "'%s' has a skin or a bend already", name_of(job, job->node));
        count += model->geometries[mesh->geometry].vertex_count;
    }
    if (count > SN_MAX_VERTICES)
        return SN_FAIL(job->error, SN_ERROR_LIMIT, "a bend has at most %u vertices", SN_MAX_VERTICES);
    job->positions = sn_arena_alloc(&job->work, count, sizeof *job->positions, job->error);
    job->weights = sn_arena_alloc(&job->work, count, sizeof *job->weights, job->error);
    if (!job->positions || !job->weights) return false;
    for (const sn_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
        if (mesh->node != job->node) continue;
        sn_mesh_rest_positions(model, mesh, rest_of(job, 0), job->positions + job->vertex_count);
        job->vertex_count += model->geometries[mesh->geometry].vertex_count;
    }
    return true;
}

/* Origins often sit at the world's or at a hinge, so a joint's place is taken from the nearest rigid mesh under it. */
static bool find_centres(bend_job *job) {
    const sn_model *model = &job->scene->model;
    struct carried {
        uint32_t joint, depth; /* depth 0 is under no joint */
    } *carried = sn_arena_alloc(&job->work, model->node_count, sizeof *carried, job->error);
    if (!carried) return false;
    for (uint32_t i = 0; i < model->node_count; i++) {
        int32_t node = sn_skeleton_order(job->skeleton)[i];
        int32_t parent = model->nodes[node].parent;
        if (parent != SN_NONE && carried[parent].depth)
            carried[node] = (struct carried){carried[parent].joint, carried[parent].depth + 1};
        for (uint32_t j = 0; j < job->joint_count; j++)
            if (job->joints[j] == node) carried[node] = (struct carried){j, 1};
    }
    for (uint32_t j = 0; j < job->joint_count; j++) {
        const sn_mesh *nearest = NULL;
        for (const sn_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
            struct carried by = carried[mesh->node];
            if (!by.depth || by.joint != j || mesh->node == job->node || mesh->skin != SN_NONE) continue;
            if (!nearest || by.depth < carried[nearest->node].depth) nearest = mesh;
        }
        job->centres[j] = origin_of(job, job->joints[j]);
        const sn_geometry *geometry = nearest ? &model->geometries[nearest->geometry] : NULL;
        if (!geometry || !geometry->vertex_count) continue;
        sn_dvec3 sum = {0, 0, 0};
        for (size_t v = 0; v < geometry->vertex_count; v++)
            sum = dvec3_add(sum, vec3_widen(vec3_load(geometry->positions + 3 * v)));
        sn_dmat4 rest = mat4_widen(rest_of(job, nearest->node));
        job->centres[j] = dmat4_point(&rest, dvec3_scale(sum, 1.0 / geometry->vertex_count));
    }
    return true;
}

static bool weigh_by_uvs(bend_job *job) {
    const sn_model *model = &job->scene->model;
    float(*weights)[MOST_JOINTS] = job->weights;
    for (const sn_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
        const sn_geometry *geometry = &model->geometries[mesh->geometry];
        if (mesh->node != job->node) continue;
        if (geometry->uv_set_count < 2)
            return SN_FAIL(job->error, SN_ERROR_INVALID,
                           "'%s' has no second UV set: give it one, or a twin named '" SN_TWIN_PREFIX
                           "%s', or use \"weights\": \"auto\"",
                           name_of(job, job->node), name_of(job, job->node));
        const float *uv = geometry->uvs + 2 * (size_t)geometry->vertex_count;
        for (uint32_t i = 0; i < geometry->vertex_count; i++, uv += 2, weights++) {
            float u = clamp(uv[0], 0, 1);
            float v = job->joint_count == 3 ? clamp(1 - uv[1], 0, 1) : 0;
            float total = fmaxf(u + v, 1);
            vec3_store((sn_vec3){fmaxf(1 - u - v, 0), u / total, v / total}, *weights);
        }
    }
    return true;
}

static void warn_of_falling_weights(const bend_job *job, uint32_t joint) {
    sn_dvec3 toward = dvec3_sub(job->centres[joint], job->centres[0]);
    double n = job->vertex_count;
    double along = 0;
    double weight = 0;
    for (uint32_t v = 0; v < job->vertex_count; v++) {
        along += dvec3_dot(job->positions[v], toward) / n;
        weight += job->weights[v][joint] / n;
    }
    double together = 0;
    double spreads[2] = {0, 0};
    for (uint32_t v = 0; v < job->vertex_count; v++) {
        double a = dvec3_dot(job->positions[v], toward) - along;
        double w = job->weights[v][joint] - weight;
        together += a * w;
        spreads[0] += a * a;
        spreads[1] += w * w;
    }
    if (spreads[1] < 1e-12 || together >= -0.25 * sqrt(spreads[0] * spreads[1])) return;
    sn_scene_warn(job->scene,
                  "bend of '%s': UV %c falls from '%s' toward '%s', but should rise; mirror the second UV set, or swap "
                  "the base and the target",
                  name_of(job, job->node), joint == 1 ? 'x' : 'y', name_of(job, job->joints[0]),
                  name_of(job, job->joints[joint]));
}

typedef struct ramp {
    sn_dvec3 axis;
    double low, length;
    uint32_t at_ends; /* how many vertices lie flat at its two ends */
} ramp;

static ramp ramp_along(const bend_job *job, sn_dvec3 axis) {
    double low = INFINITY;
    double high = -INFINITY;
    for (uint32_t v = 0; v < job->vertex_count; v++) {
        low = fmin(low, dvec3_dot(job->positions[v], axis));
        high = fmax(high, dvec3_dot(job->positions[v], axis));
    }
    ramp result = {axis, low, high - low, 0};
    for (uint32_t v = 0; result.length > SN_TWIN_TOLERANCE && v < job->vertex_count; v++) {
        double at = dvec3_dot(job->positions[v], axis);
        result.at_ends += fmin(at - low, high - at) < 1e-4 * result.length;
    }
    return result;
}

/* The line between two cars is seldom square to the gangway's ends, and a ramp along it would pull them off the cars.
 * So nearby directions are tried too, and the one along which the mesh ends flattest wins. */
static ramp find_ramp(const bend_job *job, uint32_t from, uint32_t to) {
    sn_dmat4 own = mat4_widen(rest_of(job, job->node));
    sn_dvec3 none = {0, 0, 0};
    sn_dvec3 origins = dvec3_sub(origin_of(job, job->joints[to]), origin_of(job, job->joints[from]));
    sn_dvec3 line =
        dvec3_normalize_or(dvec3_sub(job->centres[to], job->centres[from]), dvec3_normalize_or(origins, none));
    const sn_dvec3 axes[] = {dmat4_column(&own, 0),
                             dmat4_column(&own, 1),
                             dmat4_column(&own, 2),
                             {1, 0, 0},
                             {0, 1, 0},
                             {0, 0, 1},
                             {line.x, 0, line.z},
                             origins};
    ramp best = ramp_along(job, line);
    for (size_t i = 0; i < SN_COUNT_OF(axes); i++) {
        sn_dvec3 axis = dvec3_normalize_or(axes[i], none);
        double agreement = dvec3_dot(axis, line);
        if (fabs(agreement) < 0.75) continue;
        ramp other = ramp_along(job, dvec3_scale(axis, agreement < 0 ? -1 : 1));
        if (other.at_ends > best.at_ends) best = other;
    }
    return best;
}

/* Of three joints, the two farthest apart hold the ends, and the third takes over where it lies between them. */
static bool weigh_by_ramp(bend_job *job) {
    uint32_t middle = 2;
    double widest = -1;
    for (uint32_t j = 0; job->joint_count == 3 && j < 3; j++) {
        double apart = dvec3_distance(job->centres[(j + 1) % 3], job->centres[(j + 2) % 3]);
        if (apart > widest) middle = j;
        widest = fmax(widest, apart);
    }
    uint32_t from = (middle + 1) % 3;
    uint32_t to = (middle + 2) % 3;
    ramp line = find_ramp(job, from, to);
    if (!line.at_ends)
        return SN_FAIL(job->error, SN_ERROR_INVALID,
                       "'%s' has no length from '%s' toward '%s' to ramp the weights over", name_of(job, job->node),
                       name_of(job, job->joints[from]), name_of(job, job->joints[to]));
    double peak = dclamp((dvec3_dot(job->centres[middle], line.axis) - line.low) / line.length, 0.05, 0.95);
    for (uint32_t v = 0; v < job->vertex_count; v++) {
        double t = dclamp((dvec3_dot(job->positions[v], line.axis) - line.low) / line.length, 0, 1);
        float *weights = job->weights[v];
        weights[from] = (float)(job->joint_count == 3 ? fmax(1 - t / peak, 0) : 1 - t);
        weights[to] = (float)(job->joint_count == 3 ? fmax((t - peak) / (1 - peak), 0) : t);
        weights[middle] = fmaxf(1 - weights[from] - weights[to], 0);
    }
    return true;
}

static bool add_skin(bend_job *job) {
    uint16_t *joints = sn_scene_alloc(job->scene, job->joint_count, sizeof *joints, job->error);
    sn_mat4 *binds = sn_scene_alloc(job->scene, job->joint_count, sizeof *binds, job->error);
    sn_skin *skin = joints && binds ? sn_scene_add_skin(job->scene, job->error) : NULL;
    if (!skin) return false;
    sn_dmat4 own = mat4_widen(rest_of(job, job->node));
    for (uint32_t i = 0; i < job->joint_count; i++) {
        joints[i] = (uint16_t)job->joints[i];
        sn_dmat4 rest = mat4_widen(rest_of(job, job->joints[i]));
        sn_dmat4 inverse = dmat4_inverse(&rest);
        sn_dmat4 bind = dmat4_mul(&inverse, &own);
        binds[i] = dmat4_narrow(&bind);
    }
    *skin = (sn_skin){job->scene->model.nodes[job->node].name, job->joint_count, joints, binds, SN_SKINNING_LINEAR};
    return true;
}

static sn_geometry *own_geometry(bend_job *job, sn_mesh *mesh) {
    const sn_model *model = &job->scene->model;
    for (const sn_mesh *other = model->meshes; other < model->meshes + model->mesh_count; other++)
        if (other != mesh && other->geometry == mesh->geometry)
            return sn_mesh_copy_geometry(job->scene, mesh, job->error);
    return &model->geometries[mesh->geometry];
}

static bool skin_meshes(bend_job *job) {
    const sn_model *model = &job->scene->model;
    float(*from)[MOST_JOINTS] = job->weights;
    for (sn_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++) {
        if (mesh->node != job->node) continue;
        sn_geometry *geometry = own_geometry(job, mesh);
        if (!geometry) return false;
        size_t count = (size_t)geometry->vertex_count * job->joint_count;
        uint16_t *joints = sn_scene_alloc(job->scene, count, sizeof *joints, job->error);
        float *weights = sn_scene_alloc(job->scene, count, sizeof *weights, job->error);
        if (!joints || !weights) return false;
        for (size_t i = 0; i < count; i++) {
            joints[i] = (uint16_t)(i % job->joint_count);
            weights[i] = from[i / job->joint_count][joints[i]];
        }
        from += geometry->vertex_count;
        sn_geometry_set_influences(geometry, joints, weights, job->joint_count);
        mesh->skin = (int32_t)model->skin_count - 1;
    }
    return true;
}

static bool bend(bend_job *job, const sn_bend_desc *desc) {
    if (!find_mesh_node(job, desc->mesh) || !find_joints(job, desc) || !gather_vertices(job) || !find_centres(job))
        return false;
    bool automatic = desc->weights == SN_BEND_AUTO;
    if (!(automatic ? weigh_by_ramp(job) : weigh_by_uvs(job))) return false;
    for (uint32_t j = 1; !automatic && j < job->joint_count; j++) warn_of_falling_weights(job, j);
    return add_skin(job) && skin_meshes(job) && sn_node_add_tangents(job->scene, job->node, job->error);
}

bool sn_scene_bend_valid(sn_scene *scene, const sn_skeleton *skeleton, const sn_bend_desc *desc, sn_error *error) {
    bend_job job = {scene, skeleton, .work.allocator = *sn_scene_allocator(scene), .error = error};
    bool ok = bend(&job, desc);
    sn_arena_free(&job.work);
    return ok;
}

bool sn_scene_bend(sn_scene *scene, const sn_bend_desc *desc, sn_error *error) {
    sn_skeleton *skeleton = sn_model_validate(&scene->model, error) ? sn_scene_skeleton(scene, error) : NULL;
    bool ok = skeleton && sn_scene_bend_valid(scene, skeleton, desc ? desc : &(sn_bend_desc){0}, error);
    sn_skeleton_destroy(skeleton);
    return ok;
}
