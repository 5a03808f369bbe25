#include "cli.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

void cli_show_progress(void *user, double done) {
    cli_progress *progress = user;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (progress->started == 0) progress->started = now;
    if (now - progress->started < 0.3 || now - progress->drawn < 0.1 || !isatty(STDERR_FILENO)) return;
    progress->drawn = now;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < done * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r%s [%s] %3.0f%%", progress->label, bar, 100 * done);
}

void cli_end_progress(cli_progress *progress) {
    if (progress->drawn != 0) fputs("\r\033[K", stderr);
    progress->started = progress->drawn = 0;
}
