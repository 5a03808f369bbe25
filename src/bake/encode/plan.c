/* Sorts a clip's tracks into steady, compressed and exact, and finds the times at which the clip has keys. */
#include "bake/encode/plan.h"

#include "base/sort.h"

/* Times closer than this, relative to their size, are one time that was rounded in two ways. */
#define SAME_TIME 2.5e-7

enum { PAGE_LENGTH = 512, PAGE_VALUES = 64 * 1024, PAGE_MEMBERS = 1 << 19 };

typedef enum track_role { TRACK_DROPPED, TRACK_STEADY, TRACK_COMPRESSED, TRACK_EXACT } track_role;

/* The change in one number of a track's value that could use up the whole precision. */
static float track_tolerance(const sn_plan *plan, const sn_track *track) {
    if (track->channel == SN_CHANNEL_MORPH) return plan->tolerances->morphs[track->target];
    const sn_node_tolerance *tolerance = &plan->tolerances->nodes[track->target];
    const sn_node *node = &plan->skeleton->nodes[track->target];
    if (track->channel == SN_CHANNEL_POSITION)
        return tolerance->finest / (node->parent == SN_NONE
                                        ? 1
                                        : fmaxf(sn_largest_scale(&plan->skeleton->rest_matrices[node->parent]), 1e-6F));
    float size = track->channel == SN_CHANNEL_SCALE ? fabsf(node->rest.scale.x) : 0.5F;
    return size * tolerance->finest / tolerance->rest_lever;
}

/* How far the values stray from the first, with tangents counted over the whole track. */
static float track_spread(const sn_track *track) {
    size_t width = sn_channel_width(track->channel);
    size_t stride = sn_track_key_width(track);
    const float *first = track->values + (stride > width ? width : 0);
    float length = (float)(sn_track_key_time(track, track->key_count - 1) - sn_track_key_time(track, 0));
    float spread = 0;
    for (size_t key = 0; key < track->key_count; key++) {
        const float *value = first + key * stride;
        float sign = width == 4 && stride == 4 && quat_dot(quat_load(value), quat_load(first)) < 0 ? -1 : 1;
        for (size_t i = 0; i < width; i++) {
            float stray = fabsf(sign * value[i] - first[i]);
            if (stride > width) stray += length * (fabsf((value - width)[i]) + fabsf(value[width + i]));
            if (stray > spread) spread = stray;
        }
    }
    return spread;
}

static bool track_jumps(const sn_track *track) {
    for (size_t key = 1; track->times && key < track->key_count; key++)
        if (track->times[key] - track->times[key - 1] <= 2 * SAME_TIME * fabsf(track->times[key])) return true;
    return track->interpolation == SN_STEP;
}

static track_role first_role(const sn_plan *plan, const sn_track *track) {
    float spread = track_spread(track);
    for (size_t i = 0; i < sn_track_key_width(track); i++)
        if (!(fabsf(track->values[i]) + spread < 1e9F)) return TRACK_EXACT;
    if (spread == 0) return TRACK_STEADY;
    /* Rounding noise is no reason to keep steps as keys, or to take times from them. */
    if (spread < 0.02F * track_tolerance(plan, track)) return TRACK_STEADY;
    return track_jumps(track) ? TRACK_EXACT : TRACK_COMPRESSED;
}

static size_t track_group(const sn_plan *plan, const sn_track *track) {
    return (size_t)track->target / SN_LANES +
           (track->channel == SN_CHANNEL_MORPH ? sn_group_count(plan->skeleton->node_count) : 0);
}

static uint8_t *track_lanes(const sn_plan *plan, const sn_track *track) {
    size_t channel = track->channel == SN_CHANNEL_MORPH   ? 0
                     : track->channel == SN_CHANNEL_EULER ? SN_CHANNEL_ROTATION
                                                          : track->channel;
    return &plan->coverage[track_group(plan, track)][channel];
}

/* Of two tracks for one value, the later wins. */
static void choose_first_roles(sn_plan *plan, uint8_t *roles) {
    for (uint32_t i = plan->clip->track_count; i-- > 0;) {
        const sn_track *track = &plan->clip->tracks[i];
        if (!track->key_count) continue;
        uint8_t lane = (uint8_t)(1 << track->target % SN_LANES);
        roles[i] = (uint8_t)(*track_lanes(plan, track) & lane ? TRACK_DROPPED : first_role(plan, track));
        *track_lanes(plan, track) |= lane;
    }
}

