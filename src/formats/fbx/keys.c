/* Reads the keys of a curve, and works out the tangents that the file leaves to its reader. */
#include "formats/fbx/curve.h"

#include "base/algebra.h"

#define PLAIN_WEIGHT (1.F / 3)

enum { ATTRIBUTE_WIDTH = 4, ATTRIBUTES_AS_BITS_SINCE = 7200, LEAST_LISTED_KEY_BYTES = 4 };

static double chord(const fbx_key *key) {
    double span = key[1].time - key->time;
    return span > 0 ? ((double)key[1].value - key->value) / span : 0;
}

/* The segments that meet at a key. Either may be missing. */
typedef struct key_sides {
    const fbx_key *before, *after;
    uint32_t flags;
} key_sides;

/* MotionBuilder's bias, in hundreds: up to 5 it only leans the tangent toward a neighbour, and then also steepens it.
 */
static double steepening(double bias, double direction) {
    double excess = fabs(bias) - 5;
    return excess <= 0 ? 0 : copysign(40 * excess * excess, fabs(direction) > 1e-5 ? direction : bias);
}

static double limit_overshoot(key_sides sides, double slope) {
    double sign = slope < 0 ? -1 : 1;
    double most_before = sides.before->weights[1] > 0 ? sign * chord(sides.before) / sides.before->weights[1] : 0;
    double most_after = sides.after->weights[0] > 0 ? sign * chord(sides.after) / sides.after->weights[0] : 0;
    return sign * dclamp(most_before < most_after ? most_before : most_after, 0, sign * slope);
}

static double automatic_slope(key_sides sides, double bias_percent) {
    double bias = sides.flags & FBX_KEY_TIME_INDEPENDENT ? 0 : bias_percent / 100;
    double before = sides.before ? chord(sides.before) : NAN;
    double after = sides.after ? chord(sides.after) : NAN;
    if (sides.flags & FBX_KEY_FLAT_BESIDE_EQUAL && (before == 0 || after == 0)) return 0;
    if (!sides.before || !sides.after) {
        if (sides.flags & FBX_KEY_NO_OVERSHOOT || sides.before == sides.after) return 0;
        return (sides.before ? before : after) + steepening(bias, 0);
    }
    double slope = ((double)sides.after[1].value - sides.before->value) / (sides.after[1].time - sides.before->time);
    if (!(sides.flags & FBX_KEY_TIME_INDEPENDENT)) {
        slope = (before + after) / 2;
        double lean = (bias > 0 ? after : before) - slope;
        slope += fabs(bias) * lean + steepening(bias, lean);
    }
    return sides.flags & FBX_KEY_NO_OVERSHOOT ? limit_overshoot(sides, slope) : slope;
}

/* Kochanek and Bartels. `side` is -1 for the tangent that arrives and 1 for the one that leaves. */
static double tcb_slope(key_sides sides, const double tcb[3], int side) {
    double before = sides.before ? chord(sides.before) * (1 + tcb[2]) * (1 + side * tcb[1]) : 0;
    double after = sides.after ? chord(sides.after) * (1 - tcb[2]) * (1 - side * tcb[1]) : 0;
    return (1 - tcb[0]) * (before + after) / (sides.before && sides.after ? 2 : 1);
}

/* As stored, the slopes of an automatic key are its bias, and those of a TCB key and its first weight are its tension,
 * continuity and bias. */
