#include "deform/model.h"
#include "formats/assimp/convert.h"

#include <meshoptimizer.h>
#include <string.h>

/* The geometry's arrays of one item a vertex, for welding. */
typedef struct mesh_converter {
    assimp_converter *c;
    const struct aiMesh *from;
    sn_geometry *geometry;
    struct meshopt_Stream streams[6 + AI_MAX_NUMBER_OF_TEXTURECOORDS];
    size_t stream_count;
} mesh_converter;

static void add_stream(mesh_converter *m, const void *items, size_t size) {
    m->streams[m->stream_count++] = (struct meshopt_Stream){items, size, size};
}

/* The first `width` floats of each of assimp's items. */
static float *copy_floats(mesh_converter *m, const void *items, size_t item_size, size_t width, size_t room) {
    float *out = sn_scene_alloc(m->c->scene, m->from->mNumVertices, room * sizeof *out, m->c->error);
    if (!out) return NULL;
    for (size_t i = 0; i < m->from->mNumVertices; i++)
        memcpy(out + i * room, (const uint8_t *)items + i * item_size, width * sizeof *out);
    sn_zero_non_finite(out, m->from->mNumVertices * room);
    add_stream(m, out, room * sizeof *out);
    return out;
}

static bool copy_attributes(mesh_converter *m) {
    const struct aiMesh *from = m->from;
    sn_geometry *geometry = m->geometry;
    geometry->positions = copy_floats(m, from->mVertices, sizeof *from->mVertices, 3, 3);
    if (from->mNormals) geometry->normals = copy_floats(m, from->mNormals, sizeof *from->mNormals, 3, 3);
    if (from->mColors[0]) geometry->colors = copy_floats(m, from->mColors[0], sizeof **from->mColors, 4, 4);
    if (!geometry->positions || !from->mNormals != !geometry->normals || !from->mColors[0] != !geometry->colors)
        return false;
    if (!from->mNormals || !from->mTangents || !from->mBitangents) return true;
    float *tangents = copy_floats(m, from->mTangents, sizeof *from->mTangents, 3, 4);
    for (size_t i = 0; tangents && i < from->mNumVertices; i++) {
        sn_vec3 across = vec3_cross(assimp_vec3(from->mNormals[i]), assimp_vec3(from->mTangents[i]));
        tangents[4 * i + 3] = vec3_dot(across, assimp_vec3(from->mBitangents[i])) < 0 ? -1 : 1;
    }
    geometry->tangents = tangents;
    return tangents != NULL;
}

static bool copy_uvs(mesh_converter *m) {
    size_t count = m->from->mNumVertices;
    uint32_t sets = 0;
    for (uint32_t set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; set++)
        if (m->from->mTextureCoords[set]) sets = set + 1;
    if (!sets) return true;
    float *uvs = sn_scene_alloc(m->c->scene, count * sets, 2 * sizeof *uvs, m->c->error);
    if (!uvs) return false;
    for (size_t set = 0; set < sets; set++) {
        const struct aiVector3D *from = m->from->mTextureCoords[set];
        float *out = uvs + 2 * count * set;
        for (size_t i = 0; from && i < count; i++) {
            out[2 * i] = from[i].x;
            out[2 * i + 1] = 1 - from[i].y;
        }
        add_stream(m, out, 2 * sizeof *out);
    }
    sn_zero_non_finite(uvs, 2 * count * sets);
    m->geometry->uvs = uvs;
    m->geometry->uv_set_count = sets;
    return true;
}

static bool copy_faces(mesh_converter *m) {
    const struct aiMesh *from = m->from;
    unsigned corners = from->mPrimitiveTypes & aiPrimitiveType_TRIANGLE ? 3
                       : from->mPrimitiveTypes & aiPrimitiveType_LINE   ? 2
                                                                        : 1;
    uint32_t *indices = sn_scene_alloc(m->c->scene, from->mNumFaces, corners * sizeof *indices, m->c->error);
    if (!indices) return false;
    m->geometry->topology = corners == 3 ? SN_TRIANGLES : corners == 2 ? SN_LINES : SN_POINTS;
    m->geometry->indices = indices;
    for (unsigned face = 0; face < from->mNumFaces; face++)
        for (unsigned i = 0; from->mFaces[face].mNumIndices == corners && i < corners; i++) {
            unsigned vertex = from->mFaces[face].mIndices[i];
            if (vertex >= from->mNumVertices)
                return SN_FAIL(m->c->error, SN_ERROR_INVALID, "face %u uses vertex %u of only %u", face, vertex,
                               from->mNumVertices);
            indices[m->geometry->index_count++] = vertex;
        }
    return true;
}

