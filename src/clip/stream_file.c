/* The plain-file reader. */
#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 // NOLINT(bugprone-reserved-identifier)
#endif

#include "base/error.h"
#include "clip/stream.h"

#include <errno.h>
#include <stdio.h>

/* fseek and ftell stop at 2 GiB where a long has 32 bits. */
#if defined(_WIN32)
#define stream_file_seek _fseeki64
#define stream_file_tell _ftelli64
#elif defined(__unix__) || defined(__wasi__)
#define stream_file_seek fseeko
#define stream_file_tell ftello
#else
#define stream_file_seek fseek
#define stream_file_tell ftell
#endif

#ifdef _WIN32
/* Declared here because the macros of windows.h would reach the rest of sinew.c. */
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned page, unsigned long flags, const char *text, int size,
                                                        wchar_t *out, int capacity);
#endif

/* Windows takes a path as UTF-8, and failing that in the program's code page, as argv is. */
static FILE *stream_file_open(const char *path) {
#ifdef _WIN32
    enum { UTF8 = 65001, REFUSE_INVALID = 8, LONGEST = 4096 };
    wchar_t utf16[LONGEST];
    FILE *file = MultiByteToWideChar(UTF8, REFUSE_INVALID, path, -1, utf16, LONGEST) ? _wfopen(utf16, L"rb") : NULL;
    if (file) return file;
#endif
    return fopen(path, "rb");
}

static sn_read_state stream_file_read(void *user, uint64_t offset, void *buffer, size_t size, bool wait) {
    (void)wait;
    errno = 0;
    clearerr(user);
    if (stream_file_seek(user, (int64_t)offset, SEEK_SET) != 0) return SN_READ_FAILED;
    return fread(buffer, 1, size, user) == size ? SN_READ_DONE : SN_READ_FAILED;
}

bool sn_file_reader_open(const char *path, sn_reader *reader, sn_error *error) {
    FILE *file = stream_file_open(path);
    /* Pages are read whole, so a buffer would only be allocated and copied. */
    bool readable = file && setvbuf(file, NULL, _IONBF, 0) == 0 && (fgetc(file) != EOF || !ferror(file));
    int64_t size = readable && stream_file_seek(file, 0, SEEK_END) == 0 ? stream_file_tell(file) : -1;
    *reader = (sn_reader){stream_file_read, size < 0 ? NULL : file, (uint64_t)size};
    if (size >= 0) return true;
    sn_error_set(error, SN_ERROR_IO, "%s", strerror(errno));
    if (file) fclose(file);
    return false;
}

void sn_file_reader_close(sn_reader *reader) {
    if (reader->user) fclose(reader->user);
}
