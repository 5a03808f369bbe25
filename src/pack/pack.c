#include "pack/pack.h"

#include "base/checksum.h"
#include "clip/stream.h"
#include "deform/model.h"

#include <string.h>

static const uint8_t pack_magic[8] = {0x89, 'S', 'I', 'N', 'E', 'W', '\r', '\n'};

static void pack_archive(sn_archive *archive, sn_pack *pack) {
    archive->cursor = sizeof(sn_pack_header);
    sn_archive_model(archive, &pack->model);
    SN_ARCHIVE_LIST(archive, sn_clip, pack->clips, pack->clip_count, sn_archive_clip);
    SN_ARCHIVE_LIST(archive, sn_timeline_desc, pack->timelines, pack->timeline_count, sn_archive_timeline);
    SN_ARCHIVE_LIST(archive, sn_graph_desc, pack->graphs, pack->graph_count, sn_archive_graph);
    /* The sampler may read a little past a clip's last page. */
    sn_archive_block(archive, NULL, SN_SPLINE_PADDING, 1);
}

static uint64_t pack_checksum(const uint8_t *bytes, uint64_t resident_size) {
    size_t start = offsetof(sn_pack_header, resident_size);
    return sn_checksum(bytes + start, (size_t)resident_size - start, 0);
}

void sn_pack_seal(void *bytes) {
    sn_pack_header header;
    memcpy(&header, bytes, sizeof header);
    header.checksum = pack_checksum(bytes, header.resident_size);
    memcpy(bytes, &header, sizeof header);
}

bool sn_pack_write(sn_pack *pack, const sn_allocator *allocator, sn_bytes *bytes, sn_error *error) {
    sn_archive archive = {.error = error};
    pack_archive(&archive, pack);
    if (archive.failed) return false;
    uint64_t size = archive.cursor + sn_pack_write_pages(pack, NULL);
    archive.output = sn_alloc(allocator, size < SIZE_MAX ? (size_t)size : SIZE_MAX, 1, error);
    if (!archive.output) return false;
    pack_archive(&archive, pack);
    sn_pack_write_pages(pack, archive.output + archive.cursor);

    sn_pack_header header = {.version = SN_PACK_VERSION, .resident_size = archive.cursor, .file_size = size};
    memcpy(header.magic, pack_magic, sizeof pack_magic);
    memcpy(archive.output, &header, sizeof header);
    sn_pack_seal(archive.output);
    *bytes = (sn_bytes){archive.output, (size_t)size};
    return true;
}

bool sn_pack_read_header(const void *bytes, size_t available, uint64_t file_size, sn_pack_header *header,
                         sn_error *error) {
    if (available == 0) return SN_FAIL(error, SN_ERROR_INVALID, "the file is empty");
    if (memcmp(bytes, pack_magic, available < sizeof pack_magic ? available : sizeof pack_magic) != 0)
        return SN_FAIL(error, SN_ERROR_INVALID, "not a Sinew pack (`sinew build` makes one from a model)");
    if (available < sizeof *header) return SN_FAIL(error, SN_ERROR_INVALID, "the pack is cut short, within its header");
    memcpy(header, bytes, sizeof *header);
    if (header->version > SN_PACK_VERSION)
        return SN_FAIL(error, SN_ERROR_UNSUPPORTED,
                       "the pack is of format version %llu, from a newer Sinew; this one (%s) reads up to version %d",
                       (unsigned long long)header->version, SN_VERSION, SN_PACK_VERSION);
    if (file_size < header->file_size)
        return SN_FAIL(error, SN_ERROR_INVALID, "the pack is cut short: %llu of %llu bytes",
                       (unsigned long long)file_size, (unsigned long long)header->file_size);
    if (header->version == 0 || header->resident_size < sizeof *header || header->resident_size > header->file_size)
        return SN_FAIL(error, SN_ERROR_INVALID, "the pack's header is damaged");
    return true;
}