static void solve_tangents(fbx_key *key, bool is_first, bool is_last) {
    key_sides sides = {!is_first && key[-1].time < key->time ? key - 1 : NULL,
                       !is_last && key[1].time > key->time ? key : NULL, key->flags};
    bool arrives_bent = sides.before && key[-1].flags & FBX_KEY_CUBIC;
    if (key->flags & FBX_KEY_TCB) {
        const double tcb[3] = {key->slopes[0], key->slopes[1], key->weights[0]};
        if (arrives_bent) key[-1].slopes[1] = (float)tcb_slope(sides, tcb, -1);
        *key = (fbx_key){
            key->time, key->value, FBX_KEY_CUBIC, {(float)tcb_slope(sides, tcb, 1), 0}, {PLAIN_WEIGHT, PLAIN_WEIGHT}};
    } else if (!(key->flags & FBX_KEY_USER)) {
        float bias = key->slopes[0];
        key->slopes[0] = (float)automatic_slope(sides, bias);
        if (!arrives_bent) return;
        float *arriving = &key[-1].slopes[1];
        *arriving = -*arriving == bias ? key->slopes[0] : (float)automatic_slope(sides, -*arriving);
    }
}

static bool finish_keys(fbx_document *document, const fbx_record *record, fbx_curve *curve) {
    for (uint32_t i = 0; i < curve->count; i++) {
        fbx_key *key = &curve->keys[i];
        bool is_last = i + 1 == curve->count;
        if (!is_last && !(key[1].time >= key->time))
            return FBX_INVALID(document, record, "key %u of this curve comes before key %u", i + 2, i + 1);
        if (key->flags & FBX_KEY_CONSTANT || !(key->flags & FBX_KEY_CUBIC))
            key->flags &= FBX_KEY_CONSTANT | FBX_KEY_HOLDS_NEXT;
        if (key->flags & FBX_KEY_CUBIC) solve_tangents(key, i == 0, is_last);
        if (is_last) break;

        double span = key[1].time - key->time;
        float change = fabsf(key[1].value - key->value);
        bool holds = key->flags & FBX_KEY_CONSTANT || span < 1e-6;
        if (key->flags & FBX_KEY_CUBIC)
            curve->bends = true;
        else
            key->slopes[0] = key->slopes[1] = holds ? 0 : (float)chord(key);
        curve->jumps |= holds && change > 0;
        curve->is_weighted |= (key->flags & FBX_KEY_WEIGHTED) != 0;
        if (!holds && span <= FBX_LONGEST_FRAME && change > curve->largest_frame_change)
            curve->largest_frame_change = change;
    }
    return true;
}

static void set_weight(fbx_key *key, int side, double weight) {
    if (fabs(weight - PLAIN_WEIGHT) < 1e-4) return;
    key->weights[side] = (float)dclamp(weight, 0, 1);
    key->flags |= side ? FBX_KEY_WEIGHTED_IN : FBX_KEY_WEIGHTED_OUT;
}

/* The third float of an attribute is not a number: its bits are two weights, in ten-thousandths. */
static fbx_key key_of_attribute(uint32_t flags, const double *stored, bool as_bits) {
    union {
        float number;
        uint32_t bits;
    } data[3];
    for (int i = 0; i < 3; i++) {
        data[i].number = (float)stored[i];
        if (as_bits) data[i].bits = (uint32_t)fbx_integer(stored[i]);
        if (!isfinite(data[i].number)) data[i].number = 0;
    }
    fbx_key key = {.flags = flags & ~(uint32_t)FBX_KEY_WEIGHTED,
                   .slopes = {data[0].number, data[1].number},
                   .weights = {PLAIN_WEIGHT, PLAIN_WEIGHT}};
    if (flags & FBX_KEY_WEIGHTED_OUT) set_weight(&key, 0, (data[2].bits & 0xFFFF) / 9999.);
    if (flags & FBX_KEY_WEIGHTED_IN) set_weight(&key, 1, (data[2].bits >> 16) / 9999.);
    if (flags & FBX_KEY_TCB) key.weights[0] = data[2].number;
    return key;
}

