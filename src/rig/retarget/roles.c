#include "rig/retarget/humanoid_search.h"

#define ROLE_FINGER(name) name "1", name "2", name "3"
#define ROLE_SIDE(side)                                                                                                \
    side "UpperLeg", side "LowerLeg", side "Foot", side "Toes", side "Shoulder", side "UpperArm", side "LowerArm",     \
        side "Hand", ROLE_FINGER(side "Thumb"), ROLE_FINGER(side "Index"), ROLE_FINGER(side "Middle"),                 \
        ROLE_FINGER(side "Ring"), ROLE_FINGER(side "Little")

const char *sn_role_name(int role) {
    static const char names[SN_ROLE_COUNT][16] = {"hips", "chest", "head", ROLE_SIDE("left"), ROLE_SIDE("right")};
    return role >= 0 && role < SN_ROLE_COUNT ? names[role] : "";
}

static int role_on_left(int role) { return role < sn_role_twin(role) ? role : sn_role_twin(role); }

int sn_role_above(const sn_humanoid *humanoid, int role) {
    do {
        int left = role_on_left(role);
        if (left == SN_ROLE_UPPER_LEG)
            role = SN_ROLE_HIPS;
        else if (left == SN_ROLE_SHOULDER)
            role = SN_ROLE_CHEST;
        else if (left >= SN_ROLE_THUMB && (left - SN_ROLE_THUMB) % 3 == 0)
            role -= left - SN_ROLE_HAND;
        else
            role--;
    } while (role > SN_ROLE_HIPS && humanoid->nodes[role] == SN_NONE);
    return role;
}

void sn_humanoid_clear(sn_humanoid *humanoid) {
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        humanoid->nodes[role] = SN_NONE;
        humanoid->unsure[role] = false;
    }
}

bool sn_humanoid_check(const sn_humanoid *humanoid, const sn_skeleton *skeleton, sn_error *error) {
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        int left = role_on_left(role);
        int32_t node = humanoid->nodes[role];
        bool ends_a_bone =
            left == SN_ROLE_LOWER_LEG || left == SN_ROLE_FOOT || left == SN_ROLE_LOWER_ARM || left == SN_ROLE_HAND;
        bool needed = ends_a_bone || left == SN_ROLE_HIPS || left == SN_ROLE_UPPER_LEG || left == SN_ROLE_UPPER_ARM;
        if (node == SN_NONE && !needed) continue;
        if (!ik_has_node(skeleton, node))
            return SN_FAIL(error, SN_ERROR_INVALID, "no humanoid: no node for %s", sn_role_name(role));
        for (int other = 0; other < role; other++)
            if (humanoid->nodes[other] == node)
                return SN_FAIL(error, SN_ERROR_INVALID, "no humanoid: node '%s' is both %s and %s",
                               skeleton->nodes[node].name, sn_role_name(other), sn_role_name(role));
        if (!ends_a_bone) continue;
        float length = vec3_distance(mat4_column(&skeleton->rest_matrices[node], 3),
                                     mat4_column(&skeleton->rest_matrices[humanoid->nodes[role - 1]], 3));
        if (!(length > 1e-9F && length < 1e9F))
            return SN_FAIL(error, SN_ERROR_INVALID, "no humanoid: %s has no usable length", sn_role_name(role - 1));
    }
    return true;
}

bool sn_node_is_within(const sn_skeleton *skeleton, int32_t node, int32_t ancestor) {
    while (node != ancestor && node != SN_NONE) node = skeleton->nodes[node].parent;
    return node == ancestor;
}

/* Two walkers that each go on from the other's start have walked equally far where they meet. */
int32_t sn_node_common_ancestor(const sn_skeleton *skeleton, int32_t a, int32_t b) {
    int32_t first = a;
    int32_t second = b;
    while (first != second) {
        first = first == SN_NONE ? b : skeleton->nodes[first].parent;
        second = second == SN_NONE ? a : skeleton->nodes[second].parent;
    }
    return first;
}
