/* A sweep triangulates the points, and edge flips then make the triangulation Delaunay. The points are first put on a
 * grid, so that which side of an edge a point lies on is exact. */
#include "play/graph/space.h"

#include "base/algebra.h"
#include "base/error.h"

#include <stdlib.h>

#define PLANE_GRID 16777216.0
#define PLANE_REACH 1e9
#define PLANE_SLIVER 1e-4 /* height over length */

typedef struct plane_triangle {
    sn_point origin, toward_b, toward_c; /* a corner's weight is its vector dotted with the offset from the origin */
    uint16_t a, b, c;
} plane_triangle;

typedef struct plane_edge {
    sn_point origin, along;
    double inverse_length_squared;
    uint16_t a, b;
} plane_edge;

struct sn_plane {
    plane_triangle *triangles;
    plane_edge *edges; /* of the outline */
    uint32_t triangle_count, edge_count;
};

typedef struct sweep_vertex {
    sn_point at;
    uint16_t input;
} sweep_vertex;

enum { SWEEP_NO_EDGE = -1, SWEEP_OUTSIDE = -2 };

typedef struct plane_sweep {
    sweep_vertex *vertices;
    int16_t *sides; /* for each directed edge, the vertex on its left */
    int count;
} plane_sweep;

static sn_point point_minus(sn_point a, sn_point b) { return (sn_point){a.x - b.x, a.y - b.y}; }
static double point_dot(sn_point a, sn_point b) { return a.x * b.x + a.y * b.y; }
static double point_cross(sn_point a, sn_point b) { return a.x * b.y - a.y * b.x; }

static int16_t *sweep_side(const plane_sweep *sweep, int a, int b) { return &sweep->sides[a * sweep->count + b]; }

static sn_point sweep_offset(const plane_sweep *sweep, int from, int to) {
    return point_minus(sweep->vertices[to].at, sweep->vertices[from].at);
}

/* Positive if `c` is left of the edge. */
static double sweep_turn(const plane_sweep *sweep, int a, int b, int c) {
    return point_cross(sweep_offset(sweep, a, b), sweep_offset(sweep, a, c));
}

static void sweep_set_triangle(const plane_sweep *sweep, int a, int b, int c) {
    *sweep_side(sweep, a, b) = (int16_t)c;
    *sweep_side(sweep, b, c) = (int16_t)a;
    *sweep_side(sweep, c, a) = (int16_t)b;
}

static void sweep_add(const plane_sweep *sweep, int added) {
    bool joined = false;
    for (int a = 0; a < added; a++) {
        for (int b = 0; b < added; b++) {
            if (*sweep_side(sweep, a, b) != SWEEP_OUTSIDE || sweep_turn(sweep, a, b, added) <= 0) continue;
            sweep_set_triangle(sweep, a, b, added);
            if (*sweep_side(sweep, added, b) == SWEEP_NO_EDGE) *sweep_side(sweep, added, b) = SWEEP_OUTSIDE;
            if (*sweep_side(sweep, a, added) == SWEEP_NO_EDGE) *sweep_side(sweep, a, added) = SWEEP_OUTSIDE;
            joined = true;
        }
    }
    if (!joined) *sweep_side(sweep, added - 1, added) = *sweep_side(sweep, added, added - 1) = SWEEP_OUTSIDE;
}

static double sweep_angle(const plane_sweep *sweep, int corner, int a, int b) {
    sn_point u = sweep_offset(sweep, corner, a);
    sn_point v = sweep_offset(sweep, corner, b);
    return atan2(fabs(point_cross(u, v)), point_dot(u, v));
}

static bool sweep_flip(const plane_sweep *sweep, int a, int b) {
    int left = *sweep_side(sweep, a, b);
    int right = *sweep_side(sweep, b, a);
    if (left < 0 || right < 0) return false;
    if (sweep_angle(sweep, left, a, b) + sweep_angle(sweep, right, a, b) <= SN_PI + 1e-9) return false;
    if (sweep_turn(sweep, a, right, left) <= 0 || sweep_turn(sweep, b, left, right) <= 0) return false;
    *sweep_side(sweep, a, b) = *sweep_side(sweep, b, a) = SWEEP_NO_EDGE;
    sweep_set_triangle(sweep, a, right, left);
    sweep_set_triangle(sweep, b, left, right);
    return true;
}

