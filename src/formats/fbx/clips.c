/* Makes a clip of each take. A track is fitted to all the curves that its value depends on, which through pivots and
 * inherited scale may be those of other channels and other nodes. */
#include "formats/fbx/evaluator.h"

/* Degrees between two frames past which angles are suspected of having wrapped or flipped. */
static const double SUSPECT_TURN = 150;

static void gather_rotation(fbx_evaluator *e, const fbx_node *node) {
    sn_fbx_gather(e, &node->parts[FBX_ROTATION]);
    sn_fbx_gather(e, &node->parts[FBX_PRE_ROTATION]);
    sn_fbx_gather(e, &node->parts[FBX_POST_ROTATION]);
}

static void gather_position(fbx_evaluator *e, const fbx_node *node) {
    sn_fbx_gather(e, &node->parts[FBX_TRANSLATION]);
    if (!node->has_pivots) return;
    for (int part = FBX_ROTATION; part < FBX_PART_COUNT; part++) sn_fbx_gather(e, &node->parts[part]);
    e->is_plain = false;
}

static void gather_whole_scale(fbx_evaluator *e, const fbx_node *node) {
    for (; node; node = node->scale_source) sn_fbx_gather(e, &node->parts[FBX_SCALING]);
    e->is_plain = false;
}

static void gather_scale(fbx_evaluator *e, const fbx_node *node) {
    sn_fbx_gather(e, &node->parts[FBX_SCALING]);
    if (node->compensator != SN_NONE) {
        gather_whole_scale(e, node->scale_source);
    } else if (node->inheritance == FBX_INHERIT_UNSCALED) {
        sn_fbx_gather(e, &node->parent->parts[FBX_SCALING]);
        e->is_plain = false;
    }
}

static void sample_position(const void *node, double time, double *value) {
    dvec3_store(sn_fbx_node_position(node, time), value);
}
static void sample_rotation(const void *node, double time, double *value) {
    dquat_store(sn_fbx_node_rotation(node, time), value);
}
static void sample_scale(const void *node, double time, double *value) {
    dvec3_store(sn_fbx_node_scale(node, time), value);
}

static void sample_angles(const void *node, double time, double *value) {
    dvec3_store(
        dvec3_scale(sn_fbx_vector_at(&((const fbx_node *)node)->parts[FBX_ROTATION], time), SN_RADIANS_PER_DEGREE),
        value);
}

static void sample_compensator_position(const void *node, double time, double *value) {
    dvec3_store(sn_fbx_compensator_position(node, time), value);
}

static void sample_compensator_scale(const void *node, double time, double *value) {
    dvec3_store(sn_fbx_compensator_scale(node, time), value);
}

static double percent_at(const fbx_morph *morph, double time) {
    return sn_fbx_vector_at(&morph->channel->percent, time).x;
}
static void sample_morph(const void *morph, double time, double *value) {
    *value = sn_fbx_shape_weight(morph, percent_at(morph, time));
}
static size_t morph_piece(const void *morph, double time) {
    return sn_fbx_shape_span(((const fbx_morph *)morph)->channel, percent_at(morph, time));
}

/* Baked angles often go from 179 to -179, or flip all three at gimbal lock. The frames are right, and following the
 * curves between them would show a spin that was never there. */
static bool angles_wrap(const void *subject, double from, double to) {
    const fbx_node *node = subject;
    if (to - from > FBX_LONGEST_FRAME) return false;
    const fbx_property *angles = &node->parts[FBX_ROTATION];
    sn_dvec3 change = dvec3_sub(sn_fbx_vector_at(angles, to), sn_fbx_vector_at(angles, from));
    double largest = fmax(fabs(change.x), fmax(fabs(change.y), fabs(change.z)));
    double turn = dquat_angle(sn_fbx_node_rotation(node, from), sn_fbx_node_rotation(node, to));
    return largest > SUSPECT_TURN && turn < SN_PI / 3;
}

/* Fits a track to what has been gathered, if any of that is animated. */
static bool add_track(fbx_evaluator *e, int32_t target, fbx_signal signal, sn_euler_order order) {
    if (e->failed || !sn_fbx_spend(e->document, e->fitter.place, e->fitter.sample_cost)) return false;
    if (e->is_animated) {
        sn_track *tracks = sn_reserve(&e->document->arena.allocator, e->tracks, e->track_count + 1, sizeof *tracks,
                                      e->document->error);
        if (!tracks) return false;
        e->tracks = tracks;
        tracks[e->track_count] = (sn_track){.target = target, .order = order};
        signal.is_affine = e->is_plain && signal.channel != SN_CHANNEL_ROTATION && !signal.piece;
        if (!sn_fbx_fit(&e->fitter, &signal, &tracks[e->track_count++])) return false;
    }
    sn_fbx_start_gathering(e);
    return true;
}

static bool add_plain_track(fbx_evaluator *e, int32_t target, sn_channel channel, const fbx_node *node,
                            void (*sample)(const void *, double, double *)) {
    return add_track(e, target, (fbx_signal){channel, node, sample, .piece = NULL}, SN_EULER_YXZ);
}

