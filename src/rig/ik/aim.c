#include "rig/ik/ik.h"

typedef struct aim_ray {
    sn_vec3 origin, direction;
} aim_ray;

static aim_ray aim_ray_through(const sn_mat4 *matrix, aim_ray ray) {
    return (aim_ray){mat4_point(matrix, ray.origin),
                     vec3_normalize_or(mat4_direction(matrix, ray.direction), (sn_vec3){0, 0, 1})};
}

/* The turn about the origin that makes the ray pass through the target. */
static sn_quat aim_turn(aim_ray ray, sn_vec3 target, sn_vec3 up) {
    float along = vec3_dot(ray.origin, ray.direction);
    float beyond = vec3_dot(target, target) - vec3_dot(ray.origin, ray.origin);
    sn_vec3 sighted = ray.direction;
    if (beyond > 0) sighted = vec3_add(ray.origin, vec3_scale(ray.direction, sqrtf(along * along + beyond) - along));
    sighted = vec3_normalize_or(sighted, ray.direction);
    target = vec3_normalize_or(target, sighted);
    up = vec3_normalize_or(up, (sn_vec3){0, 0, 0});
    sn_quat pan = ik_is_zero(up) ? quat_identity() : ik_twist(up, sighted, target);
    return quat_mul(ik_swing(quat_rotate(pan, sighted), target), pan);
}

/* Fills each joint's ray in its own space, and returns the ray in model space. */
static bool aim_gather(const sn_pose *pose, const sn_aim *aim, aim_ray *rays, aim_ray *in_model) {
    int32_t last = aim->joints[aim->joint_count - 1].node;
    if (!ik_has_node(pose->skeleton, last)) return false;
    aim_ray ray = {aim->offset, aim->forward};
    if (ik_is_zero(ray.direction)) {
        sn_mat4 inverse = mat4_inverse(&pose->skeleton->rest_matrices[last]);
        ray.direction = mat4_column(&inverse, 2);
    }
    for (uint32_t i = aim->joint_count; i-- > 0;) {
        sn_mat4 matrix;
        if (!sn_ik_relative(pose, aim->joints[i].node, i ? aim->joints[i - 1].node : SN_NONE, &matrix)) return false;
        rays[i] = ray;
        ray = aim_ray_through(&matrix, ray);
    }
    *in_model = ray;
    return vec3_is_finite(ray.origin) && vec3_is_finite(aim->forward);
}

static float aim_share(const sn_aim_joint *joint) { return clamp(ik_or_default(joint->share, 1), 1e-6F, 1e6F); }

/* Turns one joint by `part` of the way, and returns whether its limit allowed that. */
static bool aim_joint(sn_pose *pose, const sn_aim_joint *joint, aim_ray ray, sn_vec3 target, sn_vec3 up, float part) {
    sn_mat4 from_model = sn_pose_node_matrix(pose, pose->skeleton->nodes[joint->node].parent);
    from_model = mat4_inverse(&from_model);
    sn_transform local = sn_pose_transform(pose, joint->node);
    sn_mat4 pivoted = mat4_from_transform((sn_transform){{0, 0, 0}, local.rotation, local.scale});
    sn_quat turn = aim_turn(aim_ray_through(&pivoted, ray), vec3_sub(mat4_point(&from_model, target), local.position),
                            mat4_direction(&from_model, up));
    turn = quat_slerp(quat_identity(), turn, part);
    sn_quat limited = sn_ik_limit_turn(turn, joint->limit);
    sn_pose_set_rotation(pose, joint->node, quat_mul(limited, local.rotation));
    return limited.w == turn.w;
}

bool sn_ik_aim(sn_pose *pose, const sn_aim *aim, float weight) {
    aim_ray rays[SN_MAX_CHAIN];
    aim_ray ray;
    if (!(weight > 0) || aim->joint_count == 0 || aim->joint_count > SN_MAX_CHAIN || !vec3_is_finite(aim->target) ||
        !aim_gather(pose, aim, rays, &ray))
        return false;

    sn_vec3 target = aim->target;
    sn_vec3 wanted = vec3_normalize_or(vec3_sub(target, ray.origin), ray.direction);
    sn_vec3 allowed = sn_ik_limit_direction(wanted, ray.direction, aim->limit);
    bool within_limit = vec3_distance(allowed, wanted) == 0;
    if (!within_limit) target = vec3_add(ray.origin, vec3_scale(allowed, vec3_distance(target, ray.origin)));

    sn_quat before[SN_MAX_CHAIN];
    bool aimed = false;
    for (uint32_t i = 0; i < aim->joint_count; i++) {
        const sn_aim_joint *joint = &aim->joints[i];
        float shares_left = 0;
        for (uint32_t later = i; later < aim->joint_count; later++) shares_left += aim_share(&aim->joints[later]);
        before[i] = sn_pose_rotation(pose, joint->node);
        aimed = aim_joint(pose, joint, rays[i], target, aim->up, aim_share(joint) / shares_left);
    }
    if (weight >= 1) return aimed && within_limit;
    for (uint32_t i = 0; i < aim->joint_count; i++) {
        int32_t node = aim->joints[i].node;
        sn_pose_set_rotation(pose, node, quat_slerp(before[i], sn_pose_rotation(pose, node), weight));
    }
    return false;
}
