/* The twigs that bend a pose: IK, aiming, feet and springs. */
#include "play/graph/animator.h"
#include "play/graph/compiler.h"

#include <string.h>

static bool control_check_count(const sn_graph_node *desc, sn_error *error) {
    uint32_t count = desc->joint_count;
    const char *wanted = NULL;
    if (desc->type == SN_NODE_TWO_BONE && count != 3) wanted = "three joints: the root, the middle and the end";
    if (desc->type == SN_NODE_CHAIN && count != 2) wanted = "two joints: the root and the end";
    if (desc->type == SN_NODE_SPRING && (count < 1 || count > 2)) wanted = "one joint, or two: the root and the end";
    if (desc->type == SN_NODE_AIM && (count < 1 || count > SN_MAX_CHAIN)) wanted = "from 1 to 64 joints";
    if (desc->type == SN_NODE_FEET && (count < 3 || count % 3 != 0 || count > 3 * SN_MAX_LEGS))
        wanted = "a hip, a knee and an ankle for each of 1 to 16 legs";
    if (wanted) return SN_FAIL(error, SN_ERROR_INVALID, "a %s node needs %s", sn_node_type_name(desc->type), wanted);
    if (desc->collider_count > SN_MAX_COLLIDERS)
        return SN_FAIL(error, SN_ERROR_LIMIT, "more than %d colliders", SN_MAX_COLLIDERS);
    return true;
}

static bool control_check_below(const sn_skeleton *skeleton, int32_t upper, int32_t lower, bool chained,
                                sn_error *error) {
    const sn_node *nodes = skeleton->nodes;
    uint32_t length = 2;
    int32_t node = nodes[lower].parent;
    for (; node != SN_NONE && node != upper; node = nodes[node].parent) length++;
    if (node == SN_NONE)
        return SN_FAIL(error, SN_ERROR_INVALID, "'%s' does not lie below '%s'", nodes[lower].name, nodes[upper].name);
    if (chained && length > SN_MAX_CHAIN)
        return SN_FAIL(error, SN_ERROR_LIMIT, "the chain has more than %d joints", SN_MAX_CHAIN);
    return true;
}

static bool control_find_joints(const sn_skeleton *skeleton, const sn_graph_node *desc, sn_control *control,
                                sn_error *error) {
    int32_t *joints = control->joints;
    bool chained = desc->type == SN_NODE_CHAIN || desc->type == SN_NODE_SPRING;
    for (uint32_t i = 0; i < desc->joint_count; i++) {
        joints[i] = sn_skeleton_find_node(skeleton, desc->joints[i], error);
        if (joints[i] == SN_NONE) return false;
        bool first = desc->type == SN_NODE_FEET ? i % 3 == 0 : i == 0;
        if (first || (desc->type == SN_NODE_SPRING && joints[0] == joints[1])) continue;
        if (!control_check_below(skeleton, joints[i - 1], joints[i], chained, error)) return false;
    }
    for (uint32_t i = 0; i < desc->collider_count; i++) {
        const sn_graph_collider *named = &desc->colliders[i];
        int32_t node = sn_skeleton_find_node(skeleton, named->node, error);
        if (node == SN_NONE) return false;
        control->colliders[i] = (sn_collider){node, named->from, named->to, named->radius};
    }
    control->pelvis = desc->pelvis ? sn_skeleton_find_node(skeleton, desc->pelvis, error) : SN_NONE;
    return !desc->pelvis || control->pelvis != SN_NONE;
}

static sn_spring control_bare_spring(const sn_twig *twig) {
    return (sn_spring){.root = twig->control->joints[0],
                       .end = twig->control->joints[twig->desc->joint_count - 1],
                       .colliders = twig->control->colliders,
                       .collider_count = twig->desc->collider_count};
}

bool sn_compile_control(sn_graph_compiler *compiler, sn_twig *twig) {
    sn_graph *graph = compiler->graph;
    const sn_graph_node *desc = twig->desc;
    if (!control_check_count(desc, compiler->error)) return false;
    sn_control *control = twig->control = sn_compiler_alloc(compiler, 1, sizeof *control);
    if (!control) return false;
    control->joints = sn_compiler_alloc(compiler, desc->joint_count, sizeof *control->joints);
    control->colliders = sn_compiler_alloc(compiler, desc->collider_count, sizeof *control->colliders);
    if (!control->joints || !control->colliders) return false;
    if (!control_find_joints(graph->skeleton, desc, control, compiler->error)) return false;
    if (twig->type != SN_NODE_SPRING) return true;
    sn_spring spring = control_bare_spring(twig);
    control->spring_offset = graph->spring_size;
    control->spring_size = sn_spring_state_size(graph->skeleton, &spring);
    graph->spring_size += sn_align_up(control->spring_size, sizeof(double));
    return true;
}

