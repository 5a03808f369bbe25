#include "widgets.h"

#include "glyphs.h"
#include "sinew/gl.h"

#include <GLES3/gl3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 2048, FONT_SIZE = 13, LINE_HEIGHT = 18, PADDING = 8 };

/* In pixels. A negative corner marks a letter, which is at `source` in the atlas. */
typedef struct quad {
    area place;
    float source[2], corner;
    uint8_t color[4];
} quad;

struct widgets {
    float scale;
    glyphs *letters;
    GLuint program, vertex_array, buffer;
    area window, clip;
    pointer mouse;
    quad quads[BATCH];
    int quad_count;
};

static const char vertex_text[] = "#version 300 es\n"
                                  "layout(location = 0) in vec4 a_Place;\n"
                                  "layout(location = 1) in vec3 a_Source;\n"
                                  "layout(location = 2) in vec4 a_Color;\n"
                                  "uniform vec2 u_window;\n"
                                  "out vec2 v_At;\n"
                                  "flat out vec2 v_Size;\n"
                                  "flat out vec3 v_Source;\n"
                                  "flat out vec4 v_Color;\n"
                                  "void main() {\n"
                                  "    v_At = vec2(gl_VertexID & 1, gl_VertexID >> 1) * a_Place.zw;\n"
                                  "    v_Size = a_Place.zw, v_Source = a_Source, v_Color = a_Color;\n"
                                  "    vec2 at = (a_Place.xy + v_At) / u_window * 2.0 - 1.0;\n"
                                  "    gl_Position = vec4(at.x, -at.y, 0.0, 1.0);\n"
                                  "}\n";

static const char fragment_text[] =
    "#version 300 es\n"
    "precision highp float;\n"
    "uniform sampler2D u_atlas;\n"
    "in vec2 v_At;\n"
    "flat in vec2 v_Size;\n"
    "flat in vec3 v_Source;\n"
    "flat in vec4 v_Color;\n"
    "out vec4 o_Color;\n"
    "void main() {\n"
    "    vec2 past = max(abs(v_At - 0.5 * v_Size) - 0.5 * v_Size + v_Source.z, 0.0);\n"
    "    float box = v_Source.z > 0.0 ? clamp(v_Source.z + 0.5 - length(past), 0.0, 1.0) : 1.0;\n"
    "    float cover = v_Source.z < 0.0 ? texelFetch(u_atlas, ivec2(v_Source.xy + v_At), 0).r : box;\n"
    "    o_Color = vec4(v_Color.rgb, v_Color.a * cover);\n"
    "}\n";

static void describe_quads(widgets *ui) {
    glGenVertexArrays(1, &ui->vertex_array);
    glGenBuffers(1, &ui->buffer);
    glBindVertexArray(ui->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, ui->buffer);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, sizeof(quad), NULL);
    // NOLINTBEGIN(performance-no-int-to-ptr)
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof(quad), (void *)offsetof(quad, source));
    glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(quad), (void *)offsetof(quad, color));
    // NOLINTEND(performance-no-int-to-ptr)
    for (GLuint i = 0; i < 3; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribDivisor(i, 1);
    }
    glBindVertexArray(0);
}

widgets *widgets_create(float scale, sn_error *error) {
    widgets *ui = calloc(1, sizeof *ui);
    if (!ui) {
        *error = (sn_error){SN_ERROR_MEMORY, "out of memory"};
        return NULL;
    }
    ui->scale = scale;
    ui->letters = glyphs_create(FONT_SIZE * scale);
    if (ui->letters)
        ui->program = sn_gl_program_create(vertex_text, fragment_text, error);
    else
        *error =
            (sn_error){SN_ERROR_IO, "no TrueType font is installed; on Debian or Ubuntu, install fonts-dejavu-core"};
    describe_quads(ui);
    if (ui->program) return ui;
    widgets_destroy(ui);
    return NULL;
}

