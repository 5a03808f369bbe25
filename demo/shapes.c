#include "shapes.h"

#include "base/algebra.h"

#include <stdio.h>
#include <stdlib.h>

enum { AROUND = 20, STEPS_BETWEEN_RINGS = 3, BALL_RINGS = 13 };

sn_error demo_error;

void *required(void *pointer) {
    if (pointer) return pointer;
    fprintf(stderr, "sinew-demo: %s\n", demo_error.message);
    exit(1);
}

void *demo_alloc(sn_scene *scene, size_t count, size_t size) {
    return required(sn_scene_alloc(scene, count, size, &demo_error));
}

int32_t add_node(sn_scene *scene, const char *name, int32_t parent, sn_vec3 position) {
    sn_node *node = required(sn_scene_add_node(scene, &demo_error));
    node->name = name;
    node->parent = parent;
    node->rest.position = position;
    return (int32_t)scene->model.node_count - 1;
}

int32_t add_material(sn_scene *scene, const char *name, uint32_t srgb) {
    sn_material *material = required(sn_scene_add_material(scene, &demo_error));
    material->name = name;
    for (size_t i = 0; i < 3; i++) material->color[i] = powf((float)(srgb >> (16 - 8 * i) & 255) / 255, 2.2F);
    return (int32_t)scene->model.material_count - 1;
}

shape *shape_begin(sn_scene *scene, int32_t node, int32_t material, bool skinned) {
    uint32_t primitive = 0;
    for (uint32_t i = 0; i < scene->model.mesh_count; i++) primitive += scene->model.meshes[i].node == node;
    sn_mesh *mesh = required(sn_scene_add_mesh(scene, &demo_error));
    *mesh = (sn_mesh){node, primitive, (int32_t)scene->model.geometry_count, skinned ? 0 : SN_NONE, material, SN_NONE};
    return demo_alloc(scene, 1, sizeof(shape));
}

