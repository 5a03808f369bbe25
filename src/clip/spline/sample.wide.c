/* Samples a page part by part, whole or for a selection. */
#include "clip/spline/groups.h"

/* What the parts of a page share. */
typedef struct spline_job {
    const sn_spline_head *head;
    spline_cursor cursor;
    spline_series series;
    const sn_pose_group *reference;
    size_t reference_stride; /* 0 for the identity of additive clips */
    uint32_t node_groups;
    const sn_selection *selection;
    sn_pose *pose;
} spline_job;

static const uint8_t spline_all_lanes[3] = {0xFF, 0xFF, 0xFF};

SN_INLINE const uint8_t *spline_covered_lanes(const spline_job *job, size_t group) {
    return job->head->coverage ? job->head->coverage + 3 * (group - job->head->first_group) : spline_all_lanes;
}

SN_INLINE size_t spline_animated_sets(unsigned flags) { return sn_count_bits(flags % SN_SPLINE_CONSTANT); }

/* A rotation is a long chain of dependent steps. Taking it in two loops lets the processor overlap more groups. */
SN_INLINE void spline_turn_groups(const spline_job *job, const uint8_t *flags, size_t count, bool arcs,
                                  const uint8_t *constants, const float *values, wide_quat *own) {
    for (size_t i = 0; i < count; i++) {
        if (flags[i] & (SPLINE_TURNING | SPLINE_TURNED))
            own[i] = spline_own_rotations(&constants, values, flags[i], arcs, &job->series);
        values += 3 * spline_animated_sets(flags[i]) * spline_row_size(arcs);
    }
}

/* How many of the groups from `first` to `end` hold nodes. */
SN_INLINE size_t spline_node_groups(const spline_job *job, size_t first, size_t end) {
    return first > job->node_groups ? 0 : (end < job->node_groups ? end : job->node_groups) - first;
}

SN_INLINE void spline_sample_part(const spline_job *job, const sn_spline_part *part, size_t first, bool arcs,
                                  float *values) {
    if (part->channel_count) {
        spline_clear_rows(values, 0, part->row_count, arcs);
        if (part->broad)
            spline_decode_some(part, &job->cursor, arcs, (spline_slots){0, part->row_count * SN_LANES, 0xFF}, values);
        else
            (arcs ? spline_decode_arcs : spline_decode_chords)(part, &job->cursor, values);
    }
    size_t node_groups = spline_node_groups(job, first, first + part->group_count);
    wide_quat own[SN_SPLINE_MAX_GROUPS];
    spline_turn_groups(job, part->flags, node_groups, arcs, part->rotation_constants, values, own);
    const uint8_t *constants = part->constants;
    const sn_pose_group *reference = job->reference + (node_groups ? first : 0) * job->reference_stride;
    const uint8_t *lanes = spline_covered_lanes(job, first);
    size_t lanes_stride = job->head->coverage ? 3 : 0;
    sn_pose_group *out = sn_pose_groups(job->pose) + (node_groups ? first : 0);
    size_t i = 0;
    for (; i < node_groups; i++, reference += job->reference_stride, lanes += lanes_stride) {
        unsigned flags = part->flags[i];
        spline_finish_nodes(&constants, values, own + i, flags, arcs, job->cursor.fraction, reference, lanes, out++);
        values += 3 * spline_animated_sets(flags) * spline_row_size(arcs);
    }
    for (; i < part->group_count; i++) {
        spline_finish_morphs(&constants, values, part->flags[i], arcs, job->cursor.fraction,
                             spline_covered_lanes(job, first + i)[0],
                             sn_pose_weights(job->pose) + (first + i - job->node_groups) * SN_LANES);
        values += spline_animated_sets(part->flags[i]) * spline_row_size(arcs);
    }
}

/* Passes over a group's sets of constants, less that of its rotations. */
SN_INLINE void spline_skip_constants(const uint8_t **constants, unsigned flags, size_t rows) {
    for (unsigned sets = (flags & ~(unsigned)SPLINE_TURNED) / SN_SPLINE_CONSTANT; sets; sets &= sets - 1)
        *constants += sn_spline_constants_size(*constants, rows);
}

/* Carries decoded lanes to nodes that are laid out differently. */
SN_INLINE void spline_deal_rows(const sn_pose_group *from, size_t row, size_t count, unsigned lanes,
                                const uint16_t *targets, sn_pose *pose) {
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = sn_count_bits((lanes - 1) & ~lanes);
        float *to = sn_pose_lane(pose, targets[lane], row);
        SN_UNROLL for (size_t i = 0; i < count; i++) to[i * SN_LANES] = from->rows[row + i][lane];
    }
}

SN_INLINE void spline_select_group(const spline_job *job, const uint8_t **constants, const float *values,
                                   const wide_quat *own, unsigned flags, size_t group, bool arcs) {
    const sn_selected_group *chosen = job->selection->groups + (group - job->selection->first_group);
    const uint8_t *covered = spline_covered_lanes(job, group);
    const uint8_t lanes[3] = {chosen->lanes[0] & covered[0], chosen->lanes[1] & covered[1],
                              chosen->lanes[2] & covered[2]};
    sn_pose_group decoded;
    if (group >= job->node_groups) {
        spline_finish_morphs(constants, values, flags, arcs, job->cursor.fraction, 0xFF, decoded.rows[0]);
        for (size_t lane = 0; lane < SN_LANES; lane++)
            if (lanes[0] >> lane & 1) sn_pose_weights(job->pose)[chosen->targets[lane]] = decoded.rows[0][lane];
        return;
    }
    bool aligned = chosen->aligned_group != SN_NONE;
    spline_finish_nodes(constants, values, own, flags, arcs, job->cursor.fraction,
                        job->reference + group * job->reference_stride, aligned ? lanes : spline_all_lanes,
                        aligned ? sn_pose_groups(job->pose) + chosen->aligned_group : &decoded);
    if (aligned) return;
    spline_deal_rows(&decoded, SN_ROW_POSITION, 3, lanes[SN_CHANNEL_POSITION], chosen->targets, job->pose);
    spline_deal_rows(&decoded, SN_ROW_ROTATION, 4, lanes[SN_CHANNEL_ROTATION], chosen->targets, job->pose);
    spline_deal_rows(&decoded, SN_ROW_SCALE, 3, lanes[SN_CHANNEL_SCALE], chosen->targets, job->pose);
}

