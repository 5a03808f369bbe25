/* A reflection is a half turn about its normal, negated. The signs cancel in rotations, so quaternions can do it. */
#include "rig/retarget/mirror.h"

#include <stdlib.h>

/* A node or a morph, by what it hangs from and its name. */
typedef struct mirror_key {
    uint64_t stem;
    int32_t owner, index;
    uint8_t side;
} mirror_key;

static int mirror_compare(const void *first, const void *second) {
    const mirror_key *a = first;
    const mirror_key *b = second;
    if (a->owner != b->owner) return a->owner < b->owner ? -1 : 1;
    if (a->stem != b->stem) return a->stem < b->stem ? -1 : 1;
    return a->side - b->side;
}

static mirror_key mirror_key_of(const char *name, int32_t owner, uint32_t index) {
    sn_joint_name read = sn_joint_name_read(name);
    return (mirror_key){read.stem, owner, (int32_t)index, read.side};
}

/* The one item of `owner` with the same name for the other side. */
static int32_t mirror_find(const mirror_key *keys, uint32_t count, const char *name, int32_t owner) {
    mirror_key wanted = mirror_key_of(name, owner, 0);
    if (wanted.side != SN_NO_SIDE) wanted.side = !wanted.side;
    const mirror_key *found = bsearch(&wanted, keys, count, sizeof *keys, mirror_compare);
    if (!found || (found > keys && !mirror_compare(found - 1, found)) ||
        (found + 1 < keys + count && !mirror_compare(found + 1, found)))
        return SN_NONE;
    return found->index;
}

/* Pairs two joints and the nodes above them, if they are equally far below where they fork. What holds both sides is
 * its own twin, whatever its name. */
static void mirror_pair_line(sn_mirror *mirror, int32_t left, int32_t right) {
    const sn_node *nodes = mirror->skeleton->nodes;
    int32_t fork = sn_node_common_ancestor(mirror->skeleton, left, right);
    for (int32_t node = fork; node != SN_NONE && mirror->nodes[node].twin == SN_NONE; node = nodes[node].parent)
        mirror->nodes[node].twin = node;
    int32_t a = left;
    int32_t b = right;
    for (; a != fork && b != fork; b = nodes[b].parent) a = nodes[a].parent;
    for (; a == b && left != fork; left = nodes[left].parent, right = nodes[right].parent) {
        if (mirror->nodes[left].twin != SN_NONE || mirror->nodes[right].twin != SN_NONE) return;
        mirror->nodes[left].twin = right;
        mirror->nodes[right].twin = left;
    }
}

static void mirror_pair_nodes(sn_mirror *mirror, const sn_humanoid *humanoid, mirror_key *keys) {
    const sn_skeleton *skeleton = mirror->skeleton;
    for (uint32_t node = 0; node < skeleton->node_count; node++) {
        mirror->nodes[node].twin = SN_NONE;
        keys[node] = mirror_key_of(skeleton->nodes[node].name, skeleton->nodes[node].parent, node);
    }
    qsort(keys, skeleton->node_count, sizeof *keys, mirror_compare);
    for (int role = SN_ROLE_UPPER_LEG; role < sn_role_twin(role); role++)
        if (humanoid->nodes[role] != SN_NONE && humanoid->nodes[sn_role_twin(role)] != SN_NONE)
            mirror_pair_line(mirror, humanoid->nodes[role], humanoid->nodes[sn_role_twin(role)]);

    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        int32_t node = skeleton->order[i];
        int32_t parent = skeleton->nodes[node].parent;
        int32_t owner = parent == SN_NONE ? SN_NONE : mirror->nodes[parent].twin;
        if (mirror->nodes[node].twin != SN_NONE || (parent != SN_NONE && owner == SN_NONE)) continue;
        int32_t twin = mirror_find(keys, skeleton->node_count, skeleton->nodes[node].name, owner);
        if (twin == SN_NONE && owner == parent && sn_joint_name_read(skeleton->nodes[node].name).side == SN_NO_SIDE)
            twin = node;
        if (twin == SN_NONE || mirror->nodes[twin].twin != SN_NONE) continue;
        mirror->nodes[node].twin = twin;
        mirror->nodes[twin].twin = node;
    }
}

