#include "../commands.h"
#include "gif.h"
#include "subject.h"

#include <math.h>
#include <stb_image_write.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FRAMES = 6000, MAX_STILLS = 100, MAX_PIXELS = 1 << 26, PALETTE_FRAMES = 5 };

static const cli_option options[] = {
    {"-o", "OUT.png|OUT.gif", "A still, or the whole clip as an animation."},
    {"--from", "T", "Where a GIF, a path or --frames starts, in seconds."},
    {"--to", "T", "Where it ends."},
    {"--fps", "N", "A GIF's frames a second, up to 50 (25)."},
    {"--frames", "N", "That many times, evenly spaced. A PNG shows them side by side."},
    {"--overlay", NULL, "Shows a PNG's times in one scene instead."},
    {0},
};

typedef struct job {
    const cli_args *args;
    bool animated, overlay;
    picture_settings settings;
    double from, to, fps;
    uint32_t frames;
    double *times;
    size_t count;

    picture_subject subject;
    sn_gl_renderer *renderer;
    uint8_t *pixels;
    cli_progress progress;
    FILE *out;
} job;

static int read_options(job *work) {
    const cli_args *args = work->args;
    const char *path = cli_value(args, "-o");
    if (!path) return cli_usage(args, "-o is missing");
    work->animated = cli_has_ending(path, ".gif");
    work->overlay = cli_has(args, "--overlay");
    if (!work->animated && !cli_has_ending(path, ".png"))
        return cli_usage(args, "-o takes a .png or a .gif, not '%s'", path);
    if (work->animated && work->overlay) return cli_usage(args, "--overlay makes a .png");
    const char *list = cli_value(args, cli_has(args, "--time") ? "--time" : "--progress");
    if (list && cli_has(args, "--frames")) return cli_usage(args, "give --frames or a list of times, not both");

    work->fps = 25;
    work->to = -1;
    if (!cli_number(args, "--fps", 0.01, 50, &work->fps) || !cli_number(args, "--from", 0, 1e9, &work->from) ||
        !cli_number(args, "--to", work->from, 1e9, &work->to) || !cli_integer(args, "--frames", 1, &work->frames))
        return CLI_BAD_USAGE;
    bool sheet = !work->animated && !work->overlay && (work->frames > 1 || (list && strchr(list, ',')));
    work->settings.width = sheet ? 400 : work->animated ? 560 : 960;
    work->settings.height = sheet ? 400 : work->animated ? 420 : 720;
    if (!picture_settings_read(args, &work->settings)) return CLI_BAD_USAGE;
    if (work->overlay) work->settings.camera = CAMERA_FIXED;
    return CLI_DONE;
}

static int check_count(const job *work, double count) {
    if (!work->animated && count > MAX_STILLS) return cli_usage(work->args, "a PNG shows at most %d times", MAX_STILLS);
    if (count <= MAX_FRAMES) return CLI_DONE;
    return cli_fail_because(work->args, "a GIF has at most %d frames, and this needs %.0f; use --from, --to or --fps",
                            MAX_FRAMES, count);
}

static int choose_times(job *work) {
    const cli_playback *playback = &work->subject.playback;
    int status = cli_playback_times(work->args, playback, &work->times, &work->count);
    if (status != CLI_DONE) return status;
    work->from = fmin(work->from, playback->duration);
    work->to = work->to < 0 ? playback->duration : fmin(work->to, playback->duration);
    if (work->count) return check_count(work, (double)work->count);

    double span = work->to - work->from;
    double count = work->frames ? work->frames : work->overlay ? 6 : work->animated ? round(span * work->fps) : 1;
    status = check_count(work, count);
    if (status != CLI_DONE) return status;
    work->count = count > 1 ? (size_t)count : 1;
    free(work->times);
    work->times = calloc(work->count, sizeof *work->times);
    if (!work->times) return cli_out_of_memory();
    /* The end of a loop is its start, which a GIF must not show twice. */
    bool loops = work->animated && !(playback->clip && sn_clip_loop(playback->clip) == SN_LOOP_ONCE);
    double steps = (double)work->count - (!loops && work->count > 1);
    for (size_t i = 0; i < work->count; i++) work->times[i] = work->from + span * (double)i / steps;
    return CLI_DONE;
}

static int draw_characters(job *work, sn_character *const *characters, uint32_t count, double time) {
    picture_subject *subject = &work->subject;
    sn_gl_group group = {subject->gl_model, characters, count, subject->hidden, work->settings.skeleton};
    sn_gl_frame frame = subject_frame(subject, &work->settings, auto_camera_steady_middle(subject->camera, time));
    frame.groups = &group;
    frame.group_count = 1;
    sn_error error;
    if (!sn_gl_renderer_draw(work->renderer, &frame, &error)) return cli_fail_in_file(work->args, &error);
    sn_gl_renderer_read(work->renderer, work->pixels);
    return CLI_DONE;
}

static int draw_frame(job *work, size_t index) {
    int status = cli_playback_seek(&work->subject.playback, work->times[index]);
    return status == CLI_DONE ? draw_characters(work, &work->subject.playback.character, 1, work->times[index])
                              : status;
}

static int draw_overlay(job *work) {
    sn_character *characters[MAX_STILLS] = {0};
    cli_playback *playback = &work->subject.playback;
    sn_character *own = playback->character;
    int status = CLI_DONE;
    for (size_t i = 0; i < work->count && status == CLI_DONE; i++) {
        playback->character = characters[i] = sn_character_create(playback->pack, NULL);
        status = characters[i] ? cli_playback_seek(playback, work->times[i]) : cli_out_of_memory();
    }
    playback->character = own;
    if (status == CLI_DONE) status = draw_characters(work, characters, (uint32_t)work->count, work->times[0]);
    for (size_t i = 0; i < work->count; i++) sn_character_destroy(characters[i]);
    return status;
}

