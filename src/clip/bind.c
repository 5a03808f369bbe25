#include "clip/bind.h"

#include "base/error.h"
#include "rig/match.h"
#include "rig/rig.h"

/* What became of the nodes and morphs that a clip animates. */
typedef struct bind_tally {
    uint32_t kept, filtered, unmatched;
    const char *first_unmatched; /* a node's name */
} bind_tally;

static void bind_count(bind_tally *tally, const sn_bind_desc *desc, int32_t *target, float weight, const char *node,
                       const char *morph) {
    if (*target == SN_NONE) {
        if (!tally->unmatched++) tally->first_unmatched = node;
        if (desc->unmatched) desc->unmatched(desc->user, node, morph);
    } else if (weight > 0) {
        tally->kept++;
    } else {
        tally->filtered++;
        *target = SN_NONE;
    }
}

static void bind_filter(sn_binding *binding, const sn_bind_desc *desc, const bool *morphs, bind_tally *tally) {
    const sn_skeleton *from = binding->from;
    for (uint32_t i = 0; i < from->node_count; i++) {
        int32_t *node = &binding->nodes[i];
        binding->channels[i] &= (uint8_t)~SN_MORPHS;
        if (binding->channels[i])
            bind_count(tally, desc, node, desc->mask ? sn_mask_node(desc->mask, *node) : 1, from->nodes[i].name, NULL);
        if (*node == SN_NONE || !binding->channels[i]) {
            *node = SN_NONE;
            binding->channels[i] = 0;
        }
    }
    for (uint32_t i = 0; i < from->morph_count; i++) {
        if (!morphs[i]) continue;
        int32_t *morph = &binding->morphs[i];
        int32_t owner = from->morphs[i].node;
        bind_count(tally, desc, morph, desc->mask ? sn_mask_morph(desc->mask, *morph) : 1,
                   owner == SN_NONE ? "" : from->nodes[owner].name, from->morphs[i].name);
    }
}

static bool bind_explain(const sn_clip *clip, const sn_skeleton *skeleton, const bind_tally *tally, sn_error *error) {
    if (tally->filtered)
        return SN_FAIL(error, SN_ERROR_INVALID, "clip '%.200s' has nothing in the chosen channels and nodes",
                       clip->name);
    if (!tally->first_unmatched[0])
        sn_error_set(error, SN_ERROR_NAME, "it moves nodes that have no name");
    else if (sn_skeleton_find_node(skeleton, tally->first_unmatched, error) != SN_NONE)
        sn_error_set(error, SN_ERROR_NAME, "'%.200s' has none of its morphs", tally->first_unmatched);
    return SN_FAIL_AT(error, "clip '%.200s' matches nothing on the skeleton, so it may need retargeting", clip->name);
}

/* Marks what the clip has in `channels`. The owner of such a morph gets SN_MORPHS, since it has to be paired too. */
static bool bind_mark(const sn_clip *clip, unsigned channels, uint8_t *nodes, bool *morphs) {
    const sn_skeleton *from = clip->skeleton;
    bool has_any = false;
    sn_clip_coverage(clip, nodes, morphs);
    for (uint32_t i = 0; i < from->node_count; i++) {
        has_any |= nodes[i] != 0;
        nodes[i] &= (uint8_t)channels;
    }
    for (uint32_t i = 0; i < from->morph_count; i++) {
        has_any |= morphs[i];
        morphs[i] = morphs[i] && (channels & SN_MORPHS);
        if (morphs[i] && from->morphs[i].node != SN_NONE) nodes[from->morphs[i].node] |= SN_MORPHS;
    }
    return has_any;
}

bool sn_binding_create(const sn_clip *clip, const sn_skeleton *skeleton, const sn_bind_desc *desc, sn_arena *arena,
                       sn_binding *binding, sn_error *error) {
    static const sn_bind_desc defaults = {0};
    if (!desc) desc = &defaults;
    const sn_skeleton *from = clip->skeleton;
    *binding = (sn_binding){from, skeleton, sn_arena_alloc(arena, from->node_count, sizeof(int32_t), error),
                            sn_arena_alloc(arena, from->node_count, 1, error),
                            sn_arena_alloc(arena, from->morph_count, sizeof(int32_t), error)};
    bool *morphs = sn_arena_alloc(arena, from->morph_count, sizeof *morphs, error);
    if (!binding->nodes || !binding->channels || !binding->morphs || !morphs) return false;

    bool has_any = bind_mark(clip, desc->channels ? desc->channels : SN_ALL_CHANNELS, binding->channels, morphs);
    if (!sn_match_nodes(from, skeleton, binding->channels, binding->nodes, error) ||
        !sn_match_morphs(from, skeleton, binding->nodes, morphs, binding->morphs, error))
        return false;
    bind_tally tally = {0};
    bind_filter(binding, desc, morphs, &tally);
    if (tally.kept || !has_any) return true;
    tally.filtered += !tally.unmatched;
    return bind_explain(clip, skeleton, &tally, error);
}

bool sn_binding_apply(const sn_binding *binding, sn_clip_desc *clip, sn_arena *arena, sn_error *error) {
    sn_track *tracks = sn_arena_alloc(arena, clip->track_count, sizeof *tracks, error);
    if (!tracks) return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        sn_track track = clip->tracks[i];
        if (track.channel == SN_CHANNEL_MORPH)
            track.target = binding->morphs[track.target];
        else if (binding->channels[track.target] & sn_channel_bit(track.channel))
            track.target = binding->nodes[track.target];
        else
            continue;
        if (track.target != SN_NONE) tracks[count++] = track;
    }
    clip->duration = sn_clip_desc_duration(clip);
    clip->tracks = tracks;
    clip->track_count = count;
    return true;
}

