/* Works out how meshes of one model sit on another skeleton, for characters and scenes alike. */
#ifndef SN_CHARACTER_OUTFIT_H
#define SN_CHARACTER_OUTFIT_H

#include "base/memory.h"
#include "sinew/attach.h"

typedef struct sn_garment {
    const sn_mesh *mesh;
    /* On the new skeleton. Meshes that shared a skin still do. A rigid mesh has one joint: the node that it follows,
     * with its transform relative to that node as the inverse bind. */
    const sn_skin *skin;
    uint32_t first_with_skin; /* the first garment that has this skin, which may be this one */
} sn_garment;

typedef struct sn_outfit {
    sn_garment *garments; /* in the model's order */
    uint32_t count;
} sn_outfit;

/* `from` is the model's skeleton, and `desc` may be NULL. The outfit lives in `arena`, and points into the model. */
bool sn_outfit_fit(const sn_model *model, const sn_skeleton *from, const sn_skeleton *to, const sn_attach_desc *desc,
                   sn_arena *arena, sn_outfit *outfit, sn_error *error);

/* Sets, for each of `count` morphs, the skeleton's first morph of its name, which it is to follow; or SN_NONE. */
bool sn_find_morph_leaders(const sn_skeleton *skeleton, const sn_morph *morphs, uint32_t count, int32_t *leaders,
                           sn_error *error);

/* Sets `nodes[n]` for each node that has a mesh and one of the names. Fails, suggesting the nearest, on a name that
 * none has. */
bool sn_model_mark_meshes(const sn_model *model, const char *const *names, uint32_t count, bool *nodes, sn_arena *work,
                          sn_error *error);

#endif
