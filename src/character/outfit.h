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
} sn_garment;

typedef struct sn_outfit {
    sn_garment *garments; /* in the model's order */
    uint32_t count;
} sn_outfit;

/* `from` is the model's skeleton, and `desc` may be NULL. The outfit lives in `arena`, and points into the model. */
bool sn_outfit_fit(const sn_model *model, const sn_skeleton *from, const sn_skeleton *to, const sn_attach_desc *desc,
                   sn_arena *arena, sn_outfit *outfit, sn_error *error);

/* Sets `nodes[n]` for each node of that name that has a mesh. Fails, suggesting the nearest name, if there is none. */
bool sn_model_mark_meshes(const sn_model *model, const char *name, bool *nodes, sn_error *error);

#endif
