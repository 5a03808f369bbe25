/* The steps of sn_clip_bind and sn_clip_derive. Those on descriptors also serve scenes. What they make lives in
 * `arena`, and shares the keys that did not change. */
#ifndef SN_CLIP_BIND_H
#define SN_CLIP_BIND_H

#include "base/memory.h"
#include "clip/storage.h"
#include "sinew/bind.h"

/* Where a clip's values go on another skeleton. The arrays are indexed as in `from`. */
typedef struct sn_binding {
    const sn_skeleton *from, *to;
    int32_t *nodes;    /* SN_NONE where nothing is kept */
    uint8_t *channels; /* the set that is kept; 0 where nothing is */
    int32_t *morphs;
} sn_binding;

/* `clip` need only have its skeleton, name, tracks and storage. */
bool sn_binding_create(const sn_clip *clip, const sn_skeleton *skeleton, const sn_bind_desc *desc, sn_arena *arena,
                       sn_binding *binding, sn_error *error);

/* Keeps the tracks that the binding keeps, with their new targets. */
bool sn_binding_apply(const sn_binding *binding, sn_clip_desc *clip, sn_arena *arena, sn_error *error);

/* The binding, for a kind's `select`. */
bool sn_binding_select(const sn_binding *binding, sn_arena *arena, sn_selection *selection, sn_error *error);

bool sn_clip_settings_apply(const sn_clip_settings *settings, const sn_skeleton *skeleton, sn_clip_desc *clip,
                            sn_arena *arena, sn_error *error);

/* The clip's settings and exact tracks, and all the events that it reports. */
bool sn_clip_describe(const sn_clip *clip, sn_arena *arena, sn_clip_desc *desc, sn_error *error);

#endif
