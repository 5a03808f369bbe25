/* Checks untrusted bytes, so that the sampler reads only within them and writes only finite values. */
#include "base/error.h"
#include "clip/spline/spline.h"

#include <math.h>

/* Each function here gives what is wrong, or NULL. */
typedef const char *spline_fault;

static spline_fault spline_constants_fault(const uint8_t **at, const uint8_t *end, size_t rows) {
    const uint8_t *set = *at;
    if ((size_t)(end - set) < 2 || (size_t)(end - set) < sn_spline_constants_size(set, rows))
        return "constants are cut short";
    *at += sn_spline_constants_size(set, rows);
    return set[1] <= SN_SPLINE_MAX_STEP ? NULL : "a constant is too large";
}

static spline_fault spline_groups_fault(const sn_spline_part *part, size_t first_group, size_t node_groups) {
    const unsigned turned = SN_SPLINE_CONSTANT << SN_CHANNEL_ROTATION;
    const uint8_t *rotation_constants = part->rotation_constants;
    const uint8_t *constants = part->constants;
    size_t rows = 0;
    for (size_t i = 0; i < part->group_count; i++) {
        unsigned flags = part->flags[i];
        size_t rows_each = first_group + i < node_groups ? 3 : 1;
        if (rows_each == 1 && flags & ~(unsigned)(SN_SPLINE_ANIMATED | SN_SPLINE_CONSTANT))
            return "morphs have the flags of nodes";
        rows += rows_each * sn_count_bits(flags % SN_SPLINE_CONSTANT);
        if (flags & SN_SPLINE_AXES && !(flags & (turned | SN_SPLINE_ANIMATED << SN_CHANNEL_ROTATION)))
            return "it has axes for no rotation";
        spline_fault fault = flags & turned ? spline_constants_fault(&rotation_constants, part->constants, 3) : NULL;
        for (unsigned sets = sn_count_bits((flags & ~turned) / SN_SPLINE_CONSTANT); sets && !fault; sets--)
            fault = spline_constants_fault(&constants, part->offsets, rows_each);
        if (fault) return fault;
    }
    if (rows != part->row_count || rows > SN_SPLINE_MAX_ROWS || !rows != !part->channel_count ||
        part->channel_count > rows * SN_LANES)
        return "its channels do not match its groups";
    return NULL;
}

/* The bytes that a bundle takes at one width: the last stores only its real lanes. */
static size_t spline_bundle_size(const sn_spline_part *part, size_t bundle, size_t width) {
    size_t lanes = part->channel_count - bundle * SN_LANES;
    return lanes < SN_LANES ? (lanes * width + 7) / 8 : width;
}

static bool spline_block_fits(const sn_spline_part *part, const uint8_t *block, size_t room, size_t intervals) {
    if (intervals == 1) return true;
    size_t row = intervals - 2 + 2 * (size_t)part->bundle_count;
    for (size_t i = 0; i + 1 < intervals; i++) {
        size_t end = row + (part->bundle_count + 1) / 2;
        if (end > room) return false;
        for (size_t bundle = 0; bundle < part->bundle_count; bundle++)
            end += spline_bundle_size(part, bundle, sn_spline_widths[block[row + bundle / 2] >> bundle % 2 * 4 & 15]);
        if (end > room) return false;
        row += (size_t)block[i] << part->unit;
    }
    return true;
}

static spline_fault spline_frames_fault(const sn_spline_page *page, const sn_spline_part *part, size_t room) {
    if (part->unit > SN_SPLINE_MAX_UNIT || part->step_base > SN_SPLINE_MAX_STEP_BASE) return "a step is too large";
    size_t key_size = 0;
    for (size_t bundle = 0; bundle < part->bundle_count; bundle++) {
        if (part->key_widths[bundle] > SN_SPLINE_MAX_WIDTH) return "keys have an impossible width";
        key_size += spline_bundle_size(part, bundle, part->key_widths[bundle]);
    }
    if (key_size != part->key_size) return "keys have the wrong size";
    /* The spare lanes of the last bundle hold whatever follows, so they may not reach a value. */
    for (size_t lane = part->channel_count; lane < (size_t)part->bundle_count * SN_LANES; lane++)
        if ((sn_load_u16(part->channels + 2 * lane) & 1023) / SN_LANES < part->row_count)
            return "a spare lane is in use";

    size_t blocks = (page->intervals + page->block_length - 1) / page->block_length;
    if (2 * (blocks + 1) > room) return "its keys are cut short";
    for (size_t block = 0; block <= blocks; block++) {
        size_t start = ((size_t)sn_load_u16(part->offsets + 2 * block) << part->unit) + key_size;
        if (start > room) return "its keys are cut short";
        if (block == blocks) break;
        size_t intervals = block + 1 < blocks ? page->block_length : page->intervals - block * page->block_length;
        if (!spline_block_fits(part, part->offsets + start, room - start, intervals)) return "a block is cut short";
    }
    return NULL;
}