/* Baked takes key every number on every frame, though most do no more than tremble in their last digit. */
static bool is_still(fbx_reals values, fbx_reals attributes, bool as_bits) {
    for (uint32_t i = 1; i < values.count; i++)
        if (fabs(values.items[i] - values.items[0]) > 1e-7 + 5e-7 * fabs(values.items[0])) return false;
    for (uint32_t i = 0; i + ATTRIBUTE_WIDTH <= attributes.count; i += ATTRIBUTE_WIDTH) {
        fbx_key key = key_of_attribute(0, attributes.items + i, as_bits);
        if (fabsf(key.slopes[0]) + fabsf(key.slopes[1]) > 1e-6F) return false;
    }
    return values.count > 2;
}

/* Since version 7: arrays of times and values, and runs of keys that share their attributes. */
static bool read_key_arrays(fbx_document *document, const fbx_record *record, double ticks_per_second,
                            fbx_curve *curve) {
    fbx_reals times, values, attributes;
    fbx_integers flags, runs;
    if (!sn_fbx_reals(document, record, "KeyTime", &times) ||
        !sn_fbx_reals(document, record, "KeyValueFloat", &values) ||
        !sn_fbx_reals(document, record, "KeyAttrDataFloat", &attributes) ||
        !sn_fbx_integers(document, record, "KeyAttrFlags", &flags) ||
        !sn_fbx_integers(document, record, "KeyAttrRefCount", &runs))
        return false;
    if (times.count != values.count)
        return FBX_INVALID(document, record, "the curve has %u times but %u values", times.count, values.count);
    if (flags.count < runs.count || attributes.count / ATTRIBUTE_WIDTH < runs.count)
        return FBX_INVALID(document, record, "the curve has %u runs of keys, but fewer attributes", runs.count);
    bool as_bits = document->encoding == FBX_ASCII && document->version >= ATTRIBUTES_AS_BITS_SINCE;
    if (is_still(values, attributes, as_bits)) {
        times.items[1] = times.items[times.count - 1];
        values.items[1] = values.items[0];
        times.count = 2;
        runs.count = 0;
    }
    curve->keys = sn_fbx_scratch_raw(document, times.count, sizeof *curve->keys);
    if (!curve->keys) return false;
    curve->count = times.count;

    fbx_key key = {.flags = FBX_KEY_LINEAR, .weights = {PLAIN_WEIGHT, PLAIN_WEIGHT}};
    int64_t run_end = 0;
    for (uint32_t i = 0, run = 0; i < times.count; i++) {
        for (; i >= run_end && run < runs.count; run_end += runs.items[run++])
            key = key_of_attribute((uint32_t)flags.items[run], attributes.items + ATTRIBUTE_WIDTH * run, as_bits);
        curve->keys[i] = key;
        curve->keys[i].time = times.items[i] / ticks_per_second;
        curve->keys[i].value = (float)values.items[i];
    }
    return true;
}

static uint8_t next_letter(fbx_cursor *cursor) { return fbx_letter(sn_fbx_next(cursor)); }

static float next_float(fbx_cursor *cursor) {
    float number = (float)sn_fbx_next(cursor).number;
    return isfinite(number) ? number : 0;
}

/* Letters follow a cubic key's tangents: a, l and r bring weights, and any other stands for nothing that is needed. */
static void read_listed_weights(fbx_cursor *cursor, fbx_key *key) {
    for (;;) {
        fbx_cursor ahead = *cursor;
        const uint8_t *at = ahead.at;
        fbx_value value = sn_fbx_next(&ahead);
        if (value.kind != FBX_TEXT && (value.kind == FBX_NOTHING || cursor->encoding == FBX_ASCII || *at != 'C'))
            return;
        *cursor = ahead;
        uint8_t letter = fbx_letter(value);
        if (letter == 'a' || letter == 'r') set_weight(key, 0, next_float(cursor));
        if (letter == 'a' || letter == 'l') set_weight(key, 1, next_float(cursor));
    }
}

