/* Turns any clip back into tracks. */
#include "bake/record.h"
#include "bake/scene.h"
#include "base/algebra.h"
#include "clip/storage.h"
#include "rig/rig.h"

enum { DEFAULT_RATE = 60, MOST_BAKED_KEYS = 1 << 26 };

typedef struct baking {
    sn_scene *scene;
    const sn_clip *clip;
    sn_error *error;
    sn_track *tracks;
    uint32_t track_count;
} baking;

static sn_track *add_track(baking *bake, sn_track track) {
    sn_track *tracks = sn_scene_grow(bake->scene, bake->tracks, bake->track_count, sizeof *tracks, bake->error);
    if (!tracks) return NULL;
    bake->tracks = tracks;
    tracks[bake->track_count] = track;
    return &tracks[bake->track_count++];
}

static bool add_empty_track(baking *bake, sn_track track, uint32_t target, sn_channel channel) {
    track.target = (int32_t)target;
    track.channel = channel;
    track.values = sn_scene_alloc(bake->scene, track.key_count, sn_channel_width(channel) * sizeof(float), bake->error);
    return track.values && add_track(bake, track);
}

/* One track for each value that the clip's storage writes and no exact track overrides. */
static bool add_stored_tracks(baking *bake, sn_track pattern, sn_arena *work) {
    const sn_clip *clip = bake->clip;
    uint32_t nodes = clip->skeleton->node_count;
    uint8_t *channels = sn_arena_alloc(work, nodes, 1, bake->error);
    bool *morphs = sn_arena_alloc(work, clip->skeleton->morph_count, sizeof(bool), bake->error);
    if (!channels || !morphs) return false;
    sn_clip_coverage(clip, channels, morphs);
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const sn_track *track = &clip->tracks[i];
        if (track->key_count == 0) continue;
        if (track->channel == SN_CHANNEL_MORPH)
            morphs[track->target] = false;
        else
            channels[track->target] &= (uint8_t)~sn_channel_bit(track->channel);
    }
    for (uint32_t node = 0; node < nodes; node++)
        for (sn_channel channel = SN_CHANNEL_POSITION; channel <= SN_CHANNEL_SCALE; channel++)
            if (channels[node] & sn_channel_bit(channel) && !add_empty_track(bake, pattern, node, channel))
                return false;
    for (uint32_t morph = 0; morph < clip->skeleton->morph_count; morph++)
        if (morphs[morph] && !add_empty_track(bake, pattern, morph, SN_CHANNEL_MORPH)) return false;
    return true;
}

static bool sample_storage(baking *bake, sn_track pattern) {
    const sn_clip *clip = bake->clip;
    sn_arena work = {.allocator = *sn_scene_allocator(bake->scene)};
    bool added = add_stored_tracks(bake, pattern, &work);
    sn_arena_free(&work);
    if (!added) return false;

    sn_pose *pose = sn_pose_create(clip->skeleton, bake->error);
    if (!pose) return false;
    for (uint32_t key = 0; key < pattern.key_count; key++) {
        (clip->additive ? sn_pose_clear : sn_pose_reset)(pose);
        sn_clip_sample(clip, sn_track_key_time(&pattern, key), pose);
        for (uint32_t i = 0; i < bake->track_count; i++) sn_track_record(&bake->tracks[i], key, pose);
    }
    sn_pose_destroy(pose);
    for (uint32_t i = 0; i < bake->track_count; i++) sn_track_shorten_if_constant(&bake->tracks[i]);
    return true;
}

static bool copy_exact_tracks(baking *bake) {
    for (uint32_t i = 0; i < bake->clip->track_count; i++) {
        const sn_track *given = &bake->clip->tracks[i];
        sn_track *track = add_track(bake, *given);
        if (!track) return false;
        uint32_t back = sn_tracks_same_times(bake->clip->tracks, i);
        if (back) track->times = NULL;
        if (!sn_scene_own_keys(bake->scene, track, bake->error)) return false;
        if (back) track->times = (track - back)->times;
    }
    return true;
}

/* `pattern` has the key times for what the clip's storage holds. */
static sn_clip_desc *bake_clip(sn_scene *scene, const sn_clip *clip, sn_track pattern, sn_error *error) {
    baking bake = {.scene = scene, .clip = clip, .error = error};
    if (sn_clip_has_storage(clip) && !sample_storage(&bake, pattern)) return NULL;
    sn_clip_desc baked;
    if (!copy_exact_tracks(&bake) || !sn_scene_describe_clip(scene, clip, &baked, error)) return NULL;
    baked.tracks = bake.tracks;
    baked.track_count = bake.track_count;
    sn_clip_desc *added = sn_scene_add_clip(scene, error);
    if (added) *added = baked;
    return added;
}

/* Whether the storage's frames are just those of `rate`, and how many keys they take. `times` may be NULL. */
static bool frames_are_even(const sn_clip *clip, double rate, float *times, uint32_t *count) {
    bool even = true;
    float last = -1;
    *count = 0;
    for (double time = 0; *count < MOST_BAKED_KEYS; time = fmin(sn_clip_next_frame(clip, time), clip->duration)) {
        if ((float)time > last) {
            even &= fabs(time - *count / rate) < 1e-6 + 1e-7 * time;
            last = (float)time;
            if (times) times[*count] = last;
            ++*count;
        }
        if (time == clip->duration) break;
    }
    return even;
}

sn_clip_desc *sn_scene_bake_clip(sn_scene *scene, const sn_clip *clip, double rate, sn_error *error) {
    if (!sn_clip_has_storage(clip)) return bake_clip(scene, clip, (sn_track){0}, error);
    bool own_frames = !(rate > 0) && clip->kind->next_frame && sn_clip_storage_rate(clip) > 0;
    if (!(rate > 0)) rate = sn_clip_storage_rate(clip) > 0 ? sn_clip_storage_rate(clip) : DEFAULT_RATE;
    uint32_t count;
    if (own_frames && !frames_are_even(clip, rate, NULL, &count) && count < MOST_BAKED_KEYS) {
        float *times = sn_scene_alloc(scene, count, sizeof *times, error);
        if (times) frames_are_even(clip, rate, times, &count);
        return times ? bake_clip(scene, clip, (sn_track){.key_count = count, .times = times}, error) : NULL;
    }
    double intervals = clip->duration > 0 ? fmax(1, ceil(clip->duration * rate - 1e-3)) : 0;
    if (!(intervals < MOST_BAKED_KEYS)) {
        sn_error_set(error, SN_ERROR_LIMIT, "clip '%s' would take %g keys a track; the limit is %d", clip->name,
                     intervals, MOST_BAKED_KEYS);
        return NULL;
    }
    sn_track pattern = {.key_count = (uint32_t)intervals + 1,
                        .rate = intervals > 0 ? intervals / clip->duration : DEFAULT_RATE};
    return bake_clip(scene, clip, pattern, error);
}

sn_clip_desc *sn_scene_bake_clip_at(sn_scene *scene, const sn_clip *clip, const float *times, uint32_t count,
                                    sn_error *error) {
    sn_track pattern = {.key_count = count,
                        .times = sn_arena_copy(sn_scene_arena(scene), times, count, sizeof *times, error)};
    return pattern.times ? bake_clip(scene, clip, pattern, error) : NULL;
}
