#ifndef SN_DEFORM_MODEL_H
#define SN_DEFORM_MODEL_H

#include "sinew/model.h"

/* sn_model_validate, with working memory from `allocator`. */
bool sn_model_check(const sn_model *model, const sn_allocator *allocator, sn_error *error);

/* Also gives how many joints a skin needs to drive it. */
bool sn_geometry_check(const sn_geometry *geometry, uint32_t *joints_needed, sn_error *error);

bool sn_skin_check(const sn_skin *skin, uint32_t node_count, sn_error *error);

/* Whether a skin has the joints that a geometry needs. */
bool sn_skin_check_fit(const sn_skin *skin, uint32_t joints_needed, sn_error *error);

/* In all but their names. */
bool sn_skins_equal(const sn_skin *a, const sn_skin *b);

sn_skeleton *sn_model_skeleton(const sn_model *model, sn_simd simd, const sn_allocator *allocator, sn_error *error);

#endif
