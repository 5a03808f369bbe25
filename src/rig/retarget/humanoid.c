/* Finds the rest of a humanoid from its limbs. */
#include "rig/retarget/survey.h"

static void survey_gather(sn_survey *survey) {
    const sn_skeleton *skeleton = survey->skeleton;
    for (int32_t i = 0; i < survey->count; i++)
        survey->nodes[i] = (sn_surveyed){.name = sn_joint_name_read(skeleton->nodes[i].name),
                                         .at = mat4_column(&skeleton->rest_matrices[i], 3),
                                         .parent = skeleton->nodes[i].parent,
                                         .first_child = SN_NONE,
                                         .next_sibling = SN_NONE,
                                         .main_child = SN_NONE};
    for (int32_t i = survey->count; i-- > 0;) {
        int32_t index = skeleton->order[i];
        sn_surveyed *node = &survey->nodes[index];
        if (node->main_child != SN_NONE) {
            node->named = survey->nodes[node->main_child].named;
            node->reach = survey->nodes[node->main_child].reach;
        }
        if (node->name.part && !node->name.helper && !node->name.end) node->named += node->name.deforms ? 4 : 1;
        if (node->parent == SN_NONE) continue;
        sn_surveyed *parent = &survey->nodes[node->parent];
        node->reach += vec3_distance(node->at, parent->at);
        node->next_sibling = parent->first_child;
        parent->first_child = index;
        const sn_surveyed *main = parent->main_child == SN_NONE ? NULL : &survey->nodes[parent->main_child];
        if (!main || node->named > main->named || (node->named == main->named && node->reach >= main->reach))
            parent->main_child = index;
    }
}

static const sn_surveyed *survey_role(const sn_survey *survey, int role, int side) {
    return &survey->nodes[survey->humanoid->nodes[sn_sided(role, side)]];
}

static sn_vec3 survey_between(const sn_survey *survey, int role) {
    return vec3_lerp(survey_role(survey, role, SN_LEFT)->at, survey_role(survey, role, SN_RIGHT)->at, 0.5F);
}

static int32_t survey_fork(const sn_survey *survey, int role) {
    const int32_t *roles = survey->humanoid->nodes;
    return sn_node_common_ancestor(survey->skeleton, roles[role], roles[sn_role_twin(role)]);
}

static bool survey_is(const sn_survey *survey, int32_t node, sn_body_part part) {
    if (node == SN_NONE) return false;
    const sn_joint_name *name = &survey->nodes[node].name;
    return name->part == part && !name->end && (!name->helper || part == SN_PART_NECK);
}

static bool survey_is_trunk(const sn_survey *survey, int32_t node) {
    return (survey_is(survey, node, SN_PART_HIPS) || survey_is(survey, node, SN_PART_SPINE) ||
            survey_is(survey, node, SN_PART_NECK) || survey_is(survey, node, SN_PART_HEAD)) &&
           survey->nodes[node].name.side == SN_NO_SIDE;
}

static int32_t survey_trunk_child(const sn_survey *survey, int32_t node) {
    int32_t best = SN_NONE;
    for (int32_t child = survey->nodes[node].first_child; child != SN_NONE; child = survey->nodes[child].next_sibling)
        if (survey_is_trunk(survey, child) &&
            (best == SN_NONE || survey->nodes[child].named > survey->nodes[best].named))
            best = child;
    return best;
}

/* A spine that the limbs do not hang from, as Rigify exports it. */
static bool survey_loose_trunk(sn_survey *survey, bool deforms) {
    int32_t hips = SN_NONE;
    for (int32_t i = 0; i < survey->count && hips == SN_NONE; i++) {
        int32_t node = survey->skeleton->order[i];
        if (survey_is_trunk(survey, node) && survey->nodes[node].name.deforms == deforms &&
            survey_trunk_child(survey, node) != SN_NONE)
            hips = node;
    }
    if (hips == SN_NONE) return false;
    sn_vec3 base = survey->nodes[hips].at;
    sn_vec3 up = vec3_sub(survey_between(survey, SN_ROLE_UPPER_ARM), base);
    int32_t chest = survey_trunk_child(survey, hips);
    for (int32_t node = chest; survey_is(survey, node, SN_PART_SPINE); node = survey_trunk_child(survey, node))
        if (vec3_dot(vec3_sub(survey->nodes[node].at, base), up) < 0.95F * vec3_dot(up, up)) chest = node;
    survey->humanoid->nodes[SN_ROLE_HIPS] = hips;
    survey->humanoid->nodes[SN_ROLE_CHEST] = chest;
    return true;
}

