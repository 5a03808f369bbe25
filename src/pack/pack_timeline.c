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

void sn_pack_destroy_timelines(sn_pack *pack) {
    for (uint32_t i = pack->clip_count; i < pack->clip_list.names.count; i++)
        sn_clip_destroy((sn_clip *)pack->clip_list.clips[i]);
}

uint32_t sn_pack_timeline_count(const sn_pack *pack) { return pack->timeline_count; }

const sn_timeline *sn_pack_timeline(const sn_pack *pack, uint32_t index) {
    return index < pack->timeline_count ? sn_clip_timeline(pack->clip_list.clips[pack->clip_count + index]) : NULL;
}

const sn_timeline *sn_pack_find_timeline(const sn_pack *pack, const char *name, sn_error *error) {
    const sn_clip *found = sn_clips_find(pack->clip_list.clips + pack->clip_count, pack->timeline_count, name, NULL);
    if (!found) SN_LOOKUP(sn_timeline_desc, pack->timelines, pack->timeline_count, name, "timeline", error);
    return sn_clip_timeline(found);
}