static void append(void *out, void *bytes, int size) { (void)fwrite(bytes, 1, size, out); }

static int encode_png(job *work) {
    size_t tiles = work->overlay ? 1 : work->count;
    size_t rows = (size_t)ceil(sqrt((double)tiles / 4));
    size_t columns = (tiles + rows - 1) / rows;
    size_t width = work->settings.width;
    size_t height = work->settings.height;
    if ((double)(columns * rows) * (double)(width * height) > MAX_PIXELS)
        return cli_usage(work->args, "%zu pictures of that --size are more than 8192 x 8192 pixels", tiles);
    uint8_t *sheet = malloc(3 * columns * width * rows * height);
    if (!sheet) return cli_out_of_memory();
    memset(sheet, 0xFF, 3 * columns * width * rows * height);
    int status = CLI_DONE;
    for (size_t tile = 0; tile < tiles && status == CLI_DONE; tile++) {
        status = work->overlay ? draw_overlay(work) : draw_frame(work, tile);
        for (size_t y = 0; y < height; y++) {
            uint8_t *row = sheet + 3 * width * ((tile / columns * height + y) * columns + tile % columns);
            for (size_t x = 0; x < width; x++) memcpy(row + 3 * x, work->pixels + 4 * (y * width + x), 3);
        }
        cli_show_progress(&work->progress, (double)(tile + 1) / (double)tiles);
    }
    if (status == CLI_DONE &&
        !stbi_write_png_to_func(append, work->out, (int)(columns * width), (int)(rows * height), 3, sheet, 0))
        status = cli_out_of_memory();
    free(sheet);
    return status;
}

/* A GIF counts in hundredths of a second. Rounding the running total keeps the whole as long as the clip. Browsers
 * slow anything under 2 down to 10. */
static uint16_t frame_delay(const job *work, size_t index) {
    bool listed = cli_has(work->args, "--time") || cli_has(work->args, "--progress");
    double each = 100 * (listed ? 1 / work->fps : (work->to - work->from) / (double)work->count);
    return (uint16_t)fmin(fmax(round(each * (double)(index + 1)) - round(each * (double)index), 2), UINT16_MAX);
}

static int encode_gif(job *work) {
    gif_writer *gif = gif_create(work->out, (uint16_t)work->settings.width, (uint16_t)work->settings.height);
    int status = gif ? CLI_DONE : cli_out_of_memory();
    size_t studied = work->count < PALETTE_FRAMES ? work->count : PALETTE_FRAMES + work->count / 50;
    for (size_t i = 0; i < studied && status == CLI_DONE; i++) {
        status = draw_frame(work, (2 * i + 1) * work->count / (2 * studied));
        gif_study(gif, work->pixels);
    }
    for (size_t i = 0; i < work->count && status == CLI_DONE; i++) {
        status = draw_frame(work, i);
        if (status == CLI_DONE && !gif_add(gif, work->pixels, frame_delay(work, i))) status = cli_out_of_memory();
        cli_show_progress(&work->progress, (double)(i + 1) / (double)work->count);
    }
    return gif_finish(gif) || status != CLI_DONE ? status : cli_out_of_memory();
}

static int write_picture(job *work) {
    char *bytes = NULL;
    size_t size = 0;
    work->out = open_memstream(&bytes, &size);
    if (!work->out) return cli_out_of_memory();
    int status = work->animated ? encode_gif(work) : encode_png(work);
    cli_end_progress(&work->progress);
    bool whole = !ferror(work->out);
    if ((fclose(work->out) != 0 || !whole) && status == CLI_DONE) status = cli_out_of_memory();
    sn_error error;
    if (status == CLI_DONE && !sn_write_file(cli_value(work->args, "-o"), bytes, size, &error))
        status = cli_fail(&error);
    free(bytes);
    return status;
}

static int shoot(job *work) {
    sn_error error;
    work->renderer = sn_gl_renderer_create(&error);
    if (!work->renderer) return cli_fail(&error);
    work->pixels = calloc((size_t)work->settings.width * work->settings.height, 4);
    if (!work->pixels) return cli_out_of_memory();
    picture_subject *subject = &work->subject;
    int status = subject_prepare(subject, work->args, work->overlay ? (uint32_t)work->count : 1);
    if (status == CLI_DONE)
        status = subject_aim_camera(subject, &work->settings, work->from, work->to, work->times, work->count);
    if (status == CLI_DONE) status = subject_lay_trails(subject, work->args, work->settings.path, work->from, work->to);
    return status == CLI_DONE ? write_picture(work) : status;
}

static int run(const cli_args *args) {
    job work = {.args = args, .progress.label = "Drawing"};
    int status = read_options(&work);
    if (status == CLI_DONE) status = cli_playback_open(args, true, &work.subject.playback);
    if (status == CLI_DONE) status = choose_times(&work);
    sn_gl_context *context = NULL;
    if (status == CLI_DONE) {
        sn_error error;
        context = sn_gl_context_create(&error);
        status = context ? shoot(&work) : cli_fail(&error);
    }
    subject_close(&work.subject);
    sn_gl_renderer_destroy(work.renderer);
    sn_gl_context_destroy(context);
    free(work.pixels);
    free(work.times);
    return status;
}

const cli_command cli_render_command = {"render",
                                        "FILE -o OUT.png|OUT.gif [--clip NAME] [--time T]",
                                        "Draws a still or an animation, without a display.",
                                        {options, cli_playback_options, picture_options, cli_input_options},
                                        run};
