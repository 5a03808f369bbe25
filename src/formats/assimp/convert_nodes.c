#include "formats/assimp/convert.h"

#include <string.h>

/* The scene's node for each of assimp's, in the order of the walk. */
typedef struct placement {
    const struct aiNode *from;
    int32_t node;
} placement;

typedef struct placements {
    placement *items;
    uint32_t count;
} placements;

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool is_identity(const sn_mat4 *matrix) {
    for (int i = 0; i < 16; i++)
        if (fabsf(matrix->m[i] - (i % 5 == 0)) > 1e-5F) return false;
    return true;
}

/* Blender writes the object NAME to X3D as NAME_TRANSFORM > NAME_ifs_TRANSFORM > group_ME_<the mesh's name>. */
static bool is_x3d_wrapper(const char *name, const sn_mat4 *matrix) {
    return (!name[0] || ends_with(name, "_ifs_TRANSFORM") || strncmp(name, "group_ME_", 9) == 0) && is_identity(matrix);
}

static const char *artists_name(assimp_converter *c, const struct aiNode *from, const struct aiNode *labelled) {
    static const char made_up[] = "$ColladaAutoName$";
    static const char *const decorations[] = {"_ifs_TRANSFORM", "_TRANSFORM"};
    const char *name = labelled->mName.data;
    if (strncmp(name, made_up, sizeof made_up - 1) == 0) name = from->mName.data;
    if (strncmp(name, made_up, sizeof made_up - 1) == 0) name = "";
    size_t length = strlen(name);
    for (size_t i = 0; c->format == ASSIMP_X3D && i < SN_COUNT_OF(decorations) && length == strlen(name); i++)
        if (ends_with(name, decorations[i])) length -= strlen(decorations[i]);
    return sn_scene_text(c->scene, name, length, c->error);
}

static bool add_nodes(assimp_converter *c, const struct aiNode *from, const struct aiNode *labelled, int32_t parent,
                      placements *placed) {
    sn_mat4 matrix = assimp_mat4(&from->mTransformation);
    int32_t index = parent;
    if (parent == SN_NONE || c->format != ASSIMP_X3D || !is_x3d_wrapper(from->mName.data, &matrix)) {
        index = (int32_t)c->scene->model.node_count;
        sn_node *node = sn_scene_add_node(c->scene, c->error);
        if (!node) return false;
        node->parent = parent;
        node->rest = sn_transform_from_mat4(&matrix);
        node->name = artists_name(c, from, labelled);
        if (!node->name) return false;
    }
    if (assimp_find_node(c, &from->mName) == SN_NONE &&
        json_object_set_new_nocheck(c->nodes_by_name, from->mName.data, json_integer(index)) != 0)
        return SN_FAIL(c->error, SN_ERROR_MEMORY, "out of memory");
    placed->items = sn_scene_grow(c->scene, placed->items, placed->count, sizeof *placed->items, c->error);
    if (!placed->items) return false;
    placed->items[placed->count++] = (placement){from, index};
    for (unsigned i = 0; i < from->mNumChildren; i++)
        if (from->mChildren[i] && !add_nodes(c, from->mChildren[i], labelled->mChildren[i], index, placed))
            return false;
    return true;
}

/* The meshes of a node share their weights, as they are the parts of one object. */
static bool add_morphs(assimp_converter *c, const struct aiMesh *from, int32_t node, int32_t *first) {
    const sn_model *model = &c->scene->model;
    if (*first == SN_NONE) *first = (int32_t)model->morph_count;
    for (uint32_t i = model->morph_count - (uint32_t)*first; i < from->mNumAnimMeshes; i++) {
        sn_morph *morph = sn_scene_add_morph(c->scene, c->error);
        if (!morph) return false;
        const struct aiAnimMesh *target = from->mAnimMeshes[i];
        *morph =
            (sn_morph){sn_arena_string(sn_scene_arena(c->scene), target->mName.data, c->error), node, target->mWeight};
        if (!morph->name) return false;
    }
    return true;
}

static bool add_meshes(assimp_converter *c, placement place, uint32_t *primitive_count) {
    int32_t first_morph = SN_NONE;
    for (unsigned i = 0; i < place.from->mNumMeshes; i++) {
        unsigned index = place.from->mMeshes[i];
        if (index >= c->from->mNumMeshes || !c->scene->model.geometries[index].index_count) continue;
        const struct aiMesh *from = c->from->mMeshes[index];
        sn_mesh *mesh = sn_scene_add_mesh(c->scene, c->error);
        if (!mesh ||
            (from->mNumBones &&
             !sn_assimp_add_skin(c, from, place.node, &c->scene->model.geometries[index], &mesh->skin)) ||
            (from->mNumAnimMeshes && !add_morphs(c, from, place.node, &first_morph)))
            return false;
        mesh->node = place.node;
        mesh->primitive = (*primitive_count)++;
        mesh->geometry = (int32_t)index;
        if (from->mMaterialIndex < c->from->mNumMaterials) mesh->material = (int32_t)from->mMaterialIndex;
        if (from->mNumAnimMeshes) mesh->first_morph = first_morph;
    }
    return true;
}

/* assimp leaves Collada's unit as a scale on the root, where it would scale whatever is attached to the skeleton. */
static bool apply_unit(assimp_converter *c) {
    sn_transform *root = &c->scene->model.nodes[0].rest;
    float unit = root->scale.x;
    if (c->format != ASSIMP_COLLADA || !(unit > 0) || unit == 1) return true;
    root->scale = vec3_scale(root->scale, 1 / unit);
    root->position = vec3_scale(root->position, 1 / unit);
    return sn_scene_scale(c->scene, unit, c->error);
}

/* SMD has Z up, which assimp leaves. The root may be an animated bone, so the turn gets a node of its own. */
static bool stand_up(assimp_converter *c) {
    if (c->format != ASSIMP_SMD) return true;
    sn_node *top = sn_scene_add_node(c->scene, c->error);
    if (!top) return false;
    top->rest.rotation = quat_from_axis_angle((sn_vec3){1, 0, 0}, (float)(-SN_PI / 2));
    c->scene->model.nodes[0].parent = (int32_t)c->scene->model.node_count - 1;
    return true;
}

bool sn_assimp_convert_space(assimp_converter *c) { return apply_unit(c) && stand_up(c); }

bool sn_assimp_convert(assimp_converter *c) {
    const struct aiScene *from = c->from;
    placements placed = {0};
    if (!add_nodes(c, from->mRootNode, c->labelled->mRootNode, SN_NONE, &placed)) return false;
    for (unsigned i = 0; i < from->mNumMaterials; i++)
        if (!sn_assimp_add_material(c, (i < c->labelled->mNumMaterials ? c->labelled : from)->mMaterials[i]))
            return false;
    for (unsigned i = 0; i < from->mNumMeshes; i++)
        if (!sn_assimp_add_geometry(c, from->mMeshes[i]))
            return SN_FAIL_AT(c->error, "mesh '%.100s'", from->mMeshes[i]->mName.data);
    uint32_t *primitive_counts = sn_scene_alloc(c->scene, placed.count, sizeof *primitive_counts, c->error);
    if (!primitive_counts) return false;
    for (uint32_t i = 0; i < placed.count; i++)
        if (!add_meshes(c, placed.items[i], &primitive_counts[placed.items[i].node])) return false;
    for (unsigned i = 0; i < from->mNumAnimations; i++)
        if (!sn_assimp_add_clip(c, from->mAnimations[i], 0, 0)) return false;
    c->scene->unitless = c->format != ASSIMP_COLLADA && c->format != ASSIMP_X3D;
    return true;
}
