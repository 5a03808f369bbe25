/* Plays one clip at a time, and crossfades to the next. */
#ifndef SINEW_PLAYER_H
#define SINEW_PLAYER_H

#include "clip.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sn_player sn_player;

sn_player *sn_player_create(const sn_skeleton *skeleton, sn_error *error);
void sn_player_destroy(sn_player *player);

/* Starts `clip` with its own loop mode, fading over `fade` seconds from what is showing. A fade may interrupt another.
 * NULL fades to rest. Returns false, and changes nothing, for a clip of another skeleton. */
bool sn_player_play(sn_player *player, const sn_clip *clip, double fade);

const sn_clip *sn_player_clip(const sn_player *player);
void sn_player_set_loop(sn_player *player, sn_loop loop);

/* 1 at first; 0 pauses, and below 0 plays backward. */
void sn_player_set_speed(sn_player *player, double speed);
double sn_player_speed(const sn_player *player);

/* Jumps, passing no events. Progress runs from 0 to 1. */
void sn_player_seek(sn_player *player, double seconds);
void sn_player_set_progress(sn_player *player, double progress);
double sn_player_time(const sn_player *player);
double sn_player_progress(const sn_player *player);

/* Whether a clip that plays once has reached its end. */
bool sn_player_finished(const sn_player *player);

/* `report` hears the current clip's events during sn_player_advance. */
void sn_player_on_event(sn_player *player, sn_event_fn *report, void *user);

void sn_player_advance(sn_player *player, double seconds);

/* Writes the whole pose: what no clip covers is at rest. An additive clip is shown on the rest pose. */
void sn_player_sample(sn_player *player, sn_pose *pose);

#ifdef __cplusplus
}
#endif
#endif
