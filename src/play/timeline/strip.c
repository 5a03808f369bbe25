/* Checks a strip and fills in its defaults. */
#include "play/timeline/timeline.h"

#include <string.h>

/* People type a clip's duration rounded. */
#define STRIP_ROUNDING 0.01

static bool strip_check_numbers(const sn_strip *strip, sn_error *error) {
    const struct {
        const char *name;
        double value, least, most;
    } numbers[] = {
        {"start", strip->after ? 0 : strip->start, 0, SN_MAX_STRIP_SECONDS},
        {"overlap", strip->overlap, -SN_MAX_STRIP_SECONDS, SN_MAX_STRIP_SECONDS},
        {"from", strip->from, 0, SN_MAX_STRIP_SECONDS},
        {"to", strip->to, 0, SN_MAX_STRIP_SECONDS},
        {"speed", strip->speed, 0, SN_MAX_STRIP_SECONDS},
        {"repeat", strip->repeat, 0, SN_MAX_REPEATS},
        {"blend_in", strip->blend_in, 0, SN_MAX_STRIP_SECONDS},
        {"blend_out", strip->blend_out, 0, SN_MAX_STRIP_SECONDS},
        {"influence", strip->influence, 0, strip->add || strip->source->additive ? 1000 : 1},
        {"curve", strip->curve, 0, SN_CURVE_LAST},
        {"match", strip->match, 0, SN_MATCH_FULL},
    };
    for (size_t i = 0; i < SN_COUNT_OF(numbers); i++) {
        if (numbers[i].value >= numbers[i].least && numbers[i].value <= numbers[i].most) continue;
        return SN_FAIL(error, SN_ERROR_INVALID, "'%s' is %g, but must be from %g to %g", numbers[i].name,
                       numbers[i].value, numbers[i].least, numbers[i].most);
    }
    return true;
}

static bool strip_settle_range(sn_strip *strip, sn_error *error) {
    double duration = strip->source->duration;
    if (strip->to == 0) strip->to = duration;
    if (fmax(strip->from, strip->to) > duration + STRIP_ROUNDING)
        return SN_FAIL(error, SN_ERROR_INVALID, "'%s' is %g s, but clip '%s' ends at %g s",
                       strip->from > strip->to ? "from" : "to", fmax(strip->from, strip->to), strip->clip, duration);
    strip->from = fmin(strip->from, duration);
    strip->to = fmin(strip->to, duration);
    if (strip->from <= strip->to) return true;
    return SN_FAIL(error, SN_ERROR_INVALID, "'from' (%g s) is after 'to' (%g s); 'reverse' plays a range backward",
                   strip->from, strip->to);
}

/* Whether the timelines in and under `clip` are at most `room` deep, and none of them is `outer`. */
static bool strip_nests(const sn_clip *clip, const sn_timeline *outer, int room) {
    const sn_timeline *inner = sn_clip_timeline(clip);
    if (!inner) return true;
    if (inner == outer || room == 0) return false;
    for (uint32_t t = 0; t < inner->track_count; t++)
        for (uint32_t u = 0; u < inner->tracks[t].use_count; u++)
            if (!strip_nests(inner->tracks[t].uses[u].clip, outer, room - 1)) return false;
    return true;
}

static bool strip_check_source(const sn_timeline *timeline, const sn_clip *source, sn_error *error) {
    if (!source) return SN_FAIL(error, SN_ERROR_INVALID, "the strip has no 'source' clip");
    if (source->skeleton != timeline->clip.skeleton)
        return SN_FAIL(error, SN_ERROR_INVALID, "clip '%s' is of another skeleton; bind it first", source->name);
    if (strip_nests(source, timeline, SN_MAX_TIMELINE_DEPTH - 1)) return true;
    return SN_FAIL(error, SN_ERROR_LIMIT, "with '%s', timelines would hold themselves or nest more than %d deep",
                   source->name, SN_MAX_TIMELINE_DEPTH);
}

static bool strip_find_pin(const sn_skeleton *skeleton, sn_laid_strip *strip, sn_error *error) {
    const char *pin = strip->given.pin;
    if (!pin) return true;
    strip->auto_pin = strcmp(pin, SN_PIN_AUTO) == 0;
    if (!strip->auto_pin) strip->node = sn_skeleton_find_node(skeleton, pin, error);
    if (!strip->auto_pin && strip->node == SN_NONE) return SN_FAIL_AT(error, "pin");
    if (!skeleton->node_count) return SN_FAIL(error, SN_ERROR_INVALID, "there is no node to pin");
    strip->given.pin = strip->auto_pin ? SN_PIN_AUTO : skeleton->nodes[strip->node].name;
    return true;
}

bool sn_strip_prepare(sn_timeline *timeline, const sn_strip *given, sn_laid_strip *strip, sn_error *error) {
    if (!strip_check_source(timeline, given->source, error) || !strip_check_numbers(given, error)) return false;
    *strip = (sn_laid_strip){.given = *given, .node = SN_NONE};
    sn_strip *own = &strip->given;
    own->clip = own->source->name;
    if (own->speed == 0) own->speed = 1;
    if (own->repeat == 0) own->repeat = 1;
    if (own->influence == 0) own->influence = 1;
    if (!strip_settle_range(own, error) || !strip_find_pin(timeline->clip.skeleton, strip, error)) return false;

    strip->pass = (own->to - own->from) / own->speed;
    if (!(strip->pass * own->repeat <= SN_MAX_STRIP_SECONDS))
        return SN_FAIL(error, SN_ERROR_LIMIT, "the strip lasts longer than %g s", SN_MAX_STRIP_SECONDS);
    if (++timeline->last_revision == 0) timeline->last_revision = 1;
    strip->id = strip->revision = timeline->last_revision;
    return true;
}
