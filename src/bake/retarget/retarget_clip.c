#include "bake/retarget/retarget.h"
#include "clip/clip.h"

#include <string.h>

typedef struct baking {
    sn_scene *scene;
    const sn_clip *clip;
    sn_retarget *retarget;
    sn_pose *source, *target;
    uint32_t frame_count;
    double rate;
    sn_vec3 (*shifts)[2]; /* of the ankles in each frame, or NULL */
    sn_arena work;
    sn_error *error;
} baking;

/* The source's own frames, or a whole multiple of them. Keys that are no frames are followed closely. */
static double frame_rate(const sn_clip *clip) {
    double rate = clip->kind && clip->kind->rate ? clip->kind->rate(clip) : 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const sn_track *track = &clip->tracks[i];
        double span = sn_track_key_time(track, track->key_count - 1) - sn_track_key_time(track, 0);
        if (track->key_count > 2 && span > 0) rate = fmax(rate, (track->key_count - 1) / span);
    }
    return rate < 14 ? 60 : fmin(rate * ceil(23 / rate), 240);
}

static void pose_frame(baking *job, uint32_t frame) {
    sn_clip_sample(job->clip, frame / job->rate, job->source);
    sn_retarget_pose_shifted(job->retarget, job->source, job->shifts ? job->shifts[frame] : NULL, job->target);
}

static bool ends_as_it_starts(const sn_retarget *retarget, const sn_pose *start, const sn_pose *end) {
    for (uint32_t i = 0; i < retarget->info.pair_count; i++) {
        int32_t node = retarget->info.pairs[i].target;
        if (quat_angle(sn_pose_rotation(start, node), sn_pose_rotation(end, node)) > 0.1F) return false;
    }
    return true;
}

static bool lock_feet(baking *job) {
    if (!job->retarget->info.plants_feet || job->frame_count < 2) return true;
    sn_footprints prints = {.frame_count = job->frame_count, .rate = job->rate};
    prints.frames = sn_arena_alloc(&job->work, job->frame_count, sizeof *prints.frames, job->error);
    sn_vec3(*shifts)[2] = sn_arena_alloc(&job->work, job->frame_count, sizeof *shifts, job->error);
    sn_pose *start = sn_arena_pose(&job->work, job->retarget->target, job->error);
    if (!prints.frames || !shifts || !start) return false;
    for (uint32_t frame = 0; frame < job->frame_count; frame++) {
        pose_frame(job, frame);
        if (frame == 0) sn_pose_copy(job->target, start);
        sn_footprints_take(job->retarget, job->source, job->target, prints.frames[frame]);
    }
    prints.loops = ends_as_it_starts(job->retarget, start, job->target);
    job->shifts = shifts;
    return sn_footprints_lock(job->retarget, &prints, shifts, &job->work, job->error);
}

static sn_track *list_tracks(baking *job, uint32_t *count) {
    const sn_retarget *retarget = job->retarget;
    sn_track *tracks = sn_scene_alloc(job->scene, retarget->output_count * SN_LANES + retarget->move_count,
                                      sizeof *tracks, job->error);
    if (!tracks) return NULL;
    *count = 0;
    for (uint32_t i = 0; i < retarget->move_count; i++)
        tracks[(*count)++] = (sn_track){.target = retarget->moves[i].target, .channel = SN_CHANNEL_POSITION};
    for (uint32_t i = 0; i < retarget->output_count * SN_LANES; i++) {
        const sn_retarget_output *output = &retarget->outputs[i / SN_LANES];
        int32_t node = (int32_t)(output->group * SN_LANES + i % SN_LANES);
        if (output->written[i % SN_LANES] != 0)
            tracks[(*count)++] = (sn_track){.target = node, .channel = SN_CHANNEL_ROTATION};
    }
    for (uint32_t i = 0; i < *count; i++) {
        tracks[i].key_count = job->frame_count;
        tracks[i].rate = job->rate;
        tracks[i].values = sn_scene_alloc(job->scene, job->frame_count,
                                          sn_channel_width(tracks[i].channel) * sizeof(float), job->error);
        if (!tracks[i].values) return NULL;
    }
    return tracks;
}

