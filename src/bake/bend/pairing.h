/* Pairs the face corners of two copies of a surface by position, in any order and however each was triangulated. */
#ifndef SN_BAKE_BEND_PAIRING_H
#define SN_BAKE_BEND_PAIRING_H

#include "bake/bend/vertices.h"

/* All the meshes of one node, in the world at rest. */
typedef struct sn_surface {
    sn_dvec3 *positions;
    float (*uvs)[2]; /* for each vertex; only a twin has them */
    uint32_t *indices;
    bool *is_triangle; /* for each corner; the triangles come first */
    uint32_t vertex_count, corner_count;
} sn_surface;

/* Writes the twin's UV for each of the surface's corners, or says where the two differ and by how much. */
bool sn_surface_pair(sn_arena *work, const sn_surface *surface, const sn_surface *twin, float (*uvs)[2],
                     sn_error *error);

#endif
