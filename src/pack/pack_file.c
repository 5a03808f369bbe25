/* Opens packs from files and readers, whole or with their long clips left behind. */
#include "clip/stream.h"
#include "pack/pack.h"

bool sn_pack_read(const sn_reader *reader, uint64_t offset, void *bytes, size_t size, sn_error *error) {
    return !size || reader->read(reader->user, offset, bytes, size, true) == SN_READ_DONE ||
           SN_FAIL(error, SN_ERROR_IO, "%llu bytes at byte %llu could not be read", (unsigned long long)size,
                   (unsigned long long)offset);
}

static sn_pack *pack_from_reader(const sn_reader *reader, bool whole, size_t budget, const sn_pack_desc *desc,
                                 sn_error *error) {
    uint8_t start[sizeof(sn_pack_header)];
    size_t available = reader->size < sizeof start ? (size_t)reader->size : sizeof start;
    sn_pack_header header;
    if (!sn_pack_read(reader, 0, start, available, error) ||
        !sn_pack_read_header(start, available, reader->size, &header, error))
        return NULL;
    uint64_t wanted = whole ? header.file_size : header.resident_size;
    size_t size = wanted < SIZE_MAX ? (size_t)wanted : SIZE_MAX;
    uint8_t *bytes = sn_alloc_raw(desc ? &desc->allocator : NULL, size, 1, error);
    if (bytes && sn_pack_read(reader, 0, bytes, size, error))
        return sn_pack_open_source(&(sn_pack_source){bytes, size, true, whole ? NULL : reader, budget}, desc, error);
    sn_free(bytes);
    return NULL;
}

sn_pack *sn_pack_stream(const sn_reader *reader, size_t budget, const sn_pack_desc *desc, sn_error *error) {
    if (reader && reader->read) return pack_from_reader(reader, false, budget, desc, error);
    sn_error_set(error, SN_ERROR_INVALID, "streaming needs a reader with a function");
    return NULL;
}

static sn_pack *pack_from_file(const char *path, bool whole, size_t budget, const sn_pack_desc *desc, sn_error *error) {
    sn_reader reader;
    sn_pack *pack =
        sn_file_reader_open(path, &reader, error) ? pack_from_reader(&reader, whole, budget, desc, error) : NULL;
    if (pack && pack->cache && !(pack->cache->path = sn_arena_string(&pack->arena, path, error))) {
        sn_pack_close(pack);
        pack = NULL;
    }
    /* A cache that has a path owns its file. */
    if (!pack || !pack->cache) sn_file_reader_close(&reader);
    if (!pack) sn_error_prefix(error, "%s", path);
    return pack;
}

sn_pack *sn_pack_load(const char *path, const sn_pack_desc *desc, sn_error *error) {
    return pack_from_file(path, true, 0, desc, error);
}

sn_pack *sn_pack_stream_file(const char *path, size_t budget, const sn_pack_desc *desc, sn_error *error) {
    return pack_from_file(path, false, budget, desc, error);
}
