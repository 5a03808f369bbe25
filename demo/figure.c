/* A hiker in a T-pose, 1.75 m tall. */
#include "figure.h"

#include "base/algebra.h"

static const struct {
    const char *names[2];
    int parent;
    sn_vec3 position;
} joints[] = {
    [HIPS] = {{"Hips"}, SN_NONE, {0, 0.92F, 0}},
    [SPINE] = {{"Spine"}, HIPS, {0, 1.03F, 0}},
    [CHEST] = {{"Chest"}, SPINE, {0, 1.18F, 0}},
    [NECK] = {{"Neck"}, CHEST, {0, 1.40F, 0}},
    [HEAD] = {{"Head"}, NECK, {0, 1.47F, 0.01F}},
    [SHOULDER] = {{"LeftShoulder", "RightShoulder"}, CHEST, {0.05F, 1.34F, 0}},
    [ARM] = {{"LeftArm", "RightArm"}, SHOULDER, {0.185F, 1.33F, 0}},
    [FOREARM] = {{"LeftForeArm", "RightForeArm"}, ARM, {0.45F, 1.33F, 0}},
    [HAND] = {{"LeftHand", "RightHand"}, FOREARM, {0.69F, 1.33F, 0}},
    [THIGH] = {{"LeftUpLeg", "RightUpLeg"}, HIPS, {0.09F, 0.87F, 0}},
    [SHIN] = {{"LeftLeg", "RightLeg"}, THIGH, {0.09F, 0.48F, 0.01F}},
    [FOOT] = {{"LeftFoot", "RightFoot"}, SHIN, {0.09F, 0.09F, 0}},
    [TOES] = {{"LeftToeBase", "RightToeBase"}, FOOT, {0.09F, 0.02F, 0.12F}},
};

sn_vec3 joint_at_rest(int joint, float side) { return vec3_mul(joints[joint].position, (sn_vec3){side, 1, 1}); }

static void add_skeleton(sn_scene *scene) {
    uint16_t *skin_joints = demo_alloc(scene, JOINT_COUNT, sizeof *skin_joints);
    sn_mat4 *inverse_binds = demo_alloc(scene, JOINT_COUNT, sizeof *inverse_binds);
    for (int node = 0; node < JOINT_COUNT; node++) {
        bool right = node > TOES;
        float side = right ? -1 : 1;
        int joint = right ? node - SIDE_JOINTS : node;
        int parent = joints[joint].parent;
        sn_vec3 position = joint_at_rest(joint, side);
        add_node(scene, joints[joint].names[right], sided(parent, side),
                 parent == SN_NONE ? position : vec3_sub(position, joint_at_rest(parent, side)));
        skin_joints[node] = (uint16_t)node;
        inverse_binds[node] = mat4_identity();
        vec3_store(vec3_scale(position, -1), inverse_binds[node].m + 12);
    }
    *(sn_skin *)required(sn_scene_add_skin(scene, &demo_error)) =
        (sn_skin){"Hiker", JOINT_COUNT, skin_joints, inverse_binds, SN_SKINNING_LINEAR};
}

/* Rings around the spine, the left arm, the left leg and the left foot; a side of -1 mirrors them. */
static ring trunk(float y, float z, float width, float depth, int joint, int other, float share) {
    return (ring){{0, y, z}, width, depth, joint, other, share};
}

static ring arm(float side, float x, float radius, int joint, int other, float share) {
    return (ring){{side * x, 1.33F, 0}, radius, radius, sided(joint, side), sided(other, side), share};
}

static ring leg(float side, float y, float z, float radius, int joint, int other, float share) {
    return (ring){{side * 0.09F, y, z}, radius, radius * 1.08F, sided(joint, side), sided(other, side), share};
}

static ring boot(float side, float z, float width, float height, float toes) {
    return (ring){{side * 0.09F, fmaxf(height, 0.03F), z}, width, height, sided(FOOT, side), sided(TOES, side), toes};
}

/* Each of these draws one material, and is called for either side. */

