/* A hierarchy of named nodes, and the morph weights that go with it. Immutable, so threads may share it. */
#ifndef SINEW_SKELETON_H
#define SINEW_SKELETON_H

#include "base.h"
#include "math.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_NODES 65535
#define SN_MAX_MORPHS 65535

typedef struct sn_skeleton sn_skeleton;

typedef struct sn_node {
    const char *name;     /* may be empty, and may repeat */
    int32_t parent;       /* or SN_NONE; a parent may come after its child */
    sn_transform rest;    /* relative to the parent */
    int32_t source_index; /* the node's index in the glTF file that it came from, or SN_NONE */
} sn_node;

/* One morph weight of a pose. */
typedef struct sn_morph {
    const char *name;
    int32_t node; /* the node whose meshes it shapes */
    float rest;
} sn_morph;

typedef struct sn_skeleton_desc {
    const sn_node *nodes;
    uint32_t node_count;
    const sn_morph *morphs;
    uint32_t morph_count;
    sn_simd simd; /* the code path of all work on this skeleton's poses */
    sn_allocator allocator;
    const int32_t *roles; /* SN_ROLE_COUNT nodes or SN_NONE, which sn_humanoid_find gives; NULL lets it search */
} sn_skeleton_desc;

/* Copies all that it needs. Nodes keep their indices. Refuses cycles and values that are not finite. */
sn_skeleton *sn_skeleton_create(const sn_skeleton_desc *desc, sn_error *error);
void sn_skeleton_destroy(sn_skeleton *skeleton);

uint32_t sn_skeleton_node_count(const sn_skeleton *skeleton);
uint32_t sn_skeleton_morph_count(const sn_skeleton *skeleton);
const sn_node *sn_skeleton_nodes(const sn_skeleton *skeleton);
const sn_morph *sn_skeleton_morphs(const sn_skeleton *skeleton);
sn_simd sn_skeleton_simd(const sn_skeleton *skeleton);

/* Every node's index, by depth, so that parents come before their children. */
const uint16_t *sn_skeleton_order(const sn_skeleton *skeleton);

/* Each node's model-space matrix at rest. */
const sn_mat4 *sn_skeleton_rest_matrices(const sn_skeleton *skeleton);

/* The first node of that name. Failing that, the one node whose name differs only by a prefix: one that ends in ':' or
 * '|', "mixamorig" or "Character1_". Otherwise SN_NONE, and `error` suggests the nearest name. */
int32_t sn_skeleton_find_node(const sn_skeleton *skeleton, const char *name, sn_error *error);

/* The first morph of that name on `node`, or on any node if that is SN_NONE. */
int32_t sn_skeleton_find_morph(const sn_skeleton *skeleton, int32_t node, const char *name, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
