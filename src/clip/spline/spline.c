#include "clip/spline/spline.h"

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

double sn_spline_page_rate(const uint8_t *page) {
    sn_spline_page read = sn_spline_read_page(page);
    return read.rate > 0 ? read.rate : read.intervals / (double)sn_load_f32(read.parts - sizeof(float));
}

SN_INLINE void spline_sample_resident(const sn_clip *clip, double seconds, const sn_selection *selection,
                                      sn_pose *pose) {
    sn_spline_head head = sn_spline_read_head(clip->data);
    uint32_t index = sn_spline_find_page(&head, seconds);
    const uint8_t *page = (const uint8_t *)clip->data + head.size + sn_spline_page_offset(&head, index);
    sn_spline_sample(clip, &head, index, page, seconds, selection, pose);
}

static void spline_kind_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    spline_sample_resident(clip, seconds, NULL, pose);
}

static void spline_kind_select(const sn_clip *clip, double seconds, const sn_selection *selection, sn_pose *pose) {
    spline_sample_resident(clip, seconds, selection, pose);
}

static void spline_kind_coverage(const sn_clip *clip, uint8_t *node_channels, bool *morphs) {
    sn_spline_coverage(clip->data, clip->skeleton, node_channels, morphs);
}

static double spline_kind_rate(const sn_clip *clip) {
    return sn_spline_page_rate((const uint8_t *)clip->data + sn_spline_read_head(clip->data).size);
}

static size_t spline_kind_size(const sn_clip *clip) { return sn_spline_size(clip->data); }
static sn_accuracy spline_kind_accuracy(const sn_clip *clip) { return sn_spline_accuracy(clip->data); }

const sn_clip_kind sn_spline_kind = {.sample = spline_kind_sample,
                                     .select = spline_kind_select,
                                     .coverage = spline_kind_coverage,
                                     .rate = spline_kind_rate,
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
