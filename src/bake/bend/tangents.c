/* Tangents that agree with MikkTSpace, which normal maps are baked against. Around each vertex, the triangles that
 * share edges and whose UVs wind alike form a fan. A fan's tangent is the mean of theirs, weighted by angle. */
#include "bake/bend/vertices.h"

#include <float.h>

#define NO_CORNER UINT32_MAX

typedef struct tangent_triangle {
    sn_vec3 along_u; /* zero if it has no area in space or in UVs */
    int8_t winding;  /* of its UVs: 1, -1, or 0 if unknown */
    bool collapsed;  /* two of its corners are at one place */
} tangent_triangle;

typedef struct tangent_job {
    const sn_geometry *geometry;
    const uint32_t *welded; /* for each vertex, the first with its position, normal and UV */
    tangent_triangle *triangles;
    uint32_t *fans; /* for each corner, the one that its fan began at; or NO_CORNER */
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
    job->triangles[triangle].collapsed = collapsed;
    if (collapsed || is_zero(along) || !(fabsf(area) > FLT_MIN)) return;
    job->triangles[triangle].along_u = along;
    job->triangles[triangle].winding = area > 0 ? 1 : -1;
}

static uint32_t welded_at(const tangent_job *job, uint32_t corner) {
    return job->welded[job->geometry->indices[corner]];
}

/* For each corner, the one whose edge to its next corner runs back along this one's; or NO_CORNER. */
static const uint32_t *find_opposites(const tangent_job *job, sn_arena *work, sn_error *error) {
    uint32_t count = job->geometry->index_count;
    uint32_t(*edges)[2] = sn_arena_alloc(work, count, sizeof *edges, error);
    if (!edges) return NULL;
    for (uint32_t corner = 0; corner < count; corner++) {
        uint32_t a = welded_at(job, corner);
        uint32_t b = welded_at(job, next_corner(corner));
        bool collapsed = job->triangles[corner / 3].collapsed;
        edges[corner][0] = collapsed ? NO_CORNER : (a < b ? a : b);
        edges[corner][1] = collapsed ? corner : (a < b ? b : a);
    }
    uint32_t *opposites = sn_first_equal(work, edges, count, 2, error);
    for (uint32_t corner = 0; opposites && corner < count; corner++) {
        uint32_t first = opposites[corner];
        bool pairs = welded_at(job, first) != welded_at(job, corner) && opposites[first] == NO_CORNER;
        opposites[corner] = pairs ? first : NO_CORNER;
        if (pairs) opposites[first] = corner;
    }
    return opposites;
}

/* Walks one way round a vertex. A triangle whose UVs have no area takes the winding of the first fan to reach it. */
static void grow_fan(tangent_job *job, const uint32_t *opposites, uint32_t first, bool clockwise) {
    int8_t winding = job->triangles[first / 3].winding;
    for (uint32_t corner = first;;) {
        uint32_t across = opposites[clockwise ? corner : previous_corner(corner)];
        if (across == NO_CORNER) return;
        corner = clockwise ? next_corner(across) : across;
        tangent_triangle *triangle = &job->triangles[corner / 3];
        if (!triangle->winding) triangle->winding = winding;
        if (job->fans[corner] != NO_CORNER || triangle->winding != winding) return;
        job->fans[corner] = first;
    }
}

static bool find_fans(tangent_job *job, sn_arena *work, sn_error *error) {
    const uint32_t *opposites = find_opposites(job, work, error);
    if (!opposites) return false;
    memset(job->fans, 0xFF, job->geometry->index_count * sizeof *job->fans);
    for (uint32_t corner = 0; corner < job->geometry->index_count; corner++) {
        if (job->fans[corner] != NO_CORNER || is_zero(job->triangles[corner / 3].along_u)) continue;
        job->fans[corner] = corner;
        grow_fan(job, opposites, corner, true);
        grow_fan(job, opposites, corner, false);
    }
    return true;
}

static sn_vec3 direction_in_plane(sn_vec3 v, sn_vec3 normal) {
    return vec3_normalize_or(vec3_sub(v, vec3_scale(normal, vec3_dot(normal, v))), (sn_vec3){0, 0, 0});
}

static sn_vec3 normal_at(const tangent_job *job, uint32_t corner) {
    return vec3_normalize_or(corner_value(job, job->geometry->normals, corner), (sn_vec3){0, 0, 1});
}

/* Leaves each fan's sum at its first corner, and notes one fan for each welded vertex. */
static void sum_fans(const tangent_job *job, float (*tangents)[4], uint32_t *vertex_fans) {
    for (uint32_t corner = 0; corner < job->geometry->index_count; corner++) {
        uint32_t fan = job->fans[corner];
        if (fan == NO_CORNER) continue;
        sn_vec3 normal = normal_at(job, corner);
        sn_vec3 ahead = direction_in_plane(edge_between(job, corner, next_corner(corner)), normal);
        sn_vec3 behind = direction_in_plane(edge_between(job, corner, previous_corner(corner)), normal);
        float angle = acosf(clamp(vec3_dot(ahead, behind), -1, 1));
        sn_vec3 share = vec3_scale(direction_in_plane(job->triangles[corner / 3].along_u, normal), angle);
        vec3_store(vec3_add(vec3_load(tangents[fan]), share), tangents[fan]);
        if (vertex_fans[welded_at(job, corner)] == NO_CORNER) vertex_fans[welded_at(job, corner)] = fan;
    }
}

/* A corner that no fan reached borrows from its vertex, so that it splits nothing. */
static void spread_fans(const tangent_job *job, float (*tangents)[4], const uint32_t *vertex_fans) {
    uint32_t count = job->geometry->index_count;
    for (uint32_t corner = 0; corner < count; corner++) {
        if (job->fans[corner] != corner && job->fans[corner] != NO_CORNER) continue;
        sn_vec3 any = vec3_perpendicular(normal_at(job, corner));
        vec3_store(vec3_normalize_or(vec3_load(tangents[corner]), any), tangents[corner]);
        bool mirrored = job->fans[corner] == corner && job->triangles[corner / 3].winding < 0;
        tangents[corner][3] = mirrored ? -1.0F : 1.0F;
    }
    for (uint32_t corner = 0; corner < count; corner++) {
        uint32_t fan = job->fans[corner] != NO_CORNER ? job->fans[corner] : vertex_fans[welded_at(job, corner)];
        if (fan != NO_CORNER && fan != corner) memcpy(tangents[corner], tangents[fan], sizeof *tangents);
    }
}

static bool add_tangents(sn_scene *scene, sn_arena *work, sn_geometry *geometry, sn_error *error) {
    uint32_t triangle_count = geometry->index_count / 3;
    tangent_job job = {.geometry = geometry, .welded = weld_vertices(work, geometry, error)};
    job.triangles = sn_arena_alloc(work, triangle_count, sizeof *job.triangles, error);
    job.fans = sn_arena_alloc(work, geometry->index_count, sizeof *job.fans, error);
    uint32_t *vertex_fans = sn_arena_alloc(work, geometry->vertex_count, sizeof *vertex_fans, error);
    float(*tangents)[4] = sn_arena_alloc(work, geometry->index_count, sizeof *tangents, error);
    if (!job.welded || !job.triangles || !job.fans || !vertex_fans || !tangents) return false;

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