static void draw_jacket(shape *s, float side) {
    shape_ball(s, joint_at_rest(ARM, side), (sn_vec3){0.064F, 0.064F, 0.064F}, 0, sided(ARM, side));
    shape_loft(s, (loft){.along = ALONG_X,
                         RINGS(arm(side, 0.185F, 0.064F, ARM, 0, 0), arm(side, 0.29F, 0.058F, ARM, 0, 0),
                               arm(side, 0.39F, 0.051F, ARM, 0, 0), arm(side, 0.45F, 0.051F, ARM, FOREARM, 0.5F),
                               arm(side, 0.51F, 0.050F, FOREARM, 0, 0), arm(side, 0.64F, 0.043F, FOREARM, 0, 0),
                               arm(side, 0.665F, 0.045F, FOREARM, 0, 0), arm(side, 0.67F, 0.02F, FOREARM, 0, 0))});
    if (side < 0) return;
    shape_loft(
        s, (loft){.along = ALONG_Y,
                  .squareness = 0.15F,
                  RINGS(trunk(0.925F, 0, 0.12F, 0.08F, HIPS, 0, 0), trunk(0.93F, 0, 0.168F, 0.118F, HIPS, 0, 0),
                        trunk(1.02F, 0, 0.15F, 0.108F, HIPS, SPINE, 0.6F),
                        trunk(1.10F, 0.004F, 0.148F, 0.11F, SPINE, 0, 0),
                        trunk(1.18F, 0.008F, 0.16F, 0.118F, SPINE, CHEST, 0.6F),
                        trunk(1.28F, 0.006F, 0.175F, 0.116F, CHEST, 0, 0),
                        trunk(1.365F, 0, 0.175F, 0.085F, CHEST, 0, 0), trunk(1.41F, 0, 0.05F, 0.045F, CHEST, 0, 0))});
}

static void draw_trousers(shape *s, float side) {
    shape_loft(
        s, (loft){.along = ALONG_Y,
                  RINGS(leg(side, 0.95F, 0, 0.05F, HIPS, THIGH, 0.3F), leg(side, 0.86F, 0, 0.084F, HIPS, THIGH, 0.85F),
                        leg(side, 0.74F, 0.004F, 0.083F, THIGH, 0, 0), leg(side, 0.56F, 0.008F, 0.066F, THIGH, 0, 0),
                        leg(side, 0.48F, 0.01F, 0.064F, THIGH, SHIN, 0.5F), leg(side, 0.40F, 0, 0.061F, SHIN, 0, 0),
                        leg(side, 0.28F, 0, 0.058F, SHIN, 0, 0), leg(side, 0.21F, 0, 0.045F, SHIN, 0, 0))});
    if (side > 0) shape_ball(s, (sn_vec3){0, 0.895F, -0.005F}, (sn_vec3){0.155F, 0.105F, 0.105F}, 0.1F, HIPS);
}

static void draw_leather(shape *s, float side) {
    shape_loft(s, (loft){.along = ALONG_Y,
                         RINGS(leg(side, 0.24F, 0, 0.045F, SHIN, 0, 0), leg(side, 0.235F, 0, 0.062F, SHIN, 0, 0),
                               leg(side, 0.15F, 0, 0.052F, SHIN, 0, 0), leg(side, 0.09F, 0, 0.051F, SHIN, FOOT, 0.6F),
                               leg(side, 0.04F, 0, 0.048F, FOOT, 0, 0))});
    shape_loft(s, (loft){.along = ALONG_Z,
                         .squareness = 0.3F,
                         RINGS(boot(side, -0.072F, 0, 0, 0), boot(side, -0.06F, 0.04F, 0.04F, 0),
                               boot(side, 0, 0.053F, 0.055F, 0), boot(side, 0.07F, 0.056F, 0.047F, 0),
                               boot(side, 0.12F, 0.058F, 0.039F, 0.5F), boot(side, 0.18F, 0.046F, 0.033F, 1),
                               boot(side, 0.2F, 0, 0, 1))});
    if (side < 0) return;
    shape_ball(s, (sn_vec3){0, 1.2F, -0.17F}, (sn_vec3){0.125F, 0.15F, 0.078F}, 0.45F, CHEST);
    shape_ball(s, (sn_vec3){0, 1.15F, -0.245F}, (sn_vec3){0.08F, 0.06F, 0.028F}, 0.5F, CHEST);
}