/* Storage that cannot select is sampled on its own skeleton, and the values are carried across. */
typedef struct bind_relay {
    const sn_clip *source;
    sn_binding binding;
    sn_selection selection;
    sn_arena arena;
} bind_relay;

static void bind_copy_rows(const sn_pose *from, uint32_t from_node, sn_pose *to, uint32_t to_node, size_t row,
                           size_t count) {
    const float *in = sn_pose_lane(from, from_node, row);
    float *out = sn_pose_lane(to, to_node, row);
    for (size_t i = 0; i < count; i++) out[i * SN_LANES] = in[i * SN_LANES];
}

static void bind_relay_copy(const sn_clip *clip, double seconds, sn_pose *pose) {
    const bind_relay *relay = clip->data;
    const sn_binding *binding = &relay->binding;
    sn_scratch stack;
    sn_pose *own = sn_pose_init(stack.bytes, binding->from);
    if (clip->additive) sn_pose_clear(own);
    relay->source->kind->sample(relay->source, seconds, own);
    for (uint32_t i = 0; i < own->node_count; i++) {
        unsigned channels = binding->channels[i];
        uint32_t node = (uint32_t)binding->nodes[i];
        if (channels & SN_POSITIONS) bind_copy_rows(own, i, pose, node, SN_ROW_POSITION, 3);
        if (channels & SN_ROTATIONS) bind_copy_rows(own, i, pose, node, SN_ROW_ROTATION, 4);
        if (channels & SN_SCALES) bind_copy_rows(own, i, pose, node, SN_ROW_SCALE, 3);
    }
    for (uint32_t i = 0; i < own->morph_count; i++)
        if (binding->morphs[i] != SN_NONE) sn_pose_weights(pose)[binding->morphs[i]] = sn_pose_weights(own)[i];
}

static void bind_relay_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    const bind_relay *relay = clip->data;
    if (relay->source->kind->select)
        relay->source->kind->select(relay->source, seconds, &relay->selection, pose);
    else
        bind_relay_copy(clip, seconds, pose);
}

static void bind_relay_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs) {
    const sn_binding *binding = &((const bind_relay *)clip->data)->binding;
    for (uint32_t i = 0; i < binding->from->node_count; i++)
        if (binding->channels[i]) node_channels[binding->nodes[i]] |= binding->channels[i];
    for (uint32_t i = 0; i < binding->from->morph_count; i++)
        if (binding->morphs[i] != SN_NONE) morphs[binding->morphs[i]] = true;
}

static double bind_relay_rate(const sn_clip *clip) {
    return sn_clip_storage_rate(((const bind_relay *)clip->data)->source);
}

static double bind_relay_next_frame(const sn_clip *clip, double seconds) {
    return sn_clip_next_frame(((const bind_relay *)clip->data)->source, seconds);
}

static size_t bind_relay_size(const sn_clip *clip) { return ((const bind_relay *)clip->data)->arena.total; }
static void bind_relay_release(sn_clip *clip) { sn_arena_free(&((bind_relay *)clip->data)->arena); }

/* Takes over the arena that the binding is in. */
static bool bind_by_relay(const sn_clip *clip, const sn_binding *binding, sn_arena *arena, sn_clip *bound,
                          sn_error *error) {
    static const sn_clip_kind kind = {.sample = bind_relay_sample,
                                      .coverage = bind_relay_coverage,
                                      .rate = bind_relay_rate,
                                      .next_frame = bind_relay_next_frame,
                                      .size = bind_relay_size,
                                      .release = bind_relay_release};
    if (!clip->kind->select && sn_pose_size(clip->skeleton) > SN_SCRATCH_BYTES)
        return SN_FAIL(error, SN_ERROR_LIMIT,
                       "clip '%.200s' is computed on a skeleton too large to bind; bake it first", clip->name);
    bind_relay *relay = sn_arena_alloc(arena, 1, sizeof *relay, error);
    sn_selection selection;
    if (!relay || !sn_binding_select(binding, arena, &selection, error)) return false;
    *relay = (bind_relay){clip, *binding, selection, *arena};
    *arena = (sn_arena){0};
    bound->kind = &kind;
    bound->data = relay;
    return true;
}

sn_clip *sn_clip_bind(const sn_clip *clip, const sn_skeleton *skeleton, const sn_bind_desc *desc, sn_error *error) {
    if (!clip || !skeleton) return NULL;
    if (desc && desc->mask && desc->mask->skeleton != skeleton) {
        sn_error_set(error, SN_ERROR_INVALID, "the mask must be of the skeleton that the clip is bound to");
        return NULL;
    }
    sn_arena kept = {.allocator = *sn_skeleton_allocator(skeleton)};
    sn_arena work = kept;
    sn_binding binding;
    sn_clip_desc exact;
    sn_clip *bound = NULL;
    if (sn_binding_create(clip, skeleton, desc, &kept, &binding, error) &&
        sn_clip_describe(clip, &work, &exact, error) && sn_binding_apply(&binding, &exact, &work, error))
        bound = sn_clip_create(skeleton, &exact, error);
    if (bound && sn_clip_has_storage(clip) && !bind_by_relay(clip, &binding, &kept, bound, error)) {
        sn_clip_destroy(bound);
        bound = NULL;
    }
    sn_arena_free(&work);
    sn_arena_free(&kept);
    return bound;
}
