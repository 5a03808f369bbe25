/* Puts Collada's morphs into what assimp has read, in its own forms. Such a scene cannot be released. */
#ifndef SN_FORMATS_ASSIMP_GRAFT_H
#define SN_FORMATS_ASSIMP_GRAFT_H

#include "formats/assimp/collada.h"

#include <assimp/scene.h>

typedef struct collada_graft {
    const collada_file *file;
    struct aiScene *whole;
    int32_t *mesh_morphs;               /* for each mesh, or SN_NONE */
    struct collada_instance *instances; /* the nodes with morphs */
    uint32_t instance_count;
} collada_graft;

/* Gives the meshes their targets, and the whole timeline its weights. */
bool sn_collada_graft(const collada_file *file, const struct aiScene *whole, collada_graft *graft);

/* The first animation of `part`, with the weights that belong to `clip`, or with all if that is NULL. */
bool sn_collada_animation(const collada_graft *graft, const struct aiScene *part, const collada_clip *clip,
                          struct aiAnimation *animation);

#endif