/* A twig with its settings as they were last planned. */
typedef struct control_call {
    sn_animator *animator;
    const sn_twig *twig;
    const float *values;
    const int32_t *joints;
    float weight;
    sn_mat4 to_world, to_model; /* for feet */
} control_call;

static float control_number(const control_call *call, sn_setting_id id) {
    return sn_twig_has(call->twig, id) ? call->values[call->twig->settings[id]] : 0;
}

/* The functions take 0 for their default, but a 0 that was written means 0. */
static float control_amount(const control_call *call, sn_setting_id id) {
    return sn_twig_has(call->twig, id) ? fmaxf(control_number(call, id), 1e-6F) : 0;
}

static float control_angle(const control_call *call, sn_setting_id id) {
    return control_amount(call, id) * (float)SN_RADIANS_PER_DEGREE;
}

static sn_vec3 control_vector(const control_call *call, sn_setting_id id) {
    return sn_twig_has(call->twig, id) ? vec3_load(call->values + call->twig->settings[id]) : (sn_vec3){0, 0, 0};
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
                      .has_pole = sn_twig_has(call->twig, SN_SET_POLE),
                      .keep_end = control_number(call, SN_SET_KEEP_END) != 0,
                      .soften = control_number(call, SN_SET_SOFTEN)};
    sn_ik_two_bone(pose, &ik, call->weight);
}

static void control_aim(const control_call *call, sn_pose *pose) {
    sn_aim_joint joints[SN_MAX_CHAIN];
    uint32_t count = call->twig->desc->joint_count;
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
    const sn_twig *twig = call->twig;
    sn_leg legs[SN_MAX_LEGS];
    sn_feet feet = {.legs = legs,
                    .leg_count = twig->desc->joint_count / 3,
                    .pelvis = twig->control->pelvis,
                    .max_step = control_amount(call, SN_SET_MAX_STEP),
                    .max_tilt = control_angle(call, SN_SET_MAX_TILT),
                    .probe = call->animator->on_ground ? control_probe : NULL,
                    .user = call};
    for (uint32_t i = 0; i < feet.leg_count; i++) {
        const int32_t *joints = call->joints + 3 * i;
        legs[i] = (sn_leg){.limb = {.root = joints[0], .middle = joints[1], .end = joints[2]}};
        if (sn_twig_has(twig, SN_SET_GROUND)) legs[i].ground.height = call->values[twig->settings[SN_SET_GROUND] + i];
    }
    call->to_world = sn_animator_transform(call->animator);
    call->to_model = mat4_inverse(&call->to_world);
    sn_ik_feet(pose, &feet, call->weight);
}

static void control_spring(const control_call *call, bool probing, sn_pose *pose) {
    sn_animator *animator = call->animator;
    sn_twig_state *state = &animator->states[call->twig - animator->graph->twigs];
    uint8_t *swing = animator->springs + call->twig->control->spring_offset;
    if (state->flags & SN_FRESH) {
        if (probing) return;
        memset(swing, 0, call->twig->control->spring_size);
        state->flags = 0;
    }
    sn_spring spring = control_bare_spring(call->twig);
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

void sn_control_apply(sn_animator *animator, const sn_twig *twig, bool probing, sn_pose *pose) {
    control_call call = {.animator = animator, .twig = twig, .joints = twig->control->joints};
    call.values = animator->controls + twig->control->first_value;
    call.weight = sn_twig_has(twig, SN_SET_WEIGHT) ? control_number(&call, SN_SET_WEIGHT) : 1;
    if (twig->type == SN_NODE_SPRING) control_spring(&call, probing, pose);
    if (!(call.weight > 0)) return;
    if (twig->type == SN_NODE_TWO_BONE) control_two_bone(&call, pose);
    if (twig->type == SN_NODE_AIM) control_aim(&call, pose);
    if (twig->type == SN_NODE_CHAIN) control_chain(&call, pose);
    if (twig->type == SN_NODE_FEET) control_feet(&call, pose);
}