static bool pack_link(sn_pack *pack, const sn_pack_header *header, const sn_pack_source *source,
                      const sn_pack_desc *desc, sn_error *error) {
    const sn_model *model = &pack->model;
    pack->skeleton = sn_model_skeleton(model, desc->simd, &desc->allocator, error);
    if (!pack->skeleton || !sn_model_check(model, &desc->allocator, error)) return false;
    sn_clip_list *list = &pack->clip_list;
    list->skeleton = pack->skeleton;
    list->clips =
        sn_arena_alloc(&pack->arena, (size_t)pack->clip_count + pack->timeline_count, sizeof *list->clips, error);
    if (!list->clips) return false;
    for (uint32_t i = 0; i < pack->clip_count; i++) {
        pack->clips[i].skeleton = pack->skeleton;
        if (!sn_pack_check_clip(&pack->clips[i], error) ||
            !sn_clip_list_add(list, &pack->clips[i], &pack->arena, error))
            return false;
    }
    return sn_pack_link_pages(pack, header, source, error) &&
           sn_clip_list_add_timelines(list, pack->timelines, pack->timeline_count, &pack->arena, error);
}

static bool pack_read(sn_pack *pack, const sn_pack_source *source, const sn_pack_desc *desc, sn_error *error) {
    const uint8_t *bytes = source->bytes;
    sn_pack_header header;
    if (!sn_pack_read_header(bytes, source->size, source->reader ? source->reader->size : source->size, &header, error))
        return false;
    if (header.resident_size > source->size || header.checksum != pack_checksum(bytes, header.resident_size))
        return SN_FAIL(error, SN_ERROR_INVALID, "the pack is damaged: its checksum is wrong");
    sn_archive archive = {
        .reading = true, .input = bytes, .size = (size_t)header.resident_size, .arena = &pack->arena, .error = error};
    pack_archive(&archive, pack);
    return !archive.failed && pack_link(pack, &header, source, desc, error) && sn_pack_create_graphs(pack, error);
}

sn_pack *sn_pack_open_source(const sn_pack_source *source, const sn_pack_desc *desc, sn_error *error) {
    void *owned = source->owned ? (void *)source->bytes : NULL;
    const sn_pack_desc defaults = {0};
    if (!desc) desc = &defaults;
    sn_pack *pack = sn_alloc(&desc->allocator, 1, sizeof *pack, error);
    if (!pack) {
        sn_free(owned);
        return NULL;
    }
    pack->arena.allocator = desc->allocator;
    pack->owned_bytes = owned;
    if (pack_read(pack, source, desc, error)) return pack;
    sn_pack_close(pack);
    return NULL;
}

sn_pack *sn_pack_open_owned(sn_bytes bytes, const sn_pack_desc *desc, sn_error *error) {
    return sn_pack_open_source(&(sn_pack_source){.bytes = bytes.data, .size = bytes.size, .owned = true}, desc, error);
}

sn_pack *sn_pack_open(const void *bytes, size_t size, const sn_pack_desc *desc, sn_error *error) {
    if ((uintptr_t)bytes % 8 == 0)
        return sn_pack_open_source(&(sn_pack_source){.bytes = bytes, .size = size}, desc, error);
    uint8_t *copy = sn_alloc_raw(desc ? &desc->allocator : NULL, size, 1, error);
    return copy ? sn_pack_open_owned((sn_bytes){memcpy(copy, bytes, size), size}, desc, error) : NULL;
}

void sn_pack_close(sn_pack *pack) {
    if (!pack) return;
    sn_pack_destroy_graphs(pack);
    sn_pack_destroy_timelines(pack);
    sn_page_cache_destroy(pack->cache);
    sn_skeleton_destroy(pack->skeleton);
    sn_arena_free(&pack->arena);
    sn_free(pack->owned_bytes);
    sn_free(pack);
}

const sn_skeleton *sn_pack_skeleton(const sn_pack *pack) { return pack->skeleton; }
const sn_model *sn_pack_model(const sn_pack *pack) { return &pack->model; }
uint32_t sn_pack_clip_count(const sn_pack *pack) { return pack->clip_count; }
const sn_clip *const *sn_pack_clips(const sn_pack *pack) { return pack->clip_list.clips; }

const sn_clip *sn_pack_find_clip(const sn_pack *pack, const char *name, sn_error *error) {
    const sn_clip *clip = sn_clip_list_find(&pack->clip_list, name, error);
    if (!clip && error && sn_pack_find_graph(pack, name, NULL))
        sn_error_set(error, SN_ERROR_NAME, "'%s' is a graph, not a clip", name);
    return clip;
}
