/* Samples a page in two passes over each part: channels are decoded bundle by bundle and scattered to rows of values,
 * and then each group turns its rows into pose values. */
#include "base/wide/bits.h"
#include "clip/spline/spline.h"
#include "rig/rig.h"

/* A moment in a page. */
typedef struct spline_cursor {
    uint32_t block, intervals; /* the block, and its length */
    float progress;            /* of the frame through the block */
    float fraction;            /* of the way to the next frame */
    const sn_spline_tap *tap;
} spline_cursor;

/* The slots whose channels have to be decoded: those in a range that are in certain lanes. */
typedef struct spline_slots {
    unsigned first, end, lanes;
} spline_slots;

/* What the second pass reads, in order. */
typedef struct spline_reader {
    const uint8_t *constants;
    const float *values;
    float fraction;
} spline_reader;

SN_INLINE uint32_t spline_find_frame(const sn_spline_page *page, double seconds, float *fraction) {
    if (page->rate > 0) {
        double position = seconds * page->rate;
        position = position > 0 ? position < page->intervals ? position : page->intervals : 0;
        uint32_t frame = (uint32_t)(int32_t)position;
        *fraction = (float)(position - frame);
        return frame;
    }
    size_t frame = 0;
    for (size_t left = page->intervals + 1; left > 1; left -= left / 2)
        frame += sn_load_f32(page->times + 4 * (frame + left / 2)) <= seconds ? left / 2 : 0;
    double from = sn_load_f32(page->times + 4 * frame);
    bool between = frame < page->intervals && seconds > from;
    *fraction = between ? (float)((seconds - from) / (sn_load_f32(page->times + 4 * frame + 4) - from)) : 0;
    return (uint32_t)frame;
}

SN_INLINE spline_cursor spline_seek(const sn_spline_page *page, double seconds) {
    spline_cursor cursor;
    uint32_t frame = spline_find_frame(page, seconds, &cursor.fraction);
    cursor.block = (frame - (frame == page->intervals)) / page->block_length;
    uint32_t first = cursor.block * page->block_length;
    cursor.intervals = page->intervals - first < page->block_length ? page->intervals - first : page->block_length;
    cursor.tap = sn_spline_tap_at(cursor.intervals, frame - first);
    cursor.progress = (float)(int32_t)(frame - first) / (float)(int32_t)cursor.intervals;
    return cursor;
}

/* Finds the rows that the cursor needs and unpacks their widths. Gives the block's step codes. */
SN_INLINE const uint8_t *spline_find_rows(const sn_spline_part *part, const spline_cursor *cursor, const uint8_t *block,
                                          const uint8_t *rows[SN_SPLINE_LEVELS],
                                          uint8_t widths[SN_SPLINE_LEVELS][SN_SPLINE_MAX_BUNDLES]) {
    static const uint8_t no_rows[3 * SN_SPLINE_MAX_BUNDLES] = {0};
    const uint8_t *lengths = cursor->intervals > 1 ? block : no_rows;
    const uint8_t *codes = cursor->intervals > 1 ? block + cursor->intervals - 2 : no_rows;
    const uint8_t *first_row = codes + 2 * (size_t)part->bundle_count;
    SN_UNROLL for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) {
        const uint8_t *row = first_row + (bytes_sum(lengths, cursor->tap->rows[level]) << part->unit);
        SN_PREFETCH(row + SN_CACHE_LINE);
        size_t bundle = 0;
        do bytes_from_nibbles(row + bundle / 2, sn_spline_widths, widths[level] + bundle);
        while ((bundle += 16) < part->bundle_count);
        rows[level] = row + (part->bundle_count + 1) / 2;
    }
    return codes;
}

