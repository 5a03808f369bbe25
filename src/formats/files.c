/* Reads whole files, and keeps the files that a model names inside its folder. */
#include "formats/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_with_errno(sn_error *error) { return SN_FAIL(error, SN_ERROR_IO, "%s", strerror(errno)); }

bool sn_check_file_size(uint64_t size, sn_error *error) {
    if (size <= SN_MAX_SOURCE_BYTES) return true;
    return SN_FAIL(error, SN_ERROR_LIMIT, "the file is larger than the limit of %zu GiB", SN_MAX_SOURCE_BYTES >> 30);
}

bool sn_check_not_lfs_pointer(const uint8_t *bytes, size_t size, sn_error *error) {
    static const char start[] = "version https://git-lfs.";
    if (size < sizeof start || memcmp(bytes, start, sizeof start - 1) != 0) return true;
    return SN_FAIL(error, SN_ERROR_INVALID, "this is a Git LFS pointer, not the file itself; run `git lfs pull`");
}

bool sn_check_not_utf16(const sn_source *source, sn_error *error) {
    if (source->size < 2 || (memcmp(source->bytes, "\xff\xfe", 2) != 0 && memcmp(source->bytes, "\xfe\xff", 2) != 0))
        return true;
    return SN_FAIL(error, SN_ERROR_INVALID, "the text is UTF-16; save it as UTF-8");
}

ptrdiff_t sn_read_fully(int file, void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t got = read(file, (uint8_t *)bytes + done, size - done);
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return -1;
        if (got > 0) done += (size_t)got;
    }
    return (ptrdiff_t)done;
}

static bool read_open_file(int file, sn_scene *scene, sn_bytes *bytes, sn_error *error) {
    struct stat status;
    if (fstat(file, &status) != 0) return fail_with_errno(error);
    if (!S_ISREG(status.st_mode))
        return SN_FAIL(error, SN_ERROR_IO, S_ISDIR(status.st_mode) ? "this is a folder" : "this is not a plain file");
    if (!sn_check_file_size((uint64_t)status.st_size, error)) return false;
    size_t size = (size_t)status.st_size;
    bytes->data = sn_alloc_raw(sn_scene_allocator(scene), size, 1, error);
    if (!bytes->data) return false;
    ptrdiff_t got = sn_read_fully(file, bytes->data, size);
    if (got < 0) return fail_with_errno(error);
    bytes->size = (size_t)got;
    return true;
}

bool sn_read_file(const char *path, sn_scene *scene, sn_bytes *bytes, sn_error *error) {
    *bytes = (sn_bytes){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe would otherwise wait for its writer */
    if (file < 0) return fail_with_errno(error);
    bool done = read_open_file(file, scene, bytes, error) && sn_check_not_lfs_pointer(bytes->data, bytes->size, error);
    close(file);
    if (!done) sn_bytes_free(bytes);
    return done;
}

const char *sn_path_name(const char *path) {
    for (const char *c = path; *c; c++)
        if (*c == '/' || *c == '\\') path = c + 1;
    return path;
}

static bool lies_below(const char *real_path, const char *folder) {
    char real_folder[PATH_MAX];
    if (!folder || !realpath(folder, real_folder)) return false;
    size_t length = strcmp(real_folder, "/") == 0 ? 0 : strlen(real_folder);
    return strncmp(real_path, real_folder, length) == 0 && real_path[length] == '/';
}

static bool read_confined(const sn_source *source, const char *relative, sn_scene *scene, sn_bytes *bytes,
                          sn_error *error) {
    if (strstr(relative, "://"))
        return SN_FAIL(error, SN_ERROR_UNSUPPORTED, "a URL is never fetched; put the file beside the model");
    const char *slash = strrchr(source->path, '/');
    char folder[PATH_MAX];
    char path[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash + 1 - source->path) : 0, source->path);
    if (snprintf(path, sizeof path, "%s%s", relative[0] == '/' ? "" : folder, relative) >= (int)sizeof path)
        return SN_FAIL(error, SN_ERROR_IO, "the path is too long");
    /* Exporters on Windows write its separator. */
    for (char *c = path + strlen(path) - strlen(relative); *c; c++)
        if (*c == '\\') *c = '/';

    char real_path[PATH_MAX];
    if (!realpath(path, real_path)) return fail_with_errno(error);
    if (!lies_below(real_path, folder[0] ? folder : ".") && !lies_below(real_path, source->desc->allow_path))
        return SN_FAIL(error, SN_ERROR_UNSUPPORTED,
                       "the file is outside the model's folder; move it in, or allow its folder with --allow-path");
    return sn_scene_add_input(scene, path, error) && sn_read_file(real_path, scene, bytes, error);
}

bool sn_source_read_beside(const sn_source *source, const char *relative, sn_scene *scene, sn_bytes *bytes,
                           sn_error *error) {
    *bytes = (sn_bytes){0};
    return read_confined(source, relative, scene, bytes, error) || SN_FAIL_AT(error, "'%.300s'", relative);
}
