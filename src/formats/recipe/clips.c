/* The `clips` section. An entry starts from a clip or from nothing, and is then filtered, keyed and trimmed. */
#include "formats/recipe/assembly.h"

#include "base/algebra.h"
#include "clip/clip.h"
#include "sinew/assemble.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DEEPEST_CLIP = 64, NAMES_IN_A_WARNING = 5 };

typedef struct clip_entry {
    sn_field field;
    enum { UNREAD, READING, READ } state;
    sn_clip_desc clip;
} clip_entry;

typedef struct clip_entries {
    clip_entry *items;
    uint32_t count;
    sn_table named;
    uint32_t depth;
    const sn_scene *last_file; /* entries tend to come file by file */
    sn_skeleton *last_skeleton;
} clip_entries;

static void read_entry(clip_entries *entries, clip_entry *entry);

/* Without a `clip`: the one of the entry's name, or the only one that moves anything. */
static const sn_clip_desc *clip_of_file(sn_field entry, sn_field path, sn_recipe_file *file, const char *name) {
    sn_error *error = entry.recipe->error;
    sn_field named = sn_field_get(entry, "clip");
    if (named.json) name = sn_field_text(named);
    if (!name) return NULL;
    int32_t index = sn_clip_names_find(&file->clips, name);
    const sn_clip_desc *timeline = index == SN_NONE ? sn_recipe_bake_timeline(path, file, name) : NULL;
    if (timeline || !sn_field_ok(entry)) return timeline;
    if (index == SN_NONE) index = sn_scene_find_clip(file->scene, named.json && file->clips.count ? name : NULL, error);
    if (index != SN_NONE) return &file->scene->clips[index];
    sn_field_check(named.json ? named : path, SN_FAIL_AT(error, "%s", json_string_value(path.json)));
    return NULL;
}

static const sn_clip_desc *clip_of_entry(clip_entries *entries, clip_entry *entry, sn_field place) {
    if (entry->state == READING) sn_field_fail(place, "clip '%.200s' is made from itself", entry->field.key);
    if (entries->depth == DEEPEST_CLIP)
        sn_field_fail(place, "clips are made from others more than %d deep", DEEPEST_CLIP);
    read_entry(entries, entry);
    return sn_field_ok(place) ? &entry->clip : NULL;
}

/* The model's clip of that name, or else another entry, wherever that is written. */
static const sn_clip_desc *clip_of_recipe(clip_entries *entries, const clip_entry *asking, sn_field place,
                                          const char *name) {
    if (!name) return NULL;
    sn_recipe_file *model = place.recipe->model;
    int32_t index = model ? sn_clip_names_find(&model->clips, name) : SN_NONE;
    const sn_clip_desc *own = index == SN_NONE ? NULL : &model->scene->clips[index];
    if (own && (name[0] == '#' || strcmp(own->name, name) == 0)) return own;
    int32_t other = sn_table_find_name(&entries->named, name);
    if (other != SN_NONE && &entries->items[other] != asking)
        return clip_of_entry(entries, &entries->items[other], place);
    if (own) return own; /* known by the end of its name */
    const sn_clip_desc *timeline = model ? sn_recipe_bake_timeline(place, model, name) : NULL;
    if (timeline || !sn_field_ok(place)) return timeline;

    sn_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; model && i < model->clips.count; i++) sn_nearest_offer(&nearest, model->scene->clips[i].name);
    for (uint32_t i = 0; i < entries->count; i++)
        if (&entries->items[i] != asking) sn_nearest_offer(&nearest, entries->items[i].field.key);
    sn_field_check(place, sn_nearest_fail(&nearest, "clip", place.recipe->error));
    return NULL;
}

typedef struct unmatched_names {
    char text[NAMES_IN_A_WARNING * 72];
    uint32_t count;
} unmatched_names;

static void note_unmatched(void *user, const char *node, const char *morph) {
    unmatched_names *names = user;
    size_t length = strlen(names->text);
    if (names->count++ < NAMES_IN_A_WARNING)
        snprintf(names->text + length, sizeof names->text - length, "%s'%.60s'", length ? ", " : "",
                 morph ? morph : node);
}

static unsigned read_channels(sn_field field) {
    uint32_t count;
    if (sn_field_texts(field, &count) && !count) sn_field_fail(field, "the list names no channel");
    unsigned channels = 0;
    for (uint32_t i = 0; i < count; i++)
        channels |= sn_channel_bit(sn_field_choice(sn_field_text_at(field, i), sn_channel_words, 0));
    return channels;
}

