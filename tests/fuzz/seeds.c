/* Sound inputs of each kind. Those in Sinew's own formats are made anew, so they follow the encoder. */
#include "seeds.h"

#include "clip/spline/spline.h"
#include "support/support.h"

sn_bytes build_data(const char *path, bool exact) {
    sn_error error;
    sn_bytes pack = {0};
    sn_scene *scene = sn_import(path, NULL, &error);
    if (!scene || !sn_build(scene, &(sn_build_desc){.exact = exact, .threads = 1}, &pack, &error))
        fail_msg("%s", error.message);
    sn_scene_destroy(scene);
    return pack;
}

static sn_track waving_track(uint64_t *seed, sn_scene *scene, int32_t target, sn_channel channel, uint32_t keys) {
    size_t width = sn_channel_width(channel);
    float *values = sn_scene_alloc(scene, keys * width, sizeof *values, NULL);
    float reach = random_below(seed, 8) ? 1 : 300;
    for (size_t i = 0; i < width; i++) {
        float middle = random_between(seed, 0.5F, 1);
        float pace = random_below(seed, 3) ? random_between(seed, 0, 0.2F) : 0;
        for (size_t key = 0; key < keys; key++)
            values[key * width + i] =
                middle + (channel == SN_CHANNEL_POSITION ? reach : 0.4F) * sinf(pace * (float)key);
    }
    for (size_t key = 0; key < keys && channel == SN_CHANNEL_ROTATION; key++) {
        sn_quat unit = quat_normalize(quat_load(values + 4 * key));
        memcpy(values + 4 * key, &unit, sizeof unit);
    }
    return (sn_track){.target = target, .channel = channel, .key_count = keys, .rate = 30, .values = values};
}

sn_bytes make_page(uint64_t seed) {
    enum { MOST_TRACKS = 40, MOST_KEYS = 50 };
    sn_scene *scene = fuzz_page_scene();
    sn_skeleton *skeleton = sn_scene_skeleton(scene, NULL);
    bool uneven = seed % 4 == 3;
    uint32_t keys = 10 + random_below(&seed, MOST_KEYS - 10);
    uint32_t rarity = 2 + random_below(&seed, 10);
    float times[MOST_KEYS];
    for (uint32_t key = 0; key < keys; key++) times[key] = ((float)key + random_between(&seed, 0, 0.5F)) / 30;
    sn_track tracks[MOST_TRACKS];
    sn_clip_desc desc = {.name = "page", .tracks = tracks};
    for (sn_channel channel = SN_CHANNEL_POSITION; channel <= SN_CHANNEL_MORPH; channel++) {
        uint32_t targets = channel == SN_CHANNEL_MORPH ? scene->model.morph_count : scene->model.node_count;
        for (uint32_t target = 0; target < targets && desc.track_count < MOST_TRACKS; target++) {
            if (desc.track_count && random_below(&seed, rarity)) continue;
            tracks[desc.track_count] = waving_track(&seed, scene, (int32_t)target, channel, keys);
            tracks[desc.track_count++].times = uneven ? times : NULL;
        }
    }
    sn_clip *clip = sn_clip_compress(skeleton, &desc, &(sn_compress_desc){.precision = 0.002, .threads = 1}, NULL);
    assert_true(clip && clip->kind == &sn_spline_kind);
    sn_bytes page = {.size = sn_spline_size(clip->data)};
    page.data = memcpy(sn_alloc(NULL, page.size, 1, NULL), clip->data, page.size);
    sn_clip_destroy(clip);
    sn_skeleton_destroy(skeleton);
    sn_scene_destroy(scene);
    return page;
}
