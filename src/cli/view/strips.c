/* A timeline's tracks, as lanes over the scrub bar. */
#include "viewer.h"

#include "sinew/timeline.h"

#include <math.h>
#include <stdio.h>

enum { LANE = 34 };

static const sn_timeline *current_timeline(const viewer *view) {
    const sn_clip *clip = view->file.playables[view->file.current].clip;
    return clip ? sn_clip_timeline(clip) : NULL;
}

float strips_height(const viewer *view) {
    const sn_timeline *timeline = current_timeline(view);
    return timeline ? roundf(fminf((float)(LANE * sn_timeline_track_count(timeline)), view->window.height / 3)) : 0;
}

/* Every other strip lies lower, so that a crossfade shows both. */
static void draw_lane(const viewer *view, widgets *ui, uint32_t track, area lane) {
    const sn_timeline *timeline = current_timeline(view);
    const sn_node *nodes = sn_pack_model(view->file.subject.playback.pack)->nodes;
    double scale = lane.width / viewer_duration(view);
    uint32_t count = sn_timeline_strip_count(timeline, track);
    uint32_t stride = count / (uint32_t)(lane.width + 1) + 1; /* no more strips than pixels */
    for (uint32_t i = 0; i < count; i += stride) {
        sn_strip_info info = sn_timeline_strip(timeline, track, i);
        sn_strip_info next = sn_timeline_strip(timeline, track, i + 1);
        area box = {lane.x + (float)(info.strip.start * scale), lane.y + (i % 2 ? lane.height / 4 : 0),
                    fmaxf((float)((info.end - info.strip.start) * scale) - 1, 1), lane.height * 3 / 4};
        bool plays = sn_timeline_track_plays(timeline, track) && !info.strip.mute;
        draw_box(ui, box, 3, plays ? strip_color(i + 2 * track) : COLOR_HOVER);
        float fade = (float)((info.fade_end - info.fade_start) * scale);
        draw_box(ui, (area){lane.x + (float)(info.fade_start * scale), box.y, fade, box.height}, 3, 0xFFFFFF48);

        char label[160];
        bool pinned = info.pinned != SN_NONE;
        (void)snprintf(label, sizeof label, "%s%s%s", info.strip.clip, pinned ? "  · pin " : "",
                       pinned ? nodes[info.pinned].name : "");
        if (next.id) box.width = fminf(box.width, (float)((next.strip.start - info.strip.start) * scale));
        if (box.height >= 12) draw_text(ui, (area){box.x + 6, box.y, box.width - 8, box.height}, label, 0, COLOR_TEXT);
    }
}

void strips_draw(viewer *view, widgets *ui, area labels, area lanes) {
    const sn_timeline *timeline = current_timeline(view);
    uint32_t count = sn_timeline_track_count(timeline);
    double duration = viewer_duration(view);
    if (!(duration > 0)) return;
    float height = lanes.height / (float)count;
    for (uint32_t track = 0; track < count; track++) {
        area lane = {lanes.x, lanes.y + (float)(count - 1 - track) * height, lanes.width, height * 0.88F};
        const char *name = sn_timeline_track_name(timeline, track);
        char number[32];
        (void)snprintf(number, sizeof number, "Track %u", track);
        if (height >= 14)
            draw_text(ui, (area){labels.x, lane.y, labels.width, lane.height}, *name ? name : number, 0, COLOR_FAINT);
        draw_box(ui, lane, 3, COLOR_PANEL);
        draw_lane(view, ui, track, lane);
    }
    double progress = view->time / duration;
    if (drag_across(ui, lanes, &progress)) viewer_seek(view, progress * duration);
    draw_box(ui, (area){lanes.x + lanes.width * (float)progress - 1, lanes.y - 4, 2, lanes.height + 12}, 0, COLOR_TEXT);
}
