#include "auto_camera.h"

#include <math.h>
#include <stdlib.h>

typedef struct sample {
    double time;
    sn_gl_framing framing;
} sample;

typedef struct measured_part {
    sn_deformer *deformer;
    sn_bounds *bounds;
} measured_part;

struct auto_camera {
    sn_character *character;
    const sn_gl_model *gl_model;
    const bool *hidden;
    const sn_part *parts;
    uint32_t part_count, node_count;
    measured_part *measured;
    sn_vec3 *positions;
    int32_t body;
    sn_box rest;
    bool skeleton;

    sn_gl_framing empty;
    sample *samples;
    size_t sample_count, sample_room;

    sn_vec3 follows;   /* 1 on each axis along which the camera moves */
    sn_gl_frame frame; /* with the subject's travel taken out */
};

static sn_vec3 box_middle(sn_box box) { return vector_step(box.min, vector_between(box.min, box.max), 0.5F); }
static bool box_is_empty(sn_box box) { return box.min.x > box.max.x; }

static float box_size(sn_box box) {
    sn_vec3 span = vector_between(box.min, box.max);
    return box_is_empty(box) ? 0 : hypotf(span.x, hypotf(span.y, span.z));
}

static void add_part(const auto_camera *camera, uint32_t index, bool exact, sn_gl_framing *framing) {
    const sn_part *part = &camera->parts[index];
    if (exact) {
        sn_deform(camera->measured[index].deformer, part->palette, part->morph_weights,
                  &(sn_vertex_output){.positions = (float *)camera->positions});
        for (uint32_t i = 0; i < part->geometry->vertex_count; i++) sn_gl_framing_add(framing, camera->positions[i]);
    } else {
        sn_box box = sn_bounds_box(camera->measured[index].bounds, part->palette, part->morph_weights);
        sn_gl_framing_add(framing, box.min);
        sn_gl_framing_add(framing, box.max);
    }
}

static sn_gl_framing frame_now(const auto_camera *camera, bool exact) {
    sn_gl_framing framing = camera->empty;
    for (uint32_t i = 0; i < camera->part_count; i++)
        if (!camera->hidden[i] && camera->parts[i].geometry->index_count) add_part(camera, i, exact, &framing);
    if (!camera->skeleton && !box_is_empty(framing.box)) return framing;
    const sn_mat4 *matrices = sn_character_matrices(camera->character);
    for (uint32_t node = 0; node < camera->node_count; node++)
        if (sn_gl_model_shows_node(camera->gl_model, node))
            sn_gl_framing_add(&framing, matrix_column(&matrices[node], 3));
    return framing;
}

/* The deepest node that has more than half of the skeleton under it. */
static bool find_body(auto_camera *camera, const sn_skeleton *skeleton) {
    uint32_t *below = calloc(camera->node_count + 1, sizeof *below);
    if (!below) return false;
    uint32_t total = 0;
    for (uint32_t node = 0; node < camera->node_count; node++) total += sn_gl_model_shows_node(camera->gl_model, node);
    camera->body = SN_NONE;
    for (uint32_t i = camera->node_count; i-- > 0 && camera->body == SN_NONE;) {
        uint16_t node = sn_skeleton_order(skeleton)[i];
        int32_t parent = sn_skeleton_nodes(skeleton)[node].parent;
        below[node] += sn_gl_model_shows_node(camera->gl_model, node);
        if (parent != SN_NONE) below[parent] += below[node];
        if (2 * below[node] > total || !i) camera->body = node;
    }
    free(below);
    return true;
}

static bool prepare_parts(auto_camera *camera) {
    uint32_t most = 1;
    camera->measured = calloc(camera->part_count + 1, sizeof *camera->measured);
    for (uint32_t i = 0; camera->measured && i < camera->part_count; i++) {
        sn_deformer_desc desc = sn_character_deformer_desc(camera->character, &camera->parts[i]);
        camera->measured[i] = (measured_part){sn_deformer_create(&desc, NULL), sn_bounds_create(&desc, NULL)};
        if (!camera->measured[i].deformer || !camera->measured[i].bounds) return false;
        if (desc.geometry->vertex_count > most) most = desc.geometry->vertex_count;
    }
    camera->positions = calloc(most, sizeof *camera->positions);
    return camera->measured && camera->positions;
}

auto_camera *auto_camera_create(sn_character *character, const sn_gl_model *gl_model, const bool *hidden) {
    auto_camera *camera = calloc(1, sizeof *camera);
    if (!camera) return NULL;
    const sn_skeleton *skeleton = sn_character_skeleton(character);
    *camera = (auto_camera){.character = character, .gl_model = gl_model, .hidden = hidden};
    camera->node_count = sn_skeleton_node_count(skeleton);
    camera->parts = sn_character_parts(character, &camera->part_count);
    if (!prepare_parts(camera) || !find_body(camera, skeleton)) {
        auto_camera_destroy(camera);
        return NULL;
    }
    auto_camera_begin(camera, &(sn_gl_camera){0}, 1, false);
    sn_pose_reset(sn_character_pose(character));
    sn_character_refresh(character);
    camera->rest = frame_now(camera, true).box;
    return camera;
}

