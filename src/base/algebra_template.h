/* Included by algebra.h once for each precision. */

#define VEC3 TYPE(vec3)
#define QUAT TYPE(quat)
#define MAT4 TYPE(mat4)
#define TRANSFORM TYPE(transform)

/* NaN gives `low`. */
static inline REAL NAME(clamp)(REAL x, REAL low, REAL high) { return x > low ? (x < high ? x : high) : low; }

static inline VEC3 NAME(vec3_load)(const REAL *v) { return (VEC3){v[0], v[1], v[2]}; }
static inline VEC3 NAME(vec3_add)(VEC3 a, VEC3 b) { return (VEC3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline VEC3 NAME(vec3_sub)(VEC3 a, VEC3 b) { return (VEC3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline VEC3 NAME(vec3_mul)(VEC3 a, VEC3 b) { return (VEC3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static inline VEC3 NAME(vec3_scale)(VEC3 v, REAL s) { return (VEC3){v.x * s, v.y * s, v.z * s}; }
static inline REAL NAME(vec3_dot)(VEC3 a, VEC3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline REAL NAME(vec3_length)(VEC3 v) { return LIBM(sqrt)(NAME(vec3_dot)(v, v)); }
static inline REAL NAME(vec3_distance)(VEC3 a, VEC3 b) { return NAME(vec3_length)(NAME(vec3_sub)(a, b)); }
static inline bool NAME(vec3_is_finite)(VEC3 v) { return isfinite(v.x) && isfinite(v.y) && isfinite(v.z); }

static inline void NAME(vec3_store)(VEC3 v, REAL *out) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline VEC3 NAME(vec3_cross)(VEC3 a, VEC3 b) {
    return (VEC3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline VEC3 NAME(vec3_lerp)(VEC3 a, VEC3 b, REAL t) {
    return NAME(vec3_add)(a, NAME(vec3_scale)(NAME(vec3_sub)(b, a), t));
}

static inline bool NAME(vec3_has_direction)(VEC3 v) {
    REAL square = NAME(vec3_dot)(v, v);
    return square > (REAL)1e-36 && isfinite(square);
}

static inline VEC3 NAME(vec3_normalize_or)(VEC3 v, VEC3 fallback) {
    return NAME(vec3_has_direction)(v) ? NAME(vec3_scale)(v, 1 / NAME(vec3_length)(v)) : fallback;
}

/* Some unit vector at right angles to `v`. */
static inline VEC3 NAME(vec3_perpendicular)(VEC3 v) {
    VEC3 across = LIBM(fabs)(v.x) > LIBM(fabs)(v.z) ? (VEC3){-v.y, v.x, 0} : (VEC3){0, -v.z, v.y};
    return NAME(vec3_normalize_or)(across, (VEC3){1, 0, 0});
}

static inline QUAT NAME(quat_identity)(void) { return (QUAT){0, 0, 0, 1}; }
static inline QUAT NAME(quat_load)(const REAL *q) { return (QUAT){q[0], q[1], q[2], q[3]}; }
static inline QUAT NAME(quat_conjugate)(QUAT q) { return (QUAT){-q.x, -q.y, -q.z, q.w}; }
static inline QUAT NAME(quat_add)(QUAT a, QUAT b) { return (QUAT){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
static inline QUAT NAME(quat_scale)(QUAT q, REAL s) { return (QUAT){q.x * s, q.y * s, q.z * s, q.w * s}; }
static inline REAL NAME(quat_dot)(QUAT a, QUAT b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
static inline VEC3 NAME(quat_vector)(QUAT q) { return (VEC3){q.x, q.y, q.z}; }

static inline void NAME(quat_store)(QUAT q, REAL *out) {
    NAME(vec3_store)(NAME(quat_vector)(q), out);
    out[3] = q.w;
}

/* `q` or its negative, whichever is nearer to `side`. */
static inline QUAT NAME(quat_toward)(QUAT q, QUAT side) {
    return NAME(quat_dot)(q, side) < 0 ? NAME(quat_scale)(q, -1) : q;
}

/* What has no direction becomes the identity. */
static inline QUAT NAME(quat_normalize)(QUAT q) {
    REAL length = LIBM(sqrt)(NAME(quat_dot)(q, q));
    return length > (REAL)1e-18 && isfinite(length) ? NAME(quat_scale)(q, 1 / length) : NAME(quat_identity)();
}

static inline QUAT NAME(quat_mul)(QUAT a, QUAT b) {
    return (QUAT){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline VEC3 NAME(quat_rotate)(QUAT q, VEC3 v) {
    VEC3 axis = NAME(quat_vector)(q);
    VEC3 twice = NAME(vec3_scale)(NAME(vec3_cross)(axis, v), 2);
    return NAME(vec3_add)(NAME(vec3_add)(v, NAME(vec3_scale)(twice, q.w)), NAME(vec3_cross)(axis, twice));
}

static inline QUAT NAME(quat_from_axis_angle)(VEC3 unit_axis, REAL radians) {
    VEC3 v = NAME(vec3_scale)(unit_axis, LIBM(sin)(radians / 2));
    return (QUAT){v.x, v.y, v.z, LIBM(cos)(radians / 2)};
}

/* The shortest turn from one unit vector to another. */
static inline QUAT NAME(quat_between)(VEC3 from, VEC3 to) {
    VEC3 half = NAME(vec3_add)(from, to);
    if (NAME(vec3_dot)(half, half) < (REAL)1e-10) half = NAME(vec3_perpendicular)(from);
    VEC3 axis = NAME(vec3_cross)(from, half);
    return NAME(quat_normalize)((QUAT){axis.x, axis.y, axis.z, NAME(vec3_dot)(from, half)});
}

/* Radians from `a` to `b`, the short way. */
static inline REAL NAME(quat_angle)(QUAT a, QUAT b) {
    QUAT turn = NAME(quat_mul)(NAME(quat_conjugate)(a), b);
    return 2 * LIBM(atan2)(NAME(vec3_length)(NAME(quat_vector)(turn)), LIBM(fabs)(turn.w));
}

/* The twist about Y, in radians from -pi to pi. */
static inline REAL NAME(quat_heading)(QUAT q) {
    return 2 * (q.w < 0 ? LIBM(atan2)(-q.y, -q.w) : LIBM(atan2)(q.y, q.w));
}

static inline QUAT NAME(quat_nlerp)(QUAT a, QUAT b, REAL t) {
    return NAME(quat_normalize)(
        NAME(quat_add)(NAME(quat_scale)(a, 1 - t), NAME(quat_scale)(NAME(quat_toward)(b, a), t)));
}

static inline QUAT NAME(quat_slerp)(QUAT a, QUAT b, REAL t) {
    b = NAME(quat_toward)(b, a);
    REAL cosine = NAME(quat_dot)(a, b);
    if (cosine > 1 - (sizeof(REAL) == 4 ? (REAL)1e-5 : (REAL)1e-10)) return NAME(quat_nlerp)(a, b, t);
    REAL angle = LIBM(acos)(cosine);
    return NAME(quat_normalize)(
        NAME(quat_add)(NAME(quat_scale)(a, LIBM(sin)((1 - t) * angle)), NAME(quat_scale)(b, LIBM(sin)(t * angle))));
}

static inline QUAT NAME(quat_from_euler)(VEC3 radians, sn_euler_order order) {
    const QUAT about[3] = {{LIBM(sin)(radians.x / 2), 0, 0, LIBM(cos)(radians.x / 2)},
                           {0, LIBM(sin)(radians.y / 2), 0, LIBM(cos)(radians.y / 2)},
                           {0, 0, LIBM(sin)(radians.z / 2), LIBM(cos)(radians.z / 2)}};
    const unsigned char *axes = euler_axes(order);
    return NAME(quat_mul)(NAME(quat_mul)(about[axes[0]], about[axes[1]]), about[axes[2]]);
}

/* From three unit axes at right angles. */
static inline QUAT NAME(quat_from_axes)(VEC3 x, VEC3 y, VEC3 z) {
    QUAT q;
    if (x.x + y.y + z.z > 0)
        q = (QUAT){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    else if (x.x >= y.y && x.x >= z.z)
        q = (QUAT){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
    else if (y.y >= z.z)
        q = (QUAT){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    else
        q = (QUAT){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    return NAME(quat_normalize)(q);
}

static inline TRANSFORM NAME(transform_identity)(void) { return (TRANSFORM){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}; }
static inline MAT4 NAME(mat4_identity)(void) { return (MAT4){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}; }

/* Columns 0 to 2 are the axes, and 3 the position. */
static inline VEC3 NAME(mat4_column)(const MAT4 *a, size_t column) { return NAME(vec3_load)(a->m + 4 * column); }

static inline MAT4 NAME(mat4_from_columns)(VEC3 x, VEC3 y, VEC3 z, VEC3 origin) {
    return (MAT4){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, origin.x, origin.y, origin.z, 1}};
}

static inline VEC3 NAME(mat4_direction)(const MAT4 *a, VEC3 v) {
    const REAL *m = a->m;
    return (VEC3){m[0] * v.x + m[4] * v.y + m[8] * v.z, m[1] * v.x + m[5] * v.y + m[9] * v.z,
                  m[2] * v.x + m[6] * v.y + m[10] * v.z};
}

static inline VEC3 NAME(mat4_point)(const MAT4 *a, VEC3 v) {
    return NAME(vec3_add)(NAME(mat4_direction)(a, v), NAME(mat4_column)(a, 3));
}

static inline MAT4 NAME(mat4_mul)(const MAT4 *a, const MAT4 *b) {
    return NAME(mat4_from_columns)(
        NAME(mat4_direction)(a, NAME(mat4_column)(b, 0)), NAME(mat4_direction)(a, NAME(mat4_column)(b, 1)),
        NAME(mat4_direction)(a, NAME(mat4_column)(b, 2)), NAME(mat4_point)(a, NAME(mat4_column)(b, 3)));
}

static inline REAL NAME(mat4_determinant)(const MAT4 *a) {
    return NAME(vec3_dot)(NAME(mat4_column)(a, 0), NAME(vec3_cross)(NAME(mat4_column)(a, 1), NAME(mat4_column)(a, 2)));
}

/* A flat matrix gives the identity. */
static inline MAT4 NAME(mat4_inverse)(const MAT4 *a) {
    REAL scale = 1 / NAME(mat4_determinant)(a);
    if (!isfinite(scale)) return NAME(mat4_identity)();
    MAT4 out = NAME(mat4_identity)();
    for (size_t i = 0; i < 3; i++) {
        VEC3 row = NAME(vec3_cross)(NAME(mat4_column)(a, (i + 1) % 3), NAME(mat4_column)(a, (i + 2) % 3));
        row = NAME(vec3_scale)(row, scale);
        out.m[i] = row.x;
        out.m[4 + i] = row.y;
        out.m[8 + i] = row.z;
        out.m[12 + i] = -NAME(vec3_dot)(row, NAME(mat4_column)(a, 3));
    }
    return out;
}

static inline MAT4 NAME(mat4_from_transform)(TRANSFORM t) {
    QUAT q = t.rotation;
    VEC3 x = {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y)};
    VEC3 y = {2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.w * q.x)};
    VEC3 z = {2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x), 1 - 2 * (q.x * q.x + q.y * q.y)};
    return NAME(mat4_from_columns)(NAME(vec3_scale)(x, t.scale.x), NAME(vec3_scale)(y, t.scale.y),
                                   NAME(vec3_scale)(z, t.scale.z), t.position);
}

/* Shear is lost, and mirroring becomes a negative x scale. Axes of length 0 are made up from the others. */
static inline TRANSFORM NAME(transform_from_mat4)(const MAT4 *a) {
    VEC3 x = NAME(mat4_column)(a, 0);
    VEC3 y = NAME(mat4_column)(a, 1);
    VEC3 z = NAME(mat4_column)(a, 2);
    VEC3 scale = {NAME(vec3_length)(x), NAME(vec3_length)(y), NAME(vec3_length)(z)};
    if (NAME(mat4_determinant)(a) < 0) {
        scale.x = -scale.x;
        x = NAME(vec3_scale)(x, -1);
    }
    if (!NAME(vec3_has_direction)(x)) x = NAME(vec3_cross)(y, z);
    x = NAME(vec3_has_direction)(x) ? NAME(vec3_normalize_or)(x, x) : NAME(vec3_perpendicular)(NAME(vec3_add)(y, z));
    y = NAME(vec3_sub)(y, NAME(vec3_scale)(x, NAME(vec3_dot)(x, y)));
    if (!NAME(vec3_has_direction)(y)) y = NAME(vec3_cross)(z, x);
    y = NAME(vec3_has_direction)(y) ? NAME(vec3_normalize_or)(y, y) : NAME(vec3_perpendicular)(x);
    return (TRANSFORM){NAME(mat4_column)(a, 3), NAME(quat_from_axes)(x, y, NAME(vec3_cross)(x, y)), scale};
}

#undef VEC3
#undef QUAT
#undef MAT4
#undef TRANSFORM
#undef REAL
#undef TYPE
#undef NAME
#undef LIBM
