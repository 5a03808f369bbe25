/* Draco's decoder, which has only a C++ interface. */
#ifndef SN_FORMATS_GLTF_DRACO_H
#define SN_FORMATS_GLTF_DRACO_H

#ifdef __cplusplus
extern "C" {
#endif

#include "base/error.h"
#include "base/memory.h"
#include "formats/gltf/spec.h"

typedef struct draco_array {
    uint32_t id;
    uint32_t count, width, component; /* no component type, if glTF has none like it */
    const uint8_t *data;
} draco_array;

typedef struct draco_mesh {
    draco_array indices;
    const draco_array *attributes;
    uint32_t attribute_count;
} draco_mesh;

/* The arrays come from `arena`. */
bool sn_draco_decode(const uint8_t *bytes, size_t size, sn_arena *arena, draco_mesh *mesh, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
