/* A clip's records in a pack. */
#include "clip/stream.h"
#include "pack/pack.h"

/* Larger values count back to the track whose key times are shared. */
enum { TIMES_FROM_RATE, TIMES_OWN };

static void archive_track(sn_archive *archive, sn_track *tracks, uint32_t index) {
    sn_track *track = &tracks[index];
    sn_archive_index(archive, &track->target);
    SN_ARCHIVE_ENUM(archive, track->channel, SN_CHANNEL_EULER);
    SN_ARCHIVE_ENUM(archive, track->interpolation, SN_SMOOTH);
    if (track->channel == SN_CHANNEL_EULER) SN_ARCHIVE_ENUM(archive, track->order, SN_EULER_ZYX);

    uint32_t times = track->times ? TIMES_OWN + sn_tracks_same_times(tracks, index) : TIMES_FROM_RATE;
    SN_ARCHIVE_ENUM(archive, times, TIMES_OWN + index);
    if (times <= TIMES_OWN) sn_archive_u32(archive, &track->key_count);
    if (times == TIMES_FROM_RATE) sn_archive_double(archive, &track->rate);
    if (times == TIMES_OWN) SN_ARCHIVE_BLOCK(archive, track->times, track->key_count);
    if (times > TIMES_OWN && archive->reading) {
        track->key_count = tracks[index - (times - TIMES_OWN)].key_count;
        track->times = tracks[index - (times - TIMES_OWN)].times;
    }
    SN_ARCHIVE_BLOCK(archive, track->values, (uint64_t)track->key_count * sn_track_key_width(track));
}

static void archive_event(sn_archive *archive, sn_event *event) {
    sn_archive_double(archive, &event->time);
    sn_archive_name(archive, &event->name);
}

enum { STORAGE_NONE, STORAGE_WHOLE, STORAGE_HEAD };

/* A compressed clip's head, and its pages too unless they follow the resident part. */
static void archive_storage(sn_archive *archive, sn_clip *clip) {
    uint32_t storage = clip->kind == &sn_spline_kind  ? STORAGE_WHOLE
                       : clip->kind == &sn_paged_kind ? STORAGE_HEAD
                                                      : STORAGE_NONE;
    SN_ARCHIVE_ENUM(archive, storage, STORAGE_HEAD);
    if (storage == STORAGE_NONE) return;
    const uint8_t *bytes = clip->kind == &sn_paged_kind ? ((const sn_paged *)clip->data)->head : clip->data;
    uint64_t size = !bytes ? 0 : storage == STORAGE_HEAD ? sn_spline_read_head(bytes).size : sn_spline_size(bytes);
    sn_archive_u64(archive, &size);
    SN_ARCHIVE_BLOCK(archive, bytes, size);
    if (!archive->reading || archive->failed) return;

    if (!sn_spline_head_fits(bytes, (size_t)size)) {
        sn_archive_refuse(archive, "a clip's page table is not sound");
    } else if (storage == STORAGE_WHOLE) {
        sn_spline_head head = sn_spline_read_head(bytes);
        if (size - head.size != sn_spline_page_offset(&head, head.page_count))
            sn_archive_refuse(archive, "a clip's pages have the wrong size");
        clip->kind = &sn_spline_kind;
        clip->data = bytes;
    } else {
        clip->kind = &sn_paged_kind;
        clip->data = sn_arena_copy(archive->arena, &(sn_paged){.head = bytes}, 1, sizeof(sn_paged), archive->error);
        archive->failed = !clip->data;
    }
}

bool sn_pack_check_clip(const sn_clip *clip, sn_error *error) {
    if (!sn_clip_validate(clip, error)) return false;
    if (!clip->kind) return true;
    bool whole = clip->kind == &sn_spline_kind;
    const uint8_t *bytes = whole ? clip->data : ((const sn_paged *)clip->data)->head;
    sn_spline_head head = sn_spline_read_head(bytes);
    return (sn_spline_check_head(&head, clip->skeleton, error) &&
            (!whole || sn_spline_check_pages(&head, bytes + head.size, clip->skeleton, error))) ||
           SN_FAIL_AT(error, "clip '%.200s'", clip->name);
}

void sn_archive_clip(sn_archive *archive, sn_clip *clip) {
    sn_archive_name(archive, &clip->name);
    sn_archive_double(archive, &clip->duration);
    SN_ARCHIVE_ENUM(archive, clip->loop, SN_LOOP_PING_PONG);
    sn_archive_bool(archive, &clip->additive);
    SN_ARCHIVE_LIST(archive, sn_event, clip->events, clip->event_count, archive_event);

    sn_track *tracks = sn_archive_list(archive, clip->tracks, &clip->track_count, sizeof *tracks);
    if (archive->reading) clip->tracks = tracks;
    for (uint32_t i = 0; i < clip->track_count && !archive->failed; i++) archive_track(archive, tracks, i);
    archive_storage(archive, clip);
}
