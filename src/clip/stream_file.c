/* The plain-file reader. */
#include "base/error.h"
#include "clip/stream.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

static sn_read_state stream_file_read(void *user, uint64_t offset, void *buffer, size_t size, bool wait) {
    (void)wait;
    errno = 0;
    clearerr(user);
    /* A long may be too short for the whole offset. */
    int from = SEEK_SET;
    do {
        long step = offset < LONG_MAX ? (long)offset : LONG_MAX;
        if (fseek(user, step, from) != 0) return SN_READ_FAILED;
        offset -= (uint64_t)step;
        from = SEEK_CUR;
    } while (offset);
    return fread(buffer, 1, size, user) == size ? SN_READ_DONE : SN_READ_FAILED;
}

bool sn_file_reader_open(const char *path, sn_reader *reader, sn_error *error) {
    FILE *file = fopen(path, "rb");
    /* Pages are read whole, so a buffer would only be allocated and copied. */
    bool readable = file && setvbuf(file, NULL, _IONBF, 0) == 0 && (fgetc(file) != EOF || !ferror(file));
    long size = readable && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    *reader = (sn_reader){stream_file_read, size < 0 ? NULL : file, (uint64_t)size};
    if (size >= 0) return true;
    sn_error_set(error, SN_ERROR_IO, "%s", strerror(errno));
    if (file) fclose(file);
    return false;
}

void sn_file_reader_close(sn_reader *reader) {
    if (reader->user) fclose(reader->user);
}