void auto_camera_destroy(auto_camera *camera) {
    if (!camera) return;
    for (uint32_t i = 0; camera->measured && i < camera->part_count; i++) {
        sn_deformer_destroy(camera->measured[i].deformer);
        sn_bounds_destroy(camera->measured[i].bounds);
    }
    free(camera->measured);
    free(camera->positions);
    free(camera->samples);
    free(camera);
}

void auto_camera_begin(auto_camera *camera, const sn_gl_camera *angles, float aspect, bool skeleton) {
    camera->empty = sn_gl_framing_begin(angles, aspect, 0.84F);
    camera->skeleton = skeleton;
    camera->sample_count = 0;
}

bool auto_camera_sample(auto_camera *camera, double time) {
    if (camera->sample_count == camera->sample_room) {
        sample *samples = realloc(camera->samples, (2 * camera->sample_room + 64) * sizeof *samples);
        if (!samples) return false;
        camera->samples = samples;
        camera->sample_room = 2 * camera->sample_room + 64;
    }
    sn_gl_framing framing = frame_now(camera, true);
    if (box_is_empty(framing.box)) sn_gl_framing_add(&framing, (sn_vec3){0, 0, 0});
    camera->samples[camera->sample_count++] = (sample){time, framing};
    return true;
}

/* Fits a line to the subject's middle around that time. Unlike a moving average, this does not lag at either end, so
 * the camera of a steady walk loops without a jolt. */
sn_vec3 auto_camera_steady_middle(const auto_camera *camera, double time) {
    const double window = 0.6; /* seconds */
    double total = 0;
    double lean = 0;
    double spread = 0;
    double sums[2][3] = {{0}};
    for (size_t i = 0; i < camera->sample_count; i++) {
        double away = (camera->samples[i].time - time) / window;
        if (fabs(away) > 4) continue;
        double weight = exp(-away * away);
        sn_vec3 middle = box_middle(camera->samples[i].framing.box);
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

static sn_vec3 followed(const auto_camera *camera, sn_vec3 middle) {
    return (sn_vec3){middle.x * camera->follows.x, middle.y * camera->follows.y, middle.z * camera->follows.z};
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
static float choose_ground(const auto_camera *camera, float lowest, float size) {
    bool made_on_ground = fabsf(camera->rest.min.y) < 0.02F * box_size(camera->rest) && lowest > -0.5F * size;
    return made_on_ground || fabsf(lowest) < 0.005F * size ? 0 : lowest;
}

void auto_camera_decide(auto_camera *camera, camera_mode mode) {
    sn_gl_framing middles = camera->empty;
    float size = 0;
    float lowest = INFINITY;
    for (size_t i = 0; i < camera->sample_count; i++) {
        sn_box box = camera->samples[i].framing.box;
        sn_gl_framing_add(&middles, box_middle(box));
        size = fmaxf(size, box_size(box));
        lowest = fminf(lowest, box.min.y);
    }
    sn_vec3 travel = vector_between(middles.box.min, middles.box.max);
    bool across =
        mode == CAMERA_FOLLOW || (mode == CAMERA_AUTO && size > 0 && hypotf(travel.x, travel.z) > 0.9F * size);
    bool upward = mode != CAMERA_FIXED && size > 0 && travel.y > 2 * size;
    camera->follows = (sn_vec3){across, upward, across};

    sn_gl_framing all = camera->empty;
    for (size_t i = 0; i < camera->sample_count; i++)
        merge(&all, &camera->samples[i].framing,
              followed(camera, auto_camera_steady_middle(camera, camera->samples[i].time)));
    camera->frame = (sn_gl_frame){.camera = sn_gl_framing_camera(&all),
                                  .centre = box_middle(all.box),
                                  .radius = box_size(all.box) > 0 ? box_size(all.box) / 2 : 1,
                                  .ground = choose_ground(camera, lowest, size)};
}

void auto_camera_place(const auto_camera *camera, sn_vec3 middle, sn_gl_frame *frame) {
    sn_vec3 travel = followed(camera, middle);
    frame->camera = camera->frame.camera;
    frame->camera.target = vector_step(camera->frame.camera.target, travel, 1);
    frame->centre = vector_step(camera->frame.centre, travel, 1);
    frame->radius = camera->frame.radius;
    frame->ground = camera->frame.ground;
}

sn_vec3 auto_camera_middle(const auto_camera *camera) {
    sn_box box = frame_now(camera, false).box;
    return box_is_empty(box) ? (sn_vec3){0, 0, 0} : box_middle(box);
}

int32_t auto_camera_body(const auto_camera *camera) { return camera->body; }
