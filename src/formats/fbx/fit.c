#include "formats/fbx/fit.h"

#include "base/algebra.h"

enum { MAX_SPLITS = 16, CORNER_BISECTIONS = 30, STEPS_PER_KEY = 32 };

/* Seconds. */
static const double INSTANT = 1e-7;
static const double SHORTEST_SPLIT = 1e-4;

/* A segment is fitted through these two points and tested at the next two. No whole number of turns looks still at all
 * of them, as three turns would at thirds. */
static const double FIT_AT[2] = {0.2763932, 0.7236068};
static const double TEST_AT[2] = {0.5, 0.1031};

typedef struct fitted_key {
    double time;
    double value[4];
    float arriving[4], leaving[4]; /* tangents, per second */
} fitted_key;

typedef struct fitting {
    fbx_fitter *fitter;
    const fbx_signal *signal;
    uint32_t width;
    size_t count, room;
    bool is_straight, is_cubic; /* between keys, known beforehand */
    bool may_jump;
    bool bends, slides; /* whether any segment was cubic, and any a change other than a jump */
} fitting;

static fitted_key *last_key(const fitting *f) { return &f->fitter->keys[f->count - 1]; }

static void face(const fitting *f, double *value, const double *neighbour) {
    if (f->signal->channel == SN_CHANNEL_ROTATION)
        dquat_store(dquat_toward(dquat_load(value), dquat_load(neighbour)), value);
}

static fitted_key sample(const fitting *f, double time) {
    fitted_key key = {.time = time};
    f->fitter->document->steps_left -= (int64_t)f->fitter->sample_cost;
    f->signal->sample(f->signal->subject, time, key.value);
    return key;
}

/* Two micrometres, or some 4e-5 radians, with room for the rounding of floats. */
static bool is_near(const fitting *f, const double *a, const double *b) {
    sn_channel channel = f->signal->channel;
    double absolute = channel == SN_CHANNEL_POSITION || channel == SN_CHANNEL_SCALE ? 2e-6 : 2e-5;
    double relative = channel == SN_CHANNEL_SCALE ? 2e-5 : 3e-7;
    for (uint32_t i = 0; i < f->width; i++)
        if (fabs(a[i] - b[i]) > absolute + relative * fabs(a[i])) return false;
    return true;
}

static bool is_same(const fitted_key *a, const fitted_key *b) {
    for (int i = 0; i < 4; i++)
        if ((float)a->value[i] != (float)b->value[i]) return false;
    return true;
}

static bool append(fitting *f, const fitted_key *key) {
    fbx_document *document = f->fitter->document;
    if (!sn_fbx_spend(document, f->fitter->place, STEPS_PER_KEY)) return false;
    if (f->count == f->room) {
        f->room = 2 * f->room + 64;
        fitted_key *keys =
            sn_reserve(&document->arena.allocator, f->fitter->keys, f->room, sizeof *keys, document->error);
        if (!keys) return false;
        f->fitter->keys = keys;
    }
    f->fitter->keys[f->count++] = *key;
    return true;
}

/* A segment from the last key is the straight line, plus t (1 - t) times a line from bow[0] to bow[1]. */
typedef struct segment_bow {
    double at[2][4];
} segment_bow;

static bool append_segment(fitting *f, fitted_key *to, const segment_bow *bow) {
    fitted_key *from = last_key(f);
    double per_second = 1 / (to->time - from->time);
    for (uint32_t i = 0; i < f->width; i++) {
        double change = to->value[i] - from->value[i];
        from->leaving[i] = (float)((change + (bow ? bow->at[0][i] : 0)) * per_second);
        to->arriving[i] = (float)((change - (bow ? bow->at[1][i] : 0)) * per_second);
    }
    f->bends |= bow != NULL;
    f->slides = f->slides || !is_same(from, to);
    return append(f, to);
}

static bool append_line(fitting *f, fitted_key to) {
    face(f, to.value, last_key(f)->value);
    return append_segment(f, &to, NULL);
}

static bool passes(const fitting *f, const fitted_key *to, const segment_bow *bow, double t, fitted_key *wanted) {
    const double *from = last_key(f)->value;
    double value[4] = {0};
    for (uint32_t i = 0; i < f->width; i++) {
        value[i] = from[i] + t * (to->value[i] - from[i]);
        if (bow) value[i] += t * (1 - t) * ((1 - t) * bow->at[0][i] + t * bow->at[1][i]);
    }
    if (f->signal->channel == SN_CHANNEL_ROTATION) dquat_store(dquat_normalize(dquat_load(value)), value);
    face(f, wanted->value, value);
    return is_near(f, wanted->value, value);
}

