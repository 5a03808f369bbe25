/* A sweep triangulates the points, and edge flips then make the triangulation Delaunay. The points are first put on a
 * grid, so that which side of an edge a point lies on is exact. */
#include "play/graph/blend_space.h"

#include "base/algebra.h"
#include "base/error.h"

#include <stdlib.h>

#define SPACE_GRID 16777216.0
#define SPACE_REACH 1e9
#define SPACE_SLIVER 1e-4 /* height over length */

typedef struct space_triangle {
    sn_point origin, toward_b, toward_c; /* a corner's weight is its vector dotted with the offset from the origin */
    uint16_t a, b, c;
} space_triangle;

typedef struct space_edge {
    sn_point origin, along;
    double inverse_length_squared;
    uint16_t a, b;
} space_edge;

struct sn_triangulation {
    space_triangle *triangles;
    space_edge *edges; /* of the outline */
    uint32_t triangle_count, edge_count;
};

typedef struct sweep_vertex {
    sn_point at;
    uint16_t input;
} sweep_vertex;

enum { SWEEP_NO_EDGE = -1, SWEEP_OUTSIDE = -2 };

typedef struct space_sweep {
    sweep_vertex *vertices;
    int16_t *sides; /* for each directed edge, the vertex on its left */
    int count;
} space_sweep;

static sn_point point_minus(sn_point a, sn_point b) { return (sn_point){a.x - b.x, a.y - b.y}; }
static double point_dot(sn_point a, sn_point b) { return a.x * b.x + a.y * b.y; }
static double point_cross(sn_point a, sn_point b) { return a.x * b.y - a.y * b.x; }

static int16_t *sweep_side(const space_sweep *sweep, int a, int b) { return &sweep->sides[a * sweep->count + b]; }

static sn_point sweep_offset(const space_sweep *sweep, int from, int to) {
    return point_minus(sweep->vertices[to].at, sweep->vertices[from].at);
}

/* Positive if `c` is left of the edge. */
static double sweep_turn(const space_sweep *sweep, int a, int b, int c) {
    return point_cross(sweep_offset(sweep, a, b), sweep_offset(sweep, a, c));
}

static void sweep_set_triangle(const space_sweep *sweep, int a, int b, int c) {
    *sweep_side(sweep, a, b) = (int16_t)c;
    *sweep_side(sweep, b, c) = (int16_t)a;
    *sweep_side(sweep, c, a) = (int16_t)b;
}

