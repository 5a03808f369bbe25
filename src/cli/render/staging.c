#include "staging.h"

#include <math.h>
#include <stdlib.h>

typedef struct look {
    double time;
    sn_gl_framing framing;
} look;

typedef struct measured_part {
    sn_deformer *deformer;
    sn_bounds *bounds;
} measured_part;

struct staging {
    sn_character *character;
    const sn_gl_figure *figure;
    const bool *hidden;
    const sn_part *parts;
    uint32_t part_count, node_count;
    measured_part *measured;
    sn_vec3 *positions;
    int32_t body;
    sn_box rest;
    bool skeleton;

    sn_gl_framing empty;
    look *looks;
    size_t look_count, look_room;

    sn_vec3 follows; /* 1 on each axis along which the camera moves */
    sn_gl_shot shot; /* with the subject's travel taken out */
};

static sn_vec3 box_middle(sn_box box) { return vector_step(box.min, vector_between(box.min, box.max), 0.5F); }
static bool box_is_empty(sn_box box) { return box.min.x > box.max.x; }

static float box_size(sn_box box) {
    sn_vec3 span = vector_between(box.min, box.max);
    return box_is_empty(box) ? 0 : hypotf(span.x, hypotf(span.y, span.z));
}

static void add_part(const staging *plan, uint32_t index, bool exact, sn_gl_framing *framing) {
    const sn_part *part = &plan->parts[index];
    if (exact) {
        sn_deform(plan->measured[index].deformer, part->palette, part->morph_weights,
                  &(sn_vertex_output){.positions = (float *)plan->positions});
        for (uint32_t i = 0; i < part->geometry->vertex_count; i++) sn_gl_framing_add(framing, plan->positions[i]);
    } else {
        sn_box box = sn_bounds_box(plan->measured[index].bounds, part->palette, part->morph_weights);
        sn_gl_framing_add(framing, box.min);
        sn_gl_framing_add(framing, box.max);
    }
}

static sn_gl_framing frame_now(const staging *plan, bool exact) {
    sn_gl_framing framing = plan->empty;
    for (uint32_t i = 0; i < plan->part_count; i++)
        if (!plan->hidden[i] && plan->parts[i].geometry->index_count) add_part(plan, i, exact, &framing);
    if (!plan->skeleton && !box_is_empty(framing.box)) return framing;
    const sn_mat4 *matrices = sn_character_matrices(plan->character);
    for (uint32_t node = 0; node < plan->node_count; node++)
        if (sn_gl_figure_shows_node(plan->figure, node)) sn_gl_framing_add(&framing, matrix_column(&matrices[node], 3));
    return framing;
}

/* The deepest node that has more than half of the skeleton under it. */
static bool find_body(staging *plan, const sn_skeleton *skeleton) {
    uint32_t *below = calloc(plan->node_count + 1, sizeof *below);
    if (!below) return false;
    uint32_t total = 0;
    for (uint32_t node = 0; node < plan->node_count; node++) total += sn_gl_figure_shows_node(plan->figure, node);
    plan->body = SN_NONE;
    for (uint32_t i = plan->node_count; i-- > 0 && plan->body == SN_NONE;) {
        uint16_t node = sn_skeleton_order(skeleton)[i];
        int32_t parent = sn_skeleton_nodes(skeleton)[node].parent;
        below[node] += sn_gl_figure_shows_node(plan->figure, node);
        if (parent != SN_NONE) below[parent] += below[node];
        if (2 * below[node] > total || !i) plan->body = node;
    }
    free(below);
    return true;
}

static bool prepare_parts(staging *plan) {
    uint32_t most = 1;
    plan->measured = calloc(plan->part_count + 1, sizeof *plan->measured);
    for (uint32_t i = 0; plan->measured && i < plan->part_count; i++) {
        sn_deformer_desc desc = sn_character_deformer_desc(plan->character, &plan->parts[i]);
        plan->measured[i] = (measured_part){sn_deformer_create(&desc, NULL), sn_bounds_create(&desc, NULL)};
        if (!plan->measured[i].deformer || !plan->measured[i].bounds) return false;
        if (desc.geometry->vertex_count > most) most = desc.geometry->vertex_count;
    }
    plan->positions = calloc(most, sizeof *plan->positions);
    return plan->measured && plan->positions;
}

staging *staging_create(sn_character *character, const sn_gl_figure *figure, const bool *hidden) {
    staging *plan = calloc(1, sizeof *plan);
    if (!plan) return NULL;
    const sn_skeleton *skeleton = sn_pose_skeleton(sn_character_pose(character));
    *plan = (staging){.character = character, .figure = figure, .hidden = hidden};
    plan->node_count = sn_skeleton_node_count(skeleton);
    plan->parts = sn_character_parts(character, &plan->part_count);
    if (!prepare_parts(plan) || !find_body(plan, skeleton)) {
        staging_destroy(plan);
        return NULL;
    }
    staging_begin(plan, &(sn_gl_camera){0}, 1, false);
    sn_pose_reset(sn_character_pose(character));
    sn_character_refresh(character);
    plan->rest = frame_now(plan, true).box;
    return plan;
}

void staging_destroy(staging *plan) {
    if (!plan) return;
    for (uint32_t i = 0; plan->measured && i < plan->part_count; i++) {
        sn_deformer_destroy(plan->measured[i].deformer);
        sn_bounds_destroy(plan->measured[i].bounds);
    }
    free(plan->measured);
    free(plan->positions);
    free(plan->looks);
    free(plan);
}

