/* Finds the rest of a humanoid from its limbs. */
#include "rig/retarget/humanoid_search.h"

static void search_gather(sn_humanoid_search *search) {
    const sn_skeleton *skeleton = search->skeleton;
    for (int32_t i = 0; i < search->count; i++)
        search->nodes[i] = (sn_search_node){.name = sn_joint_name_read(skeleton->nodes[i].name),
                                            .position = mat4_column(&skeleton->rest_matrices[i], 3),
                                            .parent = skeleton->nodes[i].parent,
                                            .first_child = SN_NONE,
                                            .next_sibling = SN_NONE,
                                            .main_child = SN_NONE};
    for (int32_t i = search->count; i-- > 0;) {
        int32_t index = skeleton->order[i];
        sn_search_node *node = &search->nodes[index];
        if (node->main_child != SN_NONE) {
            node->named = search->nodes[node->main_child].named;
            node->reach = search->nodes[node->main_child].reach;
        }
        if (node->name.part && !node->name.helper && !node->name.end) node->named += node->name.deforms ? 4 : 1;
        if (node->parent == SN_NONE) continue;
        sn_search_node *parent = &search->nodes[node->parent];
        node->reach += vec3_distance(node->position, parent->position);
        node->next_sibling = parent->first_child;
        parent->first_child = index;
        const sn_search_node *main = parent->main_child == SN_NONE ? NULL : &search->nodes[parent->main_child];
        if (!main || node->named > main->named || (node->named == main->named && node->reach >= main->reach))
            parent->main_child = index;
    }
}

static const sn_search_node *search_role(const sn_humanoid_search *search, int role, int side) {
    return &search->nodes[search->humanoid->nodes[sn_sided(role, side)]];
}

static sn_vec3 search_midpoint(const sn_humanoid_search *search, int role) {
    return vec3_lerp(search_role(search, role, SN_LEFT)->position, search_role(search, role, SN_RIGHT)->position, 0.5F);
}

static int32_t search_fork(const sn_humanoid_search *search, int role) {
    const int32_t *roles = search->humanoid->nodes;
    return sn_node_common_ancestor(search->skeleton, roles[role], roles[sn_role_twin(role)]);
}

static bool search_is(const sn_humanoid_search *search, int32_t node, sn_body_part part) {
    if (node == SN_NONE) return false;
    const sn_joint_name *name = &search->nodes[node].name;
    return name->part == part && !name->end && (!name->helper || part == SN_PART_NECK);
}

static bool search_is_trunk(const sn_humanoid_search *search, int32_t node) {
    return (search_is(search, node, SN_PART_HIPS) || search_is(search, node, SN_PART_SPINE) ||
            search_is(search, node, SN_PART_NECK) || search_is(search, node, SN_PART_HEAD)) &&
           search->nodes[node].name.side == SN_NO_SIDE;
}

static int32_t search_trunk_child(const sn_humanoid_search *search, int32_t node) {
    int32_t best = SN_NONE;
    for (int32_t child = search->nodes[node].first_child; child != SN_NONE; child = search->nodes[child].next_sibling)
        if (search_is_trunk(search, child) &&
            (best == SN_NONE || search->nodes[child].named > search->nodes[best].named))
            best = child;
    return best;
}

/* A spine that the limbs do not hang from, as Rigify exports it. */
static bool search_loose_trunk(sn_humanoid_search *search, bool deforms) {
    int32_t hips = SN_NONE;
    for (int32_t i = 0; i < search->count && hips == SN_NONE; i++) {
        int32_t node = search->skeleton->order[i];
        if (search_is_trunk(search, node) && search->nodes[node].name.deforms == deforms &&
            search_trunk_child(search, node) != SN_NONE)
            hips = node;
    }
    if (hips == SN_NONE) return false;
    sn_vec3 base = search->nodes[hips].position;
    sn_vec3 up = vec3_sub(search_midpoint(search, SN_ROLE_UPPER_ARM), base);
    int32_t chest = search_trunk_child(search, hips);
    for (int32_t node = chest; search_is(search, node, SN_PART_SPINE); node = search_trunk_child(search, node))
        if (vec3_dot(vec3_sub(search->nodes[node].position, base), up) < 0.95F * vec3_dot(up, up)) chest = node;
    search->humanoid->nodes[SN_ROLE_HIPS] = hips;
    search->humanoid->nodes[SN_ROLE_CHEST] = chest;
    return true;
}

