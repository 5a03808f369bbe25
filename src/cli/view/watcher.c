#include "viewer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* By path, not by handle, as most editors save by putting a new file in the old one's place. */
static uint64_t stamp_of(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0) return 0;
    const uint64_t facts[] = {about.st_ino, about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec};
    uint64_t stamp = 1;
    for (size_t i = 0; i < sizeof facts / sizeof facts[0]; i++) stamp = (stamp ^ facts[i]) * 0x9E3779B97F4A7C15U;
    return stamp;
}

void watcher_add(void *watch, const char *path) {
    watcher *list = watch;
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->files[i].path, path) == 0) return;
    watched_file *files = realloc(list->files, (list->count + 1) * sizeof *files);
    if (!files) return;
    list->files = files;
    files[list->count] = (watched_file){strdup(path), stamp_of(path)};
    list->count += files[list->count].path != NULL;
}

bool watcher_poll(watcher *watch) {
    bool changed = false;
    for (size_t i = 0; i < watch->count; i++) {
        uint64_t stamp = stamp_of(watch->files[i].path);
        changed |= stamp != watch->files[i].stamp;
        watch->files[i].stamp = stamp;
    }
    bool settled = watch->unsettled && !changed;
    watch->unsettled = changed;
    return settled;
}

void watcher_free(watcher *watch) {
    for (size_t i = 0; i < watch->count; i++) free(watch->files[i].path);
    free(watch->files);
}
