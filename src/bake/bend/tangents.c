/* Tangents that agree with MikkTSpace, which normal maps are baked against. Around each vertex, the triangles that
 * share edges and whose UVs wind alike form a fan. A fan's tangent is the mean of theirs, weighted by angle. */
#include "bake/bend/vertices.h"

#include <float.h>

#define NO_FAN UINT32_MAX

typedef struct tangent_job {
    const sn_geometry *geometry;
    const uint32_t *welded; /* for each vertex, the first with its position, normal and UV */
    sn_vec3 *along_u;       /* for each triangle */
    int8_t *winding;        /* of each triangle's UVs; 0 if it has no area there or in space */
    uint32_t *fans;         /* for each corner, another of its fan, leading to the first */
} tangent_job;

static const uint32_t *weld_vertices(sn_arena *work, const sn_geometry *geometry, sn_error *error) {
    float(*records)[8] = sn_arena_alloc(work, geometry->vertex_count, sizeof *records, error);
    if (!records) return NULL;
    for (size_t v = 0; v < geometry->vertex_count; v++) {
        memcpy(records[v], geometry->positions + 3 * v, sizeof(float[3]));
        memcpy(records[v] + 3, geometry->normals + 3 * v, sizeof(float[3]));
        memcpy(records[v] + 6, geometry->uvs + 2 * v, sizeof(float[2]));
        for (size_t i = 0; i < 8; i++) records[v][i] += 0.0F; /* -0 becomes 0 */
    }
    return sn_first_equal(work, records, geometry->vertex_count, 8, error);
}

static sn_vec3 corner_value(const tangent_job *job, const float *values, uint32_t corner) {
    return vec3_load(values + 3 * (size_t)job->geometry->indices[corner]);
}

static sn_vec3 edge_between(const tangent_job *job, uint32_t from, uint32_t to) {
    const float *positions = job->geometry->positions;
    return vec3_sub(corner_value(job, positions, to), corner_value(job, positions, from));
}

static bool is_zero(sn_vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }

static void measure_triangle(tangent_job *job, uint32_t triangle) {
    uint32_t corner = 3 * triangle;
    const float *uv[3];
    for (uint32_t i = 0; i < 3; i++) uv[i] = job->geometry->uvs + 2 * (size_t)job->geometry->indices[corner + i];
    sn_vec3 edges[2] = {edge_between(job, corner, corner + 1), edge_between(job, corner, corner + 2)};
    /* Bakers count v up the image. */
    float du[2] = {uv[1][0] - uv[0][0], uv[2][0] - uv[0][0]};
    float dv[2] = {uv[0][1] - uv[1][1], uv[0][1] - uv[2][1]};
    float area = du[0] * dv[1] - du[1] * dv[0];
    sn_vec3 along = vec3_sub(vec3_scale(edges[0], dv[1]), vec3_scale(edges[1], dv[0]));
    along = vec3_normalize_or(vec3_scale(along, area > 0 ? 1.0F : -1.0F), (sn_vec3){0, 0, 0});
    bool collapsed = is_zero(edges[0]) || is_zero(edges[1]) || is_zero(vec3_sub(edges[0], edges[1]));
    if (collapsed || is_zero(along) || !(fabsf(area) > FLT_MIN)) return;
    job->along_u[triangle] = along;
    job->winding[triangle] = area > 0 ? 1 : -1;
}

static uint32_t fan_of(uint32_t *fans, uint32_t corner) {
    while (fans[corner] != corner) corner = fans[corner] = fans[fans[corner]];
    return corner;
}

static void join_fans(uint32_t *fans, uint32_t a, uint32_t b) {
    a = fan_of(fans, a);
    b = fan_of(fans, b);
    fans[a > b ? a : b] = a > b ? b : a;
}

static uint32_t welded_at(const tangent_job *job, uint32_t corner) {
    return job->welded[job->geometry->indices[corner]];
}

static bool find_fans(tangent_job *job, sn_arena *work, sn_error *error) {
    uint32_t count = job->geometry->index_count;
    uint32_t(*edges)[2] = sn_arena_alloc(work, count, sizeof *edges, error);
    if (!edges) return false;
    for (uint32_t corner = 0; corner < count; corner++) {
        job->fans[corner] = corner;
        uint32_t a = welded_at(job, corner);
        uint32_t b = welded_at(job, next_corner(corner));
        /* The ends' order tells the windings apart, so only like triangles meet. */
        int8_t winding = job->winding[corner / 3];
        bool swap = (a > b) != (winding > 0);
        edges[corner][0] = winding ? (swap ? b : a) : NO_FAN;
        edges[corner][1] = winding ? (swap ? a : b) : corner;
    }
    const uint32_t *first = sn_first_equal(work, edges, count, 2, error);
    for (uint32_t corner = 0; first && corner < count; corner++) {
        uint32_t other = first[corner];
        if (other == corner || welded_at(job, other) == welded_at(job, corner)) continue;
        join_fans(job->fans, corner, next_corner(other));
        join_fans(job->fans, next_corner(corner), other);
    }
    return first != NULL;
}

static sn_vec3 direction_in_plane(sn_vec3 v, sn_vec3 normal) {
    return vec3_normalize_or(vec3_sub(v, vec3_scale(normal, vec3_dot(normal, v))), (sn_vec3){0, 0, 0});
}

