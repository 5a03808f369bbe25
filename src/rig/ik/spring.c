/* Each bone's end is a mass on a spring to the place where the animation has it, held at the bone's length from the
 * mass before. No mass pulls on the next through its spring, so a long chain cannot build up a resonance. */
#include "sinew/spring.h"

#include "rig/ik/ik.h"

#include <string.h>

enum { SPRING_STEPS_PER_SECOND = 240, SPRING_MAX_STEPS = 120 };

typedef struct spring_mass {
    sn_vec3 goal;   /* where the animation had it on the last frame */
    sn_vec3 offset; /* from there */
    sn_vec3 velocity;
} spring_mass;

/* masses[0] is the root, which never strays. */
typedef struct spring_state {
    float started;
    spring_mass masses[];
} spring_state;

typedef struct spring_scene {
    const sn_spring *spring;
    const sn_ik_path *path;
    sn_collider colliders[SN_MAX_COLLIDERS]; /* in world space, relative to the root */
    uint32_t collider_count;
    sn_vec3 speeds[SN_MAX_CHAIN + 1]; /* of the goals over this frame */
} spring_scene;

static size_t spring_bytes(const sn_ik_path *path) {
    return sizeof(spring_state) + (path->count + 1) * sizeof(spring_mass);
}

size_t sn_spring_state_size(const sn_skeleton *skeleton, const sn_spring *spring) {
    sn_ik_path path;
    return sn_ik_path_find(skeleton, spring->root, spring->end, &path) ? spring_bytes(&path) : 0;
}

static sn_vec3 spring_tip(const sn_skeleton *skeleton, const sn_spring *spring) {
    if (!ik_is_zero(spring->tip)) return spring->tip;
    int32_t above = sn_ik_joint_above(skeleton, spring->end);
    if (above != skeleton->nodes[spring->end].parent) {
        sn_mat4 to_end = mat4_inverse(&skeleton->rest_matrices[spring->end]);
        return vec3_scale(mat4_point(&to_end, mat4_column(&skeleton->rest_matrices[above], 3)), -1);
    }
    const sn_transform *rest = &skeleton->nodes[spring->end].rest;
    sn_mat4 inverse = mat4_from_transform(*rest);
    inverse = mat4_inverse(&inverse);
    return mat4_direction(&inverse, rest->position);
}

static void spring_place_colliders(spring_scene *scene, const sn_pose *pose, const sn_mat4 *object) {
    scene->collider_count = 0;
    for (uint32_t i = 0; i < scene->spring->collider_count && i < SN_MAX_COLLIDERS; i++) {
        sn_collider collider = scene->spring->colliders[i];
        if (!ik_has_node(pose->skeleton, collider.node)) continue;
        sn_mat4 matrix = sn_pose_node_matrix(pose, collider.node);
        if (object) matrix = mat4_mul(object, &matrix);
        collider.from = vec3_sub(mat4_point(&matrix, collider.from), scene->path->points[0]);
        collider.to = vec3_sub(mat4_point(&matrix, collider.to), scene->path->points[0]);
        scene->colliders[scene->collider_count++] = collider;
    }
}

static sn_vec3 spring_push_out(const spring_scene *scene, sn_vec3 point) {
    for (uint32_t i = 0; i < scene->collider_count; i++) {
        const sn_collider *collider = &scene->colliders[i];
        sn_vec3 line = vec3_sub(collider->to, collider->from);
        float along = clamp(vec3_dot(vec3_sub(point, collider->from), line) / vec3_dot(line, line), 0, 1);
        sn_vec3 nearest = vec3_lerp(collider->from, collider->to, along);
        sn_vec3 out = vec3_sub(point, nearest);
        if (vec3_length(out) < collider->radius)
            point = vec3_add(nearest, vec3_scale(vec3_normalize_or(out, vec3_perpendicular(line)), collider->radius));
    }
    return point;
}

/* The trapezoid rule, which neither adds nor removes energy whatever the step. */
static void spring_swing(const spring_scene *scene, uint32_t index, spring_mass *mass, float step) {
    const sn_spring *spring = scene->spring;
    float softening = 1 - 0.5F * (float)(index - 1) / (float)(scene->path->count > 1 ? scene->path->count - 1 : 1);
    float rate = 2 * (float)SN_PI * clamp(ik_or_default(spring->frequency, 3), 0, 60) * softening;
    float drag = clamp(spring->drag, 0, 1e3F);
    float friction = 2 * clamp(ik_or_default(spring->damping, 0.3F), 0, 100) * rate + drag;
    sn_vec3 force = vec3_sub(spring->gravity, vec3_scale(scene->speeds[index], drag));
    force = vec3_sub(force, vec3_scale(mass->offset, rate * rate));

    sn_vec3 before = vec3_sub(mass->velocity, scene->speeds[index]);
    float loss = step * (friction / 2 + rate * rate * step / 4);
    sn_vec3 after = vec3_scale(vec3_add(vec3_scale(before, 1 - loss), vec3_scale(force, step)), 1 / (1 + loss));
    mass->offset = vec3_add(mass->offset, vec3_scale(vec3_add(before, after), step / 2));
    mass->velocity = vec3_add(after, scene->speeds[index]);
}

