/* The nodes that bend a pose: IK, aiming, feet and springs. */
#include "play/graph/animator.h"

#include <string.h>

/* A node with its settings as they were last planned. */
typedef struct control_call {
    sn_animator *animator;
    const sn_tree_node *node;
    const float *values;
    const int32_t *joints;
    float weight;
    sn_mat4 to_world, to_model; /* for feet */
} control_call;

static float control_number(const control_call *call, sn_setting_id id) {
    return sn_node_has(call->node, id) ? call->values[call->node->settings[id]] : 0;
}

/* The functions take 0 for their default, but a 0 that was written means 0. */
static float control_amount(const control_call *call, sn_setting_id id) {
    return sn_node_has(call->node, id) ? fmaxf(control_number(call, id), 1e-6F) : 0;
}

static float control_angle(const control_call *call, sn_setting_id id) {
    return control_amount(call, id) * (float)SN_RADIANS_PER_DEGREE;
}

static sn_vec3 control_vector(const control_call *call, sn_setting_id id) {
    return sn_node_has(call->node, id) ? vec3_load(call->values + call->node->settings[id]) : (sn_vec3){0, 0, 0};
}

static sn_vec3 control_point(const control_call *call, sn_setting_id id) {
    if (control_number(call, SN_SET_WORLD) == 0) return control_vector(call, id);
    sn_mat4 to_world = sn_animator_transform(call->animator);
    sn_mat4 to_model = mat4_inverse(&to_world);
    return mat4_point(&to_model, control_vector(call, id));
}

static void control_two_bone(const control_call *call, sn_pose *pose) {
    sn_two_bone ik = {.limb = {call->joints[0], call->joints[1], call->joints[2], control_vector(call, SN_SET_HINGE)},
                      .target = control_point(call, SN_SET_TARGET),
                      .pole = control_point(call, SN_SET_POLE),
                      .has_pole = sn_node_has(call->node, SN_SET_POLE),
                      .keep_end = control_number(call, SN_SET_KEEP_END) != 0,
                      .soften = control_number(call, SN_SET_SOFTEN)};
    sn_ik_two_bone(pose, &ik, call->weight);
}

static void control_aim(const control_call *call, sn_pose *pose) {
    sn_aim_joint joints[SN_MAX_CHAIN];
    uint32_t count = call->node->desc->joint_count;
    for (uint32_t i = 0; i < count; i++) joints[i] = (sn_aim_joint){.node = call->joints[i]};
    sn_aim aim = {.joints = joints,
                  .joint_count = count,
                  .target = control_point(call, SN_SET_TARGET),
                  .forward = control_vector(call, SN_SET_FORWARD),
                  .offset = control_vector(call, SN_SET_OFFSET),
                  .up = control_vector(call, SN_SET_UP),
                  .limit = control_angle(call, SN_SET_LIMIT)};
    sn_ik_aim(pose, &aim, call->weight);
}

static void control_chain(const control_call *call, sn_pose *pose) {
    sn_chain chain = {.root = call->joints[0],
                      .end = call->joints[1],
                      .target = control_point(call, SN_SET_TARGET),
                      .limit = control_angle(call, SN_SET_LIMIT)};
    sn_ik_chain(pose, &chain, call->weight);
}

/* The host knows the ground in world space. */
static void control_probe(void *user, uint32_t leg, sn_vec3 ankle, sn_ground *ground) {
    const control_call *call = user;
    sn_vec3 at = mat4_point(&call->to_world, ankle);
    sn_ground world = {.height = mat4_point(&call->to_world, (sn_vec3){ankle.x, ground->height, ankle.z}).y};
    call->animator->on_ground(call->animator->ground_user, leg, at, &world);
    ground->height = mat4_point(&call->to_model, (sn_vec3){at.x, world.height, at.z}).y;
    ground->normal = mat4_direction(&call->to_model, world.normal);
}

static void control_feet(control_call *call, sn_pose *pose) {
    const sn_tree_node *node = call->node;
    sn_leg legs[SN_MAX_LEGS];
    sn_feet feet = {.legs = legs,
                    .leg_count = node->desc->joint_count / 3,
                    .pelvis = node->control->pelvis,
                    .max_step = control_amount(call, SN_SET_MAX_STEP),
                    .max_tilt = control_angle(call, SN_SET_MAX_TILT),
                    .probe = call->animator->on_ground ? control_probe : NULL,
                    .user = call};
    for (uint32_t i = 0; i < feet.leg_count; i++) {
        const int32_t *joints = call->joints + 3 * i;
        legs[i] = (sn_leg){.limb = {.root = joints[0], .middle = joints[1], .end = joints[2]}};
        if (sn_node_has(node, SN_SET_GROUND)) legs[i].ground.height = call->values[node->settings[SN_SET_GROUND] + i];
    }
    call->to_world = sn_animator_transform(call->animator);
    call->to_model = mat4_inverse(&call->to_world);
    sn_ik_feet(pose, &feet, call->weight);
}

static void control_spring(const control_call *call, bool probing, sn_pose *pose) {
    sn_animator *animator = call->animator;
    sn_node_state *state = &animator->states[call->node - animator->graph->nodes];
    uint8_t *swing = animator->springs + call->node->control->spring_offset;
    if (state->flags & SN_FRESH) {
        if (probing) return;
        memset(swing, 0, call->node->control->spring_size);
        state->flags = 0;
    }
    sn_spring spring = sn_node_spring(call->node);
    spring.tip = control_vector(call, SN_SET_TIP);
    spring.frequency = control_amount(call, SN_SET_FREQUENCY);
    spring.damping = control_amount(call, SN_SET_DAMPING);
    spring.drag = control_number(call, SN_SET_DRAG);
    spring.gravity = control_vector(call, SN_SET_GRAVITY);
    spring.limit = control_angle(call, SN_SET_LIMIT);
    sn_mat4 to_world = sn_animator_transform(animator);
    sn_spring_step(pose, &spring, swing, &to_world, probing ? 0 : (float)state->position, call->weight);
    if (!probing) state->position = 0;
}

void sn_control_apply(sn_animator *animator, const sn_tree_node *node, bool probing, sn_pose *pose) {
    control_call call = {.animator = animator, .node = node, .joints = node->control->joints};
    call.values = animator->controls + node->control->first_value;
    call.weight = sn_node_has(node, SN_SET_WEIGHT) ? control_number(&call, SN_SET_WEIGHT) : 1;
    if (node->type == SN_NODE_SPRING) control_spring(&call, probing, pose);
    if (!(call.weight > 0)) return;
    if (node->type == SN_NODE_TWO_BONE) control_two_bone(&call, pose);
    if (node->type == SN_NODE_AIM) control_aim(&call, pose);
    if (node->type == SN_NODE_CHAIN) control_chain(&call, pose);
    if (node->type == SN_NODE_FEET) control_feet(&call, pose);
}