/* A point that was meant to lie on the outline may miss it by rounding. This puts the outline through it. */
static bool sweep_peel(const plane_sweep *sweep, int a, int b) {
    int apex = *sweep_side(sweep, a, b);
    if (apex < 0 || *sweep_side(sweep, b, a) != SWEEP_OUTSIDE) return false;
    if (sweep_angle(sweep, apex, a, b) < SN_PI - 4 * PLANE_SLIVER) return false;
    *sweep_side(sweep, a, b) = *sweep_side(sweep, b, a) = SWEEP_NO_EDGE;
    *sweep_side(sweep, b, apex) = *sweep_side(sweep, apex, a) = SWEEP_OUTSIDE;
    return true;
}

static void sweep_until_settled(const plane_sweep *sweep, bool (*change)(const plane_sweep *, int, int)) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int a = 0; a < sweep->count; a++)
            for (int b = 0; b < sweep->count; b++) changed |= *sweep_side(sweep, a, b) >= 0 && change(sweep, a, b);
    }
}

static int sweep_order(const void *left, const void *right) {
    const sweep_vertex *a = left;
    const sweep_vertex *b = right;
    if (a->at.x != b->at.x) return a->at.x < b->at.x ? -1 : 1;
    if (a->at.y != b->at.y) return a->at.y < b->at.y ? -1 : 1;
    return a->input - b->input;
}

static bool sweep_triangulate(const plane_sweep *sweep, const sn_point *points, sn_error *error) {
    double extent = 1e-30;
    for (int i = 0; i < sweep->count; i++) {
        if (fmax(fabs(points[i].x), fabs(points[i].y)) > PLANE_REACH)
            return SN_FAIL(error, SN_ERROR_LIMIT, "points[%d] is further than %g from 0", i, PLANE_REACH);
        extent = fmax(extent, fmax(fabs(points[i].x - points[0].x), fabs(points[i].y - points[0].y)));
    }
    for (int i = 0; i < sweep->count; i++) {
        sn_point at = point_minus(points[i], points[0]);
        sweep->vertices[i].at = (sn_point){round(at.x / extent * PLANE_GRID), round(at.y / extent * PLANE_GRID)};
        sweep->vertices[i].input = (uint16_t)i;
    }
    qsort(sweep->vertices, sweep->count, sizeof *sweep->vertices, sweep_order);
    for (int i = 0; i < sweep->count * sweep->count; i++) sweep->sides[i] = SWEEP_NO_EDGE;
    for (int i = 1; i < sweep->count; i++) {
        sn_point step = sweep_offset(sweep, i - 1, i);
        if (step.x == 0 && step.y == 0)
            return SN_FAIL(error, SN_ERROR_INVALID, "points[%d] and points[%d] are at the same place",
                           sweep->vertices[i - 1].input, sweep->vertices[i].input);
        sweep_add(sweep, i);
    }
    sweep_until_settled(sweep, sweep_flip);
    sweep_until_settled(sweep, sweep_peel);
    return true;
}

static void plane_add_triangle(sn_plane *plane, const sn_point *points, uint16_t a, uint16_t b, uint16_t c) {
    sn_point u = point_minus(points[b], points[a]);
    sn_point v = point_minus(points[c], points[a]);
    double area = point_cross(u, v);
    if (!(area > 0)) return;
    plane->triangles[plane->triangle_count++] =
        (plane_triangle){points[a], {v.y / area, -v.x / area}, {-u.y / area, u.x / area}, a, b, c};
}

static void plane_gather(sn_plane *plane, const plane_sweep *sweep, const sn_point *points) {
    for (int a = 0; a < sweep->count; a++) {
        for (int b = a + 1; b < sweep->count; b++) {
            uint16_t from = sweep->vertices[a].input;
            uint16_t to = sweep->vertices[b].input;
            int left = *sweep_side(sweep, a, b);
            int right = *sweep_side(sweep, b, a);
            if (left > b) plane_add_triangle(plane, points, from, to, sweep->vertices[left].input);
            if (right > b) plane_add_triangle(plane, points, to, from, sweep->vertices[right].input);
            if (left != SWEEP_OUTSIDE && right != SWEEP_OUTSIDE) continue;
            sn_point along = point_minus(points[to], points[from]);
            plane->edges[plane->edge_count++] =
                (plane_edge){points[from], along, 1 / point_dot(along, along), from, to};
        }
    }
}

