/* Turns a file into the frames that every contender is given. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double standing_height = 1.8;

typedef struct subject_spec {
    const char *name;
    double scale;
    uint32_t skip, step;
} subject_spec;

static void *keep(bench_subject *subject, size_t count, size_t size) {
    sn_error error;
    void *memory = sn_scene_alloc(subject->scene, count, size, &error);
    bench_require(memory, &error);
    return memory;
}

static subject_spec parse_spec(char *text) {
    subject_spec spec = {.step = 1};
    for (char *comma; (comma = strrchr(text, ',')) != NULL; *comma = 0) {
        if (strncmp(comma, ",scale=", 7) == 0)
            spec.scale = strtod(comma + 7, NULL);
        else if (strncmp(comma, ",skip=", 6) == 0)
            spec.skip = (uint32_t)strtoul(comma + 6, NULL, 10);
        else if (strncmp(comma, ",step=", 6) == 0)
            spec.step = (uint32_t)fmax(1, strtod(comma + 6, NULL));
        else if (strncmp(comma, ",name=", 6) == 0)
            spec.name = comma + 6;
        else
            break;
    }
    if (!spec.name) spec.name = strrchr(text, '/') ? strrchr(text, '/') + 1 : text;
    return spec;
}

static double rest_size(const sn_scene *scene) {
    sn_error error;
    sn_skeleton *skeleton = sn_scene_skeleton(scene, &error);
    bench_require(skeleton, &error);
    const sn_mat4 *rest = sn_skeleton_rest_matrices(skeleton);
    double size = 0;
    for (uint32_t a = 0; a < scene->model.node_count; a++)
        for (uint32_t b = 0; b < a; b++)
            for (size_t axis = 12; axis < 15; axis++) size = fmax(size, fabsf(rest[a].m[axis] - rest[b].m[axis]));
    sn_skeleton_destroy(skeleton);
    return size;
}

static sn_scene *import_in_metres(const char *path, double scale) {
    sn_error error;
    sn_scene *scene = sn_import(path, &(sn_import_desc){.scale = scale}, &error);
    bench_require(scene, &error);
    double size = scene->unitless && scale == 0 ? rest_size(scene) : 0;
    if (size == 0) return scene;
    sn_scene_destroy(scene);
    return import_in_metres(path, standing_height / size);
}

static void add_joints_below(bench_subject *subject, const bool *wanted, int32_t node) {
    const sn_model *model = &subject->scene->model;
    for (uint32_t child = 0; child < model->node_count; child++) {
        if (model->nodes[child].parent != node || !wanted[child]) continue;
        subject->joint_nodes[subject->joint_count++] = (int32_t)child;
        add_joints_below(subject, wanted, (int32_t)child);
    }
}

static void choose_joints(bench_subject *subject) {
    const sn_scene *scene = subject->scene;
    const sn_model *model = &scene->model;
    bool *wanted = keep(subject, model->node_count, sizeof *wanted);
    for (uint32_t i = 0; i < model->skin_count; i++)
        for (uint32_t k = 0; k < model->skins[i].joint_count; k++) wanted[model->skins[i].joints[k]] = true;
    for (uint32_t i = 0; i < scene->clip_count; i++)
        for (uint32_t k = 0; k < scene->clips[i].track_count; k++)
            if (scene->clips[i].tracks[k].channel != SN_CHANNEL_MORPH) wanted[scene->clips[i].tracks[k].target] = true;
    const uint16_t *order = sn_skeleton_order(sn_pack_skeleton(subject->pack));
    for (uint32_t i = model->node_count; i-- > 0;)
        if (wanted[order[i]] && model->nodes[order[i]].parent != SN_NONE) wanted[model->nodes[order[i]].parent] = true;
    subject->joint_nodes = keep(subject, model->node_count, sizeof(int32_t));
    add_joints_below(subject, wanted, SN_NONE);
}

/* The rate of the clip's most closely keyed track, within 24 to 120 frames a second. */
static double frame_rate(const sn_clip *clip) {
    uint32_t count;
    const sn_track *tracks = sn_clip_tracks(clip, &count);
    double rate = 0;
    for (const sn_track *track = tracks; count && track < tracks + count; track++) {
        double span =
            track->key_count > 2 ? sn_track_key_time(track, track->key_count - 1) - sn_track_key_time(track, 0) : 0;
        if (span > 0) rate = fmax(rate, (track->key_count - 1) / span);
    }
    return rate < 23.5 ? 30 : fmin(round(rate), 120);
}

