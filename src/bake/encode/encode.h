/* The clip encoder, as the rest of the tools see it. */
#ifndef SN_BAKE_ENCODE_ENCODE_H
#define SN_BAKE_ENCODE_ENCODE_H

#include "base/memory.h"
#include "sinew/compress.h"

typedef struct sn_encoded_clip {
    const uint8_t *bytes;   /* a head, its pages and their padding; NULL if all tracks stay exact */
    const sn_track *tracks; /* those that stay exact. They point into the source */
    uint32_t track_count;
} sn_encoded_clip;

/* The results live in `arena`, whose allocator also gives the working memory. */
bool sn_encode_clips(const sn_skeleton *skeleton, const sn_clip_desc *clips, uint32_t count,
                     const sn_compress_desc *desc, sn_arena *arena, sn_encoded_clip *encoded, sn_error *error);

/* A clip that holds its own copy of all that. */
sn_clip *sn_encoded_clip_create(const sn_skeleton *skeleton, const sn_clip_desc *source, const sn_encoded_clip *encoded,
                                sn_error *error);

#endif
