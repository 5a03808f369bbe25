/* The pack and page targets. Both put the checksums right, as anyone who crafts a pack would. */
#include "fuzz.h"

#include "base/algebra.h"
#include "base/checksum.h"
#include "clip/stream.h"
#include "pack/pack.h"

#include <stdlib.h>

enum { ENTRY_END = 8, ENTRY_CHECKSUM = 12, PAGE_NODES = 19, PAGE_MORPHS = 9, STREAM_OVERHEAD = 4096 };

static void store_u32(uint8_t *at, uint32_t value) { memcpy(at, &value, sizeof value); }

static void seal_pages(uint8_t *bytes, const sn_pack_header *header) {
    sn_arena arena = {0};
    sn_pack pack = {0};
    sn_archive archive = {.reading = true,
                          .input = bytes,
                          .size = (size_t)header->resident_size,
                          .cursor = sizeof *header,
                          .arena = &arena};
    sn_archive_model(&archive, &pack.model);
    SN_ARCHIVE_LIST(&archive, sn_clip, pack.clips, pack.clip_count, sn_archive_clip);
    uint64_t offset = header->resident_size;
    for (uint32_t i = 0; i < pack.clip_count && !archive.failed; i++) {
        if (pack.clips[i].kind != &sn_paged_kind) continue;
        sn_spline_head head = sn_spline_read_head(((const sn_paged *)pack.clips[i].data)->head);
        uint64_t end = offset + sn_spline_page_offset(&head, head.page_count);
        for (size_t page = 0; page < head.page_count && end <= header->file_size; page++)
            store_u32(bytes + (head.entries - bytes) + page * SN_SPLINE_ENTRY_SIZE + ENTRY_CHECKSUM,
                      (uint32_t)sn_checksum(bytes + offset + sn_spline_page_offset(&head, page),
                                            sn_spline_page_size(&head, page), 0));
        offset = end + SN_SPLINE_PADDING;
    }
    sn_arena_free(&arena);
}

/* Bytes that were added or removed count as the resident part's. */
static void seal(uint8_t *bytes, size_t size) {
    sn_pack_header header;
    if (size < sizeof header) return;
    memcpy(&header, bytes, sizeof header);
    uint64_t paged = header.file_size - header.resident_size;
    if (paged > size - sizeof header) return;
    header.resident_size = size - paged;
    header.file_size = size;
    memcpy(bytes, &header, sizeof header);
    if (paged) seal_pages(bytes, &header);
    sn_pack_seal(bytes);
}

static sn_pack_desc pack_desc(const fuzz_run *run) {
    return (sn_pack_desc){(sn_simd)(run->size % (SN_SIMD_128 + 1)), run->allocator};
}

bool fuzz_pack(fuzz_run *run) {
    uint8_t *bytes = memcpy(fuzz_alloc(run->size, 1), run->bytes, run->size);
    seal(bytes, run->size);
    sn_pack_desc desc = pack_desc(run);
    sn_pack *pack = sn_pack_open(bytes, run->size, &desc, &run->error);
    if (fuzz_ok(run, pack)) fuzz_play_pack(run, pack);
    sn_pack_close(pack);
    free(bytes);
    return pack;
}

sn_scene *fuzz_page_scene(void) {
    sn_scene *scene = sn_scene_create(NULL, NULL);
    for (int32_t i = 0; i < PAGE_NODES; i++) {
        sn_node *node = sn_scene_add_node(scene, NULL);
        node->parent = (i + 1) / 2 - 1;
        node->rest.position.y = 0.25F;
    }
    for (int32_t i = 0; i < PAGE_MORPHS; i++) sn_scene_add_morph(scene, NULL)->node = i;
    return scene;
}

