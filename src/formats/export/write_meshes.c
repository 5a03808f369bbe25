/* Geometries as primitives, brought within the ranges that glTF demands. */
#include "base/algebra.h"
#include "formats/export/writer.h"

#include <stdio.h>
#include <string.h>

/* A geometry's accessors, written once however many meshes show it. */
typedef struct written_geometry {
    json_t *attributes, *influences, *targets;
    int32_t indices;
} written_geometry;

static void set_attribute(glb_writer *writer, json_t *attributes, const char *kind, int32_t set, glb_array array) {
    char key[32];
    snprintf(key, sizeof key, set == SN_NONE ? "%s" : "%s_%d", kind, set);
    array.target = GLB_VERTICES;
    sn_glb_set(writer, attributes, key, json_integer(sn_glb_add_accessor(writer, array)));
}

static glb_array vertex_array(const sn_geometry *geometry, const float *values, uint32_t width) {
    return (glb_array){values, geometry->vertex_count, width, GLTF_FLOAT, GLB_VERTICES};
}

static const float *unit_directions(const float *directions, size_t count, size_t width, float *room) {
    for (size_t i = 0; i < count * width; i += width) {
        vec3_store(vec3_normalize_or(vec3_load(directions + i), (sn_vec3){0, 1, 0}), room + i);
        if (width == 4) room[i + 3] = directions[i + 3] < 0 ? -1 : 1;
    }
    return room;
}

/* Here and below, `room` holds 4 floats a vertex. */
static json_t *write_attributes(glb_writer *writer, const sn_geometry *geometry, float *room) {
    size_t count = geometry->vertex_count;
    int32_t positions = sn_glb_add_accessor(writer, vertex_array(geometry, geometry->positions, 3));
    sn_glb_set_bounds(writer, positions, geometry->positions, count, 3, false);
    json_t *attributes = json_pack("{si}", "POSITION", positions);
    if (geometry->normals)
        set_attribute(writer, attributes, "NORMAL", SN_NONE,
                      vertex_array(geometry, unit_directions(geometry->normals, count, 3, room), 3));
    if (geometry->normals && geometry->tangents)
        set_attribute(writer, attributes, "TANGENT", SN_NONE,
                      vertex_array(geometry, unit_directions(geometry->tangents, count, 4, room), 4));
    if (geometry->colors) {
        for (size_t i = 0; i < 4 * count; i++) room[i] = clamp(geometry->colors[i], 0, 1);
        set_attribute(writer, attributes, "COLOR", 0, vertex_array(geometry, room, 4));
    }
    for (uint32_t set = 0; set < geometry->uv_set_count; set++)
        set_attribute(writer, attributes, "TEXCOORD", (int32_t)set,
                      vertex_array(geometry, geometry->uvs + 2 * count * set, 2));
    return attributes;
}

/* The largest weight takes up the rounding, as the sum must be 1 to the last bit or so. */
static float balanced_weight(const float *weights, uint32_t count, uint32_t slot) {
    if (slot > 0) return slot < count ? weights[slot] : 0;
    double others = 0;
    for (uint32_t i = 1; i < count; i++) others += weights[i];
    return (float)(1 - others);
}

static json_t *write_influences(glb_writer *writer, const sn_geometry *geometry, float *room) {
    size_t count = geometry->vertex_count;
    uint32_t width = geometry->influence_count;
    json_t *attributes = json_object();
    uint16_t *joints = sn_glb_alloc(writer, width ? count : 0, 4 * sizeof *joints);
    for (uint32_t set = 0; joints && 4 * set < width; set++) {
        for (size_t i = 0; i < 4 * count; i++) {
            uint32_t slot = 4 * set + i % 4;
            room[i] = balanced_weight(geometry->weights + i / 4 * width, width, slot);
            joints[i] = room[i] > 0 ? geometry->joints[i / 4 * width + slot] : 0;
        }
        set_attribute(writer, attributes, "JOINTS", (int32_t)set,
                      (glb_array){joints, count, 4, GLTF_UNSIGNED_SHORT, GLB_VERTICES});
        set_attribute(writer, attributes, "WEIGHTS", (int32_t)set, vertex_array(geometry, room, 4));
    }
    return attributes;
}