/* A node is mirrored in its parent's space, so both parents need twins. */
static void mirror_drop_orphans(sn_mirror *mirror) {
    const sn_skeleton *skeleton = mirror->skeleton;
    for (uint32_t i = skeleton->root_count; i < skeleton->node_count; i++) {
        sn_mirrored *node = &mirror->nodes[skeleton->order[i]];
        if (node->twin == SN_NONE || mirror->nodes[skeleton->order_parents[i]].twin != SN_NONE) continue;
        mirror->nodes[node->twin].twin = SN_NONE;
        node->twin = SN_NONE;
    }
}

static void mirror_pair_morphs(sn_mirror *mirror, mirror_key *keys) {
    const sn_skeleton *skeleton = mirror->skeleton;
    for (uint32_t morph = 0; morph < skeleton->morph_count; morph++) {
        mirror->morph_twins[morph] = (int32_t)morph;
        keys[morph] = mirror_key_of(skeleton->morphs[morph].name, skeleton->morphs[morph].node, morph);
    }
    qsort(keys, skeleton->morph_count, sizeof *keys, mirror_compare);
    for (int32_t morph = 0; morph < (int32_t)skeleton->morph_count; morph++) {
        int32_t owner = skeleton->morphs[morph].node;
        if (sn_mirror_twin(mirror, owner) != SN_NONE) owner = sn_mirror_twin(mirror, owner);
        int32_t twin = mirror_find(keys, skeleton->morph_count, skeleton->morphs[morph].name, owner);
        if (twin == SN_NONE || mirror->morph_twins[twin] != twin || mirror->morph_twins[morph] != morph) continue;
        mirror->morph_twins[morph] = twin;
        mirror->morph_twins[twin] = morph;
    }
}

/* The frame whose X is the mirror's normal: the way that twins lie apart, or an axis if that is near. */
static sn_quat mirror_plane(const sn_mirror *mirror, const sn_reference_rig *rig) {
    const sn_vec3 x = {1, 0, 0};
    if (rig->is_humanoid && !rig->stands) return quat_identity();
    sn_vec3 sum = {0, 0, 0};
    for (int32_t node = 0; node < (int32_t)mirror->skeleton->node_count; node++) {
        if (mirror->nodes[node].twin <= node) continue;
        sn_vec3 apart = vec3_sub(rig->bones[node].position, rig->bones[mirror->nodes[node].twin].position);
        sum = vec3_add(sum, vec3_scale(apart, vec3_dot(apart, sum) < 0 ? -1.0F : 1.0F));
    }
    sum = vec3_normalize_or(sum, x);
    return ik_swing(x, vec3_dot(sum, sn_nearest_axis(sum)) > 0.98F ? sn_nearest_axis(sum) : sum);
}

/* From a node's axes to its twin's, through the mirror. */
static sn_quat mirror_basis(const sn_mirror *mirror, const sn_reference_rig *rig, sn_quat plane, int32_t node) {
    const sn_quat half_turn = {1, 0, 0, 0};
    sn_quat own = node == SN_NONE ? plane : sn_bone_frame(&rig->bones[node]);
    sn_quat other = node == SN_NONE ? plane : sn_bone_frame(&rig->bones[mirror->nodes[node].twin]);
    sn_quat basis = quat_normalize(quat_mul(quat_mul(other, half_turn), quat_conjugate(own)));
    return mirror->snaps ? sn_snap_frame(quat_identity(), basis, 30) : basis;
}

static bool mirror_is_lopsided(const sn_reference_rig *rig, sn_quat plane) {
    for (int role = SN_ROLE_UPPER_LEG; role <= SN_ROLE_HAND; role++) {
        const sn_bone *left = sn_rig_bone(rig, role, SN_LEFT);
        const sn_bone *right = sn_rig_bone(rig, role, SN_RIGHT);
        sn_vec3 apart =
            left && right ? sn_unrotate(plane, vec3_sub(left->position, right->position)) : (sn_vec3){0, 0, 0};
        if (hypotf(apart.y, apart.z) > 0.02F * rig->leg_length) return true;
    }
    return false;
}

/* Whether the rig's two sides have the same axes, but for their order and signs. Most do. */
static bool mirror_axes_are_alike(const sn_mirror *mirror, const sn_reference_rig *rig, sn_quat plane) {
    int alike = 0;
    for (int role = 0; role <= SN_ROLE_HAND; role++) {
        int32_t node = rig->humanoid.nodes[role];
        if (sn_mirror_twin(mirror, node) == SN_NONE) continue;
        sn_quat basis = mirror_basis(mirror, rig, plane, node);
        alike += quat_angle(basis, sn_snap_frame(quat_identity(), basis, 180)) < 0.35F ? 1 : -3;
    }
    return alike > 0;
}

