/* Typed access to a recipe's values. */
#include "formats/recipe/recipe.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct line {
    char text[480];
    size_t length;
} line;

static void append_step(line *to, const char *key, size_t index) {
    if (key)
        SN_APPEND(to, "%s%.80s", to->length ? "." : "", key);
    else
        SN_APPEND(to, "[%zu]", index);
}

static bool append_path(line *to, json_t *from, const json_t *target);

static bool append_path_through(line *to, json_t *child, const char *key, size_t index, const json_t *target) {
    if (!json_is_object(child) && !json_is_array(child)) return false;
    size_t length = to->length;
    append_step(to, key, index);
    if (append_path(to, child, target)) return true;
    to->text[to->length = length] = 0;
    return false;
}

/* Places are only needed for messages, so they are searched for then. */
static bool append_path(line *to, json_t *from, const json_t *target) {
    if (from == target) return true;
    for (size_t i = 0; i < json_array_size(from); i++)
        if (append_path_through(to, json_array_get(from, i), NULL, i, target)) return true;
    for (void *at = json_object_iter(from); at; at = json_object_iter_next(from, at))
        if (append_path_through(to, json_object_iter_value(at), json_object_iter_key(at), 0, target)) return true;
    return false;
}

static line place_of(sn_field field) {
    line place = {0};
    if (field.owner && append_path(&place, field.recipe->root, field.owner))
        append_step(&place, field.key, field.index);
    return place;
}

bool sn_field_check(sn_field field, bool ok) {
    if (ok || !sn_field_ok(field)) return sn_field_ok(field);
    field.recipe->failed = true;
    line place = place_of(field);
    if (place.length) sn_error_prefix(field.recipe->error, "%s", place.text);
    return false;
}

bool sn_field_fail(sn_field field, const char *format, ...) {
    if (!sn_field_ok(field)) return false;
    sn_error cause = {.status = SN_ERROR_INVALID};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    *field.recipe->error = cause;
    return sn_field_check(field, false);
}

void sn_field_warn(sn_field field, const char *format, ...) {
    if (!sn_field_ok(field) || !sn_scene_takes_warnings(field.recipe->scene)) return;
    char cause[sizeof field.recipe->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    sn_scene_warn(field.recipe->scene, "%s: %s", place_of(field).text, cause);
}

/* Whether the value is there and of the right type. */
static bool expect(sn_field field, bool fits, const char *wanted) {
    if (!sn_field_given(field)) return false;
    if (fits) return true;
    if (json_is_string(field.json))
        return sn_field_fail(field, "expected %s, not the text \"%.80s\"", wanted, json_string_value(field.json));
    if (json_is_number(field.json))
        return sn_field_fail(field, "expected %s, not %g", wanted, json_number_value(field.json));
    static const char *const types[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "a list",
                                        [JSON_TRUE] = "true",
                                        [JSON_FALSE] = "false",
                                        [JSON_NULL] = "null"};
    return sn_field_fail(field, "expected %s, not %s", wanted, types[json_typeof(field.json)]);
}

static bool expect_object(sn_field field) { return expect(field, json_is_object(field.json), "an object"); }

static int find_word(sn_field field, const char *word, const char *const *words, const char *kind) {
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0) return i;
    sn_nearest nearest = {.wanted = word};
    line known = {0};
    for (int i = 0; words[i]; i++) {
        sn_nearest_offer(&nearest, words[i]);
        SN_APPEND(&known, "%s%s", i ? ", " : "", words[i]);
    }
    sn_field_fail(field, "unknown %s '%.200s'; did you mean '%s'? (known: %s)", kind, word, nearest.best, known.text);
    field.recipe->error->status = SN_ERROR_NAME;
    return SN_NONE;
}

bool sn_field_keys(sn_field object, const char *const *keys) {
    if (!expect_object(object)) return false;
    for (void *at = json_object_iter(object.json); at; at = json_object_iter_next(object.json, at))
        if (find_word(object, json_object_iter_key(at), keys, "key") == SN_NONE) return false;
    return true;
}

static sn_field absent(sn_field field) {
    field.json = NULL;
    return field;
}

sn_field sn_field_get(sn_field object, const char *key) {
    if (!expect_object(object)) return absent(object);
    json_t *value = json_object_get(object.json, key);
    return (sn_field){object.recipe, json_is_null(value) ? NULL : value, object.json, key, 0};
}

sn_field sn_field_need(sn_field object, const char *key) {
    sn_field member = sn_field_get(object, key);
    if (!member.json) sn_field_fail(object, "'%s' is missing", key);
    return member;
}

uint32_t sn_field_count(sn_field list) {
    return expect(list, json_is_array(list.json), "a list") ? (uint32_t)json_array_size(list.json) : 0;
}

uint32_t sn_field_member_count(sn_field object) {
    return expect_object(object) ? (uint32_t)json_object_size(object.json) : 0;
}

sn_field sn_field_at(sn_field list, size_t index) {
    if (index >= sn_field_count(list)) return absent(list);
    return (sn_field){list.recipe, json_array_get(list.json, index), list.json, NULL, index};
}

