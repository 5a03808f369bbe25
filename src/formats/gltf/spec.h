/* The numbers and words of glTF 2.0 that reading and writing share. */
#ifndef SN_FORMATS_GLTF_SPEC_H
#define SN_FORMATS_GLTF_SPEC_H

#include "sinew/clip.h"
#include "sinew/model.h"

enum { GLB_MAGIC = 0x46546C67, GLB_JSON = 0x4E4F534A, GLB_BINARY = 0x004E4942, GLB_HEADER = 12, GLB_CHUNK_HEADER = 8 };

typedef enum gltf_component {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE,
    GLTF_SHORT,
    GLTF_UNSIGNED_SHORT,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT
} gltf_component;

typedef enum gltf_mode {
    GLTF_POINTS,
    GLTF_LINES,
    GLTF_LINE_LOOP,
    GLTF_LINE_STRIP,
    GLTF_TRIANGLES,
    GLTF_TRIANGLE_STRIP,
    GLTF_TRIANGLE_FAN
} gltf_mode;

/* 0 for what is no component type. */
static inline size_t gltf_component_size(uint32_t component) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 0, 4, 4};
    return component >= GLTF_BYTE && component <= GLTF_FLOAT ? sizes[component - GLTF_BYTE] : 0;
}

/* The accessor type of 1 to 4, or 16, numbers. */
static inline const char *gltf_type_name(uint32_t width) {
    static const char *const names[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    return width <= 4 ? names[width - 1] : "MAT4";
}

/* In the order of sn_channel, sn_interpolation, sn_alpha and sn_wrap. Lists of words end with NULL. */
static const char *const gltf_paths[] = {"translation", "rotation", "scale", "weights", NULL};
static const char *const gltf_interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
static const char *const gltf_alpha_modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
static const int gltf_wraps[] = {10497, 33071, 33648};

/* An animation's extras.loop, in the order of sn_loop. */
static const char *const gltf_loops[] = {"repeat", "once", "ping_pong", NULL};

#endif