/* Moves the masses on by `step`, to `part` of the way through the frame. Points are relative to the root, to keep
 * their precision far from the world's origin. */
static void spring_substep(const spring_scene *scene, spring_mass *masses, float step, float part) {
    const sn_vec3 *goals = scene->path->points;
    sn_vec3 parent_goal = {0, 0, 0};
    sn_vec3 parent = {0, 0, 0};
    sn_vec3 straying = {0, 0, 0}; /* the parent's velocity, less its goal's */
    for (uint32_t i = 1; i <= scene->path->count; i++) {
        spring_mass *mass = &masses[i];
        spring_swing(scene, i, mass, step);
        sn_vec3 goal = vec3_lerp(vec3_sub(mass->goal, masses[0].goal), vec3_sub(goals[i], goals[0]), part);
        sn_vec3 loose = vec3_add(goal, mass->offset);
        sn_vec3 bone = vec3_sub(goal, parent_goal);
        sn_vec3 animated = vec3_normalize_or(bone, (sn_vec3){0, 1, 0});
        sn_vec3 wanted = vec3_normalize_or(vec3_sub(loose, parent), animated);
        sn_vec3 direction = vec3_normalize_or(vec3_sub(spring_push_out(scene, loose), parent), animated);
        direction = sn_ik_limit_direction(direction, animated, scene->spring->limit);
        parent = vec3_add(parent, vec3_scale(direction, vec3_length(bone)));
        parent_goal = goal;
        mass->offset = vec3_sub(parent, goal);

        /* A bone does not stretch, and what holds it back also stops it. */
        sn_vec3 own = vec3_sub(mass->velocity, scene->speeds[i]);
        sn_vec3 held = vec3_normalize_or(vec3_sub(direction, wanted), (sn_vec3){0, 0, 0});
        if (vec3_dot(own, held) < 0) own = ik_across(own, held);
        straying = vec3_add(straying, ik_across(vec3_sub(own, straying), direction));
        mass->velocity = vec3_add(scene->speeds[i], straying);
    }
}

static void spring_start(spring_state *state, const sn_ik_path *path) {
    memset(state, 0, spring_bytes(path));
    state->started = 1;
    for (uint32_t i = 0; i <= path->count; i++) state->masses[i].goal = path->points[i];
}

static void spring_advance(spring_scene *scene, spring_state *state, float seconds) {
    const sn_ik_path *path = scene->path;
    for (uint32_t i = 0; i <= path->count; i++)
        scene->speeds[i] = vec3_scale(vec3_sub(path->points[i], state->masses[i].goal), 1 / seconds);

    /* Only the end of a very long frame still shows. */
    float wanted = ceilf(seconds * SPRING_STEPS_PER_SECOND - 0.01F);
    uint32_t steps = (uint32_t)clamp(wanted, 1, SPRING_MAX_STEPS);
    float step = clamp(seconds / (float)steps, 0, 1.0F / 60);
    for (uint32_t i = 1; i <= steps; i++)
        spring_substep(scene, state->masses, step, 1 - (float)(steps - i) * step / seconds);
    for (uint32_t i = 0; i <= path->count; i++) state->masses[i].goal = path->points[i];
}

void sn_spring_step(sn_pose *pose, const sn_spring *spring, void *state, const sn_mat4 *object, float seconds,
                    float weight) {
    sn_ik_path path;
    if (!sn_ik_path_find(pose->skeleton, spring->root, spring->end, &path) ||
        !sn_ik_path_place(pose, object, spring_tip(pose->skeleton, spring), &path))
        return;
    spring_state *moving = state;
    if (seconds > 1e-6F && isfinite(seconds)) {
        spring_scene scene = {.spring = spring, .path = &path};
        spring_place_colliders(&scene, pose, object);
        if (moving->started != 1) spring_start(moving, &path);
        spring_advance(&scene, moving, seconds);
        if (!sn_all_finite(state, spring_bytes(&path) / sizeof(float))) spring_start(moving, &path);
    }
    if (!(weight > 0)) return;
    for (uint32_t i = 1; i <= path.count; i++) path.points[i] = vec3_add(path.points[i], moving->masses[i].offset);
    sn_ik_path_follow(pose, &path, clamp(weight, 0, 1));
}
