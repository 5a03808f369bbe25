/* Reaches from the target back to the root and out again, until the end is near enough (FABRIK). */
#include "rig/ik/ik.h"

typedef struct chain_bones {
    uint32_t count;
    sn_vec3 *points;
    float lengths[SN_MAX_CHAIN];
    float length;
    float limit;
} chain_bones;

/* Puts one end on `anchor` and drags the other points after it. */
static void chain_drag(chain_bones *bones, sn_vec3 anchor, bool from_root) {
    sn_vec3 *points = bones->points;
    sn_vec3 previous = {0, 1, 0};
    float limit = 0;
    points[from_root ? 0 : bones->count] = anchor;
    for (uint32_t step = 0; step < bones->count; step++) {
        uint32_t bone = from_root ? step : bones->count - 1 - step;
        sn_vec3 *dragged = &points[from_root ? bone + 1 : bone];
        if (bones->lengths[bone] > 0) {
            sn_vec3 direction = vec3_normalize_or(vec3_sub(*dragged, anchor), previous);
            previous = sn_ik_limit_direction(direction, previous, limit);
            limit = bones->limit;
            anchor = vec3_add(anchor, vec3_scale(previous, bones->lengths[bone]));
        }
        *dragged = anchor;
    }
}

/* Dragging never bends a straight chain whose target lies on its line, and is slow to bend a nearly straight one. So
 * such a chain starts as an arch of about the right span. */
static void chain_arch(chain_bones *bones, sn_vec3 target) {
    sn_vec3 *points = bones->points;
    sn_vec3 span = vec3_sub(points[bones->count], points[0]);
    float slack = vec3_length(span) - vec3_distance(target, points[0]);
    if (vec3_length(span) < 0.999F * bones->length || !(slack > 0)) return;
    sn_vec3 axis = vec3_normalize_or(span, (sn_vec3){0, 1, 0});
    sn_vec3 aside = ik_across(vec3_sub(points[0], target), axis);
    aside = vec3_length(aside) > 1e-4F * bones->length ? vec3_normalize_or(aside, aside) : vec3_perpendicular(axis);
    float height = sqrtf(slack * bones->length) / 2;
    float along = 0;
    for (uint32_t i = 1; i < bones->count; i++) {
        along += bones->lengths[i - 1] / bones->length;
        points[i] = vec3_add(points[i], vec3_scale(aside, 4 * height * along * (1 - along)));
    }
}

/* Near full reach, dragging changes the span very slowly. But there the slack goes with the square of the bulge. */
static void chain_fit_bulge(chain_bones *bones, sn_vec3 target) {
    sn_vec3 *points = bones->points;
    sn_vec3 span = vec3_sub(points[bones->count], points[0]);
    float slack = bones->length - vec3_length(span);
    float wanted = bones->length - vec3_distance(target, points[0]);
    if (!(slack > 0 && wanted < 0.1F * bones->length)) return;
    float growth = sqrtf(clamp(wanted / slack, 0.25F, 4)) - 1;
    sn_vec3 axis = vec3_normalize_or(span, (sn_vec3){0, 0, 0});
    for (uint32_t i = 1; i < bones->count; i++)
        points[i] = vec3_add(points[i], vec3_scale(ik_across(vec3_sub(points[i], points[0]), axis), growth));
}

static void chain_stretch(chain_bones *bones, sn_vec3 target) {
    sn_vec3 *points = bones->points;
    sn_vec3 direction = vec3_normalize_or(vec3_sub(target, points[0]), (sn_vec3){0, 1, 0});
    for (uint32_t i = 0; i < bones->count; i++)
        points[i + 1] = vec3_add(points[i], vec3_scale(direction, bones->lengths[i]));
}

bool sn_ik_chain(sn_pose *pose, const sn_chain *chain, float weight) {
    sn_ik_path path;
    if (!(weight > 0) || !sn_ik_path_find(pose->skeleton, chain->root, chain->end, &path) || path.count < 2)
        return false;
    path.count--;
    sn_mat4 tip;
    if (!sn_ik_relative(pose, chain->end, path.nodes[path.count - 1], &tip) ||
        !sn_ik_path_place(pose, NULL, mat4_column(&tip, 3), &path))
        return false;

    chain_bones bones = {.count = path.count, .points = path.points, .limit = chain->limit};
    for (uint32_t i = 0; i < bones.count; i++) {
        bones.lengths[i] = vec3_distance(path.points[i], path.points[i + 1]);
        bones.length += bones.lengths[i];
    }
    sn_vec3 root = path.points[0];
    const sn_vec3 *end = &path.points[path.count];
    float distance = vec3_distance(root, chain->target);
    float tolerance = ik_or_default(chain->tolerance, 1e-4F * bones.length);
    if (!isfinite(distance + bones.length)) return false;

    if (distance >= bones.length) {
        chain_stretch(&bones, chain->target);
    } else if (vec3_distance(*end, chain->target) > tolerance) {
        uint32_t tries = chain->iterations == 0 ? 48 : chain->iterations < 1024 ? chain->iterations : 1024;
        chain_arch(&bones, chain->target);
        do {
            chain_fit_bulge(&bones, chain->target);
            chain_drag(&bones, chain->target, false);
            chain_drag(&bones, root, true);
        } while (--tries > 0 && vec3_distance(*end, chain->target) > tolerance);
    }
    sn_ik_path_follow(pose, &path, clamp(weight, 0, 1));
    return weight >= 1 && vec3_distance(*end, chain->target) <= tolerance;
}
