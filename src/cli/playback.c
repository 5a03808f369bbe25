#include "playback.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const cli_option cli_playback_options[] = {
    {"--clip", "NAME", "Plays this clip; '#2' is the third."},
    {"--timeline", "NAME", "Plays this timeline."},
    {"--graph", "NAME", "Plays this graph from time 0."},
    {"--step", "SECONDS", "Steps the graph by this much; 1/60 by default."},
    {"--set", "TIME:PARAMETER=VALUE", "Sets one of the graph's parameters at that time. May be repeated."},
    {"--travel", "TIME:STATE", "Makes the graph travel to a state from that time. May be repeated."},
    {"--time", "T[,T...]", "Seconds from the start."},
    {"--progress", "P[,P...]", "Stands for --time, as a fraction of the duration."},
    {0},
};

static int check_graph_options(const cli_args *args) {
    static const char *const own[] = {"--step", "--set", "--travel", "--trace"};
    bool graph = cli_has(args, "--graph");
    for (size_t i = 0; i < sizeof own / sizeof own[0] && !graph; i++)
        if (cli_has(args, own[i])) return cli_usage(args, "%s needs --graph", own[i]);
    if (graph && cli_has(args, "--progress"))
        return cli_usage(args, "a graph has no end, so give --time, not --progress");
    return CLI_DONE;
}

static int open_graph(const cli_args *args, cli_playback *playback) {
    sn_error error;
    playback->graph = sn_pack_find_graph(playback->pack, cli_value(args, "--graph"), &error);
    if (!playback->graph) return cli_fail_in_file(args, &error);
    int status = cli_script_open(args, playback->graph, &playback->script);
    if (status == CLI_DONE) playback->duration = cli_script_duration(playback->script);
    return status;
}

static int open_pack(const cli_args *args, sn_pack **pack) {
    sn_scene *scene;
    int status = cli_open_with_scene(args, pack, &scene);
    for (uint32_t i = 0; scene && args->on_input && i < scene->input_count; i++)
        args->on_input(args->user, scene->inputs[i]);
    sn_scene_destroy(scene);
    return status;
}

static bool poses_differ(const sn_pose *a, const sn_pose *b) {
    const sn_skeleton *skeleton = sn_pose_skeleton(a);
    for (int32_t node = 0; node < (int32_t)sn_skeleton_node_count(skeleton); node++) {
        sn_mat4 first = sn_mat4_from_transform(sn_pose_transform(a, node));
        sn_mat4 second = sn_mat4_from_transform(sn_pose_transform(b, node));
        for (size_t i = 0; i < 16; i++)
            if (fabsf(first.m[i] - second.m[i]) > 1e-5F) return true;
    }
    for (int32_t morph = 0; morph < (int32_t)sn_skeleton_morph_count(skeleton); morph++)
        if (fabsf(sn_pose_morph(a, morph) - sn_pose_morph(b, morph)) > 1e-5F) return true;
    return false;
}

static bool clip_moves(const sn_clip *clip, sn_pose *start, sn_pose *later) {
    enum { LOOKS = 31 };
    sn_pose_reset(start);
    sn_clip_sample(clip, 0, start);
    sn_pose_copy(start, later);
    for (int look = 1; look <= LOOKS; look++) {
        sn_clip_sample(clip, sn_clip_duration(clip) * look / LOOKS, later);
        if (poses_differ(start, later)) return true;
    }
    return false;
}

/* Exporters put an empty or still take before the real one, as Mixamo does "Take 001". */
static int choose_first_clip(cli_playback *playback) {
    enum { MOST_SKIPPED = 16 };
    const sn_clip *const *clips = sn_pack_clips(playback->pack);
    uint32_t count = sn_pack_clip_count(playback->pack);
    sn_pose *start = sn_pose_create(sn_pack_skeleton(playback->pack), NULL);
    sn_pose *later = sn_pose_create(sn_pack_skeleton(playback->pack), NULL);
    int status = start && later ? CLI_DONE : cli_out_of_memory();
    for (uint32_t i = 0; start && later && i < count && i < MOST_SKIPPED && !playback->clip; i++)
        if (clip_moves(clips[i], start, later)) playback->clip = clips[i];
    if (!playback->clip && count) playback->clip = clips[0];
    sn_pose_destroy(later);
    sn_pose_destroy(start);
    return status;
}

int cli_playback_open(const cli_args *args, bool first_clip, cli_playback *playback) {
    *playback = (cli_playback){0};
    if (cli_has(args, "--time") && cli_has(args, "--progress"))
        return cli_usage(args, "give --time or --progress, not both");
    if (cli_has(args, "--clip") + cli_has(args, "--timeline") + cli_has(args, "--graph") > 1)
        return cli_usage(args, "give only one of --clip, --timeline and --graph");
    int status = check_graph_options(args);
    if (status == CLI_DONE) status = open_pack(args, &playback->pack);
    if (status != CLI_DONE) return status;
    sn_error error;
    playback->character = sn_character_create(playback->pack, &error);
    if (!playback->character) return cli_fail(&error);
    if (cli_has(args, "--graph")) return open_graph(args, playback);

    const char *name = cli_value(args, "--clip");
    const char *timeline = cli_value(args, "--timeline");
    if (name || timeline) {
        playback->clip = name ? sn_pack_find_clip(playback->pack, name, &error)
                              : sn_timeline_clip(sn_pack_find_timeline(playback->pack, timeline, &error));
        if (!playback->clip) return cli_fail_in_file(args, &error);
    } else if (first_clip) {
        int chosen = choose_first_clip(playback);
        if (chosen != CLI_DONE) return chosen;
    }
    if (playback->clip) playback->duration = sn_clip_duration(playback->clip);
    return CLI_DONE;
}

void cli_playback_close(cli_playback *playback) {
    cli_script_close(playback->script);
    sn_character_destroy(playback->character);
    sn_pack_close(playback->pack);
    *playback = (cli_playback){0};
}

static int seek(cli_playback *playback, double seconds) {
    if (playback->graph) return cli_script_seek(playback->script, seconds, playback->character);
    sn_player *player = sn_character_player(playback->character);
    sn_player_play(player, playback->clip, 0);
    sn_player_set_loop(player, SN_LOOP_ONCE);
    sn_player_seek(player, seconds);
    sn_character_update(playback->character, 0);
    return CLI_DONE;
}

int cli_playback_seek(cli_playback *playback, double seconds) {
    int status = seek(playback, seconds);
    sn_error error;
    return status != CLI_DONE || sn_pack_reads_succeeded(playback->pack, &error) ? status : cli_fail(&error);
}

int cli_playback_times(const cli_args *args, const cli_playback *playback, double **times, size_t *count) {
    bool fractions = cli_has(args, "--progress");
    const char *option = fractions ? "--progress" : "--time";
    const char *list = cli_value(args, option);
    *count = 0;
    *times = calloc(list ? strlen(list) + 1 : 1, sizeof **times);
    if (!*times) return cli_out_of_memory();
    for (const char *text = list; text;) {
        char *end;
        double value = strtod(text, &end);
        bool parsed = end != text && isfinite(value);
        end += strspn(end, " ");
        if (!parsed || (*end && *end != ','))
            return cli_usage(args, "%s takes numbers with commas between them, not '%s'", option, list);
        (*times)[(*count)++] = fractions ? value * playback->duration : value;
        text = *end ? end + 1 : NULL;
    }
    return CLI_DONE;
}
