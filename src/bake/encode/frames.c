/* Chooses the frames of a section: the source's own rate if its keys have one, else the keys themselves, and in either
 * case more frames where a curve strays from the line between them. */
#include "bake/encode/section.h"

/* Precisions by which a curve may stray. Quantising takes the rest of the five. */
#define CURVE_ALLOWANCE 2.5
#define MAX_PIECES 4096

/* The number of intervals in the even grid that all keys lie on, or 0 if it would be mostly filler. */
static size_t grid_intervals(const double *keys, size_t count) {
    double gap = INFINITY;
    for (size_t i = 1; i < count; i++) gap = fmin(gap, keys[i] - keys[i - 1]);
    double intervals = 0;
    for (size_t i = 1; i < count; i++) intervals += round((keys[i] - keys[i - 1]) / gap);
    if (intervals > 2 * (double)count) return 0;
    gap = (keys[count - 1] - keys[0]) / intervals;
    for (size_t i = 1; i < count; i++) {
        double offset = keys[i] - keys[0];
        if (fabs(offset - round(offset / gap) * gap) > 1.5e-6 + 2e-7 * keys[count - 1]) return 0;
    }
    return (size_t)intervals;
}

static bool set_even_frames(sn_section *section, size_t intervals) {
    if (!(section->times = sn_section_alloc(section, intervals + 1, sizeof(double)))) return false;
    double end = section->keys[section->key_count - 1];
    double rate = (double)intervals / (end - section->keys[0]);
    bool whole = round(rate) > 0 &&
                 fabs(section->keys[0] + (double)intervals / round(rate) - end) < 1.2e-7 * (end - section->keys[0]);
    section->rate = (float)dclamp(whole ? round(rate) : rate, 1e-30, 1e30);
    section->intervals = (uint32_t)intervals;
    for (size_t i = 0; i <= intervals; i++) section->times[i] = section->keys[0] + (double)i / section->rate;
    return true;
}

/* Takes over `times`, and rounds them as the page will. */
static sn_outcome set_uneven_frames(sn_section *section, double *times, size_t intervals) {
    if (!times) return SN_OUTCOME_FAILED;
    section->times = times;
    section->intervals = (uint32_t)intervals;
    section->rate = 0;
    for (size_t i = 1; i <= intervals; i++) {
        times[i] = times[0] + (float)(times[i] - times[0]);
        if (times[i] <= times[i - 1]) return SN_OUTCOME_SPLIT;
    }
    return SN_OUTCOME_DONE;
}

/* Sets `decoded` to the source, with the compressed tracks on the line between their values in two poses. */
static void interpolate(sn_section *section, const sn_pose *from, const sn_pose *to, float t) {
    const sn_plan *plan = section->plan;
    sn_plan_copy_pose(plan, section->source, section->decoded);
    for (uint32_t i = 0; i < plan->member_count; i++) {
        unsigned channels = plan->members[i].stored & plan->members[i].changing;
        if (!channels) continue;
        int32_t node = (int32_t)plan->members[i].node;
        sn_transform a = sn_pose_transform(from, node);
        sn_transform b = sn_pose_transform(to, node);
        if (channels & SN_POSITIONS) sn_pose_set_position(section->decoded, node, vec3_lerp(a.position, b.position, t));
        if (channels & SN_ROTATIONS)
            sn_pose_set_rotation(section->decoded, node, quat_slerp(a.rotation, b.rotation, t));
        if (channels & SN_SCALES) sn_pose_set_scale(section->decoded, node, vec3_lerp(a.scale, b.scale, t));
    }
    for (uint32_t i = 0; i < plan->morph_count; i++) {
        float a = sn_pose_weights(from)[plan->morphs[i]];
        sn_pose_weights(section->decoded)[plan->morphs[i]] = a + (sn_pose_weights(to)[plan->morphs[i]] - a) * t;
    }
}

