/* Clips as linear and step keys, the only kinds that all players agree on: Blender drops cubic tangents. */
#include "base/algebra.h"
#include "base/sort.h"
#include "clip/clip.h"
#include "clip/halving.h"
#include "formats/export/writer.h"

#include <float.h>

#define TOLERANCE 1e-4F           /* radians, or a share of how far the values range */
#define WIDEST_TURN 0.5F          /* radians between keys, within which players that skip slerp stay close to it */
#define SHORTEST_STEP (1 / 400.0) /* seconds, below which a stretch is halved only FEWEST_HALVINGS times */
enum { FEWEST_HALVINGS = 2, MOST_HALVINGS = 14 };

/* One glTF channel: a node's position, rotation or scale, or all the weights of its mesh. */
typedef struct channel {
    int32_t node;
    sn_channel kind;
    uint32_t width;
    const sn_track *const *tracks; /* one, or one for each weight; NULL leaves a value at rest */
    uint32_t track_count;
    int32_t first_morph;
    bool stepped, curved;
    float tolerance;
} channel;

typedef struct clip_writer {
    glb_writer *writer;
    const sn_clip_desc *clip;
    json_t *animation;
    sn_table samplers; /* by their accessors and interpolation */
    sn_arena arena;
    double duration;
    bool reached_end; /* some channel has a key at the duration */

    double *knots;
    size_t knot_count;
    float *times, *values;
    size_t key_count;
    float *probe;           /* two values */
    const channel *channel; /* the one being written */
} clip_writer;

static sn_channel kind_of(const sn_track *track) {
    return track->channel == SN_CHANNEL_EULER ? SN_CHANNEL_ROTATION : track->channel;
}

static void evaluate(const clip_writer *c, const channel *ch, double time, float *value) {
    const sn_model *model = c->writer->model;
    bool additive = c->clip->additive;
    if (ch->kind == SN_CHANNEL_MORPH) {
        for (uint32_t i = 0; i < ch->width; i++) {
            value[i] = 0;
            if (ch->tracks[i]) sn_track_sample(ch->tracks[i], time, value + i);
            if (additive || !ch->tracks[i]) value[i] += model->morphs[(uint32_t)ch->first_morph + i].rest;
        }
        return;
    }
    const sn_transform *rest = &model->nodes[ch->node].rest;
    const sn_track *track = ch->tracks[0];
    if (!track) {
        vec3_store(rest->position, value);
        return;
    }
    sn_track_sample(track, time, value);
    if (ch->kind == SN_CHANNEL_ROTATION) {
        sn_quat q =
            track->channel == SN_CHANNEL_EULER ? quat_from_euler(vec3_load(value), track->order) : quat_load(value);
        quat_store(quat_normalize(additive ? quat_mul(rest->rotation, q) : q), value);
    } else if (additive) {
        sn_vec3 v = vec3_load(value);
        vec3_store(ch->kind == SN_CHANNEL_SCALE ? vec3_mul(rest->scale, v) : vec3_add(rest->position, v), value);
    }
}

static void add_knot(clip_writer *c, double time) {
    if (sn_glb_reserve(c->writer, &c->knots, c->knot_count + 1, sizeof *c->knots))
        c->knots[c->knot_count++] = dclamp(time, 0, c->duration);
}

/* The times between which the channel is smooth. A jump gets one on either side. */
static void find_knots(clip_writer *c, const channel *ch) {
    c->knot_count = 0;
    const sn_track *previous = NULL;
    for (uint32_t t = 0; t < ch->track_count; t++) {
        const sn_track *track = ch->tracks[t];
        if (!track || (previous && track->times == previous->times && track->rate == previous->rate &&
                       track->key_count == previous->key_count && track->interpolation == previous->interpolation))
            continue;
        previous = track;
        for (uint32_t key = 0; key < track->key_count; key++) {
            double time = sn_track_key_time(track, key);
            bool jumps = key > 0 && (track->interpolation == SN_STEP || time == sn_track_key_time(track, key - 1));
            if (jumps && !ch->stepped) add_knot(c, nextafterf((float)time, 0));
            add_knot(c, time);
        }
    }
    if (!c->knot_count) add_knot(c, 0);
    if (!c->reached_end) add_knot(c, c->duration);
    c->reached_end = true;
    c->knot_count = sn_sort_unique(c->knots, c->knot_count, sizeof *c->knots, sn_order_doubles);
}

