/* The size of clips, and the cost of building and sampling them. */
#include "playing.h"

#include <math.h>
#include <string.h>

enum { WARM_RUN = 64, SEEK_TIMES = 256 };

typedef struct sampling {
    const contender_api *api;
    bench_playing *playing;
    size_t count;
    void *pose;
    float seeks[SEEK_TIMES];
} sampling;

static sampling *start_sampling(const bench_entry *entry, size_t count, size_t distinct) {
    sampling *state = bench_alloc(1, sizeof *state);
    *state = (sampling){
        .api = entry->api, .playing = bench_play(entry, count, distinct), .count = count, .pose = bench_pose(entry)};
    for (size_t i = 0; i < SEEK_TIMES; i++) state->seeks[i] = bench_phase_of(i);
    return state;
}

static void run_forward(void *user, size_t count) {
    sampling *state = user;
    while (count--)
        for (size_t clip = 0; clip < state->count; clip++)
            for (size_t i = 0; i < WARM_RUN; i++) bench_step(state->api, &state->playing[clip], state->pose);
}

static void run_seeks(void *user, size_t count) {
    sampling *state = user;
    while (count--)
        for (const bench_playing *playing = state->playing; playing < state->playing + state->count; playing++)
            for (size_t i = 0; i < SEEK_TIMES; i++)
                state->api->sample(playing->context, state->seeks[i] * playing->duration, state->pose);
}

static void run_crowd(void *user, size_t count) {
    sampling *state = user;
    while (count--)
        for (size_t i = 0; i < state->count; i++) bench_step(state->api, &state->playing[i], state->pose);
}

static double prepare_forward(const bench_entry *entry, bench_runner *runner) {
    *runner = (bench_runner){.run = run_forward, .state = start_sampling(entry, entry->subject->take_count, 0)};
    return (double)entry->subject->take_count * WARM_RUN;
}

static double prepare_seeks(const bench_entry *entry, bench_runner *runner) {
    size_t clips = entry->subject->take_count < 16 ? entry->subject->take_count : 16;
    *runner = (bench_runner){.run = run_seeks, .state = start_sampling(entry, clips, 0)};
    return (double)clips * SEEK_TIMES;
}

static double prepare_crowd(const bench_entry *entry, bench_runner *runner) {
    *runner = (bench_runner){.run = run_crowd, .state = start_sampling(entry, BENCH_CROWD, BENCH_CROWD_CLIPS)};
    return BENCH_CROWD;
}

static double measure_bytes(const bench_entry *entry) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < entry->subject->take_count; i++) bytes += entry->api->clip_bytes(entry->clips[i]);
    return (double)bytes;
}

static double measure_build(const bench_entry *entry) { return 1e3 * entry->build_seconds; }

static void to_model_space(const contender_take *take, const float *transforms, sn_mat4 *matrices) {
    for (size_t joint = 0; joint < take->joint_count; joint++) {
        sn_transform transform;
        memcpy(&transform, transforms + joint * CONTENDER_TRANSFORM_FLOATS, sizeof transform);
        sn_mat4 local = sn_mat4_from_transform(transform);
        matrices[joint] = take->parents[joint] < 0 ? local : sn_mat4_multiply(&matrices[take->parents[joint]], &local);
    }
}

static double shell_error(const sn_mat4 *source, const sn_mat4 *decoded) {
    double largest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const float *along = source->m + 4 * axis;
        double reach = SN_DEFAULT_SHELL / fmax(hypotf(hypotf(along[0], along[1]), along[2]), 1e-9);
        double square = 0;
        for (size_t i = 0; i < 3; i++)
            square += pow(decoded->m[12 + i] - source->m[12 + i] + (decoded->m[4 * axis + i] - along[i]) * reach, 2);
        largest = fmax(largest, sqrt(square));
    }
    return largest;
}

/* Matrices and times are floats here, which adds a little to every contender's figure. */
static double measure_error(const bench_entry *entry) {
    size_t joints = entry->subject->joint_count;
    float *transforms = bench_alloc(joints, CONTENDER_TRANSFORM_FLOATS * sizeof *transforms);
    sn_mat4 *matrices = bench_alloc(2 * joints, sizeof *matrices);
    void *pose = bench_pose(entry);
    double largest = 0;
    for (uint32_t i = 0; i < entry->subject->take_count; i++) {
        const contender_take *take = &entry->subject->takes[i];
        void *context = bench_context(entry, entry->clips[i]);
        for (size_t frame = 0; frame < take->frame_count; frame++) {
            entry->api->sample(context, (float)frame / take->rate, pose);
            entry->api->pose_read(entry->rig, pose, transforms);
            to_model_space(take, take->frames + frame * joints * CONTENDER_TRANSFORM_FLOATS, matrices);
            to_model_space(take, transforms, matrices + joints);
            for (size_t joint = 0; joint < joints; joint++)
                largest = fmax(largest, shell_error(&matrices[joint], &matrices[joints + joint]));
        }
    }
    return 1e6 * largest;
}

void stage_clips(bench *b) {
    bench_compare(b, &(bench_table){"Size of all clips (bytes)", true, .measure = measure_bytes});
    bench_compare(b, &(bench_table){"Largest error at a frame (micrometres)", true, .measure = measure_error});
    bench_compare(b, &(bench_table){"Compressing them on one thread (ms)", true, .measure = measure_build});
    bench_compare(b, &(bench_table){"Sampling, warm and forward (ns a pose)", true, .prepare = prepare_forward});
    bench_compare(b, &(bench_table){"Sampling at random times (ns a pose)", true, .prepare = prepare_seeks});
    bench_compare(b, &(bench_table){"Sampling in a crowd of 2,000 (ns a pose)", true, .prepare = prepare_crowd});
}