static void survey_trunk(sn_survey *survey) {
    int32_t chest = survey_fork(survey, SN_ROLE_UPPER_ARM);
    int32_t hips = sn_node_common_ancestor(survey->skeleton, survey_fork(survey, SN_ROLE_UPPER_LEG), chest);
    bool deforms = survey_role(survey, SN_ROLE_UPPER_LEG, SN_LEFT)->name.deforms;
    bool loose = hips == SN_NONE || hips == chest || (deforms && !survey->nodes[hips].name.deforms);
    if (loose && !(survey_is_trunk(survey, hips) && !deforms) && survey_loose_trunk(survey, deforms)) return;
    if (hips == SN_NONE) return;

    /* 3ds Max hangs the thighs from the first spine joint, and the collar bones from the neck. */
    if (survey_is(survey, hips, SN_PART_SPINE) && survey_is(survey, survey->nodes[hips].parent, SN_PART_HIPS))
        hips = survey->nodes[hips].parent;
    while (chest != hips && survey_is(survey, chest, SN_PART_NECK)) chest = survey->nodes[chest].parent;
    survey->humanoid->nodes[SN_ROLE_HIPS] = hips;
    survey->humanoid->nodes[SN_ROLE_CHEST] = chest == hips ? SN_NONE : chest;
    survey->humanoid->unsure[SN_ROLE_HIPS] =
        survey->humanoid->unsure[SN_ROLE_UPPER_LEG] && !survey_is_trunk(survey, hips);
}

/* The child that goes furthest along `up` and stays near that line. */
static int32_t survey_upward_child(const sn_survey *survey, int32_t node, sn_vec3 up) {
    int32_t best = SN_NONE;
    float furthest = 0;
    for (int32_t child = survey->nodes[node].first_child; child != SN_NONE; child = survey->nodes[child].next_sibling) {
        const sn_surveyed *it = &survey->nodes[child];
        if (it->name.side != SN_NO_SIDE || it->name.helper || it->name.end) continue;
        sn_vec3 bone =
            vec3_sub(survey->nodes[it->main_child == SN_NONE ? child : it->main_child].at, survey->nodes[node].at);
        float rise = vec3_dot(bone, up) - vec3_length(ik_across(bone, up));
        if (rise <= furthest) continue;
        furthest = rise;
        best = child;
    }
    return best;
}

static void survey_head(sn_survey *survey) {
    int32_t *roles = survey->humanoid->nodes;
    int32_t chest = roles[SN_ROLE_CHEST] != SN_NONE ? roles[SN_ROLE_CHEST] : roles[SN_ROLE_HIPS];
    int32_t head = chest;
    while (!survey_is(survey, head, SN_PART_HEAD) && survey_trunk_child(survey, head) != SN_NONE)
        head = survey_trunk_child(survey, head);
    bool named = head != chest && !survey_is(survey, head, SN_PART_NECK);
    sn_vec3 up = vec3_sub(survey_between(survey, SN_ROLE_UPPER_ARM), survey_between(survey, SN_ROLE_UPPER_LEG));
    up = vec3_normalize_or(up, (sn_vec3){0, 1, 0});
    for (int steps = head == chest ? 2 : 1; !named && steps > 0; steps--) {
        int32_t next = survey_upward_child(survey, head, up);
        if (next != SN_NONE) head = next;
    }
    if (head == chest) return;
    roles[SN_ROLE_HEAD] = head;
    survey->humanoid->unsure[SN_ROLE_HEAD] = !named;
}

static bool survey_is_collar(const sn_survey *survey, int32_t node) {
    return survey_is(survey, node, SN_PART_COLLAR) || survey_is(survey, node, SN_PART_SHOULDER);
}

static void survey_shoulder(sn_survey *survey, int side) {
    const int32_t *roles = survey->humanoid->nodes;
    const sn_surveyed *arm = survey_role(survey, SN_ROLE_UPPER_ARM, side);
    int32_t fork = survey_fork(survey, SN_ROLE_UPPER_ARM);
    int32_t found = SN_NONE;
    for (int32_t node = arm->parent; node != fork; node = survey->nodes[node].parent)
        if (survey_is_collar(survey, node) || (found == SN_NONE && !survey->nodes[node].name.helper)) found = node;
    if (!sn_node_is_within(survey->skeleton, fork, roles[SN_ROLE_HIPS])) {
        found = SN_NONE;
        for (int32_t node = 0; node < survey->count && found == SN_NONE; node++) {
            const sn_joint_name *name = &survey->nodes[node].name;
            if (survey_is_collar(survey, node) && name->side == arm->name.side && name->deforms == arm->name.deforms &&
                &survey->nodes[node] != arm)
                found = node;
        }
    }
    survey->humanoid->nodes[sn_sided(SN_ROLE_SHOULDER, side)] = found;
    survey->humanoid->unsure[sn_sided(SN_ROLE_SHOULDER, side)] = found != SN_NONE && !survey_is_collar(survey, found);
}

/* Separate toes have no one joint that bends them all. */
static void survey_toes(sn_survey *survey, int side) {
    const sn_surveyed *foot = survey_role(survey, SN_ROLE_FOOT, side);
    int32_t toes = foot->main_child;
    int named = 0;
    for (int32_t child = foot->first_child; child != SN_NONE; child = survey->nodes[child].next_sibling) {
        if (!survey_is(survey, child, SN_PART_TOE) || survey->nodes[child].name.deforms != foot->name.deforms) continue;
        toes = child;
        named++;
    }
    if (toes == SN_NONE || named > 1 || survey->nodes[toes].name.end || survey->nodes[toes].name.helper) return;
    survey->humanoid->nodes[sn_sided(SN_ROLE_TOES, side)] = toes;
    survey->humanoid->unsure[sn_sided(SN_ROLE_TOES, side)] = !survey->nodes[toes].name.part;
}