static int32_t write_offsets(glb_writer *writer, const sn_geometry *geometry, const sn_morph_target *target,
                             const float *offsets, float *room) {
    static const float zeros[3] = {0};
    static const uint32_t first_vertex = 0;
    bool empty = !offsets || !target->count;
    size_t count = empty ? 1 : target->count;
    const uint32_t *vertices = empty ? &first_vertex : target->vertices;
    if (empty) offsets = zeros;

    bool dense = 4 * count > 3 * (size_t)geometry->vertex_count;
    if (dense) {
        memset(room, 0, 3 * sizeof *room * geometry->vertex_count);
        for (size_t i = 0; i < count; i++) memcpy(room + 3 * (size_t)vertices[i], offsets + 3 * i, sizeof zeros);
    }
    int32_t accessor = sn_glb_add_accessor(writer, vertex_array(geometry, dense ? room : NULL, 3));
    sn_glb_set_bounds(writer, accessor, offsets, count, 3, count < geometry->vertex_count);
    if (dense) return accessor;
    int32_t indices = sn_glb_add_view(writer, vertices, count * sizeof *vertices, GLB_NO_TARGET);
    int32_t values = sn_glb_add_view(writer, offsets, count * sizeof zeros, GLB_NO_TARGET);
    sn_glb_set(writer, sn_glb_item(writer, "accessors", accessor), "sparse",
               json_pack("{si s{si si} s{si}}", "count", (int)count, "indices", "bufferView", indices, "componentType",
                         GLTF_UNSIGNED_INT, "values", "bufferView", values));
    return accessor;
}

/* Every target gets the same attributes: three.js takes a missing one for a copy of the mesh's own. */
static json_t *write_targets(glb_writer *writer, const sn_geometry *geometry, float *room) {
    static const char *const keys[] = {"POSITION", "NORMAL", "TANGENT"};
    bool wanted[] = {true, false, false};
    for (uint32_t i = 0; i < geometry->morph_count && geometry->normals; i++) {
        wanted[1] |= geometry->morphs[i].normals != NULL;
        wanted[2] |= geometry->morphs[i].tangents && geometry->tangents;
    }
    json_t *targets = json_array();
    for (uint32_t i = 0; i < geometry->morph_count; i++) {
        const sn_morph_target *target = &geometry->morphs[i];
        const float *offsets[] = {target->positions, target->normals, target->tangents};
        json_t *item = json_object();
        for (int k = 0; k < 3; k++)
            if (wanted[k])
                sn_glb_set(writer, item, keys[k],
                           json_integer(write_offsets(writer, geometry, target, offsets[k], room)));
        sn_glb_push(writer, targets, item);
    }
    return targets;
}

static int32_t write_indices(glb_writer *writer, const sn_geometry *geometry) {
    glb_array array = {geometry->indices, geometry->index_count, 1, GLTF_UNSIGNED_INT, GLB_INDICES};
    uint16_t *narrow = geometry->vertex_count <= UINT16_MAX ? sn_glb_alloc(writer, array.count, sizeof *narrow) : NULL;
    if (narrow) {
        for (size_t i = 0; i < array.count; i++) narrow[i] = (uint16_t)geometry->indices[i];
        array.data = narrow;
        array.component = GLTF_UNSIGNED_SHORT;
    }
    return sn_glb_add_accessor(writer, array);
}

static json_t *write_primitive(glb_writer *writer, const sn_mesh *mesh, written_geometry *written, float *room) {
    static const gltf_mode modes[] = {GLTF_TRIANGLES, GLTF_LINES, GLTF_POINTS};
    const sn_geometry *geometry = &writer->model->geometries[mesh->geometry];
    if (!written->attributes) {
        written->attributes = write_attributes(writer, geometry, room);
        written->indices = write_indices(writer, geometry);
    }
    json_t *attributes = json_copy(written->attributes);
    if (mesh->skin != SN_NONE) {
        if (!written->influences) written->influences = write_influences(writer, geometry, room);
        if (json_object_update(attributes, written->influences) != 0) sn_glb_fail_for_memory(writer);
    }
    const sn_material *material = mesh->material == SN_NONE ? NULL : &writer->model->materials[mesh->material];
    /* A textured material's UV set must exist. */
    for (uint32_t set = geometry->uv_set_count; material && material->texture != SN_NONE && set <= material->uv_set;
         set++) {
        memset(room, 0, 2 * sizeof *room * geometry->vertex_count);
        set_attribute(writer, attributes, "TEXCOORD", (int32_t)set, vertex_array(geometry, room, 2));
    }

    json_t *item = json_pack("{so si si}", "attributes", attributes, "indices", written->indices, "mode",
                             modes[geometry->topology]);
    if (material) sn_glb_set(writer, item, "material", json_integer(mesh->material));
    if (mesh->first_morph != SN_NONE && geometry->morph_count) {
        if (!written->targets) written->targets = write_targets(writer, geometry, room);
        sn_glb_set(writer, item, "targets", json_incref(written->targets));
    }
    return item;
}

