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

/* `whole` says that the clip has every value of these groups, and is not additive. */
SN_INLINE void spline_finish_groups(const spline_job *job, const sn_spline_part *part, size_t first, bool arcs,
                                    bool whole, const float *values) {
    size_t node_groups = spline_node_groups(job, first, first + part->group_count);
    wide_quat own[SN_SPLINE_MAX_GROUPS];
    spline_turn_groups(job, part->flags, node_groups, arcs, part->rotation_constants, values, own);

    const uint8_t *constants = part->constants;
    const uint8_t *flags = part->flags;
    float fraction = job->cursor.fraction;
    size_t stride = whole ? 1 : job->reference_stride;
    const sn_pose_group *reference = job->reference + (node_groups ? first : 0) * stride;
    sn_pose_group *out = sn_pose_groups(job->pose) + (node_groups ? first : 0);
    const uint8_t *lanes = whole ? spline_all_lanes : spline_covered_lanes(job, first);
    size_t lanes_stride = !whole && job->head->coverage ? 3 : 0;
    for (const wide_quat *next = own; next < own + node_groups; next++, reference += stride, lanes += lanes_stride)
        spline_finish_nodes(&constants, &values, next, *flags++, arcs, fraction, reference, lanes, out++);
    for (size_t group = first + node_groups; group < first + part->group_count; group++, lanes += lanes_stride)
        spline_finish_morphs(&constants, &values, *flags++, arcs, fraction, lanes[0],
                             sn_pose_weights(job->pose) + (group - job->node_groups) * SN_LANES);
}

SN_INLINE void spline_sample_part(const spline_job *job, const sn_spline_part *part, size_t first, bool arcs,
                                  float *values) {
    if (part->channel_count) {
        spline_clear_rows(values, 0, part->row_count, arcs);
        if (SN_RARELY(part->broad))
            spline_decode_some(*part, job->cursor, arcs, (spline_slots){0, part->row_count * SN_LANES, 0xFF}, values);
        else
            spline_decode_channels(part, &job->cursor, arcs, true, NULL, values);
    }
    if (!job->head->coverage && job->reference_stride)
        spline_finish_groups(job, part, first, arcs, true, values);
    else
        spline_finish_groups(job, part, first, arcs, false, values);
}

/* Passes over a group's sets of constants, less that of its rotations. */
SN_INLINE void spline_skip_constants(const uint8_t **constants, unsigned flags, size_t rows) {
    for (unsigned sets = (flags & ~(unsigned)SPLINE_TURNED) / SN_SPLINE_CONSTANT; sets; sets &= sets - 1)
        *constants += sn_spline_constants_size(*constants, rows);
}

SN_INLINE void spline_select_group(const spline_job *job, const uint8_t **constants, const float **values,
                                   const wide_quat *own, unsigned flags, size_t group, bool arcs) {
    const sn_selected_group *chosen = job->selection->groups + (group - job->selection->first_group);
    const sn_lane_move *move = chosen->moves;
    const uint8_t *covered = spline_covered_lanes(job, group);
    uint8_t lanes[3] = {0xFF, 0xFF, 0xFF};
    SN_UNROLL for (size_t channel = 0; channel < 3; channel++) if (chosen->aligned || !chosen->move_count)
        lanes[channel] = chosen->lanes[channel] & covered[channel];
    alignas(SN_POSE_ALIGNMENT) sn_pose_group decoded;
    if (group >= job->node_groups) {
        float *weights = sn_pose_weights(job->pose);
        spline_finish_morphs(constants, values, flags, arcs, job->cursor.fraction, lanes[0],
                             chosen->aligned ? weights + (size_t)move->group * SN_LANES : decoded.rows[0]);
        for (size_t i = chosen->aligned; i < chosen->move_count; i++)
            wide_move_lanes(weights + (size_t)move[i].group * SN_LANES, decoded.rows[0], 1, move[i].sources,
                            move[i].lanes[0]);
        return;
    }
    sn_pose_group *groups = sn_pose_groups(job->pose);
    spline_finish_nodes(constants, values, own, flags, arcs, job->cursor.fraction,
                        job->reference + group * job->reference_stride, lanes,
                        chosen->aligned ? groups + move->group : &decoded);
    for (size_t i = chosen->aligned; i < chosen->move_count; i++) {
        float(*rows)[SN_LANES] = groups[move[i].group].rows;
        wide_move_lanes(rows[SN_ROW_POSITION], decoded.rows[SN_ROW_POSITION], 3, move[i].sources,
                        move[i].lanes[SN_CHANNEL_POSITION]);
        wide_move_lanes(rows[SN_ROW_ROTATION], decoded.rows[SN_ROW_ROTATION], 4, move[i].sources,
                        move[i].lanes[SN_CHANNEL_ROTATION]);
        wide_move_lanes(rows[SN_ROW_SCALE], decoded.rows[SN_ROW_SCALE], 3, move[i].sources,
                        move[i].lanes[SN_CHANNEL_SCALE]);
    }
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
        spline_decode_channels(part, &job->cursor, arcs, true, NULL, values);
    else if (lanes)
        spline_decode_some(*part, job->cursor, arcs, wanted, values);

    values += first_row * spline_row_size(arcs);
    wide_quat own[SN_SPLINE_MAX_GROUPS];
    spline_turn_groups(job, flags, spline_node_groups(job, first, end), arcs, rotation_constants, values, own);
    const float *next = values;
    for (size_t i = 0; i < end - first; i++)
        spline_select_group(job, &constants, &next, own + i, flags[i], first + i, arcs);
}

#define SPLINE_ONES                                                                                                    \
    { 1, 1, 1, 1, 1, 1, 1, 1 }
static const sn_pose_group spline_identity = {
    {[SN_ROW_ROTATION + 3] = SPLINE_ONES, SPLINE_ONES, SPLINE_ONES, SPLINE_ONES}};

SN_INLINE void spline_sample_parts(const sn_clip *clip, const sn_spline_head *head, const uint8_t *bytes,
                                   double seconds, bool arcs, const sn_selection *selection, sn_pose *pose) {
    SN_UNROLL for (size_t line = 1; line <= 4; line++) SN_PREFETCH(bytes + line * SN_CACHE_LINE);
    sn_spline_page page = sn_spline_read_page(bytes);
    const sn_pose *rest = clip->skeleton->rest;
    spline_job job;
    job.head = head;
    job.cursor = spline_seek(&page, seconds);
    if (arcs) spline_series_at(job.cursor.fraction, &job.series);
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
        if (selection)
            spline_select_part(&job, &part, group, arcs, values);
        else
            spline_sample_part(&job, &part, group, arcs, values);
        group += part.group_count;
        bytes += part.size;
    }
}

void SN_WIDE(sn_spline_sample_page)(const sn_clip *clip, const sn_spline_head *head, const uint8_t *page,
                                    double seconds, sn_pose *pose) {
    if (sn_spline_read_page(page).arcs)
        spline_sample_parts(clip, head, page, seconds, true, NULL, pose);
    else
        spline_sample_parts(clip, head, page, seconds, false, NULL, pose);
}

void SN_WIDE(sn_spline_select_page)(const sn_clip *clip, const sn_spline_head *head, const uint8_t *page,
                                    double seconds, const sn_selection *selection, sn_pose *pose) {
    if (!selection) return;
    if (sn_spline_read_page(page).arcs)
        spline_sample_parts(clip, head, page, seconds, true, selection, pose);
    else
        spline_sample_parts(clip, head, page, seconds, false, selection, pose);
}
