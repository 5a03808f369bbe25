/* Clips at play, for the stages that sample them. */
#ifndef BENCH_PLAYING_H
#define BENCH_PLAYING_H

#include "bench.h"

#define BENCH_FRAME_SECONDS (1.0F / 60)

typedef struct bench_playing {
    void *context;
    float time, duration;
} bench_playing;

/* `count` playing clips at random phases, over at least `distinct` clips at different addresses. */
bench_playing *bench_play(const bench_entry *entry, size_t count, size_t distinct);

/* Those clips, and how many there are. Clip i is of take i % take_count. */
void **bench_distinct_clips(const bench_entry *entry, size_t *count);

/* Which of `clip_count` clips the instance plays, and its phase from 0 to 1: the same for every contender. */
static inline size_t bench_clip_of(size_t instance, size_t clip_count) { return instance * 37 % clip_count; }
static inline float bench_phase_of(size_t instance) { return (float)(instance * 2654435761U % 1000) / 1000; }

static inline void bench_step(const contender_api *api, bench_playing *playing, void *pose) {
    playing->time += BENCH_FRAME_SECONDS;
    if (playing->time > playing->duration) playing->time = 0;
    api->sample(playing->context, playing->time, pose);
}

static inline void bench_to_palette(const bench_entry *entry, const void *pose, void *model, void *palette) {
    if (entry->api->pose_to_palette) {
        entry->api->pose_to_palette(entry->rig, pose, model, palette);
        return;
    }
    entry->api->local_to_model(entry->rig, pose, model);
    entry->api->palette(entry->rig, model, palette);
}

/* A pose part of the way through one of the entry's takes. */
void *bench_pose_at(const bench_entry *entry, size_t take, double progress);

void *bench_matrices(const bench_entry *entry);

#endif