static segment_bow bow_through(const fitting *f, const fitted_key *to, const fitted_key inner[2]) {
    const double *from = last_key(f)->value;
    segment_bow bow;
    for (uint32_t i = 0; i < f->width; i++) {
        double height[2];
        for (int k = 0; k < 2; k++) {
            double t = FIT_AT[k];
            height[k] = (inner[k].value[i] - from[i] - t * (to->value[i] - from[i])) * (1 / (t * (1 - t)));
        }
        double rise = (height[1] - height[0]) * (1 / (FIT_AT[1] - FIT_AT[0]));
        bow.at[0][i] = height[0] - FIT_AT[0] * rise;
        bow.at[1][i] = bow.at[0][i] + rise;
    }
    return bow;
}

static bool fit_smooth(fitting *f, fitted_key to, int splits) {
    double from = last_key(f)->time;
    double span = to.time - from;
    if (span < SHORTEST_SPLIT || splits == MAX_SPLITS) return append_line(f, to);
    fitted_key inner[2] = {sample(f, from + FIT_AT[0] * span), sample(f, from + FIT_AT[1] * span)};
    face(f, to.value, last_key(f)->value);
    if (passes(f, &to, NULL, FIT_AT[0], &inner[0]) && passes(f, &to, NULL, FIT_AT[1], &inner[1]))
        return append_segment(f, &to, NULL);

    face(f, inner[1].value, inner[0].value);
    face(f, to.value, inner[1].value);
    segment_bow bow = bow_through(f, &to, inner);
    if (f->is_cubic) return append_segment(f, &to, &bow);
    fitted_key middle = sample(f, from + TEST_AT[0] * span);
    if (passes(f, &to, &bow, TEST_AT[0], &middle)) {
        fitted_key early = sample(f, from + TEST_AT[1] * span);
        if (passes(f, &to, &bow, TEST_AT[1], &early)) return append_segment(f, &to, &bow);
    }
    return fit_smooth(f, middle, splits + 1) && fit_smooth(f, to, splits + 1);
}

/* The first time that is seen to be in another piece than `from`, or else `to`. */
static double find_corner(const fitting *f, double from, double to) {
    const fbx_signal *signal = f->signal;
    f->fitter->document->steps_left -= (int64_t)f->fitter->sample_cost * CORNER_BISECTIONS;
    size_t piece = signal->piece(signal->subject, from + INSTANT);
    double low = from;
    for (int eighth = 1; eighth <= 8; eighth++) {
        double high = from + (to - INSTANT - from) * eighth / 8;
        if (signal->piece(signal->subject, high) == piece) {
            low = high;
            continue;
        }
        for (int i = 0; i < CORNER_BISECTIONS; i++) {
            double middle = (low + high) / 2;
            *(signal->piece(signal->subject, middle) == piece ? &low : &high) = middle;
        }
        return high;
    }
    return to;
}

static bool fit_between_keys(fitting *f, fitted_key to) {
    const fbx_signal *signal = f->signal;
    if (f->is_straight || (signal->is_shortcut && signal->is_shortcut(signal->subject, last_key(f)->time, to.time)))
        return append_line(f, to);
    for (double from = last_key(f)->time; signal->piece && to.time - from > SHORTEST_SPLIT;) {
        double corner = find_corner(f, from, to.time);
        if (to.time - corner < SHORTEST_SPLIT) break;
        if (corner - last_key(f)->time > SHORTEST_SPLIT && !fit_smooth(f, sample(f, corner), 0)) return false;
        from = fmax(corner, from + SHORTEST_SPLIT);
    }
    return fit_smooth(f, to, 0);
}

static bool append_jump(fitting *f, fitted_key to, double time) {
    to.time = time;
    face(f, to.value, last_key(f)->value);
    return append(f, &to);
}

static bool differ(const fitting *f, fitted_key a, const fitted_key *b) {
    face(f, a.value, b->value);
    return !is_near(f, a.value, b->value);
}

/* A jump is two keys just far enough apart for floats to tell. It lies beside the time itself, so that a frame's time
 * gives that frame's value however it was rounded. */
static bool fit_up_to(fitting *f, double time, bool is_last) {
    fitted_key key = sample(f, time);
    double gap = fmax(1e-6, (time - f->fitter->start) * 2.5e-7);
    fitted_key before = f->may_jump && f->count ? sample(f, time - INSTANT) : key;
    if (!f->count) {
        if (!append(f, &key)) return false;
    } else if (f->may_jump && differ(f, before, &key) && time - 3 * gap > last_key(f)->time) {
        before.time = time - 2 * gap;
        if (!fit_between_keys(f, before) || !append_jump(f, key, time - gap)) return false;
    } else if (time > last_key(f)->time && !fit_between_keys(f, key)) {
        return false;
    }
    if (!f->may_jump || is_last) return true;
    fitted_key after = sample(f, time + INSTANT);
    return !differ(f, after, &key) || append_jump(f, after, time + gap);
}