static double chord_error(sn_section *section, double from, double to) {
    sn_pose *const *ends = section->chord_ends;
    for (size_t end = 0; end < 2; end++) {
        sn_section_sample_source(section, end ? to : from);
        sn_plan_copy_pose(section->plan, section->source, ends[end]);
    }
    double error = 0;
    /* Not evenly spaced, so that no whole number of turns passes for none. */
    static const float probes[] = {0.2113F, 0.5F, 0.7887F};
    for (size_t i = 0; i < SN_COUNT_OF(probes); i++) {
        sn_section_sample_source(section, from + (to - from) * probes[i]);
        interpolate(section, ends[0], ends[1], probes[i]);
        error = fmax(error, sn_section_compare(section, 0, NULL));
    }
    return error / (CURVE_ALLOWANCE * section->margin);
}

/* The number of equal pieces that an interval needs. A chord's error falls with the square of its length. */
static size_t count_pieces(sn_section *section, double from, double to) {
    size_t pieces = 1;
    for (size_t piece = 0; piece < pieces && pieces < MAX_PIECES; piece++) {
        double length = (to - from) / (double)pieces;
        double error = chord_error(section, from + length * (double)piece, from + length * (double)(piece + 1));
        if (error <= 1) continue;
        pieces = (size_t)fmin(ceil((double)pieces * sqrt(error)), MAX_PIECES) + (error < 1.001);
        piece = (size_t)-1;
    }
    return pieces;
}

static sn_outcome follow_curves(sn_section *section) {
    size_t *pieces = sn_section_alloc(section, section->intervals, sizeof *pieces);
    if (!pieces) return SN_OUTCOME_FAILED;
    size_t total = 0;
    size_t most = 0;
    for (size_t i = 0; i < section->intervals && total <= section->plan->page_length; i++) {
        total += pieces[i] = count_pieces(section, section->times[i], section->times[i + 1]);
        if (pieces[i] > most) most = pieces[i];
    }
    if (total > section->plan->page_length) return SN_OUTCOME_SPLIT;
    if (most == 1) return SN_OUTCOME_DONE;
    /* Even frames need no table, and predict one another better. */
    if (section->rate > 0 && 2 * most * section->intervals <= 3 * total)
        return set_even_frames(section, most * section->intervals) ? SN_OUTCOME_DONE : SN_OUTCOME_FAILED;

    double *times = sn_section_alloc(section, total + 1, sizeof *times);
    if (!times) return SN_OUTCOME_FAILED;
    const double *coarse = section->times;
    for (size_t i = 0, frame = 0; i < section->intervals; i++)
        for (size_t piece = 0; piece < pieces[i]; piece++)
            times[frame++] = coarse[i] + (coarse[i + 1] - coarse[i]) * (double)piece / (double)pieces[i];
    times[total] = coarse[section->intervals];
    return set_uneven_frames(section, times, total);
}

sn_outcome sn_section_choose_frames(sn_section *section) {
    size_t intervals = section->uneven ? 0 : grid_intervals(section->keys, section->key_count);
    sn_outcome outcome;
    if (intervals)
        outcome = set_even_frames(section, intervals) ? SN_OUTCOME_DONE : SN_OUTCOME_FAILED;
    else
        outcome = set_uneven_frames(
            section, sn_arena_copy(&section->arena, section->keys, section->key_count, sizeof(double), section->error),
            section->key_count - 1);
    /* Curves are measured against the precisions, which sampling settles. */
    if (outcome == SN_OUTCOME_DONE && section->curved) {
        if (sn_section_sample(section) == SN_OUTCOME_FAILED) return SN_OUTCOME_FAILED;
        outcome = follow_curves(section);
    }
    if (outcome != SN_OUTCOME_DONE) return outcome;
    section->block_count = (section->intervals + SN_SPLINE_BLOCK - 1) / SN_SPLINE_BLOCK;
    section->block_length = (section->intervals + section->block_count - 1) / section->block_count;
    return SN_OUTCOME_DONE;
}
