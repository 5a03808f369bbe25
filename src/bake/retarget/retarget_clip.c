#include "bake/retarget/footwork.h"
#include "bake/retarget/retarget.h"
#include "clip/clip.h"

#include <string.h>

typedef struct baking {
    sn_scene *scene;
    const sn_clip *clip;
    sn_retarget *retarget;
    sn_pose *source, *target;
    int32_t *collapsed; /* source nodes whose rest positions stand in for their tracks */
    uint32_t collapsed_count;
    uint32_t frame_count;
    double rate;
    sn_footwork footwork; /* with no frames if the feet need none */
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
        double span = sn_track_key_time(track, track->key_count - 1) - sn_track_key_time(track, 0);
        if (track->key_count > 2 && span > 0) densest = fmax(densest, (track->key_count - 1) / span);
    }
    const double rates[] = {densest < 23 ? 60 : fmin(densest, 480), 30, 24, 25, 60, 50};
    for (size_t i = 0; i < SN_COUNT_OF(rates); i++)
        if ((i == 0 || rates[i] >= densest) && keys_lie_on_frames(clip, rates[i])) return rates[i];
    return 120;
}

static void restore_bones(const baking *job, sn_pose *pose) {
    for (uint32_t i = 0; i < job->collapsed_count; i++)
        sn_pose_set_position(pose, job->collapsed[i], pose->skeleton->nodes[job->collapsed[i]].rest.position);
}

/* Some exporters, such as MakeHuman's, key the positions of joints that do not slide as 0. */
static bool take_samples(baking *job, sn_retarget_desc *desc) {
    const sn_skeleton *skeleton = job->clip->skeleton;
    sn_pose **samples = sn_spread_samples(job->clip, &desc->sample_count, &job->work, job->error);
    job->collapsed = sn_arena_alloc(&job->work, skeleton->node_count, sizeof(int32_t), job->error);
    if (!samples || !job->collapsed) return false;
    for (uint32_t i = skeleton->root_count; i < skeleton->node_count; i++) {
        int32_t node = skeleton->order[i];
        float tiny = 0.01F * vec3_length(skeleton->nodes[node].rest.position);
        uint32_t sample = 0;
        while (sample < desc->sample_count && vec3_length(sn_pose_position(samples[sample], node)) < tiny) sample++;
        if (sample == desc->sample_count) job->collapsed[job->collapsed_count++] = node;
    }
    if (job->collapsed_count < 4) job->collapsed_count = 0; /* so few are roots, not bones */
for (uint32_t i = 0; i < desc->sample_count; i++) restore_bones(job, samples[i]);
    desc->samples = (const sn_pose *const *)samples;
    return true;
}

static void sample_source(baking *job, uint32_t frame) {
    sn_clip_sample(job->clip, frame / job->rate, job->source);
    restore_bones(job, job->source);
}

static void pose_frame(baking *job, uint32_t frame) {
    sample_source(job, frame);
    if (job->footwork.frames)
        sn_footwork_pose(&job->footwork, frame, job->source, job->target);
    else
        sn_retarget_pose(job->retarget, job->source, job->target);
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
    sn_footwork *footwork = &job->footwork;
    *footwork = (sn_footwork){.retarget = job->retarget, .frame_count = job->frame_count, .rate = job->rate};
    footwork->frames = sn_arena_alloc(&job->work, job->frame_count, sizeof *footwork->frames, job->error);
    sn_pose *start = sn_arena_pose(&job->work, job->retarget->target, job->error);
    if (!footwork->frames || !start) return false;
    for (uint32_t frame = 0; frame < job->frame_count; frame++) {
        sample_source(job, frame);
        sn_footwork_observe(footwork, frame, job->source, frame ? job->target : start);
    }
    footwork->loops = ends_as_it_starts(job->retarget, start, job->target);
    return sn_footwork_solve(footwork, &job->work, job->error);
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

    if (!desc.sample_count && !take_samples(job, &desc)) return false;
    job->source = sn_arena_pose(&job->work, clip->skeleton, job->error);
    job->target = sn_arena_pose(&job->work, target, job->error);
    if (!job->source || !job->target) return false;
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