static double next_key_time(const fbx_fitter *fitter, double time) {
    double next = INFINITY;
    for (size_t i = 0; i < fitter->curve_count; i++) {
        double key = sn_fbx_curve_next_key(fitter->curves[i], time + INSTANT);
        if (key < next) next = key;
    }
    return next > time + INSTANT ? next : time + INSTANT;
}

static bool fit_all(fitting *f) {
    const fbx_fitter *fitter = f->fitter;
    double stop = fitter->start;
    for (size_t i = 0; i < fitter->curve_count; i++) {
        const fbx_curve *curve = fitter->curves[i];
        f->is_straight &= !curve->bends;
        f->is_cubic &= !curve->is_weighted;
        f->may_jump |= curve->jumps;
        stop = fmax(stop, sn_fbx_extends(curve->after) ? INFINITY : curve->keys[curve->count - 1].time);
    }
    stop = fmin(stop, fitter->stop);
    double time = fitter->start;
    while (time < stop - INSTANT) {
        if (!sn_fbx_spend(fitter->document, fitter->place, 1) || !fit_up_to(f, time, false)) return false;
        time = next_key_time(fitter, time);
    }
    return fit_up_to(f, stop, true);
}

static void drop_repeated_values(fitting *f) {
    fitted_key *keys = f->fitter->keys;
    size_t kept = 1;
    for (size_t i = 1; i < f->count; i++)
        if (!is_same(&keys[i], &keys[kept - 1])) keys[kept++] = keys[i];
    f->count = kept;
}

/* 0 unless the keys are evenly spaced. Exporters round each key's time, some of them through floats. */
static double even_rate(const fitting *f) {
    if (f->count < 2) return 0;
    double start = f->fitter->start;
    double rate = (double)(f->count - 1) / (last_key(f)->time - start);
    if (fabs(rate - round(rate)) < 1e-7 * rate) rate = round(rate);
    for (size_t i = 1; i < f->count; i++) {
        double time = f->fitter->keys[i].time - start;
        if (fabs(time - (double)i / rate) > 2e-7 * (1 + time)) return 0;
    }
    return rate;
}

static bool write_times(const fitting *f, sn_track *track) {
    track->rate = track->interpolation == SN_STEP ? 0 : even_rate(f);
    if (track->rate) return true;
    float *times = sn_scene_alloc(f->fitter->document->scene, f->count, sizeof *times, f->fitter->document->error);
    for (size_t i = 1; times && i < f->count; i++) {
        times[i] = (float)(f->fitter->keys[i].time - f->fitter->start);
        if (times[i] <= times[i - 1]) times[i] = nextafterf(times[i - 1], INFINITY);
    }
    track->times = times;
    return times;
}

static bool write_values(const fitting *f, sn_track *track) {
    fbx_document *document = f->fitter->document;
    size_t count = f->count * f->width * (f->bends ? 3 : 1);
    float *out = sn_scene_alloc(document->scene, count, sizeof *out, document->error);
    if (!out) return false;
    track->values = out;
    for (const fitted_key *key = f->fitter->keys; key <= last_key(f); key++) {
        for (uint32_t i = 0; f->bends && i < f->width; i++) *out++ = key->arriving[i];
        for (uint32_t i = 0; i < f->width; i++) *out++ = (float)key->value[i];
        for (uint32_t i = 0; f->bends && i < f->width; i++) *out++ = key->leaving[i];
    }
    return sn_all_finite(track->values, count) ||
           FBX_INVALID(document, f->fitter->place, "the animation has values too large for a float");
}

bool sn_fbx_fit(fbx_fitter *fitter, const fbx_signal *signal, sn_track *track) {
    fitting f = {fitter, signal, sn_channel_width(signal->channel), .is_straight = signal->is_affine,
                 .is_cubic = signal->is_affine};
    if (!fit_all(&f)) return false;
    if (!f.bends && !f.slides) drop_repeated_values(&f);
    track->channel = signal->channel;
    track->interpolation = f.bends ? SN_CUBIC : f.slides || f.count == 1 ? SN_LINEAR : SN_STEP;
    track->key_count = (uint32_t)f.count;
    return write_times(&f, track) && write_values(&f, track);
}
