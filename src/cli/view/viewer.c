#include "viewer.h"

#include "sinew/timeline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void close_document(document *file) {
    subject_close(&file->subject);
    free(file->playables);
    free(file->morphs);
    *file = (document){0};
}

static int list_playables(document *file) {
    const sn_pack *pack = file->subject.playback.pack;
    size_t most = (size_t)1 + sn_pack_clip_count(pack) + sn_pack_timeline_count(pack) + sn_pack_graph_count(pack);
    file->playables = calloc(most, sizeof *file->playables);
    if (!file->playables) return cli_out_of_memory();
    playable *next = file->playables;
    *next++ = (playable){.kind = PLAYABLE_REST, .name = "Rest pose"};
    for (uint32_t i = 0; i < sn_pack_clip_count(pack); i++)
        *next++ = (playable){.kind = PLAYABLE_CLIP, .clip = sn_pack_clips(pack)[i]};
    for (uint32_t i = 0; i < sn_pack_timeline_count(pack); i++)
        *next++ = (playable){.kind = PLAYABLE_TIMELINE, .clip = sn_timeline_clip(sn_pack_timeline(pack, i))};
    for (uint32_t i = 0; i < sn_pack_graph_count(pack); i++)
        *next++ = (playable){.kind = PLAYABLE_GRAPH, .graph = sn_pack_graphs(pack)[i]};
    file->playable_count = (uint32_t)most;
    for (uint32_t i = 1; i < file->playable_count; i++) {
        playable *item = &file->playables[i];
        item->name = item->clip ? sn_clip_name(item->clip) : sn_graph_name(item->graph);
        if (!*item->name) item->name = "(unnamed)";
        if (item->clip == file->subject.playback.clip && item->graph == file->subject.playback.graph) file->current = i;
    }
    return CLI_DONE;
}

static int read_document(viewer *view, cli_args args, document *file) {
    args.on_input = watcher_add;
    args.user = &view->watch;
    return cli_playback_open(&args, true, &file->subject.playback);
}

static int prepare_document(const cli_args *args, document *file) {
    int status = subject_prepare(&file->subject, args, 1);
    if (status == CLI_DONE) status = list_playables(file);
    if (status != CLI_DONE) return status;
    uint32_t count = sn_pack_model(file->subject.playback.pack)->morph_count;
    file->morphs = calloc(count + 1, sizeof *file->morphs);
    if (!file->morphs) return cli_out_of_memory();
    for (uint32_t i = 0; i < count; i++) file->morphs[i] = NAN;
    return CLI_DONE;
}

/* A graph is only ever looked at where it is: going back would lose what the user has set. */
static double first_time(const viewer *view) { return view->file.animator ? view->time : 0; }

static int lay_trails(viewer *view) {
    view->file.subject.trail_count = 0;
    if (view->file.animator) return CLI_DONE;
    return subject_lay_trails(&view->file.subject, view->args, view->settings.path, 0, viewer_duration(view));
}

int viewer_aim_camera(viewer *view) {
    picture_subject *subject = &view->file.subject;
    view->picture = panels_picture(view);
    picture_settings settings = view->settings;
    settings.width = (uint32_t)view->picture.width;
    settings.height = (uint32_t)view->picture.height;
    /* Where a graph will go is up to the user. */
    if (view->file.animator && settings.camera == CAMERA_AUTO) settings.camera = CAMERA_FOLLOW;
    int status = subject_aim_camera(subject, &settings, first_time(view), viewer_duration(view), NULL, 0);
    if (status == CLI_DONE) status = lay_trails(view);
    viewer_advance(view, 0);
    return status;
}

/* The graph that the command line named keeps its --set and --travel until something else is chosen. */
static int choose(cli_playback *playback, const cli_args *args, const playable *item) {
    if (item->graph != playback->graph) {
        cli_script *script = NULL;
        cli_args bare = {.command = args->command, .file = args->file};
        int status = item->graph ? cli_script_open(&bare, item->graph, &script) : CLI_DONE;
        cli_script_close(status == CLI_DONE ? playback->script : script);
        if (status != CLI_DONE) return status;
        playback->script = script;
    }
    playback->graph = item->graph;
    playback->clip = item->clip;
    sn_character_set_transform(playback->character, NULL);
    return CLI_DONE;
}

int viewer_play(viewer *view, uint32_t index) {
    document *file = &view->file;
    const playable *item = &file->playables[index];
    int status = choose(&file->subject.playback, view->args, item);
    if (status != CLI_DONE) return status;
    file->animator = item->graph ? cli_script_animator(file->subject.playback.script) : NULL;
    file->current = index;
    view->time = 0;
    view->reveal_current = true;
    view->settings.path = view->always_path || item->kind == PLAYABLE_TIMELINE;
    return viewer_aim_camera(view);
}

int viewer_read(viewer *view) {
    watcher_add(&view->watch, view->args->file);
    return read_document(view, *view->args, &view->file);
}

int viewer_start(viewer *view) {
    double *times = NULL;
    size_t count = 0;
    int status = prepare_document(view->args, &view->file);
    if (status == CLI_DONE) status = cli_playback_times(view->args, &view->file.subject.playback, &times, &count);
    if (status == CLI_DONE) status = viewer_play(view, view->file.current);
    if (status == CLI_DONE && count) viewer_seek(view, times[0]);
    free(times);
    return status;
}

/* The same index if its name is the same, so that unnamed and repeated names keep their places. Otherwise by name. */
typedef const char *name_of(const document *file, uint32_t index);

static int32_t find_again(name_of *name, const document *old, uint32_t index, const document *now, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(name(old, index), name(now, (index + i) % count)) == 0) return (int32_t)((index + i) % count);
    return SN_NONE;
}