enum { SURVEY_HAND_NODES = 256 };

/* From 0 for the thumb to 4, or SN_NONE. */
static int survey_finger_of(const sn_survey *survey, int32_t node, int thumb_digit) {
    const sn_joint_name *name = &survey->nodes[node].name;
    if (name->helper || name->end || name->part < SN_PART_THUMB || name->part > SN_PART_FINGER) return SN_NONE;
    int finger = name->part == SN_PART_FINGER ? name->digit - thumb_digit : (int)name->part - SN_PART_THUMB;
    return finger >= 0 && finger < 5 ? finger : SN_NONE;
}

static void survey_finger(sn_survey *survey, int side, int finger, int32_t node, int thumb_digit) {
    int32_t line[4];
    int count = 0;
    while (node != SN_NONE && count < 4) {
        line[count++] = node;
        node = survey->nodes[node].first_child;
        while (node != SN_NONE && survey_finger_of(survey, node, thumb_digit) != finger)
            node = survey->nodes[node].next_sibling;
    }
    /* A finger of one joint stands for the whole hand's, as in CMU's takes. */
    if (count < 2) return;
    sn_vec3 base = survey->nodes[line[0]].at;
    bool in_palm = finger > 0 && count > 2 &&
                   vec3_distance(base, survey_role(survey, SN_ROLE_HAND, side)->at) <
                       (count > 3 ? 0.9F : 0.45F) * vec3_distance(base, survey->nodes[line[1]].at);
    for (int i = 0; i < 3 && i + in_palm < count; i++)
        survey->humanoid->nodes[sn_sided(SN_ROLE_THUMB + 3 * finger + i, side)] = line[i + in_palm];
}

static void survey_fingers(sn_survey *survey, int side) {
    int32_t below[SURVEY_HAND_NODES] = {survey->humanoid->nodes[sn_sided(SN_ROLE_HAND, side)]};
    int count = 1;
    int thumb_digit = 1; /* 3ds Max counts fingers from 0 */
    for (int i = 0; i < count; i++) {
        const sn_surveyed *node = &survey->nodes[below[i]];
        if (node->name.part == SN_PART_FINGER && node->name.digit == 0) thumb_digit = 0;
        for (int32_t child = node->first_child; child != SN_NONE && count < SURVEY_HAND_NODES;
             child = survey->nodes[child].next_sibling)
            below[count++] = child;
    }
    for (int i = 1; i < count; i++) {
        int finger = survey_finger_of(survey, below[i], thumb_digit);
        if (finger != SN_NONE && survey->humanoid->nodes[sn_sided(SN_ROLE_THUMB + 3 * finger, side)] == SN_NONE &&
            survey->nodes[below[i]].name.deforms == survey->nodes[below[0]].name.deforms)
            survey_finger(survey, side, finger, below[i], thumb_digit);
    }
}

static bool survey_is_on_all_fours(const sn_survey *survey) {
    const sn_vec3 zero = {0, 0, 0};
    sn_vec3 hips = survey_between(survey, SN_ROLE_UPPER_LEG);
    sn_vec3 shoulders = survey_between(survey, SN_ROLE_UPPER_ARM);
    sn_vec3 back = vec3_normalize_or(vec3_sub(shoulders, hips), zero);
    sn_vec3 legs = vec3_normalize_or(vec3_sub(survey_between(survey, SN_ROLE_FOOT), hips), zero);
    sn_vec3 arms = vec3_normalize_or(vec3_sub(survey_between(survey, SN_ROLE_HAND), shoulders), zero);
    bool has_wings = survey->humanoid->unsure[SN_ROLE_LOWER_ARM] && legs.y < -0.7F;
    return fabsf(vec3_dot(back, legs)) < 0.5F && (vec3_dot(legs, arms) > 0.8F || has_wings);
}

static bool survey_body(sn_survey *survey, sn_error *error) {
    survey_gather(survey);
    if (!sn_survey_limbs(survey, error)) return false;
    if (survey_is_on_all_fours(survey)) return SN_FAIL(error, SN_ERROR_INVALID, "no humanoid: it stands on four legs");
    survey_trunk(survey);
    if (!sn_humanoid_check(survey->humanoid, survey->skeleton, error)) return false;
    survey_head(survey);
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        survey_shoulder(survey, side);
        survey_toes(survey, side);
        survey_fingers(survey, side);
    }
    return sn_humanoid_check(survey->humanoid, survey->skeleton, error);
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
    sn_survey survey = {.skeleton = skeleton, .count = (int32_t)skeleton->node_count, .humanoid = humanoid};
    survey.nodes = sn_alloc(sn_skeleton_allocator(skeleton), skeleton->node_count, sizeof *survey.nodes, error);
    bool found = survey.nodes && survey_body(&survey, error);
    sn_free(survey.nodes);
    if (!found) sn_humanoid_clear(humanoid);
    return found;
}
