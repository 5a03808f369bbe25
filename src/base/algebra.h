/* Vectors, quaternions and affine matrices, in float (vec3_add, sn_vec3) and in double (dvec3_add, sn_dvec3).
 * algebra_template.h lists the functions. */
#ifndef SN_BASE_ALGEBRA_H
#define SN_BASE_ALGEBRA_H

#include "sinew/math.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#define SN_PI 3.14159265358979323846
#define SN_RADIANS_PER_DEGREE (SN_PI / 180)

typedef struct sn_dvec3 {
    double x, y, z;
} sn_dvec3;

typedef struct sn_dquat {
    double x, y, z, w;
} sn_dquat;

typedef struct sn_dmat4 {
    double m[16];
} sn_dmat4;

typedef struct sn_dtransform {
    sn_dvec3 position;
    sn_dquat rotation;
    sn_dvec3 scale;
} sn_dtransform;

/* The axes of an order, from the left of the matrix product. */
static inline const unsigned char *euler_axes(sn_euler_order order) {
    static const unsigned char axes[6][3] = {{1, 0, 2}, {0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    return axes[(unsigned)order < 6 ? order : SN_EULER_YXZ];
}

#define REAL float
#define TYPE(name) sn_##name
#define NAME(name) name
#define LIBM(name) name##f
#include "base/algebra_template.h"

#define REAL double
#define TYPE(name) sn_d##name
#define NAME(name) d##name
#define LIBM(name) name
#include "base/algebra_template.h"

static inline sn_dvec3 vec3_widen(sn_vec3 v) { return (sn_dvec3){v.x, v.y, v.z}; }
static inline sn_dquat quat_widen(sn_quat q) { return (sn_dquat){q.x, q.y, q.z, q.w}; }
static inline sn_vec3 dvec3_narrow(sn_dvec3 v) { return (sn_vec3){(float)v.x, (float)v.y, (float)v.z}; }
static inline sn_quat dquat_narrow(sn_dquat q) { return (sn_quat){(float)q.x, (float)q.y, (float)q.z, (float)q.w}; }

static inline sn_dtransform transform_widen(sn_transform t) {
    return (sn_dtransform){vec3_widen(t.position), quat_widen(t.rotation), vec3_widen(t.scale)};
}

static inline sn_transform dtransform_narrow(sn_dtransform t) {
    return (sn_transform){dvec3_narrow(t.position), dquat_narrow(t.rotation), dvec3_narrow(t.scale)};
}

static inline sn_dmat4 mat4_widen(const sn_mat4 *a) {
    sn_dmat4 out;
    for (int i = 0; i < 16; i++) out.m[i] = a->m[i];
    return out;
}

static inline sn_mat4 dmat4_narrow(const sn_dmat4 *a) {
    sn_mat4 out;
    for (int i = 0; i < 16; i++) out.m[i] = (float)a->m[i];
    return out;
}

extern const sn_mat4 sn_identity_matrix;

bool sn_all_finite(const float *values, size_t count);

#endif
