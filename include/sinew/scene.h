/* A scene is a model and its animation in editable form (libsinew-tools). Readers fill one; a pack is built from one.
 * Edit its fields directly. What they point to must live as long as the scene: sn_scene_alloc gives such memory. */
#ifndef SINEW_SCENE_H
#define SINEW_SCENE_H

#include "compress.h"
#include "pack.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sn_joint_names {
    const char *source, *target;
} sn_joint_names;

/* The map that a clip was retargeted with. */
typedef struct sn_retarget_note {
    const char *clip;
    const sn_joint_names *pairs;
    uint32_t pair_count;
} sn_retarget_note;

/* A morph of an attached mesh, and the morph whose tracks it takes. */
typedef struct sn_morph_link {
    int32_t follower, leader;
} sn_morph_link;

typedef struct sn_scene {
    sn_model model;
    sn_clip_desc *clips;
    uint32_t clip_count;
    sn_timeline_desc *timelines; /* their strips name clips, or earlier timelines */
    uint32_t timeline_count;
    sn_graph_desc *graphs; /* their nodes name clips or timelines */
    uint32_t graph_count;
    bool unitless; /* lengths are in a unit that the source does not name, as in BVH */

    double precision, shell; /* what its clips are to be compressed with, as in sn_compress_desc */
    const sn_node_precision *node_precisions;
    uint32_t node_precision_count;

    const char **warnings; /* what was skipped or looks wrong */
    uint32_t warning_count;
    const char **inputs; /* every file that was read */
    uint32_t input_count;
    sn_retarget_note *retargets; /* packs do not keep these */
    uint32_t retarget_count;
    const sn_morph_link *morph_links; /* nor these, but their clips have the tracks */
    uint32_t morph_link_count;
} sn_scene;

sn_scene *sn_scene_create(const sn_allocator *allocator, sn_error *error);
void sn_scene_destroy(sn_scene *scene);

/* Zeroed memory, and a copy of `length` bytes of text, that last as long as the scene. */
void *sn_scene_alloc(sn_scene *scene, size_t count, size_t size, sn_error *error);
const char *sn_scene_text(sn_scene *scene, const char *text, size_t length, sn_error *error);

/* Hands `other` over to `scene`, so that the scene may point into it. */
void sn_scene_adopt(sn_scene *scene, sn_scene *other);

/* Each appends one item, and may move the earlier ones. The item has an empty name, SN_NONE for every index, an
 * identity transform and a white colour. */
sn_node *sn_scene_add_node(sn_scene *scene, sn_error *error);
sn_morph *sn_scene_add_morph(sn_scene *scene, sn_error *error);
sn_skin *sn_scene_add_skin(sn_scene *scene, sn_error *error);
sn_geometry *sn_scene_add_geometry(sn_scene *scene, sn_error *error);
sn_mesh *sn_scene_add_mesh(sn_scene *scene, sn_error *error);
sn_material *sn_scene_add_material(sn_scene *scene, sn_error *error);
sn_texture *sn_scene_add_texture(sn_scene *scene, sn_error *error);
sn_clip_desc *sn_scene_add_clip(sn_scene *scene, sn_error *error);
sn_timeline_desc *sn_scene_add_timeline(sn_scene *scene, sn_error *error);
sn_graph_desc *sn_scene_add_graph(sn_scene *scene, sn_error *error);

/* The scene's nodes and morphs as they are now. The caller destroys it. */
sn_skeleton *sn_scene_skeleton(const sn_scene *scene, sn_error *error);

/* Appends any clip on a skeleton with the scene's node indices, as tracks. Exact keys are copied; the rest is sampled
 * `rate` times a second, or with 0 at the clip's own rate. */
sn_clip_desc *sn_scene_bake_clip(sn_scene *scene, const sn_clip *clip, double rate, sn_error *error);

/* The same for a timeline, with keys where it needs them: its cuts stay cuts. */
sn_clip_desc *sn_scene_bake_timeline(sn_scene *scene, const sn_timeline *timeline, sn_error *error);

/* Checks the timelines, and adds a warning, with a better time, for each join that is too far apart to blend well. */
bool sn_scene_review_timelines(sn_scene *scene, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