/* A pack of one clip, in which `page` comes once a second. */
static sn_bytes repeat_page(const uint8_t *given_head, const uint8_t *page, size_t size, uint32_t count) {
    sn_spline_head given = sn_spline_read_head(given_head);
    size_t table_size = (size_t)count * SN_SPLINE_ENTRY_SIZE;
    uint8_t *head = memcpy(fuzz_alloc(given.size + table_size, 1), given_head, SN_SPLINE_HEAD_SIZE);
    uint8_t *pages = fuzz_alloc(count, size);
    uint32_t checksum = (uint32_t)sn_checksum(page, size, 0);
    store_u32(head, count);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *entry = head + SN_SPLINE_HEAD_SIZE + (size_t)i * SN_SPLINE_ENTRY_SIZE;
        memcpy(entry, &(double){i}, sizeof(double));
        store_u32(entry + ENTRY_END, (uint32_t)((i + 1) * size));
        store_u32(entry + ENTRY_CHECKSUM, checksum);
        memcpy(pages + i * size, page, size);
    }
    if (given.coverage)
        memcpy(head + SN_SPLINE_HEAD_SIZE + table_size, given.coverage,
               (size_t)(given_head + given.size - given.coverage));

    sn_scene *scene = fuzz_page_scene();
    sn_clip clip = {
        .kind = &sn_paged_kind, .data = &(sn_paged){.head = head, .pages = pages}, .duration = count, .name = "long"};
    sn_bytes pack;
    FUZZ_CHECK(sn_pack_write(&(sn_pack){.model = scene->model, .clips = &clip, .clip_count = 1}, NULL, &pack, NULL));
    sn_scene_destroy(scene);
    free(pages);
    free(head);
    return pack;
}

typedef struct slow_file {
    sn_bytes bytes;
    unsigned calls;
} slow_file;

static sn_read_state read_slowly(void *user, uint64_t offset, void *buffer, size_t size, bool wait) {
    slow_file *file = user;
    FUZZ_CHECK(offset <= file->bytes.size && size <= file->bytes.size - offset);
    if (!wait && ++file->calls % 3) return SN_READ_LATE;
    memcpy(buffer, file->bytes.data + offset, size);
    return SN_READ_DONE;
}

/* The check of a page promises this. */
static void check_finite(const sn_pose *pose) {
    for (int32_t node = 0; node < PAGE_NODES; node++) {
        sn_transform transform = sn_pose_transform(pose, node);
        FUZZ_CHECK(sn_all_finite((const float *)&transform, sizeof transform / sizeof(float)));
    }
    FUZZ_CHECK(sn_all_finite(sn_pose_morphs(pose), PAGE_MORPHS));
}

static void play_stream(fuzz_run *run, const sn_clip *clip, size_t budget, sn_pose *pose) {
    sn_stream *stream = sn_stream_create(clip, &(sn_stream_desc){.budget = budget, .non_blocking = true}, &run->error);
    if (!fuzz_ok(run, stream)) return;
    size_t allocations = run->allocations;
    sn_pose_reset(pose);
    for (int step = 0; step < 24; step++) {
        if (step % 8 == 0) sn_stream_prefetch(stream, step ? step / 4.0 : NAN);
        if (sn_stream_sample(stream, 0.13 * step, pose) == SN_READ_FAILED)
            fuzz_ok(run, sn_stream_state(stream, &run->error) != SN_READ_FAILED);
        if (step % 4 == 3) check_finite(pose);
    }
    FUZZ_CHECK(run->allocations == allocations && sn_stream_size(stream) <= budget);
    sn_stream_destroy(stream);
}

/* The input is a compressed clip's head and one page. Repeated, that is too long to stay resident. */
bool fuzz_page(fuzz_run *run) {
    if (!sn_spline_head_fits(run->bytes, run->size)) return false;
    size_t head_size = sn_spline_read_head(run->bytes).size;
    size_t size = run->size - head_size;
    if (size == 0) return false;
    size_t budget = STREAM_OVERHEAD + 2 * size;
    slow_file file = {repeat_page(run->bytes, run->bytes + head_size, size, (uint32_t)(budget / size + 2)), 0};
    sn_pack_desc desc = pack_desc(run);
    sn_pack *pack = sn_pack_stream(&(sn_reader){read_slowly, &file, file.bytes.size}, budget, &desc, &run->error);
    sn_pose *pose = pack ? sn_pose_create(sn_pack_skeleton(pack), &run->error) : NULL;
    bool accepted = fuzz_ok(run, pose);
    if (accepted) {
        const sn_clip *clip = sn_pack_clips(pack)[0];
        sn_clip_sample(clip, 0, pose);
        accepted = fuzz_ok(run, sn_pack_reads_succeeded(pack, &run->error));
        if (accepted) fuzz_play_clip(run, clip, pose);
        play_stream(run, clip, budget, pose);
    }
    sn_pose_destroy(pose);
    sn_pack_close(pack);
    sn_bytes_free(&file.bytes);
    return accepted;
}