/* Counts each vertex's influences, and with a `width` stores them too. Gives the most that a vertex has. */
static uint32_t spread_weights(const struct aiMesh *from, uint32_t *counts, size_t width, uint16_t *joints,
                               float *weights) {
    uint32_t most = 1;
    memset(counts, 0, from->mNumVertices * sizeof *counts);
    for (unsigned bone = 0; bone < from->mNumBones; bone++)
        for (unsigned i = 0; i < from->mBones[bone]->mNumWeights; i++) {
            struct aiVertexWeight hold = from->mBones[bone]->mWeights[i];
            if (hold.mVertexId >= from->mNumVertices || !(hold.mWeight > 0)) continue;
            size_t slot = hold.mVertexId * width + counts[hold.mVertexId]++;
            if (counts[hold.mVertexId] > most) most = counts[hold.mVertexId];
            if (!width) continue;
            joints[slot] = (uint16_t)bone;
            weights[slot] = hold.mWeight;
        }
    return most;
}

static bool copy_influences(mesh_converter *m) {
    assimp_converter *c = m->c;
    size_t count = m->from->mNumVertices;
    if (!m->from->mNumBones) return true;
    uint32_t *counts = sn_scene_alloc(c->scene, count, sizeof *counts, c->error);
    if (!counts) return false;
    size_t width = spread_weights(m->from, counts, 0, NULL, NULL);
    if (width > SN_MAX_INFLUENCES || m->from->mNumBones >= SN_MAX_NODES)
        return SN_FAIL(c->error, SN_ERROR_LIMIT, "a vertex may have %d influences, and a skin %d joints",
                       SN_MAX_INFLUENCES, SN_MAX_NODES);
    uint16_t *joints = sn_scene_alloc(c->scene, count, width * sizeof *joints, c->error);
    float *weights = sn_scene_alloc(c->scene, count, width * sizeof *weights, c->error);
    if (!joints || !weights) return false;
    spread_weights(m->from, counts, width, joints, weights);
    for (size_t i = 0; i < count; i++)
        if (!counts[i]) joints[i * width] = (uint16_t)m->from->mNumBones;
    sn_geometry_set_influences(m->geometry, joints, weights, (uint32_t)width);
    add_stream(m, m->geometry->joints, m->geometry->influence_count * sizeof *joints);
    add_stream(m, m->geometry->weights, m->geometry->influence_count * sizeof *weights);
    return true;
}

static const float *offsets(const struct aiMesh *mesh, const struct aiVector3D *to, const struct aiVector3D *base,
                            float *room) {
    if (!to || !base) return NULL;
    bool relative = mesh->mMethod == aiMorphingMethod_MORPH_RELATIVE;
    for (size_t i = 0; i < mesh->mNumVertices; i++)
        vec3_store(relative ? assimp_vec3(to[i]) : vec3_sub(assimp_vec3(to[i]), assimp_vec3(base[i])), room + 3 * i);
    sn_zero_non_finite(room, 3 * (size_t)mesh->mNumVertices);
    return room;
}

static bool copy_targets(mesh_converter *m) {
    assimp_converter *c = m->c;
    const struct aiMesh *from = m->from;
    size_t count = from->mNumVertices;
    sn_morph_target *targets = sn_scene_alloc(c->scene, from->mNumAnimMeshes, sizeof *targets, c->error);
    float *room = sn_scene_alloc(c->scene, count, 6 * sizeof *room, c->error);
    if (!targets || !room) return false;
    for (unsigned i = 0; i < from->mNumAnimMeshes; i++) {
        const struct aiAnimMesh *shape = from->mAnimMeshes[i];
        if (shape->mNumVertices != count)
            return SN_FAIL(c->error, SN_ERROR_INVALID, "morph target %u has %u vertices, not %zu", i,
                           shape->mNumVertices, count);
        if (!sn_morph_target_from_dense(
                c->scene, (uint32_t)count, offsets(from, shape->mVertices, from->mVertices, room),
                offsets(from, shape->mNormals, from->mNormals, room + 3 * count), NULL, &targets[i], c->error))
            return false;
    }
    m->geometry->morphs = targets;
    m->geometry->morph_count = from->mNumAnimMeshes;
    return true;
}

