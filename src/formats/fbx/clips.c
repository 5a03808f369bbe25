/* Makes a clip of each take. A track is fitted to all the curves that its value depends on, which through pivots and
 * inherited scale may be those of other channels and other nodes. */
#include "formats/fbx/file.h"
#include "formats/fbx/fit.h"

#include <stdio.h>

/* Degrees between two frames past which angles are suspected of having wrapped or flipped. */
static const double SUSPECT_TURN = 150;

typedef struct clip_maker {
    fbx_file *file;
    fbx_document *document;
    fbx_fitter fitter;
    uint64_t passing_use;
    bool failed;                /* while gathering */
    bool is_animated, is_plain; /* what has been gathered */
    sn_track *tracks;
    uint32_t track_count;
} clip_maker;

static void put_in_place(const fbx_take *take) {
    for (fbx_binding *binding = take->bindings; binding; binding = binding->next_in_take) {
        fbx_binding *above = binding->property->bindings;
        binding->next = above && above->layer == binding->layer ? above->next : above;
        binding->property->bindings = binding;
    }
}

static void take_away(const fbx_take *take) {
    for (fbx_binding *binding = take->bindings; binding; binding = binding->next_in_take)
        binding->property->bindings = NULL;
}

static void start_gathering(clip_maker *m) {
    m->fitter.curve_count = 0;
    m->fitter.sample_cost = 1;
    m->is_animated = false;
    m->is_plain = true;
}

static void forget_curves(clip_maker *m) {
    sn_arena_free(&m->document->passing);
    m->passing_use++;
    start_gathering(m);
}

static bool gather_binding(clip_maker *m, fbx_binding *binding) {
    if (binding->read_in != m->passing_use) {
        binding->curves = sn_fbx_passing(m->document, 3, sizeof *binding->curves);
        if (!binding->curves) return false;
        for (int i = 0; i < 3; i++)
            if (binding->records[i] &&
                !sn_fbx_read_curve(m->document, binding->records[i], m->file->ticks_per_second, &binding->curves[i]))
                return false;
        binding->read_in = m->passing_use;
    }
    fbx_fitter *fitter = &m->fitter;
    fbx_curve **curves = sn_reserve(&m->document->lasting.allocator, fitter->curves, fitter->curve_count + 3,
                                    sizeof *curves, m->document->error);
    if (!curves) return false;
    fitter->curves = curves;
    fitter->sample_cost += 3;
    for (int i = 0; i < 3; i++)
        if (binding->curves[i].count) curves[fitter->curve_count++] = &binding->curves[i];
    return true;
}

static void gather(clip_maker *m, const fbx_property *property) {
    m->fitter.sample_cost++;
    m->is_animated |= property->bindings != NULL;
    m->is_plain &= fbx_is_plain(property);
    for (fbx_binding *binding = property->bindings; binding && !m->failed; binding = binding->next) {
        fbx_binding *weight = binding->layer->weight.bindings;
        m->failed = !gather_binding(m, binding) || (weight && !gather_binding(m, weight));
    }
}

static void gather_rotation(clip_maker *m, const fbx_node *node) {
    gather(m, &node->parts[FBX_ROTATION]);
    gather(m, &node->parts[FBX_PRE_ROTATION]);
    gather(m, &node->parts[FBX_POST_ROTATION]);
}

static void gather_position(clip_maker *m, const fbx_node *node) {
    gather(m, &node->parts[FBX_TRANSLATION]);
    if (!node->has_pivots) return;
    for (int part = FBX_ROTATION; part < FBX_PART_COUNT; part++) gather(m, &node->parts[part]);
    m->is_plain = false;
}

static void gather_whole_scale(clip_maker *m, const fbx_node *node) {
    for (; node; node = node->scale_source) gather(m, &node->parts[FBX_SCALING]);
    m->is_plain = false;
}

