/* The state of `sinew view`, which its keys and its panels both act on. */
#ifndef SN_CLI_VIEWER_H
#define SN_CLI_VIEWER_H

#include "../render/subject.h"
#include "desktop.h"
#include "widgets.h"

#include "sinew/animator.h"

#define MAX_SPEED 4.0

typedef enum playable_kind { PLAYABLE_REST, PLAYABLE_CLIP, PLAYABLE_TIMELINE, PLAYABLE_GRAPH } playable_kind;

/* Something that can be played. */
typedef struct playable {
    playable_kind kind;
    const char *name;
    const sn_clip *clip;
    const sn_graph *graph;
} playable;

/* All that is replaced when the file is read again. */
typedef struct document {
    picture_subject subject;
    playable *playables;
    uint32_t playable_count, current;
    sn_animator *animator; /* the playback's, while a graph is current */
    float *morphs;         /* what the sliders hold; NaN leaves a morph to the animation */
} document;

typedef struct watched_file {
    char *path;
    uint64_t stamp;
} watched_file;

typedef struct watcher {
    watched_file *files;
    size_t count;
    bool unsettled;
} watcher;

/* Watching a path twice, or without the memory to, does nothing. `watch` is a watcher. */
void watcher_add(void *watch, const char *path);

/* True once the files have changed and then stayed as they are from one call to the next. */
bool watcher_poll(watcher *watch);
void watcher_free(watcher *watch);

typedef struct viewer {
    const cli_args *args;
    document file;
    watcher watch;
    char failure[sizeof(sn_error) + 80]; /* of the last reload, or empty */

    double time, speed;
    bool paused, once;

    picture_settings settings;
    bool always_path;    /* and not only for timelines */
    sn_vec3 middle, pan; /* where the camera takes the character to be; how far the user has moved its target */
    sn_gl_frame frame;

    area window, picture;
    pointer mouse;
    float scroll[2], extent[2]; /* of the left and right panels */
    bool reveal_current, show_help, hide_panels, closing;
} viewer;

/* Each gives an exit status. A reload that fails keeps what was showing. */
int viewer_read(viewer *view);
int viewer_start(viewer *view); /* after reading, once a context is current */
int viewer_reload(viewer *view);
int viewer_play(viewer *view, uint32_t index);

/* Aims the camera afresh at what is playing. */
int viewer_aim_camera(viewer *view);
void viewer_close(viewer *view);

double viewer_duration(const viewer *view);
void viewer_toggle_pause(viewer *view);
void viewer_toggle_path(viewer *view);

/* Pauses there. A graph can only go forward, or back to 0. */
void viewer_seek(viewer *view, double time);

/* Poses the character and moves the camera, `seconds` of the wall clock later. */
void viewer_advance(viewer *view, double seconds);

void viewer_handle(viewer *view, const SDL_Event *event);

/* Pairs of keys and what they do, up to a NULL. */
extern const char *const viewer_keys[][2];

/* The part of the window that the panels leave for the picture. */
area panels_picture(const viewer *view);
void panels_draw(viewer *view, widgets *ui);

/* Rows one under another, in a panel that scrolls. */
typedef struct column {
    area next;
} column;

area column_row(column *rows);
void column_heading(column *rows, widgets *ui, const char *text);

void graph_controls_draw(viewer *view, widgets *ui, column *rows);

/* 0 unless a timeline is current. */
float strips_height(const viewer *view);
void strips_draw(viewer *view, widgets *ui, area labels, area lanes);

#endif
