#ifndef SN_PLAY_PLAYER_H
#define SN_PLAY_PLAYER_H

#include "sinew/player.h"

typedef struct sn_playhead {
    const sn_clip *clip; /* NULL is the rest pose */
    double time;         /* not wrapped by the loop */
    sn_loop loop;
} sn_playhead;

struct sn_player {
    sn_playhead current;
    double speed;
    double fade_left; /* seconds */
    sn_event_fn *report;
    bool starting;    /* nothing has been passed yet, so an event at the very start is due */
    bool from_frozen; /* the fade starts from `frozen`, not from `previous` */

    double fade_length;
    sn_playhead previous;
    void *user;
    const sn_skeleton *skeleton;
    sn_pose *frozen; /* the mix that was showing when a fade was interrupted */
};

/* For a player inside another object. `frozen` is a pose for its use. */
void sn_player_init(sn_player *player, sn_pose *frozen);

#endif
