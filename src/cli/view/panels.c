/* What surrounds the picture: the clips on the left, the model's controls on the right, and the transport below. */
#include "viewer.h"

#include <math.h>
#include <stdio.h>

enum { PANEL_WIDTH = 240, TRANSPORT_HEIGHT = 76, ROW = 24, GAP = 3, MARGIN = 10 };

static const sn_model *model_shown(const viewer *view) { return sn_pack_model(view->file.subject.playback.pack); }

area panels_picture(const viewer *view) {
    if (view->hide_panels) return view->window;
    float left = roundf(fminf(PANEL_WIDTH, view->window.width / 4));
    float right = model_shown(view)->mesh_count || model_shown(view)->morph_count || view->file.animator ? left : 0;
    return (area){left, 0, view->window.width - left - right,
                  view->window.height - TRANSPORT_HEIGHT - strips_height(view)};
}

area column_row(column *rows) {
    area row = rows->next;
    rows->next.y += ROW + GAP;
    return row;
}

void column_heading(column *rows, widgets *ui, const char *text) {
    rows->next.y += GAP;
    draw_text(ui, column_row(rows), text, 0, COLOR_FAINT);
}

typedef void panel_content(viewer *view, widgets *ui, column *rows);

static void draw_panel(viewer *view, widgets *ui, area place, int side, panel_content *content) {
    float *scroll = &view->scroll[side];
    if (area_holds(place, view->mouse.x, view->mouse.y)) *scroll -= 3 * (ROW + GAP) * view->mouse.wheel;
    *scroll = fmaxf(fminf(*scroll, view->extent[side] - place.height), 0);
    widgets_clip(ui, place);
    draw_box(ui, place, 0, COLOR_PANEL);
    float top = GAP - *scroll;
    column rows = {{place.x + MARGIN, top, place.width - 2 * MARGIN, ROW}};
    content(view, ui, &rows);
    float extent = view->extent[side] = rows.next.y - top + MARGIN;
    if (extent <= place.height) return;
    float thumb = fmaxf(place.height * place.height / extent, ROW);
    float along = *scroll / (extent - place.height);
    draw_box(ui, (area){place.x + place.width - 7, along * (place.height - thumb), 4, thumb}, 2, COLOR_HOVER);
    if (view->mouse.held && area_holds((area){place.x + place.width - MARGIN, 0, MARGIN, place.height},
                                       view->mouse.press_x, view->mouse.press_y))
        *scroll = (view->mouse.y - thumb / 2) / (place.height - thumb) * (extent - place.height);
}

static void list_playables(viewer *view, widgets *ui, column *rows) {
    static const char *const headings[] = {"", "CLIPS", "TIMELINES", "GRAPHS"};
    const document *file = &view->file;
    rows->next.y += MARGIN - GAP;
    for (uint32_t i = 0; i < file->playable_count; i++) {
        const playable *item = &file->playables[i];
        if (i && item->kind != item[-1].kind) column_heading(rows, ui, headings[item->kind]);
        char note[32] = "";
        if (item->clip) (void)snprintf(note, sizeof note, "%.2f s", sn_clip_duration(item->clip));
        area row = column_row(rows);
        if (i == file->current && view->reveal_current) {
            view->scroll[0] += fminf(row.y - 2 * ROW, 0) + fmaxf(row.y + 3 * ROW - view->picture.height, 0);
            view->reveal_current = false;
        }
        if (list_item(ui, row, item->name, note, i == file->current)) (void)viewer_play(view, i);
    }
}

/* One box for all the primitives of a node. */
static void list_meshes(viewer *view, widgets *ui, column *rows) {
    const sn_model *model = model_shown(view);
    bool *hidden = view->file.subject.hidden;
    if (model->mesh_count) column_heading(rows, ui, "MESHES");
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        int32_t node = model->meshes[i].node;
        if (i && model->meshes[i - 1].node == node) continue;
        char unnamed[32];
        (void)snprintf(unnamed, sizeof unnamed, "#%u", i);
        bool shown = !hidden[i];
        if (!check_box(ui, column_row(rows), *model->nodes[node].name ? model->nodes[node].name : unnamed, shown))
            continue;
        for (uint32_t k = i; k < model->mesh_count && model->meshes[k].node == node; k++) hidden[k] = shown;
    }
}

static void list_morphs(viewer *view, widgets *ui, column *rows) {
    const sn_model *model = model_shown(view);
    float *held = view->file.morphs;
    bool any_held = false;
    for (uint32_t i = 0; i < model->morph_count; i++) {
        const sn_morph *morph = &model->morphs[i];
        char text[120];
        (void)snprintf(text, sizeof text, "MORPHS  %s", model->nodes[morph->node < 0 ? 0 : morph->node].name);
        if (!i || morph->node != morph[-1].node) column_heading(rows, ui, morph->node < 0 ? "MORPHS" : text);
        (void)snprintf(text, sizeof text, "#%u", i);
        double weight = sn_pose_morph(sn_character_pose(view->file.subject.playback.character), (int32_t)i);
        if (slider(ui, column_row(rows), *morph->name ? morph->name : text, &weight, 0, 1)) held[i] = (float)weight;
        any_held |= !isnan(held[i]);
    }
    if (!any_held || !button(ui, column_row(rows), "Release the sliders", false)) return;
    for (uint32_t i = 0; i < model->morph_count; i++) held[i] = NAN;
}