static void write_group(glb_writer *writer, glb_group *group) {
    const sn_model *model = writer->model;
    json_t *node = sn_glb_item(writer, "nodes", group->node);
    json_t *mesh = sn_glb_add_named(writer, "meshes", model->nodes[group->owner].name);
    sn_glb_set(writer, node, "mesh", json_integer(group - writer->groups));
    if (group->skin != SN_NONE) sn_glb_set(writer, node, "skin", json_integer(group->skin));
    sn_glb_set(writer, mesh, "primitives", json_array());
    group->primitives = json_object_get(mesh, "primitives");
    for (uint32_t i = 0; i < group->morph_count; i++) {
        const sn_morph *morph = &model->morphs[(uint32_t)group->first_morph + i];
        char numbered[16];
        snprintf(numbered, sizeof numbered, "%u", i);
        sn_glb_append(writer, mesh, "weights", json_real(morph->rest));
        sn_glb_append(writer, sn_glb_extras(writer, mesh), "targetNames",
                      sn_glb_text(writer, morph->name && morph->name[0] ? morph->name : numbered));
    }
}

/* `link` starts the list of the groups of the mesh's node. */
static glb_group *group_of(glb_writer *writer, const sn_mesh *mesh, int32_t *link) {
    uint32_t morph_count = mesh->first_morph == SN_NONE ? 0 : writer->model->geometries[mesh->geometry].morph_count;
    int32_t first_morph = morph_count ? mesh->first_morph : SN_NONE;
    int32_t node = mesh->node;
    bool taken = *link != SN_NONE;
    for (; *link != SN_NONE; link = &writer->groups[*link].next) {
        glb_group *group = &writer->groups[*link];
        if (group->skin == mesh->skin && group->first_morph == first_morph && group->morph_count == morph_count)
            return group;
    }
    *link = (int32_t)writer->group_count++;
    glb_group *group = &writer->groups[*link];
    *group = (glb_group){
        node, taken ? sn_glb_add_child(writer, node) : node, mesh->skin, first_morph, morph_count, SN_NONE, NULL};
    write_group(writer, group);
    return group;
}

void sn_glb_write_meshes(glb_writer *writer) {
    const sn_model *model = writer->model;
    uint32_t most_vertices = 0;
    for (uint32_t i = 0; i < model->geometry_count; i++)
        if (model->geometries[i].vertex_count > most_vertices) most_vertices = model->geometries[i].vertex_count;
    float *room = sn_glb_alloc(writer, most_vertices, 4 * sizeof *room);
    written_geometry *written = sn_glb_alloc(writer, model->geometry_count, sizeof *written);
    int32_t *first_groups = sn_glb_alloc(writer, model->node_count, sizeof *first_groups);
    writer->groups = sn_glb_alloc(writer, model->mesh_count, sizeof *writer->groups);
    if (writer->failed) return;

    for (uint32_t i = 0; i < model->node_count; i++) first_groups[i] = SN_NONE;
    for (uint32_t i = 0; i < model->mesh_count && !writer->failed; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        if (!model->geometries[mesh->geometry].index_count) continue;
        json_t *primitives = group_of(writer, mesh, &first_groups[mesh->node])->primitives;
        sn_glb_push(writer, primitives, write_primitive(writer, mesh, &written[mesh->geometry], room));
    }
    for (uint32_t i = 0; i < model->geometry_count; i++) {
        json_decref(written[i].attributes);
        json_decref(written[i].influences);
        json_decref(written[i].targets);
    }
}
