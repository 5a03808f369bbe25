/* Spring bones: a chain of nodes, such as a tail or a lock of hair, that lags behind its animation and swings back. */
#ifndef SINEW_SPRING_H
#define SINEW_SPRING_H

#include "ik.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_COLLIDERS 32

/* All within `radius` metres of the line between two points in a node's own space. Equal points make a sphere. */
typedef struct sn_collider {
    int32_t node;
    sn_vec3 from, to;
    float radius;
} sn_collider;

typedef struct sn_spring {
    int32_t root, end; /* these and the nodes between them swing; they may be one node */
    sn_vec3 tip;       /* where the last bone ends, in the end node's space; zero continues the bone before it */
    float frequency;   /* swings a second near the root, and half as many at the tip; 0 is 3 */
    float damping;     /* near 0 swings for long, and 1 returns without overshooting; 0 is 0.3 */
    float drag;        /* of the air, per second: the chain trails behind steady movement */
    sn_vec3 gravity;   /* and wind: metres per second squared, in world space */
    float limit;       /* radians that a bone may stray from its animated direction; 0 is no limit */
    const sn_collider *colliders;
    uint32_t collider_count;
} sn_spring;

/* Bytes of state that the spring needs, or 0 if its nodes are no chain of at most SN_MAX_CHAIN.
 * State is plain floats, which may be copied. Zero it to start, and after a teleport. */
size_t sn_spring_state_size(const sn_skeleton *skeleton, const sn_spring *spring);

/* Advances `state` by `seconds`, and bends the pose, which holds this frame's animation, by `weight`.
 * `object` takes model space to world space; NULL is the identity. With 0 seconds, the state stays as it is. */
void sn_spring_step(sn_pose *pose, const sn_spring *spring, void *state, const sn_mat4 *object, float seconds,
                    float weight);

#ifdef __cplusplus
}
#endif
#endif