void staging_begin(staging *plan, const sn_gl_camera *camera, float aspect, bool skeleton) {
    plan->empty = sn_gl_framing_begin(camera, aspect, 0.84F);
    plan->skeleton = skeleton;
    plan->look_count = 0;
}

bool staging_look(staging *plan, double time) {
    if (plan->look_count == plan->look_room) {
        look *looks = realloc(plan->looks, (2 * plan->look_room + 64) * sizeof *looks);
        if (!looks) return false;
        plan->looks = looks;
        plan->look_room = 2 * plan->look_room + 64;
    }
    sn_gl_framing framing = frame_now(plan, true);
    if (box_is_empty(framing.box)) sn_gl_framing_add(&framing, (sn_vec3){0, 0, 0});
    plan->looks[plan->look_count++] = (look){time, framing};
    return true;
}

/* Fits a line to the subject's middle around that time. Unlike a moving average, this does not lag at either end, so
 * the camera of a steady walk loops without a jolt. */
sn_vec3 staging_steady_middle(const staging *plan, double time) {
    const double window = 0.6; /* seconds */
    double total = 0;
    double lean = 0;
    double spread = 0;
    double sums[2][3] = {{0}};
    for (size_t i = 0; i < plan->look_count; i++) {
        double away = (plan->looks[i].time - time) / window;
        if (fabs(away) > 4) continue;
        double weight = exp(-away * away);
        sn_vec3 middle = box_middle(plan->looks[i].framing.box);
        const float axes[] = {middle.x, middle.y, middle.z};
        total += weight;
        lean += weight * away;
        spread += weight * away * away;
        for (int axis = 0; axis < 3; axis++) {
            sums[0][axis] += weight * axes[axis];
            sums[1][axis] += weight * away * axes[axis];
        }
    }
    spread += 1e-9;
    float fit[3] = {0};
    for (int axis = 0; axis < 3 && total > 0; axis++)
        fit[axis] = (float)((spread * sums[0][axis] - lean * sums[1][axis]) / (spread * total - lean * lean));
    return (sn_vec3){fit[0], fit[1], fit[2]};
}

static sn_vec3 followed(const staging *plan, sn_vec3 middle) {
    return (sn_vec3){middle.x * plan->follows.x, middle.y * plan->follows.y, middle.z * plan->follows.z};
}

static void merge(sn_gl_framing *all, const sn_gl_framing *one, sn_vec3 origin) {
    sn_gl_framing corners = *all;
    sn_gl_framing_add(&corners, vector_between(origin, one->box.min));
    sn_gl_framing_add(&corners, vector_between(origin, one->box.max));
    all->box = corners.box;
    for (int i = 0; i < 4; i++)
        all->reach[i] = fmaxf(all->reach[i], one->reach[i] - vector_dot(one->planes[i], origin));
}

/* A model that stands on y = 0 keeps that ground, so that floating and sinking show. Others get one under their feet.
 */
static float choose_ground(const staging *plan, float lowest, float size) {
    bool made_on_ground = fabsf(plan->rest.min.y) < 0.02F * box_size(plan->rest) && lowest > -0.5F * size;
    return made_on_ground || fabsf(lowest) < 0.005F * size ? 0 : lowest;
}

void staging_decide(staging *plan, camera_mode mode) {
    sn_gl_framing middles = plan->empty;
    float size = 0;
    float lowest = INFINITY;
    for (size_t i = 0; i < plan->look_count; i++) {
        sn_box box = plan->looks[i].framing.box;
        sn_gl_framing_add(&middles, box_middle(box));
        size = fmaxf(size, box_size(box));
        lowest = fminf(lowest, box.min.y);
    }
    sn_vec3 travel = vector_between(middles.box.min, middles.box.max);
    bool across =
        mode == CAMERA_FOLLOW || (mode == CAMERA_AUTO && size > 0 && hypotf(travel.x, travel.z) > 0.9F * size);
    bool upward = mode != CAMERA_FIXED && size > 0 && travel.y > 2 * size;
    plan->follows = (sn_vec3){across, upward, across};

    sn_gl_framing all = plan->empty;
    for (size_t i = 0; i < plan->look_count; i++)
        merge(&all, &plan->looks[i].framing, followed(plan, staging_steady_middle(plan, plan->looks[i].time)));
    plan->shot = (sn_gl_shot){.camera = sn_gl_framing_camera(&all),
                              .centre = box_middle(all.box),
                              .radius = box_size(all.box) > 0 ? box_size(all.box) / 2 : 1,
                              .ground = choose_ground(plan, lowest, size)};
}

void staging_place(const staging *plan, sn_vec3 middle, sn_gl_shot *shot) {
    sn_vec3 travel = followed(plan, middle);
    shot->camera = plan->shot.camera;
    shot->camera.target = vector_step(plan->shot.camera.target, travel, 1);
    shot->centre = vector_step(plan->shot.centre, travel, 1);
    shot->radius = plan->shot.radius;
    shot->ground = plan->shot.ground;
}

sn_vec3 staging_middle(const staging *plan) {
    sn_box box = frame_now(plan, false).box;
    return box_is_empty(box) ? (sn_vec3){0, 0, 0} : box_middle(box);
}

int32_t staging_body(const staging *plan) { return plan->body; }
