/* From a time to a pose and the object's place. */
#include "play/timeline/timeline.h"

#include <string.h>

void sn_strip_apply(sn_strip_at at, float weight, const sn_pose *under, sn_pose *out) {
    const sn_live_strip *live = strip_live(at.track, at.strip);
    const sn_clip *clip = live->source;
    const sn_mask *mask = at.track->mask;
    if (weight <= 0) {
        sn_pose_copy(under, out);
    } else if (clip->additive) {
        sn_clip_sample_whole(clip, at.clip_time, out);
        sn_pose_add(under, out, weight, mask, out);
    } else if (live->adds) {
        sn_clip_sample_whole(clip, at.clip_time, out);
        sn_pose_subtract(out, out->skeleton->rest, out);
        sn_pose_add(under, out, weight, mask, out);
    } else {
        sn_pose_copy(under, out);
        sn_clip_sample(clip, at.clip_time, out);
        if (weight < 1 || mask) sn_pose_mix(under, out, weight, mask, out);
    }
}

static float timeline_influence(const sn_live_strip *live, const sn_strip *given, double time) {
    if (!live->lets_go) return live->influence;
    if (given->blend_out == 0) return time > live->end ? 0 : live->influence;
    return live->influence * (float)(1 - sn_curve_weight(given->curve, 1 + (time - live->end) / given->blend_out));
}

static sn_place timeline_play_strip(const sn_laid_track *track, const sn_laid_strip *strip, double time,
                                    const sn_pose *under, sn_pose *out) {
    sn_strip_moment moment = strip_moment(track, strip, time);
    sn_strip_apply((sn_strip_at){track, strip, moment.clip_time},
                   timeline_influence(strip_live(track, strip), &strip->given, time), under, out);
    return sn_strip_offset(track, strip, moment.pass);
}

static sn_place timeline_mix_places(const sn_place *a, const sn_place *b, double weight) {
    return (sn_place){dvec3_lerp(a->position, b->position, weight), dquat_nlerp(a->rotation, b->rotation, weight)};
}

/* A node in the world. Its rotation costs more than its position, so it is found only if `turns`. */
static sn_place timeline_node_place(const sn_place *object, const sn_pose *pose, int32_t node, bool turns) {
    sn_place place = place_identity();
    if (turns) {
        place = sn_node_place(pose, node);
    } else {
        sn_mat4 matrix = sn_pose_node_matrix(pose, node);
        place.position = vec3_widen(mat4_column(&matrix, 3));
    }
    return place_mul(object, &place);
}

/* Mixes `next` into `shown`, and moves the object so that the pinned node is at the mix of its two places. Mixing
 * rotations swings a foot through an arc, and near half a turn the pose and the object may go opposite ways round. */
static sn_place timeline_mix_pinned(const sn_live_strip *pinning, const sn_place objects[2], sn_pose *shown,
                                    const sn_pose *next, double weight) {
    sn_match match = pinning->steady_match;
    bool turns = match == SN_MATCH_HEADING || match == SN_MATCH_FULL;
    sn_place before = timeline_node_place(&objects[0], shown, pinning->steady_node, turns);
    sn_place after = timeline_node_place(&objects[1], next, pinning->steady_node, turns);
    sn_place wanted = timeline_mix_places(&before, &after, weight);

    sn_pose_mix(shown, next, (float)weight, NULL, shown);
    sn_place object = timeline_mix_places(&objects[0], &objects[1], weight);
    sn_place got = timeline_node_place(&object, shown, pinning->steady_node, turns);
    sn_place correction = sn_place_movement(&got, &wanted, match);
    if (match != SN_MATCH_FULL) correction.position.y = wanted.position.y - got.position.y;
    return place_mul(&correction, &object);
}

static void timeline_swap(sn_pose **a, sn_pose **b) {
    sn_pose *kept = *a;
    *a = *b;
    *b = kept;
}

sn_place sn_strips_apply(const sn_laid_track *track, uint32_t last, double time, sn_pose **poses) {
    const sn_laid_strip *strip = &track->strips[strips_first_showing(track, last, time)];
    sn_place objects[2] = {place_identity()};
    if (time < strip_live(track, strip)->fade_end)
        sn_pose_copy(poses[0], poses[1]);
    else
        objects[0] = timeline_play_strip(track, strip++, time, poses[0], poses[1]);

    for (; strip <= &track->strips[last]; strip++) {
        const sn_live_strip *live = strip_live(track, strip);
        double fade_start = track->beginnings[live - track->live];
        double weight = sn_curve_weight((sn_curve)live->curve, (time - fade_start) / (live->fade_end - fade_start));
        objects[1] = timeline_play_strip(track, strip, time, poses[0], poses[2]);
        if (live->steady_node != SN_NONE) {
            objects[0] = timeline_mix_pinned(live, objects, poses[1], poses[2], weight);
        } else {
            sn_pose_mix(poses[1], poses[2], (float)weight, NULL, poses[1]);
            objects[0] = timeline_mix_places(&objects[0], &objects[1], weight);
        }
    }
    timeline_swap(&poses[0], &poses[1]);
    return objects[0];
}

