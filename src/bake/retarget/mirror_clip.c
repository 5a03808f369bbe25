#include "bake/retarget/retarget.h"
#include "clip/track_edit.h"
#include "rig/retarget/mirror.h"

static void mirror_value(const sn_mirrored *node, sn_channel channel, bool is_tangent, float *value) {
    if (channel == SN_CHANNEL_ROTATION) {
        quat_store(sn_mirrored_rotation(node, quat_load(value)), value);
    } else if (channel == SN_CHANNEL_SCALE) {
        vec3_store(vec3_mul(sn_mirrored_axes(node, vec3_load(value)), node->ratios), value);
    } else {
        sn_vec3 moved = sn_mirrored_movement(node, vec3_load(value));
        vec3_store(is_tangent ? moved : vec3_add(moved, node->shift), value);
    }
}

static bool mirror_track(sn_scene *scene, const sn_mirror *mirror, bool additive, sn_track *track, sn_error *error) {
    if (track->channel == SN_CHANNEL_MORPH) {
        track->target = mirror->morph_twins[track->target];
        return true;
    }
    if (mirror->nodes[track->target].twin == SN_NONE) return true;
    /* Euler angles do not mirror onto other axes. */
    if (track->channel == SN_CHANNEL_EULER && !sn_track_to_quaternions(track, sn_scene_arena(scene), error))
        return false;
    track->target = mirror->nodes[track->target].twin;
    sn_mirrored node = mirror->nodes[track->target];
    if (additive) {
        if (track->channel == SN_CHANNEL_ROTATION) node.before = quat_conjugate(node.after);
        node.shift = (sn_vec3){0, 0, 0};
        node.ratios = (sn_vec3){1, 1, 1};
    }
    size_t width = sn_channel_width(track->channel);
    bool cubic = track->interpolation == SN_CUBIC;
    size_t count = (size_t)track->key_count * (cubic ? 3 : 1);
    float *values = sn_arena_copy(sn_scene_arena(scene), track->values, count, width * sizeof(float), error);
    for (size_t i = 0; values && i < count; i++)
        mirror_value(&node, track->channel, cubic && i % 3 != 1, values + i * width);
    track->values = values;
    return values != NULL;
}

/* Where the rest pose is not symmetric, a joint that the clip leaves at rest needs a key on the other side. */
static bool key_rest(sn_scene *scene, const sn_mirror *mirror, const uint8_t *covered, sn_track *tracks,
                     uint32_t *count, sn_error *error) {
    const sn_node *nodes = mirror->skeleton->nodes;
    for (int32_t node = 0; node < (int32_t)mirror->skeleton->node_count; node++) {
        int32_t twin = mirror->nodes[node].twin;
        if (twin == SN_NONE || covered[twin] & SN_ROTATIONS) continue;
        sn_quat rotation = sn_mirrored_rotation(&mirror->nodes[node], nodes[twin].rest.rotation);
        if (quat_angle(rotation, nodes[node].rest.rotation) < 1e-3F) continue;
        float *value = sn_scene_alloc(scene, 4, sizeof(float), error);
        if (!value) return false;
        quat_store(rotation, value);
        tracks[(*count)++] =
            (sn_track){.target = node, .channel = SN_CHANNEL_ROTATION, .key_count = 1, .rate = 1, .values = value};
    }
    return true;
}

static bool mirror_tracks(sn_scene *scene, const sn_clip *playable, sn_clip_desc *clip, sn_arena *work,
                          sn_error *error) {
    const sn_skeleton *skeleton = sn_clip_skeleton(playable);
    uint32_t count = 0;
    sn_pose **samples = clip->additive ? NULL : sn_spread_samples(playable, &count, work, error);
    uint8_t *covered = sn_arena_alloc(work, skeleton->node_count, 1, error);
    sn_track *tracks = sn_arena_alloc(work, (size_t)clip->track_count + skeleton->node_count, sizeof *tracks, error);
    if ((!samples && !clip->additive) || !covered || !tracks) return false;
    sn_mirror *mirror = sn_mirror_create(skeleton, (const sn_pose *const *)samples, count, error);
    bool done = mirror != NULL;
    for (count = 0; done && count < clip->track_count; count++) {
        tracks[count] = clip->tracks[count];
        if (tracks[count].channel != SN_CHANNEL_MORPH)
            covered[tracks[count].target] |= sn_channel_bit(tracks[count].channel);
        done = mirror_track(scene, mirror, clip->additive, &tracks[count], error);
    }
    done = done && (clip->additive || key_rest(scene, mirror, covered, tracks, &count, error));
    sn_mirror_destroy(mirror);
    tracks = done ? sn_arena_copy(sn_scene_arena(scene), tracks, count, sizeof *tracks, error) : NULL;
    if (!tracks) return false;
    clip->tracks = tracks;
    clip->track_count = count;
    return true;
}

bool sn_scene_mirror_clip(sn_scene *scene, sn_clip_desc *clip, sn_error *error) {
    sn_arena work = {.allocator = *sn_scene_allocator(scene)};
    sn_skeleton *skeleton = sn_scene_skeleton(scene, error);
    sn_clip *playable = skeleton ? sn_clip_create(skeleton, clip, error) : NULL;
    bool done = playable && mirror_tracks(scene, playable, clip, &work, error);
    sn_arena_free(&work);
    sn_clip_destroy(playable);
    sn_skeleton_destroy(skeleton);
    return done;
}