static sn_field member_at(sn_recipe *recipe, json_t *object, void *at, size_t index) {
    if (!at || recipe->failed) return (sn_field){.recipe = recipe};
    return (sn_field){recipe, json_object_iter_value(at), object, json_object_iter_key(at), index};
}

sn_field sn_field_first(sn_field object) {
    return member_at(object.recipe, object.json, expect_object(object) ? json_object_iter(object.json) : NULL, 0);
}

sn_field sn_field_next(sn_field member) {
    void *at = json_object_iter_next(member.owner, json_object_key_to_iter(member.key));
    return member_at(member.recipe, member.owner, at, member.index + 1);
}

bool sn_field_bool(sn_field field, bool fallback) {
    return expect(field, json_is_boolean(field.json), "true or false") ? json_is_true(field.json) : fallback;
}

double sn_field_number(sn_field field, double fallback) {
    if (!expect(field, json_is_number(field.json), "a number")) return fallback;
    double value = json_number_value(field.json);
    return fabs(value) <= FLT_MAX || sn_field_fail(field, "%g is too large", value) ? value : fallback;
}

double sn_field_between(sn_field field, double low, double high, double fallback) {
    double value = sn_field_number(field, fallback);
    if (!sn_field_given(field) || (value >= low && value <= high)) return value;
    if (isinf(high))
        sn_field_fail(field, "expected %g or more, not %g", low, value);
    else
        sn_field_fail(field, "expected a number from %g to %g, not %g", low, high, value);
    return fallback;
}

double sn_field_positive(sn_field field, double fallback) {
    double value = sn_field_number(field, fallback);
    return expect(field, value > 0, "a number above 0") ? value : fallback;
}

int32_t sn_field_integer(sn_field field, int32_t low, int32_t high, int32_t fallback) {
    double value = sn_field_between(field, low, high, fallback);
    return expect(field, value == floor(value), "a whole number") ? (int32_t)value : fallback;
}

int sn_field_choice(sn_field field, const char *const *words, int fallback) {
    if (!sn_field_given(field)) return fallback;
    if (!json_is_string(field.json)) {
        line wanted = {0};
        for (int i = 0; words[i]; i++) SN_APPEND(&wanted, "%s\"%s\"", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
        expect(field, false, wanted.text);
        return fallback;
    }
    int chosen = find_word(field, json_string_value(field.json), words, "value");
    return chosen == SN_NONE ? fallback : chosen;
}

/* Prose has "ping-pong", while `info` prints "ping_pong" like the recipe's other words. */
sn_loop sn_field_loop(sn_field field, sn_loop fallback) {
    if (json_is_boolean(field.json)) return json_is_true(field.json) ? SN_LOOP_REPEAT : SN_LOOP_ONCE;
    int chosen = sn_field_choice(field, SN_WORDS("loop", "once", "ping-pong", "ping_pong"), (int)fallback);
    return chosen < SN_LOOP_PING_PONG ? (sn_loop)chosen : SN_LOOP_PING_PONG;
}

sn_curve sn_field_curve(sn_field field) {
    const char *names[SN_CURVE_LAST + 2] = {0};
    for (int i = 0; i <= SN_CURVE_LAST; i++) names[i] = sn_curve_name((sn_curve)i);
    return (sn_curve)sn_field_choice(field, names, SN_CURVE_LINEAR);
}

void sn_field_floats(sn_field field, float *values, size_t count) {
    size_t given = sn_field_count(field);
    if (!sn_field_given(field)) return;
    if (given != count) sn_field_fail(field, "expected %zu numbers, not %zu", count, given);
    for (size_t i = 0; i < count && sn_field_ok(field); i++)
        values[i] = (float)sn_field_number(sn_field_at(field, i), 0);
}

void *sn_field_alloc(sn_field field, size_t count, size_t size) {
    if (!sn_field_ok(field)) return NULL;
    void *memory = sn_scene_alloc(field.recipe->scene, count, size, field.recipe->error);
    sn_field_check(field, memory);
    return memory;
}

const char *sn_field_keep(sn_field field, const char *text) {
    if (!text || !sn_field_ok(field)) return NULL;
    const char *kept = sn_scene_text(field.recipe->scene, text, strlen(text), field.recipe->error);
    sn_field_check(field, kept);
    return kept;
}

const char *sn_field_text(sn_field field) {
    expect(field, json_is_string(field.json), "text in quotes");
    return sn_field_keep(field, json_string_value(field.json));
}

const char *sn_field_key(sn_field member) { return sn_field_keep(member, member.key); }

sn_field sn_field_text_at(sn_field field, size_t index) {
    return json_is_array(field.json) ? sn_field_at(field, index) : field;
}

const char **sn_field_texts(sn_field field, uint32_t *count) {
    *count = 0;
    if (!expect(field, json_is_string(field.json) || json_is_array(field.json), "a name or a list of names"))
        return NULL;
    uint32_t given = json_is_array(field.json) ? sn_field_count(field) : 1;
    const char **texts = sn_field_alloc(field, given, sizeof *texts);
    for (uint32_t i = 0; texts && i < given; i++) texts[i] = sn_field_text(sn_field_text_at(field, i));
    if (!sn_field_ok(field)) return NULL;
    *count = given;
    return texts;
}
