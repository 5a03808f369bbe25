/* A skin has a cluster for each joint, with the points that it moves and its place when they were bound. */
#include "formats/fbx/mesh.h"

typedef struct cluster {
    const fbx_node *joint;
    fbx_integers points;
    fbx_reals weights;
    fbx_reals mesh_to_joint, joint_to_world; /* at binding, in the file's units */
} cluster;

static bool read_cluster(fbx_document *document, const fbx_record *record, cluster *out) {
    if (!sn_fbx_integers(document, record, "Indexes", &out->points) ||
        !sn_fbx_reals(document, record, "Weights", &out->weights) ||
        !sn_fbx_reals(document, record, "Transform", &out->mesh_to_joint) ||
        !sn_fbx_reals(document, record, "TransformLink", &out->joint_to_world))
        return false;
    if (!out->weights.items) out->points.count = 0;
    if (out->points.count > out->weights.count)
        return FBX_INVALID(document, record, "the cluster has %u vertices but %u weights", out->points.count,
                           out->weights.count);
    return true;
}

static sn_dmat4 load_matrix(const double *m) {
    return dmat4_from_columns(dvec3_load(m), dvec3_load(m + 4), dvec3_load(m + 8), dvec3_load(m + 12));
}

/* From the mesh's points to the joint's space in the scene. A cluster that does not say was bound at rest. */
static sn_dmat4 points_to_joint(const fbx_mesh *mesh, const cluster *c) {
    const fbx_node *node = mesh->node;
    sn_dmat4 from_node;
    if (c->mesh_to_joint.count >= 16) {
        from_node = fbx_scaled(load_matrix(c->mesh_to_joint.items), c->joint->unit);
    } else {
        sn_dmat4 world_to_joint = dmat4_inverse(&c->joint->rest_matrix);
        sn_dmat4 node_to_joint = dmat4_mul(&world_to_joint, &node->rest_matrix);
        sn_dmat4 to_metres = fbx_scaled(dmat4_identity(), node->unit);
        from_node = dmat4_mul(&node_to_joint, &to_metres);
    }
    return dmat4_mul(&from_node, &node->geometry_to_node);
}

/* Vertices are kept where they were bound, so that skinning matrices are rigid there, as dual quaternions need. */
static void place_vertices(fbx_mesh *mesh, const cluster *c) {
    const fbx_space *space = &mesh->file->space;
    sn_dmat4 joint_to_scene = c->joint->rest_matrix;
    if (c->joint_to_world.count >= 16) {
        double factor = space->unit * space->handedness;
        sn_dmat4 world_to_scene =
            dmat4_from_transform((sn_dtransform){.rotation = space->rotation, .scale = {factor, factor, factor}});
        sn_dmat4 joint_to_world = load_matrix(c->joint_to_world.items);
        sn_dmat4 from_metres = fbx_scaled(dmat4_identity(), 1 / c->joint->unit);
        joint_to_world = dmat4_mul(&joint_to_world, &from_metres);
        joint_to_scene = dmat4_mul(&world_to_scene, &joint_to_world);
    }
    sn_dmat4 to_joint = points_to_joint(mesh, c);
    sn_dmat4 to_scene = dmat4_mul(&joint_to_scene, &to_joint);
    if (!(fabs(dmat4_determinant(&to_scene)) > 1e-30)) to_scene = fbx_scaled(dmat4_identity(), space->unit);
    mesh->to_scene = to_scene;
}

static bool counts(const fbx_mesh *mesh, const cluster *c, uint32_t i) {
    return (uint32_t)c->points.items[i] < mesh->point_count && (float)c->weights.items[i] > 0;
}

/* Past the most that a vertex can have, the lightest influence gives way. */
static void add_influence(uint16_t *joints, float *weights, size_t width, uint32_t *used, uint16_t joint,
                          float weight) {
    size_t place = *used < width ? (*used)++ : 0;
    if (weights[place] > 0) {
        for (size_t i = 1; i < width; i++)
            if (weights[i] < weights[place]) place = i;
        if (weights[place] >= weight) return;
    }
    joints[place] = joint;
    weights[place] = weight;
}

/* Points that no cluster moves get one joint more, after the clusters'. */
static bool gather_influences(fbx_mesh *mesh, const cluster *clusters, uint32_t count, bool *has_loose_points) {
    uint32_t *used = sn_fbx_scratch(mesh->document, mesh->point_count, sizeof *used);
    if (!used) return false;
    size_t width = 1;
    for (const cluster *c = clusters; c < clusters + count; c++)
        for (uint32_t i = 0; i < c->points.count; i++)
            if (counts(mesh, c, i) && ++used[c->points.items[i]] > width) width++;
    if (width > SN_MAX_INFLUENCES) {
        sn_scene_warn(mesh->document->scene, "vertices of '%.*s' keep only their %d heaviest joints",
                      FBX_PRINT(mesh->node->object->name), SN_MAX_INFLUENCES);
        width = SN_MAX_INFLUENCES;
    }
    memset(used, 0, mesh->point_count * sizeof *used);
    if (!sn_fbx_spend(mesh->document, mesh->object->record, (uint64_t)width * mesh->corner_count / 8)) return false;
    uint16_t *joints = sn_fbx_scratch(mesh->document, mesh->point_count, width * sizeof *joints);
    float *weights = joints ? sn_fbx_scratch(mesh->document, mesh->point_count, width * sizeof *weights) : NULL;
    if (!weights) return false;
    for (const cluster *c = clusters; c < clusters + count; c++) {
        for (uint32_t i = 0; i < c->points.count; i++) {
            if (!counts(mesh, c, i)) continue;
            size_t point = (size_t)c->points.items[i];
            add_influence(joints + point * width, weights + point * width, width, &used[point],
                          (uint16_t)(c - clusters), (float)c->weights.items[i]);
        }
    }
    for (size_t point = 0; point < mesh->point_count; point++) {
        if (used[point]) continue;
        add_influence(joints + point * width, weights + point * width, width, &used[point], (uint16_t)count, 1);
        *has_loose_points = true;
    }
    mesh->influences.vertex_count = mesh->point_count;
    sn_geometry_set_influences(&mesh->influences, joints, weights, (uint32_t)width);
    return true;
}