void widgets_destroy(widgets *ui) {
    if (!ui) return;
    glyphs_destroy(ui->letters);
    glDeleteProgram(ui->program);
    glDeleteVertexArrays(1, &ui->vertex_array);
    glDeleteBuffers(1, &ui->buffer);
    free(ui);
}

static area in_pixels(const widgets *ui, area place) {
    float x = roundf(place.x * ui->scale);
    float y = roundf(place.y * ui->scale);
    return (area){x, y, fmaxf(roundf((place.x + place.width) * ui->scale) - x, 0),
                  fmaxf(roundf((place.y + place.height) * ui->scale) - y, 0)};
}

static void flush(widgets *ui) {
    area window = in_pixels(ui, ui->window);
    area clip = in_pixels(ui, ui->clip);
    glViewport(0, 0, (GLsizei)window.width, (GLsizei)window.height);
    glScissor((GLint)clip.x, (GLint)(window.height - clip.y - clip.height), (GLsizei)clip.width, (GLsizei)clip.height);
    glUniform2f(glGetUniformLocation(ui->program, "u_window"), window.width, window.height);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(ui->quad_count * sizeof(quad)), ui->quads, GL_STREAM_DRAW);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, ui->quad_count);
    ui->quad_count = 0;
}

void widgets_begin(widgets *ui, area window, const pointer *mouse) {
    ui->window = ui->clip = window;
    ui->mouse = *mouse;
    glUseProgram(ui->program);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, glyphs_texture(ui->letters));
    glBindVertexArray(ui->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, ui->buffer);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glEnable(GL_SCISSOR_TEST);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE);
}

void widgets_end(widgets *ui) {
    flush(ui);
    glDisable(GL_SCISSOR_TEST);
    glBindVertexArray(0);
}

void widgets_clip(widgets *ui, area inside) {
    flush(ui);
    ui->clip = inside;
}

bool area_holds(area place, float x, float y) {
    return x >= place.x && x < place.x + place.width && y >= place.y && y < place.y + place.height;
}

static bool is_clipped(const widgets *ui, area place) {
    return place.y > ui->clip.y + ui->clip.height || place.y + place.height < ui->clip.y;
}

static void add_quad(widgets *ui, quad shape, uint32_t color) {
    for (int i = 0; i < 4; i++) shape.color[i] = (uint8_t)(color >> (24 - 8 * i));
    if (ui->quad_count == BATCH) flush(ui);
    ui->quads[ui->quad_count++] = shape;
}

void draw_box(widgets *ui, area place, float corner, uint32_t color) {
    if (is_clipped(ui, place)) return;
    corner = fmaxf(fminf(corner, place.width / 2), 0);
    add_quad(ui, (quad){.place = in_pixels(ui, place), .corner = corner * ui->scale}, color);
}

/* Returns the end of as much of the text as fits `room`, and its width. */
static const char *fit_text(widgets *ui, const char *text, float room, float *width) {
    *width = 0;
    while (*text) {
        const char *after = text;
        float advance = glyphs_next(ui->letters, &after).advance / ui->scale;
        if (*width + advance > room) break;
        *width += advance;
        text = after;
    }
    return text;
}

static void draw_letters(widgets *ui, float x, float middle, const char *text, const char *end, uint32_t color) {
    float baseline = roundf((middle + 0.36F * FONT_SIZE) * ui->scale);
    float pen = x * ui->scale;
    while (text != end && *text) {
        glyph letter = glyphs_next(ui->letters, &text);
        area place = {roundf(pen) + letter.left, baseline + letter.top, letter.width, letter.height};
        add_quad(ui, (quad){.place = place, .source = {letter.x, letter.y}, .corner = -1}, color);
        pen += letter.advance;
    }
}

float draw_text(widgets *ui, area place, const char *text, float align, uint32_t color) {
    if (is_clipped(ui, place) || place.width < FONT_SIZE) return 0;
    float width = 0;
    float middle = place.y + place.height / 2;
    const char *end = fit_text(ui, text, place.width, &width);
    if (*end) {
        end = fit_text(ui, text, place.width - FONT_SIZE, &width);
        draw_letters(ui, place.x + width, middle, "…", NULL, color);
    }
    draw_letters(ui, place.x + (*end ? 0 : align * (place.width - width)), middle, text, end, color);
    return width;
}

