/* Meshes that bend between rigid parts, such as a tram's gangway, and tangents for them (libsinew-tools). */
#ifndef SINEW_BEND_H
#define SINEW_BEND_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_TWIN_PREFIX "@2m_"
#define SN_TWIN_TOLERANCE 1e-4 /* metres */

/* Gives the UVs of each object named "@2m_NAME" to NAME as its second set, and removes that object's meshes. The two
 * pair by face corner, by world position at rest. Where a vertex gets several UVs, its copies follow the last vertex.
 * sn_import has done this already. */
bool sn_scene_merge_twins(sn_scene *scene, sn_error *error);

typedef enum sn_bend_weights {
    SN_BEND_UV,  /* x of the second UV set weighs the first target, and y, counted up the image, the second */
    SN_BEND_AUTO /* a ramp over the mesh's length, from its end at the base to its end at the target */
} sn_bend_weights;

/* All are names of nodes. */
typedef struct sn_bend_desc {
    const char *mesh;
    const char *base;       /* NULL is the mesh's own node */
    const char *targets[2]; /* the second may be NULL */
    sn_bend_weights weights;
} sn_bend_desc;

/* Gives the node's meshes a skin whose joints are the base and the targets, so that each vertex follows the weighted
 * mean of their movements from rest. Also adds tangents where it can, and warns of weights that run the wrong way. */
bool sn_scene_bend(sn_scene *scene, const sn_bend_desc *desc, sn_error *error);

/* Gives tangents, as MikkTSpace would, to the meshes on `node`, or with SN_NONE to all, that have triangles, normals
 * and UVs but no tangents. Where a vertex gets several, as at a mirrored seam, its copies follow the last vertex. */
bool sn_scene_add_tangents(sn_scene *scene, int32_t node, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
