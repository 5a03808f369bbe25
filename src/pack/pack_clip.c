/* A clip's records in a pack. */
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

void sn_archive_clip(sn_archive *archive, sn_clip *clip) {
    sn_archive_name(archive, &clip->name);
    sn_archive_double(archive, &clip->duration);
    SN_ARCHIVE_ENUM(archive, clip->loop, SN_LOOP_PING_PONG);
    sn_archive_bool(archive, &clip->additive);
    SN_ARCHIVE_LIST(archive, sn_event, clip->events, clip->event_count, archive_event);

    sn_track *tracks = sn_archive_list(archive, clip->tracks, &clip->track_count, sizeof *tracks);
    if (archive->reading) clip->tracks = tracks;
    for (uint32_t i = 0; i < clip->track_count && !archive->failed; i++) archive_track(archive, tracks, i);
}