static void search_trunk(sn_humanoid_search *search) {
    int32_t chest = search_fork(search, SN_ROLE_UPPER_ARM);
    int32_t hips = sn_node_common_ancestor(search->skeleton, search_fork(search, SN_ROLE_UPPER_LEG), chest);
    bool deforms = search_role(search, SN_ROLE_UPPER_LEG, SN_LEFT)->name.deforms;
    bool loose = hips == SN_NONE || hips == chest || (deforms && !search->nodes[hips].name.deforms);
    if (loose && !(search_is_trunk(search, hips) && !deforms) && search_loose_trunk(search, deforms)) return;
    if (hips == SN_NONE) return;

    /* 3ds Max hangs the thighs from the first spine joint, and the collar bones from the neck. */
    if (search_is(search, hips, SN_PART_SPINE) && search_is(search, search->nodes[hips].parent, SN_PART_HIPS))
        hips = search->nodes[hips].parent;
    while (chest != hips && search_is(search, chest, SN_PART_NECK)) chest = search->nodes[chest].parent;
    search->humanoid->nodes[SN_ROLE_HIPS] = hips;
    search->humanoid->nodes[SN_ROLE_CHEST] = chest == hips ? SN_NONE : chest;
    search->humanoid->unsure[SN_ROLE_HIPS] =
        search->humanoid->unsure[SN_ROLE_UPPER_LEG] && !search_is_trunk(search, hips);
}

/* The child that goes furthest along `up` and stays near that line. */
static int32_t search_upward_child(const sn_humanoid_search *search, int32_t node, sn_vec3 up) {
    int32_t best = SN_NONE;
    float furthest = 0;
    for (int32_t child = search->nodes[node].first_child; child != SN_NONE; child = search->nodes[child].next_sibling) {
        const sn_search_node *it = &search->nodes[child];
        if (it->name.side != SN_NO_SIDE || it->name.helper || it->name.end) continue;
        sn_vec3 bone = vec3_sub(search->nodes[it->main_child == SN_NONE ? child : it->main_child].position,
                                search->nodes[node].position);
        float rise = vec3_dot(bone, up) - vec3_length(ik_across(bone, up));
        if (rise <= furthest) continue;
        furthest = rise;
        best = child;
    }
    return best;
}

static void search_head(sn_humanoid_search *search) {
    int32_t *roles = search->humanoid->nodes;
    int32_t chest = roles[SN_ROLE_CHEST] != SN_NONE ? roles[SN_ROLE_CHEST] : roles[SN_ROLE_HIPS];
    int32_t head = chest;
    while (!search_is(search, head, SN_PART_HEAD) && search_trunk_child(search, head) != SN_NONE)
        head = search_trunk_child(search, head);
    bool named = head != chest && !search_is(search, head, SN_PART_NECK);
    sn_vec3 up = vec3_sub(search_midpoint(search, SN_ROLE_UPPER_ARM), search_midpoint(search, SN_ROLE_UPPER_LEG));
    up = vec3_normalize_or(up, (sn_vec3){0, 1, 0});
    for (int steps = head == chest ? 2 : 1; !named && steps > 0; steps--) {
        int32_t next = search_upward_child(search, head, up);
        if (next != SN_NONE) head = next;
    }
    if (head == chest) return;
    roles[SN_ROLE_HEAD] = head;
    search->humanoid->unsure[SN_ROLE_HEAD] = !named;
}