static void draw_skin(shape *s, float side) {
    shape_ball(s, (sn_vec3){side * 0.725F, 1.33F, 0}, (sn_vec3){0.07F, 0.031F, 0.045F}, 0.15F, sided(HAND, side));
    shape_ball(s, (sn_vec3){side * 0.715F, 1.318F, 0.045F}, (sn_vec3){0.02F, 0.018F, 0.032F}, 0, sided(HAND, side));
    shape_ball(s, (sn_vec3){side * 0.118F, 1.57F, 0.005F}, (sn_vec3){0.016F, 0.03F, 0.021F}, 0, HEAD);
    if (side < 0) return;
    shape_ball(s, (sn_vec3){0, 1.585F, 0.015F}, (sn_vec3){0.118F, 0.135F, 0.122F}, 0.12F, HEAD);
    shape_ball(s, (sn_vec3){0, 1.56F, 0.138F}, (sn_vec3){0.017F, 0.019F, 0.02F}, 0, HEAD);
    shape_ball(s, (sn_vec3){0, 1.44F, 0.003F}, (sn_vec3){0.046F, 0.07F, 0.046F}, 0.2F, NECK);
}

static void draw_hair(shape *s, float side) {
    shape_ball(s, (sn_vec3){side * 0.046F, 1.592F, 0.128F}, (sn_vec3){0.0115F, 0.017F, 0.008F}, 0, HEAD);
    if (side > 0) shape_ball(s, (sn_vec3){0, 1.595F, -0.025F}, (sn_vec3){0.12F, 0.105F, 0.108F}, 0.2F, HEAD);
}

static void draw_wool(shape *s, float side) {
    if (side < 0) return;
    shape_loft(
        s,
        (loft){.along = ALONG_Y,
               RINGS(trunk(1.628F, 0.003F, 0.1F, 0.11F, HEAD, 0, 0), trunk(1.634F, 0.003F, 0.13F, 0.142F, HEAD, 0, 0),
                     trunk(1.67F, 0.002F, 0.129F, 0.139F, HEAD, 0, 0), trunk(1.68F, 0, 0.117F, 0.127F, HEAD, 0, 0),
                     trunk(1.73F, -0.004F, 0.085F, 0.092F, HEAD, 0, 0), trunk(1.755F, -0.008F, 0, 0, HEAD, 0, 0))});
    shape_ball(s, (sn_vec3){0, 1.775F, -0.01F}, (sn_vec3){0.032F, 0.032F, 0.032F}, 0, HEAD);
    shape_ball(s, (sn_vec3){0, 1.415F, 0.005F}, (sn_vec3){0.088F, 0.036F, 0.088F}, 0.1F, NECK);
    shape_ball(s, (sn_vec3){0, 1.385F, -0.17F}, (sn_vec3){0.16F, 0.046F, 0.052F}, 0.4F, CHEST);
}

void make_figure(sn_scene *scene) {
    static const struct {
        const char *name;
        uint32_t color;
        void (*draw)(shape *s, float side);
    } materials[] = {{"Jacket", 0x2a9d8f, draw_jacket},   {"Trousers", 0x3d4f6e, draw_trousers},
                     {"Leather", 0x8a5a36, draw_leather}, {"Skin", 0xe8b48c, draw_skin},
                     {"Hair", 0x3a2a22, draw_hair},       {"Wool", 0xe76f51, draw_wool}};
    add_skeleton(scene);
    int32_t body = add_node(scene, "Hiker", SN_NONE, (sn_vec3){0, 0, 0});
    for (size_t i = 0; i < sizeof materials / sizeof materials[0]; i++) {
        shape *surface = shape_begin(scene, body, add_material(scene, materials[i].name, materials[i].color), true);
        materials[i].draw(surface, 1);
        materials[i].draw(surface, -1);
        shape_finish(scene, surface);
    }
    add_figure_clips(scene);
}
