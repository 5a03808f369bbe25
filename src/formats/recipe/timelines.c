/* The `timelines` section. */
#include "formats/recipe/recipe.h"

#include "sinew/assemble.h"

#include <math.h>
#include <string.h>

/* What a strip may play: a clip, or a timeline that was written earlier. */
typedef struct strip_sources {
    sn_clip_names clips;
    sn_table timelines;
} strip_sources;

static bool is_word(sn_field field, const char *word) {
    return json_is_string(field.json) && strcmp(json_string_value(field.json), word) == 0;
}

/* The name stays as it is written, even "#2". */
static const char *read_strip_clip(const strip_sources *sources, sn_field field) {
    sn_recipe *recipe = field.recipe;
    const char *name = sn_field_text(field);
    if (!name || sn_table_find_name(&sources->timelines, name) != SN_NONE ||
        sn_recipe_find_clip(recipe->scene, &sources->clips, name, recipe->error) != SN_NONE)
        return name;
    if (json_object_get(json_object_get(recipe->root, "timelines"), name))
        sn_field_fail(field, "timeline '%.200s' must be written before a timeline that plays it", name);
    sn_field_check(field, false);
    return NULL;
}

static void read_start(sn_field entry, sn_strip *strip) {
    sn_field start = sn_field_get(entry, "start");
    sn_field overlap = sn_field_get(entry, "overlap");
    strip->after = !start.json || is_word(start, "after");
    if (!strip->after && !json_is_number(start.json)) sn_field_fail(start, "must be seconds or \"after\"");
    if (!strip->after) strip->start = sn_field_between(start, 0, SN_MAX_STRIP_SECONDS, 0);
    if (!strip->after && overlap.json) sn_field_fail(overlap, "goes with \"start\": \"after\"");
    strip->overlap = sn_field_number(overlap, 0);
}

static void read_pin(sn_field pin, sn_strip *strip) {
    sn_field node = pin;
    if (json_is_object(pin.json)) {
        sn_field_keys(pin, SN_WORDS("node", "match"));
        node = sn_field_need(pin, "node");
        strip->match = (sn_match)sn_field_choice(sn_field_get(pin, "match"),
                                                 SN_WORDS("floor", "heading", "position", "full"), SN_MATCH_FLOOR);
    }
    strip->pin = is_word(node, SN_PIN_AUTO) ? SN_PIN_AUTO : sn_field_node_name(node);
}

static sn_strip read_strip(const strip_sources *sources, sn_field entry) {
    if (json_is_string(entry.json)) return (sn_strip){.clip = read_strip_clip(sources, entry), .after = true};
    sn_field_keys(entry, SN_WORDS("clip", "start", "overlap", "from", "to", "speed", "repeat", "reverse", "blend_in",
                                  "blend_out", "transition", "curve", "influence", "mode", "hold", "pin"));
    sn_strip strip = {.clip = read_strip_clip(sources, sn_field_need(entry, "clip"))};
    read_start(entry, &strip);
    strip.from = sn_field_between(sn_field_get(entry, "from"), 0, INFINITY, 0);
    strip.to = sn_field_positive(sn_field_get(entry, "to"), 0);
    sn_field speed = sn_field_get(entry, "speed");
    if (sn_field_number(speed, 1) < 0) sn_field_fail(speed, "must be above 0; \"reverse\": true plays backward");
    strip.speed = sn_field_positive(speed, 0);
    strip.repeat = sn_field_positive(sn_field_get(entry, "repeat"), 0);
    strip.reverse = sn_field_bool(sn_field_get(entry, "reverse"), false);
    strip.blend_in = sn_field_between(sn_field_get(entry, "blend_in"), 0, INFINITY, 0);
    strip.blend_out = sn_field_between(sn_field_get(entry, "blend_out"), 0, INFINITY, 0);
    strip.transition = sn_field_bool(sn_field_get(entry, "transition"), false);
    strip.curve = sn_field_curve(sn_field_get(entry, "curve"));
    strip.influence = (float)sn_field_between(sn_field_get(entry, "influence"), 0, INFINITY, 1);
    strip.mute = strip.influence == 0;
    strip.add = sn_field_choice(sn_field_get(entry, "mode"), SN_WORDS("replace", "add"), 0) == 1;
    strip.release = !sn_field_bool(sn_field_get(entry, "hold"), true);
    read_pin(sn_field_get(entry, "pin"), &strip);
    return strip;
}

static sn_timeline_track read_track(const strip_sources *sources, sn_field entry) {
    sn_field_keys(entry, SN_WORDS("name", "strips", "mask", "mute", "solo"));
    sn_timeline_track track = {.name = sn_field_text(sn_field_get(entry, "name"))};
    track.mask = sn_field_mask(sn_field_get(entry, "mask"), &track.mask_count);
    track.mute = sn_field_bool(sn_field_get(entry, "mute"), false);
    track.solo = sn_field_bool(sn_field_get(entry, "solo"), false);
    sn_field list = sn_field_need(entry, "strips");
    track.strip_count = sn_field_count(list);
    sn_strip *strips = sn_field_alloc(list, track.strip_count, sizeof *strips);
    for (uint32_t i = 0; i < track.strip_count && sn_field_ok(list); i++)
        strips[i] = read_strip(sources, sn_field_at(list, i));
    track.strips = strips;
    return track;
}

static void index_timeline(strip_sources *sources, sn_field place, uint32_t index) {
    sn_scene *scene = place.recipe->scene;
    sn_field_check(place, sn_table_add_name(&sources->timelines, sn_scene_arena(scene), scene->timelines[index].name,
                                            (int32_t)index, place.recipe->error));
}

static void read_timeline(strip_sources *sources, sn_field entry) {
    sn_field_keys(entry, SN_WORDS("tracks", "loop"));
    sn_timeline_desc timeline = {.name = sn_field_key(entry)};
    timeline.loop = sn_field_loop(sn_field_get(entry, "loop"), SN_LOOP_ONCE);
    sn_field list = sn_field_need(entry, "tracks");
    timeline.track_count = sn_field_count(list);
    sn_timeline_track *tracks = sn_field_alloc(list, timeline.track_count, sizeof *tracks);
    for (uint32_t i = 0; i < timeline.track_count && sn_field_ok(list); i++)
        tracks[i] = read_track(sources, sn_field_at(list, i));
    timeline.tracks = tracks;
    if (!sn_field_ok(entry)) return;

    /* One that came along with the model gives way. */
    sn_scene *scene = entry.recipe->scene;
    int32_t index = sn_table_find_name(&sources->timelines, timeline.name);
    sn_timeline_desc *place =
        index == SN_NONE ? sn_scene_add_timeline(scene, entry.recipe->error) : &scene->timelines[index];
    if (place) *place = timeline;
    if (sn_field_check(entry, place != NULL)) index_timeline(sources, entry, (uint32_t)(place - scene->timelines));
}

void sn_recipe_timelines(sn_field section) {
    sn_recipe *recipe = section.recipe;
    strip_sources sources = {.clips = sn_recipe_index_clips(section, recipe->scene)};
    for (uint32_t i = 0; i < recipe->scene->timeline_count && sn_field_ok(section); i++)
        index_timeline(&sources, section, i);
    for (sn_field entry = sn_field_first(section); entry.key; entry = sn_field_next(entry))
        read_timeline(&sources, entry);
    /* Its messages name the timeline, the track and the strip. */
    if (sn_field_ok(section)) recipe->failed = !sn_scene_review_timelines(recipe->scene, recipe->error);
}
