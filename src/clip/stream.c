#include "clip/stream.h"

#include "base/algebra.h"
#include "base/error.h"

enum { STREAM_PAGES_AHEAD = 2 };

struct sn_stream {
    sn_clip clip;
    const sn_clip *played; /* that, or a resident source */
    sn_paged paged;
};

static void stream_read_ahead(const sn_clip *clip, sn_page_cache *cache, uint32_t page, uint32_t page_count) {
    bool ready = true;
    for (size_t ahead = 1; ahead <= STREAM_PAGES_AHEAD && ahead < cache->slot_count; ahead++) {
        bool at_end = page == (cache->direction > 0 ? page_count - 1 : 0);
        if (at_end && clip->loop != SN_LOOP_REPEAT) break;
        page = at_end ? page_count - 1 - page : page + (uint32_t)cache->direction;
        const sn_page_slot *slot = sn_page_cache_fetch(clip, page, false);
        ready &= slot && slot->state != SN_READ_LATE;
    }
    cache->ahead_ready = ready;
}

/* Makes the page of `seconds` the one that is shown, if it can. */
static void stream_seek(const sn_clip *clip, const sn_spline_head *head, double seconds) {
    sn_page_cache *cache = ((const sn_paged *)clip->data)->cache;
    uint32_t page = sn_spline_find_page(head, seconds);
    const sn_page_slot *before = cache->shown;
    bool same = before && before->clip == clip && before->page == page;
    sn_page_slot *slot = same ? cache->shown : sn_page_cache_fetch(clip, page, true);
    cache->state = slot ? slot->state : SN_READ_LATE;
    if (cache->state != SN_READ_DONE) return;

    /* A jump to another page tells nothing of the direction, and more may follow it. */
    bool steady = same || (before && before->page + 1 - page <= 2);
    int direction = !steady || seconds == cache->shown_time ? cache->direction : seconds > cache->shown_time ? 1 : -1;
    cache->ahead_ready &= same && direction == cache->direction;
    cache->direction = direction;
    cache->shown = slot;
    cache->shown_time = seconds;
    if (cache->reads_ahead && steady && !cache->ahead_ready) stream_read_ahead(clip, cache, page, head->page_count);
}

static void paged_select(const sn_clip *clip, double seconds, const sn_selection *selection, sn_pose *pose) {
    const sn_paged *paged = clip->data;
    sn_spline_head head = sn_spline_read_head(paged->head);
    if (paged->pages) {
        uint32_t page = sn_spline_find_page(&head, seconds);
        sn_spline_sample(clip, &head, page, paged->pages + sn_spline_page_offset(&head, page), seconds, selection,
                         pose);
        return;
    }
    stream_seek(clip, &head, seconds);
    const sn_page_slot *shown = paged->cache->shown;
    if (shown && shown->clip == clip)
        sn_spline_sample(clip, &head, shown->page, shown->bytes, paged->cache->shown_time, selection, pose);
}

static void paged_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    paged_select(clip, seconds, NULL, pose);
}
static const uint8_t *paged_head(const sn_clip *clip) { return ((const sn_paged *)clip->data)->head; }
static size_t paged_size(const sn_clip *clip) { return sizeof(sn_paged) + sn_spline_size(paged_head(clip)); }
static sn_accuracy paged_accuracy(const sn_clip *clip) { return sn_spline_accuracy(paged_head(clip)); }

static void paged_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs) {
    sn_spline_coverage(paged_head(clip), clip->skeleton, node_channels, morphs);
}

/* NULL if the page is late or has failed. */
static const uint8_t *paged_page(const sn_clip *clip, const sn_spline_head *head, uint32_t page) {
    const sn_paged *paged = clip->data;
    if (paged->pages) return paged->pages + sn_spline_page_offset(head, page);
    const sn_page_slot *slot = sn_page_cache_fetch(clip, page, true);
    return slot && slot->state == SN_READ_DONE ? slot->bytes : NULL;
}

/* Of a clip on disk, only the first page is asked. */
static double paged_rate(const sn_clip *clip) {
    sn_spline_head head = sn_spline_read_head(paged_head(clip));
    const uint8_t *first = paged_page(clip, &head, 0);
    return first ? sn_spline_rate(&head, first, ((const sn_paged *)clip->data)->pages ? head.page_count : 1) : 0;
}

