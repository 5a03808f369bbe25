/* What twins, bends and tangents all do with vertices. */
#ifndef SN_BAKE_BEND_VERTICES_H
#define SN_BAKE_BEND_VERTICES_H

#include "bake/scene.h"
#include "base/algebra.h"
#include "sinew/bend.h"

#include <string.h>

static inline uint32_t hash_words(const void *record, size_t words) {
    uint64_t hash = 0;
    for (size_t i = 0; i < words; i++) {
        uint32_t word;
        memcpy(&word, (const uint32_t *)record + i, sizeof word);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return (uint32_t)hash;
}

/* The other two corners of a corner's triangle. */
static inline uint32_t next_corner(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
static inline uint32_t previous_corner(uint32_t corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }

/* For each record of `words` 32-bit words, the index of the first that has the same bits. */
uint32_t *sn_first_equal(sn_arena *work, const void *records, uint32_t count, size_t words, sn_error *error);

/* Turns `width` floats for each index into `width` floats for each vertex, which last as long as the scene. A vertex
 * whose corners differ is copied to the end of the geometry. A vertex that no index uses gets `unused`. */
float *sn_geometry_from_corners(sn_scene *scene, sn_arena *work, sn_geometry *geometry, const float *corner_values,
                                uint32_t width, const float *unused, sn_error *error);

/* Writes each vertex's place in the world at rest. */
void sn_mesh_rest_positions(const sn_model *model, const sn_mesh *mesh, const sn_mat4 *rest_matrices,
                            sn_dvec3 *positions);

/* Gives a mesh a geometry of its own, which it can change. */
sn_geometry *sn_mesh_copy_geometry(sn_scene *scene, sn_mesh *mesh, sn_error *error);

/* sn_scene_add_tangents, for a model that is known to be valid. */
bool sn_node_add_tangents(sn_scene *scene, int32_t node, sn_error *error);

#endif
