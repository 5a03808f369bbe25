/* Cuts polygons into triangles: convex ones as a fan, and the rest by clipping ears. */
#include "formats/fbx/mesh.h"

#include <stdlib.h>

typedef struct polygon {
    fbx_corner *ring;
    fbx_corner *reflex; /* copies of the corners that are not convex, by x: only those can lie in an ear */
    size_t reflex_count;
    uint64_t steps;
} polygon;

/* Positive where the path turns the way that the polygon winds. */
static double turn(const fbx_corner *a, const fbx_corner *b, const fbx_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const polygon *p, uint32_t i) {
    return turn(&p->ring[p->ring[i].previous], &p->ring[i], &p->ring[p->ring[i].next]);
}

static bool coincide(const fbx_corner *a, const fbx_corner *b) { return a->x == b->x && a->y == b->y; }

static size_t first_reflex_from(const polygon *p, double x) {
    size_t low = 0;
    for (size_t high = p->reflex_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (p->reflex[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ear(polygon *p, uint32_t tip) {
    const fbx_corner *b = &p->ring[tip];
    const fbx_corner *a = &p->ring[b->previous];
    const fbx_corner *c = &p->ring[b->next];
    p->steps++;
    if (turn(a, b, c) <= 0) return false;
    double right = fmax(a->x, fmax(b->x, c->x));
    for (size_t i = first_reflex_from(p, fmin(a->x, fmin(b->x, c->x))); i < p->reflex_count && p->reflex[i].x <= right;
         i++) {
        const fbx_corner *other = &p->reflex[i];
        p->steps++;
        if (turn(c, a, other) < 0 || turn(a, b, other) < 0 || turn(b, c, other) < 0 || p->ring[other->place].is_cut)
            continue;
        /* The cut that joins a hole to the outline visits its ends twice. */
        if (!coincide(other, a) && !coincide(other, b) && !coincide(other, c)) return false;
    }
    return true;
}

static sn_dvec3 point_at(const fbx_mesh *mesh, uint32_t point) { return dvec3_load(mesh->points + 3 * (size_t)point); }

/* Drops the coordinate that the normal is longest in, and mirrors if that is needed to wind anticlockwise. */
static void flatten(const fbx_mesh *mesh, const uint32_t *points, uint32_t count, fbx_corner *ring) {
    sn_dvec3 origin = point_at(mesh, points[0]);
    sn_dvec3 sum = {0, 0, 0};
    for (uint32_t i = 2; i < count; i++)
        sum = dvec3_add(sum, dvec3_cross(dvec3_sub(point_at(mesh, points[i - 1]), origin),
                                         dvec3_sub(point_at(mesh, points[i]), origin)));
    const double normal[3] = {sum.x, sum.y, sum.z};
    int axis = fabs(normal[1]) > fabs(normal[0]);
    if (fabs(normal[2]) > fabs(normal[axis])) axis = 2;
    for (uint32_t i = 0; i < count; i++) {
        const double *point = mesh->points + 3 * (size_t)points[i];
        ring[i] = (fbx_corner){point[(axis + 1) % 3],
                               point[(axis + 2) % 3] * copysign(1, normal[axis]),
                               i,
                               (i ? i : count) - 1,
                               i + 1 < count ? i + 1 : 0,
                               false};
    }
}

static int compare_x(const void *left, const void *right) {
    const fbx_corner *a = left;
    const fbx_corner *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

/* A polygon that crosses itself may have no ear, and then any corner will do. */
static uint32_t find_ear(polygon *p, uint32_t start) {
    uint32_t tip = start;
    while (!is_ear(p, tip) && (tip = p->ring[tip].next) != start) continue;
    return tip;
}

static bool clip_ears(fbx_mesh *mesh, polygon *p, uint32_t count, uint32_t *triangles) {
    qsort(p->reflex, p->reflex_count, sizeof *p->reflex, compare_x);
    for (uint32_t left = count, tip = 0; left >= 3; left--) {
        if (left > 3) tip = find_ear(p, tip);
        fbx_corner *corner = &p->ring[tip];
        *triangles++ = corner->previous;
        *triangles++ = tip;
        *triangles++ = corner->next;
        corner->is_cut = true;
        p->ring[corner->previous].next = corner->next;
        p->ring[corner->next].previous = corner->previous;
        tip = p->ring[corner->previous].previous; /* new ears are near the last */
        if (!sn_fbx_spend(mesh->document, mesh->object->record, p->steps / 4)) return false;
        p->steps = 0;
    }
    return true;
}

/* Of a quad: whether the two halves face the same way. */
static bool first_diagonal_is_inside(const fbx_mesh *mesh, const uint32_t *points) {
    sn_dvec3 origin = point_at(mesh, points[0]);
    sn_dvec3 diagonal = dvec3_sub(point_at(mesh, points[2]), origin);
    return dvec3_dot(dvec3_cross(dvec3_sub(point_at(mesh, points[1]), origin), diagonal),
                     dvec3_cross(diagonal, dvec3_sub(point_at(mesh, points[3]), origin))) > 0;
}

bool sn_fbx_triangulate(fbx_mesh *mesh, const uint32_t *points, uint32_t count, fbx_corner *corners,
                        uint32_t *triangles) {
    if (count > 4 || (count == 4 && !first_diagonal_is_inside(mesh, points))) {
        polygon p = {corners, .reflex = corners + count};
        flatten(mesh, points, count, corners);
        for (uint32_t i = 0; i < count; i++)
            if (turn_at(&p, i) <= 0) p.reflex[p.reflex_count++] = corners[i];
        if (p.reflex_count) return clip_ears(mesh, &p, count, triangles);
    }
    for (uint32_t i = 2; i < count; i++) {
        *triangles++ = 0;
        *triangles++ = i - 1;
        *triangles++ = i;
    }
    return true;
}
