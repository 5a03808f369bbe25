/* Finds arms and legs. A limb is the three joints, along a line of nodes, that names and lengths speak for most. */
#include "rig/retarget/humanoid_search.h"

enum { LIMB_LINE = 16, LIMB_SIBLINGS = 32 };

typedef enum limb_kind { LIMB_LEG, LIMB_ARM } limb_kind;

typedef struct limb_line {
    int32_t nodes[LIMB_LINE + 1];
    int count;
} limb_line;

typedef struct limb_choice {
    int32_t joints[3];
    bool unsure[3];
    float score; /* 0 if there is no limb */
} limb_choice;

/* How strongly a name speaks for each joint of a limb, in tenths. */
static const uint8_t limb_evidence[2][SN_PART_COUNT][3] = {
    {[SN_PART_HIPS] = {5, 0, 0},
     [SN_PART_THIGH] = {10, 0, 0},
     [SN_PART_LEG] = {6, 6, 0},
     [SN_PART_SHIN] = {0, 10, 0},
     [SN_PART_FOOT] = {0, 0, 10}},
    {[SN_PART_SHOULDER] = {5, 0, 0},
     [SN_PART_UPPER_ARM] = {10, 0, 0},
     [SN_PART_ARM] = {8, 5, 0},
     [SN_PART_FOREARM] = {0, 10, 0},
     [SN_PART_HAND] = {0, 0, 10}},
};

static float limb_name_score(const sn_humanoid_search *search, limb_kind kind, int32_t node, int joint) {
    const sn_search_node *it = &search->nodes[node];
    if (it->name.helper || it->name.end) return 0;
    float score = 0.1F * (float)limb_evidence[kind][it->name.part][joint];
    /* Of a bone that is split in segments, the first is the joint. */
    bool repeats = it->parent != SN_NONE && search->nodes[it->parent].name.part == it->name.part &&
                   !search->nodes[it->parent].name.helper;
    return repeats && score > 0.9F ? 0.2F : score;
}

static limb_line limb_line_from(const sn_humanoid_search *search, int32_t node) {
    limb_line line = {0};
    for (; node != SN_NONE && line.count < LIMB_LINE; node = search->nodes[node].main_child)
        line.nodes[line.count++] = node;
    return line;
}

static float limb_distance(const sn_humanoid_search *search, int32_t a, int32_t b) {
    return vec3_distance(search->nodes[a].position, search->nodes[b].position);
}

static limb_choice limb_rate(const sn_humanoid_search *search, limb_kind kind, const limb_line *line, const int at[3]) {
    limb_choice choice = {.joints = {line->nodes[at[0]], line->nodes[at[1]], line->nodes[at[2]]}};
    float upper = limb_distance(search, choice.joints[0], choice.joints[1]);
    float lower = limb_distance(search, choice.joints[1], choice.joints[2]);
    float shorter = fminf(upper, lower);
    if (!(shorter > 0.1F * (upper + lower))) return choice;
    choice.score = 3 + 2 * shorter / fmaxf(search->nodes[line->nodes[0]].reach, upper + lower);
    for (int i = at[0] + 1; i < at[2]; i++)
        if (i != at[1] && !search->nodes[line->nodes[i]].name.helper) choice.score -= 0.2F;
    for (int joint = 0; joint < 3; joint++) {
        float named = limb_name_score(search, kind, choice.joints[joint], joint);
        choice.score += named + (search->nodes[choice.joints[joint]].name.deforms ? 0.5F : 0);
        choice.unsure[joint] = named == 0;
    }
    /* A limb that simply stops there leaves no doubt. */
    if (!choice.unsure[1] && at[2] == at[1] + 1 && at[2] == line->count - 1) choice.unsure[2] = false;
    return choice;
}

static limb_choice limb_choose(const sn_humanoid_search *search, limb_kind kind, const limb_line *line) {
    limb_choice best = {0};
    for (int upper = 0; upper < line->count; upper++) {
        for (int lower = upper + 1; lower < line->count; lower++) {
            for (int end = lower + 1; end < line->count; end++) {
                limb_choice choice = limb_rate(search, kind, line, (const int[]){upper, lower, end});
                if (choice.score > best.score) best = choice;
            }
        }
    }
    return best;
}

