#include "bake/record.h"
#include "bake/retarget/foot_lock.h"
#include "bake/retarget/retarget.h"
#include "clip/storage.h"
#include "sinew/assemble.h"

typedef struct baking {
    sn_scene *scene;
    const sn_clip *clip;
    sn_retargeted take;
    sn_pose *source, *target;
    uint32_t frame_count;
    double rate;
    sn_foot_lock lock; /* with no frames if the feet need none */
    sn_arena work;
    sn_error *error;
} baking;

static bool keys_lie_on_frames(const sn_clip *clip, double rate) {
    for (const sn_track *track = clip->tracks; track && track < clip->tracks + clip->track_count; track++)
        for (uint32_t key = 1; key < track->key_count; key++)
            if (fabs(remainder(sn_track_key_time(track, key) * rate, 1)) > 0.05) return false;
    return true;
}

/* The source's own frames if it has any, for then no key is rounded off. */
static double frame_rate(const sn_clip *clip) {
    double densest = clip->kind && clip->kind->rate ? clip->kind->rate(clip) : 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const sn_track *track = &clip->tracks[i];
        if (track->key_count <= 2) continue;
        double span = sn_track_key_time(track, track->key_count - 1) - sn_track_key_time(track, 0);
        if (span > 0) densest = fmax(densest, (track->key_count - 1) / span);
    }
    const double rates[] = {densest < 23 ? 60 : fmin(densest, 480), 30, 24, 25, 60, 50};
    for (size_t i = 0; i < SN_COUNT_OF(rates); i++)
        if ((i == 0 || rates[i] >= densest) && keys_lie_on_frames(clip, rates[i])) return rates[i];
    return 120;
}

static void pose_frame(baking *job, uint32_t frame) {
    sn_retargeted_source(&job->take, frame / job->rate, job->source);
    if (job->lock.frames)
        sn_foot_lock_pose(&job->lock, frame, job->source, job->target);
    else
        sn_retarget_pose(job->take.retarget, job->source, job->target);
}

static bool ends_as_it_starts(const sn_retarget *retarget, const sn_pose *start, const sn_pose *end) {
    for (uint32_t i = 0; i < retarget->info.pair_count; i++) {
        int32_t node = retarget->info.pairs[i].target;
        if (quat_angle(sn_pose_rotation(start, node), sn_pose_rotation(end, node)) > 0.1F) return false;
    }
    return true;
}

static bool lock_feet(baking *job) {
    if (!job->take.retarget->info.plants_feet || job->frame_count < 2) return true;
    sn_foot_lock *lock = &job->lock;
    *lock = (sn_foot_lock){.retarget = job->take.retarget, .frame_count = job->frame_count, .rate = job->rate};
    lock->frames = sn_arena_alloc(&job->work, job->frame_count, sizeof *lock->frames, job->error);
    sn_pose *start = sn_arena_pose(&job->work, job->take.retarget->target, job->error);
    if (!lock->frames || !start) return false;
    for (uint32_t frame = 0; frame < job->frame_count; frame++) {
        sn_retargeted_source(&job->take, frame / job->rate, job->source);
        sn_foot_lock_observe(lock, frame, job->source, frame ? job->target : start);
    }
    lock->loops = ends_as_it_starts(job->take.retarget, start, job->target);
    return sn_foot_lock_solve(lock, &job->work, job->error);
}

static sn_track *list_tracks(baking *job, uint32_t *count) {
    const sn_retarget *retarget = job->take.retarget;
    uint8_t *channels = sn_arena_alloc(&job->work, retarget->target->node_count, 1, job->error);
    sn_track *tracks = sn_scene_alloc(job->scene, retarget->output_count * SN_LANES + retarget->move_count,
                                      sizeof *tracks, job->error);
    if (!channels || !tracks) return NULL;
    sn_retargeted_coverage(&job->take, channels);
    *count = 0;
    for (sn_channel channel = SN_CHANNEL_POSITION; channel <= SN_CHANNEL_ROTATION; channel++)
        for (int32_t node = 0; node < (int32_t)retarget->target->node_count; node++)
            if (channels[node] & sn_channel_bit(channel))
                tracks[(*count)++] = (sn_track){.target = node, .channel = channel};
    for (uint32_t i = 0; i < *count; i++) {
        tracks[i].key_count = job->frame_count;
        tracks[i].rate = job->rate;
        tracks[i].values = sn_scene_alloc(job->scene, job->frame_count,
                                          sn_channel_width(tracks[i].channel) * sizeof(float), job->error);
        if (!tracks[i].values) return NULL;
    }
    return tracks;
}

