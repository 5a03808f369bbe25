#include "bake/record.h"

#include "base/algebra.h"
#include "clip/bind.h"

void sn_track_record(const sn_track *track, size_t key, const sn_pose *pose) {
    float *value = (float *)track->values + key * sn_channel_width(track->channel);
    if (track->channel == SN_CHANNEL_ROTATION) {
        sn_quat rotation = sn_pose_rotation(pose, track->target);
        /* Normalising what is a unit already would only change its last bits. */
        if (!(fabsf(quat_dot(rotation, rotation) - 1) < 3e-7F)) rotation = quat_normalize(rotation);
        quat_store(quat_toward(rotation, key ? quat_load(value - 4) : quat_identity()), value);
    } else if (track->channel == SN_CHANNEL_MORPH) {
        *value = sn_pose_morph(pose, track->target);
    } else {
        vec3_store((track->channel == SN_CHANNEL_SCALE ? sn_pose_scale : sn_pose_position)(pose, track->target), value);
    }
}

void sn_track_shorten_if_constant(sn_track *track) {
    size_t width = sn_channel_width(track->channel);
    for (size_t i = width; i < track->key_count * width; i++)
        if (track->values[i] != track->values[i - width]) return;
    track->key_count = 1;
}

bool sn_scene_own_keys(sn_scene *scene, sn_track *track, sn_error *error) {
    sn_arena *arena = sn_scene_arena(scene);
    if (track->times) {
        track->times = sn_arena_copy(arena, track->times, track->key_count, sizeof(float), error);
        if (!track->times) return false;
    }
    track->values =
        sn_arena_copy(arena, track->values, track->key_count, sn_track_key_width(track) * sizeof(float), error);
    return track->values != NULL;
}

bool sn_scene_describe_clip(sn_scene *scene, const sn_clip *clip, sn_clip_desc *desc, sn_error *error) {
    sn_arena *arena = sn_scene_arena(scene);
    if (!sn_clip_describe(clip, arena, desc, error)) return false;
    desc->tracks = NULL;
    desc->track_count = 0;
    sn_event *events = (sn_event *)desc->events;
    for (uint32_t i = 0; i < desc->event_count; i++) {
        events[i].name = sn_arena_string(arena, events[i].name, error);
        if (!events[i].name) return false;
    }
    desc->name = sn_arena_string(arena, desc->name, error);
    return desc->name != NULL;
}
