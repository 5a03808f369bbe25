/* Timelines and graphs that a host makes from a pack's clips. */
#include "pack/pack.h"

sn_timeline *sn_pack_create_timeline(const sn_pack *pack, const sn_timeline_desc *desc, sn_error *error) {
    if (!pack) return NULL;
    return sn_timeline_create(pack->skeleton, desc, pack->clip_list.clips, pack->clip_list.names.count, error);
}

sn_graph *sn_pack_create_graph(const sn_pack *pack, const sn_graph_desc *desc, sn_error *error) {
    if (!pack) return NULL;
    return sn_graph_create(pack->skeleton, desc, pack->clip_list.clips, pack->clip_list.names.count, error);
}
