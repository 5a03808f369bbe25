/* One function per record both writes and reads it, so the layout is stated once.
 *
 * Writing, each call stores what it is pointed at and changes nothing. Reading, it fills that in. After a failure every
 * call reads zeros and empty lists, so callers check `failed` only before they trust what they read. */
#ifndef SN_PACK_ARCHIVE_H
#define SN_PACK_ARCHIVE_H

#include "base/error.h"
#include "base/memory.h"

typedef struct sn_archive {
    bool reading;
    bool failed;
    const uint8_t *input; /* reading: aligned to 8 */
    uint8_t *output;      /* writing: zeroed; or NULL, to measure */
    size_t size;          /* of `input` */
    size_t cursor;
    sn_arena *arena; /* reading: for lists */
    sn_error *error;
} sn_archive;

/* Marks the archive as damaged at its cursor, unless it has failed already. */
void sn_archive_refuse(sn_archive *archive, const char *cause);

/* Whole numbers take a byte for each 7 bits. */
void sn_archive_u64(sn_archive *archive, uint64_t *value);
void sn_archive_u32(sn_archive *archive, uint32_t *value);
void sn_archive_index(sn_archive *archive, int32_t *value); /* SN_NONE or more */
void sn_archive_bool(sn_archive *archive, bool *value);

/* Reading refuses numbers that are not finite. */
void sn_archive_floats(sn_archive *archive, float *values, size_t count);
void sn_archive_double(sn_archive *archive, double *value);

/* Read text points into the input. NULL stays NULL, but a name becomes empty. */
void sn_archive_text(sn_archive *archive, const char **text);
void sn_archive_name(sn_archive *archive, const char **name);

uint32_t sn_archive_choice(sn_archive *archive, uint32_t value, uint32_t last);
const void *sn_archive_block(sn_archive *archive, const void *items, uint64_t count, size_t size);
void *sn_archive_list(sn_archive *archive, const void *items, uint32_t *count, size_t size);

/* An enum whose values run from 0 to `last`. */
#define SN_ARCHIVE_ENUM(archive, field, last)                                                                          \
    do {                                                                                                               \
        uint32_t chosen = sn_archive_choice(archive, (uint32_t)(field), last);                                         \
        if ((archive)->reading) (field) = chosen;                                                                      \
    } while (0)

/* An array of plain numbers whose length is known already. Reading points `field` into the input. */
#define SN_ARCHIVE_BLOCK(archive, field, count)                                                                        \
    do {                                                                                                               \
        const void *block = sn_archive_block(archive, field, count, sizeof *(field));                                  \
        if ((archive)->reading) (field) = block;                                                                       \
    } while (0)

/* A count, then that many records, each of at least one byte, through `void each(sn_archive *, type *)`. */
#define SN_ARCHIVE_LIST(archive, type, field, count, each)                                                             \
    do {                                                                                                               \
        type *list = sn_archive_list(archive, field, &(count), sizeof(type)); /* NOLINT(bugprone-macro-parentheses) */ \
        if ((archive)->reading) (field) = list;                                                                        \
        for (uint32_t item = 0; item < (count) && !(archive)->failed; item++) each(archive, &list[item]);              \
    } while (0)

#endif