static void gather_scale(clip_maker *m, const fbx_node *node) {
    gather(m, &node->parts[FBX_SCALING]);
    if (node->compensator != SN_NONE) {
        gather_whole_scale(m, node->scale_source);
    } else if (node->inheritance == FBX_INHERIT_UNSCALED) {
        gather(m, &node->parent->parts[FBX_SCALING]);
        m->is_plain = false;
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
static bool add_track(clip_maker *m, int32_t target, fbx_signal signal, sn_euler_order order) {
    if (m->failed || !sn_fbx_spend(m->document, m->fitter.place, m->fitter.sample_cost)) return false;
    if (m->is_animated) {
        sn_track *tracks = sn_reserve(&m->document->lasting.allocator, m->tracks, m->track_count + 1, sizeof *tracks,
                                      m->document->error);
        if (!tracks) return false;
        m->tracks = tracks;
        tracks[m->track_count] = (sn_track){.target = target, .order = order};
        signal.is_affine = m->is_plain && signal.channel != SN_CHANNEL_ROTATION && !signal.piece;
        if (!sn_fbx_fit(&m->fitter, &signal, &tracks[m->track_count++])) return false;
    }
    start_gathering(m);
    return true;
}

static bool add_plain_track(clip_maker *m, int32_t target, sn_channel channel, const fbx_node *node,
                            void (*sample)(const void *, double, double *)) {
    return add_track(m, target, (fbx_signal){channel, node, sample, .piece = NULL}, SN_EULER_YXZ);
}

static bool is_identity(sn_dquat q) { return fabs(q.x) + fabs(q.y) + fabs(q.z) < 1e-9; }

static bool add_rotation_track(clip_maker *m, const fbx_node *node) {
    gather_rotation(m, node);
    bool may_wrap = false;
    for (size_t i = 0; i < m->fitter.curve_count; i++)
        may_wrap |= m->fitter.curves[i]->largest_frame_change > SUSPECT_TURN;
    bool is_only_angles = is_identity(node->before) && is_identity(node->after) &&
                          (node->parent || is_identity(node->space->rotation)) &&
                          !node->parts[FBX_PRE_ROTATION].bindings && !node->parts[FBX_POST_ROTATION].bindings;
    fbx_signal signal = {SN_CHANNEL_ROTATION, node, sample_rotation, .is_shortcut = may_wrap ? angles_wrap : NULL};
    if (is_only_angles && m->is_plain && !may_wrap)
        signal = (fbx_signal){SN_CHANNEL_EULER, node, .sample = sample_angles};
    return add_track(m, node->index, signal, node->order);
}

static bool add_node_tracks(clip_maker *m, const fbx_node *node) {
    forget_curves(m);
    m->fitter.place = node->object->record;
    gather_position(m, node);
    if (!add_plain_track(m, node->index, SN_CHANNEL_POSITION, node, sample_position) || !add_rotation_track(m, node))
        return false;
    gather_scale(m, node);
    if (!add_plain_track(m, node->index, SN_CHANNEL_SCALE, node, sample_scale)) return false;
    if (node->compensator == SN_NONE) return true;
    gather_position(m, node);
    gather_whole_scale(m, node->parent);
    if (!add_plain_track(m, node->compensator, SN_CHANNEL_POSITION, node, sample_compensator_position)) return false;
    gather_whole_scale(m, node->parent);
    return add_plain_track(m, node->compensator, SN_CHANNEL_SCALE, node, sample_compensator_scale);
}

static bool add_morph_track(clip_maker *m, uint32_t index) {
    const fbx_morph *morph = &m->file->morphs[index];
    if (morph->shape == 0) forget_curves(m);
    m->fitter.place = morph->channel->record;
    gather(m, &morph->channel->percent);
    m->fitter.sample_cost += morph->channel->shape_count;
    fbx_signal signal = {SN_CHANNEL_MORPH, morph, sample_morph,
                         .piece = morph->channel->shape_count > 1 ? morph_piece : NULL};
    return add_track(m, (int32_t)index, signal, SN_EULER_YXZ);
}

static bool span_the_keys(clip_maker *m, fbx_take *take) {
    double start = INFINITY;
    double stop = -INFINITY;
    for (fbx_binding *binding = take->bindings; binding; binding = binding->next_in_take) {
        forget_curves(m);
        if (!gather_binding(m, binding)) return false;
        for (size_t i = 0; i < m->fitter.curve_count; i++) {
            const fbx_curve *curve = m->fitter.curves[i];
            start = fmin(start, curve->keys[0].time);
            stop = fmax(stop, curve->keys[curve->count - 1].time);
        }
    }
    take->start = start <= stop ? start : 0;
    take->stop = start <= stop ? stop : 0;
    return true;
}

static bool make_clip(clip_maker *m, fbx_take *take) {
    sn_scene *scene = m->document->scene;
    if (take->stop <= take->start && !span_the_keys(m, take)) return false;
    m->fitter.start = take->start;
    m->fitter.stop = take->stop;
    m->track_count = 0;
    put_in_place(take);
    for (uint32_t i = 0; i < m->file->node_count; i++)
        if (!add_node_tracks(m, &m->file->nodes[i])) return false;
    for (uint32_t i = 0; i < scene->model.morph_count; i++)
        if (!add_morph_track(m, i)) return false;
    take_away(take);

    sn_clip_desc *clip = sn_scene_add_clip(scene, m->document->error);
    if (!clip) return false;
    clip->duration = take->stop - take->start;
    clip->track_count = m->track_count;
    clip->tracks =
        sn_arena_copy(sn_scene_arena(scene), m->tracks, m->track_count, sizeof *m->tracks, m->document->error);
    clip->name = clip->tracks ? sn_fbx_name(m->document, take->name) : NULL;
    return clip->name;
}

/* Looks at each key, and halfway to the next. */
static bool look_for_uneven_scale(clip_maker *m, fbx_node *node) {
    const fbx_property *scaling = &node->parts[FBX_SCALING];
    if (!node->scale_is_undone || node->scales_unevenly) return sn_fbx_spend(m->document, node->object->record, 1);
    forget_curves(m);
    gather(m, scaling);
    if (m->failed) return false;
    node->scales_unevenly = !fbx_is_even(sn_fbx_scale_at(scaling, 0));
    for (size_t i = 0; i < m->fitter.curve_count; i++) {
        const fbx_curve *curve = m->fitter.curves[i];
        if (!sn_fbx_spend(m->document, node->object->record, (uint64_t)curve->count * m->fitter.sample_cost))
            return false;
        for (uint32_t k = 0; k < 2 * curve->count - 1 && !node->scales_unevenly; k++)
            node->scales_unevenly =
                !fbx_is_even(sn_fbx_scale_at(scaling, (curve->keys[k / 2].time + curve->keys[(k + 1) / 2].time) / 2));
    }
    return true;
}

static bool look_at_scales(clip_maker *m) {
    for (uint32_t i = 0; i < m->file->node_count; i++)
        if (!look_for_uneven_scale(m, &m->file->nodes[i])) return false;
    return true;
}

static bool set_rest(fbx_document *document, const fbx_node *node, int32_t index, sn_dtransform rest) {
    sn_transform narrow = document->scene->model.nodes[index].rest = dtransform_narrow(rest);
    if (vec3_is_finite(narrow.position) && vec3_is_finite(narrow.scale)) return true;
    return FBX_INVALID(document, node->object->record, "the transform of '%.*s' is too large for a float",
                       FBX_PRINT(node->object->name));
}

static bool add_compensator(fbx_document *document, fbx_node *node) {
    static const char suffix[] = " scale compensation";
    sn_model *model = &document->scene->model;
    if (model->node_count == SN_MAX_NODES)
        return FBX_FAIL_AT(document, node->object->record->name.at, SN_ERROR_LIMIT, "more than the limit of %d nodes",
                           SN_MAX_NODES);
    size_t depth = 2;
    for (const fbx_node *source = node->parent->scale_source; source; source = source->scale_source) depth++;
    if (!sn_fbx_spend(document, node->object->record, 4 * depth)) return false;
    size_t size = strlen(model->nodes[node->index].name) + sizeof suffix;
    char *name = sn_scene_alloc(document->scene, size, 1, document->error);
    sn_node *added = name ? sn_scene_add_node(document->scene, document->error) : NULL;
    if (!added) return false;
    snprintf(name, size, "%s%s", model->nodes[node->index].name, suffix);
    added->name = name;
    added->parent = node->parent->index;
    model->nodes[node->index].parent = node->compensator = (int32_t)model->node_count - 1;
    return set_rest(
        document, node, node->compensator,
        (sn_dtransform){sn_fbx_compensator_position(node, 0), dquat_identity(), sn_fbx_compensator_scale(node, 0)});
}

static bool settle_rest_pose(clip_maker *m) {
    if (!look_at_scales(m)) return false;
    for (const fbx_take *take = m->file->takes; take; take = take->next) {
        put_in_place(take);
        if (!look_at_scales(m)) return false;
        take_away(take);
    }
    for (uint32_t i = 0; i < m->file->node_count; i++) {
        fbx_node *node = &m->file->nodes[i];
        if (node->scale_source) node->scales_unevenly |= node->scale_source->scales_unevenly;
        bool would_shear = node->parent && node->parent->scales_unevenly && node->inheritance != FBX_INHERIT_MATRIX;
        if (would_shear && !add_compensator(m->document, node)) return false;
        if (!set_rest(m->document, node, node->index, sn_fbx_node_rest(node))) return false;
    }
    return true;
}

/* Takes that animate only lights, cameras or materials come last, so that the first clip is one that plays. */
static bool make_clips(clip_maker *m, bool with_bindings) {
    for (fbx_take *take = m->file->takes; take; take = take->next)
        if ((take->bindings != NULL) == with_bindings && !make_clip(m, take)) return false;
    return true;
}

bool sn_fbx_make_clips(fbx_file *file) {
    clip_maker m = {file, &file->document, .fitter.document = &file->document, .passing_use = 1};
    bool done = settle_rest_pose(&m) && make_clips(&m, true) && make_clips(&m, false);
    sn_free(m.fitter.curves);
    sn_free(m.fitter.keys);
    sn_free(m.tracks);
    return done;
}
