#include "plugin.h"

#include <stdlib.h>
#include <string.h>

static void rig_free(void *handle) {
    plugin_rig *rig = handle;
    sn_skeleton_destroy(rig->skeleton);
    free((void *)rig->skin.joints);
    free((void *)rig->skin.inverse_binds);
    free(rig);
}

static sn_skeleton *skeleton_of(const contender_take *take) {
    sn_node *nodes = calloc(take->joint_count, sizeof *nodes);
    if (!nodes) return NULL;
    for (size_t i = 0; i < take->joint_count; i++) {
        nodes[i] = (sn_node){.parent = take->parents[i], .source_index = SN_NONE};
        memcpy(&nodes[i].rest, take->rest + i * CONTENDER_TRANSFORM_FLOATS, sizeof nodes[i].rest);
    }
    sn_skeleton_desc desc = {.nodes = nodes, .node_count = take->joint_count, .simd = PLUGIN_SIMD};
    sn_skeleton *skeleton = sn_skeleton_create(&desc, NULL);
    free(nodes);
    return skeleton;
}

static void *rig_create(const contender_take *take) {
    plugin_rig *rig = malloc(sizeof *rig);
    if (!rig) return NULL;
    uint16_t *joints = calloc(take->joint_count, sizeof *joints);
    sn_mat4 *inverse_binds = aligned_alloc(64, take->joint_count * sizeof *inverse_binds);
    *rig = (plugin_rig){skeleton_of(take),
                        {.joint_count = take->joint_count, .joints = joints, .inverse_binds = inverse_binds}};
    if (!rig->skeleton || !joints || !inverse_binds) {
        rig_free(rig);
        return NULL;
    }
    for (uint32_t i = 0; i < take->joint_count; i++) {
        joints[i] = (uint16_t)i;
        inverse_binds[i] = sn_mat4_inverse(&sn_skeleton_rest_matrices(rig->skeleton)[i]);
    }
    return rig;
}

static size_t joint_count(const void *rig) { return ((const plugin_rig *)rig)->skin.joint_count; }
static size_t pose_bytes(void *rig) { return sn_pose_size(((plugin_rig *)rig)->skeleton); }
static void pose_init(void *rig, void *pose) { sn_pose_init(pose, ((plugin_rig *)rig)->skeleton); }
static size_t matrix_bytes(void *rig) { return joint_count(rig) * sizeof(sn_mat4); }

static void pose_read(void *rig, const void *pose, float *transforms) {
    for (size_t i = 0; i < joint_count(rig); i++) {
        sn_transform transform = sn_pose_transform(pose, (int32_t)i);
        memcpy(transforms + i * CONTENDER_TRANSFORM_FLOATS, &transform, sizeof transform);
    }
}

static void blend(void *rig, int count, void *const *poses, const float *weights, void *pose) {
    (void)rig;
    enum { MOST_LAYERS = 32 };
    if (count < 1 || count > MOST_LAYERS) abort();
    sn_layer layers[MOST_LAYERS];
    for (int i = 0; i < count; i++) layers[i] = (sn_layer){poses[i], weights[i], NULL};
    sn_pose_blend(layers, (uint32_t)count, pose);
}

static void local_to_model(void *rig, const void *pose, void *model) {
    (void)rig;
    sn_pose_to_matrices(pose, model);
}

static void palette(void *handle, const void *model, void *out) {
    const plugin_rig *rig = handle;
    sn_skin_palette(rig->skeleton, &rig->skin, model, out);
}

static void pose_to_palette(void *rig, const void *pose, void *model, void *out) {
    sn_pose_to_matrices(pose, model);
    palette(rig, model, out);
}

static void matrix_read(void *rig, const void *matrices, float *columns) {
    for (size_t i = 0; i < 4 * joint_count(rig); i++)
        memcpy(columns + 3 * i, (const float *)matrices + 4 * i, 3 * sizeof(float));
}

static void ik_two_bone(const void *model, const int joints[3], const float target[3], float turns[8]) {
    sn_two_bone ik = {.limb = {.root = joints[0], .middle = joints[1], .end = joints[2]},
                      .target = {target[0], target[1], target[2]}};
    sn_ik_two_bone_turns(model, &ik, 1, (sn_quat *)turns);
}

const contender_api *peer_get(void) {
    static contender_api api = {.abi = CONTENDER_ABI,
                                .rig_create = rig_create,
                                .rig_free = rig_free,
                                .pose_bytes = pose_bytes,
                                .pose_init = pose_init,
                                .pose_read = pose_read,
                                .blend = blend,
                                .matrix_bytes = matrix_bytes,
                                .local_to_model = local_to_model,
                                .palette = palette,
                                .matrix_read = matrix_read,
                                .pose_to_palette = pose_to_palette,
                                .ik_two_bone = ik_two_bone};
    plugin_offer_clips(&api);
    plugin_offer_skinning(&api);
    return &api;
}