const sn_plane *sn_plane_create(sn_arena *arena, const sn_point *points, uint32_t count, sn_error *error) {
    sn_plane *plane = sn_arena_alloc(arena, 1, sizeof *plane, error);
    if (!plane) return NULL;
    plane->triangles = sn_arena_alloc(arena, 2 * count, sizeof *plane->triangles, error);
    plane->edges = sn_arena_alloc(arena, 3 * count, sizeof *plane->edges, error);
    if (!plane->triangles || !plane->edges) return NULL;
    plane_sweep sweep = {.count = (int)count};
    sweep.vertices = sn_alloc(&arena->allocator, count, sizeof(sweep_vertex) + count * sizeof(int16_t), error);
    if (!sweep.vertices) return NULL;
    sweep.sides = (int16_t *)(sweep.vertices + count);
    bool made = sweep_triangulate(&sweep, points, error);
    if (made) plane_gather(plane, &sweep, points);
    sn_free(sweep.vertices);
    return made ? plane : NULL;
}

static void plane_choose_edge(const sn_plane *plane, sn_point point, sn_choice *choice) {
    plane_edge nearest = {0};
    double nearest_share = 0;
    double least = INFINITY;
    for (const plane_edge *edge = plane->edges; edge < plane->edges + plane->edge_count; edge++) {
        sn_point offset = point_minus(point, edge->origin);
        double share = dclamp(point_dot(offset, edge->along) * edge->inverse_length_squared, 0, 1);
        sn_point gap = {offset.x - share * edge->along.x, offset.y - share * edge->along.y};
        if (point_dot(gap, gap) >= least) continue;
        least = point_dot(gap, gap);
        nearest.a = edge->a;
        nearest.b = edge->b;
        nearest_share = share;
    }
    sn_choice_between(choice, nearest.a, nearest.b, nearest_share);
}

static sn_point plane_weights(const plane_triangle *triangle, sn_point point) {
    sn_point offset = point_minus(point, triangle->origin);
    return (sn_point){point_dot(offset, triangle->toward_b), point_dot(offset, triangle->toward_c)};
}

static bool plane_is_inside(sn_point weights, double margin) {
    return weights.x >= margin && weights.y >= margin && 1 - weights.x - weights.y >= margin;
}

/* A triangle that holds the point well inside comes before one that only touches it. */
static const plane_triangle *plane_search(const sn_plane *plane, sn_point point, uint32_t *guess) {
    const plane_triangle *touching = NULL;
    for (uint32_t i = 0; i < plane->triangle_count; i++) {
        sn_point weights = plane_weights(&plane->triangles[i], point);
        if (!plane_is_inside(weights, -SN_LEAST_WEIGHT)) continue;
        if (plane_is_inside(weights, SN_LEAST_WEIGHT)) return &plane->triangles[*guess = i];
        if (!touching) touching = &plane->triangles[i];
    }
    return touching;
}

void sn_plane_choose(const sn_plane *plane, sn_point point, uint32_t *guess, sn_choice *choice) {
    const plane_triangle *triangle = &plane->triangles[*guess];
    sn_point weights = plane_weights(triangle, point);
    if (plane_is_inside(weights, SN_LEAST_WEIGHT)) {
        *choice =
            (sn_choice){3, {triangle->a, triangle->b, triangle->c}, {1 - weights.x - weights.y, weights.x, weights.y}};
        return;
    }
    point = (sn_point){dclamp(point.x, -PLANE_REACH, PLANE_REACH), dclamp(point.y, -PLANE_REACH, PLANE_REACH)};
    triangle = plane_search(plane, point, guess);
    if (!triangle) {
        plane_choose_edge(plane, point, choice);
        return;
    }
    weights = plane_weights(triangle, point);
    choice->count = 0;
    sn_choice_add(choice, triangle->a, 1 - weights.x - weights.y);
    sn_choice_add(choice, triangle->b, weights.x);
    sn_choice_add(choice, triangle->c, weights.y);
    if (choice->count < 3) choice->weights[0] = choice->count == 2 ? 1 - choice->weights[1] : 1;
}
