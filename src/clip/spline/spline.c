#include "clip/spline/spline.h"

#include <math.h>

size_t sn_spline_size(const uint8_t *head) {
    sn_spline_head read = sn_spline_read_head(head);
    return read.size + sn_spline_page_offset(&read, read.page_count);
}

void sn_spline_coverage(const uint8_t *head, const sn_skeleton *skeleton, uint8_t *node_channels, bool *morphs) {
    sn_spline_head read = sn_spline_read_head(head);
    uint32_t first_morph = sn_group_count(skeleton->node_count) * SN_LANES;
    for (uint32_t i = read.first_group * SN_LANES; i < read.end_group * SN_LANES; i++) {
        unsigned channels = 0;
        for (size_t channel = 0; channel < 3; channel++) {
            unsigned lanes = read.coverage ? read.coverage[3 * (i / SN_LANES - read.first_group) + channel] : 0xFF;
            channels |= (lanes >> i % SN_LANES & 1) << channel;
        }
        if (i < skeleton->node_count)
            node_channels[i] |= (uint8_t)channels;
        else if (i >= first_morph && i - first_morph < skeleton->morph_count && channels & 1)
            morphs[i - first_morph] = true;
    }
}

sn_accuracy sn_spline_accuracy(const uint8_t *head) {
    sn_spline_head read = sn_spline_read_head(head);
    return (sn_accuracy){read.error, read.error_time, read.error > 0 ? (int32_t)read.error_node : SN_NONE};
}

static double spline_frame_time(const sn_spline_page *page, size_t frame) {
    return page->rate > 0 ? (double)frame / page->rate : sn_load_f32(page->times + sizeof(float) * frame);
}

double sn_spline_rate(const sn_spline_head *head, const uint8_t *pages, uint32_t count) {
    double rate = 0;
    for (size_t i = 0; i < count; i++) {
        sn_spline_page page = sn_spline_read_page(pages + sn_spline_page_offset(head, i));
        rate = fmax(rate, page.intervals / spline_frame_time(&page, page.intervals));
    }
    return rate;
}

double sn_spline_next_frame(const sn_spline_head *head, uint32_t index, const uint8_t *page, double seconds) {
    sn_spline_page read = sn_spline_read_page(page);
    double start = sn_spline_page_time(head, index);
    /* A page's last frame is the next page's first. */
    bool last = index + 1 == head->page_count;
    size_t low = 0;
    for (size_t high = read.intervals + last; low < high;) {
        size_t middle = (low + high) / 2;
        if (start + spline_frame_time(&read, middle) > seconds)
            high = middle;
        else
            low = middle + 1;
    }
    if (low < read.intervals + last) return start + spline_frame_time(&read, low);
    return last ? INFINITY : sn_spline_page_time(head, index + 1);
}

SN_INLINE void spline_sample_resident(const sn_clip *clip, const sn_spline_head *head, double seconds,
                                      const sn_selection *selection, sn_pose *pose) {
    uint32_t index = sn_spline_find_page(head, seconds);
    const uint8_t *page = (const uint8_t *)clip->data + head->size + sn_spline_page_offset(head, index);
    sn_spline_sample(clip, head, index, page, seconds, selection, pose);
}

static void spline_kind_select(const sn_clip *clip, double seconds, const sn_selection *selection, sn_pose *pose) {
    sn_spline_head head = sn_spline_read_head(clip->data);
    spline_sample_resident(clip, &head, seconds, selection, pose);
}

static void spline_kind_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    sn_spline_head head = sn_spline_read_head(clip->data);
    spline_sample_resident(clip, &head, seconds, NULL, pose);
}

/* A node that has no track decodes to the rest pose, so it is enough to write every lane. Morphs decode to 0. */
static bool spline_kind_sample_whole(const sn_clip *clip, double seconds, sn_pose *pose) {
    sn_spline_head head = sn_spline_read_head(clip->data);
    if (head.first_group > 0 || head.end_group < pose->group_count || pose->morph_count > 0) return false;
    head.coverage = NULL;
    spline_sample_resident(clip, &head, seconds, NULL, pose);
    return true;
}

static void spline_kind_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs) {
    sn_spline_coverage(clip->data, clip->skeleton, node_channels, morphs);
}

static double spline_kind_rate(const sn_clip *clip) {
    sn_spline_head head = sn_spline_read_head(clip->data);
    return sn_spline_rate(&head, (const uint8_t *)clip->data + head.size, head.page_count);
}

static double spline_kind_next_frame(const sn_clip *clip, double seconds) {
    sn_spline_head head = sn_spline_read_head(clip->data);
    uint32_t index = sn_spline_find_page(&head, seconds);
    return sn_spline_next_frame(&head, index,
                                (const uint8_t *)clip->data + head.size + sn_spline_page_offset(&head, index), seconds);
}

static size_t spline_kind_size(const sn_clip *clip) { return sn_spline_size(clip->data); }
static sn_accuracy spline_kind_accuracy(const sn_clip *clip) { return sn_spline_accuracy(clip->data); }

const sn_clip_kind sn_spline_kind = {.sample = spline_kind_sample,
                                     .sample_whole = spline_kind_sample_whole,
                                     .select = spline_kind_select,
                                     .coverage = spline_kind_coverage,
                                     .rate = spline_kind_rate,
                                     .next_frame = spline_kind_next_frame,
                                     .size = spline_kind_size,
                                     .accuracy = spline_kind_accuracy};

sn_clip *sn_spline_clip_create(const sn_skeleton *skeleton, const sn_clip_desc *desc, const uint8_t *bytes,
                               sn_error *error) {
    size_t size = bytes ? sn_spline_size(bytes) : 0;
    void *data;
    sn_clip *clip = sn_clip_create_with_data(skeleton, desc, bytes ? size + SN_SPLINE_PADDING : 0, &data, error);
    if (clip && bytes) {
        clip->kind = &sn_spline_kind;
        clip->data = memcpy(data, bytes, size);
    }
    return clip;
}
