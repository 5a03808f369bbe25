#include "formats/assimp/collada_morphs.h"

#include "formats/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

static const char *attribute(const collada_morphs *m, const xml_tag *tag, const char *name) {
    return tag->opens ? sn_xml_attribute(m->scene, tag, name) : "";
}

static void *allocate(collada_morphs *m, size_t count, size_t size) {
    void *items = m->failed ? NULL : sn_scene_alloc(m->scene, count, size, m->error);
    m->failed |= !items;
    return items;
}

/* These three give a tag that does not open if they find nothing, and take one too. */

static xml_tag element(const collada_morphs *m, const char *url) {
    const json_t *place = json_object_get(m->elements, url + (url[0] == '#'));
    xml_tag tag = {0};
    if (place) sn_xml_scan(m->text + json_integer_value(place), &tag);
    return tag;
}

/* The first element of that name inside another, with that semantic unless it is NULL. */
static xml_tag inside(const collada_morphs *m, xml_tag tag, const char *name, const char *semantic) {
    for (int depth = tag.opens && !tag.closes; depth > 0 && sn_xml_next(&tag); depth += tag.opens - tag.closes)
        if (tag.opens && sn_xml_is(&tag, name) && (!semantic || strcmp(attribute(m, &tag, "semantic"), semantic) == 0))
            return tag;
    return (xml_tag){0};
}

static xml_tag input(const collada_morphs *m, xml_tag owner, const char *semantic) {
    xml_tag tag = inside(m, owner, "input", semantic);
    return tag.opens ? element(m, attribute(m, &tag, "source")) : tag;
}

static const char *text_of(xml_tag tag) { return tag.opens && !tag.closes ? tag.end + strspn(tag.end, SPACE) : ""; }
static bool is_word(const char *at) { return *at && *at != '<'; }

static const char *next_word(const char *at) {
    at += strcspn(at, "<" SPACE);
    return at + strspn(at, SPACE);
}

static uint32_t count_words(const char *at) {
    uint32_t count = 0;
    for (; is_word(at); at = next_word(at)) count++;
    return count;
}

static collada_numbers numbers(collada_morphs *m, xml_tag source) {
    const char *at = text_of(inside(m, source, "float_array", NULL));
    const uint8_t *end = (const uint8_t *)at + strcspn(at, "<");
    uint32_t count = count_words(at);
    float *values = allocate(m, count, sizeof *values);
    for (uint32_t i = 0; values && i < count; i++, at = next_word(at)) {
        double value = 0;
        if (sn_parse_number((const uint8_t *)at, end, ',', &value) && fabs(value) < FLT_MAX) values[i] = (float)value;
    }
    return (collada_numbers){values, values ? count : 0};
}

static collada_numbers positions(collada_morphs *m, xml_tag geometry) {
    return numbers(m, input(m, inside(m, geometry, "vertices", NULL), "POSITION"));
}

static void read_target(collada_morphs *m, const char *id, collada_numbers base, bool relative,
                        collada_target *target) {
    xml_tag geometry = element(m, id);
    const char *name = attribute(m, &geometry, "name");
    collada_numbers shape = positions(m, geometry);
    target->name = name[0] ? name : id;
    if (shape.count != base.count) {
        sn_scene_warn(m->scene, "morph target '%.200s' has %u positions, not %u, and moves nothing", id,
                      shape.count / 3, base.count / 3);
        return;
    }
    for (uint32_t i = 0; !relative && i < shape.count; i++) shape.values[i] -= base.values[i];
    target->offsets = shape.values;
}

static void name_weights(collada_morphs *m, const xml_tag *tag) {
    if (tag->opens) json_object_set_new_nocheck(m->by_weights, attribute(m, tag, "id"), json_pack("[i]", m->count));
}

static void read_morph(collada_morphs *m, xml_tag tag) {
    const char *url = attribute(m, &tag, "source");
    const char *base_id = url + (url[0] == '#');
    xml_tag list = input(m, tag, "MORPH_TARGET");
    const char *at = text_of(inside(m, list, "IDREF_array", NULL));
    if (!is_word(at)) at = text_of(inside(m, list, "Name_array", NULL));
    if (!is_word(at)) return;
    if (json_object_get(m->by_base, base_id)) {
        sn_scene_warn(m->scene, "mesh '%.200s' has several morph controllers; only the first is read", base_id);
        return;
    }
    xml_tag weight_source = input(m, tag, "MORPH_WEIGHT");
    xml_tag weight_array = inside(m, weight_source, "float_array", NULL);
    collada_numbers weights = numbers(m, weight_source);
    collada_numbers base = positions(m, element(m, url));
    bool relative = strcmp(attribute(m, &tag, "method"), "RELATIVE") == 0;
    collada_morph morph = {base.count / 3, count_words(at), allocate(m, count_words(at), sizeof(collada_target))};
    for (uint32_t i = 0; !m->failed && i < morph.target_count; i++, at = next_word(at)) {
        const char *id = sn_scene_text(m->scene, at, strcspn(at, "<" SPACE), m->error);
        m->failed = !id;
        if (!id) return;
        read_target(m, id, base, relative, &morph.targets[i]);
        morph.targets[i].weight = i < weights.count ? weights.values[i] : 0;
        json_object_set_new_nocheck(m->by_weights, id, json_pack("[ii]", m->count, i));
    }
    m->items = m->failed ? NULL : sn_scene_grow(m->scene, m->items, m->count, sizeof *m->items, m->error);
    m->failed = !m->items;
    if (m->failed) return;
    name_weights(m, &weight_source);
    name_weights(m, &weight_array);
    json_object_set_new_nocheck(m->by_base, base_id, json_integer(m->count));
    m->items[m->count++] = morph;
}

