/* Each animation becomes a clip, and each channel a track; a channel of weights becomes one for each morph. */
#include "base/algebra.h"
#include "clip/clip.h"
#include "formats/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

typedef struct animation_reader {
    gltf_reader *gltf;
    const gltf_value *samplers;
    sn_track *tracks;
    uint32_t track_count;
} animation_reader;

/* Leaves `node` absent for what is neither a node's transform nor its weights. */
static bool read_target(gltf_reader *gltf, const gltf_value *target, uint32_t *node, uint32_t *channel) {
    static const char nodes[] = "/nodes/";
    const char *path = value_text(sn_gltf_field(target, "path"));
    if (!path) return GLTF_INVALID(gltf, "the target has no 'path'");
    if (strcmp(path, "pointer") != 0)
        return sn_gltf_index(gltf, target, "node", GLTF_NODES, node) &&
               sn_gltf_word(gltf, target, "path", gltf_paths, channel);

    const char *pointer = value_text(sn_gltf_field(sn_gltf_extension(target, "KHR_animation_pointer"), "pointer"));
    if (pointer && strncmp(pointer, nodes, sizeof nodes - 1) == 0) {
        char *rest;
        unsigned long index = strtoul(pointer + sizeof nodes - 1, &rest, 10);
        for (*channel = 0; *rest == '/' && index < gltf_count(gltf, GLTF_NODES) && gltf_paths[*channel]; ++*channel)
            if (strcmp(rest + 1, gltf_paths[*channel]) == 0) {
                *node = (uint32_t)index;
                return true;
            }
    }
    sn_scene_warn(gltf->scene, "the animation of '%.200s' is left out", pointer ? pointer : "");
    return true;
}

static bool read_times(gltf_reader *gltf, gltf_accessor *input, sn_track *track) {
    const float *times = sn_gltf_floats(gltf, input);
    if (!times) return false;
    for (uint32_t i = 0; !input->checked_as_times && i < input->count; i++)
        if (!isfinite(times[i]) || (i > 0 && times[i] < times[i - 1]))
            return GLTF_INVALID(gltf, "accessors[%u]: key %u is at %g s, but times must be finite and never fall",
                                input->index, i, times[i]);
    input->checked_as_times = true;
    track->key_count = input->count;
    track->times = times;
    return true;
}

static bool add_track(animation_reader *a, sn_track track) {
    sn_track *tracks =
        sn_reserve(sn_scene_allocator(a->gltf->scene), a->tracks, a->track_count + 1, sizeof *tracks, a->gltf->error);
    if (!tracks) return false;
    a->tracks = tracks;
    tracks[a->track_count++] = track;
    return true;
}

/* The file holds all weights of one value together, and a track all values of one weight. */
static bool add_morph_tracks(animation_reader *a, sn_track track, const gltf_node *node, size_t value_count) {
    const float *weights = track.values;
    for (uint32_t morph = 0; morph < node->morph_count; morph++) {
        float *values = sn_scene_alloc(a->gltf->scene, value_count, sizeof *values, a->gltf->error);
        if (!values) return false;
        for (size_t i = 0; i < value_count; i++) values[i] = weights[i * node->morph_count + morph];
        track.target = (int32_t)(node->first_morph + morph);
        track.values = values;
        if (!add_track(a, track)) return false;
    }
    return true;
}