/* With `arcs` a slot gets its channel's value at the frame and its change to the next; without, the value now. */
SN_INLINE void spline_decode_channels(const sn_spline_part *part, const spline_cursor *cursor, bool arcs,
                                      const spline_slots *wanted, float *values) {
    const uint8_t *key = sn_spline_key(part, cursor->block);
    const uint8_t *next_key = sn_spline_key(part, cursor->block + 1);
    SN_PREFETCH(next_key);
    const uint8_t *rows[SN_SPLINE_LEVELS];
    uint8_t widths[SN_SPLINE_LEVELS][SN_SPLINE_MAX_BUNDLES];
    const uint8_t *codes = spline_find_rows(part, cursor, key + part->key_size, rows, widths);

    wide weights[SN_SPLINE_LEVELS];
    wide slopes[SN_SPLINE_LEVELS];
    SN_UNROLL for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) {
        slopes[level] = wide_splat(cursor->tap->slopes[level]);
        weights[level] = wide_splat(cursor->tap->weights[level]);
        if (!arcs) weights[level] = wide_madd(slopes[level], wide_splat(cursor->fraction), weights[level]);
    }
    float stride = 1 / (float)(int32_t)cursor->intervals;
    wide progress = wide_splat(arcs ? cursor->progress : cursor->progress + cursor->fraction * stride);

    for (size_t bundle = 0; bundle < part->bundle_count; bundle++) {
        const uint8_t *channels = part->channels + 2 * SN_LANES * bundle;
        size_t key_width = part->key_widths[bundle];
        if (!wanted || wide_any_slot(channels, wanted->first, wanted->end, wanted->lanes)) {
            wide residual = wide_unpack(rows[0], widths[0][bundle]);
            wide detail = wide_mul(residual, weights[0]);
            wide change = wide_mul(residual, slopes[0]);
            SN_UNROLL for (size_t level = 1; level < SN_SPLINE_LEVELS; level++) {
                residual = wide_unpack(rows[level], widths[level][bundle]);
                detail = wide_madd(residual, weights[level], detail);
                change = wide_madd(residual, slopes[level], change);
            }
            wide step = wide_half_octaves(channels, part->step_base + SN_SPLINE_STEP_BIAS);
            wide detail_step = wide_add_half_octaves(step, sn_load_u32(codes + 2 * bundle), SN_SPLINE_FINEST_DETAIL);
            wide from = wide_unpack(key, key_width);
            wide span = wide_sub(wide_unpack(next_key, key_width), from);
            wide value = wide_madd(detail, detail_step, wide_mul(wide_madd(span, progress, from), step));
            if (arcs) {
                change = wide_madd(change, detail_step, wide_mul(span, wide_mul(step, wide_splat(stride))));
                wide_scatter_pairs(values, channels, value, change);
            } else {
                wide_scatter(values, channels, value);
            }
        }
        SN_UNROLL for (size_t level = 0; level < SN_SPLINE_LEVELS; level++) rows[level] += widths[level][bundle];
        key += key_width;
        next_key += key_width;
    }
}

/* Adds a set of constants to `rows`. */
SN_INLINE void spline_add_constants(spline_reader *reader, size_t count, wide *rows) {
    const uint8_t *set = reader->constants;
    size_t width = set[count];
    wide step = wide_splat(sn_spline_step(set[count + 1]));
    reader->constants += count + 2;
    SN_UNROLL for (size_t row = 0; row < count; row++) {
        wide packed =
            width > SN_SPLINE_MAX_WIDTH ? wide_load_bytes(reader->constants) : wide_unpack(reader->constants, width);
        rows[row] = wide_madd(wide_expand(packed, set[row]), step, rows[row]);
        reader->constants += sn_spline_constant_row_size(set[row], width);
    }
}

SN_INLINE wide_vec3 spline_constant_vector(spline_reader *reader, wide_vec3 base) {
    wide rows[3] = {base.x, base.y, base.z};
    spline_add_constants(reader, 3, rows);
    return (wide_vec3){rows[0], rows[1], rows[2]};
}

SN_INLINE wide spline_next_row(spline_reader *reader, bool arcs, wide *change) {
    wide first = wide_load(reader->values);
    reader->values += arcs ? 2 * SN_LANES : SN_LANES;
    *change = first;
    if (!arcs) return first;
    wide second = wide_load(reader->values - SN_LANES);
    *change = wide_shuffle(first, second, 1, 3, 1, 3);
    return wide_shuffle(first, second, 0, 2, 0, 2);
}

/* Positions, scales or morphs: the reference, plus constants, plus channels. */
SN_INLINE void spline_offset_rows(spline_reader *reader, unsigned flags, bool arcs, size_t count,
                                  const float *reference, wide *rows) {
    SN_UNROLL for (size_t row = 0; row < count; row++) rows[row] = wide_load(reference + row * SN_LANES);
    if (flags & SN_SPLINE_CONSTANT) spline_add_constants(reader, count, rows);
    if (!(flags & SN_SPLINE_ANIMATED)) return;
    SN_UNROLL for (size_t row = 0; row < count; row++) {
        wide change;
        wide value = spline_next_row(reader, arcs, &change);
        rows[row] = wide_add(rows[row], arcs ? wide_madd(change, wide_splat(reader->fraction), value) : value);
    }
}

/* 2 / (1 + |v|^2) */
SN_INLINE wide spline_stereographic_scale(wide_vec3 v) {
    return wide_div(wide_splat(2), wide_madd(v.z, v.z, wide_madd(v.y, v.y, wide_madd(v.x, v.x, wide_splat(1)))));
}

