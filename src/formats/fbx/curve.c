#include "formats/fbx/curve.h"

#include <math.h>

static bool cycles(fbx_extension extension) {
    return (extension.mode == 'R' || extension.mode == 'A' || extension.mode == 'M') && extension.repeats > 0;
}

bool sn_fbx_extends(fbx_extension extension) { return extension.mode == 'K' || cycles(extension); }

/* The last key at or before `time`, or the first key. */
static const fbx_key *find_key(fbx_curve *curve, double time) {
    const fbx_key *keys = curve->keys;
    uint32_t near = curve->cursor - (curve->cursor && time < keys[curve->cursor].time);
    for (uint32_t i = near; i < near + 2 && i + 1 < curve->count && keys[i].time <= time; i++)
        if (time < keys[i + 1].time) return &keys[curve->cursor = i];
    uint32_t low = 0;
    for (uint32_t span = curve->count; span > 1; span -= span / 2)
        low += keys[low + span / 2].time <= time ? span / 2 : 0;
    return &keys[curve->cursor = low];
}

static double bezier(double a, double b, double c, double d, double t) {
    double u = 1 - t;
    return u * u * (u * a + 3 * t * b) + t * t * (3 * u * c + t * d);
}

/* Where the Bezier curve through 0, b, c and 1 reaches `x`: Newton's method, kept inside a shrinking bracket. */
static double solve_bezier(double b, double c, double x) {
    double low = 0;
    double high = 1;
    double t = x;
    for (int i = 0; i < 40; i++) {
        double miss = bezier(0, b, c, 1, t) - x;
        if (fabs(miss) < 1e-12) break;
        *(miss < 0 ? &low : &high) = t;
        t -= miss / (3 * ((1 - t) * ((1 - t) * b + 2 * t * (c - b)) + t * t * (1 - c)));
        if (!(t > low && t < high)) t = (low + high) / 2;
    }
    return t;
}

static fbx_segment segment_after(const fbx_key *key) {
    fbx_segment segment = {key->time, key[1].time, {key->value}};
    if (key->flags & FBX_KEY_CONSTANT) {
        if (key->flags & FBX_KEY_HOLDS_NEXT) segment.terms[0] = key[1].value;
        return segment;
    }
    double per_second = 1 / (key[1].time - key->time);
    double chord = segment.terms[1] = ((double)key[1].value - key->value) * per_second;
    if (!(key->flags & FBX_KEY_CUBIC)) return segment;
    double excess = (double)key->slopes[0] + key->slopes[1] - 2 * chord;
    segment.terms[1] = key->slopes[0];
    segment.terms[2] = (chord - key->slopes[0] - excess) * per_second;
    segment.terms[3] = excess * per_second * per_second;
    return segment;
}

static double value_within(fbx_curve *curve, double time) {
    const fbx_key *key = find_key(curve, time);
    if (time <= key->time || key == &curve->keys[curve->count - 1]) return key->value;
    if (!(key->flags & FBX_KEY_WEIGHTED)) {
        curve->recent = segment_after(key);
        return fbx_segment_value(&curve->recent, time);
    }
    double span = key[1].time - key->time;
    double t = solve_bezier(key->weights[0], 1 - key->weights[1], (time - key->time) / span);
    return bezier(key->value, key->value + span * key->weights[0] * key->slopes[0],
                  key[1].value - span * key->weights[1] * key->slopes[1], key[1].value, t);
}

/* A time outside the keys, as whole passes over them (negative before) and the time into that pass. */
typedef struct curve_pass {
    double number, into, span;
    bool mirrored, beyond_repeats;
} curve_pass;

static curve_pass find_pass(const fbx_curve *curve, fbx_extension extension, double time) {
    curve_pass pass = {.span = curve->keys[curve->count - 1].time - curve->keys[0].time};
    /* Where two passes meet, the one that is farther from the keys counts, however the time was rounded. */
    double since = time - curve->keys[0].time;
    pass.number = floor((since + copysign(1e-9, since)) / pass.span);
    pass.beyond_repeats = fabs(pass.number) > extension.repeats;
    if (pass.beyond_repeats) pass.number = copysign(extension.repeats, pass.number);
    pass.into = fmin(fmax(since - pass.number * pass.span, 0), pass.span);
    pass.mirrored = extension.mode == 'M' && fmod(pass.number, 2) != 0;
    return pass;
}

double sn_fbx_seek_value(fbx_curve *curve, double time) {
    const fbx_key *first = curve->keys;
    const fbx_key *last = first + curve->count - 1;
    if (time >= first->time && time <= last->time) return value_within(curve, time);
    bool early = time < first->time;
    fbx_extension extension = early ? curve->before : curve->after;
    const fbx_key *end = early ? first : last;
    if (extension.mode == 'K') return end->value + (time - end->time) * (early ? first->slopes[0] : last[-1].slopes[1]);
    if (!cycles(extension)) return end->value;
    curve_pass pass = find_pass(curve, extension, time);
    double gained = extension.mode == 'A' ? pass.number * ((double)last->value - first->value) : 0;
    return gained + value_within(curve, pass.mirrored ? last->time - pass.into : first->time + pass.into);
}

double sn_fbx_curve_next_key(fbx_curve *curve, double time) {
    const fbx_key *first = curve->keys;
    const fbx_key *last = first + curve->count - 1;
    if (time >= first->time && time < last->time) return find_key(curve, time)[1].time;
    bool early = time < first->time;
    fbx_extension extension = early ? curve->before : curve->after;
    if (!cycles(extension)) return early ? first->time : INFINITY;
    curve_pass pass = find_pass(curve, extension, time);
    double start = first->time + pass.number * pass.span;
    if (pass.beyond_repeats) return early ? start : INFINITY;
    if (pass.mirrored) return start + last->time - find_key(curve, last->time - pass.into)->time;
    const fbx_key *key = find_key(curve, first->time + pass.into);
    return start + key[key < last].time - first->time;
}
