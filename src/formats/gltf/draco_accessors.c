/* KHR_draco_mesh_compression: a primitive's accessors are pointed at what its Draco data decodes to. */
#include "formats/gltf/draco.h"
#include "formats/gltf/gltf.h"

#ifdef SN_WITH_DRACO

static bool fill_accessor(gltf_reader *gltf, const gltf_value *object, const char *key, const draco_array *array) {
    gltf_accessor *accessor;
    if (!sn_gltf_accessor(gltf, object, key, 0, &accessor)) return false;
    if (!accessor) return true;
    if (!array || !array->component || array->width != accessor->width)
        return GLTF_INVALID(gltf, "its Draco data has nothing that fits '%.100s'", key);
    *accessor = (gltf_accessor){.index = accessor->index,
                                .count = array->count,
                                .width = array->width,
                                .component = array->component,
                                .normalized = accessor->normalized && array->component != GLTF_FLOAT,
                                .data = array->data,
                                .stride = array->width * gltf_component_size(array->component)};
    return true;
}

bool sn_gltf_decode_draco(gltf_reader *gltf, const gltf_value *primitive, const gltf_value *extension) {
    const gltf_bytes *view = sn_gltf_view(gltf, extension);
    draco_mesh mesh;
    if (!view || !sn_draco_decode(view->data, view->size, &gltf->scratch, &mesh, gltf->error)) return false;
    const gltf_value *ids = sn_gltf_field(extension, "attributes");
    for (uint32_t i = 0; value_is(ids, GLTF_OBJECT) && i < ids->size; i++) {
        const draco_array *array = NULL;
        for (uint32_t k = 0; k < mesh.attribute_count; k++)
            if (mesh.attributes[k].id == value_number(&ids->items[i])) array = &mesh.attributes[k];
        if (!fill_accessor(gltf, sn_gltf_field(primitive, "attributes"), ids->items[i].key, array)) return false;
    }
    return fill_accessor(gltf, primitive, "indices", &mesh.indices);
}

#else

/* A file may hold its meshes uncompressed as well. */
bool sn_gltf_decode_draco(gltf_reader *gltf, const gltf_value *primitive, const gltf_value *extension) {
    (void)extension;
    gltf_accessor *positions;
    if (!sn_gltf_accessor(gltf, sn_gltf_field(primitive, "attributes"), "POSITION", 3, &positions)) return false;
    return (positions && positions->data) ||
           SN_FAIL(gltf->error, SN_ERROR_UNSUPPORTED, "it is compressed with Draco, which this build leaves out");
}

#endif
