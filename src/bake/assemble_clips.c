/* Finding, binding and editing a scene's clips. */
#include "bake/morph_links.h"
#include "bake/record.h"
#include "bake/scene.h"
#include "base/lookup.h"
#include "clip/bind.h"
#include "clip/track_edit.h"
#include "rig/rig.h"
#include "sinew/assemble.h"

#include <math.h>
#include <string.h>

static const char *name_of(const sn_clip_desc *clip) { return clip->name ? clip->name : ""; }

static const char *name_at(const void *clips, uint32_t index) { return name_of((const sn_clip_desc *)clips + index); }

static bool track_moves(const sn_track *track) {
    size_t stride = sn_track_key_width(track);
    for (size_t i = stride; i < stride * track->key_count; i++)
        if (fabsf(track->values[i] - track->values[i % stride]) > 1e-5F) return true;
    return false;
}

/* 2 for a clip that moves something, 1 for a pose, and 0 for an empty one. */
static int liveliness(const sn_clip_desc *clip) {
    for (uint32_t i = 0; i < clip->track_count; i++)
        if (track_moves(&clip->tracks[i])) return 2;
    return clip->track_count > 0;
}

/* Exporters leave an empty or still take beside the real one, as Mixamo does "Take 001". */
static int32_t find_only_take(const sn_scene *scene, sn_error *error) {
    int32_t found[3] = {SN_NONE, SN_NONE, SN_NONE};
    uint32_t counts[3] = {0};
    for (uint32_t i = scene->clip_count; i-- > 0;) {
        int kind = liveliness(&scene->clips[i]);
        found[kind] = (int32_t)i;
        counts[kind]++;
    }
    int best = counts[2] ? 2 : 1;
    if (counts[best] == 1) return found[best];
    if (counts[best])
        sn_error_set(error, SN_ERROR_NAME, "it has %u clips, such as '%.200s', so choose one with 'clip'",
                     (unsigned)counts[best], name_of(&scene->clips[found[best]]));
    else
        sn_error_set(error, SN_ERROR_NAME, "the file has no clips%s", counts[0] ? " but empty ones" : "");
    return SN_NONE;
}

int32_t sn_scene_find_clip(const sn_scene *scene, const char *name, sn_error *error) {
    return name ? sn_clip_index(scene->clips, scene->clip_count, name_at, name, error) : find_only_take(scene, error);
}

bool sn_scene_put_clip(sn_scene *scene, const sn_clip_desc *clip, sn_error *error) {
    int32_t index = SN_LOOKUP(sn_clip_desc, scene->clips, scene->clip_count, clip->name, "clip", NULL);
    return sn_scene_put_clip_at(scene, index, clip, error);
}

bool sn_scene_put_clip_at(sn_scene *scene, int32_t index, const sn_clip_desc *clip, sn_error *error) {
    sn_clip_desc copy = *clip;
    if (!sn_scene_link_tracks(scene, &copy, error)) return false;
    sn_clip_desc *place = index == SN_NONE ? sn_scene_add_clip(scene, error) : &scene->clips[index];
    if (place) *place = copy;
    return place != NULL;
}

static bool check_tracks(const sn_track *tracks, uint32_t count, const sn_skeleton *skeleton, sn_error *error) {
    for (uint32_t i = 0; i < count; i++)
        if (!sn_track_validate(&tracks[i], skeleton, error)) return SN_FAIL_AT(error, "track %u", (unsigned)i);
    return true;
}

static bool check_clip(const sn_clip_desc *clip, const sn_skeleton *skeleton, sn_error *error) {
    return check_tracks(clip->tracks, clip->track_count, skeleton, error) ||
           SN_FAIL_AT(error, "clip '%.200s'", name_of(clip));
}

bool sn_scene_bind_clip(sn_scene *scene, const sn_skeleton *skeleton, sn_clip_desc *clip, const sn_skeleton *from,
                        const sn_bind_desc *desc, sn_error *error) {
    sn_clip source = {
        .skeleton = from, .name = name_of(clip), .tracks = clip->tracks, .track_count = clip->track_count};
    sn_arena work = {.allocator = *sn_scene_allocator(scene)};
    sn_binding binding;
    bool ok = check_clip(clip, from, error) && sn_binding_create(&source, skeleton, desc, &work, &binding, error) &&
              sn_binding_apply(&binding, clip, sn_scene_arena(scene), error);
    sn_arena_free(&work);
    return ok;
}

bool sn_scene_derive_clip(sn_scene *scene, const sn_skeleton *skeleton, sn_clip_desc *clip,
                          const sn_clip_settings *settings, sn_error *error) {
    return check_clip(clip, skeleton, error) &&
           (!settings || sn_clip_settings_apply(settings, skeleton, clip, sn_scene_arena(scene), error));
}

/* `taken` has a zeroed flag for each slot. */
static bool merge_tracks(sn_clip_desc *clip, const sn_track *tracks, uint32_t count, const sn_skeleton *skeleton,
                         bool *taken, sn_scene *scene, sn_error *error) {
    sn_track *merged = sn_scene_alloc(scene, (size_t)clip->track_count + count, sizeof *merged, error);
    if (!merged) return false;
    for (uint32_t i = 0; i < count; i++) {
        size_t slot = sn_track_slot(skeleton, tracks[i].target, tracks[i].channel);
        if (taken[slot])
            return SN_FAIL(error, SN_ERROR_INVALID, "track %u drives the same values of '%.200s' as an earlier one",
                           (unsigned)i,
                           tracks[i].channel == SN_CHANNEL_MORPH ? skeleton->morphs[tracks[i].target].name
                                                                 : skeleton->nodes[tracks[i].target].name);
        taken[slot] = true;
        merged[i] = tracks[i];
        if (!sn_scene_own_keys(scene, &merged[i], error)) return false;
    }
    sn_clip_desc added = {.tracks = tracks, .track_count = count};
    clip->duration = fmax(sn_clip_desc_duration(clip), sn_clip_desc_duration(&added));
    for (uint32_t i = 0; i < clip->track_count; i++)
        if (!taken[sn_track_slot(skeleton, clip->tracks[i].target, clip->tracks[i].channel)])
            merged[count++] = clip->tracks[i];
    clip->tracks = merged;
    clip->track_count = count;
    return true;
}

bool sn_scene_set_tracks(sn_scene *scene, const sn_skeleton *skeleton, sn_clip_desc *clip, const sn_track *tracks,
                         uint32_t count, sn_error *error) {
    if (!check_clip(clip, skeleton, error) || !check_tracks(tracks, count, skeleton, error)) return false;
    bool *taken = sn_alloc(sn_scene_allocator(scene), sn_track_slot_count(skeleton), sizeof *taken, error);
    bool ok = taken && merge_tracks(clip, tracks, count, skeleton, taken, scene, error);
    sn_free(taken);
    return ok;
}