static const sn_skeleton *skeleton_of(clip_entries *entries, sn_field place, const sn_scene *from) {
    if (from == place.recipe->scene || !sn_field_ok(place)) return sn_recipe_skeleton(place);
    if (from != entries->last_file) {
        sn_skeleton_destroy(entries->last_skeleton);
        entries->last_skeleton = sn_scene_skeleton(from, place.recipe->error);
        entries->last_file = from;
    }
    sn_field_check(place, entries->last_skeleton);
    return entries->last_skeleton;
}

/* Brings a clip on the nodes of `from` onto the scene's, and filters it. */
static void bind(sn_field entry, sn_field place, const sn_skeleton *from, sn_clip_desc *clip) {
    sn_recipe *recipe = entry.recipe;
    unmatched_names unmatched = {0};
    sn_bind_desc desc = {read_channels(sn_field_get(entry, "channels")), NULL, note_unmatched, &unmatched};
    uint32_t count;
    const sn_mask_entry *nodes = sn_field_mask(sn_field_get(entry, "mask"), &count);
    const sn_skeleton *own = sn_recipe_skeleton(place);
    if (!own || (from == own && !desc.channels && !nodes)) return;
    sn_mask *mask = nodes ? sn_mask_from_entries(own, nodes, count, recipe->error) : NULL;
    desc.mask = mask;
    sn_clip_desc source = *clip;
    sn_field_check(place, (mask || !nodes) && sn_scene_bind_clip(recipe->scene, own, clip, from, &desc, recipe->error));
    sn_mask_destroy(mask);
    if (!nodes && (!desc.channels || desc.channels & SN_ROTATIONS))
        sn_recipe_warn_of_mismatch(place, from, &source, clip);
    if (unmatched.count > NAMES_IN_A_WARNING)
        sn_field_warn(place, "the model lacks %s and %u more that the clip moves", unmatched.text,
                      unmatched.count - NAMES_IN_A_WARNING);
    else if (unmatched.count)
        sn_field_warn(place, "the model lacks %s, which the clip moves", unmatched.text);
}

static void warn_of_units(sn_field place, const sn_scene *from, const sn_clip_desc *clip) {
    if (from->unitless == place.recipe->scene->unitless || !place.recipe->model) return;
    bool moves = false;
    for (uint32_t i = 0; i < clip->track_count; i++) moves |= clip->tracks[i].channel == SN_CHANNEL_POSITION;
    if (moves)
        sn_field_warn(place, "the %s has no unit of length; give it a 'scale', keep only rotations, or retarget",
                      from->unitless ? "clip's file" : "model");
}

/* Whether a track of a sampled take turns much further to its second key than to its third. */
static bool leaps_at_start(const sn_track *track) {
    const double longest_frame = 0.05;
    const float least_leap = 0.5F; /* radians */
    if (track->channel != SN_CHANNEL_ROTATION || track->key_count < 3 || sn_track_key_time(track, 1) > longest_frame)
        return false;
    float keys[3][4];
    for (uint32_t key = 0; key < 3; key++) sn_track_sample(track, sn_track_key_time(track, key), keys[key]);
    float leap = quat_angle(quat_load(keys[0]), quat_load(keys[1]));
    return leap > least_leap && leap > 10 * quat_angle(quat_load(keys[1]), quat_load(keys[2]));
}

/* Converters put a T-pose before a take, as in CMU's library. It would flash at each loop. */
static void warn_of_added_frame(sn_field place, const sn_clip_desc *clip) {
    uint32_t leaping = 0;
    double second_frame = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        if (!leaps_at_start(&clip->tracks[i])) continue;
        leaping++;
        second_frame = fmax(second_frame, sn_track_key_time(&clip->tracks[i], 1));
    }
    if (leaping >= 2)
        sn_field_warn(place, "the first frame is far from the next, as an added T-pose is; \"from\": %g leaves it out",
                      second_frame);
}

static const sn_event *read_events(sn_field list, uint32_t *count) {
    *count = sn_field_count(list);
    sn_event *events = sn_field_alloc(list, *count, sizeof *events);
    for (uint32_t i = 0; events && i < *count; i++) {
        sn_field event = sn_field_at(list, i);
        sn_field_keys(event, SN_WORDS("time", "name"));
        events[i].time = sn_field_between(sn_field_need(event, "time"), 0, INFINITY, 0);
        events[i].name = sn_field_text(sn_field_need(event, "name"));
    }
    return events;
}

