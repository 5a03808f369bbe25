/* Puts meshes from any pack on a live character, and takes meshes off. */
#ifndef SINEW_ATTACH_H
#define SINEW_ATTACH_H

#include "character.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A mesh is known by its node's name. A skinned one binds by joint name, in any order. A rigid one follows the node
 * that has its own parent's name, and keeps its transform relative to that parent. */
typedef struct sn_attach_desc {
    const char *const *meshes; /* with a count of 0, all */
    uint32_t mesh_count;
    const char *node;      /* the node that rigid meshes follow instead */
    const sn_mat4 *offset; /* moves rigid meshes in the space of the node that they follow */
} sn_attach_desc;

/* Adds parts, posed as of the last refresh. `pack` may be the character's own, and must stay open while they are worn.
 * A missing mesh, joint or node is an SN_ERROR_NAME that names it. On failure the parts stay as they
 * were, though their array may move. */
bool sn_character_attach(sn_character *character, const sn_pack *pack, const sn_attach_desc *desc, sn_error *error);

/* The morphs of a part from another pack follow the character's morphs of the same name at each refresh. The others
 * start at rest, and can be set through this array of geometry->morph_count weights. NULL for any other part. */
float *sn_character_attached_morphs(sn_character *character, const sn_part *part);

/* Removes every part of that name, whether attached or the character's own. */
bool sn_character_remove(sn_character *character, const char *mesh, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