static bool same_times(const sn_track *a, const sn_track *b) {
    if (a->key_count != b->key_count || !a->times != !b->times) return false;
    return a->times ? !memcmp(a->times, b->times, a->key_count * sizeof(float)) : a->rate == b->rate;
}

typedef struct time_list {
    double *times; /* from sn_alloc, rising; NULL for want of memory */
    size_t count;
} time_list;

static void append_time(time_list *list, double time) {
    if (!list->count || time - list->times[list->count - 1] > SAME_TIME * time) list->times[list->count++] = time;
}

/* The key times of one or more tracks, clamped to the clip. Merging by halves keeps many tracks from costing their
 * square. */
static time_list merge_times(const sn_track *const *tracks, size_t count, double duration,
                             const sn_allocator *allocator, sn_error *error) {
    time_list merged = {0};
    if (count == 1) {
        merged.times = sn_alloc_raw(allocator, tracks[0]->key_count, sizeof(double), error);
        for (uint32_t key = 0; merged.times && key < tracks[0]->key_count; key++)
            append_time(&merged, dclamp(sn_track_key_time(tracks[0], key), 0, duration));
        return merged;
    }
    time_list a = merge_times(tracks, count / 2, duration, allocator, error);
    time_list b = merge_times(tracks + count / 2, count - count / 2, duration, allocator, error);
    if (a.times && b.times) merged.times = sn_alloc_raw(allocator, a.count + b.count, sizeof(double), error);
    for (size_t i = 0, k = 0; merged.times && i + k < a.count + b.count;)
        append_time(&merged, k == b.count || (i < a.count && a.times[i] <= b.times[k]) ? a.times[i++] : b.times[k++]);
    sn_free(a.times);
    sn_free(b.times);
    return merged;
}

static bool gather_keys(sn_plan *plan, const uint8_t *roles, sn_arena *arena, sn_error *error) {
    const sn_track **tracks = sn_arena_alloc(arena, plan->clip->track_count, sizeof *tracks, error);
    if (!tracks) return false;
    size_t track_count = 0;
    for (uint32_t i = 0; i < plan->clip->track_count; i++)
        if (roles[i] >= TRACK_COMPRESSED &&
            !(track_count && same_times(&plan->clip->tracks[i], tracks[track_count - 1])))
            tracks[track_count++] = &plan->clip->tracks[i];
    time_list merged = {0};
    if (track_count)
        merged = merge_times(tracks, track_count, sn_clip_desc_duration(plan->clip), &arena->allocator, error);
    if (track_count && !merged.times) return false;
    const double *keys = merged.times;
    size_t count = merged.count;
    const double still[2] = {count ? keys[0] : 0, (count ? keys[0] : 0) + 1};
    plan->key_count = count < 2 ? 2 : count;
    plan->keys = sn_arena_copy(arena, count < 2 ? still : keys, plan->key_count, sizeof *keys, error);
    sn_free(keys);
    return plan->keys != NULL;
}

static size_t tracks_size(const sn_track *tracks, uint32_t count) {
    size_t size = count * sizeof *tracks;
    for (uint32_t i = 0; i < count; i++)
        size += sizeof(float) * tracks[i].key_count *
                (sn_track_key_width(&tracks[i]) + (tracks[i].times && !sn_tracks_same_times(tracks, i)));
    return size;
}

/* Exact keys are slower to sample, so they have to be well the smaller. */
static bool is_sparse(const sn_plan *plan, const sn_track *track) {
    double frames = (double)plan->key_count;
    double channels = track->channel == SN_CHANNEL_MORPH ? 1 : 3;
    return 1.5 * (double)tracks_size(track, 1) < channels * (0.22 * frames + fmin(4.5 * track->key_count, frames));
}

