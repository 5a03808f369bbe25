/* How well strips follow one another, and where they would do better. */
#include "play/timeline/timeline.h"

enum { JOIN_FADE_STEPS = 16, JOIN_COARSE_STEPS = 48, JOIN_FINE_STEPS = 16 };

#define JOIN_TOO_FAR 0.125

static sn_strip_at join_at(const sn_laid_track *track, const sn_laid_strip *strip, double time) {
    return (sn_strip_at){track, strip, strip_moment(track, strip, time).clip_time};
}

static sn_dvec3 join_point(const sn_place *offset, const sn_mat4 *matrix) {
    return place_point(offset, vec3_widen(mat4_column(matrix, 3)));
}

/* Where a strip alone has the node. */
static sn_dvec3 join_node_alone(sn_strip_probe *probe, const sn_laid_track *track, const sn_laid_strip *strip,
                                double time, int32_t node) {
    sn_place offset = sn_strip_offset(track, strip, strip_moment(track, strip, time).pass);
    return place_point(&offset, sn_probe_place(probe, join_at(track, strip, time), node).position);
}

/* Where the track has it, up to strip `last`. */
static sn_dvec3 join_node_played(sn_strip_probe *probe, const sn_laid_track *track, uint32_t last, double time,
                                 int32_t node) {
    sn_pose_reset(probe->poses[0]);
    sn_place object = sn_strips_apply(track, last, time, probe->poses);
    sn_mat4 matrix = sn_pose_node_matrix(probe->poses[0], node);
    return join_point(&object, &matrix);
}

static double join_ground_distance(sn_dvec3 a, sn_dvec3 b) { return hypot(a.x - b.x, a.z - b.z); }

static void join_measure_slide(sn_strip_probe *probe, const sn_laid_track *track, uint32_t index, sn_join *join) {
    const sn_laid_strip *strip = &track->strips[index];
    sn_dvec3 left = join_node_alone(probe, track, strip - 1, strip->fade_start, join->node);
    sn_dvec3 entered = join_node_alone(probe, track, strip, strip->fade_start, join->node);
    join->jump = dvec3_distance(left, entered);

    sn_dvec3 origin = join_node_played(probe, track, index - 1, strip->fade_start, join->node);
    int steps = strip->fade_end > strip->fade_start ? JOIN_FADE_STEPS : 1;
    double own = 0;
    for (int step = 1; step <= steps; step++) {
        double time = strip->fade_start + (strip->fade_end - strip->fade_start) * step / steps;
        sn_dvec3 played = join_node_played(probe, track, index, time, join->node);
        join->travel = fmax(join->travel, join_ground_distance(played, origin));
        own = fmax(own, join_ground_distance(join_node_alone(probe, track, strip - 1, time, join->node), left));
        own = fmax(own, join_ground_distance(join_node_alone(probe, track, strip, time, join->node), entered));
    }
    join->slide = fmax(join->travel - own, 0);
}

/* Between the probe's two sets of matrices, each under its offset. */
static double join_mismatch(const sn_strip_probe *probe, const sn_place offsets[2]) {
    double sum = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < probe->skeleton->node_count; i++) {
        if (!probe->moving[i]) continue;
        sn_dvec3 apart =
            dvec3_sub(join_point(&offsets[0], &probe->matrices[0][i]), join_point(&offsets[1], &probe->matrices[1][i]));
        sum += dvec3_dot(apart, apart);
        count++;
    }
    return count ? sqrt(sum / count) : 0;
}

/* The diagonal of the box around the nodes that move. */
static double join_figure_size(const sn_strip_probe *probe) {
    sn_vec3 low = {INFINITY, INFINITY, INFINITY};
    sn_vec3 high = {-INFINITY, -INFINITY, -INFINITY};
    for (uint32_t i = 0; i < probe->skeleton->node_count; i++) {
        if (!probe->moving[i]) continue;
        sn_vec3 at = mat4_column(&probe->matrices[1][i], 3);
        low = (sn_vec3){fminf(low.x, at.x), fminf(low.y, at.y), fminf(low.z, at.z)};
        high = (sn_vec3){fmaxf(high.x, at.x), fmaxf(high.y, at.y), fmaxf(high.z, at.z)};
    }
    return low.x <= high.x ? vec3_distance(low, high) : 0;
}

