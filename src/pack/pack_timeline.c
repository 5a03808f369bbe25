/* A timeline's records in a pack. Offsets are not stored: they are found on opening, from the clips as packed. */
#include "pack/pack.h"

#include "base/algebra.h"
#include "base/lookup.h"

/* Most of a strip's numbers are 0, so a bit for each says whether it follows. */
static void archive_strip(sn_archive *archive, sn_strip *strip) {
    double influence = strip->influence;
    double *const numbers[] = {&strip->start,  &strip->overlap,  &strip->from,      &strip->to, &strip->speed,
                               &strip->repeat, &strip->blend_in, &strip->blend_out, &influence};
    bool *const flags[] = {&strip->after, &strip->reverse, &strip->transition,
                           &strip->mute,  &strip->add,     &strip->release};
    const size_t first_flag = SN_COUNT_OF(numbers);
    uint32_t bits = 0;
    for (size_t i = 0; i < SN_COUNT_OF(numbers); i++) bits |= (uint32_t)(*numbers[i] != 0) << i;
    for (size_t i = 0; i < SN_COUNT_OF(flags); i++) bits |= (uint32_t)*flags[i] << (first_flag + i);
    SN_ARCHIVE_ENUM(archive, bits, (1U << (first_flag + SN_COUNT_OF(flags))) - 1);
    for (size_t i = 0; i < SN_COUNT_OF(numbers); i++)
        if (bits >> i & 1) sn_archive_double(archive, numbers[i]);
    if (archive->reading) {
        for (size_t i = 0; i < SN_COUNT_OF(flags); i++) *flags[i] = bits >> (first_flag + i) & 1;
        strip->influence = (float)dclamp(influence, -1e9, 1e9);
    }
    sn_archive_name(archive, &strip->clip);
    sn_archive_text(archive, &strip->pin);
    SN_ARCHIVE_ENUM(archive, strip->curve, SN_CURVE_LAST);
    SN_ARCHIVE_ENUM(archive, strip->match, SN_MATCH_FULL);
}

static void archive_timeline_track(sn_archive *archive, sn_timeline_track *track) {
    sn_archive_name(archive, &track->name);
    sn_archive_bool(archive, &track->mute);
    sn_archive_bool(archive, &track->solo);
    SN_ARCHIVE_LIST(archive, sn_mask_entry, track->mask, track->mask_count, sn_archive_mask_entry);
    SN_ARCHIVE_LIST(archive, sn_strip, track->strips, track->strip_count, archive_strip);
}

void sn_archive_timeline(sn_archive *archive, sn_timeline_desc *timeline) {
    sn_archive_name(archive, &timeline->name);
    SN_ARCHIVE_ENUM(archive, timeline->loop, SN_LOOP_PING_PONG);
    SN_ARCHIVE_LIST(archive, sn_timeline_track, timeline->tracks, timeline->track_count, archive_timeline_track);
}

static bool timelines_check_work(const sn_skeleton *skeleton, const sn_timeline_desc *descs, uint32_t count,
                                 sn_error *error) {
    uint64_t items = count;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t t = 0; t < descs[i].track_count; t++) items += 1 + (uint64_t)descs[i].tracks[t].strip_count;
    uint32_t values = sn_skeleton_node_count(skeleton) + sn_skeleton_morph_count(skeleton);
    if (!values || items <= SN_MAX_TIMELINE_WORK / values) return true;
    return SN_FAIL(error, SN_ERROR_LIMIT,
                   "with %u nodes and morphs, the timelines may have %u strips and tracks in all", (unsigned)values,
                   (unsigned)(SN_MAX_TIMELINE_WORK / values));
}

bool sn_timelines_create(const sn_skeleton *skeleton, const sn_timeline_desc *descs, uint32_t count,
                         const sn_clip **clips, uint32_t clip_count, sn_error *error) {
    if (!timelines_check_work(skeleton, descs, count, error)) return false;
    for (uint32_t i = 0; i < count; i++) {
        clips[clip_count + i] = sn_timeline_clip(sn_timeline_create(skeleton, &descs[i], clips, clip_count + i, error));
        if (!clips[clip_count + i]) return false;
    }
    return true;
}

void sn_pack_destroy_timelines(sn_pack *pack) {
    for (uint32_t i = 0; pack->clip_list && i < pack->timeline_count; i++)
        sn_clip_destroy((sn_clip *)pack->clip_list[pack->clip_count + i]);
}

uint32_t sn_pack_timeline_count(const sn_pack *pack) { return pack->timeline_count; }

const sn_timeline *sn_pack_timeline(const sn_pack *pack, uint32_t index) {
    return index < pack->timeline_count ? sn_clip_timeline(pack->clip_list[pack->clip_count + index]) : NULL;
}

const sn_timeline *sn_pack_find_timeline(const sn_pack *pack, const char *name, sn_error *error) {
    const sn_clip *found = sn_clips_find(pack->clip_list + pack->clip_count, pack->timeline_count, name, NULL);
    if (!found) SN_LOOKUP(sn_timeline_desc, pack->timelines, pack->timeline_count, name, "timeline", error);
    return sn_clip_timeline(found);
}