static float spline(float a, float b, float c, float d, float t) {
    return b + 0.5F * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

static float weight_of(const ring *r, int joint) {
    return (r->joint == joint ? 1 - r->share : 0) + (r->other == joint ? r->share : 0);
}

/* Two neighbouring rings name at most two joints between them. */
static ring ring_between(loft form, size_t index, float t) {
    const ring *b = &form.rings[index];
    if (t == 0) return *b;
    const ring *a = index > 0 ? b - 1 : b;
    const ring *c = b + 1;
    const ring *d = index + 2 < form.ring_count ? c + 1 : c;
    ring out = b->share > 0 ? *b : *c;
    out.centre = (sn_vec3){spline(a->centre.x, b->centre.x, c->centre.x, d->centre.x, t),
                           spline(a->centre.y, b->centre.y, c->centre.y, d->centre.y, t),
                           spline(a->centre.z, b->centre.z, c->centre.z, d->centre.z, t)};
    out.width = spline(a->width, b->width, c->width, d->width, t);
    out.depth = spline(a->depth, b->depth, c->depth, d->depth, t);
    if (out.share == 0) out.other = b->joint;
    out.share = 1 - (weight_of(b, out.joint) * (1 - t) + weight_of(c, out.joint) * t);
    return out;
}

static void add_ring(shape *surface, loft form, ring r, float u) {
    static const size_t across[3][2] = {{1, 2}, {0, 2}, {0, 1}};
    snprintf(demo_error.message, sizeof demo_error.message, "a shape has too many vertices");
    required(surface->vertex_count + AROUND <= SHAPE_MOST_VERTICES ? surface : NULL);
    for (int i = 0; i < AROUND; i++) {
        uint32_t vertex = surface->vertex_count++;
        float angle = 2 * (float)SN_PI * ((float)i + 0.5F) / AROUND;
        float *position = surface->positions[vertex];
        vec3_store(r.centre, position);
        position[across[form.along][0]] +=
            r.width * copysignf(powf(fabsf(cosf(angle)), 1 - form.squareness), cosf(angle));
        position[across[form.along][1]] +=
            r.depth * copysignf(powf(fabsf(sinf(angle)), 1 - form.squareness), sinf(angle));
        surface->uvs[vertex][0] = u;
        surface->uvs[vertex][1] = (float)i / AROUND;
        bool swapped = r.share > 0.5F;
        surface->joints[vertex][swapped] = (uint16_t)r.joint;
        surface->weights[vertex][swapped] = 1 - r.share;
        surface->joints[vertex][!swapped] = (uint16_t)(r.share > 0 ? r.other : 0);
        surface->weights[vertex][!swapped] = r.share;
    }
}

static void add_triangle(shape *surface, uint32_t a, uint32_t b, uint32_t c, bool flipped) {
    const uint32_t corners[3] = {a, flipped ? c : b, flipped ? b : c};
    sn_vec3 origin = vec3_load(surface->positions[a]);
    sn_vec3 area = vec3_cross(vec3_sub(vec3_load(surface->positions[corners[1]]), origin),
                              vec3_sub(vec3_load(surface->positions[corners[2]]), origin));
    if (vec3_dot(area, area) == 0) return;
    for (size_t i = 0; i < 3; i++) {
        surface->indices[surface->index_count++] = corners[i];
        vec3_store(vec3_add(vec3_load(surface->normals[corners[i]]), area), surface->normals[corners[i]]);
    }
}

void shape_loft(shape *surface, loft form) {
    size_t steps = form.angular ? 1 : STEPS_BETWEEN_RINGS;
    size_t last = (form.ring_count - 1) * steps;
    float run[3];
    vec3_store(vec3_sub(form.rings[form.ring_count - 1].centre, form.rings[0].centre), run);
    bool flipped = (run[form.along] < 0) != (form.along == ALONG_Y);
    for (size_t i = 0; i <= last; i++) {
        uint32_t first = surface->vertex_count;
        add_ring(surface, form, ring_between(form, i / steps, (float)(i % steps) / (float)steps),
                 (float)i / (float)last);
        for (uint32_t k = 0; i > 0 && k < AROUND; k++) {
            uint32_t next = (k + 1) % AROUND;
            add_triangle(surface, first - AROUND + k, first - AROUND + next, first + next, flipped);
            add_triangle(surface, first - AROUND + k, first + next, first + k, flipped);
        }
    }
}

void shape_ball(shape *surface, sn_vec3 centre, sn_vec3 radii, float squareness, int joint) {
    ring rings[BALL_RINGS];
    for (int i = 0; i < BALL_RINGS; i++) {
        float angle = (float)SN_PI * (float)i / (BALL_RINGS - 1);
        float girth = i % (BALL_RINGS - 1) ? powf(sinf(angle), 1 - squareness) : 0;
        float height = 2 * i == BALL_RINGS - 1 ? 0 : copysignf(powf(fabsf(cosf(angle)), 1 - squareness), cosf(angle));
        rings[i] = (ring){.centre = {centre.x, centre.y - radii.y * height, centre.z},
                          .width = radii.x * girth,
                          .depth = radii.z * girth,
                          .joint = joint};
    }
    shape_loft(surface, (loft){ALONG_Y, rings, BALL_RINGS, squareness, true});
}

void shape_finish(sn_scene *scene, shape *surface) {
    for (uint32_t i = 0; i < surface->vertex_count; i++)
        vec3_store(vec3_normalize_or(vec3_load(surface->normals[i]), (sn_vec3){0, 1, 0}), surface->normals[i]);
    bool skinned = scene->model.meshes[scene->model.mesh_count - 1].skin != SN_NONE;
    *(sn_geometry *)required(sn_scene_add_geometry(scene, &demo_error)) =
        (sn_geometry){.index_count = surface->index_count,
                      .indices = surface->indices,
                      .vertex_count = surface->vertex_count,
                      .positions = (float *)surface->positions,
                      .normals = (float *)surface->normals,
                      .uv_set_count = 1,
                      .uvs = (float *)surface->uvs,
                      .influence_count = skinned ? 2 : 0,
                      .joints = (uint16_t *)surface->joints,
                      .weights = (float *)surface->weights};
}