SN_INLINE size_t spline_group_rows(const spline_job *job, unsigned flags, size_t group) {
    return spline_animated_sets(flags) * (group < job->node_groups ? 3 : 1);
}

/* Decodes only the groups in the selection's range, and only the bundles that feed them. */
SN_INLINE void spline_select_part(const spline_job *job, const sn_spline_part *part, size_t part_first, bool arcs,
                                  float *values) {
    const sn_selection *selection = job->selection;
    size_t first = selection->first_group > part_first ? selection->first_group : part_first;
    size_t end = part_first + part->group_count;
    if (end > selection->end_group) end = selection->end_group;
    if (first >= end) return;

    const uint8_t *rotation_constants = part->rotation_constants;
    const uint8_t *constants = part->constants;
    const uint8_t *flags = part->flags;
    size_t first_row = 0;
    for (size_t group = part_first; group < first; group++, flags++) {
        if (*flags & SPLINE_TURNED) rotation_constants += sn_spline_constants_size(rotation_constants, 3);
        if (group < job->node_groups)
            spline_skip_constants(&constants, *flags, 3);
        else
            spline_skip_constants(&constants, *flags, 1);
        first_row += spline_group_rows(job, *flags, group);
    }
    size_t end_row = first_row;
    unsigned lanes = 0;
    for (size_t i = 0; i < end - first; i++) {
        const uint8_t *chosen = selection->groups[first + i - selection->first_group].lanes;
        end_row += spline_group_rows(job, flags[i], first + i);
        SN_UNROLL for (unsigned channel = 0; channel < 3; channel++) lanes |=
            flags[i] >> channel & 1 ? chosen[channel] : 0;
    }
    spline_clear_rows(values, first_row, end_row, arcs);
    if (arcs) lanes = (lanes & 0xC3) | (lanes & 0x0C) << 2 | (lanes & 0x30) >> 2;
    spline_slots wanted = {(unsigned)first_row * SN_LANES, (unsigned)end_row * SN_LANES, lanes};
    if (first_row == 0 && end_row == part->row_count && lanes == 0xFF && !part->broad)
        (arcs ? spline_decode_arcs : spline_decode_chords)(part, &job->cursor, values);
    else if (lanes)
        spline_decode_some(part, &job->cursor, arcs, wanted, values);

    values += first_row * spline_row_size(arcs);
    wide_quat own[SN_SPLINE_MAX_GROUPS];
    spline_turn_groups(job, flags, spline_node_groups(job, first, end), arcs, rotation_constants, values, own);
    for (size_t i = 0; i < end - first; i++) {
        spline_select_group(job, &constants, values, own + i, flags[i], first + i, arcs);
        values += spline_group_rows(job, flags[i], first + i) * spline_row_size(arcs);
    }
}

#define SPLINE_ONES                                                                                                    \
    { 1, 1, 1, 1, 1, 1, 1, 1 }
static const sn_pose_group spline_identity = {
    {[SN_ROW_ROTATION + 3] = SPLINE_ONES, SPLINE_ONES, SPLINE_ONES, SPLINE_ONES}};

SN_INLINE void spline_sample_parts(const sn_clip *clip, const sn_spline_head *head, const uint8_t *bytes,
                                   double seconds, const sn_selection *selection, sn_pose *pose) {
    SN_UNROLL for (size_t line = 1; line <= 4; line++) SN_PREFETCH(bytes + line * SN_CACHE_LINE);
    sn_spline_page page = sn_spline_read_page(bytes);
    const sn_pose *rest = clip->skeleton->rest;
    spline_job job;
    job.head = head;
    job.cursor = spline_seek(&page, seconds);
    spline_series_at(job.cursor.fraction, &job.series);
    job.reference = clip->additive ? &spline_identity : sn_pose_groups(rest);
    job.reference_stride = !clip->additive;
    job.node_groups = rest->group_count;
    job.selection = selection;
    job.pose = pose;
    /* Rows are cleared three at a time. */
    alignas(SN_POSE_ALIGNMENT) float values[(SN_SPLINE_MAX_ROWS + 3) * 2 * SN_LANES];
    bytes = page.parts;
    for (size_t group = head->first_group; group < head->end_group;) {
        sn_spline_part part = sn_spline_read_part(bytes);
        if (selection && page.arcs)
            spline_select_part(&job, &part, group, true, values);
        else if (selection)
            spline_select_part(&job, &part, group, false, values);
        else if (page.arcs)
            spline_sample_part(&job, &part, group, true, values);
        else
            spline_sample_part(&job, &part, group, false, values);
        group += part.group_count;
        bytes += part.size;
    }
}

void SN_WIDE(sn_spline_sample_page)(const sn_clip *clip, const sn_spline_head *head, const uint8_t *page,
                                    double seconds, sn_pose *pose) {
    spline_sample_parts(clip, head, page, seconds, NULL, pose);
}

void SN_WIDE(sn_spline_select_page)(const sn_clip *clip, const sn_spline_head *head, const uint8_t *page,
                                    double seconds, const sn_selection *selection, sn_pose *pose) {
    if (selection) spline_sample_parts(clip, head, page, seconds, selection, pose);
}
