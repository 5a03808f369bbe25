/* Pairs the nodes and morphs of two skeletons by name. */
#ifndef SN_RIG_MATCH_H
#define SN_RIG_MATCH_H

#include "sinew/skeleton.h"

/* Writes, for each node of `from`, its node in `to` or SN_NONE. Only nodes whose `wanted` is not 0 are paired, and no
 * two get the same one. Fails only for want of memory. */
bool sn_match_nodes(const sn_skeleton *from, const sn_skeleton *to, const uint8_t *wanted, int32_t *nodes,
                    sn_error *error);

/* The same for morphs, given the paired nodes. A morph whose node has no pair takes any morph of its name. */
bool sn_match_morphs(const sn_skeleton *from, const sn_skeleton *to, const int32_t *nodes, const bool *wanted,
                     int32_t *morphs, sn_error *error);

#endif
