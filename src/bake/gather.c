#include "bake/gather.h"

#include <string.h>

/* `sets` arrays of `old_count` items, one after another. */
static const void *gather_sets(sn_gathering *gathering, const void *items, size_t size, size_t sets, size_t old_count) {
    if (!items || !size || !sets) return items;
    size_t total = (size_t)gathering->kept + gathering->count;
    uint8_t *gathered = sn_arena_alloc(gathering->arena, sets * total, size, gathering->error);
    gathering->failed |= !gathered;
    for (size_t set = 0; gathered && set < sets; set++) {
        const uint8_t *from = (const uint8_t *)items + set * old_count * size;
        uint8_t *to = memcpy(gathered + set * total * size, from, gathering->kept * size);
        for (size_t i = 0; i < gathering->count; i++)
            memcpy(to + (gathering->kept + i) * size, from + gathering->sources[i] * size, size);
    }
    return gathered;
}

const void *sn_gather(sn_gathering *gathering, const void *items, size_t size) {
    return gather_sets(gathering, items, size, 1, 0);
}

void sn_gather_influences(sn_gathering *gathering, sn_geometry *geometry) {
    geometry->joints = sn_gather(gathering, geometry->joints, geometry->influence_count * sizeof(uint16_t));
    geometry->weights = sn_gather(gathering, geometry->weights, geometry->influence_count * sizeof(float));
}

void sn_gather_attributes(sn_gathering *gathering, sn_geometry *geometry) {
    geometry->positions = sn_gather(gathering, geometry->positions, sizeof(float[3]));
    geometry->normals = sn_gather(gathering, geometry->normals, sizeof(float[3]));
    geometry->tangents = sn_gather(gathering, geometry->tangents, sizeof(float[4]));
    geometry->colors = sn_gather(gathering, geometry->colors, sizeof(float[4]));
    geometry->uvs =
        gather_sets(gathering, geometry->uvs, sizeof(float[2]), geometry->uv_set_count, geometry->vertex_count);
}

void sn_gather_offsets(sn_gathering *gathering, sn_morph_target *target) {
    target->positions = sn_gather(gathering, target->positions, sizeof(float[3]));
    target->normals = sn_gather(gathering, target->normals, sizeof(float[3]));
    target->tangents = sn_gather(gathering, target->tangents, sizeof(float[3]));
}
