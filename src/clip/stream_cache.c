/* A fixed set of page buffers, the least lately wanted of which is the next to be read into. */
#include "base/checksum.h"
#include "base/error.h"
#include "clip/stream.h"

enum { CACHE_MAX_SLOTS = 256 };

bool sn_paged_check(const sn_clip *clip, uint32_t page, const uint8_t *bytes, sn_error *error) {
    sn_spline_head head = sn_spline_read_head(((const sn_paged *)clip->data)->head);
    if ((uint32_t)sn_checksum(bytes, sn_spline_page_size(&head, page), 0) != sn_spline_page_checksum(&head, page))
        sn_error_set(error, SN_ERROR_INVALID, "page %u is damaged: its checksum is wrong", (unsigned)page);
    else if (sn_spline_check_page(&head, page, bytes, clip->skeleton, error))
        return true;
    return SN_FAIL_AT(error, "clip '%.200s' at %g s", clip->name, sn_spline_page_time(&head, page));
}

size_t sn_paged_largest_page(const sn_paged *paged) {
    sn_spline_head head = sn_spline_read_head(paged->head);
    size_t largest = 0;
    for (size_t page = 0; page < head.page_count; page++)
        if (sn_spline_page_size(&head, page) > largest) largest = sn_spline_page_size(&head, page);
    return largest;
}

sn_page_cache *sn_page_cache_create(const sn_reader *reader, size_t page_size, size_t budget,
                                    const sn_allocator *allocator, sn_error *error) {
    /* The stream's own record and the allocator's headers come out of the budget too. */
    const size_t overhead = sizeof(sn_page_cache) + 1024;
    uint64_t each = (uint64_t)page_size + SN_SPLINE_PADDING + sizeof(sn_page_slot);
    uint64_t least = overhead + 2 * each;
    if (!budget) budget = least > SN_DEFAULT_PAGE_BUDGET && least <= SIZE_MAX ? (size_t)least : SN_DEFAULT_PAGE_BUDGET;
    if (budget < least) {
        sn_error_set(error, SN_ERROR_LIMIT, "a page budget of %llu bytes is too small: two pages take %llu",
                     (unsigned long long)budget, (unsigned long long)least);
        return NULL;
    }
    size_t count =
        (budget - overhead) / each < CACHE_MAX_SLOTS ? (size_t)((budget - overhead) / each) : CACHE_MAX_SLOTS;
    size_t size = sizeof(sn_page_cache) + count * (size_t)each;
    sn_page_cache *cache = sn_alloc(allocator, size, 1, error);
    if (!cache) return NULL;
    *cache = (sn_page_cache){
        .reader = *reader, .slots = (sn_page_slot *)(cache + 1), .slot_count = count, .size = size, .direction = 1};
    for (size_t i = 0; i < count; i++)
        cache->slots[i].bytes = (uint8_t *)(cache->slots + count) + i * (page_size + SN_SPLINE_PADDING);
    return cache;
}

/* Starts a slot's read, or asks after it. Fills `error` if it fails. */
static void cache_read(sn_page_cache *cache, sn_page_slot *slot, bool wait, sn_error *error) {
    const sn_paged *paged = slot->clip->data;
    sn_spline_head head = sn_spline_read_head(paged->head);
    slot->state = cache->reader.read(cache->reader.user, paged->offset + sn_spline_page_offset(&head, slot->page),
                                     slot->bytes, sn_spline_page_size(&head, slot->page), wait);
    if (slot->state == SN_READ_LATE && !wait) return;
    if (slot->state != SN_READ_DONE)
        sn_error_set(error, SN_ERROR_IO, "clip '%.200s' at %g s: page %u could not be read", slot->clip->name,
                     sn_spline_page_time(&head, slot->page), (unsigned)slot->page);
    else if (sn_paged_check(slot->clip, slot->page, slot->bytes, error))
        return;
    if (cache->path) sn_error_prefix(error, "%s", cache->path);
    slot->state = SN_READ_FAILED;
}

void sn_page_cache_destroy(sn_page_cache *cache) {
    for (size_t i = 0; cache && i < cache->slot_count; i++)
        if (cache->slots[i].state == SN_READ_LATE) cache_read(cache, &cache->slots[i], true, NULL);
    if (cache && cache->path) sn_file_reader_close(&cache->reader);
    sn_free(cache);
}

static sn_page_slot *cache_free_slot(sn_page_cache *cache, bool wait) {
    sn_page_slot *oldest = NULL;
    for (sn_page_slot *slot = cache->slots; slot < cache->slots + cache->slot_count; slot++) {
        if (slot->state == SN_READ_LATE) cache_read(cache, slot, false, NULL);
        if (slot != cache->shown && slot->state != SN_READ_LATE && (!oldest || slot->used < oldest->used))
            oldest = slot;
    }
    if (oldest || !wait) return oldest;
    oldest = cache->slots + (cache->shown == cache->slots);
    cache_read(cache, oldest, true, NULL);
    return oldest;
}

sn_page_slot *sn_page_cache_fetch(const sn_clip *clip, uint32_t page, bool needed) {
    sn_page_cache *cache = ((const sn_paged *)clip->data)->cache;
    bool wait = needed && !cache->non_blocking;
    sn_page_slot *slot = cache->slots;
    while (slot < cache->slots + cache->slot_count && !(slot->clip == clip && slot->page == page)) slot++;
    if (slot == cache->slots + cache->slot_count) {
        if (!(slot = cache_free_slot(cache, wait))) return NULL;
        *slot = (sn_page_slot){slot->bytes, clip, page, SN_READ_LATE, 0};
        cache->ahead_ready = false;
    }
    slot->used = ++cache->clock;
    if (slot->state == SN_READ_LATE || (slot->state == SN_READ_FAILED && needed))
        cache_read(cache, slot, wait, needed ? &cache->error : NULL);
    return slot;
}