static sn_vec3 normal_at(const tangent_job *job, uint32_t corner) {
    return vec3_normalize_or(corner_value(job, job->geometry->normals, corner), (sn_vec3){0, 0, 1});
}

/* Leaves each fan's sum at its first corner, and notes one fan for each welded vertex. */
static void sum_fans(tangent_job *job, float (*tangents)[4], uint32_t *vertex_fans) {
    for (uint32_t corner = 0; corner < job->geometry->index_count; corner++) {
        if (!job->winding[corner / 3]) continue;
        sn_vec3 normal = normal_at(job, corner);
        sn_vec3 ahead = direction_in_plane(edge_between(job, corner, next_corner(corner)), normal);
        sn_vec3 behind = direction_in_plane(edge_between(job, corner, previous_corner(corner)), normal);
        float angle = acosf(clamp(vec3_dot(ahead, behind), -1, 1));
        uint32_t fan = fan_of(job->fans, corner);
        sn_vec3 share = vec3_scale(direction_in_plane(job->along_u[corner / 3], normal), angle);
        vec3_store(vec3_add(vec3_load(tangents[fan]), share), tangents[fan]);
        if (vertex_fans[welded_at(job, corner)] == NO_FAN) vertex_fans[welded_at(job, corner)] = fan;
    }
}

/* A corner of a triangle without area borrows from its vertex, so that it splits nothing. */
static void spread_fans(tangent_job *job, float (*tangents)[4], const uint32_t *vertex_fans) {
    uint32_t count = job->geometry->index_count;
    for (uint32_t corner = 0; corner < count; corner++) {
        if (job->fans[corner] != corner) continue;
        sn_vec3 any = vec3_perpendicular(normal_at(job, corner));
        vec3_store(vec3_normalize_or(vec3_load(tangents[corner]), any), tangents[corner]);
        tangents[corner][3] = job->winding[corner / 3] < 0 ? -1.0F : 1.0F;
    }
    for (uint32_t corner = 0; corner < count; corner++) {
        uint32_t fan = job->winding[corner / 3] ? fan_of(job->fans, corner) : vertex_fans[welded_at(job, corner)];
        if (fan != NO_FAN && fan != corner) memcpy(tangents[corner], tangents[fan], sizeof *tangents);
    }
}

static bool add_tangents(sn_scene *scene, sn_arena *work, sn_geometry *geometry, sn_error *error) {
    uint32_t triangle_count = geometry->index_count / 3;
    tangent_job job = {.geometry = geometry, .welded = weld_vertices(work, geometry, error)};
    job.along_u = sn_arena_alloc(work, triangle_count, sizeof *job.along_u, error);
    job.winding = sn_arena_alloc(work, triangle_count, sizeof *job.winding, error);
    job.fans = sn_arena_alloc(work, geometry->index_count, sizeof *job.fans, error);
    uint32_t *vertex_fans = sn_arena_alloc(work, geometry->vertex_count, sizeof *vertex_fans, error);
    float(*tangents)[4] = sn_arena_alloc(work, geometry->index_count, sizeof *tangents, error);
    if (!job.welded || !job.along_u || !job.winding || !job.fans || !vertex_fans || !tangents) return false;

    for (uint32_t i = 0; i < triangle_count; i++) measure_triangle(&job, i);
    if (!find_fans(&job, work, error)) return false;
    memset(vertex_fans, 0xFF, geometry->vertex_count * sizeof *vertex_fans);
    sum_fans(&job, tangents, vertex_fans);
    spread_fans(&job, tangents, vertex_fans);
    const float *result =
        sn_geometry_from_corners(scene, work, geometry, (float *)tangents, 4, (const float[]){1, 0, 0, 1}, error);
    geometry->tangents = result;
    return result != NULL;
}

bool sn_node_add_tangents(sn_scene *scene, int32_t node, sn_error *error) {
    const sn_model *model = &scene->model;
    bool ok = true;
    for (uint32_t i = 0; ok && i < model->mesh_count; i++) {
        sn_geometry *geometry = &model->geometries[model->meshes[i].geometry];
        if (node != SN_NONE && model->meshes[i].node != node) continue;
        if (geometry->tangents || !geometry->normals || !geometry->uv_set_count) continue;
        if (geometry->topology != SN_TRIANGLES || !geometry->index_count) continue;
        sn_arena work = {.allocator = *sn_scene_allocator(scene)};
        ok = add_tangents(scene, &work, geometry, error);
        sn_arena_free(&work);
    }
    return ok;
}

bool sn_scene_add_tangents(sn_scene *scene, int32_t node, sn_error *error) {
    const sn_model *model = &scene->model;
    if (!sn_model_validate(model, error) || !sn_node_add_tangents(scene, node, error)) return false;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        const sn_geometry *geometry = &model->geometries[mesh->geometry];
        if ((node == SN_NONE || mesh->node == node) && (!geometry->normals || !geometry->uv_set_count))
            sn_scene_warn(scene, "'%s' has no %s, so it gets no tangents", model->nodes[mesh->node].name,
                          geometry->normals ? "UVs" : "normals");
    }
    return true;
}
