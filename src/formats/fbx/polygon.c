/* Cuts polygons into triangles: convex ones as a fan, and the rest by clipping ears. */
#include "formats/fbx/mesh.h"

typedef struct polygon {
    const double *coordinates;
    const uint32_t *points;
    sn_dvec3 normal;
    uint32_t *previous, *next; /* a ring of the corners that are left */
} polygon;

static sn_dvec3 corner(const polygon *p, uint32_t i) { return dvec3_load(p->coordinates + 3 * (size_t)p->points[i]); }

/* Positive where the path turns the way that the polygon winds. */
static double turn(const polygon *p, sn_dvec3 a, sn_dvec3 b, sn_dvec3 c) {
    return dvec3_dot(p->normal, dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a)));
}

static double turn_at(const polygon *p, uint32_t i) {
    return turn(p, corner(p, p->previous[i]), corner(p, i), corner(p, p->next[i]));
}

static bool is_same_point(sn_dvec3 a, sn_dvec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static bool is_ear(const polygon *p, uint32_t tip) {
    sn_dvec3 a = corner(p, p->previous[tip]);
    sn_dvec3 b = corner(p, tip);
    sn_dvec3 c = corner(p, p->next[tip]);
    if (turn(p, a, b, c) <= 0) return false;
    for (uint32_t i = p->next[p->next[tip]]; i != p->previous[tip]; i = p->next[i]) {
        sn_dvec3 point = corner(p, i);
        if (turn(p, c, a, point) < 0 || turn(p, a, b, point) < 0 || turn(p, b, c, point) < 0) continue;
        /* The cut that joins a hole to the outline visits its ends twice. */
        if (!is_same_point(point, a) && !is_same_point(point, b) && !is_same_point(point, c)) return false;
    }
    return true;
}

static bool is_convex(polygon *p, uint32_t count) {
    sn_dvec3 origin = corner(p, 0);
    for (uint32_t i = 2; i < count; i++)
        p->normal =
            dvec3_add(p->normal, dvec3_cross(dvec3_sub(corner(p, i - 1), origin), dvec3_sub(corner(p, i), origin)));
    for (uint32_t i = 0; i < count; i++)
        if (turn_at(p, i) < 0) return false;
    return true;
}

bool sn_fbx_triangulate(fbx_mesh *mesh, const uint32_t *points, uint32_t count, uint32_t *links, uint32_t *triangles) {
    polygon p = {mesh->points, points, .previous = links, .next = links + count};
    for (uint32_t i = 0; i < count; i++) {
        p.previous[i] = (i ? i : count) - 1;
        p.next[i] = i + 1 < count ? i + 1 : 0;
    }
    bool convex = count == 3 || is_convex(&p, count);
    for (uint32_t left = count, tip = 1; left >= 3; left--, tip = p.next[tip]) {
        /* A polygon that crosses itself may have no ear, and then any corner will do. */
        for (uint32_t tries = 0; !convex && left > 3 && tries < left && !is_ear(&p, tip); tries++, tip = p.next[tip])
            if (!sn_fbx_spend(mesh->document, mesh->object->record, turn_at(&p, tip) > 0 ? left / 4 : 1)) return false;
        if (!convex && !sn_fbx_spend(mesh->document, mesh->object->record, left / 4)) return false;
        *triangles++ = p.previous[tip];
        *triangles++ = tip;
        *triangles++ = p.next[tip];
        p.next[p.previous[tip]] = p.next[tip];
        p.previous[p.next[tip]] = p.previous[tip];
    }
    return true;
}
