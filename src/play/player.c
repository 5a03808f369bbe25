#include "play/player.h"

#include "base/algebra.h"
#include "clip/clip.h"
#include "rig/rig.h"

void sn_player_init(sn_player *player, sn_pose *frozen) {
    *player = (sn_player){.speed = 1, .skeleton = frozen->skeleton, .frozen = frozen};
}

sn_player *sn_player_create(const sn_skeleton *skeleton, sn_error *error) {
    size_t head = sn_align_up(sizeof(sn_player), SN_POSE_ALIGNMENT);
    void *block = sn_alloc_raw(sn_skeleton_allocator(skeleton), 1, head + sn_pose_size(skeleton), error);
    if (block) sn_player_init(block, sn_pose_init((uint8_t *)block + head, skeleton));
    return block;
}

void sn_player_destroy(sn_player *player) { sn_free(player); }

static double playhead_time(const sn_playhead *head) {
    return head->clip ? sn_loop_time(head->loop, head->clip->duration, head->time) : 0;
}

static void playhead_advance(sn_playhead *head, double seconds) {
    if (!head->clip || !isfinite(head->time + seconds)) return;
    head->time += seconds;
    if (head->loop == SN_LOOP_ONCE) head->time = playhead_time(head);
}

static void playhead_sample(const sn_playhead *head, sn_pose *pose) {
    if (!head->clip) {
        sn_pose_reset(pose);
        return;
    }
    sn_clip_sample_whole(head->clip, playhead_time(head), pose);
    if (head->clip->additive) sn_pose_add(pose->skeleton->rest, pose, 1, NULL, pose);
}

static void player_sample_fade(const sn_player *player, sn_pose *pose) {
    sn_scratch stack;
    sn_pose *entering;
    if (player->from_frozen)
        sn_pose_copy(player->frozen, pose);
    else
        playhead_sample(&player->previous, pose);
    sn_pose_temporaries(pose, &stack, &entering, 1);
    playhead_sample(&player->current, entering);
    sn_pose_mix(pose, entering, (float)(1 - player->fade_left / player->fade_length), NULL, pose);
}

void sn_player_sample(sn_player *player, sn_pose *pose) {
    if (pose->skeleton != player->skeleton) return;
    if (player->fade_left > 0)
        player_sample_fade(player, pose);
    else
        playhead_sample(&player->current, pose);
}

bool sn_player_play(sn_player *player, const sn_clip *clip, double fade) {
    if (clip && clip->skeleton != player->skeleton) return false;
    fade = isfinite(fade) && fade > 0 ? fade : 0;
    bool interrupts = player->fade_left > 0 && fade > 0;
    if (interrupts) player_sample_fade(player, player->frozen);
    player->from_frozen = interrupts;
    player->previous = player->current;
    player->current =
        (sn_playhead){clip, clip && player->speed < 0 ? clip->duration : 0, clip ? clip->loop : SN_LOOP_REPEAT};
    player->fade_left = player->fade_length = fade;
    player->starting = true;
    return true;
}

void sn_player_advance(sn_player *player, double seconds) {
    if (!isfinite(seconds)) return;
    sn_playhead *head = &player->current;
    sn_span span = {.from = head->time, .includes_from = player->starting};
    playhead_advance(head, seconds * player->speed);
    span.to = head->time;
    player->starting = false;
    if (player->fade_left > 0) {
        playhead_advance(&player->previous, seconds * player->speed);
        player->fade_left -= fabs(seconds);
    }
    if (player->report && head->clip) sn_clip_events(head->clip, head->loop, span, player->report, player->user);
}

const sn_clip *sn_player_clip(const sn_player *player) { return player->current.clip; }
double sn_player_speed(const sn_player *player) { return player->speed; }
double sn_player_time(const sn_player *player) { return playhead_time(&player->current); }

static double player_duration(const sn_player *player) {
    return player->current.clip ? player->current.clip->duration : 0;
}

void sn_player_set_loop(sn_player *player, sn_loop loop) {
    if (loop == player->current.loop) return;
    player->current.time = sn_player_time(player);
    player->current.loop = loop;
}

void sn_player_set_speed(sn_player *player, double speed) { player->speed = isfinite(speed) ? speed : 0; }

void sn_player_seek(sn_player *player, double seconds) {
    player->current.time = 0;
    playhead_advance(&player->current, seconds);
    player->starting = true;
}

void sn_player_set_progress(sn_player *player, double progress) {
    sn_player_seek(player, dclamp(progress, 0, 1) * player_duration(player));
}

double sn_player_progress(const sn_player *player) {
    double duration = player_duration(player);
    return duration > 0 ? sn_player_time(player) / duration : 1;
}

bool sn_player_finished(const sn_player *player) {
    const sn_playhead *head = &player->current;
    if (!head->clip) return true;
    return head->loop == SN_LOOP_ONCE && (player->speed < 0 ? head->time <= 0 : head->time >= head->clip->duration);
}

void sn_player_on_event(sn_player *player, sn_event_fn *report, void *user) {
    player->report = report;
    player->user = user;
}