/* Gives the node that a join is judged by, and leaves the strip's first pose in the second set of matrices. */
static int32_t join_begin(sn_strip_probe *probe, const sn_laid_track *track, const sn_laid_strip *strip) {
    sn_strip_at leaving = join_at(track, strip - 1, strip->given.start);
    sn_strip_at arriving = {track, strip, strip_first_time(&strip->given)};
    int32_t node = strip->node;
    if (node == SN_NONE) node = sn_probe_planted_foot(probe, leaving, arriving, strip_overlap(strip - 1, strip));
    sn_probe_mark_moving(probe, strip[-1].given.source, strip->given.source);
    sn_probe_matrices(probe, arriving, probe->matrices[1]);
    return node;
}

sn_join sn_probe_join(sn_strip_probe *probe, const sn_laid_track *track, uint32_t index) {
    const sn_laid_strip *strip = &track->strips[index];
    sn_join join = {.time = strip->given.start, .node = join_begin(probe, track, strip)};
    if (join.node == SN_NONE) return join;
    sn_place offsets[2] = {sn_strip_offset(track, strip - 1, strip_moment(track, strip - 1, join.time).pass),
                           track->live[index].offset};
    sn_probe_matrices(probe, join_at(track, strip - 1, join.time), probe->matrices[0]);
    join.mismatch = join_mismatch(probe, offsets);
    double size = join_figure_size(probe);
    join.too_far = size > 0 && join.mismatch > JOIN_TOO_FAR * size;
    return join;
}

bool sn_timeline_measure_joins(const sn_timeline *timeline, uint32_t track, sn_join *joins, sn_error *error) {
    sn_strip_probe *probe = sn_probe_create(timeline->clip.skeleton, error);
    if (!probe) return false;
    for (uint32_t i = 1; i < sn_timeline_strip_count(timeline, track); i++) {
        joins[i - 1] = sn_probe_join(probe, &timeline->tracks[track], i);
        if (joins[i - 1].node != SN_NONE) join_measure_slide(probe, &timeline->tracks[track], i, &joins[i - 1]);
    }
    sn_free(probe);
    return true;
}

typedef struct join_search {
    sn_strip_probe *probe;
    const sn_laid_track *track;
    const sn_laid_strip *strip;
    int32_t node;
    sn_place arriving;
    double best_time, best_mismatch;
} join_search;

/* Goes backward, and takes an earlier time only if it is better by `margin`: the later, the less is cut. */
static void join_search_between(join_search *search, double first, double last, int steps, double margin) {
    for (int step = steps; step >= 0; step--) {
        double time = first + (last - first) * step / steps;
        sn_strip_at at = join_at(search->track, search->strip - 1, time);
        sn_probe_matrices(search->probe, at, search->probe->matrices[0]);
        sn_place leaving = sn_node_place(search->probe->poses[0], search->node);
        sn_place offsets[2] = {place_identity(),
                               sn_place_movement(&search->arriving, &leaving, search->strip->given.match)};
        double mismatch = join_mismatch(search->probe, offsets);
        if (!(mismatch < search->best_mismatch * (1 - margin))) continue;
        search->best_mismatch = mismatch;
        search->best_time = time;
    }
}

bool sn_timeline_best_start(const sn_timeline *timeline, uint32_t track, uint32_t index, double *start,
                            double *mismatch, sn_error *error) {
    if (index == 0 || index >= sn_timeline_strip_count(timeline, track) || !timeline->clip.skeleton->node_count)
        return SN_FAIL(error, SN_ERROR_INVALID, "track %u has no join into strip %u", (unsigned)track, (unsigned)index);
    join_search search = {.track = &timeline->tracks[track], .best_mismatch = INFINITY};
    search.probe = sn_probe_create(timeline->clip.skeleton, error);
    if (!search.probe) return false;
    const sn_laid_strip *strip = search.strip = &search.track->strips[index];
    search.node = join_begin(search.probe, search.track, strip);
    search.arriving = sn_node_place(search.probe->poses[0], search.node);

    /* Leaves room for the same crossfade, and a tenth of the strip before. */
    const sn_laid_strip *before = strip - 1;
    double last = search.best_time = before->end - strip_overlap(before, strip);
    double first = fmax(last - before->pass, before->given.start + (last - before->given.start) / 10);
    join_search_between(&search, first, last, JOIN_COARSE_STEPS, 0.05);
    double stride = (last - first) / JOIN_COARSE_STEPS;
    join_search_between(&search, fmax(search.best_time - stride, first), fmin(search.best_time + stride, last),
                        JOIN_FINE_STEPS, 0);
    sn_free(search.probe);
    *start = search.best_time;
    *mismatch = search.best_mismatch;
    return true;
}
