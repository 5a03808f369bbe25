/* Controls that are drawn and asked in one call, every frame. Units are the window's, from its top left corner. */
#ifndef SN_CLI_WIDGETS_H
#define SN_CLI_WIDGETS_H

#include "sinew/base.h"

typedef struct area {
    float x, y, width, height;
} area;

/* What the mouse has done since the last frame. */
typedef struct pointer {
    float x, y;
    float press_x, press_y; /* where its left button last went down */
    bool held, pressed;
    float wheel;
} pointer;

/* Colours are 0xRRGGBBAA. */
#define COLOR_PANEL 0x22262EFFU
#define COLOR_CONTROL 0x343A46FFU
#define COLOR_HOVER 0x434B5AFFU
#define COLOR_ACCENT 0x2F7BD9FFU
#define COLOR_TEXT 0xE8EBF0FFU
#define COLOR_FAINT 0x98A1B0FFU
#define COLOR_ALERT 0xB8382EFFU

typedef struct widgets widgets;

/* `scale` is pixels to a unit. */
widgets *widgets_create(float scale, sn_error *error);
void widgets_destroy(widgets *ui);

/* Draws into the bound framebuffer. */
void widgets_begin(widgets *ui, area window, const pointer *mouse);
void widgets_end(widgets *ui);

/* Until the next call, nothing outside is drawn or reacts. */
void widgets_clip(widgets *ui, area inside);

bool area_holds(area place, float x, float y);

void draw_box(widgets *ui, area place, float corner, uint32_t color);

/* On one line, cut short to fit. `align` runs from 0 at the left to 1 at the right. Returns the width. */
float draw_text(widgets *ui, area place, const char *text, float align, uint32_t color);

/* On as many lines as it takes. With a colour of 0 it only measures. Returns the height. */
float draw_paragraph(widgets *ui, area place, const char *text, uint32_t color);

/* Each returns whether it was clicked. */
bool button(widgets *ui, area place, const char *label, bool lit);
bool list_item(widgets *ui, area place, const char *label, const char *note, bool lit);
bool check_box(widgets *ui, area place, const char *label, bool checked);

/* Each returns whether the mouse is setting the value. */
bool drag_across(widgets *ui, area place, double *fraction);
bool slider(widgets *ui, area place, const char *label, double *value, double low, double high);

#endif
