#include "playing.h"

void **bench_distinct_clips(const bench_entry *entry, size_t *count) {
    size_t takes = entry->subject->take_count;
    if (*count < takes) *count = takes;
    *count += *count % 37 == 0; /* or bench_clip_of would skip some */
    void **clips = bench_alloc(*count, sizeof *clips);
    for (size_t i = 0; i < *count; i++)
        clips[i] =
            i < takes ? entry->clips[i] : bench_defer(entry->api->clip_free, entry->api->clip_clone(clips[i - takes]));
    return clips;
}

bench_playing *bench_play(const bench_entry *entry, size_t count, size_t distinct) {
    void **clips = bench_distinct_clips(entry, &distinct);
    bench_playing *playing = bench_alloc(count, sizeof *playing);
    for (size_t i = 0; i < count; i++) {
        size_t clip = bench_clip_of(i, distinct);
        float duration = (float)bench_take_duration(&entry->subject->takes[clip % entry->subject->take_count]);
        playing[i] = (bench_playing){bench_context(entry, clips[clip]), bench_phase_of(i) * duration, duration};
    }
    return playing;
}

void *bench_pose_at(const bench_entry *entry, size_t take, double progress) {
    take %= entry->subject->take_count;
    void *pose = bench_pose(entry);
    float seconds = (float)(progress * bench_take_duration(&entry->subject->takes[take]));
    entry->api->sample(bench_context(entry, entry->clips[take]), seconds, pose);
    return pose;
}

void *bench_matrices(const bench_entry *entry) { return bench_alloc(1, entry->api->matrix_bytes(entry->rig)); }