/* From modified Rodrigues parameters. */
SN_INLINE wide_quat spline_rotation(wide_vec3 parameters) {
    wide scale = spline_stereographic_scale(parameters);
    wide_vec3 vector = wide_vec3_scale(parameters, scale);
    return (wide_quat){vector.x, vector.y, vector.z, wide_sub(scale, wide_splat(1))};
}

/* sin(t * angle) / sin(angle), by its power series in gap = 1 - cos(angle). */
SN_INLINE wide spline_slerp_weight(wide gap, float t, int terms) {
    wide sum = wide_splat(t);
    wide square = wide_splat(t * t);
    SN_UNROLL for (int i = terms; i > 0; i--) {
        float divisor = 1.0F / (float)(i * (2 * i + 1));
        wide factor = wide_nmadd(square, wide_splat(divisor), wide_splat((float)(i * i) * divisor));
        sum = wide_madd(wide_mul(factor, gap), sum, wide_splat(t));
    }
    return sum;
}

/* The same to three terms, which is exact for turns of up to 60 degrees. The coefficients serve a whole part. */
SN_INLINE wide spline_near_slerp_weight(wide gap, float t) {
    float first = t * (1 - t * t) * (1.0F / 3);
    float second = first * (4 - t * t) * (1.0F / 10);
    float third = second * (9 - t * t) * (1.0F / 21);
    wide sum = wide_madd(gap, wide_splat(third), wide_splat(second));
    return wide_madd(gap, wide_madd(gap, sum, wide_splat(first)), wide_splat(t));
}

SN_INLINE wide_quat spline_slerp(wide_vec3 from, wide_vec3 change, float t) {
    wide_vec3 to = {wide_add(from.x, change.x), wide_add(from.y, change.y), wide_add(from.z, change.z)};
    wide from_scale = spline_stereographic_scale(from);
    wide to_scale = spline_stereographic_scale(to);
    wide gap = wide_mul(wide_mul(wide_mul(wide_vec3_dot(change, change), wide_splat(0.5F)), from_scale), to_scale);
    wide from_weight = spline_near_slerp_weight(gap, 1 - t);
    wide to_weight = spline_near_slerp_weight(gap, t);
    wide distant = wide_less(wide_splat(0.134F), gap);
    if (SN_RARELY(wide_signs(distant))) {
        gap = wide_min(gap, wide_splat(2));
        from_weight = wide_select(distant, spline_slerp_weight(gap, 1 - t, 16), from_weight);
        to_weight = wide_select(distant, spline_slerp_weight(gap, t, 16), to_weight);
    }
    from_scale = wide_mul(from_scale, from_weight);
    to_scale = wide_mul(to_scale, to_weight);
    wide_vec3 vector = wide_vec3_madd(to, to_scale, wide_vec3_scale(from, from_scale));
    return (wide_quat){vector.x, vector.y, vector.z,
                       wide_sub(wide_add(from_scale, to_scale), wide_add(from_weight, to_weight))};
}

/* Turns the axis of `q` by the rotation that has the Gibbs vector `axes`. */
SN_INLINE wide_quat spline_tilt(wide_quat q, wide_vec3 axes) {
    wide_vec3 vector = {q.x, q.y, q.z};
    wide_vec3 across = wide_vec3_cross(axes, vector);
    wide_vec3 inward = wide_vec3_cross(axes, across);
    across = (wide_vec3){wide_add(across.x, inward.x), wide_add(across.y, inward.y), wide_add(across.z, inward.z)};
    vector = wide_vec3_madd(across, spline_stereographic_scale(axes), vector);
    return (wide_quat){vector.x, vector.y, vector.z, q.w};
}

SN_INLINE wide_quat spline_rotations(spline_reader *reader, unsigned flags, bool arcs, const sn_pose_group *reference) {
    const unsigned animated = SN_SPLINE_ANIMATED << SN_CHANNEL_ROTATION;
    const unsigned constant = SN_SPLINE_CONSTANT << SN_CHANNEL_ROTATION;
    wide_quat base = wide_quat_load(reference->rows + SN_ROW_ROTATION);
    if (!(flags & (animated | constant | SN_SPLINE_AXES | SN_SPLINE_TURN))) return base;

    const wide_vec3 zero = {wide_splat(0), wide_splat(0), wide_splat(0)};
    wide_vec3 parameters = zero;
    wide_vec3 change = zero;
    if (flags & animated) {
        parameters.x = spline_next_row(reader, arcs, &change.x);
        parameters.y = spline_next_row(reader, arcs, &change.y);
        parameters.z = spline_next_row(reader, arcs, &change.z);
    }
    if (flags & constant) parameters = spline_constant_vector(reader, parameters);
    wide_quat q = arcs ? spline_slerp(parameters, change, reader->fraction) : spline_rotation(parameters);
    if (flags & SN_SPLINE_AXES) q = spline_tilt(q, spline_constant_vector(reader, zero));
    if (flags & SN_SPLINE_TURN) base = wide_quat_mul(base, spline_rotation(spline_constant_vector(reader, zero)));
    return wide_quat_mul(base, q);
}