static spline_fault spline_timing_fault(const uint8_t *bytes, size_t size) {
    if (size < SN_SPLINE_PAGE_HEADER_SIZE) return "it is cut short";
    float rate = sn_load_f32(bytes);
    size_t intervals = sn_load_u16(bytes + 4);
    if (!(rate >= 0) || !isfinite(rate) || !intervals || !bytes[6] || bytes[6] > SN_SPLINE_BLOCK)
        return "its frames are impossible";
    if (rate > 0) return NULL;
    if (size - SN_SPLINE_PAGE_HEADER_SIZE < sizeof(float) * (intervals + 1)) return "it is cut short";
    const uint8_t *times = bytes + SN_SPLINE_PAGE_HEADER_SIZE;
    for (size_t frame = 0; frame <= intervals; frame++) {
        float time = sn_load_f32(times + 4 * frame);
        if (!isfinite(time) || (frame ? time <= sn_load_f32(times + 4 * frame - 4) : time != 0))
            return "its frames are out of order";
    }
    return NULL;
}

static spline_fault spline_page_fault(const sn_spline_head *head, const uint8_t *bytes, size_t size,
                                      size_t node_groups) {
    spline_fault fault = spline_timing_fault(bytes, size);
    if (fault) return fault;
    sn_spline_page page = sn_spline_read_page(bytes);
    const uint8_t *at = page.parts;
    for (size_t group = head->first_group; group < head->end_group;) {
        size_t room = size - (size_t)(at - bytes);
        if (room < SN_SPLINE_PART_HEADER_SIZE) return "it is cut short";
        size_t header = SN_SPLINE_PART_HEADER_SIZE + (size_t)at[12] + sn_load_u16(at + 8) + sn_load_u16(at + 10) +
                        (1 + 2 * SN_LANES) * (size_t)sn_group_count(sn_load_u16(at + 4));
        if (sn_load_u32(at) > room || header > sn_load_u32(at)) return "it is cut short";
        sn_spline_part part = sn_spline_read_part(at);
        if (!part.group_count || part.group_count > SN_SPLINE_MAX_GROUPS || part.group_count > head->end_group - group)
            return "it has the wrong groups";
        fault = spline_groups_fault(&part, group, node_groups);
        if (!fault && part.channel_count) fault = spline_frames_fault(&page, &part, part.size - header);
        if (fault) return fault;
        group += part.group_count;
        at += part.size;
    }
    return NULL;
}

bool sn_spline_head_fits(const uint8_t *bytes, size_t size) {
    if (size < SN_SPLINE_HEAD_SIZE || sn_load_u32(bytes) > (size - SN_SPLINE_HEAD_SIZE) / SN_SPLINE_ENTRY_SIZE)
        return false;
    sn_spline_head head = sn_spline_read_head(bytes);
    if (head.first_group >= head.end_group || !head.page_count || head.size > size) return false;
    for (size_t page = 0; page < head.page_count; page++) {
        double time = sn_spline_page_time(&head, page);
        if (!isfinite(time) || (page && time <= sn_spline_page_time(&head, page - 1)) ||
            sn_spline_page_offset(&head, page + 1) <= sn_spline_page_offset(&head, page))
            return false;
    }
    return isfinite(head.error) && isfinite(head.error_time);
}

bool sn_spline_check_head(const sn_spline_head *head, const sn_skeleton *skeleton, sn_error *error) {
    if (head->end_group > sn_group_count(skeleton->node_count) + sn_group_count(skeleton->morph_count) ||
        (head->error > 0 && head->error_node >= skeleton->node_count))
        return SN_FAIL(error, SN_ERROR_INVALID, "it is damaged: it names nodes that the skeleton lacks");
    return true;
}

bool sn_spline_check_page(const sn_spline_head *head, uint32_t page, const uint8_t *bytes, const sn_skeleton *skeleton,
                          sn_error *error) {
    spline_fault fault =
        spline_page_fault(head, bytes, sn_spline_page_size(head, page), sn_group_count(skeleton->node_count));
    return !fault || SN_FAIL(error, SN_ERROR_INVALID, "page %u is damaged: %s", (unsigned)page, fault);
}

bool sn_spline_check_pages(const sn_spline_head *head, const uint8_t *pages, const sn_skeleton *skeleton,
                           sn_error *error) {
    for (uint32_t page = 0; page < head->page_count; page++)
        if (!sn_spline_check_page(head, page, pages + sn_spline_page_offset(head, page), skeleton, error)) return false;
    return true;
}