static void sweep_add(const space_sweep *sweep, int added) {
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

static double sweep_angle(const space_sweep *sweep, int corner, int a, int b) {
    sn_point u = sweep_offset(sweep, corner, a);
    sn_point v = sweep_offset(sweep, corner, b);
    return atan2(fabs(point_cross(u, v)), point_dot(u, v));
}

static bool sweep_flip(const space_sweep *sweep, int a, int b) {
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
static bool sweep_peel(const space_sweep *sweep, int a, int b) {
    int apex = *sweep_side(sweep, a, b);
    if (apex < 0 || *sweep_side(sweep, b, a) != SWEEP_OUTSIDE) return false;
    if (sweep_angle(sweep, apex, a, b) < SN_PI - 4 * SPACE_SLIVER) return false;
    *sweep_side(sweep, a, b) = *sweep_side(sweep, b, a) = SWEEP_NO_EDGE;
    *sweep_side(sweep, b, apex) = *sweep_side(sweep, apex, a) = SWEEP_OUTSIDE;
    return true;
}

static void sweep_until_settled(const space_sweep *sweep, bool (*change)(const space_sweep *, int, int)) {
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

static bool sweep_triangulate(const space_sweep *sweep, const sn_point *points, sn_error *error) {
    double extent = 1e-30;
    for (int i = 0; i < sweep->count; i++) {
        if (fmax(fabs(points[i].x), fabs(points[i].y)) > SPACE_REACH)
            return SN_FAIL(error, SN_ERROR_LIMIT, "points[%d] is further than %g from 0", i, SPACE_REACH);
        extent = fmax(extent, fmax(fabs(points[i].x - points[0].x), fabs(points[i].y - points[0].y)));
    }
    for (int i = 0; i < sweep->count; i++) {
        sn_point at = point_minus(points[i], points[0]);
        sweep->vertices[i].at = (sn_point){round(at.x / extent * SPACE_GRID), round(at.y / extent * SPACE_GRID)};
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

static void space_add_triangle(sn_triangulation *space, const sn_point *points, uint16_t a, uint16_t b, uint16_t c) {
    sn_point u = point_minus(points[b], points[a]);
    sn_point v = point_minus(points[c], points[a]);
    double area = point_cross(u, v);
    if (!(area > 0)) return;
    space->triangles[space->triangle_count++] =
        (space_triangle){points[a], {v.y / area, -v.x / area}, {-u.y / area, u.x / area}, a, b, c};
}

static void space_gather(sn_triangulation *space, const space_sweep *sweep, const sn_point *points) {
    for (int a = 0; a < sweep->count; a++) {
        for (int b = a + 1; b < sweep->count; b++) {
            uint16_t from = sweep->vertices[a].input;
            uint16_t to = sweep->vertices[b].input;
            int left = *sweep_side(sweep, a, b);
            int right = *sweep_side(sweep, b, a);
            if (left > b) space_add_triangle(space, points, from, to, sweep->vertices[left].input);
            if (right > b) space_add_triangle(space, points, to, from, sweep->vertices[right].input);
            if (left != SWEEP_OUTSIDE && right != SWEEP_OUTSIDE) continue;
            sn_point along = point_minus(points[to], points[from]);
            space->edges[space->edge_count++] =
                (space_edge){points[from], along, 1 / point_dot(along, along), from, to};
        }
    }
}

const sn_triangulation *sn_triangulation_create(sn_arena *arena, const sn_point *points, uint32_t count,
                                                sn_error *error) {
    sn_triangulation *space = sn_arena_alloc(arena, 1, sizeof *space, error);
    if (!space) return NULL;
    space->triangles = sn_arena_alloc(arena, 2 * count, sizeof *space->triangles, error);
    space->edges = sn_arena_alloc(arena, 3 * count, sizeof *space->edges, error);
    if (!space->triangles || !space->edges) return NULL;
    space_sweep sweep = {.count = (int)count};
    sweep.vertices = sn_alloc(&arena->allocator, count, sizeof(sweep_vertex) + count * sizeof(int16_t), error);
    if (!sweep.vertices) return NULL;
    sweep.sides = (int16_t *)(sweep.vertices + count);
    bool made = sweep_triangulate(&sweep, points, error);
    if (made) space_gather(space, &sweep, points);
    sn_free(sweep.vertices);
    return made ? space : NULL;
}

static void space_choose_edge(const sn_triangulation *space, sn_point point, sn_choice *choice) {
    space_edge nearest = {0};
    double nearest_share = 0;
    double least = INFINITY;
    for (const space_edge *edge = space->edges; edge < space->edges + space->edge_count; edge++) {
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

static sn_point space_weights(const space_triangle *triangle, sn_point point) {
    sn_point offset = point_minus(point, triangle->origin);
    return (sn_point){point_dot(offset, triangle->toward_b), point_dot(offset, triangle->toward_c)};
}

static bool space_is_inside(sn_point weights, double margin) {
    return weights.x >= margin && weights.y >= margin && 1 - weights.x - weights.y >= margin;
}

/* A triangle that holds the point well inside comes before one that only touches it. */
static const space_triangle *space_search(const sn_triangulation *space, sn_point point, uint32_t *guess) {
    const space_triangle *touching = NULL;
    for (uint32_t i = 0; i < space->triangle_count; i++) {
        sn_point weights = space_weights(&space->triangles[i], point);
        if (!space_is_inside(weights, -SN_LEAST_WEIGHT)) continue;
        if (space_is_inside(weights, SN_LEAST_WEIGHT)) return &space->triangles[*guess = i];
        if (!touching) touching = &space->triangles[i];
    }
    return touching;
}

void sn_triangulation_choose(const sn_triangulation *space, sn_point point, uint32_t *guess, sn_choice *choice) {
    const space_triangle *triangle = &space->triangles[*guess];
    sn_point weights = space_weights(triangle, point);
    if (space_is_inside(weights, SN_LEAST_WEIGHT)) {
        *choice =
            (sn_choice){3, {triangle->a, triangle->b, triangle->c}, {1 - weights.x - weights.y, weights.x, weights.y}};
        return;
    }
    point = (sn_point){dclamp(point.x, -SPACE_REACH, SPACE_REACH), dclamp(point.y, -SPACE_REACH, SPACE_REACH)};
    triangle = space_search(space, point, guess);
    if (!triangle) {
        space_choose_edge(space, point, choice);
        return;
    }
    weights = space_weights(triangle, point);
    choice->count = 0;
    sn_choice_add(choice, triangle->a, 1 - weights.x - weights.y);
    sn_choice_add(choice, triangle->b, weights.x);
    sn_choice_add(choice, triangle->c, weights.y);
    if (choice->count < 3) choice->weights[0] = choice->count == 2 ? 1 - choice->weights[1] : 1;
}
