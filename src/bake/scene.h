/* What readers and bakers need of a scene beyond its public face. */
#ifndef SN_BAKE_SCENE_H
#define SN_BAKE_SCENE_H

#include "base/error.h"
#include "base/memory.h"
#include "sinew/scene.h"

/* Counts against the scene's memory limit: use it for working memory too. One thread at a time. */
const sn_allocator *sn_scene_allocator(const sn_scene *scene);
sn_arena *sn_scene_arena(sn_scene *scene);

/* The allocator that the scene was made with, for what may outlive it. */
const sn_allocator *sn_scene_given_allocator(const sn_scene *scene);

void sn_scene_set_memory_limit(sn_scene *scene, size_t bytes);

/* Whether an allocation was refused for passing the limit. */
bool sn_scene_passed_memory_limit(const sn_scene *scene);

/* Gives a copy of one of the scene's arrays with a zeroed item more, or the same array if it has room. */
void *sn_scene_grow(sn_scene *scene, void *items, uint32_t count, size_t size, sn_error *error);

/* Hands a block from sn_alloc over to the scene. On failure the block is freed. */
bool sn_scene_own(sn_scene *scene, void *block, sn_error *error);

/* Repeats are dropped, and so is all past the first hundred. */
void sn_scene_warn(sn_scene *scene, const char *format, ...) SN_PRINTF(2, 3);
bool sn_scene_takes_warnings(const sn_scene *scene);

bool sn_scene_add_input(sn_scene *scene, const char *path, sn_error *error);

/* Sets a geometry's influences from `count` joints and weights a vertex in any order: merges repeated joints, drops
 * weights that are not positive, sorts, normalises and trims. A vertex with no weight follows its first joint.
 * Works in the two arrays, which must last as long as the scene. */
void sn_geometry_set_influences(sn_geometry *geometry, uint16_t *joints, float *weights, uint32_t count);

/* Makes a target from offsets for every vertex, keeping the vertices that move. Any of the arrays may be NULL. */
bool sn_morph_target_from_dense(sn_scene *scene, uint32_t vertex_count, const float *positions, const float *normals,
                                const float *tangents, sn_morph_target *target, sn_error *error);

/* As sn_scene_put_clip, for those who know which clip it replaces, or that it is SN_NONE. */
bool sn_scene_put_clip_at(sn_scene *scene, int32_t index, const sn_clip_desc *clip, sn_error *error);

/* As sn_scene_bake_clip, with keys at `count` rising times. */
sn_clip_desc *sn_scene_bake_clip_at(sn_scene *scene, const sn_clip *clip, const float *times, uint32_t count,
                                    sn_error *error);

/* Multiplies every length: rest positions, position tracks, vertices, morph offsets and inverse binds. */
bool sn_scene_scale(sn_scene *scene, double factor, sn_error *error);

#endif