static void add_key(void *user, double time) {
    clip_writer *c = user;
    const channel *ch = c->channel;
    /* Times must rise as floats. */
    if (c->key_count && (float)time <= c->times[c->key_count - 1]) c->key_count--;
    if (!sn_glb_reserve(c->writer, &c->times, c->key_count + 1, sizeof(float)) ||
        !sn_glb_reserve(c->writer, &c->values, (c->key_count + 1) * ch->width, sizeof(float)))
        return;
    float *value = c->values + c->key_count * ch->width;
    evaluate(c, ch, time, value);
    if (ch->kind == SN_CHANNEL_ROTATION && c->key_count)
        quat_store(quat_toward(quat_load(value), quat_load(value - 4)), value);
    c->times[c->key_count++] = (float)time;
}

/* Whether a straight line from the last key to the value at `to` would stray from the channel. */
static bool strays(void *user, double from, double to) {
    clip_writer *c = user;
    const channel *ch = c->channel;
    if (c->writer->failed) return false;
    const float *shares = sn_halving_probes;
    const float *start = c->values + (c->key_count - 1) * ch->width;
    float *end = c->probe;
    float *between = c->probe + ch->width;
    evaluate(c, ch, to, end);
    bool turns = ch->kind == SN_CHANNEL_ROTATION;
    if (turns && fabsf(quat_dot(quat_load(start), quat_load(end))) < cosf(WIDEST_TURN / 2)) return true;
    for (size_t s = 0; ch->curved && s < SN_HALVING_PROBES; s++) {
        evaluate(c, ch, from + (to - from) * shares[s], between);
        if (turns &&
            quat_angle(quat_load(between), quat_slerp(quat_load(start), quat_load(end), shares[s])) > TOLERANCE)
            return true;
        for (uint32_t i = 0; !turns && i < ch->width; i++)
            if (fabsf(start[i] + (end[i] - start[i]) * shares[s] - between[i]) > ch->tolerance) return true;
    }
    return false;
}

static void find_keys(clip_writer *c, const channel *ch) {
    bool may_stray = !ch->stepped && (ch->curved || ch->kind == SN_CHANNEL_ROTATION);
    const sn_halving halving = {strays, add_key, c, may_stray ? MOST_HALVINGS : 0, SHORTEST_STEP, FEWEST_HALVINGS};
    c->channel = ch;
    c->key_count = 0;
    add_key(c, c->knots[0]);
    for (size_t i = 1; i < c->knot_count; i++) sn_halve(&halving, c->knots[i - 1], c->knots[i]);
    c->channel = NULL;
}

static void survey(channel *ch) {
    ch->stepped = true;
    float range = 0;
    for (uint32_t t = 0; t < ch->track_count; t++) {
        const sn_track *track = ch->tracks[t];
        if (!track) continue;
        ch->stepped &= track->interpolation == SN_STEP;
        ch->curved |= track->interpolation >= SN_CUBIC || track->channel == SN_CHANNEL_EULER;
        size_t stride = sn_track_key_width(track);
        size_t width = sn_channel_width(track->channel);
        const float *values = track->values + (track->interpolation == SN_CUBIC ? width : 0);
        for (size_t i = 0; i < width * track->key_count; i++) {
            float value = values[i / width * stride + i % width];
            range = fmaxf(range, fabsf(value - values[i % width]) + fabsf(value) * 8 * FLT_EPSILON / TOLERANCE);
        }
    }
    ch->tolerance = TOLERANCE * fmaxf(range, 0.01F);
}

/* Channels that hold still mostly hold the same few values, and share a sampler. */
static int32_t add_sampler(clip_writer *c, int32_t input, int32_t output, bool stepped) {
    glb_writer *writer = c->writer;
    const int32_t identity[] = {input, output, stepped};
    const void *key = sn_arena_copy(&c->arena, identity, 1, sizeof identity, NULL);
    int32_t *index = key ? sn_table_place(&c->samplers, &c->arena, key, sizeof identity, NULL) : NULL;
    if (!index) {
        sn_glb_fail_for_memory(writer);
        return SN_NONE;
    }
    if (*index != SN_NONE) return *index;
    json_t *sampler = json_pack("{si si}", "input", input, "output", output);
    if (stepped) sn_glb_set(writer, sampler, "interpolation", json_string(gltf_interpolations[SN_STEP]));
    return *index = sn_glb_append(writer, c->animation, "samplers", sampler);
}

