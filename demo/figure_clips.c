/* The hiker's clips. Feet follow paths over the ground, and IK finds the legs. */
#include "figure.h"

#include "base/algebra.h"

enum { FRAME_RATE = 30 };

static const float turn = 2 * (float)SN_PI;

/* Lengths are metres and angles radians. One cycle is a step of each foot. */
typedef struct gait {
    const char *name;
    uint32_t frames;
    float stride; /* covered in a cycle; 0 stands */
    float stance; /* the part of the cycle that a foot is down */
    float lift;   /* of a swinging foot */
    float crouch; /* of the hips */
    float bounce; /* of the hips: up over the planted foot, or if negative down */
    float lean, swing, elbow;
    bool travels, waves;
} gait;

static const gait gaits[] = {
    {"walk", 32, 1.2F, 0.6F, 0.06F, 0.032F, 0.016F, 0.04F, 0.4F, 0.3F, false, false},
    {"run", 21, 2.2F, 0.32F, 0.26F, 0.05F, -0.035F, 0.2F, 0.75F, 1.45F, false, false},
    {"idle", 90, 0, 1, 0, 0.012F, 0.004F, 0, 0.02F, 0.22F, false, false},
    {"wave", 60, 0, 1, 0, 0.012F, 0.004F, 0, 0.02F, 0.22F, false, true},
    {"walk_forward", 32, 1.2F, 0.6F, 0.06F, 0.032F, 0.016F, 0.04F, 0.4F, 0.3F, true, false},
};

static float ease(float t) {
    t = clamp(t, 0, 1);
    return t * t * (3 - 2 * t);
}

static void set_angles(sn_pose *pose, int node, float x, float y, float z) {
    sn_pose_set_euler(pose, node, (sn_vec3){x, y, z}, SN_EULER_YXZ);
}

typedef struct footfall {
    float ahead, height;
    float pitch; /* above 0 on the toes, and below on the heel */
} footfall;

/* The foot lands at phase 0. */
static footfall footfall_at(const gait *g, float phase) {
    if (g->stride == 0) return (footfall){0, 0, 0};
    const float landing_pitch = -0.25F;
    const float leaving_pitch = 0.75F;
    float reach = g->stride * g->stance;
    float front = 0.42F * reach;
    if (phase < g->stance) {
        float t = phase / g->stance;
        float push = clamp((t - 0.55F) / 0.45F, 0, 1);
        return (footfall){front - reach * t, 0, landing_pitch * (1 - ease(t / 0.2F)) + leaving_pitch * push * push};
    }
    /* Over the ground the foot eases from one print to the next, while the body moves on evenly. */
    float t = (phase - g->stance) / (1 - g->stance);
    float eased = g->stance < 0.5F ? 0.6F * ease(t) + 0.4F * t : ease(t);
    return (footfall){front - reach + g->stride * (eased - (phase - g->stance)),
                      g->lift * sinf(turn / 2 * powf(t, 0.75F)),
                      leaving_pitch + (landing_pitch - leaving_pitch) * ease(t * t) + 2 * g->lift * sinf(turn / 2 * t)};
}

static void pose_leg(sn_pose *pose, const gait *g, float side, float phase, float travelled) {
    footfall fall = footfall_at(g, phase);
    sn_quat pitch = quat_from_axis_angle((sn_vec3){1, 0, 0}, fall.pitch);
    sn_vec3 ankle = joint_at_rest(FOOT, side);
    sn_vec3 pivot = fall.pitch > 0 ? joint_at_rest(TOES, side) : (sn_vec3){ankle.x, 0, -0.05F};
    ankle = vec3_add(pivot, quat_rotate(pitch, vec3_sub(ankle, pivot)));
    ankle = vec3_add(ankle, (sn_vec3){g->stride == 0 ? 0.03F * side : 0, fall.height, fall.ahead + travelled});
    sn_two_bone leg = {.limb = {sided(THIGH, side), sided(SHIN, side), sided(FOOT, side), {1, 0, 0}},
                       .target = ankle,
                       .pole = {ankle.x, 0.8F, travelled + 2},
                       .has_pole = true};
    sn_ik_two_bone(pose, &leg, 1);
    sn_mat4 shin = sn_pose_node_matrix(pose, sided(SHIN, side));
    sn_pose_set_rotation(pose, sided(FOOT, side), quat_mul(quat_conjugate(sn_quat_from_mat4(&shin)), pitch));
    set_angles(pose, sided(TOES, side), -fmaxf(fall.pitch, 0) * (1 - ease(fall.height / 0.05F)), 0, 0);
}