static bool search_is_collar(const sn_humanoid_search *search, int32_t node) {
    return search_is(search, node, SN_PART_COLLAR) || search_is(search, node, SN_PART_SHOULDER);
}

static void search_shoulder(sn_humanoid_search *search, int side) {
    const int32_t *roles = search->humanoid->nodes;
    const sn_search_node *arm = search_role(search, SN_ROLE_UPPER_ARM, side);
    int32_t fork = search_fork(search, SN_ROLE_UPPER_ARM);
    int32_t found = SN_NONE;
    for (int32_t node = arm->parent; node != fork; node = search->nodes[node].parent)
        if (search_is_collar(search, node) || (found == SN_NONE && !search->nodes[node].name.helper)) found = node;
    if (!sn_node_is_within(search->skeleton, fork, roles[SN_ROLE_HIPS])) {
        found = SN_NONE;
        for (int32_t node = 0; node < search->count && found == SN_NONE; node++) {
            const sn_joint_name *name = &search->nodes[node].name;
            if (search_is_collar(search, node) && name->side == arm->name.side && name->deforms == arm->name.deforms &&
                &search->nodes[node] != arm)
                found = node;
        }
    }
    search->humanoid->nodes[sn_sided(SN_ROLE_SHOULDER, side)] = found;
    search->humanoid->unsure[sn_sided(SN_ROLE_SHOULDER, side)] = found != SN_NONE && !search_is_collar(search, found);
}

/* Separate toes have no one joint that bends them all. */
static void search_toes(sn_humanoid_search *search, int side) {
    const sn_search_node *foot = search_role(search, SN_ROLE_FOOT, side);
    int32_t toes = foot->main_child;
    int named = 0;
    for (int32_t child = foot->first_child; child != SN_NONE; child = search->nodes[child].next_sibling) {
        if (!search_is(search, child, SN_PART_TOE) || search->nodes[child].name.deforms != foot->name.deforms) continue;
        toes = child;
        named++;
    }
    if (toes == SN_NONE || named > 1 || search->nodes[toes].name.end || search->nodes[toes].name.helper) return;
    search->humanoid->nodes[sn_sided(SN_ROLE_TOES, side)] = toes;
    search->humanoid->unsure[sn_sided(SN_ROLE_TOES, side)] = !search->nodes[toes].name.part;
}

enum { SEARCH_HAND_NODES = 256 };

/* From 0 for the thumb to 4, or SN_NONE. */
static int search_finger_of(const sn_humanoid_search *search, int32_t node, int thumb_digit) {
    const sn_joint_name *name = &search->nodes[node].name;
    if (name->helper || name->end || name->part < SN_PART_THUMB || name->part > SN_PART_FINGER) return SN_NONE;
    int finger = name->part == SN_PART_FINGER ? name->digit - thumb_digit : (int)name->part - SN_PART_THUMB;
    return finger >= 0 && finger < 5 ? finger : SN_NONE;
}

static void search_finger(sn_humanoid_search *search, int side, int finger, int32_t node, int thumb_digit) {
    int32_t line[4];
    int count = 0;
    while (node != SN_NONE && count < 4) {
        line[count++] = node;
        node = search->nodes[node].first_child;
        while (node != SN_NONE && search_finger_of(search, node, thumb_digit) != finger)
            node = search->nodes[node].next_sibling;
    }
    /* A finger of one joint stands for the whole hand's, as in CMU's takes. */
    if (count < 2) return;
    sn_vec3 base = search->nodes[line[0]].position;
    bool in_palm = finger > 0 && count > 2 &&
                   vec3_distance(base, search_role(search, SN_ROLE_HAND, side)->position) <
                       (count > 3 ? 0.9F : 0.45F) * vec3_distance(base, search->nodes[line[1]].position);
    for (int i = 0; i < 3 && i + in_palm < count; i++)
        search->humanoid->nodes[sn_sided(SN_ROLE_THUMB + 3 * finger + i, side)] = line[i + in_palm];
}