SN_INLINE void spline_store_rows(const wide *rows, size_t count, unsigned lanes, float *to) {
    if (lanes == 0xFF) {
        SN_UNROLL for (size_t row = 0; row < count; row++) wide_store(to + row * SN_LANES, rows[row]);
    } else if (lanes) {
        wide mask = wide_lane_mask(lanes);
        SN_UNROLL for (size_t row = 0; row < count; row++)
            wide_store(to + row * SN_LANES, wide_select(mask, rows[row], wide_load(to + row * SN_LANES)));
    }
}

SN_INLINE void spline_decode_nodes(spline_reader *reader, unsigned flags, bool arcs, const sn_pose_group *reference,
                                   const uint8_t lanes[3], sn_pose_group *out) {
    wide rows[4];
    spline_offset_rows(reader, flags >> SN_CHANNEL_POSITION, arcs, 3, reference->rows[SN_ROW_POSITION], rows);
    spline_store_rows(rows, 3, lanes[SN_CHANNEL_POSITION], out->rows[SN_ROW_POSITION]);
    wide_quat q = spline_rotations(reader, flags, arcs, reference);
    spline_store_rows((wide[4]){q.x, q.y, q.z, q.w}, 4, lanes[SN_CHANNEL_ROTATION], out->rows[SN_ROW_ROTATION]);
    spline_offset_rows(reader, flags >> SN_CHANNEL_SCALE, arcs, 3, reference->rows[SN_ROW_SCALE], rows);
    spline_store_rows(rows, 3, lanes[SN_CHANNEL_SCALE], out->rows[SN_ROW_SCALE]);
}

SN_INLINE void spline_decode_morphs(spline_reader *reader, unsigned flags, bool arcs, unsigned lanes, float *out) {
    static const float none[SN_LANES] = {0};
    wide row;
    spline_offset_rows(reader, flags, arcs, 1, none, &row);
    spline_store_rows(&row, 1, lanes, out);
}

/* What the parts of a page share. */
typedef struct spline_job {
    sn_spline_head head;
    spline_cursor cursor;
    const sn_pose_group *reference;
    size_t reference_stride; /* 0 for the identity of additive clips */
    uint32_t node_groups;
    const sn_selection *selection;
    sn_pose *pose;
} spline_job;

static const uint8_t spline_all_lanes[3] = {0xFF, 0xFF, 0xFF};

SN_INLINE const uint8_t *spline_covered_lanes(const spline_job *job, size_t group) {
    return job->head.coverage ? job->head.coverage + 3 * (group - job->head.first_group) : spline_all_lanes;
}

SN_INLINE void spline_clear_values(float *values, size_t first_row, size_t end_row, bool arcs) {
    /* Not +0, which compilers would turn into a call of memset. */
    wide zero = wide_splat(-0.0F);
    size_t row_size = arcs ? 2 * SN_LANES : SN_LANES;
    for (size_t i = first_row * row_size; i < end_row * row_size; i += 3 * row_size) {
        SN_UNROLL for (size_t k = 0; k < 3 * row_size; k += SN_LANES) wide_store(values + i + k, zero);
    }
}

SN_INLINE void spline_sample_part(const spline_job *job, const sn_spline_part *part, size_t first_group, bool arcs,
                                  float *values) {
    if (part->channel_count) {
        spline_clear_values(values, 0, part->row_count, arcs);
        spline_decode_channels(part, &job->cursor, arcs, NULL, values);
    }
    spline_reader reader = {part->constants, values, job->cursor.fraction};
    size_t end = first_group + part->group_count;
    size_t group = first_group;
    const uint8_t *flags = part->flags;
    for (; group < end && group < job->node_groups; group++)
        spline_decode_nodes(&reader, *flags++, arcs, job->reference + group * job->reference_stride,
                            spline_covered_lanes(job, group), sn_pose_groups(job->pose) + group);
    for (; group < end; group++)
        spline_decode_morphs(&reader, *flags++, arcs, spline_covered_lanes(job, group)[0],
                             sn_pose_weights(job->pose) + (group - job->node_groups) * SN_LANES);
}

