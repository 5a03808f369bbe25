#include "gl/device.h"

float sn_gl_camera_tangent(const sn_gl_camera *camera) {
    return tanf((camera->field_of_view > 0 ? camera->field_of_view : (float)SN_PI / 6) / 2);
}

sn_mat4 sn_gl_camera_matrix(const sn_gl_camera *camera) {
    sn_quat turn = quat_from_euler((sn_vec3){-camera->pitch, camera->yaw, 0}, SN_EULER_YXZ);
    sn_vec3 eye = vec3_add(camera->target, quat_rotate(turn, (sn_vec3){0, 0, camera->distance}));
    return mat4_from_transform((sn_transform){eye, turn, {1, 1, 1}});
}

/* Each plane is a sideways axis of the camera plus its backward axis times the tangent of the half angle. */
sn_gl_framing sn_gl_framing_begin(const sn_gl_camera *camera, float aspect, float fill) {
    sn_gl_framing framing = {.camera = *camera,
                             .box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
    sn_mat4 axes = sn_gl_camera_matrix(camera);
    for (size_t i = 0; i < 4; i++) {
        float tangent = sn_gl_camera_tangent(camera) * fill * (i < 2 ? aspect : 1);
        sn_vec3 side = vec3_scale(mat4_column(&axes, i / 2), i % 2 ? 1 : -1);
        framing.planes[i] = vec3_add(side, vec3_scale(mat4_column(&axes, 2), tangent));
        framing.reach[i] = -INFINITY;
    }
    return framing;
}

static float lesser(float a, float b) { return a < b ? a : b; }
static float greater(float a, float b) { return a > b ? a : b; }

void sn_gl_framing_add(sn_gl_framing *framing, sn_vec3 point) {
    if (!vec3_is_finite(point)) return;
    for (int i = 0; i < 4; i++) framing->reach[i] = greater(framing->reach[i], vec3_dot(framing->planes[i], point));
    sn_box box = framing->box;
    framing->box.min = (sn_vec3){lesser(box.min.x, point.x), lesser(box.min.y, point.y), lesser(box.min.z, point.z)};
    framing->box.max = (sn_vec3){greater(box.max.x, point.x), greater(box.max.y, point.y), greater(box.max.z, point.z)};
}

sn_gl_camera sn_gl_framing_camera(const sn_gl_framing *framing) {
    sn_gl_camera camera = framing->camera;
    sn_box box = framing->box;
    bool empty = box.min.x > box.max.x;
    float size = empty ? 0 : vec3_distance(box.min, box.max);
    camera.target = empty ? (sn_vec3){0, 0, 0} : vec3_lerp(box.min, box.max, 0.5F);
    camera.distance = 4;
    if (!(size > 0)) return camera;

    /* Opposite planes that just touch the points meet in a line. The eye is level with both lines, as far back as the
     * farther one. */
    sn_mat4 axes = sn_gl_camera_matrix(&camera);
    sn_vec3 back = mat4_column(&axes, 2);
    sn_vec3 middle = camera.target;
    camera.distance = size * 0.6F; /* outside the box, even looking along a line */
    for (size_t i = 0; i < 4; i += 2) {
        float low = framing->reach[i] - vec3_dot(framing->planes[i], middle);
        float high = framing->reach[i + 1] - vec3_dot(framing->planes[i + 1], middle);
        camera.target = vec3_add(camera.target, vec3_scale(mat4_column(&axes, i / 2), (high - low) / 2));
        camera.distance = greater(camera.distance, (high + low) / 2 / vec3_dot(framing->planes[i], back));
    }
    return camera;
}
