/* The hierarchy, what hangs on it, and skins. Node i of the scene is node i of the file. */
#include "base/algebra.h"
#include "formats/gltf/gltf.h"

static bool read_rest(gltf_reader *gltf, const gltf_value *item, sn_transform *rest) {
    sn_mat4 matrix = mat4_identity();
    if (!sn_gltf_numbers(gltf, item, "matrix", matrix.m, 16)) return false;
    if (sn_gltf_field(item, "matrix")) *rest = sn_transform_from_mat4(&matrix);
    float position[3];
    float rotation[4];
    float scale[3];
    vec3_store(rest->position, position);
    quat_store(rest->rotation, rotation);
    vec3_store(rest->scale, scale);
    if (!sn_gltf_numbers(gltf, item, "translation", position, 3) ||
        !sn_gltf_numbers(gltf, item, "rotation", rotation, 4) || !sn_gltf_numbers(gltf, item, "scale", scale, 3))
        return false;
    *rest = (sn_transform){vec3_load(position), quat_normalize(quat_load(rotation)), vec3_load(scale)};
    return true;
}

static bool read_node(gltf_reader *gltf, uint32_t index, const gltf_value *item) {
    sn_node *node = sn_scene_add_node(gltf->scene, gltf->error);
    if (!node) return false;
    node->source_index = (int32_t)index;
    return sn_gltf_text(gltf, sn_gltf_field(item, "name"), &node->name) && read_rest(gltf, item, &node->rest);
}

static bool adopt_children(gltf_reader *gltf, uint32_t index, const gltf_value *item) {
    const gltf_value *children;
    if (!sn_gltf_array(gltf, item, "children", &children)) return false;
    for (size_t i = 0; i < value_count(children); i++) {
        uint32_t child;
        if (!sn_gltf_index_value(gltf, value_at(children, i), "children", GLTF_NODES, &child)) return false;
        sn_node *node = &gltf->scene->model.nodes[child];
        if (node->parent != SN_NONE && node->parent != (int32_t)index)
            return GLTF_INVALID(gltf, "its child nodes[%u] '%.100s' already has the parent nodes[%d]", child,
                                node->name, node->parent);
        node->parent = (int32_t)index;
    }
    return true;
}

/* The specification has no place for them. VRM 0 exporters use the primitive, and all others the mesh. */
static const gltf_value *target_names(const gltf_value *mesh) {
    const gltf_value *names = sn_gltf_field(sn_gltf_field(mesh, "extras"), "targetNames");
    const gltf_value *primitive = value_at(sn_gltf_field(mesh, "primitives"), 0);
    return names ? names : sn_gltf_field(sn_gltf_field(primitive, "extras"), "targetNames");
}

static bool add_morphs(gltf_reader *gltf, uint32_t index, const gltf_value *item, const gltf_value *mesh,
                       uint32_t count) {
    gltf->nodes[index].first_morph = gltf->scene->model.morph_count;
    gltf->nodes[index].morph_count = count;
    if (count > SN_MAX_MORPHS - gltf->scene->model.morph_count)
        return SN_FAIL(gltf->error, SN_ERROR_LIMIT, "the morph weights are past the limit of %d", SN_MAX_MORPHS);
    const gltf_value *names = target_names(mesh);
    const gltf_value *weights = sn_gltf_field(item, "weights");
    if (!weights) weights = sn_gltf_field(mesh, "weights");
    for (uint32_t i = 0; i < count; i++) {
        sn_morph *morph = sn_scene_add_morph(gltf->scene, gltf->error);
        if (!morph || !sn_gltf_text(gltf, value_at(names, i), &morph->name)) return false;
        morph->node = (int32_t)index;
        morph->rest = (float)value_number(value_at(weights, i));
    }
    return true;
}

static bool place_mesh(gltf_reader *gltf, uint32_t index, const gltf_value *item) {
    uint32_t mesh_index;
    uint32_t skin;
    if (!sn_gltf_index(gltf, item, "mesh", GLTF_MESHES, &mesh_index) ||
        !sn_gltf_index(gltf, item, "skin", GLTF_SKINS, &skin))
        return false;
    if (mesh_index == GLTF_ABSENT) return true;
    if (!gltf->nodes[index].shown) {
        sn_scene_warn(gltf->scene, "meshes outside the default scene are left out");
        return true;
    }
    if (sn_gltf_extension(item, "EXT_mesh_gpu_instancing"))
        sn_scene_warn(gltf->scene, "meshes with EXT_mesh_gpu_instancing appear only once");
    const gltf_mesh *source = sn_gltf_mesh(gltf, mesh_index);
    if (!source || !add_morphs(gltf, index, item, gltf_item(gltf, GLTF_MESHES, mesh_index), source->target_count))
        return false;
    for (uint32_t i = 0; i < source->geometry_count; i++) {
        const sn_geometry *geometry = &gltf->scene->model.geometries[source->first_geometry + i];
        sn_mesh *mesh = sn_scene_add_mesh(gltf->scene, gltf->error);
        if (!mesh) return false;
        *mesh = (sn_mesh){.node = (int32_t)index,
                          .primitive = source->primitives[i],
                          .geometry = (int32_t)(source->first_geometry + i),
                          .skin = skin != GLTF_ABSENT && geometry->influence_count ? (int32_t)skin : SN_NONE,
                          .material = source->materials[i],
                          .first_morph = geometry->morph_count ? (int32_t)gltf->nodes[index].first_morph : SN_NONE};
    }
    return true;
}