bool sn_collada_read_morphs(const char *text, sn_scene *scene, collada_morphs *morphs, sn_error *error) {
    *morphs = (collada_morphs){scene,         error,         false,         text,      json_object(),
                               json_object(), json_object(), json_object(), .count = 0};
    if (!strstr(text, "<morph")) return true;
    for (xml_tag tag = {.end = text}; sn_xml_next(&tag);) {
        const char *id = attribute(morphs, &tag, "id");
        if (id[0]) json_object_set_new_nocheck(morphs->elements, id, json_integer(tag.start - text));
    }
    const char *controller = "";
    for (xml_tag tag = {.end = text}; !morphs->failed && sn_xml_next(&tag);) {
        if (tag.opens && sn_xml_is(&tag, "controller")) controller = attribute(morphs, &tag, "id");
        if (!tag.opens || !sn_xml_is(&tag, "morph")) continue;
        json_object_set_new_nocheck(morphs->bases, controller, json_string_nocheck(attribute(morphs, &tag, "source")));
        read_morph(morphs, tag);
    }
    return !morphs->failed;
}

void sn_collada_write_vertices(const collada_morphs *morphs, const char *geometry, const xml_tag *tag, FILE *out) {
    const json_t *found = tag->opens && tag->closes ? NULL : json_object_get(morphs->by_base, geometry);
    unsigned morph = (unsigned)json_integer_value(found);
    if (found && tag->opens) {
        unsigned count = morphs->items[morph].position_count;
        fprintf(out, "<source id=\"sn-%u\"><float_array id=\"sn-%u-a\" count=\"%u\">", morph, morph, 3 * count);
        for (unsigned i = 0; i < count; i++) fprintf(out, "%s%u %u %d", i ? " " : "", i, morph, COLLADA_POSITION_MARK);
        fprintf(out,
                "</float_array><technique_common><accessor source=\"#sn-%u-a\" count=\"%u\" stride=\"3\">"
                "<param name=\"R\" type=\"float\"/><param name=\"G\" type=\"float\"/><param name=\"B\" type=\"float\"/>"
                "</accessor></technique_common></source>",
                morph, count);
    }
    /* assimp fails on colours that come before the positions. */
    if (found && tag->closes) fprintf(out, "<input semantic=\"COLOR\" source=\"#sn-%u\" set=\"7\"/>", morph);
    fwrite(tag->start, 1, (size_t)(tag->end - tag->start), out);
}

/* A channel's target is "weights(2)", "controller/weights(2)", all of "weights", or "target geometry/value". */
static const json_t *find_weights(const collada_morphs *m, const char *target, long *index) {
    const char *slash = strrchr(target, '/');
    const char *last = slash ? slash + 1 : target;
    size_t length = strcspn(last, "(");
    const json_t *found = json_object_getn(m->by_weights, last, length);
    if (json_array_size(found) == 1) {
        *index = last[length] ? strtol(last + length + 1, NULL, 10) : SN_NONE;
        return found;
    }
    found = json_object_getn(m->by_weights, target, strcspn(target, "/"));
    *index = (long)json_integer_value(json_array_get(found, 1));
    return json_array_size(found) == 2 ? found : NULL;
}

bool sn_collada_take_channel(collada_morphs *morphs, const xml_tag *channel, long place) {
    long index;
    const json_t *found = find_weights(morphs, attribute(morphs, channel, "target"), &index);
    if (!found || morphs->failed) return found != NULL;
    xml_tag sampler = element(morphs, attribute(morphs, channel, "source"));
    const char *interpolation = text_of(inside(morphs, input(morphs, sampler, "INTERPOLATION"), "Name_array", NULL));
    collada_numbers values = numbers(morphs, input(morphs, sampler, "OUTPUT"));
    collada_curve curve = {.morph = (uint32_t)json_integer_value(json_array_get(found, 0)),
                           .times = numbers(morphs, input(morphs, sampler, "INPUT")),
                           .steps = strncmp(interpolation, "STEP", 4) == 0,
                           .place = place};
    curve.stride = curve.times.count ? values.count / curve.times.count : 0;
    for (size_t i = 0; i < (index == SN_NONE ? curve.stride : curve.stride > 0) && !morphs->failed; i++) {
        size_t target = index == SN_NONE ? i : (size_t)index;
        if (target >= morphs->items[curve.morph].target_count) break;
        curve.target = (uint32_t)target;
        curve.weights = values.values + i;
        morphs->curves = sn_scene_grow(morphs->scene, morphs->curves, morphs->curve_count, sizeof curve, morphs->error);
        morphs->failed = !morphs->curves;
        if (morphs->curves) morphs->curves[morphs->curve_count++] = curve;
    }
    return true;
}
