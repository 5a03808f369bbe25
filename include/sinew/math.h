/* Right-handed, Y up, metres, seconds and radians. */
#ifndef SINEW_MATH_H
#define SINEW_MATH_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sn_vec3 {
    float x, y, z;
} sn_vec3;

typedef struct sn_quat {
    float x, y, z, w;
} sn_quat;

/* Column-major: m[12], m[13] and m[14] are the position. Always affine. */
typedef struct sn_mat4 {
    float m[16];
} sn_mat4;

/* Scales, then rotates, then moves. */
typedef struct sn_transform {
    sn_vec3 position;
    sn_quat rotation;
    sn_vec3 scale;
} sn_transform;

typedef struct sn_box {
    sn_vec3 min, max;
} sn_box;

/* Names the matrix product: YXZ is Ry * Rx * Rz, so Z acts first. Blender and Ramses spell these backwards. */
typedef enum sn_euler_order {
    SN_EULER_YXZ,
    SN_EULER_XYZ,
    SN_EULER_XZY,
    SN_EULER_YZX,
    SN_EULER_ZXY,
    SN_EULER_ZYX
} sn_euler_order;

sn_quat sn_quat_from_euler(sn_vec3 radians, sn_euler_order order);

/* The middle angle lies within +-pi/2. At gimbal lock the last angle of the order is 0. */
sn_vec3 sn_quat_to_euler(sn_quat rotation, sn_euler_order order);

/* The rotation of a matrix that may also scale or mirror. */
sn_quat sn_quat_from_mat4(const sn_mat4 *matrix);

sn_quat sn_quat_from_axis_angle(sn_vec3 axis, float radians);

/* `b` acts first. */
sn_quat sn_quat_multiply(sn_quat a, sn_quat b);
sn_mat4 sn_mat4_multiply(const sn_mat4 *a, const sn_mat4 *b);

/* A flat matrix, which has no inverse, gives the identity. */
sn_mat4 sn_mat4_inverse(const sn_mat4 *matrix);

sn_vec3 sn_mat4_point(const sn_mat4 *matrix, sn_vec3 point);
sn_mat4 sn_mat4_from_transform(sn_transform transform);

/* Shear is lost. Mirroring becomes a negative x scale. */
sn_transform sn_transform_from_mat4(const sn_mat4 *matrix);

sn_transform sn_transform_identity(void);

#ifdef __cplusplus
}
#endif
#endif
