/* Builds meshes from lofts: surfaces through a row of rings. Any failure ends the program. */
#ifndef DEMO_SHAPES_H
#define DEMO_SHAPES_H

#include "sinew/tools.h"

/* A ring lies across its loft's axis. It follows `joint`, and for `share` of its weight `other`. */
typedef struct ring {
    sn_vec3 centre;
    float width, depth; /* half-sizes along the first and the second of the other two axes, in x, y, z order */
    int joint, other;
    float share;
} ring;

typedef enum loft_axis { ALONG_X, ALONG_Y, ALONG_Z } loft_axis;

typedef struct loft {
    loft_axis along;
    const ring *rings;
    size_t ring_count;
    float squareness; /* from 0 for ellipses toward 1 for rectangles */
    bool angular;     /* straight between rings, not curved through them */
} loft;

/* The `rings` and `ring_count` of a loft. */
#define RINGS(...)                                                                                                     \
    .rings = (const ring[]){__VA_ARGS__}, .ring_count = sizeof((const ring[]){__VA_ARGS__}) / sizeof(ring)

enum { SHAPE_MOST_VERTICES = 8192 };

/* Collects lofts of one material. A vertex's u runs from 0 to 1 along its loft, and its v around. */
typedef struct shape {
    uint32_t vertex_count, index_count;
    float positions[SHAPE_MOST_VERTICES][3], normals[SHAPE_MOST_VERTICES][3], uvs[SHAPE_MOST_VERTICES][2];
    float weights[SHAPE_MOST_VERTICES][2];
    uint16_t joints[SHAPE_MOST_VERTICES][2];
    uint32_t indices[6 * SHAPE_MOST_VERTICES];
} shape;

extern sn_error demo_error;

/* Gives `pointer`, or if that is NULL prints demo_error and exits. */
void *required(void *pointer);
void *demo_alloc(sn_scene *scene, size_t count, size_t size);

int32_t add_node(sn_scene *scene, const char *name, int32_t parent, sn_vec3 position);
int32_t add_material(sn_scene *scene, const char *name, uint32_t srgb);

/* Makes a mesh on `node`, with skin 0 if `skinned`, that shape_finish completes. */
shape *shape_begin(sn_scene *scene, int32_t node, int32_t material, bool skinned);
void shape_loft(shape *surface, loft form);
void shape_ball(shape *surface, sn_vec3 centre, sn_vec3 radii, float squareness, int joint);
void shape_finish(sn_scene *scene, shape *surface);

void make_figure(sn_scene *scene);
void make_tram(sn_scene *scene);

#endif
