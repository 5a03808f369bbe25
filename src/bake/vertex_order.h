/* The order that packs keep vertices in. What both functions make lies in `arena`. */
#ifndef SN_BAKE_VERTEX_ORDER_H
#define SN_BAKE_VERTEX_ORDER_H

#include "base/memory.h"
#include "sinew/model.h"

/* Puts vertices that follow the same joints next to each other, if that makes a valid geometry quicker to skin. */
bool sn_geometry_group_vertices(sn_geometry *geometry, sn_arena *arena, sn_error *error);

/* Undoes that. */
bool sn_geometry_restore_order(sn_geometry *geometry, sn_arena *arena, sn_error *error);

#endif
