/* Works out where the camera and the ground go, from looking at a character over time. */
#ifndef SN_CLI_AUTO_CAMERA_H
#define SN_CLI_AUTO_CAMERA_H

#include "sinew/gl.h"

typedef enum camera_mode { CAMERA_AUTO, CAMERA_FIXED, CAMERA_FOLLOW } camera_mode;

typedef struct auto_camera auto_camera;

/* `hidden` has a flag for each part, and is read at every sample. NULL means that memory ran out. */
auto_camera *auto_camera_create(sn_character *character, const sn_gl_model *gl_model, const bool *hidden);
void auto_camera_destroy(auto_camera *camera);

/* Forgets all samples. The target and the distance of `angles` are ignored. */
void auto_camera_begin(auto_camera *camera, const sn_gl_camera *angles, float aspect, bool skeleton);

/* Takes in the character as it is now. Fails only for want of memory. */
bool auto_camera_sample(auto_camera *camera, double time);

/* After at least one sample. */
void auto_camera_decide(auto_camera *camera, camera_mode mode);

/* Sets the camera, the subject's sphere and the ground, for a character whose middle is there. */
void auto_camera_place(const auto_camera *camera, sn_vec3 middle, sn_gl_frame *frame);

/* The middle of the character at the time of a sample, without its wobble. */
sn_vec3 auto_camera_steady_middle(const auto_camera *camera, double time);

/* The middle of the character as it is now, at a cost per joint. */
sn_vec3 auto_camera_middle(const auto_camera *camera);

/* The node that carries most of the body, such as the hips; or SN_NONE. */
int32_t auto_camera_body(const auto_camera *camera);

static inline sn_vec3 vector_step(sn_vec3 from, sn_vec3 by, float times) {
    return (sn_vec3){from.x + by.x * times, from.y + by.y * times, from.z + by.z * times};
}

static inline sn_vec3 vector_between(sn_vec3 from, sn_vec3 to) { return vector_step(to, from, -1); }
static inline float vector_dot(sn_vec3 a, sn_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline sn_vec3 matrix_column(const sn_mat4 *matrix, size_t column) {
    return (sn_vec3){matrix->m[4 * column], matrix->m[4 * column + 1], matrix->m[4 * column + 2]};
}

#endif