static void apply_settings(sn_field entry, sn_clip_desc *clip) {
    sn_clip_settings settings = {0};
    settings.from = sn_field_between(sn_field_get(entry, "from"), 0, INFINITY, 0);
    settings.to = sn_field_positive(sn_field_get(entry, "to"), 0);
    settings.duration = sn_field_positive(sn_field_get(entry, "duration"), 0);
    settings.additive =
        SN_ADDITIVE_FIRST + sn_field_choice(sn_field_get(entry, "additive"), SN_WORDS("first", "rest"), -1);
    settings.events = read_events(sn_field_get(entry, "events"), &settings.event_count);
    clip->loop = sn_field_loop(sn_field_get(entry, "loop"), clip->loop);
    const sn_skeleton *skeleton = sn_recipe_skeleton(entry);
    if (sn_field_given(entry))
        sn_field_check(entry,
                       sn_scene_derive_clip(entry.recipe->scene, skeleton, clip, &settings, entry.recipe->error));
}

static void make_clip(clip_entries *entries, clip_entry *made) {
    sn_field entry = made->field;
    sn_field path =
        sn_field_path_or_keys(&entry, SN_WORDS("file", "scale", "clip", "channels", "mask", "tracks", "from", "to",
                                               "duration", "loop", "additive", "events", "retarget", "mirror"));
    sn_field named = sn_field_get(entry, "clip");
    sn_field scale = sn_field_get(entry, "scale");
    sn_field tracks = sn_field_get(entry, "tracks");
    const char *name = sn_field_key(made->field);
    if (scale.json && !path.json) sn_field_fail(scale, "this needs a 'file'");

    sn_recipe_file *file = path.json ? sn_field_file(path, scale) : NULL;
    const sn_scene *from = file ? file->scene : entry.recipe->scene;
    const sn_clip_desc *start = NULL;
    if (!sn_field_ok(entry)) return;
    if (file)
        start = clip_of_file(entry, path, file, name);
    else if (named.json)
        start = clip_of_recipe(entries, made, named, sn_field_text(named));
    else if (!tracks.json)
        start = clip_of_recipe(entries, made, entry, name);

    sn_clip_desc *clip = &made->clip;
    if (start) *clip = *start;
    clip->name = name;
    if (file && !sn_field_given(sn_field_get(entry, "from"))) warn_of_added_frame(made->field, clip);
    if (sn_recipe_retarget(sn_field_get(entry, "retarget"), from, clip)) from = entry.recipe->scene;
    bind(entry, made->field, skeleton_of(entries, made->field, from), clip);
    warn_of_units(made->field, from, clip);
    sn_recipe_tracks(tracks, clip);
    sn_recipe_mirror(sn_field_get(entry, "mirror"), clip);
    apply_settings(entry, clip);
}

static void read_entry(clip_entries *entries, clip_entry *entry) {
    if (entry->state != UNREAD || !sn_field_ok(entry->field)) return;
    entry->state = READING;
    entries->depth++;
    make_clip(entries, entry);
    entries->depth--;
    entry->state = READ;
}

void sn_recipe_clips(sn_field section) {
    sn_recipe *recipe = section.recipe;
    sn_clip_names inherited = sn_recipe_index_clips(section, recipe->scene);
    clip_entries entries = {.count = sn_field_member_count(section)};
    entries.items = sn_field_alloc(section, entries.count, sizeof *entries.items);
    if (!entries.items) return;
    for (sn_field entry = sn_field_first(section); entry.key; entry = sn_field_next(entry)) {
        entries.items[entry.index].field = entry;
        sn_field_check(entry, sn_table_add_name(&entries.named, sn_scene_arena(recipe->scene), entry.key,
                                                (int32_t)entry.index, recipe->error));
    }
    for (clip_entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        read_entry(&entries, entry);
        if (!sn_field_ok(section)) break;
        int32_t replaced = sn_table_find_name(&inherited.whole, entry->clip.name);
        sn_field_check(entry->field, sn_scene_put_clip_at(recipe->scene, replaced, &entry->clip, recipe->error));
    }
    sn_skeleton_destroy(entries.last_skeleton);
}
