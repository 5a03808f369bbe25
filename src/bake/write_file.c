#include "base/error.h"
#include "sinew/build.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_all(int file, const uint8_t *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

/* Keeps the errno of the first failure. */
static bool close_after(int file, bool succeeded) {
    int cause = errno;
    bool closed = close(file) == 0;
    if (!succeeded) errno = cause;
    return succeeded && closed;
}

/* The new file takes the old one's name only once all of it is on disk. */
static bool replace_file(const char *path, const struct stat *old, const void *bytes, size_t size) {
    char temporary[PATH_MAX + 64];
    const char *slash = strrchr(path, '/');
    int file = -1;
    for (int attempt = 0; file < 0; attempt++) {
        snprintf(temporary, sizeof temporary, "%.*s.sinew-%ld-%d.part", slash ? (int)(slash - path + 1) : 0, path,
                 (long)getpid(), attempt);
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0 && errno != EEXIST) return false;
    }
    if (old) fchmod(file, old->st_mode & 0777);
    if (close_after(file, write_all(file, bytes, size) && fsync(file) == 0) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

static bool write_to(const char *path, const void *bytes, size_t size) {
    struct stat old;
    if (stat(path, &old) != 0) return errno == ENOENT && replace_file(path, NULL, bytes, size);
    if (!S_ISREG(old.st_mode)) {
        /* A pipe or a device is written to, never replaced. */
        int file = open(path, O_WRONLY | O_CLOEXEC);
        return file >= 0 && close_after(file, write_all(file, bytes, size));
    }
    char target[PATH_MAX];
    return realpath(path, target) && replace_file(target, &old, bytes, size);
}

bool sn_write_file(const char *path, const void *bytes, size_t size, sn_error *error) {
    return write_to(path, bytes, size) || SN_FAIL(error, SN_ERROR_IO, "%s: cannot write: %s", path, strerror(errno));
}
