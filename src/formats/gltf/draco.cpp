#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>

namespace {

uint32_t component_of(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8:
        return GLTF_BYTE;
    case draco::DT_UINT8:
        return GLTF_UNSIGNED_BYTE;
    case draco::DT_INT16:
        return GLTF_SHORT;
    case draco::DT_UINT16:
        return GLTF_UNSIGNED_SHORT;
    case draco::DT_INT32:
    case draco::DT_UINT32:
        return GLTF_UNSIGNED_INT;
    case draco::DT_FLOAT32:
        return GLTF_FLOAT;
    default:
        return 0;
    }
}

bool copy_attribute(const draco::PointAttribute &from, uint32_t count, sn_arena *arena, draco_array &to,
                    sn_error *error) {
    to = {from.unique_id(), count, static_cast<uint32_t>(from.num_components()), component_of(from.data_type()),
          nullptr};
    size_t size = to.width * gltf_component_size(to.component);
    auto *data = static_cast<uint8_t *>(sn_arena_alloc(arena, count, size, error));
    if (!data) return false;
    for (uint32_t i = 0; size && i < count; i++) {
        bool mapped = from.is_mapping_identity() || i < from.indices_map_size();
        if (!mapped || from.mapped_index(draco::PointIndex(i)).value() >= from.size())
            return SN_FAIL(error, SN_ERROR_INVALID, "its Draco data has no value for vertex %u", i);
        memcpy(data + i * size, from.GetAddressOfMappedIndex(draco::PointIndex(i)), size);
    }
    to.data = data;
    return true;
}

bool copy_mesh(const draco::Mesh &from, sn_arena *arena, draco_mesh *mesh, sn_error *error) {
    auto count = static_cast<uint32_t>(from.num_attributes());
    auto *indices = static_cast<uint32_t *>(sn_arena_alloc(arena, from.num_faces(), 3 * sizeof(uint32_t), error));
    auto *attributes = static_cast<draco_array *>(sn_arena_alloc(arena, count, sizeof(draco_array), error));
    if (!indices || !attributes) return false;
    *mesh = {{0, 3 * from.num_faces(), 1, GLTF_UNSIGNED_INT, reinterpret_cast<uint8_t *>(indices)}, attributes, count};
    for (draco::FaceIndex face(0); face < from.num_faces(); ++face)
        for (draco::PointIndex corner : from.face(face)) *indices++ = corner.value();
    for (uint32_t i = 0; i < count; i++)
        if (!copy_attribute(*from.attribute(static_cast<int32_t>(i)), from.num_points(), arena, attributes[i], error))
            return false;
    return true;
}

} // namespace

bool sn_draco_decode(const uint8_t *bytes, size_t size, sn_arena *arena, draco_mesh *mesh, sn_error *error) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(bytes), size);
        auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (decoded.ok()) return copy_mesh(*decoded.value(), arena, mesh, error);
        return SN_FAIL(error, SN_ERROR_INVALID, "its Draco data is damaged: %s", decoded.status().error_msg());
    } catch (const std::exception &) {
        return SN_FAIL(error, SN_ERROR_MEMORY, "out of memory for its Draco data");
    }
}