static const sn_model *model_of(const document *file) { return sn_pack_model(file->subject.playback.pack); }
static const char *playable_name(const document *file, uint32_t index) { return file->playables[index].name; }
static const char *morph_name(const document *file, uint32_t index) { return model_of(file)->morphs[index].name; }

static const char *mesh_name(const document *file, uint32_t index) {
    return model_of(file)->nodes[model_of(file)->meshes[index].node].name;
}

static void keep_choices(const document *old, document *now) {
    for (uint32_t i = 0; i < model_of(now)->mesh_count; i++) {
        int32_t before = find_again(mesh_name, now, i, old, model_of(old)->mesh_count);
        now->subject.hidden[i] = before != SN_NONE && old->subject.hidden[before];
    }
    for (uint32_t i = 0; i < model_of(now)->morph_count; i++) {
        int32_t before = find_again(morph_name, now, i, old, model_of(old)->morph_count);
        if (before != SN_NONE) now->morphs[i] = old->morphs[before];
    }
    int32_t current = find_again(playable_name, old, old->current, now, now->playable_count);
    if (current != SN_NONE && old->playable_count > 1) now->current = (uint32_t)current;
}

static void keep_parameters(const sn_animator *old, sn_animator *now) {
    uint32_t count = 0;
    const sn_parameter *parameters = sn_graph_parameters(sn_animator_graph(old), &count);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        const char *text = parameters[i].type == SN_TYPE_STRING ? sn_animator_string_at(old, i) : NULL;
        if (text)
            sn_animator_set_string(now, parameters[i].name, text);
        else if (sn_animator_get_at(old, i) != parameters[i].value)
            sn_animator_set(now, parameters[i].name, sn_animator_get_at(old, i));
    }
}

int viewer_reload(viewer *view) {
    /* The options that chose what to show have done their work, and what they named may be gone. */
    cli_given given[8];
    cli_args args = {.command = view->args->command, .file = view->args->file, .given = given};
    for (const cli_option *option = cli_input_options; option->name && args.given_count < 8; option++)
        if (cli_has(view->args, option->name))
            given[args.given_count++] = (cli_given){option->name, cli_value(view->args, option->name)};

    document other = {0};
    int status = read_document(view, args, &other);
    if (status == CLI_DONE) status = prepare_document(&args, &other);
    if (status == CLI_DONE) {
        keep_choices(&view->file, &other);
        document now = other;
        other = view->file;
        view->file = now;
        double time = view->time;
        status = viewer_play(view, now.current);
        view->time = fmin(time, viewer_duration(view));
        if (other.animator && view->file.animator) keep_parameters(other.animator, view->file.animator);
    }
    close_document(&other);
    (void)snprintf(view->failure, sizeof view->failure, "%s", status == CLI_DONE ? "" : cli_last_failure());
    return status;
}

void viewer_close(viewer *view) {
    close_document(&view->file);
    watcher_free(&view->watch);
}

double viewer_duration(const viewer *view) {
    const sn_clip *clip = view->file.playables[view->file.current].clip;
    return clip ? sn_clip_duration(clip) : 0;
}

void viewer_toggle_pause(viewer *view) {
    view->paused = !view->paused;
    if (!view->paused && !view->file.animator && view->time >= viewer_duration(view)) view->time = 0;
}

void viewer_toggle_path(viewer *view) {
    view->always_path = view->settings.path = !view->settings.path;
    (void)lay_trails(view);
}

void viewer_seek(viewer *view, double time) {
    view->paused = true;
    view->time = time <= 0 ? 0 : view->file.animator ? fmax(time, view->time) : fmin(time, viewer_duration(view));
}

static void pose_character(viewer *view, double step) {
    document *file = &view->file;
    sn_character *character = file->subject.playback.character;
    view->time += step;
    if (!file->animator && step > 0) {
        view->time = sn_loop_time(view->once ? SN_LOOP_ONCE : SN_LOOP_REPEAT, viewer_duration(view), view->time);
        view->paused = view->once && view->time >= viewer_duration(view);
    }
    if (file->animator) sn_animator_update(file->animator, 0); /* so that it answers its controls while paused */
    if (cli_playback_seek(&file->subject.playback, view->time) != CLI_DONE) {
        (void)snprintf(view->failure, sizeof view->failure, "%s", cli_last_failure());
        viewer_seek(view, 0);
    }
    bool changed = false;
    for (uint32_t i = 0; i < model_of(file)->morph_count; i++) {
        if (isnan(file->morphs[i])) continue;
        sn_pose_set_morph(sn_character_pose(character), (int32_t)i, file->morphs[i]);
        changed = true;
    }
    if (changed) sn_character_refresh(character);
}

void viewer_advance(viewer *view, double seconds) {
    double step = view->paused ? 0 : seconds * view->speed;
    pose_character(view, step);

    /* The camera trails the character a little, which evens out its wobble, but never lets it get away. */
    sn_vec3 middle = auto_camera_middle(view->file.subject.camera);
    sn_vec3 lag = vector_between(middle, view->middle);
    float kept = step > 0 ? fminf(expf(-3 * (float)step), 0.2F * view->frame.radius / sqrtf(vector_dot(lag, lag))) : 0;
    view->middle = kept > 0 ? vector_step(middle, lag, kept) : middle;
    view->frame = subject_frame(&view->file.subject, &view->settings, view->middle);
    view->frame.camera.target = vector_step(view->frame.camera.target, view->pan, 1);
    view->frame.camera.distance *= 1.2F;
    view->frame.radius *= 1.25F;
}