static bool read_listed_tangents(fbx_cursor *cursor, fbx_key *key) {
    uint8_t mode = next_letter(cursor);
    key->flags = FBX_KEY_CUBIC;
    if (mode == 's' || mode == 'b' || mode == 't') {
        key->flags |= mode == 't' ? FBX_KEY_TCB : FBX_KEY_USER;
        key->slopes[0] = next_float(cursor);
        key->slopes[1] = next_float(cursor);
        if (mode == 't') key->weights[0] = next_float(cursor);
    } else if (mode == 'a' || mode == 'd' || mode == 'p' || mode == 'q') {
        key->flags |= FBX_KEY_TIME_INDEPENDENT | FBX_KEY_NO_OVERSHOOT;
        for (int unused = mode == 'a' ? 0 : mode == 'd' ? 1 : 2; unused > 0; unused--) sn_fbx_next(cursor);
    } else {
        return false;
    }
    read_listed_weights(cursor, key);
    return true;
}

static bool read_listed_key(fbx_cursor *cursor, double ticks_per_second, fbx_key *key) {
    fbx_value time = sn_fbx_next(cursor);
    *key = (fbx_key){time.number / ticks_per_second, next_float(cursor), FBX_KEY_LINEAR,
                     .weights = {PLAIN_WEIGHT, PLAIN_WEIGHT}};
    if (time.kind != FBX_NUMBER || !isfinite(time.number)) return false;
    uint8_t mode = next_letter(cursor);
    if (mode == 'U') return read_listed_tangents(cursor, key);
    if (mode == 'C') key->flags = FBX_KEY_CONSTANT | (next_letter(cursor) == 'n' ? FBX_KEY_HOLDS_NEXT : 0);
    return mode == 'C' || mode == 'L';
}

/* Before version 7: one list, in which letters say what follows each time and value. */
static bool read_key_list(fbx_document *document, const fbx_record *record, double ticks_per_second, fbx_curve *curve) {
    fbx_cursor cursor = sn_fbx_values(document, sn_fbx_child(record, "Key"));
    uint64_t count = sn_fbx_child_value(document, record, "KeyCount").id;
    size_t size = (size_t)(cursor.end - cursor.at);
    if (count > size / LEAST_LISTED_KEY_BYTES)
        return FBX_INVALID(document, record, "the curve has fewer keys than its KeyCount");
    if (!sn_fbx_spend(document, record, size)) return false;
    curve->keys = sn_fbx_scratch(document, (size_t)count, sizeof *curve->keys);
    if (!curve->keys) return false;
    for (; curve->count < count; curve->count++)
        if (!read_listed_key(&cursor, ticks_per_second, &curve->keys[curve->count]))
            return FBX_FAIL_AT(document, cursor.at, SN_ERROR_INVALID,
                               "key %u of the curve is cut short or of an unknown kind", curve->count + 1);
    return true;
}

static fbx_extension read_extension(const fbx_document *document, const fbx_record *record) {
    fbx_value repeats = sn_fbx_child_value(document, record, "Repetition");
    return (fbx_extension){fbx_letter(sn_fbx_child_value(document, record, "Type")),
                           repeats.kind == FBX_NUMBER && repeats.number >= 0 ? floor(repeats.number) : INFINITY};
}

bool sn_fbx_read_curve(fbx_document *document, const fbx_record *record, double ticks_per_second, fbx_curve *curve) {
    *curve = (fbx_curve){0};
    for (const fbx_record *child = record->children; child; child = child->next) document->steps_left--;
    bool listed = fbx_is(record->name, "Channel");
    if (!(listed ? read_key_list : read_key_arrays)(document, record, ticks_per_second, curve)) return false;
    if (curve->count > 1 && curve->keys[curve->count - 1].time > curve->keys[0].time) {
        curve->before = read_extension(document, sn_fbx_child(record, "Pre-Extrapolation"));
        curve->after = read_extension(document, sn_fbx_child(record, "Post-Extrapolation"));
        curve->jumps = curve->before.mode == 'R' || curve->after.mode == 'R';
    }
    return finish_keys(document, record, curve);
}
