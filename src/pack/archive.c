#include "pack/archive.h"

#include "base/algebra.h"

#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Packs are used in place, which takes a little-endian processor."
#endif

void sn_archive_refuse(sn_archive *archive, const char *cause) {
    if (archive->failed) return;
    archive->failed = true;
    if (archive->reading)
        sn_error_set(archive->error, SN_ERROR_INVALID, "byte %llu: the pack is damaged: %s",
                     (unsigned long long)archive->cursor, cause);
    else
        sn_error_set(archive->error, SN_ERROR_INVALID, "cannot be packed: %s", cause);
}

/* Writes `size` bytes, or passes over them and gives where they are. */
static const void *archive_bytes(sn_archive *archive, const void *bytes, uint64_t size) {
    if (size > (archive->reading ? archive->size : SIZE_MAX / 2) - archive->cursor)
        sn_archive_refuse(archive, "a record runs past the end");
    if (archive->failed) return NULL;
    size_t start = archive->cursor;
    archive->cursor += (size_t)size;
    if (archive->reading) return archive->input + start;
    if (archive->output && bytes && size) memcpy(archive->output + start, bytes, (size_t)size);
    return bytes;
}

static void archive_copy(sn_archive *archive, void *value, size_t size) {
    const void *bytes = archive_bytes(archive, value, size);
    if (!archive->reading) return;
    if (bytes)
        memcpy(value, bytes, size);
    else
        memset(value, 0, size);
}

static uint64_t archive_number(sn_archive *archive, uint64_t value, uint64_t largest) {
    uint64_t read = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = (uint8_t)((value >> shift & 127) | (value >> shift > 127 ? 128 : 0));
        archive_copy(archive, &byte, 1);
        read |= (uint64_t)(byte & 127) << shift;
        if (byte < 128) break;
    }
    if (read > largest) sn_archive_refuse(archive, "a number is out of range");
    return archive->failed ? 0 : read;
}

void sn_archive_u64(sn_archive *archive, uint64_t *value) {
    uint64_t number = archive_number(archive, archive->reading ? 0 : *value, UINT64_MAX);
    if (archive->reading) *value = number;
}

uint32_t sn_archive_choice(sn_archive *archive, uint32_t value, uint32_t last) {
    return (uint32_t)archive_number(archive, archive->reading ? 0 : value, last);
}

void sn_archive_u32(sn_archive *archive, uint32_t *value) {
    uint32_t number = sn_archive_choice(archive, archive->reading ? 0 : *value, UINT32_MAX);
    if (archive->reading) *value = number;
}

void sn_archive_index(sn_archive *archive, int32_t *value) {
    uint32_t number = sn_archive_choice(archive, archive->reading ? 0 : (uint32_t)*value + 1, INT32_MAX);
    if (archive->reading) *value = (int32_t)number - 1;
}

void sn_archive_bool(sn_archive *archive, bool *value) {
    uint32_t number = sn_archive_choice(archive, !archive->reading && *value, 1);
    if (archive->reading) *value = number;
}

void sn_archive_floats(sn_archive *archive, float *values, size_t count) {
    archive_copy(archive, values, count * sizeof(float));
    if (!sn_all_finite(values, count)) sn_archive_refuse(archive, "a number is not finite");
}

void sn_archive_double(sn_archive *archive, double *value) {
    archive_copy(archive, value, sizeof *value);
    if (!isfinite(*value)) sn_archive_refuse(archive, "a number is not finite");
}

void sn_archive_text(sn_archive *archive, const char **text) {
    const char *given = archive->reading ? NULL : *text;
    uint64_t size = archive_number(archive, given ? strlen(given) + 1 : 0, UINT32_MAX);
    const char *bytes = size ? archive_bytes(archive, given, size) : NULL;
    if (bytes && bytes[size - 1]) sn_archive_refuse(archive, "a text has no end");
    if (archive->reading) *text = archive->failed ? NULL : bytes;
}

void sn_archive_name(sn_archive *archive, const char **name) {
    sn_archive_text(archive, name);
    if (archive->reading && !*name) *name = "";
}

const void *sn_archive_block(sn_archive *archive, const void *items, uint64_t count, size_t size) {
    size_t alignment = size & (0 - size);
    if (alignment > 8) alignment = 8;
    archive_bytes(archive, NULL, sn_align_up(archive->cursor, alignment) - archive->cursor);
    return archive_bytes(archive, items, count > UINT64_MAX / size ? UINT64_MAX : count * size);
}

void *sn_archive_list(sn_archive *archive, const void *items, uint32_t *count, size_t size) {
    sn_archive_u32(archive, count);
    if (!archive->reading) return (void *)items;
    if (*count > archive->size - archive->cursor) sn_archive_refuse(archive, "a list runs past the end");
    void *list = archive->failed || *count == 0 ? NULL : sn_arena_alloc(archive->arena, *count, size, archive->error);
    if (!list && *count) {
        archive->failed = true;
        *count = 0;
    }
    return list;
}
