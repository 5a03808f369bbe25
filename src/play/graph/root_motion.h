/* Root motion: a node's path along the ground is traced once for each clip, taken out of the pose and given to the
 * object. Both use the same trace, so what it misses stays in the pose and nothing is lost. */
#ifndef SN_PLAY_GRAPH_ROOT_MOTION_H
#define SN_PLAY_GRAPH_ROOT_MOTION_H

#include "play/graph/reel.h"

/* A turn about Y, and then a move. */
typedef struct sn_stride {
    double x, z, heading;
} sn_stride;

typedef struct sn_root_path {
    sn_stride *samples; /* evenly over the clip: the node's place, and its heading unwrapped */
    uint32_t intervals;
    int32_t node;
    bool parent_moves;
    sn_mat4 parent, to_parent; /* if it does not */
} sn_root_path;

const sn_root_path *sn_root_path_trace(sn_arena *arena, const sn_clip *clip, int32_t node, uint32_t most_intervals,
                                       sn_error *error);

/* `second` happens in the frame that `first` leaves. */
sn_stride sn_stride_then(sn_stride first, sn_stride second);
sn_mat4 sn_stride_matrix(sn_stride stride);

/* How the object moves while the reel plays from one place to another. */
sn_stride sn_reel_stride(const sn_reel *reel, sn_lap_time from, sn_lap_time to);

/* Takes that movement out of a pose that was sampled at `time`. */
void sn_reel_hold_root(const sn_reel *reel, double time, sn_pose *pose);

#endif