static void list_controls(viewer *view, widgets *ui, column *rows) {
    if (view->file.animator) graph_controls_draw(view, ui, rows);
    list_meshes(view, ui, rows);
    list_morphs(view, ui, rows);
}

static area take(area *row, float width) {
    area taken = {row->x, row->y, width, row->height};
    row->x += width + 6;
    row->width -= width + 6;
    return taken;
}

static void draw_scrub_bar(viewer *view, widgets *ui, area bar) {
    double duration = viewer_duration(view);
    double progress = duration > 0 ? view->time / duration : 0;
    if (duration > 0 && drag_across(ui, bar, &progress)) viewer_seek(view, progress * duration);
    float middle = bar.y + bar.height / 2;
    draw_box(ui, (area){bar.x, middle - 3, bar.width, 6}, 3, COLOR_CONTROL);
    if (!(duration > 0)) return;
    draw_box(ui, (area){bar.x, middle - 3, bar.width * (float)progress, 6}, 3, COLOR_ACCENT);
    draw_box(ui, (area){bar.x + bar.width * (float)progress - 7, middle - 7, 14, 14}, 7, COLOR_TEXT);
}

static void draw_transport(viewer *view, widgets *ui, area place) {
    widgets_clip(ui, place);
    draw_box(ui, place, 0, 0x1A1D23FF);
    float lanes = strips_height(view);
    area bar = {place.x + MARGIN, place.y + MARGIN + lanes, place.width - 3 * MARGIN, ROW};
    area clock = take(&bar, 130);
    char text[64];
    if (view->file.animator)
        (void)snprintf(text, sizeof text, "%.2f s", view->time);
    else
        (void)snprintf(text, sizeof text, "%.2f / %.2f s", view->time, viewer_duration(view));
    draw_text(ui, clock, text, 0, COLOR_TEXT);
    draw_scrub_bar(view, ui, bar);
    if (lanes > 0)
        strips_draw(view, ui, (area){clock.x, clock.y - lanes, clock.width, lanes},
                    (area){bar.x, bar.y - lanes, bar.width, lanes});

    area row = {clock.x, clock.y + ROW + 6, place.width - 2 * MARGIN, ROW + 2};
    if (button(ui, take(&row, 62), view->paused ? "Play" : "Pause", false)) viewer_toggle_pause(view);
    if (button(ui, take(&row, 62), "Rewind", false)) viewer_seek(view, 0);
    slider(ui, take(&row, 130), "Speed", &view->speed, 0, MAX_SPEED);
    view->once ^= button(ui, take(&row, 52), "Loop", !view->once);
    view->settings.skeleton ^= button(ui, take(&row, 76), "Skeleton", view->settings.skeleton);
    if (button(ui, take(&row, 52), "Path", view->settings.path)) viewer_toggle_path(view);
    view->settings.no_grid ^= button(ui, take(&row, 52), "Grid", !view->settings.no_grid);
    view->show_help ^= button(ui, take(&row, 52), "Keys", view->show_help);
    draw_text(ui, row, sn_gl_device(), 1, COLOR_FAINT);
}

static void draw_help(widgets *ui, area picture) {
    const float line = 20;
    float count = 0;
    while (viewer_keys[(int)count][0]) count++;
    area card = {picture.x + MARGIN, picture.y + MARGIN, 340, count * line + 2 * MARGIN};
    draw_box(ui, card, 8, 0x22262EEE);
    for (int i = 0; viewer_keys[i][0]; i++) {
        area row = {card.x + MARGIN, card.y + MARGIN + (float)i * line, card.width - 2 * MARGIN, line};
        draw_text(ui, take(&row, 90), viewer_keys[i][0], 0, COLOR_FAINT);
        draw_text(ui, row, viewer_keys[i][1], 0, COLOR_TEXT);
    }
}

static void draw_failure(widgets *ui, area picture, const char *message) {
    area text = {picture.x + 2 * MARGIN, 0, picture.width - 4 * MARGIN, 0};
    float height = draw_paragraph(ui, text, message, 0);
    text.y = picture.height - height - 2 * MARGIN;
    draw_box(ui, (area){text.x - MARGIN, text.y - MARGIN, text.width + 2 * MARGIN, height + 2 * MARGIN}, 6,
             COLOR_ALERT);
    draw_paragraph(ui, text, message, COLOR_TEXT);
}

void panels_draw(viewer *view, widgets *ui) {
    area picture = view->picture;
    area window = view->window;
    widgets_begin(ui, window, &view->mouse);
    if (*view->failure) draw_failure(ui, picture, view->failure);
    if (view->show_help) draw_help(ui, picture);
    if (!view->hide_panels) {
        float right = picture.x + picture.width;
        draw_transport(view, ui, (area){0, picture.height, window.width, window.height - picture.height});
        draw_panel(view, ui, (area){right, 0, window.width - right, picture.height}, 1, list_controls);
        draw_panel(view, ui, (area){0, 0, picture.x, picture.height}, 0, list_playables);
    }
    widgets_end(ui);
}
