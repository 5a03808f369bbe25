/* A skeleton as shapes: a ball on each joint, and a bone from its parent. */
#include "gl/pass.h"

struct sn_gl_bone {
    bool shown;
    bool weighted, carries; /* whether it moves vertices itself; and whether it or any node below moves a mesh */
    uint32_t descendants, limbs, leaves; /* children with and without children of their own */
    bool forks_below;                    /* its limb has several of its own, as hips do */
    bool holder;                         /* it only holds the character */
    int32_t above;                       /* the nearest shown ancestor */
    sn_vec3 color;
    float reach; /* along the bones, from a child of the root */
};

static bool rests_at_origin(const sn_gl_bones *bones, uint32_t node) {
    return vec3_length(mat4_column(&sn_skeleton_rest_matrices(bones->skeleton)[node], 3)) < 1e-5F;
}

/* Returns whether any part is skinned. */
static bool mark_skins(sn_gl_bones *bones, const sn_character *character) {
    uint32_t part_count = 0;
    const sn_part *parts = sn_character_parts(character, &part_count);
    bool skinned = false;
    for (const sn_part *part = parts; part < parts + part_count; part++) {
        const sn_geometry *geometry = part->geometry;
        if (part->rigid) {
            bones->nodes[part->skin->joints[0]].carries = true;
            continue;
        }
        skinned = true;
        for (uint32_t i = 0; i < part->skin->joint_count; i++) bones->nodes[part->skin->joints[i]].shown = true;
        for (size_t i = 0; i < (size_t)geometry->vertex_count * geometry->influence_count; i++)
            bones->nodes[part->skin->joints[geometry->joints[i]]].weighted |= geometry->weights[i] > 0;
    }
    return skinned;
}

static void count_branches(sn_gl_bones *bones) {
    for (uint32_t i = sn_skeleton_node_count(bones->skeleton); i-- > 0;) {
        uint16_t node = sn_skeleton_order(bones->skeleton)[i];
        int32_t parent = sn_skeleton_nodes(bones->skeleton)[node].parent;
        struct sn_gl_bone *bone = &bones->nodes[node];
        bone->carries |= bone->weighted;
        if (parent == SN_NONE) continue;
        struct sn_gl_bone *above = &bones->nodes[parent];
        above->carries |= bone->carries;
        above->descendants += bone->descendants + 1;
        above->leaves += bone->descendants == 0;
        above->limbs += bone->descendants > 0;
        if (bone->descendants)
            above->forks_below = bone->limbs > 1 || (bone->forks_below && rests_at_origin(bones, node));
    }
}

/* Leaves out what would clutter the picture or spoil its framing: control joints that move no vertex, the lights and
 * cameras beside a take, and the roots that stay at the origin while the hips walk away. */
static void choose_nodes(sn_gl_bones *bones, const sn_character *character) {
    bool skinned = mark_skins(bones, character);
    count_branches(bones);
    uint32_t count = sn_skeleton_node_count(bones->skeleton);
    uint32_t largest = 0;
    for (uint32_t i = 0; i < count; i++)
        if (bones->nodes[i].descendants > largest) largest = bones->nodes[i].descendants;
    for (uint32_t i = 0; i < count; i++) {
        uint16_t node = sn_skeleton_order(bones->skeleton)[i];
        int32_t parent = sn_skeleton_nodes(bones->skeleton)[node].parent;
        struct sn_gl_bone *bone = &bones->nodes[node];
        const struct sn_gl_bone *above = parent == SN_NONE ? NULL : &bones->nodes[parent];
        bool at_top = !above || above->holder;
        bool holds_take = bone->forks_below || (bone->leaves > 1 && bone->descendants > bone->leaves + 8);
        bone->holder = at_top && !bone->weighted && rests_at_origin(bones, node) && bone->limbs == 1 && holds_take;
        if (skinned)
            bone->shown &= bone->carries || (above && above->weighted);
        else
            bone->shown = at_top ? bone->carries || bone->descendants >= largest / 8 : above->shown;
        bone->shown &= !bone->holder;
        bone->above = !above || above->shown ? parent : above->above;
    }
}