static void read_transforms(const bench_subject *subject, const sn_pose *pose, float *transforms) {
    for (size_t joint = 0; joint < subject->joint_count; joint++) {
        sn_transform transform = sn_pose_transform(pose, subject->joint_nodes[joint]);
        memcpy(transforms + joint * CONTENDER_TRANSFORM_FLOATS, &transform, sizeof transform);
    }
}

static void sample_takes(bench_subject *subject, subject_spec spec) {
    sn_error error;
    sn_pose *pose = sn_pose_create(sn_pack_skeleton(subject->pack), &error);
    bench_require(pose, &error);
    size_t floats = (size_t)subject->joint_count * CONTENDER_TRANSFORM_FLOATS;
    float *rest = keep(subject, floats, sizeof *rest);
    read_transforms(subject, pose, rest);
    int32_t *parents = keep(subject, subject->joint_count, sizeof *parents);
    for (uint32_t joint = 0; joint < subject->joint_count; joint++) {
        int32_t parent = subject->scene->model.nodes[subject->joint_nodes[joint]].parent;
        parents[joint] = (int32_t)joint - 1;
        while (parents[joint] >= 0 && subject->joint_nodes[parents[joint]] != parent) parents[joint]--;
    }
    subject->takes = keep(subject, sn_pack_clip_count(subject->pack), sizeof(contender_take));
    for (uint32_t i = 0; floats && i < sn_pack_clip_count(subject->pack); i++) {
        const sn_clip *clip = sn_pack_clips(subject->pack)[i];
        double rate = frame_rate(clip);
        double intervals = floor((round(sn_clip_duration(clip) * rate) - spec.skip) / spec.step);
        if (intervals < 1) continue;
        uint32_t frame_count = (uint32_t)intervals + 1;
        float *frames = keep(subject, frame_count * floats, sizeof *frames);
        sn_pose_reset(pose);
        for (uint32_t frame = 0; frame < frame_count; frame++) {
            sn_clip_sample(clip, (spec.skip + frame * spec.step) / rate, pose);
            read_transforms(subject, pose, frames + frame * floats);
        }
        subject->takes[subject->take_count++] =
            (contender_take){subject->joint_count, frame_count, (float)(rate / spec.step), parents, rest, frames};
    }
    sn_pose_destroy(pose);
}

/* The first file's rest pose serves for all. */
static void pool_takes(bench_subject *pool, const bench_subject *more) {
    bool same = pool->take_count && pool->joint_count == more->joint_count;
    for (uint32_t i = 0; same && i < more->take_count; i++)
        same = memcmp(pool->takes->parents, more->takes[i].parents, pool->joint_count * sizeof(int32_t)) == 0;
    bench_require(same, &(sn_error){SN_ERROR_INVALID, "files of one name must have one hierarchy"});
    contender_take *takes = keep(pool, pool->take_count + more->take_count, sizeof *takes);
    memcpy(takes, pool->takes, pool->take_count * sizeof *takes);
    pool->takes = takes;
    for (uint32_t i = 0; i < more->take_count; i++) {
        takes[pool->take_count] = more->takes[i];
        takes[pool->take_count++].rest = takes->rest;
    }
    sn_scene_adopt(pool->scene, more->scene);
    sn_pack_close(more->pack);
}

void bench_add_subject(bench *b, char *spec_text) {
    subject_spec spec = parse_spec(spec_text);
    bench_subject subject = {.name = spec.name, .path = spec_text, .scene = import_in_metres(spec_text, spec.scale)};
    sn_error error;
    subject.pack = sn_build_and_open(subject.scene, &(sn_build_desc){.exact = true}, NULL, &error);
    bench_require(subject.pack, &error);
    choose_joints(&subject);
    sample_takes(&subject, spec);
    for (size_t i = 0; i < b->subject_count; i++) {
        if (strcmp(b->subjects[i].name, subject.name) != 0) continue;
        pool_takes(&b->subjects[i], &subject);
        return;
    }
    b->subjects[b->subject_count++] = subject;
}

double bench_take_duration(const contender_take *take) { return (take->frame_count - 1) / (double)take->rate; }
