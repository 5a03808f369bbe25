/* A skeleton as shapes: a ball on each joint, and a bone from its parent. */
#include "gl/pass.h"

struct sn_gl_bone {
    bool shown;
    int32_t above; /* the nearest shown ancestor */
    sn_vec3 color;
    float reach; /* along the bones, from a child of the root */
};

static void choose_nodes(sn_gl_bones *bones, const sn_character *character) {
    uint32_t part_count = 0;
    const sn_part *parts = sn_character_parts(character, &part_count);
    bool skinned = false;
    for (uint32_t i = 0; i < part_count; i++) {
        if (parts[i].rigid) continue;
        skinned = true;
        for (uint32_t j = 0; j < parts[i].skin->joint_count; j++) bones->nodes[parts[i].skin->joints[j]].shown = true;
    }
    for (uint32_t i = 0; i < sn_skeleton_node_count(bones->skeleton) && !skinned; i++) bones->nodes[i].shown = true;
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
        float x = rest[i].m[12] - root->m[12];
        bones->nodes[i].color = x > 0.03F * size ? left : x < -0.03F * size ? right : middle;
    }
}

bool sn_gl_bones_init(sn_gl_bones *bones, sn_character *character, sn_error *error) {
    bones->skeleton = sn_pose_skeleton(sn_character_pose(character));
    uint32_t count = sn_skeleton_node_count(bones->skeleton);
    bones->nodes = sn_alloc(NULL, count, sizeof *bones->nodes, error);
    if (!bones->nodes) return false;
    choose_nodes(bones, character);
    choose_colors(bones);
    for (uint32_t i = 0; i < count; i++) {
        uint16_t node = sn_skeleton_order(bones->skeleton)[i];
        int32_t parent = sn_skeleton_nodes(bones->skeleton)[node].parent;
        bones->nodes[node].above = parent < 0 || bones->nodes[parent].shown ? parent : bones->nodes[parent].above;
    }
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
    if (reach > 0) size = fminf(size, 2 * reach);
    for (uint32_t i = 0; i < sn_skeleton_node_count(bones->skeleton); i++) {
        const struct sn_gl_bone *bone = &bones->nodes[i];
        if (!bone->shown) continue;
        sn_vec3 to = mat4_column(&matrices[i], 3);
        const sn_mat4 *above = &matrices[bone->above < 0 ? i : (uint32_t)bone->above];
        sn_vec3 from = mat4_column(above, 3);
        float length = vec3_distance(from, to);
        float radius = length > 0 ? clamp(0.16F * length, 0.004F * size, 0.019F * size) : 0.012F * size;
        if (!sn_gl_shape_add(&lists[SN_GL_STICKS], (sn_gl_shape){.stick = {to, to, radius, bone->color}}, error))
            return false;
        if (!(length > 0)) continue;
        sn_gl_shape shape = {{from, to, fminf(0.15F * length, 0.042F * size), bone->color},
                             vec3_normalize_or(mat4_column(above, 2), (sn_vec3){0, 0, 1})};
        if (!sn_gl_shape_add(&lists[SN_GL_BONES], shape, error)) return false;
    }
    return true;
}