float draw_paragraph(widgets *ui, area place, const char *text, uint32_t color) {
    float height = 0;
    while (*text) {
        float width = 0;
        const char *end = fit_text(ui, text, place.width, &width);
        const char *space = end;
        while (*end && space > text && *space != ' ') space--;
        if (end == text) break;
        if (space > text) end = space;
        if (color) draw_letters(ui, place.x, place.y + height + LINE_HEIGHT / 2.0F, text, end, color);
        height += LINE_HEIGHT;
        text = end + (*end == ' ');
    }
    return height;
}

static bool reaches(const widgets *ui, area place, float x, float y) {
    return area_holds(place, x, y) && area_holds(ui->clip, x, y);
}

static bool hovered(const widgets *ui, area place) {
    return !ui->mouse.held && reaches(ui, place, ui->mouse.x, ui->mouse.y);
}

static bool clicked(const widgets *ui, area place) {
    return ui->mouse.pressed && reaches(ui, place, ui->mouse.press_x, ui->mouse.press_y);
}

static void draw_label_and_note(widgets *ui, area place, const char *label, const char *note, uint32_t note_color) {
    place.x += PADDING;
    place.width -= 2 * PADDING;
    float taken = draw_text(ui, place, note, 1, note_color);
    place.width -= taken > 0 ? taken + PADDING : 0;
    draw_text(ui, place, label, 0, COLOR_TEXT);
}

bool button(widgets *ui, area place, const char *label, bool lit) {
    draw_box(ui, place, 4, lit ? COLOR_ACCENT : hovered(ui, place) ? COLOR_HOVER : COLOR_CONTROL);
    draw_text(ui, place, label, 0.5F, COLOR_TEXT);
    return clicked(ui, place);
}

bool list_item(widgets *ui, area place, const char *label, const char *note, bool lit) {
    if (lit || hovered(ui, place)) draw_box(ui, place, 4, lit ? COLOR_ACCENT : COLOR_CONTROL);
    draw_label_and_note(ui, place, label, note, lit ? COLOR_TEXT : COLOR_FAINT);
    return clicked(ui, place);
}

bool check_box(widgets *ui, area place, const char *label, bool checked) {
    if (hovered(ui, place)) draw_box(ui, place, 4, COLOR_CONTROL);
    area mark = {place.x + PADDING, place.y + place.height / 2 - 7, 14, 14};
    draw_box(ui, mark, 3, checked ? COLOR_ACCENT : COLOR_HOVER);
    if (checked) draw_box(ui, (area){mark.x + 4, mark.y + 4, 6, 6}, 2, COLOR_TEXT);
    draw_label_and_note(ui, (area){place.x + 22, place.y, place.width - 22, place.height}, label, "", 0);
    return clicked(ui, place);
}

bool drag_across(widgets *ui, area place, double *fraction) {
    if (!(ui->mouse.held || ui->mouse.pressed) || !reaches(ui, place, ui->mouse.press_x, ui->mouse.press_y))
        return false;
    *fraction = fmin(fmax((ui->mouse.x - place.x) / place.width, 0), 1);
    return true;
}

bool slider(widgets *ui, area place, const char *label, double *value, double low, double high) {
    double fraction = fmin(fmax((*value - low) / (high - low), 0), 1);
    bool set = drag_across(ui, place, &fraction);
    if (set) *value = low + round(fraction * 200) / 200 * (high - low); /* so that round numbers can be hit */
    char number[32];
    (void)snprintf(number, sizeof number, fabs(*value) < 1000 ? "%.2f" : "%.4g", *value);
    draw_box(ui, place, 4, hovered(ui, place) ? COLOR_HOVER : COLOR_CONTROL);
    draw_box(ui, (area){place.x, place.y, place.width * (float)fraction, place.height}, 4, COLOR_ACCENT);
    draw_label_and_note(ui, place, label, number, COLOR_TEXT);
    return set;
}
