/* Works out where the camera and the ground go, from looking at a character over time. */
#ifndef SN_CLI_STAGING_H
#define SN_CLI_STAGING_H

#include "sinew/gl.h"

typedef enum camera_mode { CAMERA_AUTO, CAMERA_FIXED, CAMERA_FOLLOW } camera_mode;

typedef struct staging staging;

/* `hidden` has a flag for each part, and is read at every look. NULL means that memory ran out. */
staging *staging_create(sn_character *character, const sn_gl_figure *figure, const bool *hidden);
void staging_destroy(staging *plan);

/* Forgets all looks. Only the camera's angles count. */
void staging_begin(staging *plan, const sn_gl_camera *camera, float aspect, bool skeleton);

/* Takes in the character as it is now. Fails only for want of memory. */
bool staging_look(staging *plan, double time);

/* After at least one look. */
void staging_decide(staging *plan, camera_mode mode);

/* Sets the camera, the subject's sphere and the ground, for a character whose middle is there. */
void staging_place(const staging *plan, sn_vec3 middle, sn_gl_shot *shot);

/* The middle of the character at the time of a look, without its wobble. */
sn_vec3 staging_steady_middle(const staging *plan, double time);

/* The middle of the character as it is now, at a cost per joint. */
sn_vec3 staging_middle(const staging *plan);

/* The node that carries most of the body, such as the hips; or SN_NONE. */
int32_t staging_body(const staging *plan);

static inline sn_vec3 vector_step(sn_vec3 from, sn_vec3 by, float times) {
    return (sn_vec3){from.x + by.x * times, from.y + by.y * times, from.z + by.z * times};
}

static inline sn_vec3 vector_between(sn_vec3 from, sn_vec3 to) { return vector_step(to, from, -1); }
static inline float vector_dot(sn_vec3 a, sn_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline sn_vec3 matrix_column(const sn_mat4 *matrix, size_t column) {
    return (sn_vec3){matrix->m[4 * column], matrix->m[4 * column + 1], matrix->m[4 * column + 2]};
}

#endif
