/* The clips that timelines and graphs name: those of a pack, or of a scene that is to become one. */
#ifndef SN_PACK_CLIP_LIST_H
#define SN_PACK_CLIP_LIST_H

#include "clip/clip_names.h"
#include "sinew/graph.h"
#include "sinew/timeline.h"

typedef struct sn_clip_list {
    const sn_skeleton *skeleton;
    const sn_clip **clips; /* with room for all that will be added */
    sn_clip_names names;
} sn_clip_list;

/* The list holds the clip even after a failure. */
bool sn_clip_list_add(sn_clip_list *list, const sn_clip *clip, sn_arena *arena, sn_error *error);

/* Creates timelines, and adds the clip of each, which later ones can name. The caller destroys them. */
bool sn_clip_list_add_timelines(sn_clip_list *list, const sn_timeline_desc *descs, uint32_t count, sn_arena *arena,
                                sn_error *error);

/* As sn_clips_find and sn_graph_create, in a time that does not grow with the list. */
const sn_clip *sn_clip_list_find(const sn_clip_list *list, const char *name, sn_error *error);
sn_graph *sn_clip_list_create_graph(const sn_clip_list *list, const sn_graph_desc *desc, sn_error *error);

#endif
