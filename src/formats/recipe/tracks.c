/* Keys that are written in a recipe. */
#include "formats/recipe/assembly.h"

#include "base/algebra.h"
#include "sinew/assemble.h"

const char *const sn_channel_words[] = {"position", "rotation", "scale", "morph", "euler", NULL};

static void only_for(sn_field entry, const char *key, bool fits, const char *channel) {
    sn_field field = sn_field_get(entry, key);
    if (field.json && !fits) sn_field_fail(field, "this is only for the channel '%s'", channel);
}

static void read_times(sn_field list, sn_track *track) {
    track->key_count = sn_field_count(list);
    if (!track->key_count) sn_field_fail(list, "a track needs at least one key");
    float *times = sn_field_alloc(list, track->key_count, sizeof *times);
    for (uint32_t i = 0; times && i < track->key_count; i++) {
        sn_field time = sn_field_at(list, i);
        times[i] = (float)sn_field_between(time, 0, INFINITY, 0);
        if (i && times[i] < times[i - 1])
            sn_field_fail(time, "times must not fall, but %g follows %g", times[i], times[i - 1]);
    }
    track->times = times;
}

static void read_value(sn_field field, const sn_track *track, bool is_tangent, float *value) {
    if (track->channel == SN_CHANNEL_MORPH && !json_is_array(field.json))
        value[0] = (float)sn_field_number(field, 0);
    else if (track->channel == SN_CHANNEL_ROTATION && json_array_size(field.json) == 3)
        sn_field_fail(field, "a rotation is a quaternion of 4 numbers; for 3 angles, use the channel 'euler'");
    else
        sn_field_floats(field, value, sn_channel_width(track->channel));

    if (track->channel == SN_CHANNEL_EULER)
        for (size_t i = 0; i < 3; i++) value[i] = (float)(value[i] * SN_RADIANS_PER_DEGREE);
    if (track->channel != SN_CHANNEL_ROTATION || is_tangent) return;
    sn_dquat rotation = quat_widen(quat_load(value));
    if (dquat_dot(rotation, rotation) < 1e-12) sn_field_fail(field, "a quaternion cannot be all zeros");
    quat_store(dquat_narrow(dquat_normalize(rotation)), value);
}

static bool is_key_with_tangents(const json_t *key, sn_channel channel) {
    return json_array_size(key) == 3 && (channel == SN_CHANNEL_MORPH || json_is_array(json_array_get(key, 0)));
}

/* A cubic track gives values alone, or an in-tangent, a value and an out-tangent per time, grouped or not. */
static float *read_values(sn_field list, sn_track *track) {
    size_t given = sn_field_count(list);
    bool cubic = track->interpolation == SN_CUBIC;
    bool grouped = cubic && is_key_with_tangents(json_array_get(list.json, 0), track->channel);
    bool flat = cubic && !grouped && given == 3 * (size_t)track->key_count;
    if (cubic && !grouped && !flat) track->interpolation = SN_SMOOTH;
    if (!flat && given != track->key_count)
        sn_field_fail(list, "there are %zu values for %u times", given, track->key_count);

    size_t width = sn_channel_width(track->channel);
    size_t count = grouped ? 3 * given : given;
    float *values = sn_field_alloc(list, count, width * sizeof *values);
    for (size_t i = 0; i < count && sn_field_ok(list); i++) {
        sn_field item = sn_field_at(list, grouped ? i / 3 : i);
        if (grouped && sn_field_count(item) != 3)
            sn_field_fail(item, "expected an in-tangent, a value and an out-tangent");
        read_value(grouped ? sn_field_at(item, i % 3) : item, track, (grouped || flat) && i % 3 != 1,
                   values + i * width);
    }
    return values;
}

static void convert_to_quaternions(sn_field field, sn_track *track) {
    if (track->interpolation == SN_CUBIC) sn_field_fail(field, "tangents of angles cannot be used on quaternions");
    float *values = sn_field_alloc(field, track->key_count, sizeof(sn_quat));
    if (!values) return;
    sn_dquat last = dquat_identity();
    for (size_t i = 0; i < track->key_count; i++) {
        last = dquat_toward(dquat_from_euler(vec3_widen(vec3_load(track->values + 3 * i)), track->order), last);
        quat_store(dquat_narrow(last), values + 4 * i);
    }
    *track = (sn_track){.target = track->target,
                        .channel = SN_CHANNEL_ROTATION,
                        .interpolation = track->interpolation,
                        .key_count = track->key_count,
                        .times = track->times,
                        .values = values};
}

static void read_track(sn_field entry, sn_track *track) {
    sn_field_keys(entry,
                  SN_WORDS("node", "channel", "target", "interpolation", "order", "as_quaternion", "times", "values"));
    track->channel = sn_field_choice(sn_field_need(entry, "channel"), sn_channel_words, 0);
    only_for(entry, "target", track->channel == SN_CHANNEL_MORPH, "morph");
    only_for(entry, "order", track->channel == SN_CHANNEL_EULER, "euler");
    only_for(entry, "as_quaternion", track->channel == SN_CHANNEL_EULER, "euler");
    sn_field node = sn_field_need(entry, "node");
    track->target =
        track->channel == SN_CHANNEL_MORPH ? sn_field_morph(node, sn_field_get(entry, "target")) : sn_field_node(node);
    track->interpolation =
        sn_field_choice(sn_field_get(entry, "interpolation"), SN_WORDS("linear", "step", "cubic"), 0);
    track->order = sn_field_choice(sn_field_get(entry, "order"), SN_WORDS("YXZ", "XYZ", "XZY", "YZX", "ZXY", "ZYX"), 0);
    read_times(sn_field_need(entry, "times"), track);
    track->values = read_values(sn_field_need(entry, "values"), track);
    sn_field as_quaternion = sn_field_get(entry, "as_quaternion");
    if (sn_field_bool(as_quaternion, false)) convert_to_quaternions(as_quaternion, track);
}

void sn_recipe_tracks(sn_field tracks, sn_clip_desc *clip) {
    uint32_t count = sn_field_count(tracks);
    sn_track *read = count ? sn_field_alloc(tracks, count, sizeof *read) : NULL;
    for (uint32_t i = 0; read && i < count; i++) read_track(sn_field_at(tracks, i), &read[i]);
    const sn_skeleton *skeleton = read ? sn_recipe_skeleton(tracks) : NULL;
    if (skeleton)
        sn_field_check(tracks,
                       sn_scene_set_tracks(tracks.recipe->scene, skeleton, clip, read, count, tracks.recipe->error));
}