static double paged_next_frame(const sn_clip *clip, double seconds) {
    sn_spline_head head = sn_spline_read_head(paged_head(clip));
    uint32_t index = sn_spline_find_page(&head, seconds);
    const uint8_t *page = paged_page(clip, &head, index);
    return page ? sn_spline_next_frame(&head, index, page, seconds) : INFINITY;
}

const sn_clip_kind sn_paged_kind = {.sample = paged_sample,
                                    .select = paged_select,
                                    .coverage = paged_coverage,
                                    .rate = paged_rate,
                                    .next_frame = paged_next_frame,
                                    .size = paged_size,
                                    .accuracy = paged_accuracy};

static bool stream_open(sn_stream *stream, const sn_clip *clip, const sn_stream_desc *desc, sn_error *error) {
    stream->paged = *(const sn_paged *)clip->data;
    const sn_page_cache *shared = stream->paged.cache;
    const char *path = desc->reader ? NULL : shared->path;
    stream->paged.cache = NULL;
    if (desc->reader && !desc->reader->read) return SN_FAIL(error, SN_ERROR_INVALID, "the reader has no function");
    sn_reader file = {0};
    if (path && !sn_file_reader_open(path, &file, error)) return SN_FAIL_AT(error, "%s", path);
    const sn_reader *reader = desc->reader ? desc->reader : path ? &file : &shared->reader;
    sn_page_cache *cache = sn_page_cache_create(reader, sn_paged_largest_page(&stream->paged), desc->budget,
                                                sn_skeleton_allocator(clip->skeleton), error);
    if (!cache) {
        sn_file_reader_close(&file);
        return SN_FAIL_AT(error, "clip '%.200s'", clip->name);
    }
    cache->path = path;
    cache->non_blocking = desc->non_blocking;
    cache->reads_ahead = true;
    stream->paged.cache = cache;
    stream->clip = *clip;
    stream->clip.data = &stream->paged;
    stream->played = &stream->clip;
    return true;
}

sn_stream *sn_stream_create(const sn_clip *clip, const sn_stream_desc *desc, sn_error *error) {
    static const sn_stream_desc defaults = {0};
    if (!clip) return NULL;
    sn_stream *stream = sn_alloc(sn_skeleton_allocator(clip->skeleton), 1, sizeof *stream, error);
    if (!stream) return NULL;
    stream->played = clip;
    bool resident = clip->kind != &sn_paged_kind || ((const sn_paged *)clip->data)->pages;
    if (resident || stream_open(stream, clip, desc ? desc : &defaults, error)) return stream;
    sn_stream_destroy(stream);
    return NULL;
}

void sn_stream_destroy(sn_stream *stream) {
    if (!stream) return;
    sn_page_cache_destroy(stream->paged.cache);
    sn_free(stream);
}

sn_read_state sn_stream_sample(sn_stream *stream, double seconds, sn_pose *pose) {
    const sn_clip *clip = stream->played;
    const sn_page_cache *cache = stream->paged.cache;
    if (!cache || pose->skeleton != clip->skeleton) {
        sn_clip_sample(clip, seconds, pose);
        return SN_READ_DONE;
    }
    paged_sample(clip, dclamp(seconds, 0, clip->duration), pose);
    if (cache->shown) sn_tracks_sample(clip->tracks, clip->track_count, cache->shown_time, pose);
    return cache->state;
}

sn_read_state sn_stream_prefetch(sn_stream *stream, double seconds) {
    if (!stream->paged.cache) return SN_READ_DONE;
    sn_spline_head head = sn_spline_read_head(stream->paged.head);
    const sn_page_slot *slot = sn_page_cache_fetch(&stream->clip, sn_spline_find_page(&head, seconds), false);
    /* Reading ahead would take the buffer back. */
    stream->paged.cache->ahead_ready |= stream->paged.cache->slot_count <= STREAM_PAGES_AHEAD + 1;
    return slot ? slot->state : SN_READ_LATE;
}

const sn_clip *sn_stream_clip(const sn_stream *stream) { return stream->played; }

sn_read_state sn_stream_state(const sn_stream *stream, sn_error *error) {
    const sn_page_cache *cache = stream->paged.cache;
    if (cache && cache->state == SN_READ_FAILED && error) *error = cache->error;
    return cache ? cache->state : SN_READ_DONE;
}

size_t sn_stream_size(const sn_stream *stream) {
    return sizeof *stream + (stream->paged.cache ? stream->paged.cache->size : 0);
}
