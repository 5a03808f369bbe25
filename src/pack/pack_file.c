#include "pack/pack.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool pack_file_fail(sn_error *error) {
    return SN_FAIL(error, SN_ERROR_IO, "%s", errno ? strerror(errno) : "the file changed while it was read");
}

static bool pack_file_read(FILE *file, const sn_allocator *allocator, sn_bytes *bytes, sn_error *error) {
    uint8_t start[sizeof(sn_pack_header)];
    errno = 0;
    size_t available = fread(start, 1, sizeof start, file);
    long size = ferror(file) || fseek(file, 0, SEEK_END) != 0 ? -1 : ftell(file);
    if (size < 0 || fseek(file, 0, SEEK_SET) != 0) return pack_file_fail(error);

    sn_pack_header header;
    if (!sn_pack_read_header(start, available, (uint64_t)size, &header, error)) return false;
    bytes->size = (size_t)header.file_size;
    bytes->data = sn_alloc_raw(allocator, bytes->size, 1, error);
    if (!bytes->data) return false;
    if (fread(bytes->data, 1, bytes->size, file) == bytes->size) return true;
    sn_bytes_free(bytes);
    return pack_file_fail(error);
}

sn_pack *sn_pack_load(const char *path, const sn_pack_desc *desc, sn_error *error) {
    sn_bytes bytes = {0};
    FILE *file = fopen(path, "rb");
    bool read = file ? pack_file_read(file, desc ? &desc->allocator : NULL, &bytes, error) : pack_file_fail(error);
    if (file) fclose(file);
    sn_pack *pack = read ? sn_pack_open_owned(bytes, desc, error) : NULL;
    if (!pack) sn_error_prefix(error, "%s", path);
    return pack;
}
