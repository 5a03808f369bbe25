#include "bake/morph_links.h"

#include "bake/scene.h"
#include "character/outfit.h"

#include <string.h>

/* `driving` has a slot for each morph. */
static bool add_followers(sn_scene *scene, sn_clip_desc *clip, const sn_track **driving, sn_error *error) {
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const sn_track *track = &clip->tracks[i];
        if (track->channel == SN_CHANNEL_MORPH && (uint32_t)track->target < scene->model.morph_count)
            driving[track->target] = track;
    }
    sn_track *tracks = NULL;
    for (uint32_t i = 0; i < scene->morph_link_count; i++) {
        sn_morph_link link = scene->morph_links[i];
        if (driving[link.follower] || !driving[link.leader]) continue;
        if (!tracks) {
            tracks = sn_scene_alloc(scene, (size_t)clip->track_count + scene->morph_link_count, sizeof *tracks, error);
            if (!tracks) return false;
            clip->tracks = memcpy(tracks, clip->tracks, clip->track_count * sizeof *tracks);
        }
        tracks[clip->track_count] = *driving[link.leader];
        tracks[clip->track_count++].target = link.follower;
    }
    return true;
}

bool sn_scene_link_tracks(sn_scene *scene, sn_clip_desc *clip, sn_error *error) {
    if (!scene->morph_link_count) return true;
    const sn_track **driving = sn_alloc(sn_scene_allocator(scene), scene->model.morph_count, sizeof *driving, error);
    bool done = driving && add_followers(scene, clip, driving, error);
    sn_free((void *)driving);
    return done;
}

static bool add_link(sn_scene *scene, sn_morph_link link, sn_error *error) {
    sn_morph_link *links =
        sn_scene_grow(scene, (void *)scene->morph_links, scene->morph_link_count, sizeof *links, error);
    if (!links) return false;
    links[scene->morph_link_count++] = link;
    scene->morph_links = links;
    scene->model.morphs[link.follower].rest = scene->model.morphs[link.leader].rest;
    return true;
}

bool sn_scene_link_morphs(sn_scene *scene, const sn_skeleton *before, sn_error *error) {
    uint32_t earlier_links = scene->morph_link_count;
    uint32_t first = sn_skeleton_morph_count(before);
    uint32_t count = scene->model.morph_count - first;
    if (!count) return true;
    int32_t *leaders = sn_alloc_raw(sn_scene_allocator(scene), count, sizeof *leaders, error);
    bool ok = leaders && sn_find_morph_leaders(before, scene->model.morphs + first, count, leaders, error);
    for (uint32_t i = 0; ok && i < count; i++)
        if (leaders[i] != SN_NONE) ok = add_link(scene, (sn_morph_link){(int32_t)(first + i), leaders[i]}, error);
    sn_free(leaders);
    for (uint32_t i = 0; ok && scene->morph_link_count > earlier_links && i < scene->clip_count; i++)
        ok = sn_scene_link_tracks(scene, &scene->clips[i], error);
    return ok;
}