static void record_key(const sn_track *track, uint32_t frame, const sn_pose *pose) {
    float *values = (float *)track->values;
    if (track->channel == SN_CHANNEL_POSITION) {
        vec3_store(sn_pose_position(pose, track->target), values + 3 * (size_t)frame);
        return;
    }
    values += 4 * (size_t)frame;
    sn_quat rotation = quat_normalize(sn_pose_rotation(pose, track->target));
    quat_store(quat_toward(rotation, frame ? quat_load(values - 4) : quat_identity()), values);
}

static bool record_tracks(baking *job, sn_clip_desc *out) {
    sn_track *tracks = list_tracks(job, &out->track_count);
    if (!tracks) return false;
    out->tracks = tracks;
    for (uint32_t frame = 0; frame < job->frame_count; frame++) {
        pose_frame(job, frame);
        for (uint32_t i = 0; i < out->track_count; i++) record_key(&tracks[i], frame, job->target);
    }
    for (sn_track *track = tracks; track < tracks + out->track_count; track++) {
        size_t width = sn_channel_width(track->channel);
        if (!sn_all_finite(track->values, width * track->key_count))
            return SN_FAIL(job->error, SN_ERROR_INVALID, "the motion is too large to hold");
        if (memcmp(track->values, track->values + width, (track->key_count - 1) * width * sizeof(float)) == 0)
            track->key_count = 1;
    }
    return true;
}

static bool copy_settings(baking *job, sn_clip_desc *out) {
    const sn_clip *clip = job->clip;
    sn_arena *arena = sn_scene_arena(job->scene);
    sn_event *events = sn_arena_copy(arena, clip->events, clip->event_count, sizeof *events, job->error);
    *out = (sn_clip_desc){.name = sn_arena_string(arena, clip->name, job->error),
                          .duration = clip->duration,
                          .loop = clip->loop,
                          .events = events,
                          .event_count = clip->event_count};
    for (uint32_t i = 0; events && i < clip->event_count; i++) {
        events[i].name = sn_arena_string(arena, events[i].name, job->error);
        if (!events[i].name) return false;
    }
    return events && out->name;
}

static bool bake(baking *job, const sn_skeleton *target, sn_retarget_desc desc, sn_clip_desc *out) {
    const sn_clip *clip = job->clip;
    if (clip->additive)
        return SN_FAIL(job->error, SN_ERROR_INVALID,
                       "an additive clip holds no poses: retarget first, then make it additive");
    job->rate = frame_rate(clip);
    double steps = ceil(clip->duration * job->rate - 0.01);
    if (steps >= SN_MAX_RETARGET_FRAMES)
        return SN_FAIL(job->error, SN_ERROR_LIMIT, "%.0f frames to retarget; the limit is %d", steps + 1,
                       SN_MAX_RETARGET_FRAMES);
    job->frame_count = (uint32_t)fmax(steps, 0) + 1;
    if (steps > 0) job->rate = steps / clip->duration;

    if (!desc.sample_count) desc.samples = sn_spread_samples(clip, &desc.sample_count, &job->work, job->error);
    job->source = sn_arena_pose(&job->work, clip->skeleton, job->error);
    job->target = sn_arena_pose(&job->work, target, job->error);
    if (!desc.samples || !job->source || !job->target) return false;
    job->retarget = sn_retarget_create(clip->skeleton, target, &desc, job->error);
    return job->retarget && lock_feet(job) && copy_settings(job, out) && record_tracks(job, out) &&
           sn_retarget_report(job->scene, out->name, job->retarget, &desc, job->error);
}

bool sn_scene_retarget_clip(sn_scene *scene, const sn_clip *clip, const sn_retarget_desc *desc, sn_clip_desc *out,
                            sn_error *error) {
    baking job = {.scene = scene, .clip = clip, .work = {.allocator = *sn_scene_allocator(scene)}, .error = error};
    sn_skeleton *target = sn_scene_skeleton(scene, error);
    sn_clip_desc made;
    bool done = target && bake(&job, target, desc ? *desc : (sn_retarget_desc){0}, &made);
    if (done) *out = made;
    sn_retarget_destroy(job.retarget);
    sn_arena_free(&job.work);
    sn_skeleton_destroy(target);
    return done;
}