/* By the side of the root that a node rests on, which tells left limbs from right whatever their names. */
static void choose_colors(sn_gl_bones *bones) {
    static const sn_vec3 right = {0.90F, 0.27F, 0.06F};
    static const sn_vec3 left = {0.06F, 0.36F, 0.85F};
    static const sn_vec3 middle = {0.24F, 0.27F, 0.33F};
    uint32_t count = sn_skeleton_node_count(bones->skeleton);
    const sn_mat4 *rest = sn_skeleton_rest_matrices(bones->skeleton);
    const uint16_t *order = sn_skeleton_order(bones->skeleton);
    const sn_mat4 *root = NULL;
    float size = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!bones->nodes[order[i]].shown) continue;
        if (!root) root = &rest[order[i]];
        size = fmaxf(size, vec3_distance(mat4_column(root, 3), mat4_column(&rest[order[i]], 3)));
    }
    for (uint32_t i = 0; i < count && root; i++) {
        struct sn_gl_bone *bone = &bones->nodes[order[i]];
        float x = rest[order[i]].m[12] - root->m[12];
        bone->color = bone->above < 0 ? middle : bones->nodes[bone->above].color;
        if (fabsf(x) > 0.04F * size) bone->color = x > 0 ? left : right;
    }
}

bool sn_gl_bones_init(sn_gl_bones *bones, const sn_character *character, sn_error *error) {
    bones->skeleton = sn_character_skeleton(character);
    uint32_t count = sn_skeleton_node_count(bones->skeleton);
    bones->nodes = sn_alloc(NULL, count, sizeof *bones->nodes, error);
    if (!bones->nodes) return false;
    choose_nodes(bones, character);
    choose_colors(bones);
    return true;
}

bool sn_gl_bones_show(const sn_gl_bones *bones, uint32_t node) {
    return node < sn_skeleton_node_count(bones->skeleton) && bones->nodes[node].shown;
}

/* The longest chain, which hardly changes with the pose. The root's own bones are left out, as they stretch when a
 * character walks away from its root. */
static float measure(sn_gl_bones *bones, const sn_mat4 *matrices) {
    const uint16_t *order = sn_skeleton_order(bones->skeleton);
    float longest = 0;
    for (uint32_t i = 0; i < sn_skeleton_node_count(bones->skeleton); i++) {
        struct sn_gl_bone *bone = &bones->nodes[order[i]];
        if (!bone->shown || bone->above < 0 || bones->nodes[bone->above].above < 0) continue;
        bone->reach = bones->nodes[bone->above].reach +
                      vec3_distance(mat4_column(&matrices[order[i]], 3), mat4_column(&matrices[bone->above], 3));
        longest = fmaxf(longest, bone->reach);
    }
    return longest;
}

bool sn_gl_bones_add(sn_gl_bones *bones, const sn_mat4 *matrices, float size, sn_gl_shape_list *lists,
                     sn_error *error) {
    float reach = measure(bones, matrices);
    if (reach > 0) size = fminf(size, 1.5F * reach);
    for (uint32_t i = 0; i < sn_skeleton_node_count(bones->skeleton); i++) {
        const struct sn_gl_bone *bone = &bones->nodes[i];
        if (!bone->shown) continue;
        sn_vec3 to = mat4_column(&matrices[i], 3);
        const sn_mat4 *above = &matrices[bone->above < 0 ? i : (uint32_t)bone->above];
        sn_vec3 from = mat4_column(above, 3);
        float length = vec3_distance(from, to);
        float radius = length > 0 ? clamp(0.16F * length, 0.004F * size, 0.019F * size) : 0.012F * size;
        if (!sn_gl_shape_add(&lists[SN_GL_CAPSULES], (sn_gl_shape){.capsule = {to, to, radius, bone->color}}, error))
            return false;
        if (!(length > 0)) continue;
        sn_gl_shape shape = {{from, to, fminf(0.15F * length, 0.042F * size), bone->color},
                             vec3_normalize_or(mat4_column(above, 2), (sn_vec3){0, 0, 1})};
        if (!sn_gl_shape_add(&lists[SN_GL_BONES], shape, error)) return false;
    }
    return true;
}