/* assimp gives each face corner its own vertex, and its own welding takes no heed of weights. */
static bool weld(mesh_converter *m) {
    enum { WIDEST_STREAM = 256 };
    sn_geometry *geometry = m->geometry;
    size_t count = geometry->vertex_count;
    if (geometry->influence_count * sizeof(float) > WIDEST_STREAM) return true;
    unsigned *remap = sn_scene_alloc(m->c->scene, count, sizeof *remap, m->c->error);
    if (!remap) return false;
    size_t welded = meshopt_generateVertexRemapMulti(remap, geometry->indices, geometry->index_count, count, m->streams,
                                                     m->stream_count);
    for (size_t i = 0; i < m->stream_count; i++)
        meshopt_remapVertexBuffer((void *)m->streams[i].data, m->streams[i].data, count, m->streams[i].size, remap);
    for (size_t set = 1; set < geometry->uv_set_count; set++)
        memmove((float *)geometry->uvs + 2 * welded * set, geometry->uvs + 2 * count * set, 2 * welded * sizeof(float));
    for (size_t i = 0; i < geometry->index_count; i++) ((uint32_t *)geometry->indices)[i] = remap[geometry->indices[i]];
    geometry->vertex_count = (uint32_t)welded;
    return true;
}

bool sn_assimp_add_geometry(assimp_converter *c, const struct aiMesh *from) {
    mesh_converter m = {.c = c, .from = from, .geometry = sn_scene_add_geometry(c->scene, c->error)};
    if (!m.geometry) return false;
    if (!from->mVertices || !from->mNumVertices) return true;
    m.geometry->vertex_count = from->mNumVertices;
    if (!copy_attributes(&m) || !copy_uvs(&m) || !copy_faces(&m) || !copy_influences(&m)) return false;
    if (from->mNumAnimMeshes) return copy_targets(&m);
    return m.geometry->topology != SN_TRIANGLES || weld(&m);
}

bool sn_assimp_add_skin(assimp_converter *c, const struct aiMesh *from, int32_t node, const sn_geometry *geometry,
                        int32_t *index) {
    uint32_t count = from->mNumBones;
    for (size_t i = 0; i < geometry->vertex_count && count == from->mNumBones; i++)
        count += geometry->joints[i * geometry->influence_count] == from->mNumBones;
    uint16_t *joints = sn_scene_alloc(c->scene, count, sizeof *joints, c->error);
    sn_mat4 *binds = sn_scene_alloc(c->scene, count, sizeof *binds, c->error);
    if (!joints || !binds) return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct aiBone *bone = i < from->mNumBones ? from->mBones[i] : NULL;
        int32_t joint = bone ? assimp_find_node(c, &bone->mName) : SN_NONE;
        if (bone && joint == SN_NONE)
            sn_scene_warn(c->scene, "bone '%.200s' has no node, and stays still", bone->mName.data);
        joints[i] = (uint16_t)(joint == SN_NONE ? node : joint);
        binds[i] = joint == SN_NONE ? mat4_identity() : assimp_mat4(&bone->mOffsetMatrix);
    }
    const sn_model *model = &c->scene->model;
    sn_skin made = {model->nodes[node].name, count, joints, binds, SN_SKINNING_LINEAR};
    if (!model->skin_count || !sn_skins_equal(&made, &model->skins[model->skin_count - 1])) {
        sn_skin *skin = sn_scene_add_skin(c->scene, c->error);
        if (!skin) return false;
        *skin = made;
    }
    *index = (int32_t)model->skin_count - 1;
    return true;
}
