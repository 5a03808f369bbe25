/* Root motion: a node's path along the ground is traced once for each clip, taken out of the pose and given to the
 * object. Both use the same trace, so what it misses stays in the pose and nothing is lost. */
#ifndef SN_PLAY_GRAPH_ROOT_MOTION_H
#define SN_PLAY_GRAPH_ROOT_MOTION_H

#include "play/graph/graph_clip.h"

/* A turn about Y, and then a move. */
typedef struct sn_ground_move {
    double x, z, heading;
} sn_ground_move;

/* The space of the node's parent. */
typedef struct sn_root_space {
    sn_mat4 to_model, from_model;
    sn_vec3 up; /* the axis that is Y in the model, reversed if the space mirrors */
} sn_root_space;

typedef struct sn_root_path {
    sn_ground_move *samples; /* evenly over the clip: the node's place, and its heading unwrapped */
    uint32_t intervals;
    double intervals_per_second;
    int32_t node;
    bool parent_moves;
    sn_root_space parent; /* if it does not */
} sn_root_path;

/* A turn about Y, as the two parts of its quaternion that are not 0. */
typedef struct sn_yaw {
    double y, w;
} sn_yaw;

/* Takes the object's frame to a clip's at some time: the node is where it started in the one, and where it is then in
 * the other. An update ends on the frame that sampling and the next update need, so an animator keeps each clip's last.
 * One of zeros holds no frame. */
typedef struct sn_root_frame {
    sn_ground_move move;
    double time;
    sn_yaw yaw; /* of its heading */
} sn_root_frame;

const sn_root_path *sn_root_path_trace(sn_arena *arena, const sn_clip *clip, int32_t node, uint32_t most_intervals,
                                       sn_error *error);

/* `second` happens in the frame that `first` leaves. */
sn_ground_move sn_ground_move_then(sn_ground_move first, sn_ground_move second);
sn_mat4 sn_ground_move_matrix(sn_ground_move move);

/* How the object moves while the clip plays from one place to another. */
sn_ground_move sn_graph_clip_root_motion(const sn_graph_clip *clip, sn_lap_time from, sn_lap_time to,
                                         sn_root_frame *last);

/* Takes that movement out of a pose that was sampled at `time`. */
void sn_graph_clip_remove_root_motion(const sn_graph_clip *clip, double time, sn_root_frame *last, sn_pose *pose);

#endif