static bool is_identity(sn_dquat q) { return fabs(q.x) + fabs(q.y) + fabs(q.z) < 1e-9; }

static bool add_rotation_track(fbx_evaluator *e, const fbx_node *node) {
    gather_rotation(e, node);
    bool may_wrap = false;
    for (size_t i = 0; i < e->fitter.curve_count; i++)
        may_wrap |= e->fitter.curves[i]->largest_frame_change > SUSPECT_TURN;
    bool is_only_angles = is_identity(node->before) && is_identity(node->after) &&
                          (node->parent || is_identity(node->space->rotation)) &&
                          !node->parts[FBX_PRE_ROTATION].bindings && !node->parts[FBX_POST_ROTATION].bindings;
    fbx_signal signal = {SN_CHANNEL_ROTATION, node, sample_rotation, .is_shortcut = may_wrap ? angles_wrap : NULL};
    if (is_only_angles && e->is_plain && !may_wrap)
        signal = (fbx_signal){SN_CHANNEL_EULER, node, .sample = sample_angles};
    return add_track(e, node->index, signal, node->order);
}

static bool add_node_tracks(fbx_evaluator *e, const fbx_node *node) {
    sn_fbx_forget_curves(e);
    e->fitter.place = node->object->record;
    gather_position(e, node);
    if (!add_plain_track(e, node->index, SN_CHANNEL_POSITION, node, sample_position) || !add_rotation_track(e, node))
        return false;
    gather_scale(e, node);
    if (!add_plain_track(e, node->index, SN_CHANNEL_SCALE, node, sample_scale)) return false;
    if (node->compensator == SN_NONE) return true;
    gather_position(e, node);
    gather_whole_scale(e, node->parent);
    if (!add_plain_track(e, node->compensator, SN_CHANNEL_POSITION, node, sample_compensator_position)) return false;
    gather_whole_scale(e, node->parent);
    return add_plain_track(e, node->compensator, SN_CHANNEL_SCALE, node, sample_compensator_scale);
}

static bool add_morph_track(fbx_evaluator *e, uint32_t index) {
    const fbx_morph *morph = &e->file->morphs[index];
    if (morph->shape == 0) sn_fbx_forget_curves(e);
    e->fitter.place = morph->channel->record;
    sn_fbx_gather(e, &morph->channel->percent);
    e->fitter.sample_cost += morph->channel->shape_count;
    fbx_signal signal = {SN_CHANNEL_MORPH, morph, sample_morph,
                         .piece = morph->channel->shape_count > 1 ? morph_piece : NULL};
    return add_track(e, (int32_t)index, signal, SN_EULER_YXZ);
}

static bool span_the_keys(fbx_evaluator *e, fbx_take *take) {
    double start = INFINITY;
    double stop = -INFINITY;
    for (fbx_binding *binding = take->bindings; binding; binding = binding->next_in_take) {
        sn_fbx_forget_curves(e);
        if (!sn_fbx_gather_binding(e, binding)) return false;
        for (size_t i = 0; i < e->fitter.curve_count; i++) {
            const fbx_curve *curve = e->fitter.curves[i];
            start = fmin(start, curve->keys[0].time);
            stop = fmax(stop, curve->keys[curve->count - 1].time);
        }
    }
    take->start = start <= stop ? start : 0;
    take->stop = start <= stop ? stop : 0;
    return true;
}

static bool make_clip(fbx_evaluator *e, fbx_take *take) {
    sn_scene *scene = e->document->scene;
    if (take->stop <= take->start && !span_the_keys(e, take)) return false;
    e->fitter.start = take->start;
    e->fitter.stop = take->stop;
    e->track_count = 0;
    if (!sn_fbx_enter_take(e, take)) return false;
    for (size_t i = 0; i < e->nodes.count; i++)
        if (!add_node_tracks(e, &e->file->nodes[e->nodes.items[i]])) return false;
    for (size_t i = 0; i < e->morphs.count; i++)
        if (!add_morph_track(e, e->morphs.items[i])) return false;
    sn_fbx_leave_take(take);

    sn_clip_desc *clip = sn_scene_add_clip(scene, e->document->error);
    if (!clip) return false;
    clip->duration = take->stop - take->start;
    clip->track_count = e->track_count;
    clip->tracks =
        sn_arena_copy(sn_scene_arena(scene), e->tracks, e->track_count, sizeof *e->tracks, e->document->error);
    clip->name = clip->tracks ? sn_fbx_name(e->document, take->name) : NULL;
    return clip->name;
}

/* Takes that animate only lights, cameras or materials come last, so that the first clip is one that plays. */
static bool make_clips(fbx_evaluator *e, bool with_bindings) {
    for (fbx_take *take = e->file->takes; take; take = take->next)
        if ((take->bindings != NULL) == with_bindings && !make_clip(e, take)) return false;
    return true;
}

bool sn_fbx_make_clips(fbx_file *file) {
    fbx_evaluator e = sn_fbx_evaluator(file);
    bool done = sn_fbx_settle_rest_pose(&e) && make_clips(&e, true) && make_clips(&e, false);
    sn_fbx_free_evaluator(&e);
    return done;
}