static bool sort_tracks(sn_plan *plan, uint8_t *roles, sn_arena *arena, sn_error *error) {
    uint32_t count = plan->clip->track_count;
    if (!(plan->steady = sn_arena_alloc(arena, 3 * (size_t)count, sizeof(sn_track), error))) return false;
    plan->changing = plan->steady + count;
    plan->exact = plan->changing + count;
    for (uint32_t i = 0; i < count; i++) {
        const sn_track *track = &plan->clip->tracks[i];
        if (roles[i] == TRACK_COMPRESSED && is_sparse(plan, track)) roles[i] = TRACK_EXACT;
        if (roles[i] == TRACK_STEADY) plan->steady[plan->steady_count++] = *track;
        if (roles[i] >= TRACK_COMPRESSED) plan->changing[plan->changing_count++] = *track;
        if (roles[i] == TRACK_COMPRESSED)
            plan->curved |= track->interpolation != SN_LINEAR || track->channel == SN_CHANNEL_EULER;
        if (roles[i] == TRACK_EXACT) {
            plan->exact[plan->exact_count++] = *track;
            *track_lanes(plan, track) &= (uint8_t) ~(1 << track->target % SN_LANES);
        }
    }
    return true;
}

static bool list_morphs(sn_plan *plan, sn_arena *arena, sn_error *error) {
    const sn_clip_desc *clip = plan->clip;
    if (!(plan->morphs = sn_arena_alloc(arena, clip->track_count, sizeof *plan->morphs, error))) return false;
    size_t count = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const sn_track *track = &clip->tracks[i];
        if (track->channel == SN_CHANNEL_MORPH && *track_lanes(plan, track) >> track->target % SN_LANES & 1)
            plan->morphs[count++] = (uint32_t)track->target;
    }
    plan->morph_count = (uint32_t)sn_sort_unique(plan->morphs, count, sizeof *plan->morphs, sn_order_u32s);
    return true;
}

/* Pages are long enough to pay for their headers, and short enough to stream. A clip that nearly fits in one is not
 * cut, which keeps a loop's last frame the same as its first. */
static void choose_spans(sn_plan *plan, uint32_t group_count) {
    for (uint32_t group = 0; group < group_count; group++) {
        if (!(plan->coverage[group][0] | plan->coverage[group][1] | plan->coverage[group][2])) continue;
        if (!plan->end_group) plan->first_group = group;
        plan->end_group = group + 1;
    }
    size_t length = PAGE_VALUES / (3 * (size_t)(plan->changing_count - plan->exact_count) + 1);
    if (length > PAGE_MEMBERS / (plan->member_count + 1)) length = PAGE_MEMBERS / (plan->member_count + 1);
    length = length < 2 * SN_SPLINE_BLOCK ? SN_SPLINE_BLOCK : length > PAGE_LENGTH ? PAGE_LENGTH : length;
    plan->page_length = (uint32_t)(length - length % SN_SPLINE_BLOCK) * 2;
    size_t intervals = plan->key_count - 1;
    plan->span_count = !plan->end_group                 ? 0
                       : intervals <= plan->page_length ? 1
                                                        : (2 * intervals - 1) / plan->page_length + 1;
}

size_t sn_plan_span_start(const sn_plan *plan, size_t span) {
    size_t intervals = plan->key_count - 1;
    size_t blocks = (intervals + SN_SPLINE_BLOCK - 1) / SN_SPLINE_BLOCK;
    return span == plan->span_count ? intervals
                                    : (size_t)((uint64_t)blocks * span / plan->span_count) * SN_SPLINE_BLOCK;
}

bool sn_plan_clip(sn_plan *plan, sn_member_finder *finder, sn_arena *arena, sn_error *error) {
    uint32_t group_count = sn_group_count(plan->skeleton->node_count) + sn_group_count(plan->skeleton->morph_count);
    uint8_t *roles = sn_arena_alloc(arena, plan->clip->track_count, 1, error);
    if (!roles || !(plan->coverage = sn_arena_alloc(arena, group_count, sizeof *plan->coverage, error))) return false;
    choose_first_roles(plan, roles);
    if (!gather_keys(plan, roles, arena, error) || !sort_tracks(plan, roles, arena, error) ||
        !list_morphs(plan, arena, error) || !sn_plan_list_members(plan, finder, arena, error))
        return false;
    if (plan->changing_count == plan->exact_count) {
        plan->keys[1] = plan->keys[plan->key_count - 1];
        plan->key_count = 2;
    }
    plan->source_size = tracks_size(plan->clip->tracks, plan->clip->track_count);
    plan->exact_size = tracks_size(plan->exact, plan->exact_count);
    choose_spans(plan, group_count);
    return true;
}
