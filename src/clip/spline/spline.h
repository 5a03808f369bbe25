/* The compressed storage of clips. */
#ifndef SN_CLIP_SPLINE_SPLINE_H
#define SN_CLIP_SPLINE_SPLINE_H

#include "clip/clip.h"
#include "clip/spline/format.h"
#include "rig/rig.h"

/* Its data is a head, followed by all pages and then SN_SPLINE_PADDING readable bytes. */
extern const sn_clip_kind sn_spline_kind;

/* As sn_clip_create, with a copy of a head and its pages, unless `bytes` is NULL. */
sn_clip *sn_spline_clip_create(const sn_skeleton *skeleton, const sn_clip_desc *desc, const uint8_t *bytes,
                               sn_error *error);

/* Whether `size` bytes start with a head whose page table is sound. */
bool sn_spline_head_fits(const uint8_t *bytes, size_t size);

/* Checks such a head against a skeleton. */
bool sn_spline_check_head(const sn_spline_head *head, const sn_skeleton *skeleton, sn_error *error);

/* Checks the structure of a page, which is followed by its padding. */
bool sn_spline_check_page(const sn_spline_head *head, uint32_t page, const uint8_t *bytes, const sn_skeleton *skeleton,
                          sn_error *error);

/* The same for all pages, one after another. */
bool sn_spline_check_pages(const sn_spline_head *head, const uint8_t *pages, const sn_skeleton *skeleton,
                           sn_error *error);

/* The bytes of the head and all pages. */
size_t sn_spline_size(const uint8_t *head);

void sn_spline_coverage(const uint8_t *head, const sn_skeleton *skeleton, uint8_t *node_channels, bool *morphs);

sn_accuracy sn_spline_accuracy(const uint8_t *head);

/* The highest mean rate of the first `count` pages. */
double sn_spline_rate(const sn_spline_head *head, const uint8_t *pages, uint32_t count);

/* For sn_clip_kind, given the page that sn_spline_find_page names. */
double sn_spline_next_frame(const sn_spline_head *head, uint32_t index, const uint8_t *page, double seconds);

/* Both sample `page`, `seconds` after its start, with the reference pose of `clip`. */
SN_WIDE_DECLARE(void, sn_spline_sample_page,
                (const sn_clip *clip, const sn_spline_head *head, const uint8_t *page, double seconds, sn_pose *pose));
SN_WIDE_DECLARE(void, sn_spline_select_page,
                (const sn_clip *clip, const sn_spline_head *head, const uint8_t *page, double seconds,
                 const sn_selection *selection, sn_pose *pose));

/* Samples page `index`, whose bytes are at `page`, at a time in the clip. `selection` may be NULL for all. */
SN_INLINE void sn_spline_sample(const sn_clip *clip, const sn_spline_head *head, uint32_t index, const uint8_t *page,
                                double seconds, const sn_selection *selection, sn_pose *pose) {
    seconds -= sn_spline_page_time(head, index);
    if (selection)
        SN_WIDE_PICK(pose->simd, sn_spline_select_page)(clip, head, page, seconds, selection, pose);
    else
        SN_WIDE_PICK(pose->simd, sn_spline_sample_page)(clip, head, page, seconds, pose);
}

#endif