static void write_channel(clip_writer *c, channel ch) {
    glb_writer *writer = c->writer;
    survey(&ch);
    find_knots(c, &ch);
    if (!sn_glb_reserve(writer, &c->probe, 2 * ch.width + 4, sizeof *c->probe)) return;
    find_keys(c, &ch);
    if (writer->failed) return;

    uint32_t width = sn_channel_width(ch.kind);
    int32_t input = sn_glb_add_keys(writer, c->times, c->key_count, 0);
    int32_t output = sn_glb_add_keys(writer, c->values, c->key_count * ch.width / width, width);
    int32_t index = add_sampler(c, input, output, ch.stepped);
    sn_glb_append(writer, c->animation, "channels",
                  json_pack("{si s{si ss}}", "sampler", index, "target", "node", ch.node, "path", gltf_paths[ch.kind]));
}

/* `slots` has three for each node, then one for each morph, and is all NULL before and after. */
static void write_channels(clip_writer *c, const sn_track **slots) {
    const sn_track **morph_slots = slots + 3 * (size_t)c->writer->model->node_count;
    const sn_track *end = c->clip->tracks + c->clip->track_count;
    bool has_morphs = false;
    for (const sn_track *track = c->clip->tracks; track < end; track++) {
        if (!track->key_count) continue;
        has_morphs |= track->channel == SN_CHANNEL_MORPH;
        if (track->channel == SN_CHANNEL_MORPH)
            morph_slots[track->target] = track;
        else
            slots[3 * track->target + (int32_t)kind_of(track)] = track;
    }
    for (const sn_track *track = c->clip->tracks; track < end; track++) {
        sn_channel kind = kind_of(track);
        if (kind == SN_CHANNEL_MORPH || slots[3 * track->target + (int32_t)kind] != track) continue;
        write_channel(c, (channel){.node = track->target,
                                   .kind = kind,
                                   .width = sn_channel_width(kind),
                                   .tracks = &track,
                                   .track_count = 1});
        slots[3 * track->target + (int32_t)kind] = NULL;
    }
    for (uint32_t g = 0; has_morphs && g < c->writer->group_count; g++) {
        const glb_group *group = &c->writer->groups[g];
        bool moves = false;
        for (uint32_t i = 0; i < group->morph_count; i++)
            moves |= morph_slots[(uint32_t)group->first_morph + i] != NULL;
        if (moves)
            write_channel(c, (channel){.node = group->node,
                                       .kind = SN_CHANNEL_MORPH,
                                       .width = group->morph_count,
                                       .tracks = morph_slots + group->first_morph,
                                       .track_count = group->morph_count,
                                       .first_morph = group->first_morph});
    }
    for (const sn_track *track = c->clip->tracks; track < end; track++)
        if (track->channel == SN_CHANNEL_MORPH) morph_slots[track->target] = NULL;
}

/* glTF has no place for these, so only Sinew reads them back. */
static void write_extras(glb_writer *writer, json_t *animation, const sn_clip_desc *clip) {
    if (clip->loop != SN_LOOP_REPEAT)
        sn_glb_set(writer, sn_glb_extras(writer, animation), "loop", json_string(gltf_loops[clip->loop]));
    for (uint32_t i = 0; i < clip->event_count; i++)
        sn_glb_append(
            writer, sn_glb_extras(writer, animation), "events",
            json_pack("{sf so}", "time", clip->events[i].time, "name", sn_glb_text(writer, clip->events[i].name)));
}

void sn_glb_write_clip(glb_writer *writer, const sn_clip_desc *clip) {
    const sn_model *model = writer->model;
    if (!writer->slots)
        writer->slots = sn_glb_alloc(writer, 3 * model->node_count + model->morph_count, sizeof *writer->slots);
    if (writer->failed || !model->node_count) return;
    clip_writer c = {.writer = writer, .clip = clip, .animation = sn_glb_add_named(writer, "animations", clip->name)};
    c.duration = fmin(sn_clip_desc_duration(clip), FLT_MAX);

    if (clip->track_count) write_channels(&c, writer->slots);
    /* An animation needs a channel, and leaving it out would renumber the rest. */
    const sn_track *none = NULL;
    if (!c.reached_end)
        write_channel(&c, (channel){.kind = SN_CHANNEL_POSITION, .width = 3, .tracks = &none, .track_count = 1});
    write_extras(writer, c.animation, clip);
    sn_free(c.knots);
    sn_free(c.times);
    sn_free(c.values);
    sn_free(c.probe);
    sn_arena_free(&c.arena);
}
