/* Root motion: a node's path along the ground is traced once for each clip, taken out of the pose and given to the
 * object. Both use the same trace, so what it misses stays in the pose and nothing is lost. */
#ifndef SN_PLAY_GRAPH_ROOT_MOTION_H
#define SN_PLAY_GRAPH_ROOT_MOTION_H

#include "play/graph/graph_clip.h"

/* A turn about Y, and then a move. */
typedef struct sn_ground_move {
    double x, z, heading;
} sn_ground_move;

typedef struct sn_root_path {
    sn_ground_move *samples; /* evenly over the clip: the node's place, and its heading unwrapped */
    uint32_t intervals;
    int32_t node;
    bool parent_moves;
    sn_mat4 parent, to_parent; /* if it does not */
} sn_root_path;

const sn_root_path *sn_root_path_trace(sn_arena *arena, const sn_clip *clip, int32_t node, uint32_t most_intervals,
                                       sn_error *error);

/* `second` happens in the frame that `first` leaves. */
sn_ground_move sn_ground_move_then(sn_ground_move first, sn_ground_move second);
sn_mat4 sn_ground_move_matrix(sn_ground_move move);

/* How the object moves while the clip plays from one place to another. */
sn_ground_move sn_graph_clip_root_motion(const sn_graph_clip *clip, sn_lap_time from, sn_lap_time to);

/* Takes that movement out of a pose that was sampled at `time`. */
void sn_graph_clip_remove_root_motion(const sn_graph_clip *clip, double time, sn_pose *pose);

#endif