static bool read_sampler(animation_reader *a, const gltf_value *sampler, uint32_t node, sn_channel channel) {
    gltf_reader *gltf = a->gltf;
    uint32_t interpolation = SN_LINEAR;
    gltf_accessor *input;
    gltf_accessor *output;
    if (!sn_gltf_word(gltf, sampler, "interpolation", gltf_interpolations, &interpolation) ||
        !sn_gltf_accessor(gltf, sampler, "input", 1, &input) ||
        !sn_gltf_accessor(gltf, sampler, "output", sn_channel_width(channel), &output))
        return false;
    if (!input || !output) return GLTF_INVALID(gltf, "its sampler lacks 'input' or 'output'");
    if (!input->count) return true;

    uint64_t value_count = (uint64_t)input->count * (interpolation == SN_CUBIC ? 3 : 1);
    uint64_t needed = value_count * (channel == SN_CHANNEL_MORPH ? gltf->nodes[node].morph_count : 1);
    if (output->count != needed)
        return GLTF_INVALID(gltf, "its %u keys need %llu values, but accessors[%u] has %u", input->count,
                            (unsigned long long)needed, output->index, output->count);
    sn_track track = {.target = (int32_t)node, .channel = channel, .interpolation = (sn_interpolation)interpolation};
    bool checked = output->checked_as_values;
    track.values = sn_gltf_floats(gltf, output);
    if (!track.values || !read_times(gltf, input, &track)) return false;
    if (!checked && !sn_all_finite(track.values, (size_t)output->count * output->width))
        return GLTF_INVALID(gltf, "accessors[%u] holds a value that is not finite", output->index);
    output->checked_as_values = true;
    if (channel == SN_CHANNEL_MORPH) return add_morph_tracks(a, track, &gltf->nodes[node], (size_t)value_count);
    return add_track(a, track);
}

static bool read_channel(animation_reader *a, const gltf_value *item) {
    uint32_t node = GLTF_ABSENT;
    uint32_t channel = 0;
    uint32_t sampler = GLTF_ABSENT;
    if (!read_target(a->gltf, sn_gltf_field(item, "target"), &node, &channel) ||
        !sn_gltf_integer(a->gltf, item, "sampler", &sampler))
        return false;
    if (sampler >= value_count(a->samplers))
        return GLTF_INVALID(a->gltf, "'sampler' must name one of the animation's %u", value_count(a->samplers));
    if (node == GLTF_ABSENT || (channel == SN_CHANNEL_MORPH && !a->gltf->nodes[node].morph_count)) return true;
    return read_sampler(a, value_at(a->samplers, sampler), node, (sn_channel)channel);
}

/* What sn_export_glb leaves. Other programs put what they like there, so nothing in it is an error. */
static bool read_extras(gltf_reader *gltf, const gltf_value *extras, sn_clip_desc *clip) {
    const char *loop = value_text(sn_gltf_field(extras, "loop"));
    for (int i = 0; loop && gltf_loops[i]; i++)
        if (strcmp(loop, gltf_loops[i]) == 0) clip->loop = (sn_loop)i;

    double duration = sn_clip_desc_duration(clip);
    const gltf_value *list = sn_gltf_field(extras, "events");
    sn_event *events = sn_scene_alloc(gltf->scene, value_count(list), sizeof *events, gltf->error);
    clip->events = events;
    for (size_t i = 0; events && i < value_count(list); i++) {
        const gltf_value *time = sn_gltf_field(value_at(list, i), "time");
        const gltf_value *name = sn_gltf_field(value_at(list, i), "name");
        if (!value_is(time, GLTF_NUMBER) || !value_is(name, GLTF_STRING)) continue;
        events[clip->event_count].time = dclamp(value_number(time), 0, duration);
        if (!sn_gltf_text(gltf, name, &events[clip->event_count++].name)) return false;
    }
    return events != NULL;
}

static bool read_clip(animation_reader *a, const gltf_value *item) {
    gltf_reader *gltf = a->gltf;
    const gltf_value *channels;
    if (!sn_gltf_array(gltf, item, "channels", &channels) || !sn_gltf_array(gltf, item, "samplers", &a->samplers))
        return false;
    for (size_t i = 0; i < value_count(channels); i++)
        if (!read_channel(a, value_at(channels, i))) return SN_FAIL_AT(gltf->error, "channels[%zu]", i);

    sn_clip_desc *clip = sn_scene_add_clip(gltf->scene, gltf->error);
    if (!clip) return false;
    clip->tracks =
        sn_arena_copy(sn_scene_arena(gltf->scene), a->tracks, a->track_count, sizeof *a->tracks, gltf->error);
    clip->track_count = a->track_count;
    return clip->tracks && sn_gltf_text(gltf, sn_gltf_field(item, "name"), &clip->name) &&
           read_extras(gltf, sn_gltf_field(item, "extras"), clip);
}

bool sn_gltf_read_animation(gltf_reader *gltf, uint32_t index, const gltf_value *item) {
    (void)index;
    animation_reader reader = {.gltf = gltf};
    bool done = read_clip(&reader, item);
    sn_free(reader.tracks);
    return done;
}
