/* The pages of a pack's long clips. They follow the resident part in the order of the clips, each clip's followed by
 * padding. */
#include "clip/stream.h"
#include "pack/pack.h"

static sn_paged *pages_of(const sn_clip *clip) { return clip->kind == &sn_paged_kind ? (sn_paged *)clip->data : NULL; }

static uint64_t pages_size(const sn_paged *paged) {
    sn_spline_head head = sn_spline_read_head(paged->head);
    return (uint64_t)sn_spline_page_offset(&head, head.page_count) + SN_SPLINE_PADDING;
}

uint64_t sn_pack_write_pages(const sn_pack *pack, uint8_t *bytes) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < pack->clip_count; i++) {
        const sn_paged *paged = pages_of(&pack->clips[i]);
        if (paged && bytes) memcpy(bytes + size, paged->pages, (size_t)pages_size(paged) - SN_SPLINE_PADDING);
        if (paged) size += pages_size(paged);
    }
    return size;
}

static bool pages_check(const sn_clip *clip, sn_error *error) {
    const sn_paged *paged = clip->data;
    sn_spline_head head = sn_spline_read_head(paged->head);
    for (uint32_t page = 0; page < head.page_count; page++)
        if (!sn_paged_check(clip, page, paged->pages + sn_spline_page_offset(&head, page), error)) return false;
    static const uint8_t padding[SN_SPLINE_PADDING] = {0};
    return !memcmp(paged->pages + pages_size(paged) - sizeof padding, padding, sizeof padding) ||
           SN_FAIL(error, SN_ERROR_INVALID, "clip '%.200s' is damaged after its last page", clip->name);
}

static bool pages_load(sn_pack *pack, sn_paged *paged, const sn_reader *reader, sn_error *error) {
    uint8_t *pages = sn_arena_alloc(&pack->arena, (size_t)pages_size(paged), 1, error);
    paged->pages = pages;
    return pages && sn_pack_read(reader, paged->offset, pages, (size_t)pages_size(paged), error);
}

bool sn_pack_link_pages(sn_pack *pack, const sn_pack_header *header, const sn_pack_source *source, sn_error *error) {
    uint64_t offset = header->resident_size;
    size_t largest = 0;
    for (uint32_t i = 0; i < pack->clip_count; i++) {
        sn_paged *paged = pages_of(&pack->clips[i]);
        if (!paged) continue;
        if (pages_size(paged) > header->file_size - offset)
            return SN_FAIL(error, SN_ERROR_INVALID, "the pack is damaged: the pages of clip '%.200s' run past its end",
                           pack->clips[i].name);
        paged->offset = offset;
        offset += pages_size(paged);
        if (!source->reader) {
            paged->pages = source->bytes + paged->offset;
        } else if (pages_size(paged) > (source->budget ? source->budget : SN_DEFAULT_PAGE_BUDGET)) {
            size_t page_size = sn_paged_largest_page(paged);
            if (page_size > largest) largest = page_size;
        } else if (!pages_load(pack, paged, source->reader, error)) {
            return false;
        }
        if (paged->pages && !pages_check(&pack->clips[i], error)) return false;
    }
    if (!largest) return true;
    if (!(pack->cache = sn_page_cache_create(source->reader, largest, source->budget, &pack->arena.allocator, error)))
        return false;
    for (uint32_t i = 0; i < pack->clip_count; i++)
        if (pages_of(&pack->clips[i])) pages_of(&pack->clips[i])->cache = pack->cache;
    return true;
}

bool sn_pack_reads_succeeded(const sn_pack *pack, sn_error *error) {
    if (!pack->cache || pack->cache->error.status == SN_OK) return true;
    if (error) *error = pack->cache->error;
    return false;
}