/* Passes over a group's constants, and gives the number of its rows. */
SN_INLINE size_t spline_skip_group(spline_reader *reader, unsigned flags, size_t rows_each) {
    for (unsigned sets = flags / SN_SPLINE_CONSTANT; sets; sets &= sets - 1)
        reader->constants += sn_spline_constants_size(reader->constants, rows_each);
    return sn_count_bits(flags % SN_SPLINE_CONSTANT) * rows_each;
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

SN_INLINE void spline_select_group(const spline_job *job, spline_reader *reader, unsigned flags, size_t group,
                                   bool arcs) {
    const sn_selected_group *chosen = job->selection->groups + (group - job->selection->first_group);
    const uint8_t *covered = spline_covered_lanes(job, group);
    const uint8_t lanes[3] = {chosen->lanes[0] & covered[0], chosen->lanes[1] & covered[1],
                              chosen->lanes[2] & covered[2]};
    sn_pose_group decoded;
    if (group >= job->node_groups) {
        spline_decode_morphs(reader, flags, arcs, 0xFF, decoded.rows[0]);
        for (size_t lane = 0; lane < SN_LANES; lane++)
            if (lanes[0] >> lane & 1) sn_pose_weights(job->pose)[chosen->targets[lane]] = decoded.rows[0][lane];
        return;
    }
    if (!(lanes[0] | lanes[1] | lanes[2])) {
        reader->values += spline_skip_group(reader, flags, 3) * (arcs ? 2 * SN_LANES : SN_LANES);
        return;
    }
    bool aligned = chosen->aligned_group != SN_NONE;
    spline_decode_nodes(reader, flags, arcs, job->reference + group * job->reference_stride,
                        aligned ? lanes : spline_all_lanes,
                        aligned ? sn_pose_groups(job->pose) + chosen->aligned_group : &decoded);
    if (aligned) return;
    spline_deal_rows(&decoded, SN_ROW_POSITION, 3, lanes[SN_CHANNEL_POSITION], chosen->targets, job->pose);
    spline_deal_rows(&decoded, SN_ROW_ROTATION, 4, lanes[SN_CHANNEL_ROTATION], chosen->targets, job->pose);
    spline_deal_rows(&decoded, SN_ROW_SCALE, 3, lanes[SN_CHANNEL_SCALE], chosen->targets, job->pose);
}

/* Decodes only the groups in the selection's range, and only the bundles that feed them. */
SN_INLINE void spline_select_part(const spline_job *job, const sn_spline_part *part, size_t first_group, bool arcs,
                                  float *values) {
    const sn_selection *selection = job->selection;
    size_t first = selection->first_group > first_group ? selection->first_group : first_group;
    size_t end = first_group + part->group_count;
    if (end > selection->end_group) end = selection->end_group;
    if (first >= end) return;

    spline_reader reader = {part->constants, values, job->cursor.fraction};
    size_t first_row = 0;
    for (size_t group = first_group; group < first; group++) {
        unsigned flags = part->flags[group - first_group];
        first_row +=
            group < job->node_groups ? spline_skip_group(&reader, flags, 3) : spline_skip_group(&reader, flags, 1);
    }
    size_t end_row = first_row;
    unsigned lanes = 0;
    for (size_t group = first; group < end; group++) {
        const uint8_t *chosen = selection->groups[group - selection->first_group].lanes;
        unsigned flags = part->flags[group - first_group];
        end_row += sn_count_bits(flags % SN_SPLINE_CONSTANT) * (group < job->node_groups ? 3 : 1);
        SN_UNROLL for (unsigned channel = 0; channel < 3; channel++) lanes |=
            flags >> channel & 1 ? chosen[channel] : 0;
    }
    spline_clear_values(values, first_row, end_row, arcs);
    if (lanes && part->channel_count) {
        if (arcs) lanes = (lanes & 0xC3) | (lanes & 0x0C) << 2 | (lanes & 0x30) >> 2;
        spline_slots wanted = {(unsigned)first_row * SN_LANES, (unsigned)end_row * SN_LANES, lanes};
        spline_decode_channels(part, &job->cursor, arcs, &wanted, values);
    }
    reader.values += first_row * (arcs ? 2 * SN_LANES : SN_LANES);
    for (size_t group = first; group < end; group++)
        spline_select_group(job, &reader, part->flags[group - first_group], group, arcs);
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
    spline_job job = {*head,
                      spline_seek(&page, seconds),
                      clip->additive ? &spline_identity : sn_pose_groups(rest),
                      !clip->additive,
                      rest->group_count,
                      selection,
                      pose};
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