static void pose_arm(sn_pose *pose, const gait *g, float side, float phase) {
    float back = cosf(turn * phase);
    set_angles(pose, sided(SHOULDER, side), 0, side * 0.15F * g->swing * back, -side * 0.08F);
    set_angles(pose, sided(ARM, side), g->swing * back + 0.15F * g->elbow, 0, -side * 1.33F);
    set_angles(pose, sided(FOREARM, side), 0,
               -side * (g->elbow + 0.35F * g->swing * (0.5F - cosf(turn * phase - 0.5F))), 0);
    set_angles(pose, sided(HAND, side), 0, 0, -side * 0.15F);
}

static void pose_wave(sn_pose *pose, float phase) {
    float raised = ease(phase / 0.22F) * ease((1 - phase) / 0.22F);
    const sn_quat waving[] = {quat_from_euler((sn_vec3){0, 0, -0.15F}, SN_EULER_YXZ),
                              quat_from_euler((sn_vec3){-1.3F, 0.3F, 0}, SN_EULER_YXZ),
                              quat_from_euler((sn_vec3){0, 1.4F + 0.4F * sinf(4 * turn * phase), 0}, SN_EULER_YXZ)};
    for (int i = 0; i < 3; i++) {
        int node = sided(SHOULDER + i, -1);
        sn_pose_set_rotation(pose, node, quat_slerp(sn_pose_rotation(pose, node), waving[i], raised));
    }
}

static void pose_figure(sn_pose *pose, const gait *g, float phase) {
    float travelled = g->travels ? g->stride * phase : 0;
    float over_left = cosf(turn * (phase - g->stance / 2));
    float twist = -0.25F * g->swing * cosf(turn * phase);
    float glance = g->stride == 0 ? 0.2F * sinf(turn * phase) : 0;
    sn_pose_reset(pose);
    sn_vec3 shift = {0.014F * over_left, g->bounce * cosf(2 * turn * (phase - g->stance / 2)) - g->crouch, travelled};
    sn_pose_set_position(pose, HIPS, vec3_add(joint_at_rest(HIPS, 1), shift));
    set_angles(pose, HIPS, 0.6F * g->lean, twist, 0.035F * over_left);
    set_angles(pose, SPINE, 0.4F * g->lean, -twist, -0.03F * over_left);
    set_angles(pose, CHEST, 0.015F * sinf(2 * turn * phase), -1.1F * twist, -0.015F * over_left);
    set_angles(pose, NECK, -0.3F * g->lean, 0.5F * twist + 0.4F * glance, 0);
    set_angles(pose, HEAD, -0.5F * g->lean, 0.5F * twist + glance, 0);
    for (int half = 0; half < 2; half++) {
        float side = half ? -1 : 1;
        float own_phase = fmodf(phase + 0.5F * (float)half, 1);
        pose_leg(pose, g, side, own_phase, travelled);
        pose_arm(pose, g, side, own_phase);
    }
    if (g->waves) pose_wave(pose, phase);
}

static void add_clip(sn_scene *scene, const gait *g, sn_pose *pose) {
    uint32_t keys = g->frames + 1;
    sn_track *tracks = demo_alloc(scene, JOINT_COUNT + 1, sizeof *tracks);
    float *values = demo_alloc(scene, (size_t)keys * (JOINT_COUNT + 1), 4 * sizeof *values);
    for (int32_t i = 0; i <= JOINT_COUNT; i++)
        tracks[i] = (sn_track){.target = i % JOINT_COUNT,
                               .channel = i < JOINT_COUNT ? SN_CHANNEL_ROTATION : SN_CHANNEL_POSITION,
                               .key_count = keys,
                               .rate = FRAME_RATE,
                               .values = values + (size_t)i * keys * 4};
    for (size_t key = 0; key < keys; key++) {
        pose_figure(pose, g, (float)key / (float)g->frames);
        for (int32_t i = 0; i < JOINT_COUNT; i++)
            quat_store(sn_pose_rotation(pose, i), values + ((size_t)i * keys + key) * 4);
        vec3_store(sn_pose_position(pose, HIPS), values + (size_t)JOINT_COUNT * keys * 4 + key * 3);
    }
    *(sn_clip_desc *)required(sn_scene_add_clip(scene, &demo_error)) =
        (sn_clip_desc){.name = g->name, .tracks = tracks, .track_count = JOINT_COUNT + 1};
}

void add_figure_clips(sn_scene *scene) {
    sn_skeleton *skeleton = required(sn_scene_skeleton(scene, &demo_error));
    sn_pose *pose = required(sn_pose_create(skeleton, &demo_error));
    for (size_t i = 0; i < sizeof gaits / sizeof gaits[0]; i++) add_clip(scene, &gaits[i], pose);
    sn_pose_destroy(pose);
    sn_skeleton_destroy(skeleton);
}