static bool show_all(gltf_reader *gltf, const gltf_value *list, uint32_t *pending, uint32_t *count) {
    for (uint32_t i = 0; i < value_count(list); i++) {
        uint32_t node;
        if (!sn_gltf_index_value(gltf, value_at(list, i), "nodes", GLTF_NODES, &node)) return false;
        if (!gltf->nodes[node].shown) pending[(*count)++] = node;
        gltf->nodes[node].shown = true;
    }
    return true;
}

/* A file with no scene, or an empty one, shows everything. */
static bool mark_shown(gltf_reader *gltf) {
    uint32_t scene = 0;
    uint32_t count = 0;
    uint32_t *pending = sn_arena_alloc(&gltf->scratch, gltf_count(gltf, GLTF_NODES), sizeof *pending, gltf->error);
    if (!pending || !sn_gltf_integer(gltf, &gltf->tree.root, "scene", &scene)) return false;
    if (!show_all(gltf, sn_gltf_field(gltf_item(gltf, GLTF_SCENES, scene), "nodes"), pending, &count))
        return sn_gltf_fail_in(gltf, GLTF_SCENES, scene);
    for (uint32_t i = 0; count == 0 && i < gltf_count(gltf, GLTF_NODES); i++) gltf->nodes[i].shown = true;
    while (count > 0) {
        const gltf_value *children = sn_gltf_field(gltf_item(gltf, GLTF_NODES, pending[--count]), "children");
        if (!show_all(gltf, children, pending, &count)) return false;
    }
    return true;
}

bool sn_gltf_read_nodes(gltf_reader *gltf) {
    if (gltf_count(gltf, GLTF_NODES) > SN_MAX_NODES)
        return SN_FAIL(gltf->error, SN_ERROR_LIMIT, "%u nodes are past the limit of %d", gltf_count(gltf, GLTF_NODES),
                       SN_MAX_NODES);
    return sn_gltf_each(gltf, GLTF_NODES, read_node) && sn_gltf_each(gltf, GLTF_NODES, adopt_children) &&
           mark_shown(gltf) && sn_gltf_each(gltf, GLTF_NODES, place_mesh);
}

bool sn_gltf_read_skin(gltf_reader *gltf, uint32_t index, const gltf_value *item) {
    (void)index;
    const gltf_value *list;
    gltf_accessor *matrices;
    if (!sn_gltf_require(gltf, item, "joints") || !sn_gltf_array(gltf, item, "joints", &list) ||
        !sn_gltf_accessor(gltf, item, "inverseBindMatrices", 16, &matrices))
        return false;
    uint32_t count = value_count(list);
    if (matrices && matrices->count < count)
        return GLTF_INVALID(gltf, "it has %u joints but only %u inverse bind matrices", count, matrices->count);
    const float *floats = matrices ? sn_gltf_floats(gltf, matrices) : NULL;
    if (matrices && !floats) return false;

    uint16_t *joints = sn_scene_alloc(gltf->scene, count, sizeof *joints, gltf->error);
    sn_mat4 *binds = joints ? sn_scene_alloc(gltf->scene, count, sizeof *binds, gltf->error) : NULL;
    sn_skin *skin = binds ? sn_scene_add_skin(gltf->scene, gltf->error) : NULL;
    if (!skin) return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t node;
        if (!sn_gltf_index_value(gltf, value_at(list, i), "joints", GLTF_NODES, &node)) return false;
        joints[i] = (uint16_t)node;
        const float *m = floats ? floats + 16 * i : NULL;
        binds[i] = m ? mat4_from_columns(vec3_load(m), vec3_load(m + 4), vec3_load(m + 8), vec3_load(m + 12))
                     : mat4_identity();
    }
    if (value_is_true(sn_gltf_field(sn_gltf_field(item, "extras"), "dualQuaternion")))
        skin->skinning = SN_SKINNING_DUAL_QUATERNION;
    skin->joint_count = count;
    skin->joints = joints;
    skin->inverse_binds = binds;
    return sn_gltf_text(gltf, sn_gltf_field(item, "name"), &skin->name);
}