static bool record_tracks(baking *job, sn_clip_desc *out) {
    sn_track *tracks = list_tracks(job, &out->track_count);
    if (!tracks) return false;
    out->tracks = tracks;
    for (uint32_t frame = 0; frame < job->frame_count; frame++) {
        pose_frame(job, frame);
        for (uint32_t i = 0; i < out->track_count; i++) sn_track_record(&tracks[i], frame, job->target);
    }
    for (sn_track *track = tracks; track < tracks + out->track_count; track++) {
        size_t width = sn_channel_width(track->channel);
        if (!sn_all_finite(track->values, width * track->key_count))
            return SN_FAIL(job->error, SN_ERROR_INVALID, "the motion is too large to hold");
        sn_track_shorten_if_constant(track);
    }
    return true;
}

static bool bake(baking *job, const sn_skeleton *target, sn_retarget_desc desc, sn_clip_desc *out) {
    const sn_clip *clip = job->clip;
    job->rate = frame_rate(clip);
    double steps = ceil(clip->duration * job->rate - 0.01);
    if (steps >= SN_MAX_RETARGET_FRAMES)
        return SN_FAIL(job->error, SN_ERROR_LIMIT, "%.0f frames to retarget; the limit is %d", steps + 1,
                       SN_MAX_RETARGET_FRAMES);
    job->frame_count = (uint32_t)fmax(steps, 0) + 1;
    if (steps > 0) job->rate = steps / clip->duration;

    job->source = sn_arena_pose(&job->work, clip->skeleton, job->error);
    job->target = sn_arena_pose(&job->work, target, job->error);
    if (!job->source || !job->target) return false;
    return sn_retargeted_open(&job->take, clip, target, &desc, job->error) && lock_feet(job) &&
           sn_scene_describe_clip(job->scene, clip, out, job->error) && record_tracks(job, out) &&
           sn_retarget_report(job->scene, out->name, job->take.retarget, &desc, job->error);
}

bool sn_scene_retarget_clip(sn_scene *scene, const sn_clip *clip, const sn_retarget_desc *desc, sn_clip_desc *out,
                            sn_error *error) {
    baking job = {.scene = scene, .clip = clip, .work = {.allocator = *sn_scene_allocator(scene)}, .error = error};
    sn_skeleton *target = sn_scene_skeleton(scene, error);
    sn_clip_desc made;
    bool done = target && bake(&job, target, desc ? *desc : (sn_retarget_desc){0}, &made);
    if (done) *out = made;
    sn_retargeted_close(&job.take);
    sn_arena_free(&job.work);
    sn_skeleton_destroy(target);
    return done;
}

bool sn_scene_retarget_from(sn_scene *scene, const char *name, const sn_scene *from, const char *clip,
                            const sn_retarget_desc *desc, sn_error *error) {
    int32_t index = from ? sn_scene_find_clip(from, clip, error) : SN_NONE;
    sn_skeleton *source = index != SN_NONE ? sn_scene_skeleton(from, error) : NULL;
    if (!source) return false;
    sn_clip_desc take = from->clips[index];
    if (name) take.name = name;
    sn_clip *playable = sn_clip_create(source, &take, error);
    bool done = playable && sn_scene_retarget_clip(scene, playable, desc, &take, error) &&
                sn_scene_put_clip(scene, &take, error);
    sn_clip_destroy(playable);
    sn_skeleton_destroy(source);
    return done;
}