static float mirror_ratio(float own, float other) { return isfinite(own / other) ? own / other : 1; }

static void mirror_relate(sn_mirror *mirror, const sn_reference_rig *rig, sn_quat plane, int32_t index,
                          bool keeps_place) {
    const sn_skeleton *skeleton = mirror->skeleton;
    sn_mirrored *node = &mirror->nodes[index];
    int32_t parent = skeleton->nodes[index].parent;
    sn_transform own = sn_pose_transform(rig->reference, index);
    sn_transform twin = sn_pose_transform(rig->reference, node->twin);
    sn_quat basis = mirror_basis(mirror, rig, plane, index);
    node->before = quat_conjugate(mirror_basis(mirror, rig, plane, parent));
    node->after = quat_mul(quat_mul(sn_scale_flip(twin.scale), basis), sn_scale_flip(own.scale));
    node->stretch = -1;
    if (parent != SN_NONE)
        node->stretch = -cbrtf(mirror_ratio(mat4_determinant(&skeleton->rest_matrices[mirror->nodes[parent].twin]),
                                            mat4_determinant(&skeleton->rest_matrices[parent])));
    node->shift = vec3_scale(vec3_sub(own.position, sn_mirrored_movement(node, twin.position)), keeps_place);

    sn_mat4 axes = mat4_from_transform((sn_transform){{0, 0, 0}, basis, {1, 1, 1}});
    for (size_t i = 0; i < 3; i++) {
        sn_vec3 axis = sn_nearest_axis(mat4_column(&axes, i));
        node->axes[i] = (uint8_t)(axis.x != 0 ? 0 : axis.y != 0 ? 1 : 2);
    }
    sn_vec3 scale = sn_mirrored_axes(node, twin.scale);
    node->ratios = (sn_vec3){mirror_ratio(own.scale.x, scale.x), mirror_ratio(own.scale.y, scale.y),
                             mirror_ratio(own.scale.z, scale.z)};
}

/* A symmetric rest pose mirrors to itself. For a humanoid with any other, the bones' frames say what is symmetric. */
static void mirror_relate_all(sn_mirror *mirror, sn_reference_rig *rig) {
    const sn_skeleton *skeleton = mirror->skeleton;
    sn_quat plane = mirror_plane(mirror, rig);
    bool posed = rig->is_humanoid && (!rig->stands || mirror_is_lopsided(rig, plane));
    mirror->snaps = posed && mirror_axes_are_alike(mirror, rig, plane);
    int32_t hips = rig->humanoid.nodes[SN_ROLE_HIPS];
    for (uint32_t node = 0; node < skeleton->node_count; node++)
        if (!posed || rig->bones[node].outside) rig->bones[node].frame = plane;
    for (int32_t node = 0; node < (int32_t)skeleton->node_count; node++)
        if (mirror->nodes[node].twin != SN_NONE) mirror_relate(mirror, rig, plane, node, true);
    for (int32_t node = hips; posed && node != SN_NONE; node = skeleton->nodes[node].parent)
        if (mirror->nodes[node].twin != SN_NONE) mirror_relate(mirror, rig, plane, node, false);
}

/* A lane with no twin, or no node, copies itself. */
static void mirror_spread_lane(const sn_mirror *mirror, uint32_t index) {
    sn_mirrored node = {(int32_t)index, quat_identity(), quat_identity(), 1, {0, 0, 0}, {0, 1, 2}, {1, 1, 1}};
    if (sn_mirror_twin(mirror, (int32_t)index) != SN_NONE) node = mirror->nodes[index];
    sn_mirror_group *group = &mirror->groups[index / SN_LANES];
    uint32_t lane = index % SN_LANES;
    group->twins[lane] = (uint32_t)node.twin / SN_LANES * SN_LANES * SN_POSE_ROWS + (uint32_t)node.twin % SN_LANES;
    sn_mat4 movement =
        mat4_from_transform((sn_transform){node.shift, node.before, {node.stretch, node.stretch, node.stretch}});
    float values[3][4];
    quat_store(node.before, values[0]);
    quat_store(node.after, values[1]);
    vec3_store(node.ratios, values[2]);
    for (uint32_t row = 0; row < 4; row++) {
        group->before[row][lane] = values[0][row];
        group->after[row][lane] = values[1][row];
    }
    for (uint32_t row = 0; row < 3; row++) {
        group->scales[row][lane] = group->twins[lane] + (SN_ROW_SCALE + node.axes[row]) * SN_LANES;
        group->ratios[row][lane] = values[2][row];
        group->shift[row][lane] = movement.m[12 + row];
        for (uint32_t i = 0; i < 3; i++) group->position[i][row][lane] = movement.m[4 * i + row];
    }
}