static inline void timeline_write_rows(const sn_pose_group *from, const uint8_t *channels, unsigned channel,
                                       size_t first_row, size_t end_row, sn_pose_group *to) {
    const uint64_t all = UINT64_C(0x0101010101010101) * channel;
    uint64_t covered;
    memcpy(&covered, channels, SN_LANES);
    covered &= all;
    if (covered == all) {
        memcpy(to->rows + first_row, from->rows + first_row, (end_row - first_row) * sizeof *to->rows);
        return;
    }
    for (size_t lane = 0; covered && lane < SN_LANES; lane++)
        for (size_t row = first_row; channels[lane] & channel && row < end_row; row++)
            to->rows[row][lane] = from->rows[row][lane];
}

static void timeline_write_covered(const sn_timeline *timeline, const sn_pose *from, sn_pose *to) {
    for (size_t group = 0; group < to->group_count; group++) {
        const sn_pose_group *source = sn_pose_groups(from) + group;
        sn_pose_group *target = sn_pose_groups(to) + group;
        const uint8_t *channels = timeline->channels + group * SN_LANES;
        timeline_write_rows(source, channels, SN_POSITIONS, SN_ROW_POSITION, SN_ROW_ROTATION, target);
        timeline_write_rows(source, channels, SN_ROTATIONS, SN_ROW_ROTATION, SN_ROW_SCALE, target);
        timeline_write_rows(source, channels, SN_SCALES, SN_ROW_SCALE, SN_POSE_ROWS, target);
    }
    for (uint32_t i = 0; i < to->morph_count; i++)
        if (timeline->morphs[i]) sn_pose_weights(to)[i] = sn_pose_weights(from)[i];
}

void sn_place_roots(const sn_pose *from, const sn_place *object, sn_pose *to) {
    const sn_skeleton *skeleton = to->skeleton;
    for (uint32_t i = 0; i < skeleton->root_count; i++) {
        int32_t root = skeleton->order[i];
        sn_place local = {vec3_widen(sn_pose_position(from, root)), quat_widen(sn_pose_rotation(from, root))};
        sn_place placed = place_mul(object, &local);
        sn_pose_set_position(to, root, dvec3_narrow(placed.position));
        sn_pose_set_rotation(to, root, dquat_narrow(placed.rotation));
    }
}

/* Works on the rest pose, not on what `pose` holds, so that the result depends on the time alone. */
static sn_place timeline_evaluate(const sn_timeline *timeline, double time, bool fold, sn_pose *pose) {
    sn_scratch stack;
    sn_pose *poses[3];
    sn_pose_temporaries(pose, &stack, poses, 3);
    sn_pose_reset(poses[0]);
    sn_place object = place_identity();
    bool pinned = false;
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const sn_laid_track *track = &timeline->tracks[i];
        if (!track->plays) continue;
        pinned |= track->pinned;
        uint32_t begun = sn_strips_begun(track, time);
        if (!begun) continue;
        sn_place offset = sn_strips_apply(track, begun - 1, time, poses);
        if (track->pinned) object = place_mul(&object, &offset);
    }
    timeline_write_covered(timeline, poses[0], pose);
    sn_place unmoved = place_identity();
    if (pinned) sn_place_roots(poses[0], fold ? &object : &unmoved, pose);
    return object;
}

void sn_timeline_sample_clip(const sn_clip *clip, double seconds, sn_pose *pose) {
    timeline_evaluate(clip->data, seconds, true, pose);
}

sn_placement sn_timeline_sample(const sn_timeline *timeline, double seconds, sn_pose *pose) {
    sn_place object = place_identity();
    if (pose->skeleton == timeline->clip.skeleton)
        object = timeline_evaluate(timeline, dclamp(seconds, 0, timeline->clip.duration), false, pose);
    sn_placement placement;
    dvec3_store(object.position, placement.position);
    dquat_store(object.rotation, placement.rotation);
    return placement;
}

sn_mat4 sn_placement_matrix(const sn_placement *placement, const double origin[3]) {
    sn_dtransform transform = {dvec3_load(placement->position), dquat_load(placement->rotation), {1, 1, 1}};
    if (origin) transform.position = dvec3_sub(transform.position, dvec3_load(origin));
    sn_dmat4 matrix = dmat4_from_transform(transform);
    return dmat4_narrow(&matrix);
}
