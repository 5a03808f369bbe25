#include "bake/bend/pairing.h"

#include "base/sort.h"

#include <float.h>

#define GRID_CELL (16 * SN_TWIN_TOLERANCE)

/* Bounds the work on meshes that heap thousands of corners on one spot. */
#define FREE_STEPS 50000000
#define STEPS_PER_CORNER 200

enum { MOST_STRAYS_MEASURED = 64 };

static bool is_used(const sn_buckets *corners, uint32_t vertex) {
    return corners->starts[vertex] < corners->starts[vertex + 1];
}

typedef struct pairing {
    const sn_surface *surface, *twin;
    sn_buckets corners, twin_corners; /* by vertex */
    sn_buckets grid;                  /* the twin's vertices, by the hash of their cell */
    uint32_t bucket_count;
    bool *paired, *twin_paired; /* for each vertex */
    uint32_t *near;             /* the twin's vertices at one place */
    uint32_t near_count;
    double tolerance;
    int64_t steps_left;
} pairing;

/* The borders keep clear of round numbers, where modelled vertices like to be. */
static int32_t cell_of(double x) { return (int32_t)floor(dclamp(x / GRID_CELL + 0.37, -2e9, 2e9)); }

static uint32_t bucket_of(const pairing *job, int32_t x, int32_t y, int32_t z) {
    return hash_words((const int32_t[]){x, y, z}, 3) % job->bucket_count;
}

static void gather_cell(pairing *job, sn_dvec3 point, int32_t x, int32_t y, int32_t z) {
    uint32_t bucket = bucket_of(job, x, y, z);
    for (uint32_t i = job->grid.starts[bucket]; i < job->grid.starts[bucket + 1]; i++) {
        uint32_t vertex = job->grid.items[i];
        sn_dvec3 at = job->twin->positions[vertex];
        job->steps_left--;
        if (!(dvec3_distance(at, point) <= job->tolerance) || !is_used(&job->twin_corners, vertex)) continue;
        if (cell_of(at.x) != x || cell_of(at.y) != y || cell_of(at.z) != z) continue;
        job->twin_paired[vertex] = true;
        job->near[job->near_count++] = vertex;
    }
}

static void gather_near(pairing *job, sn_dvec3 point) {
    /* Far from the origin, a file's floats are coarser than the tolerance. */
    double reach = job->tolerance = SN_TWIN_TOLERANCE + fmin(2 * FLT_EPSILON * dvec3_length(point), GRID_CELL);
    job->near_count = 0;
    for (int32_t x = cell_of(point.x - reach); x <= cell_of(point.x + reach); x++)
        for (int32_t y = cell_of(point.y - reach); y <= cell_of(point.y + reach); y++)
            for (int32_t z = cell_of(point.z - reach); z <= cell_of(point.z + reach); z++)
                gather_cell(job, point, x, y, z);
}

typedef struct wedge {
    sn_dvec3 tip, next, previous;
} wedge;

static wedge wedge_at(const sn_surface *surface, uint32_t corner) {
    const uint32_t *indices = surface->indices;
    bool wide = surface->is_triangle[corner];
    return (wedge){surface->positions[indices[corner]],
                   surface->positions[indices[wide ? next_corner(corner) : corner]],
                   surface->positions[indices[wide ? previous_corner(corner) : corner]]};
}

static sn_dvec3 unit(sn_dvec3 v) { return dvec3_normalize_or(v, (sn_dvec3){0, 0, 0}); }
static double angle_between(sn_dvec3 a, sn_dvec3 b) { return acos(dclamp(dvec3_dot(a, b), -1, 1)); }

/* Least for the same triangle, then for it turned over, then for the one that covers most nearly the same ground. */
static double wedge_cost(const wedge *own, const wedge *other, double tolerance) {
    double tip = dvec3_distance(own->tip, other->tip);
    double same = fmax(dvec3_distance(own->next, other->next), dvec3_distance(own->previous, other->previous));
    if (same <= tolerance) return (tip + same) / tolerance;
    double turned = fmax(dvec3_distance(own->next, other->previous), dvec3_distance(own->previous, other->next));
    if (turned <= tolerance) return 2 + (tip + turned) / tolerance;

    sn_dvec3 sides[2] = {unit(dvec3_sub(own->next, own->tip)), unit(dvec3_sub(own->previous, own->tip))};
    sn_dvec3 others[2] = {unit(dvec3_sub(other->next, other->tip)), unit(dvec3_sub(other->previous, other->tip))};
    sn_dvec3 middle = unit(dvec3_add(sides[0], sides[1]));
    double outside =
        angle_between(others[0], middle) + angle_between(middle, others[1]) - angle_between(others[0], others[1]);
    double facing = dvec3_dot(unit(dvec3_cross(sides[0], sides[1])), unit(dvec3_cross(others[0], others[1])));
    return 5 + outside - facing / 100;
}

static uint32_t best_twin_vertex(pairing *job, uint32_t corner) {
    wedge own = wedge_at(job->surface, corner);
    uint32_t best = job->near[0];
    double least = INFINITY;
    for (uint32_t n = 0; n < job->near_count; n++) {
        uint32_t vertex = job->near[n];
        for (uint32_t i = job->twin_corners.starts[vertex]; i < job->twin_corners.starts[vertex + 1]; i++) {
            wedge other = wedge_at(job->twin, job->twin_corners.items[i]);
            double cost = wedge_cost(&own, &other, job->tolerance);
            job->steps_left -= 4;
            if (!(cost < least)) continue;
            least = cost;
            best = vertex;
        }
    }
    return best;
}