static bool limb_may_start(const sn_humanoid_search *search, limb_kind kind, int side, int32_t node) {
    if (node == SN_NONE) return false;
    const sn_joint_name *name = &search->nodes[node].name;
    return name->side == side && !name->helper && limb_evidence[kind][name->part][0] > 0;
}

/* Rigs made for IK often hang their feet from the root. Such a foot is listed in `loose`. */
static void limb_add_loose_end(const sn_humanoid_search *search, limb_kind kind, limb_line *line,
                               const limb_line *loose) {
    for (int i = 0; i < line->count; i++)
        if (limb_name_score(search, kind, line->nodes[i], 2) > 0) return;
    if (line->count < 2 || (kind == LIMB_ARM && line->count > 2)) return;
    int32_t last = line->nodes[line->count - 1];
    int32_t nearest = SN_NONE;
    for (int i = 0; i < loose->count; i++)
        if (nearest == SN_NONE || limb_distance(search, last, loose->nodes[i]) < limb_distance(search, last, nearest))
            nearest = loose->nodes[i];
    if (nearest != SN_NONE) line->nodes[line->count++] = nearest;
}

static limb_choice limb_by_name(const sn_humanoid_search *search, limb_kind kind, int side) {
    limb_line loose = {0};
    for (int32_t node = 0; node < search->count && loose.count < LIMB_LINE; node++)
        if (search->nodes[node].name.side == side && limb_name_score(search, kind, node, 2) > 0.9F)
            loose.nodes[loose.count++] = node;

    limb_choice best = {0};
    float rival = 0;
    for (int32_t node = 0; node < search->count; node++) {
        if (!limb_may_start(search, kind, side, node)) continue;
        int32_t parent = search->nodes[node].parent;
        if (limb_may_start(search, kind, side, parent) && search->nodes[parent].main_child == node) continue;
        limb_line line = limb_line_from(search, node);
        limb_add_loose_end(search, kind, &line, &loose);
        limb_choice choice = limb_choose(search, kind, &line);
        if (choice.joints[0] != best.joints[0]) rival = fmaxf(rival, fminf(choice.score, best.score));
        if (choice.score > best.score + 0.01F) best = choice;
    }
    for (int joint = 0; joint < 3; joint++) best.unsure[joint] |= rival > best.score - 0.2F;
    return best;
}

/* Two branches of one node, whose bones are alike in length. */
typedef struct limb_twins {
    int32_t starts[2];
    float size;
} limb_twins;

static float limb_twin_size(const sn_humanoid_search *search, int32_t a, int32_t b) {
    limb_line lines[2] = {limb_line_from(search, a), limb_line_from(search, b)};
    int count = lines[0].count < lines[1].count ? lines[0].count : lines[1].count;
    float reach = fminf(search->nodes[a].reach, search->nodes[b].reach);
    float difference = 0;
    for (int i = 0; i < count; i++)
        difference =
            fmaxf(difference, fabsf(search->nodes[lines[0].nodes[i]].reach - search->nodes[lines[1].nodes[i]].reach));
    return count >= 3 && difference < 0.15F * reach ? reach - 4 * difference : 0;
}

static limb_twins limb_twins_under(const sn_humanoid_search *search, int32_t parent) {
    int32_t branches[LIMB_SIBLINGS];
    int count = 0;
    limb_twins best = {0};
    for (int32_t child = search->nodes[parent].first_child; child != SN_NONE && count < LIMB_SIBLINGS;
         child = search->nodes[child].next_sibling) {
        if (search->nodes[child].first_child == SN_NONE || search->nodes[child].name.helper) continue;
        for (int i = 0; i < count; i++) {
            float size = limb_twin_size(search, branches[i], child);
            if (size > best.size) best = (limb_twins){{branches[i], child}, size};
        }
        branches[count++] = child;
    }
    return best;
}