static void search_fingers(sn_humanoid_search *search, int side) {
    int32_t below[SEARCH_HAND_NODES] = {search->humanoid->nodes[sn_sided(SN_ROLE_HAND, side)]};
    int count = 1;
    int thumb_digit = 1; /* 3ds Max counts fingers from 0 */
    for (int i = 0; i < count; i++) {
        const sn_search_node *node = &search->nodes[below[i]];
        if (node->name.part == SN_PART_FINGER && node->name.digit == 0) thumb_digit = 0;
        for (int32_t child = node->first_child; child != SN_NONE && count < SEARCH_HAND_NODES;
             child = search->nodes[child].next_sibling)
            below[count++] = child;
    }
    for (int i = 1; i < count; i++) {
        int finger = search_finger_of(search, below[i], thumb_digit);
        if (finger != SN_NONE && search->humanoid->nodes[sn_sided(SN_ROLE_THUMB + 3 * finger, side)] == SN_NONE &&
            search->nodes[below[i]].name.deforms == search->nodes[below[0]].name.deforms)
            search_finger(search, side, finger, below[i], thumb_digit);
    }
}

static bool search_is_on_all_fours(const sn_humanoid_search *search) {
    const sn_vec3 zero = {0, 0, 0};
    sn_vec3 hips = search_midpoint(search, SN_ROLE_UPPER_LEG);
    sn_vec3 shoulders = search_midpoint(search, SN_ROLE_UPPER_ARM);
    sn_vec3 back = vec3_normalize_or(vec3_sub(shoulders, hips), zero);
    sn_vec3 legs = vec3_normalize_or(vec3_sub(search_midpoint(search, SN_ROLE_FOOT), hips), zero);
    sn_vec3 arms = vec3_normalize_or(vec3_sub(search_midpoint(search, SN_ROLE_HAND), shoulders), zero);
    bool has_wings = search->humanoid->unsure[SN_ROLE_LOWER_ARM] && legs.y < -0.7F;
    return fabsf(vec3_dot(back, legs)) < 0.5F && (vec3_dot(legs, arms) > 0.8F || has_wings);
}

static bool search_body(sn_humanoid_search *search, sn_error *error) {
    search_gather(search);
    if (!sn_search_limbs(search, error)) return false;
    if (search_is_on_all_fours(search)) return SN_FAIL(error, SN_ERROR_INVALID, "no humanoid: it stands on four legs");
    search_trunk(search);
    if (!sn_humanoid_check(search->humanoid, search->skeleton, error)) return false;
    search_head(search);
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        search_shoulder(search, side);
        search_toes(search, side);
        search_fingers(search, side);
    }
    return sn_humanoid_check(search->humanoid, search->skeleton, error);
}

static bool humanoid_is_stated(const sn_skeleton *skeleton, sn_humanoid *humanoid) {
    if (!skeleton->roles) return false;
    *humanoid = (sn_humanoid){0};
    for (int role = 0; role < SN_ROLE_COUNT; role++) humanoid->nodes[role] = skeleton->roles[role];
    return sn_humanoid_check(humanoid, skeleton, NULL);
}

bool sn_humanoid_find(const sn_skeleton *skeleton, sn_humanoid *humanoid, sn_error *error) {
    if (humanoid_is_stated(skeleton, humanoid)) return true;
    sn_humanoid_clear(humanoid);
    sn_humanoid_search search = {.skeleton = skeleton, .count = (int32_t)skeleton->node_count, .humanoid = humanoid};
    search.nodes = sn_alloc(sn_skeleton_allocator(skeleton), skeleton->node_count, sizeof *search.nodes, error);
    bool found = search.nodes && search_body(&search, error);
    sn_free(search.nodes);
    if (!found) sn_humanoid_clear(humanoid);
    return found;
}