static bool read_skinning(const fbx_mesh *mesh, const fbx_record *record, sn_skinning *skinning) {
    fbx_text type = sn_fbx_child_value(mesh->document, record, "SkinningType").text;
    double share = fbx_is(type, "DualQuaternion");
    if (fbx_is(type, "Blend")) {
        fbx_reals shares;
        if (!sn_fbx_reals(mesh->document, record, "BlendWeights", &shares)) return false;
        for (uint32_t i = 0; i < shares.count; i++) share += shares.items[i] / mesh->point_count;
        if (share > 0.001 && share < 0.999)
            sn_scene_warn(mesh->document->scene,
                          "'%.*s' mixes linear and dual-quaternion skinning; the greater part is used throughout",
                          FBX_PRINT(mesh->node->object->name));
    }
    *skinning = share > 0.5 ? SN_SKINNING_DUAL_QUATERNION : SN_SKINNING_LINEAR;
    return true;
}

static bool add_skin(fbx_mesh *mesh, const fbx_object *object, const cluster *clusters, uint32_t count) {
    fbx_document *document = mesh->document;
    uint16_t *joints = sn_scene_alloc(document->scene, count, sizeof *joints, document->error);
    sn_mat4 *inverse_binds =
        joints ? sn_scene_alloc(document->scene, count, sizeof *inverse_binds, document->error) : NULL;
    sn_skin *skin = inverse_binds ? sn_scene_add_skin(document->scene, document->error) : NULL;
    if (!skin) return false;
    sn_dmat4 vertices_to_points = dmat4_inverse(&mesh->to_scene);
    for (uint32_t i = 0; i < count; i++) {
        sn_dmat4 to_joint = points_to_joint(mesh, &clusters[i]);
        to_joint = dmat4_mul(&to_joint, &vertices_to_points);
        joints[i] = (uint16_t)clusters[i].joint->index;
        inverse_binds[i] = dmat4_narrow(&to_joint);
        if (!sn_all_finite(inverse_binds[i].m, 16))
            return FBX_INVALID(document, object->record, "the skin's matrices are too large for a float");
    }
    mesh->skin = (int32_t)document->scene->model.skin_count - 1;
    *skin = (sn_skin){document->scene->model.nodes[mesh->node->index].name, count, joints, inverse_binds,
                      SN_SKINNING_LINEAR};
    return read_skinning(mesh, object->record, &skin->skinning);
}

bool sn_fbx_read_skin(fbx_mesh *mesh) {
    fbx_document *document = mesh->document;
    const fbx_link *first = sn_fbx_find_member(document, mesh->object->members, FBX_SKIN);
    if (!first) return true;
    if (sn_fbx_find_member(document, first->next_member, FBX_SKIN))
        sn_scene_warn(document->scene, "'%.*s' has several skins; only the first is used",
                      FBX_PRINT(mesh->node->object->name));
    const fbx_object *skin = first->member;
    size_t room = 1;
    FBX_EACH_MEMBER (document, link, skin, FBX_CLUSTER) room++;
    if (room > SN_MAX_NODES)
        return FBX_FAIL_AT(document, skin->record->name.at, SN_ERROR_LIMIT,
                           "the skin has more than the limit of %d joints", SN_MAX_NODES - 1);
    cluster *clusters = sn_fbx_scratch(document, room, sizeof *clusters);
    if (!clusters) return false;
    uint32_t count = 0;
    FBX_EACH_MEMBER (document, link, skin, FBX_CLUSTER) {
        const fbx_object *joint = sn_fbx_member(document, link->member, FBX_MODEL);
        if (!joint) continue;
        clusters[count].joint = joint->made;
        if (!read_cluster(document, link->member->record, &clusters[count++])) return false;
    }
    if (!count) return true;

    bool has_loose_points = false;
    if (!gather_influences(mesh, clusters, count, &has_loose_points)) return false;
    place_vertices(mesh, clusters);
    sn_dmat4 identity = dmat4_identity();
    if (has_loose_points) clusters[count++] = (cluster){mesh->node, .mesh_to_joint = {identity.m, 16}};
    return add_skin(mesh, skin, clusters, count);
}
