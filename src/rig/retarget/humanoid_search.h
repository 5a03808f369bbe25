/* A skeleton's names and branches, gathered for finding a humanoid in it. */
#ifndef SN_RIG_RETARGET_HUMANOID_SEARCH_H
#define SN_RIG_RETARGET_HUMANOID_SEARCH_H

#include "base/error.h"
#include "rig/ik/ik.h"
#include "rig/retarget/names.h"
#include "sinew/humanoid.h"

typedef struct sn_search_node {
    sn_joint_name name;
    sn_vec3 position;
    int32_t parent, first_child, next_sibling;
    int32_t main_child; /* the one with the most named parts below it, then the longest reach */
    uint32_t named;     /* parts along the main line from here */
    float reach;        /* the length of that line, from the parent */
} sn_search_node;

typedef struct sn_humanoid_search {
    const sn_skeleton *skeleton;
    sn_search_node *nodes;
    int32_t count;
    sn_humanoid *humanoid;
} sn_humanoid_search;

/* Fills in the three joints of each arm and leg. */
bool sn_search_limbs(sn_humanoid_search *search, sn_error *error);

static inline int sn_sided(int role, int side) { return role + side * SN_ROLE_RIGHT; }

/* The same role on the other side. */
static inline int sn_role_twin(int role) {
    if (role < SN_ROLE_UPPER_LEG) return role;
    return role < SN_ROLE_UPPER_LEG + SN_ROLE_RIGHT ? role + SN_ROLE_RIGHT : role - SN_ROLE_RIGHT;
}

/* The nearest role toward the hips that the humanoid has; SN_NONE for the hips. */
int sn_role_above(const sn_humanoid *humanoid, int role);

void sn_humanoid_clear(sn_humanoid *humanoid);

/* Checks that the nodes exist and differ, and that the limbs are there and have a length. */
bool sn_humanoid_check(const sn_humanoid *humanoid, const sn_skeleton *skeleton, sn_error *error);

/* Whether `node` is `ancestor` or lies below it. Everything lies below SN_NONE. */
bool sn_node_is_within(const sn_skeleton *skeleton, int32_t node, int32_t ancestor);

/* The deepest node that both are within, or SN_NONE. */
int32_t sn_node_common_ancestor(const sn_skeleton *skeleton, int32_t a, int32_t b);

#endif