static bool mirror_fill(sn_mirror *mirror, const sn_retarget_desc *motion, sn_arena *work, sn_error *error) {
    const sn_skeleton *skeleton = mirror->skeleton;
    mirror->nodes = sn_arena_alloc(&mirror->arena, skeleton->node_count, sizeof *mirror->nodes, error);
    mirror->morph_twins = sn_arena_alloc(&mirror->arena, skeleton->morph_count, sizeof(int32_t), error);
    mirror_key *keys = sn_arena_alloc(work, skeleton->node_count + skeleton->morph_count, sizeof *keys, error);
    sn_reference_rig rig;
    if (!mirror->nodes || !mirror->morph_twins || !keys || !sn_rig_init(&rig, skeleton, work, error) ||
        !sn_rig_find_roles(&rig, NULL, false, error))
        return false;
    if (rig.humanoid.nodes[SN_ROLE_HIPS] != SN_NONE && !sn_rig_find_frames(&rig, motion, work, error)) return false;
    mirror_pair_nodes(mirror, &rig.humanoid, keys);
    mirror_drop_orphans(mirror);
    mirror_pair_morphs(mirror, keys);
    mirror_relate_all(mirror, &rig);
    uint32_t groups = sn_group_count(skeleton->node_count);
    mirror->groups = sn_arena_alloc(&mirror->arena, groups, sizeof *mirror->groups, error);
    for (uint32_t lane = 0; mirror->groups && lane < groups * SN_LANES; lane++) mirror_spread_lane(mirror, lane);
    return mirror->groups != NULL;
}

sn_mirror *sn_mirror_create(const sn_skeleton *skeleton, const sn_pose *const *samples, uint32_t sample_count,
                            sn_error *error) {
    const sn_retarget_desc motion = {.samples = samples, .sample_count = sample_count};
    if (!sn_motion_check(skeleton, &motion, error)) return NULL;
    sn_mirror *mirror = sn_alloc(sn_skeleton_allocator(skeleton), 1, sizeof *mirror, error);
    if (!mirror) return NULL;
    mirror->skeleton = skeleton;
    mirror->arena.allocator = *sn_skeleton_allocator(skeleton);
    sn_arena work = {.allocator = mirror->arena.allocator};
    bool made = mirror_fill(mirror, &motion, &work, error);
    sn_arena_free(&work);
    if (made) return mirror;
    sn_mirror_destroy(mirror);
    return NULL;
}

void sn_mirror_destroy(sn_mirror *mirror) {
    if (!mirror) return;
    sn_arena_free(&mirror->arena);
    sn_free(mirror);
}

int32_t sn_mirror_twin(const sn_mirror *mirror, int32_t node) {
    return ik_has_node(mirror->skeleton, node) ? mirror->nodes[node].twin : SN_NONE;
}

void sn_mirror_pose(const sn_mirror *mirror, const sn_pose *from, sn_pose *to) {
    const sn_skeleton *skeleton = mirror->skeleton;
    if (from->skeleton != skeleton || to->skeleton != skeleton) return;
    sn_scratch stack;
    if (from == to) {
        sn_pose *copy;
        sn_pose_temporaries(to, &stack, &copy, 1);
        sn_pose_copy(from, copy);
        from = copy;
    }
    SN_WIDE_PICK(to->simd, sn_mirror_groups)(mirror->groups, sn_pose_groups(from), sn_pose_groups(to), to->group_count);
    for (uint32_t morph = 0; morph < skeleton->morph_count; morph++)
        sn_pose_weights(to)[morph] = sn_pose_weights(from)[mirror->morph_twins[morph]];
}