/* The two largest pairs of twin branches are the limbs, and the arms branch off further from the root. */
static bool limb_by_shape(const sn_humanoid_search *search, limb_choice limbs[2][2]) {
    limb_twins pairs[2] = {0};
    for (int32_t i = 0; i < search->count; i++) {
        limb_twins twins = limb_twins_under(search, search->skeleton->order[i]);
        int smaller = pairs[LIMB_LEG].size < pairs[LIMB_ARM].size ? LIMB_LEG : LIMB_ARM;
        if (twins.size <= pairs[smaller].size) continue;
        if (smaller == LIMB_LEG) pairs[LIMB_LEG] = pairs[LIMB_ARM];
        pairs[LIMB_ARM] = twins;
    }
    if (!(pairs[LIMB_LEG].size > 0.3F * pairs[LIMB_ARM].size && pairs[LIMB_ARM].size > 0.3F * pairs[LIMB_LEG].size))
        return false;
    for (limb_kind kind = LIMB_LEG; kind <= LIMB_ARM; kind++) {
        for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
            limb_line line = limb_line_from(search, pairs[kind].starts[side]);
            limbs[kind][side] = limb_choose(search, kind, &line);
            if (!(limbs[kind][side].score > 0)) return false;
        }
    }
    return true;
}

static sn_vec3 limb_span(const sn_humanoid_search *search, int32_t from, int32_t to) {
    return vec3_sub(search->nodes[to].position, search->nodes[from].position);
}

/* Toward the body's left, going by where toes and knees point. Its length is the confidence, and 0 unless it stands. */
static sn_vec3 limb_leftward(const sn_humanoid_search *search, limb_choice limbs[2][2]) {
    const sn_vec3 zero = {0, 0, 0};
    sn_vec3 left = zero;
    for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
        const int32_t *leg = limbs[LIMB_LEG][side].joints;
        sn_vec3 up = vec3_normalize_or(limb_span(search, leg[2], leg[0]), zero);
        if (vec3_dot(up, vec3_normalize_or(limb_span(search, leg[0], limbs[LIMB_ARM][side].joints[0]), zero)) < 0.5F)
            return zero;
        limb_line foot = limb_line_from(search, leg[2]);
        sn_vec3 ahead =
            vec3_add(limb_span(search, leg[2], foot.nodes[foot.count - 1]), limb_span(search, leg[0], leg[1]));
        left = vec3_add(left, vec3_scale(vec3_cross(up, ahead), 0.5F / limb_distance(search, leg[0], leg[2])));
    }
    return left;
}

/* Puts the left limb of a pair first. Shape overrules names only where it is clear, as in a mirrored export. */
static void limb_sort_sides(const sn_humanoid_search *search, limb_choice pair[2], sn_vec3 left) {
    int named = search->nodes[pair[0].joints[1]].name.side;
    sn_vec3 across = vec3_normalize_or(limb_span(search, pair[1].joints[0], pair[0].joints[0]), (sn_vec3){0, 0, 0});
    float agreement = vec3_dot(across, left);
    bool by_shape = named == SN_NO_SIDE || fabsf(agreement) > 0.08F;
    bool swap = by_shape ? agreement < 0 : named == SN_RIGHT;
    if (named != (swap ? SN_RIGHT : SN_LEFT)) pair[0].unsure[0] = pair[1].unsure[0] = true;
    limb_choice first = pair[swap];
    pair[1] = pair[!swap];
    pair[0] = first;
}

bool sn_search_limbs(sn_humanoid_search *search, sn_error *error) {
    static const char *const labels[2][2] = {{"left leg", "right leg"}, {"left arm", "right arm"}};
    limb_choice limbs[2][2];
    const char *missing = NULL;
    for (limb_kind kind = LIMB_LEG; kind <= LIMB_ARM; kind++) {
        for (int side = SN_LEFT; side <= SN_RIGHT; side++) {
            limbs[kind][side] = limb_by_name(search, kind, side);
            if (!missing && !(limbs[kind][side].score > 0)) missing = labels[kind][side];
        }
    }
    if (missing && !limb_by_shape(search, limbs))
        return SN_FAIL(error, SN_ERROR_INVALID, "no humanoid: neither names nor shape show a %s of three joints",
                       missing);

    sn_vec3 left = limb_leftward(search, limbs);
    for (limb_kind kind = LIMB_LEG; kind <= LIMB_ARM; kind++) {
        limb_sort_sides(search, limbs[kind], left);
        for (int i = 0; i < 6; i++) {
            int role = sn_sided((kind == LIMB_LEG ? SN_ROLE_UPPER_LEG : SN_ROLE_UPPER_ARM) + i % 3, i / 3);
            search->humanoid->nodes[role] = limbs[kind][i / 3].joints[i % 3];
            search->humanoid->unsure[role] = limbs[kind][i / 3].unsure[i % 3];
        }
    }
    return true;
}