static void pair_vertex(pairing *job, uint32_t vertex, float (*uvs)[2]) {
    gather_near(job, job->surface->positions[vertex]);
    job->paired[vertex] = job->near_count > 0;
    if (!job->near_count) return;
    const float *first = job->twin->uvs[job->near[0]];
    bool seam = false;
    for (uint32_t n = 1; n < job->near_count; n++)
        seam |= job->twin->uvs[job->near[n]][0] != first[0] || job->twin->uvs[job->near[n]][1] != first[1];
    for (uint32_t i = job->corners.starts[vertex]; i < job->corners.starts[vertex + 1] && job->steps_left > 0; i++) {
        uint32_t corner = job->corners.items[i];
        memcpy(uvs[corner], seam ? job->twin->uvs[best_twin_vertex(job, corner)] : first, sizeof *uvs);
    }
}

typedef struct surface_side {
    const char *name;
    const sn_surface *surface;
    const sn_buckets *corners;
    const bool *paired;
} surface_side;

static double distance_to(const surface_side *side, sn_dvec3 point) {
    double least = INFINITY;
    for (uint32_t v = 0; v < side->surface->vertex_count; v++)
        if (is_used(side->corners, v)) least = fmin(least, dvec3_distance(point, side->surface->positions[v]));
    return least;
}

/* Of many strays, an even spread is measured. */
static bool check_all_paired(const surface_side *side, const surface_side *other, sn_error *error) {
    uint32_t strays = 0;
    for (uint32_t v = 0; v < side->surface->vertex_count; v++) strays += is_used(side->corners, v) && !side->paired[v];
    if (!strays) return true;
    sn_dvec3 worst = {0, 0, 0};
    double worst_distance = -1;
    for (uint32_t v = 0, seen = 0; v < side->surface->vertex_count; v++) {
        if (!is_used(side->corners, v) || side->paired[v] || seen++ % (strays / MOST_STRAYS_MEASURED + 1)) continue;
        double distance = distance_to(other, side->surface->positions[v]);
        if (distance <= worst_distance) continue;
        worst_distance = distance;
        worst = side->surface->positions[v];
    }
    return SN_FAIL(error, SN_ERROR_INVALID,
                   "the %s's vertex at (%.4f, %.4f, %.4f) is %.2f mm from the %s's nearest, where %g mm is allowed "
                   "(%u of its vertices %s off); the two must have the same shape and place",
                   side->name, worst.x, worst.y, worst.z, worst_distance * 1000, other->name, SN_TWIN_TOLERANCE * 1000,
                   (unsigned)strays, strays == 1 ? "is" : "are");
}

static bool check_face_counts(const sn_surface *surface, const sn_surface *twin, sn_error *error) {
    uint32_t corners[2] = {0, 0};
    for (uint32_t i = 0; i < surface->corner_count; i++) corners[0] += surface->is_triangle[i];
    for (uint32_t i = 0; i < twin->corner_count; i++) corners[1] += twin->is_triangle[i];
    if (corners[0] == corners[1]) return true;
    return SN_FAIL(error, SN_ERROR_INVALID, "the mesh has %u triangles and the twin %u; they must have the same faces",
                   (unsigned)corners[0] / 3, (unsigned)corners[1] / 3);
}

static bool prepare_pairing(pairing *job, sn_arena *work, sn_error *error) {
    const sn_surface *surface = job->surface;
    const sn_surface *twin = job->twin;
    job->bucket_count = twin->vertex_count + 1;
    job->steps_left = FREE_STEPS + (int64_t)STEPS_PER_CORNER * surface->corner_count;
    job->paired = sn_arena_alloc(work, surface->vertex_count, sizeof(bool), error);
    job->twin_paired = sn_arena_alloc(work, twin->vertex_count, sizeof(bool), error);
    job->near = sn_arena_alloc(work, twin->vertex_count, sizeof(uint32_t), error);
    if (!job->paired || !job->twin_paired || !job->near) return false;
    uint32_t *buckets = job->near;
    for (uint32_t v = 0; v < twin->vertex_count; v++) {
        sn_dvec3 at = twin->positions[v];
        buckets[v] = bucket_of(job, cell_of(at.x), cell_of(at.y), cell_of(at.z));
    }
    return sn_sort_into_buckets(work, buckets, twin->vertex_count, job->bucket_count, &job->grid, error) &&
           sn_sort_into_buckets(work, surface->indices, surface->corner_count, surface->vertex_count, &job->corners,
                                error) &&
           sn_sort_into_buckets(work, twin->indices, twin->corner_count, twin->vertex_count, &job->twin_corners, error);
}

bool sn_surface_pair(sn_arena *work, const sn_surface *surface, const sn_surface *twin, float (*uvs)[2],
                     sn_error *error) {
    pairing job = {.surface = surface, .twin = twin};
    if (!prepare_pairing(&job, work, error)) return false;
    for (uint32_t v = 0; v < surface->vertex_count; v++) {
        if (is_used(&job.corners, v)) pair_vertex(&job, v, uvs);
        if (job.steps_left > 0) continue;
        sn_dvec3 at = surface->positions[v];
        return SN_FAIL(error, SN_ERROR_LIMIT, "thousands of face corners lie within %g mm of (%.4f, %.4f, %.4f)",
                       SN_TWIN_TOLERANCE * 1000, at.x, at.y, at.z);
    }
    surface_side own = {"mesh", surface, &job.corners, job.paired};
    surface_side other = {"twin", twin, &job.twin_corners, job.twin_paired};
    return check_all_paired(&other, &own, error) && check_all_paired(&own, &other, error) &&
           check_face_counts(surface, twin, error);
}
