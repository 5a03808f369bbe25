/* Plays long clips from disk, a page at a time, within a fixed amount of memory. Each page is checked as it arrives,
 * and the poses are bit for bit those of the resident clip. */
#ifndef SINEW_STREAM_H
#define SINEW_STREAM_H

#include "pack.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_DEFAULT_PAGE_BUDGET (512 * 1024)

typedef enum sn_read_state {
    SN_READ_DONE,
    SN_READ_LATE, /* not there yet */
    SN_READ_FAILED
} sn_read_state;

/* Where a pack's bytes come from. */
typedef struct sn_reader {
    /* Fills `buffer` with `size` bytes from `offset`. Unless `wait` is set it may instead start that work and give
     * SN_READ_LATE. It is then called again with the same offset and buffer, which stays valid, until it gives
     * something else. Several reads may be under way, each with its own buffer. */
    sn_read_state (*read)(void *user, uint64_t offset, void *buffer, size_t size, bool wait);
    void *user;
    uint64_t size; /* of the whole pack */
} sn_reader;

/* Opens a pack, but leaves where they are the pages of each clip that is larger than `budget` bytes (0 is the default).
 * The reader must work until the pack is closed.
 *
 * Such clips play like any other, waiting for their pages, through one cache of `budget` bytes that belongs to the
 * pack. So only one thread at a time may sample them: give each further thread or character an sn_stream. */
sn_pack *sn_pack_stream(const sn_reader *reader, size_t budget, const sn_pack_desc *desc, sn_error *error);

/* The same for a plain file, whose reads always wait. */
sn_pack *sn_pack_stream_file(const char *path, size_t budget, const sn_pack_desc *desc, sn_error *error);

/* False if a page for the pack's own cache has ever been damaged or unreadable. Its clip held its last pose instead. */
bool sn_pack_reads_succeeded(const sn_pack *pack, sn_error *error);

/* One playback of one clip, with its own pages. For one thread at a time. */
typedef struct sn_stream sn_stream;

typedef struct sn_stream_desc {
    size_t budget;           /* bytes, which must hold two of the clip's pages; 0 is the default */
    bool non_blocking;       /* never waits for a page */
    const sn_reader *reader; /* NULL shares the pack's, or opens its file again */
} sn_stream_desc;

/* `clip` is one of a pack's, and must outlive the stream. If it is resident the stream simply plays it. */
sn_stream *sn_stream_create(const sn_clip *clip, const sn_stream_desc *desc, sn_error *error);

/* Waits for any reads that are under way. */
void sn_stream_destroy(sn_stream *stream);

/* As sn_clip_sample, and asks for the pages that lie ahead in the direction of play. If the page is late or has failed,
 * it writes the last pose that it could show, or before the first leaves `pose` alone. */
sn_read_state sn_stream_sample(sn_stream *stream, double seconds, sn_pose *pose);

/* Asks for the page of a time that is to be sought, without waiting. */
sn_read_state sn_stream_prefetch(sn_stream *stream, double seconds);

/* The stream as a clip, for players, timelines, graphs and binding. It lasts as long as the stream. */
const sn_clip *sn_stream_clip(const sn_stream *stream);

/* How the last sample went. `error` is filled if it failed. */
sn_read_state sn_stream_state(const sn_stream *stream, sn_error *error);

/* The bytes that the stream holds. */
size_t sn_stream_size(const sn_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
